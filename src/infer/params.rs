//! An input as the parameter that an agent sees: its type, choices and examples.

use crate::model::grammar;
use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::call::{BodyKind, Part, is_word};
use super::inputs::{Input, is_blank};
pub use super::param_names::{free_name, own_name, slot_name};
use super::reading::Reading;
use super::supply::as_argument;
use super::{Evidence, Role};
use crate::extract::json::{number, plain};
use crate::model::ids::is_id;
use crate::model::page::offers::ControlKind;
use crate::spec::{Param, ParamType};
use crate::text::words::{listed, words};

/// A parameter, with the values that were offered for it and never sent.
pub struct Described {
    pub param: Param,
    pub untried: Vec<Value>,
}

pub fn describe(input: &Input, reading: &Reading<'_>, evidence: &Evidence<'_>) -> Described {
    let sent = input.values();
    let mut wires: IndexMap<Value, Option<String>> = IndexMap::new();
    let at_entry = input
        .place()
        .and_then(|place| evidence.entry.slots.get(place))
        .filter(|value| !is_blank(value));
    let known = at_entry
        .into_iter()
        .chain(input.default.iter().filter(|value| !is_blank(value)))
        .chain(sent.iter().copied());
    wires.extend(known.map(|value| (value.clone(), None)));
    if input.role != Role::Search || !input.is_plain_search() {
        wires.extend(
            input
                .offered
                .values
                .iter()
                .map(|(value, label)| (value.as_str().into(), label.clone())),
        );
    }
    if input.role == Role::Filter {
        add_menu(&mut wires, evidence);
        add_from_rows(&mut wires, input, reading);
    }
    // A value that found nothing makes a poor example.
    let found_nothing = |wire: &Value| {
        let mut answers = input
            .observed
            .iter()
            .zip(&reading.data)
            .filter(|(sent, _)| sent.as_ref() == Some(wire))
            .peekable();
        answers.peek().is_some()
            && answers.all(|(_, data)| data.as_ref().is_some_and(|data| data.rows().is_empty()))
    };
    wires.sort_by_cached_key(|wire, _| found_nothing(wire) && at_entry != Some(wire));
    let labels = labels(&wires, input);
    let kind = if labels.is_empty() {
        wire_type(input, reading)
    } else {
        ParamType::String
    };
    let argument = |wire: &Value| match labels.iter().find(|(_, labelled)| *labelled == wire) {
        Some((label, _)) => Some(label.as_str().into()),
        None => as_argument(wire, kind),
    };
    let arguments = |wires: &mut dyn Iterator<Item = &Value>| -> Vec<Value> {
        let distinct: IndexSet<Value> = wires.filter_map(argument).filter(is_safe).collect();
        distinct.into_iter().collect()
    };
    let mut all = arguments(&mut wires.keys());
    let mut untried = arguments(&mut wires.keys().filter(|wire| !sent.contains(wire)));
    if !labels.is_empty() {
        // Values such as 0 and -1 stand for "none" or "any", and make poor examples.
        let is_special = |value: &Value| {
            labels
                .get(&plain(value))
                .is_none_or(|wire| plain(wire).parse::<i64>().is_ok_and(|n| n <= 0))
        };
        all.sort_by_key(is_special);
        untried.sort_by_key(is_special);
    }
    let is_closed = input.role == Role::Filter
        && kind == ParamType::String
        && (is_vocabulary(input, &all, &labels, reading) || is_switch(input, &labels));
    let mut param = Param {
        kind,
        required: input.required,
        default: input.default.as_ref().and_then(argument),
        spans_segments: input.spans,
        wire: labels.clone(),
        ..Param::default()
    };
    match is_closed {
        true => param.choices = all,
        false => {
            param.examples = all
                .into_iter()
                .take(match input.role {
                    Role::Filter => 8,
                    // No tool lists the entries of a menu.
                    Role::Id if input.place().is_none() && !input.offered.values.is_empty() => {
                        MAX_CHOICES
                    }
                    _ => 3,
                })
                .collect()
        }
    }
    Described { param, untried }
}

/// The type of what is sent.
pub fn wire_type(input: &Input, reading: &Reading<'_>) -> ParamType {
    let offered = input
        .offered
        .values
        .keys()
        .map(|value| Value::from(value.as_str()));
    let values: Vec<Value> = input.values().into_iter().cloned().chain(offered).collect();
    let in_json = input
        .place()
        .is_some_and(|place| place.keys.len() > 1 || place.part == Part::Body);
    let is_whole = |value: &Value| {
        value.is_i64() || (!in_json && value.as_str().and_then(number).is_some_and(|n| n.is_i64()))
    };
    match () {
        () if values.iter().any(Value::is_array) => ParamType::List,
        () if values.is_empty() || input.role == Role::Search => ParamType::String,
        () if super::digits::is_code(input, reading) => ParamType::String,
        () if values.iter().all(is_whole) => ParamType::Integer,
        () if values.iter().all(Value::is_number) => ParamType::Number,
        () if values.iter().all(Value::is_boolean) => ParamType::Boolean,
        () => ParamType::String,
    }
}

