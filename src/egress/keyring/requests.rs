//! Which credentials a request may carry.

use http::header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue, USER_AGENT};

use super::sign_on::renewal;
use super::{Keyring, State, now};
use crate::egress::cookies::{name_of, pairs_of, set_pairs};
use crate::egress::{Error, Outgoing, lock, origin_of};
use crate::secrets::{Cookie, Session, names_a_credential};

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
    /// Adds the credentials of its origin to a tool's request. What it already names stays.
    pub(in crate::egress) fn dress(&self, request: &mut Outgoing) -> Result<(), Error> {
        let state = self.current()?;
        let is_sent_on = state.redirects.contains(&request.url);
        if !(is_sent_on && state.is_provider(&origin_of(&request.url))) {
            state.check_for_leaks(request, |_| true)?;
        }
        let Some(session) = &state.session else {
            return Ok(());
        };
        // A provider knows the user for other sites too, so only this site's redirect leads there.
        let origin = origin_of(&request.url);
        if state.is_provider(&origin) && !session.covers(&origin) && !is_sent_on {
            return Ok(());
        }
        let mut pairs = pairs_of(&request.headers);
        let mut cookies = session.cookies_for(&request.url, now());
        cookies.retain(|cookie| !pairs.iter().any(|pair| name_of(pair) == cookie.name));
        pairs.extend(cookies.into_iter().map(Cookie::pair));
        set_pairs(&mut request.headers, &pairs);
        session.add_query(&mut request.url);
        let kind = request
            .headers
            .get(CONTENT_TYPE)
            .and_then(|kind| kind.to_str().ok());
        let is_form = kind.is_some_and(|kind| kind.contains("urlencoded"));
        let body = request.body.as_deref().or(is_form.then_some(&[]));
        if let Some(whole) = body.and_then(|body| session.with_tokens(&request.url, body, is_form))
        {
            request.body = Some(whole.into());
        }
        state.set_user_agent(request);
        for (name, value) in headers_for(session, &origin) {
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
        if !state.is_part_of_login(request, standing) {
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
    /// Single sign-on passes its values from page to page, and a token goes back to its issuer. The
    /// login itself also shows which other origins the site's scripts give their token to.
    fn is_part_of_login(&self, request: &Outgoing, standing: Standing) -> bool {
        let (Some(session), is_called) = (&self.session, standing == Standing::Call) else {
            return false;
        };
        let body = request.body.as_deref().unwrap_or_default();
        self.is_provider(&origin_of(&request.url))
            || self.attended && request.is_navigation()
            || self.attended && is_called && session.is_token_in(&request.url, body)
            || is_called && renewal(session, request).is_some()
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
        let foreign = held.filter(|held| !held.origins.contains(&origin));
        let is_stranger = self
            .session
            .as_ref()
            .is_none_or(|session| !session.covers(&origin));
        let issued = self.issued.iter().filter(|_| is_stranger);
        let mut secrets = foreign.map(|held| &held.secret).chain(issued);
        match secrets.any(|secret| parts.iter().any(|part| secret.is_in(part))) {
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
        let origin = origin_of(&request.url);
        let covers = |session: &&Session| session.covers(&origin) || self.is_provider(&origin);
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
