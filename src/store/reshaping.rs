//! Renaming and deleting, with what `WMA_HOME` holds of the tool: its approval, that it is a draft,
//! and the change that waits for it.

use super::Site;
use super::drafts::sent_by;
use crate::spec::{Problem, Reshaping};

impl Site {
    /// Makes an edit of the tool of this name. A tool that could be called still can, and no other.
    /// After a refusal, the site may be half changed.
    pub fn reshape(&mut self, name: &str, edit: Reshaping<'_>) -> Result<(), Problem> {
        let (old, mut new) = (self.spec.clone(), self.spec.clone());
        let tool = old.tool(name)?;
        edit(&mut new)?;
        if new == old {
            return Ok(());
        }
        let now = old.counterpart(name, &new);
        let (was_draft, was_permitted) = (self.is_draft(tool), self.permit(tool).is_ok());
        // What a call was seen to do is kept by the request's text, which holds the names.
        let is_cleared = |now| self.doubt(tool).is_some() && self.doubt(now).is_none();
        if !was_permitted && now.is_some_and(is_cleared) {
            let message = format!("{name} may write, and a new name would hide that.");
            return Err(Problem::new(
                "name",
                message,
                "Enable it first, or delete it.",
            ));
        }
        let changes = old.carry(&self.changes(), &new, edit);
        let sends_the_same = now.is_some_and(|now| sent_by(now) == sent_by(tool));
        if !sends_the_same {
            self.set_enabled(name, false)?;
        }
        self.spec = new.clone();
        self.drafts.release(name);
        self.drafts.changes = changes;
        match now {
            Some(now) if was_draft => self.drafts.mark(now),
            Some(now) if now.enabled && was_permitted && !sends_the_same => {
                self.set_enabled(&now.name, true)?;
            }
            _ => {}
        }
        Ok(())
    }
}
