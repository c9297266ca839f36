//! Keeps secrets out of what wma saves and shows.

mod judge;
mod names;
mod placeholder;
mod scan;
mod scrub;
mod spellings;
#[cfg(test)]
mod tests;
mod texts;

pub use placeholder::{holds_placeholder, is_placeholder};
pub use scrub::{Visitor, scrub};
