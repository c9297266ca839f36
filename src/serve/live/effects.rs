//! After an action's input: waiting for its effects, and saying what they were.

use std::time::{Duration, Instant};

use super::driver::Driver;
use super::gate::{self, Fate, PageRequest};
use super::turn::{Acting, Turn};
use super::view;
use crate::browser::live::Document;
use crate::browser::{self, After, Lag, Purpose};
use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::outcome::failure::{Code, Failure};
use crate::text::wording::count;

impl Driver {
    pub async fn await_effects(&mut self, turn: &mut Turn) -> Result<(), Failure> {
        let Some(acting) = turn.acting.take() else {
            return Ok(());
        };
        self.settle(acting.after).await?;
        let (asked, was) = (Instant::now(), self.tab().id().to_owned());
        while self.tab().page.popup().is_some()
            && self.window_state.tabs().len() == self.panes.len()
            && asked.elapsed() < POPUP_NEWS
        {
            tokio::time::sleep(POLL).await;
        }
        let mut news = self.follow_tabs(acting.mark, true).await?;
        if self.tab().id() != was {
            self.settle(After::Load).await?;
            // A tab that was opened for a download closes by itself.
            if self.is_closed() {
                news = self
                    .follow_tabs(acting.mark, true)
                    .await?
                    .filter(|_| self.tab().id() != was);
            }
        }
        if !is_error_page(&self.gate.since(acting.mark)) {
            self.await_content().await?;
        }
        turn.said.extend(news);
        let requests_seen = self.gate.since(acting.mark);
        turn.said.extend(self.new_downloads(SOON).await);
        let held = self.tell_held(
            turn,
            requests_seen
                .iter()
                .rfind(|one| one.purpose == Purpose::Page),
        );
        turn.held = held.or(turn.held.take());
        account(&requests_seen, turn)?;
        let lag = self.tab().page.lag();
        turn.said
            .extend(lag.map(|lag| still_loading(lag, &requests_seen)));
        if self.window_state.dialog().is_none() {
            self.record(acting, &requests_seen).await;
        }
        match self.pane().barrier {
            Some(Barrier::Login) if self.session.is_some() && acting.after == After::Load => {
                let command = self
                    .egress
                    .keyring()
                    .session()
                    .map(|session| session.login_command());
                turn.said.extend(command.map(|command| {
                    format!(
                        "This is a login page. If the session has ended, the user runs: {command}"
                    )
                }));
                Ok(())
            }
            Some(Barrier::Login | Barrier::Consent) | None => Ok(()),
            Some(barrier) => Err(barrier.into()),
        }
    }

    /// Names what has been held since the last result, except a `page` whose being held is the
    /// call's own failure. Returns that as a failure.
    pub fn tell_held(&self, turn: &mut Turn, page: Option<&PageRequest>) -> Option<Failure> {
        let mut names = self.gate.take_held();
        let page = page.filter(|page| matches!(page.fate, Fate::Held));
        names.retain(|name| page.is_none_or(|page| *name != gate::named(&page.method, &page.url)));
        let more = names.len().saturating_sub(MOST_HELD);
        names.truncate(MOST_HELD);
        names.extend((more > 0).then(|| count(more, "more request")));
        let failure = (!names.is_empty()).then(|| held(&names))?;
        turn.said.push(failure.to_string());
        Some(failure)
    }

    /// Waits for text to be shown, or for `gone=TEXT` or `url=PART` to hold.
    pub async fn check(&self, postcondition: &str) -> Result<(), Failure> {
        let deadline = Instant::now() + POSTCONDITION;
        loop {
            let holds = match postcondition.split_once('=') {
                Some(("url", part)) => self
                    .tab()
                    .heading()
                    .await
                    .map(|(url, _)| url.contains(part)),
                Some(("gone", text)) => self.shows(text).await.map(|shown| !shown),
                Some(("text", text)) => self.shows(text).await,
                _ => self.shows(postcondition).await,
            };
            if holds == Ok(true) {
                return Ok(());
            }
            if Instant::now() > deadline || self.window_state.dialog().is_some() {
                return Err(Failure::new(
                    Code::OutcomeUnknown,
                    format!(
                        "The postcondition {} does not hold.",
                        super::quoted(postcondition)
                    ),
                    "The action was done. Look with browser_snapshot before you repeat it.",
                ));
            }
            tokio::time::sleep(POLL).await;
        }
    }

    async fn shows(&self, text: &str) -> Result<bool, Failure> {
        Ok(view::shows(&self.tab().snapshot(None, false).await?, text))
    }

    /// An app may draw its menus for a new address well before the rest, with no sign of that.
    async fn await_content(&self) -> Result<(), Failure> {
        let (tab, began) = (self.tab(), Instant::now());
        let is_new_and_slight = |now: Document| now.url != self.pane().seen.1 && now.is_slight;
        if !tab.document().await.is_ok_and(is_new_and_slight) {
            return Ok(());
        }
        while began.elapsed() < LATE_CONTENT {
            let lines = tab.snapshot(None, false).await;
            if !lines.is_ok_and(|lines| view::has_only_menus(&lines)) {
                break;
            }
            self.settle(After::Load).await?;
        }
        Ok(())
    }

