//! What the values at one place of a list are, by how they are written.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;

use crate::extract::table::field_name;
use crate::extract::walls::pattern;

/// What most of the texts are: a price, a rating, a date or a place.
pub fn kind(texts: &[String]) -> Option<&'static str> {
    let are = |is_one: &dyn Fn(&str) -> bool| {
        let count = texts
            .iter()
            .filter(|text| text.len() <= BRIEF && is_one(text))
            .count();
        count > 0 && count * 10 >= texts.len() * 7
    };
    // A list of names has commas too. Places end in few regions.
    let regions = tally(texts.iter().filter_map(|text| text.rsplit(", ").next()));
    let share_regions = regions.len() * 3 <= texts.len().max(3);
    let kinds = [
        ("price", are(&is_price)),
        (
            "rating",
            are(&|text| RATING.is_match(text)) && texts.iter().any(|t| t.contains(['.', ',', '★'])),
        ),
        ("date", are(&|text| DATE.is_match(text))),
        (
            "place",
            are(&|text| POSTAL.is_match(text) || (share_regions && TOWN.is_match(text))),
        ),
    ];
    kinds
        .into_iter()
        .find(|(_, fits)| *fits)
        .map(|(kind, _)| kind)
}

/// The word after the number in most of the texts, as in "12 comments".
pub fn unit(texts: &[String]) -> Option<String> {
    let words = texts
        .iter()
        .filter_map(|text| Some(COUNTED.captures(text)?.get(1)?.as_str()));
    let (word, count) = tally(words).into_iter().max_by_key(|(_, count)| *count)?;
    (count > 1 && count * 2 > texts.len()).then(|| field_name(word))
}

/// Whether a text is one amount of money, with at most a word or two.
pub fn is_price(text: &str) -> bool {
    PRICE.is_match(text) && text.matches(char::is_alphabetic).count() <= 12
}

/// Each amount of money in a text, but for those that are struck out.
pub fn amounts(text: &str) -> Vec<f64> {
    let number = |found: regex::Match<'_>| {
        let written = found.as_str().trim_matches(|c: char| !c.is_ascii_digit());
        let cents = written
            .rsplit_once(['.', ','])
            .filter(|(_, cents)| cents.len() <= 2);
        let (whole, cents) = cents.unwrap_or((written, ""));
        format!(
            "{}.{cents}",
            whole.replace(|c: char| !c.is_ascii_digit(), "")
        )
        .parse()
        .ok()
    };
    let standing = text.split("~~").step_by(2);
    standing
        .flat_map(|part| MONEY.find_iter(part))
        .filter_map(number)
        .collect()
}

fn tally<'a>(texts: impl Iterator<Item = &'a str>) -> IndexMap<&'a str, usize> {
    let mut counts = IndexMap::new();
    texts.for_each(|text| *counts.entry(text).or_default() += 1);
    counts
}

static MONEY: LazyLock<Regex> = LazyLock::new(|| {
    let sign = r"(?:\p{Sc}|[円元원]|\b(?:EUR|USD|GBP|CHF|PLN|SEK|NOK|DKK|RON|zł|kr|lei|Kč|Ft|руб|TL|Rs)\b)";
    let amount = r"[0-9]+(?:[.,' ][0-9]+)*\p{No}*";
    pattern(&format!(r"{sign}\.? ?{amount}|{amount}(?:[.,]-)? ?{sign}"))
});
static PRICE: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"^[^0-9(~]*(?:{})[^0-9/~]*$", MONEY.as_str())));
static RATING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(?:[★☆½]{3,10}|[0-9](?:[.,][0-9]+)? ?(?:/|\p{L}+(?: \p{L}+)?) ?(?:5|10)\b[^0-9]*)$")
});
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^[^0-9]{0,16}(?:[0-9]{4}[-/.年][0-9]{1,2}[-/.月][0-9]|[0-9]{1,2}[./-][0-9]{1,2}[./-](?:19|20)[0-9]{2}",
        r"|[0-9]{1,2}\p{L}{0,2}[.,]? (?:[\p{L}.]+,? ){0,3}(?:19|20)[0-9]{2}\b)",
        r"|[0-9] ?\p{L}+ ago\b|^(?:vor|il y a|hace|há) [0-9]"
    ))
});
static POSTAL: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:^|, )[0-9]{5} (?-i:\p{Lu}\p{Ll})"));
static TOWN: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?-i:\p{Lu}[\p{L} .'-]+(?:, \p{Lu}[\p{L} .'-]+){2})$"));
static COUNTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[0-9][0-9.,]*[km]? (\p{L}{3,20})$"));
const BRIEF: usize = 60;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_known_by_how_it_is_written() {
        for (text, expected) in [
            ("$1,299.00", Some("price")),
            ("9 900,00 zł", Some("price")),
            ("ab 19.50 CHF", Some("price")),
            ("(€2.95/kg)", None),
            ("4,5 von 5 Sternen", Some("rating")),
            ("3 of 5", None),
            ("Ven 18 Mai 2012 11:30", Some("date")),
            ("March 4, 2021", Some("date")),
            ("2025年1月13日", Some("date")),
            ("1.10.3", None),
            ("40235 Düsseldorf", Some("place")),
            ("12 comments", None),
        ] {
            assert_eq!(kind(&[text.to_owned()]), expected, "{text}");
        }
    }
}
