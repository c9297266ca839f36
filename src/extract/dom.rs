//! Parsing HTML within limits, and reading its text as a person would see it.

use ego_tree::iter::Edge;
use html5ever::tendril::TendrilSink;
use scraper::{ElementRef, Html, HtmlTreeSink, Node, Selector};
use url::Url;

use crate::outcome::failure::{Code, Failure};
use crate::text::words::{listed, squeeze};

/// Deeper pages are refused: the parser's time grows with the square of the depth.
pub const MAX_DEPTH: usize = 256;

pub fn parse(text: &str) -> Result<Html, Failure> {
    let sink = HtmlTreeSink::new(Html::new_document());
    let mut parser = html5ever::parse_document(sink, html5ever::ParseOpts::default());
    let start = text.trim_start().get(..4).map(str::to_ascii_lowercase);
    if matches!(start.as_deref(), Some("<tr>" | "<tr " | "<tbo")) {
        // Outside a table, the parser would drop a fragment's row and cell tags.
        parser.process("<table>".into());
    }
    let mut rest = text;
    while !rest.is_empty() {
        let (chunk, later) = rest.split_at(rest.ceil_char_boundary(CHUNK));
        parser.process(chunk.into());
        rest = later;
        let so_far = parser.tokenizer.sink.sink.0.borrow();
        let newest = so_far.tree.nodes().next_back();
        if newest.is_some_and(|node| node.ancestors().count() > MAX_DEPTH) {
            return Err(too_deep());
        }
    }
    let document = parser.finish();
    let mut depth = 0;
    for edge in document.tree.root().traverse() {
        match edge {
            Edge::Open(_) if depth > MAX_DEPTH => return Err(too_deep()),
            Edge::Open(_) => depth += 1,
            Edge::Close(_) => depth -= 1,
        }
    }
    Ok(document)
}

/// A selector from a spec.
pub fn selector(css: &str) -> Result<Selector, Failure> {
    Selector::parse(css).map_err(|_| {
        let message = format!("The spec's selector {css:?} is not valid CSS.");
        Failure::new(Code::Drifted, message, "Correct it in the spec.")
    })
}

/// The elements with one of these tags, from `root` down.
pub fn tagged<'a>(
    root: ElementRef<'a>,
    tags: &'a [&'a str],
) -> impl Iterator<Item = ElementRef<'a>> + 'a {
    root.descendent_elements()
        .filter(|e| tags.contains(&tag(*e)))
}

pub fn tag(element: ElementRef<'_>) -> &str {
    element.value().name()
}

pub fn ancestors(element: ElementRef<'_>) -> impl Iterator<Item = ElementRef<'_>> {
    element.ancestors().filter_map(ElementRef::wrap)
}

/// The URL that a page's relative links start from.
pub fn base(document: &Html, url: &Url) -> Url {
    let head = document.root_element().child_elements().next();
    let base = head.and_then(|head| tagged(head, &["base"]).find_map(|e| e.attr("href")));
    base.and_then(|href| url.join(href).ok())
        .unwrap_or_else(|| url.clone())
}

/// An `href` as a web address, unless it leads nowhere.
pub fn link(href: &str, base: &Url) -> Option<Url> {
    let href = href.trim();
    let stays = href.is_empty() || (href.starts_with('#') && !href.contains('/'));
    let url = base.join(href).ok().filter(|_| !stays)?;
    matches!(url.scheme(), "http" | "https").then_some(url)
}

/// An element's text on one line.
pub fn text(element: ElementRef<'_>) -> String {
    let mut text = String::new();
    gather(element, &mut text);
    squeeze(&text)
}

/// Whether an element's content is never shown, as far as the markup tells.
pub fn unseen(element: ElementRef<'_>) -> bool {
    SILENT.contains(&tag(element)) || is_hidden(element)
}

/// Whether an element adds nothing to the text around it.
pub fn is_silent(element: ElementRef<'_>) -> bool {
    unseen(element) || tag(element) == "select" || is_anchor_mark(element)
}

/// Whether an element's own attributes hide it.
pub fn is_hidden(element: ElementRef<'_>) -> bool {
    let hiding = |(name, value): (&str, &str)| match name {
        // A script shows the tab that a person picks.
        "hidden" => element.attr("role") != Some("tabpanel"),
        "style" => value.replace(' ', "").contains("display:none"),
        _ => false,
    };
    element.value().attrs().any(hiding)
}

/// Whether an element that a class hides has another, such as `md:block`, that shows it again.
pub fn is_shown_when_wide(element: ElementRef<'_>) -> bool {
    let mut ends = element
        .value()
        .classes()
        .filter_map(|class| class.rsplit_once(':'));
    ends.any(|(_, display)| listed("block flex grid inline inline-block inline-flex", display))
}

/// Whether a link is drawn as a button.
pub fn is_button_link(element: ElementRef<'_>) -> bool {
    let mut classes = element.value().classes();
    tag(element) == "a" && classes.any(|class| matches!(class, "btn" | "button"))
}

/// Whether an element runs on in its line, instead of starting a block.
pub fn inline(element: ElementRef<'_>) -> bool {
    INLINE.contains(&tag(element))
}

/// Whether only styles put a gap between an element's first word and the element before it.
pub fn stands_apart(element: ElementRef<'_>) -> bool {
    let is_unit = |e: ElementRef<'_>| tag(e) == "a" || e.attr("class").is_some();
    let Some(before) = element
        .prev_sibling()
        .and_then(ElementRef::wrap)
        .filter(|e| is_unit(*e) && is_unit(element))
    else {
        return false;
    };
    let is_word = |c: char| c.is_ascii_alphanumeric();
    element
        .text()
        .next()
        .is_some_and(|text| text.starts_with(is_word))
        && before
            .text()
            .last()
            .is_some_and(|text| text.ends_with(is_word))
}

/// Whether an element is the sign by which a heading links to itself.
pub fn is_anchor_mark(element: ElementRef<'_>) -> bool {
    tag(element) == "a"
        && element
            .attr("href")
            .is_some_and(|href| href.starts_with('#'))
        && element
            .text()
            .all(|text| matches!(text.trim(), "¶" | "#" | "§" | "🔗"))
}

fn gather(element: ElementRef<'_>, text: &mut String) {
    for child in element.children() {
        match (child.value(), ElementRef::wrap(child)) {
            (Node::Text(words), _) => text.push_str(words),
            (_, Some(child)) if is_silent(child) => {}
            (_, Some(child)) if inline(child) => {
                text.extend(stands_apart(child).then_some(' '));
                gather(child, text);
            }
            (_, Some(child)) => {
                text.push(' ');
                gather(child, text);
                text.push(' ');
            }
            _ => {}
        }
    }
}

fn too_deep() -> Failure {
    Failure::new(
        Code::TooLarge,
        format!("The page nests its elements more than {MAX_DEPTH} deep."),
        "Open it in a browser instead.",
    )
}

const CHUNK: usize = 8192;
const SILENT: [&str; 10] = [
    "script", "style", "template", "noscript", "svg", "head", "iframe", "object", "canvas",
    "datalist",
];
const INLINE: [&str; 25] = [
    "a", "abbr", "b", "bdi", "bdo", "cite", "code", "data", "del", "em", "font", "i", "ins", "kbd",
    "mark", "q", "s", "small", "span", "strike", "strong", "sub", "sup", "u", "wbr",
];
