//! Why a request to the dashboard failed.

use http::StatusCode;
use serde::Serialize;
use serde_json::json;

use crate::loopback::Refusal;
use crate::outcome::failure::Failure;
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
