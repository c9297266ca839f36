//! The lists on a record's page, such as an issue's comments, as fields of the record.

use std::collections::HashSet;

use scraper::ElementRef;

use super::lists::{self, List};
use super::{Page, captions, cards, css};
use crate::extract::{self, Data, Row, dom, html, next};
use crate::spec::{Extraction, Field, FieldType, NextPage, Paging, Shape};

/// Adds each list whose rows fields can hold with no loss.
pub(super) fn add_lists(pages: &[&Page], how: &mut Extraction) {
    let mut candidates: Vec<&List> = pages.iter().flat_map(|page| &page.lists).collect();
    // A position would name something else on a page with other content.
    candidates
        .retain(|list| list.columns.is_empty() && list.share > 0.0 && !list.css.contains(":nth"));
    candidates.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut tried = HashSet::new();
    candidates.retain(|list| tried.insert(&list.css));
    for list in candidates.into_iter().take(MOST_TRIED) {
        if let Some((name, mut field)) = as_field(pages, list, how) {
            field.extra = how.only_prose && is_aside(pages, list, how);
            how.fields.insert(name, field);
        }
    }
}

/// Whether a list on a busy page is of other records, or of what readers have added. A recipe's
/// own lists are long too, and have no dates.
fn is_aside(pages: &[&Page], list: &List, how: &Extraction) -> bool {
    pages.iter().any(|page| {
        let rows = lists::rows(page, list);
        let all: usize = rows.iter().map(|row| page.weight(*row)).sum();
        let links = rows.iter().flat_map(|row| dom::tagged(*row, &["a"]));
        let linked: usize = links.map(|link| page.weight(link)).sum();
        match how.subject.as_deref() {
            Some("recipe") => {
                linked * 2 > all
                    || rows
                        .iter()
                        .any(|row| dom::tagged(*row, &["time"]).next().is_some())
            }
            _ => linked * 5 > all || all > LONG_LIST,
        }
    })
}

/// The way to the rest of a record's list, if a page of it led on to another of the same record.
pub fn paging<'a>(how: &Extraction, mut pages: impl Iterator<Item = &'a Page>) -> Option<Paging> {
    let goes_on = |page: &Page| {
        let own = format!("{}/", page.url.path().trim_end_matches('/'));
        next::marked_next(&page.dom, &page.url).iter().any(|link| {
            let keeps = |pair| link.query_pairs().any(|other| other == pair);
            format!("{}/", link.path()).starts_with(&own) && page.url.query_pairs().all(keeps)
        })
    };
    let has_list =
        how.shape == Shape::Record && how.fields.values().any(|field| !field.fields.is_empty());
    (has_list && pages.any(goes_on)).then_some(Paging::by(NextPage::Link))
}

/// Whether records say something of their own, beside their titles and their lists.
pub fn has_own_facts(pages: &[&Page], how: &Extraction) -> bool {
    let facts = |page: &&Page| {
        let mut record = read(how, page)?;
        record.retain(|name, _| !how.fields.contains_key(name));
        let text = record.shift_remove("text").unwrap_or_default();
        let text = text.as_str().unwrap_or_default();
        let words = text
            .split(' ')
            .filter(|word| word.chars().all(char::is_alphabetic));
        let words: Vec<&str> = words.collect();
        Some((record, (words.len() >= SENTENCE).then(|| words.join(" "))))
    };
    let has_list = how.fields.values().any(|field| !field.fields.is_empty());
    let found: Vec<_> = pages.iter().take(PAGES_READ).filter_map(facts).collect();
    has_list && (how.subject.is_some() || found.iter().any(|own| *own != found[0]))
}

fn as_field(pages: &[&Page], list: &List, how: &Extraction) -> Option<(String, Field)> {
    let fullest = pages
        .iter()
        .max_by_key(|page| lists::rows(page, list).len())?;
    let rows = lists::rows(fullest, list);
    let first = *rows.first()?;
    let listed = how.fields.values().map(|field| &field.at);
    let taken: Vec<ElementRef<'_>> = listed
        .chain(&how.without)
        .flat_map(|at| css::select(&fullest.dom, at))
        .collect();
    let holds = |outer: ElementRef<'_>, inner: ElementRef<'_>| {
        outer == inner || dom::ancestors(inner).any(|e| e == outer)
    };
    let is_inside = css::select(&fullest.dom, &how.at)
        .iter()
        .any(|main| holds(*main, first));
    let is_named =
        |e: ElementRef<'_>| css::step(e).contains(['.', '#']) || dom::tag(e) == "article";
    let is_own_part = is_named(first)
        || (dom::tag(first) == "li" && dom::ancestors(first).next().is_some_and(is_named));
    let is_taken = taken.iter().any(|other| holds(*other, first))
        || how
            .fields
            .values()
            .flat_map(|field| css::select(&fullest.dom, &field.at).into_iter().next())
            .any(|other| rows.iter().any(|row| holds(*row, other)));
    // An article may wrap each of its paragraphs. A comment has its author's name beside them.
    let is_passage = |row: &&ElementRef<'_>| {
        let written: usize = dom::tagged(**row, &["p"]).map(|p| fullest.weight(p)).sum();
        written == fullest.weight(**row) && dom::tagged(**row, &["time"]).next().is_none()
    };
    let is_body = how.only_prose && rows.iter().filter(is_passage).count() * 2 > rows.len();
    if !is_inside
        || !is_own_part
        || is_taken
        || is_body
        || dom::inline(first)
        || dom::tag(first) == "dt"
    {
        return None;
    }
    let texts = |page: &&Page| Vec::from_iter(lists::rows(page, list).into_iter().map(dom::text));
    let is_everywhere = pages.iter().any(|page| page.url != fullest.url)
        && pages.iter().all(|page| texts(page) == texts(fullest));
    let field = Field {
        at: lists::lasting_selector(pages, &list.css),
        fields: cards::nested_fields(pages, list),
        ..Field::default()
    };
    // Rows whose values are all lists are groups of the real rows.
    let is_single = |own: &Field| own.kind != FieldType::List && own.attribute.is_none();
    if is_everywhere || field.fields.len() < 2 || !field.fields.values().any(is_single) {
        return None;
    }
    let reader = html::Reader::new("", &field, &field.at).ok()?;
    let is_whole = |page: &&Page| {
        reader.read_rows(page.dom.root_element(), &page.base).len() == lists::rows(page, list).len()
    };
    if !pages.iter().take(PAGES_READ).chain([fullest]).all(is_whole) {
        return None;
    }
    let before = read(how, fullest)?;
    let names = [captions::list_name(first, &field.at), "items".to_owned()];
    let name = names.into_iter().find(|name| !before.contains_key(name))?;
    let mut with_it = how.clone();
    with_it.fields.insert(name.clone(), field.clone());
    // Rows that each give the record a labelled value are its facts.
    let after = read(&with_it, fullest)?;
    let lost = before
        .keys()
        .filter(|name| *name != "text" && !after.contains_key(*name));
    (lost.count() * 3 < rows.len() * 2).then_some((name, field))
}

fn read(how: &Extraction, page: &Page) -> Option<Row> {
    match extract::from_html(how, &page.dom, &page.url).ok()? {
        Data::Record(record) => Some(record),
        Data::Rows(_) => None,
    }
}

const LONG_LIST: usize = 1000;
const MOST_TRIED: usize = 4;
const PAGES_READ: usize = 4;
/// The fewest words that describe something.
const SENTENCE: usize = 6;
