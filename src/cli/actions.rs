//! `--allow-action`: kinds of action that the user lets a browser take.

use crate::policy::{ActionKind, AllowedActions};

#[derive(clap::Args, Clone, Default)]
pub struct AllowAction {
    /// Let the browser take this kind of action (repeatable)
    #[arg(long = "allow-action", value_name = "KIND", value_delimiter = ',')]
    kinds: Vec<ActionKind>,
}

impl AllowAction {
    pub fn allowed(&self) -> AllowedActions {
        AllowedActions(self.kinds.clone())
    }
}
