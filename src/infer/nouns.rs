//! What to call each reading. The readings of one kind vote on its noun, with the words of their
//! addresses, headings, links and answers.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::endpoint::Condition;
use super::inputs::{Filling, Input, Site};
use super::names::{Noun, in_operation, in_route, phrases, telling};
use super::param_names::own_name;
use super::reading::Reading;
use super::record_kinds::{Kinds, is_distinct};
use super::route::Piece;
use super::supply::Supply;
use super::{Evidence, Role};
use crate::extract::dom;
use crate::model::grammar::{ascii_words, plural, singular};
use crate::model::lexicon::{COLLECTIONS, FORM_PAGES, GROUPS, LIST_NAMES};
use crate::model::page::{Page, css};
use crate::recording::Action;
use crate::spec::{Format, Shape};
use crate::text::words::{listed, namespaced};

type Phrase = Vec<String>;

/// Where a phrase was found.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Source {
    /// The end of a listing's address.
    Address,
    /// Before the id in a record's address.
    Record,
    /// The member of an answer that holds the rows.
    Member,
    Heading,
    /// The link that led to the page.
    Link,
    /// A class of the rows.
    Class,
}

/// A kind's noun, as one record is called.
#[derive(Clone)]
struct Elected {
    one: Phrase,
    /// It is known to be something of which there are several.
    is_counted: bool,
    /// A record's own address has the phrase.
    is_of_record: bool,
}

impl Elected {
    /// Another reading's "aging pages" makes these pages, and its "query range" makes them nothing.
    fn used_by(mut self, votes: &[(Source, Phrase)]) -> Option<Self> {
        let is_own = |word: &String| {
            votes
                .iter()
                .any(|(_, own)| as_one(own.clone()).contains(word))
        };
        let head = self.one.pop()?;
        let is_known = self.is_counted || is_own(&head);
        self.one.retain(|word| self.is_of_record || is_own(word));
        self.one.push(head);
        is_known.then_some(self)
    }
}

struct Naming<'a> {
    readings: &'a [Reading<'a>],
    supplies: &'a [Supply],
    kinds: &'a Kinds,
    evidence: &'a Evidence<'a>,
    /// By reading.
    elected: Vec<Option<Elected>>,
}

