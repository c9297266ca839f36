//! How the values of one field compare. All of them decide that together, since `1.234` alone
//! could be a thousand times more or less.

use std::cmp::Ordering;

use serde_json::Value;

use crate::extract::json::plain;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Scale {
    /// Numbers in one unit, with this decimal mark.
    Numbers(char),
    /// ISO 8601 dates and times.
    Times,
    /// Words and names.
    Words,
    /// Amounts, ages or dates in a form whose order is not known.
    Unknown,
}

/// A value's place on its scale.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    Number(Decimal),
    Time(jiff::Timestamp),
    /// Runs of digits count as numbers, so `v9` comes before `v10`.
    Words(Vec<(String, Decimal)>),
}

/// A number with all of its digits.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Decimal {
    is_negative: bool,
    /// Without zeros that add nothing.
    whole: String,
    fraction: String,
}

impl Scale {
    pub fn of(values: &[&Value]) -> Self {
        let texts: Vec<String> = values
            .iter()
            .filter_map(|v| v.as_str())
            .map(str::to_owned)
            .collect();
        let is_scalar = |value: &&Value| value.is_number() || value.is_string();
        let unit = |text: &String| amount(text).map(|(_, unit)| unit);
        let has_one_unit = texts.windows(2).all(|two| unit(&two[0]) == unit(&two[1]));
        let readings = |mark| -> Option<Vec<Decimal>> {
            let each = texts
                .iter()
                .map(|text| Decimal::read(&amount(text)?.0, mark));
            each.collect::<Option<_>>()
                .filter(|_| has_one_unit && values.iter().all(is_scalar))
        };
        let has_point = texts
            .iter()
            .any(|text| amount(text).is_some_and(|(n, _)| n.contains('.')));
        // Prices have their decimals in every row, and counts have a point only from 1000 up.
        let is_mixed = texts.iter().any(|text| !text.contains('.'));
        let starts_with_digit = |text: &&String| text.starts_with(|c: char| c.is_ascii_digit());
        let has_year = |text: &&String| {
            let mut numbers = text.split(|c: char| !c.is_ascii_digit());
            numbers.clone().filter(|n| !n.is_empty()).count() > 1
                && numbers.any(|n| n.len() == 4 && n.starts_with(['1', '2']))
        };
        let is_amount = |text: &&String| {
            starts_with_digit(text) || has_year(text) || text.starts_with(CURRENCIES)
        };
        match (readings('.'), readings(',')) {
            (Some(_), Some(_)) if has_point && is_mixed => Self::Unknown,
            (Some(_), _) => Self::Numbers('.'),
            (None, Some(_)) => Self::Numbers(','),
            _ if texts.len() == values.len() && texts.iter().all(|t| time(t).is_some()) => {
                Self::Times
            }
            _ if texts.iter().all(|text| is_version(text)) => Self::Words,
            _ if texts.len() < values.len() && values.iter().any(|v| v.is_number()) => {
                Self::Unknown
            }
            _ if texts.iter().filter(is_amount).count() * 2 >= texts.len() => Self::Unknown,
            _ => Self::Words,
        }
    }

    pub fn place(self, value: &Value) -> Option<Place> {
        match (self, value) {
            (Self::Numbers(_), Value::Number(number)) => {
                // A small or large double is written with an exponent.
                let spelt = match number.as_f64().filter(|_| number.is_f64()) {
                    Some(double) => double.to_string(),
                    None => number.to_string(),
                };
                Decimal::read(&spelt, '.').map(Place::Number)
            }
            (Self::Numbers(mark), _) => {
                Decimal::read(&amount(&plain(value))?.0, mark).map(Place::Number)
            }
            (Self::Times, _) => time(value.as_str()?).map(Place::Time),
            (Self::Words | Self::Unknown, _) => Some(Place::Words(words(&plain(value)))),
        }
    }

    /// The place of what a caller wrote, whose decimal mark is a point unless that cannot be.
    pub fn place_of_bound(self, text: &str) -> Option<Place> {
        let as_written = || self.place(&text.into());
        match self {
            Self::Numbers(_) => Self::Numbers('.').place(&text.into()).or_else(as_written),
            _ => as_written(),
        }
    }
}

impl Decimal {
    fn read(text: &str, mark: char) -> Option<Self> {
        let digits = text.strip_prefix('-');
        let is_negative = digits.is_some();
        let digits = digits.unwrap_or(text);
        let (whole, fraction) = digits.split_once(mark).unwrap_or((digits, ""));
        let groups: Vec<&str> = whole.split(['.', ',', ' ', '\'']).collect();
        let is_grouped = groups.len() == 1
            || ((1..=3).contains(&groups[0].len())
                && !groups[0].starts_with('0')
                && groups[1..].iter().all(|group| group.len() == 3));
        let whole = groups.concat();
        let all = whole.clone() + fraction;
        let is_number = !all.is_empty() && all.bytes().all(|digit| digit.is_ascii_digit());
        (is_number && is_grouped).then(|| Self {
            is_negative: is_negative && all.bytes().any(|digit| digit != b'0'),
            whole: whole.trim_start_matches('0').to_owned(),
            fraction: fraction.trim_end_matches('0').to_owned(),
        })
    }
}

