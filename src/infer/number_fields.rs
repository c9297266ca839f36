//! One type for each field that is read from pages, in a kind of record's rows and on its own page.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::infer::reading::Reading;
use crate::infer::supply::Supply;
use crate::spec::{FieldType, Format, Shape};

/// Leaves a field a number only if it counted something wherever it was seen.
pub(super) fn settle(readings: &mut [Reading<'_>], supplies: &[Supply]) {
    let are_pages = |id: usize| {
        readings
            .iter()
            .any(|r| r.id == id && r.pages().next().is_some())
    };
    let is_record = |id: usize| {
        readings
            .iter()
            .any(|r| r.id == id && r.result.shape == Shape::Record)
    };
    let links = supplies
        .iter()
        .filter(|s| s.is_whole && are_pages(s.from) && are_pages(s.to) && is_record(s.to));
    let links: Vec<&Supply> = links.collect();
    let numbers = |reading: &Reading<'_>| {
        let own = links
            .iter()
            .filter(|s| s.from == reading.id || s.to == reading.id);
        let records: HashSet<usize> = own.map(|supply| supply.to).collect();
        let peers = links.iter().filter(|supply| records.contains(&supply.to));
        let peers: HashSet<usize> = peers
            .flat_map(|s| [s.from, s.to])
            .chain([reading.id])
            .collect();
        let peers: Vec<&Reading<'_>> = readings.iter().filter(|r| peers.contains(&r.id)).collect();
        are_pages(reading.id).then(|| numbers(&peers, supplies))
    };
    let each: Vec<Option<HashSet<String>>> = readings.iter().map(numbers).collect();
    for (reading, numbers) in readings.iter_mut().zip(each) {
        let Some(numbers) = numbers else { continue };
        let is_id = |name: &String| {
            supplies
                .iter()
                .any(|s| s.from == reading.id && s.fields.values().any(|own| own == name))
        };
        let columns: HashSet<&[String]> = reading
            .pages()
            .map(|page| page.columns())
            .filter(|c| !c.is_empty())
            .collect();
        let labelled = reading.rows().flat_map(|row| row.keys());
        let labelled = labelled
            .filter(|name| numbers.contains(*name) && !reading.result.fields.contains_key(*name));
        let labelled: indexmap::IndexSet<String> = labelled.cloned().collect();
        let result = &mut reading.result;
        for (name, field) in &mut result.fields {
            if field.kind == FieldType::Number && !numbers.contains(name) && !is_id(name) {
                field.kind = FieldType::Plain;
            }
        }
        // Columns that change with the arguments cannot be known once and for all.
        if result.shape == Shape::Record || (result.format == Format::Table && columns.len() < 2) {
            result.numbers = Some(labelled.into_iter().collect());
        }
        reading.read_samples();
    }
}

fn numbers(peers: &[&Reading<'_>], supplies: &[Supply]) -> HashSet<String> {
    let mut values: HashMap<&String, Vec<&Value>> = HashMap::new();
    for (name, value) in peers.iter().flat_map(|reading| reading.rows()).flatten() {
        values.entry(name).or_default().push(value);
    }
    let given = supplies
        .iter()
        .filter(|s| peers.iter().any(|reading| reading.id == s.from));
    let ids: HashSet<&String> = given.flat_map(|supply| supply.fields.values()).collect();
    values.retain(|name, values| {
        values.iter().all(|value| value.is_i64()) && (ids.contains(name) || !are_codes(values))
    });
    values.into_keys().cloned().collect()
}

/// Whether numbers all have the one length of a postcode or a serial, whose next may begin with 0.
fn are_codes(values: &[&Value]) -> bool {
    let lengths: HashSet<usize> = values.iter().map(|value| value.to_string().len()).collect();
    lengths.len() == 1 && lengths.iter().all(|length| *length >= SHORTEST_CODE)
}

const SHORTEST_CODE: usize = 5;
