//! JSON as browsers write it. Their strings may hold half of a surrogate pair, where a page made
//! one or a body was cut, and a strict parser rejects the whole text for that.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::de::DeserializeOwned;

/// Parses JSON in which lone surrogates and invalid UTF-8 stand for U+FFFD.
pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let repaired = |_| serde_json::from_str(&repair(bytes));
    serde_json::from_slice(bytes).or_else(repaired).ok()
}

fn repair(bytes: &[u8]) -> String {
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"(?i-u)\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)";
        Regex::new(pattern).expect("a valid pattern")
    });
    let mend = |escape: &Captures| match escape.get(1) {
        Some(_) => char::REPLACEMENT_CHARACTER.to_string(),
        None => escape[0].to_owned(),
    };
    let text = String::from_utf8_lossy(bytes);
    ESCAPE.replace_all(&text, mend).into_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn half_a_surrogate_pair_is_replaced_and_a_whole_one_is_kept() {
        let json = br#"["\ud83d","\ud83d\ude00","\\ud83d","\ude00x"]"#;
        let strings: Vec<String> = super::parse(json).unwrap();
        assert_eq!(strings, ["\u{fffd}", "😀", "\\ud83d", "\u{fffd}x"]);
    }
}
