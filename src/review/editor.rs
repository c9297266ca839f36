//! A site being edited: what was loaded, and the edits made since. Only `save` touches the disk.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use super::edit::pending;
use super::seen::Seen;
use super::{Edit, ToolView};
use crate::recording::Recording;
use crate::spec::{Problem, Repair, Tool};
use crate::store::{self, Health, Site, Spell, leave_needed};
use crate::text::digest::digest;
use crate::text::wording::{LONGEST_WORD, clip, suggest};

pub struct Editor {
    loaded: Site,
    /// `loaded` with `edits` made.
    site: Site,
    edits: Vec<Made>,
    /// A refresh's, as they were loaded.
    loaded_repairs: Vec<Repair>,
    /// The same, as the edits have left them.
    repairs: Vec<Repair>,
    health: Health,
    recording: Option<Recording>,
    /// What the recording shows of each tool, by a digest of how it asks and reads.
    seen: Mutex<HashMap<String, Arc<Seen>>>,
}

/// An edit, and what the person had before them when they made it.
struct Made {
    edit: Edit,
    /// The request that it approved, or the change that it decided about.
    approved: Option<String>,
    deleted: Option<Tool>,
}

impl Editor {
    pub fn new(site: Site) -> Self {
        let recording = site
            .registered_id()
            .and_then(|id| site.home.saved_recording(id));
        let repairs = site.repairs().unwrap_or_default();
        Self {
            loaded_repairs: repairs.clone(),
            repairs,
            health: site.health(),
            loaded: site.clone(),
            site,
            edits: Vec::new(),
            recording,
            seen: Mutex::default(),
        }
    }

    /// The site with the edits made.
    pub fn site(&self) -> &Site {
        &self.site
    }

    /// The capture that the site was compiled from, if it is here.
    pub fn recording(&self) -> Option<&Recording> {
        self.recording.as_ref()
    }

    /// All that there is to show of a tool.
    pub fn view(&self, name: &str) -> Result<ToolView, Problem> {
        let tool = self.site.spec.tool(name)?;
        Ok(ToolView::of(self, tool, &self.seen(tool)))
    }

    /// The repair that `wma refresh` has left for a tool, until it is accepted.
    pub fn repair(&self, tool: &Tool) -> Option<Repair> {
        pending(&self.repairs, &self.site, &tool.name)
    }

    /// What the last check found of a tool as it is now.
    pub fn health(&self, tool: &Tool) -> Option<&Spell> {
        self.health.latest(tool)
    }

    /// Takes in what a try has added to the history.
    pub fn reread_health(&mut self) {
        self.health = self.site.health();
    }

    /// Whether the tool differs from the one that was loaded.
    pub fn is_edited(&self, tool: &Tool) -> bool {
        !self.loaded.spec.tools.contains(tool)
            || self.loaded.permit(tool).is_ok() != self.site.permit(tool).is_ok()
            || self.loaded.is_draft(tool) != self.site.is_draft(tool)
            || self.loaded.change_of(&tool.name).is_some()
                != self.site.change_of(&tool.name).is_some()
    }

    /// Whether saving would change anything.
    pub fn is_dirty(&self) -> bool {
        !self.site.is_like(&self.loaded)
    }

    /// Whether the spec or its grants have changed on disk since they were loaded.
    pub fn is_outdated(&self) -> Result<bool, store::Error> {
        let (old, new) = (&self.loaded, self.loaded.reopen()?);
        Ok(!old.is_like(&new) || (&old.local, &old.session) != (&new.local, &new.session))
    }

    /// The unsaved edits, oldest first.
    pub fn edits(&self) -> impl ExactSizeIterator<Item = &Edit> {
        self.edits.iter().map(|made| &made.edit)
    }

    /// Whether an edit would be taken. It is quick enough to ask at every key.
    pub fn check(&self, edit: &Edit) -> Result<(), Problem> {
        self.with(edit).map(drop)
    }

    /// Makes an edit, or changes nothing.
    pub fn apply(&mut self, edit: Edit) -> Result<(), Problem> {
        let (site, repairs) = self.with(&edit)?;
        if !site.is_like(&self.site) {
            let approved = self.approved_by(&edit);
            let is_deleted = |_: &&Tool| matches!(edit, Edit::Delete { .. });
            let deleted = self
                .site
                .spec
                .tool(edit.tool())
                .ok()
                .filter(is_deleted)
                .cloned();
            self.edits.push(Made {
                edit,
                approved,
                deleted,
            });
            (self.site, self.repairs) = (site, repairs);
        }
        Ok(())
    }

    /// Takes back the last unsaved edit, and returns it.
    pub fn undo(&mut self) -> Option<Edit> {
        let undone = self.edits.pop()?;
        (self.site, self.repairs) = (self.loaded.clone(), self.loaded_repairs.clone());
        for made in &self.edits {
            let again = made.edit.make(&mut self.site, &mut self.repairs);
            again.expect("it was made on this same site before");
        }
        Some(undone.edit)
    }

