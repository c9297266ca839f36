//! The messages of success and error that a page shows.

use std::collections::HashSet;
use std::fmt;

use scraper::{ElementRef, Html};

use super::dom;
use super::walls::quoted;
use crate::text::words::{mentions, squeeze};

/// A page's messages to whoever sent its form.
#[derive(Debug, Default)]
pub struct Notes {
    /// False for the default, which stands for a page that was not seen.
    pub(super) was_read: bool,
    pub(super) good: Vec<String>,
    /// Flash messages that are marked as errors.
    pub(super) bad: Vec<String>,
    /// Anything else that is marked as an error, which may as well be a failed run in a table.
    pub(super) marked: Vec<String>,
    pub(super) remarks: Vec<Remark>,
    /// Each run of text that is shown.
    pub(super) texts: Vec<String>,
}

/// A run of text that is beside one field and no other, such as its label or its error.
#[derive(Debug)]
pub(super) struct Remark {
    pub field: String,
    pub text: String,
    /// It, or its field, is marked as wrong.
    pub is_marked: bool,
}

impl Notes {
    pub fn of(page: &Html) -> Self {
        let root = page.root_element();
        let mut notes = Self {
            was_read: true,
            remarks: remarks(root),
            texts: runs(root).into_iter().map(|(_, text)| text).collect(),
            ..Self::default()
        };
        for element in root.descendent_elements() {
            let (is_bad, is_good) = (is_bad(element), mentions(&marks(element), GOOD));
            if !(is_bad || is_good) || !is_message(element) {
                continue;
            }
            let mut around = dom::ancestors(element).take(2).chain([element]);
            let list = match (is_bad, around.any(|e| mentions(&marks(e), FLASH))) {
                (true, true) => &mut notes.bad,
                (true, false) => &mut notes.marked,
                (false, true) => &mut notes.good,
                (false, false) => continue,
            };
            let text = dom::text(element);
            if (2..=LONGEST_NOTE).contains(&text.len()) && list.len() < MOST_NOTES {
                list.retain(|outer| !outer.contains(&text));
                list.push(text);
            }
        }
        notes
    }

    /// What another page did not say too. A count that has changed does not make a note new.
    pub(super) fn since(mut self, other: &Self) -> Self {
        let wording = |note: &String| note.replace(char::is_numeric, "");
        for (own, others) in [
            (&mut self.good, &other.good),
            (&mut self.bad, &other.bad),
            (&mut self.marked, &other.marked),
        ] {
            own.retain(|note| others.iter().all(|old| wording(old) != wording(note)));
        }
        let known: HashSet<&String> = other.texts.iter().collect();
        self.texts.retain(|text| !known.contains(text));
        let is_new = |remark: &Remark| {
            let is_beside = |one: &&Remark| one.field == remark.field;
            let before: Vec<&Remark> = other.remarks.iter().filter(is_beside).collect();
            // Text that only takes the place of other text is a counter or a date.
            let is_added = self.remarks.iter().filter(is_beside).count() > before.len();
            (is_added || remark.is_marked)
                && (before.iter()).all(|old| wording(&old.text) != wording(&remark.text))
        };
        let mut are_new = Vec::from_iter(self.remarks.iter().map(is_new)).into_iter();
        self.remarks.retain(|_| are_new.next() == Some(true));
        self
    }

    /// All that is marked as an error, quoted.
    pub(super) fn objections(&self) -> Option<String> {
        let remarks: Vec<&Remark> = self.remarks.iter().filter(|r| r.is_marked).collect();
        let is_other = |note: &&String| remarks.iter().all(|remark| remark.text != **note);
        let others = self.bad.iter().chain(&self.marked).filter(is_other);
        let remarks = remarks.iter().map(|remark| remark.to_string());
        let all: Vec<String> = others.cloned().chain(remarks).collect();
        (!all.is_empty()).then(|| quotes(&all))
    }
}

/// "Required" says little without the name of its field.
impl fmt::Display for Remark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.field, self.text)
    }
}

pub(super) fn quotes(notes: &[String]) -> String {
    let first = notes.iter().take(MOST_QUOTED).map(|note| quoted(note));
    first.collect::<Vec<_>>().join(", ")
}

