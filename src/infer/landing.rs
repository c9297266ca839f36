//! How a record's own page is known: among a site's error pages, and as the answer to a search.

use std::collections::HashSet;

use scraper::ElementRef;
use url::Url;

use crate::extract::{dom, hits};
use crate::infer::Role;
use crate::infer::reading::Reading;
use crate::infer::sample::Source;
use crate::infer::supply::{self, Supply};
use crate::model::page::{Page, css};
use crate::spec::{Field, FieldType, Format, Marker, OnlyHit, Shape};

/// Gives each record its marker, and each search the way to read its only hit.
pub(super) fn mark(readings: &mut [Reading<'_>], supplies: &[Supply]) {
    let markers: Vec<_> = readings
        .iter()
        .map(|reading| marker(reading, readings))
        .collect();
    for (reading, marker) in readings.iter_mut().zip(markers) {
        reading.result.found = marker;
    }
    let hits: Vec<_> = readings
        .iter()
        .map(|reading| only_hit(reading, readings, supplies))
        .collect();
    for (reading, hit) in readings.iter_mut().zip(hits) {
        reading.result.only_hit = hit.map(Box::new);
    }
}

/// A label, or else a part, that every page of a kind of record has, and no listing.
fn marker(record: &Reading<'_>, readings: &[Reading<'_>]) -> Option<Marker> {
    let first = record
        .pages()
        .next()
        .filter(|_| record.result.shape == Shape::Record)?;
    let listings = listings(readings, Some(record));
    let labels = first
        .content()
        .filter(|e| matches!(dom::tag(*e), "dt" | "th" | "label"));
    let labels = labels
        .map(|label| (label, dom::text(label)))
        .filter(|(_, text)| text.len() <= LONGEST_LABEL && text.contains(char::is_alphabetic));
    let labels = labels.take(MOST_TRIED).map(|(label, text)| Marker {
        at: css::with_classes(dom::tag(label), []),
        text: Some(text),
    });
    // What holds the heading may be the layout of an error page as well.
    let is_part = |e: &ElementRef<'_>| {
        first.weight(*e) > 0
            && *e != first.main()
            && !css::classes(*e).iter().all(|class| css::is_style(class))
            && dom::tagged(*e, &["h1"]).next().is_none()
    };
    let mut parts: Vec<_> = first
        .content()
        .filter(|_| !listings.is_empty())
        .filter(is_part)
        .take(4 * MOST_TRIED)
        .collect();
    parts.sort_by_key(|part| std::cmp::Reverse(first.weight(*part)));
    let parts = parts.into_iter().take(MOST_TRIED).map(|part| Marker {
        at: css::signature(part),
        text: None,
    });
    labels.chain(parts).find(|marker| {
        record.pages().all(|page| marker.is_in_page(&page.dom))
            && !listings.iter().any(|page| marker.is_in_page(&page.dom))
    })
}

