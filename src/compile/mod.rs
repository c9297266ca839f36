//! A recording becomes a spec: infer drafts, prove them against the site, keep the best.

pub mod check;
mod compare;
pub mod documented;
mod originals;
mod prove;
mod redundancy;
pub mod refresh;
mod repair;
mod restraint;
mod selection;
pub mod trim;

use tokio_util::sync::CancellationToken;

use crate::infer::{self, Draft, Inference};
use crate::policy::Audit;
use crate::policy::afterwards::CREATED_IN_PROOF;
use crate::recording::Recording;
use crate::replay::Runtime;
use crate::spec::{Dropped, Effect, FORMAT_VERSION, Spec, Verdict};
use crate::store::{Original, TAKEN_FOR_A_READ};
pub use compare::has_text;
pub use compare::shows;
use originals::Made;
use prove::Prover;
pub use prove::{Finding, Open, Proved, Witnesses, Written, prove_written};
use selection::choose;
pub use selection::why_off;

/// More tools than this make an agent choose worse.
pub const MAX_ENABLED: usize = 25;

/// The spec, and the base for its refreshes. With no `runtime`, nothing is sent and every tool stays
/// `observed`.
pub async fn compile(
    recording: &Recording,
    id: &str,
    runtime: Option<&Runtime>,
    progress: &(dyn Fn(&str) + Send + Sync),
    stop: &CancellationToken,
) -> (Spec, Vec<Original>) {
    let (spec, made) = build(recording, id, runtime, &[], progress, stop).await;
    (spec, made.into_iter().map(|made| made.original).collect())
}

/// The drafts that came of `urgent` steps are proved first, while there is budget.
async fn build(
    recording: &Recording,
    id: &str,
    runtime: Option<&Runtime>,
    urgent: &[usize],
    progress: &(dyn Fn(&str) + Send + Sync),
    stop: &CancellationToken,
) -> (Spec, Vec<Made>) {
    progress("inferring tools");
    let audit = Audit::of(recording);
    let mut inference = infer::infer(recording, &audit);
    let document = documented::in_recording(recording).filter(|_| runtime.is_some());
    for draft in inference.drafts.iter_mut().chain(&mut inference.reserves) {
        document
            .iter()
            .for_each(|(_, own)| documented::join(draft, own));
        restraint::apply(draft, recording);
        prove::name_suspects(draft);
    }
    // No new value of an argument may turn a read into one of the links that act.
    let _kept_away = runtime.map(|runtime| runtime.egress().exclude(move |url| audit.acts(url)));
    if let Some(runtime) = runtime {
        let prover = Prover::new(runtime, &recording.entry, stop);
        tune_all(&mut inference, urgent, &prover, progress).await;
    }
    let mut drafts = inference.drafts;
    drafts.iter_mut().for_each(trim::tidy);
    choose(&mut drafts);
    if let Some(runtime) = runtime {
        let prover = Prover::new(runtime, &recording.entry, stop);
        judge_all(&mut drafts, recording, &prover, progress).await;
        choose(&mut drafts);
    }
    let wrote = drafts.extract_if(.., |draft| draft.tool.proof.reason == CREATED_IN_PROOF);
    inference.dropped.extend(wrote.map(|draft| {
        let request = &draft.tool.request;
        Dropped {
            request: format!("{} {}{}", request.method, request.origin, request.path),
            reason: CREATED_IN_PROOF.to_owned(),
            count: 1,
        }
    }));
    let enabled: Vec<&Draft> = drafts.iter().filter(|draft| draft.tool.enabled).collect();
    let gaps = infer::gaps::of(recording, &enabled).into_iter();
    let gaps = gaps.map(|opening| opening.gap).take(MOST_GAPS).collect();
    let mut spec = Spec {
        gaps,
        format_version: FORMAT_VERSION,
        id: id.to_owned(),
        entry: recording.entry.clone(),
        goal: recording.goal.clone(),
        tools: infer::finish(&drafts),
        dropped: inference.dropped,
    };
    let reads = spec
        .tools
        .iter_mut()
        .filter(|tool| tool.effect == Effect::Read);
    for tool in reads.filter(|tool| tool.request.method == "POST") {
        let why = "it is a query, is named a read, or gave the page its data";
        tool.evidence.push(format!("{TAKEN_FOR_A_READ}{why}"));
    }
    prove::baseline::complete(&mut spec.tools, &drafts);
    let pairs = spec.tools.iter().zip(drafts);
    let mut made: Vec<Made> = pairs
        .map(|(tool, draft)| Made::of(tool, draft, recording))
        .collect();
    spec.drop_invalid_tools();
    made.retain(|made| spec.tools.contains(&made.original.tool));
    (spec, made)
}

