//! A login as data: cookies, web storage and headers, each bound to the origins that may get it.

mod body;
mod cookie;
mod data;
mod headers;
mod query;
mod storage;
mod storage_state;
#[cfg(test)]
mod tests;
mod worth;

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use url::Url;

pub use cookie::Cookie;
pub use headers::names_a_credential;
pub use storage::Storage;
pub use storage_state::{StateError, read_storage_state};
pub use worth::in_item as secrets_in_item;

use crate::system::shell::quote;
use crate::text::domain::{owner, registered};

pub const SESSION_FORMAT: u32 = 1;
pub const FROM_CHROME: &str = "--from-chrome";

/// It has no `Debug`, so that it cannot be printed by accident.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Session {
    format_version: u32,
    /// Where to log in again. Its origin names the session.
    pub login: Url,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub username: Option<String>,
    /// That of the browser which logged in, with wma's token. Some sites end a session when it
    /// changes, so it outlasts upgrades of both.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user_agent: Option<String>,
    /// The origins of the site's own pages.
    pub homes: BTreeSet<String>,
    /// Other origins that those pages call with credentials.
    pub apis: BTreeSet<String>,
    /// The origins that logged the user in to the site, as single sign-on does.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub providers: BTreeSet<String>,
    /// The options of `wma login` that gave it without a login, such as `--header X-Api-Key`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub given_by: Vec<String>,
    pub cookies: Vec<Cookie>,
    /// By origin.
    pub storage: BTreeMap<String, Storage>,
    /// By the origin that they were seen going to, then by name. See also `query.rs` and `body.rs`.
    pub headers: BTreeMap<String, BTreeMap<String, String>>,
    /// The site was seen to replace a secret cookie, so its requests take turns.
    pub rotates: bool,
    /// Values of its cookies and storage that the site displays as data. They are no secrets.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub data: BTreeSet<String>,
}

impl Session {
    pub fn new(login: &Url) -> Self {
        Self {
            format_version: SESSION_FORMAT,
            login: without_tokens(login),
            username: None,
            user_agent: None,
            homes: BTreeSet::from([origin_of(login)]),
            apis: BTreeSet::new(),
            providers: BTreeSet::new(),
            given_by: Vec::new(),
            cookies: Vec::new(),
            storage: BTreeMap::new(),
            headers: BTreeMap::new(),
            rotates: false,
            data: BTreeSet::new(),
        }
    }

    pub fn origin(&self) -> String {
        origin_of(&self.login)
    }

    /// Takes this user agent for good, unless it has one.
    pub fn identify(&mut self, user_agent: &str) {
        self.user_agent.get_or_insert_with(|| user_agent.to_owned());
    }

    /// The command that logs in again, in the same way.
    pub fn login_command(&self) -> String {
        let user = self.username.as_deref().map(quote);
        let user = user.map(|name| format!("--username {name}"));
        let options = user
            .iter()
            .chain(&self.given_by)
            .map(|option| format!(" {option}"));
        format!(
            "wma login {}{}",
            quote(self.login.as_str()),
            String::from_iter(options)
        )
    }

    pub fn covers(&self, origin: &str) -> bool {
        self.homes.contains(origin) || self.apis.contains(origin)
    }

    /// Whether a capture that begins at this URL is one of this session's site.
    pub fn serves(&self, url: &Url) -> bool {
        let bare = |url: &Url| {
            let host = url.host_str().unwrap_or_default();
            (host.trim_start_matches("www.").to_owned(), url.port())
        };
        let mut homes = self.homes.iter().filter_map(|home| Url::parse(home).ok());
        homes.any(|home| bare(&home) == bare(url))
    }

    /// Whether a page's origin looks like another part of the site: the same domain and port, and
    /// no step down from https.
    pub fn is_same_site(&self, url: &Url) -> bool {
        let weaker = self.login.scheme() == "https" && url.scheme() != "https";
        !weaker && url.port() == self.login.port() && owner(url) == owner(&self.login)
    }

    pub fn is_empty(&self) -> bool {
        self.cookies.is_empty() && self.stored_items() == 0 && self.headers.is_empty()
    }

    pub fn stored_items(&self) -> usize {
        self.storage.values().flat_map(Storage::items).count()
    }

    /// The cookies that a request for the URL carries, those with the longest path first.
    pub fn cookies_for(&self, url: &Url, now: f64) -> Vec<&Cookie> {
        let origin = origin_of(url);
        let goes = |c: &&Cookie| c.origins.contains(&origin) && c.fits(url) && !c.has_expired(now);
        let mut cookies: Vec<&Cookie> = self.cookies.iter().filter(goes).collect();
        cookies.sort_by_key(|cookie| std::cmp::Reverse(cookie.path.len()));
        cookies
    }

