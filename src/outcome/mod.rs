//! What an agent is told beside a result, or in place of one.

pub mod failure;
pub mod note;
