//! Which of a browser's requests may leave: the part of a proxy's gate that every caller shares.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use http::{Method, header};

use super::ledger::Purpose;
use super::{Ledger, lock};
use crate::egress::{self, Egress, Outgoing};
use crate::policy::{self, AllowedPosts, Attempt, Cause, Judgement};
use crate::recording::Kind;

pub struct Screen {
    egress: Egress,
    pub(super) ledger: Arc<Ledger>,
    state: Mutex<State>,
    allowed_posts: AllowedPosts,
    is_attended: bool,
    sends_writes: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Ruling {
    /// The browser's own, which no page asked for.
    Background,
    /// It may leave, and is of no interest: an image, a script's source, a preflight.
    Asset,
    Read(Kind),
    /// It might write.
    Held(Kind, &'static str),
    Refused(Kind, egress::Error),
}

struct State {
    cause: Cause,
    /// The ledger's count of moves when the current action began.
    moves: usize,
    held: HashSet<u64>,
    /// Requests other than GET that were let through, as a page may make them again at any time.
    passed: HashSet<u64>,
    muted: bool,
}

impl Screen {
    pub fn new(egress: Egress) -> Self {
        let state = State {
            cause: Cause::Other,
            moves: 0,
            held: HashSet::new(),
            passed: HashSet::new(),
            muted: false,
        };
        Self {
            egress,
            ledger: Arc::default(),
            state: Mutex::new(state),
            allowed_posts: AllowedPosts::default(),
            is_attended: false,
            sends_writes: false,
        }
    }

    /// Lets these POSTs through, except while a form that is not a search is being filled.
    pub fn allowing(self, allowed_posts: AllowedPosts) -> Self {
        Self {
            allowed_posts,
            ..self
        }
    }

    /// For what the user does or asks for: nothing is held, and robots.txt does not apply.
    pub fn attended(mut self) -> Self {
        self.is_attended = true;
        self
    }

    /// Holds nothing. robots.txt still applies.
    pub fn sending_writes(mut self) -> Self {
        self.sends_writes = true;
        self
    }

    /// Says what is about to be done on the page. [`Cause::Unknown`] is for a click that may open
    /// a route: it becomes [`Cause::Load`] once the page's address has changed.
    pub fn expect(&self, cause: Cause) {
        let mut state = lock(&self.state);
        (state.cause, state.moves) = (cause, self.ledger.moves());
    }

    /// Whether the page may send on a WebSocket now. A page that was once stopped might send the
    /// same message again, so it stays muted until another document is loaded.
    pub fn may_send(&self) -> bool {
        let mut state = lock(&self.state);
        state.muted |= !matches!(state.cause, Cause::Load | Cause::Search);
        self.is_attended || self.sends_writes || !state.muted
    }

    pub fn is_muted(&self) -> bool {
        lock(&self.state).muted
    }

    /// Lets sockets speak again. For when the muted document is being replaced.
    pub fn unmute(&self) {
        lock(&self.state).muted = false;
    }

    /// What a page asked for it for. `None` for a request of the browser's own.
    pub fn purpose(&self, request: &Outgoing) -> Option<Purpose> {
        let socket = request.is_websocket().then_some(Purpose::Script);
        socket.or_else(|| self.ledger.purpose(&request.url))
    }

    pub async fn rule(&self, request: &Outgoing) -> Ruling {
        let is_preflight = request.method == Method::OPTIONS
            && request
                .headers
                .contains_key(header::ACCESS_CONTROL_REQUEST_METHOD);
        let kind = match self.ledger.purpose(&request.url) {
            _ if request.is_websocket() => Kind::WebSocket,
            None => return Ruling::Background,
            Some(_) if is_preflight => return Ruling::Asset,
            Some(Purpose::Asset) if is_plain_asset(request) => return Ruling::Asset,
            Some(Purpose::Script) if self.renews_the_session(request) => return Ruling::Asset,
            Some(Purpose::Page | Purpose::Frame) => Kind::Document,
            Some(Purpose::Script) => Kind::Script,
            Some(Purpose::Beacon | Purpose::Asset) => Kind::Beacon,
        };
        if self.is_attended {
            return Ruling::Read(kind);
        }
        let is_unsure = lock(&self.state).cause == Cause::Unknown && !self.sends_writes;
        if request.method == Method::POST && is_unsure {
            // The news of a new address can arrive just after the route's first request.
            tokio::time::sleep(ROUTE_NEWS).await;
        }
        if !self.sends_writes
            && let Judgement::Write(reason) = self.judge(request, kind)
        {
            return Ruling::Held(kind, reason);
        }
        match self.egress.robots(&request.url).await {
            Ok(()) => Ruling::Read(kind),
            Err(error) => Ruling::Refused(kind, error),
        }
    }

    /// No write, and no source of a tool. After a click, it may be one that replaces an API key.
    fn renews_the_session(&self, request: &Outgoing) -> bool {
        let is_unasked = matches!(lock(&self.state).cause, Cause::Load | Cause::Search);
        (is_unasked || self.is_attended) && self.egress.keyring().is_renewal(request)
    }

    fn judge(&self, request: &Outgoing, kind: Kind) -> Judgement {
        let mut state = lock(&self.state);
        let digest = digest(request);
        if state.held.contains(&digest) {
            return Judgement::Write("a repeat of a request that was held");
        }
        let cause = match state.cause {
            Cause::Form => Cause::Form,
            _ if kind == Kind::Beacon => Cause::Other,
            _ if state.passed.contains(&digest) => Cause::Load,
            Cause::Unknown if self.ledger.moves() != state.moves => Cause::Load,
            cause => cause,
        };
        let body = request.body.as_deref().map(String::from_utf8_lossy);
        let attempt = attempt(request, body.as_deref());
        if cause != Cause::Form && self.allowed_posts.cover(&attempt) {
            return Judgement::Read("the user allowed it");
        }
        let judgement = policy::judge(&attempt, cause);
        if !judgement.reads() {
            state.held.insert(digest);
        } else if request.method != Method::GET {
            state.passed.insert(digest);
        }
        judgement
    }
}

/// An image can point at `/logout`. A file named `reset.css` or `delete.png` does nothing.
fn is_plain_asset(request: &Outgoing) -> bool {
    let ending = request
        .url
        .path()
        .rsplit_once('.')
        .map(|(_, ending)| ending);
    let is_file = ending.is_some_and(|ending| crate::words::listed(ASSET_ENDINGS, ending));
    let reads = || policy::judge(&attempt(request, None), Cause::Other).reads();
    request.method == Method::GET
        && ((is_file && !policy::carries_sample(request.url.as_str())) || reads())
}

fn attempt<'a>(request: &'a Outgoing, body: Option<&'a str>) -> Attempt<'a> {
    Attempt {
        method: request.method.as_str(),
        url: &request.url,
        body,
    }
}

fn digest(request: &Outgoing) -> u64 {
    let mut hasher = DefaultHasher::new();
    (&request.method, &request.url, &request.body).hash(&mut hasher);
    hasher.finish()
}

/// The endings of files that a page is built from.
pub const ASSET_ENDINGS: &str =
    "js mjs css map wasm png jpg jpeg gif svg webp avif ico woff woff2 ttf otf eot mp3 mp4 webm";
const ROUTE_NEWS: Duration = Duration::from_millis(100);
