//! The session in use: kept in step with its file, and with what the site makes of it.

mod answers;
mod requests;
mod sign_on;

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use indexmap::IndexMap;
use url::Url;

pub use requests::Standing;
pub use sign_on::Renewal;

use super::{DEADLINE, Error, lock, origin_of};
use crate::secrets::{self, Cookie, Secret, Session};
use crate::store::{self, SessionFile};

/// Clones share one session. With none, it leaves every request as it is.
#[derive(Clone, Default)]
pub struct Keyring(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    file: Option<SessionFile>,
    /// The file as it was last read or written.
    bytes: Option<Vec<u8>>,
    session: Option<Session>,
    /// Someone is logging in, so the pages that they go to may join the session.
    attended: bool,
    /// Every secret that the session has held, by value, the oldest first.
    secrets: IndexMap<String, Held>,
    /// The latest targets of redirects from one origin to another.
    redirects: VecDeque<Url>,
    /// Those of them that a provider made.
    returns: VecDeque<Url>,
    /// The latest tokens that renewals gave, which a page may use before it stores them.
    issued: VecDeque<Secret>,
    /// During a login, the origins that sent the browser on, each with where to.
    hops: BTreeSet<(String, String)>,
    /// The latest cookies that origins outside the session have set, each bound to its own.
    strangers: VecDeque<Cookie>,
    /// Why the session is ahead of its file, in sentences for the user.
    unsaved: Option<String>,
    warn: Option<fn(&str)>,
}

/// What can be told of a session without asking its site.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    /// There is none for this origin.
    Nothing,
    /// The site has deleted its login cookie, or that has expired.
    Lapsed,
    Credentials,
}

struct Held {
    secret: Secret,
    origins: BTreeSet<String>,
    /// It was rotated, or logged out of.
    retired: bool,
}

impl Keyring {
    /// `warn` is told when a change to the session cannot be saved.
    pub fn new(warn: Option<fn(&str)>) -> Self {
        Self(Arc::new(Mutex::new(State {
            warn,
            ..State::default()
        })))
    }

    /// Uses whatever session the file holds at the time of each request.
    pub fn open(&self, file: SessionFile) -> Result<(), store::Error> {
        let mut state = lock(&self.0);
        state.file = Some(file.clone());
        state.refresh()?;
        // Release 1 kept no user agent with a session, but its recordings show it.
        let has_none = |session: &Session| session.user_agent.is_none();
        if state.session.as_ref().is_some_and(has_none)
            && let Some(agent) = file.recorded_user_agent()
        {
            state.update(|session| session.identify(&agent));
        }
        Ok(())
    }

    /// The user agent that the session goes by, if there is one and that is known.
    pub fn user_agent(&self) -> Option<String> {
        self.session()?.user_agent
    }

    /// Why the session's latest change is not in its file, for as long as that is so.
    pub fn unsaved(&self) -> Option<String> {
        lock(&self.0).unsaved.clone()
    }

    /// Tells the user of something that may keep the session from working.
    pub fn warn(&self, warning: &str) {
        let warn = lock(&self.0).warn;
        warn.inspect(|warn| warn(warning));
    }

    /// Begins a login from `session`, in memory unless a file has been opened.
    pub fn attend(&self, session: Session) {
        let mut state = lock(&self.0);
        state.attended = true;
        state.replace(Some(session));
    }

    /// Ends a login: from now on only the site's own scripts can take a credential further.
    pub fn leave(&self) {
        lock(&self.0).attended = false;
    }

    pub fn session(&self) -> Option<Session> {
        self.current().ok()?.session.clone()
    }

    pub fn covers(&self, url: &Url) -> bool {
        let covers = |session: &Session| session.covers(&origin_of(url));
        lock(&self.0).session.as_ref().is_some_and(covers)
    }

    /// As of the latest request.
    pub fn holding(&self, url: &Url) -> Holding {
        let (state, origin) = (lock(&self.0), origin_of(url));
        let Some(session) = state.session.as_ref().filter(|s| s.covers(&origin)) else {
            return Holding::Nothing;
        };
        let own = session.cookies.iter();
        let own = own.filter(|cookie| cookie.origins.contains(&origin));
        let (gone, live): (Vec<&Cookie>, Vec<&Cookie>) = own.partition(|c| c.has_expired(now()));
        // Sites also delete cookies that held a message or a form's token.
        let could_log_in = |c: &&Cookie| c.is_named_a_credential() && !c.is_named_a_form_token();
        let is_deleted = |c: &&Cookie| c.value.is_empty() && c.http_only && could_log_in(c);
        let was_secret = |c: &&Cookie| c.value.is_empty() || c.is_secret();
        let has_lost_all =
            gone.iter().any(was_secret) && !live.iter().any(|c| c.is_secret() || could_log_in(c));
        let has_headers = session.headers.contains_key(&origin);
        let has_another = live.iter().any(|c| c.http_only && could_log_in(c));
        match !has_headers && (has_lost_all || gone.iter().any(is_deleted) && !has_another) {
            true => Holding::Lapsed,
            false => Holding::Credentials,
        }
    }

    /// The value that a request for the URL would carry under this name.
    pub fn cookie(&self, url: &Url, name: &str) -> Option<String> {
        let state = lock(&self.0);
        let cookies = state.session.as_ref()?.cookies_for(url, now());
        Some(cookies.iter().find(|c| c.name == name)?.value.clone())
    }

    /// Changes the session, if there is one, as it is on disk now.
    pub fn update(&self, change: impl Fn(&mut Session)) {
        lock(&self.0).update(change);
    }

