//! A form's field as a typed parameter.

use crate::model::grammar;
use indexmap::IndexMap;
use serde_json::{Value, json};

use crate::extract::forms::{Field, Form, Kind};
use crate::infer::call::{Part, Place, is_word};
use crate::infer::inputs::{is_search_name, names_id};
use crate::infer::params::is_safe;
use crate::infer::tokens;
use crate::model::ids::is_id;
use crate::spec::{Param, ParamType};

/// None for a field that a person does not set.
pub fn param(field: &Field, form: &Form<'_>) -> Option<Param> {
    let preset = field
        .values
        .first()
        .filter(|value| !value.trim().is_empty());
    let is_alone = texts(form).count() == 1 && texts(form).next() == Some(field);
    let mut param = Param {
        required: (field.required || is_alone) && preset.is_none(),
        ..Param::default()
    };
    let example = match &field.kind {
        _ if is_search(field) => return None,
        Kind::Line(kind) => {
            let format = FORMATS.iter().find(|(name, ..)| name == kind);
            param.description = format.map_or("", |(_, sentence, _)| sentence).to_owned();
            // One record's words are no example, though its date or number shows a format.
            let shown = preset.filter(|text| !text.contains(char::is_alphabetic));
            let shown = shown.map(|text| json!(text)).filter(is_safe);
            format
                .map(|(.., example)| json!(example))
                .or(shown)
                .unwrap_or(json!("Some text"))
        }
        Kind::Prose => json!("Some text, of any length."),
        Kind::Integer => {
            param.kind = ParamType::Integer;
            json!(1)
        }
        Kind::Number => {
            param.kind = ParamType::Number;
            json!(1.5)
        }
        Kind::Many if field.options.len() == 1 => {
            // Some forms pair a box with a hidden field, which speaks when the box does not.
            let twin = form
                .fields
                .iter()
                .find(|f| f.name == field.name && f.kind == Kind::Fixed);
            let off = twin.map_or(Value::Null, |twin| twin.values.concat().into());
            let wire = [("true", json!(field.options[0].0)), ("false", off)];
            param.wire = wire
                .into_iter()
                .map(|(given, sent)| (given.to_owned(), sent))
                .collect();
            param.kind = ParamType::Boolean;
            json!(true)
        }
        Kind::One | Kind::Many => return Some(with_options(param, field)),
        Kind::Fixed
            if is_left_to_script(field) && names_id(&Place::named(Part::Body, &field.name)) =>
        {
            param.description = RECORD_ID.to_owned();
            param.required = texts(form).next().is_none();
            json!("1")
        }
        Kind::Fixed if field.is_labelled && !tokens::names_token(&field.name) => {
            if preset.is_some_and(|value| value.starts_with(['{', '['])) {
                param.description = "In the JSON format of the site's own editor.".to_owned();
                return Some(param);
            }
            param.description = RECORD_ID.to_owned();
            json!("1")
        }
        Kind::Fixed | Kind::Button | Kind::Password | Kind::File => return None,
    };
    Some(Param {
        examples: vec![example],
        ..param
    })
}

/// The fields that are typed in, without a search box among them.
pub fn texts<'a>(form: &'a Form<'_>) -> impl Iterator<Item = &'a Field> {
    let is_typed = |f: &&Field| {
        matches!(
            f.kind,
            Kind::Line(_) | Kind::Prose | Kind::Integer | Kind::Number
        )
    };
    form.fields
        .iter()
        .filter(is_typed)
        .filter(|field| !is_search(field))
}

/// A few of the program's own words are an enum. Records are examples, taken by label or by id.
pub fn with_options(mut param: Param, field: &Field) -> Param {
    let options: Vec<&(String, String)> = field
        .options
        .iter()
        .filter(|(value, _)| !value.is_empty())
        .collect();
    if field.kind == Kind::Many {
        param.kind = ParamType::List;
    }
    let is_own_word = |(value, _): &&(String, String)| is_word(value) && !is_id(value);
    if (1..=MAX_ENUM).contains(&options.len()) && options.iter().all(is_own_word) {
        param.choices = options.iter().map(|(value, _)| json!(value)).collect();
        return param;
    }
    // A label that two options share could pick the wrong one, as could one that is also an id.
    let is_distinct = |label: &String| {
        let alike = options
            .iter()
            .filter(|(value, other)| other.eq_ignore_ascii_case(label) || value == label);
        is_safe(&json!(label)) && label.contains(char::is_alphabetic) && alike.count() == 1
    };
    let labelled = options
        .iter()
        .take(MAX_OPTIONS)
        .filter(|(value, label)| value != label && is_distinct(label));
    let wire: IndexMap<String, Value> = labelled
        .map(|(value, label)| (label.clone(), json!(value)))
        .collect();
    let values = options.iter().map(|(value, _)| value).take(3);
    param.examples = wire
        .keys()
        .take(3)
        .chain(values)
        .map(|text| json!(text))
        .filter(is_safe)
        .take(4)
        .collect();
    if !wire.is_empty() {
        param.description = "A label as the site shows it, or its id.".to_owned();
    }
    param.wire = wire;
    if param.examples.is_empty() {
        // A script fills it as one types.
        param.description = RECORD_ID.to_owned();
        param.examples.push(json!("1"));
    }
    param
}

pub fn is_left_to_script(field: &Field) -> bool {
    field.kind == Kind::Fixed
        && field.values.concat().is_empty()
        && !tokens::names_token(&field.name)
}

pub fn is_search(field: &Field) -> bool {
    matches!(field.kind, Kind::Line(_)) && is_search_name(&field.name)
}

/// `post[title]` and `ctl00$Main$Title` are both a title.
pub fn own_name(name: &str) -> &str {
    let mut parts = name.rsplit(['[', ']', '$']);
    let is_telling = |part: &&str| {
        grammar::ascii_words(part)
            .concat()
            .contains(char::is_alphabetic)
    };
    parts.find(is_telling).unwrap_or(name)
}

/// Input types, with a sentence and an example for each.
const FORMATS: [(&str, &str, &str); 8] = [
    ("email", "An email address.", "name@example.org"),
    ("url", "A URL.", "https://example.org/"),
    ("date", "A date, as YYYY-MM-DD.", "2030-01-31"),
    ("time", "A time, as HH:MM.", "14:30"),
    (
        "datetime-local",
        "A date and time, as YYYY-MM-DDTHH:MM.",
        "2030-01-31T14:30",
    ),
    ("month", "A month, as YYYY-MM.", "2030-01"),
    ("week", "A week, as YYYY-Www.", "2030-W05"),
    ("color", "A colour, as #rrggbb.", "#336699"),
];
const RECORD_ID: &str = "The id of a record, as in the site's addresses.";
const MAX_OPTIONS: usize = 100;
const MAX_ENUM: usize = 20;
