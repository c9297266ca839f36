//! What a page says without words: ticks, crosses, stars, and the labels of its icons.

use scraper::ElementRef;

use super::dom;
use crate::text::words::{listed, squeeze, words};

/// An icon that says something wherever it stands, as text. The first star of a rating gives all
/// of it, and the others nothing.
pub(super) fn drawn(element: ElementRef<'_>) -> Option<String> {
    let icon = icon(element)?;
    if is_star(icon) {
        return rating(element, icon);
    }
    if dom::tag(icon) == "input" {
        let is_shown_state = is_checkbox(icon) && icon.attr("disabled").is_some();
        return is_shown_state.then(|| icon.attr("checked").map_or("☐", |_| "☑").to_owned());
    }
    let mut attributes = icon.value().attrs();
    let marker =
        attributes.find(|(name, value)| name.ends_with("marker") && listed("+ - −", value));
    let symbol = || {
        let alt = icon.attr("alt")?.trim();
        (!alt.is_ascii() && !alt.contains(char::is_alphanumeric)).then_some(alt)
    };
    let sign = marker.map(|(_, sign)| sign).or_else(symbol);
    sign.or_else(|| tick(icon)).map(str::to_owned)
}

/// What the icons in an element are labelled as. Those of links and buttons name actions.
pub(super) fn meaning(element: ElementRef<'_>) -> Option<String> {
    if dom::is_hidden(element) || is_control(element) {
        return None;
    }
    if dom::tag(element) == "input" {
        let state = element.attr("checked").map_or("no", |_| "yes");
        return is_checkbox(element).then(|| state.to_owned());
    }
    let inner = || {
        let mut parts: Vec<String> = element.child_elements().filter_map(meaning).collect();
        parts.dedup();
        (!parts.is_empty()).then(|| parts.join("; "))
    };
    let own = || drawn(element).filter(|sign| !sign.is_empty());
    match dom::tag(element) {
        // A cell's label is its column's heading, as a narrow screen shows it.
        "td" | "th" => inner().or_else(own),
        _ => label(element).or_else(inner).or_else(own),
    }
}

/// The words by which an element is named for those who cannot see it.
pub(super) fn label(element: ElementRef<'_>) -> Option<String> {
    if dom::tag(element) == "title" {
        return Some(squeeze(&element.text().collect::<String>())).filter(|text| !text.is_empty());
    }
    let given = LABELS.iter().filter_map(|name| element.attr(name));
    given.map(squeeze).find(|label| !label.is_empty())
}

pub(super) fn is_tick(sign: char) -> bool {
    matches!(sign, '✓' | '✗' | '☑' | '☐')
}

