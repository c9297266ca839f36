//! The address of a remote browser. It may hold credentials, so only its origin is ever shown.

use std::fmt::Display;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use crate::browser::Error;
use crate::secrets::Secret;
use crate::text::wording::clip;

#[derive(Clone)]
pub struct Endpoint {
    pub(super) kind: Kind,
    /// With `http` for `ws`, and `https` for `wss`.
    pub(super) url: Url,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// A browser's DevTools socket.
    Socket,
    /// A server that names that socket in `/json/version`.
    DevTools,
    WebDriver,
}

impl Endpoint {
    /// The error completes "The URL ...", and never quotes it.
    pub fn cdp(text: &str) -> Result<Self, &'static str> {
        let (url, is_socket) = parse(text)?;
        let kind = if is_socket {
            Kind::Socket
        } else {
            Kind::DevTools
        };
        Ok(Self { kind, url })
    }

    /// As [`Self::cdp`].
    pub fn grid(text: &str) -> Result<Self, &'static str> {
        let kind = Kind::WebDriver;
        match parse(text)? {
            (url, false) => Ok(Self { kind, url }),
            (_, true) => Err("is a WebSocket's, and WebDriver speaks http or https"),
        }
    }

    /// The URL of something below it, with its query.
    pub(super) fn below(&self, segments: &[&str]) -> Url {
        let mut url = self.url.clone();
        if let Ok(mut path) = url.path_segments_mut() {
            path.pop_if_empty().extend(segments);
        }
        url
    }

    /// Where to find an address that it reported. Such an address is often right only on the
    /// server's own machine or network.
    pub(super) fn locate(&self, reported: &str) -> Option<Self> {
        let mut found = Self::cdp(reported).ok()?;
        let is_passed_on = self.kind == Kind::DevTools || found.url.path().ends_with("/se/cdp");
        if is_passed_on {
            let mut url = self.url.clone();
            url.set_path(found.url.path());
            url.set_query(found.url.query().or(self.url.query()));
            found.url = url;
        } else if is_loopback(&found.url) {
            found.url.set_host(self.url.host_str()).ok()?;
        }
        Some(found)
    }

    pub(super) fn is_on_this_machine(&self) -> bool {
        is_loopback(&self.url)
    }

    /// `what` completes "The remote browser ...". A `detail` that repeats a credential is left out.
    pub(super) fn failure(&self, what: &str, detail: &dyn Display) -> Error {
        let (origin, detail) = (self.url.origin().ascii_serialization(), detail.to_string());
        let first_line = detail.lines().next().unwrap_or_default();
        let mut message = format!("The remote browser at {origin} {what}");
        if !first_line.is_empty() && !self.has_secret_in(&detail) {
            message += &format!(": {}", clip(first_line.trim_end_matches('.'), 300));
        }
        Error::Remote(message + ".")
    }

    fn has_secret_in(&self, text: &str) -> bool {
        let url = &self.url;
        let values = url.query().into_iter().flat_map(|query| query.split('&'));
        let values = values.map(|pair| pair.split_once('=').map_or(pair, |(_, value)| value));
        let segments = url
            .path()
            .split('/')
            .filter(|part| part.len() > LONGEST_WORD);
        let parts = values.chain(segments).chain(url.password());
        let parts = parts
            .chain([url.username()])
            .filter(|part| !part.is_empty());
        parts.into_iter().any(|part| {
            let plain = percent_decode_str(part).decode_utf8_lossy();
            let is_spelt = Secret::new(&plain).is_some_and(|secret| secret.is_in(text.as_bytes()));
            is_spelt || text.contains(part) || text.contains(&*plain)
        })
    }
}

/// Also says whether the scheme was a WebSocket's.
fn parse(text: &str) -> Result<(Url, bool), &'static str> {
    let mut url = Url::parse(text.trim()).or(Err("is malformed"))?;
    let is_socket = url.scheme().starts_with("ws");
    let scheme = match url.scheme() {
        "ws" | "http" => "http",
        "wss" | "https" => "https",
        _ => return Err("does not begin with http://, https://, ws:// or wss://"),
    };
    url.set_scheme(scheme).or(Err("is malformed"))?;
    url.set_fragment(None);
    Ok((url, is_socket))
}

fn is_loopback(url: &Url) -> bool {
    match url.host() {
        Some(Host::Ipv4(address)) => address.is_loopback() || address.is_unspecified(),
        Some(Host::Ipv6(address)) => address.is_loopback() || address.is_unspecified(),
        name => name == Some(Host::Domain("localhost")),
    }
}

/// A path segment that is longer may be a key.
const LONGEST_WORD: usize = 8;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reported_address_is_moved_to_where_it_can_be_reached() {
        let grid = Endpoint::grid("https://u:p@grid.test/wd/hub/?key=k").unwrap();
        let tools = Endpoint::cdp("http://tools.test:9222?key=k").unwrap();
        assert_eq!(
            grid.below(&["session", "../a?b"]).as_str(),
            "https://u:p@grid.test/wd/hub/session/..%2Fa%3Fb?key=k"
        );
        for (endpoint, reported, expected) in [
            (
                &tools,
                "ws://0.0.0.0:3000/b/1",
                "http://tools.test:9222/b/1?key=k",
            ),
            (
                &tools,
                "ws://other.test/?own=1",
                "http://tools.test:9222/?own=1",
            ),
            (
                &grid,
                "ws://node.test:4444/session/1/se/cdp",
                "https://u:p@grid.test/session/1/se/cdp?key=k",
            ),
            (&grid, "http://localhost:4000", "http://grid.test:4000/"),
            (&grid, "wss://other.test/cdp/1", "https://other.test/cdp/1"),
        ] {
            assert_eq!(endpoint.locate(reported).unwrap().url.as_str(), expected);
        }
        assert!(grid.locate("file:///browser").is_none());
    }

    #[test]
    fn no_part_of_the_url_but_its_origin_is_shown() {
        let url = "wss://ines:p%40ss@host.test/v1/0123456789?token=glaze%2Bkiln";
        let endpoint = Endpoint::cdp(url).unwrap();
        let said = |detail: &str| endpoint.failure("failed", &detail).to_string();
        for echo in ["ines", "p@ss", "0123456789", "glaze+kiln", "glaze%2Bkiln"] {
            assert_eq!(
                said(&format!("No such key: {echo}")),
                "The remote browser at https://host.test failed."
            );
        }
        assert_eq!(
            said("No v1 node is free.\n at Main.java"),
            "The remote browser at https://host.test failed: No v1 node is free."
        );
    }
}
