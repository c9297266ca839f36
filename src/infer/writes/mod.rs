//! Write tools, from the forms that pages offer and the requests that were held. None is ever sent.

mod address;
mod builder;
mod buttons;
mod field;
mod filling;
mod form;
mod matching;
mod members;
mod naming;
mod record;
mod scripted;
mod sent;

use std::cmp::Reverse;
use std::collections::HashSet;

use super::call::BodyKind;
use super::endpoint::Key;
use super::route::Piece;
use super::sample::{Sample, Write};
use super::{Draft, Evidence, names};
use crate::extract::forms::forms;
use crate::model::routes::split_ending;
use crate::policy::VIEWS;
use crate::recording::{Exchange, Kind, Outcome, Recording, Step};
use crate::text::words::listed;
use builder::Builder;
use form::Offered;
use sent::Sent;

/// The best match for the goal comes first.
pub fn drafts(writes: &[Write], samples: &[Sample<'_>], evidence: &Evidence<'_>) -> Vec<Draft> {
    let pages = form::pages(evidence.recording);
    let offered = form::offered(&pages);
    let mut sent: Vec<Sent<'_>> = writes
        .iter()
        .filter_map(|write| Sent::new(write, evidence.recording))
        .collect();
    // Suggestions that a field asked for come late, in the step that sent its form.
    let is_get = |sent: &Sent<'_>| sent.write.call.method == "GET";
    let sending = sent
        .iter()
        .filter(|sent| !is_get(sent) && sent.entries_carried() > 0);
    let sending: HashSet<usize> = sending.filter_map(|sent| sent.exchange.step).collect();
    sent.retain(|sent| {
        !is_get(sent)
            || sent
                .exchange
                .step
                .is_none_or(|step| !sending.contains(&step))
    });
    // An autosave may go where the whole form later does.
    sent.sort_by_key(|sent| {
        Reverse((sent.entries_carried(), sent.exchange.kind == Kind::Document))
    });

    let mut builders: Vec<Builder> = Vec::new();
    for sent in &sent {
        let sources = offered.iter().filter(|form| form.was_sent_as(sent));
        builders.push(
            match sources.min_by_key(|form| Some(form.page) != sent.page.as_ref()) {
                Some(form) => form.build(Some(sent), &offered, evidence),
                None => scripted::build(sent, evidence),
            },
        );
    }
    let is_untried = |form: &&Offered<'_>| !sent.iter().any(|sent| form.was_diverted_to(sent));
    let reads: HashSet<Key> = samples
        .iter()
        .map(|s| Key::of(&s.call, &evidence.router))
        .collect();
    for form in offered
        .iter()
        .filter(|form| form.writes())
        .filter(is_untried)
    {
        let builder = form.build(None, &offered, evidence);
        builders.extend((!reads.contains(&builder.key)).then_some(builder));
    }

    let (mut known, mut distinct) = (HashSet::new(), Vec::<Builder>::new());
    for builder in builders
        .into_iter()
        .filter(|builder| is_wanted(&builder.key, evidence))
    {
        let is_absorbed = distinct.iter_mut().any(|first| first.absorb(&builder));
        if known.insert(builder.identity()) && !is_absorbed {
            distinct.push(builder);
        }
    }
    let numbered = distinct.into_iter().enumerate();
    let mut drafts: Vec<Draft> = numbered
        .map(|(at, builder)| builder.finish(usize::MAX - at, evidence))
        .collect();
    drafts.sort_by_key(|draft| {
        let is_goal = draft
            .noun
            .words
            .iter()
            .any(|word| evidence.goal.is_in(word));
        (draft.tool.params.is_empty(), !is_goal)
    });
    drafts.truncate(MAX_WRITES);
    drafts
}

/// Whether a page is there to be filled in, or was loaded only for that, so that it is no data.
pub fn is_only_a_form(sample: &Sample<'_>, recording: &Recording) -> bool {
    let Some(page) = sample.page() else {
        return false;
    };
    let last = page.url.path().rsplit('/').find(|part| !part.is_empty());
    let posts_to_itself = || {
        forms(&page.dom, &page.url)
            .iter()
            .any(|form| form.posts && form.action.path() == page.url.path())
    };
    let was_filled = |step: &Step| {
        sample.step.is_some() && step.after == sample.step && sent::types_sample(step)
    };
    (last.is_some_and(|last| listed("new add create compose", last)) && posts_to_itself())
        || recording.steps.iter().any(was_filled)
}

/// Logging in is `wma login`'s job, and what a page sends to other sites is no part of this one.
fn is_wanted(key: &Key, evidence: &Evidence<'_>) -> bool {
    let phrases = names::phrases(key);
    let logs_in = phrases
        .iter()
        .flatten()
        .any(|word| listed("login signin session oauth", word));
    let recording = evidence.recording;
    let supplies_data = |exchange: &Exchange| {
        matches!(exchange.outcome, Outcome::Answered { status: 200, .. })
            && exchange.url.origin().ascii_serialization() == key.origin
    };
    let is_own = key.origin == evidence.entry.origin
        || recording.steps.is_empty()
        || recording.exchanges.iter().any(supplies_data);
    is_own && !logs_in && !only_shows(key)
}

/// Many sites post the form of a query builder, or of a view's options.
fn only_shows(key: &Key) -> bool {
    let last = key.route.iter().rev().find_map(|piece| match piece {
        Piece::Fixed(segment) => Some(segment.text()).filter(|text| !text.is_empty()),
        Piece::Open { .. } => Some(String::new()),
    });
    let mut names = last
        .iter()
        .chain(key.actions.iter().map(|(_, value)| value));
    matches!(key.body, BodyKind::Form | BodyKind::Multipart)
        && key.method == "POST"
        && key.operation.is_none()
        && names.any(|name| listed(VIEWS, split_ending(name).0))
}

const MAX_WRITES: usize = 25;
