//! No filter or ended session hides in an answer.
