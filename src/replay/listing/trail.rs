//! What a cursor remembers of the pages behind it, and what a new page means beside that.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::extract::Row;
use crate::spec::{NextPage, Paging};
use crate::text::digest::digest_bytes;

/// The default is that of a listing's first page.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Packed", into = "Packed")]
pub struct Trail {
    /// The rows on the longest page so far.
    pub size: usize,
    /// The previous page was not known to be full.
    pub was_short: bool,
    /// The marks of the listing's first row, of the previous page's last row, and of that page.
    first: String,
    last: String,
    page: String,
}

/// A cursor is copied by a model, so it is kept short.
type Packed = (usize, u8, String);

/// How a page goes on from the one before.
#[derive(Debug, PartialEq)]
pub enum Arrival {
    Empty,
    /// It has no row that was not given already.
    Repeated,
    /// Its new rows begin at `from`. If it `overlaps`, it holds the previous page's last row,
    /// though the way of paging does not explain that.
    Rows {
        from: usize,
        overlaps: bool,
    },
}

impl Trail {
    /// The trail of the page after the one with these rows.
    pub fn after(&self, rows: &[Row], was_short: bool) -> Self {
        let (Some(first), Some(last)) = (rows.first(), rows.last()) else {
            return self.clone();
        };
        Self {
            size: self.size.max(rows.len()),
            was_short,
            first: match self.first.is_empty() {
                true => mark(first),
                false => self.first.clone(),
            },
            last: mark(last),
            page: page_mark(rows),
        }
    }

    /// Whether these rows begin as the listing did, as pinned rows and a wrapped page do.
    pub fn restarts_with(&self, rows: &[Row]) -> bool {
        let is_first = |row: &Row| mark(row) == self.first;
        !self.first.is_empty() && rows.first().is_some_and(is_first) && !self.repeats(rows)
    }

    pub fn repeats(&self, rows: &[Row]) -> bool {
        !self.page.is_empty() && page_mark(rows) == self.page
    }

    /// `opening` has the first page's rows, if these restart with one of them.
    pub fn arrival(&self, paging: &Paging, rows: &[Row], opening: &[Row]) -> Arrival {
        let shared = rows.iter().zip(opening).take_while(|(a, b)| a == b).count();
        if rows.is_empty() {
            return Arrival::Empty;
        }
        if self.repeats(rows) || (shared == rows.len() && shared == opening.len()) {
            return Arrival::Repeated;
        }
        let is_last = |row: &Row| mark(row) == self.last;
        let again = (!self.last.is_empty()).then(|| rows.iter().position(is_last));
        let again = again.flatten().filter(|at| *at >= shared);
        // An offset counts the rows given, and the site counts those that it hid as well.
        let counts_hidden = paging.next == NextPage::Offset && self.was_short;
        if !are_keyed(rows) {
            // Equal rows may be two entries of a log, so none is dropped.
            let is_odd = (again.is_some() || shared > 0) && are_distinct(rows);
            let overlaps = is_odd || (again.is_some() && counts_hidden);
            return Arrival::Rows { from: 0, overlaps };
        }
        let is_keyset = matches!(paging.next, NextPage::LastRow(_) | NextPage::Token(_));
        match again.map_or(shared, |at| at + 1) {
            from if from == rows.len() => Arrival::Repeated,
            from => Arrival::Rows {
                from,
                overlaps: again.is_some_and(|at| !(counts_hidden || is_keyset && at == shared)),
            },
        }
    }
}

impl From<Packed> for Trail {
    fn from((size, was_short, marks): Packed) -> Self {
        let mark = |n: usize| marks.get(n * MARK..(n + 1) * MARK).unwrap_or_default();
        Self {
            size,
            was_short: was_short > 0,
            first: mark(0).to_owned(),
            last: mark(1).to_owned(),
            page: mark(2).to_owned(),
        }
    }
}

impl From<Trail> for Packed {
    fn from(trail: Trail) -> Self {
        let marks = trail.first + &trail.last + &trail.page;
        (trail.size, trail.was_short.into(), marks)
    }
}

/// Where a page's rows go on after the one with this [`lead_mark`], which came before `row`.
pub fn place_after(rows: &[Row], row: usize, lead: &str) -> Option<usize> {
    let is_it = |place: &usize| lead_mark(&rows[place - 1]) == lead;
    let usual = Some(row).filter(|row| (1..=rows.len()).contains(row));
    let elsewhere = || {
        (1..=rows.len())
            .filter(is_it)
            .min_by_key(|p| p.abs_diff(row))
    };
    usual.filter(is_it).or_else(elsewhere)
}

/// Ids and titles come first in a row, and outlast its counters and times.
pub fn lead_mark(row: &Row) -> String {
    mark(&lead(row))
}

/// Whether a page that comes twice can only be the same page, and not a likeness of it.
pub fn is_unmistakable(rows: &[Row]) -> bool {
    are_keyed(rows) || (rows.len() > 2 && are_distinct(rows))
}

/// Whether each row has an id or an address of its own, so that equal rows are one record.
fn are_keyed(rows: &[Row]) -> bool {
    KEYS.iter().any(|key| {
        let mut seen = HashSet::new();
        let mut values = rows.iter().map(|row| row.get(*key));
        values.all(|value| value.is_some_and(|value| seen.insert(value)))
    })
}

fn are_distinct(rows: &[Row]) -> bool {
    let mut seen = HashSet::new();
    rows.iter().all(|row| seen.insert(row))
}

fn page_mark(rows: &[Row]) -> String {
    mark(&rows.iter().map(lead).collect::<Vec<_>>())
}

fn lead(row: &Row) -> Vec<&Value> {
    let keys = KEYS.iter().filter_map(|key| row.get(*key)).take(1);
    keys.chain(row.values().take(2)).collect()
}

fn mark(value: &impl Serialize) -> String {
    digest_bytes(&serde_json::to_vec(value).unwrap_or_default())[..MARK].to_owned()
}

const MARK: usize = 7;
/// The names that inference gives to a row's own id and link.
const KEYS: [&str; 4] = ["id", "url", "key", "uuid"];
