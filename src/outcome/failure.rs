//! Why a tool call gave no data, in the form that an agent reads.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// A failed call: what kind of failure, what happened, and what to do next.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{message} {suggestion}")]
pub struct Failure {
    pub code: Code,
    pub message: String,
    pub suggestion: String,
    /// How long to wait before another call, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retry_after_ms: Option<u32>,
    /// The HTTP status that said so, where one did.
    #[serde(skip)]
    pub status: Option<u16>,
    /// The answer that did not have the tool's shape.
    #[serde(skip)]
    pub unread: Option<Arc<str>>,
}

impl Failure {
    pub fn new(code: Code, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self {
            code,
            message: message.into(),
            suggestion: suggestion.into(),
            retry_after_ms: None,
            status: None,
            unread: None,
        }
    }

    pub fn retry_after(mut self, wait: Duration) -> Self {
        let millis = wait.as_nanos().div_ceil(1_000_000);
        self.retry_after_ms = Some(millis.try_into().unwrap_or(u32::MAX));
        self
    }
}

/// The kinds of failure. Scripts match on these names, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// An argument or cursor is unknown, mistyped or unsafe. Nothing was sent.
    InvalidArguments,
    /// No tool of that name may be called.
    UnknownTool,
    /// The site has no such record.
    NotFound,
    /// The site answered with a login page or a 401.
    LoginRequired,
    /// The site turned wma away: a bot check or a 403.
    Blocked,
    /// The site, or wma's own limit, asks for a pause.
    RateLimited,
    /// The site reported an error, whatever the status code.
    SiteError,
    /// The answer no longer has the shape that the tool reads.
    Drifted,
    /// The tool looks for its data in a place where no answer is known to have had it.
    InvalidSpec,
    /// No answer: DNS, connection, TLS or a deadline.
    Unreachable,
    /// The guard, robots.txt or a missing grant forbids the request.
    Refused,
    /// The answer is over the size limit.
    TooLarge,
    /// The tool needs a browser, and none could be run.
    BrowserFailed,
    /// The site turned down a write's input.
    Rejected,
    /// A write was sent, and nothing shows whether it took effect.
    OutcomeUnknown,
    /// Nothing on the page matches a browser tool's target.
    TargetNotFound,
    /// Several elements match it.
    AmbiguousTarget,
    /// A ref's element has gone, or has another name now.
    StaleRef,
    /// The element stayed hidden, disabled, covered or moving.
    NotActionable,
    /// A field does not hold what was put in it.
    ValueMismatch,
    /// The page takes nothing until its dialog is answered.
    DialogOpen,
    /// The page hung, or what was waited for did not happen.
    Timeout,
    /// The page is not as an assertion or a baseline says.
    AssertionFailed,
}
