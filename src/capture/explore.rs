//! Exploring a site with nobody at the keyboard.

use std::sync::Arc;

use tokio_util::sync::CancellationToken;
use url::Url;

use super::recorder::Recorder;
use super::walker::Walker;
use crate::browser::{self, Browser, Screen};
use crate::egress::{self, Egress, Proxy};
use crate::policy::{self, Attempt, Cause};
use crate::recording::{Recording, Trail};

pub const DEFAULT_MAX_PAGES: usize = 60;

#[derive(Debug, Clone)]
pub struct Options {
    pub entry: Url,
    pub goal: Option<String>,
    /// The most pages to load. The limits on other actions and on time grow with it.
    pub max_pages: usize,
    pub allowed_posts: policy::AllowedPosts,
    pub allowed_actions: policy::AllowedActions,
}

impl Options {
    /// A recording with nothing in it yet.
    pub(super) fn recording(&self) -> Recording {
        Recording {
            allowed_posts: self.allowed_posts.patterns().to_vec(),
            ..Recording::new(self.entry.clone(), self.goal.clone())
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    /// The browser runs without its sandbox, for this reason.
    Unsandboxed(&'static str),
    /// A step is about to be taken.
    Step {
        pages: usize,
        max_pages: usize,
        exchanges: usize,
        /// Such as `open /issues` or `click "Next"`. One line, with no control characters.
        doing: String,
    },
}

/// What became of a trail that an earlier capture took.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Redone {
    /// Its last action was these steps of the new recording.
    At(Vec<usize>),
    /// Its page is missing, or no longer offers its control.
    Gone,
    /// It met an error, which may pass.
    Unknown,
}

/// Why not even the entry page was captured.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Browser(#[from] browser::Error),
    #[error(transparent)]
    Egress(#[from] egress::Error),
    #[error("Opening this URL might change something: {0}.")]
    Acts(&'static str),
    #[error("{}", .0.message)]
    Wall(crate::outcome::failure::Failure),
}

impl Error {
    pub fn suggestion(&self) -> String {
        match self {
            Self::Browser(error) => error.suggestion().to_owned(),
            Self::Egress(error) => error.suggestion(),
            Self::Wall(failure) => failure.suggestion.clone(),
            Self::Acts(_) => "Start from the site's home page, or from a list on it.".to_owned(),
        }
    }
}

impl From<Error> for crate::outcome::failure::Failure {
    fn from(error: Error) -> Self {
        use crate::outcome::failure::Code;
        let code = match &error {
            Error::Browser(_) => Code::BrowserFailed,
            Error::Egress(error) => error.code(),
            Error::Wall(failure) => failure.code,
            Error::Acts(_) => Code::Refused,
        };
        Self::new(code, error.to_string(), error.suggestion())
    }
}

/// Records a site. When `stop` is cancelled or the browser dies, it returns what it has.
pub async fn explore(
    egress: &Egress,
    options: Options,
    progress: &(dyn Fn(Progress) + Send + Sync),
    stop: CancellationToken,
) -> Result<Recording, Error> {
    Ok(revisit(egress, options, &[], progress, stop).await?.0)
}

/// As [`explore`], after taking some trails again. It fails at a wall on any of them.
pub async fn revisit(
    egress: &Egress,
    options: Options,
    trails: &[Trail],
    progress: &(dyn Fn(Progress) + Send + Sync),
    stop: CancellationToken,
) -> Result<(Recording, Vec<Redone>), Error> {
    let recording = options.recording();
    let screen = Screen::new(egress.clone()).allowing(options.allowed_posts.clone());
    let recorder = Arc::new(Recorder::new(screen, recording));
    let proxy = Proxy::start(egress.clone(), recorder.clone()).await?;
    let walk = async {
        check_entry(egress, &options.entry).await?;
        let browser = Browser::launch(&proxy, &recorder.screen).await?;
        if let Some(reason) = Browser::unsandboxed() {
            progress(Progress::Unsandboxed(reason));
        }
        let page = browser.page(&SCRIPTS).await?;
        page.instrument(&INSTRUMENTS);
        Walker::new(egress, &page, &recorder, &options, progress)
            .walk(trails, &stop)
            .await
    };
    let outcome = tokio::select! {
        // The walk goes first, so that it can note what it leaves undone.
        biased;
        outcome = walk => outcome,
        () = stop.cancelled() => Ok(Vec::new()),
    };
    proxy.stop().await;
    outcome.map(|redone| (recorder.finish(), redone))
}

async fn check_entry(egress: &Egress, url: &Url) -> Result<(), Error> {
    let attempt = Attempt {
        method: "GET",
        url,
        body: None,
    };
    match policy::judge(&attempt, Cause::Load) {
        policy::Judgement::Write(reason) => Err(Error::Acts(reason)),
        _ => Ok(egress.robots(url).await?),
    }
}

const SCRIPTS: [&str; 3] = [
    include_str!("scripts/layout.js"),
    include_str!("scripts/survey.js"),
    include_str!("scripts/drafts.js"),
];
const INSTRUMENTS: [&str; 2] = [
    include_str!("scripts/causes.js"),
    include_str!("scripts/listeners.js"),
];
