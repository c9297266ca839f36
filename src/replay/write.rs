//! A write: readied with fresh tokens, journaled, sent once, and judged by its answer.

use serde_json::{Map, Value, json};
use url::Url;

use super::envelope::MAX_RESULT;
use super::split::take;
use super::{Arguments, Envelope, Runtime, invalid, outgoing, response, session, tokens};
use crate::egress::{Fetched, Outgoing, Undelivered};
use crate::extract::acceptance::{self, Sent};
use crate::extract::notes::Notes;
use crate::extract::{self, Data, Extracted, dom, forms, walls};
use crate::failure::{Code, Failure};
use crate::spec::{Body, DRY_RUN, PageStep, REQUEST_ID, Token, Tool, Via};
use crate::store::{Begun, Call, Home, Site};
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

/// What a write that was sent got back, and whether that came by a redirect.
type Answer = Result<(Fetched, bool), Failure>;

/// The `action_status` tool.
pub fn action_status(home: &Home, arguments: &Arguments) -> Result<Envelope, Failure> {
    match arguments.get(REQUEST_ID).and_then(Value::as_str) {
        Some(id) if arguments.len() == 1 => Ok(bounded(home.journal().status(id)?, ROOM + 1000)),
        _ => Err(invalid(
            "This tool takes `request_id`, a string, and nothing else.",
            "Give the request_id of an earlier call.",
        )),
    }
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
        let journal = site.home.journal();
        let call = request_id
            .as_ref()
            .and_then(Value::as_str)
            .map(|request_id| Call {
                request_id,
                tool: &tool.name,
                identity: json!([tool.request, arguments]),
            });
        if let Some(call) = &call
            && let Some(outcome) = journal.earlier(call)?
        {
            return outcome.and_then(repeated);
        }
        let ready = self.ready(tool, &arguments, form_page, &draft.url).await?;
        let pending = match call.map(|call| journal.begin(&call)).transpose()? {
            Some(Begun::Repeat(outcome)) => return outcome.and_then(repeated),
            Some(Begun::Fresh(pending)) => Some(pending),
            None => None,
        };
        let outcome = match self.deliver(tool, &ready).await {
            Ok(answer) => answer.and_then(|(fetched, was_redirected)| {
                let sent = Sent {
                    url: &draft.url,
                    fields: &field_names(tool),
                    was_redirected,
                    earlier: &ready.notes,
                };
                judge(tool, fetched, &sent)
            }),
            Err(unsent) => {
                if let Some(pending) = pending {
                    pending.withdraw();
                }
                return Err(unsent);
            }
        };
        if let Some(pending) = pending {
            pending.finish(&outcome.clone().map(|envelope| json!(envelope)));
        }
        outcome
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

    /// The outer error is for a write that is known not to have left.
    async fn deliver(&self, tool: &Tool, ready: &Ready) -> Result<Answer, Failure> {
        let request = ready.request.clone();
        let in_browser = match &tool.via {
            Via::Http => {
                return match self.egress.deliver(request).await {
                    Ok(answer) => Ok(Ok(answer)),
                    Err(Undelivered::Lost(error)) => {
                        Ok(Err(acceptance::unknown(&error.to_string())))
                    }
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
        let moved = |fetched: &Fetched| fetched.url.path() != ready.url.path();
        Ok(in_browser
            .map(|fetched| (fetched.clone(), moved(&fetched)))
            .map_err(|failure| acceptance::unknown(&failure.message)))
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

fn judge(tool: &Tool, fetched: Fetched, sent: &Sent<'_>) -> Result<Envelope, Failure> {
    session::check_landing(sent.url, fetched.url.path())?;
    let fetched = session::redacted(fetched);
    let response = response(&fetched);
    let text = response.text(tool.request.charset.as_deref());
    let read = acceptance::read(&response, &text, sent).map(|record| Extracted {
        data: Data::Record(record),
        next: None,
        quota: None,
    });
    let record = session::redact_outcome(read)?.data.rows()[0].clone();
    Ok(bounded(record.into(), ROOM))
}

fn field_names(tool: &Tool) -> Vec<&str> {
    match &tool.request.body {
        Some(Body::Form(members) | Body::Multipart(members)) => {
            members.keys().map(String::as_str).collect()
        }
        _ => Vec::new(),
    }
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

/// A write has no cursor, since continuing it would send it again.
fn bounded(data: Value, room: usize) -> Envelope {
    let part = take(&data, &[], room);
    let is_whole = part.as_ref().is_some_and(|part| part.rest.is_none());
    let mut envelope = Envelope::new(part.map(|part| part.value).unwrap_or_default());
    let note = "The end of this result is left out. Do not repeat the call to get it.";
    envelope.truncated = (!is_whole).then(|| note.to_owned());
    envelope
}

fn repeated(result: Value) -> Result<Envelope, Failure> {
    serde_json::from_value(result).map_err(|_| acceptance::unknown("Its journal entry is damaged."))
}

/// Leaves room for what `action_status` puts around a result.
const ROOM: usize = MAX_RESULT - 1500;
