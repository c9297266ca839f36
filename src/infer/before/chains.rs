//! Requests that send back a value which an earlier read gave for the same call, such as a token
//! for one query or the id of a search job.
//!
//! The earlier request's slots join the sample's own, so that they are judged as any others are.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::jobs::{self, Job};
use super::places::{self, body, gives, sends};
use crate::extract::formats;
use crate::extract::json::plain;
use crate::infer::call::{Call, Part, Place};
use crate::infer::inputs::names_search;
use crate::infer::route::texts;
use crate::infer::sample::{self, Sample, Source};
use crate::infer::{free_name, singular};
use crate::model::ids::is_id;
use crate::policy::{self, Attempt, Audit, Cause, Finding};
use crate::recording::{Exchange, Recording};
use crate::secrets;
use crate::spec::Take;
use crate::text::words::{mentions, words};

/// The read that a request needs before it.
#[derive(Debug, Clone, PartialEq)]
pub struct Chain {
    /// A segment that stands for a name has its value in a slot of [`Part::StepPath`].
    pub source: Call,
    pub takes: IndexMap<String, Take>,
    /// The slots that get what it takes, by the names in `takes`.
    pub slots: IndexMap<Place, String>,
    pub job: Option<Job>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Spot {
    Slot(Place),
    Segment(usize),
}

/// One sample, and an earlier exchange that gave some of its values.
struct Link<'a> {
    sample: usize,
    order: usize,
    exchange: &'a Exchange,
    source: Call,
    given: IndexMap<Spot, String>,
    /// What was typed or searched for, and the other values that both requests have.
    words: IndexSet<String>,
    shared: IndexSet<String>,
}

