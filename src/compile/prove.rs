//! Trying a read tool against the site, with values that inference did not see.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::Value;
use tokio_util::sync::CancellationToken;
use url::Url;

use super::compare::{self, Volatile};
use super::trim;
use crate::extract::json::plain;
use crate::extract::{Data, Extracted, Next};
use crate::failure::{Code, Failure};
use crate::infer::{Arguments, Draft, Role};
use crate::replay::Runtime;
use crate::spec::{Format, ParamType, Shape, Tool, Verdict, Via};

/// The requests that one capture may spend on proof.
pub const BUDGET: usize = 200;

pub struct Prover<'a> {
    runtime: &'a Runtime,
    entry: &'a Url,
    stop: &'a CancellationToken,
    spent: AtomicUsize,
}

/// The budget has run out, or the user has asked to stop.
struct Halt;

type Answer = Result<Extracted, Failure>;

impl<'a> Prover<'a> {
    pub fn new(runtime: &'a Runtime, entry: &'a Url, stop: &'a CancellationToken) -> Self {
        Self {
            runtime,
            entry,
            stop,
            spent: AtomicUsize::new(0),
        }
    }

    /// Records what could be shown in the draft's tool, and cuts the tool down to what matters.
    pub async fn prove(&self, draft: &mut Draft) {
        let limit = (self.spent.load(Ordering::Relaxed) + PER_TOOL).min(BUDGET);
        let mut run = Run {
            prover: self,
            draft,
            limit,
            answers: Vec::new(),
        };
        let outcome = run.all().await;
        let Run { answers, .. } = run;
        let proof = &mut draft.tool.proof;
        if outcome.is_err() && proof.verdict == Verdict::Observed {
            proof.reason = "the proof was stopped, or its budget ran out".to_owned();
        }
        let kept = answers.iter().filter(|(arguments, _)| {
            arguments
                .keys()
                .all(|name| draft.tool.params.contains_key(name))
        });
        let (calls, data): (Vec<Arguments>, Vec<&Data>) = kept
            .take(KEPT_CALLS)
            .map(|(arguments, data)| (arguments.clone(), data))
            .unzip();
        let is_default = |name: &String| {
            draft
                .tool
                .result
                .fields
                .get(name)
                .is_none_or(|field| !field.extra)
        };
        proof.fields = compare::common_fields(&data)
            .into_iter()
            .filter(is_default)
            .collect();
        proof.calls = calls;
    }
}

/// The proof of one tool.
struct Run<'a> {
    prover: &'a Prover<'a>,
    draft: &'a mut Draft,
    /// The count of requests at which it must stop.
    limit: usize,
    /// The calls that gave data, the plainest first.
    answers: Vec<(Arguments, Data)>,
}

