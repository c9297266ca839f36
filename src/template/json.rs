//! Expands templates that have structure: JSON bodies, and the members of queries and forms.

use serde_json::{Map, Value};

use super::values::{Values, as_text};
use crate::outcome::failure::Failure;
use crate::spec::codec::grouped;
use crate::spec::{Layer, MEMBERS, Piece, pieces, placeholders};

/// A key and its value. A constant `null` gives a key with no value.
pub type Pair = (String, Option<String>);

/// Expands a whole JSON body, which is sent even when it loses every placeholder.
pub fn document(template: &Value, values: &Values) -> Result<Value, Failure> {
    match (expand(template, values)?, template) {
        (Some(value), _) => Ok(value),
        (None, Value::Array(items)) => {
            let items = items.iter().map(|item| expand(item, values).transpose());
            items.flatten().collect()
        }
        (None, _) => Ok(Value::Null),
    }
}

/// Expands a query or a form.
pub fn pairs(members: &Map<String, Value>, values: &Values) -> Result<Vec<Pair>, Failure> {
    let mut pairs = Vec::new();
    for (key, template) in members {
        if key != MEMBERS
            && let (Some(key), Some(value)) = (values.text(key)?, expand(template, values)?)
        {
            push_pairs(&mut pairs, &key, &value);
        }
    }
    for (key, value) in added(members, values)? {
        if pairs.iter().all(|(set, _)| *set != key) {
            push_pairs(&mut pairs, &key, &value);
        }
    }
    Ok(pairs)
}

/// As [`pairs`], after those of a form's own that the call does not set.
pub fn pairs_over(
    presets: &[(String, String)],
    members: &Map<String, Value>,
    values: &Values,
) -> Result<Vec<Pair>, Failure> {
    let mut set: Vec<String> = added(members, values)?.keys().cloned().collect();
    for (key, template) in members {
        let mut strings = Vec::new();
        strings_with_placeholders(template, &mut strings);
        let mut names = strings.into_iter().flat_map(placeholders);
        if names.all(|name| values.is_given(name)) {
            set.extend(values.text(key)?);
        }
    }
    let kept = presets.iter().filter(|(key, _)| !set.contains(key));
    let kept = kept.map(|(key, value)| (key.clone(), Some(value.clone())));
    Ok(kept.chain(pairs(members, values)?).collect())
}

fn push_pairs(pairs: &mut Vec<Pair>, key: &str, value: &Value) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| push_pairs(pairs, key, item)),
        Value::Null => pairs.push((key.to_owned(), None)),
        other => pairs.push((key.to_owned(), Some(as_text(other)))),
    }
}

/// `None` for what is left out.
pub fn expand(template: &Value, values: &Values) -> Result<Option<Value>, Failure> {
    Ok(match template {
        Value::String(text) => match pieces(text)[..] {
            [Piece::Placeholder(name)] => values.get(name).cloned(),
            _ => values.text(text)?.map(Value::String),
        },
        Value::Array(_) if loses_all(template, values) => None,
        Value::Array(items) => {
            let kept = items.iter().filter(|item| !loses_all(item, values));
            let kept = kept.filter_map(|item| expand(item, values).transpose());
            Some(kept.collect::<Result<_, _>>()?)
        }
        Value::Object(members) => match Layer::around(template) {
            Some((Layer::Form, Value::Object(inner))) => Some(form_text(inner, values)?),
            Some((layer, inner)) => expand(inner, values)?.map(|value| layer.close(&value).into()),
            None => match (object(members, values)?, members.get(MEMBERS)) {
                // A record that has no such object is not given an empty one.
                (object, Some(added)) if object.is_empty() => expand(added, values)?,
                (object, _) => Some(Value::Object(object)),
            },
        },
        constant => Some(constant.clone()),
    })
}

fn form_text(members: &Map<String, Value>, values: &Values) -> Result<Value, Failure> {
    let each = pairs(members, values)?.into_iter();
    let each = each.map(|(key, value)| (key, value.unwrap_or_default()));
    Ok(Layer::Form.close(&grouped(each).into()).into())
}

fn object(members: &Map<String, Value>, values: &Values) -> Result<Map<String, Value>, Failure> {
    let mut object = added(members, values)?;
    for (key, template) in members.iter().filter(|(key, _)| *key != MEMBERS) {
        if let (Some(key), Some(value)) = (values.text(key)?, expand(template, values)?) {
            object.insert(key, value);
        }
    }
    Ok(object)
}

/// The members that `$members` stands for.
fn added(members: &Map<String, Value>, values: &Values) -> Result<Map<String, Value>, Failure> {
    let value = members
        .get(MEMBERS)
        .map(|template| expand(template, values));
    Ok(match value.transpose()?.flatten() {
        Some(Value::Object(added)) => added,
        _ => Map::new(),
    })
}

/// Whether a template has placeholders, and every string that holds one is left out.
fn loses_all(template: &Value, values: &Values) -> bool {
    let mut strings = Vec::new();
    strings_with_placeholders(template, &mut strings);
    !strings.is_empty() && strings.iter().all(|text| values.omits(text))
}

fn strings_with_placeholders<'a>(template: &'a Value, found: &mut Vec<&'a str>) {
    let descend = |inner| strings_with_placeholders(inner, found);
    match template {
        Value::Array(items) => items.iter().for_each(descend),
        Value::Object(members) => members.values().for_each(descend),
        Value::String(text) if placeholders(text).next().is_some() => found.push(text),
        _ => {}
    }
}
