//! Pages that are reached by posting back the form of the page before.
//!
//! A form's state is too large for a cursor, which holds only the page's number. The request for
//! each next page is kept for a while, and without it the pages are turned again from the first.

use std::time::Duration;

use serde_json::{Map, Value};

use super::asking::{Asked, Call, as_from_page};
use super::{Runtime, outgoing, paging_value, response, session};
use crate::egress::Fetched;
use crate::extract::forms::{self, postbacks};
use crate::extract::{Extracted, Next, dom, walls};
use crate::outcome::failure::{Code, Failure};
use crate::policy;
use crate::spec::Tool;
use crate::template::{self, Filled, as_text};
use crate::text::digest::digest;

/// The number of the page that is asked for, if the tool turns its pages by posting back.
pub fn page_number(tool: &Tool, next: Option<&Next>) -> Option<u64> {
    let number = paging_value(tool, next).and_then(|value| as_text(value).parse().ok());
    (!tool.request.postbacks.is_empty() && tool.paging.is_some()).then(|| number.unwrap_or(1))
}

impl Runtime {
    /// Fetches a page after the first.
    pub(super) async fn turn_to(
        &self,
        call: Call<'_>,
        tokens: Option<Map<String, Value>>,
        number: u64,
    ) -> Result<Asked, Failure> {
        if let Some(filled) = self.remembered.turns.get(&key(call, number)) {
            match self.turn(call, &filled).await {
                // A site that has forgotten the state fails, or sends the visitor elsewhere.
                Ok(page) if page.url == filled.url => return Ok(Asked::answered(filled, page)),
                Err(failure) if !super::steps::may_be_stale(&failure) => return Err(failure),
                _ => {}
            }
        }
        if number > MOST_TURNS {
            return Err(too_far(format!("at most {MOST_TURNS} pages")));
        }
        let walk = async {
            let mut filled = self.first_request(call, tokens, None).await?.filled;
            for reached in 1..number {
                let page = self.turn(call, &filled).await;
                let next = page.and_then(|page| following(call.tool, &filled, &page, reached + 1));
                let next = next.map_err(|failure| on_the_way(failure, reached, number))?;
                filled = next.ok_or_else(|| ended(reached, number))?;
            }
            Ok(Asked::unsent(filled))
        };
        let walked = tokio::time::timeout(TIME_FOR_TURNS, Box::pin(walk)).await;
        let too_slow = || too_far(format!("pages for at most {} s", TIME_FOR_TURNS.as_secs()));
        walked.unwrap_or_else(|_| Err(too_slow()))
    }

    /// Gives a page its `next`, if its pager offers one.
    pub(super) fn offer_next_turn(
        &self,
        call: Call<'_>,
        next: Option<&Next>,
        sent: &Filled,
        fetched: &Fetched,
        page: &mut Extracted,
    ) -> Result<(), Failure> {
        let Some(number) = page_number(call.tool, next).map(|own| own.saturating_add(1)) else {
            return Ok(());
        };
        page.next = following(call.tool, sent, fetched, number)?.map(|filled| {
            // Another call would lack a cookie that holds the search.
            if !call.egress.dropped_cookies() {
                self.remembered.turns.put(key(call, number), filled);
            }
            Next::Value(number.into())
        });
        (page.says_more, page.beyond) = (page.next.is_some(), None);
        Ok(())
    }

    async fn turn(&self, call: Call<'_>, filled: &Filled) -> Result<Fetched, Failure> {
        let fetched = self
            .send_by(call.egress, call.tool, outgoing(filled)?)
            .await?;
        super::check_that_it_read(call.tool, filled, fetched.status)?;
        session::check_landing(&filled.url, fetched.url.path())?;
        let page = response(&fetched);
        walls::by_status(&page, &page.text(None))?;
        Ok(fetched)
    }
}

/// The request for the page with this number, from the one before it.
fn following(
    tool: &Tool,
    sent: &Filled,
    page: &Fetched,
    number: u64,
) -> Result<Option<Filled>, Failure> {
    let document = dom::parse(&response(page).text(tool.request.charset.as_deref()))?;
    let controls = postbacks::controls(&document);
    let Some((control, fields)) = postbacks::to_page(&controls, &tool.request.postbacks, number)
    else {
        return Ok(None);
    };
    let forms = forms::forms(&document, &page.url);
    let Some(form) = control.form(&forms, &fields) else {
        return Ok(None);
    };
    let mut pairs = form.presets();
    pairs.retain(|(name, _)| !fields.contains_key(name));
    pairs.extend(fields);
    let mut filled = template::posted(&tool.request, sent, &form.action, form.multipart, pairs);
    as_from_page(tool, &mut filled, &page.url);
    let body = filled.body.as_deref().map(String::from_utf8_lossy);
    let (method, url, body) = ("POST", &form.action, body.as_deref());
    let is_here = |path: &str| url.path().eq_ignore_ascii_case(path);
    let stays = [url, &page.url]
        .iter()
        .all(|own| own.origin() == sent.url.origin())
        && (is_here(sent.url.path()) || is_here(page.url.path()));
    if !stays || policy::says_it_writes(&policy::Attempt { method, url, body }).is_some() {
        return Err(Failure::new(
            Code::Refused,
            "The page's form now posts to another address, or says that it writes.",
            "The site may have changed: capture it again.",
        ));
    }
    Ok(Some(filled))
}

fn key(
    Call {
        tool, arguments, ..
    }: Call<'_>,
    number: u64,
) -> String {
    digest(&(&tool.request, &tool.params, &tool.steps, arguments, number))
}

fn on_the_way(failure: Failure, reached: u64, number: u64) -> Failure {
    let message = format!("Page {reached} failed, on the way to page {number}.");
    Failure {
        message: format!("{message} {}", failure.message),
        ..failure
    }
}

fn ended(reached: u64, number: u64) -> Failure {
    Failure::new(
        Code::NotFound,
        format!("The listing ends at page {reached}, so it has no page {number}."),
        "Start again without the cursor.",
    )
}

fn too_far(bound: String) -> Failure {
    Failure::new(
        Code::Refused,
        format!("This site gives a page only after the one before it, and a call turns {bound}."),
        "Narrow the arguments, or follow each cursor soon and in one `wma serve`.",
    )
}

const MOST_TURNS: u64 = 100;
const TIME_FOR_TURNS: Duration = Duration::from_secs(90);
