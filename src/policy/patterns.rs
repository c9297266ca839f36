//! The user's own word on addresses: `--allow-post` and `--exclude`.
//!
//! A pattern is for a whole path or URL, with or without its query. `*` matches anything.

use percent_encoding::percent_decode_str;
use regex::RegexSet;
use url::Url;

use super::{Attempt, graphql};

/// The requests that the user says only read.
#[derive(Debug, Clone, Default)]
pub struct AllowedPosts(Patterns);

/// The addresses to keep away from. Each pattern also covers what lies below it.
#[derive(Debug, Clone, Default)]
pub struct Excluded(Patterns);

#[derive(Debug, Clone, Default)]
struct Patterns {
    texts: Vec<String>,
    /// None if they were too large to compile.
    set: Option<RegexSet>,
}

impl AllowedPosts {
    pub fn new(patterns: Vec<String>) -> Self {
        Self(Patterns::new(patterns, ""))
    }

    pub fn patterns(&self) -> &[String] {
        &self.0.texts
    }

    /// A GraphQL mutation says that it writes, so no pattern covers it.
    pub fn cover(&self, attempt: &Attempt<'_>) -> bool {
        let mutates = || {
            graphql::operations(attempt.url, attempt.body)
                .iter()
                .any(graphql::Operation::writes)
        };
        attempt.is_posted()
            && self.0.fit(attempt.url) == Some(true)
            && !mutates()
            && !attempt.carries_sample()
    }
}

impl Excluded {
    pub fn new(patterns: Vec<String>) -> Self {
        Self(Patterns::new(patterns, "/?([/?&#].*)?"))
    }

    pub fn covers(&self, url: &Url) -> bool {
        self.0.fit(url) != Some(false)
    }
}

impl Patterns {
    fn new(texts: Vec<String>, tail: &str) -> Self {
        let expression = |pattern: &String| {
            let own = match tail.is_empty() {
                true => pattern.as_str(),
                false => pattern.trim_end_matches('/'),
            };
            let parts: Vec<String> = own.split('*').map(regex::escape).collect();
            format!("(?s)^{}{tail}$", parts.join(".*"))
        };
        let set = RegexSet::new(texts.iter().map(expression)).ok();
        Self { texts, set }
    }

    fn fit(&self, url: &Url) -> Option<bool> {
        use url::Position::{AfterFragment, AfterPath, AfterQuery, BeforePath, BeforeScheme};

        if self.texts.is_empty() {
            return Some(false);
        }
        let set = self.set.as_ref()?;
        let fits = |text: &str| {
            set.is_match(text) || set.is_match(&percent_decode_str(text).decode_utf8_lossy())
        };
        let spellings = [BeforeScheme, BeforePath]
            .map(|from| [AfterPath, AfterQuery, AfterFragment].map(|to| &url[from..to]));
        Some(spellings.into_iter().flatten().any(fits))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_only_the_posts_that_it_names() {
        let mutation = r#"{"query": "mutation { wipe }"}"#;
        for (pattern, method, body, expected) in [
            ("/api/rpc", "POST", None, true),
            ("/api/*", "POST", None, true),
            ("https://site.test/api/rpc?do=*", "POST", None, true),
            ("/api", "POST", None, false),
            ("*", "DELETE", None, false),
            ("*", "POST", Some(mutation), false),
        ] {
            let url = &"https://site.test/api/rpc?do=list".parse().unwrap();
            let allowed = AllowedPosts::new(vec![pattern.to_owned()]);
            assert_eq!(
                allowed.cover(&Attempt { method, url, body }),
                expected,
                "{pattern}"
            );
        }
    }

    #[test]
    fn an_exclusion_covers_what_lies_below_it() {
        for (pattern, path, expected) in [
            ("/admin", "/admin", true),
            ("/admin/", "/admin", true),
            ("/admin", "/admin/users/3?tab=keys", true),
            ("/admin", "/administration", false),
            ("/admin", "/docs/admin", false),
            ("*/sort/*", "/shelf/3/sort/abc", true),
            ("*op=pause", "/?op=pause&id=3", true),
            ("/größe", "/gr%C3%B6%C3%9Fe/3", true),
            ("/#/users", "/#/users/mira", true),
            ("https://site.test/a", "/a/b", true),
            ("https://other.test", "/a", false),
        ] {
            let url = format!("https://site.test{path}").parse().unwrap();
            let covers = Excluded::new(vec![pattern.to_owned()]).covers(&url);
            assert_eq!(covers, expected, "{pattern} {path}");
        }
    }
}
