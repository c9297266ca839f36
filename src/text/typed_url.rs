//! URLs as people type them.

use url::Url;

/// Whether a word is a URL, and not a mistyped command.
pub fn looks_like_url(word: &str) -> bool {
    let host = word.split('/').next().unwrap_or_default();
    !word.starts_with('-') && (word.contains(['.', ':']) || host.eq_ignore_ascii_case("localhost"))
}

/// Without a scheme, what looks like a development server gets http, and the rest https.
/// An error is the reason why it cannot be opened.
pub fn parse(text: &str) -> Result<Url, String> {
    let text = text.trim();
    let read = |text: &str| Url::parse(text).map_err(|error| error.to_string());
    let url = if has_scheme(text) {
        read(text)?
    } else {
        let secure = read(&format!("https://{text}"))?;
        let plain = read(&format!("http://{text}"))?;
        let says_443 = plain.port() == Some(443);
        if !says_443 && (needs_no_dns(&secure) || secure.port().is_some()) {
            plain
        } else {
            secure
        }
    };
    if !matches!(url.scheme(), "http" | "https") {
        Err("its scheme is not http or https".to_owned())
    } else if !url.username().is_empty() || url.password().is_some() {
        Err("it holds a user name or password".to_owned())
    } else {
        Ok(url)
    }
}

/// Whether the host is an IP address or a name of this machine.
pub fn needs_no_dns(url: &Url) -> bool {
    let is_localhost =
        |name: &str| name.trim_end_matches('.').rsplit('.').next() == Some("localhost");
    url.domain().is_none_or(is_localhost)
}

/// `localhost:3000` has a port where `about:blank` has a scheme.
fn has_scheme(text: &str) -> bool {
    text.split_once(':').is_some_and(|(before, after)| {
        let is_word = before
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "+-".contains(c));
        is_word && !after.starts_with(|c: char| c.is_ascii_digit())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_scheme_is_inferred() {
        for (typed, expected) in [
            (
                "example.org/a?u=http://b",
                "https://example.org/a?u=http://b",
            ),
            ("example.org:443", "https://example.org/"),
            ("example.org:80", "http://example.org/"),
            ("example.org:8080", "http://example.org:8080/"),
            ("localhost", "http://localhost/"),
            ("app.localhost/x", "http://app.localhost/x"),
            ("wiki:3000", "http://wiki:3000/"),
            ("192.0.2.1", "http://192.0.2.1/"),
            ("[::1]:81", "http://[::1]:81/"),
            (" HTTPS://localhost:1 ", "https://localhost:1/"),
        ] {
            assert_eq!(parse(typed).unwrap().as_str(), expected);
        }
    }

    #[test]
    fn other_schemes_and_credentials_are_refused() {
        for typed in [
            "file:///a",
            "about:blank",
            "ftp://a.test",
            "http://u:p@a.test",
            "",
            "a b.c",
        ] {
            assert!(parse(typed).is_err(), "{typed}");
        }
    }
}
