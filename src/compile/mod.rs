//! A recording becomes a spec: infer drafts, prove them against the site, keep the best.

pub mod check;
mod compare;
pub mod documented;
mod originals;
mod prove;
pub mod refresh;
mod repair;
mod restraint;
mod trim;

use tokio_util::sync::CancellationToken;

use crate::infer::{self, Draft, Inference, Role};
use crate::policy::Audit;
use crate::policy::afterwards::CREATED_IN_PROOF;
use crate::recording::Recording;
use crate::replay::Runtime;
use crate::spec::{Dropped, Effect, FORMAT_VERSION, Spec, Verdict};
use crate::store::{Original, TAKEN_FOR_A_READ};
use originals::Made;
use prove::Prover;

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
    for draft in inference.drafts.iter_mut().chain(&mut inference.reserves) {
        restraint::apply(draft, recording);
        prove::name_suspects(draft);
    }
    if let Some(runtime) = runtime {
        // No new value of an argument may turn a read into one of the links that act.
        let _kept_away = runtime.egress().exclude(move |url| audit.acts(url));
        let prover = Prover::new(runtime, &recording.entry, stop);
        prove_all(&mut inference, urgent, &prover, progress).await;
    }
    let mut drafts = inference.drafts;
    let wrote = drafts.extract_if(.., |draft| draft.tool.proof.reason == CREATED_IN_PROOF);
    inference.dropped.extend(wrote.map(|draft| {
        let request = &draft.tool.request;
        Dropped {
            request: format!("{} {}{}", request.method, request.origin, request.path),
            reason: CREATED_IN_PROOF.to_owned(),
            count: 1,
        }
    }));
    drafts.iter_mut().for_each(trim::tidy);
    drafts.sort_by_key(|draft| {
        (
            draft.tool.effect == Effect::Write,
            draft.tool.proof.verdict == Verdict::Failed,
        )
    });
    for (rank, draft) in drafts.iter_mut().enumerate() {
        let works =
            draft.tool.effect == Effect::Read && draft.tool.proof.verdict != Verdict::Failed;
        let searches = draft.roles.values().any(|role| *role == Role::Search)
            && draft.tool.proof.verdict == Verdict::Proved;
        draft.tool.enabled =
            works && rank < MAX_ENABLED && (draft.score >= LEAST_SCORE || searches || rank < 3);
    }
    let mut spec = Spec {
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

async fn prove_all(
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
            "proving {} of {count}: {}",
            index + 1,
            draft.noun.words.join(" ")
        ));
        prover.prove(draft).await;
    }
    // Where no request of a page can be replayed, the page itself can.
    let is_needed = |reserve: &&Draft| {
        let shares_steps =
            |draft: &&Draft| draft.steps.iter().any(|step| reserve.steps.contains(step));
        let kin = inference
            .drafts
            .iter()
            .filter(shares_steps)
            .filter(|draft| draft.tool.result.shape == reserve.tool.result.shape);
        let best = kin.min_by_key(|draft| -draft.score);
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
            "proving in a browser: {}",
            reserve.noun.words.join(" ")
        ));
        prover.prove(&mut reserve).await;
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

/// A tool that scores less starts disabled, unless it is a proved search or one of the best three.
const LEAST_SCORE: i32 = 10;
const MAX_RESERVES: usize = 3;
