//! What a check's answers mean. Nothing here sends a request.

use super::expected;
use crate::extract::Row;
use crate::outcome::failure::{Code, Failure};
use crate::replay::Arguments;
use crate::spec::{Shape, Tool};
use crate::store::{Finding, Status};
use crate::text::words::mentions;

/// Why a tool is not `ok`.
#[derive(Debug, Clone, PartialEq)]
pub struct Fault {
    pub status: Status,
    pub reason: String,
    pub suggestion: String,
}

impl Fault {
    pub fn drifted(reason: impl Into<String>) -> Self {
        Self::new(Status::Drifted, reason.into())
    }

    pub fn skipped(reason: impl Into<String>) -> Self {
        Self::new(Status::Skipped, reason.into())
    }

    pub fn finding(self, tool: &Tool) -> Finding {
        Finding {
            name: tool.name.clone(),
            status: self.status,
            reason: self.reason,
            suggestion: self.suggestion,
        }
    }

    fn new(status: Status, reason: String) -> Self {
        Self {
            status,
            reason,
            suggestion: String::new(),
        }
    }
}

impl From<&Failure> for Fault {
    fn from(failure: &Failure) -> Self {
        Self {
            status: status_of(failure),
            reason: failure.message.clone(),
            suggestion: failure.suggestion.clone(),
        }
    }
}

/// What a failure would say of the tool, if every call ended in it.
pub fn status_of(failure: &Failure) -> Status {
    match failure.code {
        _ if failure.status.is_some() && mentions(&failure.message, FORGERY) => Status::Drifted,
        Code::LoginRequired => Status::LoginRequired,
        Code::Blocked | Code::RateLimited | Code::Refused => Status::Blocked,
        Code::Unreachable | Code::BrowserFailed => Status::Unreachable,
        Code::SiteError if failure.status >= Some(500) => Status::Unreachable,
        Code::InvalidArguments => Status::Skipped,
        Code::InvalidSpec => Status::Invalid,
        _ => Status::Drifted,
    }
}

/// Whether a failure would meet any other call too, so that none should be made.
pub fn halts(failure: &Failure) -> bool {
    match failure.code {
        Code::Unreachable | Code::BrowserFailed | Code::RateLimited => true,
        // A bot check stands before the whole site, where a 403 may be for one record.
        Code::Blocked => failure.status.is_none(),
        _ => false,
    }
}

/// Whether a 403 gives no reason. On a site that is open, it means that the request lacks something.
pub fn is_bare_refusal(failure: &Failure) -> bool {
    failure.code == Code::Blocked
        && failure.status == Some(403)
        && !mentions(&failure.message, DENIAL)
}

/// The fault that no other arguments would cure, among calls none of which gave data.
pub fn wall<'a>(failures: &[&'a Failure]) -> Option<&'a Failure> {
    let is_wall =
        |failure: &&Failure| !matches!(status_of(failure), Status::Drifted | Status::Skipped);
    failures.iter().copied().find(is_wall)
}

/// Judges a tool that gave no data for these calls, with each one's failure if it had one.
pub fn without_data(tool: &Tool, calls: &[(&Arguments, Option<&Failure>)]) -> Result<(), Fault> {
    let failures = || calls.iter().filter_map(|(_, failure)| *failure);
    let is_miss = |f: &&Failure| matches!(f.code, Code::NotFound | Code::InvalidArguments);
    let had_data = !tool.proof.calls.is_empty() || !tool.proof.fields.is_empty();
    let has_arguments = calls.iter().all(|(call, _)| !call.is_empty());
    if tool.documentation.is_some() && !had_data && has_arguments {
        return Err(Fault::skipped(
            "It comes from documentation, and none of its examples has ever given data.",
        ));
    }
    if let Some(failure) = failures().find(|failure| !is_miss(failure)) {
        return Err(failure.into());
    }
    let sent = calls
        .iter()
        .filter(|(_, failure)| failure.is_none_or(|f| f.code != Code::InvalidArguments));
    let is_plain = sent.clone().any(|(call, _)| call.is_empty());
    // One record may be deleted, and one word stop matching.
    let is_sure = is_plain || sent.count() > 1;
    match failures().min_by_key(|failure| failure.code == Code::InvalidArguments) {
        Some(failure) if failure.code == Code::InvalidArguments => Err(failure.into()),
        None if !had_data => Ok(()),
        _ if !is_sure => Err(Fault::skipped(
            "The one call that is known finds nothing now, as when its record was deleted.",
        )),
        Some(failure) if is_plain || tool.result.shape == Shape::Rows => Err(failure.into()),
        Some(failure) => Err(Fault::drifted(format!(
            "No record can be opened, of {} that were tried. {}",
            calls.len(),
            failure.message
        ))),
        None => Err(Fault::drifted(
            "It had rows, and now has none for any call that was tried.",
        )),
    }
}

/// Judges the fields of all the rows that a check was given.
pub fn fields(tool: &Tool, rows: &[&Row]) -> Result<(), Fault> {
    let differences = expected::differences(tool, rows);
    let told = differences.iter().take(TOLD).map(ToString::to_string);
    let mut reasons: Vec<String> = told.collect();
    if differences.len() > TOLD {
        reasons.push(format!("{} more differ.", differences.len() - TOLD));
    }
    match reasons.is_empty() {
        true => Ok(()),
        false => Err(Fault::drifted(reasons.join(" "))),
    }
}

pub fn ignored(param: &str) -> Fault {
    Fault::drifted(format!(
        "`{param}` no longer makes a difference to the answer."
    ))
}

pub const STUCK: &str = "The second page repeats the first.";

const TOLD: usize = 4;
const FORGERY: &str = "csrf xsrf nonce";
const DENIAL: &str = "authentication authenticated credentials login log sign permission \
    permissions bot bots blocked banned rate robots automated";
