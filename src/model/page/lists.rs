//! Finding the repeated structure that holds a page's rows.

use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;
use scraper::ElementRef;

use super::{Page, busy, css, groups};
use crate::extract::dom;
use crate::extract::table::Table;

/// The part of a page's content that a list must hold to be what the page is for.
pub const MAIN_SHARE: f64 = 0.4;

#[derive(Debug, Clone)]
pub struct List {
    /// Selects the rows or, when there are `columns`, their table.
    pub css: String,
    pub columns: Vec<String>,
    pub score: f64,
    /// The part of the content's text that is in its rows.
    pub share: f64,
}

pub(super) fn find(page: &Page) -> Vec<List> {
    let mut groups: Vec<(f64, Vec<ElementRef<'_>>)> = Vec::new();
    let mut others = groups::headed(page);
    for parent in page.content().filter(|parent| page.weight(*parent) > 0) {
        others.extend(groups::paired(page, parent).filter(|_| !in_headed_table(parent)));
        if dom::tag(parent) == "table" && Table::of(parent).is_some() {
            groups.push((score(page, &table_rows(parent)) * TABLE_BONUS, vec![parent]));
        } else if !in_headed_table(parent) && dom::tag(parent) != "tr" {
            groups.extend(
                siblings(page, parent)
                    .into_iter()
                    .map(|rows| (score(page, &rows), rows)),
            );
        }
    }
    groups.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut lists: Vec<List> = Vec::new();
    for (_, group) in groups
        .iter()
        .filter(|(score, _)| *score > 0.0)
        .take(CANDIDATES)
    {
        let columns = Table::of(group[0])
            .filter(|_| group.len() == 1)
            .map(|table| table.columns);
        let Some(css) = selector(page, group) else {
            continue;
        };
        let list = measure(page, css, columns.unwrap_or_default());
        let list = members(page, &list, &groups).unwrap_or(list);
        let same = |known: &List| matches(page, &known.css) == matches(page, &list.css);
        if !lists.iter().any(same) {
            lists.push(list);
        }
    }
    for css in others.into_iter().take(CANDIDATES) {
        if lists
            .iter()
            .all(|known| matches(page, &known.css) != matches(page, &css))
        {
            lists.push(measure(page, css, Vec::new()));
        }
    }
    lists.sort_by(|a, b| b.score.total_cmp(&a.score));
    lists
}

/// The list within a list whose rows are only groups, as under the letters of an index.
fn members(page: &Page, outer: &List, groups: &[(f64, Vec<ElementRef<'_>>)]) -> Option<List> {
    let holders: HashSet<_> = rows(page, outer).iter().map(|row| row.id()).collect();
    let is_inside = |row: ElementRef<'_>| dom::ancestors(row).any(|e| holders.contains(&e.id()));
    let (_, group) = groups
        .iter()
        .find(|(_, group)| group.len() > 1 && !dom::inline(group[0]) && is_inside(group[0]))?;
    let inner = measure(page, selector(page, group)?, Vec::new());
    let rows = rows(page, &inner);
    let links: HashSet<&str> = rows
        .iter()
        .filter_map(|row| dom::tagged(*row, &["a"]).next()?.attr("href"))
        .collect();
    let are_records = links.len() * 10 >= rows.len() * 9 && dom::tag(group[0]) != "td";
    let score = inner.score.max(outer.score);
    (are_records && rows.len() > holders.len() && inner.share >= outer.share * 0.7)
        .then_some(List { score, ..inner })
}

/// The list that a listing's pages have in common, preferring one that changes between them.
pub fn choose(pages: &[&Page]) -> Option<List> {
    let mut candidates: IndexMap<&str, &List> = IndexMap::new();
    for list in pages.iter().flat_map(|page| &page.lists) {
        candidates.entry(&list.css).or_insert(list);
    }
    let texts: HashSet<String> = pages.iter().map(|page| dom::text(page.main())).collect();
    let judged = candidates.values().map(|list| {
        let each: Vec<List> = pages
            .iter()
            .map(|p| measure(p, list.css.clone(), list.columns.clone()))
            .collect();
        let row_texts = |page: &&Page| {
            rows(page, list)
                .into_iter()
                .map(dom::text)
                .collect::<Vec<_>>()
        };
        let contents: HashSet<Vec<String>> = pages.iter().map(row_texts).collect();
        let unchanging = texts.len() > 1 && contents.len() == 1;
        // The root keeps one long page from outvoting what all pages share.
        let total: f64 = each.iter().map(|list| list.score.sqrt()).sum();
        List {
            score: total * if unchanging { UNCHANGING } else { 1.0 },
            share: each.iter().map(|list| list.share).fold(0.0, f64::max),
            ..(*list).clone()
        }
    });
    let mut best = judged.rev().max_by(|a, b| a.score.total_cmp(&b.score))?;
    if best.columns.is_empty() {
        best.css = lasting_selector(pages, &best.css);
    }
    Some(best)
}

/// A search's list without the rows that stand apart and are the same for every word, as best
/// sellers are.
pub fn without_fixtures(pages: &[&Page], list: List) -> List {
    let groups = |page: &Page| {
        let mut groups: IndexMap<_, Vec<String>> = IndexMap::new();
        for row in matches(page, &list.css) {
            groups
                .entry(row.parent().map(|parent| parent.id()))
                .or_default()
                .push(dom::text(row));
        }
        groups
    };
    let each: Vec<_> = pages.iter().map(|page| groups(page)).collect();
    let is_fixed = |rows: &Vec<String>| {
        each.iter()
            .all(|own| own.values().any(|other| other == rows))
    };
    let hits = pages.iter().zip(&each).map(|(page, groups)| {
        let mut rows = matches(page, &list.css);
        let fixed = groups.iter().filter(|(_, rows)| is_fixed(rows));
        let fixed: HashSet<_> = fixed.map(|(parent, _)| *parent).collect();
        rows.retain(|row| !fixed.contains(&row.parent().map(|parent| parent.id())));
        (*page, rows)
    });
    if !list.columns.is_empty()
        || !each[0].values().take(CANDIDATES).any(is_fixed)
        || each.iter().any(|own| own.len() > CANDIDATES)
    {
        return list;
    }
    let hits: Vec<(&Page, Vec<ElementRef<'_>>)> = hits.collect();
    // With no hits the fixed rows may move up into the list's place, which a proof then finds.
    let fits = |css: &str| {
        hits.iter()
            .all(|(page, rows)| rows.is_empty() || matches(page, css) == *rows)
    };
    let first = hits.iter().find_map(|(_, rows)| rows.first());
    match first.and_then(|row| css::anchored(*row, &css::lasting_signature(*row), fits)) {
        Some(css) => List { css, ..list },
        None => list,
    }
}

/// Whether a list is what its pages are for, however much they say around it: it has many cards,
/// each with a linked heading, and no page declares another subject.
pub fn is_catalogue(pages: &[&Page], list: &List) -> bool {
    let has_many = |page: &&Page| {
        let rows = rows(page, list);
        if rows.len() < MANY_CARDS || !rows.iter().copied().all(groups::is_headed) {
            return false;
        }
        // Teasers follow what they are for.
        let before = page.content().take_while(|e| Some(e) != rows.first());
        let texts = before
            .flat_map(|e| e.children())
            .filter_map(|node| node.value().as_text());
        let lead: usize = texts.map(|text| text.trim().len()).sum();
        let cards: usize = rows.iter().map(|row| page.weight(*row)).sum();
        lead < cards
    };
    list.share >= MAIN_SHARE / 2.0 && pages.iter().any(has_many) && busy::subject(pages).is_none()
}

/// The row elements of a list on a page.
pub fn rows<'a>(page: &'a Page, list: &List) -> Vec<ElementRef<'a>> {
    let found = matches(page, &list.css);
    match list.columns.is_empty() {
        true => found,
        false => found.into_iter().flat_map(table_rows).collect(),
    }
}

pub(super) fn matches<'a>(page: &'a Page, css: &str) -> Vec<ElementRef<'a>> {
    css::select(&page.dom, css)
}

