//! Runs tools: arguments become requests, and responses become bounded results.

mod arguments;
mod call;
mod cursor;
mod envelope;
mod fields;
mod next_link;
mod recent;
mod split;
mod tokens;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

pub use envelope::Envelope;

use crate::egress::{Egress, Fetched, Outgoing};
use crate::extract::{self, Extracted, Next, Response};
use crate::failure::{Code, Failure};
use crate::spec::{Effect, Tool, Via};
use crate::template::{self, Filled};
use recent::Recent;

pub type Arguments = Map<String, Value>;

/// What calls share: connections, cookies and caches. Any number may run at once.
pub struct Runtime {
    egress: Egress,
    validators: arguments::Validators,
    tokens: Recent<String>,
    /// Pages too long for one result, kept so that their continuations need no request.
    long_pages: Recent<Arc<Extracted>>,
}

impl Runtime {
    pub fn new(egress: Egress) -> Self {
        Self {
            egress,
            validators: arguments::Validators::default(),
            tokens: Recent::new(64, Duration::from_secs(300)),
            long_pages: Recent::new(4, Duration::from_secs(120)),
        }
    }

    /// One of the site's pages, with every field and no bound on its size.
    ///
    /// This checks neither the arguments' types nor whether the tool is enabled or approved.
    pub async fn page(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        next: Option<&Next>,
    ) -> Result<Extracted, Failure> {
        // Unsafe values are refused before anything is sent, even for a token.
        prepare(tool, arguments, &tokens::stand_ins(tool), next)?;
        // A write is never sent twice, so its one chance gets new tokens.
        if tool.effect == Effect::Read
            && let Some(tokens) = self.cached_tokens(tool)
        {
            match self.attempt(tool, arguments, &tokens, next).await {
                Err(failure) if tokens::may_be_stale(&failure) => {}
                outcome => return outcome,
            }
        }
        let tokens = self.fetch_tokens(tool).await?;
        self.attempt(tool, arguments, &tokens, next).await
    }

    async fn attempt(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        tokens: &Map<String, Value>,
        next: Option<&Next>,
    ) -> Result<Extracted, Failure> {
        let filled = prepare(tool, arguments, tokens, next)?;
        let fetched = match &tool.via {
            Via::Http => self.egress.fetch(outgoing(&filled)?).await?,
            Via::Fetch { .. } | Via::Page { .. } => {
                return Err(Failure::new(
                    Code::BrowserFailed,
                    "This tool runs in a browser, which this build of wma cannot do.",
                    "Use another tool.",
                ));
            }
        };
        extract::read(tool, &response(&fetched), paging_value(tool, next))
    }
}

/// The request for a tool's first page, or for a later one.
fn prepare(
    tool: &Tool,
    arguments: &Arguments,
    tokens: &Map<String, Value>,
    next: Option<&Next>,
) -> Result<Filled, Failure> {
    let filled = template::fill(tool, arguments, tokens, paging_value(tool, next))?;
    match next {
        Some(Next::Url(link)) => next_link::follow(tool, filled, link),
        _ => Ok(filled),
    }
}

fn paging_value<'a>(tool: &'a Tool, next: Option<&'a Next>) -> Option<&'a Value> {
    match next {
        Some(Next::Value(value)) => Some(value),
        _ => tool.paging.as_ref()?.first.as_ref(),
    }
}

fn outgoing(filled: &Filled) -> Result<Outgoing, Failure> {
    let illegal = |what: &str| {
        let message = format!("The tool's request has an illegal {what}.");
        Failure::new(Code::Refused, message, "Correct it in the spec.")
    };
    let mut headers = HeaderMap::new();
    for (name, value) in &filled.headers {
        let name = HeaderName::try_from(name).map_err(|_| illegal("header"))?;
        headers.append(
            name,
            HeaderValue::try_from(value).map_err(|_| illegal("header"))?,
        );
    }
    let mut url = filled.url.clone();
    url.set_fragment(None);
    Ok(Outgoing {
        method: filled.method.parse().map_err(|_| illegal("method"))?,
        url,
        headers,
        body: filled.body.clone().map(Into::into),
    })
}

fn response(fetched: &Fetched) -> Response<'_> {
    Response {
        url: &fetched.url,
        status: fetched.status,
        headers: &fetched.headers,
        body: &fetched.body,
    }
}

fn invalid(message: impl Into<String>, suggestion: impl Into<String>) -> Failure {
    Failure::new(Code::InvalidArguments, message, suggestion)
}
