//! Which tools start enabled. Pure.

use super::MAX_ENABLED;
use super::redundancy::{has_rows_of, is_covered};
use crate::infer::{Draft, Role};
use crate::spec::{Effect, Shape, Tool, Verdict, Via};

/// Puts the reads that work first, and enables the best of them.
pub fn choose(drafts: &mut [Draft]) {
    let has_failed = |draft: &Draft| draft.tool.proof.verdict == Verdict::Failed;
    let works = |draft: &Draft| draft.tool.effect == Effect::Read && !has_failed(draft);
    drafts.sort_by_key(|d| {
        (
            d.tool.effect == Effect::Write,
            has_failed(d),
            d.doubt.is_some(),
        )
    });
    for rank in 0..drafts.len() {
        let (better, [draft, ..]) = drafts.split_at_mut(rank) else {
            continue;
        };
        let enabled = || better.iter().filter(|other| other.tool.enabled);
        let reason = if enabled().count() == MAX_ENABLED {
            Some("enough tools are on")
        } else if enabled().any(|other| has_rows_of(draft, other) || is_covered(draft, other)) {
            Some(REPEATS)
        } else if draft.score < LEAST_SCORE && !searches(draft) && rank >= 3 {
            Some("it scores too little")
        } else {
            draft
                .doubt
                .or(doubt_after_proof(draft))
                .filter(|_| rank > 0)
        };
        draft.tool.enabled = works(draft) && reason.is_none();
        draft.tool.evidence.retain(|line| !line.starts_with(OFF));
        let reason = reason.filter(|_| works(draft));
        draft
            .tool
            .evidence
            .extend(reason.map(|why| format!("{OFF}{why}")));
    }
    // A tool that ranks lower may still do more.
    for at in 0..drafts.len() {
        let (own, mut lower) = (&drafts[at], drafts[at + 1..].iter());
        if own.tool.enabled && lower.any(|other| other.tool.enabled && is_covered(own, other)) {
            drafts[at].tool.enabled = false;
            drafts[at].tool.evidence.push(format!("{OFF}{REPEATS}"));
        }
    }
    enable_suppliers(drafts);
}

/// Why `choose` left a working read off.
pub fn why_off(tool: &Tool) -> Option<&str> {
    tool.evidence.iter().find_map(|line| line.strip_prefix(OFF))
}

fn doubt_after_proof(draft: &Draft) -> Option<&'static str> {
    let tool = &draft.tool;
    let was_searched = draft.roles.values().any(|role| *role == Role::Search);
    // A menu's item has a label, and a link or a code.
    let has_only_labels = tool.result.shape == Shape::Rows && tool.result.fields.len() <= 2;
    let is_unproved = !tool.proof.reason.is_empty() && tool.proof.verdict != Verdict::Proved;
    if searches(draft) {
        None
    } else if has_only_labels && was_searched && !draft.answers.is_empty() {
        Some("its rows are labels that no search changed")
    } else {
        (tool.via != Via::Http && is_unproved).then_some("it needs a browser, and is not proved")
    }
}

/// A tool is of no use without the one that gives its ids.
fn enable_suppliers(drafts: &mut [Draft]) {
    for at in 0..drafts.len() {
        let is_on = |id: usize| drafts.iter().any(|d| d.id == id && d.tool.enabled);
        let own = &drafts[at];
        let lacked = own.suppliers.iter().filter(|(name, from)| {
            let is_needed = own.tool.params.get(*name).is_some_and(|p| p.required);
            own.tool.enabled && is_needed && !from.iter().any(|(id, _)| is_on(*id))
        });
        let ids: Vec<usize> = lacked.flat_map(|(_, from)| from).map(|s| s.0).collect();
        let has_room = drafts.iter().filter(|d| d.tool.enabled).count() < MAX_ENABLED;
        let works = |d: &&mut Draft| ids.contains(&d.id) && d.tool.proof.verdict != Verdict::Failed;
        if let Some(supplier) = drafts.iter_mut().find(works).filter(|_| has_room) {
            supplier.tool.enabled = true;
            supplier.tool.evidence.retain(|line| !line.starts_with(OFF));
        }
    }
}

fn searches(draft: &Draft) -> bool {
    let mut params = draft.tool.params.iter();
    params.any(|(name, param)| {
        draft.roles.get(name) == Some(&Role::Search) && param.proof == Verdict::Proved
    })
}

/// A tool that scores less starts off, unless it is a proved search or one of the best three.
const LEAST_SCORE: i32 = 15;
const REPEATS: &str = "another tool gives the same data";
const OFF: &str = "it starts off: ";
