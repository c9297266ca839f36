//! Which credentials a request may carry.

use http::Method;
use http::header::{HeaderMap, HeaderName, HeaderValue, USER_AGENT};

use super::{Keyring, State, now};
use crate::egress::cookies::{name_of, pairs_of, set_pairs};
use crate::egress::{Error, Outgoing, lock, origin_of};
use crate::secrets::{Cookie, Session, names_a_credential};
use crate::text::words::mentions;

/// Who made a request, and so what may be learned from it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// wma itself, for a tool.
    Direct,
    /// Someone who is logging in went to a page of the site.
    Visit,
    /// A script of the site called this origin by name.
    Call,
    /// Anything else that a browser asks for: an image, a frame, a link, the target of a redirect.
    Other,
}

impl Keyring {
    /// Whether a script's request trades one of the session's tokens for a newer one.
    pub fn is_renewal(&self, request: &Outgoing) -> bool {
        lock(&self.0).is_renewal(request)
    }

    /// Adds the credentials of its origin to a tool's request. What it already names stays.
    pub(in crate::egress) fn dress(&self, request: &mut Outgoing) -> Result<(), Error> {
        let state = self.current()?;
        state.check_for_leaks(request, |_| true)?;
        let Some(session) = &state.session else {
            return Ok(());
        };
        let mut pairs = pairs_of(&request.headers);
        let mut cookies = session.cookies_for(&request.url, now());
        cookies.retain(|cookie| !pairs.iter().any(|pair| name_of(pair) == cookie.name));
        pairs.extend(cookies.into_iter().map(Cookie::pair));
        set_pairs(&mut request.headers, &pairs);
        session.add_query(&mut request.url);
        state.set_user_agent(request);
        for (name, value) in headers_for(session, &origin_of(&request.url)) {
            request.headers.entry(name).or_insert(value);
        }
        Ok(())
    }

    /// Gives a request the session's user agent, and nothing else of it.
    pub(in crate::egress) fn identify(&self, request: &mut Outgoing) {
        lock(&self.0).set_user_agent(request);
    }

    /// Holds a browser's request to the session's bounds. It adds no credential: it only renews
    /// one that the browser shows it had, so another program gains nothing from the proxy.
    pub(in crate::egress) fn admit(&self, request: &mut Outgoing) -> Result<Standing, Error> {
        let state = self.current()?;
        let standing = state.standing(request);
        let origin = origin_of(&request.url);
        let is_known = state.session.as_ref().is_some_and(|s| s.covers(&origin));
        // Single sign-on passes its values from page to page, and OAuth sends a token to its issuer.
        let is_login = state.attended && request.is_navigation()
            || standing == Standing::Call && state.is_renewal(request);
        if !is_login {
            let is_called = standing == Standing::Call;
            let counts = |name: &str| name != "cookie" && !(is_called && names_a_credential(name));
            state.check_for_leaks(request, counts)?;
        }
        let pairs = pairs_of(&request.headers).into_iter();
        let pairs = pairs.filter_map(|pair| state.cookie_to_send(pair, request, standing));
        let pairs: Vec<String> = pairs.collect();
        set_pairs(&mut request.headers, &pairs);
        state.set_user_agent(request);
        if is_known || state.session.is_none() {
            state.renew_headers(&origin, &mut request.headers);
        }
        Ok(standing)
    }
}

impl State {
    fn is_renewal(&self, request: &Outgoing) -> bool {
        self.session
            .as_ref()
            .is_some_and(|s| renews_a_token(s, request))
    }

    pub(super) fn standing(&self, request: &Outgoing) -> Standing {
        let Some(session) = &self.session else {
            return Standing::Other;
        };
        let text = |name: &str| request.headers.get(name)?.to_str().ok();
        if request.is_navigation() {
            let is_page = text("sec-fetch-dest").is_none_or(|kind| kind == "document");
            return match self.attended && is_page && session.is_same_site(&request.url) {
                true => Standing::Visit,
                false => Standing::Other,
            };
        }
        let by_the_site = text("origin").is_some_and(|page| session.homes.contains(page));
        let by_name = !self.redirects.contains(&request.url);
        match by_the_site && by_name && text("sec-fetch-mode") != Some("no-cors") {
            true => Standing::Call,
            false => Standing::Other,
        }
    }

