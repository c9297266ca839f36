//! The counts that headings and labels carry, which are no part of their names.

use std::sync::LazyLock;

use regex::Regex;
use scraper::ElementRef;

use super::dom;

/// An element's text without a badge, a count in brackets, or a range such as "1-20 of 110".
pub fn label(element: ElementRef<'_>) -> String {
    let text = dom::text(element);
    if !text.contains(|c: char| c.is_ascii_digit()) {
        return text;
    }
    let badges = dom::tagged(element, &["span", "small", "div", "b", "em", "strong"]);
    let badges = badges
        .take(MOST_PARTS)
        .filter(|e| e.attr("class").is_some() || dom::tag(*e) == "small");
    let without_badge = badges
        .map(dom::text)
        .filter(|badge| is_count(badge))
        .find_map(|badge| {
            text.strip_suffix(&badge)
                .or_else(|| text.strip_prefix(&badge))
        });
    let shorter = without_badge
        .or_else(|| without_brackets(&text))
        .or_else(|| without_range(&text));
    let shorter = shorter
        .map(str::trim)
        .filter(|rest| rest.contains(char::is_alphabetic));
    shorter.unwrap_or(&text).to_owned()
}

/// Whether text is a number that counts something. One that could be a year is taken for that.
pub fn is_count(text: &str) -> bool {
    let number = text
        .trim_matches(['(', ')', '[', ']'])
        .trim_end_matches(['+', 'k', 'K']);
    let is_year = number
        .parse::<u32>()
        .is_ok_and(|year| (1900..2100).contains(&year));
    number.starts_with(|c: char| c.is_ascii_digit())
        && number
            .chars()
            .all(|c| c.is_ascii_digit() || ",. ".contains(c))
        && !is_year
}

fn without_brackets(text: &str) -> Option<&str> {
    let start = text.rfind(['(', '['])?;
    (text.ends_with([')', ']']) && is_count(&text[start..])).then(|| &text[..start])
}

fn without_range(text: &str) -> Option<&str> {
    let found = RANGE.captures(text)?;
    let number = |group: usize| found[group].replace([',', '.'], "").parse::<u64>().ok();
    let (from, to, all) = (number(1)?, number(3)?, number(5)?);
    // The parts of a date have one mark between them.
    (from <= to && to <= all && found[2] != found[4]).then(|| &text[..found.get_match().start()])
}

static RANGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new("([0-9][0-9,.]*)([^0-9]{1,12})([0-9][0-9,.]*)([^0-9]{1,16})([0-9][0-9,.]*)")
        .expect("a valid pattern")
});
const MOST_PARTS: usize = 12;
