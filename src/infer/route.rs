//! Telling the parts of a path that name a record from those that name a kind of page.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::call::{Call, Segment};
use super::content::Content;
use super::families;
use super::known::Known;
use super::sample::{Sample, Source};
use crate::extract::walls;
use crate::policy::Audit;
use crate::words::{GROUPS, TREES, listed, words};

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Fixed(Segment),
    /// A value, between a separator and a file ending.
    Open {
        after: char,
        ending: String,
        /// In a tree, whether it is a file and not a folder.
        is_file: bool,
    },
}

impl Piece {
    /// Whether it is only the slash that ends a path.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Fixed(segment) if segment.raw.is_empty())
    }
}

/// A path as a route and the values in it.
pub struct Routed {
    pub route: Vec<Piece>,
    /// For each open piece, its value and whether that took more than one segment.
    pub values: Vec<(String, bool)>,
}

/// What has been learned about which segments vary: the values seen after each prefix, in which
/// `None` stands for any segment.
#[derive(Default)]
pub struct Router {
    rules: IndexMap<Vec<Option<String>>, HashSet<String>>,
}

impl Router {
    pub fn learn(samples: &[Sample<'_>], known: &Known, audit: &Audit) -> Self {
        let mut router = Self::default();
        for sample in samples {
            router.learn_typed(sample);
            router.learn_listed(sample, known);
            if let Some(page) = sample.page() {
                families::of(page, audit)
                    .iter()
                    .for_each(|family| router.learn_family(family, samples));
            }
        }
        let mut kinds: IndexMap<_, Vec<&Sample<'_>>> = IndexMap::new();
        for sample in samples.iter().filter(|sample| sample.call.method == "GET") {
            let kin = kinds
                .entry((&sample.call.origin, sample.call.segments.len()))
                .or_default();
            if kin.len() < MAX_COMPARED
                && kin
                    .iter()
                    .all(|other| other.call.segments != sample.call.segments)
            {
                kin.iter()
                    .for_each(|other| router.learn_pair(other, sample, known));
                kin.push(sample);
            }
        }
        router
    }

    pub fn route(&self, call: &Call) -> Routed {
        let parts = texts(call);
        let mut routed = Routed {
            route: Vec::new(),
            values: Vec::new(),
        };
        let mut at = 0;
        while let Some(segment) = call.segments.get(at) {
            if let Some(path) = in_tree(&parts, at) {
                let is_file = parts.last().is_some_and(|last| last.contains('.'));
                routed.route.push(Piece::Open {
                    after: segment.after,
                    ending: String::new(),
                    is_file,
                });
                routed.values.push((path, true));
                break;
            }
            let applies = |prefix: &[Option<String>]| {
                prefix.len() == at
                    && prefix
                        .iter()
                        .zip(&parts)
                        .all(|(p, part)| p.as_ref().is_none_or(|p| p == part))
            };
            let rules: Vec<_> = self
                .rules
                .iter()
                .filter(|(prefix, _)| applies(prefix))
                .collect();
            let learned = (at + 1..=parts.len().min(at + MAX_SPAN)).rev().find(|end| {
                let value = parts[at..*end].join("/");
                rules
                    .iter()
                    .any(|(_, values)| values.contains(split_ending(&value).0))
            });
            let is_member = at > 0
                && !parts[at].is_empty()
                && !rules.is_empty()
                && listed(GROUPS, &parts[at - 1]);
            let is_version =
                parts[at].len() <= 3 && at + 1 < parts.len() && (at == 0 || parts[at - 1] == "api");
            let end = learned.or(
                (is_member || is_id(split_ending(&parts[at]).0) && !is_version).then_some(at + 1),
            );
            match end {
                Some(end) => {
                    let whole = parts[at..end].join("/");
                    let (value, ending) = split_ending(&whole);
                    routed.route.push(Piece::Open {
                        after: segment.after,
                        ending: ending.to_owned(),
                        is_file: false,
                    });
                    routed.values.push((value.to_owned(), end > at + 1));
                }
                None => routed.route.push(Piece::Fixed(segment.clone())),
            }
            at = end.unwrap_or(at + 1);
        }
        routed
    }

    fn add(&mut self, parts: &[String], open: &[usize], start: usize, end: usize) {
        let is_open = |at: usize| open.contains(&at) || is_id(&parts[at]);
        let prefix = (0..start)
            .map(|at| (!is_open(at)).then(|| parts[at].clone()))
            .collect();
        let value = split_ending(&parts[start..end].join("/")).0.to_owned();
        if !value.is_empty() {
            self.rules.entry(prefix).or_default().insert(value);
        }
    }

    fn learn_typed(&mut self, sample: &Sample<'_>) {
        let parts = texts(&sample.call);
        let in_slot = |typed: &str| sample.call.slots.values().any(|value| value == typed);
        let Some(typed) = sample.typed.filter(|typed| !in_slot(typed)) else {
            return;
        };
        if let Some(at) = parts
            .iter()
            .rposition(|part| split_ending(part).0.eq_ignore_ascii_case(typed))
        {
            self.add(&parts, &[], at, at + 1);
        }
    }

    /// Segments that an earlier answer listed. A plain word must be in the page's address too,
    /// since a list of menu entries would match the API's own words.
    fn learn_listed(&mut self, sample: &Sample<'_>, known: &Known) {
        let address = sample.address;
        let parts = texts(&sample.call);
        let shown = address.map(|url| texts(&Call::of(url, encoding_rs::UTF_8)).join("/"));
        let mut open = Vec::new();
        let mut start = usize::from(sample.source == Source::Script);
        while start < parts.len() {
            let end = (start + 1..=parts.len().min(start + MAX_SPAN))
                .rev()
                .find(|end| {
                    let whole = parts[start..*end].join("/");
                    let value = split_ending(&whole).0;
                    let is_plain = value.chars().all(|c| c.is_ascii_lowercase());
                    let in_address = shown
                        .as_ref()
                        .is_some_and(|shown| shown.ends_with(value) && start > 1);
                    value.len() > 2
                        && !value.ends_with('/')
                        && known.identifies(value)
                        && (!is_plain || in_address)
                });
            if let Some(end) = end {
                self.add(&parts, &open, start, end);
                open.extend(start..end);
            }
            start = end.unwrap_or(start + 1);
        }
        // With no steps to show what was typed, what follows "search" is taken for it.
        let searched = parts.len() > 1 && listed("search find", &parts[parts.len() - 2]);
        if searched
            && address.is_none()
            && sample
                .call
                .slots
                .keys()
                .all(|place| !super::inputs::names_search(place))
        {
            self.add(&parts, &open, parts.len() - 1, parts.len());
        }
    }

    /// Links at one position in a list's rows name records, if the pages behind them are alike.
    fn learn_family(&mut self, family: &[Vec<String>], samples: &[Sample<'_>]) {
        let mut visited: IndexMap<Vec<String>, &Sample<'_>> = IndexMap::new();
        for sample in samples
            .iter()
            .filter(|sample| sample.source != Source::Script)
        {
            let parts = texts(&sample.call);
            if family.contains(&parts) {
                visited.entry(parts).or_insert(sample);
            }
        }
        let visited: Vec<&Sample<'_>> = visited.into_values().take(6).collect();
        let pairs = visited
            .iter()
            .enumerate()
            .flat_map(|(i, a)| visited[..i].iter().map(|b| alike(a, b)));
        let (agreeing, all) = pairs.fold((0, 0), |(yes, all), same| {
            (yes + usize::from(same), all + 1)
        });
        let trusted = if all == 0 {
            family.len() >= 5
        } else {
            agreeing * 2 >= all
        };
        let first = &family[0];
        let differs = |at: &usize| family.iter().any(|parts| parts.get(*at) != first.get(*at));
        let longest = family.iter().map(Vec::len).max().unwrap_or(0);
        let open: Vec<usize> = (0..longest).filter(differs).collect();
        let (Some(start), true) = (open.first().copied(), trusted) else {
            return;
        };
        let even = family.iter().all(|parts| parts.len() == longest);
        for parts in family.iter().filter(|parts| parts.len() > start) {
            if even {
                open.iter()
                    .for_each(|at| self.add(parts, &open, *at, at + 1));
            } else {
                let trailing = usize::from(parts.last().is_some_and(String::is_empty));
                self.add(parts, &[], start, (parts.len() - trailing).max(start + 1));
            }
        }
    }

    /// Two alike answers whose paths differ in one segment, which each of them is about.
    fn learn_pair(&mut self, a: &Sample<'_>, b: &Sample<'_>, known: &Known) {
        let (left, right) = (texts(&a.call), texts(&b.call));
        let open: Vec<usize> = (0..left.len())
            .filter(|at| left[*at] != right[*at])
            .collect();
        let [at] = open[..] else { return };
        let is_last = left[at + 1..].iter().all(String::is_empty);
        let is_about = |sample: &Sample<'_>, part: &str| {
            let value = split_ending(part).0;
            let is_member = at > 0 && listed(GROUPS, &left[at - 1]);
            is_member
                || self.rules.values().any(|values| values.contains(value))
                || match &sample.content {
                    Content::Html(page) => {
                        let heading: Vec<String> = walls::headings(&page.dom)
                            .iter()
                            .flat_map(|h| words(h))
                            .collect();
                        !value.is_empty()
                            && words(value)
                                .iter()
                                .all(|word| heading.contains(word) || word.parse::<u64>().is_ok())
                    }
                    Content::Json { value: answer, .. } => {
                        known.columns(value).next().is_some() || (at > 0 && holds(answer, value, 2))
                    }
                    _ => known.identifies(value),
                }
        };
        // `/orders` and `/people` are sections, however alike their pages look.
        let is_section = |part: &str| {
            part.chars().all(|c| c.is_ascii_lowercase())
                && (left.len() == 1 || super::names::singular(part) != part)
        };
        if (is_last || a.json().is_some())
            && !(a.page().is_some()
                && (at == 0 || !listed(GROUPS, &left[at - 1]))
                && (is_section(&left[at]) || is_section(&right[at])))
            && is_about(a, &left[at])
            && is_about(b, &right[at])
            && alike(a, b)
        {
            self.add(&left, &[], at, at + 1);
            self.add(&right, &[], at, at + 1);
        }
    }
}

/// Whether a value looks made by a machine to identify something.
pub fn is_id(value: &str) -> bool {
    let digits = value.chars().filter(char::is_ascii_digit).count();
    let only = |extra: &str| {
        value
            .chars()
            .all(|c| c.is_ascii_hexdigit() || extra.contains(c))
    };
    let keyed = value.split_once('-').is_some_and(|(a, b)| {
        let is_number = |text: &str| !text.is_empty() && text.chars().all(|c| c.is_ascii_digit());
        is_number(a) || (is_number(b) && a.chars().all(|c| c.is_ascii_uppercase()))
    });
    let is_token = value.len() >= 16
        && digits >= 3
        && value.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    digits > 0
        && (digits == value.len()
            || keyed
            || is_token
            || (value.len() >= 8 && digits > 1 && only("-")))
}

/// Whether two answers have the same build.
pub fn alike(a: &Sample<'_>, b: &Sample<'_>) -> bool {
    match (&a.content, &b.content) {
        (Content::Html(a), Content::Html(b)) => a.resembles(b) && a.columns() == b.columns(),
        (Content::Json { value: a, .. }, Content::Json { value: b, .. }) => {
            super::shapes::alike(a, b)
        }
        (Content::Text(_), Content::Text(_))
        | (Content::Missing(_), _)
        | (_, Content::Missing(_)) => true,
        _ => false,
    }
}

/// The rest of a path, if from here on it names a folder or a file.
fn in_tree(parts: &[String], at: usize) -> Option<String> {
    let follows_tree = listed(TREES, &parts[at.checked_sub(1)?]);
    (follows_tree && !parts[at].is_empty()).then(|| parts[at..].join("/"))
}

fn holds(answer: &serde_json::Value, text: &str, depth: usize) -> bool {
    let mut members = answer
        .as_object()
        .into_iter()
        .flat_map(|members| members.values());
    answer == text || (depth > 0 && members.any(|member| holds(member, text, depth - 1)))
}

pub fn texts(call: &Call) -> Vec<String> {
    call.segments.iter().map(Segment::text).collect()
}

pub fn split_ending(part: &str) -> (&str, &str) {
    match part.rfind('.') {
        Some(dot) if listed("json html htm xml php aspx jsp", &part[dot + 1..]) => {
            part.split_at(dot)
        }
        _ => (part, ""),
    }
}

const MAX_SPAN: usize = 8;
const MAX_COMPARED: usize = 100;
