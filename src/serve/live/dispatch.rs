//! From a request to its result: its steps, a working browser for each, and the report at the end.

use std::sync::Arc;

use url::Url;

use super::catalog::{Catalog, invalid};
use super::driver::Driver;
use super::learn::{self, Drafts};
use super::listings::Listings;
use super::operation::{Operation, Request, Step};
use super::perform::perform;
use super::turn::Turn;
use super::{MOST_BYTES, Settings, quoted, view};
use crate::browser;
use crate::outcome::failure::{Code, Failure};
use crate::recording::Recording;

/// What lasts from one call to the next.
pub struct Dispatcher {
    settings: Arc<Settings>,
    catalog: Arc<Catalog>,
    driver: Option<Driver>,
    listings: Listings,
    drafts: Drafts,
}

impl Dispatcher {
    pub fn new(settings: Arc<Settings>, catalog: Arc<Catalog>) -> Self {
        Self {
            settings,
            catalog,
            driver: None,
            listings: Listings::default(),
            drafts: Drafts::default(),
        }
    }

    /// Does a request, and returns what comes after the lines that it adds to `turn`.
    pub async fn run(&mut self, request: Request, turn: &mut Turn) -> Result<String, Failure> {
        request.find.as_deref().map(view::pattern).transpose()?;
        let mut listed = Vec::new();
        if let Operation::Batch { steps } = &request.operation {
            for step in self.read_steps(steps)? {
                listed.extend(self.step(&step, turn).await?);
            }
        }
        listed.extend(self.step(&request, turn).await?);
        let mut room = if listed.is_empty() {
            ACTION_BYTES
        } else {
            MOST_BYTES
        };
        if let Some(driver) = self.driver.as_mut().filter(|_| turn.shows_page) {
            if driver.window_state.asks_for_files() {
                turn.said.push(format!(
                    "The page asks for files: use {}.",
                    self.catalog.way_to("upload")
                ));
            }
            match driver.report(request.find.as_deref()).await {
                Err(failure) if failure.code == Code::DialogOpen => {
                    turn.said.push(self.explained(failure).to_string())
                }
                report => listed.extend(report?),
            }
        }
        if let Some(driver) = &self.driver {
            driver.tell_held(turn, None);
        }
        room = room.min(MOST_BYTES.saturating_sub(turn.summary().len() + 1));
        match &request.operation {
            Operation::Snapshot {
                cursor: Some(cursor),
                ..
            } => self.listings.resume(cursor, MOST_BYTES - 100),
            _ => Ok(self.listings.first(listed, room)),
        }
    }

    /// What the browser has seen of a site, if it has seen more since this was last asked.
    pub fn news_of(&mut self, entry: &Url) -> Option<Recording> {
        let driver = self.driver.as_mut()?;
        let recorder = driver.gate.recorder();
        let length = {
            let tape = recorder.tape();
            (tape.exchanges(), tape.recording.steps.len())
        };
        let origin = entry.origin();
        let before = driver.told.insert(origin.ascii_serialization(), length);
        (before != Some(length)).then(|| learn::lesson(driver, Some(origin)).ok())?
    }

    /// Makes the browser usable again after a failure, and adds to the failure what that took.
    pub async fn recover(&mut self, mut failure: Failure) -> Failure {
        let is_hung = failure == browser::Error::Hung.into();
        if let Some(driver) = self.driver.as_mut().filter(|_| is_hung) {
            failure.message += match driver.tab().revive().await {
                true => " Its script or its loading was stopped.",
                false => {
                    self.driver = None;
                    " The browser was closed, and starts again with the next call."
                }
            };
        }
        self.explained(failure)
    }

    fn explained(&self, failure: Failure) -> Failure {
        let dialog = self
            .driver
            .as_ref()
            .and_then(|driver| driver.window_state.dialog());
        match dialog.filter(|_| failure.code == Code::DialogOpen) {
            Some(dialog) => Failure::new(
                Code::DialogOpen,
                format!(
                    "A dialog is open: {} {}.",
                    dialog.kind,
                    quoted(&dialog.message)
                ),
                format!("Answer it with {}.", self.catalog.way_to("dialog")),
            ),
            None => failure,
        }
    }

