//! Where a detail page's own content is, and which parts of it are furniture.

use std::collections::{HashMap, HashSet};

use scraper::{ElementRef, Node};
use url::Url;

use super::{Page, busy, css, is_furniture, nested};
use crate::extract::{clutter, dom};
use crate::spec::{Extraction, Field, Format, Shape};
use crate::text::words::{mentions, squeeze};

/// A page of the kind being read, with the text that was on screen, if that is known.
pub struct Seen<'a> {
    pub page: &'a Page,
    pub shown: Option<&'a str>,
}

/// How to read pages of one kind. `elsewhere` holds the texts that pages of other kinds have too.
pub fn extraction(seen: &[Seen<'_>], elsewhere: &HashSet<String>) -> Extraction {
    let pages: Vec<&Page> = seen.iter().map(|seen| seen.page).collect();
    let mut constant: HashSet<String> = texts(pages[0].main()).collect();
    for page in &pages[1..] {
        let own: HashSet<String> = texts(page.main()).collect();
        constant.retain(|text| own.contains(text));
    }
    let distinct = pages
        .iter()
        .map(|page| dom::text(page.main()))
        .collect::<HashSet<_>>()
        .len();
    let subject = busy::subject(&pages);
    let only_prose = subject.is_some() || busy::is_crowded(pages[0]);
    let judge = Judge {
        only_prose,
        constant,
        own_links: own_links(&pages),
        elsewhere,
        compared: distinct > 1,
    };
    let at = place(&pages, &judge);
    let mut without: Vec<String> = Vec::new();
    for Seen { page, shown } in seen.iter().take(PAGES_READ) {
        let shown = shown.map(compact);
        let Some(main) = css::select(&page.dom, &at).into_iter().next() else {
            continue;
        };
        let mut spare = Vec::new();
        judge.find_spare(main, shown.as_deref(), &mut spare);
        // What is short is left out anyway.
        spare.retain(|element| !only_prose || clutter::has_prose(*element));
        for element in &spare {
            let covered = without
                .iter()
                .any(|css| css::select(&page.dom, css).contains(element));
            let only_spare = |css: &str| {
                let inside = |e: &ElementRef<'_>| dom::ancestors(*e).any(|a| a == main);
                let is_spare = |e: ElementRef<'_>| {
                    texts(e).next().is_none()
                        || std::iter::once(e)
                            .chain(dom::ancestors(e))
                            .any(|a| spare.contains(&a))
                };
                // A position would name something else on a page with other content.
                !css.contains(":nth")
                    && css::select(&page.dom, css)
                        .into_iter()
                        .filter(inside)
                        .all(is_spare)
            };
            if !covered && without.len() < MAX_WITHOUT {
                let own = Some(css::step(*element))
                    .filter(|own| own.contains(['.', '#']) || is_furniture(*element));
                let by_link = dom::tagged(*element, &["a"])
                    .find_map(|a| a.attr("href")?.split('?').next()?.rsplit_once('.'))
                    .filter(|_| leads_aside(*element));
                let own = own.or(by_link.map(|(_, ending)| {
                    format!("{}:has(> a[href*=\".{ending}\"])", dom::tag(*element))
                }));
                without.extend(own.and_then(|own| css::anchored(*element, &own, only_spare)));
            }
        }
    }
    let title = title(&pages, &at).map(|at| {
        (
            "title".to_owned(),
            Field {
                at,
                ..Field::default()
            },
        )
    });
    let mut how = Extraction {
        format: Format::Html,
        shape: Shape::Record,
        at,
        without,
        subject: subject.map(str::to_owned),
        only_prose,
        fields: title.into_iter().collect(),
        ..Extraction::default()
    };
    if only_prose {
        busy::add_header(&pages, &mut how);
    }
    nested::add_lists(&pages, &mut how);
    how
}

