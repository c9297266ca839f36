//! The three-way merge of a new capture into a spec that a person has edited. Pure.
//!
//! `base` is what the compiler made before, `ours` is the spec, and `theirs` is the new capture.
//! Whatever differs between `base` and `ours` is a person's choice, and stays. An enabled tool has
//! been reviewed, so what it could gain is only offered.

mod extend;
pub use extend::extend;
#[cfg(test)]
mod tests;

use std::collections::HashMap;

use super::sameness::IDENTICAL;
use super::{Effect, Spec, Tool, Verdict};

/// What a check showed of one of `ours`, unless it passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// Its proof could not be replayed, or showed nothing.
    Unchecked,
    Drifted,
    /// The index in `theirs` of the tool that its repair was made from.
    Repaired(usize),
}

impl Standing {
    pub fn has_failed(self) -> bool {
        self != Self::Unchecked
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Merged {
    pub spec: Spec,
    /// `base`, with what its tools have gained.
    pub base: Vec<Tool>,
    /// For each of `theirs`.
    pub fates: Vec<Fate>,
    pub gains: Vec<Gain>,
}

/// What one of `ours` has from the new capture.
#[derive(Debug, Clone, PartialEq)]
pub struct Gain {
    /// With all of it. An enabled tool is in the spec without it.
    pub tool: Tool,
    /// In phrases such as "the option craft".
    pub what: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Fate {
    /// It is in the spec under this name, disabled.
    Added(String),
    /// It is the tool of this name, whose original has this index in `base`.
    Known(String, Option<usize>),
    /// It has taken the place of the disabled tool of this name.
    Replaces(String),
    /// It failed its proof, or a person had deleted it.
    Left,
}

pub fn merge(
    base: &[Tool],
    ours: &Spec,
    theirs: &[Tool],
    standings: &HashMap<String, Standing>,
) -> Merged {
    let origins: Vec<Option<usize>> = ours
        .tools
        .iter()
        .map(|t| t.origin_in(base.iter()))
        .collect();
    let sides = Sides {
        base,
        ours,
        origins: &origins,
        standings,
    };
    let mut merged = Merged {
        spec: ours.clone(),
        base: base.to_vec(),
        fates: Vec::new(),
        gains: Vec::new(),
    };
    if theirs.iter().any(|tool| !tool.steps.is_empty()) {
        merged.spec.format_version = super::FORMAT_VERSION;
    }
    // A new tool holds its place at once, so that no other takes its name.
    for (index, tool) in theirs.iter().enumerate() {
        let fate = sides.fate(index, tool, &merged.spec);
        if let Fate::Added(name) = &fate {
            let name = name.clone();
            merged.spec.tools.push(Tool {
                name,
                ..tool.clone()
            });
        }
        merged.fates.push(fate);
    }
    merged.spec.tools.truncate(ours.tools.len());
    for (tool, fate) in named_as_ours(ours, theirs, &merged.fates).zip(merged.fates.clone()) {
        match fate {
            Fate::Added(name) => merged.spec.tools.push(Tool {
                name,
                enabled: false,
                ..tool
            }),
            Fate::Known(name, Some(origin)) => match standings.get(&name) {
                Some(Standing::Unchecked) => merged.take_proof(&name, &base[origin], tool),
                Some(_) => {}
                None => merged.take_gains(&name, origin, &base[origin], &tool),
            },
            Fate::Replaces(name) => merged.replace(&name, &sides, tool),
            Fate::Known(..) | Fate::Left => {}
        }
    }
    merged
}

struct Sides<'a> {
    base: &'a [Tool],
    ours: &'a Spec,
    /// For each of `ours`, the index of its original.
    origins: &'a [Option<usize>],
    standings: &'a HashMap<String, Standing>,
}

impl Sides<'_> {
    fn fate(&self, index: usize, new: &Tool, so_far: &Spec) -> Fate {
        let mut pairs = self.ours.tools.iter().zip(self.origins);
        let repairs =
            |tool: &Tool| self.standings.get(&tool.name) == Some(&Standing::Repaired(index));
        if let Some((tool, _)) = pairs.find(|(tool, _)| repairs(tool)) {
            return Fate::Known(tool.name.clone(), None);
        }
        if new.proof.verdict == Verdict::Failed {
            return Fate::Left;
        }
        // What a drifted tool has become is the way out, where no repair could be made of it.
        let mut drifted = self.ours.tools.iter().filter(|t| self.is_drifted(t));
        let is_successor = drifted.any(|tool| tool.is_same_tool(new));
        let is_it = |old: &Tool| match is_successor {
            true => old.closeness(new) == IDENTICAL && old.proof.fields == new.proof.fields,
            false => old.is_same_tool(new),
        };
        let pairs = self.ours.tools.iter().zip(self.origins).rev();
        let known = pairs.filter(|(tool, origin)| {
            (!self.is_drifted(tool) && tool.is_same_tool(new))
                || is_it(tool)
                || origin.is_some_and(|at| is_it(&self.base[at]))
        });
        match known.max_by_key(|(tool, _)| tool.closeness(new)) {
            Some((tool, Some(at))) if gives_way(tool, &self.base[*at], new) => {
                Fate::Replaces(tool.name.clone())
            }
            Some((tool, origin)) => Fate::Known(tool.name.clone(), *origin),
            None if self.base.iter().any(is_it) => Fate::Left,
            None if so_far.tool(&new.name).is_ok() => Fate::Added(so_far.free_name(&new.name)),
            None => Fate::Added(new.name.clone()),
        }
    }

    fn is_drifted(&self, tool: &Tool) -> bool {
        self.standings.get(&tool.name) == Some(&Standing::Drifted)
    }
}

impl Merged {
    fn take_gains(&mut self, name: &str, origin: usize, original: &Tool, new: &Tool) {
        let what = self.change(name, |tool| extend::extend(tool, original, new));
        // What is in the base and not in the spec counts as deleted, and is not offered again.
        if what.is_empty() || self.spec.tool(name).is_ok_and(|tool| !tool.enabled) {
            extend::extend(&mut self.base[origin], original, new);
        }
    }

