//! Listings of one kind whose addresses differ in one word, as one listing with an argument.

use std::collections::HashSet;

use serde_json::Value;

use super::{Draft, Role, free_name, title};
use crate::model::grammar::ascii_words;
use crate::spec::{Param, Request, Shape, Tool, Via, placeholder};

/// The best draft of each such set takes in the others. `drafts` has the best first.
pub fn merge(drafts: &mut Vec<Draft>) {
    let mut at = 0;
    while at < drafts.len() {
        let (best, rest) = drafts[at..].split_first().expect("it is in range");
        if let Some(segment) = rest.iter().find_map(|other| differs_at(best, other)) {
            let best = best.clone();
            let is_view = |other: &mut Draft| differs_at(&best, other) == Some(segment);
            let views: Vec<Draft> = drafts.extract_if(at + 1.., is_view).collect();
            take_in(&mut drafts[at], &views, segment);
            let suppliers = drafts.iter_mut().flat_map(|d| d.suppliers.values_mut());
            for own in suppliers {
                own.retain(|(id, _)| views.iter().all(|view| view.id != *id));
            }
        }
        at += 1;
    }
}

/// The one segment in which two listings' requests differ, if they read the same rows alike.
fn differs_at(best: &Draft, other: &Draft) -> Option<usize> {
    let (own, theirs) = (&best.tool, &other.tool);
    let pairs = segments(own).into_iter().zip(segments(theirs)).enumerate();
    let differing: Vec<_> = pairs.filter(|(_, (a, b))| a != b).collect();
    let [(at, (a, b))] = differing[..] else {
        return None;
    };
    let is_word = |part: &str| {
        !part.is_empty()
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
    };
    let beside_path = |tool: &Tool| Request {
        path: String::new(),
        ..tool.request.clone()
    };
    let is_same = best.noun.kind == other.noun.kind
        && best.noun.words == other.noun.words
        && [own, theirs].iter().all(|tool| {
            tool.result.shape == Shape::Rows && tool.via == Via::Http && tool.steps.is_empty()
        })
        && own.result.at == theirs.result.at
        && own.paging == theirs.paging
        && own.params.keys().eq(theirs.params.keys())
        && best.suppliers == other.suppliers
        && segments(own).len() == segments(theirs).len()
        && beside_path(own) == beside_path(theirs);
    (is_same && is_word(a) && is_word(b)).then_some(at)
}

fn take_in(draft: &mut Draft, views: &[Draft], at: usize) {
    let word = |draft: &Draft| Value::from(segments(&draft.tool)[at]);
    let titles = |draft: &Draft| -> HashSet<String> {
        let rows = draft.seen.first().map_or(&[][..], |(_, data)| data.rows());
        rows.iter().filter_map(title).map(str::to_owned).collect()
    };
    let only_sorts = views.iter().all(|view| titles(view) == titles(draft));
    let wanted = if only_sorts { "sort" } else { "view" };
    let name = free_name(wanted, |name| draft.tool.params.contains_key(name));
    let (own, others) = (word(draft), Vec::from_iter(views.iter().map(word)));
    let own_words = ascii_words(segments(&draft.tool)[at]);
    draft.noun.context.retain(|word| !own_words.contains(word));
    for (view, value) in views.iter().zip(&others) {
        draft.steps.extend(&view.steps);
        for (mut call, data) in view.seen.iter().cloned() {
            call.insert(name.clone(), value.clone());
            draft.seen.push((call, data));
        }
    }
    let (mut path, slot) = (segments(&draft.tool), placeholder(&name));
    path[at] = &slot;
    draft.tool.request.path = path.join("/");
    let param = Param {
        choices: [own.clone()].into_iter().chain(others.clone()).collect(),
        default: Some(own),
        ..Param::default()
    };
    let why = format!("{name} is an input: these addresses list the same kind of record");
    draft.tool.evidence.push(why);
    draft.tool.params.insert(name.clone(), param);
    draft.roles.insert(name.clone(), Role::Filter);
    draft.untried.insert(name, others);
}

fn segments(tool: &Tool) -> Vec<&str> {
    tool.request.path.split('/').collect()
}
