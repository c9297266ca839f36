//! Making the explorer's choices again from a recording, to see what a change to its rules does.

use super::frontier::{Act, Frontier, Lead, Review, Sight};
use crate::extract::dom;
use crate::policy::Stance;
use crate::recording::{Action, Recording, Turn};

/// Says how far today's rules choose as the recording did. Past that point it holds no answer.
pub fn retrace(recording: &Recording) -> String {
    let (turns, count) = (&recording.turns, recording.turns.len());
    let stance = Stance::new(recording.is_logged_in, recording.is_local);
    let mut frontier = Frontier::new(&recording.entry, recording.goal.as_deref(), stance);
    let mut read = 0;
    let mut read_to = |frontier: &mut Frontier, end: usize| {
        let steps = recording.steps.get(read..end).unwrap_or_default();
        for page in steps.iter().filter_map(|step| step.page.as_ref()) {
            if let Ok(document) = dom::parse(&page.html) {
                frontier.read_links(&document, &page.url);
            }
        }
        read = read.max(end);
    };
    let first = turns.first().and_then(|turn| turn.steps.checked_sub(1));
    let Some(entry) = first.and_then(|step| Sight::of(recording, step)) else {
        return "the explorer made no choice".to_owned();
    };
    read_to(&mut frontier, entry.step + 1);
    frontier.enter(&entry);
    for (number, turn) in turns.iter().enumerate() {
        read_to(&mut frontier, turn.steps);
        if turn.follows_review {
            frontier.aim(Review::of(&recording.up_to(turn.steps)));
        }
        let lead = frontier.next(turn.at);
        let Some(lead) = lead.clone().filter(|lead| is_same(lead, turn, recording)) else {
            let other = lead.map_or("stop".to_owned(), |lead| lead.describe());
            return format!(
                "the explorer makes {number} of {count} choices again, then would {other}"
            );
        };
        if matches!(lead.act, Act::Search { .. }) {
            frontier.word_for(&lead);
        }
        if turn.kept_word {
            frontier.take_back_example(&lead);
        }
        if turn.wrote {
            frontier.give_up(&lead);
        }
        for sight in turn.saw.iter().filter_map(|at| Sight::of(recording, *at)) {
            read_to(&mut frontier, sight.step + 1);
            frontier.observe(&lead, &sight);
        }
        if turn.is_missed {
            frontier.missed(&lead);
        }
    }
    format!("the explorer makes all {count} choices again")
}

/// A load may have gone on to dismiss a dialog, which is a step of its own.
fn is_same(lead: &Lead, turn: &Turn, recording: &Recording) -> bool {
    let is_it = |action: &Action| match (&lead.act, action) {
        (Act::Do(own), action) => own == action,
        (Act::Search { target: own, .. }, Action::Type { target, .. }) => own == target,
        _ => false,
    };
    let taken = turn.saw.first().map(|last| turn.steps..last + 1);
    let taken = taken.and_then(|steps| recording.steps.get(steps));
    lead.from == turn.from && taken.is_none_or(|steps| steps.iter().any(|s| is_it(&s.action)))
}
