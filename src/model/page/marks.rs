//! Fields that are found by a mark of their own, wherever they are in a row. The cards of a large
//! site are deep, and no two are built quite alike, so a path from the row finds little.

use std::collections::HashSet;

use ego_tree::NodeId;
use indexmap::{IndexMap, IndexSet};
use scraper::{ElementRef, Selector};

use super::captions::{KNOWN, link_kind};
use super::{css, values};
use crate::extract::dom;
use crate::extract::shown::{self, Change};
use crate::extract::table::field_name;
use crate::spec::Field;
use crate::text::words::{listed, words};

/// Where values are looked for: `part`, by a selector that is applied to `within`.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub within: ElementRef<'a>,
    pub part: ElementRef<'a>,
}

pub struct Marked {
    pub field: Field,
    /// For each scope.
    pub texts: Vec<Option<String>>,
    elements: Vec<NodeId>,
    /// Those that its elements are in.
    around: HashSet<NodeId>,
}

impl Marked {
    fn holds(&self, inner: &Self) -> bool {
        let holders = self
            .elements
            .iter()
            .filter(|own| inner.around.contains(own));
        holders.count() * 2 > self.elements.len()
    }
}

/// Each value that says what it is, by its name.
pub fn fields(scopes: &[Scope<'_>]) -> IndexMap<String, Marked> {
    let inner = scopes
        .iter()
        .flat_map(|scope| scope.part.descendent_elements().skip(1));
    let candidates: IndexSet<String> = inner.filter(|e| is_value(*e)).flat_map(selectors).collect();
    let mut found: IndexMap<String, Marked> = IndexMap::new();
    for css in candidates.into_iter().take(MOST_CANDIDATES) {
        let Some((name, marked)) = judge(css, scopes) else {
            continue;
        };
        let worth = |own: &Marked| {
            own.texts
                .iter()
                .flatten()
                .filter(|t| name != "price" || values::is_price(t))
                .count()
        };
        if found.get(&name).is_none_or(|known| {
            (worth(&marked), name != "title" && known.holds(&marked)) > (worth(known), false)
        }) {
            found.insert(name, marked);
        }
    }
    // What a value is written as is its best name, and comes first.
    found.sort_by_cached_key(|name, _| !listed(KINDS, name));
    let is_wrapper = |(name, own): (&String, &Marked)| {
        !listed(KINDS, name)
            && found
                .values()
                .any(|inner| own.holds(inner) && own.texts != inner.texts)
    };
    let wrappers: Vec<bool> = found.iter().map(is_wrapper).collect();
    let mut kept: IndexMap<String, Marked> = IndexMap::new();
    for ((name, marked), _) in found.into_iter().zip(wrappers).filter(|(_, wraps)| !wraps) {
        if !kept
            .values()
            .any(|other| repeats(&marked.texts, &other.texts))
        {
            kept.insert(name, marked);
        }
    }
    kept
}

/// Whether most of the texts are, or hold, the others in their rows.
pub fn repeats(texts: &[Option<String>], others: &[Option<String>]) -> bool {
    let holds = |(own, other): &(&Option<String>, &Option<String>)| {
        let both = own.as_ref().zip(other.as_ref());
        both.is_some_and(|(own, other)| {
            own == other || (other.len() > 3 && own.contains(other) && own.len() < other.len() + 40)
        })
    };
    texts.iter().zip(others).filter(holds).count() * 2 > texts.iter().flatten().count()
}

fn is_value(element: ElementRef<'_>) -> bool {
    let is_shown = || {
        !dom::unseen(element)
            && !dom::ancestors(element).any(|e| dom::unseen(e) || dom::tag(e) == "button")
    };
    let runs = element.text().filter(|run| !run.trim().is_empty());
    (1..=MOST_RUNS).contains(&runs.take(MOST_RUNS + 1).count())
        && dom::tag(element) != "button"
        && is_shown()
}

fn selectors(element: ElementRef<'_>) -> Vec<String> {
    let tag = css::with_classes(dom::tag(element), []);
    let classes = css::classes(element).into_iter().take(3);
    let named = classes.map(|class| css::with_classes(&tag, [class]));
    // A generated class may still hold a word of its author's.
    let priced = element
        .attr("class")
        .is_some_and(|own| own.contains("price"));
    let priced = priced.then(|| format!("{tag}[class*=\"price\"]"));
    let telling = listed("h2 h3 h4 time", &tag).then(|| tag.clone());
    let hook = css::hook(element).map(|(name, value)| format!("[{name}=\"{value}\"]"));
    hook.into_iter()
        .chain(telling)
        .chain(named)
        .chain(priced)
        .collect()
}

fn judge(css: String, scopes: &[Scope<'_>]) -> Option<(String, Marked)> {
    let selector = Selector::parse(&css).ok()?;
    let firsts = scopes.iter().map(|scope| {
        let holds = |e: &ElementRef<'_>| {
            Change::around(*e, scope.within) != Some(Change::Removed) && !shown::text(*e).is_empty()
        };
        scope.within.select(&selector).find(holds)
    });
    let firsts: Vec<Option<ElementRef<'_>>> = firsts.collect();
    let is_inside = |(first, scope): (&Option<ElementRef<'_>>, &Scope<'_>)| {
        first.is_none_or(|e| dom::ancestors(e).any(|own| own == scope.part))
    };
    let elements: Vec<ElementRef<'_>> = firsts.iter().flatten().copied().collect();
    let are_values = elements.iter().filter(|e| is_value(**e)).count() * 10 >= elements.len() * 9;
    if !firsts.iter().zip(scopes).all(is_inside) || !are_values || elements.len() * 5 < scopes.len()
    {
        return None;
    }
    let texts: Vec<String> = elements.iter().map(|e| shown::text(*e)).collect();
    let distinct = HashSet::<&String>::from_iter(&texts).len();
    let first = *elements.first()?;
    let is_heading = listed("h2 h3 h4", dom::tag(first)) && scopes.len() > 1;
    let is_title =
        is_heading && elements.len() * 10 >= scopes.len() * 9 && distinct * 2 > texts.len();
    let hook = css::hook(first).map(|(_, value)| field_name(value));
    let class = || {
        let lasts = css::classes(first)
            .into_iter()
            .filter_map(|class| words(class).pop());
        lasts
            .into_iter()
            .find(|word| listed(KNOWN, word) && word != "price")
    };
    let kind = values::kind(&texts).map(str::to_owned);
    let name = is_title.then(|| "title".to_owned());
    let name = name
        .or(kind)
        .or(hook)
        .or_else(|| link_kind(&elements))
        .or_else(|| values::unit(&texts))
        .or_else(class)?;
    let is_data = distinct > 1 || texts.len() == 1;
    let is_time = elements.iter().all(|e| e.attr("datetime").is_some());
    let marked = Marked {
        field: Field {
            at: css,
            attribute: is_time.then(|| "datetime".to_owned()),
            ..Field::default()
        },
        texts: firsts.iter().map(|e| e.map(shown::text)).collect(),
        elements: elements.iter().map(|e| e.id()).collect(),
        around: elements
            .iter()
            .flat_map(|e| dom::ancestors(*e))
            .map(|e| e.id())
            .collect(),
    };
    is_data.then_some((if is_time { "date".to_owned() } else { name }, marked))
}

const KINDS: &str = "title price rating date place";
const MOST_CANDIDATES: usize = 200;
/// A value may be in parts, as a price is in its sign, its whole part and its cents.
const MOST_RUNS: usize = 4;
