//! Trying a read tool against the site. A compiled draft is first tuned: cut down to what matters,
//! and taught what only trying shows. `claims` then gives the verdict, as it does for a written tool.

pub(super) mod baseline;
mod claims;
mod cursor_kind;
mod hidden;
mod lighten;
mod no_hits;
mod paging;
mod params;
mod records;
mod steps;
mod unread;
mod visitor;
mod written;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use tokio_util::sync::CancellationToken;
use url::Url;

pub use claims::{Finding, Witnesses};
pub(super) use hidden::name_suspects;
pub use written::{Open, Proved, Written, prove_written};

use super::compare::{self, Volatile};
use super::trim;

use crate::egress::is_closed_by_robots;
use crate::extract::{Data, Extracted, Next};
use crate::infer::totals::Tally;
use crate::infer::{Arguments, Draft, Role};
use crate::outcome::failure::{Code, Failure};
use crate::policy::afterwards::CREATED_IN_PROOF;
use crate::replay::{NOT_RECORDED, Runtime};
use crate::spec::{Shape, Signs, Tool, Verdict, Via};

/// The requests that one capture may spend on proof.
pub const BUDGET: usize = 260;

pub struct Prover<'a> {
    runtime: &'a Runtime,
    entry: &'a Url,
    stop: &'a CancellationToken,
    spent: AtomicUsize,
    /// A safety limit for a local site, where no pacing bounds the work. Requests are the budget.
    deadline: Option<Instant>,
    /// Its time is for several tools.
    is_shared: bool,
    /// The first that told this site's session from a visitor both ways.
    signs: OnceLock<Signs>,
}

/// The budget has run out, the user has asked to stop, or the tool has written.
struct Halt;

type Answer = Result<Extracted, Failure>;

impl<'a> Prover<'a> {
    pub fn new(runtime: &'a Runtime, entry: &'a Url, stop: &'a CancellationToken) -> Self {
        Self {
            runtime,
            entry,
            stop,
            spent: AtomicUsize::new(0),
            signs: OnceLock::new(),
            is_shared: true,
            deadline: runtime.is_local(entry).then(|| Instant::now() + LOCAL_TIME),
        }
    }

    /// Whoever asks for one tool's proof is waiting, and some clients give up after a minute.
    fn for_one_tool(runtime: &'a Runtime, entry: &'a Url, stop: &'a CancellationToken) -> Self {
        Self {
            deadline: Some(Instant::now() + ONE_TOOL_TIME),
            is_shared: false,
            ..Self::new(runtime, entry, stop)
        }
    }

    fn run<'r>(&'r self, draft: &'r mut Draft, requests: usize) -> Run<'r> {
        // One slow tool leaves half of the time for the others.
        let share = |end: Instant| match self.is_shared {
            true => end.min(Instant::now() + LOCAL_TIME / 2),
            false => end,
        };
        Run {
            prover: self,
            answers: draft.answers.clone(),
            draft,
            limit: (self.spent.load(Ordering::Relaxed) + requests).min(BUDGET),
            deadline: self.deadline.map(share),
            volatile: Volatile::default(),
            tallies: Mutex::default(),
            wrote: AtomicBool::new(false),
        }
    }

    /// Gives a tuned draft its verdict.
    pub async fn judge(&self, draft: &mut Draft, witnesses: &Witnesses) {
        let mut run = self.run(draft, PER_VERDICT);
        let findings = run.judge(witnesses).await;
        let (verdict, reason) = match run.has_written() {
            true => (Verdict::Failed, CREATED_IN_PROOF.to_owned()),
            false => claims::verdict(&findings),
        };
        run.conclude(verdict, &reason);
    }

    /// Records what could be shown in the draft's tool, and cuts the tool down to what matters.
    /// One that turns out to write fails with the reason [`CREATED_IN_PROOF`].
    pub async fn tune(&self, draft: &mut Draft) {
        let mut run = self.run(draft, PER_TOOL);
        let outcome = run.all().await;
        run.settle_total();
        run.visit().await;
        let Run {
            answers,
            volatile,
            wrote,
            ..
        } = run;
        let proof = &mut draft.tool.proof;
        if wrote.into_inner() {
            (proof.verdict, proof.reason) = (Verdict::Failed, CREATED_IN_PROOF.to_owned());
        } else if outcome.is_err() && proof.verdict == Verdict::Observed {
            proof.reason = "the proof was stopped, or its budget ran out".to_owned();
        }
        baseline::keep(draft, &answers, &volatile);
        draft.answers = answers;
    }
}

/// The proof of one tool.
struct Run<'a> {
    prover: &'a Prover<'a>,
    draft: &'a mut Draft,
    /// The count of requests at which it must stop.
    limit: usize,
    deadline: Option<Instant>,
    /// The calls that gave data, the plainest first.
    answers: Vec<(Arguments, Data)>,
    volatile: Volatile,
    tallies: Mutex<Vec<Tally>>,
    wrote: AtomicBool,
}

