//! What a proof asked of the site, so that it can be made again without the site.

use serde::{Deserialize, Serialize};
use url::Url;

use super::Exchange;
use crate::outcome::failure::Code;

/// One request of a proof, with its redirects followed. It has the tool's own headers alone.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Probe {
    /// What else sets it apart: the browser and its steps, or the cookies that were withheld.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub manner: String,
    pub exchange: Exchange,
    /// Where its redirects ended, if it had any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub landed: Option<Url>,
    /// Why it failed, if it did.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Code>,
    /// How often it got this answer before it got another.
    pub times: usize,
}
