//! Telling a site that has changed from one whose content has.

mod doubt;
pub mod expected;
pub mod fresh;
pub mod judge;
mod probe;
mod serving;

#[cfg(test)]
mod tests;

pub use doubt::Called;
pub use judge::Fault;
pub use probe::{Checker, Probe};