pub(super) fn of(
    readings: &[Reading<'_>],
    supplies: &[Supply],
    kinds: &Kinds,
    evidence: &Evidence<'_>,
) -> Vec<Noun> {
    let each = readings.iter().zip(&kinds.is_opened);
    let votes: Vec<_> = each
        .map(|(r, opened)| votes(r, *opened, evidence))
        .collect();
    let elected = (0..readings.len()).map(|at| {
        let own = kinds.members(at).flat_map(|member| &votes[member]);
        let has_record = kinds.members(at).any(|member| kinds.is_opened[member]);
        elect(own, has_record, evidence).and_then(|noun| noun.used_by(&votes[at]))
    });
    let naming = Naming {
        readings,
        supplies,
        kinds,
        evidence,
        elected: elected.collect(),
    };
    let noun = |(at, reading): (usize, &Reading<'_>)| {
        let words = match reading.result.shape {
            Shape::Record => naming.record(at),
            Shape::Rows => naming.listing(at),
        };
        let context = switches(reading).into_iter();
        Noun {
            is_made_up: words.is_none(),
            words: words.unwrap_or_else(|| vec![plainest(reading).to_owned()]),
            context: context
                .chain(phrases(&reading.endpoint.key))
                .flatten()
                .collect(),
            verb: None,
            kind: readings[kinds.kind[at]].id,
        }
    };
    readings.iter().enumerate().map(noun).collect()
}

impl Naming<'_> {
    fn record(&self, at: usize) -> Option<Phrase> {
        let reading = &self.readings[at];
        if is_file(reading) {
            return Some(vec!["file".to_owned()]);
        }
        if let Some(subject) = &reading.result.subject
            && !self.elected[at]
                .as_ref()
                .is_some_and(|noun| self.evidence.goal.is_in(&noun.one.join(" ")))
        {
            return Some(vec![subject.clone()]);
        }
        let own = ending(reading).into_iter().next();
        if last_id(reading).is_none() {
            return own.or_else(|| heading(reading).filter(|_| reading.pages().count() > 1));
        }
        let is_part = own.is_some() && last_id(reading).is_some_and(|id| id.place().is_none());
        let is_form = own.iter().flatten().any(|word| listed(FORM_PAGES, word));
        if self.kinds.is_opened[at] && (!is_part || is_form) {
            return self.elected[at].clone().map(|noun| noun.one);
        }
        let owner = self.owner(at).or_else(|| before_id(reading, self.evidence));
        // `/readme/7` is a part too, where another address has the record itself.
        let before = before_id(reading, self.evidence).filter(|own| !is_plural(own));
        let own = own.or(before.filter(|_| self.owner(at).is_some()));
        match (owner.map(as_one), own) {
            // `/runs/get?id=7` reads one run, and `/runs/7/graph` a part of one.
            (Some(owner), Some(own)) if as_one(own.clone()).ends_with(&owner) => Some(as_one(own)),
            (Some(owner), Some(own)) if own.iter().any(|word| owner.contains(word)) => Some(own),
            (Some(owner), Some(own)) if is_part || reading.result.format != Format::Html => {
                Some([owner, own].concat())
            }
            (owner, own) => own.map(as_one).or(owner),
        }
    }

    fn listing(&self, at: usize) -> Option<Phrase> {
        let reading = &self.readings[at];
        let ending = ending(reading);
        let own = ending.iter().take(2).find(|phrase| is_plural(phrase));
        let own = own.or(ending.first()).cloned();
        let kind = self.elected[at].clone().map(|noun| match noun.is_counted {
            true => as_many(noun.one),
            false => noun.one,
        });
        let Some(id) = last_id(reading).filter(|id| own.is_none() && id.place().is_none()) else {
            let is_searched = |input: &Input| input.role == Role::Search && input.required;
            let is_site_wide = own.is_none()
                && reading.pages().next().is_some()
                && reading.plan.inputs.iter().any(is_searched)
                && !self.kinds.members(at).any(|other| other != at);
            let site = is_site_wide.then(|| vec!["site".to_owned()]);
            return own.filter(is_plural).or(site).or(kind);
        };
        // `/groups/7` lists the members of a group.
        let owner = self.owner(at).or_else(|| before_id(reading, self.evidence));
        let rows = kind.unwrap_or(vec![plainest(reading).to_owned()]);
        let owner = owner.map(as_one).filter(|own| *own != as_one(rows.clone()));
        // In `/category/books/travel`, the id names a category and no book.
        let own = own_name(id, reading);
        let by = owner
            .filter(|_| !listed(GROUPS, &own))
            .unwrap_or_else(|| ascii_words(&own));
        Some([rows, vec!["by".to_owned()], by].concat())
    }

    /// The noun in the name of the reading's last id, or that of the rows that each give one.
    fn owner(&self, at: usize) -> Option<Phrase> {
        let reading = &self.readings[at];
        let id = last_id(reading)?;
        let mut named = ascii_words(&own_name(id, reading));
        let is_named = named.pop().is_some_and(|last| last.ends_with("id")) && !named.is_empty();
        if is_named && id.place().is_some() {
            return Some(named);
        }
        let index = reading.plan.inputs.iter().position(|i| i.site == id.site)?;
        let own = self.supplies.iter().filter(|s| s.to == reading.id);
        let mut own = own.filter(|s| s.is_whole && s.fields.contains_key(&index));
        own.find_map(|supply| {
            let from = self.readings.iter().position(|r| r.id == supply.from)?;
            let noun = self.elected[from].clone();
            let noun = noun.filter(|_| is_distinct(&self.readings[from], supply))?;
            let is_confirmed = phrases(&reading.endpoint.key)
                .into_iter()
                .any(|phrase| phrase.last().map(|word| singular(word)).as_ref() == noun.one.last());
            (noun.is_counted || is_confirmed).then_some(noun.one)
        })
    }
}

fn votes(reading: &Reading<'_>, is_opened: bool, evidence: &Evidence<'_>) -> Vec<(Source, Phrase)> {
    let from = |source, phrase: Option<Phrase>| phrase.map(|phrase| (source, phrase));
    let own = ending(reading);
    // A page in a namespace is named for what it does, whatever it lists.
    let call = &reading.endpoint.samples[0].call;
    let mut texts = call.slots.values().filter_map(|value| value.as_str());
    if call.segments.iter().any(|s| s.after == ':') || texts.any(|t| namespaced(t).is_some()) {
        return Vec::new();
    }
    if is_file(reading) {
        return vec![(Source::Record, vec!["file".to_owned()])];
    }
    if reading.result.shape == Shape::Record {
        let is_in_path = last_id(reading).is_some_and(|id| id.place().is_none());
        let own = own.into_iter().next().filter(|_| !is_in_path);
        let named = own.or_else(|| before_id(reading, evidence));
        let named = reading
            .result
            .subject
            .clone()
            .map(|own| vec![own])
            .or(named);
        return Vec::from_iter(from(Source::Record, named.filter(|_| is_opened)));
    }
    // The page of an owner is called after that owner.
    let is_owned = last_id(reading).is_some();
    let is_result = |input: &Input| input.role == Role::Search && input.required;
    let is_own_page = !is_owned && !reading.plan.inputs.iter().any(is_result);
    let member = reading.result.at.rsplit('/').next();
    let member = member.filter(|key| reading.pages().next().is_none() && !listed(LIST_NAMES, key));
    let nearest = own.iter().take(2).find(|phrase| is_plural(phrase));
    [
        from(Source::Address, nearest.or(own.first()).cloned()),
        from(Source::Member, member.and_then(telling)),
        from(Source::Heading, heading(reading).filter(|_| is_own_page)),
        from(
            Source::Link,
            link(reading, evidence).filter(|_| is_own_page),
        ),
        from(Source::Class, row_class(reading, evidence)),
    ]
    .into_iter()
    .flatten()
    .collect()
}

