//! Runs tools: arguments become requests, and responses become bounded results.

mod arguments;
mod asking;
pub mod blank;
mod call;
mod created;
mod cursor;
pub mod drift;
mod envelope;
mod fields;
mod form;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod in_browser;
mod job;
mod journaled;
mod listing;
mod lookup;
mod meter;
mod next_link;
mod outcome;
mod postback;
mod question;
mod recent;
mod saving;
mod session;
mod split;
mod steps;
mod sticky;
mod tape;
mod unread;
mod write;

#[cfg(test)]
mod tests;

use std::sync::Arc;
use std::time::Duration;

use http::{HeaderMap, HeaderName, HeaderValue};
use serde_json::{Map, Value};

pub use arguments::{Validators, drop_client_arguments};
pub use envelope::{Envelope, MAX_RESULT};
pub use journaled::action_status;
pub use listing::{PageStep, step_between_pages};
pub use question::Question;
pub use session::LOGIN_PAGES;
pub use split::{size, take};
pub use steps::STAND_IN;
pub use tape::{NOT_RECORDED, Tape, pairs};
pub use unread::{address_of_page, blind, default_fields, rehearsed};

use crate::adapter;
use crate::browser::Remote;
use crate::egress::{self, Egress, Fetched, Outgoing};
use crate::extract::barrier::Barrier;
use crate::extract::{self, Extracted, Next, Response};
use crate::outcome::failure::{Code, Failure};
use crate::policy::{AllowedActions, Attempt, afterwards};
use crate::spec::{Effect, Shape, Tool, Via};
use crate::template::{self, Filled};
use in_browser::InBrowser;
use recent::Recent;

pub type Arguments = Map<String, Value>;

/// What calls share: connections, cookies and caches. Any number may run at once.
pub struct Runtime {
    egress: Egress,
    browser: InBrowser,
    allowed_actions: AllowedActions,
    validators: arguments::Validators,
    tokens: Recent<String>,
    remembered: asking::Remembered,
    renewal: session::Renewal,
    /// Pages too long for one result, kept so that their continuations need no request.
    long_pages: Recent<Arc<Extracted>>,
    /// Doubts about tools that a second look has just dispelled.
    doubts: Recent<()>,
    tape: Option<Tape>,
}

impl Runtime {
    pub fn new(egress: Egress) -> Self {
        Self {
            browser: InBrowser::new(egress.clone()),
            allowed_actions: AllowedActions::default(),
            egress,
            tape: None,
            validators: arguments::Validators::default(),
            renewal: session::Renewal::default(),
            tokens: Recent::new(64, Duration::from_secs(300)),
            remembered: asking::Remembered::default(),
            doubts: Recent::new(256, Duration::from_secs(60)),
            long_pages: Recent::new(4, Duration::from_secs(120)),
        }
    }

    pub fn egress(&self) -> &Egress {
        &self.egress
    }

    pub fn is_local(&self, url: &url::Url) -> bool {
        self.egress.is_local(url)
    }

    /// For work that nobody is waiting on, as a proof is. A call returns the wait instead.
    pub async fn sit_out_pause(&self, url: &url::Url) {
        self.egress.sit_out_pause(url).await;
    }

    /// Lets page steps take actions of these kinds.
    pub fn allowing(self, allowed_actions: AllowedActions) -> Self {
        Self {
            allowed_actions,
            ..self
        }
    }

    /// Has its reads recorded on a tape, or answered by it.
    pub fn with_tape(self, tape: Tape) -> Self {
        let tape = Some(tape);
        Self { tape, ..self }
    }

    pub fn tape(&self) -> Option<&Tape> {
        self.tape.as_ref()
    }

    /// Has the tools that need a browser use this one, if it is given.
    pub fn browsing_in(mut self, remote: Option<Remote>) -> Self {
        self.browser.remote = remote;
        self
    }

    /// One of the site's pages, with every field and no bound on its size. With `fields` among the
    /// arguments, JSON rows also have the members that it takes to give those.
    ///
    /// This checks neither the arguments' types nor whether the tool is enabled or approved.
    pub async fn page(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        next: Option<&Next>,
    ) -> Result<Extracted, Failure> {
        // Unsafe values are refused before anything is sent, even for a token.
        let first = prepare(tool, arguments, &steps::stand_ins(tool), next)?;
        steps::rehearse(tool, arguments)?;
        if tool.effect == Effect::Write {
            let message = "A write is sent only by a call of its own, never to read or to prove.";
            return Err(Failure::new(Code::Refused, message, "Use a read tool."));
        }
        if let Some(tokens) = self.cached_tokens(tool) {
            match self.attempt(tool, arguments, Some(tokens), next).await {
                Err(failure) if steps::may_be_stale(&failure) => {}
                outcome => return blank::refused(tool, arguments, outcome?),
            }
        }
        let mut page = self.attempt(tool, arguments, None, next).await;
        let is_live = self.tape().is_none_or(|tape| !tape.is_played());
        if is_live
            && page
                .as_ref()
                .is_err_and(|failure| Barrier::Consent.caused(failure))
        {
            // The browser declines, and leaves the site's cookie for that to direct requests.
            let door = if first.method == "GET" {
                first.url
            } else {
                first.url.join("/").unwrap_or(first.url)
            };
            let _ = Box::pin(
                self.browser
                    .render(&door, &[], Effect::Read, &self.allowed_actions),
            )
            .await;
            page = Box::pin(self.attempt(tool, arguments, None, next)).await;
        }
        blank::refused(tool, arguments, page?)
    }