impl Run<'_> {
    async fn all(&mut self) -> Result<(), Halt> {
        self.look_ups().await?;
        let Some((base, first)) = self.replay().await? else {
            return Ok(());
        };
        let recorded = self
            .draft
            .seen
            .first()
            .map_or(&first.data, |(_, data)| data);
        let volatile = Volatile::between(recorded, &first.data);
        self.volatile = volatile.clone();
        let (base, first) = self.timeless(&base, &first).await?.unwrap_or((base, first));
        let first = self.unfiltered(&base, first).await?;
        let first = self.twin(&base, &first).await?.unwrap_or(first);
        self.note_page(&self.draft.tool, &base, &first);
        self.answers.push((base.clone(), first.data.clone()));
        let first = self.omitted(&base, first, false).await?;
        self.paging(&base, &first, &volatile).await?;
        self.ids(&base, &first.data, &volatile).await?;
        let mut names: Vec<String> = self.draft.tool.params.keys().cloned().collect();
        names.retain(|name| self.draft.roles[name] != Role::Time);
        names.sort_by_key(|name| self.draft.roles[name] != Role::Search);
        for name in names {
            if self.draft.tool.params[&name].proof == Verdict::Observed
                && !trim::in_path(&self.draft.tool, &name)
                || self.draft.roles[&name] == Role::Search
            {
                self.param(&name, &volatile).await?;
            }
        }
        self.no_hits().await?;
        if self.draft.tool.via == Via::Http {
            if self.draft.tool.result.shape == Shape::Rows {
                self.relax().await?;
            }
            self.lasting_tokens(&volatile).await?;
            self.constants(&first, &volatile).await?;
            self.missing_record(&base).await?;
        }
        self.obedience(&volatile).await?;
        Ok(())
    }

    /// Repeats a call that the capture saw, in the cheapest way that gives its answer.
    async fn replay(&mut self) -> Result<Option<(Arguments, Extracted)>, Halt> {
        let required = self
            .draft
            .tool
            .params
            .iter()
            .filter(|(_, param)| param.required);
        let examples = required.filter_map(|(name, param)| {
            Some((
                name.clone(),
                param.examples.first().or(param.choices.first())?.clone(),
            ))
        });
        let (base, recorded) = match self.draft.seen.first() {
            Some((arguments, data)) => (arguments.clone(), Some(data.clone())),
            None => (examples.collect(), None),
        };
        let mut ways = vec![self.draft.tool.clone()];
        if self.draft.tool.via == Via::Http {
            ways.push(Tool {
                via: Via::Fetch {
                    page: self.prover.entry.clone(),
                },
                ..self.draft.tool.clone()
            });
        }
        let mut faults = Vec::new();
        for tool in ways {
            match self.call(&tool, &base, None).await? {
                Ok(live)
                    if recorded
                        .as_ref()
                        .is_none_or(|recorded| compare::agrees(recorded, &live.data)) =>
                {
                    self.draft.tool = tool;
                    self.conclude(Verdict::Observed, "it replays");
                    return Ok(Some((base, live)));
                }
                Ok(_) => {
                    faults.push("it returned something other than what the page showed".to_owned())
                }
                Err(failure) if is_closed_by_robots(&failure.message) => {
                    faults.push(failure.message);
                    break;
                }
                Err(failure) if matches!(failure.code, Code::RateLimited | Code::Unreachable) => {
                    self.conclude(
                        Verdict::Observed,
                        &format!("it could not be tried: {}", failure.message),
                    );
                    return Ok(None);
                }
                Err(failure) => {
                    faults.push(failure.message);
                    if matches!(
                        failure.code,
                        Code::Refused | Code::InvalidArguments | Code::TooLarge
                    ) {
                        break;
                    }
                }
            }
        }
        self.conclude(Verdict::Failed, &faults[0]);
        Ok(None)
    }

    /// The first page for some arguments, asked for only once.
    async fn answer(&mut self, arguments: &Arguments) -> Result<Result<Data, Failure>, Halt> {
        if let Some((_, data)) = self.answers.iter().find(|(known, _)| known == arguments) {
            return Ok(Ok(data.clone()));
        }
        let data = self
            .call(&self.draft.tool, arguments, None)
            .await?
            .map(|answer| answer.data);
        data.iter().for_each(|data| self.remember(arguments, data));
        Ok(data)
    }

    fn remember(&mut self, arguments: &Arguments, data: &Data) {
        let is_known = self.answers.iter().any(|(known, _)| known == arguments);
        if !is_known && !data.rows().is_empty() {
            self.answers.push((arguments.clone(), data.clone()));
        }
    }

    fn has_written(&self) -> bool {
        self.wrote.load(Ordering::Relaxed)
    }

    async fn call(
        &self,
        tool: &Tool,
        arguments: &Arguments,
        next: Option<&Next>,
    ) -> Result<Answer, Halt> {
        // Loading a page costs a site, and the user, far more than one request does.
        let cost = if matches!(tool.via, Via::Page { .. }) {
            PAGE_COST
        } else {
            1
        };
        let is_late = self
            .deadline
            .is_some_and(|deadline| Instant::now() > deadline);
        if is_late || self.prover.spent.load(Ordering::Relaxed) + cost > self.limit {
            return Err(Halt);
        }
        self.prover.spent.fetch_add(cost, Ordering::Relaxed);
        let answer = async {
            self.prover.runtime.sit_out_pause(self.prover.entry).await;
            self.prover.runtime.page(tool, arguments, next).await
        };
        match self.prover.stop.run_until_cancelled(answer).await {
            Some(Err(failure)) if failure.code == Code::OutcomeUnknown => {
                self.wrote.store(true, Ordering::Relaxed);
                Err(Halt)
            }
            Some(Err(failure)) if failure.message == NOT_RECORDED => Err(Halt),
            Some(Ok(page)) if next.is_none() => {
                self.note_page(tool, arguments, &page);
                Ok(Ok(page))
            }
            answer => answer.ok_or(Halt),
        }
    }

    fn conclude(&mut self, verdict: Verdict, reason: &str) {
        self.draft.tool.proof.verdict = verdict;
        self.draft.tool.proof.reason = reason.to_owned();
    }
}

const LOCAL_TIME: Duration = Duration::from_secs(60);
const ONE_TOOL_TIME: Duration = Duration::from_secs(35);
const PER_VERDICT: usize = 60;
const PER_TOOL: usize = 60;
const PAGE_COST: usize = 9;