/// Each source counts once for a word, however many readings have it there.
fn elect<'a>(
    votes: impl Iterator<Item = &'a (Source, Phrase)>,
    has_record: bool,
    evidence: &Evidence<'_>,
) -> Option<Elected> {
    let mut words: IndexMap<String, Vec<(i32, Source, &Phrase)>> = IndexMap::new();
    for (source, phrase) in votes {
        let points = match (source, is_plural(phrase)) {
            (Source::Address | Source::Record, true) => 8,
            (Source::Record, false) | (Source::Member, true) => 6,
            (Source::Heading | Source::Link, true) => 5,
            (Source::Address | Source::Class, _) => 3,
            (Source::Heading | Source::Link | Source::Member, false) => 2,
        };
        let own = words.entry(singular(phrase.last()?)).or_default();
        own.push((points, *source, phrase));
        own.sort_by_key(|(points, ..)| -points);
    }
    let total = |(word, votes): &(String, Vec<(i32, Source, &Phrase)>)| {
        let mut sources = HashSet::new();
        let counted = votes
            .iter()
            .filter(|(_, source, _)| sources.insert(*source));
        let in_goal = if evidence.goal.is_in(word) { 4 } else { 0 };
        counted.map(|(points, ..)| points).sum::<i32>() + in_goal
    };
    let (_, votes) = words.into_iter().rev().max_by_key(total)?;
    let is_of_one = |source: &Source| matches!(source, Source::Record | Source::Class);
    let is_counted = votes
        .iter()
        .any(|(_, s, own)| is_plural(own) || is_of_one(s));
    Some(Elected {
        one: as_one(votes[0].2.clone()),
        is_of_record: votes[0].1 == Source::Record,
        is_counted: is_counted || (has_record && evidence.goal.is_in(&votes[0].2.join(" "))),
    })
}

/// The phrases of its address that follow its last id, the nearest first.
fn ending(reading: &Reading<'_>) -> Vec<Phrase> {
    let key = &reading.endpoint.key;
    let is_id = |at: &usize| {
        let before = key.route[..*at].iter();
        let number = before.filter(|p| matches!(p, Piece::Open { .. })).count();
        let mut inputs = reading.plan.inputs.iter();
        matches!(key.route[*at], Piece::Open { .. })
            && inputs.any(|input| input.site == Site::Path(number) && input.role == Role::Id)
    };
    let start = (0..key.route.len()).rfind(is_id).map_or(0, |at| at + 1);
    let all = [
        switches(reading),
        in_operation(key),
        in_route(key, &key.route[start..]),
    ];
    // "Asset records" are assets.
    let trimmed = all.into_iter().flatten().map(|mut phrase| {
        let is_long = phrase.len() > 1;
        match phrase.pop_if(|last| is_long && listed(COLLECTIONS, last)) {
            Some(_) if reading.result.shape == Shape::Rows => as_many(phrase),
            _ => phrase,
        }
    });
    let is_telling = |phrase: &Phrase| !matches!(&phrase[..], [only] if only == "results");
    trimmed.filter(is_telling).collect()
}

