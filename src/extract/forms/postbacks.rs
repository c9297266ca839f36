//! The controls by which a page posts its form back, and which of them turns to the next page.

use std::sync::LazyLock;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use regex::Regex;
use scraper::{ElementRef, Html};

use super::Form;
use crate::extract::dom;
use crate::spec::Postback;
use crate::text::words::{mentions, squeeze};

pub type Fields = IndexMap<String, String>;

pub struct Control<'a> {
    pub element: ElementRef<'a>,
    pub label: String,
    pub sends: Sends,
}

pub enum Sends {
    /// A button's own name and value, or what a handler spells out.
    Fields(Fields),
    /// The arguments of a function that puts them in the form.
    Call {
        name: String,
        arguments: Vec<String>,
    },
}

/// The controls that are switched on. One element may be read in several ways.
pub fn controls(document: &Html) -> Vec<Control<'_>> {
    let elements = document.root_element().descendent_elements();
    let each = elements.flat_map(|element| {
        let mut ways = ways_to_send(element);
        ways.retain(|_| !is_off(element));
        ways.into_iter().map(move |sends| Control {
            element,
            label: label(element),
            sends,
        })
    });
    each.take(MAX_CONTROLS).collect()
}

/// The control that leads to the page with this number from the one before, and what it sends.
pub fn to_page<'a, 'b>(
    controls: &'b [Control<'a>],
    postbacks: &[Postback],
    number: u64,
) -> Option<(&'b Control<'a>, Fields)> {
    postbacks.iter().find_map(|postback| {
        let peers = controls.iter();
        let peers = peers.filter_map(|control| Some((control, control.sends_like(postback)?)));
        let mut peers: Vec<(&Control<'_>, Fields)> = peers.collect();
        let at = match postback.label.as_deref() {
            // Icons are told apart only by what they send.
            Some("") => peers.iter().position(|(_, sent)| *sent == postback.sends),
            Some(label) => peers.iter().position(|(control, _)| control.label == label),
            None => by_number(&peers, number),
        };
        Some(peers.swap_remove(at?))
    })
}

impl Control<'_> {
    /// The page that its label names, as in `2`, `[2]` or `Page 2`.
    pub fn number(&self) -> Option<u64> {
        let runs = self.label.split(|c: char| !c.is_ascii_digit());
        let runs: Vec<&str> = runs.filter(|run| !run.is_empty()).collect();
        let is_brief = runs.len() == 1 && self.label.split(' ').count() <= 2;
        is_brief.then(|| runs[0].parse().ok())?
    }

    /// What it sends, if that is what a postback does but for the numbers in it.
    pub fn sends_like(&self, postback: &Postback) -> Option<Fields> {
        let fields = match (&self.sends, &postback.script) {
            (Sends::Fields(fields), None) => fields.clone(),
            (Sends::Call { name, arguments }, Some(script)) if name == script => {
                let names = postback.sends.keys().cloned();
                names.zip(arguments.iter().cloned()).collect()
            }
            _ => return None,
        };
        (shape(&fields) == shape(&postback.sends)).then_some(fields)
    }

    /// The form that it posts: the one around it, or else the one that has its fields.
    pub fn form<'a, 'b>(&self, forms: &'b [Form<'a>], sent: &Fields) -> Option<&'b Form<'a>> {
        let posting = || forms.iter().filter(|form| form.posts);
        let has_fields = |form: &&Form<'_>| sent.keys().all(|name| form.field(name).is_some());
        let is_around = |form: &&Form<'_>| {
            dom::ancestors(self.element).any(|above| above.id() == form.element.id())
        };
        let around = posting().find(is_around);
        let own = around.filter(has_fields).or(posting().find(has_fields));
        own.or(around)
    }
}

