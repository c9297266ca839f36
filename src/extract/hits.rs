//! A search's answer that is no list: it says that nothing matches, or it is the only hit's page.

use scraper::Html;
use serde_json::Value;
use url::{Position, Url};

use super::figures::{self, Locale};
use super::{Data, Row, dom, html, json, page, walls};
use crate::outcome::failure::Failure;
use crate::spec::{Extraction, Format, Marker, OnlyHit, Shape};

/// No rows or the only one, if the page is one of those answers.
pub(super) fn in_page(
    how: &Extraction,
    document: &Html,
    url: &Url,
) -> Result<Option<Data>, Failure> {
    let hit = how.only_hit.as_deref();
    let rows = if let Some(hit) = hit.filter(|hit| hit.is_at(url)) {
        vec![only_row(how, hit, document, url)?]
    } else if how
        .no_results
        .as_ref()
        .is_some_and(|marker| marker.is_in_page(document))
    {
        Vec::new()
    } else if let Some(hit) = hit.filter(|hit| hit.is_in_place(how, document)) {
        vec![only_row(how, hit, document, url)?]
    } else {
        return Ok(None);
    };
    Ok(Some(Data::Rows(rows)))
}

pub(super) fn in_json(how: &Extraction, root: &Value) -> Option<Data> {
    let marker = how.no_results.as_ref()?;
    marker.is_in_json(root).then(|| Data::Rows(Vec::new()))
}

/// Whether the marker is among the rows' members, of which a call may parse only some.
pub(super) fn is_marked_in_rows(how: &Extraction) -> bool {
    let within = how
        .no_results
        .as_ref()
        .and_then(|marker| marker.at.strip_prefix(&how.at));
    within.is_some_and(|rest| rest.starts_with('/'))
}

impl Marker {
    pub fn is_in_page(&self, document: &Html) -> bool {
        dom::selector(&self.at).is_ok_and(|at| {
            let mut found = document.select(&at).filter(|e| !dom::unseen(*e));
            found.any(|e| {
                self.text
                    .as_ref()
                    .is_none_or(|text| holds(&dom::text(e), text))
                    && !dom::ancestors(e).any(dom::unseen)
            })
        })
    }

    pub fn is_in_json(&self, root: &Value) -> bool {
        root.pointer(&self.at)
            .is_some_and(|value| match (&self.text, value) {
                (Some(text), Value::String(own)) => holds(own, text),
                (Some(text), other) => json::plain(other) == *text,
                (None, other) => *other != false && json::tidy(other).is_some(),
            })
    }
}

impl OnlyHit {
    pub fn is_at(&self, url: &Url) -> bool {
        self.address
            .as_ref()
            .is_some_and(|address| fits(address, url))
    }

    pub fn is_in_place(&self, how: &Extraction, document: &Html) -> bool {
        let has_rows =
            || dom::selector(&how.at).is_ok_and(|at| document.select(&at).next().is_some());
        (self.lists_others || !has_rows())
            && self
                .found
                .as_ref()
                .is_some_and(|marker| marker.is_in_page(document))
    }
}

/// Whether a URL has an address's path and query, in which `*` is any segment or value.
pub fn fits(address: &str, url: &Url) -> bool {
    fn segments(path: &str) -> Vec<&str> {
        path.split('/')
            .filter(|segment| !segment.is_empty())
            .collect()
    }
    let (path, query) = address.split_once('?').unwrap_or((address, ""));
    let (wanted, own) = (segments(path), segments(url.path()));
    let has = |pair: &str| {
        let mut pairs = url.query().unwrap_or_default().split(['&', ';']);
        pairs.any(|own| {
            pair.strip_suffix('*')
                .map_or(own == pair, |key| own.starts_with(key))
        })
    };
    wanted.len() == own.len()
        && wanted
            .iter()
            .zip(own)
            .all(|(wanted, own)| *wanted == "*" || *wanted == own)
        && query.split_terminator('&').all(has)
}

/// A record's page as a row. What a row takes from its link is taken from the page's address.
fn only_row(how: &Extraction, hit: &OnlyHit, document: &Html, url: &Url) -> Result<Row, Failure> {
    let as_record = Extraction {
        format: Format::Html,
        shape: Shape::Record,
        at: hit.at.clone(),
        fields: hit.fields.clone(),
        found: hit.found.clone(),
        ..Extraction::default()
    };
    walls::instead_of_record(&as_record, document, url)?;
    let base = dom::base(document, url);
    let mut record = page::read(&as_record, document, &base)?;
    let mut row = Row::new();
    if let Some(address) = own_address(hit, document, url, &base) {
        let mut links = how
            .fields
            .iter()
            .filter(|(_, field)| field.attribute.as_deref() == Some("href"))
            .peekable();
        let own_link = links.peek().map(|(_, field)| &field.at);
        for (name, field) in links.filter(|(_, field)| Some(&field.at) == own_link) {
            let value = html::Reader::new(name, field, "")?
                .refined(address[..Position::AfterQuery].to_owned(), &base);
            row.extend(value.map(|value| (name.clone(), value)));
        }
        record
            .retain(|name, _| !row.contains_key(name) && !matches!(&**name, "text" | "page_text"));
    }
    row.extend(record);
    figures::settle(how, std::slice::from_mut(&mut row), Locale::of(document));
    Ok(row)
}

fn own_address(hit: &OnlyHit, document: &Html, url: &Url, base: &Url) -> Option<Url> {
    let stated = dom::tagged(document.root_element(), &["link", "meta"]).filter_map(|e| match () {
        () if e.attr("rel") == Some("canonical") => dom::link(e.attr("href")?, base),
        () if e.attr("property") == Some("og:url") => dom::link(e.attr("content")?, base),
        () => None,
    });
    std::iter::once(url.clone())
        .chain(stated)
        .find(|url| hit.is_at(url))
}

/// Whether text has these words, and not as the end or start of others: "10 hits" lacks "0 hits".
fn holds(text: &str, words: &str) -> bool {
    let is_word = |c: char| c.is_ascii_alphanumeric();
    text.match_indices(words).any(|(start, _)| {
        let joins_before = words.starts_with(is_word) && text[..start].ends_with(is_word);
        let joins_after =
            words.ends_with(is_word) && text[start + words.len()..].starts_with(is_word);
        !joins_before && !joins_after
    })
}
