//! Whether a tool adds nothing to another, by what both answered to the same values. Pure.

use std::collections::{BTreeSet, HashSet};

use crate::extract::Data;
use crate::extract::json::{leaves, plain};
use crate::infer::{Draft, Role, title};
use crate::spec::{Param, Shape, Verdict};

/// Whether a listing gave the rows of another of its kind, in whatever fields.
pub fn has_rows_of(draft: &Draft, other: &Draft) -> bool {
    fn titles(data: &Data) -> Vec<&str> {
        data.rows().iter().filter_map(title).collect()
    }
    let are_same =
        |(own, theirs): (&Data, &Data)| titles(own).len() > 1 && titles(own) == titles(theirs);
    draft.noun.kind == other.noun.kind
        && draft.tool.result.shape == Shape::Rows
        && can_stand_in(other, draft)
        && paired(draft, other).any(are_same)
}

/// Whether another tool returned all that this one did.
pub fn is_covered(draft: &Draft, other: &Draft) -> bool {
    let is_within = |(own, theirs): (&Data, &Data)| {
        let (values, given) = (returned(draft, own), returned(other, theirs));
        let shared = values.intersection(&given).count();
        // Which of the other's rows it has is news too.
        let shared = shared * usize::from(own.rows().len() == theirs.rows().len());
        // Things of two kinds may have the same names, and nothing else in common.
        (values.len() > own.rows().len()).then_some(shared * 10 >= values.len() * 9)
    };
    let compared = paired(draft, other).filter_map(is_within);
    let is_proved = |of: &Draft| of.tool.proof.verdict == Verdict::Proved;
    is_proved(other) >= is_proved(draft)
        && can_stand_in(other, draft)
        && compared.reduce(|a, b| a && b) == Some(true)
}

/// Whether `other` takes every call that `draft` is proved to take.
fn can_stand_in(other: &Draft, draft: &Draft) -> bool {
    let has_like = |of: &Draft, name: &String, within: &Draft| {
        let role = of
            .roles
            .get(name)
            .filter(|role| matches!(role, Role::Search | Role::Id));
        let mut names = within.tool.params.keys();
        names.any(|own| own == name || role.is_some() && within.roles.get(own) == role)
    };
    let is_needed = |param: &Param| param.required || param.proof == Verdict::Proved;
    let required = |of: &Draft| of.tool.params.values().filter(|p| p.required).count();
    let (own, theirs) = (&draft.tool, &other.tool);
    own.result.shape == theirs.result.shape
        && (own.paging.is_none() || theirs.paging.is_some())
        && required(other) <= required(draft)
        && (own.params.iter()).all(|(name, p)| !is_needed(p) || has_like(draft, name, other))
}

/// The answers of two tools to the same values.
fn paired<'a>(draft: &'a Draft, other: &'a Draft) -> impl Iterator<Item = (&'a Data, &'a Data)> {
    let answers = |of: &'a Draft| {
        let each = of.answers.iter().chain(&of.seen);
        each.map(|(call, data)| (BTreeSet::from_iter(call.values().map(plain)), data))
    };
    let theirs: Vec<_> = answers(other).collect();
    answers(draft).filter_map(move |(call, own)| {
        let same = theirs.iter().find(|(values, _)| *values == call)?;
        Some((own, same.1))
    })
}

/// The values that a caller gets, but for links, in which two views of a record differ.
fn returned(draft: &Draft, data: &Data) -> HashSet<String> {
    let fields = data.rows().iter().flatten();
    let fields = fields.filter(|(name, _)| draft.tool.result.returns(name));
    let values = fields.flat_map(|(_, value)| leaves(value)).map(plain);
    values.filter(|text| !text.starts_with("http")).collect()
}