fn remarks(root: ElementRef<'_>) -> Vec<Remark> {
    let (mut remarks, mut seen) = (Vec::new(), HashSet::new());
    let fields = dom::tagged(root, &FIELDS).filter(|field| is_operated(*field));
    for field in fields.take(MOST_FIELDS) {
        let Some((name, wrapper)) = field.attr("name").zip(wrapper(field)) else {
            continue;
        };
        if !seen.insert(wrapper.id()) || !is_shown(wrapper) {
            continue;
        }
        let is_wrong = is_bad(field) || field.attr("aria-invalid") == Some("true");
        for (holder, text) in runs(wrapper).into_iter().take(MOST_NOTES) {
            let inside = [holder].into_iter().chain(dom::ancestors(holder));
            let inside: Vec<_> = inside.take_while(|e| *e != wrapper).collect();
            let praises = |e: &ElementRef<'_>| mentions(&marks(*e), &format!("{GOOD} valid"));
            let is_label = inside.iter().any(|e| dom::tag(*e) == "label");
            let is_marked =
                inside.iter().any(|e| is_bad(*e)) || (!is_label && (is_wrong || is_bad(wrapper)));
            if text.contains(char::is_alphabetic) && (is_marked || !inside.iter().any(praises)) {
                remarks.push(Remark {
                    field: name.to_owned(),
                    text,
                    is_marked,
                });
            }
        }
    }
    remarks
}

/// The largest part of a form that holds this field, and no other field or button.
fn wrapper(field: ElementRef<'_>) -> Option<ElementRef<'_>> {
    let is_other = |e: ElementRef<'_>| is_operated(e) && e.attr("name") != field.attr("name");
    let is_own = |around: &ElementRef<'_>| {
        !matches!(dom::tag(*around), "form" | "body")
            && !dom::tagged(*around, &CONTROLS).any(is_other)
    };
    dom::ancestors(field).take_while(is_own).last()
}

fn is_operated(control: ElementRef<'_>) -> bool {
    !matches!(control.attr("type"), Some("hidden" | "button"))
}

/// The runs of text that are shown outside controls, each with the element that holds it.
fn runs(element: ElementRef<'_>) -> Vec<(ElementRef<'_>, String)> {
    let mut found = Vec::new();
    for child in element.children() {
        match (child.value().as_text(), ElementRef::wrap(child)) {
            (Some(text), _) if !text.trim().is_empty() => found.push((element, squeeze(text))),
            (_, Some(inner)) if !is_hidden(inner) && !CONTROLS.contains(&dom::tag(inner)) => {
                found.extend(runs(inner));
            }
            _ => {}
        }
    }
    found
}

fn marks(element: ElementRef<'_>) -> String {
    ["class", "role"]
        .map(|name| element.attr(name).unwrap_or_default())
        .join(" ")
}

fn is_bad(element: ElementRef<'_>) -> bool {
    let id = element.attr("id").unwrap_or_default();
    mentions(&marks(element), BAD) || mentions(id, "error errors")
}

/// Buttons and fields take the same colours as messages, and unused messages wait hidden.
fn is_message(element: ElementRef<'_>) -> bool {
    !matches!(dom::tag(element), "a" | "button" | "form")
        && dom::tagged(element, &FIELDS).next().is_none()
        && is_shown(element)
}

fn is_shown(element: ElementRef<'_>) -> bool {
    !is_hidden(element) && !dom::ancestors(element).any(is_hidden)
}

fn is_hidden(element: ElementRef<'_>) -> bool {
    // Neither `overflow-hidden` nor `print:hidden` hides the element.
    let hides = |class: &str| {
        let is_partial = class.contains("overflow") || class.contains(':');
        (class.ends_with("hidden") && !is_partial) || matches!(class, "hide" | "d-none" | "modal")
    };
    dom::unseen(element) || element.value().classes().any(hides)
}

pub const BAD: &str = "error errors errorlist errornote invalid danger negative failure";
pub const GOOD: &str = "success positive updated";
pub const FLASH: &str = "flash alert message messages messagelist msg notice notification toast banner \
    callout errornote";
pub(super) const LONGEST_NOTE: usize = 400;
const MOST_NOTES: usize = 20;
const MOST_QUOTED: usize = 6;
const MOST_FIELDS: usize = 300;
const FIELDS: [&str; 3] = ["input", "select", "textarea"];
const CONTROLS: [&str; 4] = ["input", "select", "textarea", "button"];
