//! What stands in for a secret: `wma-secret-N`, which no encoding changes.

pub fn placeholder(number: u64) -> String {
    format!("{PREFIX}{number}")
}

pub fn holds_placeholder(text: &str) -> bool {
    numbers(text).next().is_some()
}

pub fn is_placeholder(text: &str) -> bool {
    text.strip_prefix(PREFIX)
        .is_some_and(|digits| digits.parse::<u64>().is_ok())
}

pub fn replaced(text: &str, mark: &str) -> String {
    let mut parts = text.split(PREFIX);
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |text, tail| {
        text + mark + tail.trim_start_matches(|c: char| c.is_ascii_digit())
    })
}

/// The digits of each placeholder in a text.
pub fn numbers(text: &str) -> impl Iterator<Item = &str> {
    let tails = text.split(PREFIX).skip(1);
    tails
        .filter_map(|tail| tail.split(|c: char| !c.is_ascii_digit()).next())
        .filter(|digits| !digits.is_empty())
}

const PREFIX: &str = "wma-secret-";
