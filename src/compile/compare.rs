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
        // When all that tells rows apart differs, they have moved, and no field is to blame.
        let rows = earlier.rows();
        let tells_nothing = |(name, first): (&String, &Value)| {
            let is_constant = rows.iter().all(|row| row.get(name) == Some(first));
            let mut numbered = rows.iter().zip(1..);
            let counts_rows =
                numbered.all(|(row, n)| row.get(name).map(plain) == Some(n.to_string()));
            is_link(first) || (rows.len() > 2 && (is_constant || counts_rows))
        };
        let is_new = |row: &Row| {
            row.iter()
                .all(|own| names.contains(own.0) || tells_nothing(own))
        };
        let have_moved = rows.first().is_some_and(is_new)
            && (rows[0]
                .iter()
                .all(|(name, value)| names.contains(name) || is_link(value))
                || names
                    .iter()
                    .any(|name| rows[0].get(name).is_some_and(is_worded)));
        Self(if have_moved { HashSet::new() } else { names })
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
    let overlap = |counts: &dyn Fn(&&String) -> bool| {
        let fewer = [&recorded, &live].map(|own| own.iter().filter(counts).count());
        let shared = recorded.intersection(&live).filter(counts).count();
        (shared, fewer[0].min(fewer[1]))
    };
    // A page of measurements has other numbers each time.
    let (all, worded) = (
        overlap(&|_| true),
        overlap(&|word| word.starts_with(char::is_alphabetic)),
    );
    (recorded.is_empty() || !live.is_empty())
        && (all.0 * 3 >= all.1 || (worded.1 >= 10 && worded.0 * 10 >= worded.1 * 9))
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

/// Whether a value is a name or a sentence, and not a measurement or a time.
fn is_worded(value: &Value) -> bool {
    let text = value.as_str().filter(|_| !is_link(value));
    text.is_some_and(|text| text.starts_with(char::is_alphabetic))
}
