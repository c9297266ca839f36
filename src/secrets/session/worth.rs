//! Which of a session's values are secrets. A setting or an id is not: hiding it would spoil
//! results, and stop requests that merely mention it.

use serde_json::Value;

use crate::secrets::judge::is_setting;
use crate::secrets::names::{Sort, sort_of, sort_of_cookie};
use crate::secrets::personal::{is_bookmark, is_handle, sort_of_cookie_with};

pub fn is_secret_cookie(name: &str, value: &str, http_only: bool) -> bool {
    match sort_of_cookie_with(name, is_handle(value)) {
        Sort::Cookie if is_handle(value) => false,
        Sort::Cookie if http_only => value.len() >= 12 && could_be_secret(value),
        Sort::Cookie => is_opaque(value) && !is_bookmark(name, value),
        _ => could_be_secret(value),
    }
}

pub fn is_setting_cookie(name: &str, value: &str) -> bool {
    value.len() < 6 || sort_of_cookie(name) == Sort::Cookie && !could_be_secret(value)
}

/// The secrets in one item of web storage, which is often JSON, and may hold JSON as text.
pub fn in_item(key: &str, value: &str) -> Vec<String> {
    let named = |(path, text): (Vec<String>, String)| {
        let telling = match path.last() {
            Some(member) if !crate::text::words::listed(WRAPPERS, member) => {
                sort_of(member).is_some()
            }
            _ => sort_of_cookie_with(key, is_handle(&text)) == Sort::Session,
        };
        let is_whole = path.is_empty() && is_opaque(&text) && !is_bookmark(key, &text);
        let is_jwt = text.starts_with("eyJ") && text.matches('.').count() >= 2;
        (telling && could_be_secret(&text) || is_whole || is_jwt).then_some(text)
    };
    strings(value).into_iter().filter_map(named).collect()
}

/// Each string in an item, with the keys that lead to it.
pub fn strings(item: &str) -> Vec<(Vec<String>, String)> {
    fn collect(value: &Value, path: &[String], found: &mut Vec<(Vec<String>, String)>) {
        let below = |key: String| [path, &[key]].concat();
        match value {
            Value::String(text) => match serde_json::from_str(text) {
                Ok(inner @ (Value::String(_) | Value::Object(_) | Value::Array(_))) => {
                    collect(&inner, path, found);
                }
                _ => found.push((path.to_vec(), text.clone())),
            },
            Value::Object(members) => {
                for (key, member) in members {
                    collect(member, &below(key.clone()), found);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    collect(item, &below(index.to_string()), found);
                }
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    collect(&item.into(), &[], &mut found);
    found
}

pub fn could_be_secret(value: &str) -> bool {
    let is_email = value
        .split_once('@')
        .is_some_and(|(_, to)| to.contains('.'));
    let is_date = value
        .get(..10)
        .is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok());
    value.len() >= 8 && !is_setting(value) && !is_email && !is_date
}

/// Long and random, and not a UUID: under a name that says nothing, that is some record's id.
fn is_opaque(value: &str) -> bool {
    let is_uuid = value.len() == 36 && value.matches('-').count() == 4;
    let is_token_like = |c: char| c.is_ascii_alphanumeric() || "-_.+/=:|~".contains(c);
    value.len() >= 32
        && !is_uuid
        && value.chars().all(is_token_like)
        && value.contains(|c: char| c.is_ascii_digit())
        && could_be_secret(value)
}

/// Members whose name leaves it to the item's key to say what they hold.
const WRAPPERS: &str = "value data access refresh";
