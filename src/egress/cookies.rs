//! The replay client's cookies: the session's, or else those of a jar in memory. Each origin has
//! its own store there, so `Domain` shares nothing.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Mutex;

use cookie_store::{CookieStore, RawCookie};
use http::header::{COOKIE, HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

use super::bearing::could_hold_a_filter;
use super::keyring::Standing;
use super::{Egress, Error, Fetched, Outgoing, lock, now, origin_of};
use crate::secrets::Cookie;

#[derive(Default)]
pub struct Jar(Mutex<HashMap<String, CookieStore>>);

/// A direct request with its credentials, until its answer has been taken in.
pub struct Carrying {
    pub request: Outgoing,
    _turn: Option<File>,
}

impl Egress {
    /// A cookie that an earlier answer set for the URL.
    pub fn cookie(&self, url: &Url, name: &str) -> Option<String> {
        match self.jar_for(url) {
            Some(jar) => jar.value(url, name),
            None => self.0.keyring.cookie(url, name),
        }
    }

    /// Has direct requests to the URL's origin carry a cookie that a browser was given for it.
    pub fn adopt_cookie(&self, url: &Url, cookie: &Cookie) {
        let Some(jar) = self.jar_for(url) else {
            let origin = origin_of(url);
            return self
                .0
                .keyring
                .update(|session| session.set_cookie(cookie.clone(), &origin, now()));
        };
        let line = HeaderValue::try_from(format!("{}; Path={}", cookie.pair(), cookie.path));
        jar.remember(
            url,
            &line.into_iter().map(|line| (SET_COOKIE, line)).collect(),
        );
    }

    /// Whether a request for the URL carries anything by which the site could know it again.
    pub fn is_recognized(&self, url: &Url) -> bool {
        self.jar_for(url)
            .is_none_or(|jar| !jar.names(url).is_empty())
    }

    /// The names of the URL's cookies that no login depends on.
    pub fn spare_cookies(&self, url: &Url) -> Vec<String> {
        if let Some(jar) = self.jar_for(url) {
            return jar.names(url);
        }
        let session = self.0.keyring.session();
        let cookies = session.iter().flat_map(|s| s.cookies_for(url, now()));
        let spare = cookies.filter(|cookie| could_hold_a_filter(cookie));
        spare.map(|cookie| cookie.name.clone()).collect()
    }

    pub(super) async fn add_credentials(&self, request: &Outgoing) -> Result<Carrying, Error> {
        let mut request = request.clone();
        if let Some(read) = &self.1.read {
            read.jar.add_to(&request.url, &mut request.headers);
        }
        let named = pairs_of(&request.headers).len();
        let mut _turn = None;
        if self.1.visitor.is_none() {
            _turn = self.0.keyring.turn(&request.url).await;
            self.0.keyring.dress(&mut request)?;
        } else {
            // Only the credentials may differ, or the site's other answer would show nothing.
            self.0.keyring.identify(&mut request);
        }
        if let Some(jar) = self.jar_for(&request.url) {
            jar.add_to(&request.url, &mut request.headers);
        }
        if let Some(read) = &self.1.read {
            read.withhold(&mut request.headers, named);
        }
        Ok(Carrying { request, _turn })
    }

    pub(super) fn keep_credentials(&self, sent: Carrying, answer: &Fetched) {
        let lasting = self.1.take_in(answer);
        let (keyring, headers) = (&self.0.keyring, lasting.as_ref().unwrap_or(&answer.headers));
        match self.jar_for(&answer.url) {
            Some(jar) => jar.remember(&answer.url, headers),
            None => keyring.learn(&sent.request, Standing::Direct, answer.status, headers),
        }
    }

    /// `None` where the session's cookies are in use.
    fn jar_for(&self, url: &Url) -> Option<&Jar> {
        let keyring = &self.0.keyring;
        let shared = || (!keyring.covers(url) && !keyring.is_provider(url)).then_some(&self.0.jar);
        self.1.visitor.as_deref().or_else(shared)
    }
}

impl Jar {
    /// Adds the URL's cookies to a request. One that the request already names stays as it is.
    pub fn add_to(&self, url: &Url, request: &mut HeaderMap) {
        let mut pairs = pairs_of(request);
        let given = pairs.len();
        if let Some(store) = lock(&self.0).get(&origin_of(url)) {
            for (name, value) in store.get_request_values(url) {
                if !pairs[..given].iter().any(|pair| name_of(pair) == name) {
                    pairs.push(format!("{name}={value}"));
                }
            }
        }
        set_pairs(request, &pairs);
    }

    /// The value that a request for the URL would carry under this name.
    pub fn value(&self, url: &Url, name: &str) -> Option<String> {
        let stores = lock(&self.0);
        let mut pairs = stores.get(&origin_of(url))?.get_request_values(url);
        let (_, value) = pairs.find(|(known, _)| *known == name)?;
        Some(value.to_owned())
    }

    fn names(&self, url: &Url) -> Vec<String> {
        let stores = lock(&self.0);
        let store = stores.get(&origin_of(url)).into_iter();
        let pairs = store.flat_map(|store| store.get_request_values(url));
        pairs.map(|(name, _)| name.to_owned()).collect()
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.0).is_empty()
    }

    pub fn remember(&self, url: &Url, response: &HeaderMap) {
        let mut stores = lock(&self.0);
        let store = stores.entry(origin_of(url)).or_default();
        for cookie in set_by(response) {
            let known = store.iter_any().any(|old| old.name() == cookie.name());
            if known || store.iter_unexpired().count() < MOST_COOKIES {
                store.store_response_cookies(std::iter::once(cookie), url);
            }
        }
    }
}

/// Takes from a request the cookies that a response has replaced or deleted.
pub fn drop_replaced(request: &mut HeaderMap, response: &HeaderMap) {
    let mut pairs = pairs_of(request);
    for cookie in set_by(response) {
        pairs.retain(|pair| name_of(pair) != cookie.name());
    }
    set_pairs(request, &pairs);
}

fn set_by(response: &HeaderMap) -> impl Iterator<Item = RawCookie<'static>> {
    let lines = response.get_all(SET_COOKIE).into_iter();
    lines
        .filter(|line| line.len() <= LONGEST_COOKIE)
        .filter_map(|line| RawCookie::parse(text_of(line)).ok())
}

pub fn pairs_of(request: &HeaderMap) -> Vec<String> {
    let lines: Vec<String> = request.get_all(COOKIE).iter().map(text_of).collect();
    let pairs = lines.iter().flat_map(|line| line.split(';')).map(str::trim);
    pairs.filter(|p| !p.is_empty()).map(str::to_owned).collect()
}

pub fn set_pairs(request: &mut HeaderMap, pairs: &[String]) {
    match HeaderValue::try_from(pairs.join("; ")) {
        Ok(line) if !line.is_empty() => request.insert(COOKIE, line),
        _ => request.remove(COOKIE),
    };
}

pub fn name_of(pair: &str) -> &str {
    pair.split_once('=').map_or(pair, |(name, _)| name)
}

pub fn text_of(value: &HeaderValue) -> String {
    String::from_utf8_lossy(value.as_bytes()).into_owned()
}

/// Per origin.
const MOST_COOKIES: usize = 180;
const LONGEST_COOKIE: usize = 8192;
