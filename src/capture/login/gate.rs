//! The proxy's gate during a login. It notes how the site answered, and holds only what an app saves
//! by itself once it has let the user in.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::{HeaderMap, Method, header};

use crate::browser::{Ruling, Screen, lock};
use crate::egress::{self, Decision, Egress, Ending, Gate, Interest, Keyring, Observer, Outgoing};
use crate::outcome::failure::Code;
use crate::policy::{Attempt, writes_after_login};
use crate::recording::Kind;
use crate::secrets::Secret;

pub struct LoginGate {
    pub screen: Screen,
    keyring: Keyring,
    log: Arc<Mutex<Log>>,
    refusals: Arc<Mutex<BTreeSet<String>>>,
    password: Mutex<Option<Secret>>,
    /// The password has been sent, or a session was there from the start.
    is_inside: AtomicBool,
}

/// What happened since the last [`LoginGate::forget`].
#[derive(Clone, Default)]
pub struct Log {
    /// How many requests may have carried a form.
    pub sent: usize,
    /// How many of those are still unanswered.
    pub pending: usize,
    /// The answer to the last request that showed the password.
    pub status: Option<u16>,
    /// Why a page, or the request with the password, did not get through.
    pub failure: Option<egress::Error>,
    pub wants_http_authentication: bool,
}

struct Watch {
    log: Arc<Mutex<Log>>,
    refusals: Arc<Mutex<BTreeSet<String>>>,
    is_page: bool,
    is_form: bool,
    has_password: bool,
}

impl LoginGate {
    pub fn new(egress: Egress, is_inside: bool) -> Self {
        Self {
            is_inside: is_inside.into(),
            keyring: egress.keyring().clone(),
            screen: Screen::new(egress).attended(),
            log: Arc::default(),
            refusals: Arc::default(),
            password: Mutex::default(),
        }
    }

    pub fn log(&self) -> Log {
        lock(&self.log).clone()
    }

    /// Why wma refused requests of the site's pages and scripts, with what to do.
    pub fn refusals(&self) -> BTreeSet<String> {
        lock(&self.refusals).clone()
    }

    pub fn forget(&self) {
        *lock(&self.log) = Log::default();
    }

    pub fn watch_for(&self, password: Option<Secret>) {
        *lock(&self.password) = password;
    }

    async fn pass(&self, request: &Outgoing) -> Decision {
        let observer = match self.screen.rule(request).await {
            Ruling::Background | Ruling::Prefetch => return Decision::Drop,
            Ruling::Read(Kind::Script) if self.saves_unasked(request) => return Decision::Hold,
            Ruling::Read(kind @ (Kind::Document | Kind::Script)) => Some(self.watch(request, kind)),
            _ => None,
        };
        let headers = request.headers.clone();
        Decision::Forward { headers, observer }
    }

    fn saves_unasked(&self, request: &Outgoing) -> bool {
        let body = request.body.as_deref().map(String::from_utf8_lossy);
        let attempt = Attempt {
            method: request.method.as_str(),
            url: &request.url,
            body: body.as_deref(),
        };
        self.is_inside.load(Ordering::Relaxed)
            && !self.has_password(request)
            && writes_after_login(&attempt)
    }

    fn has_password(&self, request: &Outgoing) -> bool {
        let authorization = request.headers.get(header::AUTHORIZATION);
        let parts = [
            request.url.as_str().as_bytes(),
            request.body.as_deref().unwrap_or_default(),
            authorization.map_or(&[], |value| value.as_bytes()),
        ];
        let is_shown = |password: &Secret| parts.iter().any(|part| password.is_in(part));
        lock(&self.password).as_ref().is_some_and(is_shown)
    }

    fn watch(&self, request: &Outgoing, kind: Kind) -> Box<dyn Observer> {
        let has_password = self.has_password(request);
        self.is_inside.fetch_or(has_password, Ordering::Relaxed);
        if has_password {
            self.keyring.trust_with_login(&request.url);
        }
        let is_frame = request
            .headers
            .get("sec-fetch-dest")
            .is_some_and(|d| d == "iframe");
        let is_page = kind == Kind::Document && !is_frame;
        let is_form = has_password || is_page || request.method != Method::GET;
        let mut log = lock(&self.log);
        log.sent += usize::from(is_form);
        log.pending += usize::from(is_form);
        Box::new(Watch {
            log: Arc::clone(&self.log),
            refusals: Arc::clone(&self.refusals),
            is_page,
            is_form,
            has_password,
        })
    }
}

impl Gate for LoginGate {
    fn asks_for_content(&self, request: &Outgoing) -> bool {
        self.screen.asks_for_content(request)
    }

    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(self.pass(request))
    }
}

impl Observer for Watch {
    fn failed(&mut self, error: &egress::Error) {
        if error.code() == Code::Refused {
            lock(&self.refusals).insert(format!("{error} {}", error.suggestion()));
        }
        if self.is_page || self.has_password {
            lock(&self.log).failure = Some(error.clone());
        }
    }

    fn head(&mut self, status: u16, headers: &mut HeaderMap) -> Interest {
        let mut log = lock(&self.log);
        if self.has_password {
            log.status = Some(status);
        }
        // The browser would wait for a person to answer its prompt.
        let challenge = headers.remove(header::WWW_AUTHENTICATE);
        let is_basic = challenge.is_some_and(|kind| !kind.as_bytes().starts_with(b"Bearer"));
        log.wants_http_authentication |= self.is_page && status == 401 && is_basic;
        Interest::HeadOnly
    }

    fn body(&mut self, _: Bytes, _: Ending) {}
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut log = lock(&self.log);
        log.pending = log.pending.saturating_sub(usize::from(self.is_form));
    }
}