    /// Writes the spec and its grants. After an error, such as [`store::Error::Changed`], the file
    /// is as it was and the edits are still here.
    pub fn save(&mut self) -> Result<(), store::Error> {
        let mut carried: Vec<Repair> = (self.site.spec.tools.iter())
            .filter_map(|tool| self.repair(tool))
            .collect();
        carried.retain(|one| {
            pending(&self.loaded_repairs, &self.site, &one.before.name).as_ref() != Some(one)
        });
        let deleted = self.edits.iter().filter_map(|made| made.deleted.clone());
        let kept = (&carried[..], &deleted.collect::<Vec<_>>()[..]);
        let backup = self.edits().find_map(Edit::backup);
        let saved = self.loaded.save_review(backup, kept, |site| {
            let mut repairs = self.loaded_repairs.clone();
            self.edits()
                .try_for_each(|edit| edit.make(site, &mut repairs))
        })?;
        self.loaded_repairs.clone_from(&self.repairs);
        (self.loaded, self.site) = (saved.clone(), saved);
        self.edits.clear();
        Ok(())
    }

    /// Reads the file again and makes the unsaved edits on it. Returns a sentence for each that
    /// no longer fits, and is dropped.
    pub fn reload(&mut self) -> Result<Vec<String>, store::Error> {
        Ok(self.make_again_on(self.loaded.reopen()?))
    }

    /// Takes in the repairs of a later refresh, and leaves the spec as it was loaded. Returns
    /// what [`Self::reload`] does.
    pub fn reread_repairs(&mut self) -> Vec<String> {
        match self.loaded.repairs() {
            Ok(now) if now != self.loaded_repairs => self.make_again_on(self.loaded.clone()),
            _ => Vec::new(),
        }
    }

    fn make_again_on(&mut self, site: Site) -> Vec<String> {
        let mut dropped = Vec::new();
        let old = std::mem::replace(self, Self::new(site));
        let is_on = |site: &Site, name: &str| site.spec.tool(name).is_ok_and(|tool| tool.enabled);
        // By their names as the edits rename them.
        let was_on = old.loaded.spec.tools.iter().filter(|tool| tool.enabled);
        let mut switched_off: Vec<String> = was_on.map(|tool| tool.name.clone()).collect();
        switched_off.retain(|name| !is_on(&self.loaded, name));
        for Made { edit, approved, .. } in old.edits {
            let summary = edit.summary();
            let is_switched_off = switched_off.iter().any(|name| name == edit.tool());
            if let (Edit::Rename { name, .. }, true) = (&edit, is_switched_off) {
                switched_off.push(name.clone());
            }
            if is_switched_off && matches!(edit, Edit::Enable { .. }) {
                dropped.push(format!(
                    "Could not {summary}: It was switched off in the file."
                ));
            } else if self
                .approved_by(&edit)
                .is_some_and(|now| Some(now) != approved)
            {
                let why = match edit {
                    Edit::AcceptChange { .. } | Edit::DismissChange { .. } => {
                        "It is another change now."
                    }
                    _ => "Its request has changed.",
                };
                dropped.push(format!("Could not {summary}: {why}"));
            } else if let Err(problem) = self.apply(edit) {
                dropped.push(format!("Could not {summary}: {}", problem.message));
            }
        }
        dropped
    }

    fn with(&self, edit: &Edit) -> Result<(Site, Vec<Repair>), Problem> {
        if let Edit::Field { tool, field, .. } | Edit::RenameField { tool, field, .. } = edit {
            self.check_field(tool, field, edit)?;
        }
        let (mut site, mut repairs) = (self.site.clone(), self.repairs.clone());
        edit.make(&mut site, &mut repairs)?;
        site.spec.validate()?;
        Ok((site, repairs))
    }

    fn approved_by(&self, edit: &Edit) -> Option<String> {
        let tool = self.site.spec.tool(edit.tool()).ok()?;
        match edit {
            Edit::Enable { .. } => leave_needed(tool),
            Edit::Repair { .. } => {
                let after = self.repair(tool)?.after;
                Some(digest(&(
                    after.request,
                    after.via,
                    after.tokens,
                    after.steps,
                )))
            }
            Edit::AcceptChange { .. } | Edit::DismissChange { .. } => {
                Some(digest(&self.site.change_of(&tool.name)?.after))
            }
            _ => None,
        }
    }

    /// The recording may show fields that the spec does not name.
    fn check_field(&self, tool: &str, name: &str, edit: &Edit) -> Result<(), Problem> {
        let fields = self.view(tool)?.fields;
        if fields.iter().all(|field| field.name != name) {
            let message = format!("{tool} has no field `{}`.", clip(name, LONGEST_WORD));
            let fix = suggest(name, fields.iter().map(|field| field.name.as_str()));
            return Err(Problem::new("field", message, fix));
        }
        let mut others = fields.iter().filter(|field| field.name != name);
        match edit {
            Edit::Field {
                returned: false, ..
            } if !others.any(|field| field.returned) => {
                let message = "A result needs at least one field.";
                Err(Problem::new("field", message, "Choose another first."))
            }
            Edit::RenameField { name, .. } if others.any(|field| field.name == *name) => {
                Err(Problem::taken_field(tool, name))
            }
            _ => Ok(()),
        }
    }

    fn seen(&self, tool: &Tool) -> Arc<Seen> {
        let Some(recording) = &self.recording else {
            return Arc::default();
        };
        let mut reading = tool.result.clone();
        reading.extra.clear();
        reading.fields.values_mut().for_each(|f| f.extra = false);
        let key = digest(&(&tool.request, &tool.via, reading));
        let mut known = self.seen.lock().unwrap_or_else(PoisonError::into_inner);
        let seen = known.entry(key);
        seen.or_insert_with(|| Arc::new(Seen::of(tool, recording)))
            .clone()
    }
}
