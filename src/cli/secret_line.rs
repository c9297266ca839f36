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
    match line
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
    {
        "" => wrong("is empty"),
        text if text.len() as u64 > longest => wrong(&format!(
            "is over {},{:03} bytes",
            longest / 1000,
            longest % 1000
        )),
        text if text.contains(char::is_control) => wrong("holds a control character"),
        text => Ok(text.to_owned()),
    }
}
