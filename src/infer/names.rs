//! The words of an address that say what it is about.

use super::endpoint::Key;
use super::route::Piece;
use crate::model::grammar::{ascii_words, is_filler};
use crate::model::routes::split_ending;

/// What a tool is about, in lower-case ASCII words.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Noun {
    pub words: Vec<String>,
    /// Other words of its address, nearest first, which tell it from a tool of the same name.
    pub context: Vec<String>,
    /// For a write, the site's own verb.
    pub verb: Option<String>,
    /// Equal for the reads of one kind of record.
    pub kind: usize,
    /// The site has no word for it, so the words are wma's.
    pub is_made_up: bool,
}

/// The telling phrases of an address, the nearest first.
pub(super) fn phrases(key: &Key) -> Vec<Vec<String>> {
    let mut all = in_operation(key);
    all.extend(in_route(key, &key.route));
    all
}

pub(super) fn in_operation(key: &Key) -> Vec<Vec<String>> {
    // In `controller=TaskController`, the key's own word says nothing.
    let actions = key.actions.iter().filter_map(|(key, value)| {
        let mut words = telling(value)?;
        words.retain(|word| !word.eq_ignore_ascii_case(key));
        Some(words).filter(|words| !words.is_empty())
    });
    let operation = key.operation.iter().filter_map(|text| telling(text));
    operation.chain(actions).collect()
}

/// Those of a part of the key's route.
pub(super) fn in_route(key: &Key, pieces: &[Piece]) -> Vec<Vec<String>> {
    let parts = pieces.iter().rev().filter_map(|piece| match piece {
        Piece::Fixed(segment) => Some(segment.text()),
        Piece::Open { .. } => None,
    });
    // One script that is told what to do has the site's name, or none.
    let is_of_one_page = key.actions.is_empty() && key.route.len() > 1;
    let parts = parts.filter(|part| !part.ends_with(".php") || is_of_one_page);
    let phrases = parts.filter_map(|part| telling(split_ending(&part).0));
    phrases.collect()
}

/// A text's words without those that any address might have. None if that leaves nothing.
pub(super) fn telling(text: &str) -> Option<Vec<String>> {
    let mut words = ascii_words(text);
    words.retain(|word| !is_filler(word));
    Some(words).filter(|words| !words.is_empty())
}
