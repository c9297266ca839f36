//! What became of a write that was sent, as its caller is told.

use serde_json::Value;
use url::Url;

use super::envelope::MAX_RESULT;
use super::split::take;
use super::{Envelope, response, session};
use crate::egress::Fetched;
use crate::extract::acceptance::{self, Sent};
use crate::extract::notes::Notes;
use crate::extract::{Data, Extracted};
use crate::failure::Failure;
use crate::spec::{Body, Tool};

/// What a write that was sent got back.
pub enum Answer {
    Came {
        fetched: Box<Fetched>,
        was_redirected: bool,
    },
    /// Why nothing came.
    Lost(String),
}

/// The record of an accepted write, or why it was not one.
///
/// The write went to `url`, and `earlier` is what its form's page said.
pub fn judge(tool: &Tool, url: &Url, earlier: &Notes, answer: Answer) -> Result<Value, Failure> {
    let (fetched, was_redirected) = match answer {
        Answer::Came {
            fetched,
            was_redirected,
        } => (*fetched, was_redirected),
        Answer::Lost(why) => return Err(acceptance::unknown(&why)),
    };
    let sent = Sent {
        url,
        fields: &field_names(tool),
        was_redirected,
        earlier,
    };
    session::check_landing(url, fetched.url.path())?;
    let fetched = session::redacted(fetched);
    let response = response(&fetched);
    let text = response.text(tool.request.charset.as_deref());
    let read = acceptance::read(&response, &text, &sent).map(|record| Extracted {
        data: Data::Record(record),
        next: None,
        quota: None,
    });
    let record = session::redact_outcome(read)?.data.rows()[0].clone();
    Ok(record.into())
}

pub fn field_names(tool: &Tool) -> Vec<&str> {
    match &tool.request.body {
        Some(Body::Form(members) | Body::Multipart(members)) => {
            members.keys().map(String::as_str).collect()
        }
        _ => Vec::new(),
    }
}

/// A write has no cursor, since continuing it would send it again.
pub fn bounded(data: Value, room: usize) -> Envelope {
    let part = take(&data, &[], room);
    let is_whole = part.as_ref().is_some_and(|part| part.rest.is_none());
    let mut envelope = Envelope::new(part.map(|part| part.value).unwrap_or_default());
    let note = "The end of this result is left out. Do not repeat the call to get it.";
    envelope.truncated = (!is_whole).then(|| note.to_owned());
    envelope
}

/// Leaves room for what `action_status` puts around a result.
pub const ROOM: usize = MAX_RESULT - 1500;
