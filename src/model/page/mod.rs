//! What wma sees in an HTML page: its content, its lists, and the requests that it offers.

pub mod busy;
mod captions;
pub mod cards;
pub mod css;
mod groups;
pub mod lists;
mod marks;
pub mod nested;
pub mod offers;
pub mod record;
mod spot;
mod values;

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;
use scraper::{ElementRef, Html, Node};
use url::Url;

use crate::extract::dom;
use crate::text::words::{listed, words};
use lists::List;

pub struct Page {
    pub dom: Html,
    pub url: Url,
    pub base: Url,
    /// The element that stands in for the main content.
    panel: Option<NodeId>,
    /// The length of the text in each element of the content. Menus and footers are absent.
    weights: HashMap<NodeId, usize>,
    /// The kinds of element that the content is made of.
    features: HashSet<String>,
    /// The names of the fields that its own GET forms show.
    controls: HashSet<String>,
    /// Its repeated structures, the likeliest first.
    pub lists: Vec<List>,
    /// The JSON pointer to it, when a JSON answer wrapped it.
    pub wrapped_at: Option<String>,
}

impl Page {
    pub fn new(dom: Html, url: Url) -> Self {
        Self::within(dom, url, None)
    }

    /// A page on which something was typed. If that opened a panel of results over the page, the
    /// panel is its content.
    pub fn after_typing(dom: Html, url: Url, before: &Html) -> Self {
        let page = Self::new(dom, url);
        let link =
            |a: ElementRef<'_>| (a.attr("href").unwrap_or_default().to_owned(), dom::text(a));
        let old: HashSet<_> = dom::tagged(before.root_element(), &["a"])
            .map(link)
            .collect();
        let new = dom::tagged(page.dom.root_element(), &["a"]).filter(|a| !old.contains(&link(*a)));
        let new: Vec<ElementRef<'_>> = new.collect();
        if new.is_empty() || new.iter().any(|a| page.in_content(*a)) {
            return page;
        }
        let holds_all =
            |e: &ElementRef<'_>| new.iter().all(|a| dom::ancestors(*a).any(|own| own == *e));
        let panel = dom::ancestors(new[0])
            .find(holds_all)
            .map(|panel| panel.id());
        Self::within(page.dom, page.url, panel)
    }

    fn within(dom: Html, url: Url, panel: Option<NodeId>) -> Self {
        let mut page = Self {
            panel,
            base: dom::base(&dom, &url),
            dom,
            url,
            weights: HashMap::new(),
            features: HashSet::new(),
            controls: HashSet::new(),
            lists: Vec::new(),
            wrapped_at: None,
        };
        let mut weights = HashMap::new();
        weigh(page.main(), &mut weights);
        page.weights = weights;
        page.features = page.content().map(css::signature).collect();
        page.controls = offers::shown_fields(&page);
        page.lists = lists::find(&page);
        page
    }

    /// The element that holds the page's own content.
    pub fn main(&self) -> ElementRef<'_> {
        if let Some(panel) = self
            .panel
            .and_then(|id| ElementRef::wrap(self.dom.tree.get(id)?))
        {
            return panel;
        }
        let root = self.dom.root_element();
        let marked = |e: &ElementRef<'_>| dom::tag(*e) == "main" || e.attr("role") == Some("main");
        let mut all = root
            .descendent_elements()
            .filter(|e| marked(e) && !dom::unseen(*e));
        // A menu may be marked as the main content too.
        let is_headed = |e: &ElementRef<'_>| dom::tagged(*e, &["h1"]).next().is_some();
        let first = all.next();
        let main = first.into_iter().chain(all).find(is_headed).or(first);
        main.or_else(|| dom::tagged(root, &["body"]).next())
            .unwrap_or(root)
    }

    pub fn is_panel(&self) -> bool {
        self.panel.is_some()
    }

    /// The elements of the content, in order.
    pub fn content(&self) -> impl Iterator<Item = ElementRef<'_>> {
        self.main()
            .descendent_elements()
            .filter(|e| self.in_content(*e))
    }

    pub fn in_content(&self, element: ElementRef<'_>) -> bool {
        self.weights.contains_key(&element.id())
    }

    /// How much of the content's text an element holds.
    pub fn weight(&self, element: ElementRef<'_>) -> usize {
        self.weights.get(&element.id()).copied().unwrap_or(0)
    }

    /// The list that makes up most of the content, if one does.
    pub fn main_list(&self) -> Option<&List> {
        self.lists
            .first()
            .filter(|list| list.share >= lists::MAIN_SHARE)
    }

    /// Whether two pages look like the output of one template.
    pub fn resembles(&self, other: &Self) -> bool {
        if self.panel.is_some() || other.panel.is_some() {
            return self.panel.is_some() == other.panel.is_some();
        }
        if !self.asks_as(other) {
            return false;
        }
        let shared = self.features.intersection(&other.features).count();
        let overlap = shared as f64 / self.features.union(&other.features).count().max(1) as f64;
        let holds = |page: &Self, list: &List| !lists::matches(page, &list.css).is_empty();
        match (self.main_list(), other.main_list()) {
            (None, None) => overlap >= 0.45,
            (Some(a), Some(b)) => (holds(other, a) || holds(self, b)) && overlap >= 0.3,
            (Some(list), None) => overlap >= if holds(other, list) { 0.45 } else { 0.65 },
            (None, Some(_)) => other.resembles(self),
        }
    }

    /// Whether two pages have much the same search and filter fields.
    fn asks_as(&self, other: &Self) -> bool {
        self.controls.intersection(&other.controls).count() * 2
            >= self.controls.union(&other.controls).count()
    }

    /// Whether this could be another page with its rows taken away.
    pub fn is_emptied(&self, full: &Self) -> bool {
        let shared = self.features.intersection(&full.features).count();
        self.main_list().is_none()
            && full.main_list().is_some()
            && shared * 3 >= self.features.len() * 2
            && (self.controls.is_empty() || self.asks_as(full))
    }

    /// The headings of the table that the page is mostly made of.
    pub fn columns(&self) -> &[String] {
        self.main_list().map_or(&[], |list| &list.columns)
    }
}