impl Link<'_> {
    fn is_about(&self) -> &IndexSet<String> {
        match self.words.is_empty() {
            true => &self.shared,
            false => &self.words,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Tie {
    /// The value goes with an argument that the request sends too.
    Token,
    /// The value is all that the request knows of the search.
    Job,
    /// The value is new at each load of one page.
    Fresh,
}

/// Gives the exchanges that are no more than a part of a chain, each with the reason.
pub fn link(
    samples: &mut [Sample<'_>],
    recording: &Recording,
    audit: &Audit,
) -> HashMap<usize, &'static str> {
    let mut groups: IndexMap<(String, String), Vec<Link<'_>>> = IndexMap::new();
    for index in (0..samples.len()).filter(|at| samples[*at].source == Source::Script) {
        for link in links(index, &samples[index], recording, audit) {
            let blanks = || {
                link.shared
                    .iter()
                    .chain(&link.words)
                    .chain(link.given.values())
            };
            let shapes = (
                shape(&samples[index].call, blanks()),
                shape(&link.source, blanks()),
            );
            groups.entry(shapes).or_default().push(link);
        }
    }
    let tied = groups.iter().map(|(_, links)| tie(links, recording));
    let mut tied: Vec<Option<(Tie, Spot)>> = tied.collect();
    // The page that has no query has a token too, which is good for no other.
    for (at, ((own, _), links)) in groups.iter().enumerate() {
        let mut peers = groups.iter().zip(&tied);
        let queried = peers.find_map(|(((other, _), theirs), tie)| match tie {
            Some((Tie::Token, spot)) if other == own => Some((&theirs[0], spot.clone())),
            _ => None,
        });
        let has = |spot: &Spot| links.iter().all(|link| link.given.contains_key(spot));
        let is_open = matches!(tied[at], None | Some((Tie::Fresh, _)));
        if let Some((queried, spot)) = queried.filter(|(_, spot)| is_open && has(spot)) {
            let mut bound = samples[queried.sample].call.slots.clone();
            bound.retain(|_, value| {
                queried
                    .is_about()
                    .iter()
                    .any(|own| plain(value).contains(own))
            });
            for link in links {
                let Sample { call, typed, .. } = &mut samples[link.sample];
                let own = call.slots.iter().filter(|(place, value)| {
                    bound.contains_key(*place) && typed.is_none_or(|t| !plain(value).contains(t))
                });
                call.fixed
                    .extend(own.map(|(place, value)| (place.clone(), value.clone())));
            }
            tied[at] = Some((Tie::Fresh, spot));
        }
    }
    let mut parts = HashMap::new();
    for (mut links, tie) in groups.into_values().zip(tied) {
        let Some((tie, spot)) = tie else { continue };
        links.retain(|link| link.given.contains_key(&spot));
        let takes = takes(&links, samples);
        let Some((name, _)) = takes.get(&spot) else {
            continue;
        };
        let started = links
            .iter()
            .map(|link| (link.order, link.given[&spot].as_str()));
        let started: IndexSet<(usize, &str)> = started.filter(|_| tie != Tie::Fresh).collect();
        let job = jobs::find(&started, name, tie == Tie::Job, recording, &mut parts);
        for link in &links {
            join(&mut samples[link.sample], link, &takes, job.clone());
            parts.extend((tie == Tie::Job).then_some((link.order, "it only starts a search")));
        }
    }
    parts
}

fn links<'a>(
    index: usize,
    sample: &Sample<'_>,
    recording: &'a Recording,
    audit: &Audit,
) -> Vec<Link<'a>> {
    let own = values(&sample.call);
    let mut sources: IndexMap<usize, IndexMap<Spot, String>> = IndexMap::new();
    let earlier = (sample.order.saturating_sub(LOOK_BACK)..sample.order).rev();
    let handed = own
        .iter()
        .filter(|(_, value)| is_opaque(value) || is_id(value));
    for (spot, value) in handed.take(MOST_VALUES) {
        let source = earlier.clone().find(|order| {
            let exchange = &recording.exchanges[*order];
            match is_opaque(value) {
                true => gives(exchange, value) && !sends(exchange, value),
                false => gives_only_an_id(exchange, value),
            }
        });
        if let Some(order) = source {
            sources
                .entry(order)
                .or_default()
                .insert(spot.clone(), value.clone());
        }
    }
    let each = sources.into_iter().filter_map(|(order, given)| {
        let exchange = &recording.exchanges[order];
        let reads = audit.findings[order] == Finding::Read
            && policy::judge(&Attempt::of(exchange), Cause::Unknown).reads()
            && !secrets::holds_placeholder(exchange.url.as_str());
        // What one page of a listing gives to the next is a cursor.
        if !reads
            || exchange.url.path() == sample.url.path() && exchange.method == sample.call.method
        {
            return None;
        }
        let charset = sample::charset(recording);
        let source = Call::sent(&exchange.method, &exchange.url, &exchange.request, charset);
        let mut asked = values(&source);
        asked.retain(|spot, _| !matches!(spot, Spot::Slot(place) if place.part == Part::Header));
        let is_word = |(spot, value): &(&Spot, &String)| {
            sample
                .typed
                .is_some_and(|typed| typed.eq_ignore_ascii_case(value))
                || matches!(spot, Spot::Slot(place) if names_search(place))
        };
        let words = asked.iter().filter(is_word).map(|(_, value)| value.clone());
        let words: IndexSet<String> = words.collect();
        let is_sent = |(spot, value): &(&Spot, &String)| {
            let is_whole = |(at, text): (&Spot, &String)| {
                let are_segments = matches!((spot, at), (Spot::Segment(_), Spot::Segment(_)));
                text == *value && (!are_segments || is_id(text) || text.contains('-'))
            };
            let is_within = |text: &String| words.contains(*value) && text.contains(*value);
            own.iter().any(is_whole) || own.values().any(is_within)
        };
        let shared = asked
            .iter()
            .filter(is_sent)
            .map(|(_, value)| value.clone())
            .collect();
        Some(Link {
            sample: index,
            order,
            exchange,
            source,
            given,
            words,
            shared,
        })
    });
    each.collect()
}