    async fn settle(&self, after: After) -> Result<(), Failure> {
        match self.tab().page.settle(after).await {
            Err(browser::Error::Dialog) => Ok(()),
            Err(_) if self.is_closed() => Ok(()),
            settled => Ok(settled?),
        }
    }

    /// Completes the recorded step, and notes whether the page is a wall.
    async fn record(&mut self, acting: Acting, requests_seen: &[PageRequest]) {
        let is_new = self.tab().page.documents() != acting.documents;
        if is_new {
            let first = requests_seen
                .iter()
                .find(|one| one.purpose == Purpose::Page);
            self.pane_mut().mark = first.map_or(acting.mark, |first| first.number);
        }
        let Ok((state, document)) = self.tab().state().await else {
            self.pane_mut().barrier = None;
            return;
        };
        let may_be_wall = is_new || self.pane().barrier.is_some();
        let holds = self.gate.screen.holds_writes();
        {
            let parsed = (may_be_wall || holds).then(|| dom::parse(&state.html).ok());
            let parsed = parsed.flatten();
            if let Some(page) = parsed.as_ref().filter(|_| holds) {
                self.gate.screen.read_links(page, &state.url);
            }
            if may_be_wall {
                self.pane_mut().barrier =
                    parsed.and_then(|html| Barrier::in_page(&html, &state.url));
            }
        }
        if let Some(step) = acting.step {
            let recorder = self.gate.recorder();
            let mut tape = recorder.tape();
            tape.read_as(step, &document.charset);
            tape.recording.steps[step].page = Some(state);
        }
    }
}

fn is_error_page(requests_seen: &[PageRequest]) -> bool {
    let page = requests_seen
        .iter()
        .rfind(|one| one.purpose == Purpose::Page);
    page.is_some_and(|page| matches!(page.fate, Fate::Answered { status: 400.., .. }))
}

fn still_loading(lag: Lag, requests_seen: &[PageRequest]) -> String {
    let is_due =
        |one: &&PageRequest| one.purpose == Purpose::Script && matches!(one.fate, Fate::Waiting);
    let why = match (lag, requests_seen.iter().find(is_due)) {
        (Lag::Address, _) => "its address has changed, and its text has not".to_owned(),
        (_, Some(due)) => format!("{} has no answer yet", gate::named(&due.method, &due.url)),
        // The browser keeps a request back while another for the same address is on its way.
        (_, None) => "a request has no answer yet".to_owned(),
    };
    format!("The page may still be loading: {why}.")
}

fn held(names: &[String]) -> Failure {
    let verb = if names.len() == 1 { "was" } else { "were" };
    let subject = if names.len() == 1 { "it" } else { "each" };
    Failure::new(
        Code::Refused,
        format!(
            "{} {verb} held and not sent, since {subject} might change something.",
            names.join(", ")
        ),
        "tool_draft (see site_requests) or browser_learn makes a tool of it, which the user can switch on. Or they allow such writes with --allow-browser-writes.",
    )
}

/// Says which of an action's requests went wrong. It fails if the one for its page did.
fn account(requests_seen: &[PageRequest], turn: &mut Turn) -> Result<(), Failure> {
    let named = |one: &PageRequest| gate::named(&one.method, &one.url);
    if let Some(page) = requests_seen
        .iter()
        .rfind(|one| one.purpose == Purpose::Page)
    {
        match &page.fate {
            Fate::Failed(failure) => return Err(failure.clone()),
            Fate::Held => return Err(held(&[named(page)])),
            Fate::Answered {
                status: 301..=303 | 307 | 308,
                ..
            } => {
                turn.said.push(format!(
                    "{} redirects to something that cannot be opened.",
                    named(page)
                ));
            }
            Fate::Waiting => turn
                .said
                .push(format!("{} has not been answered.", named(page))),
            Fate::Answered {
                status: status @ 400..,
                ..
            } => turn.said.push(format!("status: {status}")),
            Fate::Answered { .. } => {}
        }
    }
    let mut troubles = Vec::new();
    for one in requests_seen
        .iter()
        .filter(|one| matches!(one.purpose, Purpose::Script | Purpose::Frame))
    {
        troubles.push(match &one.fate {
            Fate::Failed(failure) => format!("{} failed. {}", named(one), failure.message),
            Fate::Answered {
                status: status @ 400..,
                ..
            } => format!("{} got status {status}.", named(one)),
            Fate::Answered { .. } | Fate::Waiting | Fate::Held => continue,
        });
    }
    troubles.dedup();
    let more = troubles.len().saturating_sub(MOST_TROUBLES);
    turn.said.extend(troubles.into_iter().take(MOST_TROUBLES));
    turn.said
        .extend((more > 0).then(|| format!("{} went wrong.", count(more, "more request"))));
    Ok(())
}

const POLL: Duration = Duration::from_millis(50);
const POPUP_NEWS: Duration = Duration::from_millis(500);
const LATE_CONTENT: Duration = Duration::from_secs(2);
const POSTCONDITION: Duration = Duration::from_secs(5);
/// How long an action waits for a download that it began.
const SOON: Duration = Duration::from_secs(3);
const MOST_HELD: usize = 8;
const MOST_TROUBLES: usize = 2;
