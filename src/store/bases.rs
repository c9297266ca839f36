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

    /// The base, and the deleted tools that it lacks. A refresh brings none of these back.
    pub fn base_with_deleted(&self) -> Result<Vec<Original>, Error> {
        let mut base = self.base()?;
        for tool in DELETED.read::<Tool>(self)? {
            let known = base.iter().map(|one| &one.tool).chain(&self.spec.tools);
            if tool.origin_in(known).is_none() {
                let (trails, samples) = (Vec::new(), Vec::new());
                base.push(Original {
                    tool,
                    trails,
                    samples,
                });
            }
        }
        Ok(base)
    }

    pub(super) fn stage_deleted(&self, tools: &[Tool], batch: &mut Batch) -> Result<(), Error> {
        let mut all = [tools, &DELETED.read(self)?].concat();
        all.truncate(MOST_DELETED);
        DELETED.stage(self, &all, batch)
    }

    pub fn keep_base(&self, base: &[Original]) -> Result<(), Error> {
        BASES.write(self, base)
    }

    /// For a new site.
    pub(super) fn stage_base(&self, base: &[Original], batch: &mut Batch) -> Result<(), Error> {
        DELETED.stage::<Tool>(self, &[], batch)?;
        BASES.stage(self, base, batch)
    }
}

const BASES: Shelf = Shelf("bases");
const DELETED: Shelf = Shelf("deleted");
const MOST_DELETED: usize = 300;
