//! Writing short selectors that do not depend on generated names or on an element's state.

use std::cell::RefCell;
use std::collections::HashMap;

use scraper::{ElementRef, Html, Selector};

use crate::extract::dom;
use crate::text::words::{listed, words};

/// An element's tag and lasting classes.
pub fn signature(element: ElementRef<'_>) -> String {
    with_classes(dom::tag(element), classes(element))
}

/// An element's tag and first class. A second class often says what state it is in.
pub fn lasting_signature(element: ElementRef<'_>) -> String {
    with_classes(dom::tag(element), classes(element).into_iter().take(1))
}

pub fn with_classes<'a>(tag: &str, classes: impl IntoIterator<Item = &'a str>) -> String {
    let tag = if is_identifier(tag) { tag } else { "*" };
    classes
        .into_iter()
        .take(2)
        .fold(tag.to_owned(), |css, class| format!("{css}.{class}"))
}

/// The classes that are likely to stay, with those that only set a style last.
pub fn classes(element: ElementRef<'_>) -> Vec<&str> {
    let all = element
        .attr("class")
        .unwrap_or_default()
        .split_ascii_whitespace();
    let mut lasting: Vec<(bool, &str)> = all
        .filter_map(|class| Some((judged(class)?, class)))
        .collect();
    lasting.sort_by_key(|(is_style, _)| *is_style);
    let meaningful = lasting.iter().filter(|(is_style, _)| !is_style).count();
    lasting
        .into_iter()
        .take(meaningful.max(1))
        .map(|(_, class)| class)
        .collect()
}

/// The attribute by which a site's own tests or structured data name an element, and that name.
pub fn hook(element: ElementRef<'_>) -> Option<(&'static str, &str)> {
    let mut hooks = HOOKS.into_iter();
    hooks.find_map(|name| Some((name, element.attr(name).filter(|own| lasts(own))?)))
}

/// Whether a lasting class only sets a style. Remembered, since a site repeats few classes often.
fn judged(class: &str) -> Option<bool> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Option<bool>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        known.get(class).copied().unwrap_or_else(|| {
            let verdict = lasts(class).then(|| is_style(class));
            known.extend((known.len() < MAX_REMEMBERED).then(|| (class.to_owned(), verdict)));
            verdict
        })
    })
}

/// A selector that ends in `own`, and starts at as near an ancestor of `element` as `fits` allows.
pub fn anchored(
    element: ElementRef<'_>,
    own: &str,
    mut fits: impl FnMut(&str) -> bool,
) -> Option<String> {
    let mut css = own.to_owned();
    let mut exact = format!(
        "{own}{}",
        if own.contains('#') {
            String::new()
        } else {
            position(element)
        }
    );
    let mut fallbacks = Vec::new();
    let mut loose = own.to_owned();
    // A bare tag says too little to last, even where it happens to fit.
    if own.contains(['.', '#']) && fits(&css) {
        return Some(css);
    }
    for parent in dom::ancestors(element).take(8) {
        let step = step(parent);
        let distant = format!("{step} {own}");
        fallbacks.extend([
            format!("{step}{} > {loose}", position(parent)),
            format!("{step} > {exact}"),
        ]);
        loose = format!("{step}{} > {loose}", position(parent));
        exact = format!("{step}{} > {exact}", position(parent));
        css = format!("{step} > {css}");
        let named = step.contains(['.', '#']) || listed("main article body", &step);
        if named && css.matches('>').count() > 1 && fits(&distant) {
            return Some(distant);
        }
        if (named || css.contains(['.', '#'])) && fits(&css) {
            return Some(css);
        }
    }
    std::iter::once(css).chain(fallbacks).find(|css| fits(css))
}

/// The best short description of one element: its id, or else its signature.
pub fn step(element: ElementRef<'_>) -> String {
    match element
        .attr("id")
        .filter(|id| lasts(id) && !id.contains(|c: char| c.is_ascii_digit()))
    {
        Some(id) if !matches!(dom::tag(element), "body" | "html") => format!("#{id}"),
        _ if matches!(dom::tag(element), "body" | "html") => dom::tag(element).to_owned(),
        _ => signature(element),
    }
}

pub fn position(element: ElementRef<'_>) -> String {
    let earlier = element.prev_siblings().filter_map(ElementRef::wrap);
    format!(
        ":nth-of-type({})",
        1 + earlier
            .filter(|e| dom::tag(*e) == dom::tag(element))
            .count()
    )
}

pub fn select<'a>(document: &'a Html, css: &str) -> Vec<ElementRef<'a>> {
    Selector::parse(css).map_or(Vec::new(), |selector| document.select(&selector).collect())
}

/// Whether a class only sets how an element looks.
pub fn is_style(class: &str) -> bool {
    let words = words(class);
    words
        .first()
        .is_some_and(|word| listed(STYLE_PREFIXES, word))
        || words.iter().all(|word| listed(STYLE_WORDS, word))
}

fn lasts(name: &str) -> bool {
    let digits = name.chars().filter(char::is_ascii_digit).count();
    let generated = [
        "css-", "sc-", "jsx-", "jss", "svelte-", "ng-", "emotion-", "_",
    ]
    .iter()
    .any(|p| name.starts_with(p))
        || digits > 1
        || name.split(['-', '_']).any(is_hash);
    let last = words(name).pop().unwrap_or_default();
    let stateful = listed(STATES, last.trim_end_matches(|c: char| c.is_ascii_digit()))
        || ["is-", "has-", "tag-", "category-", "status-"]
            .iter()
            .any(|p| name.starts_with(p));
    is_identifier(name) && !generated && !stateful
}

/// Whether a part of a name mixes cases and digits as no word does.
fn is_hash(part: &str) -> bool {
    let capitals = part.chars().filter(char::is_ascii_uppercase).count();
    let inner_digit = part
        .trim_end_matches(|c: char| c.is_ascii_digit())
        .contains(|c: char| c.is_ascii_digit());
    part.len() >= 5
        && (inner_digit || (capitals >= 2 && capitals * 3 >= part.len() && capitals < part.len()))
}

fn is_identifier(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_')
}

const HOOKS: [&str; 7] = [
    "itemprop",
    "data-automation",
    "data-testid",
    "data-test",
    "data-qa",
    "data-cy",
    "data-component-type",
];
const MAX_REMEMBERED: usize = 20_000;
const STATES: &str = "active selected current open closed odd even first last disabled expanded \
    collapsed checked focus hover row1 row2 alt read unread new positive negative";
const STYLE_PREFIXES: &str = "tw gt d m mt mb ml mr ms me mx my p pt pb pl pr ps pe px py w h bg \
    border rounded shadow font fw fs gap justify items align float pull fa";
const STYLE_WORDS: &str = "ui flex grid block inline text small large mini tiny big bold muted grey \
    gray black white red green blue yellow orange purple primary secondary success danger warning \
    light dark left right center top bottom basic sm md lg xl xs col clearfix truncate nowrap \
    relative absolute compact fluid attached";
