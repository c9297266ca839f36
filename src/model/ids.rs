//! What a value's own spelling says of whether it names a record.

/// Whether it looks made by a machine to identify something.
pub fn is_id(value: &str) -> bool {
    let digits = value.chars().filter(char::is_ascii_digit).count();
    let is_number = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_digit());
    let is_keyed = value.split_once('-').is_some_and(|(a, b)| {
        is_number(a) || (is_number(b) && a.chars().all(|c| c.is_ascii_uppercase()))
    });
    let is_token = value.len() >= 16
        && digits >= 3
        && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_hash =
        value.len() >= 8 && digits > 1 && value.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
    digits > 0 && (digits == value.len() || is_keyed || is_token || is_hash)
}

/// Whether it is an id, or is too irregular to be one of a program's own words: a version, a
/// handle, an expression or a long slug. Not `v2` or `oauth2`. Alone, that is only a guess.
pub fn may_be_id(value: &str) -> bool {
    is_id(value)
        || value.starts_with(|c: char| c.is_ascii_digit() || c == '@')
        || value.contains(['/', ':', '=', '(', '"', ' '])
        || value.chars().filter(char::is_ascii_digit).count() >= 2
        || value.matches('-').count() >= 3
        || value
            .rsplit_once(['_', '-'])
            .is_some_and(|(_, last)| last.parse::<u64>().is_ok())
}

/// Whether it is spelt as a program's own names for its pages are.
pub fn is_plain_word(value: &str) -> bool {
    value
        .chars()
        .all(|c| c.is_ascii_lowercase() || c == '_' || c == '.')
}
