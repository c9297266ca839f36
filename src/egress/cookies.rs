//! The replay client's cookies: the session's, or else those of a jar in memory. Each origin has
//! its own store there, so `Domain` shares nothing.

use std::collections::HashMap;
use std::fs::File;
use std::sync::Mutex;

use cookie_store::{CookieStore, RawCookie};
use http::header::{COOKIE, HeaderMap, HeaderValue, SET_COOKIE};
use url::Url;

use super::keyring::Standing;
use super::{Egress, Error, Fetched, Outgoing, lock, origin_of};

#[derive(Default)]
pub struct Jar(Mutex<HashMap<String, CookieStore>>);

/// A direct request with its credentials, until its answer has been taken in.
pub struct Carrying {
    pub request: Outgoing,
    _turn: Option<File>,
}

impl Egress {
    pub(super) async fn add_credentials(&self, request: &Outgoing) -> Result<Carrying, Error> {
        let _turn = self.0.keyring.turn(&request.url).await;
        let mut request = request.clone();
        self.0.keyring.dress(&mut request)?;
        if !self.0.keyring.covers(&request.url) {
            self.0.jar.add_to(&request.url, &mut request.headers);
        }
        Ok(Carrying { request, _turn })
    }

    pub(super) fn keep_credentials(&self, sent: Carrying, answer: &Fetched) {
        let (keyring, headers) = (&self.0.keyring, &answer.headers);
        match keyring.covers(&answer.url) {
            true => keyring.learn(&sent.request, Standing::Direct, answer.status, headers),
            false => self.0.jar.remember(&answer.url, headers),
        }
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
