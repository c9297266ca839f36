//! The proof of a tool that someone wrote. What they left open is learned first, by the steps that
//! a capture's proof takes, and what they wrote stays as it is.

use tokio_util::sync::CancellationToken;
use url::Url;

use super::claims::{self, Finding, Witnesses};
use super::{Halt, Prover, Run, baseline};
use crate::compile::{compare, trim};
use crate::extract::Data;
use crate::extract::json::plain;
use crate::infer::{self, Arguments, Draft, Role, Trial};
use crate::policy::afterwards::CREATED_IN_PROOF;
use crate::replay::Runtime;
use crate::spec::{ParamType, Shape, Tool, Verdict};

/// A tool, with what it is judged by.
pub struct Written {
    draft: Draft,
    pub witnesses: Witnesses,
    pub open: Open,
}

/// What its author has left to wma.
#[derive(Debug, Default, Clone, Copy)]
pub struct Open {
    pub paging: bool,
    /// The request has `{{cursor}}`, and does not say what that is.
    pub cursor_kind: bool,
    pub total: bool,
    /// How the site says that it has nothing, and what it assumes of an omitted argument.
    pub reading: bool,
}

pub struct Proved {
    /// With its new proof.
    pub tool: Tool,
    pub findings: Vec<Finding>,
    pub sample: Option<Data>,
}

impl Written {
    /// `trials` are the records that a listing or a link has named.
    pub fn new(tool: Tool, trials: Vec<Trial>, witnesses: Witnesses) -> Self {
        let mut draft = Draft::new(0, tool, Default::default());
        for (name, param) in &draft.tool.params {
            let values = param.examples.iter().chain(param.allowed()).cloned();
            draft.untried.insert(name.clone(), values.collect());
            draft.roles.insert(name.clone(), Role::Filter);
        }
        draft.trials = trials;
        infer::guess_paging_keys(std::slice::from_mut(&mut draft));
        let open = Open::default();
        Self {
            draft,
            witnesses,
            open,
        }
    }

    /// The calls that a tool's own tests and examples make, the plainest first.
    pub fn calls(tool: &Tool) -> Vec<Arguments> {
        let nth = |index: usize, is_full: bool| {
            let offered = tool.params.iter().filter(|(_, param)| param.is_offered());
            let given = offered.filter(|(_, param)| is_full || param.must_be_given());
            let values = given.filter_map(|(name, param)| {
                let mut known = param.examples.iter().chain(param.allowed());
                let value = known.clone().nth(index).or(known.next());
                let flag = (param.kind == ParamType::Boolean).then_some(true.into());
                Some((name.clone(), value.cloned().or(flag)?))
            });
            values.collect::<Arguments>()
        };
        let tests = tool.proof.tests.iter().map(|test| test.arguments.clone());
        let calls = [nth(0, false)].into_iter().chain(tests);
        let calls = calls.chain([nth(1, false), nth(0, true), nth(1, true)]);
        let mut distinct: Vec<Arguments> = Vec::new();
        for call in calls {
            let mut needed = tool.params.iter().filter(|(_, p)| p.must_be_given());
            if needed.all(|(name, _)| call.contains_key(name)) && !distinct.contains(&call) {
                distinct.push(call);
            }
        }
        distinct
    }
}

pub async fn prove_written(
    written: Written,
    runtime: &Runtime,
    entry: &Url,
    stop: &CancellationToken,
) -> Proved {
    let Written {
        mut draft,
        witnesses,
        open,
    } = written;
    let prover = Prover::for_one_tool(runtime, entry, stop);
    let mut run = prover.run(&mut draft, REQUESTS);
    // A halt here leaves the judge no budget either, which it reports.
    let _ = run.learn(open).await;
    let mut findings = run.judge(&witnesses).await;
    if run.has_written() {
        findings = vec![Finding::failed("rows", CREATED_IN_PROOF)];
    }
    let (verdict, reason) = claims::verdict(&findings);
    if verdict != Verdict::Failed {
        run.visit().await;
    }
    let Run {
        answers, volatile, ..
    } = run;
    if verdict != Verdict::Failed {
        baseline::keep(&mut draft, &answers, &volatile);
    }
    let mut tool = draft.tool;
    (tool.proof.verdict, tool.proof.reason) = (verdict, reason);
    tool.proof.of = Some(tool.workings());
    let tested = tool.proof.tests.first().map(|test| &test.arguments);
    let shown = answers.iter().find(|(call, _)| Some(call) == tested);
    Proved {
        sample: shown.or(answers.first()).map(|(_, data)| data.clone()),
        tool,
        findings,
    }
}

impl Run<'_> {
    async fn learn(&mut self, open: Open) -> Result<(), Halt> {
        let Ok(claims::Opening { call, mut page }) = self.opening().await? else {
            return Ok(());
        };
        for call in Written::calls(&self.draft.tool).into_iter().take(CALLS) {
            let _ = self.answer(&call).await?;
        }
        self.cast_roles();
        let is_listing = self.draft.tool.result.shape == Shape::Rows;
        if open.reading && is_listing {
            page = self.without_filtering_cookies(&call, page).await?.page;
            page = self.omitted(&call, page, true).await?;
        }
        if open.cursor_kind {
            self.choose_cursor_kind(&call, &page).await?;
            self.size_unlinked_pages(&call).await?;
        }
        let (written, volatile) = (self.draft.tool.clone(), self.volatile.clone());
        if is_listing && (open.paging || written.paging.is_some()) {
            let page = self.call(&written, &call, None).await?.unwrap_or(page);
            self.paging(&call, &page, &volatile).await?;
        }
        self.settle_total();
        let tool = &mut self.draft.tool;
        if !open.paging || open.cursor_kind {
            (tool.request, tool.paging) = (written.request, written.paging);
        }
        if !open.total {
            tool.result.total = written.result.total;
            tool.result.most_rows = written.result.most_rows;
        }
        if open.reading {
            if self.draft.tool.result.no_results.is_none() {
                self.no_hits().await?;
            }
            if self.draft.tool.result.missing.is_none() {
                self.missing_record(&call).await?;
            }
        }
        self.obedience(&volatile).await
    }

    /// A search is an argument whose rows hold its value as part of a longer text.
    fn cast_roles(&mut self) {
        let tool = &self.draft.tool;
        for (name, param) in &tool.params {
            let finds = |(call, data): &(Arguments, Data)| {
                let word = call.get(name).map(plain).unwrap_or_default();
                let mut cells = data.rows().iter().flat_map(|row| row.values());
                !word.is_empty()
                    && compare::mentions(data, &word)
                    && !cells.any(|cell| plain(cell).eq_ignore_ascii_case(&word))
            };
            let is_open = param.kind == ParamType::String && param.choices.is_empty();
            self.draft.roles[name] = match tool.result.shape {
                Shape::Record if param.must_be_given() => Role::Id,
                Shape::Rows if is_open && self.answers.iter().any(finds) => Role::Search,
                _ if trim::in_path(tool, name) => Role::Id,
                _ => Role::Filter,
            };
        }
    }
}

const REQUESTS: usize = 140;
const CALLS: usize = 5;
