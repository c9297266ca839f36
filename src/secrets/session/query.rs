//! Credentials that a site's scripts send in the query, such as `?access_token=`.
//!
//! They are kept among the headers, under a name that no header can have: `/api?access_token`
//! for requests whose path begins with the segment `api`, and `?key` for all.

use url::Url;

use super::{Session, origin_of, worth};
use crate::secrets::names::{Sort, sort_of};

impl Session {
    /// Notes those of a script's request that the site accepted. False if it had none.
    pub fn take_query(&mut self, url: &Url) -> bool {
        let mut took = false;
        for (name, value) in url.query_pairs() {
            let is_key = sort_of(&name) == Some(Sort::ApiKey) || name == BEARER;
            if worth::could_be_secret(&value) && (is_key || self.secrets().contains_key(&*value)) {
                let kept = self.headers.entry(origin_of(url)).or_default();
                kept.insert(format!("{}?{name}", scope(url)), value.into_owned());
                took = true;
            }
        }
        took
    }

    /// Takes a key that the user typed, for every request to the session's origin.
    pub fn give_query(&mut self, name: &str, value: &str) {
        let kept = self.headers.entry(self.origin()).or_default();
        kept.insert(format!("?{name}"), value.to_owned());
    }

    /// Puts them in a URL, in place of any that it has, and leaves the rest spelt as it is.
    pub fn add_query(&self, url: &mut Url) {
        let scope = scope(url);
        for (key, value) in self.headers.get(&origin_of(url)).into_iter().flatten() {
            let Some(name) = key.strip_prefix(&scope).unwrap_or(key).strip_prefix('?') else {
                continue;
            };
            let is_other =
                |pair: &&str| form_urlencoded::parse(pair.as_bytes()).any(|p| p.0 != name);
            let pairs = url.query().unwrap_or_default().split('&');
            let others = pairs.filter(is_other).collect::<Vec<_>>().join("&");
            url.set_query(Some(&others));
            url.query_pairs_mut().append_pair(name, value);
        }
    }
}

pub(super) fn scope(url: &Url) -> String {
    format!("/{}", url.path().split('/').nth(1).unwrap_or_default())
}

/// As RFC 6750 names a bearer token in a query.
const BEARER: &str = "access_token";