impl Ord for Decimal {
    fn cmp(&self, other: &Self) -> Ordering {
        let size = (self.whole.len(), &self.whole, &self.fraction);
        let size = size.cmp(&(other.whole.len(), &other.whole, &other.fraction));
        match (self.is_negative, other.is_negative) {
            (true, true) => size.reverse(),
            (false, false) => size,
            (own, others) => others.cmp(&own),
        }
    }
}

impl PartialOrd for Decimal {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// The number in a text, and what stands around it.
fn amount(text: &str) -> Option<(String, String)> {
    let start = text.find(|c: char| c.is_ascii_digit())?;
    let end = text.rfind(|c: char| c.is_ascii_digit())? + 1;
    let (before, after) = (&text[..start], &text[end..]);
    // The hyphen in `INV-12` is no sign.
    let is_signed = before.contains(['-', '−']) && !before.contains(char::is_alphabetic);
    let digits = text[start..end].replace(['\u{a0}', '\u{202f}'], " ");
    let sign = if is_signed { "-" } else { "" };
    let zero = if before == "." || before == "-." {
        "0."
    } else {
        ""
    };
    let before = before.replace(['-', '−', '+', '.'], "");
    // `1 comment` and `2 comments` have one unit, and `1 MB` and `2 kB` have not.
    let after = after.trim().trim_end_matches('s');
    Some((
        format!("{sign}{zero}{digits}"),
        format!("{}|{after}", before.trim()),
    ))
}

fn time(text: &str) -> Option<jiff::Timestamp> {
    let civil = || {
        let time: jiff::civil::DateTime = text.parse().ok()?;
        jiff::tz::Offset::UTC.to_timestamp(time).ok()
    };
    text.get(4..5).filter(|mark| *mark == "-")?;
    text.parse().ok().or_else(civil)
}

fn is_version(text: &str) -> bool {
    let parts: Vec<&str> = text.split('.').collect();
    let is_short_number = |part: &&str| part.parse::<u16>().is_ok_and(|n| n < 1000);
    parts.len() > 2
        && parts
            .iter()
            .take(3)
            .all(|part| is_short_number(part) && (*part == "0" || !part.starts_with('0')))
}

fn words(text: &str) -> Vec<(String, Decimal)> {
    let text = deunicode::deunicode(text).to_lowercase();
    let (mut rest, mut parts) = (text.as_str(), Vec::new());
    while !rest.is_empty() {
        let (word, later) = rest.split_at(
            rest.find(|c: char| c.is_ascii_digit())
                .unwrap_or(rest.len()),
        );
        let (digits, later) = later.split_at(
            later
                .find(|c: char| !c.is_ascii_digit())
                .unwrap_or(later.len()),
        );
        parts.push((
            word.to_owned(),
            Decimal::read(digits, '.').unwrap_or_default(),
        ));
        rest = later;
    }
    parts
}

const CURRENCIES: [char; 4] = ['$', '€', '£', '¥'];

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn values_are_ordered_by_what_they_mean() {
        for rising in [
            json!([-2.5, 1e-7, 3, "20", 100]),
            json!(["-$3.00", "$9.50", "$19.99", "$1,200.00"]),
            json!(["9,50 €", "19,99 €", "1.200,00 €"]),
            json!(["980", "1,234", "12,045"]),
            json!(["9007199254740992", "9007199254740993"]),
            json!(["1 comment", "2 comments", "10 comments"]),
            json!([
                "2026-03-01T23:00:00+09:00",
                "2026-03-01T15:00:00Z",
                "2026-03-02"
            ]),
            json!(["1.9.0", "1.10.0", "2.0.1"]),
            json!(["Äpfel", "birne", "Zimt 9", "Zimt 10"]),
        ] {
            let values: Vec<&Value> = rising.as_array().unwrap().iter().collect();
            let scale = Scale::of(&values);
            assert_ne!(scale, Scale::Unknown, "{rising}");
            let places: Vec<_> = values.iter().map(|v| scale.place(v).unwrap()).collect();
            assert!(places.windows(2).all(|two| two[0] < two[1]), "{rising}");
        }
    }

    #[test]
    fn an_order_that_cannot_be_known_is_not_guessed() {
        for values in [
            json!(["900 kB", "1.2 MB"]),
            json!(["3 days ago", "2 hours ago"]),
            json!(["Mar 3, 2026", "Apr 1, 2025"]),
            json!(["03.04.2026", "12.11.2025"]),
            json!(["1.234", "980"]),
            json!(["$5", "€4"]),
            json!([3, "many"]),
        ] {
            let each: Vec<&Value> = values.as_array().unwrap().iter().collect();
            assert_eq!(Scale::of(&each), Scale::Unknown, "{values}");
        }
    }
}
