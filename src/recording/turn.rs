//! What came of each of the explorer's choices, so that they can be made again without the site.

use std::ops::Not;

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// How many steps had been taken.
    pub steps: usize,
    /// The step that had left the page as it was.
    pub at: Option<usize>,
    /// The gaps had just been listed.
    #[serde(skip_serializing_if = "Not::not")]
    pub follows_review: bool,
    /// The step whose page offered what was chosen.
    pub from: usize,
    /// The steps that showed its effect.
    pub saw: Vec<usize>,
    /// It could not be done.
    #[serde(skip_serializing_if = "Not::not")]
    pub is_missed: bool,
    /// Its word was not typed.
    #[serde(skip_serializing_if = "Not::not")]
    pub kept_word: bool,
    /// It showed signs of a write.
    #[serde(skip_serializing_if = "Not::not")]
    pub wrote: bool,
}
