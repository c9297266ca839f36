//! Stored reads that today's rules call writes. Each runs only once the user has enabled it anew.
//!
//! Release 1 approved whatever no word objected to. Its recording of a site is judged again, once,
//! and what that finds is kept beside what calls have since been seen to write.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::files::Staged;
use super::{Error, Site, TAKEN_FOR_A_READ};
use crate::policy::{self, Attempt, Audit, Cause, Finding, Judgement};
use crate::recording::{Outcome, Recording};
use crate::spec::{Effect, Shape, Tool};
use crate::template::{self, Filled};
use crate::text::digest::digest;

#[derive(Clone, Default, Serialize, Deserialize)]
struct Doubts {
    format_version: u32,
    /// The size of the recording that was judged.
    recording: Option<u64>,
    /// For the digest of each kind of request in it, why it is no read, or null if it is one.
    recorded: BTreeMap<String, Option<String>>,
    /// The digests of the templates that have created something in a call.
    created: BTreeSet<String>,
}

/// The digest under which the user's word that a doubted tool reads is kept.
pub fn vouching(tool: &Tool) -> String {
    digest(&("it reads", &tool.request, &tool.via))
}

impl Site {
    /// Why a read may be a write, if it may.
    pub(super) fn doubt(&self, tool: &Tool) -> Option<String> {
        if tool.effect != Effect::Read {
            return None;
        }
        let doubts = self.doubts();
        if !doubts.created.is_empty() && doubts.created.contains(&vouching(tool)) {
            return Some(policy::afterwards::CREATED.to_owned());
        }
        let is_judged = tool
            .evidence
            .iter()
            .any(|e| e.starts_with(TAKEN_FOR_A_READ));
        let is_captured = tool.documentation.is_none() && !tool.evidence.is_empty();
        let may_matter = tool.request.method == "POST" || !doubts.recorded.is_empty();
        let example = (may_matter && !is_judged).then(|| example(tool))??;
        let body = example.body.as_deref().map(String::from_utf8_lossy);
        let (method, url, body) = (&*example.method, &example.url, body.as_deref());
        let attempt = Attempt { method, url, body };
        if let Some(found) = doubts.recorded.get(&kind_of(&attempt)) {
            return found.clone();
        }
        match policy::judge(&attempt, Cause::Load) {
            _ if !is_captured || !attempt.is_posted() => None,
            Judgement::Write(reason) => Some(reason.to_owned()),
            unproved @ Judgement::Unproved if tool.result.shape == Shape::Record => {
                Some(unproved.reason().to_owned())
            }
            _ => None,
        }
    }

    /// Keeps a read that has created something from being sent again.
    pub fn note_that_it_wrote(&self, tool: &Tool) -> Result<(), Error> {
        let mut doubts = self.doubts();
        doubts.created.insert(vouching(tool));
        self.keep_doubts(doubts)
    }

    fn doubts(&self) -> Doubts {
        let stored = std::fs::read(self.doubts_path()).ok();
        let stored = stored.and_then(|bytes| serde_json::from_slice::<Doubts>(&bytes).ok());
        let mut doubts = stored.unwrap_or_default();
        let id = self.registered_id().unwrap_or_default();
        let size = self.home.size_of_unjudged_recording(id);
        if doubts.recording != size {
            let recording = size.and_then(|_| self.home.saved_recording(id));
            doubts.recorded = recording.as_ref().map(judge_again).unwrap_or_default();
            doubts.recording = size;
            // If this cannot be kept, it is worked out again for the next call.
            let _ = self.keep_doubts(doubts.clone());
        }
        doubts
    }

    fn keep_doubts(&self, doubts: Doubts) -> Result<(), Error> {
        let format_version = FORMAT_VERSION;
        let stored = Doubts {
            format_version,
            ..doubts
        };
        Staged::stored(&self.doubts_path(), FORMAT_VERSION.into(), &stored)?.put_in_place()
    }

    fn doubts_path(&self) -> PathBuf {
        let name = format!("{}.json", digest(&self.path));
        self.home.path().join(FOLDER).join(name)
    }
}

/// A kind of request is a read if any that was answered is.
fn judge_again(recording: &Recording) -> BTreeMap<String, Option<String>> {
    let mut kinds: BTreeMap<String, Option<String>> = BTreeMap::new();
    for (exchange, finding) in recording
        .exchanges
        .iter()
        .zip(Audit::of(recording).findings)
    {
        let reason = match finding {
            _ if !matches!(exchange.outcome, Outcome::Answered { .. }) => continue,
            Finding::Read => None,
            Finding::Write(reason) => Some(reason),
            Finding::Aside(reason) => Some(reason.to_owned()),
        };
        let known = kinds.entry(kind_of(&Attempt::of(exchange)));
        let known = known.or_insert(reason.clone());
        *known = known.take().and(reason);
    }
    kinds
}

fn kind_of(attempt: &Attempt<'_>) -> String {
    digest(&policy::identity(attempt))
}

/// The request of a call that the capture made, or of one like it.
fn example(tool: &Tool) -> Option<Filled> {
    let taken = tool.steps.iter().flat_map(|step| step.take.keys());
    let names = tool.tokens.keys().chain(taken);
    let fetched: Map<String, Value> = names.map(|name| (name.clone(), "00".into())).collect();
    let mut arguments = tool.example_arguments();
    for (name, param) in tool
        .params
        .iter()
        .filter(|(_, param)| param.must_be_given())
    {
        let seen = param.examples.first().cloned();
        arguments.insert(
            name.clone(),
            seen.or(arguments.get(name).cloned()).unwrap_or(1.into()),
        );
    }
    let first = tool
        .paging
        .as_ref()
        .and_then(|paging| paging.first.as_ref());
    template::fill(tool, &arguments, &fetched, first).ok()
}

const FOLDER: &str = "doubts";
const FORMAT_VERSION: u32 = 1;
