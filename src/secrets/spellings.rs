//! The ways in which one value can be written into a URL, a header, JSON, HTML or base64.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, STANDARD_NO_PAD};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

pub fn spellings(value: &str) -> Vec<String> {
    let mut all = vec![value.to_owned()];
    all.extend(in_urls(value));
    all.extend(in_json(value));
    all.extend(in_html(value));
    all.extend(in_base64(value));
    all.sort_unstable();
    all.dedup();
    all
}

fn in_urls(value: &str) -> Vec<String> {
    let encode = |text: &str, set| utf8_percent_encode(text, set).to_string();
    let mut once = [STRICT, COMPONENT, KEEPING_SLASH]
        .map(|set| encode(value, set))
        .to_vec();
    once.push(form_urlencoded::byte_serialize(value.as_bytes()).collect());
    let twice = once.iter().map(|text| text.replace('%', "%25"));
    let lower_hex = once.iter().map(|text| {
        let mut parts = text.split('%');
        let head = parts.next().unwrap_or_default().to_owned();
        parts.fold(head, |text, part| {
            format!("{text}%{}{}", part[..2].to_lowercase(), &part[2..])
        })
    });
    twice.chain(lower_hex).chain(once.clone()).collect()
}

/// Serializers differ in which characters they escape beyond those that they must.
fn in_json(value: &str) -> Vec<String> {
    let quoted = serde_json::Value::from(value).to_string();
    let least = &quoted[1..quoted.len() - 1];
    let escape = |wanted: fn(char) -> bool, upper: bool| {
        let unit = |unit: &mut u16| match upper {
            true => format!("\\u{unit:04X}"),
            false => format!("\\u{unit:04x}"),
        };
        let spell = |c: char| match wanted(c) {
            true => c.encode_utf16(&mut [0; 2]).iter_mut().map(unit).collect(),
            false => c.to_string(),
        };
        least.chars().map(spell).collect::<String>()
    };
    let ascii = escape(|c| !c.is_ascii(), false);
    vec![
        least.to_owned(),
        least.replace('/', "\\/"),
        ascii.replace('/', "\\/"),
        ascii,
        escape(|c| "<>&".contains(c), false),
        escape(|c| "<>&='".contains(c), false),
        escape(|c| "<>&+'".contains(c) || !c.is_ascii(), true),
    ]
}

fn in_html(value: &str) -> Vec<String> {
    let text = value.replace('&', "&amp;").replace('<', "&lt;");
    let text = text.replace('>', "&gt;");
    let attribute = text.replace('"', "&quot;").replace('\'', "&#39;");
    let pluses = ["&#43;", "&#x2B;"].map(|plus| attribute.replace('+', plus));
    [text, attribute].into_iter().chain(pluses).collect()
}

/// By itself, and at each of the three offsets that it can have inside a longer encoded text.
fn in_base64(value: &str) -> Vec<String> {
    let mut all = vec![STANDARD.encode(value), STANDARD_NO_PAD.encode(value)];
    for offset in 0..3 {
        let bytes = &value.as_bytes()[offset.min(value.len())..];
        let whole_groups = &bytes[..bytes.len() / 3 * 3];
        if whole_groups.len() >= 6 {
            all.push(STANDARD.encode(whole_groups));
        }
    }
    let url_safe = |text: &String| text.replace('+', "-").replace('/', "_");
    all.iter().map(url_safe).chain(all.clone()).collect()
}

const STRICT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
/// JavaScript's `encodeURIComponent`.
const COMPONENT: &AsciiSet = &STRICT
    .remove(b'!')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');
const KEEPING_SLASH: &AsciiSet = &STRICT.remove(b'/');
