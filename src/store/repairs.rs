//! Repairs that a refresh has proved and nobody has accepted yet.

use super::batch::Batch;
use super::refreshing::Shelf;
use super::{Error, Site};
use crate::spec::{Problem, Repair, Spec};

impl Site {
    /// The pending repairs that fit this spec as it is now. `before.name` names each one's tool.
    pub fn repairs(&self) -> Result<Vec<Repair>, Error> {
        let kept: Vec<Repair> = REPAIRS.read(self)?;
        Ok(kept.iter().filter_map(|r| r.rebased(&self.spec)).collect())
    }

    /// Replaces the pending repairs.
    pub fn keep_repairs(&self, repairs: &[Repair]) -> Result<(), Error> {
        REPAIRS.write(self, repairs)
    }

    pub(super) fn stage_repairs(&self, repairs: &[Repair], batch: &mut Batch) -> Result<(), Error> {
        REPAIRS.stage(self, repairs, batch)
    }

    /// Applies a repair, and approves its request if the tool is enabled. This saves nothing, and
    /// once the spec is saved the repair is no longer pending.
    pub fn accept(&mut self, repair: &Repair) -> Result<(), Problem> {
        let name = self.spec.repair(repair)?;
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

const REPAIRS: Shelf = Shelf("repairs");
