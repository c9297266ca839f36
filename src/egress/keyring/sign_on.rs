//! The origins that log a user in to a site, and the requests that keep such a login alive.

use http::Method;
use url::Url;

use super::answers::remember;
use super::{Keyring, State};
use crate::egress::{Outgoing, lock, origin_of};
use crate::secrets::{Secret, Session, hide, secrets_in_item};
use crate::text::words::mentions;

/// How a script asks for a newer token.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Renewal {
    OAuth,
    /// By a path such as `/auth/refresh`, or with a token that is kept for the purpose.
    Other,
}

impl Keyring {
    pub fn is_provider(&self, url: &Url) -> bool {
        lock(&self.0).is_provider(&origin_of(url))
    }

    /// Notes that the user's password was sent to an origin.
    pub fn trust_with_login(&self, url: &Url) {
        let origin = origin_of(url);
        self.update(|session| {
            if !session.homes.contains(&origin) {
                session.providers.insert(origin.clone());
            }
        });
    }

    /// Whether a page or a frame goes to a provider to be logged in, or comes back from there.
    pub fn is_signing_on(&self, request: &Outgoing) -> bool {
        let state = lock(&self.0);
        let Some(session) = &state.session else {
            return false;
        };
        let sender = request
            .headers
            .get("origin")
            .and_then(|origin| origin.to_str().ok());
        let is_posted_back = sender.is_some_and(|origin| session.providers.contains(origin));
        match origin_of(&request.url) {
            to if session.providers.contains(&to) => asks_to_authorize(session, &request.url),
            to => {
                session.homes.contains(&to)
                    && (is_posted_back || state.returns.contains(&request.url))
            }
        }
    }

    /// Takes in the answer to a renewal. During a login, where its tokens may go is not known yet.
    pub fn note_issued(&self, answer: &str) {
        let mut state = lock(&self.0);
        for token in secrets_in_item("", answer)
            .iter()
            .filter_map(|token| Secret::new(token))
        {
            hide(&token);
            if !state.attended {
                remember(&mut state.issued, token);
            }
        }
    }

    pub fn renewal(&self, request: &Outgoing) -> Option<Renewal> {
        renewal(lock(&self.0).session.as_ref()?, request)
    }
}

impl State {
    pub(super) fn is_provider(&self, origin: &str) -> bool {
        self.session
            .as_ref()
            .is_some_and(|session| session.providers.contains(origin))
    }

    /// During a login, a provider is whoever sends the browser to the site with something to tell
    /// it, or to another provider. `target` is where the answer to a page's request redirects.
    pub(super) fn note_providers(&mut self, page: &Outgoing, target: Option<&Url>) {
        let origin = origin_of(&page.url);
        let tells = page.body.is_some() || page.url.query().is_some();
        let sender = ["origin", "referer"]
            .iter()
            .find_map(|name| Url::parse(page.headers.get(*name)?.to_str().ok()?).ok());
        let sender = sender.filter(|_| tells).map(|url| origin_of(&url));
        self.hops.extend(sender.map(|from| (from, origin.clone())));
        self.hops
            .extend(target.map(|to| (origin.clone(), origin_of(to))));
        let hops = self.hops.clone();
        self.update(|session| {
            let is_known =
                |s: &Session, origin| s.homes.contains(origin) || s.providers.contains(origin);
            if asks_to_authorize(session, &page.url) && !is_known(session, &origin) {
                session.providers.insert(origin.clone());
            }
            while let Some((from, _)) = hops
                .iter()
                .find(|(from, to)| is_known(session, to) && !is_known(session, from))
            {
                session.providers.insert(from.clone());
            }
        });
        self.adopt_strangers();
    }

    /// A provider sets its cookies before it is known as one.
    fn adopt_strangers(&mut self) {
        let strangers = std::mem::take(&mut self.strangers).into_iter();
        let (own, others): (Vec<_>, Vec<_>) =
            strangers.partition(|cookie| cookie.origins.iter().any(|at| self.is_provider(at)));
        self.strangers = others.into();
        self.update(|session| {
            for (cookie, origin) in own.iter().filter_map(|c| Some((c, c.origins.first()?))) {
                session.set_cookie(cookie.clone(), origin, super::now());
            }
        });
    }
}

pub(super) fn renewal(session: &Session, request: &Outgoing) -> Option<Renewal> {
    let (url, bytes) = (&request.url, request.body.as_deref().unwrap_or_default());
    let (origin, body) = (origin_of(url), String::from_utf8_lossy(bytes));
    let is_own =
        session.covers(&origin) || session.is_same_site(url) || session.providers.contains(&origin);
    let is_granted = |kind| body.contains("grant_type") && body.contains(kind);
    let path = url.path().trim_end_matches('/');
    let end = path.rsplit('/').take(2).collect::<Vec<_>>().join(" ");
    let is_named = mentions(&end, "refresh renew") && mentions(&end, "auth token jwt session");
    if ![Method::GET, Method::POST].contains(&request.method) {
        None
    } else if is_granted("refresh_token") && (is_own || may_be_issuer(session, url))
        || is_granted("authorization_code") && is_own
    {
        Some(Renewal::OAuth)
    } else {
        let ends_it = mentions(&end, "logout signout revoke revocation");
        (is_own && !ends_it && (is_named || session.is_refresh_token_in(bytes)))
            .then_some(Renewal::Other)
    }
}

/// A service may log in at one host and renew at the one beside it. Of a session that was made
/// elsewhere, no provider is known.
fn may_be_issuer(session: &Session, url: &Url) -> bool {
    let parent = |url: &Url| {
        let (_, parent) = url.domain()?.split_once('.')?;
        parent
            .contains('.')
            .then(|| (url.scheme().to_owned(), parent.to_owned()))
    };
    let used = session.providers.iter().chain(&session.apis);
    let mut parents = used.filter_map(|origin| parent(&Url::parse(origin).ok()?));
    (session.providers.is_empty() && session.username.is_none())
        || parents.any(|own| Some(own) == parent(url))
}

/// OAuth's request for a login names the address to come back to.
fn asks_to_authorize(session: &Session, url: &Url) -> bool {
    let back = url.query_pairs().find(|(name, _)| name == "redirect_uri");
    let back = back.and_then(|(_, address)| Url::parse(&address).ok());
    back.is_some_and(|back| {
        session.covers(&origin_of(&back)) || session.providers.contains(&origin_of(&back))
    })
}