/// Why the links' source must come before their request, and which value shows it.
fn tie(links: &[Link<'_>], recording: &Recording) -> Option<(Tie, Spot)> {
    let spots: IndexSet<&Spot> = links.iter().flat_map(|link| link.given.keys()).collect();
    spots.into_iter().find_map(|spot| {
        let having = links
            .iter()
            .filter_map(|link| Some((link, link.given.get(spot)?)));
        let having: Vec<(&Link<'_>, &String)> = having.take(MOST_LINKS).collect();
        let (first, value) = having[0];
        // No other answer has it, unless that is about the same thing.
        let is_its_own = |(link, value): &(&Link<'_>, &String)| {
            let near = &recording.exchanges[link.order.saturating_sub(LOOK_BACK)..link.order];
            let mut others = near
                .iter()
                .filter(|other| is_opaque(value) && gives(other, value));
            others.all(|other| other.url == link.exchange.url)
                && having
                    .iter()
                    .all(|(other, own)| own != value || other.is_about() == link.is_about())
        };
        let varies = having.iter().any(|(_, own)| *own != value);
        let is_searched = |link: &Link<'_>| link.words.iter().any(|w| link.shared.contains(w));
        let has_argument = having.iter().any(|(link, _)| {
            is_searched(link) || (link.shared != first.shared && !link.shared.is_empty())
        });
        let guards =
            matches!(spot, Spot::Slot(place) if mentions(place.name(), "csrf xsrf authorization"));
        let all = |holds: &dyn Fn(&Link<'_>) -> bool| having.iter().all(|(link, _)| holds(link));
        let is_job = |(link, id): &(&Link<'_>, &String)| {
            !link.words.is_empty() || jobs::was_awaited((link.order, id), recording)
        };
        let tie = match () {
            () if guards || !having.iter().all(is_its_own) => None,
            () if has_argument => is_opaque(value).then_some(Tie::Token),
            () if all(&|link| is_brief(link.exchange)) && having.iter().any(is_job) => {
                Some(Tie::Job)
            }
            () if all(&|link| {
                link.exchange.url == first.exchange.url && link.exchange.method == "GET"
            }) =>
            {
                (varies && is_opaque(value) && is_unknown_token(spot)).then_some(Tie::Fresh)
            }
            () => None,
        };
        Some((tie?, spot.clone()))
    })
}

/// What all the links' answers give in one way, each with a name that no argument can have.
fn takes(links: &[Link<'_>], samples: &[Sample<'_>]) -> IndexMap<Spot, (String, Take)> {
    let mut takes: IndexMap<Spot, (String, Take)> = IndexMap::new();
    for spot in links[0].given.keys() {
        let given = links
            .iter()
            .map(|link| Some((link.exchange, link.given.get(spot)?.as_str())));
        let take = given
            .collect::<Option<Vec<_>>>()
            .and_then(|given| places::shared_take(&given));
        let segments = texts(&samples[links[0].sample].call);
        let wanted = match spot {
            Spot::Slot(place) if place.name() == "authorization" => continue,
            Spot::Slot(place) => place.name().to_owned(),
            Spot::Segment(at) => singular(&segments[at.saturating_sub(1)]),
        };
        let name = |own: &str| format!("step.{own}");
        let own = free_name(&wanted, |own| {
            takes.values().any(|(taken, _)| *taken == name(own))
        });
        takes.extend(take.map(|take| (spot.clone(), (name(&own), take))));
    }
    takes
}

fn join(
    sample: &mut Sample<'_>,
    link: &Link<'_>,
    takes: &IndexMap<Spot, (String, Take)>,
    job: Option<Job>,
) {
    let call = &mut sample.call;
    if call.chain.is_some() {
        return;
    }
    let (mut source, mut slots) = (link.source.clone(), IndexMap::new());
    for (spot, (name, _)) in takes {
        match spot {
            Spot::Slot(place) => drop(slots.insert(place.clone(), name.clone())),
            Spot::Segment(at) => call.segments[*at].stand_for(name),
        }
    }
    for (place, value) in &source.slots {
        let part = match place.part {
            Part::Query => Part::StepQuery,
            Part::Body => Part::StepBody,
            _ => continue,
        };
        call.slots.insert(
            Place {
                part,
                ..place.clone()
            },
            value.clone(),
        );
    }
    for (at, segment) in source.segments.iter_mut().enumerate() {
        let text = segment.text();
        if link.shared.contains(&text) || link.words.contains(&text) || is_id(&text) {
            let name = format!(
                "{}{at}",
                if link.words.contains(&text) {
                    "query"
                } else {
                    "part"
                }
            );
            call.slots
                .insert(Place::named(Part::StepPath, &name), text.into());
            segment.stand_for(&name);
        }
    }
    let takes = takes.values().cloned().collect();
    call.chain = Some(Box::new(Chain {
        source,
        takes,
        slots,
        job,
    }));
}

/// The texts and numbers that a request sends.
fn values(call: &Call) -> IndexMap<Spot, String> {
    let slots = call
        .slots
        .iter()
        .filter(|(_, value)| value.is_string() || value.is_u64());
    let slots = slots.map(|(place, value)| (Spot::Slot(place.clone()), plain(value)));
    let segments = texts(call).into_iter().enumerate();
    let all = segments
        .map(|(at, text)| (Spot::Segment(at), text))
        .chain(slots);
    all.filter(|(_, text)| !text.is_empty()).collect()
}

/// A request's outline, without the ids and these values in its path.
fn shape<'a>(call: &Call, blanks: impl Iterator<Item = &'a String>) -> String {
    let (mut call, blanks) = (call.clone(), blanks.collect::<Vec<_>>());
    let segments = call.segments.iter_mut();
    segments
        .filter(|own| blanks.contains(&&own.text()) || is_id(&own.text()))
        .for_each(|own| own.stand_for(""));
    call.outline()
}

/// Whether no other answer would hold this text by chance.
fn is_opaque(value: &str) -> bool {
    let is_mixed = value.contains(|c: char| c.is_ascii_digit()) || words(value).len() > 3;
    (8..=LONGEST_TOKEN).contains(&value.len()) && is_mixed && !value.contains([' ', ','])
}

/// One that its name gives away is a token of the tool already.
fn is_unknown_token(spot: &Spot) -> bool {
    matches!(spot, Spot::Slot(place) if !crate::infer::tokens::names_token(place.name()))
}

/// Whether an answer is too small to be anything but a receipt.
fn is_brief(exchange: &Exchange) -> bool {
    let body = body(exchange);
    body.is_empty()
        || (body.len() <= LONGEST_RECEIPT
            && formats::json(body).is_some_and(|j| !jobs::has_rows(&j)))
}

fn gives_only_an_id(exchange: &Exchange, value: &str) -> bool {
    let is_id = |(key, own): (&String, &Value)| mentions(key, "id job") && plain(own) == value;
    let has_it = || match formats::json(body(exchange)) {
        Some(Value::Object(members)) => members.iter().any(is_id),
        _ => false,
    };
    let is_its_own = || {
        texts(&Call::of(&exchange.url, encoding_rs::UTF_8))
            .iter()
            .any(|t| t == value)
            || exchange
                .url
                .query_pairs()
                .any(|(key, own)| own == value && mentions(&key, "id job"))
    };
    body(exchange).len() <= LONGEST_RECEIPT && gives(exchange, value) && has_it() && !is_its_own()
}

const LOOK_BACK: usize = 60;
const MOST_VALUES: usize = 8;
const MOST_LINKS: usize = 12;
const LONGEST_TOKEN: usize = 4_000;
const LONGEST_RECEIPT: usize = 600;
