//! Working out what a draft left open, from its first answers: its result, its paging, and which of
//! its arguments can be omitted.

use serde_json::json;

use super::order::Order;
use super::start::{Sketch, laid_over};
use crate::compile::{Finding, Written, trim};
use crate::extract::{self, Answer, Members};
use crate::infer::authoring::{Answers, Wish};
use crate::infer::way_named;
use crate::outcome::failure::{Code, Failure};
use crate::replay::{Arguments, rehearsed};
use crate::spec::{CURSOR, Extraction, Format, NextPage, Paging, Problem, Shape, Tool};
use crate::template::Filled;
use crate::text::words::listed;
use crate::workbench::reach::Reach;
use crate::workbench::{Bench, invalid};

type Asked = (Arguments, Filled, std::sync::Arc<Answer>);

impl Bench<'_> {
    /// The finding says why no tool can be made of it.
    pub(super) async fn complete(
        &self,
        reach: &Reach,
        sketch: &mut Sketch,
        order: &Order,
    ) -> Result<Result<(), Finding>, Failure> {
        let has_cursor = sketch.tool.slot_of(CURSOR).is_some();
        if has_cursor && sketch.tool.paging.is_none() {
            sketch.tool.paging = Some(likeliest_paging(&sketch.tool));
        }
        let asked = match self.first_answers(reach, &sketch.tool).await? {
            Ok(asked) => asked,
            Err(finding) => return Ok(Err(finding)),
        };
        let answers = Answers::of(asked.iter().map(|(_, sent, answer)| (sent, &**answer)));
        let given = Problem::reading::<Extraction>("result", &json!(order.result)).ok();
        let lacks_fields = |how: &Extraction| {
            (how.format, how.shape) == (Format::Html, Shape::Rows) && how.fields.is_empty()
        };
        if let Some(whole) = given.filter(|how| !lacks_fields(how)) {
            sketch.tool.result = whole;
        } else {
            let mut written = order.result.clone();
            if sketch.needs_result {
                match answers.read(&sketch.tool, wish(&sketch.tool, order)) {
                    Ok(read) => sketch.tool = read,
                    Err(reason) => return unreadable(&sketch.tool, &asked[0], &reason).map(Err),
                }
                // Inference may have gone on from a list to its items, or found that it is a table.
                written.retain(|key, _| !listed("at format", key));
            }
            let result = laid_over(json!(sketch.tool.result), &written);
            let mistaken = |p: Problem| invalid(format!("{}: {}", p.at, p.message), p.fix);
            sketch.tool.result = Problem::reading("result", &result).map_err(mistaken)?;
        }
        if sketch.open.paging {
            let paged = answers.paged(&sketch.tool);
            let by_value = |tool: &Tool| {
                let next = tool.paging.as_ref().map(|paging| &paging.next);
                matches!(next, Some(NextPage::Token(_) | NextPage::LastRow(_)))
            };
            match paged {
                Some(paged) if !has_cursor => sketch.tool = paged,
                Some(paged) if by_value(&paged) => sketch.tool.paging = paged.paging,
                _ => sketch.open.cursor_kind = has_cursor,
            }
        }
        let read = |(_, _, answer): &Asked| {
            extract::read_members(&sketch.tool, &answer.response(), None, Members::All).ok()
        };
        sketch.seen = asked
            .iter()
            .filter_map(read)
            .map(|page| page.data)
            .collect();
        self.relax(sketch, &asked[0].0).await;
        Ok(Ok(()))
    }

    async fn first_answers(
        &self,
        reach: &Reach,
        tool: &Tool,
    ) -> Result<Result<Vec<Asked>, Finding>, Failure> {
        let (mut asked, mut fault) = (Vec::new(), None);
        let calls = Written::calls(tool);
        for call in &calls {
            reach.check(&rehearsed(tool, call)?.url)?;
        }
        for call in calls.into_iter().take(SAMPLES) {
            let sent = rehearsed(tool, &call)?;
            match self.runtime.unread(self.site, tool, &call, None).await {
                Ok(answer) => asked.push((call, sent, answer)),
                Err(failure) if is_about_the_draft(&failure) => {
                    let finding = Finding::failed("rows", "no call gave data").sent(tool, &call);
                    fault.get_or_insert(finding.got(failure.message).fix(FETCH_IT));
                }
                Err(failure) => return Err(failure),
            }
        }
        let untried = || Finding::failed("rows", "there is no call to try").fix("Give `examples`.");
        Ok(match asked.is_empty() {
            true => Err(fault.unwrap_or_else(untried)),
            false => Ok(asked),
        })
    }

    /// Makes optional each undecided argument that a listing can do without.
    async fn relax(&self, sketch: &mut Sketch, call: &Arguments) {
        let mut call = call.clone();
        let is_listing = sketch.tool.result.shape == Shape::Rows;
        for name in sketch.undecided.iter().rev().filter(|_| is_listing) {
            let (mut relaxed, mut fewer) = (sketch.tool.clone(), call.clone());
            relaxed.params[name].required = false;
            fewer.shift_remove(name);
            let page = self.runtime.page(&relaxed, &fewer, None).await;
            if page.is_ok_and(|page| !page.data.rows().is_empty()) {
                (sketch.tool, call) = (relaxed, fewer);
            }
        }
    }
}

