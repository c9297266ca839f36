//! What became of a write that was sent, as its caller is told.

use serde_json::Value;
use url::Url;

use super::envelope::MAX_RESULT;
use super::split::take;
use super::{Arguments, Envelope, Runtime, response, session};
use crate::egress::{Fetched, Outgoing};
use crate::extract::acceptance::{self, Sent};
use crate::extract::notes::Notes;
use crate::extract::{Data, Extracted, dom, json};
use crate::outcome::failure::Failure;
use crate::policy::{self, Attempt, Cause};
use crate::spec::{Tool, Via};

/// What a write that was sent got back.
pub enum Answer {
    Came {
        fetched: Box<Fetched>,
        was_redirected: bool,
    },
    /// Why nothing came.
    Lost(String),
}

impl Runtime {
    /// The record of an accepted write, or why it was not one.
    ///
    /// The write went to `url`, and `earlier` is what its form's page said.
    pub(super) async fn judge(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        url: &Url,
        earlier: &Notes,
        answer: Answer,
    ) -> Result<Value, Failure> {
        let (fetched, was_redirected) = match answer {
            Answer::Came {
                fetched,
                was_redirected,
            } => (*fetched, was_redirected),
            Answer::Lost(why) => return Err(acceptance::unknown(&why)),
        };
        let values: Vec<String> = arguments.values().flat_map(texts).collect();
        let sent = Sent {
            url,
            fields: &tool.request.field_names(),
            values: &values,
            was_redirected,
            earlier,
            later: &Notes::default(),
        };
        let landed = fetched.url.clone();
        session::check_landing(url, landed.path())
            .map_err(|wall| acceptance::at_login(wall, &landed, &sent))?;
        let fetched = session::redacted(fetched);
        let response = response(&fetched);
        let text = response.text(tool.request.charset.as_deref());
        let later = &match acceptance::needs_second_look(&response, &text, &sent) {
            true => self.look_again(tool, url, landed).await.unwrap_or_default(),
            false => Notes::default(),
        };
        let read = acceptance::read(&response, &text, &Sent { later, ..sent });
        let read = read.map(|record| Extracted::of(Data::Record(record)));
        let record = session::redact_outcome(read)?.data.rows()[0].clone();
        Ok(record.into())
    }

    /// What the page that a write led to says without the write, if it is safe to load again.
    async fn look_again(&self, tool: &Tool, sent_to: &Url, page: Url) -> Option<Notes> {
        let (method, url, body) = ("GET", &page, None);
        let is_safe = policy::judge(&Attempt { method, url, body }, Cause::Unknown).reads()
            && !matches!(tool.via, Via::Page { .. })
            && page.origin() == sent_to.origin()
            && (tool.request.method != method || page.path() != sent_to.path());
        let request = is_safe.then(|| Outgoing::get(page.clone()))?;
        let again = self.send(tool, request).await.ok();
        let again = session::redacted(again.filter(|a| a.status == 200 && a.url == page)?);
        let response = response(&again);
        let text = response.text(tool.request.charset.as_deref());
        Some(Notes::of(&dom::parse(&text).ok()?))
    }
}

/// An argument, or each item of a list, as text.
fn texts(argument: &Value) -> Vec<String> {
    match argument {
        Value::Array(items) => items.iter().map(json::plain).collect(),
        one => vec![json::plain(one)],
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
