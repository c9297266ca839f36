//! Whether an answer in JSON refuses a write.

use serde_json::{Value, json};

use super::{CREATED, FAILED, Sent, doubted, rejected};
use crate::extract::json::{plain, tidy};
use crate::extract::walls::{self, quoted};
use crate::outcome::failure::{Code, Failure};
use crate::text::words::{listed, mentions};

/// For an answer with a success status.
pub fn check(answer: &Value, status: u16, sent: &Sent<'_>) -> Result<(), Failure> {
    let Some(said) = complaint(answer, true) else {
        return Ok(());
    };
    let (is_created, has_record) = (status == CREATED, holds_record(answer));
    let own = without_echoes(answer, sent);
    let Some(said) = complaint(&own, true) else {
        let is_repeated = |value: &String| holds(answer, value);
        let is_echo = is_created || has_record || sent.values.iter().all(is_repeated);
        return is_echo.then_some(()).ok_or_else(|| doubted(&quoted(&said)));
    };
    let is_flagged = ["ok", "success"].iter().any(|flag| own[flag] == false);
    if is_created && has_record && !is_flagged {
        return Ok(());
    }
    // A mutation can succeed, and one field of its result still fail. So can part of a batch.
    let succeeded = |part: &&Value| tidy(part).is_some() && complaint(part, false).is_none();
    let is_list = answer.is_array() || answer["errors"].is_array();
    let has_result = is_list && parts(answer, true).iter().any(succeeded);
    let shows_effect = has_record || has_result || own != *answer;
    if is_created || sent.was_redirected || (shows_effect && !is_flagged) {
        return Err(doubted(&quoted(&said)));
    }
    Err(match walls::code_of(&said) {
        Code::SiteError => rejected(&quoted(&said)),
        code => walls::failure(code, format!("The site reported {}.", quoted(&said))),
    })
}

/// The site's words in an answer whose status is a refusal.
pub fn said(answer: &Value) -> String {
    complaint(answer, true).unwrap_or_else(|| answer.to_string())
}

/// The error that an answer reports, at its top or in the result of a mutation or a batch.
fn complaint(value: &Value, is_top: bool) -> Option<String> {
    let named = ERROR_KEYS.iter().find_map(|key| tidy(value.get(key)?));
    let named = named.and_then(|error| walls::reported(&json!({"error": error})));
    let says_no = |word: &Value| {
        *word == false || (word.as_str()).is_some_and(|word| listed(FAILED, &word.to_lowercase()))
    };
    // Deeper down, `status` is more likely that of a record, such as a failed run.
    let refuses = is_top
        && value.get("id").is_none()
        && [value, &value["status"], &value["result"]]
            .into_iter()
            .any(says_no);
    let within = |part| complaint(part, false);
    named
        .or_else(|| walls::reported(value))
        .or_else(|| refuses.then(|| value.to_string()))
        .or_else(|| parts(value, is_top).into_iter().find_map(within))
}

/// The answers of a batch, or the results of mutations.
fn parts(value: &Value, is_top: bool) -> Vec<&Value> {
    match (value, &value["data"]) {
        (Value::Array(batch), _) if is_top => batch.iter().collect(),
        (_, Value::Object(results)) => results.values().collect(),
        _ => Vec::new(),
    }
}

/// Whether something in an answer has an id, other than an error or the envelope of a remote call.
fn holds_record(value: &Value) -> bool {
    let is_envelope = value.get("jsonrpc").or(value.get("result")).is_some();
    let has_id = !is_envelope && tidy(&value["id"]).is_some_and(|id| id != 0);
    has_id || data_in(value).any(holds_record)
}

fn holds(value: &Value, text: &str) -> bool {
    let inner: Vec<&Value> = match value {
        Value::Array(items) => items.iter().collect(),
        Value::Object(members) => members.values().collect(),
        leaf => return plain(leaf).trim() == text.trim(),
    };
    inner.into_iter().any(|inner| holds(inner, text))
}

/// The items or members that do not describe an error.
fn data_in(value: &Value) -> impl Iterator<Item = &Value> {
    let members = value.as_object().into_iter().flatten();
    let members = members.filter(|(key, _)| !mentions(key, "error errors"));
    let items = value.as_array().into_iter().flatten();
    items.chain(members.map(|(_, inner)| inner))
}

/// An answer with `null` wherever it only repeats an argument. An error's details stay whole,
/// since they often quote the value that is wrong.
fn without_echoes(value: &Value, sent: &Sent<'_>) -> Value {
    let member = |(key, inner): (&String, &Value)| {
        let is_detail = mentions(key, "error errors") && (inner.is_array() || inner.is_object());
        match is_detail {
            true => (key.clone(), inner.clone()),
            false => (key.clone(), without_echoes(inner, sent)),
        }
    };
    match value {
        Value::Array(items) => items.iter().map(|v| without_echoes(v, sent)).collect(),
        Value::Object(members) => members.iter().map(member).collect(),
        leaf if sent.has(&plain(leaf)) => Value::Null,
        leaf => leaf.clone(),
    }
}

const ERROR_KEYS: [&str; 4] = [
    "userErrors",
    "errorMessage",
    "error_message",
    "validationErrors",
];
