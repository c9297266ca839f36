//! Which hosts belong to one owner, by the public suffix list.

use url::Url;

/// The part of a name that its owner registered, as `a.co.uk` is of `www.a.co.uk`.
pub fn registered(name: &str) -> &str {
    psl::domain_str(name).unwrap_or(name)
}

/// As [`registered`]. An IP address stands for itself.
pub fn owner(url: &Url) -> &str {
    url.domain()
        .map_or(url.host_str().unwrap_or_default(), registered)
}

/// Whether two URLs have one origin, or hosts under one registered name.
pub fn are_one_site(a: &Url, b: &Url) -> bool {
    let is_registered = a.domain().and_then(psl::domain_str).is_some();
    a.origin() == b.origin() || is_registered && owner(a) == owner(b)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_public_suffix_list_says_what_one_site_is() {
        for (a, b, expected) in [
            ("a.co.uk", "b.co.uk", false),
            ("www.a.co.uk", "api.a.co.uk", true),
            ("login.bmw.de", "www.bmw.de", true),
            ("ann.github.io", "bob.github.io", false),
            ("shop.invalid", "cdn.shop.invalid", true),
            ("127.0.0.1:1", "127.0.0.1:2", false),
            ("10.0.0.1", "11.0.0.1", false),
            ("localhost:1", "localhost:2", false),
        ] {
            let [one, other] = [a, b].map(|host| Url::parse(&format!("https://{host}")).unwrap());
            assert_eq!(are_one_site(&one, &other), expected, "{a} {b}");
        }
    }
}
