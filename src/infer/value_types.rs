//! What the values of a JSON member are: times, links, markup, or just what they look like.
//! Any of those changes a value, so each takes evidence.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::shapes::is_shown;
use crate::extract::json::{self, plain};
use crate::extract::{dom, numbers};
use crate::spec::{FieldType, Shape};
use crate::text::words::{listed, squeeze, words};

/// A value, with the text that was on screen when it had been drawn.
pub type Seen<'a> = (&'a Value, Option<&'a str>);

pub fn of(at: &str, seen: &[Seen<'_>], shape: Shape) -> FieldType {
    let is_given = |(value, _): &Seen<'_>| !value.is_null() && *value != "";
    let seen: Vec<Seen<'_>> = seen.iter().copied().filter(is_given).collect();
    let named = |list| words(at).last().is_some_and(|word| listed(list, word));
    let values = || seen.iter().map(|(value, _)| *value);
    let texts = || values().filter_map(Value::as_str);
    let is_address = |text: &str| text.starts_with(['/', '?', '#']) || text.contains("://");
    let is_mixed = values().any(Value::is_number) && texts().next().is_some();
    if seen.is_empty() {
        FieldType::Plain
    } else if named("time timestamp date at created updated modified") && are_times(&seen) {
        FieldType::Time
    } else if is_mixed || values().any(numbers::is_oversized) {
        FieldType::Text
    } else if named("url href link permalink uri")
        && texts().any(|text| text.starts_with('/'))
        && texts().all(is_address)
    {
        FieldType::Link
    } else if !is_markup(&seen) {
        FieldType::Plain
    } else if shape == Shape::Record && texts().any(|text| STRUCTURE.is_match(text)) {
        FieldType::Markdown
    } else {
        FieldType::Markup
    }
}

/// Each is a Unix time, the digits have no other reading, and no page showed them as they are.
fn are_times(seen: &[Seen<'_>]) -> bool {
    let all = |holds: &dyn Fn(&str) -> bool| seen.iter().all(|(value, _)| holds(&plain(value)));
    let is_displayed = |(value, shown): &Seen<'_>| {
        let digits = plain(value);
        shown.is_some_and(|shown| shown.split_whitespace().any(|word| word == digits))
    };
    let is_recent = |(value, _): &Seen<'_>| {
        json::time(value).is_some_and(|time| RECENT_YEARS.contains(&&time[..4]))
    };
    seen.iter().all(|(value, _)| json::time(value).is_some())
        && seen.iter().any(is_recent)
        && !all(&is_calendar_digits)
        && !all(&|digits| digits.ends_with("00000") && digits.len() == 10)
        && !seen.iter().take(SAMPLES).any(is_displayed)
}

/// YYYYMMDDHH, or YYMMDDHHMM.
fn is_calendar_digits(digits: &str) -> bool {
    let reads = |text: &str, format| jiff::civil::DateTime::strptime(format, text).is_ok();
    let has_century = digits.starts_with("19") || digits.starts_with("20");
    (has_century && reads(digits, "%Y%m%d%H"))
        || (digits.starts_with('2') && reads(&format!("20{digits}"), "%Y%m%d%H%M"))
}

