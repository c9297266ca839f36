//! Makes the reads that come before a tool's request. Its tokens and its form's page are steps too.

use std::time::Duration;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::asking::Call;
use super::form::{self, FreshForm};
use super::{Arguments, Runtime, outgoing, response, session};
use crate::egress::Fetched;
use crate::extract::{self, Response, Source, walls};
use crate::outcome::failure::{Code, Failure};
use crate::policy::{Attempt, afterwards};
use crate::spec::{CURSOR, Effect, ParamType, Request, Step, Take, Tool, Via};
use crate::template::{self, Filled, as_text};
use crate::text::digest::digest;

/// What a tool's steps gave.
#[derive(Default)]
pub struct Gathered {
    pub values: Map<String, Value>,
    pub form: Option<FreshForm>,
    /// The request of the last step that waited, and its answer.
    pub awaited: Option<(Filled, Fetched)>,
}

/// A step as it is run.
struct Planned {
    step: Step,
    /// The page of some tokens, which is asked for as it is written.
    url: Option<Url>,
}

impl Runtime {
    /// Runs a tool's steps, after fetching its tokens unless they are given.
    pub(super) async fn gather(
        &self,
        call: Call<'_>,
        tokens: Option<Map<String, Value>>,
        cursor: Option<&Value>,
    ) -> Result<Gathered, Failure> {
        let tool = call.tool;
        let paging = || Map::from_iter(cursor.map(|value| (CURSOR.to_owned(), value.clone())));
        let own = tool.all_steps().into_iter();
        let own: Vec<Planned> = own.map(|step| Planned { step, url: None }).collect();
        if let Some(mut tokens) = tokens {
            tokens.extend(paging());
            return self.run_steps(call, &own, tokens).await;
        }
        // A page may end the tokens given out before it, so the form's own are preferred.
        if matches!(&own[..], [only] if only.step.form) && !tool.tokens.is_empty() {
            let mut gathered = self.run_steps(call, &own, paging()).await?;
            if let Some(tokens) = gathered
                .form
                .as_ref()
                .and_then(|form| tokens_in(tool, &form.page))
            {
                gathered.values.extend(tokens);
                return Ok(gathered);
            }
        }
        let all: Vec<Planned> = token_steps(tool).into_iter().chain(own).collect();
        self.run_steps(call, &all, paging()).await
    }

    /// All of a tool's tokens, if it has any and each is still in the cache.
    pub(super) fn cached_tokens(&self, tool: &Tool) -> Option<Map<String, Value>> {
        let cached =
            |(name, token)| Some((String::clone(name), self.tokens.get(&digest(token))?.into()));
        let tokens: Map<_, _> = tool.tokens.iter().map(cached).collect::<Option<_>>()?;
        (!tokens.is_empty()).then_some(tokens)
    }

    async fn run_steps(
        &self,
        call: Call<'_>,
        plan: &[Planned],
        values: Map<String, Value>,
    ) -> Result<Gathered, Failure> {
        let deadline = tokio::time::Instant::now() + TIME_FOR_STEPS;
        let mut gathered = Gathered {
            values,
            ..Gathered::default()
        };
        for planned in plan {
            let run = Box::pin(self.run_step(call, planned, &mut gathered));
            let outcome = tokio::time::timeout_at(deadline, run).await;
            let outcome = outcome.unwrap_or_else(|_| Err(too_slow()));
            outcome.map_err(|failure| Failure {
                message: crate::secrets::redact(&format!(
                    "The step `{}` failed, so the tool's own request was not sent. {}",
                    planned.step.name, failure.message
                ))
                .to_string(),
                ..failure
            })?;
        }
        Ok(gathered)
    }

