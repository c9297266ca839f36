//! The shape of an address: what it has in common with the others of its kind.

use std::collections::{BTreeMap, HashSet};

use percent_encoding::percent_decode_str;
use url::Url;

use super::columns::LONGEST_MENU;
use super::ids::may_be_id;
use super::lexicon::GROUPS;
use super::routes::{Routes, differing};
use crate::policy::ACTION_KEYS;
use crate::text::words::{listed, namespaced};

/// A URL's path and query, with those of a route in its fragment added on.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Address {
    pub segments: Vec<String>,
    /// Without the keys that have no value.
    pub query: BTreeMap<String, String>,
}

/// Knows which segments of a site's paths name records.
#[derive(Default)]
pub struct Shapes {
    routes: Routes,
    /// The names of the records in tables, which other paths may hold too.
    names: HashSet<String>,
}

impl Address {
    pub fn of(url: &Url) -> Self {
        let fragment = url.fragment().unwrap_or_default().trim_start_matches('!');
        let (route, route_query) = match fragment.split_once('?') {
            None if fragment.contains('=') => ("", fragment),
            parts => parts.unwrap_or((fragment, "")),
        };
        let parts = url
            .path()
            .split('/')
            .chain(route.split('/'))
            .filter(|part| !part.is_empty());
        let pairs = url
            .query_pairs()
            .chain(form_urlencoded::parse(route_query.as_bytes()));
        let pairs = pairs.filter(|(_, value)| !value.is_empty());
        let mut query: BTreeMap<String, String> = pairs
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        // A name in a namespace says what kind of page it is, in the path or in the query.
        let named = query.extract_if(.., |key, value| {
            key == "title" && namespaced(value).is_some()
        });
        let named: Vec<String> = named
            .flat_map(|(_, name)| name.split('/').map(str::to_owned).collect::<Vec<_>>())
            .collect();
        let parts = parts
            .map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned())
            .chain(named);
        let segments = parts.flat_map(|part| match namespaced(&part) {
            Some((space, rest)) => vec![space.to_owned(), rest.to_owned()],
            None => vec![part],
        });
        Self {
            segments: segments.collect(),
            query,
        }
    }

    /// Without the `index.html` that a folder's page may end in.
    pub fn named_segments(&self) -> &[String] {
        match self.segments.split_last() {
            Some((last, folder)) if last.starts_with("index.htm") => folder,
            _ => &self.segments,
        }
    }

    /// The query's members that say what the script is to do.
    pub fn actions(&self) -> Vec<(&String, &String)> {
        self.query
            .iter()
            .filter(|(key, value)| is_action(key, value))
            .collect()
    }

    /// Whether both show the same list or record, though perhaps filtered or paged differently.
    pub fn same_view(&self, other: &Self) -> bool {
        self.segments == other.segments && self.actions() == other.actions()
    }

    /// The keys to which this address gives a value that `from` does not.
    pub fn changes(&self, from: &Self) -> Vec<&str> {
        let changed = self
            .query
            .iter()
            .filter(|(key, value)| from.query.get(*key) != Some(value));
        changed.map(|(key, _)| key.as_str()).collect()
    }

    /// The segments and short values that `from` does not have, as text.
    pub fn text_beyond(&self, from: &Self) -> String {
        let mut rest = self.clone();
        let shared = self
            .segments
            .iter()
            .zip(&from.segments)
            .take_while(|(a, b)| a == b);
        rest.segments.drain(..shared.count());
        rest.query
            .retain(|key, value| value.len() <= 40 && from.query.get(key) != Some(value));
        rest.text()
    }

    /// Its segments and values, as text.
    pub fn text(&self) -> String {
        let parts: Vec<&str> = self
            .segments
            .iter()
            .chain(self.query.values())
            .map(String::as_str)
            .collect();
        parts.join(" ")
    }
}

impl Shapes {
    /// Learns from a column of links to records. A few that the user named keep a kind each.
    pub fn learn(&mut self, column: &[&Address], in_table: bool, is_named: impl Fn(&str) -> bool) {
        let family: Vec<Vec<String>> = column.iter().map(|own| own.segments.clone()).collect();
        let open = differing(&family);
        let Some(&last) = open.last() else { return };
        let names: HashSet<&String> = family.iter().map(|path| &path[last]).collect();
        let is_own_kind =
            |part: &str| names.len() <= LONGEST_MENU && !may_be_id(part) && is_named(part);
        for path in &family {
            for &at in open.iter().filter(|at| !is_own_kind(&path[**at])) {
                self.routes.add(path, &open, at..at + 1);
                self.names
                    .extend((in_table && at == last).then(|| path[at].clone()));
            }
        }
    }

    /// The path pattern, the query's keys, and the values of those that name an action.
    pub fn of(&self, address: &Address) -> String {
        let member = |(key, value): (&String, &String)| match is_action(key, value) {
            true => format!("{key}={value}"),
            false => key.replace(|c: char| c.is_ascii_digit(), ""),
        };
        let query: Vec<String> = address.query.iter().map(member).collect();
        format!(
            "/{}?{}",
            self.path(&address.segments).join("/"),
            query.join("&")
        )
    }

    /// The shape without the keys that only filter, sort or page.
    pub fn view(&self, address: &Address) -> String {
        let mut bare = address.clone();
        bare.query
            .retain(|key, value| is_action(key, value) || names_record(key));
        self.of(&bare)
    }

    /// Whether the path ends in the name of a record.
    pub fn is_record(&self, address: &Address) -> bool {
        self.path(&address.segments)
            .last()
            .is_some_and(|last| last == ANY)
    }

    /// The path with `*` for each segment that names a record, or may.
    fn path(&self, segments: &[String]) -> Vec<String> {
        let is_guessed = |(at, part): (usize, &String)| {
            let is_member = at > 0 && listed(GROUPS, &segments[at - 1]) && !listed(GROUPS, part);
            match is_member || may_be_id(part) || self.names.contains(part) {
                true => ANY.to_owned(),
                false => part.clone(),
            }
        };
        let mut pattern: Vec<String> = segments.iter().enumerate().map(is_guessed).collect();
        // In a tree, depth makes no new kind of page. Being a file does.
        for slot in self.routes.slots(segments).into_iter().rev() {
            let is_file = slot.is_tree && segments[slot.range.end - 1].contains('.');
            let file = is_file.then(|| "file".to_owned());
            pattern.splice(slot.range, file.into_iter().chain([ANY.to_owned()]));
        }
        pattern
    }
}

/// Whether a query key picks a record, and so does not filter a list.
pub fn names_record(key: &str) -> bool {
    listed("id title name slug key path file", key) || key.ends_with("_id")
}

fn is_action(key: &str, value: &str) -> bool {
    let key = key.to_lowercase();
    (listed(ACTION_KEYS, &key) || listed("page section controller", &key)) && !may_be_id(value)
}

const ANY: &str = "*";