    /// Refuses a request whose URL, body or counted headers hold another origin's secret.
    fn check_for_leaks(
        &self,
        request: &Outgoing,
        counts: impl Fn(&str) -> bool,
    ) -> Result<(), Error> {
        let origin = origin_of(&request.url);
        let headers = request.headers.iter();
        let headers = headers.filter(|(name, _)| counts(name.as_str()));
        let mut parts: Vec<&[u8]> = headers.map(|(_, value)| value.as_bytes()).collect();
        parts.push(request.url.as_str().as_bytes());
        parts.extend(request.body.as_deref());
        let held = self.secrets.values();
        let mut foreign = held.filter(|held| !held.origins.contains(&origin));
        match foreign.any(|held| parts.iter().any(|part| held.secret.is_in(part))) {
            true => Err(Error::Leak { origin }),
            false => Ok(()),
        }
    }

    /// A browser sends a cookie to every port of its host, and often to other hosts of its domain.
    fn cookie_to_send(&self, pair: String, request: &Outgoing, by: Standing) -> Option<String> {
        let (name, value) = pair.split_once('=').unwrap_or(("", &pair));
        let (url, origin) = (&request.url, origin_of(&request.url));
        let may_go = |c: &&Cookie| by != Standing::Other || c.origins.contains(&origin);
        let cookies = self.session.iter().flat_map(|session| &session.cookies);
        let mut named = cookies.filter(|cookie| cookie.name == name && cookie.fits(url));
        let held = self.secrets.get(value.trim_matches('"'));
        if held.is_some_and(|held| held.retired) {
            return named.find(may_go).map(Cookie::pair);
        }
        let mut same = named.filter(|cookie| cookie.value == value).peekable();
        (same.peek().is_none() || same.any(|cookie| may_go(&cookie))).then(|| pair.clone())
    }

    /// The session's origins see one user agent, whoever asks and whatever is being emulated.
    fn set_user_agent(&self, request: &mut Outgoing) {
        let covers = |session: &&Session| session.covers(&origin_of(&request.url));
        let session = self.session.as_ref().filter(covers);
        let agent = session.and_then(|session| session.user_agent.as_ref()?.parse().ok());
        if let Some(agent) = agent {
            request.headers.insert(USER_AGENT, agent);
        }
    }

    fn renew_headers(&self, origin: &str, headers: &mut HeaderMap) {
        let is_stale = |(name, value): &(&HeaderName, &HeaderValue)| {
            let credential = value.to_str().unwrap_or_default().rsplit(' ').next();
            let held = credential.and_then(|credential| self.secrets.get(credential));
            names_a_credential(name.as_str()) && held.is_some_and(|held| held.retired)
        };
        let stale = headers.iter().filter(is_stale);
        let stale: Vec<HeaderName> = stale.map(|(name, _)| name.clone()).collect();
        for name in stale {
            let Some(session) = &self.session else {
                headers.remove(name);
                continue;
            };
            if let Some((_, value)) = headers_for(session, origin).find(|(own, _)| *own == name) {
                headers.insert(name, value);
            }
        }
    }
}

fn headers_for<'a>(
    session: &'a Session,
    origin: &str,
) -> impl Iterator<Item = (HeaderName, HeaderValue)> + use<'a> {
    let headers = session.headers.get(origin).into_iter().flatten();
    headers.filter_map(|(name, value)| Some((name.try_into().ok()?, value.try_into().ok()?)))
}

/// OAuth's renewal, or a path such as `/auth/refresh` on one of the site's own origins.
fn renews_a_token(session: &Session, request: &Outgoing) -> bool {
    let body = String::from_utf8_lossy(request.body.as_deref().unwrap_or_default());
    let is_oauth = body.contains("grant_type") && body.contains("refresh_token");
    let path = request.url.path().trim_end_matches('/');
    let end = path.rsplit('/').take(2).collect::<Vec<_>>().join(" ");
    let is_named = mentions(&end, "refresh renew") && mentions(&end, "auth token jwt session");
    let is_own = session.covers(&origin_of(&request.url)) || session.is_same_site(&request.url);
    [Method::GET, Method::POST].contains(&request.method) && (is_oauth || is_named && is_own)
}
