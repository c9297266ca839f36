//! A write's use of the journal: with a `request_id`, it is sent at most once.

use std::ops::ControlFlow;

use serde_json::{Value, json};

use super::outcome::{ROOM, bounded};
use super::{Arguments, Envelope, invalid};
use crate::extract::acceptance;
use crate::outcome::failure::{Code, Failure};
use crate::spec::{REQUEST_ID, Tool};
use crate::store::{Begun, Call, Home, Pending};

type Outcome = Result<Envelope, Failure>;

/// A write and its `request_id`. Without one, nothing is kept.
pub struct Journaled<'a> {
    home: &'a Home,
    call: Option<Call<'a>>,
}

/// The right to send a write.
pub struct Claim(Option<Pending>);

/// The `action_status` tool.
pub fn action_status(home: &Home, arguments: &Arguments) -> Result<Envelope, Failure> {
    match arguments.get(REQUEST_ID).and_then(Value::as_str) {
        Some(id) if arguments.len() == 1 => Ok(bounded(home.journal().status(id)?, ROOM + 1000)),
        _ => Err(invalid(
            "This tool takes `request_id`, a string, and nothing else.",
            "Give the request_id of an earlier call.",
        )),
    }
}

impl<'a> Journaled<'a> {
    pub fn new(
        home: &'a Home,
        tool: &'a Tool,
        arguments: &Arguments,
        request_id: Option<&'a Value>,
    ) -> Self {
        let call = request_id.and_then(Value::as_str).map(|request_id| Call {
            request_id,
            tool: &tool.name,
            identity: json!([tool.request, arguments]),
        });
        Self { home, call }
    }

    /// The outcome of this call, if it was made before.
    pub fn earlier(&self) -> Result<Option<Outcome>, Failure> {
        let Some(call) = &self.call else {
            return Ok(None);
        };
        Ok(self.home.journal().earlier(call)?.map(repeated))
    }

    /// Breaks with the outcome of the same call, if another process has made it meanwhile.
    pub fn claim(self) -> Result<ControlFlow<Outcome, Claim>, Failure> {
        let begun = self.call.map(|call| self.home.journal().begin(&call));
        Ok(match begun.transpose()? {
            Some(Begun::Repeat(outcome)) => ControlFlow::Break(repeated(outcome)),
            Some(Begun::Fresh(pending)) => ControlFlow::Continue(Claim(Some(pending))),
            None => ControlFlow::Continue(Claim(None)),
        })
    }
}

impl Claim {
    /// Keeps the outcome of a write that was sent. One that was turned away frees its id instead.
    pub fn finish(self, outcome: Outcome) -> Outcome {
        if outcome.as_ref().is_err_and(acceptance::was_turned_away) {
            self.withdraw();
        } else if let Some(pending) = self.0 {
            pending.finish(&outcome.clone().map(|envelope| json!(envelope)));
        }
        outcome
    }

    /// For a write that is known not to have left.
    pub fn withdraw(self) {
        if let Some(pending) = self.0 {
            pending.withdraw();
        }
    }
}

fn repeated(outcome: Result<Value, Failure>) -> Outcome {
    let as_stored = |mut failure: Failure| {
        failure.message += match failure.code {
            Code::OutcomeUnknown => " This request_id was used before, so nothing was sent now.",
            _ => " That was the first answer to this request_id. Another try needs a new one.",
        };
        failure
    };
    serde_json::from_value(outcome.map_err(as_stored)?)
        .map_err(|_| acceptance::unknown("Its journal entry is damaged."))
}