/// What a page did with the tags decides. Without a page, most of the texts must be HTML.
fn is_markup(seen: &[Seen<'_>]) -> bool {
    let texts = seen.iter().take(SAMPLES);
    let texts = texts.filter_map(|(value, shown)| Some((value.as_str()?, *shown)));
    let texts: Vec<(&str, Option<&str>)> = texts.collect();
    let has_tags = |(text, _): &(&str, _)| text.contains("</") || text.contains("<br");
    let tagged: Vec<_> = texts.iter().copied().filter(has_tags).collect();
    if tagged.is_empty() || !texts.iter().all(|(text, _)| is_well_formed(text)) {
        return false;
    }
    let is_wrapped = |text: &str| text.trim().starts_with('<') && text.trim().ends_with('>');
    let is_usual = tagged.len() * 2 > texts.len() && (tagged.len() > 1 || is_wrapped(tagged[0].0));
    let mut drawings = tagged
        .iter()
        .filter_map(|(text, shown)| drawn(text, (*shown)?));
    drawings.next().unwrap_or(is_usual)
}

/// Whether the page drew a text's tags or printed them, if it showed the text.
fn drawn(text: &str, shown: &str) -> Option<bool> {
    let first = TAG.find(text)?;
    let from = text.floor_char_boundary(first.start().saturating_sub(CONTEXT));
    let from = text[..from].len() + text[from..first.start()].rfind('\n').map_or(0, |at| at + 1);
    let shown = squeeze(shown);
    let as_text = dom::text(dom::parse(&text[from..]).ok()?.root_element());
    // Text inside JSON that a page prints whole says nothing of how the site draws it.
    let is_printed = is_shown(&squeeze(&text[from..]), &shown) && !shown.contains("\":");
    match is_printed {
        true => Some(false),
        false => is_shown(&as_text, &shown).then_some(true),
    }
}

/// Every `<` begins a tag, and every tag that needs closing is closed.
fn is_well_formed(text: &str) -> bool {
    let (mut open, mut tags) = (Vec::new(), 0);
    for tag in TAG.captures_iter(text) {
        tags += tag[0].matches('<').count();
        let name = tag.get(2).map(|name| name.as_str().to_ascii_lowercase());
        match name.filter(|name| !listed(UNCLOSED, name) && !tag[0].ends_with("/>")) {
            Some(name) if tag[1].is_empty() => open.push(name),
            Some(name) if open.pop().as_ref() != Some(&name) => return false,
            _ => {}
        }
    }
    let is_bare_sign = |rest: &&str| !rest.starts_with(|c: char| c.is_alphabetic() || c == '/');
    let signs = TAG.replace_all(text, "");
    let signs = signs.split('<').skip(1).filter(is_bare_sign).count();
    open.is_empty() && tags + signs == text.matches('<').count()
}

static TAG: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(/?)([a-zA-Z][a-zA-Z0-9:-]*)(?:\s[^<>]*)?/?>"));
/// What text on one line would lose.
static STRUCTURE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"<(?:a\s|img\s|br\b|pre\b|li\b|table\b|blockquote\b)|</p>\s*<"));

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

const SAMPLES: usize = 40;
/// How much of what precedes a tag is looked for on the page with it.
const CONTEXT: usize = 10;
const RECENT_YEARS: std::ops::RangeInclusive<&str> = "2008"..="2040";
/// The HTML elements that have no end tag, or may go without.
const UNCLOSED: &str = "area br col embed hr img input link meta source track wbr \
    p li dt dd tr td th thead tbody tfoot option";

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn kind(at: &str, values: Value, shown: Option<&str>) -> FieldType {
        let values = values.as_array().unwrap().iter();
        of(
            at,
            &values.map(|v| (v, shown)).collect::<Vec<_>>(),
            Shape::Rows,
        )
    }

    #[test]
    fn text_is_markup_only_on_evidence() {
        use FieldType::{Markup, Plain};
        let few = json!(["A <em>red</em> jug", "A cup", "A bowl"]);
        let all = json!(["Use <b>x</b> here", "Or <i>y</i> there"]);
        for (values, shown, expected) in [
            (
                json!(["<p>One", "<p>Two</p>", "<p>a < b<br></p>"]),
                None,
                Markup,
            ),
            (json!(["<p>One</p>"]), None, Markup),
            (json!(["Wrap it in <b>x</b>."]), None, Plain),
            (json!(["A stray </div>", "Two </div>"]), None, Plain),
            (json!(["<b>A</b>", "<b>B</b>", "Vec<String>"]), None, Plain),
            (
                json!(["<b>A</b>", "<b>B</b>", "<ann@example.org>"]),
                None,
                Plain,
            ),
            (few.clone(), None, Plain),
            (few, Some("Found:\nA red jug\nA cup"), Markup),
            (all.clone(), None, Markup),
            (all, Some("Use <b>x</b> here"), Plain),
        ] {
            assert_eq!(kind("/body", values.clone(), shown), expected, "{values}");
        }
    }

    #[test]
    fn a_number_is_a_time_only_on_evidence() {
        use FieldType::{Plain, Time};
        for (values, shown, expected) in [
            (json!([1712345678, null, 1712399999]), None, Time),
            (json!([1712345678901_u64]), Some("5 April"), Time),
            (json!([1712345678]), Some("Took 1712345678 ns"), Plain),
            (json!([2025063023, 2025070100]), None, Plain),
            (json!([2506302359_u64]), None, Plain),
            (json!([1500000000, 1800000000]), None, Plain),
            (json!([7351234987_u64]), None, Plain),
            (json!([1712345678, 40]), None, Plain),
        ] {
            assert_eq!(kind("/time", values.clone(), shown), expected, "{values}");
        }
    }
}
