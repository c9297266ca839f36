//! Finding the rows of an earlier answer in a later one, whatever their fields are called now.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::extract::Row;
use crate::extract::json::plain;
use crate::store::Sample;
use crate::text::words::squeeze;

/// One record as it was, and as it is.
pub type Pair<'a> = (&'a Row, &'a Row);

/// Two rows are one record if they share a value that no other row has, and half of their values.
pub fn pairs<'a>(old: &'a [Row], new: &'a [Row]) -> Vec<Pair<'a>> {
    let values = |rows: &[Row]| -> Vec<HashSet<String>> {
        let of_row = |row: &Row| row.values().map(gist).collect();
        rows.iter().map(of_row).collect()
    };
    let (was, now) = (values(old), values(new));
    let (once_then, once_now) = (sole_holders(&was), sole_holders(&now));
    let pair = |(row, own): (&'a Row, &HashSet<String>)| {
        let telling = own.iter().filter(|value| once_then.contains_key(*value));
        let likely = telling.filter_map(|value| once_now.get(value).copied());
        let scored = likely.map(|index| (own.intersection(&now[index]).count(), index));
        let (shared, index) = scored.max()?;
        let most = own.len().min(now[index].len());
        (shared * 2 >= most).then(|| (row, &new[index]))
    };
    old.iter().zip(&was).filter_map(pair).collect()
}

/// The share, in percent, of the values of some samples that others have too.
pub fn overlap(old: &[Sample], new: &[Sample]) -> usize {
    let values = |samples: &[Sample]| -> HashSet<String> {
        let rows = samples.iter().flat_map(|sample| &sample.rows);
        rows.flat_map(Row::values).map(gist).collect()
    };
    let (old, new) = (values(old), values(new));
    100 * old.intersection(&new).count() / old.len().min(new.len()).max(1)
}

/// A value without its type, case and spacing.
pub fn gist(value: &Value) -> String {
    match value {
        Value::Array(items) => items.iter().map(gist).collect::<Vec<_>>().join(", "),
        value => squeeze(&plain(value)).to_lowercase(),
    }
}

/// The values that only one row has, with its index.
fn sole_holders(rows: &[HashSet<String>]) -> HashMap<&String, usize> {
    let mut holders: HashMap<&String, Option<usize>> = HashMap::new();
    for (index, row) in rows.iter().enumerate() {
        for value in row {
            let holder = holders.entry(value);
            holder.and_modify(|one| *one = None).or_insert(Some(index));
        }
    }
    let sole = holders.into_iter();
    sole.filter_map(|(value, one)| Some((value, one?)))
        .collect()
}
