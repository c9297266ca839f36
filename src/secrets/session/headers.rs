//! The headers in which a site's scripts send its credentials, such as `Authorization: Bearer`.

use http::header::{CONTENT_LENGTH, COOKIE, HOST, TRANSFER_ENCODING, USER_AGENT};
use http::{HeaderMap, HeaderName, HeaderValue};

use super::{Cookie, Session, worth};
use crate::secrets::names::{Sort, sort_of_header};

/// Whether a header is one that a script sets on purpose, to say who is asking.
pub fn names_a_credential(name: &str) -> bool {
    let changes_each_time = name.contains("signature") || name.contains("nonce");
    let telling = sort_of_header(name).is_some() || name.contains("sess") || name.contains("auth");
    telling && !changes_each_time && !name.starts_with("proxy-")
}

/// A header's value without its scheme.
pub fn credential(value: &str) -> &str {
    value.rsplit(' ').next().unwrap_or(value)
}

/// Where a session keeps a value.
#[derive(PartialEq)]
enum Source<'a> {
    Cookie { domain: &'a str, name: &'a str },
    Item(&'a str, &'a str, Vec<String>),
}

impl Session {
    /// Notes the credential headers of a request that the site accepted. False if it had none.
    pub fn take_headers(&mut self, origin: &str, sent: &HeaderMap) -> bool {
        let mut took = false;
        for (name, value) in sent {
            let (name, value) = (name.as_str(), value.to_str().unwrap_or_default());
            let secret = credential(value);
            if !names_a_credential(name) || !worth::could_be_secret(secret) {
                continue;
            }
            // A CSRF token from a page is that page's, and the tool fetches its own.
            let lasts = matches!(sort_of_header(name), Some(Sort::Token | Sort::ApiKey))
                || self.values().iter().any(|(_, kept)| kept == secret);
            if lasts {
                let headers = self.headers.entry(origin.to_owned()).or_default();
                headers.insert(name.to_owned(), value.to_owned());
                took = true;
            }
        }
        took
    }

    /// Takes a header that the user typed. The error completes "The header ...".
    pub fn give_header(&mut self, name: &str, value: &str) -> Result<(), &'static str> {
        let name = HeaderName::try_from(name).or(Err("has a name that no header can have"))?;
        HeaderValue::try_from(value).or(Err("has a value that no header can have"))?;
        let origin = self.origin();
        if name == COOKIE {
            for pair in value.split(';').filter(|pair| !pair.trim().is_empty()) {
                let cookie = Cookie::parse(&format!("{pair}; Path=/; HttpOnly"), &self.login);
                self.set_cookie(cookie.ok_or("is not of the form NAME=VALUE")?, &origin, 0.0);
            }
        } else if [HOST, CONTENT_LENGTH, TRANSFER_ENCODING, USER_AGENT].contains(&name) {
            return Err("is one that wma sets itself");
        } else {
            self.headers
                .entry(origin)
                .or_default()
                .insert(name.to_string(), value.to_owned());
        }
        Ok(())
    }

    /// Renews each header that `old` copied from a cookie or from storage, where that has a new
    /// value now. So a header outlasts a rotation, and a login that never shows it.
    pub fn renew_headers(&mut self, old: &Self) {
        if old.headers.is_empty() {
            return;
        }
        let mut renewed = Vec::new();
        let (before, now) = (old.values(), self.values());
        for (origin, headers) in &old.headers {
            for (name, value) in headers {
                let own = self.headers.get(origin).and_then(|own| own.get(name));
                let secret = credential(value);
                let mut sources = before.iter().filter(|(_, kept)| kept == secret);
                let fresh = sources.find_map(|(source, _)| now.iter().find(|(s, _)| s == source));
                if let Some((_, fresh)) = fresh.filter(|_| own.is_none_or(|own| own == value)) {
                    renewed.push((origin, name, value.replace(secret, fresh)));
                }
            }
        }
        for (origin, name, value) in renewed {
            if !self.covers(origin) {
                self.apis.insert(origin.clone());
            }
            let headers = self.headers.entry(origin.clone()).or_default();
            headers.insert(name.clone(), value);
        }
    }

    fn values(&self) -> Vec<(Source<'_>, String)> {
        let mut values = Vec::new();
        for cookie in &self.cookies {
            let (domain, name) = (&*cookie.domain, &*cookie.name);
            let value = credential(&cookie.decoded()).to_owned();
            values.push((Source::Cookie { domain, name }, value));
        }
        for (origin, storage) in &self.storage {
            for (key, item) in storage.items() {
                for (path, text) in worth::strings(item) {
                    let value = credential(&text).to_owned();
                    values.push((Source::Item(origin, key, path), value));
                }
            }
        }
        values
    }
}