/// The phrase before its last id in its path, a plural first. Where the capture began is the
/// site's own name more often than a kind of record.
fn before_id(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Phrase> {
    let key = &reading.endpoint.key;
    let is_open = |piece: &Piece| matches!(piece, Piece::Open { .. });
    let before = &key.route[..key.route.iter().rposition(is_open)?];
    let run = before.rsplit(is_open).find(|run| !run.is_empty())?;
    let all = in_route(key, run);
    let start = evidence.entry.segments.first();
    let start = start.and_then(|segment| telling(&segment.text()));
    let plural = all.iter().take(2).find(|phrase| is_plural(phrase));
    let other = all.first().filter(|own| Some(*own) != start.as_ref());
    plural.or(other).cloned()
}

/// The values of the query that choose which page a script gives.
fn switches(reading: &Reading<'_>) -> Vec<Phrase> {
    let fixed = reading.plan.slots.values().filter_map(|slot| match slot {
        Filling::Constant(value) => Some(namespaced(value.as_str()?)?.1),
        _ => None,
    });
    let conditions = reading.endpoint.conditions.iter();
    let chosen = conditions.filter_map(|(_, condition)| match condition {
        Condition::Is(value) => Some(namespaced(value).map_or(&**value, |(_, rest)| rest)),
        Condition::Within(space) => Some(space.as_str()),
        _ => None,
    });
    fixed.chain(chosen).filter_map(telling).collect()
}

fn is_file(reading: &Reading<'_>) -> bool {
    let last = reading.endpoint.key.route.last();
    matches!(last, Some(Piece::Open { is_file: true, .. }))
}

fn last_id<'a>(reading: &'a Reading<'_>) -> Option<&'a Input> {
    let mut inputs = reading.plan.inputs.iter();
    inputs.rfind(|input| input.role == Role::Id && input.required)
}

/// The short heading that most of its pages have.
fn heading(reading: &Reading<'_>) -> Option<Phrase> {
    let of = |page: &Page| {
        dom::tagged(page.main(), &["h1", "h2"])
            .next()
            .map(dom::text)
    };
    let all: Vec<Option<String>> = reading.pages().map(of).collect();
    let first = all.first()?;
    let is_usual = all.iter().filter(|own| *own == first).count() * 2 > all.len();
    short(first.as_deref().filter(|_| is_usual)?)
}

/// The label of the first link that led to it. An app's page asks for many things, so there the
/// page must have drawn its rows.
fn link(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Phrase> {
    let mut samples = reading.endpoint.samples.iter().zip(&reading.data);
    samples.find_map(|(sample, data)| {
        let step = evidence.recording.steps.get(sample.step?)?;
        let drawn = &step.page.as_ref()?.survey.as_ref()?.rows;
        let title = super::title(data.as_ref()?.rows().first()?)?;
        let is_its = sample.page().is_some() || drawn.iter().flatten().any(|own| own == title);
        let label = match &step.action {
            Action::Open { url, label } if url.query().is_none() || sample.url == *url => label,
            Action::Click { target } if target.role == "tab" => &target.name,
            _ => return None,
        };
        let is_plain = sample.call.slots.len() <= reading.endpoint.samples[0].call.slots.len();
        short(label).filter(|_| is_its && is_plain)
    })
}

/// A class of its rows that the goal has too, or the one word by which its articles are called.
fn row_class(reading: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Phrase> {
    let rows = css::select(&reading.pages().next()?.dom, &reading.result.at);
    let parts = rows.first()?.descendent_elements().take(2);
    let mut words = parts
        .flat_map(|e| e.value().classes())
        .flat_map(ascii_words);
    let word = words.find(|word| evidence.goal.is_in(word) && !listed("category tag page", word));
    let article = rows.first().filter(|row| dom::tag(**row) == "article");
    let own = article.and_then(|row| css::classes(*row).first().and_then(|class| short(class)));
    word.map(|word| vec![word])
        .or(own.filter(|own| own.len() == 1))
}

/// A longer text is a sentence, and a site does not get to speak in a tool's name.
fn short(text: &str) -> Option<Phrase> {
    telling(text).filter(|_| text.split_whitespace().count() <= 3)
}

fn is_plural(phrase: &Phrase) -> bool {
    phrase.last().is_some_and(|last| singular(last) != *last)
}

fn as_one(mut phrase: Phrase) -> Phrase {
    phrase.last_mut().into_iter().for_each(|w| *w = singular(w));
    phrase
}

fn as_many(mut phrase: Phrase) -> Phrase {
    phrase.last_mut().into_iter().for_each(|w| *w = plural(w));
    phrase
}

/// The noun for a reading of which nothing is known.
fn plainest(reading: &Reading<'_>) -> &'static str {
    let is_home = reading.endpoint.key.route.iter().all(Piece::is_blank)
        && reading.plan.inputs.iter().all(|input| !input.required);
    match (reading.result.shape, reading.result.format) {
        (Shape::Rows, Format::Html) => "pages",
        (Shape::Rows, Format::Table) => "rows",
        (Shape::Rows, _) => "items",
        (Shape::Record, Format::Html) if is_home => "home",
        (Shape::Record, Format::Html) => "page",
        (Shape::Record, _) => "item",
    }
}
