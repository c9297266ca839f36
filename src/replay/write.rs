//! A write: readied with fresh tokens, and sent once.

use std::ops::ControlFlow;

use serde_json::{Map, Value, json};
use url::Url;

use super::journaled::Journaled;
use super::outcome::{Answer, ROOM, bounded, field_names};
use super::{Arguments, Envelope, Runtime, outgoing, response, session, tokens};
use crate::egress::{Outgoing, Undelivered};
use crate::extract::notes::Notes;
use crate::extract::{self, dom, forms, walls};
use crate::failure::{Code, Failure};
use crate::spec::{DRY_RUN, PageStep, REQUEST_ID, Token, Tool, Via};
use crate::store::Site;
use crate::template::{self, Filled, Presets};

/// A write that is ready to go.
struct Ready {
    request: Outgoing,
    /// With its fragment, for page steps.
    url: Url,
    steps: Vec<PageStep>,
    /// What its form's page said.
    notes: Notes,
}

#[derive(Default)]
struct FreshForm {
    presets: Presets,
    notes: Notes,
    /// The tool's tokens, if the form's page has them all.
    tokens: Option<Map<String, Value>>,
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
        let draft = template::fill(tool, &arguments, &tokens::stand_ins(tool), None)?;
        let form_page = template::form_page(tool, &arguments)?;
        if dry_run {
            return Ok(preview(&draft, form_page.as_ref()));
        }
        let journaled = Journaled::new(&site.home, tool, &arguments, request_id.as_ref());
        if let Some(outcome) = journaled.earlier()? {
            return outcome;
        }
        let ready = self.ready(tool, &arguments, form_page, &draft.url).await?;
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
        let record = self.judge(tool, &arguments, &draft.url, &ready.notes, answer);
        claim.finish(record.await.map(|record| bounded(record, ROOM)))
    }

    async fn ready(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        form_page: Option<Url>,
        action: &Url,
    ) -> Result<Ready, Failure> {
        let mut form = match &form_page {
            Some(page) => self.read_form(tool, page, action).await?,
            None => FreshForm::default(),
        };
        let tokens = match (form.tokens.take(), &form_page) {
            (Some(tokens), _) => tokens,
            (None, None) => self.fetch_tokens(tool).await?,
            (None, Some(page)) => {
                // A page may end the tokens given out before it, so the form's page comes last.
                let tokens = self.fetch_tokens(tool).await?;
                form = self.read_form(tool, page, action).await?;
                tokens
            }
        };
        let FreshForm { presets, notes, .. } = form;
        let mut filled = template::fill_form(tool, arguments, &tokens, &presets)?;
        // Sites check these against forgery, and a browser on their own page would send them.
        let origin = filled.url.origin().ascii_serialization();
        let referer = form_page.map_or(format!("{origin}/"), String::from);
        for (name, value) in [("origin", origin), ("referer", referer)] {
            if tool.via == Via::Http && filled.headers.iter().all(|(set, _)| set != name) {
                filled.headers.push((name.to_owned(), value));
            }
        }
        let request = outgoing(&filled)?;
        Ok(Ready {
            request,
            steps: filled.steps,
            url: filled.url,
            notes,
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

    async fn read_form(&self, tool: &Tool, page: &Url, action: &Url) -> Result<FreshForm, Failure> {
        let fetched = self.send(tool, Outgoing::get(page.clone())).await?;
        session::check_landing(page, fetched.url.path())?;
        let response = response(&fetched);
        let text = response.text(tool.request.charset.as_deref());
        walls::by_status(&response, &text)?;
        let document = dom::parse(&text)?;
        let forms = forms::forms(&document, response.url);
        // Another origin's fields are not this one's to receive.
        let form = forms::sending(&forms, action, &field_names(tool))
            .filter(|_| fetched.url.origin() == page.origin());
        let Some(form) = form else {
            let wall = walls::in_page(&document, response.url);
            return Err(wall.unwrap_or_else(|| no_form(fetched.url.path() != page.path())));
        };
        let presets = Presets {
            query: form.action.query_pairs().into_owned().collect(),
            body: form.presets(),
        };
        let token = |(name, token): (&String, &Token)| {
            let value = extract::token(&token.take, &response)
                .filter(|_| token.from.origin() == page.origin());
            Some((name.clone(), Value::from(value?)))
        };
        Ok(FreshForm {
            presets,
            notes: Notes::of(&document),
            tokens: tool.tokens.iter().map(token).collect(),
        })
    }
}

fn no_form(was_redirected: bool) -> Failure {
    let (code, what) = match was_redirected {
        true => (Code::NotFound, "led to another page"),
        false => (Code::Drifted, "no longer has the form"),
    };
    Failure::new(
        code,
        format!("The form's address {what}, so nothing was sent."),
        "Check that the record exists and may be changed. If so, capture the site again.",
    )
}

/// The request as it would be sent, with stand-ins for its tokens.
fn preview(draft: &Filled, form_page: Option<&Url>) -> Envelope {
    let headers = draft
        .headers
        .iter()
        .map(|(name, value)| (name.clone(), json!(value)));
    let mut data =
        json!({"outcome": "not_sent", DRY_RUN: true, "method": draft.method, "url": draft.url});
    if let Some(page) = form_page {
        data["other_fields_from"] = json!(page);
    }
    data["headers"] = Value::Object(headers.collect::<Map<_, _>>());
    if let Some(body) = &draft.body {
        data["body"] = json!(String::from_utf8_lossy(body));
    }
    bounded(data, ROOM)
}