/// The pieces of text in an element.
pub fn texts(element: ElementRef<'_>) -> impl Iterator<Item = String> {
    fn gather(element: ElementRef<'_>, found: &mut Vec<String>) {
        if dom::unseen(element) {
            return;
        }
        if dom::tag(element) == "input" && matches!(element.attr("type"), None | Some("text")) {
            found.extend(
                element
                    .attr("value")
                    .filter(|value| !value.is_empty())
                    .map(squeeze),
            );
        }
        for child in element.children() {
            match (child.value(), ElementRef::wrap(child)) {
                (Node::Text(text), _) if text.contains(char::is_alphanumeric) => {
                    found.push(squeeze(text))
                }
                (_, Some(child)) => gather(child, found),
                _ => {}
            }
        }
    }
    let mut found = Vec::new();
    gather(element, &mut found);
    found.into_iter()
}

struct Judge<'a> {
    /// The texts that every page of this kind has.
    constant: HashSet<String>,
    own_links: HashSet<&'a str>,
    elsewhere: &'a HashSet<String>,
    /// Whether there were different pages to compare.
    compared: bool,
    only_prose: bool,
}

impl Judge<'_> {
    fn is_own(&self, text: &String) -> bool {
        !self.constant.contains(text) || (!self.compared && !self.elsewhere.contains(text))
    }

    /// The largest parts that say nothing about this record.
    fn find_spare<'a>(
        &self,
        within: ElementRef<'a>,
        shown: Option<&str>,
        spare: &mut Vec<ElementRef<'a>>,
    ) {
        for element in within
            .child_elements()
            .filter(|e| !dom::unseen(*e) && dom::tag(*e) != "nav")
        {
            let all: Vec<String> = texts(element).collect();
            if all.is_empty()
                || matches!(
                    dom::tag(element),
                    "label" | "th" | "dt" | "table" | "dl" | "h1"
                )
            {
                continue;
            }
            let fixed = !all
                .iter()
                .any(|text| self.is_own(text) && !is_edit_link(element, text))
                && !hrefs(element).any(|href| self.own_links.contains(href));
            let off_screen =
                shown.is_some_and(|shown| all.iter().all(|text| !shown.contains(&compact(text))));
            let shared = all.iter().all(|text| self.elsewhere.contains(text));
            let acts = dom::tagged(element, &["a", "button", "input", "select"])
                .next()
                .is_some();
            let marked_hidden = element
                .value()
                .classes()
                .any(|class| class.ends_with("hidden"));
            let furniture = is_furniture(element)
                && (fixed || marked_hidden || shared || is_all_links(element));
            let is_control = dom::tag(element) == "form" || element.attr("role") == Some("button");
            let is_block = !dom::inline(element);
            let is_named = element.value().classes().next().is_some();
            let is_aside = (is_block || is_named) && all.len() <= 6 && leads_aside(element);
            let is_for_print = off_screen
                && element
                    .value()
                    .classes()
                    .any(|class| class.contains("print"));
            if furniture
                || is_for_print
                || (fixed
                    && (off_screen
                        || (self.only_prose && self.compared)
                        || is_control
                        || is_aside
                        || (is_block && shared && acts && is_all_links(element))))
            {
                spare.push(element);
            } else {
                self.find_spare(element, shown, spare);
            }
        }
    }
}

/// The addresses on other sites that one record alone has, as a book has that of its ISBN. Those
/// that pass on the page's own address only share it.
fn own_links<'a>(pages: &[&'a Page]) -> HashSet<&'a str> {
    let mut holders: HashMap<&str, HashSet<&Url>> = HashMap::new();
    for page in pages {
        let host = page.url.host_str().unwrap_or_default();
        let leaves = |href: &&str| href.starts_with("http") && !href.contains(host);
        for href in hrefs(page.main()).filter(leaves) {
            holders.entry(href).or_default().insert(&page.url);
        }
    }
    let are_several = pages.iter().any(|page| page.url != pages[0].url);
    holders.retain(|_, pages| are_several && pages.len() == 1);
    holders.into_keys().collect()
}

fn hrefs(element: ElementRef<'_>) -> impl Iterator<Item = &str> {
    dom::tagged(element, &["a"]).filter_map(|a| a.attr("href"))
}

