//! Which of a browser's requests may leave: the part of a proxy's gate that every caller shares.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::{Method, header};
use scraper::Html;
use url::{Origin, Url};

use super::ledger::Purpose;
use super::{Ledger, lock};
use crate::egress::{self, Egress, Outgoing, Renewal};
use crate::policy::{self, AllowedPosts, Attempt, Cause, Judgement, need};
use crate::recording::{Change, Kind};

pub struct Screen {
    pub(super) egress: Egress,
    pub(super) ledger: Arc<Ledger>,
    state: Mutex<State>,
    is_attended: bool,
    sends_writes: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The browser's own, which no page asked for.
    Background,
    /// The page asks for it only in case it is needed later.
    Prefetch,
    /// It may leave, and is of no interest: an image, a script's source, a preflight, a step of a login.
    Asset,
    Read(Kind),
    /// It might write.
    Held(Kind, &'static str),
    /// It might write, and writes are being sent.
    Sent(Kind, &'static str),
    Refused(Kind, egress::Error),
}

struct State {
    cause: Cause,
    /// The ledger's count of moves when the current action began.
    moves: usize,
    /// And its count of documents.
    loads: usize,
    /// The origin whose request for consent is being declined.
    asker: Option<Origin>,
}

impl Screen {
    pub fn new(egress: Egress) -> Self {
        let (cause, moves, loads) = (Cause::Other, 0, 0);
        let screen = Self {
            egress,
            ledger: Arc::default(),
            state: Mutex::new(State {
                cause,
                moves,
                loads,
                asker: None,
            }),
            is_attended: false,
            sends_writes: false,
        };
        screen.ledger.waiting.state().is_on = true;
        screen
    }

    /// Lets these POSTs through, except while a form that is not a search is being filled.
    pub fn allowing(self, allowed_posts: AllowedPosts) -> Self {
        self.ledger.waiting.state().memory.allowed = allowed_posts;
        self
    }

    /// For what the user does or asks for: nothing is held, and robots.txt does not apply.
    pub fn attended(mut self) -> Self {
        self.is_attended = true;
        self.ledger.waiting.state().is_on = false;
        self
    }

    /// Holds nothing. robots.txt still applies.
    pub fn sending_writes(mut self) -> Self {
        self.sends_writes = true;
        self.ledger.waiting.state().is_on = false;
        self
    }

    /// Says what is about to be done on the page. [`Cause::Click`] and [`Cause::Unknown`] become
    /// [`Cause::Load`] once the page's address has changed.
    pub fn expect(&self, cause: Cause) {
        // Typing and then Enter are one search.
        let goes_on = cause == Cause::Search && lock(&self.state).cause == cause;
        self.ledger.waiting.begin_action(goes_on);
        if cause == Cause::Load {
            self.ledger.waiting.state().memory.turn_page();
        }
        let mut state = lock(&self.state);
        (state.cause, state.moves, state.loads) = (cause, self.ledger.moves(), self.ledger.loads());
    }

    /// Lets POSTs go to the origin that asked for consent, until this is called with none.
    pub(super) fn answer_consent(&self, asker: Option<Origin>) {
        lock(&self.state).asker = asker;
    }

    pub fn holds_writes(&self) -> bool {
        !self.is_attended && !self.sends_writes
    }

    /// From now on, the addresses of this page's links that act are held.
    pub fn read_links(&self, page: &Html, url: &Url) {
        self.ledger.waiting.state().memory.links.read(page, url);
    }

    pub fn is_known_read(&self, attempt: &Attempt<'_>) -> bool {
        self.ledger.waiting.state().memory.is_known_read(attempt)
    }

    /// Takes in the answer to a request that was forwarded as a read.
    pub fn answered(&self, attempt: &Attempt<'_>, status: u16, body: Option<&str>) {
        let mut state = self.ledger.waiting.state();
        if let Some(reason) = state
            .memory
            .answered(attempt, status, body)
            .filter(|_| state.is_on)
        {
            state.note_change(attempt, reason);
        }
    }

    pub fn note_change(&self, attempt: &Attempt<'_>, reason: &str) {
        self.ledger.waiting.state().note_change(attempt, reason);
    }

    pub fn never_again(&self, attempt: &Attempt<'_>) {
        self.ledger.waiting.state().memory.never_again(attempt);
    }

    /// What was forwarded as a read, and may have changed the site.
    pub fn changes(&self) -> Vec<Change> {
        self.ledger.waiting.state().changes.clone()
    }

    /// What a page asked for it for. `None` for a request of the browser's own.
    pub fn purpose(&self, request: &Outgoing) -> Option<Purpose> {
        let socket = request.is_websocket().then_some(Purpose::Script);
        socket.or_else(|| self.ledger.purpose(&request.url))
    }

    /// Whether it is for a document, or for an answer that a script can read.
    pub fn asks_for_content(&self, request: &Outgoing) -> bool {
        let is_blind = request
            .headers
            .get("sec-fetch-mode")
            .is_some_and(|mode| mode == "no-cors");
        !is_blind
            && !matches!(
                self.purpose(request),
                Some(Purpose::Asset | Purpose::Beacon)
            )
    }

    pub async fn rule(&self, request: &Outgoing) -> Ruling {
        let is_preflight = request.method == Method::OPTIONS
            && request
                .headers
                .contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
        let kind = match self.ledger.purpose(&request.url) {
            _ if request.is_websocket() => Kind::WebSocket,
            None => return Ruling::Background,
            Some(_) if request.is_prefetch() => return Ruling::Prefetch,
            Some(_) if is_preflight || self.declines_consent(request) => {
                return self.as_asset(request);
            }
            Some(Purpose::Page | Purpose::Frame)
                if !self.is_attended && self.egress.keyring().is_signing_on(request) =>
            {
                return self.as_asset(request);
            }
            Some(Purpose::Asset) if may_be_jsonp(&request.url) => Kind::Script,
            Some(Purpose::Asset) if self.is_plain_asset(request) => return self.as_asset(request),
            Some(Purpose::Script) if self.renews_the_session(request) => return Ruling::Asset,
            Some(Purpose::Page | Purpose::Frame) => Kind::Document,
            Some(Purpose::Script) => Kind::Script,
            Some(Purpose::Beacon | Purpose::Asset) => Kind::Beacon,
        };
        if self.is_attended {
            return Ruling::Read(kind);
        }
        let body = request.body.as_deref().map(String::from_utf8_lossy);
        let objection = self.judge(&attempt(request, body.as_deref()), kind).await;
        if let Some(reason) = objection.filter(|_| !self.sends_writes) {
            return Ruling::Held(kind, reason);
        }
        match (self.may_leave(request).await, objection) {
            (Ok(()), None) => Ruling::Read(kind),
            (Ok(()), Some(reason)) => Ruling::Sent(kind, reason),
            (Err(error), _) => Ruling::Refused(kind, error),
        }
    }

    /// robots.txt governs the pages that are opened, and neither what they load nor a login.
    pub async fn may_leave(&self, request: &Outgoing) -> Result<(), egress::Error> {
        let is_page = self.purpose(request) == Some(Purpose::Page);
        match is_page && !self.egress.keyring().is_provider(&request.url) {
            true => self.egress.robots(&request.url).await,
            false => self.egress.check_exclusions(&request.url),
        }
    }

    /// Why a message on the WebSocket at `url` is held, if it is. A binary one has no text.
    pub async fn rule_on_message(&self, url: &Url, text: Option<&str>) -> Option<&'static str> {
        let (method, body) = (policy::SOCKET, text);
        match self.holds_writes() {
            true => {
                self.judge(&Attempt { method, url, body }, Kind::WebSocket)
                    .await
            }
            false => None,
        }
    }

    fn declines_consent(&self, request: &Outgoing) -> bool {
        request.method == Method::POST && lock(&self.state).asker == Some(request.url.origin())
    }

    fn as_asset(&self, request: &Outgoing) -> Ruling {
        match self.egress.check_exclusions(&request.url) {
            Ok(()) => Ruling::Asset,
            Err(error) => Ruling::Refused(Kind::Beacon, error),
        }
    }

    /// No write, and no source of a tool. After a click, one that is not OAuth's may replace an API key.
    fn renews_the_session(&self, request: &Outgoing) -> bool {
        let cause = lock(&self.state).cause;
        let is_unasked = matches!(cause, Cause::Load | Cause::Search | Cause::Filter);
        match self.egress.keyring().renewal(request) {
            Some(Renewal::OAuth) => true,
            Some(Renewal::Other) => is_unasked || self.is_attended,
            None => false,
        }
    }

    /// Why it may be a write, if it may.
    async fn judge(&self, attempt: &Attempt<'_>, kind: Kind) -> Option<&'static str> {
        let may_route = matches!(lock(&self.state).cause, Cause::Click | Cause::Unknown);
        if may_route && attempt.is_posted() && !self.is_known_read(attempt) {
            // The news of a new address can arrive just after the route's first request.
            tokio::time::sleep(ROUTE_NEWS).await;
        }
        let cause = self.cause(kind);
        let judgement = {
            let mut state = self.ledger.waiting.state();
            state.requests += usize::from(kind != Kind::Beacon);
            state.memory.judge(attempt, cause)
        };
        match judgement {
            Judgement::Read(_) => None,
            Judgement::Write(reason) => Some(reason),
            // Its answer will show what it is.
            Judgement::Unproved if self.sends_writes => None,
            // A page that is being left cannot be looked at, and has no other way to its results.
            Judgement::Unproved if kind == Kind::Document => {
                let searches = matches!(cause, Cause::Search | Cause::Filter);
                (!searches).then_some(judgement.reason())
            }
            Judgement::Unproved => {
                let is_needed = self.ledger.waiting.wait(attempt, cause).await;
                (!is_needed).then_some(need::UNNEEDED)
            }
        }
    }

    fn cause(&self, kind: Kind) -> Cause {
        let state = lock(&self.state);
        match state.cause {
            Cause::Form => Cause::Form,
            _ if kind == Kind::Beacon => Cause::Other,
            Cause::Click | Cause::Unknown if self.ledger.moves() != state.moves => Cause::Load,
            // What the page that a search led to sends by itself is no search.
            Cause::Search | Cause::Filter if self.ledger.loads() != state.loads => Cause::Load,
            cause => cause,
        }
    }

    /// An image can point at `/logout`. A file named `reset.css` or `delete.png` does nothing.
    fn is_plain_asset(&self, request: &Outgoing) -> bool {
        let ending = request.url.path().rsplit_once('.');
        let is_file = ending.is_some_and(|(_, end)| crate::text::words::listed(ASSET_ENDINGS, end));
        request.method == Method::GET
            && ((is_file && !policy::carries_sample(request.url.as_str()))
                || self.is_known_read(&attempt(request, None)))
    }
}

/// A script element may ask for data. Its answer shows whether it did.
fn may_be_jsonp(url: &Url) -> bool {
    let mut keys = url.query_pairs().map(|(key, _)| key.to_lowercase());
    keys.any(|key| key.ends_with("callback") || key == "jsonp")
}

fn attempt<'a>(request: &'a Outgoing, body: Option<&'a str>) -> Attempt<'a> {
    Attempt {
        method: request.method.as_str(),
        url: &request.url,
        body,
    }
}

/// The endings of files that a page is built from.
pub const ASSET_ENDINGS: &str =
    "js mjs css map wasm png jpg jpeg gif svg webp avif ico woff woff2 ttf otf eot mp3 mp4 webm";
const ROUTE_NEWS: Duration = Duration::from_millis(100);
