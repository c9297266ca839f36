//! Whether an order that is named after a field is that field's. Pure.

use std::collections::HashSet;

use serde_json::Value;

use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::text::words::words;

/// A value whose rows are in no order of the field that it names, and in that of another value's.
pub fn crossed<'a>(answers: &'a [(Value, Data)], labels: &[Value]) -> Option<&'a (Value, Data)> {
    answers.iter().find(|(value, data)| {
        let column = |label: &Value| column(data.rows(), label);
        let mut others = labels.iter().filter(|l| *l != value).filter_map(column);
        column(value).is_some_and(|own| !is_sorted(&own) && !is_grouped(&own))
            && others.any(|other| is_sorted(&other) && other.first() != other.last())
    })
}

/// The cells of the field that a label names, if there are enough to have an order.
fn column(rows: &[Row], label: &Value) -> Option<Vec<String>> {
    let label = words(label.as_str()?);
    let name = rows
        .get(FEWEST - 1)?
        .keys()
        .find(|name| words(name) == label)?;
    let cell = |row: &Row| Some(plain(row.get(name)?).to_lowercase());
    rows.iter().map(cell).collect()
}

fn is_sorted(cells: &[String]) -> bool {
    let numbers: Option<Vec<f64>> = cells.iter().map(|cell| cell.parse().ok()).collect();
    match numbers {
        Some(numbers) => numbers.is_sorted() || numbers.iter().rev().is_sorted(),
        None => cells.is_sorted() || cells.iter().rev().is_sorted(),
    }
}

/// A site may sort a name by its id, which still keeps equal ones together.
fn is_grouped(cells: &[String]) -> bool {
    let distinct = cells.iter().collect::<HashSet<_>>().len();
    distinct < cells.len() && cells.chunk_by(|a, b| a == b).count() == distinct
}

const FEWEST: usize = 8;
