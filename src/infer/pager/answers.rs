//! Signs of a next page in JSON answers.

use serde_json::Value;
use std::collections::HashSet;

use super::{Found, TOKEN_NAMES, named};
use crate::extract::json::{self, plain};
use crate::extract::next;
use crate::infer::call::{Key, Part, Place};
use crate::infer::endpoint::Endpoint;
use crate::infer::inputs::is_blank;
use crate::infer::sample::Sample;
use crate::infer::tokens;
use crate::spec::{Extraction, NextPage};
use crate::text::pointer::child;
use crate::text::words::words;

/// A value that one answer gave and a later request sent back.
pub(super) fn by_echo(
    endpoint: &Endpoint<'_>,
    result: &Extraction,
    full: Option<usize>,
) -> Option<Found> {
    let echo = |earlier: &Sample<'_>, place: &Place, value: &Value| {
        let (answer, text) = (earlier.json()?, plain(value));
        let is_new = place.part != Part::Header
            && !is_blank(value)
            && earlier.call.slots.get(place) != Some(value);
        let is_pager = named(place.name(), TOKEN_NAMES);
        if !is_new || (text.len() < 6 && !is_pager) {
            return None;
        }
        let outside = outside_rows(answer, "", &result.at)
            .into_iter()
            .find(|(_, given)| plain(given) == text);
        let in_last_row = || {
            let rows = answer.pointer(&result.at)?.as_array()?;
            let at = tokens::pointer_to(rows.last()?, &text, "").filter(|_| is_pager)?;
            // Going on from a value that rows share, such as a time, would skip some of them.
            let values: HashSet<_> = rows.iter().map(|row| row.pointer(&at)).collect();
            (values.len() == rows.len()).then_some(at)
        };
        match outside {
            Some((at, _)) => Some((NextPage::Token(at), Some(place.clone()), None)),
            None => Some((NextPage::LastRow(in_last_row()?), Some(place.clone()), full)),
        }
    };
    endpoint
        .samples
        .iter()
        .enumerate()
        .find_map(|(index, later)| {
            let mut pairs = endpoint.samples[..index]
                .iter()
                .flat_map(|earlier| later.call.slots.iter().map(move |slot| (earlier, slot)));
            pairs.find_map(|(earlier, (place, value))| echo(earlier, place, value))
        })
}

/// What an answer says about its next page, though that was never asked for.
pub(super) fn by_answer(endpoint: &Endpoint<'_>, result: &Extraction) -> Option<Found> {
    let in_header = endpoint.samples.iter().any(|s| {
        s.link_header
            .is_some_and(|h| next::in_header(h, &s.url, "next").is_some())
    });
    let mut given = members(endpoint, result).filter(|(_, value)| json::tidy(value).is_some());
    let found = given.find_map(|(at, value)| {
        let text = value.as_str()?;
        let is_url = text.starts_with(['/', '?']) || text.starts_with("http");
        if is_url {
            return words(&at).iter().any(|word| word == "next").then_some((
                NextPage::LinkAt(at),
                None,
                None,
            ));
        }
        let place = named(&at, "endcursor nextcursor cursor nextpagetoken nexttoken")
            .then(|| cursor_place(endpoint, &at))??;
        Some((NextPage::Token(at), Some(place), None))
    });
    found.or(in_header.then_some((NextPage::Link, None, None)))
}

/// Where a token would go: a variable that the GraphQL operation declares, or the usual parameter.
fn cursor_place(endpoint: &Endpoint<'_>, at: &str) -> Option<Place> {
    let slots = &endpoint.samples[0].call.slots;
    if let Some(place) = slots.keys().find(|place| named(place.name(), TOKEN_NAMES)) {
        return Some(place.clone());
    }
    if endpoint.key.operation.is_none() {
        let name = if at.ends_with("PageToken") {
            "pageToken"
        } else if at.ends_with("page_token") {
            "page_token"
        } else {
            "cursor"
        };
        return (endpoint.key.method == "GET").then(|| Place::named(Part::Query, name));
    }
    let (query, text) = slots
        .iter()
        .find(|(place, _)| place.name() == "query" && place.part == Part::Body)?;
    let variable = ["after", "cursor"]
        .into_iter()
        .find(|name| plain(text).contains(&format!("${name}:")))?;
    let mut place = query.clone();
    place.keys.pop();
    Some(
        place
            .child(Key::Name("variables".into()))
            .child(Key::Name(variable.into())),
    )
}

/// The scalars of the endpoint's answers that are not in the rows.
pub(super) fn members<'a>(
    endpoint: &'a Endpoint<'_>,
    result: &'a Extraction,
) -> impl Iterator<Item = (String, &'a Value)> {
    endpoint
        .samples
        .iter()
        .filter_map(|sample| sample.json())
        .flat_map(|answer| outside_rows(answer, "", &result.at))
}

pub fn outside_rows<'a>(value: &'a Value, at: &str, rows: &str) -> Vec<(String, &'a Value)> {
    match value {
        _ if at == rows => Vec::new(),
        Value::Object(members) => members
            .iter()
            .take(50)
            .flat_map(|(key, member)| outside_rows(member, &child(at, key), rows))
            .collect(),
        Value::Array(items) if rows.starts_with(at) => items
            .iter()
            .take(1)
            .flat_map(|item| outside_rows(item, &format!("{at}/0"), rows))
            .collect(),
        Value::Array(_) => Vec::new(),
        scalar => vec![(at.to_owned(), scalar)],
    }
}
