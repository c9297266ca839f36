//! Keeps the digits of JSON numbers. Most clients read a number as a double, so one that a double
//! would change becomes text.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Number, Value};

use super::Row;

/// Parses JSON as a browser does, except that no number is rounded.
pub fn parse(text: &str) -> Option<Value> {
    serde_json::from_str(&guarded(text)).ok().or_else(|| {
        // A number past a double's range may be short, and a cut text may end in half a character.
        let is_meant = text.trim_start().starts_with(['{', '[']);
        is_meant.then(|| crate::text::loose_json::parse(quoted(text).as_bytes()))?
    })
}

/// JSON with quotes round each number that the parser would round.
pub(super) fn guarded(text: &str) -> Cow<'_, str> {
    match has_long_number(text.as_bytes()) {
        true => quoted(text),
        false => text.into(),
    }
}

/// Whether a value is a number that a double would change, or the text that stands for one.
pub fn is_oversized(value: &Value) -> bool {
    match value {
        Value::Number(number) => !number.is_f64() && is_unsafe(number.as_i128()),
        Value::String(text) if text.len() > EXACT_DIGITS && is_number(text) => {
            match text.contains(['.', 'e', 'E']) {
                true => is_rounded(text),
                false => is_unsafe(text.parse().ok()),
            }
        }
        _ => false,
    }
}

/// The whole number that a text spells, of up to 64 bits.
pub fn whole(text: &str) -> Option<Value> {
    let number = Number::from_i128(text.parse().ok()?)?;
    (number.to_string() == text).then_some(Value::Number(number))
}

/// Makes text of every oversized number, and of the numbers that share a field or a list with one.
pub(super) fn spell_out(rows: &mut [Row]) {
    let mut oversized = HashSet::new();
    for (name, value) in rows.iter_mut().flatten() {
        if spell_within(value) && !oversized.contains(name) {
            oversized.insert(name.clone());
        }
    }
    for (name, value) in rows.iter_mut().flatten() {
        if oversized.contains(name) {
            spell(value);
        }
    }
}

/// Whether the value itself is oversized.
fn spell_within(value: &mut Value) -> bool {
    match value {
        Value::Array(items) => {
            let oversized = items.iter_mut().map(spell_within).filter(|is| *is).count();
            if oversized > 0 {
                items.iter_mut().for_each(spell);
            }
        }
        Value::Object(members) => spell_out(std::slice::from_mut(members)),
        _ => {}
    }
    is_oversized(value)
}

fn spell(value: &mut Value) {
    if let Value::Number(number) = value {
        *value = number.to_string().into();
    }
}

fn is_unsafe(whole: Option<i128>) -> bool {
    whole.is_none_or(|whole| whole.unsigned_abs() >= 1 << 53)
}

/// Looks at one byte in sixteen, since nearly all answers have none.
fn has_long_number(bytes: &[u8]) -> bool {
    let is_part = |byte: &&u8| byte.is_ascii_digit() || **byte == b'.';
    let run_at = |at: usize| {
        let (before, after) = bytes.split_at(at);
        after.iter().take_while(is_part).count() + before.iter().rev().take_while(is_part).count()
    };
    let mut places = (0..bytes.len()).step_by(EXACT_DIGITS + 1);
    places.any(|at| is_part(&&bytes[at]) && run_at(at) > EXACT_DIGITS + 1)
}

fn quoted(text: &str) -> Cow<'_, str> {
    let bytes = text.as_bytes();
    let (mut output, mut done, mut at) = (String::new(), 0, 0);
    while let Some(byte) = bytes.get(at) {
        let start = at;
        at += 1;
        if *byte == b'"' {
            at = end_of_string(bytes, at);
        } else if byte.is_ascii_digit() || *byte == b'-' {
            let is_part = |byte: &&u8| byte.is_ascii_digit() || b"+-.eE".contains(byte);
            at += bytes[at..].iter().take_while(is_part).count();
            let token = &text[start..at];
            if is_number(token) && is_rounded(token) {
                output.extend([&text[done..start], "\"", token, "\""]);
                done = at;
            }
        }
    }
    match done {
        0 => text.into(),
        _ => (output + &text[done..]).into(),
    }
}

fn end_of_string(bytes: &[u8], mut at: usize) -> usize {
    let next = |at: usize| Some(at + memchr::memchr2(b'"', b'\\', bytes.get(at..)?)?);
    while let Some(found) = next(at) {
        if bytes[found] == b'"' {
            return found + 1;
        }
        at = found + 2;
    }
    bytes.len()
}

fn is_number(text: &str) -> bool {
    let is_part = |byte: u8| byte.is_ascii_digit() || b"+-.eE".contains(&byte);
    text.bytes().all(is_part) && serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
}

/// Whether parsing a number and writing it again would give other digits.
fn is_rounded(token: &str) -> bool {
    if !token.contains(['.', 'e', 'E']) {
        return token.parse::<i64>().is_err() && token.parse::<u64>().is_err();
    }
    if token.len() <= EXACT_DIGITS && !token.contains(['e', 'E']) {
        return false;
    }
    let Some(double) = token.parse::<f64>().ok().filter(|d| d.is_finite()) else {
        return true;
    };
    let (given, shortest) = (digits(token), digits(&format!("{double:e}")));
    // Some servers print 17 digits of every double, and so write 19.99 as 19.989999999999998.
    let is_noise = || shortest.len() <= SHORT_DECIMAL && given == digits(&format!("{double:.16e}"));
    given != shortest && !is_noise()
}

/// The significant ones.
fn digits(number: &str) -> String {
    let mantissa = number.split(['e', 'E']).next().unwrap_or_default();
    let all = mantissa.replace(['-', '.'], "");
    all.trim_matches('0').to_owned()
}

/// A double holds any number of this many digits.
const EXACT_DIGITS: usize = 15;
const SHORT_DECIMAL: usize = 12;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;
    use crate::extract::json::plain;

    #[test]
    fn only_what_a_double_would_change_becomes_text() {
        let text = r#"[0.30000000000000004, 19.989999999999998, 2.500000000000000000, 1e21,
            18446744073709551616, 0.12345678901234567890, 1e999, "\"1.00000000000000000001", "\ud83d"]"#;
        let expected = json!([
            0.30000000000000004,
            19.99,
            2.5,
            1e21,
            "18446744073709551616",
            "0.12345678901234567890",
            "1e999",
            "\"1.00000000000000000001",
            "\u{fffd}"
        ]);
        assert_eq!(parse(text), Some(expected));
        assert_eq!(parse("[1.2.3000000000000000001]"), None);
    }

    proptest! {
        #![proptest_config(Config { cases: 512, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_number_keeps_its_digits_wherever_it_stands(
            token in "-?[1-9][0-9]{0,24}(\\.[0-9]{0,20}[1-9])?",
            before in "[a-zé\"\\\\0-9.]{0,20}",
        ) {
            let text = format!(r#"{{"a":{},"n":{token}}}"#, json!(before));
            let Some(Value::Object(row)) = parse(&text) else { panic!("{text}") };
            let mut rows = [row];
            spell_out(&mut rows);
            prop_assert_eq!(&rows[0]["a"], &json!(before));
            prop_assert_eq!(digits(&plain(&rows[0]["n"])), digits(&token));
            prop_assert_eq!(rows[0]["n"].is_string(), is_oversized(&json!(token)));
        }
    }
}