    /// All of a batch is read before any of it is done.
    fn read_steps(&self, steps: &[Step]) -> Result<Vec<Request>, Failure> {
        let read = |step: &Step| {
            let request = self.catalog.read(&step.tool, step.arguments.clone())?;
            let stands_alone = matches!(
                request.operation,
                Operation::Batch { .. }
                    | Operation::Learn { .. }
                    | Operation::Snapshot {
                        cursor: Some(_),
                        ..
                    }
            );
            if stands_alone || request.request_id.is_some() {
                let message =
                    "A step cannot be a batch, learn, continue a cursor or have a request_id.";
                return Err(invalid(
                    message,
                    "Make that a call of its own, or give the request_id to the batch.",
                ));
            }
            Ok(request)
        };
        let numbered = |(index, step)| {
            read(step).map_err(|failure: Failure| Failure {
                message: format!("Step {}: {}", index + 1, failure.message),
                ..failure
            })
        };
        steps.iter().enumerate().map(numbered).collect()
    }

    async fn step(&mut self, request: &Request, turn: &mut Turn) -> Result<Vec<String>, Failure> {
        if let Some(url) = request.visit.clone() {
            let showed = turn.shows_page;
            self.operate(&Operation::Open { url }.into(), turn).await?;
            turn.shows_page = showed;
        }
        self.operate(request, turn).await
    }

    async fn operate(
        &mut self,
        request: &Request,
        turn: &mut Turn,
    ) -> Result<Vec<String>, Failure> {
        let operation = &request.operation;
        match operation {
            Operation::Snapshot {
                cursor: Some(_), ..
            } => return Ok(Vec::new()),
            Operation::Propose(proposal) => return self.drafts.propose(&self.settings, proposal),
            Operation::Batch { .. } if request.postcondition.is_none() => return Ok(Vec::new()),
            Operation::Quit => {
                self.driver = None;
                turn.said.push("The browser is closed.".to_owned());
                return Ok(Vec::new());
            }
            _ => {}
        }
        let url = operation.url().map(web_url).transpose()?;
        let driver = self.ready(url.as_ref(), turn).await?;
        let driver = self.driver.insert(driver);
        if driver.window_state.dialog().is_some() && !operation.needs_no_page() {
            return Err(browser::Error::Dialog.into());
        }
        if let Operation::Learn { goal } = operation {
            return self.drafts.learn(driver, goal.clone()).await;
        }
        let listed = match perform(driver, request, url, turn).await {
            // The input was taken: it is what opened the dialog or closed the tab.
            Err(f)
                if turn.acting.is_some() && (f.code == Code::DialogOpen || driver.is_closed()) =>
            {
                Vec::new()
            }
            outcome => outcome?,
        };
        driver.await_effects(turn).await?;
        if let Some(postcondition) = &request.postcondition {
            driver.check(postcondition).await?;
            turn.said.push("The postcondition holds.".to_owned());
        }
        Ok(listed)
    }

    /// A working browser, with the session that the URL needs.
    async fn ready(&mut self, url: Option<&Url>, turn: &mut Turn) -> Result<Driver, Failure> {
        let mut lost = None;
        if let Some(driver) = &mut self.driver {
            if !driver.browser.is_running().await {
                let end = Some(driver.browser.end()).filter(|end| *end != browser::Error::Gone);
                turn.said.extend(end.map(|end| end.to_string()));
                lost = Some("The browser had stopped, and was restarted without its tabs.");
                self.driver = None;
            } else if url.is_some_and(|url| driver.is_stranger_to(url)) {
                turn.said
                    .push("The browser was restarted with this site's session.".to_owned());
                self.driver = None;
            } else if driver.grants != self.settings.grants() {
                lost =
                    Some("The browser was restarted, since a site's session or origins changed.");
                self.driver = None;
            } else if driver.tab().has_crashed() && !driver.is_closed() {
                lost = Some("The tab had crashed, and was closed.");
                driver.close_tab(driver.current).await?;
            } else {
                turn.said
                    .extend(driver.follow_tabs(driver.gate.mark(), false).await?);
            }
        }
        let driver = match self.driver.take() {
            Some(driver) => driver,
            None => {
                let session = url.and_then(|url| self.settings.session_serving(url));
                let session = session.or_else(|| self.settings.sessions().next());
                Driver::launch(Arc::clone(&self.settings), session).await?
            }
        };
        if let Some(lost) = lost.filter(|_| url.is_none()) {
            self.driver = Some(driver);
            return Err(Failure::new(
                Code::BrowserFailed,
                lost,
                "Open the page again.",
            ));
        }
        turn.said.extend(lost.map(str::to_owned));
        Ok(driver)
    }
}

/// The proxy never sees other schemes, so they are refused here.
fn web_url(text: &str) -> Result<Url, Failure> {
    crate::text::typed_url::parse(text).map_err(|reason| {
        let message = format!("That URL cannot be opened: {reason}.");
        Failure::new(
            Code::Refused,
            message,
            "Give one such as https://example.org/page.",
        )
    })
}

/// What an action shows of the page. A cursor gives the rest.
const ACTION_BYTES: usize = 4_000;
