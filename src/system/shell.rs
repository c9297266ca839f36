//! Command lines that a user can paste into this platform's shell.

/// One word, quoted if it needs to be.
#[cfg(not(windows))]
pub fn quote(word: &str) -> String {
    let quoted = shlex::Quoter::new().allow_nul(true).quote(word);
    quoted.expect("only NUL is ever refused").into_owned()
}

/// One word, quoted for PowerShell if it needs to be.
#[cfg(windows)]
pub fn quote(word: &str) -> String {
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_.:=/\\".contains(c);
    match !word.is_empty() && word.chars().all(plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', "''")),
    }
}
