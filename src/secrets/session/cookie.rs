//! One cookie, spelt as the browser and Playwright spell it, with the origins that may get it.

use std::collections::BTreeSet;

use cookie_store::{CookieDomain, CookieExpiration, CookiePath};
use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};
use url::Url;

use super::worth;
use crate::secrets::names::{Sort, sort_of_cookie};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Cookie {
    pub name: String,
    pub value: String,
    /// With a leading dot if a browser would also send it to subdomains.
    pub domain: String,
    #[serde(default = "root")]
    pub path: String,
    /// In seconds since 1970. None, or a negative number, for as long as the session lasts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub expires: Option<f64>,
    #[serde(default)]
    pub http_only: bool,
    #[serde(default)]
    pub secure: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub same_site: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub origins: BTreeSet<String>,
}

impl Cookie {
    /// Reads a `Set-Cookie` line of an answer from `url`.
    pub fn parse(line: &str, url: &Url) -> Option<Self> {
        let cookie = cookie_store::Cookie::parse(line, url).ok()?;
        Some(Self {
            name: cookie.name().to_owned(),
            value: cookie.value().to_owned(),
            domain: match &cookie.domain {
                CookieDomain::Suffix(domain) if url.domain().is_some() => format!(".{domain}"),
                _ => url.host_str()?.to_owned(),
            },
            path: cookie.path.to_string(),
            expires: match cookie.expires {
                CookieExpiration::AtUtc(time) => Some(time.unix_timestamp().max(0) as f64),
                CookieExpiration::SessionEnd => None,
            },
            http_only: cookie.http_only().unwrap_or(false),
            secure: cookie.secure().unwrap_or(false),
            same_site: cookie.same_site().map(|rule| rule.to_string()),
            origins: BTreeSet::new(),
        })
    }

    pub fn pair(&self) -> String {
        format!("{}={}", self.name, self.value)
    }

    /// The value as a script would send it in a header.
    pub fn decoded(&self) -> String {
        let decoded = percent_decode_str(self.value.trim_matches('"'));
        decoded.decode_utf8_lossy().into_owned()
    }

    pub fn is_secret(&self) -> bool {
        worth::is_secret_cookie(&self.name, &self.decoded(), self.http_only)
    }

    /// Whether it is plainly no credential. Many a cookie is neither this nor a known secret.
    pub fn is_setting(&self) -> bool {
        !self.http_only && worth::is_setting_cookie(&self.name, &self.decoded())
    }

    pub fn is_named_a_credential(&self) -> bool {
        sort_of_cookie(&self.name) == Sort::Session
    }

    /// Whether it is one that guards forms, and that visitors get too.
    pub fn is_named_a_form_token(&self) -> bool {
        let name = self.name.to_ascii_lowercase();
        ["csrf", "xsrf", "forgery"]
            .iter()
            .any(|part| name.contains(part))
    }

    /// Whether one would replace the other.
    pub fn is_same(&self, other: &Self) -> bool {
        (&self.name, &self.domain, &self.path) == (&other.name, &other.domain, &other.path)
    }

    pub fn has_expired(&self, now: f64) -> bool {
        self.expires.is_some_and(|time| (0.0..=now).contains(&time))
    }

    /// Whether a browser would send it to the URL. It counts this machine as secure.
    pub fn fits(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        let is_here = matches!(host, "127.0.0.1" | "[::1]") || is_within(host, "localhost");
        self.fits_host(url)
            && CookiePath::new(&self.path, url).matches(url)
            && (!self.secure || url.scheme() == "https" || is_here)
    }

    pub fn fits_host(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default();
        match self.domain.strip_prefix('.') {
            Some(domain) => is_within(host, domain),
            None => host == self.domain,
        }
    }
}

fn is_within(host: &str, domain: &str) -> bool {
    let front = host.strip_suffix(domain);
    front.is_some_and(|front| front.is_empty() || front.ends_with('.'))
}

fn root() -> String {
    "/".to_owned()
}
