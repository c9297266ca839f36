//! The site's own nouns for its tools, from their addresses and their markup.

use super::Evidence;
use super::endpoint::{Condition, Key};
pub(super) use super::grammar::{ascii_words, plural, singular, tool_name};
use super::inputs::Filling;
use super::markup::css;
use super::reading::Reading;
use super::route::{Piece, split_ending};
use crate::spec::Shape;
use crate::words::{GROUPS, listed, namespaced};

/// What a tool is about, in lower-case ASCII words.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Noun {
    pub words: Vec<String>,
    /// Other words of its address, nearest first, which tell it from a tool of the same name.
    pub context: Vec<String>,
    /// For a write, the site's own verb.
    pub verb: Option<String>,
}

/// What the classes of a listing's rows call them, if the goal or common use has that word too.
pub(super) fn row_kind(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Option<String> {
    let page = reading
        .pages()
        .next()
        .filter(|_| reading.result.shape == Shape::Rows)?;
    let row = css::select(&page.dom, &reading.result.at)
        .into_iter()
        .next()?;
    let mut words = row
        .descendent_elements()
        .take(2)
        .flat_map(|e| e.value().classes())
        .flat_map(ascii_words)
        .map(|word| singular(&word));
    words
        .find(|word| {
            listed(KINDS, word)
                || (evidence.goal.contains(word) && !listed("category tag page archive", word))
        })
        .map(|word| plural(&word))
}

/// The telling phrases of an address, the nearest first.
pub(super) fn phrases(key: &Key) -> Vec<Vec<String>> {
    let in_path = key.route.iter().rev().filter_map(|piece| match piece {
        Piece::Fixed(segment) => Some(segment.text()),
        Piece::Open { .. } => None,
    });
    let in_path = in_path
        .filter(|part| !part.ends_with(".php") || key.actions.is_empty() && key.route.len() > 1);
    let in_path = in_path.map(|part| split_ending(&part).0.to_owned());
    let actions = key.actions.iter().map(|(_, value)| value.clone());
    let all = key
        .operation
        .iter()
        .cloned()
        .chain(actions)
        .chain(in_path)
        .map(|text| ascii_words(&text));
    let telling = all.map(|phrase| {
        phrase
            .into_iter()
            .filter(|word| !is_filler(word))
            .collect::<Vec<_>>()
    });
    telling.filter(|phrase| !phrase.is_empty()).collect()
}

/// The singular of a path segment that names a kind of record, as `issues` does.
pub fn kind_of(segment: &str) -> Option<String> {
    let word = ascii_words(segment).pop().filter(|word| !is_filler(word))?;
    (singular(&word) != word || listed(GROUPS, &word) || listed("user wiki page", &word))
        .then(|| singular(&word))
}

pub(super) fn own(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Noun {
    let key = &reading.endpoint.key;
    if matches!(key.route.last(), Some(Piece::Open { is_file: true, .. })) {
        return Noun {
            words: vec!["file".to_owned()],
            context: phrases(key).concat(),
            verb: None,
        };
    }
    let switches =
        reading
            .endpoint
            .conditions
            .iter()
            .filter_map(|(_, condition)| match condition {
                Condition::Is(value) => Some(ascii_words(
                    namespaced(value).map_or(value, |(_, rest)| rest),
                )),
                Condition::Within(space) => Some(ascii_words(space)),
                _ => None,
            });
    let named = reading
        .plan
        .slots
        .values()
        .filter_map(|filling| match filling {
            Filling::Constant(value) => Some(ascii_words(namespaced(value.as_str()?)?.1)),
            _ => None,
        });
    let switches = named.chain(switches).map(|phrase| {
        phrase
            .into_iter()
            .filter(|word| !is_filler(word))
            .collect::<Vec<_>>()
    });
    let mut phrases: Vec<Vec<String>> = switches
        .filter(|phrase| !phrase.is_empty())
        .chain(phrases(key))
        .collect();
    // Where the capture began is the site's own name more often than a kind of record.
    let start = evidence
        .entry
        .segments
        .first()
        .map(|segment| ascii_words(&segment.text()));
    let ends_open = matches!(key.route.last(), Some(Piece::Open { .. }));
    let is_site = ends_open
        && phrases.len() == 1
        && start.as_ref() == phrases.first()
        && !names_its_kind(key);
    let words = if phrases.is_empty() || is_site {
        Vec::new()
    } else {
        phrases.remove(0)
    };
    let mut words = if words.is_empty() {
        row_kind(reading, evidence).into_iter().collect()
    } else {
        words
    };
    // "Asset records" are assets.
    if words.len() > 1
        && words
            .last()
            .is_some_and(|last| listed("records results feed entries page", last))
    {
        words.pop();
        words = words.split_last().map_or(Vec::new(), |(last, rest)| {
            let last = if reading.result.shape == Shape::Rows {
                plural(last)
            } else {
                last.clone()
            };
            [rest, &[last]].concat()
        });
    }
    let mut noun = Noun {
        words,
        context: phrases.concat(),
        verb: None,
    };
    let is_listed = |word: &String| {
        evidence.offers.iter().any(|offer| {
            offer.key.route.len() > key.route.len()
                && offer
                    .key
                    .route
                    .starts_with(&key.route[..key.route.len() - 1])
                && self::phrases(&offer.key)
                    .first()
                    .is_some_and(|p| p.last() == Some(word))
        })
    };
    if let Some(last) = noun.words.last_mut().filter(|last| {
        reading.result.shape == Shape::Rows && key.route.len() > 2 && is_listed(last)
    }) {
        *last = plural(last);
    }
    noun
}

/// Whether the route has the kind of record just before its last value, as `/issues/7` has.
pub(super) fn names_its_kind(key: &Key) -> bool {
    let last = key
        .route
        .iter()
        .rposition(|piece| matches!(piece, Piece::Open { .. }));
    matches!(last.map(|at| &key.route[..at]), Some([.., Piece::Fixed(before)]) if kind_of(&before.text()).is_some())
}

pub(super) fn is_filler(word: &str) -> bool {
    let is_version = word
        .trim_start_matches('v')
        .chars()
        .all(|c| c.is_ascii_digit());
    is_version || word.len() < 2 || listed(FILLER, word)
}

const FILLER: &str = "api rest ajax json graphql gql data index indexes search find query queries \
    root get fetch load list all view show detail details change php html cgi bin app web www \
    public action by for or of the rpc exe lib next main default explore browse admin filter paginate odata trpc catalog catalogue shop store suche recherche buscar special spezial";
const KINDS: &str = "post product article issue story job book event ticket topic recipe question";
