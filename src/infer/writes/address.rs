//! A recorded read as a step's request, which asks for whichever record the arguments name.

use indexmap::IndexMap;
use serde_json::Value;

use super::builder::Builder;
use super::members::defeats_caches;
use crate::extract::json::plain;
use crate::infer::call::{Call, Part, Place};
use crate::infer::endpoint::Key;
use crate::infer::inputs::{is_blank, names_id};
use crate::infer::route::{Piece, texts};
use crate::infer::tokens::{self, Trace};
use crate::infer::{Evidence, request};
use crate::model::ids::is_id;
use crate::model::routes::split_ending;
use crate::spec::Request;
use crate::store::lint::may_name_record;
use crate::text::words::listed;

/// The request of the read with this number, with the write's arguments where its ids were.
pub fn template(
    builder: &mut Builder,
    read: &Call,
    order: usize,
    evidence: &Evidence<'_>,
) -> Request {
    let parts = texts(read);
    let (mut route, mut open) = (Vec::new(), Vec::new());
    for (at, segment) in read.segments.iter().enumerate() {
        let (value, ending) = split_ending(&parts[at]);
        // Two ids of a path may be equal, and then only their places tell them apart.
        let known = builder.template_at(&parts[..=at]);
        let is_record = may_name_record(&parts, at) || ids_in(read, evidence).contains(&parts[at]);
        match known.or_else(|| builder.known_record(value).filter(|_| is_record)) {
            Some(template) => {
                let (after, ending, is_file) = (segment.after, ending.to_owned(), false);
                route.push(Piece::Open {
                    after,
                    ending,
                    is_file,
                });
                open.push(template);
            }
            None => route.push(Piece::Fixed(segment.clone())),
        }
    }
    let mut slots = IndexMap::new();
    for (place, value) in read
        .slots
        .iter()
        .filter(|(place, value)| !defeats_caches(place, value))
    {
        // A header that repeats a part of the address is that record's, and the address says it.
        if place.part == Part::Header && (is_blank(value) || parts.contains(&plain(value))) {
            continue;
        }
        let known = may_be_id(place, value).then(|| builder.known_as(value, place));
        let template = match known.flatten() {
            Some(template) => template.into(),
            None => match tokens::trace(place, &plain(value), order, evidence.recording) {
                Trace::From(token) => builder.add_token(place.name(), token).into(),
                Trace::Secret => continue,
                Trace::Plain => request::constant(value),
            },
        };
        slots.insert(place.clone(), template);
    }
    let key = Key {
        route,
        ..Key::of(read, &evidence.router)
    };
    request::build(&key, &open, &slots, evidence.charset)
}

/// The values by which a read names records.
pub fn ids_in(read: &Call, evidence: &Evidence<'_>) -> Vec<String> {
    let in_path = evidence
        .router
        .route(read)
        .values
        .into_iter()
        .map(|(value, _)| value);
    let slots = read.slots.iter();
    let slots = slots.filter(|(place, value)| may_be_id(place, value) && names_id(place));
    in_path
        .chain(slots.map(|(_, value)| plain(value)))
        .collect()
}

pub fn may_be_id(place: &Place, value: &Value) -> bool {
    let text = plain(value);
    let is_named = names_id(place) || listed("title page name", place.name());
    place.part != Part::Header
        && !is_blank(value)
        && !defeats_caches(place, value)
        && (is_named || (is_id(&text) && text.len() > 3))
}