/// A row's elements: its own, and for a term those of its definitions.
pub fn parts(row: ElementRef<'_>) -> Vec<ElementRef<'_>> {
    let later = row.next_siblings().filter_map(ElementRef::wrap);
    let definitions = later.take_while(|e| dom::tag(row) == "dt" && dom::tag(*e) == "dd");
    std::iter::once(row).chain(definitions).collect()
}

fn measure(page: &Page, css: String, columns: Vec<String>) -> List {
    let mut list = List {
        css,
        columns,
        score: 0.0,
        share: 0.0,
    };
    let rows = rows(page, &list);
    let seconds = rows
        .iter()
        .filter_map(|row| groups::second(&list.css, *row));
    let seconds: Vec<ElementRef<'_>> = seconds.collect();
    let weight: usize = rows
        .iter()
        .chain(&seconds)
        .map(|row| weight(page, *row))
        .sum();
    list.score = (score(page, &rows) + score(page, &seconds))
        * if list.columns.is_empty() {
            1.0
        } else {
            TABLE_BONUS
        };
    list.share = weight as f64 / page.weight(page.main()).max(1) as f64;
    if !list.columns.is_empty() && rows.len() > 1 {
        list.share = list.share.max(MAIN_SHARE.min(list.share * 2.0));
    }
    // Paragraphs and sections repeat too, and are prose.
    if list.score < weight.min(rows.len() * ROW_TEXT) as f64 * 0.2 {
        list.share = 0.0;
    }
    list
}

/// The groups of like children: by tag, and by tag and class.
fn siblings<'a>(page: &Page, parent: ElementRef<'a>) -> Vec<Vec<ElementRef<'a>>> {
    let mut groups: IndexMap<(&str, &str), Vec<ElementRef<'a>>> = IndexMap::new();
    for child in parent
        .child_elements()
        .filter(|child| page.weight(*child) > 0)
    {
        for class in css::classes(child).into_iter().chain([""]) {
            groups
                .entry((dom::tag(child), class))
                .or_default()
                .push(child);
        }
    }
    // Where nearly all have one class, the few that have no like build are notices among the rows.
    let has_strays = |tag: &str, all: &[ElementRef<'_>]| {
        let mut classed = groups
            .iter()
            .filter(|((own, _), _)| *own == tag)
            .map(|(_, rows)| rows);
        classed.any(|rows| {
            let parts = |e: &ElementRef<'_>| -> HashSet<String> {
                e.descendent_elements()
                    .skip(1)
                    .take(40)
                    .map(css::signature)
                    .collect()
            };
            let usual = parts(&rows[rows.len() / 2]);
            let is_stray =
                |e: &ElementRef<'_>| parts(e).intersection(&usual).count() * 3 < usual.len();
            let is_most =
                rows.len() >= 10 && rows.len() < all.len() && rows.len() * 5 >= all.len() * 4;
            let ids: HashSet<_> = rows.iter().map(|row| row.id()).collect();
            is_most
                && usual.len() >= 9
                && all.iter().filter(|e| !ids.contains(&e.id())).all(is_stray)
        })
    };
    let kept = groups.iter().filter(|((tag, class), rows)| {
        rows.len() > 1 && !(class.is_empty() && has_strays(tag, rows))
    });
    let mut groups: Vec<_> = kept.map(|(_, rows)| rows.clone()).collect();
    groups.dedup();
    groups
}