    /// The records that a proof asked for may be gone, and an imported tool had no proof.
    fn take_proof(&mut self, name: &str, original: &Tool, new: Tool) {
        self.change(name, |tool| {
            let is_better = new.proof.verdict == Verdict::Proved && tool.proof != new.proof;
            if !is_better || !tool.works_as(&new) {
                return Vec::new();
            }
            for (name, param) in &mut tool.params {
                if original
                    .params
                    .get(name)
                    .is_some_and(|was| was.examples == param.examples)
                {
                    param.examples.clone_from(&new.params[name].examples);
                }
            }
            tool.proof = new.proof;
            vec!["a new proof".to_owned()]
        });
    }

    /// Notes what a change gives a tool, and makes it unless the tool is enabled.
    fn change(&mut self, name: &str, change: impl FnOnce(&mut Tool) -> Vec<String>) -> Vec<String> {
        let Some(own) = self.spec.tools.iter_mut().find(|tool| tool.name == name) else {
            return Vec::new();
        };
        let earlier = self.gains.iter().position(|gain| gain.tool.name == name);
        let mut gain = match earlier {
            Some(at) => self.gains.remove(at),
            None => Gain {
                tool: own.clone(),
                what: Vec::new(),
            },
        };
        gain.what.extend(change(&mut gain.tool));
        let what = gain.what.clone();
        if !what.is_empty() {
            if !own.enabled {
                own.clone_from(&gain.tool);
            }
            self.gains.push(gain);
        }
        what
    }

    fn replace(&mut self, name: &str, sides: &Sides<'_>, new: Tool) {
        let Some(at) = self.spec.tools.iter().position(|tool| tool.name == name) else {
            return;
        };
        let original = sides.origins[at].map(|origin| &sides.base[origin].description);
        self.change(name, |tool| {
            let description = match original == Some(&tool.description) {
                true => new.description.clone(),
                false => tool.description.clone(),
            };
            *tool = Tool {
                name: name.to_owned(),
                description,
                enabled: false,
                ..new
            };
            vec!["the request that the site makes now".to_owned()]
        });
    }
}

/// Whether a tool that nobody uses or has shaped, and that no proof vouches for, has a better one.
fn gives_way(tool: &Tool, original: &Tool, new: &Tool) -> bool {
    let is_untouched = !tool.enabled
        && tool.works_as(original)
        && (&tool.params, &tool.result) == (&original.params, &original.result);
    let is_better = match tool.effect {
        Effect::Read => tool.proof.verdict == Verdict::Failed,
        Effect::Write => !tool.works_as(new),
    };
    is_untouched && is_better
}

/// `theirs`, with descriptions that call other tools by the names that those have in the spec.
fn named_as_ours(
    ours: &Spec,
    theirs: &[Tool],
    fates: &[Fate],
) -> impl Iterator<Item = Tool> + use<> {
    let mut scratch = Spec {
        tools: theirs.to_vec(),
        ..ours.clone()
    };
    let names = fates.iter().zip(theirs).map(|(fate, tool)| match fate {
        Fate::Added(name) | Fate::Known(name, _) | Fate::Replaces(name) => name,
        Fate::Left => &tool.name,
    });
    // By way of names that none has, since two tools may be trading theirs.
    let passing = |index: usize| format!("wma_passing_{index}");
    for (index, tool) in theirs.iter().enumerate() {
        let _ = scratch.rename(&tool.name, &passing(index));
    }
    for (index, name) in names.enumerate() {
        let _ = scratch.rename(&passing(index), name);
        scratch.tools[index].name = passing(index);
    }
    scratch.tools.into_iter()
}
