//! Which tools are an agent's drafts, and the changes that it has proposed to the others.
//!
//! A proved draft may be called though it is off. So this is kept beside a site's grants, and not in
//! its spec.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Error, Site};
use crate::spec::{FORMAT_VERSION, Problem, Repair, Spec, Tool, Verdict};
use crate::text::digest::digest;

/// After a tool's name, it names the change that waits beside the tool.
pub const CHANGE: &str = ".draft";

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Drafts {
    /// For each draft's name, a digest of what it sends.
    tools: BTreeMap<String, String>,
    pub(super) changes: Vec<Repair>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kept {
    Draft,
    /// It waits beside the tool of its name, which is not a draft.
    Change,
    /// It changes nothing, or would replace one that is proved with one that is not.
    Not,
}

impl Drafts {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// The person has decided about this tool, so it is theirs.
    pub(super) fn release(&mut self, name: &str) {
        self.tools.remove(name);
    }

    pub(super) fn mark(&mut self, tool: &Tool) {
        self.tools.insert(tool.name.clone(), sent_by(tool));
    }

    /// Those of a backup, with the changes that have been proposed since.
    pub(super) fn restored(self, mut backup: Self) -> Self {
        let is_superseded = |old: &Repair| {
            let mut since = self.changes.iter();
            since.any(|new| new.before.name == old.before.name && new.before.works_as(&old.before))
        };
        backup.changes.retain(|old| !is_superseded(old));
        backup.changes.extend(self.changes);
        backup
    }
}

impl Site {
    /// Whether a tool is as an agent drafted it, and the person has not switched it on or off.
    pub fn is_draft(&self, tool: &Tool) -> bool {
        let is_change = |change: Repair| {
            let enabled = false;
            *tool
                == Tool {
                    enabled,
                    ..change.after
                }
        };
        !tool.enabled
            && (self.drafts.tools.get(&tool.name) == Some(&sent_by(tool))
                || self.change_of(&tool.name).is_some_and(is_change))
    }

    /// The changes that fit the spec as it is now.
    pub fn changes(&self) -> Vec<Repair> {
        super::repairs::fitting(&self.drafts.changes, &self.spec)
    }

    pub fn change_of(&self, name: &str) -> Option<Repair> {
        self.changes().into_iter().find(|c| c.before.name == name)
    }

    /// As [`Self::set_enabled`]. For the name of a change, it accepts the change and switches its
    /// tool on, or turns the change down.
    pub fn switch(&mut self, name: &str, enabled: bool) -> Result<(), Problem> {
        let changed = name.strip_suffix(CHANGE);
        let Some((name, change)) = changed.and_then(|name| Some((name, self.change_of(name)?)))
        else {
            return self.set_enabled(name, enabled);
        };
        self.dismiss_change(name);
        if enabled {
            self.accept(&change)?;
            self.set_enabled(name, true)?;
        }
        Ok(())
    }

    pub fn dismiss_change(&mut self, name: &str) {
        self.drafts.changes = self.changes();
        self.drafts.changes.retain(|one| one.before.name != name);
    }

    /// Checks, before a proof is spent on it, that a draft of this name could be kept.
    pub fn check_room_for_draft(&self, name: &str) -> Result<(), Problem> {
        let drafts = self.spec.tools.iter().filter(|tool| self.is_draft(tool));
        let names = drafts.map(|tool| tool.name.clone());
        let names = names.chain(self.changes().into_iter().map(|one| one.before.name));
        if names.filter(|own| own != name).count() < MOST {
            return Ok(());
        }
        let message = format!("A site has at most {MOST} drafts.");
        let fix = "Delete one, or have the user review them.";
        Err(Problem::new("name", message, fix))
    }

    /// Saves a draft in the site as it is on disk now, whatever else has been saved meanwhile.
    pub fn keep_draft(&self, mut tool: Tool) -> Result<Kept, Error> {
        tool.enabled = false;
        let mut kept = Kept::Not;
        self.edit_drafts(|site| {
            site.check_room_for_draft(&tool.name)?;
            kept = site.place(tool)?;
            Ok(())
        })?;
        Ok(kept)
    }

    /// Saves the tools of another spec that do something new as drafts, and returns their names.
    pub fn keep_compiled(&self, compiled: Spec) -> Result<(Self, Vec<String>), Error> {
        let mut names = Vec::new();
        let saved = self.edit_drafts(|site| {
            for dropped in &compiled.dropped {
                if site
                    .spec
                    .dropped
                    .iter()
                    .all(|own| own.request != dropped.request)
                {
                    site.spec.dropped.push(dropped.clone());
                }
            }
            site.spec.gaps.clone_from(&compiled.gaps);
            names = site.spec.adopt(compiled);
            site.take_as_drafts(&names);
            Ok(())
        })?;
        Ok((saved, names))
    }

    /// Makes drafts of these disabled tools, as far as there is room.
    pub fn take_as_drafts(&mut self, names: &[String]) {
        for name in names {
            let tool = self.spec.tool(name).ok().filter(|tool| !tool.enabled);
            if let Some(tool) = tool.filter(|_| self.check_room_for_draft(name).is_ok()) {
                self.drafts.tools.insert(name.clone(), sent_by(tool));
            }
        }
    }

    /// Saves the proofs of these tools, in those of the spec that still work as they do.
    pub fn keep_proofs(&self, proved: &[Tool]) -> Result<Self, Error> {
        self.edit_drafts(|site| {
            for tool in &mut site.spec.tools {
                let is_it = |one: &&Tool| one.name == tool.name && one.works_as(tool);
                let Some(proved) = proved.iter().find(is_it) else {
                    continue;
                };
                tool.proof = proved.proof.clone();
                for (own, tried) in tool.params.values_mut().zip(proved.params.values()) {
                    own.proof = tried.proof;
                }
            }
            Ok(())
        })
    }

    /// Deletes a draft, or the change that waits beside a tool.
    pub fn drop_draft(&self, name: &str) -> Result<(), Error> {
        let dropped = self.edit_drafts(|site| {
            if site.change_of(name).is_some() {
                site.dismiss_change(name);
                return Ok(());
            }
            if !site.is_draft(site.spec.tool(name)?) {
                let message = format!("{name} is no draft.");
                return Err(Problem::new(
                    "name",
                    message,
                    "Only the user deletes a tool.",
                ));
            }
            site.spec.tools.retain(|tool| tool.name != name);
            site.drafts.release(name);
            Ok(())
        });
        dropped.map(drop)
    }

    fn edit_drafts(
        &self,
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<Self, Error> {
        self.home.edit(&self.name(), |site| {
            // A proof quotes what the session was shown.
            site.is_private |= site.home.session_of(site).is_some_and(|file| file.exists());
            let before = site.spec.clone();
            change(site)?;
            if site.spec != before {
                site.spec.format_version = FORMAT_VERSION;
            }
            Ok(())
        })
    }

    fn place(&mut self, tool: Tool) -> Result<Kept, Problem> {
        let name = tool.name.clone();
        if self.invalid.iter().any(|own| own.name() == name) {
            let message = format!("The spec has an invalid tool named {name}.");
            return Err(Problem::new("name", message, "Choose another name."));
        }
        let is_worse = |earlier: &Tool| {
            earlier.proof.verdict == Verdict::Proved && tool.proof.verdict != Verdict::Proved
        };
        let at = self.spec.tools.iter().position(|own| own.name == name);
        let Some(before) = at.map(|at| self.spec.tools[at].clone()) else {
            self.drafts.tools.insert(name, sent_by(&tool));
            self.spec.tools.push(tool);
            return Ok(Kept::Draft);
        };
        if self.is_draft(&before) {
            if is_worse(&before) {
                return Ok(Kept::Not);
            }
            self.drafts.tools.insert(name, sent_by(&tool));
            self.spec.tools[at.unwrap_or_default()] = tool;
            return Ok(Kept::Draft);
        }
        if self
            .change_of(&name)
            .is_some_and(|one| is_worse(&one.after))
        {
            return Ok(Kept::Not);
        }
        let change = Repair {
            notes: Vec::new(),
            before,
            after: tool,
            drift: String::new(),
        };
        if let Some(why) = change.overreach(&self.spec.entry) {
            let message = format!("A draft cannot change {name}: {why}.");
            return Err(Problem::new("name", message, "Choose a new name."));
        }
        self.dismiss_change(&name);
        self.drafts.changes.push(change);
        Ok(Kept::Change)
    }
}

pub(super) fn sent_by(tool: &Tool) -> String {
    digest(&(
        tool.effect,
        &tool.request,
        &tool.via,
        &tool.tokens,
        &tool.steps,
    ))
}

const MOST: usize = 60;
