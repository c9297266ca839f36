//! Comparing two answers of one tool, without being fooled by clocks and counters.

use std::collections::HashSet;

use serde_json::Value;

use crate::extract::json::plain;
use crate::extract::{Data, Row};

/// The fields that change by themselves, and so say nothing about a request.
#[derive(Clone, Default)]
pub struct Volatile(HashSet<String>);

impl Volatile {
    /// From two answers to the same request.
    pub fn between(earlier: &Data, later: &Data) -> Self {
        let pairs = earlier.rows().iter().zip(later.rows());
        let changed =
            pairs.flat_map(|(a, b)| a.iter().filter(|(name, value)| b.get(*name) != Some(value)));
        let names: HashSet<String> = changed.map(|(name, _)| name.clone()).collect();
        // When everything differs, the rows have moved, and no field is to blame.
        let all = earlier.rows().first().is_some_and(|row| {
            row.keys()
                .all(|name| names.contains(name) || is_link(&row[name]))
        });
        Self(if all { HashSet::new() } else { names })
    }

    /// Whether two answers have the same rows in the same order.
    pub fn same(&self, a: &Data, b: &Data) -> bool {
        a.rows().len() == b.rows().len()
            && a.rows()
                .iter()
                .zip(b.rows())
                .all(|(a, b)| self.print(a) == self.print(b))
    }

    /// Whether an answer has a row that another lacks.
    pub fn adds_to(&self, known: &Data, answer: &Data) -> bool {
        !self.added(known, answer).is_empty()
    }

    /// Whether a page goes on from another. Pinned rows may repeat, but not most of a full page.
    pub fn advances(&self, first: &Data, second: &Data) -> bool {
        let (new, rows) = (self.added(first, second).len(), second.rows().len());
        new > 0 && (new * 2 >= rows || rows < first.rows().len())
    }

    /// The rows of an answer that another lacks.
    pub fn added<'a>(&self, known: &Data, answer: &'a Data) -> Vec<&'a Row> {
        let known: HashSet<String> = known.rows().iter().map(|row| self.print(row)).collect();
        let rows = answer.rows().iter();
        rows.filter(|row| !known.contains(&self.print(row)))
            .collect()
    }

    /// A row's lasting content. Links are left out, since they echo the request's own query.
    fn print(&self, row: &Row) -> String {
        let lasting = row
            .iter()
            .filter(|(name, value)| !self.0.contains(*name) && !is_link(value));
        lasting
            .map(|(_, value)| without_queries(&plain(value)))
            .collect::<Vec<_>>()
            .join("\n")
    }
}

/// Whether a live answer is recognizably the one that the capture saw.
pub fn agrees(recorded: &Data, live: &Data) -> bool {
    let (recorded, live) = (vocabulary(recorded), vocabulary(live));
    (recorded.is_empty() || !live.is_empty())
        && recorded.intersection(&live).count() * 3 >= recorded.len().min(live.len())
}

/// Whether an answer holds a text, whatever its case.
pub fn mentions(data: &Data, text: &str) -> bool {
    let wanted = text.to_lowercase();
    let mut values = data
        .rows()
        .iter()
        .flat_map(Row::values)
        .filter(|value| !is_link(value));
    values.any(|value| {
        plain(value)
            .replace('\\', "")
            .to_lowercase()
            .contains(&wanted)
    })
}

/// Whether a value holds a text, whatever its case, spaces and marks of Markdown.
pub fn shows(value: &Value, text: &str) -> bool {
    let folded = |text: &str| {
        let kept = text
            .chars()
            .filter(|c| !c.is_whitespace() && !"\\*`".contains(*c));
        kept.flat_map(char::to_lowercase).collect::<String>()
    };
    match value {
        Value::Array(items) => items.iter().any(|item| shows(item, text)),
        Value::Object(members) => members.values().any(|member| shows(member, text)),
        value => folded(&plain(value)).contains(&folded(text)),
    }
}

/// Whether an answer shows a title, which a listing may have cut, outside its links.
pub fn has_text(data: &Data, title: &str) -> bool {
    let start: String = title
        .trim_end_matches(['.', '…'])
        .chars()
        .take(60)
        .collect();
    let mut values = data.rows().iter().flat_map(Row::values);
    values.any(|value| !is_link(value) && shows(value, &start))
}

fn vocabulary(data: &Data) -> HashSet<String> {
    let values = data.rows().iter().flat_map(Row::values).map(plain);
    values
        .flat_map(|text| {
            text.split(|c: char| !c.is_alphanumeric())
                .map(str::to_owned)
                .collect::<Vec<_>>()
        })
        .collect()
}

fn is_link(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|text| text.starts_with("http") && !text.contains(' '))
}

/// Markdown without the targets of its links.
fn without_queries(text: &str) -> String {
    let mut parts = text.split("](");
    let first = parts.next().unwrap_or_default();
    parts.fold(first.to_owned(), |kept, part| {
        kept + part.split_once(')').map_or(part, |(_, rest)| rest)
    })
}