    async fn run_step(
        &self,
        call: Call<'_>,
        Planned { step, url }: &Planned,
        gathered: &mut Gathered,
    ) -> Result<(), Failure> {
        let Call {
            tool, arguments, ..
        } = call;
        let filled = match url {
            Some(url) => Filled::get(url.clone()),
            None => template::fill_step(tool, step, arguments, &gathered.values)?,
        };
        if let Some(how) = &step.look_up {
            let id = self.look_up(call, step, how, &filled).await?;
            gathered
                .values
                .extend(id.map(|id| (how.argument.clone(), id)));
            return Ok(());
        }
        let fetched = match &step.wait {
            Some(wait) => {
                let fetched = self.await_job(call, step, wait, &filled).await?;
                gathered.awaited = Some((filled.clone(), fetched.clone()));
                fetched
            }
            None => self.send_step(call, step, &filled).await?,
        };
        let mut asked = filled.url;
        asked.set_fragment(None);
        let page = response(&fetched);
        if step.if_exists && matches!(page.status, 404 | 410) {
            return Ok(());
        }
        let source = Source::new(&page, step.request.charset.as_deref());
        // A token is as good on an error's page as on any other.
        if url.is_none() {
            walls::by_status(&page, source.text())?;
        }
        for (name, take) in &step.take {
            let value = source.value(take).filter(|v| !v.is_null() && v != "");
            let value = match value {
                Some(value) => value,
                None => {
                    let cookie = self.kept_cookie(tool, take, &asked).await;
                    cookie
                        .ok_or_else(|| lacking(name, &page, url.is_some()))?
                        .into()
                }
            };
            let value = match tool.tokens.get(name) {
                Some(token) => {
                    self.tokens.put(digest(token), as_text(&value));
                    as_text(&value).into()
                }
                None => value,
            };
            gathered.values.insert(name.clone(), value);
        }
        if !step.keep.is_empty() {
            gathered
                .values
                .extend(kept(tool, step, &asked, &page, &source)?);
        }
        if step.form {
            let mut values = stand_ins(tool);
            values.extend(gathered.values.clone());
            let action = template::fill(tool, arguments, &values, None)?.url;
            gathered.form = Some(form::read(tool, arguments, &asked, &fetched, &action)?);
        }
        Ok(())
    }

    /// Sends a step's request, which must neither lead to a login nor turn out to write.
    pub(super) async fn send_step(
        &self,
        call: Call<'_>,
        step: &Step,
        filled: &Filled,
    ) -> Result<Fetched, Failure> {
        // A token is kept for other calls, and so its cookies must be.
        let (tool, mut names) = (call.tool, step.take.keys());
        let request = outgoing(filled)?;
        let fetched = match names.any(|name| tool.tokens.contains_key(name)) {
            true => self.send(tool, request).await?,
            false => self.send_by(call.egress, tool, request).await?,
        };
        session::check_landing(&filled.url, fetched.url.path())?;
        let body = filled.body.as_deref().map(String::from_utf8_lossy);
        let (method, url, body) = (&*filled.method, &filled.url, body.as_deref());
        if !afterwards::in_status_of_tool(&Attempt { method, url, body }, fetched.status, false) {
            return Ok(fetched);
        }
        Err(Failure::new(
            match tool.effect {
                Effect::Read => Code::OutcomeUnknown,
                Effect::Write => Code::Refused,
            },
            format!("A step is meant to read, but {}.", afterwards::CREATED),
            "Do not call it again. The user looks at the site, and switches the tool off.",
        ))
    }

    /// A site sets a cookie once, and expects it to be kept.
    async fn kept_cookie(&self, tool: &Tool, take: &Take, url: &Url) -> Option<String> {
        let kept = match (take, &tool.via) {
            (Take::Cookie(name), Via::Fetch { .. }) => self.browser.cookie(url, name).await,
            (Take::Cookie(name), _) => self.egress.cookie(url, name),
            _ => None,
        };
        Some(percent_decode_str(&kept?).decode_utf8_lossy().into_owned())
    }
}

/// Harmless values for all that a tool fetches, to try its templates with before any is fetched.
pub fn stand_ins(tool: &Tool) -> Map<String, Value> {
    let taken = tool.steps.iter().flat_map(|step| step.take.keys());
    let labels = tool
        .params
        .keys()
        .filter(|name| tool.look_up(name).is_some());
    let taken = tool
        .tokens
        .keys()
        .chain(taken)
        .chain(labels)
        .map(|name| (name, STAND_IN));
    let kept = tool.steps.iter().flat_map(|step| step.keep.keys());
    let all = taken.chain(kept.map(|name| (name, "as the record has it")));
    all.map(|(name, text)| (name.clone(), text.into()))
        .collect()
}

/// Refuses the arguments that are unsafe in any step, and gives the page or record, if there is
/// one, that supplies what a write's arguments leave out.
pub fn rehearse(tool: &Tool, arguments: &Arguments) -> Result<Option<Url>, Failure> {
    let (stand_ins, mut supplier) = (stand_ins(tool), None);
    for step in tool.all_steps() {
        let filled = template::fill_step(tool, &step, arguments, &stand_ins)?;
        if step.form || !step.keep.is_empty() {
            supplier = Some(filled.url);
        }
    }
    Ok(supplier)
}

