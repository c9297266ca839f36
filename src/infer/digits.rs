//! Whether digits are a number or a code, which must be the same wherever they appear.

use indexmap::IndexSet;
use serde_json::Value;

use super::content::Content;
use super::inputs::Input;
use super::reading::Reading;
use super::supply::Supply;
use crate::extract::json::plain;
use crate::spec::{FieldType, Format, Shape};

/// Whether an input's digits are a code, such as a postcode, whose next value may begin with 0.
pub fn is_code(input: &Input, reading: &Reading<'_>) -> bool {
    let sent = input.values().into_iter().filter_map(Value::as_str);
    let offered = input.offered.values.keys().map(String::as_str);
    let texts: IndexSet<&str> = sent.chain(offered).collect();
    let width = texts.first().map_or(0, |text| text.len());
    if width < SHORTEST_CODE || texts.iter().any(|text| text.len() != width) {
        return false;
    }
    let mut echoes = Vec::new();
    for sample in &reading.endpoint.samples {
        if let Content::Json {
            value,
            format: Format::Json,
            ..
        } = &sample.content
        {
            find(value, &texts, &mut echoes);
        }
    }
    match echoes.is_empty() {
        true => are_scattered(&texts),
        false => echoes.into_iter().all(Value::is_string),
    }
}

/// Of one width, and yet far apart, as neither a counter's values nor round amounts are.
pub fn are_scattered(texts: &IndexSet<&str>) -> bool {
    let width = texts.first().map_or(0, |text| text.len());
    let leads: IndexSet<u8> = texts
        .iter()
        .filter_map(|text| text.bytes().next())
        .collect();
    let spread = leads.iter().max().zip(leads.iter().min());
    width > SHORTEST_CODE
        && texts.iter().all(|text| text.len() == width)
        && spread.is_some_and(|(most, least)| most - least > 1)
        && !texts.iter().all(|text| text.ends_with("00"))
}

/// Gives each field of a JSON record the type that the listing of such records gives it.
pub fn agree(readings: &mut [Reading<'_>], supplies: &[Supply]) {
    for supply in supplies.iter().filter(|supply| supply.is_whole) {
        let index = |id| readings.iter().position(|reading| reading.id == id);
        let Some((list, record)) = index(supply.from).zip(index(supply.to)) else {
            continue;
        };
        if readings[record].result.shape == Shape::Record {
            follow(readings, list, record);
            follow(readings, record, list);
        }
    }
}

fn follow(readings: &mut [Reading<'_>], leader: usize, follower: usize) {
    let Ok([leader, follower]) = readings.get_disjoint_mut([leader, follower]) else {
        return;
    };
    if follower.pages().next().is_some() {
        return;
    }
    let differing = leader.result.fields.iter().filter(|(name, field)| {
        let mut values = follower.rows().filter_map(|row| row.get(*name));
        let own = follower.result.fields.get(*name);
        own.is_some_and(|own| own.kind == FieldType::Plain)
            && match field.kind {
                FieldType::Text => values.any(Value::is_number),
                FieldType::Number => {
                    values.any(|value| plain(value).parse::<i64>().is_ok() && value.is_string())
                }
                _ => false,
            }
    });
    let differing: Vec<_> = differing.collect();
    for (name, field) in &differing {
        follower.result.fields[*name].kind = field.kind;
    }
    if !differing.is_empty() {
        follower.read_samples();
    }
}

/// The scalars of an answer that spell one of the texts.
fn find<'a>(value: &'a Value, texts: &IndexSet<&str>, found: &mut Vec<&'a Value>) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| find(item, texts, found)),
        Value::Object(members) => members
            .values()
            .for_each(|member| find(member, texts, found)),
        Value::String(text) => found.extend(texts.contains(text.as_str()).then_some(value)),
        other => found.extend(texts.contains(plain(other).as_str()).then_some(value)),
    }
}

const SHORTEST_CODE: usize = 3;
