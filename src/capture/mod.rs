//! The ways to make a [`Recording`](crate::recording::Recording) of a site.

mod budget;
mod explore;
mod form_pages;
mod frontier;
pub mod har;
pub mod interactive;
pub mod login;
mod open_gate;
mod recorder;
mod retracing;
mod walker;

pub use explore::{DEFAULT_MAX_PAGES, Error, Options, Progress, Redone, explore, revisit};
pub use recorder::{Recorder, Tape, is_text};
pub use retracing::retrace;