    /// Takes over a browser's cookies, except those that another origin of the same host set.
    pub fn take_cookies(&self, mut cookies: Vec<Cookie>) {
        let mut state = lock(&self.0);
        for cookie in &mut cookies {
            let is_it = |known: &&Cookie| known.is_same(cookie) && known.value == cookie.value;
            if let Some(stranger) = state.strangers.iter().rfind(is_it) {
                cookie.origins.clone_from(&stranger.origins);
            }
        }
        state.update(|session| session.take_cookies(cookies.clone()));
    }

    /// As [`Self::take_cookies`], for a browser that is still in use, and so may be behind.
    pub fn merge_cookies(&self, mut cookies: Vec<Cookie>) {
        {
            let state = lock(&self.0);
            let held = |cookie: &Cookie| state.secrets.get(cookie.value.trim_matches('"'));
            cookies.retain(|cookie| held(cookie).is_none_or(|held| !held.retired));
            for own in state.session.iter().flat_map(|session| &session.cookies) {
                let is_set_by_script = |c: &Cookie| c.is_same(own) && c.value != own.value;
                if !cookies.iter().any(is_set_by_script) {
                    cookies.retain(|cookie| !cookie.is_same(own));
                    cookies.push(own.clone());
                }
            }
        }
        self.take_cookies(cookies);
    }

    /// Where each answer may void the cookie that asked for it, requests go one at a time, from
    /// all processes. The turn lasts until the result is dropped.
    pub(super) async fn turn(&self, url: &Url) -> Option<File> {
        let file = {
            let state = self.current().ok()?;
            let takes_turns = |s: &&Session| s.rotates && s.covers(&origin_of(url));
            state.session.as_ref().filter(takes_turns)?;
            state.file.as_ref()?.turn().ok()?
        };
        let wait = async {
            while matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
                tokio::time::sleep(TURN_POLL).await;
            }
        };
        tokio::time::timeout(DEADLINE, wait).await.ok()?;
        Some(file)
    }

    fn current(&self) -> Result<MutexGuard<'_, State>, Error> {
        let mut state = lock(&self.0);
        let refreshed = state.refresh();
        refreshed.map_err(|error| Error::Session(error.to_string()))?;
        // Another site's rotations must not push these off the list.
        let live = state.secrets.values().filter(|held| !held.retired);
        live.for_each(|held| secrets::hide(&held.secret));
        Ok(state)
    }
}

impl State {
    fn refresh(&mut self) -> Result<(), store::Error> {
        let Some(file) = &self.file else {
            return Ok(());
        };
        let bytes = file.bytes()?;
        if bytes != self.bytes {
            let session = bytes.as_deref().map(|b| file.parse(b)).transpose()?;
            (self.bytes, self.unsaved) = (bytes, None);
            self.replace(session);
        }
        Ok(())
    }

    /// A change that cannot be written is still used by this process, and is tried again with each
    /// later update.
    fn update(&mut self, change: impl Fn(&mut Session)) {
        let changed = |state: &Self| {
            let old = state.session.as_ref()?;
            let mut session = old.clone();
            change(&mut session);
            (session != *old || state.unsaved.is_some()).then(|| {
                session.renew_headers(old);
                session
            })
        };
        let Some(draft) = changed(self) else {
            return;
        };
        // Settings alone are no login, and make no file.
        let is_login = !draft.secrets().is_empty() || self.bytes.is_some();
        let file = self.file.clone().filter(|_| is_login);
        let locked = file.as_ref().map(SessionFile::lock);
        let refreshed = self.refresh();
        let Some(session) = changed(self) else {
            return;
        };
        if let Some((file, locked)) = file.zip(locked) {
            match locked.and_then(|_lock| refreshed.and_then(|()| file.write(&session))) {
                Ok(bytes) => (self.bytes, self.unsaved) = (Some(bytes), None),
                Err(error) => self.report_unsaved(&session, &error),
            }
        }
        self.replace(Some(session));
    }

    fn report_unsaved(&mut self, session: &Session, error: &store::Error) {
        let warning = format!(
            "The session has changed, and was not saved. {error} {} If the site then asks for a \
             login, run: {}",
            error.suggestion(),
            session.login_command()
        );
        if let (None, Some(warn)) = (&self.unsaved, self.warn) {
            warn(&warning);
        }
        self.unsaved = Some(warning);
    }

    fn replace(&mut self, session: Option<Session>) {
        self.secrets.values_mut().for_each(|h| h.retired = true);
        for value in session.iter().flat_map(|session| &session.data) {
            if self.secrets.shift_remove(value).is_some() {
                secrets::reveal(value);
            }
        }
        for (value, origins) in session.iter().flat_map(Session::secrets) {
            let known = self.secrets.shift_remove(&value).map(|held| held.secret);
            let Some(secret) = known.or_else(|| Secret::new(&value)) else {
                continue;
            };
            secrets::hide(&secret);
            let held = Held {
                secret,
                origins,
                retired: false,
            };
            self.secrets.insert(value, held);
        }
        let retired = self.secrets.values().filter(|held| held.retired).count();
        self.secrets.drain(..retired.saturating_sub(REMEMBERED));
        self.session = session;
    }
}

/// In seconds since 1970, as cookies count.
pub fn now() -> f64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed();
    elapsed.unwrap_or_default().as_secs_f64()
}

/// How many retired secrets, redirects and strangers' cookies are kept in mind.
const REMEMBERED: usize = 64;
const TURN_POLL: Duration = Duration::from_millis(5);