fn only_hit(
    search: &Reading<'_>,
    readings: &[Reading<'_>],
    supplies: &[Supply],
) -> Option<OnlyHit> {
    let how = &search.result;
    let is_search = search
        .plan
        .inputs
        .iter()
        .any(|input| input.role == Role::Search);
    let is_page =
        search.pages().next().is_some() && search.endpoint.samples[0].source == Source::Document;
    if !is_search || !is_page || how.shape != Shape::Rows || how.markup.is_some() {
        return None;
    }
    let is_link = |field: &Field| field.kind == FieldType::Link && field.pattern.is_none();
    let (link_name, link) = how.fields.iter().find(|(_, field)| is_link(field))?;
    let links = search
        .rows()
        .filter_map(|row| Url::parse(row.get(link_name)?.as_str()?).ok());
    let listings = listings(readings, None);
    let address = address(&links.collect::<Vec<_>>()).filter(|address| {
        let asked = search.endpoint.samples.iter().map(|sample| &sample.url);
        !asked
            .chain(listings.iter().map(|page| &page.url))
            .any(|url| hits::fits(address, url))
    });
    let opened = supplies
        .iter()
        .filter(|supply| supply.from == search.id && supply.is_whole);
    let mut opened = opened.filter_map(|supply| readings.iter().find(|r| r.id == supply.to));
    let record =
        opened.find(|r| r.result.shape == Shape::Record && r.result.format == Format::Html);
    let found = record.and_then(|record| record.result.found.clone());
    let heading = record.and_then(|record| record.result.fields.get("title").cloned());
    let heading = heading.unwrap_or_else(|| Field {
        at: "h1".to_owned(),
        ..Field::default()
    });
    let is_titled = how.format == Format::Table && !how.fields.contains_key("title");
    let column = how
        .fields
        .get_key_value(&link.at)
        .filter(|(_, field)| is_titled && field.kind == FieldType::Plain);
    let lists_others = |record: &Reading<'_>| {
        record
            .pages()
            .any(|page| !css::select(&page.dom, &how.at).is_empty())
    };
    (address.is_some() || found.is_some()).then(|| OnlyHit {
        address,
        lists_others: found.is_some() && record.is_some_and(lists_others),
        found,
        at: record
            .map(|record| record.result.at.clone())
            .unwrap_or_default(),
        fields: [(column.map_or("title", |(name, _)| name).to_owned(), heading)].into(),
    })
}

/// The pages that are lists, but for a record's own. One that bears a row's title is that row's.
fn listings<'a>(readings: &[Reading<'a>], record: Option<&Reading<'_>>) -> Vec<&'a Page> {
    let lists = readings
        .iter()
        .filter(|reading| reading.result.shape == Shape::Rows);
    let titles: HashSet<&str> = lists
        .clone()
        .flat_map(Reading::rows)
        .filter_map(supply::title)
        .collect();
    let others = lists.filter(|list| {
        record.is_none_or(|record| {
            record.endpoint.key != list.endpoint.key
                || record.endpoint.conditions != list.endpoint.conditions
        })
    });
    let is_listing = |page: &&Page| {
        let heading = dom::tagged(page.main(), &["h1"]).next();
        page.main_list().is_some()
            || heading.is_none_or(|heading| !titles.contains(&*dom::text(heading)))
    };
    others
        .flat_map(|list| list.pages().take(PAGES_READ))
        .filter(is_listing)
        .collect()
}

/// What links have in common, with `*` for what tells them apart. Some part of it must be fixed.
fn address(links: &[Url]) -> Option<String> {
    let segments = |link: &Url| {
        Vec::from_iter(
            link.path()
                .split('/')
                .filter(|s| !s.is_empty())
                .map(str::to_owned),
        )
    };
    let pairs = |link: &Url| {
        Vec::from_iter(
            link.query()
                .unwrap_or_default()
                .split_terminator(['&', ';'])
                .map(str::to_owned),
        )
    };
    let mut path = segments(links.first()?);
    for own in links.iter().map(segments) {
        if own.len() != path.len() {
            return None;
        }
        let differing = path
            .iter_mut()
            .zip(own)
            .filter(|(known, own)| **known != *own);
        differing.for_each(|(known, _)| "*".clone_into(known));
    }
    let is_open = path.iter().any(|segment| segment == "*");
    // Of a query, only what names the record is sure to be in its address.
    let naming = pairs(&links[0])
        .into_iter()
        .filter(|_| !is_open)
        .filter_map(|pair| {
            let key = format!("{}=", pair.split_once('=')?.0);
            let value = |link| pairs(link).into_iter().find(|own| own.starts_with(&key));
            let values: HashSet<String> = links.iter().map(value).collect::<Option<_>>()?;
            (values.len() * 2 > links.iter().collect::<HashSet<_>>().len().max(2))
                .then(|| format!("?{key}*"))
        });
    let query = naming.take(1).collect::<String>();
    let is_fixed = path.iter().any(|segment| segment != "*");
    ((is_open && is_fixed) || !query.is_empty()).then(|| format!("/{}{query}", path.join("/")))
}

const LONGEST_LABEL: usize = 40;
const MOST_TRIED: usize = 12;
const PAGES_READ: usize = 8;
