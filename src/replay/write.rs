//! A write: readied by its steps, and sent once.

use std::ops::ControlFlow;

use serde_json::{Map, Value, json};
use url::Url;

use super::created::Written;
use super::journaled::Journaled;
use super::outcome::{Answer, ROOM, bounded};
use super::steps::Gathered;
use super::{Arguments, Envelope, Runtime, outgoing, steps};
use crate::egress::{Fetched, Outgoing, Undelivered};
use crate::extract::notes::Notes;
use crate::outcome::failure::Failure;
use crate::spec::{DRY_RUN, PageStep, REQUEST_ID, Tool, Via};
use crate::store::Site;
use crate::template::{self, Filled};

/// A write that is ready to go.
struct Ready {
    request: Outgoing,
    /// With its fragment, for page steps.
    url: Url,
    steps: Vec<PageStep>,
    /// What its form's page said.
    notes: Notes,
    form_page: Option<Fetched>,
}

impl Runtime {
    /// The arguments have been checked against the tool's schema.
    pub(super) async fn write(
        &self,
        site: &Site,
        tool: &Tool,
        mut arguments: Arguments,
    ) -> Result<Envelope, Failure> {
        let dry_run = arguments.shift_remove(DRY_RUN) == Some(Value::Bool(true));
        let request_id = arguments.shift_remove(REQUEST_ID);
        // Unsafe values are refused before anything is sent, even for a token.
        let draft = template::fill(tool, &arguments, &steps::stand_ins(tool), None)?;
        let supplier = steps::rehearse(tool, &arguments)?;
        if dry_run {
            return Ok(preview(&draft, supplier.as_ref()));
        }
        let journaled = Journaled::new(&site.home, tool, &arguments, request_id.as_ref());
        if let Some(outcome) = journaled.earlier()? {
            return outcome;
        }
        let ready = self.ready(tool, &arguments).await?;
        let claim = match journaled.claim()? {
            ControlFlow::Continue(claim) => claim,
            ControlFlow::Break(outcome) => return outcome,
        };
        let answer = match self.deliver(tool, &ready).await {
            Ok(answer) => answer,
            Err(unsent) => {
                claim.withdraw();
                return Err(unsent);
            }
        };
        let written = Written {
            tool,
            arguments: &arguments,
            url: &ready.url,
            form_page: ready.form_page.as_ref(),
        };
        let came = match &answer {
            Answer::Came { fetched, .. } => Some(Fetched::clone(fetched)),
            Answer::Lost(_) => None,
        };
        let record = self.judge(tool, &arguments, &draft.url, &ready.notes, answer);
        let record = match (record.await, came) {
            (Ok(record), Some(came)) => Ok(with_id(record, self.new_id(&written, came).await)),
            (record, _) => record,
        };
        claim.finish(record.map(|record| bounded(record, ROOM)))
    }

    async fn ready(&self, tool: &Tool, arguments: &Arguments) -> Result<Ready, Failure> {
        let egress = &self.egress;
        let call = super::asking::Call {
            tool,
            arguments,
            egress,
        };
        let Gathered { values, form, .. } = self.gather(call, None, None).await?;
        let (presets, notes, asked, form_page) = match form {
            Some(form) => (form.presets, form.notes, Some(form.asked), Some(form.page)),
            None => Default::default(),
        };
        let mut filled = template::fill_over(tool, arguments, &values, None, &presets)?;
        if let Some(page) = asked.or_else(|| filled.url.join("/").ok()) {
            super::asking::as_from_page(tool, &mut filled, &page);
        }
        let request = outgoing(&filled)?;
        Ok(Ready {
            request,
            steps: filled.steps,
            url: filled.url,
            notes,
            form_page,
        })
    }

    /// The error is for a write that is known not to have left.
    async fn deliver(&self, tool: &Tool, ready: &Ready) -> Result<Answer, Failure> {
        let request = ready.request.clone();
        let in_browser = match &tool.via {
            Via::Http => {
                return match self.egress.deliver(request).await {
                    Ok((fetched, was_redirected)) => Ok(Answer::Came {
                        fetched: Box::new(fetched),
                        was_redirected,
                    }),
                    Err(Undelivered::Lost(error)) => Ok(Answer::Lost(error.to_string())),
                    Err(Undelivered::NotSent(error)) => Err(error.into()),
                };
            }
            Via::Fetch { page } => self.browser.fetch(page, request).await,
            Via::Page { .. } => {
                let rendered = self
                    .browser
                    .render(&ready.url, &ready.steps, tool.effect, &self.allowed_actions)
                    .await;
                // The page may show nothing of an error that its own request got.
                rendered
                    .and_then(|rendered| Ok(rendered.lacked.transpose()?.unwrap_or(rendered.page)))
            }
        };
        Ok(match in_browser {
            Ok(fetched) => Answer::Came {
                was_redirected: fetched.url.path() != ready.url.path(),
                fetched: Box::new(fetched),
            },
            Err(failure) => Answer::Lost(failure.message),
        })
    }
}

/// Puts a new record's id near the start of a result, where no cut takes it off.
fn with_id(mut record: Value, id: Option<Value>) -> Value {
    if let (Some(members), Some(id)) = (record.as_object_mut(), id) {
        members.shift_insert(members.len().min(1), "id".to_owned(), id);
    }
    record
}

/// The request as it would be sent, with stand-ins for what it fetches.
fn preview(draft: &Filled, supplier: Option<&Url>) -> Envelope {
    let headers = draft
        .headers
        .iter()
        .map(|(name, value)| (name.clone(), json!(value)));
    let mut data =
        json!({"outcome": "not_sent", DRY_RUN: true, "method": draft.method, "url": draft.url});
    if let Some(page) = supplier {
        data["other_fields_from"] = json!(page);
    }
    data["headers"] = Value::Object(headers.collect::<Map<_, _>>());
    if let Some(body) = &draft.body {
        data["body"] = json!(String::from_utf8_lossy(body));
    }
    bounded(data, ROOM)
}
