//! Credentials that a site keeps among its data, such as its users' password hashes and API keys.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::judge::{SWITCHES, is_setting};
use super::names::{Sort, sort_of};
use super::placeholder::is_placeholder;
use super::scan::regex;
use crate::text::words::{listed, words};

/// Whether a text says by its form that it is a password's hash or a key.
pub fn is_credential(text: &str) -> bool {
    static FORM: LazyLock<Regex> =
        LazyLock::new(|| regex(&format!("(?-u)^(?:{})", FORMS.join("|"))));
    FORM.is_match(text)
}

/// Whether a value is plainly one, so that it is no default field even where no capture saw it.
pub fn is_plainly_credential(name: &str, value: &Value) -> bool {
    let text = value.as_str().filter(|text| text.len() >= SHORTEST_HASH);
    text.is_some_and(|text| is_credential(text) || sort_of(name) == Some(Sort::Password))
}

/// Whether a field holds a credential at any depth: by the form of its value, or else by its name.
/// `is_id` says whether the site was seen to take a text as a record's id.
pub fn holds_credential(name: &str, value: &Value, is_id: &dyn Fn(&str) -> bool) -> bool {
    let text = match value {
        Value::String(text) => text,
        Value::Array(items) => return items.iter().any(|item| holds_credential(name, item, is_id)),
        Value::Object(members) => {
            return members
                .iter()
                .any(|(key, member)| holds_credential(key, member, is_id));
        }
        _ => return false,
    };
    let names_a_place = words(name).last().is_some_and(|last| listed(PLACES, last));
    match sort_of(name) {
        _ if is_credential(text) => true,
        _ if text.is_empty() || listed(SWITCHES, text) => false,
        Some(Sort::Password) => true,
        Some(Sort::Doubtful) if !name.contains("token") => false,
        Some(_) => is_placeholder(text) || text.len() >= 8 && !is_setting(text),
        None => !names_a_place && (is_placeholder(text) || is_random(text)) && !is_id(text),
    }
}

/// Long, and of both cases and digits throughout, as a checksum, a UUID or a slug is not.
fn is_random(text: &str) -> bool {
    let share = |class: fn(&u8) -> bool| text.bytes().filter(class).count() * 100 / text.len();
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=_-".contains(&byte);
    (32..=512).contains(&text.len())
        && text.bytes().all(is_plain)
        && share(u8::is_ascii_alphanumeric) >= 85
        && share(u8::is_ascii_uppercase) >= 22
        && share(u8::is_ascii_lowercase) >= 22
        && share(u8::is_ascii_digit) > 0
}

const SHORTEST_HASH: usize = 20;
const FORMS: [&str; 7] = [
    // crypt(3) and its successors: bcrypt, Argon2, phpass.
    r"\$[0-9A-Za-z][\w-]{0,14}\$[\w./+=,$-]{20,}$",
    // An algorithm with its salt and digest, as web frameworks store them.
    r"(?:pbkdf2|scrypt|argon2|bcrypt|sha\d+|md5)[\w:]*\$[\w./+=,$-]{20,}$",
    // LDAP's.
    r"\{[A-Za-z][\w-]{1,20}\}[\w./+=$-]{20,}$",
    // MySQL's and PostgreSQL's.
    r"(?:\*[0-9A-F]{40}|md5[0-9a-f]{32}|SCRAM-SHA-\d+\$[\w:+/=$]{20,})$",
    r"-----BEGIN [A-Z ]*PRIVATE KEY",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+$",
    // Keys that name their issuer, so that a leaked one can be found.
    r"(?:[sr]k[_-]|gh[opsur]_|github_pat_|glpat-|xox[abps]-|AKIA|AIza)[\w-]*\d[\w-]{12,}$",
];
/// Names of what leads to a record or a page.
const PLACES: &str = "id ids uid uuid guid slug cursor url link href path";
