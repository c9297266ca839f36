//! What the compiler made of a site before anyone edited it: the base of a refresh's merge.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::batch::Batch;
use super::refreshing::Shelf;
use super::{Error, Site};
use crate::recording::Trail;
use crate::spec::Tool;

/// A tool as it was compiled, with the steps that it came from and what it returned.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Original {
    pub tool: Tool,
    pub trails: Vec<Trail>,
    pub samples: Vec<Sample>,
}

/// The beginning of what one call returned, with every field.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub arguments: Map<String, Value>,
    pub rows: Vec<Map<String, Value>>,
    /// Whether the answer went on beyond these rows.
    pub is_partial: bool,
}

impl Site {
    /// The newest first. Empty for a spec that was written by hand, or compiled elsewhere.
    pub fn base(&self) -> Result<Vec<Original>, Error> {
        BASES.read(self)
    }

    pub fn keep_base(&self, base: &[Original]) -> Result<(), Error> {
        BASES.write(self, base)
    }

    pub(super) fn stage_base(&self, base: &[Original], batch: &mut Batch) -> Result<(), Error> {
        BASES.stage(self, base, batch)
    }
}

const BASES: Shelf = Shelf("bases");