/// The innermost element that holds all that is the pages' own, and that each page has.
fn place(pages: &[&Page], judge: &Judge<'_>) -> String {
    let page = pages
        .iter()
        .max_by_key(|page| page.weight(page.main()))
        .unwrap_or(&pages[0]);
    let own = |page: &Page, element: ElementRef<'_>| -> usize {
        let content = element
            .descendent_elements()
            .filter(|e| page.in_content(*e));
        let leaves = content
            .flat_map(|e| e.children())
            .filter_map(|node| node.value().as_text());
        let values = dom::tagged(element, &["input"]).flat_map(texts);
        let all = leaves.map(|text| squeeze(text)).chain(values);
        all.filter(|text| text.contains(char::is_alphanumeric) && judge.is_own(text))
            .map(|text| text.len())
            .sum()
    };
    let holds_all = |css: &str| {
        pages.iter().take(PAGES_READ).all(|page| {
            let found = css::select(&page.dom, css);
            matches!(found.as_slice(), [only] if own(page, *only) == own(page, page.main()))
        })
    };
    let main = page.main();
    let marked = if main.attr("role") == Some("main") {
        "[role=main]"
    } else {
        dom::tag(main)
    };
    let is_first = page.is_panel() || css::select(&page.dom, marked).first() == Some(&main);
    let headed = if is_first { "" } else { ":has(h1)" };
    let (mut element, mut best) = (main, format!("{marked}{headed}"));
    let total = own(page, main);
    while let Some(child) = element
        .child_elements()
        .find(|child| total > 0 && own(page, *child) == total)
    {
        element = child;
        let lasting = css::lasting_signature(child);
        let step = match css::step(child) {
            step if !step.contains('#') && holds_all(&lasting) => lasting,
            step => step,
        };
        let is_container = matches!(dom::tag(child), "div" | "section" | "article" | "td");
        if is_container && (step.contains(['.', '#']) || step == "article") && holds_all(&step) {
            best = step;
        }
    }
    best
}

/// A selector for the heading that tells the pages apart.
fn title(pages: &[&Page], at: &str) -> Option<String> {
    let candidates = [
        format!("{at} h1"),
        "h1".to_owned(),
        format!("{at} h2"),
        "title".to_owned(),
    ];
    let titles = |css: &String| -> Option<HashSet<String>> {
        let first = |page: &&Page| {
            css::select(&page.dom, css)
                .into_iter()
                .next()
                .map(dom::text)
        };
        pages
            .iter()
            .map(|page| first(page).filter(|text| !text.is_empty()))
            .collect()
    };
    let differs = candidates
        .iter()
        .find(|css| titles(css).is_some_and(|titles| titles.len() > 1));
    differs
        .or_else(|| candidates.iter().find(|css| titles(css).is_some()))
        .cloned()
}

/// Whether an element's links only offer to log in, edit, skip ahead, or change the format.
fn leads_aside(element: ElementRef<'_>) -> bool {
    let mut targets = hrefs(element).peekable();
    let is_aside = |href: &str| {
        let path = href
            .split('?')
            .next()
            .unwrap_or_default()
            .replace(['_', '-'], "");
        href.starts_with('#')
            || mentions(&path, "login signin")
            || href.contains("=edit")
            || [".json", ".csv", ".rss", ".atom"]
                .iter()
                .any(|ending| path.ends_with(ending))
    };
    targets.peek().is_some() && targets.all(is_aside)
}

/// Whether an element is only a link that offers to edit, which some pages of a kind lack.
fn is_edit_link(element: ElementRef<'_>, text: &str) -> bool {
    dom::tagged(element, &["a"])
        .any(|a| a.attr("href").is_some_and(|href| href.contains("=edit")) && dom::text(a) == text)
}

fn is_all_links(element: ElementRef<'_>) -> bool {
    let linked: usize = dom::tagged(element, &["a", "button"])
        .map(|e| dom::text(e).len())
        .sum();
    linked * 2 >= dom::text(element).len()
}

/// Text without the spacing and case that styles change.
fn compact(text: &str) -> String {
    text.to_lowercase().split_whitespace().collect()
}

const PAGES_READ: usize = 4;
const MAX_WITHOUT: usize = 20;
