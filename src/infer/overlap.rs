//! Whether a draft adds anything to the others.

use std::collections::HashSet;

use super::{Arguments, Draft, Role, supply};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::spec::{Param, Shape};

/// Whether a draft adds nothing to a better one.
pub(super) fn repeats(draft: &Draft, better: &Draft) -> bool {
    let covered =
        draft.tool.params.keys().all(|name| {
            better.tool.params.contains_key(name) || is_lookup(&draft.tool.params[name])
        });
    let same = |(_, data): &(_, crate::extract::Data)| {
        better.seen.iter().any(|(_, theirs)| theirs == data)
    };
    // Suggestions are the start of a search's own answer, with fewer fields.
    let is_part = |(arguments, data): &(Arguments, Data)| {
        let theirs = better
            .seen
            .iter()
            .find(|(sent, _)| sent.values().eq(arguments.values()));
        let holds = |row: &Row, other: &Row| {
            supply::title(row).is_some()
                && supply::title(row) == supply::title(other)
                && row.len() < other.len()
        };
        theirs.map(|(_, theirs)| {
            data.rows()
                .iter()
                .all(|row| theirs.rows().iter().any(|other| holds(row, other)))
        })
    };
    let mut compared = draft
        .seen
        .iter()
        .filter(|(_, data)| !data.rows().is_empty())
        .filter_map(is_part)
        .peekable();
    let suggests = draft.roles.values().eq([&Role::Search])
        && compared.peek().is_some()
        && compared.all(|is_part| is_part);
    suggests || (covered && !draft.seen.is_empty() && draft.seen.iter().all(same))
}

/// Whether a parameter only lets a page fetch the rows whose ids it already has.
fn is_lookup(param: &Param) -> bool {
    let mut ids = param
        .examples
        .iter()
        .filter_map(|example| example.as_array())
        .flatten()
        .peekable();
    !param.required && ids.peek().is_some() && ids.all(|id| crate::model::ids::is_id(&plain(id)))
}

/// Whether a tool that reads the rendered page does something that no request does.
pub(super) fn needs_browser(page: &Draft, requests: &[Draft]) -> bool {
    let alongside: Vec<&Draft> = requests
        .iter()
        .filter(|draft| draft.steps.iter().any(|step| page.steps.contains(step)))
        .collect();
    let searches = |draft: &Draft| {
        draft.seen.iter().any(|(arguments, _)| {
            arguments
                .keys()
                .any(|name| draft.roles[name] == Role::Search)
        })
    };
    let answers = |draft: &Draft| {
        draft
            .seen
            .iter()
            .map(|(_, data)| data.rows().len())
            .collect::<HashSet<_>>()
            .len()
    };
    let narrows = page.tool.result.shape == Shape::Rows
        && (answers(page) > 1 || page.seen.windows(2).any(|pair| pair[0].1 != pair[1].1));
    if searches(page) {
        let typed: HashSet<String> = page
            .seen
            .iter()
            .flat_map(|(arguments, _)| arguments.values())
            .map(plain)
            .collect();
        let takes_it = |draft: &Draft| {
            draft
                .seen
                .iter()
                .flat_map(|(arguments, _)| arguments)
                .any(|(name, value)| {
                    draft.roles[name] == Role::Search && typed.contains(&plain(value))
                })
        };
        return narrows && !requests.iter().any(takes_it);
    }
    let is_keyed = page.roles.values().any(|role| *role == Role::Id);
    let given: String = requests
        .iter()
        .flat_map(|draft| &draft.seen)
        .flat_map(|(_, data)| data.rows())
        .flat_map(|row| row.values())
        .map(plain)
        .collect();
    let mut titles = page
        .seen
        .iter()
        .flat_map(|(_, data)| data.rows())
        .filter_map(supply::title);
    // An app may draw a record from an answer that it kept, and ask nothing.
    let is_asked = |(call, _): &(Arguments, Data)| {
        let mut calls = requests.iter().flat_map(|draft| &draft.seen);
        calls.any(|(own, _)| own.values().any(|id| call.values().next_back() == Some(id)))
    };
    let is_elsewhere = match is_keyed {
        true => page.seen.iter().any(is_asked),
        false => titles.any(|title| given.contains(title)),
    };
    let is_reachable = !is_keyed || !page.suppliers.is_empty();
    alongside.is_empty() && !is_elsewhere && is_reachable && page.score >= 10
}
