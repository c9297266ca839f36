//! Reading a product, an article or the like, whose page is mostly about other things.

use scraper::ElementRef;

use super::marks::{self, Marked, Scope};
use super::{Page, css, values};
use crate::extract::{declared, dom, shown};
use crate::spec::{Extraction, Field};
use crate::text::words::listed;

/// What most of the pages declare that they are about.
pub fn subject(pages: &[&Page]) -> Option<&'static str> {
    let each: Vec<_> = pages
        .iter()
        .take(PAGES_READ)
        .map(|page| declared::subject(&page.dom))
        .collect();
    let is_usual = |own: &&'static str| {
        each.iter().filter(|other| **other == Some(*own)).count() * 2 >= each.len()
    };
    each.iter().flatten().copied().find(is_usual)
}

/// Whether a page's content is crowded with pictures that link to other pages.
pub fn is_crowded(page: &Page) -> bool {
    let count = |tag| page.content().filter(|e| dom::tag(*e) == tag).count();
    page.weight(page.main()) >= 6000 && count("a") >= 60 && count("img") >= 20
}

/// Adds the values beside the title, which are too short to count as its text.
pub fn add_header(pages: &[&Page], how: &mut Extraction) {
    let Some(title) = how.fields.get("title") else {
        return;
    };
    let scopes = pages.iter().take(PAGES_READ).filter_map(|page| {
        let title = *css::select(&page.dom, &title.at).first()?;
        let is_brief = |e: &ElementRef<'_>| page.in_content(*e) && page.weight(*e) <= HEADER;
        let part = dom::ancestors(title).take_while(is_brief).last()?;
        let within = page.dom.root_element();
        Some(Scope { within, part })
    });
    let scopes: Vec<Scope<'_>> = scopes.collect();
    let found = marks::fields(&scopes).into_iter();
    let is_sure = |name: &str, own: &Marked| {
        let mut texts = own
            .texts
            .iter()
            .zip(&scopes)
            .filter_map(|(text, scope)| Some((text.as_ref()?, scope)));
        match name {
            "price" => texts.all(|(text, scope)| !is_undercut(text, scope)),
            "rating" => texts.all(|(text, _)| text.contains(|c: char| c.is_numeric() || c == '★')),
            // A product's date may be that of its delivery.
            "date" => how.subject.as_deref() != Some("product"),
            _ => listed(FACTS, name),
        }
    };
    let facts = Vec::from_iter(found.filter(|(name, own)| is_sure(name, own))).into_iter();
    let captioned = scopes
        .first()
        .into_iter()
        .flat_map(|scope| captioned(*scope));
    for (name, field) in facts.map(|(name, own)| (name, own.field)).chain(captioned) {
        how.fields.entry(name).or_insert(field);
    }
}

/// Whether a somewhat lower price is shown too. A style sheet may strike this one out.
fn is_undercut(price: &str, scope: &Scope<'_>) -> bool {
    let others = values::amounts(&shown::text(scope.part));
    let is_lower = |own: &f64| others.iter().any(|other| other < own && other * 2.0 > *own);
    values::amounts(price).first().is_some_and(is_lower)
}

/// The values that are written as "Code: 12345".
fn captioned(scope: Scope<'_>) -> Vec<(String, Field)> {
    let leaves = scope.part.descendent_elements();
    let leaves =
        leaves.filter(|e| e.child_elements().next().is_none() && !listed("h1 h2", dom::tag(*e)));
    let field = |element: ElementRef<'_>| {
        let (text, at) = (dom::text(element), css::signature(element));
        let (caption, value) = text.split_once(": ")?;
        let first = scope.within.select(&dom::selector(&at).ok()?).next();
        let field = Field {
            pattern: Some(format!("^{}: (.*)", regex::escape(caption))),
            at,
            ..Field::default()
        };
        let is_brief = caption.len() <= 24 && value.len() <= 40;
        (is_brief && first == Some(element))
            .then(|| (crate::extract::table::field_name(caption), field))
    };
    leaves
        .filter_map(field)
        .filter(|(name, _)| !name.is_empty())
        .collect()
}

const FACTS: &str = "place author company brand location";
const HEADER: usize = 700;
const PAGES_READ: usize = 4;
