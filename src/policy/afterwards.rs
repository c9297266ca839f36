//! The signs in its answer that a request which passed for a read has written.

use serde_json::Value;
use url::Url;

use super::message::{Message, json_in};
use super::{Attempt, graphql, ids, reading};
use crate::text::words::listed;

pub const CREATED: &str = "the site answered that it had created something";
pub const CREATED_IN_PROOF: &str =
    "when it was tried, the site answered that it had created something";
const ACKNOWLEDGED: &str = "the site answered only that it was done";
pub(super) const NEW_EACH_TIME: &str = "the site answered with another new record each time";
pub const UNASKED_RECORD: &str =
    "a page sent it, and got a record that it had not named, as a create does";
pub const SENT_BACK: &str = "the site sent the browser back to the list, as it does after a change";

pub fn in_status(attempt: &Attempt<'_>, status: u16) -> Option<&'static str> {
    (status == 201 && !graphql::only_reads(attempt.url, attempt.body)).then_some(CREATED)
}

/// As [`in_status`], for a read that has been approved. Some frameworks answer every POST with 201,
/// so one that is named a read, or gives rows, is believed.
pub fn in_status_of_tool(attempt: &Attempt<'_>, status: u16, gives_rows: bool) -> bool {
    let is_named = || reading::is_named_a_read(attempt, &Message::of(attempt));
    in_status(attempt, status).is_some() && !gives_rows && !(attempt.is_posted() && is_named())
}

/// Whether a redirect from `asked` to `landing` leads back to `list`, and is not a site's way of
/// spelling the address that was asked for.
pub fn is_sent_back(asked: &Attempt<'_>, landing: &Url, list: &Url) -> bool {
    let path = |url: &Url| url.path().trim_end_matches('/').to_owned();
    let (from, to) = (path(asked.url), path(landing));
    let is_kept = |id: &String| ids::holds(&landing[url::Position::BeforePath..], id);
    let is_spelling = to.starts_with(&from) && ids::ids(asked.url).iter().all(is_kept);
    // A search may lead to an address that holds its words.
    let message = Message::of(asked);
    let mut sought = landing
        .query_pairs()
        .filter(|pair| !list.query_pairs().any(|own| own == *pair));
    let searches = sought.any(|(_, value)| message.texts().any(|text| text.value == value));
    landing.origin() == list.origin()
        && to == path(list)
        && !searches
        && (asked.is_posted() || !is_spelling)
}

/// What shows, in the body of an answer, that a script's request has written.
pub(super) fn in_body(attempt: &Attempt<'_>, status: u16, body: &str) -> Option<&'static str> {
    let is_yes = |value: &Value| value == true || value == 1 || value == "ok" || value == "success";
    let says_done = match serde_json::from_str::<Value>(body) {
        _ if body.len() > LONGEST_ACKNOWLEDGEMENT => false,
        Ok(Value::Object(members)) => {
            let is_status = |(key, value): (&String, &Value)| {
                listed("ok success status result done", key) && is_yes(value)
            };
            !members.is_empty() && members.iter().all(is_status)
        }
        _ => status == 204 || body.trim().eq_ignore_ascii_case("ok"),
    };
    // A search with no hits may say as little.
    let is_about_a_record = || {
        !ids::ids(attempt.url).is_empty() && !reading::has_reading_members(&Message::of(attempt))
    };
    (says_done && status < 300 && attempt.method == "GET" && is_about_a_record())
        .then_some(ACKNOWLEDGED)
}

/// The id of the one record that a POST is answered with, if the POST did not name it.
pub(super) fn unasked_id(attempt: &Attempt<'_>, answer: &str) -> Option<String> {
    let message = Message::of(attempt);
    if !attempt.is_posted()
        || reading::is_named_a_get(attempt, &message)
        || graphql::only_reads(attempt.url, attempt.body)
        || message.members.iter().any(|member| member.key == "id")
    {
        return None;
    }
    let json = json_in(answer)?;
    let members = json.as_object()?;
    let record = members.values().find(|_| members.len() == 1);
    let record = record.and_then(Value::as_object).unwrap_or(members);
    let has_rows = |value: &Value| value.get(0).is_some_and(Value::is_object);
    let is_listing =
        reading::is_named_a_read(attempt, &message) || reading::has_reading_members(&message);
    let id = record
        .get("id")
        .filter(|_| !is_listing || !record.values().any(has_rows))?;
    let id = id.as_str().map_or(id.to_string(), str::to_owned);
    let sent = format!(
        "{} {}",
        &attempt.url[url::Position::BeforePath..],
        attempt.body.unwrap_or_default()
    );
    (!ids::holds(&sent, &id)).then_some(id)
}

/// Whether an answer holds one record with all the words that were sent, and an id that was not.
pub(super) fn made_a_record(message: &Message, answer: &str) -> bool {
    let texts: Vec<_> = message.texts().collect();
    let is_echo = |record: &&serde_json::Map<String, Value>| {
        let has = |key: &str, text: &str| record.get(key).is_some_and(|own| own == text);
        record.contains_key("id") && texts.iter().all(|member| has(&member.key, &member.value))
    };
    let sends_id = message.members.iter().any(|member| member.key == "id");
    let count = |json: Value| objects(&json).into_iter().filter(is_echo).count();
    !texts.is_empty() && !sends_id && json_in(answer).map(count) == Some(1)
}

/// Every object in a value.
pub(super) fn objects(json: &Value) -> Vec<&serde_json::Map<String, Value>> {
    let (mut found, mut open) = (Vec::new(), vec![json]);
    while let Some(value) = open.pop() {
        match value {
            Value::Object(members) => {
                found.push(members);
                open.extend(members.values());
            }
            Value::Array(items) => open.extend(items),
            _ => {}
        }
    }
    found
}

const LONGEST_ACKNOWLEDGEMENT: usize = 80;
