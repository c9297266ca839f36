//! What a working tool takes from a new capture. It only gains: a call that it took before sends the
//! same request, and returns the same default fields.

use serde_json::Value;

use crate::spec::{CURSOR, Effect, Field, Format, Shape, Tool, Verdict, placeholders};

/// Adds what `new` has and `original` lacked, and says what that was.
pub fn extend(tool: &mut Tool, original: &Tool, new: &Tool) -> Vec<String> {
    if tool.effect == Effect::Write || !sends_all_of(tool, new) {
        return Vec::new();
    }
    let mut gains = add_choices(tool, original, new);
    let before = gains.len();
    gains.extend(add_params(tool, original, new));
    gains.extend(add_paging(tool, original, new));
    let is_like = |a: &Tool, b: &Tool| outline(a) == outline(b);
    if gains.len() > before && tool.description == original.description && is_like(tool, new) {
        tool.description.clone_from(&new.description);
    }
    gains.extend(add_fields(tool, original, new));
    gains
}

/// Whether what was shown of `new` holds for `tool`: it lacks none of that one's constants.
fn sends_all_of(tool: &Tool, new: &Tool) -> bool {
    let (own, theirs) = (tool.slots(), new.slots());
    let is_open = |value: &Value| placeholders(value.as_str().unwrap_or("")).next().is_some();
    let agrees = |(at, value): (&String, &Value)| {
        let is_sent = own.get(at).is_some_and(|own| own == value || is_open(own));
        is_sent || is_open(value) || at.starts_with("/headers") || at.contains("{{")
    };
    tool.result.reads_where(&new.result) && theirs.iter().all(agrees)
}

fn add_choices(tool: &mut Tool, original: &Tool, new: &Tool) -> Vec<String> {
    let (in_original, in_new) = (tool.params_in(original), tool.params_in(new));
    let mut gains = Vec::new();
    for (name, param) in &mut tool.params {
        let (Some(was), Some(now)) = (in_original.get(name), in_new.get(name)) else {
            continue;
        };
        let (was, now) = (&original.params[was], &new.params[now]);
        let is_narrowed = (&param.choices, &param.wire) != (&was.choices, &was.wire);
        if is_narrowed || param.kind != now.kind || param.wire.is_empty() != now.wire.is_empty() {
            continue;
        }
        let known = param.choices.len() + param.wire.len();
        let fresh = now.choices.iter().filter(|c| !was.choices.contains(c));
        param
            .choices
            .extend(fresh.filter(|_| !was.choices.is_empty()).cloned());
        for (label, wire) in &now.wire {
            param.wire.entry(label.clone()).or_insert(wire.clone());
        }
        if param.choices.len() + param.wire.len() > known {
            gains.push(format!("more values for {name}"));
        }
    }
    gains
}

fn add_params(tool: &mut Tool, original: &Tool, new: &Tool) -> Vec<String> {
    let mut gains = Vec::new();
    for (name, param) in &new.params {
        let is_optional = !param.required && param.default.is_none();
        let is_free = !tool.params.contains_key(name) && !tool.is_fetched(name);
        let is_wanted = param.proof != Verdict::Failed && tool.params.len() < MAX_PARAMS;
        if is_optional && is_free && is_wanted && add_slot(tool, original, new, name) {
            tool.params.insert(name.clone(), param.clone());
            let effect = new.proof.effects.get_key_value(name);
            let effect = effect.map(|(name, contrast)| (name.clone(), contrast.clone()));
            tool.proof.effects.extend(effect);
            gains.push(format!("the option {name}"));
        }
    }
    gains
}

/// A list that had one page may have grown.
fn add_paging(tool: &mut Tool, original: &Tool, new: &Tool) -> Option<String> {
    let paging = new
        .paging
        .as_ref()
        .filter(|paging| paging.first.is_none())?;
    let is_new = tool.paging.is_none() && original.paging.is_none();
    let by_link = new.slot_of(CURSOR).is_none();
    (is_new && (by_link || add_slot(tool, original, new, CURSOR))).then(|| {
        tool.paging = Some(paging.clone());
        tool.proof.paged.clone_from(&new.proof.paged);
        "paging".to_owned()
    })
}

/// Copies the slot that a value has to itself, unless a person has filled it or taken it away.
fn add_slot(tool: &mut Tool, original: &Tool, new: &Tool, name: &str) -> bool {
    let slots = new.slots();
    let Some((at, value)) = new.slot_of(name).and_then(|at| slots.get_key_value(&at)) else {
        return false;
    };
    let is_alone = placeholders(value.as_str().unwrap_or("")).eq([name]);
    let below = format!("{at}/");
    let is_used = |tool: &Tool| {
        tool.slots()
            .keys()
            .any(|own| own == at || own.starts_with(&below))
    };
    is_alone && !is_used(tool) && !is_used(original) && tool.set_slot(at, value.clone())
}

/// A table or a record returns the fields that are new to it by itself.
fn add_fields(tool: &mut Tool, original: &Tool, new: &Tool) -> Vec<String> {
    let result = &mut tool.result;
    if result.shape == Shape::Record || result.format == Format::Table || result.fields.is_empty() {
        return Vec::new();
    }
    let mut gains = Vec::new();
    for (name, field) in &new.result.fields {
        let is_known = [&*result, &original.result].iter().any(|known| {
            known.fields.contains_key(name) || new.result.name_in(name, known).is_some()
        });
        if !is_known {
            let extra = Field {
                extra: true,
                ..field.clone()
            };
            result.fields.insert(name.clone(), extra);
            gains.push(format!("the extra field {name}"));
        }
    }
    gains
}

/// What a description tells of a tool.
fn outline(tool: &Tool) -> (Vec<&String>, Vec<&String>, bool) {
    let mut params: Vec<&String> = tool.params.keys().collect();
    params.sort();
    let shown = tool.result.fields.iter().filter(|(_, field)| !field.extra);
    let fields = shown.map(|(name, _)| name).collect();
    (params, fields, tool.paging.is_some())
}

const MAX_PARAMS: usize = 12;
