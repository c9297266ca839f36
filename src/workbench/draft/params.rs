//! A draft's `params`: they rename, describe, drop and unfreeze.

use indexmap::IndexSet;
use serde_json::{Map, Value, json};

use super::by_name;
use super::order::Order;
use super::start::{Sketch, laid_over};
use crate::compile::trim;
use crate::extract::json::plain;
use crate::spec::{
    CURSOR, Effect, Param, ParamType, Problem, Tool, one_line, placeholder, placeholders,
};
use crate::text::pointer::child;
use crate::text::wording::{LONGEST_WORD, clip};

pub fn patch(sketch: &mut Sketch, order: &Order, mistakes: &mut Vec<Problem>) {
    let tool = &mut sketch.tool;
    let earlier: Vec<String> = tool.params.keys().cloned().collect();
    if order.url.is_some() || !order.request.is_empty() {
        let used = used_names(tool);
        tool.params.retain(|name, _| used.contains(name));
    }
    let mut fresh: IndexSet<String> = used_names(tool);
    fresh.retain(|name| {
        let is_given = !tool.is_fetched(name) || tool.look_up(name).is_some();
        !tool.params.contains_key(name) && is_given && name != CURSOR
    });
    for name in &fresh {
        tool.params.insert(name.clone(), Param::default());
    }
    for (name, written) in &order.params {
        let at = format!("params.{}", clip(name, LONGEST_WORD));
        let outcome = match written {
            Value::Null if earlier.contains(name) && !tool.params.contains_key(name) => Ok(()),
            Value::Null => drop_param(tool, name),
            Value::Object(written) => define(tool, name, written, order.url.is_none(), &mut fresh),
            _ => Err((
                "It is no object.".to_owned(),
                "Write {\"examples\": [...]}, or null to drop it.".to_owned(),
            )),
        };
        mistakes.extend(
            outcome
                .err()
                .map(|(message, fix)| Problem::new(at, message, fix)),
        );
    }
    let tests = tool.proof.tests.clone();
    for (index, test) in tests.iter().enumerate() {
        for (name, value) in &test.arguments {
            match tool.params.get_mut(name) {
                Some(param) if param.examples.is_empty() && param.choices.is_empty() => {
                    param.examples.push(value.clone());
                }
                Some(_) => {}
                None => mistakes.push(Problem::new(
                    format!("tests[{index}].arguments"),
                    format!("`{}` is no parameter.", clip(name, LONGEST_WORD)),
                    "Correct it, or give `tests` anew.",
                )),
            }
        }
    }
    for name in fresh {
        let said = |key: &str| {
            order
                .params
                .get(&name)
                .is_some_and(|p| p.get(key).is_some())
        };
        let (in_path, is_read) = (trim::in_path(tool, &name), tool.effect == Effect::Read);
        let Some(param) = tool.params.get_mut(&name) else {
            continue;
        };
        if !said("type") {
            param.kind = kind_of(param);
        }
        if !said("required") && param.default.is_none() {
            param.required = true;
            sketch
                .undecided
                .extend((!in_path && is_read).then(|| name.clone()));
        }
        let is_unknown = param.examples.is_empty() && param.choices.is_empty();
        if is_read && is_unknown && param.must_be_given() && param.kind != ParamType::Boolean {
            let (at, fix) = (
                format!("params.{name}"),
                "Give two `examples` that have results.",
            );
            mistakes.push(Problem::new(at, "There is no value to try it with.", fix));
        }
    }
}

type Fault = (String, String);

fn used_names(tool: &Tool) -> IndexSet<String> {
    let steps = tool.steps.iter().flat_map(|step| step.request.templates());
    let all: Vec<_> = tool.templates().into_iter().chain(steps).collect();
    let names = all.iter().flat_map(|(_, text)| placeholders(text));
    names.map(str::to_owned).collect()
}

/// A required one is frozen at its first example. Any other is no longer sent.
fn drop_param(tool: &mut Tool, name: &str) -> Result<(), Fault> {
    if let Some(param) = tool.params.get(name).cloned() {
        let example = param.examples.first().filter(|_| param.required);
        trim::retire(tool, name, param.fallback().or(example));
        tool.proof
            .tests
            .retain(|test| !test.arguments.contains_key(name));
        return Ok(());
    }
    let sent = tool.request.query.shift_remove(name);
    sent.map(drop).ok_or_else(|| {
        (
            "There is no such parameter or key.".to_owned(),
            "Leave it out.".to_owned(),
        )
    })
}

