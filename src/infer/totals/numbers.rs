//! The numbers in an answer that lie outside its rows, each with the way to read it again.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexMap;
use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::Value;

use crate::extract::json::items;
use crate::extract::{dom, total};
use crate::infer::pager::outside_rows;
use crate::model::page::css;
use crate::spec::Total;
use crate::text::words::{is_unspaced, mentions};

pub type Numbers = IndexMap<Total, u64>;

pub fn in_headers<'a>(headers: impl Iterator<Item = (&'a str, &'a str)>) -> Numbers {
    // Lengths, ages and quotas are numbers too, and change with the rows by chance.
    let own = headers.filter(|(name, _)| mentions(name, "total count range"));
    let each = own.filter_map(|(name, value)| {
        let number = total::in_header(value)?;
        Some((Total::Header(name.to_ascii_lowercase()), number))
    });
    each.collect()
}

pub fn in_json(answer: &Value, rows_at: &str) -> Numbers {
    let rows = answer.pointer(rows_at).unwrap_or(&Value::Null);
    let mut sums: IndexMap<&String, f64> = IndexMap::new();
    for (name, value) in items(rows).filter_map(|(_, row)| row.as_object()).flatten() {
        *sums.entry(name).or_default() += value.as_f64().unwrap_or_default();
    }
    let count = items(rows).count() as u64;
    // A bill's total is the sum of a column.
    let is_sum = |number: u64| number > count && sums.values().any(|sum| *sum == number as f64);
    let scalars = outside_rows(answer, "", rows_at).into_iter();
    let each = scalars.filter_map(|(at, value)| Some((Total::Json(at), total::in_json(value)?)));
    each.filter(|(_, number)| !is_sum(*number)).collect()
}

/// `rows` selects the rows, or their table.
pub fn in_page(page: &Html, rows: &str) -> Numbers {
    let rows: HashSet<_> = css::select(page, rows).iter().map(|row| row.id()).collect();
    let mut numbers = Numbers::new();
    let mut holders = HashSet::new();
    let mut waiting = vec![page.root_element()];
    while let Some(element) = waiting.pop().filter(|_| holders.len() < MOST_TEXTS) {
        let is_table = dom::tag(element) == "table";
        let is_data =
            dom::tag(element) == "td" && dom::ancestors(element).any(|a| rows.contains(&a.id()));
        let is_control = matches!(dom::tag(element), "select" | "time");
        if dom::unseen(element)
            || is_control
            || is_data
            || (rows.contains(&element.id()) && !is_table)
        {
            continue;
        }
        let children: Vec<_> = element.child_elements().collect();
        waiting.extend(children.into_iter().rev());
        let mut own = element
            .children()
            .filter_map(|child| child.value().as_text());
        let holder = own
            .any(|text| text.contains(|c: char| c.is_ascii_digit()))
            .then(|| sentence(element));
        if let Some((holder, text)) = holder
            .flatten()
            .filter(|(holder, _)| holders.insert(holder.id()))
        {
            for (total, number) in in_text(&selector(holder), &text) {
                numbers.entry(total).or_insert(number);
            }
        }
    }
    numbers
}

/// The nearest element around a number that has words too, if it is short, with its text.
fn sentence(element: ElementRef<'_>) -> Option<(ElementRef<'_>, String)> {
    let around = std::iter::once(element)
        .chain(dom::ancestors(element))
        .take(3);
    let is_short = |e: &ElementRef<'_>| e.descendants().nth(MOST_NODES).is_none();
    let mut texts = around.take_while(is_short).map(|e| (e, dom::text(e)));
    let worded = texts.find(|(_, text)| text.contains(|c: char| c.is_alphabetic() || c == '/'));
    worded.filter(|(_, text)| text.len() <= LONGEST_TEXT)
}

/// Only an ancestor's name tells one bare `span` from another.
fn selector(element: ElementRef<'_>) -> String {
    let is_named = |step: &String| step.contains(['.', '#']);
    let own = css::step(element);
    let above = || {
        dom::ancestors(element)
            .take(4)
            .map(css::step)
            .find(is_named)
    };
    match Some(&own)
        .filter(|own| !is_named(own))
        .and_then(|_| above())
    {
        Some(above) => format!("{above} {own}"),
        None => own,
    }
}

/// Each number with the word before it, and again with the word after. Other words may be those
/// of a search, and a plural may become a singular, so the pattern holds no more than that.
fn in_text<'a>(at: &'a str, text: &'a str) -> impl Iterator<Item = (Total, u64)> + 'a {
    static NUMBERS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(NUMBER).expect("a valid pattern"));
    let is_gap = |c: char| c.is_ascii_digit() || c == ' ';
    let stem = |word: &str| -> String {
        let letters = if word.contains(is_unspaced) { 1 } else { STEM };
        word.chars().take(letters).collect()
    };
    let found: Vec<_> = NUMBERS.find_iter(text).collect();
    // In `1 - 20 of 20` the last number is the total.
    found.into_iter().rev().flat_map(move |found| {
        let before = text[..found.start()].trim_end().rsplit(is_gap).next();
        let before = before.map(|word| stem(&word.chars().rev().collect::<String>()));
        let before: String = before.unwrap_or_default().chars().rev().collect();
        let after = text[found.end()..].trim_start().split(is_gap).next();
        let after = stem(after.unwrap_or_default());
        let (ends, begins) = (regex::escape(&before), regex::escape(&after));
        let is_word = |text: &str| text.contains(|c: char| c.is_alphabetic() || c == '/');
        let patterns = [
            (is_word(&before) && is_word(&after)).then(|| format!("{ends} ?({NUMBER}) ?{begins}")),
            is_word(&before).then(|| format!("{ends} ?({NUMBER})")),
            is_word(&after).then(|| format!("({NUMBER}) ?{begins}")),
            (before.ends_with('(') && after.starts_with(')')).then(|| format!(r"\(({NUMBER})\)")),
        ];
        let number = total::count(found.as_str());
        patterns.into_iter().flatten().filter_map(move |pattern| {
            let at = at.to_owned();
            Some((Total::Text { at, pattern }, number?))
        })
    })
}

const NUMBER: &str = "[0-9]+(?:[.,' ][0-9]{3})*";
const STEM: usize = 5;
const MOST_TEXTS: usize = 100;
const MOST_NODES: usize = 40;
const LONGEST_TEXT: usize = 160;
