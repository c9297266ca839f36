//! Takes a call to the tool that it names, and shapes the result.

use rmcp::ErrorData;
use rmcp::model::CallToolResult;
use serde_json::{Value, json};

use super::Server;
use crate::outcome::failure::Failure;
use crate::replay::{Arguments, Envelope, MAX_RESULT, action_status, drop_client_arguments};
use crate::spec::ACTION_STATUS;
use crate::text::wording::{LONGEST_WORD, clip};

impl Server {
    /// `client` is the name that the transport knows the caller by, if it has one.
    pub(super) async fn call(
        &self,
        name: &str,
        mut arguments: Arguments,
        client: Option<&str>,
    ) -> Result<CallToolResult, ErrorData> {
        let served = self.shelf.current();
        if let Some(own) = self.authoring.definitions(&served).find(|t| t.name == name) {
            return Ok(answer(Box::pin(self.author(&own, arguments, client)).await));
        }
        let listed = served.tools.iter().find(|t| t.definition.name == name);
        let schema = listed.map(|listed| listed.definition.input_schema.clone());
        drop_client_arguments(&mut arguments, &schema.unwrap_or_default());
        if let Some(home) = self.journal(&served).filter(|_| name == ACTION_STATUS) {
            return Ok(respond(action_status(home, &arguments)));
        }
        if let Some(live) = self.live.as_ref().filter(|live| live.catalog.has(name)) {
            live.follow(served.sites.iter().map(|(site, _)| site));
            // The browser has its own pace and its own limit on navigations.
            let outcome = match self.limiter.admit(BROWSER, false) {
                Ok(()) => live.call(name, arguments, client).await,
                Err(failure) => Err(failure),
            };
            return Ok(outcome.unwrap_or_else(|failure| respond(Err(failure))));
        }
        let listed = listed.ok_or_else(|| {
            let message = format!("Unknown tool: {}", clip(name, LONGEST_WORD));
            ErrorData::invalid_params(message, None)
        })?;
        let (site, runtime) = &served.sites[listed.site];
        let tool = &site.spec.tools[listed.tool];
        let is_local = tool
            .request
            .origin
            .parse()
            .is_ok_and(|url| runtime.is_local(&url));
        let outcome = match self.limiter.admit(&site.spec.id, !is_local) {
            Ok(()) => runtime.call(site, tool, arguments).await,
            Err(failure) => Err(failure),
        };
        Ok(respond_noting(
            outcome,
            runtime.egress().keyring().unsaved(),
        ))
    }
}

pub fn cancelled() -> ErrorData {
    ErrorData::internal_error("The call was cancelled.", None)
}

fn respond(outcome: Result<Envelope, Failure>) -> CallToolResult {
    respond_noting(outcome, None)
}

/// A session stays `unsaved`, so a result with no room for the note leaves it to the next.
fn respond_noting(outcome: Result<Envelope, Failure>, unsaved: Option<String>) -> CallToolResult {
    answer(outcome.map(|mut envelope| {
        // Moved, since `json!` would copy it.
        let data = envelope.data.take();
        let mut result = json!(envelope);
        result["data"] = data;
        if let Some(message) = unsaved {
            let mut noted = result.clone();
            let mut notes = noted["notes"].as_array().cloned().unwrap_or_default();
            notes.push(json!({"code": "session_not_saved", "message": message}));
            noted["notes"] = notes.into();
            if noted.to_string().len() <= MAX_RESULT {
                result = noted;
            }
        }
        result
    }))
}

pub fn answer(outcome: Result<Value, Failure>) -> CallToolResult {
    let redacted = |mut json| {
        crate::secrets::redact_json(&mut json);
        json
    };
    match outcome {
        Ok(result) => CallToolResult::structured(redacted(result)),
        Err(failure) => CallToolResult::structured_error(redacted(json!({"error": failure}))),
    }
}

/// No site has this id.
const BROWSER: &str = "";
