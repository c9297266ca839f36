//! The journal: one file for each `request_id`, written before its action is sent.
//!
//! An entry begins as `outcome_unknown`, which is what stays if wma is killed or the call is
//! cancelled. Making the file is the claim, so two processes can never both send.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::files::{self, Mode};
use super::{Error, Home};
use crate::outcome::failure::{Code, Failure};
use crate::text::digest::digest;

pub struct Journal(PathBuf);

/// A call that changes something, and the id that its caller gave it.
pub struct Call<'a> {
    pub request_id: &'a str,
    pub tool: &'a str,
    /// What makes it this call and no other, such as its arguments. Only a digest is kept.
    pub identity: Value,
}

/// A call's whole result, as the agent gets it.
type Outcome = Result<Value, Failure>;

pub enum Begun {
    /// The call is in the journal, and may now be sent.
    Fresh(Pending),
    /// It was made before, and must not be sent.
    Repeat(Outcome),
}

/// A journaled call whose outcome is not known yet.
pub struct Pending {
    path: PathBuf,
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    format_version: u32,
    tool: String,
    identity: String,
    sent_at: String,
    outcome: Outcome,
}

impl Home {
    pub fn journal(&self) -> Journal {
        Journal(self.path().join("journal"))
    }
}

impl Journal {
    /// Journals a call. On an error, nothing may be sent.
    pub fn begin(&self, call: &Call<'_>) -> Result<Begun, Failure> {
        let pending = Pending {
            path: self.path(call.request_id)?,
            entry: Entry {
                format_version: FORMAT_VERSION,
                tool: call.tool.to_owned(),
                identity: digest(&call.identity),
                sent_at: format!("{:.0}", jiff::Timestamp::now()),
                outcome: Err(unanswered()),
            },
        };
        files::private_folder(&self.0).map_err(unusable)?;
        match pending.write(Mode::PrivateNew) {
            Ok(()) => Ok(Begun::Fresh(pending)),
            Err(Error::Exists(_)) => Ok(Begun::Repeat(
                self.earlier(call)?.unwrap_or_else(|| Err(unanswered())),
            )),
            Err(error) => Err(unusable(error)),
        }
    }

    /// The outcome of this call, if it was made before. An id that another call has is an error.
    pub fn earlier(&self, call: &Call<'_>) -> Result<Option<Outcome>, Failure> {
        match self.entry(call.request_id)? {
            Some(entry) if entry.identity != digest(&call.identity) => Err(entry.in_use()),
            entry => Ok(entry.map(|entry| entry.outcome)),
        }
    }

    /// What became of an id, as `action_status` reports it.
    pub fn status(&self, request_id: &str) -> Result<Value, Failure> {
        let Some(entry) = self.entry(request_id)? else {
            return Ok(json!({"request_id": request_id, "outcome": "not_sent"}));
        };
        let outcome = entry.verdict();
        let (key, detail) = match entry.outcome {
            Ok(result) => ("result", result),
            Err(error) => ("error", json!(error)),
        };
        Ok(json!({
            "request_id": request_id, "outcome": outcome, "tool": entry.tool,
            "sent_at": entry.sent_at, key: detail,
        }))
    }

    fn entry(&self, request_id: &str) -> Result<Option<Entry>, Failure> {
        let path = self.path(request_id)?;
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            read => read.map_err(Error::reading(&path)).map_err(unusable)?,
        };
        match serde_json::from_slice::<Entry>(&bytes) {
            Ok(entry) if entry.format_version == FORMAT_VERSION => Ok(Some(entry)),
            _ => Err(Failure::new(
                Code::OutcomeUnknown,
                format!("The journal entry {} cannot be read.", path.display()),
                LOOK_FIRST,
            )),
        }
    }

    /// An id is any short text, so its file is named by its digest.
    fn path(&self, request_id: &str) -> Result<PathBuf, Failure> {
        if !(1..=LONGEST_ID).contains(&request_id.chars().count()) {
            let message = format!("`request_id` must have 1 to {LONGEST_ID} characters.");
            let suggestion = "Use a short unique text, such as a UUID.";
            return Err(Failure::new(Code::InvalidArguments, message, suggestion));
        }
        Ok(self.0.join(format!("{}.json", digest(&request_id))))
    }
}

impl Entry {
    fn verdict(&self) -> &'static str {
        match &self.outcome {
            Ok(_) => "accepted",
            Err(error) if error.code == Code::OutcomeUnknown => "outcome_unknown",
            Err(_) => "rejected",
        }
    }

    /// The other call may be the same action, with an argument reworded or its tool repaired.
    fn in_use(&self) -> Failure {
        let (sent_at, tool, verdict) = (&self.sent_at, &self.tool, self.verdict());
        let message = format!(
            "This `request_id` was used at {sent_at} for a different call, of {tool}, whose \
             outcome was `{verdict}`. Nothing was sent now."
        );
        let suggestion = match verdict {
            "rejected" => "Call again with a new request_id.",
            _ => {
                "If this is meant as the same action, do not send it again: ask action_status, and \
                 read the site. Only another action gets a new request_id."
            }
        };
        Failure::new(Code::InvalidArguments, message, suggestion)
    }
}

impl Pending {
    /// Keeps the outcome. If that fails, the entry still says `outcome_unknown`, which is safe.
    pub fn finish(mut self, outcome: &Outcome) {
        self.entry.outcome = outcome.clone();
        self.write(Mode::Private).ok();
    }

    /// Frees the id, for a call that is known not to have reached the site, or was turned away.
    pub fn withdraw(self) {
        fs::remove_file(self.path).ok();
    }

    fn write(&self, mode: Mode) -> Result<(), Error> {
        files::write(&self.path, mode, |file| {
            Ok(serde_json::to_writer(file, &self.entry)?)
        })
    }
}

fn unanswered() -> Failure {
    let message = "This call was begun, and it is still running or its answer was lost.";
    Failure::new(Code::OutcomeUnknown, message, LOOK_FIRST)
}

fn unusable(error: Error) -> Failure {
    let message = format!("The journal cannot be used, so nothing was sent. {error}");
    Failure::new(Code::Refused, message, error.suggestion())
}

const FORMAT_VERSION: u32 = 1;
const LONGEST_ID: usize = 128;
const LOOK_FIRST: &str = "Do not send it under another request_id yet. Give it time to finish, ask \
    action_status, and read the site. Only if the change is not there, use a new request_id.";
