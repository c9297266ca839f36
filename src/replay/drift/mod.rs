//! Telling a site that has changed from one whose content has.

pub mod asked;
mod doubt;
pub mod expected;
pub mod fresh;
mod ignored;
pub mod judge;
mod login;
mod probe;
mod serving;
pub mod signs;
mod unproved;

#[cfg(test)]
mod tests;

pub use doubt::Called;
pub use judge::Fault;
pub use login::{Glimpse, is_denial};
pub use probe::{Checker, Probe};
pub use unproved::with_answer;