    async fn attempt(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        tokens: Option<Map<String, Value>>,
        next: Option<&Next>,
    ) -> Result<Extracted, Failure> {
        let egress = &self.egress_for(tool, arguments);
        let call = asking::Call {
            tool,
            arguments,
            egress,
        };
        let asked = self.ask(call, tokens, next).await?;
        let filled = asked.filled;
        let read = |fetched: &Fetched| {
            session::check_landing(&filled.url, fetched.url.path())?;
            let fetched = session::redacted(fetched.clone());
            let wanted = fields::Choice::new(&tool.result, arguments).members();
            let current = paging_value(tool, next);
            let page = extract::read_members(tool, &response(&fetched), current, wanted);
            let page = page.map_err(|failure| drift::with_answer(failure, &fetched.body));
            let (url, headers, body) = (fetched.url, fetched.headers, fetched.body);
            let answer = Some(Arc::new(extract::Answer { url, headers, body }));
            session::redact_outcome(page.map(|page| Extracted { answer, ..page }))
        };
        if !matches!(tool.via, Via::Page { .. }) {
            self.check_meter(tool)?;
            let mut fetched = match asked.answer {
                Some(answer) => answer,
                None => self.send_by(egress, tool, outgoing(&filled)?).await?,
            };
            check_that_it_read(tool, &filled, fetched.status)?;
            let quota = self.read_meter(tool, &mut fetched)?;
            let mut page = read(&fetched)?;
            self.offer_next_turn(call, next, &filled, &fetched, &mut page)?;
            sticky::account_for(&mut page, tool, arguments, &filled.url, egress);
            drift::signs::note_doubt(&mut page, tool, &fetched);
            return Ok(Extracted { quota, ..page });
        }
        let mut lacked = None;
        let rendering = async {
            let (url, allowed) = (&filled.url, &self.allowed_actions);
            let rendered = self
                .browser
                .render(url, &filled.steps, tool.effect, allowed);
            let rendered = rendered.await?;
            lacked = rendered.lacked;
            Ok(rendered.page)
        };
        let manner = || format!("page {:?}", filled.steps);
        let opening = Outgoing::get(filled.url.clone());
        let extracted = read(&self.taped(manner, &opening, rendering).await?);
        let has_data = extracted.as_ref().is_ok_and(|e| !e.data.rows().is_empty());
        if let Some(lacked) = lacked.filter(|_| !has_data) {
            extract::walls::by_status(&response(&lacked?), "")?;
        }
        extracted
    }

    async fn taped(
        &self,
        manner: impl FnOnce() -> String,
        request: &Outgoing,
        live: impl Future<Output = Result<Fetched, Failure>>,
    ) -> Result<Fetched, Failure> {
        let live = Box::pin(live);
        match &self.tape {
            Some(tape) => tape.answer(manner(), request, live).await,
            None => live.await,
        }
    }

    /// Sends one of a tool's requests, from inside a page if the tool needs that.
    async fn send(&self, tool: &Tool, request: Outgoing) -> Result<Fetched, Failure> {
        self.send_by(&self.egress, tool, request).await
    }

    async fn send_by(
        &self,
        egress: &Egress,
        tool: &Tool,
        request: Outgoing,
    ) -> Result<Fetched, Failure> {
        let manner = || match tool.via {
            Via::Fetch { .. } => "fetch".to_owned(),
            _ => tool.proof.narrowing_cookies.join(" "),
        };
        self.taped(
            manner,
            &request,
            self.send_live(egress, tool, request.clone()),
        )
        .await
    }

    async fn send_live(
        &self,
        egress: &Egress,
        tool: &Tool,
        request: Outgoing,
    ) -> Result<Fetched, Failure> {
        match &tool.via {
            Via::Fetch { page } => self.browser.fetch(page, request).await,
            Via::Http if adapter::is_api_call(tool) => Ok(egress.call_api(request).await?),
            Via::Http | Via::Page { .. } => {
                let asked = request.url.clone();
                let fetched = egress.fetch(request).await;
                if let Err(egress::Error::Disallowed { path, .. }) = &fetched {
                    session::check_landing(&asked, path)?;
                }
                Ok(fetched?)
            }
        }
    }
}

/// Fails with `outcome_unknown`, which no other read gives.
fn check_that_it_read(tool: &Tool, sent: &Filled, status: u16) -> Result<(), Failure> {
    if status != 201 {
        return Ok(());
    }
    let body = sent.body.as_deref().map(String::from_utf8_lossy);
    let (method, url, body) = (&*sent.method, &sent.url, body.as_deref());
    let gives_rows = tool.result.shape == Shape::Rows;
    match afterwards::in_status_of_tool(&Attempt { method, url, body }, status, gives_rows) {
        false => Ok(()),
        true => Err(Failure::new(
            Code::OutcomeUnknown,
            format!(
                "{} is meant to read, but {}.",
                tool.name,
                afterwards::CREATED
            ),
            "Do not call it again. The user looks at the site, and switches the tool off.",
        )),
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
