//! Repairs that a refresh has proved and nobody has accepted yet.

use std::collections::HashSet;

use super::batch::Batch;
use super::refreshing::Shelf;
use super::{Error, Site};
use crate::spec::{Problem, Repair, Spec};

impl Site {
    /// The pending repairs that fit this spec as it is now. `before.name` names each one's tool.
    pub fn repairs(&self) -> Result<Vec<Repair>, Error> {
        let kept: Vec<Repair> = REPAIRS.read(self)?;
        Ok(fitting(&kept, &self.spec))
    }

    /// Replaces the pending repairs.
    pub fn keep_repairs(&self, repairs: &[Repair]) -> Result<(), Error> {
        REPAIRS.write(self, repairs)
    }

    pub(super) fn stage_repairs(&self, repairs: &[Repair], batch: &mut Batch) -> Result<(), Error> {
        REPAIRS.stage(self, repairs, batch)
    }

    /// Applies a repair, and approves its request if the tool is enabled. This saves nothing, and
    /// once the spec is saved the repair is no longer pending. An agent's change of the tool still is.
    pub fn accept(&mut self, repair: &Repair) -> Result<(), Problem> {
        let changes = self.changes();
        let name = self.spec.repair(repair)?;
        if let Some(change) = changes.into_iter().find(|one| one.before.name == name) {
            let change = change.overtaken(self.spec.tool(&name)?);
            self.dismiss_change(&name);
            self.drafts.changes.push(change);
        }
        self.set_enabled(&name, self.spec.tool(&name)?.enabled)
    }

    /// Takes a merged spec, and then repairs.
    pub fn take_refreshed(&mut self, merged: Spec, repairs: &[Repair]) -> Result<(), Problem> {
        self.spec = merged;
        // A site that has been granted a session since its capture has now been seen logged in.
        self.is_private |= self.home.session_of(self).is_some_and(|file| file.exists());
        repairs.iter().try_for_each(|repair| self.accept(repair))
    }
}

/// For each tool, the first of these that fits it.
pub(super) fn fitting(kept: &[Repair], spec: &Spec) -> Vec<Repair> {
    let mut names = HashSet::new();
    let fitting = kept.iter().filter_map(|one| one.rebased(spec));
    fitting
        .filter(|one| names.insert(one.before.name.clone()))
        .collect()
}

const REPAIRS: Shelf = Shelf("repairs");
