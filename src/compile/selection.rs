//! Which tools start enabled. Pure.

use std::collections::HashSet;

use super::MAX_ENABLED;
use crate::extract::json::plain;
use crate::infer::{Draft, Role, title};
use crate::spec::{Effect, Shape, Verdict};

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
        } else if enabled().any(|other| repeats(draft, other)) {
            Some("another tool gives the same rows")
        } else if draft.score < LEAST_SCORE && !searches(draft) && rank >= 3 {
            Some("it scores too little")
        } else {
            draft.doubt.filter(|_| rank > 0)
        };
        draft.tool.enabled = works(draft) && reason.is_none();
        draft.tool.evidence.retain(|line| !line.starts_with(OFF));
        let reason = reason.filter(|_| works(draft));
        draft
            .tool
            .evidence
            .extend(reason.map(|why| format!("{OFF}{why}")));
    }
    enable_suppliers(drafts);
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

/// Whether a listing gave the rows of a better one for the same values, and can do nothing more.
fn repeats(draft: &Draft, better: &Draft) -> bool {
    let first_pages = |draft: &Draft| -> HashSet<(Vec<String>, Vec<String>)> {
        let each = draft.answers.iter().chain(&draft.seen).map(|(call, data)| {
            let titles = data.rows().iter().filter_map(title).map(str::to_owned);
            (call.values().map(plain).collect(), Vec::from_iter(titles))
        });
        each.filter(|(_, titles)| titles.len() > 1).collect()
    };
    let mut params = draft.tool.params.iter();
    let (own, theirs) = (&draft.tool, &better.tool);
    draft.noun.kind == better.noun.kind
        && [own, theirs].iter().all(|t| t.result.shape == Shape::Rows)
        && (own.paging.is_none() || theirs.paging.is_some())
        && params.all(|(name, p)| {
            theirs.params.contains_key(name) || p.proof != Verdict::Proved && !p.required
        })
        && theirs
            .params
            .iter()
            .all(|(name, p)| !p.required || own.params.contains_key(name))
        && !first_pages(draft).is_disjoint(&first_pages(better))
}

/// A tool that scores less starts off, unless it is a proved search or one of the best three.
const LEAST_SCORE: i32 = 10;
const OFF: &str = "it starts off: ";
