//! Rows that are not simply like siblings: those that only their headings tell, and those that take
//! two elements each.

use std::collections::HashMap;

use ego_tree::NodeId;
use indexmap::IndexMap;
use scraper::ElementRef;

use super::{Page, css, values};
use crate::extract::dom;

/// A selector for each run of cards that have one linked heading each.
pub fn headed(page: &Page) -> Vec<String> {
    let mut by_level: IndexMap<&str, Vec<ElementRef<'_>>> = IndexMap::new();
    for heading in page.content().filter(|e| is_linked_heading(*e)) {
        by_level.entry(dom::tag(heading)).or_default().push(heading);
    }
    let runs = by_level
        .values()
        .filter(|headings| headings.len() >= FEWEST_ROWS);
    runs.filter_map(|headings| around_each(page, headings))
        .collect()
}

/// Whether a row has one heading that is a link, at the level of its first; or is an item with one
/// heading and a price.
pub fn is_headed(row: ElementRef<'_>) -> bool {
    let mut headings = row.descendent_elements().filter(|e| is_linked_heading(*e));
    let first = headings.next();
    let is_offer = || {
        matches!(dom::tag(row), "li" | "article")
            && dom::tagged(row, &["h2"]).nth(1).is_none()
            && dom::tagged(row, &["h2", "h3"]).next().is_some()
            && row
                .text()
                .any(|run| run.len() < 40 && values::is_price(run.trim()))
    };
    first.map_or_else(is_offer, |first| {
        headings.all(|other| dom::tag(other) != dom::tag(first))
    })
}

/// A selector for the first of each two children, where two builds take turns.
pub fn paired(page: &Page, parent: ElementRef<'_>) -> Option<String> {
    let worded = |e: &ElementRef<'_>| page.weight(*e) > 0;
    let children: Vec<_> = parent.child_elements().filter(worded).collect();
    if children.len() < 2 * FEWEST_ROWS || !matches!(dom::tag(children[0]), "tr" | "div" | "li") {
        return None;
    }
    let build = |e: &ElementRef<'_>| {
        let first = e
            .child_elements()
            .find(worded)
            .filter(|_| dom::tag(*e) == "tr");
        let inner = first.map(|first| format!(" > {}", css::lasting_signature(first)));
        css::lasting_signature(*e) + &inner.unwrap_or_default()
    };
    let builds: Vec<String> = children.iter().map(build).collect();
    let takes_turns = |at: &usize| {
        let next = children[*at].next_siblings().find_map(ElementRef::wrap);
        builds[*at] == builds[0] && builds[at + 1] == builds[1] && next == Some(children[at + 1])
    };
    let pairs = (0..children.len() - 1).filter(takes_turns).count();
    let is_linked = dom::tagged(children[0], &["a"]).next().is_some();
    let is_told = builds[0] != builds[1] && builds[1].contains('.');
    (is_linked && is_told && pairs * 2 * 10 >= children.len() * 9).then(|| {
        format!(
            "{}{PAIRED}{})",
            css::lasting_signature(children[0]),
            builds[1]
        )
    })
}

/// The second element of a row, if the list's selector is one that [`paired`] gave.
pub fn second<'a>(css: &str, row: ElementRef<'a>) -> Option<ElementRef<'a>> {
    let mut later = row.next_siblings().filter(|_| css.contains(PAIRED));
    later.find_map(ElementRef::wrap)
}

fn is_linked_heading(element: ElementRef<'_>) -> bool {
    let leads = |e: ElementRef<'_>| e.attr("href").is_some_and(|href| !href.starts_with('#'));
    matches!(dom::tag(element), "h2" | "h3" | "h4")
        && (element.descendent_elements().any(leads) || dom::ancestors(element).take(4).any(leads))
}

/// The outermost elements that hold one heading each, and that one short selector finds.
fn around_each(page: &Page, headings: &[ElementRef<'_>]) -> Option<String> {
    let mut held: HashMap<NodeId, usize> = HashMap::new();
    for around in headings.iter().flat_map(|heading| dom::ancestors(*heading)) {
        *held.entry(around.id()).or_default() += 1;
    }
    let middle = headings[headings.len() / 2];
    let own: Vec<_> = dom::ancestors(middle)
        .take_while(|e| held[&e.id()] == 1)
        .collect();
    let candidates = own.into_iter().rev().take(LEVELS).flat_map(|card| {
        let tag = dom::tag(card);
        let classes = css::classes(card).into_iter().take(4);
        let named = classes.map(move |class| css::with_classes(tag, [class]));
        let hook = css::hook(card).map(|(name, value)| format!("{tag}[{name}=\"{value}\"]"));
        named
            .chain((tag == "article").then(|| tag.to_owned()))
            .chain(hook)
    });
    candidates.into_iter().find(|css| {
        let cards = css::select(&page.dom, css);
        cards.iter().all(|card| held.get(&card.id()) == Some(&1))
            && cards.len() * 10 >= headings.len() * 8
    })
}

const PAIRED: &str = ":has(+ ";
const FEWEST_ROWS: usize = 5;
const LEVELS: usize = 6;