/// Whether a value from the site is fit to stand in a tool's definition.
pub fn is_safe(value: &Value) -> bool {
    let is_invisible = |c: char| {
        c.is_control()
            || matches!(c, '\u{200b}'..='\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
    };
    match value {
        Value::Array(items) => items.len() <= 8 && items.iter().all(is_safe),
        Value::String(text) => {
            let is_code =
                text.contains(['=', '(', '*']) || text.to_lowercase().starts_with("select ");
            let is_brief = text.chars().count() <= if is_code { 120 } else { 80 }
                && (is_code || text.split_whitespace().count() <= 6);
            is_brief
                && !text.trim().is_empty()
                && !text.contains(is_invisible)
                && !crate::secrets::holds_placeholder(text)
                && !crate::secrets::is_credential(text)
        }
        _ => true,
    }
}

/// Adds the other entries of a menu, given by some JSON answer, that holds every value sent.
fn add_menu(wires: &mut IndexMap<Value, Option<String>>, evidence: &Evidence<'_>) {
    let sent: Vec<String> = wires.keys().map(plain).collect();
    let Some(first) = sent.first() else { return };
    let menus = evidence.known.columns(first).filter(|column| {
        let holds = |value: &String| {
            column
                .entries
                .iter()
                .any(|(entry, _)| plain(entry) == *value)
        };
        sent.iter().all(holds) && (column.unique || first.len() > 3)
    });
    let Some(menu) = menus.min_by_key(|column| (!column.unique, column.entries.len())) else {
        return;
    };
    let as_text = wires.keys().all(Value::is_string);
    for (value, label) in menu.entries.iter().take(MAX_CHOICES) {
        let wire = if as_text {
            plain(value).into()
        } else {
            value.clone()
        };
        let known = wires.entry(wire).or_default();
        *known = known.take().or(label
            .clone()
            .filter(|_| menu.unique && listed("id value key code", &menu.name)));
    }
}

/// Adds what the rows hold in a field that is named as the filter is.
fn add_from_rows(
    wires: &mut IndexMap<Value, Option<String>>,
    input: &Input,
    reading: &Reading<'_>,
) {
    let last = |name: &str| words(name).last().map(|word| grammar::singular(word));
    let operand = |name: &str| {
        let mut words = words(name);
        words.retain(|word| !listed("exact eq is in", word));
        last(&words.join("_"))
    };
    let wanted = input.place().and_then(|place| operand(place.name()));
    let is_spelt_alike = |text: &str| {
        wires
            .keys()
            .flat_map(texts)
            .all(|sent| is_id(&sent) == is_id(text))
    };
    let cells = reading
        .rows()
        .flatten()
        .filter(|(name, _)| last(name) == wanted && input.offered.values.is_empty());
    let found: IndexSet<&str> = cells
        .filter_map(|(_, value)| value.as_str())
        .filter(|text| is_spelt_alike(text))
        .collect();
    let is_list = wires.keys().any(Value::is_array);
    for text in found.into_iter().take(MAX_ENUM) {
        wires
            .entry(if is_list { [text].into() } else { text.into() })
            .or_default();
    }
}

/// Labels for the values that mean nothing to a reader.
fn labels(wires: &IndexMap<Value, Option<String>>, input: &Input) -> IndexMap<String, Value> {
    let is_code = |wire: &Value| {
        let text = plain(wire);
        is_id(text.trim_start_matches('-')) || (text.len() == 1 && input.role == Role::Filter)
    };
    let mut labels = IndexMap::new();
    let mut seen = HashSet::new();
    for (wire, label) in wires
        .iter()
        .filter(|(wire, _)| input.role == Role::Filter && is_code(wire))
    {
        let Some(label) = label.as_deref().map(without_count) else {
            continue;
        };
        let is_worded = label.contains(char::is_alphabetic) && !label.contains(&plain(wire));
        if is_worded
            && is_safe(&label.into())
            && seen.insert(label.to_lowercase())
            && labels.len() < MAX_CHOICES
        {
            labels.insert(label.to_owned(), wire.clone());
        }
    }
    // Where most values have no label of their own, the links are captioned "next" or "view".
    if input.offered.control.is_none()
        && labels.len() * 2
            < wires
                .keys()
                .filter(|wire| is_code(wire))
                .count()
                .min(MAX_CHOICES)
    {
        labels.clear();
    }
    labels
}

/// "Joinery (12)" as "Joinery".
fn without_count(label: &str) -> &str {
    let counted = label
        .strip_suffix(')')
        .and_then(|rest| rest.rsplit_once('('));
    counted
        .filter(|(_, count)| count.parse::<u64>().is_ok())
        .map_or(label, |(name, _)| name.trim_end())
}

/// Whether the values are the program's own words, and the site has shown them all.
fn is_vocabulary(
    input: &Input,
    all: &[Value],
    labels: &IndexMap<String, Value>,
    reading: &Reading<'_>,
) -> bool {
    let name = input
        .place()
        .map(|place| words(place.name()))
        .unwrap_or_default();
    let is_named = name.iter().any(|word| {
        listed(
            "state status sort order orderby dir direction scope mode view",
            word,
        )
    });
    let shown_whole = input.offered.values.len() > 1 && reading.endpoint.key.body != BodyKind::Json;
    let cells: HashSet<String> = reading
        .rows()
        .flat_map(|row| row.values())
        .flat_map(texts)
        .collect();
    let is_data = all.iter().any(|value| cells.contains(&plain(value)));
    let is_select = input.offered.control == Some(ControlKind::Choice);
    let are_words = labels.is_empty()
        && all
            .iter()
            .all(|value| is_word(plain(value).trim_start_matches('-')));
    shown_whole
        && (2..=MAX_ENUM).contains(&all.len())
        && are_words
        && (is_named || (is_select && !is_data))
}

/// Whether its one value is labelled with its own name, as `unread=1` is with "Unread".
fn is_switch(input: &Input, labels: &IndexMap<String, Value>) -> bool {
    let name = input.place().map(|place| words(place.name()));
    labels.len() == 1 && labels.keys().next().map(|label| words(label)) == name
}

fn texts(value: &Value) -> Vec<String> {
    value.as_array().map_or(vec![plain(value)], |items| {
        items.iter().map(plain).collect()
    })
}

const MAX_CHOICES: usize = 60;
const MAX_ENUM: usize = 20;
