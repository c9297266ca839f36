//! Trying a documented tool, so that it has a proof for a check to replay.

use indexmap::{IndexMap, IndexSet};

use crate::adapter::is_api_call;
use crate::compile::compare::{self, Volatile};
use crate::extract::json::plain;
use crate::extract::{Extracted, Row};
use crate::outcome::failure::{Code, Failure};
use crate::replay::drift::{expected, fresh, judge};
use crate::replay::{Arguments, Runtime};
use crate::spec::{Contrast, Effect, Paged, Proof, Shape, Spec, Tool, Verdict};

type Answer = (Arguments, Extracted);

/// Tries each enabled GET that has no quota to spend. Fails with what stopped it.
pub async fn try_tools(
    spec: &mut Spec,
    runtime: &Runtime,
    progress: &(dyn Fn(&str) + Send + Sync),
) -> Result<(), Failure> {
    let mut rows: IndexMap<String, Vec<Row>> = IndexMap::new();
    let is_safe = |tool: &&mut Tool| tool.effect == Effect::Read && tool.request.method == "GET";
    let tools = spec.tools.iter_mut().filter(is_safe);
    for tool in tools.filter(|tool| tool.enabled && tool.meter.is_none()) {
        progress(&format!("trying {}", tool.name));
        let calls = calls_to_try(tool, &rows);
        let answers = run(tool, calls, runtime).await?.into_iter();
        let found = answers.flat_map(|(_, page)| page.data.rows().to_vec());
        rows.insert(tool.name.clone(), found.collect());
    }
    Ok(())
}

/// The examples, and what a private service is more likely to have.
fn calls_to_try(tool: &Tool, rows: &IndexMap<String, Vec<Row>>) -> IndexSet<Arguments> {
    let mut calls: IndexSet<Arguments> = fresh::known_calls(tool).into_iter().collect();
    for supplier in &tool.proof.suppliers {
        let rows = rows.get(&supplier.tool).map_or(&[][..], Vec::as_slice);
        calls.extend(fresh::supplied(tool, supplier, rows));
    }
    if searches(tool) {
        let search = |letters: &str| Arguments::from_iter([(QUERY.to_owned(), letters.into())]);
        calls.extend(COMMON_LETTERS.map(search));
    }
    calls
}

/// Writes the outcome into the tool, and returns the answers that had data.
async fn run(
    tool: &mut Tool,
    calls: IndexSet<Arguments>,
    runtime: &Runtime,
) -> Result<Vec<Answer>, Failure> {
    let (mut answers, mut failure) = (Vec::new(), None);
    for call in calls {
        match runtime.page(tool, &call, None).await {
            Ok(page) if page.data.rows().is_empty() => {}
            Ok(page) => answers.push((call, page)),
            Err(error) if judge::halts(&error) => return Err(error),
            // With robots.txt set aside, it is the address guard that has refused.
            Err(error) if error.code == Code::Refused && is_api_call(tool) => return Err(error),
            Err(error) => failure = failure.or(Some(error)),
        }
        if answers.len() == 2 {
            break;
        }
    }
    let Some((call, first)) = answers.first() else {
        conclude_without_data(tool, failure);
        return Ok(answers);
    };
    let paged = super::paging::try_paging(tool, call, first, runtime).await;
    conclude(tool, &answers, paged);
    Ok(answers)
}

fn conclude_without_data(tool: &mut Tool, failure: Option<Failure>) {
    // An example from a document need not be anything that this site has.
    let is_missing = |code| code == Code::NotFound && (tool.params.is_empty() || searches(tool));
    let is_broken = |failure: &Failure| failure.code == Code::Drifted || is_missing(failure.code);
    if failure.as_ref().is_some_and(is_broken) {
        (tool.enabled, tool.proof.verdict) = (false, Verdict::Failed);
    }
    let said = failure.map_or("It found nothing.".to_owned(), |failure| failure.message);
    tool.proof.reason = format!("no example gave data. {said}");
}

fn conclude(tool: &mut Tool, answers: &[Answer], paged: Option<Paged>) {
    let volatile = Volatile::default();
    let holds = |(call, page): &Answer| {
        let mut values = call.values().map(plain);
        values.all(|value| value.split(' ').any(|w| compare::mentions(&page.data, w)))
    };
    let (call, first) = &answers[0];
    let other = answers.get(1);
    let is_deaf = other.is_some_and(|(_, other)| volatile.same(&first.data, &other.data));
    let (verdict, reason) = match !is_deaf && answers.iter().all(holds) {
        true => (
            Verdict::Proved,
            "it answered as documented, with what was asked for",
        ),
        false => (
            Verdict::Observed,
            "it answers, but did not show what was asked for",
        ),
    };
    let mut proof = Proof {
        verdict,
        reason: reason.to_owned(),
        calls: answers.iter().map(|(call, _)| call.clone()).collect(),
        suppliers: std::mem::take(&mut tool.proof.suppliers),
        ..Proof::default()
    };
    let is_search = searches(tool);
    let params = tool.params.iter_mut();
    for (name, param) in params.filter(|(name, _)| call.contains_key(*name)) {
        // Letters that found something are no example of a search.
        if !is_search {
            let working = answers.iter().filter_map(|(call, _)| call.get(name));
            param.examples = working.cloned().collect();
        }
        param.proof = verdict;
        let contrast = other.filter(|_| verdict == Verdict::Proved);
        proof.effects.extend(contrast.map(|(other, _)| {
            let contrast = Contrast {
                call: call.clone(),
                other: other.clone(),
                searches: is_search,
                mark: None,
            };
            (name.clone(), contrast)
        }));
    }
    proof.paged = paged;
    tool.proof = proof;
    let rows: Vec<&Row> = answers.iter().flat_map(|(_, p)| p.data.rows()).collect();
    expected::describe(tool, &rows);
}

fn searches(tool: &Tool) -> bool {
    let needed = tool.params.iter().filter(|(_, p)| p.must_be_given());
    tool.result.shape == Shape::Rows && needed.map(|(name, _)| name).eq([QUERY])
}

const QUERY: &str = "query";
const COMMON_LETTERS: [&str; 4] = ["er", "in", "an", "re"];