/// How much a group of elements looks like rows of data.
fn score(page: &Page, rows: &[ElementRef<'_>]) -> f64 {
    let Some(first) = rows.first() else {
        return 0.0;
    };
    let some = &rows[..rows.len().min(20)];
    let inner = |row: &ElementRef<'_>| -> HashSet<String> {
        let all = parts(*row)
            .into_iter()
            .flat_map(|part| part.descendent_elements())
            .take(80);
        all.filter(|e| page.weight(*e) > 0 && !is_emphasis(*e))
            .map(css::signature)
            .collect()
    };
    let builds: Vec<HashSet<String>> = some.iter().map(inner).collect();
    let mut counts: HashMap<&String, usize> = HashMap::new();
    builds
        .iter()
        .flatten()
        .for_each(|feature| *counts.entry(feature).or_default() += 1);
    let usual: HashSet<&String> = counts
        .iter()
        .filter(|(_, n)| **n * 2 > some.len())
        .map(|(f, _)| *f)
        .collect();
    let likeness = |build: &HashSet<String>| {
        let shared = build
            .iter()
            .filter(|feature| usual.contains(feature))
            .count();
        shared as f64 / (build.len() + usual.len() - shared).max(1) as f64
    };
    let evenness = builds.iter().map(likeness).sum::<f64>() / some.len() as f64;
    // Cards that each have a linked heading are alike enough, whatever else they hold.
    let are_cards = some.len() >= 5 && some.iter().all(|row| groups::is_headed(*row));
    let evenness = if are_cards { 1.0 } else { evenness };
    let has = |row: &&ElementRef<'_>, tags| {
        dom::tagged(**row, tags)
            .any(|e| e.attr("type") != Some("checkbox") && e.attr("type") != Some("hidden"))
    };
    let linked = some.iter().filter(|row| has(row, &["a"])).count() * 2 > some.len();
    let is_form = some
        .iter()
        .filter(|row| has(row, &["input", "textarea", "select"]))
        .count()
        * 2
        > some.len();
    let is_label =
        |cell: ElementRef<'_>| dom::tag(cell) == "th" && dom::tagged(cell, &["a"]).next().is_none();
    // Under headings, or before several values, a row's own heading names a record.
    let is_listed = |cell: ElementRef<'_>| {
        (cell.attr("scope") == Some("row") && first.child_elements().count() > 2)
            || dom::ancestors(*first).next().is_some_and(in_headed_table)
    };
    let labelled = first.child_elements().count() <= 3
        && first
            .child_elements()
            .next()
            .is_some_and(|cell| is_label(cell) && !is_listed(cell));
    let kind = match (dom::tag(*first), usual.len() > 1, linked) {
        _ if is_form && !linked && !are_cards => 0.05,
        _ if some.iter().all(|row| is_button(*row)) => 0.0,
        _ if are_cards => 1.0,
        ("tr", ..) if labelled => 0.1,
        ("dt", _, false) => 0.1,
        (
            "p" | "dd" | "pre" | "span" | "section" | "fieldset" | "h1" | "h2" | "h3" | "h4",
            _,
            false,
        ) => 0.05,
        ("p" | "dd" | "span" | "section", _, true) => 0.3,
        (_, true, true) | ("tr", ..) => 1.0,
        (_, true, false) => 0.6,
        (_, false, true) => 0.5,
        (_, false, false) => 0.25,
    };
    let text: usize = rows
        .iter()
        .map(|row| weight(page, *row).min(ROW_TEXT * (1 + usize::from(are_cards))))
        .sum();
    let few = if rows.len() < 3 { 0.6 } else { 1.0 };
    text as f64 * evenness.powi(2) * kind * few
}

