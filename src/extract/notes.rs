//! The messages of success and error that a page shows.

use scraper::{ElementRef, Html};

use super::dom;
use super::walls::quoted;
use crate::words::mentions;

/// A page's messages to whoever sent its form.
#[derive(Debug, Default)]
pub struct Notes {
    pub(super) good: Vec<String>,
    /// Flash messages that are marked as errors.
    pub(super) bad: Vec<String>,
    /// Anything else marked as an error or an alert, which means one only beside the form.
    pub(super) doubtful: Vec<String>,
}

impl Notes {
    pub fn of(page: &Html) -> Self {
        let mut notes = Self::default();
        for element in page.root_element().descendent_elements() {
            let own = marks(element);
            let is_bad = mentions(&own, BAD)
                || element
                    .attr("id")
                    .is_some_and(|id| mentions(id, "error errors"));
            let is_good = mentions(&own, GOOD);
            if !(is_bad || is_good || mentions(&own, "alert")) || !is_message(element) {
                continue;
            }
            let parent = dom::ancestors(element)
                .next()
                .map(marks)
                .unwrap_or_default();
            let flashes = mentions(&own, FLASH) || mentions(&parent, FLASH);
            let list = match (is_good, is_bad, flashes) {
                (_, true, true) => &mut notes.bad,
                (true, false, true) => &mut notes.good,
                (true, false, false) => continue,
                _ => &mut notes.doubtful,
            };
            let text = dom::text(element);
            if (2..=LONGEST_NOTE).contains(&text.len()) && list.len() < MOST_NOTES {
                list.retain(|outer| !outer.contains(&text));
                list.push(with_field(element, text));
            }
        }
        notes
    }

    pub(super) fn since(mut self, earlier: &Self) -> Self {
        self.good.retain(|note| !earlier.good.contains(note));
        self.bad.retain(|note| !earlier.bad.contains(note));
        self.doubtful
            .retain(|note| !earlier.doubtful.contains(note));
        self
    }

    pub(super) fn objections(&self) -> Option<String> {
        let all = [&self.bad[..], &self.doubtful].concat();
        (!all.is_empty()).then(|| {
            all.iter()
                .take(6)
                .map(|note| quoted(note))
                .collect::<Vec<_>>()
                .join(", ")
        })
    }
}

fn marks(element: ElementRef<'_>) -> String {
    ["class", "role"]
        .map(|name| element.attr(name).unwrap_or_default())
        .join(" ")
}

/// Buttons and fields take the same colours as messages, and unused messages wait hidden.
fn is_message(element: ElementRef<'_>) -> bool {
    const CONTROLS: [&str; 6] = ["a", "button", "input", "select", "textarea", "form"];
    let is_hidden = |e: ElementRef<'_>| {
        let hides =
            |class: &str| class.ends_with("hidden") || matches!(class, "hide" | "d-none" | "modal");
        dom::unseen(e) || e.value().classes().any(hides)
    };
    !CONTROLS.contains(&dom::tag(element))
        && dom::tagged(element, &CONTROLS[2..]).next().is_none()
        && !is_hidden(element)
        && !dom::ancestors(element).any(is_hidden)
}

/// "Required" says little without the name of the one field beside it.
fn with_field(note: ElementRef<'_>, text: String) -> String {
    let named = dom::ancestors(note).take(2).find_map(|around| {
        let fields = dom::tagged(around, &["input", "select", "textarea"]);
        let mut fields = fields.filter(|field| field.attr("type") != Some("hidden"));
        fields
            .next()
            .filter(|_| fields.next().is_none())?
            .attr("name")
    });
    named.map_or(text.clone(), |name| format!("{name}: {text}"))
}

pub const BAD: &str = "error errors errorlist errornote invalid danger negative failure";
pub const GOOD: &str = "success positive updated";
pub const FLASH: &str = "flash alert message messages messagelist msg notice notification toast banner \
    callout errornote";
pub(super) const LONGEST_NOTE: usize = 400;
const MOST_NOTES: usize = 20;
