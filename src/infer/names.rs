//! The site's own nouns for its tools, and names made of them.

use std::collections::HashSet;

use super::endpoint::{Condition, Key};
use super::inputs::Filling;
use super::markup::Page;
use super::reading::Reading;
use super::route::{Piece, split_ending};
use super::supply::Supply;
use super::{Evidence, Role};
use crate::extract::dom;
use crate::spec::{Format, MAX_TOOL_NAME, Shape};
use crate::words::{listed, namespaced, words};

/// What a tool is about, in lower-case ASCII words.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Noun {
    pub words: Vec<String>,
    /// Other words of its address, nearest first, which tell it from a tool of the same name.
    pub context: Vec<String>,
    /// For a write, the site's own verb.
    pub verb: Option<String>,
}

pub(super) fn nouns(
    readings: &[Reading<'_>],
    supplies: &[Supply],
    evidence: &Evidence<'_>,
) -> Vec<Noun> {
    let own: Vec<Noun> = readings
        .iter()
        .map(|reading| own(reading, evidence))
        .collect();
    let noun_of = |id: usize| {
        readings
            .iter()
            .position(|reading| reading.id == id)
            .map(|at| &own[at])
    };
    let each = readings.iter().zip(&own).map(|(reading, noun)| {
        let mut noun = noun.clone();
        let mut suppliers = supplies
            .iter()
            .filter(|supply| supply.to == reading.id && takes(reading, supply))
            .filter_map(|s| noun_of(s.from));
        let supplied = supplies
            .iter()
            .filter(|supply| supply.from == reading.id)
            .filter_map(|s| noun_of(s.to));
        if reading.result.shape == Shape::Record {
            noun.words = singular_phrase(&noun.words, &reading.endpoint.key);
            let is_plural = |word: &&String| singular(word) != **word;
            let supplier =
                suppliers.find(|supplier| supplier.words.iter().any(|word| is_plural(&word)));
            let theirs: Vec<String> = supplier
                .iter()
                .flat_map(|supplier| &supplier.words)
                .map(|word| singular(word))
                .collect();
            let kind = supplier
                .and_then(|supplier| supplier.words.iter().find(is_plural))
                .map(|word| singular(word));
            let is_named = names_its_kind(&reading.endpoint.key)
                || noun
                    .words
                    .iter()
                    .any(|word| theirs.contains(&singular(word)));
            let is_page = reading.result.format == Format::Html && noun.words.is_empty();
            let kind = kind.filter(|_| {
                !is_named
                    && !(is_page
                        && reading
                            .endpoint
                            .key
                            .route
                            .iter()
                            .all(|p| matches!(p, Piece::Fixed(_))))
            });
            noun.words.splice(0..0, kind);
        } else if noun.words.is_empty()
            || (ends_in_search(&reading.endpoint.key)
                && noun.words.iter().all(|word| singular(word) == *word))
        {
            let same_rows = readings
                .iter()
                .zip(&own)
                .filter(|(other, _)| {
                    shares_fields(reading, other)
                        && other.plan.inputs.iter().all(|input| !input.required)
                })
                .map(|(_, noun)| noun);
            let borrowed = same_rows
                .chain(supplied)
                .find_map(|other| other.words.first());
            noun.words = borrowed.map_or(noun.words, |word| vec![plural(&singular(word))]);
        }
        if noun.words.is_empty() {
            noun.words = heading(reading).unwrap_or_default();
        }
        if noun.words.is_empty() {
            let is_page = matches!(reading.result.format, Format::Html | Format::Table);
            let word = match (reading.result.shape, is_page) {
                (Shape::Rows, true) if reading.result.format == Format::Html => "pages",
                (Shape::Rows, _) => "items",
                (Shape::Record, true) => "page",
                (Shape::Record, false) => "item",
            };
            noun.words.push(word.to_owned());
        }
        noun
    });
    each.collect()
}

/// The one-word heading that every page of a reading has, such as "Sitemap".
fn heading(reading: &Reading<'_>) -> Option<Vec<String>> {
    let of = |page: &Page| dom::tagged(page.main(), &["h1"]).next().map(dom::text);
    let headings: HashSet<Option<String>> = reading.pages().map(of).collect();
    let is_constant = headings.len() == 1 && reading.pages().count() > 1;
    let words = ascii_words(&headings.into_iter().next().filter(|_| is_constant)??);
    let is_searched = reading
        .plan
        .inputs
        .iter()
        .any(|input| input.role == Role::Search && input.required);
    (words.len() == 1 && !is_filler(&words[0]) && !is_searched).then_some(words)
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

/// A name of at most the length that clients take, and unlike those taken. `others` are words
/// that could set it apart, the best first.
pub(super) fn tool_name(
    verb: &str,
    words: &[String],
    others: &[String],
    taken: &[String],
) -> String {
    let shortened = |words: &[String], suffix: &str| {
        let mut words = words.to_vec();
        let name = |words: &[String]| [&[verb.to_owned()], words].concat().join("_");
        while words.len() > 2 && name(&words).len() + suffix.len() > MAX_TOOL_NAME {
            match words.iter().position(|word| word == "by") {
                Some(at) if at > 0 => words.truncate(at),
                _ => drop(words.remove(words.len() - 2)),
            }
        }
        let name: String = name(&words)
            .chars()
            .take(MAX_TOOL_NAME - suffix.len())
            .collect();
        format!("{}{suffix}", name.trim_end_matches('_'))
    };
    let own = shortened(words, "");
    let others = others
        .iter()
        .filter(|word| !own.split('_').any(|part| part == *word));
    let qualified = others.map(|word| {
        let rest = words.iter().filter(|other| *other != word);
        shortened(
            &std::iter::once(word)
                .chain(rest)
                .cloned()
                .collect::<Vec<_>>(),
            "",
        )
    });
    let numbered = (2..).map(|n| shortened(words, &format!("_{n}")));
    let mut names = std::iter::once(own.clone())
        .chain(qualified)
        .chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

/// The singular of a path segment that names a kind of record, as `issues` does.
pub(super) fn kind_of(segment: &str) -> Option<String> {
    let word = ascii_words(segment).pop().filter(|word| !is_filler(word))?;
    (singular(&word) != word || listed("tag category user author topic wiki page", &word))
        .then(|| singular(&word))
}

pub(super) fn ascii_words(text: &str) -> Vec<String> {
    let short: String = text.chars().take(80).collect();
    let mut found = words(&deunicode::deunicode(&short));
    found.truncate(6);
    found
}

pub(super) fn singular(word: &str) -> String {
    let strip = |ending: &str, instead: &str| {
        word.strip_suffix(ending)
            .map(|stem| format!("{stem}{instead}"))
    };
    match word {
        "people" => "person".to_owned(),
        _ if word.len() <= 3
            || listed("news series status species", word)
            || ["ss", "us", "is"].iter().any(|e| word.ends_with(e)) =>
        {
            word.to_owned()
        }
        _ if listed("movies cookies", word) => word[..word.len() - 1].to_owned(),
        _ => {
            let endings = [
                ("ies", "y"),
                ("sses", "ss"),
                ("tuses", "tus"),
                ("xes", "x"),
                ("ches", "ch"),
                ("shes", "sh"),
                ("s", ""),
            ];
            endings
                .iter()
                .find_map(|(ending, instead)| strip(ending, instead))
                .unwrap_or(word.to_owned())
        }
    }
}

pub(super) fn plural(word: &str) -> String {
    let is_mass = listed(
        "recent latest popular new all index history activity feed home media archive",
        word,
    );
    match word.strip_suffix('y') {
        _ if is_mass || word.ends_with('s') || word.ends_with("ed") || word.ends_with("ing") => {
            word.to_owned()
        }
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if word.ends_with('x') || word.ends_with("ch") || word.ends_with("sh") => {
            format!("{word}es")
        }
        _ => format!("{word}s"),
    }
}

fn own(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Noun {
    let key = &reading.endpoint.key;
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
    let mut words = words;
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
fn names_its_kind(key: &Key) -> bool {
    let last = key
        .route
        .iter()
        .rposition(|piece| matches!(piece, Piece::Open { .. }));
    matches!(last.map(|at| &key.route[..at]), Some([.., Piece::Fixed(before)]) if kind_of(&before.text()).is_some())
}

fn singular_phrase(words: &[String], key: &Key) -> Vec<String> {
    let last = key
        .route
        .iter()
        .rposition(|piece| matches!(piece, Piece::Open { .. }));
    let before = match last.map(|at| &key.route[..at]) {
        Some([.., Piece::Fixed(before)]) => ascii_words(&before.text()),
        _ => Vec::new(),
    };
    let kind = before
        .last()
        .filter(|_| names_its_kind(key))
        .map(|word| singular(word));
    match kind {
        Some(kind) if before.ends_with(words) => {
            [&words[..words.len().saturating_sub(1)], &[kind]].concat()
        }
        Some(kind) => [&[kind], words].concat(),
        None => words.to_vec(),
    }
}

/// Whether a supply gives the input that tells a reading's records apart.
fn takes(reading: &Reading<'_>, supply: &Supply) -> bool {
    supply
        .fields
        .keys()
        .any(|index| reading.plan.inputs[*index].required)
}

fn ends_in_search(key: &Key) -> bool {
    key.route
        .iter()
        .rev()
        .take(2)
        .any(|piece| matches!(piece, Piece::Fixed(segment) if segment.raw == "search"))
}

fn shares_fields(a: &Reading<'_>, b: &Reading<'_>) -> bool {
    let shared = a
        .result
        .fields
        .keys()
        .filter(|name| b.result.fields.contains_key(*name))
        .count();
    a.id != b.id
        && b.result.shape == Shape::Rows
        && shared >= 4
        && (a.result.format != Format::Html || a.result.at == b.result.at && shared >= 5)
        && shared * 4 >= a.result.fields.len() * 3
}

fn is_filler(word: &str) -> bool {
    let is_version = word
        .trim_start_matches('v')
        .chars()
        .all(|c| c.is_ascii_digit());
    is_version || word.len() < 2 || listed(FILLER, word)
}

const FILLER: &str = "api rest ajax json graphql gql data index indexes search find query queries \
    root get fetch load list all view show detail details change php html cgi bin app web www \
    public action by for or of the rpc exe lib next main default explore browse admin filter paginate odata trpc suche recherche buscar special spezial";
