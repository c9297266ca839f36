//! Which of a form's buttons a tool presses: the one that was clicked, unless `action` says another.

use indexmap::IndexMap;
use serde_json::{Map, Value, json};

use super::builder::Builder;
use super::sent::Sent;
use crate::extract::forms::{Field, Form, Kind};
use crate::infer::call::{Part, Place};
use crate::infer::request;
use crate::policy::{ActionKind, Gesture};
use crate::spec::{MEMBERS, Param};
use crate::text::words::mentions;

/// The button whose name and value were sent. Where none was, it had no name, or a script sent the
/// form. A form that was never sent has the one that Enter presses.
pub fn pressed<'a>(form: &'a Form<'_>, sent: Option<&Sent<'_>>) -> Option<&'a Field> {
    let Some(sent) = sent else {
        return all(form)
            .find(|button| !steps_aside(button))
            .or(all(form).next());
    };
    let was_sent = |button: &&Field| {
        let value = sent
            .write
            .call
            .slots
            .get(&Place::named(Part::Body, &button.name));
        let own = &button.options[0].0;
        // A button with no value sends the browser's own word.
        value.is_some_and(|value| {
            value == own
                || own.is_empty()
                || value
                    .as_array()
                    .is_some_and(|all| all.contains(&json!(own)))
        })
    };
    let nameless = || all(form).filter(|button| button.name.is_empty());
    let by_label = || {
        nameless().find(|button| !sent.button.is_empty() && label(button).starts_with(sent.button))
    };
    all(form)
        .find(was_sent)
        .or_else(by_label)
        .or_else(|| nameless().find(|button| !steps_aside(button)))
}

/// Sends the pressed button, and offers the form's others as a choice.
pub fn add(builder: &mut Builder, form: &Form<'_>, pressed: Option<&Field>) {
    if let Some(button) = pressed {
        builder.button = format!("{} {}", label(button), button.name);
    }
    let mut wire: IndexMap<String, Value> = IndexMap::new();
    wire.insert(pressed.map_or("submit".to_owned(), word), pair(pressed));
    let others = all(form).filter(|button| {
        let is_row = all(form)
            .filter(|other| {
                label(other) == label(button) && pair(Some(other)) != pair(Some(button))
            })
            .count()
            > 1;
        button.action == pressed.and_then(|own| own.action.clone())
            && !steps_aside(button)
            && !is_row
    });
    for button in others.take(MOST_CHOICES) {
        if !wire.values().any(|known| *known == pair(Some(button))) {
            let word =
                crate::infer::params::free_name(&word(button), |word| wire.contains_key(word));
            wire.insert(word, pair(Some(button)));
        }
    }
    if wire.len() > 1 {
        let param = Param {
            description: "Which of the form's buttons to press.".to_owned(),
            default: wire.keys().next().map(|word| json!(word)),
            choices: wire.keys().map(|word| json!(word)).collect(),
            wire,
            ..Param::default()
        };
        let template = builder.add_param("action", param);
        builder
            .slots
            .insert(Place::named(Part::Body, MEMBERS), template.into());
    } else if let Some(button) = pressed.filter(|button| !button.name.is_empty()) {
        let value = request::constant(&json!(button.options[0].0));
        builder
            .slots
            .insert(Place::named(Part::Body, &button.name), value);
    }
}

fn all<'a>(form: &'a Form<'_>) -> impl Iterator<Item = &'a Field> {
    form.fields
        .iter()
        .filter(|field| field.kind == Kind::Button)
}

/// Whether a button leaves the form unsaved, or does what no edit should.
fn steps_aside(button: &Field) -> bool {
    let text = format!("{} {}", button.name, label(button));
    let kind = Gesture {
        label: label(button),
        destination: None,
    }
    .kind();
    mentions(&text, "cancel back preview discard delete remove reset")
        || matches!(
            kind,
            Some(ActionKind::Delete | ActionKind::Purchase | ActionKind::Account)
        )
}

/// What a button adds to its form.
fn pair(button: Option<&Field>) -> Value {
    let named = button.filter(|button| !button.name.is_empty());
    let pair = named.map(|button| (button.name.clone(), json!(button.options[0].0)));
    Map::from_iter(pair).into()
}

/// A few words of its label, or else of its name.
fn word(button: &Field) -> String {
    let mut words = [label(button), &button.name, &button.options[0].0]
        .into_iter()
        .map(crate::model::grammar::ascii_words);
    let words = words
        .find(|words| !words.is_empty())
        .unwrap_or(vec!["submit".to_owned()]);
    words[..words.len().min(4)].join("_")
}

pub fn label(button: &Field) -> &str {
    let (value, text) = &button.options[0];
    let own = text.strip_suffix(value.as_str()).map(str::trim);
    own.filter(|own| !own.is_empty()).unwrap_or(text)
}

const MOST_CHOICES: usize = 8;