/// The name only says which reading to try first. The proof judges it.
fn wish<'a>(tool: &Tool, order: &'a Order) -> Wish<'a> {
    let verb = tool.name.split('_').next().unwrap_or_default();
    let at = order.result.get("at").and_then(|at| at.as_str());
    let named = match verb {
        _ if at.is_some() => None,
        "get" | "read" | "show" => Some(Shape::Record),
        "list" | "search" | "find" => Some(Shape::Rows),
        _ => None,
    };
    let said = order.result.get("shape");
    let in_path = tool.params.keys().any(|name| trim::in_path(tool, name));
    Wish {
        at,
        shape: said.and_then(|shape| serde_json::from_value(shape.clone()).ok()),
        names_a_record: named.map_or(in_path, |shape| shape == Shape::Record),
        searches: named.map_or(!in_path && !tool.params.is_empty(), |shape| {
            shape == Shape::Rows
        }),
    }
}

/// For a request that has `{{cursor}}` and does not say what it is.
fn likeliest_paging(tool: &Tool) -> Paging {
    let slot = tool.slot_of(CURSOR).unwrap_or_default();
    let next = way_named(slot.rsplit('/').next().unwrap_or_default());
    let next = next.unwrap_or(NextPage::Page { start: 1 });
    // A path or a body cannot always leave it out.
    let first = (!slot.starts_with("/query")).then_some(u8::from(next != NextPage::Offset));
    Paging {
        first: first
            .filter(|_| trim::in_path(tool, CURSOR))
            .map(Into::into),
        ..Paging::by(next)
    }
}

/// A wall is a failure of the call, and not of the draft.
fn unreadable(tool: &Tool, (call, _, answer): &Asked, reason: &str) -> Result<Finding, Failure> {
    let page = extract::dom::parse(&answer.response().text(None)).ok();
    let wall = page.and_then(|page| extract::walls::in_page(&page, &answer.url));
    if let Some(wall) = wall.filter(|wall| !is_about_the_draft(wall)) {
        return Err(wall);
    }
    let finding = Finding::failed("rows", "its answer gives no data").sent(tool, call);
    Ok(finding.got(reason).fix(FETCH_IT))
}

fn is_about_the_draft(failure: &Failure) -> bool {
    use Code::{Drifted, InvalidSpec, NotFound, SiteError, TooLarge};
    matches!(
        failure.code,
        NotFound | SiteError | Drifted | InvalidSpec | TooLarge
    )
}

const SAMPLES: usize = 3;
const FETCH_IT: &str = "Fetch that address to see what it holds.";
