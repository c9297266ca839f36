//! A record's fields from what its page declares. A value counts only if the page shows it too.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use scraper::Html;
use serde_json::Value;

use super::json::plain;
use super::{Row, declared, dom, shown};

#[derive(Clone, Copy)]
enum Kind {
    Text,
    /// Every value that is shown.
    Texts,
    Number,
    /// A page shows a day in its own words, so only its year is looked for.
    Day,
    /// A code, which a page shows in its own words or signs. It goes if those say otherwise.
    Code,
}

/// Each field, with the paths that may hold it.
const FIELDS: [(&str, Kind, &str); 16] = [
    ("title", Kind::Text, "headline name title"),
    (
        "price",
        Kind::Number,
        "offers.price offers.priceSpecification.price price",
    ),
    ("lowest_price", Kind::Number, "offers.lowPrice"),
    (
        "currency",
        Kind::Code,
        "offers.priceCurrency offers.priceSpecification.priceCurrency",
    ),
    ("availability", Kind::Code, "offers.availability"),
    ("brand", Kind::Text, "brand"),
    ("sku", Kind::Text, "sku mpn productID gtin13 gtin isbn"),
    ("rating", Kind::Number, "aggregateRating.ratingValue"),
    (
        "rating_count",
        Kind::Number,
        "aggregateRating.ratingCount aggregateRating.reviewCount",
    ),
    ("author", Kind::Texts, "author creator"),
    ("date", Kind::Day, "datePublished datePosted startDate"),
    ("updated", Kind::Day, "dateModified"),
    ("company", Kind::Text, "hiringOrganization"),
    (
        "place",
        Kind::Text,
        "jobLocation.address.addressLocality location",
    ),
    ("servings", Kind::Text, "recipeYield"),
    ("ingredients", Kind::Texts, "recipeIngredient"),
];

pub fn fields(subject: &str, document: &Html) -> Row {
    let descriptions = declared::descriptions(subject, document);
    let page = Shown::of(document);
    let mut row = Row::new();
    for (name, kind, paths) in FIELDS {
        let mut places = descriptions.iter().flat_map(|entity| {
            // Open Graph's title has the site's name in it.
            let is_fit = name != "title" || entity[declared::SOURCE] != "og";
            let paths = paths.split(' ').filter(move |_| is_fit);
            paths.map(move |path| (entity, path))
        });
        let value = places.find_map(|(entity, path)| {
            let mut texts = texts_at(entity, path);
            if name == "author" && entity.get("creator").is_some() {
                texts.retain(|own| !texts_at(entity, "publisher").contains(own));
            }
            if name == "brand" {
                // The marked element may have a caption in it.
                texts = Vec::from_iter(
                    texts
                        .iter()
                        .filter_map(|own| own.rsplit(": ").next())
                        .map(str::to_owned),
                );
            }
            page.value(kind, &texts, name == "ingredients")
        });
        row.extend(value.map(|value| (name.to_owned(), value)));
    }
    if !row.contains_key("price") && !row.contains_key("lowest_price") {
        row.shift_remove("currency");
    }
    if row.get("updated") == row.get("date") {
        row.shift_remove("updated");
    }
    row
}

/// The texts at a path, through any lists. An object stands for its name.
fn texts_at(value: &Value, path: &str) -> Vec<String> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    match value {
        Value::Array(items) => {
            let some = items.iter().take(MOST_VALUES);
            some.flat_map(|item| texts_at(item, path)).collect()
        }
        Value::Object(members) => {
            let member = members.get(if key.is_empty() { "name" } else { key });
            member.map_or(Vec::new(), |member| texts_at(member, rest))
        }
        Value::String(_) | Value::Number(_) if path.is_empty() => {
            // Sites escape these texts as they do their pages.
            let text = Some(plain(value))
                .filter(|text| text.len() <= LONGEST_VALUE && !UNFILLED.is_match(text));
            let parsed = text.and_then(|text| dom::parse(&text).ok());
            Vec::from_iter(parsed.map(|own| dom::text(own.root_element())))
        }
        _ => Vec::new(),
    }
}

/// What a page shows as holding now.
struct Shown {
    letters: String,
    numbers: HashSet<String>,
    /// Those that have no decimals.
    wholes: HashSet<String>,
    text: String,
}

impl Shown {
    fn of(document: &Html) -> Self {
        let text = shown::text(document.root_element());
        let text = Vec::from_iter(text.split("~~").step_by(2)).join(" ");
        let text: String = text.chars().map(lowered).collect();
        let written = NUMBER
            .find_iter(&text)
            .flat_map(|found| found.as_str().split(' ').chain([found.as_str()]));
        let written: Vec<&str> = written.collect();
        let is_whole = |number: &&&str| {
            number
                .rsplit_once(['.', ','])
                .is_none_or(|(_, last)| !(1..=2).contains(&last.len()))
        };
        Self {
            letters: letters(&text),
            numbers: written.iter().copied().map(digits).collect(),
            wholes: written
                .iter()
                .filter(is_whole)
                .copied()
                .map(digits)
                .collect(),
            text,
        }
    }

