//! A new request that takes an old tool's arguments.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::Value;

use super::rows::gist;
use crate::compile::trim;
use crate::spec::{Param, Renaming, Tool, Verdict, placeholders};
use crate::store::{Original, Sample};
use crate::text::words::mentions;

/// A new tool under the old one's parameters.
pub struct Fitted {
    pub tool: Tool,
    /// The parameters that only a call can show to mean what they did.
    pub doubtful: Vec<String>,
    /// The choices of the options that only the new tool has.
    pub presets: Vec<Preset>,
    /// What a reviewer should know of the rows that it selects.
    pub note: Option<String>,
}

/// A parameter, and the value that it is always to have.
pub type Preset = (String, Value);

/// Fails with the reason if the two cannot take the same arguments.
pub fn fit(
    old: &Tool,
    samples: &[Sample],
    new: &Original,
    preset: Option<&Preset>,
) -> Result<Fitted, String> {
    let mut names = counterparts(old, samples, new);
    let (mut tool, mut presets) = (new.tool.clone(), Vec::new());
    for (name, param) in new
        .tool
        .params
        .iter()
        .filter(|(n, _)| !names.contains_key(*n))
    {
        if param.must_be_given() {
            return Err(format!("the site now needs `{name}` as well"));
        } else if trim::in_path(&tool, name) {
            tool.params[name].narrow.hidden = true;
        } else {
            let chosen = preset
                .filter(|(own, _)| own == name)
                .map(|(_, value)| value);
            trim::retire(&mut tool, name, chosen.or(param.default.as_ref()));
            let values = param.choices.iter().chain(&param.examples);
            let values = values.filter(|_| !searches(&new.tool, name));
            presets.extend(values.map(|value| (name.clone(), value.clone())));
        }
    }
    let matched: HashSet<String> = names.values().cloned().collect();
    let others = tool.params.keys().chain(tool.tokens.keys());
    for name in others.filter(|name| old.params.contains_key(*name)) {
        names.entry(name.clone()).or_insert(format!("site_{name}"));
    }
    tool.rename_values(&names);
    let mut doubtful = Vec::new();
    let mut params = IndexMap::new();
    for (name, param) in &old.params {
        let kept = match tool.params.get(name).filter(|_| matched.contains(name)) {
            Some(now) => rewired(param, now),
            None => carried(old, name, &mut tool)?,
        };
        let is_search = searches(old, name) && searches(&tool, name);
        if !is_search && key(old, name) != key(&tool, name) {
            doubtful.push(name.clone());
        }
        params.insert(name.clone(), kept);
    }
    let hidden = tool.params.into_iter();
    params.extend(hidden.filter(|(name, _)| !old.params.contains_key(name)));
    tool.params = params;
    Ok(Fitted {
        tool,
        doubtful,
        presets,
        note: None,
    })
}

/// Of the presets that give the earlier rows, the one that the site used to apply by itself. Others
/// give them by chance, as a sort by rating does while nothing is rated.
pub fn former_default<'a>(restoring: &[&'a Preset]) -> Option<&'a Preset> {
    let mut likely = restoring.to_vec();
    likely.retain(|(_, value)| restoring.len() == 1 || mentions(&gist(value), DEFAULTS));
    likely.pop().filter(|_| likely.is_empty())
}

/// For each new parameter, the old one that it most resembles.
fn counterparts(old: &Tool, samples: &[Sample], new: &Original) -> Renaming {
    let mut scored = Vec::new();
    for (name, was) in &old.params {
        let known = values(name, was, samples);
        for (other, now) in &new.tool.params {
            let signs = [
                (4, !known.is_disjoint(&values(other, now, &new.samples))),
                (
                    3,
                    key(old, name).is_some() && key(old, name) == key(&new.tool, other),
                ),
                (3, searches(old, name) && searches(&new.tool, other)),
                (2, name == other),
                (1, was.must_be_given() && now.must_be_given()),
            ];
            let score: usize = signs.iter().map(|(n, holds)| n * usize::from(*holds)).sum();
            scored.extend((score > 0).then_some((score, name, other)));
        }
    }
    scored.sort_by_key(|(score, ..)| std::cmp::Reverse(*score));
    let mut names = Renaming::new();
    for (_, name, other) in scored {
        if !names.contains_key(other) && !names.values().any(|taken| taken == name) {
            names.insert(other.clone(), name.clone());
        }
    }
    names
}

/// The old parameter, sent as the new one is.
fn rewired(was: &Param, now: &Param) -> Param {
    let sent = || now.examples.iter().chain(&now.choices).map(gist);
    let has_old_codes = match now.wire.is_empty() {
        true => was
            .wire
            .values()
            .any(|code| sent().any(|own| own == gist(code))),
        false => now
            .wire
            .iter()
            .all(|(label, code)| was.wire.get(label).is_none_or(|c| c == code)),
    };
    let mut wire = was.wire.clone();
    wire.retain(|_, _| has_old_codes);
    wire.extend(now.wire.clone());
    Param {
        wire,
        spans_segments: now.spans_segments,
        default: was
            .default
            .clone()
            .or(now.default.clone().filter(|_| now.kind == was.kind)),
        ..was.clone()
    }
}

/// Sends a parameter that the new capture did not meet as it was sent before, if the proof can
/// show that it still works, or never showed that it did.
fn carried(old: &Tool, name: &str, tool: &mut Tool) -> Result<Param, String> {
    let (param, slots) = (&old.params[name], old.slots());
    let was_unknown = param.proof != Verdict::Proved && old.is_same_tool(tool);
    let can_be_judged = old.proof.effects.contains_key(name) || was_unknown;
    let is_open = |value: &Value| placeholders(value.as_str().unwrap_or("")).next().is_some();
    let slot = old.slot_of(name).and_then(|at| slots.get_key_value(&at));
    let slot = slot.filter(|(at, _)| can_be_judged && !tool.slots().get(*at).is_some_and(is_open));
    match slot.is_some_and(|(at, value)| tool.set_slot(at, value.clone())) {
        true => Ok(param.clone()),
        false => Err(format!("the site's request has no place for `{name}`")),
    }
}

/// The values that a parameter is known to take, as labels and as codes. Flags say nothing.
fn values(name: &str, param: &Param, samples: &[Sample]) -> HashSet<String> {
    let sent = samples
        .iter()
        .filter_map(|sample| sample.arguments.get(name));
    let listed = param
        .examples
        .iter()
        .chain(&param.choices)
        .chain(&param.default);
    let labels = param.wire.keys().map(|label| label.to_lowercase());
    let values = sent.chain(listed).filter(|value| !value.is_boolean());
    values.map(gist).chain(labels).collect()
}

/// The site's own name for a parameter. A part of a path has none.
fn key(tool: &Tool, name: &str) -> Option<String> {
    let slot = tool.slot_of(name).filter(|_| !trim::in_path(tool, name))?;
    let mut parts = slot.rsplit('/');
    parts
        .find(|part| part.parse::<usize>().is_err())
        .map(str::to_owned)
}

fn searches(tool: &Tool, name: &str) -> bool {
    tool.proof.effects.get(name).is_some_and(|c| c.searches)
}

const DEFAULTS: &str = "all any default newest latest recent oldest date created id";