/// A pager shows a window of numbers, and dots after them lead to the first of the next window.
fn by_number(peers: &[(&Control<'_>, Fields)], number: u64) -> Option<usize> {
    let numbers: Vec<Option<u64>> = peers.iter().map(|(control, _)| control.number()).collect();
    let dots = || {
        let last = numbers.iter().rposition(Option::is_some)?;
        let label = &peers.get(last + 1)?.0.label;
        let are_dots = !label.is_empty() && label.chars().all(|c| ".… ".contains(c));
        (are_dots && numbers[last] < Some(number)).then_some(last + 1)
    };
    numbers
        .iter()
        .rposition(|own| *own == Some(number))
        .or_else(dots)
}

fn ways_to_send(element: ElementRef<'_>) -> Vec<Sends> {
    let mut ways = Vec::new();
    if let Some(name) = element.attr("name").filter(|name| !name.is_empty()) {
        let kind = element.attr("type").map(str::to_ascii_lowercase);
        let value = element.attr("value").unwrap_or_default();
        let pairs = match (dom::tag(element), kind.as_deref()) {
            ("input" | "button", Some("submit")) | ("button", None) => {
                vec![(name.to_owned(), value.to_owned())]
            }
            ("input", Some("image")) => ["x", "y"]
                .map(|axis| (format!("{name}.{axis}"), "1".to_owned()))
                .into(),
            _ => Vec::new(),
        };
        // A button with an address of its own does something else than the form does.
        if !pairs.is_empty() && element.attr("formaction").is_none() {
            ways.push(Sends::Fields(pairs.into_iter().collect()));
        }
    }
    let link = element
        .attr("href")
        .and_then(|to| to.strip_prefix("javascript:"));
    let link = link.map(|code| percent_decode_str(code).decode_utf8_lossy());
    for code in link.as_deref().into_iter().chain(element.attr("onclick")) {
        let spelt = SETTING.captures_iter(code).map(|found| {
            let name = found
                .get(1)
                .or(found.get(2))
                .map_or("", |name| name.as_str());
            (name.to_owned(), unquoted(&found[3]))
        });
        let spelt: Fields = spelt.collect();
        ways.extend((!spelt.is_empty()).then_some(Sends::Fields(spelt)));
        ways.extend(CALL.captures_iter(code).map(|call| {
            let arguments = ARGUMENT.find_iter(&call[2]);
            Sends::Call {
                name: call[1].to_owned(),
                arguments: arguments.map(|found| unquoted(found.as_str())).collect(),
            }
        }));
    }
    ways
}

fn label(element: ElementRef<'_>) -> String {
    let own = match dom::tag(element) {
        "input" => element.attr("value").map(squeeze).unwrap_or_default(),
        _ => dom::text(element),
    };
    let named = || {
        let mut parts = element.descendent_elements().take(MAX_PARTS);
        parts.find_map(|part| {
            ["aria-label", "title", "alt"]
                .iter()
                .find_map(|a| part.attr(a))
        })
    };
    match own.is_empty() {
        true => named().map(squeeze).unwrap_or_default(),
        false => own,
    }
}

fn is_off(element: ElementRef<'_>) -> bool {
    let mut near = std::iter::once(element).chain(dom::ancestors(element).take(1));
    near.any(|own| {
        own.attr("disabled").is_some()
            || own.attr("aria-disabled") == Some("true")
            || own
                .attr("class")
                .is_some_and(|class| mentions(class, "disabled"))
    })
}

/// Names and values with each number in them as `0`.
fn shape(fields: &Fields) -> Vec<String> {
    let texts = fields.iter().flat_map(|(name, value)| [name, value]);
    texts
        .map(|text| DIGITS.replace_all(text, "0").into_owned())
        .collect()
}

fn unquoted(literal: &str) -> String {
    literal.trim_matches(['\'', '"']).to_owned()
}

fn pattern(source: &str) -> Regex {
    let literal = r#"(?:'[^'\\]*'|"[^"\\]*"|[0-9]+)"#;
    Regex::new(&source.replace("LITERAL", literal)).expect("a valid pattern")
}

const MAX_CONTROLS: usize = 10_000;
const MAX_PARTS: usize = 4;

static DIGITS: LazyLock<Regex> = LazyLock::new(|| pattern("[0-9]+"));
static ARGUMENT: LazyLock<Regex> = LazyLock::new(|| pattern("LITERAL"));
/// `turn('grid', 2)`
static CALL: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"([A-Za-z0-9_$]+)\( *(LITERAL(?: *, *LITERAL)*)"));
/// `form.page.value = 2`, or `{'page': 2}`
static SETTING: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"(?:([A-Za-z0-9_$]+)(?:['"][\])])?\.value *=|[{,] *['"]([^'"]+)['"] *:) *(LITERAL)"#)
});

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_next_page_is_found_by_its_number_its_label_or_the_dots() {
        let link =
            |to: &str, label: &str| format!("<a href=\"javascript:go('g','{to}')\">{label}</a>");
        let window = [
            link("P3", "..."),
            link("P4", "4"),
            link("P5", "5"),
            link("P7", "..."),
        ]
        .concat();
        let numbered = json!({"script": "go", "sends": {"who": "g", "what": "P2"}});
        let button = json!({"sends": {"on": "Vor"}, "label": "Vor"});
        for (page, postback, number, expected) in [
            (window.clone(), &numbered, 5, Some("g P5")),
            (window, &numbered, 7, Some("g P7")),
            (link("P3", "...") + &link("P4", "4"), &numbered, 6, None),
            (link("Drop2", "2"), &numbered, 2, None),
            (
                "<input type=submit name=on value=Vor>".into(),
                &button,
                9,
                Some("Vor"),
            ),
            (
                "<input type=submit name=on value=Vor disabled>".into(),
                &button,
                9,
                None,
            ),
            (
                "<b onclick=\"f.on.value='Vor';f.submit()\">Vor</b>".into(),
                &button,
                2,
                Some("Vor"),
            ),
            (
                "<b onclick=\"send(f,{'on':'Vor'},'')\">Vor</b>".into(),
                &button,
                2,
                Some("Vor"),
            ),
        ] {
            let document = dom::parse(&page).unwrap();
            let postback = serde_json::from_value(postback.clone()).unwrap();
            let controls = controls(&document);
            let sent = to_page(&controls, &[postback], number);
            let sent = sent.map(|(_, sent)| sent.into_values().collect::<Vec<_>>().join(" "));
            assert_eq!(sent.as_deref(), expected, "{page}");
        }
    }
}
