//! The controls of a page that post its form back to turn to the next one.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One kind of control in a pager. It is used only where the page has it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Postback {
    /// The fields that it adds to the form. A control whose own differ only in their numbers is of
    /// the same kind, and its own are sent.
    pub sends: IndexMap<String, String>,
    /// The function that the control calls with those fields' values, in their order. Without one,
    /// it is a button, or its handler names the fields.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub script: Option<String>,
    /// Its label. Without one, its label is the page's number.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label: Option<String>,
}
