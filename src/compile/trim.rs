//! Cutting a tool down: the edits that a proof tries out, and keeps when they change nothing.

use serde_json::Value;

use crate::infer::{Draft, Role};
use crate::spec::{
    Body, CURSOR, Layer, PageStep, Request, Tool, Verdict, Via, placeholder, placeholders,
    without_clauses,
};

/// A header, query parameter or form field that is the same in every request.
#[derive(Debug, Clone, PartialEq)]
pub enum Fixed {
    Header(String),
    Query(String),
    Form(String),
}

/// The parts of a request that no argument fills.
pub fn fixed(tool: &Tool) -> Vec<Fixed> {
    let is_fixed = |key: &str, text: &str| {
        placeholders(key)
            .chain(placeholders(text))
            .all(|name| tool.tokens.contains_key(name))
    };
    let keys = |members: &serde_json::Map<String, Value>| -> Vec<String> {
        members
            .iter()
            .filter(|(key, value)| is_fixed(key, &value.to_string()))
            .map(|(key, _)| key.clone())
            .collect()
    };
    let headers = tool
        .request
        .headers
        .iter()
        .filter(|(name, text)| is_fixed(name, text));
    let form = match &tool.request.body {
        Some(Body::Form(members)) => keys(members),
        _ => Vec::new(),
    };
    let headers = headers.map(|(name, _)| Fixed::Header(name.clone()));
    headers
        .chain(keys(&tool.request.query).into_iter().map(Fixed::Query))
        .chain(form.into_iter().map(Fixed::Form))
        .collect()
}

pub fn without(tool: &Tool, parts: &[Fixed]) -> Tool {
    let mut tool = tool.clone();
    for part in parts {
        match (part, &mut tool.request.body) {
            (Fixed::Header(name), _) => drop(tool.request.headers.shift_remove(name)),
            (Fixed::Query(key), _) => drop(tool.request.query.shift_remove(key)),
            (Fixed::Form(key), Some(Body::Form(members))) => drop(members.shift_remove(key)),
            (Fixed::Form(_), _) => {}
        }
    }
    let request = serde_json::to_string(&(&tool.request, &tool.steps)).unwrap_or_default();
    tool.tokens
        .retain(|name, _| request.contains(&placeholder(name)));
    tool
}

/// Takes a parameter away. Where it stood, `value` is sent, or else nothing.
pub fn retire(tool: &mut Tool, name: &str, value: Option<&Value>) {
    let wire = |value: &Value| {
        tool.params
            .get(name)
            .and_then(|param| param.wire.get(value.as_str()?))
            .unwrap_or(value)
            .clone()
    };
    let value = value.map(wire);
    let separator = tool.params.get(name).and_then(|p| p.joined_by.as_deref());
    let value = match (value, separator) {
        (Some(Value::Array(items)), Some(separator)) => {
            let items: Vec<String> = items.iter().map(crate::extract::json::plain).collect();
            Some(items.join(separator).into())
        }
        (value, _) => value,
    };
    tool.steps
        .retain(|step| step.look_up.as_ref().is_none_or(|how| how.argument != name));
    let steps = tool.steps.iter_mut().map(|step| &mut step.request);
    for request in steps.chain([&mut tool.request]) {
        take_out(request, name, value.as_ref());
    }
    if name == CURSOR {
        tool.request.postbacks.clear();
    }
    if let Via::Page { steps } = &mut tool.via {
        steps.retain(|step| match step {
            PageStep::Type { text, .. } | PageStep::Choose { option: text, .. } => {
                !text.contains(&placeholder(name))
            }
            PageStep::Click { .. } => true,
        });
    }
    tool.params.shift_remove(name);
    tool.evidence
        .retain(|line| !line.starts_with(&format!("{name} is an input")));
}

/// Whether a parameter is part of the path, where it cannot be left out.
pub fn in_path(tool: &Tool, name: &str) -> bool {
    let steps = tool.steps.iter().map(|step| &step.request);
    steps
        .chain([&tool.request])
        .any(|request| is_in_path(request, name))
}

fn is_in_path(request: &Request, name: &str) -> bool {
    placeholders(&request.path)
        .chain(
            request
                .fragment
                .iter()
                .flat_map(|route| placeholders(route)),
        )
        .any(|own| own == name)
}

/// Leaves a tool with few parameters, each with something to go by, the main ones first.
pub fn tidy(draft: &mut Draft) {
    let roles = &draft.roles;
    let is_read = !roles.is_empty();
    draft.tool.params.sort_by_cached_key(|name, param| {
        let role = roles.get(name);
        (
            !param.required,
            role != Some(&Role::Search),
            role == Some(&Role::Id),
            param.proof == Verdict::Failed,
        )
    });
    let names: Vec<String> = draft.tool.params.keys().cloned().collect();
    for (index, name) in names.iter().enumerate().filter(|_| is_read) {
        let param = draft.tool.params[name].clone();
        let is_blind = param.examples.is_empty() && param.choices.is_empty();
        if !param.required && !in_path(&draft.tool, name) && (is_blind || index >= MAX_PARAMS) {
            retire(&mut draft.tool, name, param.default.as_ref());
        }
    }
}

fn take_out(request: &mut Request, name: &str, value: Option<&Value>) {
    let members = match &mut request.body {
        Some(Body::Form(members) | Body::Multipart(members)) => Some(members),
        Some(Body::Json(body)) => {
            replace(body, name, value);
            None
        }
        _ => None,
    };
    for members in [&mut request.query, &mut request.encoded]
        .into_iter()
        .chain(members)
    {
        members.retain(|key, member| {
            !key.contains(&placeholder(name)) && replace(member, name, value)
        });
    }
}

/// Whether the value is still to be sent.
fn replace(template: &mut Value, name: &str, value: Option<&Value>) -> bool {
    let wanted = placeholder(name);
    match template {
        Value::Object(members) => {
            let is_encoding =
                members.len() == 1 && members.keys().any(|key| Layer::named(key).is_some());
            members.retain(|key, member| !key.contains(&wanted) && replace(member, name, value));
            !is_encoding || !members.is_empty()
        }
        Value::Array(items) if !items.is_empty() => {
            items.retain_mut(|item| {
                replace(item, name, value)
                    && item.as_object().is_none_or(|members| !members.is_empty())
            });
            !items.is_empty()
        }
        Value::String(text) if text.contains(&wanted) => {
            let Some(value) = value else {
                let rest = without_clauses(text, &|own| own == name).ok().flatten();
                return rest.map(|rest| *text = rest).is_some();
            };
            let literal = crate::spec::literal(&crate::extract::json::plain(value));
            *template = if *text == wanted && !value.is_string() {
                value.clone()
            } else {
                text.replace(&wanted, &literal).into()
            };
            true
        }
        _ => true,
    }
}

const MAX_PARAMS: usize = 12;
