//! Takes the secrets that this process holds out of whatever it shows.
//!
//! The list belongs to the process, not to a site, so that no caller can forget to pass it and one
//! site's secret stays out of another's results.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;
use std::sync::{PoisonError, RwLock};

use memchr::memmem;
use serde_json::Value;

use super::spellings::spellings;

/// Text that has passed redaction. Only [`redact`] makes one.
pub struct Redacted(String);

/// A secret value, with every way of writing it that wma knows.
#[derive(Clone, PartialEq, Eq)]
pub struct Secret {
    value: String,
    spellings: Vec<String>,
}

/// From now on, this process shows the secret in no encoding.
pub fn hide(secret: &Secret) {
    let mut hidden = HIDDEN.write().unwrap_or_else(PoisonError::into_inner);
    let known = hidden.iter().position(|known| known.value == secret.value);
    let secret = known.map_or_else(|| secret.clone(), |index| hidden.remove(index));
    hidden.push(secret);
    if hidden.len() > MOST_HIDDEN {
        hidden.remove(0);
    }
}

/// Undoes [`hide`], for a value that has proved to be no secret.
pub fn reveal(value: &str) {
    let mut hidden = HIDDEN.write().unwrap_or_else(PoisonError::into_inner);
    hidden.retain(|secret| secret.value != value);
}

pub fn redact(text: &str) -> Redacted {
    Redacted(String::from_utf8_lossy(&redact_bytes(text.as_bytes())).into_owned())
}

/// Scrubbed text as a result shows it, with the usual mark for each placeholder.
pub fn redact_scrubbed(text: &str) -> Redacted {
    redact(&super::placeholder::replaced(text, MARK))
}

/// Redacts every string and key.
pub fn redact_json(json: &mut Value) {
    // One search of all the text is much quicker than one of each string, and seldom finds any.
    let mut all = Vec::new();
    gather(json, &mut all);
    if let Cow::Owned(_) = redact_bytes(&all) {
        redact_each(json);
    }
}

fn gather(json: &Value, all: &mut Vec<u8>) {
    match json {
        Value::String(text) => all.extend(text.as_bytes()),
        Value::Array(items) => items.iter().for_each(|item| gather(item, all)),
        Value::Object(members) => members.iter().for_each(|(key, member)| {
            all.extend(key.as_bytes());
            gather(member, all);
        }),
        _ => {}
    }
}

fn redact_each(json: &mut Value) {
    match json {
        Value::String(text) => *text = redact(text).0,
        Value::Array(items) => items.iter_mut().for_each(redact_each),
        Value::Object(members) => {
            for (key, mut member) in std::mem::take(members) {
                redact_each(&mut member);
                members.insert(redact(&key).0, member);
            }
        }
        _ => {}
    }
}

/// Secrets that overlap are covered by one mark, so that a short one cannot break up a longer.
pub fn redact_bytes(bytes: &[u8]) -> Cow<'_, [u8]> {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    let mut spans: Vec<Range<usize>> = hidden.iter().flat_map(|s| s.spans(bytes)).collect();
    if spans.is_empty() {
        return bytes.into();
    }
    spans.sort_by_key(|span| span.start);
    let (mut output, mut done) = (Vec::new(), 0);
    for span in spans {
        if span.start >= done {
            output.extend_from_slice(&bytes[done..span.start]);
            output.extend_from_slice(MARK.as_bytes());
        }
        done = done.max(span.end);
    }
    output.extend_from_slice(&bytes[done..]);
    output.into()
}

pub(super) fn hidden_values() -> Vec<String> {
    let hidden = HIDDEN.read().unwrap_or_else(PoisonError::into_inner);
    hidden.iter().map(|secret| secret.value.clone()).collect()
}

impl Secret {
    /// None for a value so short that it would be found in ordinary text.
    pub fn new(value: &str) -> Option<Self> {
        (value.len() >= SHORTEST).then(|| Self {
            value: value.to_owned(),
            spellings: spellings(value),
        })
    }

    pub fn is_in(&self, bytes: &[u8]) -> bool {
        self.spans(bytes).next().is_some()
    }

    fn spans<'a>(&'a self, bytes: &'a [u8]) -> impl Iterator<Item = Range<usize>> {
        let fitting = self.spellings.iter().filter(|s| s.len() <= bytes.len());
        fitting.flat_map(move |spelling| {
            memmem::find_iter(bytes, spelling).map(|start| start..start + spelling.len())
        })
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

/// The most recently seen come last. A session's current secrets are seen at each use of it.
static HIDDEN: RwLock<Vec<Secret>> = RwLock::new(Vec::new());
const MOST_HIDDEN: usize = 256;
const SHORTEST: usize = 6;
const MARK: &str = "[redacted]";
