//! An answer that the agent made up, and where it may stand in for the site's.

use http::header::{self, HeaderValue};
use http::{Method, Response, StatusCode};
use mime::Mime;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::plain::{check_plain, needs_evaluate};
use crate::browser::Purpose;
use crate::egress::Outgoing;
use crate::outcome::failure::Failure;
use crate::serve::live::catalog::invalid;
use crate::text::wording::count;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Wish {
    status: Option<u16>,
    #[serde(default)]
    body: String,
    content_type: Option<String>,
}

pub struct Mock {
    status: StatusCode,
    body: String,
    media: Mime,
    /// It may be a document or a script.
    may_run: bool,
}

impl Mock {
    pub fn new(wish: &Wish, may_run: bool, has_session: bool) -> Result<Self, Failure> {
        let status = StatusCode::from_u16(wish.status.unwrap_or(200)).ok();
        let status = status.filter(|status| !status.is_redirection());
        let status =
            status.ok_or_else(|| invalid("A mock cannot redirect.", "Give another status."))?;
        let media = wish.content_type.as_deref().unwrap_or("application/json");
        let media: Mime = media.parse().map_err(|_| {
            invalid(
                "The contentType is not a media type.",
                "Give one such as application/json.",
            )
        })?;
        if !may_run {
            check_inert(&wish.body, &media, has_session)?;
        }
        Ok(Self {
            status,
            body: wish.body.clone(),
            media,
            may_run,
        })
    }

    /// `None` for a request that it may not answer.
    pub fn answer(&self, request: &Outgoing, purpose: Purpose) -> Option<Response<String>> {
        let is_data = purpose == Purpose::Script && !request.is_navigation();
        if request.is_websocket() || !(is_data || self.may_run) {
            return None;
        }
        let mut answer = Response::builder()
            .header(header::CACHE_CONTROL, "no-store")
            .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
            .header(header::ACCESS_CONTROL_ALLOW_CREDENTIALS, "true");
        for (asked, allowed) in [
            (header::ORIGIN, header::ACCESS_CONTROL_ALLOW_ORIGIN),
            (
                header::ACCESS_CONTROL_REQUEST_METHOD,
                header::ACCESS_CONTROL_ALLOW_METHODS,
            ),
            (
                header::ACCESS_CONTROL_REQUEST_HEADERS,
                header::ACCESS_CONTROL_ALLOW_HEADERS,
            ),
        ] {
            if let Some(value) = request.headers.get(asked) {
                answer = answer.header(allowed, value);
            }
        }
        // The browser must not remember this leave for a request that reaches the site.
        if method_asked_for(request).is_some() {
            let answer = answer.header(header::ACCESS_CONTROL_MAX_AGE, 0);
            return answer
                .status(StatusCode::NO_CONTENT)
                .body(String::new())
                .ok();
        }
        let media = HeaderValue::try_from(self.media.as_ref()).ok()?;
        let answer = answer.header(header::CONTENT_TYPE, media);
        answer.status(self.status).body(self.body.clone()).ok()
    }

    pub fn told(&self) -> String {
        let reach = if self.may_run {
            ""
        } else {
            ", for fetch and XHR"
        };
        let (status, size) = (self.status.as_u16(), count(self.body.len(), "byte"));
        format!("{status} {}, {size}{reach}", self.media.essence_str())
    }
}

/// The method of the request that a preflight asks leave for.
pub fn method_asked_for(request: &Outgoing) -> Option<&str> {
    let asked = request.headers.get(header::ACCESS_CONTROL_REQUEST_METHOD)?;
    asked
        .to_str()
        .ok()
        .filter(|_| request.method == Method::OPTIONS)
}

fn check_inert(body: &str, media: &Mime, has_session: bool) -> Result<(), Failure> {
    let is_json = body.is_empty() || serde_json::from_str::<IgnoredAny>(body).is_ok();
    if !is_json || *media != mime::APPLICATION_JSON {
        return Err(needs_evaluate(
            "A mock that is not JSON could run as a script.",
            "Give JSON",
        ));
    }
    // A page would also store a mocked token, and wma would then take it into the session.
    if has_session && !body.is_empty() {
        let message = "In a saved session, a mocked body could steer a page that is logged in.";
        return Err(needs_evaluate(message, "Mock only a status"));
    }
    check_plain(body)
}
