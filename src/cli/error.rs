//! Why a command failed, and the one place that prints it.

use std::process::ExitCode;

use serde_json::{Value, json};

use super::output;
use crate::outcome::failure::Failure;
use crate::review::dashboard::Fault;
use crate::{capture, egress, store};

#[derive(Debug)]
pub struct Error {
    code: String,
    message: String,
    suggestion: String,
    /// What the command has to report beside the error, for `--json`.
    findings: Box<Value>,
}

impl Error {
    pub fn new(code: &str, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self {
            code: code.into(),
            message: message.into(),
            suggestion: suggestion.into(),
            findings: Box::new(json!({})),
        }
    }

    /// The command line itself is wrong.
    pub fn usage(message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        Self::new(USAGE, message, suggestion)
    }

    /// The operating system refused something that it normally gives.
    pub fn system(error: std::io::Error) -> Self {
        let suggestion = "Check this machine's free disk, memory and limits.";
        Self::new("io", format!("The system refused: {error}."), suggestion)
    }

    /// Adds the members of an object to the error's JSON document.
    pub fn with_findings(self, findings: Value) -> Self {
        let findings = Box::new(findings);
        Self { findings, ..self }
    }

    /// Adds a sentence to what happened.
    pub fn adding(self, sentence: &str) -> Self {
        let message = format!("{} {sentence}", self.message);
        Self { message, ..self }
    }

    /// Its code, its message and its suggestion.
    pub fn parts(&self) -> [&str; 3] {
        [&self.code, &self.message, &self.suggestion]
    }

    /// What happened and what to do next.
    pub fn sentences(&self) -> String {
        format!("{} {}", self.message, self.suggestion)
    }

    pub fn report(self, json: bool) -> ExitCode {
        let Self {
            code,
            message,
            suggestion,
            mut findings,
        } = self;
        output::note(format!("error: {message} {suggestion}"));
        let exit = if code == USAGE { 2 } else { 1 };
        if json {
            let mut error = json!({"code": code, "message": message, "suggestion": suggestion});
            if let Some(wait) = findings.pointer("/error/retry_after_ms") {
                error["retry_after_ms"] = wait.clone();
            }
            findings["error"] = error;
            output::json(&findings);
        }
        ExitCode::from(exit)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{} {}", self.message, self.suggestion)
    }
}

impl From<Failure> for Error {
    fn from(failure: Failure) -> Self {
        let code = json!(failure.code);
        let code = code.as_str().unwrap_or_default();
        let error = Self::new(code, failure.message, failure.suggestion);
        match failure.retry_after_ms {
            Some(wait) => error.with_findings(json!({"error": {"retry_after_ms": wait}})),
            None => error,
        }
    }
}

impl From<egress::Error> for Error {
    fn from(error: egress::Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<capture::Error> for Error {
    fn from(error: capture::Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<store::Error> for Error {
    fn from(error: store::Error) -> Self {
        Self::new(error.code(), error.to_string(), error.suggestion())
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(&error.code, error.message, error.suggestion)
    }
}

const USAGE: &str = "usage";
