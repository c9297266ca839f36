//! Setting a person's edits aside while a tool is repaired, and making them again afterwards.

use serde_json::Value;

use crate::spec::{Param, Tool, placeholders};

/// The tool with its parameters as they were compiled, so that it can make its samples' calls.
pub fn unnarrowed(tool: &Tool, original: Option<&Tool>) -> Tool {
    let names = original.map(|original| (original, tool.params_in(original)));
    let mut wide = tool.clone();
    for (name, param) in &mut wide.params {
        let was = names
            .as_ref()
            .and_then(|(original, names)| original.params.get(names.get(name)?));
        *param = Param {
            narrow: Default::default(),
            ..was.unwrap_or(param).clone()
        };
    }
    wide
}

/// `repaired`, edited as `original` was to give `tool`. Fails with the reason if it cannot be.
pub fn redo(
    repaired: &Tool,
    tool: &Tool,
    original: Option<&Tool>,
    new: &Tool,
) -> Result<Tool, String> {
    let mut after = Tool {
        name: tool.name.clone(),
        description: tool.description.clone(),
        enabled: tool.enabled,
        ..repaired.clone()
    };
    for (name, own) in &tool.params {
        let param = &mut after.params[name];
        *param = Param {
            wire: std::mem::take(&mut param.wire),
            spans_segments: param.spans_segments,
            default: own.default.clone().or(param.default.take()),
            ..own.clone()
        };
    }
    let Some(original) = original else {
        return Ok(after);
    };
    if tool.description == original.description {
        after.description = relocated(&tool.description, &new.description);
    }
    if has_lost_fields(tool, original) {
        let fields = &mut after.result.fields;
        fields.retain(|name, field| !field.extra || tool.result.fields.contains_key(name));
    }
    keep_constants(&mut after, tool, original, new)?;
    Ok(after)
}

/// What the next merge is to take for the compiler's own version of a repaired tool. It has what
/// the person may have deleted, so that this does not return.
pub fn original_of(repaired: &Tool, tool: &Tool, original: Option<&Tool>, new: &Tool) -> Tool {
    let mut base = repaired.clone();
    base.name.clone_from(&original.unwrap_or(new).name);
    base.description = relocated(&original.unwrap_or(new).description, &new.description);
    if original.is_none_or(|original| original.params_in(tool).len() < original.params.len()) {
        let (own, slots) = (base.slots(), new.slots());
        let taken = new.params.keys().filter_map(|name| new.slot_of(name));
        for at in taken.filter(|at| slots.contains_key(at) && !own.contains_key(at)) {
            base.set_slot(&at, "{{deleted}}".into());
        }
    }
    base
}

fn has_lost_fields(tool: &Tool, original: &Tool) -> bool {
    let mut names = original.result.fields.keys();
    names.any(|name| original.result.name_in(name, &tool.result).is_none())
}

/// A constant that a person wrote may be what narrows the tool, so it must have its place still.
fn keep_constants(
    after: &mut Tool,
    tool: &Tool,
    original: &Tool,
    new: &Tool,
) -> Result<(), String> {
    let (was, now) = (original.slots(), new.slots());
    let is_open = |value: &Value| placeholders(value.as_str().unwrap_or("")).next().is_some();
    for (at, value) in tool.slots() {
        let is_edit = !is_open(&value) && was.get(&at) != Some(&value) && !at.starts_with("/via");
        if !is_edit || after.slots().get(&at) == Some(&value) {
            continue;
        }
        let has_place =
            now.contains_key(&at) || at.starts_with("/headers") || tool.is_same_tool(new);
        let is_taken = after
            .params
            .keys()
            .any(|name| after.slot_of(name).as_ref() == Some(&at));
        if !has_place || is_taken || !after.set_slot(&at, value) {
            return Err(format!(
                "its request was edited by hand at {at}, which the new one lacks"
            ));
        }
    }
    Ok(())
}

/// A description that wma wrote, with the address that another gives.
fn relocated(description: &str, new: &str) -> String {
    let place = |text: &'_ str| {
        let mut words = text.split([' ', '(', ')']);
        let found = words.find(|word| word.starts_with('/'))?;
        Some(found.strip_suffix('.').unwrap_or(found).to_owned())
    };
    match place(description).zip(place(new)) {
        Some((old, new)) => description.replacen(&old, &new, 1),
        None => description.to_owned(),
    }
}
