//! What a proof must leave untried, since trying it could change the site.

use super::trim;
use crate::infer::{Draft, Role};
use crate::recording::Recording;
use crate::spec::{Effect, Format, Shape};

pub fn apply(draft: &mut Draft, recording: &Recording) {
    if draft.tool.effect != Effect::Read {
        return;
    }
    let marks = |step: &usize| recording.marking_steps.contains(step);
    if draft.steps.iter().any(marks) {
        open_no_other_record(draft);
    }
    if recording.is_logged_in {
        drop_unused_views(draft);
    }
}

fn open_no_other_record(draft: &mut Draft) {
    draft.trials.clear();
    let ids = draft.untried.iter_mut();
    let ids = ids.filter(|(name, _)| draft.roles.get(*name) == Some(&Role::Id));
    ids.for_each(|(_, values)| values.clear());
}

/// A record's page links to other ways of showing it, and an account may remember the last one.
fn drop_unused_views(draft: &mut Draft) {
    let tool = &draft.tool;
    if (tool.result.format, tool.result.shape) != (Format::Html, Shape::Record) {
        return;
    }
    let was_sent = |name: &String| draft.seen.iter().any(|(call, _)| call.contains_key(name));
    let unused = tool.params.iter().filter(|(name, param)| {
        !param.required && param.default.is_none() && !was_sent(name) && !trim::in_path(tool, name)
    });
    let unused: Vec<String> = unused.map(|(name, _)| name.clone()).collect();
    for name in unused {
        trim::retire(&mut draft.tool, &name, None);
        let why = format!("{name} was dropped untried: the account may remember it");
        draft.tool.evidence.push(why);
    }
}
