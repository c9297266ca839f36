//! Which segments of a site's paths name a record, and which a kind of page.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexMap;

use super::ids::is_id;
use super::lexicon::{GROUPS, PAGE_ENDINGS, TREES};
use crate::text::words::listed;

/// For each position, the values seen there after each prefix, in which `None` is any segment.
#[derive(Default, Clone)]
pub struct Routes(Vec<IndexMap<Vec<Option<String>>, HashSet<String>>>);

/// The segments that hold one value.
pub struct Slot {
    pub range: Range<usize>,
    /// It is the path of a folder or a file, of any depth.
    pub is_tree: bool,
}

impl Routes {
    /// Learns that a value stands in `range`. `open` has the earlier positions that vary too.
    pub fn add(&mut self, parts: &[String], open: &[usize], range: Range<usize>) {
        let is_open = |at: usize| open.contains(&at) || is_id(&parts[at]);
        let prefix = (0..range.start).map(|at| (!is_open(at)).then(|| parts[at].clone()));
        let value = split_ending(&parts[range.clone()].join("/")).0.to_owned();
        if !value.is_empty() {
            self.0
                .resize_with(self.0.len().max(range.start + 1), IndexMap::new);
            let values = self.0[range.start].entry(prefix.collect()).or_default();
            values.insert(value);
        }
    }

    /// Learns from the paths of one kind of record: whatever differs among them is a value.
    pub fn add_family(&mut self, family: &[Vec<String>]) {
        let open = differing(family);
        let Some(start) = open.first().copied() else {
            return;
        };
        let is_even = family.iter().all(|parts| parts.len() == family[0].len());
        for parts in family.iter().filter(|parts| parts.len() > start) {
            if is_even {
                open.iter()
                    .for_each(|at| self.add(parts, &open, *at..at + 1));
            } else {
                let trailing = usize::from(parts.last().is_some_and(String::is_empty));
                self.add(parts, &[], start..(parts.len() - trailing).max(start + 1));
            }
        }
    }

    pub fn knows(&self, value: &str) -> bool {
        let mut values = self.0.iter().flat_map(IndexMap::values);
        values.any(|values| values.contains(value))
    }

    pub fn slots(&self, parts: &[String]) -> Vec<Slot> {
        let (mut slots, mut at) = (Vec::new(), 0);
        while at < parts.len() {
            let follows = |list| at > 0 && !parts[at].is_empty() && listed(list, &parts[at - 1]);
            let is_tree = follows(TREES) && parts[at].parse::<u64>().is_err();
            let applies = |prefix: &[Option<String>]| {
                let mut pairs = prefix.iter().zip(parts);
                pairs.all(|(own, part)| own.as_ref().is_none_or(|own| own == part))
            };
            let rules = self.0.get(at).into_iter().flatten();
            let rules: Vec<_> = rules.filter(|(prefix, _)| applies(prefix)).collect();
            let is_known = |end: &usize| {
                let value = parts[at..*end].join("/");
                let mut known = rules.iter();
                known.any(|(_, values)| values.contains(split_ending(&value).0))
            };
            let ends = at + 1..=parts.len().min(at + MOST_SEGMENTS);
            let learned = ends.rev().filter(|_| !rules.is_empty()).find(is_known);
            let is_version =
                parts[at].len() <= 3 && at + 1 < parts.len() && (at == 0 || follows("api"));
            let is_guessed = (follows(GROUPS) && !rules.is_empty())
                || (is_id(split_ending(&parts[at]).0) && !is_version);
            let end = (is_tree.then_some(parts.len()))
                .or(learned)
                .or(is_guessed.then_some(at + 1));
            slots.extend(end.map(|end| Slot {
                range: at..end,
                is_tree,
            }));
            at = end.unwrap_or(at + 1);
        }
        slots
    }
}

/// The positions at which some of the paths differ.
pub fn differing(family: &[Vec<String>]) -> Vec<usize> {
    let longest = family.iter().map(Vec::len).max().unwrap_or(0);
    let differs = |at: &usize| family.iter().any(|own| own.get(*at) != family[0].get(*at));
    (0..longest).filter(differs).collect()
}

/// A segment without the ending that says how its page is written, and that ending.
pub fn split_ending(part: &str) -> (&str, &str) {
    match part.rfind('.') {
        Some(dot) if listed(PAGE_ENDINGS, &part[dot + 1..]) => part.split_at(dot),
        _ => (part, ""),
    }
}

pub const MOST_SEGMENTS: usize = 8;

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(path: &str) -> Vec<String> {
        path.split('/').map(str::to_owned).collect()
    }

    #[test]
    fn a_segment_is_a_value_by_its_family_or_its_spelling() {
        let mut routes = Routes::default();
        routes.add_family(&["queues/prod/mail", "queues/test/stock"].map(parts));
        for (path, values) in [
            ("queues/test/mail/bindings", vec!["test", "mail"]),
            ("queues/help", vec![]),
            ("api/2/orders/17.json", vec!["17.json"]),
            ("api/tree/7/children", vec!["7"]),
            ("tools/tree/docs/a.md", vec!["docs/a.md"]),
        ] {
            let all = parts(path);
            let slots = routes.slots(&all).into_iter();
            let found: Vec<String> = slots.map(|slot| all[slot.range].join("/")).collect();
            assert_eq!(found, values, "{path}");
        }
    }
}
