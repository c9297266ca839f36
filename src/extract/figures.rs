//! Which of a page's values are numbers, as its language writes them. In one answer a field is all
//! numbers or all text.

use std::collections::HashMap;

use indexmap::IndexMap;
use scraper::Html;
use serde_json::Value;

use super::Row;
use crate::spec::{Extraction, Field, FieldType, Format, Shape};
use crate::text::words::listed;

/// The marks that a page puts between groups of digits, and before decimals.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Locale {
    group: Option<char>,
    decimal: char,
}

/// Makes numbers of the text in the fields that hold them.
pub(super) fn settle(how: &Extraction, rows: &mut [Row], locale: Locale) {
    let labels_itself = how.format == Format::Table || how.shape == Shape::Record;
    let unlisted = |name: &str| match &how.numbers {
        Some(numbers) => numbers.iter().any(|own| own == name).then_some(Wanted::Any),
        None => (labels_itself && !listed("title text page_text", name)).then_some(Wanted::Whole),
    };
    settle_fields(&how.fields, rows.iter_mut().collect(), &unlisted, locale);
}

impl Locale {
    /// As programs write numbers.
    const PLAIN: Self = Self {
        group: None,
        decimal: '.',
    };

    pub fn of(document: &Html) -> Self {
        let tag = document.root_element().attr("lang").unwrap_or_default();
        let tag = tag.to_ascii_lowercase().replace('_', "-");
        let (language, region) = tag.split_once('-').unwrap_or((&tag, ""));
        let is_usual = !listed(OTHER_REGIONS, region);
        let known = LOCALES
            .iter()
            .find(|(languages, ..)| is_usual && listed(languages, language));
        known.map_or(Self::PLAIN, |(_, group, decimal)| Self {
            group: Some(*group),
            decimal: *decimal,
        })
    }

    /// Whether these texts are whole numbers, but for dashes.
    pub fn are_whole(self, texts: &[String]) -> bool {
        let texts: Vec<&str> = texts.iter().map(String::as_str).collect();
        self.numbers(&texts, Wanted::Whole).is_some()
    }

    /// A number for each text, and null for a dash. None if any is something else, or is in doubt.
    fn numbers(self, texts: &[&str], wanted: Wanted) -> Option<Vec<Value>> {
        let in_locale = |locale: Self| {
            let each = texts.iter().map(|text| match is_dash(text) {
                true => Some(None),
                false => locale.figure(text).map(Some),
            });
            each.collect::<Option<Vec<_>>>()
        };
        let all = in_locale(self).or_else(|| in_locale(Self::PLAIN))?;
        let figures = || all.iter().flatten();
        let decimals = || figures().filter(|figure| !figure.decimals.is_empty());
        let places = decimals().next().map(|figure| figure.decimals.len());
        // "1.234" may be a thousand and more, whatever language the page claims.
        let may_be_grouped = places.is_some() && decimals().all(Figure::looks_grouped);
        // 1.9 and 1.10 are versions.
        let are_versions = decimals().any(|figure| figure.decimals.ends_with('0'))
            && decimals().any(|figure| Some(figure.decimals.len()) != places);
        let is_wanted = wanted == Wanted::Any || places.is_none();
        let value =
            |figure: &Option<Figure<'_>>| figure.as_ref().map_or(Value::Null, Figure::value);
        (figures().next().is_some() && is_wanted && !may_be_grouped && !are_versions)
            .then(|| all.iter().map(value).collect())
    }

    fn figure(self, text: &str) -> Option<Figure<'_>> {
        let unsigned = Some(text).filter(|text| text.len() <= 2 * MOST_DIGITS)?;
        let unsigned = unsigned.strip_prefix(['-', '−']).unwrap_or(text);
        let are_digits = |part: &str| !part.is_empty() && part.bytes().all(|b| b.is_ascii_digit());
        let (whole, decimals) = match unsigned.split_once(self.decimal) {
            Some((whole, decimals)) => (whole, Some(decimals).filter(|d| are_digits(d))?),
            None => (unsigned, ""),
        };
        let mut groups = whole.split(|c| Some(c) == self.group);
        let first = groups.next().filter(|first| are_digits(first))?;
        let mut digits = first.to_owned();
        for group in groups {
            digits += Some(group).filter(|g| g.len() == 3 && are_digits(g) && first.len() <= 3)?;
        }
        let is_padded = digits.len() > 1 && digits.starts_with('0');
        (!is_padded && digits.len() + decimals.len() <= MOST_DIGITS).then_some(Figure {
            is_negative: unsigned.len() < text.len(),
            digits,
            decimals,
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Whole,
    Any,
}

struct Figure<'a> {
    is_negative: bool,
    digits: String,
    decimals: &'a str,
}

impl Figure<'_> {
    fn looks_grouped(&self) -> bool {
        self.decimals.len() == 3 && self.digits.len() <= 3 && self.digits != "0"
    }

