//! The ways to make a [`Recording`](crate::recording::Recording) of a site.

mod budget;
mod errands;
mod explore;
mod frontier;
pub mod har;
pub mod interactive;
pub mod login;
mod passage;
mod recorder;
mod retracing;
mod walker;

pub use explore::{DEFAULT_MAX_PAGES, Error, Options, Progress, Redone, explore, revisit};
pub use recorder::{Recorder, Tape, is_text};
pub use retracing::retrace;
