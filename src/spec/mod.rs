//! The spec: the one file that describes a site's tools.

mod clauses;
pub mod codec;
mod edit;
mod gap;
mod input;
mod merge;
mod narrow;
mod output;
mod paging;
mod parse;
mod placeholders;
mod postback;
mod print;
mod proof;
mod reading;
mod renaming;
mod repair;
mod sameness;
mod slots;
mod steps;
pub mod target;
mod templates;
mod types;
mod validate;
mod validate_request;
mod validate_steps;
mod waiting;

#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;

pub use clauses::{Tangled, clauses, without_clauses};
pub use codec::Layer;
pub use edit::one_line;
pub use gap::{Gap, Lack};
pub use input::{ALL_FIELDS, CONTAINS, DRY_RUN, FIELDS, REQUEST_ID, START_PAGE};
pub use merge::{Fate, Gain, Merged, Standing, extend, merge};
pub use narrow::{Narrowing, split_list};
pub use output::envelope_schema;
pub use paging::*;
pub use parse::Problem;
pub use placeholders::*;
pub use postback::Postback;
pub use print::pretty;
pub use proof::*;
pub use reading::*;
pub use repair::Repair;
pub use slots::Renaming;
pub use steps::{ID, LABEL, LookUp, MAX_STEPS, MAX_TRIES, Step, Wait};
pub use types::*;
pub use validate::{MAX_ID, check_id};
pub use validate_request::steers_a_request;
pub use waiting::Reshaping;