fn weight(page: &Page, row: ElementRef<'_>) -> usize {
    parts(row).into_iter().map(|part| page.weight(part)).sum()
}

/// A selector for a group that also takes in its like under other parents, and nothing else.
fn selector(page: &Page, group: &[ElementRef<'_>]) -> Option<String> {
    let first = group[0];
    let shared = css::classes(first).into_iter();
    let shared = shared.filter(|class| group.iter().all(|row| css::classes(*row).contains(class)));
    let own = match group.len() {
        1 => css::step(first),
        _ => css::with_classes(dom::tag(first), shared),
    };
    let lineage = |e: ElementRef<'_>| {
        // The columns of a board differ only in a number.
        let unnumbered = |e| css::signature(e).replace(|c: char| c.is_ascii_digit(), "");
        dom::ancestors(e).map(unnumbered).collect::<Vec<_>>()
    };
    let headings = |e: ElementRef<'_>| Table::of(e).map(|table| table.columns);
    // Tables that lay out a page are told from one of rows by their width.
    let width = |e: ElementRef<'_>| {
        let lines = dom::ancestors(e)
            .next()
            .filter(|_| own == "tr")?
            .child_elements();
        lines
            .take(3)
            .map(|line| line.child_elements().count())
            .max()
    };
    let (family, columns) = (lineage(first), headings(first));
    css::anchored(first, &own, |css| {
        let peers = |e: &ElementRef<'_>| {
            lineage(*e) == family
                && (group.len() > 1 || headings(*e) == columns)
                && width(*e) == width(first)
        };
        matches(page, css).iter().all(peers)
    })
}

