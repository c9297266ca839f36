//! What to call a position in a list's rows.

use super::spot::{Reading, Spot};
use super::{css, lists, values};
use crate::extract::dom;
use crate::extract::table::field_name;
use crate::model::grammar::kind_of;
use crate::model::grammar::{plural, singular};
use crate::text::words::{listed, words};
use scraper::ElementRef;
use std::collections::HashSet;

impl Spot<'_> {
    pub fn known_name(&self) -> Option<String> {
        let wrappers = self.wrappers();
        let declared = ["itemprop", "data-label", "data-field", "data-title"];
        let declared = wrappers
            .iter()
            .find_map(|e| declared.iter().find_map(|name| e.attr(name)));
        let plural = || {
            self.lineage()
                .take(3)
                .flat_map(class_words)
                .find(|word| listed(PLURALS, word))
        };
        let known = || {
            wrappers.iter().flat_map(|e| class_words(*e)).find(|word| {
                listed(KNOWN, word)
                    && (word != "price" || self.texts().any(|text| text.contains(char::is_numeric)))
            })
        };
        let tag = wrappers
            .iter()
            .map(|e| dom::tag(*e))
            .find(|tag| *tag == "address");
        declared
            .or(tag)
            .map(field_name)
            .or_else(plural)
            .or_else(known)
            .filter(|name| !name.is_empty())
    }

    pub fn name(&self) -> String {
        let before = self.wrappers().last().and_then(|e| {
            let earlier = e.prev_siblings().map(|node| match ElementRef::wrap(node) {
                Some(element) => dom::text(element),
                None => node
                    .value()
                    .as_text()
                    .map(|t| t.trim().to_owned())
                    .unwrap_or_default(),
            });
            earlier.into_iter().find(|text| !text.is_empty())
        });
        let before = before.unwrap_or_default();
        let captioned = before
            .strip_suffix(':')
            .filter(|c| c.len() <= 24)
            .map(field_name);
        let prefixed = self.prefix().map(|prefix| field_name(&prefix));
        let by = before
            .rsplit(' ')
            .next()
            .is_some_and(|word| listed(BY, word) && (word == "by" || self.hrefs().len() > 1))
            .then(|| "author".to_owned());
        let numbered = self
            .texts()
            .all(|text| is_numbered(&text))
            .then(|| "number".to_owned());
        let time = self.is_time().then(|| "date".to_owned());
        let class = || {
            let words = self.wrappers().into_iter().flat_map(class_words);
            words.into_iter().find(|word| {
                word.len() > 2 && word.chars().all(char::is_alphabetic) && !listed(VAGUE, word)
            })
        };
        let texts = Vec::from_iter(self.texts().map(|text| self.core(text)));
        let hook = self.wrappers().into_iter().find_map(css::hook);
        let are_counts = texts.iter().all(|text| {
            text.starts_with(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic)
        });
        // A figure may stand below its caption, with no colon.
        let is_above = |e: ElementRef<'_>| {
            let above = e.prev_siblings().find_map(ElementRef::wrap);
            above.is_some_and(|above| dom::text(above) == before && dom::tag(above) != "td")
        };
        let is_figure =
            are_counts && texts.len() > 2 && before.len() <= 24 && self.elements().all(is_above);
        let unit = values::unit(&texts);
        let named = [
            captioned,
            is_figure.then(|| field_name(&before)),
            texts
                .iter()
                .all(|text| are_counts && text.ends_with('.'))
                .then(|| "rank".to_owned()),
            prefixed,
            numbered,
            self.known_name()
                .filter(|name| name != "count" || unit.is_none()),
            by,
            time,
            values::kind(&texts).map(str::to_owned),
            hook.map(|(_, name)| field_name(name)),
            link_kind(&Vec::from_iter(self.elements())),
            unit,
            class(),
        ];
        named
            .into_iter()
            .flatten()
            .find(|name| !name.is_empty())
            .map(|name| {
                if name == "by" {
                    "author".to_owned()
                } else {
                    name
                }
            })
            .unwrap_or_else(|| "text".to_owned())
    }

    /// The words that join its own text to its children's, at the start and at the end.
    pub fn joints(&self) -> (String, String) {
        let texts: Vec<String> = self.texts().collect();
        let usual = |end: fn(&[&str], usize) -> Option<String>| {
            let of = |text: &String, count| end(&Vec::from_iter(text.split(' ')), count);
            let shared = (1..=3).rev().find_map(|count| {
                let joint = of(texts.first()?, count)?;
                let holders = texts
                    .iter()
                    .filter(|text| of(text, count).as_ref() == Some(&joint));
                (holders.count() * 10 >= texts.len() * 9 && !joint.contains(char::is_numeric))
                    .then_some(joint)
            });
            shared
                .filter(|_| self.reading == Reading::Rest)
                .unwrap_or_default()
        };
        let start = usual(|words, count| (words.len() > count).then(|| words[..count].join(" ")));
        let end = usual(|words, count| {
            Some(words.get(words.len().checked_sub(count)?..)?.join(" "))
                .filter(|own| !own.contains(char::is_alphabetic))
        });
        (start, end)
    }

    fn core(&self, text: String) -> String {
        match self.reading {
            Reading::Rest => text.trim_matches(|c: char| !c.is_alphanumeric()).to_owned(),
            _ => text,
        }
    }

    /// The caption that every value starts with, as in "Town: ...".
    pub fn prefix(&self) -> Option<String> {
        let captions: HashSet<Option<String>> = self
            .texts()
            .map(|t| Some(t.split_once(": ")?.0.to_owned()))
            .collect();
        let only = captions
            .iter()
            .next()
            .filter(|_| captions.len() == 1 && self.found.len() > 1)?;
        only.clone().filter(|caption| caption.len() <= 24)
    }
}

