//! The number of rows that an answer says there are in all.

use http::HeaderMap;
use serde_json::Value;

use super::next::Source;
use super::{dom, html};
use crate::spec::Total;

pub(super) fn stated(total: &Total, source: &Source, headers: &HeaderMap) -> Option<u64> {
    match (total, source) {
        (Total::Header(name), _) => in_header(headers.get(name)?.to_str().ok()?),
        (Total::Json(at), Source::Json(body)) => in_json(body.pointer(at)?),
        (Total::Text { at, pattern }, Source::Html(page)) => {
            let (at, pattern) = (dom::selector(at).ok()?, html::compiled(pattern).ok()?);
            let mut texts = page.select(&at).map(dom::text);
            texts.find_map(|text| count(pattern.captures(&text)?.get(1)?.as_str()))
        }
        _ => None,
    }
}

/// Also the end of a range, such as `items 0-19/95`.
pub fn in_header(value: &str) -> Option<u64> {
    count(value.rsplit('/').next()?)
}

pub fn in_json(value: &Value) -> Option<u64> {
    count(&super::json::plain(value))
}

/// A whole number, whose digits may be grouped in threes by any one mark.
pub fn count(text: &str) -> Option<u64> {
    let mut groups = text.trim().split(GROUP_MARKS);
    let first = groups.next()?;
    let mut digits = first.to_owned();
    for group in groups {
        digits += Some(group).filter(|group| group.len() == 3 && first.len() <= 3)?;
    }
    let is_plain = digits.len() <= 12 && digits.bytes().all(|digit| digit.is_ascii_digit());
    digits.parse().ok().filter(|_| is_plain)
}

const GROUP_MARKS: [char; 6] = [',', '.', ' ', '\'', '\u{a0}', '\u{202f}'];

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_is_whole_in_any_locale() {
        for (text, expected) in [
            ("95", Some(95)),
            ("1,234", Some(1234)),
            ("1.234.567", Some(1_234_567)),
            ("12\u{202f}345", Some(12_345)),
            ("1.5", None),
            ("1234.567", None),
            ("+3", None),
            ("", None),
        ] {
            assert_eq!(count(text), expected, "{text}");
        }
        assert_eq!(in_header("items 0-19/95"), Some(95));
        assert_eq!(in_header("0-19/*"), None);
    }
}