/// Whether a site might answer so to an expired token or an old build id.
pub fn may_be_stale(failure: &Failure) -> bool {
    use Code::{Blocked, Drifted, LoginRequired, NotFound, SiteError};
    matches!(
        failure.code,
        Blocked | Drifted | LoginRequired | NotFound | SiteError
    )
}

/// Tokens from one page share one step, since they may be valid only together.
fn token_steps(tool: &Tool) -> Vec<Planned> {
    let mut by_page: IndexMap<&Url, Planned> = IndexMap::new();
    for (name, token) in &tool.tokens {
        let planned = by_page.entry(&token.from).or_insert_with(|| Planned {
            step: Step::new(name, Request::get(&tool.request.origin, token.from.path())),
            url: Some(token.from.clone()),
        });
        planned.step.take.insert(name.clone(), token.take.clone());
    }
    by_page.into_values().collect()
}

/// All of a tool's tokens, if its form's page has them.
fn tokens_in(tool: &Tool, page: &Fetched) -> Option<Map<String, Value>> {
    let each = tool.tokens.iter().map(|(name, token)| {
        let value = extract::token(&token.take, &response(page));
        let value = value.filter(|_| token.from.origin() == page.url.origin())?;
        Some((name.clone(), value.into()))
    });
    each.collect()
}

/// The record's present values. An answer that has too few of them is something else, and a write
/// that was made from it would erase the record.
fn kept(
    tool: &Tool,
    step: &Step,
    asked: &Url,
    page: &Response<'_>,
    source: &Source<'_>,
) -> Result<Map<String, Value>, Failure> {
    let values = step.keep.iter().zip(source.values(step.keep.values()));
    let each = values.filter_map(|((name, take), value)| {
        let value = value?;
        let is_number = |kind| matches!(kind, ParamType::Integer | ParamType::Number);
        let wants_number = tool.params.get(name).is_some_and(|p| is_number(p.kind));
        let value = match (take, value.as_str()) {
            (Take::Field(_), Some("")) if wants_number => Value::Null,
            (Take::Field(_), Some(text)) if wants_number => text.parse().unwrap_or(value),
            _ => value,
        };
        Some((name.clone(), value))
    });
    let found: Map<String, Value> = each.collect();
    // JSON may leave out what is empty, and a page has a control for it all the same.
    let is_missed = |(name, take): &(&String, &Take)| {
        !found.contains_key(*name) && !matches!(take, Take::Json(_))
    };
    let wanted = step.keep.len();
    let is_too_few = found.len() < wanted.min(2) || found.len() * 3 < wanted;
    let mut absent = step
        .keep
        .iter()
        .filter(|(name, _)| !found.contains_key(*name));
    let missed = step.keep.iter().find(is_missed);
    if let Some((name, _)) = missed.or(absent.next().filter(|_| is_too_few)) {
        return Err(lacking(name, page, false));
    }
    let place = |url: &Url| (url.origin(), url.path().trim_end_matches('/').to_owned());
    if place(asked) != place(page.url) && !page.url.path().starts_with(asked.path()) {
        return Err(Failure::new(
            Code::NotFound,
            format!("The record's address led to {}.", page.url.path()),
            "Check that the record exists, and give the id that it has now.",
        ));
    }
    Ok(found)
}

pub(super) fn lacking(name: &str, page: &Response<'_>, is_token: bool) -> Failure {
    let text = page.text(None);
    let wall = walls::by_status(page, &text)
        .err()
        .or_else(|| walls::instead_of_data(page, &text));
    let kind = page.header("content-type").unwrap_or("no stated type");
    let message = format!(
        "It got {} with {} bytes of {} from {}, and no `{name}` in them.",
        page.status,
        page.body.len(),
        crate::text::wording::clip(kind, 40),
        page.url.path()
    );
    match wall.filter(|wall| !is_token || wall.code != Code::NotFound) {
        Some(wall) => Failure {
            message: format!("{message} {}", wall.message),
            ..wall
        },
        None => Failure::new(
            Code::Drifted,
            message,
            "The site may have changed: capture it again.",
        ),
    }
}

fn too_slow() -> Failure {
    let message = format!("A tool's steps have {} s.", TIME_FOR_STEPS.as_secs());
    Failure::new(Code::Unreachable, message, "Try again later.")
}

pub const STAND_IN: &str = "wma-token";
const TIME_FOR_STEPS: Duration = Duration::from_secs(90);