/// The kind of record that links lead to, as in `/category/kilns`.
pub fn link_kind(elements: &[ElementRef<'_>]) -> Option<String> {
    let are_counts = elements
        .iter()
        .all(|e| !dom::text(*e).contains(char::is_alphabetic));
    let links = elements.iter().filter_map(|e| {
        let around = dom::ancestors(*e).take(usize::from(are_counts));
        dom::tagged(*e, &["a"])
            .chain(around)
            .find_map(|a| a.attr("href"))
    });
    let kind = |href: &str| {
        // From a part such as `ref=list` on, a path only says where its link stood.
        let parts = href
            .split('?')
            .next()?
            .split('/')
            .take_while(|part| !part.contains('='));
        let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
        let part = *parts.iter().rev().nth(1)?;
        match are_counts {
            true => kind_of(part).map(|kind| {
                if part.ends_with('s') && elements.len() > 1 && !is_id_of(href, elements) {
                    plural(&kind)
                } else {
                    kind
                }
            }),
            false => kind_of(part).or(listed(KNOWN, part).then(|| part.to_owned())),
        }
    };
    let kinds: Vec<Option<String>> = links.map(kind).collect();
    let usual = kinds.get(kinds.len() / 2)?;
    let count = kinds.iter().filter(|own| *own == usual).count();
    usual.clone().filter(|_| count * 10 >= kinds.len() * 9)
}

/// Whether a link ends in a number that is shown, which then counts nothing.
fn is_id_of(href: &str, elements: &[ElementRef<'_>]) -> bool {
    let last = href.trim_end_matches('/').rsplit('/').next();
    elements
        .iter()
        .any(|e| Some(dom::text(*e).trim_start_matches('#')) == last)
}

/// What to call a list, by the classes of one of its rows or of what holds them.
pub fn list_name(row: ElementRef<'_>, css: &str) -> String {
    let chosen = lists::row_classes(css)
        .into_iter()
        .flat_map(|class| words(class).into_iter().rev());
    let holder = dom::ancestors(row).next();
    let id = holder
        .and_then(|holder| holder.attr("id"))
        .map(words)
        .unwrap_or_default();
    let mut all = chosen
        .chain(class_words(row))
        .chain(holder.into_iter().flat_map(class_words))
        .chain(id);
    let is_telling = |word: &String| {
        word.len() > 2 && word.chars().all(char::is_alphabetic) && !listed(VAGUE, &singular(word))
    };
    all.find(is_telling)
        .map_or("items".to_owned(), |word| plural(&singular(&word)))
}

/// The words of an element's classes, each class's last word first.
pub fn class_words(element: ElementRef<'_>) -> Vec<String> {
    let classes = element
        .attr("class")
        .unwrap_or_default()
        .split_ascii_whitespace();
    let lasting = css::classes(element);
    let telling = classes
        .filter(|class| !css::is_style(class))
        .flat_map(|class| {
            let mut words = words(class);
            words.retain(|word| lasting.contains(&class) || listed(KNOWN, word));
            words.into_iter().rev()
        });
    telling.collect()
}

pub fn is_numbered(text: &str) -> bool {
    text.strip_prefix('#')
        .is_some_and(|digits| digits.parse::<u64>().is_ok())
}

pub const PLURALS: &str = "labels tags categories topics authors keywords genres assignees badges";
const BY: &str = "by de par von por di door";
pub const KNOWN: &str = "salary author user owner date time price status state category description summary \
    snippet excerpt abstract count comments replies views votes score rating stars version size \
    location address language year publisher company type priority email phone duration hits";
const VAGUE: &str = "item items body main content inner outer wrapper wrap container cell column \
    row box card link value field info meta detail details data element block list entry result \
    ellipsis middle flex root text label typography mui span search pos neg";
