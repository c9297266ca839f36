//! How a recorded step or a tool names an element of a page.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// An element, described twice so that it can still be found when one description stops matching.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    /// Its ARIA role, such as `searchbox` or `button`.
    pub role: String,
    /// The name that a person sees: its label, text or placeholder. May be empty.
    pub name: String,
    /// A CSS selector for it, used when role and name do not single it out.
    pub css: String,
}