    fn value(&self) -> Value {
        let whole = format!("{}{}", if self.is_negative { "-" } else { "" }, self.digits);
        match self.decimals.trim_end_matches('0') {
            "" => whole.parse::<i64>().ok().into(),
            decimals => format!("{whole}.{decimals}").parse::<f64>().ok().into(),
        }
    }
}

fn settle_fields(
    fields: &IndexMap<String, Field>,
    mut rows: Vec<&mut Row>,
    unlisted: &dyn Fn(&str) -> Option<Wanted>,
    locale: Locale,
) {
    let mut columns: HashMap<&String, Vec<&mut Value>> = HashMap::new();
    for (name, value) in rows.iter_mut().flat_map(|row| row.iter_mut()) {
        columns.entry(name).or_default().push(value);
    }
    for (name, values) in columns {
        let wanted = match fields.get(name) {
            Some(field) if !field.fields.is_empty() => {
                let lists = values.into_iter().filter_map(Value::as_array_mut);
                let inner = lists.flatten().filter_map(Value::as_object_mut).collect();
                settle_fields(&field.fields, inner, &|_| None, locale);
                continue;
            }
            Some(field) => (field.kind == FieldType::Number).then_some(Wanted::Any),
            None => unlisted(name),
        };
        let numbers = wanted.and_then(|wanted| {
            let texts: Option<Vec<&str>> = values.iter().map(|value| value.as_str()).collect();
            locale.numbers(&texts?, wanted)
        });
        for (value, number) in values.into_iter().zip(numbers.unwrap_or_default()) {
            *value = number;
        }
    }
    for row in rows
        .into_iter()
        .filter(|row| row.values().any(Value::is_null))
    {
        row.retain(|_, value| !value.is_null());
    }
}

fn is_dash(text: &str) -> bool {
    matches!(text, "-" | "--" | "–" | "—")
}

/// A double holds any number of this many digits.
const MOST_DIGITS: usize = 15;
const LOCALES: [(&str, char, char); 3] = [
    ("en ja zh ko th he", ',', '.'),
    ("de es it pt nl da id tr el ro sl hr sr vi ca is", '.', ','),
    ("fr ru pl sv cs sk fi nb no uk hu bg lt lv et", ' ', ','),
];
/// Those that write numbers otherwise than their language mostly does.
const OTHER_REGIONS: &str = "ch li za mx 419 pe gt do pr hn ni pa sv";

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    fn read(language: &str, texts: &[&str]) -> Value {
        let locale = Locale::of(&Html::parse_document(&format!("<html lang='{language}'>")));
        locale.numbers(texts, Wanted::Any).into()
    }

    #[test]
    fn a_column_is_numbers_only_where_none_is_in_doubt() {
        for (language, texts, expected) in [
            (
                "de-AT",
                &["1.234", "980", "—"][..],
                json!([1234, 980, null]),
            ),
            ("de", &["1.234,50", "−0,25"], json!([1234.5, -0.25])),
            ("de", &["1.234", "0.5"], json!([1.234, 0.5])),
            ("fr", &["12 345,5"], json!([12345.5])),
            ("en-US", &["1,234", "2.45", "2.00"], json!([1234, 2.45, 2])),
            ("en", &["1.234", "980"], Value::Null),
            ("", &["1,234"], Value::Null),
            ("de-CH", &["1.234"], Value::Null),
            ("en", &["1.9", "1.10"], Value::Null),
            ("en", &["28195", "01067"], Value::Null),
            ("en", &["7", "9007199254740993"], Value::Null),
            ("en", &["1,23"], Value::Null),
        ] {
            assert_eq!(read(language, texts), expected, "{language} {texts:?}");
        }
    }

    proptest! {
        #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_grouped_number_is_itself_or_text_in_every_language(
            number in 0..999_999_999_999_u64,
            written in 0..3_usize,
            language in "en|de|fr|xx",
        ) {
            let mut text = number.to_string();
            for at in (1..text.len()).rev().skip(2).step_by(3) {
                text.insert(at, LOCALES[written].1);
            }
            let found = read(&language, &[&text]);
            prop_assert!(found == json!([number]) || (found.is_null() && !listed(LOCALES[written].0, &language)));
        }

        #[test]
        fn a_number_has_the_digits_of_its_text(text in "[-0-9., ]{1,20}", language in "en|de|fr|xx") {
            let digits = |text: &str| text.replace(|c: char| !c.is_ascii_digit(), "").trim_matches('0').to_owned();
            if let Some(number) = read(&language, &[&text])[0].as_f64() {
                prop_assert_eq!(digits(&number.to_string()), digits(&text));
            }
        }
    }
}
