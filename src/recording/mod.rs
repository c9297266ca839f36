//! What a capture saw: the steps taken on pages, and the exchanges that they caused.
//!
//! A recording is all that inference reads, so a saved one is a complete test case.

mod probe;
pub mod survey;
mod trail;
mod turn;

use serde::{Deserialize, Serialize};
use url::Url;

pub use probe::Probe;
pub use trail::Trail;
pub use turn::Turn;

use crate::spec::target::Target;
use crate::text::domain::are_one_site;

/// Version 1 differs only in that what it holds was let through by words alone.
pub const FORMAT_VERSION: u32 = 2;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Recording {
    pub format_version: u32,
    /// Where the capture began, after any redirect that moved it to another origin.
    pub entry: Url,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    /// In the order taken. Empty for an imported file.
    pub steps: Vec<Step>,
    /// In the order sent.
    pub exchanges: Vec<Exchange>,
    /// What the capture saw and left out or left alone.
    pub skipped: Vec<Skipped>,
    /// What the capture sent that may have changed the site.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<Change>,
    /// The steps that opened a record, and so marked it. A proof opens no other.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub marking_steps: Vec<usize>,
    /// The patterns of the POSTs that the user said only read.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub allowed_posts: Vec<String>,
    /// The patterns of the addresses that the user kept it away from.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
    /// It was made in a session, or may have been.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_logged_in: bool,
    /// What the proof of its tools asked, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub probes: Vec<Probe>,
    /// The explorer's choices, unless it began by taking earlier trails again.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub turns: Vec<Turn>,
    /// Its entry was not a public address.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_local: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub published: Option<Published>,
}

/// The OpenAPI document that a site has for itself.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Published {
    pub url: Url,
    pub text: String,
}

/// A request that passed for a read, and then showed signs of a write.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Change {
    /// Its method and address, without the query.
    pub request: String,
    pub reason: String,
}

/// One thing done on a page, and how the page looked afterwards.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The index of the step that left the page as this one found it, or that offered its link.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub after: Option<usize>,
    pub action: Action,
    /// Absent when the step failed or was interrupted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub page: Option<PageState>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Action {
    /// Loads a URL. `label` is the text of the link that offered it.
    Open {
        url: Url,
        label: String,
    },
    Click {
        target: Target,
    },
    DoubleClick {
        target: Target,
    },
    /// Replaces a field's text, then presses Enter if `submit` is set.
    Type {
        target: Target,
        text: String,
        submit: bool,
    },
    /// Picks an option of a `<select>`.
    Choose {
        target: Target,
        value: String,
        label: String,
    },
    /// Scrolls to the end of the page's main list.
    Scroll,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PageState {
    pub url: Url,
    pub title: String,
    /// The text on screen.
    pub text: String,
    /// The rendered document, without scripts, styles and the insides of drawings.
    pub html: String,
    /// Only the explorer makes one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub survey: Option<Box<survey::Survey>>,
}

/// One request and what became of it. Each hop of a redirect is its own exchange.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    /// The index of the step that caused it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub step: Option<usize>,
    pub kind: Kind,
    pub method: String,
    pub url: Url,
    pub request: Message,
    pub outcome: Outcome,
}

/// What asked for an exchange. Images, styles, fonts and scripts are counted, not recorded.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A page or frame being loaded.
    Document,
    /// A script: `fetch`, `XMLHttpRequest` or `EventSource`.
    Script,
    /// `sendBeacon`, a link's ping or a browser report.
    Beacon,
    WebSocket,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Answered {
        status: u16,
        response: Message,
    },
    /// It might have written, so the proxy answered it and the site never saw it.
    Held {
        reason: String,
    },
    /// It might have written, and it was sent. Its answer is not kept.
    Sent {
        reason: String,
    },
    /// The guard or robots.txt refused it, or no answer came.
    Failed {
        reason: String,
    },
}

impl Outcome {
    /// Why it was refused, or did not get through. None if the page merely did not wait for it.
    pub fn failure(&self) -> Option<&str> {
        match self {
            Self::Failed { reason } if reason != MOVED_ON && !reason.is_empty() => Some(reason),
            _ => None,
        }
    }
}

pub const MOVED_ON: &str = "The page moved on before an answer came.";

/// The headers and body of a request or a response.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Message {
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    /// Decompressed and decoded. Absent when there was none, or it was binary or not kept.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub body: Option<String>,
}

/// Things of one kind that a capture left out for one reason.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Skipped {
    /// Completes "N ...", as in "links that robots.txt disallows".
    pub what: String,
    pub count: usize,
    /// The first few, as URLs or labels.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<String>,
    /// They may hold data that no tool gives.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_gap: bool,
}

impl Recording {
    pub fn new(entry: Url, goal: Option<String>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            entry,
            goal,
            steps: Vec::new(),
            exchanges: Vec::new(),
            skipped: Vec::new(),
            changes: Vec::new(),
            marking_steps: Vec::new(),
            allowed_posts: Vec::new(),
            excluded: Vec::new(),
            is_logged_in: false,
            probes: Vec::new(),
            turns: Vec::new(),
            is_local: false,
            published: None,
        }
    }

    /// Whether a page is one that the explorer may have taken for the site's own.
    pub fn is_of_the_site(&self, url: &Url) -> bool {
        let is_visitor = !self.is_logged_in && !self.is_local;
        url.origin() == self.entry.origin() || is_visitor && are_one_site(url, &self.entry)
    }

    /// As it was before a step began.
    pub fn up_to(&self, step: usize) -> Self {
        let earlier = self.exchanges.iter().filter(|e| e.step < Some(step));
        Self {
            steps: self.steps.iter().take(step).cloned().collect(),
            exchanges: earlier.cloned().collect(),
            allowed_posts: self.allowed_posts.clone(),
            is_logged_in: self.is_logged_in,
            ..Self::new(self.entry.clone(), self.goal.clone())
        }
    }

    /// Counts one more place that may hold data, and was not seen.
    pub fn miss(&mut self, what: &str, example: &str) {
        self.skip(what, example);
        let own = self.skipped.iter_mut().filter(|s| s.what == what);
        own.for_each(|skipped| skipped.is_gap = true);
    }

    /// Counts one more thing left out.
    pub fn skip(&mut self, what: &str, example: &str) {
        let known = self.skipped.iter().position(|s| s.what == what);
        let index = known.unwrap_or_else(|| {
            self.skipped.push(Skipped {
                what: what.to_owned(),
                count: 0,
                examples: Vec::new(),
                is_gap: false,
            });
            self.skipped.len() - 1
        });
        let skipped = &mut self.skipped[index];
        skipped.count += 1;
        if skipped.examples.len() < SKIPPED_EXAMPLES && !example.is_empty() {
            skipped.examples.push(example.to_owned());
        }
    }
}

impl Message {
    /// The first value of a header, named in lower case.
    pub fn header(&self, name: &str) -> Option<&str> {
        let found = self.headers.iter().find(|(key, _)| key == name);
        found.map(|(_, value)| value.as_str())
    }
}

const SKIPPED_EXAMPLES: usize = 3;
