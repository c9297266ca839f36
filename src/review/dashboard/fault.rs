//! Why a request to the dashboard failed.

use http::StatusCode;
use serde::Serialize;
use serde_json::json;

use super::login_wall::closed_page;
use crate::loopback::Refusal;
use crate::outcome::failure::Failure;
use crate::recording::Recording;
use crate::spec::Problem;
use crate::store;

#[derive(Debug, Clone, Serialize)]
pub struct Fault {
    #[serde(skip)]
    pub(super) status: StatusCode,
    code: String,
    pub(super) message: String,
    suggestion: String,
}

impl Fault {
    pub fn new(code: &str, message: impl Into<String>, suggestion: impl Into<String>) -> Self {
        let status = match code {
            "unknown_site" | "no_route" => StatusCode::NOT_FOUND,
            "changed_on_disk" | "stale" | "busy" => StatusCode::CONFLICT,
            "io" | "internal" => StatusCode::INTERNAL_SERVER_ERROR,
            _ => StatusCode::BAD_REQUEST,
        };
        Self {
            status,
            code: code.to_owned(),
            message: message.into(),
            suggestion: suggestion.into(),
        }
    }

    /// The person stopped a job. `left` says what became of its work.
    pub fn stopped(left: &str) -> Self {
        Self::new("interrupted", "It was stopped.", left)
    }

    /// A capture that gave nothing has a better reason, if the site turned it away.
    pub fn or_login_required(self, recording: &Recording) -> Self {
        closed_page(recording).map_or(self, |page| {
            let message = format!("No tool was found, and {} asks for a login.", page.path());
            Self::new("login_required", message, "Log in, then explore again.")
        })
    }
}

impl From<Refusal> for Fault {
    fn from(refusal: Refusal) -> Self {
        let suggestion = match refusal {
            Refusal::Host | Refusal::Origin | Refusal::Token => {
                "Open the whole link that `wma ui` printed."
            }
            Refusal::TooLarge(_) => "Send less. `wma import` takes a file of any size.",
            _ => "Reload the page, and try again.",
        };
        Self {
            status: refusal.status(),
            ..Self::new("refused", refusal.to_string(), suggestion)
        }
    }
}

impl From<store::Error> for Fault {
    fn from(error: store::Error) -> Self {
        Self::new(error.code(), error.to_string(), error.suggestion())
    }
}

impl From<Problem> for Fault {
    fn from(problem: Problem) -> Self {
        store::Error::Edit(problem).into()
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        let code = json!(failure.code);
        let code = code.as_str().unwrap_or_default();
        Self::new(code, failure.message, failure.suggestion)
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let reason = crate::text::wording::clip(&error.to_string(), 200);
        let message = format!("The request cannot be read: {reason}.");
        Self::new("bad_request", message, "Reload the page.")
    }
}

impl From<tokio::task::JoinError> for Fault {
    fn from(_: tokio::task::JoinError) -> Self {
        let suggestion = "Please report this as a bug in wma, with what its terminal shows.";
        Self::new("internal", "The work ended unexpectedly.", suggestion)
    }
}
