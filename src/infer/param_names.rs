//! What to call an input.

use crate::model::grammar;
use crate::model::lexicon::{GROUPS, OPERATORS};
use serde_json::Value;

use super::Role;
use super::call::{Key, Part, Place};
use super::inputs::{Input, Site};
use super::reading::Reading;
use super::route::Piece;
use crate::extract::json::plain;
use crate::model::ids::is_id;
use crate::spec::RESERVED_PARAMS;
use crate::text::words::listed;

/// The name that an input's place suggests.
pub fn own_name(input: &Input, reading: &Reading<'_>) -> String {
    let number = match &input.site {
        Site::Slots(places) if places[0].part == Part::Page => {
            return if input.role == Role::Search {
                "query"
            } else {
                "choice"
            }
            .to_owned();
        }
        Site::Slots(_) if input.wrap != Default::default() => return "query".to_owned(),
        Site::Slots(places) => return slot_name(&places[0]),
        Site::Path(_) if input.role == Role::Search => return "query".to_owned(),
        Site::Path(number) => *number,
    };
    let route = &reading.endpoint.key.route;
    let open: Vec<usize> = (0..route.len())
        .filter(|at| matches!(route[*at], Piece::Open { .. }))
        .collect();
    // In `/category/books/travel`, the last is a category of books.
    let is_group =
        |piece: &&Piece| matches!(piece, Piece::Fixed(own) if listed(GROUPS, &own.text()));
    let fixed = route[..open[number]]
        .iter()
        .rev()
        .take_while(|piece| matches!(piece, Piece::Fixed(_)));
    let is_menu = !input.offered.values.is_empty();
    let kind = match fixed
        .clone()
        .find(is_group)
        .filter(|_| is_menu)
        .or(fixed.clone().next())
    {
        Some(Piece::Fixed(segment)) => grammar::kind_of(&segment.text()),
        _ => None,
    };
    let is_last = number + 1 == open.len() && input.default.is_none();
    let is_coded = input.values().iter().all(|value| is_id(&plain(value)));
    if let Some(part) = date_part(number, reading) {
        return part.to_owned();
    }
    let is_slug = |value: &&Value| {
        plain(value).contains('-')
            && plain(value)
                .chars()
                .all(|c| c.is_lowercase() || c.is_numeric() || c == '-')
    };
    let is_version = |value: &&Value| {
        plain(value).contains('.')
            && plain(value)
                .trim_start_matches('v')
                .starts_with(|c: char| c.is_ascii_digit())
    };
    match (kind, is_last, is_coded) {
        (_, true, true) | (None, _, true) => "id".to_owned(),
        (Some(kind), false, true) => format!("{kind}_id"),
        (Some(kind), ..) => kind,
        (None, ..) if input.default.is_some() => "section".to_owned(),
        (None, ..) if input.values().iter().all(is_version) => "version".to_owned(),
        (None, ..) if input.spans => "path".to_owned(),
        (None, ..) if input.values().iter().all(is_slug) => "slug".to_owned(),
        (None, ..) => "name".to_owned(),
    }
}

/// Which part of a date an open piece of a path such as `/2024/09/30` is.
fn date_part(number: usize, reading: &Reading<'_>) -> Option<&'static str> {
    let fits = |number: usize, length: usize, range: std::ops::RangeInclusive<u32>| {
        let input = reading
            .plan
            .inputs
            .iter()
            .find(|input| input.site == Site::Path(number));
        let fits = |value: &&Value| {
            plain(value).len() <= length && plain(value).parse().is_ok_and(|n| range.contains(&n))
        };
        input.is_some_and(|input| input.values().iter().all(fits))
    };
    let year = (0..=number).find(|at| fits(*at, 4, 1900..=2100) && fits(at + 1, 2, 1..=12))?;
    match number - year {
        0 => Some("year"),
        1 => Some("month"),
        2 if fits(number, 2, 1..=31) => Some("day"),
        _ => None,
    }
}

/// A slot's own name, led by its parent's where that alone says too little.
pub fn slot_name(place: &Place) -> String {
    let mut keys = place
        .names()
        .rev()
        .filter(|name| *name != "variables")
        // A server's control is named by those around it, as in `page$main$search`.
        .filter_map(|name| name.rsplit('$').next())
        .map(grammar::ascii_words);

    let mut name = keys.next().unwrap_or_default();
    let is_operator = listed(OPERATORS, &name.concat());
    let is_vague =
        is_operator || listed("key value after before gt lt gte lte not", &name.concat());
    let Some(mut parent) = keys.next().filter(|_| is_vague) else {
        return name.join("_");
    };
    if is_operator {
        name.clear();
    }
    let is_item = place.keys.iter().any(|key| matches!(key, Key::Index(_)));
    // In `state.name.any`, the name is the state's. In `runs.name.like`, it is the row's own.
    let is_part =
        listed("id type", &parent.concat()) || (parent == ["name"] && place.names().count() > 3);
    if let Some(owner) = keys.next().filter(|_| is_part && is_operator) {
        name = std::mem::replace(&mut parent, owner);
    }
    if is_item || is_part {
        parent = parent.iter().map(|word| grammar::singular(word)).collect();
    }
    [parent, name].concat().join("_")
}

/// A name that clients accept, and that no other argument has.
pub fn free_name(wanted: &str, taken: impl Fn(&str) -> bool) -> String {
    let mut name: String = grammar::ascii_words(wanted)
        .join("_")
        .chars()
        .take(40)
        .collect();
    if name.is_empty() {
        name = "value".to_owned();
    } else if RESERVED_PARAMS.contains(&name.as_str()) {
        name = format!("site_{name}");
    }
    let mut numbered = (1..).map(|n| {
        if n == 1 {
            name.clone()
        } else {
            format!("{name}_{n}")
        }
    });
    numbered.find(|name| !taken(name)).unwrap_or_default()
}