/// `may_add` lets a name that the request has nowhere become a key of its query.
fn define(
    tool: &mut Tool,
    name: &str,
    written: &Map<String, Value>,
    may_add: bool,
    fresh: &mut IndexSet<String>,
) -> Result<(), Fault> {
    let mut written = written.clone();
    let from = written.shift_remove("from").map(|from| plain(&from));
    written.retain(|key, _| !["narrow", "proof", by_name::KEY].contains(&&**key));
    let from = from.map(|from| owner(tool, &from).unwrap_or(from));
    match from.as_deref() {
        _ if tool.params.contains_key(name) => {}
        Some(old) if tool.params.contains_key(old) => tool.rename_param(old, name),
        from => {
            let was = unfreeze(tool, from.unwrap_or(name), name, may_add)?;
            let examples = was.into_iter().filter(|was| was != "").collect();
            let param = Param {
                examples,
                ..Param::default()
            };
            tool.params.insert(name.to_owned(), param);
            fresh.insert(name.to_owned());
        }
    }
    // Labels with their codes are the only values, unless it says otherwise.
    let labels = written.get("wire").and_then(Value::as_object);
    let labels: Option<Value> = labels.map(|wire| wire.keys().cloned().collect());
    if let Some(labels) = labels {
        written.entry("enum").or_insert(labels);
        written.entry("examples").or_insert(json!([]));
    }
    // New examples may be of another kind, as names in place of ids are.
    if written.contains_key("examples") {
        tool.proof.calls.retain(|call| !call.contains_key(name));
    }
    let merged = laid_over(json!(tool.params[name]), &written);
    let mut param: Param =
        Problem::reading("", &merged).map_err(|p| (format!("{} {}", p.at, p.message), p.fix))?;
    param.description = one_line(&param.description);
    tool.params[name] = param;
    Ok(())
}

/// The one parameter that inference has already made of a request's value.
fn owner(tool: &Tool, value: &str) -> Option<String> {
    let has_it = |param: &Param| param.examples.iter().any(|one| plain(one) == value);
    let mut owners = tool.params.iter().filter(|(_, param)| has_it(param));
    let (name, _) = owners.next()?;
    (owners.next().is_none() && !tool.params.contains_key(value)).then(|| name.clone())
}

/// Puts a placeholder at a key, at a pointer into the body, or where a value is. Returns that value.
fn unfreeze(
    tool: &mut Tool,
    from: &str,
    name: &str,
    may_add: bool,
) -> Result<Option<Value>, Fault> {
    let (mark, request) = (placeholder(name), json!(tool.request));
    let slots = tool.slots();
    let is_sent = |at: &&String| at.starts_with("/query/") || at.starts_with("/body/");
    let key = child("", from);
    let ending = if from.starts_with('/') { from } else { &key };
    // A list of values is one argument.
    let keyed = slots.keys().filter(is_sent).filter_map(|at| {
        let list = at.strip_suffix("/0").filter(|list| list.ends_with(ending));
        list.or(at.ends_with(ending).then_some(at))
    });
    if let Some(at) = keyed.min_by_key(|at| at.len()) {
        let was = request.pointer(at).cloned();
        tool.set_slot(at, mark.into());
        return Ok(was);
    }
    let is_value = |value: &Value| plain(value) == from;
    let whole = slots
        .iter()
        .filter(|(at, value)| is_sent(at) && is_value(value));
    let mut whole: Vec<(&String, &Value)> = whole.collect();
    if whole.is_empty() && from.len() > 2 {
        let holds = |value: &Value| value.as_str().is_some_and(|text| text.contains(from));
        whole = slots
            .iter()
            .filter(|(at, v)| is_sent(at) && holds(v))
            .collect();
    }
    let mut was = whole.first().map(|(_, v)| {
        if is_value(v) {
            (*v).clone()
        } else {
            from.into()
        }
    });
    let mut edited = request;
    for (at, value) in whole {
        if let Some(slot) = edited.pointer_mut(at) {
            *slot = plain(value).replace(from, &mark).into();
        }
    }
    tool.request = serde_json::from_value(edited).unwrap_or(tool.request.clone());
    let segments = tool.request.path.split('/').map(|raw| {
        let is_it = percent_encoding::percent_decode_str(raw).decode_utf8_lossy() == from;
        was = was.take().or(is_it.then(|| from.into()));
        if is_it { mark.as_str() } else { raw }
    });
    tool.request.path = segments.collect::<Vec<_>>().join("/");
    match was {
        Some(was) => Ok(Some(was)),
        None if may_add && tool.request.body.is_none() => {
            tool.request.query.insert(from.to_owned(), mark.into());
            Ok(None)
        }
        None if from.starts_with('/')
            && tool.set_slot(&format!("/body/json{from}"), mark.as_str().into()) =>
        {
            Ok(None)
        }
        None => Err((
            format!(
                "The request has no {mark}, and no key or value `{}`.",
                clip(from, LONGEST_WORD)
            ),
            format!("Write {mark} in it, or say in `from` which key or value this replaces."),
        )),
    }
}

fn kind_of(param: &Param) -> ParamType {
    let mut values = param
        .examples
        .iter()
        .chain(&param.choices)
        .chain(&param.default);
    let kind = |value: &Value| match value {
        Value::Bool(_) => ParamType::Boolean,
        Value::Number(number) if number.is_f64() => ParamType::Number,
        Value::Number(_) => ParamType::Integer,
        Value::Array(items) if items.iter().all(Value::is_string) => ParamType::List,
        Value::Array(_) => ParamType::Array,
        Value::Object(_) => ParamType::Object,
        _ => ParamType::String,
    };
    let first = values.next().map(kind).unwrap_or_default();
    match values.all(|value| kind(value) == first) {
        true => first,
        false => ParamType::String,
    }
}
