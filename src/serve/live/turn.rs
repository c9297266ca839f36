//! One call: what it has done so far, and its place in the journal.

use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::browser::After;
use crate::outcome::failure::{Code, Failure};
use crate::store::{Begun, Call, Journal, Pending};

#[derive(Default)]
pub struct Turn {
    /// What was done and what came of it, a line each.
    pub said: Vec<String>,
    /// Set from an action's first input until its effects have been waited for.
    pub acting: Option<Acting>,
    /// Whether the page is to be reported at the end.
    pub shows_page: bool,
    /// Why an action that was done will have had no effect on the site.
    pub held: Option<Failure>,
    /// Each as base64, with its MIME type.
    pub images: Vec<(String, &'static str)>,
    began: Began,
    entry: Option<Entry>,
}

struct Began(Instant);

impl Default for Began {
    fn default() -> Self {
        Self(Instant::now())
    }
}

#[derive(Clone, Copy)]
pub struct Acting {
    pub after: After,
    /// The number of its first request.
    pub mark: usize,
    /// Its place in the recording.
    pub step: Option<usize>,
    pub documents: usize,
}

struct Entry {
    journal: Journal,
    request_id: String,
    tool: String,
    identity: Value,
    pending: Option<Pending>,
}

impl Turn {
    /// Ties the call to an id. Returns its outcome if it was made before.
    pub fn journaled(
        &mut self,
        journal: Journal,
        call: Call<'_>,
    ) -> Result<Option<Result<String, Failure>>, Failure> {
        let earlier = journal.earlier(&call)?;
        self.entry = Some(Entry {
            journal,
            request_id: call.request_id.to_owned(),
            tool: call.tool.to_owned(),
            identity: call.identity,
            pending: None,
        });
        let again = |done: Value| {
            let done = done.as_str().unwrap_or_default();
            format!("This request_id was used before, so nothing was done now. Then:\n{done}")
        };
        Ok(earlier.map(|outcome| outcome.map(again)))
    }

    /// How long work may go on, and still leave the call time to report it.
    pub fn time_left(&self) -> Duration {
        super::DEADLINE.saturating_sub(self.began.0.elapsed() + TIME_TO_REPORT)
    }

    /// What was said, with the middle left out if it is long.
    pub fn summary(&self) -> String {
        let mut text = crate::secrets::redact(&self.said.join("\n")).to_string();
        if text.len() > LONGEST_SUMMARY {
            let half = LONGEST_SUMMARY / 2;
            let middle = text.floor_char_boundary(half)..text.ceil_char_boundary(text.len() - half);
            text.replace_range(middle, "\n(left out)\n");
        }
        text
    }

    /// Writes the journal, just before the first input. A call that fails sooner leaves its id free.
    pub fn commit(&mut self) -> Result<(), Failure> {
        let Some(entry) = self.entry.as_mut().filter(|entry| entry.pending.is_none()) else {
            return Ok(());
        };
        let call = Call {
            request_id: &entry.request_id,
            tool: &entry.tool,
            identity: entry.identity.clone(),
        };
        let Begun::Fresh(pending) = entry.journal.begin(&call)? else {
            let message = "Another call with this request_id has just begun.";
            return Err(Failure::new(
                Code::OutcomeUnknown,
                message,
                "Ask action_status about it.",
            ));
        };
        entry.pending = Some(pending);
        Ok(())
    }

    pub fn finish(&mut self, failure: Option<&Failure>) {
        let Some(pending) = self.entry.take().and_then(|entry| entry.pending) else {
            return;
        };
        pending.finish(&match failure.or(self.held.as_ref()) {
            // Input was given, so only a refusal shows that it had no effect.
            Some(failure) if failure.code != Code::Refused => Err(Failure {
                code: Code::OutcomeUnknown,
                ..failure.clone()
            }),
            Some(failure) => Err(failure.clone()),
            None => Ok(json!(self.summary())),
        });
    }
}

const TIME_TO_REPORT: Duration = Duration::from_secs(5);
const LONGEST_SUMMARY: usize = 6_400;