/// Gives each read that replays its verdict, the enabled ones first.
async fn judge_all(
    drafts: &mut [Draft],
    recording: &Recording,
    prover: &Prover<'_>,
    progress: &(dyn Fn(&str) + Send + Sync),
) {
    let replays = |draft: &&mut Draft| {
        !draft.answers.is_empty() && draft.tool.proof.verdict != Verdict::Failed
    };
    let mut reads: Vec<&mut Draft> = drafts.iter_mut().filter(replays).collect();
    reads.sort_by_key(|draft| !draft.tool.enabled);
    let count = reads.len();
    for (index, draft) in reads.into_iter().enumerate() {
        progress(&format!(
            "proving {} of {count}: {}",
            index + 1,
            draft.noun.words.join(" ")
        ));
        let pages = draft
            .steps
            .iter()
            .filter_map(|step| recording.steps.get(*step)?.page.as_ref());
        let witnesses = Witnesses {
            drawn: pages.map(|page| page.text.clone()).collect(),
            ..Witnesses::default()
        };
        prover.judge(draft, &witnesses).await;
    }
}

async fn tune_all(
    inference: &mut Inference,
    urgent: &[usize],
    prover: &Prover<'_>,
    progress: &(dyn Fn(&str) + Send + Sync),
) {
    let is_read = |draft: &Draft| draft.tool.effect == Effect::Read;
    let reads = inference.drafts.iter_mut().filter(|draft| is_read(draft));
    let mut reads: Vec<&mut Draft> = reads.collect();
    reads.sort_by_key(|draft| !draft.steps.iter().any(|step| urgent.contains(step)));
    let count = reads.len();
    for (index, draft) in reads.into_iter().enumerate() {
        progress(&format!(
            "trying {} of {count}: {}",
            index + 1,
            draft.noun.words.join(" ")
        ));
        prover.tune(draft).await;
    }
    // Where no request of a page can be replayed, the page itself can.
    let is_needed = |reserve: &&Draft| {
        let shares_steps =
            |draft: &&Draft| draft.steps.iter().any(|step| reserve.steps.contains(step));
        let peers = inference
            .drafts
            .iter()
            .filter(shares_steps)
            .filter(|draft| draft.tool.result.shape == reserve.tool.result.shape);
        let best = peers.min_by_key(|draft| -draft.score);
        best.is_some_and(|draft| draft.tool.proof.verdict == Verdict::Failed)
    };
    let needed: Vec<Draft> = inference
        .reserves
        .iter()
        .filter(is_needed)
        .take(MAX_RESERVES)
        .cloned()
        .collect();
    for mut reserve in needed {
        progress(&format!(
            "trying in a browser: {}",
            reserve.noun.words.join(" ")
        ));
        prover.tune(&mut reserve).await;
        if reserve.tool.proof.verdict != Verdict::Failed {
            let at = inference
                .drafts
                .iter()
                .take_while(|draft| is_read(draft) && draft.score >= reserve.score)
                .count();
            inference.drafts.insert(at, reserve);
        }
    }
}

const MAX_RESERVES: usize = 3;
const MOST_GAPS: usize = 20;
