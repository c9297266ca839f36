//! Keeping the replacements that wait for tools fit, when those tools change in other ways.

use super::{Problem, Repair, Spec, Tool, extend};

/// An edit that gives a tool or a part of it another name, or deletes the tool.
pub type Reshaping<'a> = &'a dyn Fn(&mut Spec) -> Result<(), Problem>;

impl Spec {
    /// What a tool of this spec is in the one that a [`Reshaping`] has made of it.
    pub fn counterpart<'a>(&self, name: &str, reshaped: &'a Self) -> Option<&'a Tool> {
        match self.tools.len() == reshaped.tools.len() {
            true => reshaped.tools.get(self.position(name).ok()?),
            false => reshaped.tool(name).ok(),
        }
    }

    /// The repairs that wait for this spec, for the one that `edit` has made of it. Each replacement
    /// has the edit too, if it can.
    pub fn carry(&self, waiting: &[Repair], reshaped: &Self, edit: Reshaping<'_>) -> Vec<Repair> {
        let waiting: Vec<Repair> = waiting.iter().filter_map(|one| one.rebased(self)).collect();
        let mut replaced = self.clone();
        for one in &waiting {
            if let Ok(at) = self.position(&one.before.name) {
                replaced.tools[at] = one.after.clone();
            }
        }
        // A replacement may lack the parameter, or have another of the new name.
        let _ = edit(&mut replaced);
        let carried = waiting.into_iter().filter_map(|one| {
            Some(Repair {
                before: self.counterpart(&one.before.name, reshaped)?.clone(),
                after: self.counterpart(&one.before.name, &replaced)?.clone(),
                ..one
            })
        });
        carried.collect()
    }
}

impl Repair {
    /// This replacement, for a tool that has taken another meanwhile. It would undo that one.
    pub fn overtaken(mut self, now: &Tool) -> Self {
        if !now.works_as(&self.before) {
            self.before = now.clone();
            self.notes.retain(|note| note != OVERTAKEN);
            self.notes.push(OVERTAKEN.to_owned());
        }
        self
    }

    /// As [`Self::overtaken`] for what a refresh has found. An update only adds, so it adds to the
    /// tool as it is now. None if it has nothing left to add.
    pub fn offered_again(self, now: &Tool) -> Option<Self> {
        if !self.is_update() || now.works_as(&self.before) {
            return Some(self.overtaken(now));
        }
        let mut after = now.clone();
        let gains = extend(&mut after, &self.before, &self.after);
        (!gains.is_empty()).then(|| Self {
            before: now.clone(),
            after,
            drift: String::new(),
            notes: vec![format!("The new capture adds {}.", gains.join(", "))],
        })
    }
}

const OVERTAKEN: &str = "It was made before the last change that was accepted, and would undo it.";