/// A list's selector with one class for its rows, if that finds the same ones on every page. Rows
/// that happen to be in one state share that state's class too.
pub(super) fn lasting_selector(pages: &[&Page], css: &str) -> String {
    let wanted: Vec<_> = pages.iter().map(|page| matches(page, css)).collect();
    let wider = || {
        let first = *wanted.iter().flatten().next()?;
        let classes = row_classes(css);
        let kind = (classes.len() > 1).then(|| kind_class(first, &classes))?;
        let own = css::with_classes(dom::tag(first), [kind]);
        // It is tied to its list, since other pages may use the class for other things.
        css::anchored(first, &own, |css| {
            let finds_them = |(page, rows): (&&Page, &Vec<_>)| matches(page, css) == *rows;
            css != own && !css.contains(":nth") && pages.iter().zip(&wanted).all(finds_them)
        })
    };
    wider().unwrap_or_else(|| css.to_owned())
}

/// The classes by which a list's selector knows its rows.
pub(super) fn row_classes(css: &str) -> Vec<&str> {
    let own = css
        .rsplit(' ')
        .next()
        .filter(|own| !own.contains([':', ')']));
    own.unwrap_or_default().split('.').skip(1).collect()
}

/// The class that says what a row is: one that its list, parts or links repeat, or else the first.
fn kind_class<'a>(row: ElementRef<'_>, classes: &[&'a str]) -> &'a str {
    let near = dom::ancestors(row)
        .take(1)
        .chain(row.descendent_elements().skip(1).take(40));
    let names: Vec<&str> = near
        .flat_map(|e| ["class", "id", "href"].map(|name| e.attr(name)))
        .flatten()
        .collect();
    // A badge may repeat the state's class exactly, where a list or a part builds on the kind's.
    let builds_on = |class: &str| {
        names
            .iter()
            .flat_map(|name| name.split(' '))
            .any(|name| name != class && name.trim_start_matches('/').starts_with(class))
    };
    classes
        .iter()
        .copied()
        .find(|class| builds_on(class))
        .unwrap_or(classes[0])
}

fn table_rows(table: ElementRef<'_>) -> Vec<ElementRef<'_>> {
    let rows = Table::of(table).map(|table| table.rows).unwrap_or_default();
    rows.iter().map(|line| line.row).collect()
}

fn in_headed_table(part: ElementRef<'_>) -> bool {
    matches!(dom::tag(part), "tbody" | "thead")
        && dom::ancestors(part).next().and_then(Table::of).is_some()
}

fn is_button(element: ElementRef<'_>) -> bool {
    dom::tag(element) == "button" || dom::is_button_link(element)
}

pub fn is_emphasis(element: ElementRef<'_>) -> bool {
    matches!(dom::tag(element), "mark" | "em" | "b" | "i" | "code")
}

const CANDIDATES: usize = 6;
/// Text past this length makes a row no more of a row.
const ROW_TEXT: usize = 300;
const TABLE_BONUS: f64 = 1.5;
const UNCHANGING: f64 = 0.3;
/// More than a page shows of teasers.
const MANY_CARDS: usize = 15;
