//! What checks have found: each tool's latest status, and the history of its changes.

use std::path::PathBuf;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::files::{self, Mode};
use super::{Error, Site};
use crate::spec::Tool;
use crate::text::digest::digest;

/// Scripts match on these names, so they never change. They are ordered from best to worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    Skipped,
    Ok,
    Unreachable,
    Blocked,
    LoginRequired,
    Drifted,
    /// The spec is wrong, where the site need not have changed.
    Invalid,
}

/// What a check found of one tool.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub name: String,
    pub status: Status,
    /// What differed, what was in the way, or why the tool was skipped.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub reason: String,
    /// The way out, for a status that needs one.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub suggestion: String,
}

/// A run of checks that found the same status. Its times are RFC 3339, in UTC.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spell {
    #[serde(flatten)]
    pub finding: Finding,
    pub since: String,
    pub checked_at: String,
    /// The call that found the tool drifted, which a check then makes too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call: Option<FailedCall>,
    /// Tells the tool under any name, until it is edited or repaired.
    digest: String,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct FailedCall {
    pub arguments: Map<String, Value>,
    pub is_first_page: bool,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Health {
    format_version: u32,
    /// The oldest first. A check that skips a tool leaves no trace.
    pub history: Vec<Spell>,
}

impl Health {
    /// The last finding for the tool as it is now. An edited or repaired tool has none.
    pub fn latest(&self, tool: &Tool) -> Option<&Spell> {
        self.spells(tool).next()
    }

    pub fn has_had(&self, tool: &Tool, status: Status) -> bool {
        self.spells(tool)
            .any(|spell| spell.finding.status == status)
    }

    /// The latest call that found the tool drifted, unless a check has passed it since.
    pub fn failed_call(&self, tool: &Tool) -> Option<&FailedCall> {
        let mut since = self
            .spells(tool)
            .take_while(|s| s.finding.status != Status::Ok);
        since.find_map(|spell| spell.call.as_ref())
    }

    /// The newest first.
    fn spells<'a>(&'a self, tool: &Tool) -> impl Iterator<Item = &'a Spell> + use<'a> {
        let (digest, newest) = (identity(tool), self.history.iter().rev());
        newest.filter(move |spell| spell.digest == digest)
    }

    /// The finding with the worst status among these tools.
    pub fn worst<'a>(&self, tools: impl IntoIterator<Item = &'a Tool>) -> Option<&Spell> {
        let latest = tools.into_iter().filter_map(|tool| self.latest(tool));
        latest.max_by_key(|spell| spell.finding.status)
    }

    fn note(&mut self, tool: &Tool, finding: &Finding, call: Option<&FailedCall>, now: &str) {
        let digest = identity(tool);
        let last = self.history.iter_mut().rfind(|old| old.digest == digest);
        match last.filter(|last| last.finding.status == finding.status) {
            Some(last) => {
                (last.finding, last.checked_at) = (finding.clone(), now.to_owned());
                last.call = call.cloned().or(last.call.take());
            }
            None => self.history.push(Spell {
                finding: finding.clone(),
                since: now.to_owned(),
                checked_at: now.to_owned(),
                call: call.cloned(),
                digest,
            }),
        }
        let stalest = (0..self.history.len()).min_by_key(|at| &self.history[*at].checked_at);
        if let Some(at) = stalest.filter(|_| self.history.len() > MAX_SPELLS) {
            self.history.remove(at);
        }
    }
}

impl Site {
    /// Empty for a site that was never checked, or whose history cannot be read.
    pub fn health(&self) -> Health {
        let bytes = fs::read(self.health_path()).unwrap_or_default();
        let health = serde_json::from_slice::<Health>(&bytes).ok();
        health
            .filter(|health| health.format_version == FORMAT_VERSION)
            .unwrap_or_default()
    }

    /// Adds a check's findings to the history.
    pub fn record_health(&self, findings: &[Finding]) -> Result<(), Error> {
        self.record(findings, None)
    }

    /// Adds what a call found, and keeps the call for the next check.
    pub fn record_failed_call(&self, finding: Finding, call: &FailedCall) -> Result<(), Error> {
        self.record(&[finding], Some(call))
    }

    fn record(&self, findings: &[Finding], call: Option<&FailedCall>) -> Result<(), Error> {
        let path = self.health_path();
        let (folder, lock) = (path.with_file_name(""), path.with_file_name("lock"));
        files::private_folder(&folder)?;
        let held = files::lock_file(&lock)?;
        held.lock().map_err(Error::writing(&lock))?;
        files::check_not_newer(&path, FORMAT_VERSION.into())?;
        let mut health = self.health();
        health.format_version = FORMAT_VERSION;
        let now = format!("{:.0}", jiff::Timestamp::now());
        for finding in findings.iter().filter(|f| f.status != Status::Skipped) {
            if let Ok(tool) = self.spec.tool(&finding.name) {
                health.note(tool, finding, call, &now);
            }
        }
        files::write(&path, Mode::Private, |file| {
            Ok(serde_json::to_writer_pretty(file, &health)?)
        })
    }

    fn health_path(&self) -> PathBuf {
        let name = format!("{}.json", digest(&self.path.to_string_lossy()));
        self.home.path().join(FOLDER).join(name)
    }
}

impl Status {
    /// Whether it needs someone's attention.
    pub fn is_fault(self) -> bool {
        self > Self::Ok
    }
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(formatter)
    }
}

fn identity(tool: &Tool) -> String {
    let (result, fields) = (&tool.result, tool.result.fields.values());
    let fields: Vec<&String> = fields.map(|field| &field.at).collect();
    let reading = (result.format, result.shape, &result.at, fields);
    let parts = (
        &tool.request,
        &tool.via,
        &tool.tokens,
        &tool.paging,
        reading,
    );
    digest(&parts)[..16].to_owned()
}

const FOLDER: &str = "health";
const FORMAT_VERSION: u32 = 1;
const MAX_SPELLS: usize = 1000;
