//! Reads a secret from a terminal without showing it, or from the next line of stdin.

use std::io::{BufRead, IsTerminal, Read, stdin};

use super::Error;

/// `what` completes "The ...", and `longest` is in bytes.
pub fn read(what: &str, longest: u64) -> Result<String, Error> {
    let read = if stdin().is_terminal() {
        rpassword::prompt_password(format!("The {what}: "))
    } else {
        let mut line = String::new();
        stdin()
            .lock()
            .take(longest + 2)
            .read_line(&mut line)
            .map(|_| line)
    };
    let wrong = |fault: &str| {
        let suggestion = format!("Give the {what} alone on a line of stdin.");
        Err(Error::usage(format!("The {what} {fault}."), suggestion))
    };
    let Ok(line) = read else {
        return wrong("could not be read as UTF-8 text");
    };
    let text = line
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n']);
    fault(text, longest).map_or_else(|| Ok(text.to_owned()), |fault| wrong(&fault))
}

/// Why a text cannot be a secret, in words that complete "The password ...".
pub fn fault(text: &str, longest: u64) -> Option<String> {
    match text {
        "" => Some("is empty".to_owned()),
        text if text.len() as u64 > longest => Some(format!(
            "is over {},{:03} bytes",
            longest / 1000,
            longest % 1000
        )),
        text if text.contains(char::is_control) => Some("holds a control character".to_owned()),
        _ => None,
    }
}
