//! What a page's markup says of each of its links. It states facts only.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use ego_tree::NodeId;
use ego_tree::iter::Edge;
use scraper::{ElementRef, Html, Selector};
use url::Url;

use crate::extract::dom;
use crate::text::words::{mentions, squeeze};

#[derive(Debug)]
pub struct Link {
    pub url: Url,
    /// The words that it shows. Empty for an icon or a picture.
    pub text: String,
    /// Its text, or else its title or that of its icon.
    pub name: String,
    /// What tells its icon or picture from others.
    pub icon: String,
    /// Equal for the links at one place in each row of a list.
    pub column: u64,
    pub parent: NodeId,
    /// The nearest element that holds it and another link.
    pub group: NodeId,
    pub is_button: bool,
    /// It asks for confirmation, or is sent by another method than GET.
    pub is_marked_as_action: bool,
    pub is_tab: bool,
    pub is_current: bool,
    pub is_pager: bool,
    pub is_heading: bool,
    pub is_in_menu: bool,
    pub is_in_prose: bool,
    /// It is the first link of a table's row.
    pub opens_row: bool,
    /// It is all that a table's cell has.
    pub fills_cell: bool,
}

/// The links to other pages of the same origin, in order.
pub fn links(page: &Html, url: &Url) -> Vec<Link> {
    let (base, sizes) = (dom::base(page, url), Sizes::of(page));
    let anchors = dom::tagged(page.root_element(), &["a"]);
    let read = |a| {
        let target = address(a, &base).filter(|target| target.origin() == url.origin())?;
        Some(link(a, target, &sizes))
    };
    anchors.filter_map(read).take(MOST_LINKS).collect()
}

/// An address without its place in the page. A route in the fragment stays.
pub fn without_anchor(url: &Url) -> Url {
    let mut page = url.clone();
    page.set_fragment(
        url.fragment()
            .filter(|route| route.contains(['/', '!', '='])),
    );
    page
}

fn address(a: ElementRef<'_>, base: &Url) -> Option<Url> {
    Some(without_anchor(&dom::link(a.attr("href")?, base)?))
}

fn link(a: ElementRef<'_>, url: Url, sizes: &Sizes) -> Link {
    let around: Vec<ElementRef<'_>> = dom::ancestors(a).collect();
    let parent = around.first().copied().unwrap_or(a);
    let near = |count| std::iter::once(a).chain(around.iter().copied().take(count));
    let text = Some(dom::text(a)).filter(|text| text.contains(char::is_alphanumeric));
    let text = text.unwrap_or_default();
    let inner = || a.descendent_elements().take(MOST_INNER);
    let titles = inner().flat_map(|e| ["aria-label", "title", "alt"].map(|name| e.attr(name)));
    let title = titles.flatten().map(squeeze).find(|t| !t.is_empty());
    let picture = inner().find_map(|e| e.attr("src"));
    let row = around.iter().find(|e| dom::tag(**e) == "tr");
    let first_of = |row: &ElementRef<'_>| {
        let mut links = dom::tagged(*row, &["a"]);
        links
            .find(|a| a.text().any(|text| text.contains(char::is_alphanumeric)))
            .map(|a| a.id())
    };
    let group = around.iter().find(|e| sizes.links(**e) > 1);
    Link {
        url,
        name: Some(text.clone())
            .filter(|t| !t.is_empty())
            .or(title)
            .unwrap_or_default(),
        icon: picture.unwrap_or_default().to_owned(),
        column: column(a, &around),
        parent: parent.id(),
        group: group.unwrap_or(&parent).id(),
        is_button: is_called(a, "btn button") || a.attr("role") == Some("button"),
        is_marked_as_action: ACTING.matches(&a),
        is_tab: near(1).any(|e| e.attr("role") == Some("tab"))
            || near(3).any(|e| e.attr("role") == Some("tablist") || is_called(e, "tabs tabbar")),
        is_current: near(1)
            .any(|e| e.attr("aria-current").is_some() || is_called(e, "active selected current")),
        is_pager: a.attr("rel").is_some_and(|rel| mentions(rel, "next prev"))
            || near(3).any(|e| is_called(e, "pagination pager paginator")),
        is_heading: near(2).any(is_heading) || inner().any(is_heading),
        is_in_menu: is_in_menu(&around, sizes),
        is_in_prose: is_in_prose(a, &around),
        fills_cell: dom::tag(parent) == "td" && sizes.links(parent) == 1,
        opens_row: row.and_then(first_of) == Some(a.id()),
        text,
    }
}

fn column(a: ElementRef<'_>, around: &[ElementRef<'_>]) -> u64 {
    let mut hasher = DefaultHasher::new();
    let class = a.attr("class").unwrap_or_default();
    class.split_whitespace().next().hash(&mut hasher);
    for element in around {
        dom::tag(*element).hash(&mut hasher);
        if dom::tag(*element) == "td" {
            let before = element.prev_siblings().take(MOST_CELLS);
            before
                .filter_map(ElementRef::wrap)
                .count()
                .hash(&mut hasher);
        }
    }
    hasher.finish()
}

