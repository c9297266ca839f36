//! Nouns that tools borrow from each other, where their own addresses say little.

use super::endpoint::Key;
use super::grammar::{ascii_words, plural, singular};
use super::markup::Page;
use super::names::{Noun, is_filler, names_its_kind, own, phrases, row_kind};
use super::param_names::own_name;
use super::reading::Reading;
use super::route::Piece;
use super::supply::Supply;
use super::{Evidence, Role};
use crate::extract::dom;
use crate::spec::{Format, Shape};
use crate::words::listed;
use std::collections::{HashMap, HashSet};

pub(super) fn nouns(
    readings: &[Reading<'_>],
    supplies: &[Supply],
    evidence: &Evidence<'_>,
) -> Vec<Noun> {
    let own: Vec<Noun> = readings
        .iter()
        .map(|reading| own(reading, evidence))
        .collect();
    let kin = Kin {
        readings,
        supplies,
        own: &own,
        goal: &evidence.goal,
        row_kinds: readings
            .iter()
            .filter_map(|reading| Some((reading.id, row_kind(reading, evidence)?)))
            .collect(),
    };
    let each = readings.iter().zip(&own).map(|(reading, noun)| {
        let words = match reading.result.shape {
            Shape::Record => kin.record(reading, &noun.words),
            Shape::Rows => kin.listing(reading, &noun.words),
        };
        let words = Some(words)
            .filter(|words| !words.is_empty())
            .or_else(|| heading(reading));
        Noun {
            words: words.unwrap_or_else(|| vec![plainest(reading).to_owned()]),
            ..noun.clone()
        }
    });
    each.collect()
}

/// The other readings, from which one whose address says little can borrow a noun.
struct Kin<'a> {
    readings: &'a [Reading<'a>],
    supplies: &'a [Supply],
    /// The noun that each reading's own address gives.
    own: &'a [Noun],
    goal: &'a HashSet<String>,
    row_kinds: HashMap<usize, String>,
}

impl Kin<'_> {
    fn record(&self, reading: &Reading<'_>, own: &[String]) -> Vec<String> {
        let key = &reading.endpoint.key;

        let mut words = singular_phrase(own, key);
        // `/runs/get?id=7` reads one run.
        let is_keyed = reading
            .plan
            .inputs
            .iter()
            .any(|input| input.role == Role::Id && input.required);
        if let [.., before, Piece::Fixed(last)] = &key.route[..]
            && is_keyed
            && matches!(before, Piece::Fixed(_))
            && is_filler(&last.raw)
            && let Some(word) = words.last_mut()
        {
            *word = singular(word);
        }
        let is_kind = |word: &&String| singular(word) != **word && !listed(VIEWS, word);
        let suppliers = self
            .supplies
            .iter()
            .filter(|supply| supply.to == reading.id && takes(reading, supply));
        let mut phrases = suppliers
            .filter_map(|supply| self.find(supply.from))
            .map(|(_, noun)| &noun.words);
        let Some(theirs) = phrases.find(|phrase| phrase.iter().any(|word| is_kind(&word))) else {
            return words;
        };
        let is_named = names_its_kind(key)
            || words
                .iter()
                .any(|word| theirs.iter().any(|other| singular(other) == singular(word)));
        // A page's address names its kind, where an API's may name only a part of a record.
        let is_any_page = reading.result.format == Format::Html
            && (!words.is_empty() || key.route.iter().all(|p| matches!(p, Piece::Fixed(_))));
        if !is_named && !is_any_page {
            words.splice(0..0, theirs.iter().find(is_kind).map(|word| singular(word)));
        }
        words
    }

    fn listing(&self, reading: &Reading<'_>, own: &[String]) -> Vec<String> {
        let key = &reading.endpoint.key;
        let supplies = || {
            self.supplies
                .iter()
                .filter(|supply| supply.from == reading.id)
        };
        let records = || {
            let whole = supplies()
                .filter(|supply| supply.is_whole)
                .filter_map(|supply| self.find(supply.to));
            whole.filter(|(other, _)| other.result.shape == Shape::Record)
        };
        let as_rows = |noun: &Noun| noun.words.first().map(|word| plural(&singular(word)));
        let mut ids =
            reading.plan.inputs.iter().filter(|input| {
                input.role == Role::Id && input.required && input.place().is_none()
            });
        let last_id = ids.next_back().filter(|_| {
            matches!(
                key.route.iter().rfind(|piece| !piece.is_blank()),
                Some(Piece::Open { .. })
            )
        });
        // `/groups/7` lists the members of a group.
        if let Some(id) = last_id {
            let named = phrases(key)
                .into_iter()
                .next()
                .and_then(|mut phrase| phrase.pop());
            let kind = &named.unwrap_or_else(|| own_name(id, reading));
            let rows = records()
                .find_map(|(_, noun)| as_rows(noun))
                .or_else(|| self.row_kinds.get(&reading.id).cloned());
            let rows = rows.filter(|rows| singular(rows) != singular(kind));
            return vec![
                rows.unwrap_or(plainest(reading).to_owned()),
                "by".to_owned(),
                singular(kind),
            ];
        }
        // In `/projects/7/search`, projects are not what is searched.
        let is_scoped = matches!(&key.route[..], [.., Piece::Open { .. }, Piece::Fixed(last)] if last.raw == "search");
        let own = if is_scoped { &[] } else { own };
        let says_little = own.is_empty()
            || (ends_in_search(key) && own.iter().all(|word| singular(word) == *word));
        if !says_little {
            return own.to_vec();
        }
        let is_twin = |other: &Reading<'_>| {
            shares_fields(reading, other) && other.plan.inputs.iter().all(|input| !input.required)
        };
        let twins = self.readings.iter().zip(self.own).filter(|(other, noun)| {
            is_twin(other) && noun.words.iter().any(|word| singular(word) != *word)
        });
        let is_mixed = supplies().next().is_some() && supplies().all(|supply| !supply.is_whole);
        // The capture's words may have found only one of the kinds that a site-wide search covers.
        let is_aside = !self.goal.is_empty()
            && records().next().is_some()
            && records().all(|(_, noun)| {
                noun.words
                    .first()
                    .is_some_and(|word| !self.goal.contains(&singular(word)))
            });
        if own.is_empty()
            && reading.pages().next().is_some()
            && ends_in_search(key)
            && (is_mixed || is_aside)
        {
            return vec!["site".to_owned()];
        }
        let borrowed = twins.chain(records()).find_map(|(_, noun)| as_rows(noun));
        borrowed.map_or(own.to_vec(), |word| vec![word])
    }

    fn find(&self, id: usize) -> Option<(&Reading<'_>, &Noun)> {
        self.readings
            .iter()
            .zip(self.own)
            .find(|(reading, _)| reading.id == id)
    }
}

/// The noun for a reading of which nothing is known.
fn plainest(reading: &Reading<'_>) -> &'static str {
    match (reading.result.shape, reading.result.format) {
        (Shape::Rows, Format::Html) => "pages",
        (Shape::Rows, _) => "items",
        (Shape::Record, Format::Html)
            if reading.endpoint.key.route.iter().all(Piece::is_blank)
                && reading.plan.inputs.iter().all(|input| !input.required) =>
        {
            "home"
        }
        (Shape::Record, Format::Html) => "page",
        (Shape::Record, _) => "item",
    }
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

/// Names of listings that do not say what is listed.
const VIEWS: &str = "changes results revisions contributions updates logs";
