//! Everything that wma prints goes through here, so that it holds no secret and cannot steer
//! the terminal.
//!
//! A closed stream is not an error: its reader has all that it wanted.

use std::io::{IsTerminal, Write, stderr, stdout};

use serde::Serialize;

use crate::secrets::{Redacted, redact};
use crate::spec::pretty;
pub use crate::text::wording::visible;

/// One line of a report, on stdout.
pub fn line(text: impl AsRef<str>) {
    write_line(stdout(), &redact(text.as_ref()));
}

/// One line of progress or warning, on stderr.
pub fn note(text: impl AsRef<str>) {
    write_line(stderr(), &redact(text.as_ref()));
}

/// One JSON document on stdout: indented for a person, and on one line for a program.
pub fn json(value: &impl Serialize) {
    let text = match is_terminal() {
        true => pretty(value),
        false => serde_json::json!(value).to_string(),
    };
    text.lines().for_each(line);
}

fn write_line(mut stream: impl Write, text: &Redacted) {
    let _ = writeln!(stream, "{}", visible(&text.to_string()));
}

pub fn is_terminal() -> bool {
    stdout().is_terminal()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escaping_leaves_json_meaning_the_same() {
        let text = "é\u{1b}\u{7f}\u{9b}\u{202e}\u{e0041}\\\u{85}";
        let shown = visible(&serde_json::json!(text).to_string());
        assert_eq!(shown, r#""é\u001b\u007f\u009b\u202e\udb40\udc41\\\u0085""#);
        assert_eq!(serde_json::from_str::<String>(&shown).unwrap(), text);
    }
}