    /// Whether the page has another currency's sign alone, or says that nothing is left.
    fn denies(&self, code: &str) -> bool {
        let mut signs = CURRENCIES
            .iter()
            .filter(|(_, sign)| self.text.contains(*sign));
        match CURRENCIES.iter().find(|(own, _)| *own == code) {
            Some((_, own)) => {
                !self.text.contains(*own) && !self.text.contains(code) && signs.next().is_some()
            }
            None => code == "InStock" && SOLD_OUT.is_match(&self.text),
        }
    }

    fn value(&self, kind: Kind, texts: &[String], is_list: bool) -> Option<Value> {
        let has = |text: &&String| {
            let own = letters(text);
            !own.is_empty() && self.letters.contains(&own)
        };
        let first = texts.first()?;
        // Offers at several prices have no one price.
        let is_single = texts.iter().all(|text| text == first);
        match kind {
            Kind::Text => texts.iter().find(has).map(|text| text.as_str().into()),
            // A list with items left out would look whole.
            Kind::Texts if is_list => (texts.len() < MOST_VALUES
                && texts.iter().filter(has).count() * 2 > texts.len())
            .then(|| texts.into()),
            Kind::Texts => {
                let names = Vec::from_iter(texts.iter().filter(has).map(String::as_str));
                (!names.is_empty()).then(|| names.join(", ").into())
            }
            Kind::Number => {
                let number: f64 = number_in(first).filter(|n| is_single && *n > 0.0)?;
                let spellings = [number.to_string(), format!("{number:.2}")];
                // A price may be declared in cents.
                let plain = if number.fract() == 0.0 {
                    &self.wholes
                } else {
                    &self.numbers
                };
                let is_shown = plain.contains(&digits(&spellings[0]))
                    || self.numbers.contains(&digits(&spellings[1]));
                spellings[0].parse().ok().filter(|_| is_shown)
            }
            Kind::Day => {
                let day = DAY.find(first)?.as_str();
                self.letters.contains(&day[..4]).then(|| day.into())
            }
            Kind::Code => {
                let code = first.rsplit('/').next();
                code.filter(|code| is_single && !code.is_empty() && !self.denies(code))
                    .map(Value::from)
            }
        }
    }
}

/// Cents may be raised.
fn lowered(letter: char) -> char {
    let digit = shown::RAISED.iter().position(|raised| *raised == letter);
    digit.map_or(letter, |digit| char::from(b'0' + digit as u8))
}

/// A number as schema.org asks for it, or with a currency and a decimal comma. Any other is in doubt.
fn number_in(text: &str) -> Option<f64> {
    let bare = text.trim_matches(|c: char| !c.is_ascii_digit());
    match bare.split_once(',') {
        Some((whole, cents)) if cents.len() <= 2 => format!("{whole}.{cents}").parse().ok(),
        _ if bare != text && bare.split('.').nth(1).is_some_and(|own| own.len() == 3) => None,
        _ => bare.parse().ok(),
    }
}

fn letters(text: &str) -> String {
    text.to_lowercase()
        .replace(|c: char| !c.is_alphanumeric(), "")
}

fn digits(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_digit(), "")
}

static NUMBER: LazyLock<Regex> =
    LazyLock::new(|| super::walls::pattern(r"[0-9]+(?:[.,' ]{1,2}[0-9]+){0,3}"));
/// A template's variable, which was sent in place of its value.
static UNFILLED: LazyLock<Regex> =
    LazyLock::new(|| super::walls::pattern(r"^\$[a-z_{][a-z_.}]*$|\{\{"));
static DAY: LazyLock<Regex> =
    LazyLock::new(|| super::walls::pattern("^[0-9]{4}-[0-9]{2}-[0-9]{2}"));
static SOLD_OUT: LazyLock<Regex> = LazyLock::new(|| super::walls::pattern(SOLD_OUT_WORDS));

pub const SOLD_OUT_WORDS: &str = "sold out|out of stock|unavailable|ausverkauft|nicht (verfügbar|lieferbar)|épuisé|rupture|agotado|esaurito|esgotado|uitverkocht|нет в наличии|売り切れ|在庫切れ";
const CURRENCIES: [(&str, char); 3] = [("USD", '$'), ("EUR", '€'), ("GBP", '£')];
const MOST_VALUES: usize = 60;
const LONGEST_VALUE: usize = 400;
