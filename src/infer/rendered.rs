//! The pages of a capture as the browser drew them, for data that no response holds.

use super::call::{Call, Part, Place};
use super::content::Content;
use super::sample::{Sample, Source, charset, trail, typed};
use crate::extract::{dom, walls};
use crate::model::page::Page;
use crate::policy;
use crate::recording::{Action, Recording};
use crate::spec::target::Target;

pub fn samples(recording: &Recording) -> Vec<Sample<'_>> {
    (0..recording.steps.len())
        .filter_map(|index| sample(recording, index))
        .collect()
}

fn sample(recording: &Recording, index: usize) -> Option<Sample<'_>> {
    let step = &recording.steps[index];
    let state = step.page.as_ref()?;
    let mut call = Call::of(&state.url, charset(recording));
    let mut actions = actions(recording, index);
    let document = dom::parse(&state.html).ok()?;
    let page = match actions.pop() {
        None => Page::new(document, state.url.clone()),
        Some(input) => {
            let (Action::Type {
                target,
                text: value,
                ..
            }
            | Action::Choose {
                target,
                label: value,
                ..
            }) = input
            else {
                return None;
            };
            call.slots.insert(
                Place::named(Part::Page, first_css(recording, target)),
                value.as_str().into(),
            );
            actions.retain(|action| matches!(action, Action::Click { .. }));
            actions.push(input);
            let start = recording.steps[*trail(recording, index).first()?]
                .page
                .as_ref()?;
            Page::after_typing(document, state.url.clone(), &dom::parse(&start.html).ok()?)
        }
    };
    // A panel belongs to the site, so it is the same search on whichever page it was opened.
    if page.is_panel() {
        let typed = call.slots.split_off(call.slots.len() - 1);
        call = Call::of(&recording.entry, charset(recording));
        call.slots.extend(typed);
        call.operation = Some("search".to_owned());
    }
    let is_usable = recording.is_of_the_site(&state.url)
        && policy::risky_link(&state.url, "").is_none()
        && walls::in_page(&page.dom, &state.url).is_none();
    is_usable.then(|| Sample {
        order: 0,
        step: Some(index),
        url: state.url.clone(),
        call,
        source: Source::Rendered(actions),
        content: Content::Html(Box::new(page)),
        link_header: None,
        address: Some(&state.url),
        shown: Some(&state.text),
        typed: typed(recording, index),
    })
}

/// What was done since the address last changed. The address reaches the page without the rest.
fn actions(recording: &Recording, index: usize) -> Vec<&Action> {
    let steps = &recording.steps;
    let address = |step: usize| Some(&steps.get(step)?.page.as_ref()?.url);
    let mut trail = trail(recording, index);
    let moved = trail.iter().rposition(|step| {
        matches!(steps[*step].action, Action::Open { .. })
            || steps[*step].after.and_then(address) != address(*step)
    });
    let since = trail.split_off(moved.map_or(0, |at| at + 1));
    since.into_iter().map(|step| &steps[step].action).collect()
}

/// A page may draw one box at several places. It is known by the first.
pub fn first_css<'a>(recording: &'a Recording, target: &'a Target) -> &'a str {
    let mut used = recording
        .steps
        .iter()
        .filter_map(|step| match &step.action {
            Action::Type { target, .. } => Some(target),
            _ => None,
        });
    let is_it = |own: &&Target| {
        !own.name.is_empty() && (&own.role, &own.name) == (&target.role, &target.name)
    };
    &used.find(is_it).unwrap_or(target).css
}
