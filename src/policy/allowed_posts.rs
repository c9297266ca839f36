//! `--allow-post`: POSTs that the user says only read.

use super::{Attempt, graphql};

/// Patterns for a whole path or URL, with or without its query. `*` matches anything.
#[derive(Debug, Clone, Default)]
pub struct AllowedPosts(pub Vec<String>);

impl AllowedPosts {
    /// A GraphQL mutation says that it writes, so no pattern covers it.
    pub fn cover(&self, attempt: &Attempt<'_>) -> bool {
        use url::Position::{AfterPath, AfterQuery, BeforePath, BeforeScheme};

        let url = attempt.url;
        let spellings =
            [BeforeScheme, BeforePath].map(|from| [&url[from..AfterPath], &url[from..AfterQuery]]);
        let named = |pattern: &String| {
            spellings
                .iter()
                .flatten()
                .any(|text| matches(pattern, text))
        };
        let mutates = || {
            graphql::operations(url, attempt.body)
                .iter()
                .any(graphql::Operation::writes)
        };
        attempt.method == "POST"
            && self.0.iter().any(named)
            && !mutates()
            && !attempt.carries_sample()
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let parts: Vec<String> = pattern.split('*').map(regex::escape).collect();
    regex::Regex::new(&format!("^{}$", parts.join(".*"))).is_ok_and(|regex| regex.is_match(text))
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
            let allowed = AllowedPosts(vec![pattern.to_owned()]);
            assert_eq!(
                allowed.cover(&Attempt { method, url, body }),
                expected,
                "{pattern}"
            );
        }
    }
}