/// Whether an element is there to get around the site, rather than to say something.
pub fn is_furniture(element: ElementRef<'_>) -> bool {
    let in_article =
        || dom::ancestors(element).any(|e| matches!(dom::tag(e), "main" | "article" | "li"));
    let holds_content = || {
        dom::tagged(element, &["h1", "main", "article", "thead"])
            .next()
            .is_some()
    };
    match dom::tag(element) {
        "html" | "body" | "main" | "thead" | "tbody" | "tr" | "td" | "th" => {
            return false;
        }
        "table" => {
            return element.attr("id") == Some("header") || element.attr("class") == Some("tabs");
        }
        "nav" | "select" | "dialog" | "menu" => return true,
        "header" | "footer" if !in_article() => return true,
        "aside" if !holds_content() => return true,
        _ => {}
    }
    if element
        .attr("role")
        .is_some_and(|role| listed(FURNITURE_ROLES, role))
    {
        return true;
    }
    let mut names = element.value().classes().chain(element.attr("id"));
    let names_furniture = |name: &str| {
        let words = words(name);
        let modifies = words
            .first()
            .is_some_and(|word| listed("has with no is", word))
            || words.iter().any(|word| word == "overflow");
        let in_row = words.len() > 1
            && words.last().is_some_and(|w| w == "footer")
            && words[0] != "site"
            && words[0] != "page";
        let is_menu = dom::tag(element) == "ul"
            && words
                .first()
                .is_some_and(|word| listed("nav navigation", word));
        !modifies
            && !in_row
            && !name.contains(':')
            && (is_menu
                || words
                    .last()
                    .is_some_and(|word| listed(FURNITURE_NAMES, word)))
    };
    names.any(names_furniture) && !holds_content() && !dom::is_shown_when_wide(element)
}

/// What sets an element apart from its siblings, in a way that holds from row to row.
pub fn position_in_row(element: ElementRef<'_>) -> String {
    match dom::tag(element) {
        "td" | "th" | "a" => format!("{}{}", dom::tag(element), css::position(element)),
        _ => css::signature(element),
    }
}

fn weigh(element: ElementRef<'_>, weights: &mut HashMap<NodeId, usize>) -> usize {
    let mut total = 0;
    for child in element.children() {
        total += match (child.value(), ElementRef::wrap(child)) {
            (Node::Text(text), _) => text.split_whitespace().map(|word| word.len() + 1).sum(),
            (_, Some(child)) if !dom::unseen(child) && !is_furniture(child) => {
                weigh(child, weights)
            }
            _ => 0,
        };
    }
    weights.insert(element.id(), total);
    total
}

const FURNITURE_ROLES: &str = "navigation menu menubar banner contentinfo tablist toolbar dialog";
/// The last word of a class or id that marks furniture.
const FURNITURE_NAMES: &str = "nav navbar navigation menu submenu dropdown breadcrumb breadcrumbs \
    crumbs pagination pager paginator toolbar tabs sidebar footer modal facet facets filter filters \
    hidden a11y toc";
