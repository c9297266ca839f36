//! Which readings are of one kind of record: its listings, and the record that their rows open.

use std::collections::HashSet;

use super::reading::Reading;
use super::supply::{self, Supply};
use crate::extract::Row;
use crate::extract::json::plain;
use crate::spec::{Format, Shape};

/// For each reading, by its index.
pub struct Kinds {
    /// The index of the first reading of its kind.
    pub kind: Vec<usize>,
    /// Whether it is the record that a listing's rows open.
    pub is_opened: Vec<bool>,
}

impl Kinds {
    pub fn of(readings: &[Reading<'_>], supplies: &[Supply]) -> Self {
        let mut kinds = Self {
            kind: (0..readings.len()).collect(),
            is_opened: vec![false; readings.len()],
        };
        let opened = readings.iter();
        let opened: Vec<_> = opened.map(|r| own_record(r, readings, supplies)).collect();
        for (listing, record) in opened.iter().enumerate() {
            if let Some(record) = *record {
                kinds.is_opened[record] = true;
                kinds.join(listing, record);
            }
        }
        for a in 0..readings.len() {
            for b in 0..a {
                let has_record = |at| kinds.members(at).any(|member| kinds.is_opened[member]);
                let may_be = !has_record(a) || !has_record(b);
                if may_be && list_the_same(&readings[a], &readings[b]) {
                    kinds.join(a, b);
                }
            }
        }
        kinds
    }

    pub fn members(&self, of: usize) -> impl Iterator<Item = usize> {
        (0..self.kind.len()).filter(move |other| self.kind[*other] == self.kind[of])
    }

    /// Gives each JSON record the fields of its listings that its own samples happened to lack.
    pub fn complete_records(&self, readings: &mut [Reading<'_>]) {
        for record in (0..readings.len()).filter(|at| self.is_opened[*at]) {
            for listing in self.members(record) {
                let Ok([own, other]) = readings.get_disjoint_mut([record, listing]) else {
                    continue;
                };
                let are_json = [&*own, &*other].map(|r| r.result.format == Format::Json);
                let fields = other.result.fields.iter();
                let (shared, lacked): (Vec<_>, Vec<_>) =
                    fields.partition(|(name, _)| own.result.fields.contains_key(*name));
                let is_same_build = are_json == [true; 2] && shared.len() >= lacked.len() * 2;
                for (name, field) in lacked.into_iter().filter(|_| is_same_build) {
                    let is_optional = other.rows().any(|row| !row.contains_key(name));
                    if is_optional && !field.extra && field.pattern.is_none() {
                        own.result.fields.insert(name.clone(), field.clone());
                    }
                }
            }
        }
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.kind[a], self.kind[b]);
        let later = self.kind.iter_mut().filter(|kind| **kind == a.max(b));
        later.for_each(|kind| *kind = a.min(b));
    }
}

/// The record to which each row has a value of its own. One that shows a row's title is the
/// likeliest, and then the one with the shortest address.
fn own_record(
    listing: &Reading<'_>,
    readings: &[Reading<'_>],
    supplies: &[Supply],
) -> Option<usize> {
    let titles: HashSet<&str> = listing.rows().filter_map(supply::title).collect();
    let own = supplies.iter().filter(|s| s.from == listing.id);
    let opened = own.filter(|s| s.is_whole && is_distinct(listing, s));
    let opened = opened.filter_map(|s| readings.iter().position(|r| r.id == s.to));
    let opened = opened.filter(|at| readings[*at].result.shape == Shape::Record);
    let shows_title = |record: &Reading<'_>| {
        let texts = record.rows().flat_map(Row::values);
        let mut texts = texts.filter_map(|value| value.as_str());
        texts.any(|text| titles.iter().take(MOST_ROWS).any(|t| text.contains(t)))
    };
    let opened = opened.map(|at| (at, shows_title(&readings[at])));
    let opened = opened.filter(|(at, shows)| *shows || readings[*at].pages().next().is_some());
    let best = opened.min_by_key(|(at, shows)| (!shows, readings[*at].endpoint.key.route.len()));
    best.map(|(at, _)| at)
}

/// Whether the rows of the longest answer give different ids, as those of an owner do not.
pub fn is_distinct(listing: &Reading<'_>, supply: &Supply) -> bool {
    let answers = listing.data.iter().flatten().map(|data| data.rows());
    let rows = answers.max_by_key(|rows| rows.len()).unwrap_or_default();
    let ids = |row: &Row| Vec::from_iter(supply.fields.values().map(|n| row.get(n).map(plain)));
    rows.iter().map(ids).collect::<HashSet<_>>().len() * 10 >= rows.len() * 8
}

/// One template may draw rows of many kinds, so pages must also have rows in common.
fn list_the_same(a: &Reading<'_>, b: &Reading<'_>) -> bool {
    let (own, other) = (&a.result.fields, &b.result.fields);
    let shared = own.keys().filter(|name| other.contains_key(*name)).count();
    let are_alike = [a, b].iter().all(|r| r.result.shape == Shape::Rows)
        && shared >= 3
        && shared * 4 >= own.len().min(other.len()) * 3;
    let have_rows_in_common = || {
        let titles: HashSet<&str> = a.rows().filter_map(supply::title).collect();
        let theirs: HashSet<&str> = b.rows().filter_map(supply::title).collect();
        titles.intersection(&theirs).count() * 2 >= titles.len().min(theirs.len()).max(2)
    };
    let is_one_build = a.result.format == Format::Json && shared >= 8;
    are_alike && (is_one_build || have_rows_in_common())
}

const MOST_ROWS: usize = 500;
