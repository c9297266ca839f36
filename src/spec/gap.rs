//! What a capture saw of a site and made no tool for.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::text::wording::clip;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Gap {
    pub lack: Lack,
    /// The address to begin at, from its path on.
    pub at: String,
    /// The word of the goal, the label of the control, or the reason.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub about: String,
}

/// The costliest comes first.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Lack {
    /// No tool is about a word of the goal.
    Goal,
    /// A page draws rows that no tool gives.
    Rows,
    /// A list's rows lead to records that no tool reads.
    Record,
    /// A list has a next page that its tool cannot get.
    NextPage,
    /// A tool needs an id that no tool gives.
    Supplier,
    /// A list has a box that is no argument of its tool.
    Search,
    /// The explorer was kept away, or did not get that far.
    Visit,
}

impl Gap {
    /// What is missing, and where to go for it.
    pub fn sentence(&self) -> String {
        let plain = |text: &str| clip(&text.replace(char::is_control, " "), LONGEST);
        let (at, about) = (plain(&self.at), plain(&self.about));
        match self.lack {
            Lack::Goal => format!("No tool is about {about:?}. Look for it from {at}"),
            Lack::Rows => format!("No tool gives the rows of {at}"),
            Lack::Record => format!("No tool opens a row, such as {at}"),
            Lack::NextPage => format!("No tool gets the next page of {at}"),
            Lack::Supplier => format!("No tool lists the ids of pages such as {at}"),
            Lack::Search => format!("No argument fills the box {about:?} of {at}"),
            Lack::Visit => format!("Not seen: {about}, such as {at}"),
        }
    }
}

const LONGEST: usize = 80;
