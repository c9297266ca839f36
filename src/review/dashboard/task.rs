//! The slow work that the page can ask for, and what it comes to.

use std::path::PathBuf;

use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::Fault;
use super::login_wall::closed_page;
use crate::recording::Recording;
use crate::replay::Arguments;
use crate::store::Site;
use crate::text::domain::are_one_site;
use crate::text::typed_url;
use crate::text::wording::{LONGEST_WORD, clip};

pub enum Task {
    Add(Order),
    Login(Login),
    Check {
        site: String,
    },
    /// With a goal, it explores for that one.
    Refresh {
        site: String,
        goal: Option<String>,
    },
}

/// A site to add, as the user typed it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub url: Option<String>,
    pub goal: Option<String>,
    pub id: Option<String>,
    /// With a file: prove its reads.
    #[serde(default)]
    pub verify: bool,
    /// Where an upload was put. A request cannot name one.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// What the user calls that file.
    name: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Login {
    pub url: String,
    /// The site whose page it was asked for on.
    pub site: Option<String>,
    pub way: Way,
}

#[derive(Deserialize)]
#[serde(tag = "by", rename_all = "snake_case", deny_unknown_fields)]
pub enum Way {
    Window {},
    Password {
        username: Option<String>,
        password: Typed,
    },
    Chrome {
        folder: Option<PathBuf>,
    },
    Header {
        name: String,
        key: Typed,
    },
    Query {
        name: String,
        key: Typed,
    },
}

/// A password or a key. It can be neither printed nor serialized.
pub struct Typed(pub String);

/// All that a job's record keeps of its task. No secret is among it.
#[derive(Serialize)]
pub struct Subject {
    pub kind: Kind,
    pub title: String,
    pub site: Option<String>,
    /// The address that was typed, for the step that follows.
    pub url: Option<Url>,
    /// The page that asked for a send knows its job by this.
    pub ticket: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Add,
    Login,
    Check,
    Refresh,
    /// A call that may change the site.
    Send,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Outcome {
    Added {
        site: String,
        tools: usize,
        enabled: usize,
        gaps: usize,
        /// A page that a login would open.
        closed: Option<Url>,
    },
    LoggedIn {
        /// Those that use the session.
        sites: Vec<String>,
    },
    Checked {
        tools: Vec<Row>,
    },
    Refreshed {
        tools: Vec<Row>,
    },
    Sent {
        arguments: Arguments,
        result: Value,
    },
}

/// What a check or a refresh found of one tool.
#[derive(Serialize)]
pub struct Row {
    name: String,
    status: Value,
    reason: String,
}

impl Task {
    pub(super) fn subject(&self) -> Subject {
        let parse = |url: &str| typed_url::parse(url).ok();
        let (kind, site, url) = match self {
            Self::Add(order) => (Kind::Add, None, order.url.as_deref().and_then(parse)),
            // A login's path or query may hold a key.
            Self::Login(Login { url, site, .. }) => {
                let origin = parse(url).and_then(|url| url.join("/").ok());
                (Kind::Login, site.clone(), origin)
            }
            Self::Check { site } => (Kind::Check, Some(site.clone()), None),
            Self::Refresh { site, .. } => (Kind::Refresh, Some(site.clone()), None),
        };
        let address = clip(url.as_ref().map_or("a site", Url::as_str), LONGEST_WORD);
        let title = match self {
            Self::Add(order) if order.file.is_some() => format!("Importing {}", order.file_name()),
            Self::Add(_) => format!("Exploring {address}"),
            Self::Login(_) => format!("Logging in to {address}"),
            Self::Check { site } => format!("Checking {site}"),
            Self::Refresh { site, goal: None } => format!("Refreshing {site}"),
            Self::Refresh {
                site,
                goal: Some(goal),
            } => format!("Exploring {site} for “{}”", clip(goal, LONGEST_WORD)),
        };
        Subject {
            kind,
            title,
            site,
            url,
            ticket: None,
        }
    }
}

impl Order {
    pub(super) fn file_name(&self) -> String {
        clip(self.name.as_deref().unwrap_or("the file"), LONGEST_WORD)
    }
}

/// serde's own message would quote a value of the wrong type.
impl<'de> Deserialize<'de> for Typed {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let unfit = |_| serde::de::Error::custom("a password or a key must be text");
        String::deserialize(deserializer).map(Self).map_err(unfit)
    }
}

impl Outcome {
    pub fn added(site: &Site, recording: &Recording) -> Self {
        let tools = &site.spec.tools;
        Self::Added {
            site: site.spec.id.clone(),
            tools: tools.len(),
            enabled: tools.iter().filter(|tool| tool.enabled).count(),
            gaps: crate::workbench::gaps(site).len(),
            closed: closed_page(recording),
        }
    }
}

impl Row {
    pub fn new(name: String, status: impl Serialize, reason: String) -> Self {
        let status = json!(status);
        Self {
            name,
            status,
            reason,
        }
    }
}

/// Refuses an address that would name a file's tools after a site that the file never visited.
pub fn check_address(file: &Recording, typed: &Url) -> Result<(), Fault> {
    let is_there = |url: &Url| are_one_site(url, typed);
    if file
        .exchanges
        .iter()
        .any(|exchange| is_there(&exchange.url))
    {
        return Ok(());
    }
    let [typed, own] = [typed, &file.entry].map(|url| url.origin().ascii_serialization());
    let message = format!("The file has no request to {typed}. It begins at {own}.");
    let suggestion = "Clear the address, or type the one that the file was recorded at.";
    Err(Fault::new("other_site", message, suggestion))
}