fn is_heading(element: ElementRef<'_>) -> bool {
    matches!(
        dom::tag(element),
        "h1" | "h2" | "h3" | "h4" | "h5" | "h6" | "th" | "dt" | "caption"
    )
}

/// Whether it is in one of the site's menus. A menu within the content is of things to do with it.
fn is_in_menu(around: &[ElementRef<'_>], sizes: &Sizes) -> bool {
    let is_content = |e: &ElementRef<'_>| {
        matches!(dom::tag(*e), "main" | "article") || e.attr("role") == Some("main")
    };
    let in_content = around.iter().any(is_content);
    around.iter().any(|element| {
        let role = element.attr("role").unwrap_or_default();
        let navigates = dom::tag(*element) == "nav" || role == "navigation";
        let is_landmark = matches!(dom::tag(*element), "aside" | "header" | "footer")
            || matches!(role, "banner" | "menubar" | "contentinfo");
        // A wrapper with a class such as "has-sidebar" holds the content too.
        let is_named = |names| is_called(*element, names) && sizes.is_part(*element);
        let drops = is_called(*element, "dropdown context action actions");
        navigates
            || is_named("breadcrumb breadcrumbs toc")
            || (!in_content && (is_landmark || (is_named(MENU_NAMES) && !drops)))
    })
}

/// Whether it is some words of a sentence, other than one that asks or warns.
fn is_in_prose(a: ElementRef<'_>, around: &[ElementRef<'_>]) -> bool {
    let before = a.prev_siblings().take(NEIGHBOURS);
    let beside = before.chain(a.next_siblings().take(NEIGHBOURS));
    let texts = beside.filter_map(|node| node.value().as_text());
    let letters: usize = texts
        .map(|t| t.chars().filter(|c| c.is_alphabetic()).count())
        .sum();
    let is_notice = |e: &ElementRef<'_>| {
        e.attr("role") == Some("alert") || is_called(*e, "alert notice flash toast banner")
    };
    letters >= SENTENCE && !around.iter().take(3).any(is_notice)
}

fn is_called(element: ElementRef<'_>, names: &str) -> bool {
    let own = ["class", "id"]
        .into_iter()
        .filter_map(|key| element.attr(key));
    let mut words = own.flat_map(|text| text.split(|c: char| !c.is_ascii_alphabetic()));
    words.any(|word| names.split(' ').any(|name| name.eq_ignore_ascii_case(word)))
}

/// How much text, and how many links, each element holds.
struct Sizes {
    each: HashMap<NodeId, (usize, usize)>,
    whole: usize,
}

impl Sizes {
    fn of(page: &Html) -> Self {
        let (mut each, mut open) = (HashMap::new(), Vec::new());
        let (mut text, mut links) = (0, 0);
        for edge in page.tree.root().traverse() {
            match edge {
                Edge::Open(node) => {
                    open.push((text, links));
                    let parent = node.parent().and_then(ElementRef::wrap).map(dom::tag);
                    let is_code = matches!(parent, Some("script" | "style"));
                    let own = node.value().as_text().filter(|_| !is_code);
                    text += own.map_or(0, |own| own.trim().len());
                    links += usize::from(ElementRef::wrap(node).map(dom::tag) == Some("a"));
                }
                Edge::Close(node) => {
                    let before = open.pop().unwrap_or_default();
                    if links > before.1 {
                        each.insert(node.id(), (text - before.0, links - before.1));
                    }
                }
            }
        }
        Self { each, whole: text }
    }

    fn links(&self, element: ElementRef<'_>) -> usize {
        self.each.get(&element.id()).map_or(0, |size| size.1)
    }

    fn is_part(&self, element: ElementRef<'_>) -> bool {
        let text = self.each.get(&element.id()).map_or(0, |size| size.0);
        !matches!(dom::tag(element), "html" | "body") && text * 10 < self.whole * 8
    }
}

static ACTING: LazyLock<Selector> = LazyLock::new(|| {
    let css = "[data-method]:not([data-method=\"get\" i]), [data-turbo-method], [data-confirm], \
        [data-turbo-confirm], [onclick*=\"confirm\"], [hx-post], [hx-delete], [hx-put], [hx-confirm]";
    Selector::parse(css).expect("a valid selector")
});

const MENU_NAMES: &str = "nav navbar navigation menu menubar mainmenu sidebar topbar footer";
const MOST_LINKS: usize = 5_000;
const MOST_INNER: usize = 12;
const MOST_CELLS: usize = 400;
const NEIGHBOURS: usize = 6;
/// This many letters around a link make a sentence of it.
const SENTENCE: usize = 30;
