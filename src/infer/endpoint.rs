//! Grouping samples into endpoints: the requests that one tool can make.

use std::cell::LazyCell;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::call::{BodyKind, Call, Part, Place, is_word};
use super::content::Content;
use super::inputs::is_blank;
use super::route::{Piece, Router};
use super::sample::Sample;
use crate::text::words::{listed, namespaced};

pub struct Endpoint<'a> {
    pub key: Key,
    /// What sets it apart from other endpoints with the same key.
    pub conditions: Vec<(Place, Condition)>,
    pub samples: Vec<&'a Sample<'a>>,
}

/// What all requests of an endpoint have in common.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Key {
    pub method: String,
    pub origin: String,
    pub route: Vec<Piece>,
    pub body: BodyKind,
    pub operation: Option<String>,
    pub actions: Vec<(String, String)>,
    /// The outline of the read that must come before it.
    pub follows: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Condition {
    Absent,
    Present,
    Is(String),
    /// Its value is a name in this namespace.
    Within(String),
    /// Its value is a name in no namespace.
    Plain,
}

impl Key {
    pub fn of(call: &Call, router: &Router) -> Self {
        Self {
            method: call.method.clone(),
            origin: call.origin.clone(),
            route: router.route(call).route,
            body: call.body,
            operation: call.operation.clone(),
            actions: call.actions(),
            follows: call.chain.as_ref().map(|chain| chain.source.outline()),
        }
    }
}

impl Endpoint<'_> {
    pub fn accepts(&self, key: &Key, call: &Call) -> bool {
        let meets = |(place, wanted): &(Place, Condition)| match wanted {
            Condition::Is(_) => by_value(call, place) == *wanted,
            Condition::Within(_) | Condition::Plain => by_namespace(call, place) == *wanted,
            _ => by_presence(call, place) == *wanted,
        };
        self.key == *key && self.conditions.iter().all(meets)
    }

    pub fn condition(&self, place: &Place) -> Option<&Condition> {
        self.conditions
            .iter()
            .rev()
            .find(|(at, _)| at == place)
            .map(|(_, condition)| condition)
    }
}

