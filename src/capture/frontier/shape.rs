//! The shape of an address: what it has in common with the others of its kind.

use std::collections::{BTreeMap, HashMap, HashSet};

use percent_encoding::percent_decode_str;
use url::Url;

use crate::policy::ACTION_KEYS;
use crate::words::{GROUPS, TREES, listed, namespaced};

/// A URL's path and query, with those of a route in its fragment added on.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Address {
    pub segments: Vec<String>,
    /// Without the keys that have no value.
    pub query: BTreeMap<String, String>,
}

/// Knows which segments of a site's paths name records.
#[derive(Default)]
pub struct Shapes {
    /// From the path of each record seen in a list to that path with `*` for what varies.
    records: HashMap<Vec<String>, Vec<String>>,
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
    /// Learns from the links of one column of a list, which have equally many segments. False if
    /// they are not records but a menu: a few plain words. `is_named` picks out segments that the
    /// user asked for, which keep a kind of their own.
    pub fn learn(
        &mut self,
        column: &[&Address],
        in_table: bool,
        is_named: impl Fn(&str) -> bool,
    ) -> bool {
        let Some(first) = column.first() else {
            return false;
        };
        let varies = |index: &usize| {
            column
                .iter()
                .any(|a| a.segments[*index] != first.segments[*index])
        };
        let varying: Vec<usize> = (0..first.segments.len()).filter(varies).collect();
        let Some(&last) = varying.last() else {
            return column.iter().any(|address| address.query != first.query);
        };
        let names: HashSet<&String> = column
            .iter()
            .map(|address| &address.segments[last])
            .collect();
        let is_plain = |name: &&String| {
            name.chars()
                .all(|c| c.is_ascii_lowercase() || c == '_' || c == '.')
        };
        let is_kind = |before: usize| listed(GROUPS, &first.segments[before]);
        if !in_table
            && names.len() <= LONGEST_MENU
            && names.iter().all(is_plain)
            && !last.checked_sub(1).is_some_and(is_kind)
        {
            return false;
        }
        let is_small = names.len() <= LONGEST_MENU;
        for address in column {
            let path = &address.segments[..=last];
            let mut pattern = self.path(path);
            for &index in varying
                .iter()
                .filter(|i| !(is_small && !is_id(&path[**i]) && is_named(&path[**i])))
            {
                pattern[index] = ANY.to_owned();
            }
            self.names
                .extend((in_table && pattern[last] == ANY).then(|| path[last].clone()));
            self.records.entry(path.to_vec()).or_insert(pattern);
        }
        true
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

    fn path(&self, segments: &[String]) -> Vec<String> {
        let known = (1..=segments.len())
            .rev()
            .find_map(|length| self.records.get(&segments[..length]));
        let mut pattern = known.cloned().unwrap_or_default();
        let rest = segments[pattern.len()..].iter();
        pattern.extend(rest.map(|part| {
            if is_id(part) || self.names.contains(part) {
                ANY.to_owned()
            } else {
                part.clone()
            }
        }));
        for at in (1..segments.len())
            .filter(|at| listed(GROUPS, &segments[at - 1]) && !listed(GROUPS, &segments[*at]))
        {
            pattern[at] = ANY.to_owned();
        }
        // In a tree, depth makes no new kind of page. Being a file does.
        if let Some(at) = segments
            .iter()
            .position(|part| listed(TREES, part))
            .filter(|at| at + 1 < segments.len())
        {
            let is_file = segments.last().is_some_and(|last| last.contains('.'));
            pattern.splice(
                at + 1..,
                is_file
                    .then(|| "file".to_owned())
                    .into_iter()
                    .chain([ANY.to_owned()]),
            );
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
    (listed(ACTION_KEYS, &key) || listed("page section controller", &key)) && !is_id(value)
}

/// A number, a hash, a version, a handle, an expression or a long slug. Not `v2` or `oauth2`.
fn is_id(text: &str) -> bool {
    let digits = text.chars().filter(char::is_ascii_digit).count();
    text.starts_with(|c: char| c.is_ascii_digit() || c == '@')
        || text.contains(['/', ':', '=', '(', '"', ' '])
        || digits >= 2
        || text.matches('-').count() >= 3
}

const ANY: &str = "*";
const LONGEST_MENU: usize = 12;
