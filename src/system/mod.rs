//! What differs from one operating system's terminal to another's.

pub mod shell;
pub mod signals;