/// The element, if it is empty, or else the empty one that is all that it holds.
fn icon(element: ElementRef<'_>) -> Option<ElementRef<'_>> {
    fn content(element: ElementRef<'_>) -> [Option<ego_tree::NodeRef<'_, scraper::Node>>; 2] {
        let mut nodes = element.children().filter(|node| {
            let text = node.value().as_text();
            dom::tag(element) != "svg"
                && text.map_or(node.value().is_element(), |t| !t.trim().is_empty())
        });
        [nodes.next(), nodes.next()]
    }
    match content(element) {
        [None, _] => Some(element),
        [Some(only), None] if matches!(dom::tag(element), "li" | "span") => {
            ElementRef::wrap(only).filter(|only| content(*only)[0].is_none() && is_star(*only))
        }
        _ => None,
    }
}

/// The words of an icon's name in its icon set, or of its picture's file.
fn name(icon: ElementRef<'_>) -> Vec<String> {
    if dom::tag(icon) == "img" {
        let mut name = words(look(icon));
        name.retain(|word| !listed(ICON_SETS, word));
        return if name.len() == 1 { name } else { Vec::new() };
    }
    let classes = || {
        icon.attr("class")
            .unwrap_or_default()
            .split_ascii_whitespace()
    };
    let is_icon = classes().any(|class| class == "icon");
    let named = classes().filter(|class| match class.split_once(['-', '_']) {
        Some((set, _)) => listed(ICON_SETS, set),
        None => is_icon,
    });
    named.flat_map(words).collect()
}

fn tick(icon: ElementRef<'_>) -> Option<&'static str> {
    let sign = name(icon).iter().find_map(|word| match word {
        _ if listed("check checked checkmark tick yes ok true", word) => Some("✓"),
        _ if listed("times xmark x cross close no false", word) => Some("✗"),
        _ => None,
    })?;
    let mut upward = std::iter::once(icon).chain(dom::ancestors(icon)).take(3);
    (!upward.any(is_control)).then_some(sign)
}

fn is_star(icon: ElementRef<'_>) -> bool {
    let look = look(icon);
    (look.contains("star") || look.contains("rating"))
        && words(look)
            .iter()
            .any(|word| listed("star stars rating", word))
}

/// What tells one icon from another: its classes, or the name of a file that is no photograph.
fn look(icon: ElementRef<'_>) -> &str {
    let file = || {
        let path = icon.attr("src")?.split('?').next()?;
        let (name, rest) = path.rsplit('/').next()?.split_once('.')?;
        ["svg", "gif", "png"]
            .iter()
            .any(|ending| rest.ends_with(ending))
            .then_some(name)
    };
    let look = if dom::tag(icon) == "img" {
        file()
    } else {
        icon.attr("class")
    };
    look.unwrap_or_default()
}

fn rating(element: ElementRef<'_>, first: ElementRef<'_>) -> Option<String> {
    let star = |element| icon(element).filter(|icon| is_star(*icon));
    let before = element.prev_siblings().find_map(ElementRef::wrap);
    if before.and_then(star).is_some() {
        return Some(String::new());
    }
    let later = element.next_siblings().filter_map(ElementRef::wrap);
    let stars: Vec<_> = [first]
        .into_iter()
        .chain(later.map_while(star))
        .take(10)
        .collect();
    if stars.len() == 1 {
        return stated(first);
    }
    let is_empty = |star: ElementRef<'_>| {
        let is_outline = look(star).split(' ').any(|class| class == "bi-star");
        is_outline
            || words(look(star))
                .iter()
                .any(|word| listed(EMPTY_STARS, word))
    };
    // Stars may be numbered, and may be lit by a style.
    let paint = |star: ElementRef<'_>| {
        let [style, fill] = ["style", "fill"].map(|name| star.attr(name).unwrap_or_default());
        look(star).replace(|c: char| c.is_ascii_digit(), "") + style + fill
    };
    // Those that are all alike may be coloured by what holds them.
    let are_alike = stars.iter().all(|star| paint(*star) == paint(first));
    let holder = dom::ancestors(element).next().filter(|_| are_alike);
    let draw = |star: &ElementRef<'_>| match () {
        () if look(*star).contains("half") => '½',
        () if paint(*star) != paint(first) || is_empty(*star) => '☆',
        () => '★',
    };
    holder
        .and_then(stated)
        .or_else(|| Some(stars.iter().map(draw).collect()))
}

/// A rating as an element's label, data, width or class gives it.
fn stated(element: ElementRef<'_>) -> Option<String> {
    let data = ["data-rating", "data-score", "data-value"].map(|name| element.attr(name));
    let mut given = label(element)
        .into_iter()
        .chain(data.into_iter().flatten().map(squeeze));
    let width = || {
        let (_, rest) = element.attr("style")?.split_once("width:")?;
        let share = rest.split(';').next()?.trim();
        (share.ends_with('%') && dom::tag(element) != "td").then(|| share.to_owned())
    };
    let class = || {
        let mut classes = element.attr("class")?.split_ascii_whitespace();
        let found = classes.find(|class| {
            let is_counted = class.ends_with(|c: char| c.is_ascii_digit());
            listed("zero one two three four five", &class.to_lowercase())
                || (is_counted && (class.contains("star") || class.contains("rat")))
        });
        found.map(str::to_owned)
    };
    given
        .find(|text| text.contains(char::is_numeric))
        .or_else(width)
        .or_else(class)
}

fn is_control(element: ElementRef<'_>) -> bool {
    matches!(
        dom::tag(element),
        "a" | "button" | "select" | "label" | "script" | "template"
    )
}

fn is_checkbox(input: ElementRef<'_>) -> bool {
    input.attr("type") == Some("checkbox")
}

const LABELS: [&str; 4] = ["alt", "aria-label", "title", "data-tooltip"];
const ICON_SETS: &str = "icon icons ico fa bi glyphicon octicon mdi lucide feather ti la ri pi";
const EMPTY_STARS: &str = "o empty outline off far regular border inactive gray grey muted";
