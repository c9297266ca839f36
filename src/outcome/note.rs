//! What is doubtful about a result, in the form that an agent reads.

use serde::{Deserialize, Serialize};

/// A doubt that wma cannot put right. A healthy call has none.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    pub code: NoteCode,
    pub message: String,
}

impl Note {
    pub fn new(code: NoteCode, message: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
        }
    }
}

/// Scripts match on these names, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum NoteCode {
    /// The site has rows that this listing does not give.
    Partial,
    /// Something other than the arguments narrows the rows.
    Filtered,
    /// The rows contradict an argument.
    ArgumentIgnored,
    /// The tool was made in a session, and this is what a visitor sees.
    AnonymousView,
    /// Rows moved between two pages, so some may be missing or repeated.
    ChangedWhilePaging,
    /// A question's order is that of text, and the values look like amounts or dates.
    SortedAsText,
}
