//! Questions with a yes or a no, asked only at a terminal.

use std::io::{IsTerminal, Write, stderr, stdin};

use super::{Error, output};
use crate::secrets::redact;

/// None when there is nobody to ask. Anything but a yes is a no.
pub fn ask(question: &str) -> Option<bool> {
    if !stdin().is_terminal() || !stderr().is_terminal() {
        return None;
    }
    let question = output::visible(&redact(question).to_string());
    let _ = write!(stderr(), "{question} [y/N] ");
    let mut answer = String::new();
    let _ = stdin().read_line(&mut answer);
    Some(matches!(&*answer.trim().to_lowercase(), "y" | "yes"))
}

pub fn declined() -> Error {
    Error::new("declined", "Nothing was changed.", "Answer y to go on.")
}
