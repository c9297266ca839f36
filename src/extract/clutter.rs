//! The parts of a busy page that a reader did not come for: menus, teasers, captions and prompts.

use std::collections::HashMap;

use ego_tree::NodeId;
use scraper::ElementRef;

use super::dom;
use crate::text::words::listed;

/// The bytes of an element's text.
#[derive(Clone, Copy, Default)]
struct Measure {
    all: usize,
    linked: usize,
    /// In paragraphs, headings, items and cells.
    written: usize,
    /// In runs and lists that are long enough to be read.
    prose: usize,
    /// Nothing in it is measured apart.
    is_whole: bool,
}

/// The elements to leave out of `main`, beside those that `skips` does. None if it has no prose.
pub fn within(main: ElementRef<'_>, skips: &dyn Fn(ElementRef<'_>) -> bool) -> Vec<NodeId> {
    let is_in_view = |title: &ElementRef<'_>| {
        !dom::ancestors(*title)
            .take_while(|e| *e != main)
            .any(is_aside)
    };
    let mut page = Sifting {
        skips,
        title: dom::tagged(main, &["h1"])
            .take(MOST_TITLES)
            .find(is_in_view)
            .map(|title| title.id()),
        measures: HashMap::new(),
        clutter: Vec::new(),
    };
    if page.measure(main).prose > 0 {
        page.sift(main);
    }
    page.clutter
}

/// Whether an element has a run of text that is long enough to be read.
pub fn has_prose(element: ElementRef<'_>) -> bool {
    let mut page = Sifting {
        skips: &dom::unseen,
        title: None,
        measures: HashMap::new(),
        clutter: Vec::new(),
    };
    page.measure(element).prose > 0
}

struct Sifting<'a> {
    skips: &'a dyn Fn(ElementRef<'_>) -> bool,
    title: Option<NodeId>,
    measures: HashMap<NodeId, Measure>,
    clutter: Vec<NodeId>,
}

impl Sifting<'_> {
    fn measure(&mut self, element: ElementRef<'_>) -> Measure {
        let texts = element.children().filter_map(|node| node.value().as_text());
        let all = texts
            .flat_map(|text| text.split_whitespace())
            .map(|word| word.len() + 1)
            .sum();
        let (mut own, mut run) = (
            Measure {
                all,
                ..Measure::default()
            },
            all,
        );
        for child in element.child_elements() {
            if (self.skips)(child) || is_aside(child) {
                self.clutter.extend(is_aside(child).then(|| child.id()));
                continue;
            }
            let part = self.measure(child);
            own.all += part.all;
            own.linked += part.linked;
            own.written += part.written;
            own.prose += part.prose;
            run += if dom::inline(child) && part.prose == 0 {
                part.all - part.linked
            } else {
                0
            };
        }
        let tag = dom::tag(element);
        if tag == "a" && element.attr("href").is_some() {
            (own.linked, own.prose, run) = (own.all, 0, 0);
        }
        if listed(WRITTEN, tag) {
            own.written = own.all;
        }
        let is_list = listed("ul ol dl table", tag) && own.prose == 0 && own.all >= PROSE;
        own.is_whole = (run >= PROSE && !own.is_links()) || (is_list && own.linked * 3 < own.all);
        if own.is_whole {
            own.prose = own.all;
        }
        self.measures.insert(element.id(), own);
        own
    }

    fn sift<'e>(&mut self, element: ElementRef<'e>) {
        let measured = |child: ElementRef<'e>| Some((child, *self.measures.get(&child.id())?));
        let children: Vec<_> = element.child_elements().filter_map(measured).collect();
        let is_whole = self.measures[&element.id()].is_whole;
        let is_among_prose = children
            .iter()
            .any(|(_, own)| own.prose > 0 && own.prose * 5 >= own.all * 4);
        let last = children.iter().rposition(|(_, own)| own.prose > 0);
        for (at, (child, own)) in children.into_iter().enumerate() {
            let is_wanted = if is_whole {
                dom::inline(child) || !own.is_links() || dom::tag(child) == "li"
            } else if own.prose > 0 {
                self.sift(child);
                true
            } else {
                // A heading after the last paragraph, or over teasers, is that of something that was left out.
                let has = |tags| dom::tagged(child, tags).next().is_some();
                let lost_its_links = dom::tag(child) == "div" && own.linked == 0 && has(&["a"]);
                let heads_nothing = (Some(at) > last || lost_its_links) && has(&["h2", "h3", "h4"]);
                let is_written = is_among_prose && own.written == own.all && !heads_nothing;
                let is_header = own.all < HEADER
                    && child
                        .descendent_elements()
                        .any(|e| Some(e.id()) == self.title);
                // A sentence may be mostly names, each of them a link.
                let is_sentence = dom::tag(child) == "p" && own.all > own.linked + FEW_WORDS;
                (is_written || is_header) && (is_sentence || !own.is_links())
            };
            self.clutter.extend((!is_wanted).then(|| child.id()));
        }
    }
}

impl Measure {
    fn is_links(&self) -> bool {
        self.linked * 2 > self.all
    }
}

fn is_aside(element: ElementRef<'_>) -> bool {
    let is_unshown = |class: &str| {
        class.contains("popover")
            || class == "modal"
            || (listed("hide hidden", class) && !dom::is_shown_when_wide(element))
    };
    let is_prompt = |class: &str| {
        listed("sr-only visually-hidden screen-reader-text", class)
            || class
                .rsplit(['-', '_'])
                .next()
                .is_some_and(|last| listed("social share sharing", last))
    };
    let is_brief = || dom::tagged(element, &["h1", "p"]).next().is_none();
    listed(
        "aside footer img video audio figcaption label",
        dom::tag(element),
    ) || element.attr("role") == Some("button")
        || element.value().classes().any(is_unshown)
        || (element.value().classes().any(is_prompt) && is_brief())
        || dom::is_button_link(element)
        || is_jump(element)
}

/// Whether a link only moves about its own page, and is no part of a sentence or a heading.
fn is_jump(element: ElementRef<'_>) -> bool {
    let stays = match element.attr("href") {
        Some(href) => href.starts_with('#') || href.starts_with("javascript:"),
        None => element.attr("onclick").is_some(),
    };
    let stands_alone = |block: ElementRef<'_>| {
        listed("div section header", dom::tag(block)) && !is_in_a_sentence(block)
    };
    dom::tag(element) == "a"
        && stays
        && dom::ancestors(element)
            .find(|e| !dom::inline(*e))
            .is_some_and(stands_alone)
}

fn is_in_a_sentence(block: ElementRef<'_>) -> bool {
    let runs = block
        .children()
        .take(FEW_WORDS)
        .filter_map(|node| node.value().as_text());
    runs.map(|run| run.trim().len()).sum::<usize>() >= PROSE
}

const MOST_TITLES: usize = 8;
const WRITTEN: &str = "p h2 h3 h4 h5 h6 li dl table pre blockquote";
/// The fewest bytes that are read, and not only glanced at.
const PROSE: usize = 80;
const FEW_WORDS: usize = 15;
/// The most bytes of the block that a title shares with its byline.
const HEADER: usize = 400;