impl Run<'_> {
    async fn all(&mut self) -> Result<(), Halt> {
        let Some((base, first)) = self.replay().await? else {
            return Ok(());
        };
        let recorded = self
            .draft
            .seen
            .first()
            .map_or(&first.data, |(_, data)| data);
        let volatile = Volatile::between(recorded, &first.data);
        self.answers.push((base.clone(), first.data.clone()));
        let is_plain = self.draft.tool.params.values().all(|param| !param.required);
        if is_plain && !self.draft.seen.is_empty() {
            self.conclude(Verdict::Proved, "it returned what the page showed");
        }
        self.ids(&base, &first.data, &volatile).await?;
        self.paging(&base, &first, &volatile).await?;
        let mut names: Vec<String> = self.draft.tool.params.keys().cloned().collect();
        names.sort_by_key(|name| self.draft.roles[name] != Role::Search);
        for name in names {
            if self.draft.tool.params[&name].proof == Verdict::Observed
                && !trim::in_path(&self.draft.tool, &name)
                || self.draft.roles[&name] == Role::Search
            {
                self.param(&name, &volatile).await?;
            }
        }
        if self.draft.tool.proof.verdict == Verdict::Observed
            && self.draft.tool.params.values().all(|param| !param.required)
        {
            self.conclude(Verdict::Proved, "it returned what the page showed");
        }
        if self.draft.tool.via == Via::Http {
            if self.draft.tool.result.shape == Shape::Rows {
                self.relax().await?;
            }
            self.constants(&volatile).await?;
            self.missing_record(&base).await?;
        }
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
                    self.conclude(
                        Verdict::Observed,
                        "it replays, and no new value was known to try",
                    );
                    return Ok(Some((base, live)));
                }
                Ok(_) => {
                    faults.push("it returned something other than what the page showed".to_owned())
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

    /// Opens records that a listing showed and the capture did not.
    async fn ids(
        &mut self,
        base: &Arguments,
        first: &Data,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let mut faults = Vec::new();
        let trials = self.draft.trials.clone();
        for trial in &trials {
            let mut arguments = base.clone();
            arguments.retain(|name, _| self.draft.tool.params[name].required);
            arguments.extend(trial.arguments.clone());
            let data = match self.call(&self.draft.tool, &arguments, None).await? {
                Ok(answer) if volatile.same(first, &answer.data) => {
                    faults.push("another id gave the same answer".to_owned());
                    continue;
                }
                Ok(answer) => answer.data,
                Err(failure) => {
                    faults.push(failure.message);
                    continue;
                }
            };
            let mut signs = trial.title.iter().cloned().chain(
                trial
                    .arguments
                    .values()
                    .map(plain)
                    .filter(|id| id.len() > 3),
            );
            let is_about_it = signs.any(|sign| compare::mentions(&data, &sign));
            if data.rows().is_empty() {
                continue;
            }
            self.answers.push((arguments, data));
            for name in trial.arguments.keys() {
                self.draft.tool.params[name].proof = Verdict::Proved;
            }
            let how = if is_about_it {
                "the record that the listing showed"
            } else {
                "an answer of its own"
            };
            self.conclude(
                Verdict::Proved,
                &format!("an id that the capture never opened gave {how}"),
            );
            return Ok(());
        }
        // An id that is only the context of a listing may be spare, which its own trial will show.
        if faults.len() > 1
            && faults.len() == trials.len()
            && self.draft.tool.result.shape == Shape::Record
        {
            self.conclude(Verdict::Failed, &faults[0]);
        }
        Ok(())
    }

    async fn paging(
        &mut self,
        base: &Arguments,
        first: &Extracted,
        volatile: &Volatile,
    ) -> Result<(), Halt> {
        let Some(next) = &first.next else {
            return Ok(());
        };
        let second = self.call(&self.draft.tool, base, Some(next)).await?;
        let tool = &mut self.draft.tool;
        match second {
            Ok(second) if volatile.adds_to(&first.data, &second.data) => tool
                .evidence
                .push("the second page gave new rows".to_owned()),
            Ok(second) if second.data.rows().is_empty() => {}
            // Some sites answer a page past the end with the last one, or with an error.
            _ if self.draft.saw_later_page
                || tool
                    .paging
                    .as_ref()
                    .is_some_and(|paging| paging.first.is_some()) => {}
            _ => {
                trim::retire(tool, "cursor", None);
                tool.paging = None;
                tool.evidence
                    .push("paging was dropped: the second page gave no new rows".to_owned());
            }
        }
        Ok(())
    }

    /// Shows that a parameter has an effect, or takes it away.
    async fn param(&mut self, name: &str, volatile: &Volatile) -> Result<(), Halt> {
        let (param, role) = (self.draft.tool.params[name].clone(), self.draft.roles[name]);
        let (base, partners) = self.setting(name);
        let Ok(without) = self.answer(&base).await? else {
            return Ok(());
        };
        let untried = self.draft.untried[name]
            .iter()
            .take(TRIES)
            .map(|value| (value.clone(), true));
        let sent = self
            .draft
            .seen
            .iter()
            .filter_map(|(arguments, _)| arguments.get(name));
        let sent = sent
            .filter(|value| base.get(name) != Some(value))
            .take(2)
            .map(|value| (value.clone(), false));
        let values: Vec<(Value, bool)> = untried.chain(sent).collect();
        let mut has_effect = false;
        for (value, is_new) in &values {
            let mut arguments = base.clone();
            arguments.extend(partners.clone());
            arguments.insert(name.to_owned(), value.clone());
            let data = match self.answer(&arguments).await? {
                Ok(data) if !volatile.same(&without, &data) => data,
                Err(_) if role == Role::Search && param.required => Data::Rows(Vec::new()),
                _ => continue,
            };
            // A control that nobody used and that only ever empties the list is half of something.
            has_effect |= !data.rows().is_empty() || !is_new || role == Role::Search;
            let is_words = role == Role::Search && !plain(value).contains(' ');
            if data.rows().is_empty() || (is_words && !compare::mentions(&data, &plain(value))) {
                continue;
            }
            if *is_new {
                self.draft.tool.params[name].proof = Verdict::Proved;
                if param.required || role == Role::Search {
                    self.conclude(
                        Verdict::Proved,
                        &format!("a {name} that the capture never sent gave rows of its own"),
                    );
                }
            }
            break;
        }
        let is_spare = !has_effect && !values.is_empty() && !trim::in_path(&self.draft.tool, name);
        if is_spare && role == Role::Search && param.required {
            self.draft.tool.params[name].proof = Verdict::Failed;
            self.conclude(
                Verdict::Failed,
                &format!("{name} made no difference to the answer"),
            );
        } else if is_spare
            && partners.is_empty()
            && (role != Role::Id || self.draft.tool.result.shape == Shape::Rows)
        {
            trim::retire(
                &mut self.draft.tool,
                name,
                base.get(name).or(param.default.as_ref()),
            );
            self.answers
                .iter_mut()
                .filter(|_| param.required)
                .for_each(|(arguments, _)| drop(arguments.shift_remove(name)));
            self.draft
                .tool
                .evidence
                .push(format!("{name} was dropped: it made no difference"));
        }
        Ok(())
    }

    /// Makes optional what a listing can do without.
    async fn relax(&mut self) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let required = tool
            .params
            .iter()
            .filter(|(name, param)| param.required && !trim::in_path(tool, name));
        let names: Vec<String> = required.map(|(name, _)| name.clone()).collect();
        for name in names {
            let (mut arguments, rows) = (self.answers[0].0.clone(), self.answers[0].1.rows().len());
            arguments.shift_remove(&name);
            if self
                .answer(&arguments)
                .await?
                .is_ok_and(|data| data.rows().len() >= rows.max(2))
            {
                self.draft.tool.params[&name].required = false;
            }
        }
        Ok(())
    }

    /// The plainest call in which to try a parameter, and the optional arguments that always came
    /// with it, as a tag's key does with its value.
    fn setting(&self, name: &str) -> (Arguments, Arguments) {
        let (params, roles) = (&self.draft.tool.params, &self.draft.roles);
        let calls = || self.draft.seen.iter().map(|(arguments, _)| arguments);
        let used = calls().find(|call| call.contains_key(name));
        let mut base = self.answers[0].0.clone();
        base.retain(|other, _| params.get(other).is_some_and(|param| param.required));
        let mut partners = Arguments::new();
        for (other, value) in used
            .into_iter()
            .flatten()
            .filter(|(other, _)| *other != name && params.contains_key(*other))
        {
            let comes_along =
                calls().all(|call| call.contains_key(other) == call.contains_key(name));
            if params[other].required && roles[other] == Role::Id {
                base.insert(other.clone(), value.clone());
            } else if comes_along
                && !params[other].required
                && roles[other] == Role::Filter
                && roles[name] == Role::Filter
                && self.draft.tool.request.body.is_some()
            {
                partners.insert(other.clone(), value.clone());
            }
        }
        (base, partners)
    }

    /// Drops the headers and fixed parameters that make no difference to any kind of call.
    async fn constants(&mut self, volatile: &Volatile) -> Result<(), Halt> {
        let all = trim::fixed(&self.draft.tool);
        let singly = all
            .iter()
            .filter(|_| (2..=MAX_CONSTANTS).contains(&all.len()))
            .map(|part| vec![part.clone()]);
        let known = self.answers.iter().filter(|(arguments, _)| {
            arguments
                .keys()
                .all(|name| self.draft.tool.params.contains_key(name))
        });
        let checks: Vec<(Arguments, Data)> = known.take(2).cloned().collect();
        'parts: for parts in std::iter::once(all.clone())
            .filter(|all| !all.is_empty())
            .chain(singly)
        {
            let lighter = trim::without(&self.draft.tool, &parts);
            for (arguments, data) in checks.iter().rev() {
                if !self
                    .call(&lighter, arguments, None)
                    .await?
                    .is_ok_and(|answer| volatile.same(data, &answer.data))
                {
                    continue 'parts;
                }
            }
            self.draft.tool = lighter;
            if parts == all {
                break;
            }
        }
        Ok(())
    }

    /// Learns the heading of the page that stands in, as a success, for a record that is missing.
    async fn missing_record(&mut self, base: &Arguments) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let is_page = tool.result.format == Format::Html && tool.result.shape == Shape::Record;
        let Some((name, param)) = tool
            .params
            .iter()
            .rfind(|(_, param)| is_page && param.required)
        else {
            return Ok(());
        };
        let mut arguments = base.clone();
        let unlikely = if param.kind == ParamType::Integer {
            987_654_321.into()
        } else {
            Value::from("wma-no-such-record")
        };
        arguments.insert(name.clone(), unlikely.clone());
        let Ok(answer) = self.call(tool, &arguments, None).await? else {
            return Ok(());
        };
        let title = answer
            .data
            .rows()
            .first()
            .and_then(|record| record.get("title")?.as_str());
        let real = || {
            self.answers
                .iter()
                .chain(&self.draft.seen)
                .map(|(_, data)| data)
        };
        let title = title.filter(|title| {
            !title.contains(&plain(&unlikely)) && !real().any(|data| compare::mentions(data, title))
        });
        self.draft.tool.result.missing = title.map(str::to_owned);
        Ok(())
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
        let kept = data.iter().filter(|data| !data.rows().is_empty());
        self.answers
            .extend(kept.map(|data| (arguments.clone(), data.clone())));
        Ok(data)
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
        if self.prover.spent.load(Ordering::Relaxed) + cost > self.limit {
            return Err(Halt);
        }
        self.prover.spent.fetch_add(cost, Ordering::Relaxed);
        let answer = self.prover.runtime.page(tool, arguments, next);
        self.prover
            .stop
            .run_until_cancelled(answer)
            .await
            .ok_or(Halt)
    }

    fn conclude(&mut self, verdict: Verdict, reason: &str) {
        self.draft.tool.proof.verdict = verdict;
        self.draft.tool.proof.reason = reason.to_owned();
    }
}

const PER_TOOL: usize = 45;
const PAGE_COST: usize = 15;
/// How many new values are tried for one parameter.
const TRIES: usize = 3;
const MAX_CONSTANTS: usize = 6;
const KEPT_CALLS: usize = 6;
