//! Which origins the live browser and the workbench may reach, beyond what the guard says of their addresses.

use std::str::FromStr;

use url::{Host, Url};

use crate::outcome::failure::{Code, Failure};

/// An origin in which the scheme and the port may be left out, and the host may begin with `*.`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct OriginPattern {
    scheme: Option<String>,
    host: String,
    subdomains: bool,
    port: Option<u16>,
}

#[derive(Debug, Default, Clone)]
pub struct Bounds {
    pub allowed: Vec<OriginPattern>,
    pub blocked: Vec<OriginPattern>,
    /// With a session, the origins of the sites that are served. Without one, none.
    pub homes: Vec<String>,
}

impl Bounds {
    /// `is_page` is for the document of a tab.
    pub fn admit(&self, url: &Url, is_page: bool) -> Result<(), Failure> {
        let origin = url.origin().ascii_serialization();
        let fits = |patterns: &[OriginPattern]| patterns.iter().any(|one| one.fits(url));
        let (why, option) = if fits(&self.blocked) {
            ("is blocked", "take it out of --blocked-origins")
        } else if fits(&self.allowed) || self.homes.contains(&origin) {
            return Ok(());
        } else if !self.allowed.is_empty() {
            (
                "is not among the allowed origins",
                "add it to --allowed-origins",
            )
        } else if is_page && !self.homes.is_empty() {
            (
                "is outside the site that this server is logged in to",
                "name it in --allowed-origins",
            )
        } else {
            return Ok(());
        };
        let suggestion = format!("Do without it, or ask the user to {option}.");
        Err(Failure::new(
            Code::Refused,
            format!("{origin} {why}."),
            suggestion,
        ))
    }
}

impl OriginPattern {
    fn fits(&self, url: &Url) -> bool {
        let host = url.host_str().unwrap_or_default().trim_end_matches('.');
        let below = host.strip_suffix(&self.host);
        below.is_some_and(|below| {
            if self.subdomains {
                below.ends_with('.')
            } else {
                below.is_empty()
            }
        }) && self
            .scheme
            .as_ref()
            .is_none_or(|scheme| scheme == url.scheme())
            && self
                .port
                .is_none_or(|port| Some(port) == url.port_or_known_default())
    }
}

impl FromStr for OriginPattern {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let wrong = "write it like https://example.org, *.example.org or localhost:3000";
        let text = text.trim().trim_end_matches('/').to_lowercase();
        let (scheme, usual_port, rest) = match text.split_once("://") {
            Some(("http", rest)) => (Some("http"), Some(80), rest),
            Some(("https", rest)) => (Some("https"), Some(443), rest),
            Some(_) => return Err(wrong),
            None => (None, None, text.as_str()),
        };
        let (host, port) = match rest.rsplit_once(':').filter(|_| !rest.ends_with(']')) {
            Some((host, "*")) => (host, None),
            Some((host, port)) => (host, Some(port.parse().or(Err(wrong))?)),
            None => (rest, usual_port),
        };
        let name = host.strip_prefix("*.").unwrap_or(host);
        let parsed = Host::parse(name.trim_end_matches('.')).ok();
        Ok(Self {
            scheme: scheme.map(str::to_owned),
            host: parsed
                .filter(|_| !name.contains('*'))
                .ok_or(wrong)?
                .to_string(),
            subdomains: name != host,
            port,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_fits_its_own_hosts_and_no_lookalike() {
        for (pattern, url, fits) in [
            ("site.test", "https://site.test:8443/", true),
            ("site.test", "https://SITE.test./", true),
            ("site.test", "https://a.site.test/", false),
            ("site.test", "https://site.test.other.test/", false),
            ("site.test", "https://site.test@other.test/", false),
            ("*.site.test", "https://a.b.site.test/", true),
            ("*.site.test", "https://mysite.test/", false),
            ("https://site.test/", "https://site.test/a", true),
            ("https://site.test", "http://site.test/", false),
            ("https://site.test", "https://site.test:444/", false),
            ("http://[::1]:*", "http://[::1]:5/", true),
            ("bücher.test", "http://xn--bcher-kva.test/", true),
        ] {
            let pattern: OriginPattern = pattern.parse().unwrap();
            assert_eq!(
                pattern.fits(&url.parse().unwrap()),
                fits,
                "{pattern:?} {url}"
            );
        }
        for wrong in [
            "",
            "*",
            "ftp://a.test",
            "a.test/path",
            "a.test:x",
            "a*.test",
        ] {
            assert!(wrong.parse::<OriginPattern>().is_err(), "{wrong}");
        }
    }
}
