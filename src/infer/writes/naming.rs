//! The verb and the noun of a write. Of a button's label, only a word from a fixed list is used.

use super::builder::Builder;
use crate::infer::endpoint::Key;
use crate::infer::names::{self, Noun};
use crate::infer::route::Piece;
use crate::model::grammar;
use crate::text::words::{listed, mentions, words};

pub fn noun(write: &Builder, goal: &str) -> Noun {
    let (key, page, button) = (&write.key, write.page_key.as_ref(), &write.button);
    let phrases = names::phrases(key);
    let is_verb = |word: &&String| listed(VERBS, word);
    let verb_of = |key: &Key| {
        names::phrases(key)
            .iter()
            .take(2)
            .flatten()
            .find(is_verb)
            .cloned()
    };
    let named = match verb_of(key) {
        Some(verb) if verb == "submit" => page.and_then(verb_of).or(Some(verb)),
        verb => verb,
    };
    let pressed = words(button).iter().find(is_verb).cloned();
    let is_slash =
        |piece: &&Piece| matches!(piece, Piece::Fixed(segment) if segment.raw.is_empty());
    let last = key.route.iter().rev().find(|piece| !is_slash(piece));
    let (is_record, is_collection) = match last {
        Some(Piece::Fixed(segment)) => (
            segment.raw == "change",
            grammar::kind_of(&segment.text()).is_some(),
        ),
        last => (last.is_some(), false),
    };
    let verb = match (named.as_deref(), key.method.as_str(), pressed.as_deref()) {
        (Some("new"), ..) => "create",
        (None, "PUT", _) if write.may_create && mentions(button, EDITING) => "set",
        (None, "PUT", Some("add" | "create" | "new")) if write.may_create => "add",
        (Some("put" | "patch"), ..) | (None, "PUT" | "PATCH", _) => "update",
        (Some(verb), ..) => verb,
        (None, "DELETE", _) => "delete",
        (None, _, Some("save")) if is_record => "update",
        (None, _, None | Some("submit")) if is_record && write.reads_record => "update",
        (None, "POST", None | Some("save" | "submit" | "new")) if is_collection => "create",
        (None, _, verb) => verb.unwrap_or("submit"),
    };
    let things = phrases.iter().map(|phrase| {
        let kept = phrase
            .iter()
            .filter(|word| !is_verb(word) && *word != "mutation");
        kept.cloned().collect::<Vec<_>>()
    });
    let mut things = things.filter(|phrase| !phrase.is_empty());
    let asked = object_of(verb, goal);
    let mut words = things
        .next()
        .or(asked.clone().map(|noun| vec![noun]))
        .unwrap_or(vec!["page".to_owned()]);
    if let Some(last) = words.last_mut() {
        // `/newticket`, with the button "Create ticket".
        let bare = last
            .strip_prefix("new")
            .filter(|bare| mentions(button, bare));
        *last = grammar::singular(bare.unwrap_or(last));
        // `/quickwatch`, with the button "Watch" and the goal "add watches".
        if let Some(asked) = asked.filter(|asked| last.ends_with(asked) && mentions(button, asked))
        {
            *last = asked;
        }
    }
    // `/members/add-index` adds no member, though its object is a word that names no data.
    if let Some(Piece::Fixed(segment)) = last
        && let [first, object] = &crate::text::words::words(&segment.text())[..]
        && is_verb(&first)
        && !is_verb(&object)
        && object.chars().all(|c| c.is_ascii_alphabetic())
        && !phrases.iter().flatten().any(|word| word == object)
    {
        words.push(object.clone());
    }
    Noun {
        words,
        context: things.flatten().collect(),
        verb: Some(verb.to_owned()),
        ..Noun::default()
    }
}

/// What the goal says is to be added, for "add", or edited, for "edit".
fn object_of(verb: &str, goal: &str) -> Option<String> {
    let alike = [ADDING, EDITING]
        .into_iter()
        .find(|verbs| listed(verbs, verb))?;
    let words = words(goal);
    let mut after = words.iter().skip_while(|word| !listed(alike, word));
    let is_noun = |word: &&String| {
        word.is_ascii()
            && ![ADDING, EDITING, "and or a an the my our new"]
                .iter()
                .any(|list| listed(list, word))
    };
    after.find(is_noun).map(|word| grammar::singular(word))
}

const ADDING: &str = "add create";
const EDITING: &str = "edit update change";
const VERBS: &str = "new add create save update edit delete remove send post put patch upload move \
    rename set toggle close open report submit logout confirm star unstar watch unwatch follow unfollow \
    subscribe unsubscribe publish launch";