pub fn group<'a>(samples: &'a [Sample<'a>], router: &Router) -> Vec<Endpoint<'a>> {
    let mut groups: IndexMap<Key, Vec<&Sample<'_>>> = IndexMap::new();
    for sample in samples {
        let group = groups.entry(Key::of(&sample.call, router)).or_default();
        group.extend((group.len() < MAX_SAMPLES).then_some(sample));
    }
    let whole = groups.into_iter().map(|(key, samples)| Endpoint {
        key,
        conditions: Vec::new(),
        samples,
    });
    whole.flat_map(split).map(one_format).collect()
}

/// Divides an endpoint along a query parameter that switches it to another kind of answer.
fn split(endpoint: Endpoint<'_>) -> Vec<Endpoint<'_>> {
    let samples = &endpoint.samples;
    // Of each sample to those before it. Most endpoints have no parameter that needs it.
    let likeness = LazyCell::new(|| {
        let row = |a: usize| (0..a).map(|b| same_kind(samples[a], samples[b])).collect();
        (0..samples.len()).map(row).collect::<Vec<Vec<bool>>>()
    });
    let slots = samples.iter().flat_map(|sample| sample.call.slots.keys());
    let places: IndexSet<&Place> = slots.filter(|place| place.part == Part::Query).collect();
    let divides = |sides: &[Condition]| {
        let pairs = (0..sides.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let across: Vec<bool> = pairs
            .filter(|(a, b)| sides[*a] != sides[*b])
            .map(|(a, b)| likeness[a][b])
            .collect();
        !across.is_empty() && across.iter().filter(|alike| **alike).count() * 5 <= across.len()
    };
    let sides = |place: &Place, side: fn(&Call, &Place) -> Condition| -> Vec<Condition> {
        samples
            .iter()
            .map(|sample| side(&sample.call, place))
            .collect()
    };
    let is_vocabulary = |place: &&&Place| {
        !super::inputs::names_id(place)
            && samples
                .iter()
                .all(|sample| match sample.call.slots.get(**place) {
                    Some(Value::String(text)) => {
                        text.is_empty()
                            || ((is_word(text) || namespaced(text).is_some())
                                && sample.typed.is_none_or(|t| !text.contains(t)))
                    }
                    other => other.is_none(),
                })
    };
    let by_values = places
        .iter()
        .filter(is_vocabulary)
        .map(|place| (*place, sides(place, by_value)));
    let by_presences = places
        .iter()
        .map(|place| (*place, sides(place, by_presence)));
    let by_namespaces = places
        .iter()
        .map(|place| (*place, sides(place, by_namespace)));
    let is_mixed = |sides: &[Condition]| {
        let has_space = |side: &Condition| matches!(side, Condition::Within(_));
        sides.iter().any(has_space) && sides.iter().any(|side| *side != sides[0])
    };
    let mut by_namespaces = by_namespaces
        .filter(|(place, sides)| listed("title page id", place.name()) && is_mixed(sides));
    // Within a namespace, the name says more than any other parameter does.
    let (first, last): (Vec<_>, Vec<_>) = by_values
        .partition(|(place, _)| matches!(endpoint.condition(place), Some(Condition::Within(_))));
    let mut ways = first.into_iter().chain(by_presences).chain(last);
    let found = by_namespaces
        .next()
        .or_else(|| ways.find(|(_, sides)| divides(sides)));
    let Some((place, sides)) = found else {
        return vec![endpoint];
    };
    let mut parts: IndexMap<Condition, Vec<&Sample<'_>>> = IndexMap::new();
    sides
        .into_iter()
        .zip(samples)
        .for_each(|(side, sample)| parts.entry(side).or_default().push(sample));
    let parts = parts.into_iter().map(|(side, samples)| Endpoint {
        key: endpoint.key.clone(),
        conditions: [endpoint.conditions.clone(), vec![(place.clone(), side)]].concat(),
        samples,
    });
    parts.flat_map(split).collect()
}

fn same_kind(a: &Sample<'_>, b: &Sample<'_>) -> bool {
    let (Some(left), Some(right)) = (a.page(), b.page()) else {
        return super::route::alike(a, b);
    };
    // A filter that leaves no rows leaves the rest of the page as it was.
    let narrows = |narrow: &Sample<'_>, wide: &Sample<'_>| {
        let mut slots = narrow
            .call
            .slots
            .iter()
            .filter(|(place, value)| !is_blank(value) && !super::inputs::names_id(place));
        slots.any(|(place, value)| wide.call.slots.get(place) != Some(value))
    };
    left.resembles(right)
        || (narrows(a, b) && left.is_emptied(right))
        || (narrows(b, a) && right.is_emptied(left))
}

/// Keeps the samples in the format that most of them have.
fn one_format(mut endpoint: Endpoint<'_>) -> Endpoint<'_> {
    let format = |sample: &Sample<'_>| std::mem::discriminant(&sample.content);
    let kept = endpoint
        .samples
        .iter()
        .filter(|sample| !matches!(sample.content, Content::Missing(_)));
    let count = |wanted| {
        endpoint
            .samples
            .iter()
            .filter(|sample| format(sample) == wanted)
            .count()
    };
    if let Some(usual) = kept
        .map(|sample| format(sample))
        .rev()
        .max_by_key(|format| count(*format))
    {
        endpoint.samples.retain(|sample| {
            format(sample) == usual || matches!(sample.content, Content::Missing(_))
        });
        endpoint
            .samples
            .sort_by_key(|sample| format(sample) != usual);
    }
    endpoint
}

fn by_presence(call: &Call, place: &Place) -> Condition {
    match call.slots.get(place) {
        Some(value) if !is_blank(value) => Condition::Present,
        _ => Condition::Absent,
    }
}

fn by_namespace(call: &Call, place: &Place) -> Condition {
    match by_value(call, place) {
        Condition::Is(name) => namespaced(&name).map_or(Condition::Plain, |(space, _)| {
            Condition::Within(space.to_owned())
        }),
        absent => absent,
    }
}

fn by_value(call: &Call, place: &Place) -> Condition {
    match call.slots.get(place) {
        Some(Value::String(text)) if !text.is_empty() => Condition::Is(text.clone()),
        _ => Condition::Absent,
    }
}

const MAX_SAMPLES: usize = 40;