    /// Each value that is worth stealing, with the origins that may get it.
    pub fn secrets(&self) -> BTreeMap<String, BTreeSet<String>> {
        let mut all: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for cookie in self.cookies.iter().filter(|cookie| cookie.is_secret()) {
            for value in [cookie.value.trim_matches('"').to_owned(), cookie.decoded()] {
                all.entry(value).or_default().extend(cookie.origins.clone());
            }
        }
        for (origin, storage) in &self.storage {
            for value in storage
                .items()
                .flat_map(|(key, value)| worth::in_item(key, value))
            {
                all.entry(value).or_default().insert(origin.clone());
            }
        }
        all.retain(|value, _| self.username.as_ref() != Some(value) && !self.data.contains(value));
        for (origin, headers) in &self.headers {
            for value in headers.values().map(|value| headers::credential(value)) {
                let origins = all.entry(value.to_owned()).or_default();
                origins.insert(origin.clone());
            }
        }
        all
    }

    /// Takes in a cookie that `origin` set or deleted. One that is bound elsewhere stays as it is.
    pub fn set_cookie(&mut self, mut cookie: Cookie, origin: &str, now: f64) {
        let known = self.cookies.iter().position(|old| old.is_same(&cookie));
        if let Some(old) = known.map(|index| &self.cookies[index]) {
            if !old.origins.is_empty() && !old.origins.contains(origin) {
                return;
            }
            cookie.origins.clone_from(&old.origins);
        }
        cookie.origins.insert(origin.to_owned());
        match known {
            Some(index) if cookie.has_expired(now) => drop(self.cookies.remove(index)),
            Some(index) => self.cookies[index] = cookie,
            None if cookie.has_expired(now) || self.cookies.len() >= MOST_COOKIES => {}
            None => self.cookies.push(cookie),
        }
    }

    /// Replaces the cookies with those of a browser that belong to the site. One that is not bound
    /// yet is bound to the site's pages that it fits, or else to the providers.
    pub fn take_cookies(&mut self, cookies: Vec<Cookie>) {
        let urls = |origins: &BTreeSet<String>| -> Vec<Url> {
            origins.iter().filter_map(|o| Url::parse(o).ok()).collect()
        };
        let [homes, apis, providers] = [&self.homes, &self.apis, &self.providers].map(urls);
        let mut kept = Vec::new();
        for mut cookie in cookies {
            let is_known = |origin: &String| self.covers(origin) || self.providers.contains(origin);
            let is_foreign = !cookie.origins.iter().all(is_known);
            let old = self.cookies.iter().find(|old| old.is_same(&cookie));
            cookie
                .origins
                .extend(old.iter().flat_map(|old| old.origins.clone()));
            if cookie.origins.is_empty() {
                let fitting = |all: &[Url]| {
                    all.iter()
                        .filter(|url| cookie.fits_host(url))
                        .map(origin_of)
                        .collect()
                };
                let own: BTreeSet<String> = fitting(&homes);
                cookie.origins = if own.is_empty() {
                    fitting(&providers)
                } else {
                    own
                };
            }
            let domain = registered(cookie.domain.trim_start_matches('.'));
            let belongs = !cookie.origins.is_empty()
                || apis.iter().any(|api| cookie.fits_host(api))
                || homes.iter().any(|home| owner(home) == domain);
            if belongs && !is_foreign && kept.len() < MOST_COOKIES {
                kept.push(cookie);
            }
        }
        self.cookies = kept;
    }

    /// Forgets the cookies that no origin of the site was seen to get.
    pub fn drop_unused_cookies(&mut self) {
        self.cookies.retain(|cookie| !cookie.origins.is_empty());
    }
}

fn origin_of(url: &Url) -> String {
    url.origin().ascii_serialization()
}

/// The URL is shown in messages, and a link from an email may be a login by itself.
fn without_tokens(url: &Url) -> Url {
    let is_long = |text: &str| text.len() >= LONGEST_PLAIN_PART;
    let mut plain = url.clone();
    if url.path().split('/').any(is_long) {
        plain.set_path("/");
    }
    if url.query_pairs().any(|(_, value)| is_long(&value)) {
        plain.set_query(None);
    }
    if url.fragment().is_some_and(is_long) {
        plain.set_fragment(None);
    }
    plain
}

const MOST_COOKIES: usize = 400;

const LONGEST_PLAIN_PART: usize = 16;
