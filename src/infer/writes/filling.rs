//! The fields of a form that a script fills. The markup does not have their values, so sending the
//! form as it is served would erase them.

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::address;
use super::builder::Builder;
use super::field::texts;
use super::members::Member;
use super::record::Search;
use super::sent::Sent;
use crate::extract::forms::{Field, Form, Kind};
use crate::extract::json::plain;
use crate::infer::call::{Call, Part, Place};
use crate::infer::inputs::is_blank;
use crate::infer::{Evidence, tokens};
use crate::recording::Outcome;
use crate::secrets::holds_placeholder;
use crate::spec::Take;
use crate::text::words::mentions;

/// Where such a field's value comes from when its argument is left out.
#[derive(Clone)]
pub enum Filling {
    /// The step with this number reads it.
    Kept(usize, Take),
    /// Nothing can, so the argument is required.
    Unknown,
}

/// By the fields' names. It adds the step that reads the record, if one is needed and was seen.
pub fn find(
    builder: &mut Builder,
    (form, page): (&Form<'_>, &Url),
    call: &Call,
    sent: Option<&Sent<'_>>,
    evidence: &Evidence<'_>,
) -> IndexMap<String, Filling> {
    let is_the_records = |field: &&Field| {
        !matches!(field.kind, Kind::Button | Kind::Password | Kind::File)
            && !tokens::names_token(&field.name)
            && !(field.kind == Kind::Fixed && (field.value() != "" || has_box(form, field)))
    };
    let fields: Vec<&Field> = form.fields.iter().filter(is_the_records).collect();
    let members: Vec<Member> = fields.iter().map(|field| member(field, sent)).collect();
    let is_served_blank = texts(form).all(|field| field.value() == "");
    let is_filled = |(field, member): &(&&Field, &Member)| match &member.before {
        Some(shown) => {
            *shown != field.value()
                && (is_blank(&field.value()) || !field.options.is_empty())
                && !is_trivial(shown, field)
        }
        None => field.value() == "" && is_in_source(&member.value, page, evidence),
    };
    let filled: Vec<&Field> = fields
        .iter()
        .zip(&members)
        .filter(is_filled)
        .map(|(f, _)| *f)
        .collect();

    let search = Search {
        builder,
        call,
        members: &members,
        ids: builder.ids().collect(),
        page: Some(page),
        order: sent.map_or(usize::MAX, |sent| sent.write.order),
    };
    let may_be_filled =
        !filled.is_empty() || (is_served_blank && sent.is_none_or(|s| s.was_blank() != Some(true)));
    let record = may_be_filled.then(|| search.in_json(evidence)).flatten();
    let record = record.filter(|record| !record.is_sibling);
    let names_record = builder.own_id().is_some();
    let is_edit_page = names_record
        && mentions(
            page.path()
                .trim_end_matches('/')
                .rsplit('/')
                .next()
                .unwrap_or_default(),
            "edit",
        );
    let shows_filling = filled
        .iter()
        .any(|field| field.options.is_empty() && field.kind != Kind::Fixed);
    let is_unseen = sent.is_none_or(|sent| !sent.knows_values);
    let is_all_filled = is_served_blank
        && (record.is_some() || (names_record && shows_filling) || (is_edit_page && is_unseen));

    let mut found = IndexMap::new();
    let is_needed = |field: &Field| filled.contains(&field) || is_all_filled;
    for field in &fields {
        let is_seen = filled.contains(field) || field.kind != Kind::Fixed;
        if is_needed(field) && is_seen && (names_record || record.is_some()) {
            found.insert(field.name.clone(), Filling::Unknown);
        }
    }
    if let Some(record) = record {
        let request = address::template(builder, &record.call, record.order, evidence);
        let step = builder.add_step("record", request);
        // An empty field of a form that the server fills in part may be the script's all the same.
        for field in fields
            .iter()
            .filter(|field| is_needed(field) || field.value() == "")
        {
            if let Some(take) = record.takes.get(&Place::named(Part::Body, &field.name)) {
                found.insert(field.name.clone(), Filling::Kept(step, take.clone()));
            }
        }
    }
    found
}

/// A field's value as it was sent and as it was on show, in the terms in which a script has it.
fn member(field: &Field, sent: Option<&Sent<'_>>) -> Member {
    let place = Place::named(Part::Body, &field.name);
    let Some(sent) = sent else {
        return Member {
            place,
            value: field.value(),
            before: None,
            kind: None,
        };
    };
    let values = match sent.write.call.slots.get(&place) {
        Some(Value::Array(items)) => items.iter().map(plain).collect(),
        value => Vec::from_iter(value.map(plain)),
    };
    let is_own = |value: &String| field.options.iter().any(|(own, _)| own == value);
    let values = values
        .into_iter()
        .filter(|value| field.kind != Kind::Many || is_own(value));
    let value = Field {
        values: values.collect(),
        ..field.clone()
    }
    .value();
    let is_same =
        |shown: &&Field| shown.name == field.name && shown.options.len() == field.options.len();
    let shown = sent
        .controls
        .iter()
        .find(is_same)
        .filter(|_| sent.knows_values);
    // A script may fill a hidden field only as the form is sent.
    let before = match sent.was_entered(&value) || field.kind != Kind::Fixed {
        true => shown
            .map(Field::value)
            .or_else(|| sent.before(&value).filter(|_| sent.was_entered(&value))),
        false => sent.before(&value),
    };
    Member {
        place,
        value,
        before,
        kind: None,
    }
}

/// Whether a value is only what a widget writes for "nothing".
fn is_trivial(shown: &Value, field: &Field) -> bool {
    let text = plain(shown);
    field.options.is_empty()
        && (text.trim().len() <= 1 && text != "1"
            || matches!(&*text, "null" | "[]" | "{}")
            || holds_placeholder(&text))
}

/// Whether a value that was sent is somewhere in its page's source, as a script's data is.
fn is_in_source(value: &Value, page: &Url, evidence: &Evidence<'_>) -> bool {
    let Some(text) = value.as_str().filter(|text| text.len() >= 4) else {
        return false;
    };
    let quoted = [Value::from(text).to_string(), format!("'{text}'")];
    let mut loads = evidence
        .recording
        .exchanges
        .iter()
        .filter(|e| e.method == "GET" && e.url == *page);
    loads.next().is_some_and(|load| match &load.outcome {
        Outcome::Answered { response, .. } => {
            let body = response.body.as_deref().unwrap_or_default();
            quoted.iter().any(|quoted| body.contains(quoted))
        }
        _ => false,
    })
}

fn has_box(form: &Form<'_>, field: &Field) -> bool {
    form.fields
        .iter()
        .any(|other| other.name == field.name && other.kind == Kind::Many)
}
