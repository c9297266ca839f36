//! A value as a page shows it: its words, and what the page says of them by marks and icons.

use ego_tree::NodeRef;
use scraper::{ElementRef, Node};

use super::{dom, signs};
use crate::text::words::{listed, mentions, squeeze, words};

/// What a page says has happened to some text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Removed,
    Added,
}

/// An element's value, on one line. One with no words has what its icons stand for.
pub fn text(element: ElementRef<'_>) -> String {
    let mut text = String::new();
    write(element, Change::of(element), &mut text);
    let text = squeeze(&text);
    match text.chars().all(signs::is_tick) {
        true => signs::meaning(element).unwrap_or(text),
        false => text,
    }
}

/// As [`text`], and marked as a whole if the element, or one around it in `row`, is.
pub fn in_row(element: ElementRef<'_>, row: ElementRef<'_>) -> String {
    let text = uncut(text(element), element);
    let is_worded = || text.contains(char::is_alphabetic);
    let is_link = || dom::tagged(element, &["a"]).next().is_some();
    // The number of a closed issue is still its number.
    match Change::around(element, row) {
        Some(change) if is_worded() || !is_link() => change.marked(&text),
        None if is_worded() => match Change::of(row) {
            Some(change) => change.marked(&text),
            None => text,
        },
        _ if is_link() && !is_worded() && text.starts_with("~~") => dom::text(element),
        _ => text,
    }
}

/// A text that ends in dots, in whole if its tooltip goes on from there.
fn uncut(text: String, element: ElementRef<'_>) -> String {
    let Some(start) = text
        .strip_suffix("...")
        .or(text.strip_suffix('…'))
        .map(str::trim_end)
    else {
        return text;
    };
    let holders = element
        .descendent_elements()
        .chain(dom::ancestors(element).take(1));
    let mut tips = holders.filter_map(|e| e.attr("title")).map(squeeze);
    tips.find(|tip| !start.is_empty() && tip.starts_with(start))
        .unwrap_or(text)
}

/// An element's text without that of its children. A search's highlights are part of it.
pub fn own_text(element: ElementRef<'_>) -> String {
    let mut text = String::new();
    for child in element.children() {
        match (child.value(), ElementRef::wrap(child)) {
            (Node::Text(words), _) => text.push_str(words),
            (_, Some(child)) if dom::tag(child) == "mark" => text.extend(child.text()),
            (_, Some(child)) if dom::tag(child) != "wbr" => text.push(' '),
            _ => {}
        }
    }
    squeeze(&text)
}

/// The digits of an element that would otherwise run on from the number before it: the cents of a
/// price, or a power.
pub fn raised_digits(element: ElementRef<'_>) -> Option<String> {
    let tag = Some(dom::tag(element)).filter(|tag| matches!(*tag, "sup" | "span" | "small"))?;
    let node = element.prev_sibling()?;
    let digits = element.first_child()?.value().as_text()?.trim();
    let before = match ElementRef::wrap(node) {
        Some(before) => before.text().last()?,
        None => node.value().as_text()?,
    };
    let are_digits = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    let follows = before.ends_with(|c: char| c.is_ascii_digit());
    if !are_digits || !follows || element.children().nth(1).is_some() {
        return None;
    }
    let around = dom::ancestors(element).next()?;
    if digits.len() == 2 && around.text().take(NEAR).any(is_price) {
        let number = before
            .rsplit(|c: char| !c.is_ascii_digit() && c != '.')
            .next();
        let is_grouped_by_points = number.is_some_and(|number| number.contains('.'));
        return Some(format!(
            "{}{digits}",
            if is_grouped_by_points { ',' } else { '.' }
        ));
    }
    let raise = |digit: u8| RAISED[usize::from(digit - b'0')];
    (tag == "sup").then(|| digits.bytes().map(raise).collect())
}

/// What is written in an element's place, if it is not its own text.
pub(super) fn stand_in(element: ElementRef<'_>) -> Option<String> {
    let drawn = raised_digits(element).or_else(|| Some(format!(" {} ", signs::drawn(element)?)));
    drawn.filter(|_| !dom::is_hidden(element))
}

impl Change {
    pub fn of(element: ElementRef<'_>) -> Option<Self> {
        match dom::tag(element) {
            "del" | "s" | "strike" => return Some(Self::Removed),
            // A sale price is simply the price.
            "ins" => return (!element.text().take(NEAR).any(is_price)).then_some(Self::Added),
            _ => {}
        }
        element
            .value()
            .attrs()
            .find_map(|(name, value)| match name {
                "style" => value.contains("line-through").then_some(Self::Removed),
                "class" => Self::by_class(element, value),
                _ => None,
            })
    }

    /// The change of an element, or of the nearest one around it inside `row`.
    pub fn around(element: ElementRef<'_>, row: ElementRef<'_>) -> Option<Self> {
        let upward = std::iter::once(element).chain(dom::ancestors(element));
        upward.take_while(|e| *e != row).find_map(Self::of)
    }

    pub fn mark(self) -> &'static str {
        match self {
            Self::Removed => "~~",
            Self::Added => "++",
        }
    }

    fn marked(self, text: &str) -> String {
        between(self.mark(), text)
    }

    fn by_class(element: ElementRef<'_>, classes: &str) -> Option<Self> {
        let has_figures = |e: ElementRef<'_>| {
            e.text()
                .take(NEAR)
                .any(|text| text.contains(char::is_numeric))
        };
        // A price is an old one only beside a new one.
        let has_other = || {
            let before = element.prev_siblings().find_map(ElementRef::wrap);
            before
                .into_iter()
                .chain(element.next_siblings().find_map(ElementRef::wrap))
                .any(has_figures)
        };
        // A class such as `hover:line-through` applies only at times.
        let strikes = |class: &str| {
            (class.ends_with("line-through") && !class.contains(':'))
                || (class.contains("price")
                    && mentions(class, "old was compare previous")
                    && has_other())
        };
        if classes.split(' ').any(strikes) {
            return Some(Self::Removed);
        }
        if !["add", "ins", "del", "rem", "diff"]
            .iter()
            .any(|part| classes.contains(part))
        {
            return None;
        }
        let change = words(classes).iter().find_map(|word| match word {
            _ if listed(REMOVED, word) => Some(Self::Removed),
            _ if listed(ADDED, word) => Some(Self::Added),
            _ => None,
        })?;
        let is_diff = |e: ElementRef<'_>| e.attr("class").is_some_and(|c| mentions(c, "diff"));
        let says_so = element
            .text()
            .next()
            .is_some_and(|text| text.starts_with(['+', '-']));
        (!says_so && (is_diff(element) || dom::ancestors(element).any(is_diff))).then_some(change)
    }
}

/// Text with a mark on each side, and its outer spaces beyond them.
pub(super) fn between(mark: &str, text: &str) -> String {
    match text.trim() {
        core if core.is_empty() || mark.is_empty() => text.to_owned(),
        core => text.replacen(core, &format!("{mark}{core}{mark}"), 1),
    }
}

fn write(element: ElementRef<'_>, inside: Option<Change>, text: &mut String) {
    for node in element.children() {
        let Some(child) = ElementRef::wrap(node) else {
            text.extend(node.value().as_text().map(|words| &**words));
            continue;
        };
        if let Some(other) = stand_in(child) {
            text.push_str(&other);
        } else if !dom::is_silent(child) && !is_hidden_word(child) {
            let is_block = !dom::inline(child);
            text.extend((is_block || dom::stands_apart(child)).then_some(' '));
            match Change::of(child).filter(|change| Some(*change) != inside) {
                Some(change) => {
                    let mut changed = String::new();
                    write(child, Some(change), &mut changed);
                    text.push_str(&change.marked(&changed));
                }
                None => write(child, inside, text),
            }
            text.extend(is_block.then_some(' '));
        }
    }
}

/// Whether a class hides an element among words that are shown.
fn is_hidden_word(element: ElementRef<'_>) -> bool {
    let is_words = |node: NodeRef<'_, Node>| {
        node.value()
            .as_text()
            .is_some_and(|text| !text.trim().is_empty())
    };
    dom::tag(element) == "span"
        && element
            .attr("class")
            .is_some_and(|class| listed("hidden d-none", class))
        && element
            .prev_sibling()
            .into_iter()
            .chain(element.next_sibling())
            .any(is_words)
}

/// Whether text has the sign of a currency.
fn is_price(text: &str) -> bool {
    text.contains(|c| matches!(c, '$' | '¢'..='¥' | '\u{20a0}'..='\u{20c0}'))
}

/// How many runs of text away a currency's sign may be.
const NEAR: usize = 8;
pub(super) const RAISED: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
const REMOVED: &str = "del deleted deletion deletedline removed rem out";
const ADDED: &str = "add added addition addedline ins inserted insertion in";
