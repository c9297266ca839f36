//! Which links a crawl follows, and in what order. Pure.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use regex::Regex;
use url::{Origin, Url};

use super::content::Link;
use crate::policy::{ACTION_KEYS, Gesture, risky_link};
use crate::text::words::{listed, words};

pub struct Frontier {
    origin: Origin,
    rules: Rules,
    /// In the order in which they were found.
    waiting: IndexMap<Url, Rank>,
    tried: HashSet<Url>,
    read: HashSet<Url>,
    /// The links that are not followed, and why.
    passed: HashMap<Url, &'static str>,
}

pub struct Rules {
    pub deepest: usize,
    pub include: Option<Regex>,
    pub exclude: Option<Regex>,
}

/// The least is read first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    is_in_menu: bool,
    /// The number of links that lead to it.
    depth: usize,
}

impl Frontier {
    pub fn new(start: &Url, rules: Rules) -> Self {
        Self {
            origin: start.origin(),
            rules,
            waiting: IndexMap::new(),
            tried: HashSet::new(),
            read: HashSet::new(),
            passed: HashMap::new(),
        }
    }

    /// The page to read next, and its depth. It waits until it is struck off.
    pub fn next(&self) -> Option<(Url, usize)> {
        let (url, rank) = self.waiting.iter().min_by_key(|(_, rank)| **rank)?;
        Some((url.clone(), rank.depth))
    }

    pub fn strike(&mut self, url: &Url) {
        self.waiting.shift_remove(url);
        self.tried.insert(url.clone());
    }

    /// Notes where a load has ended. Refuses a page that a redirect has made a repeat.
    pub fn arrive(&mut self, url: &Url) -> Result<(), &'static str> {
        let url = page_of(url);
        self.strike(&url);
        let is_new = self.read.insert(url);
        is_new
            .then_some(())
            .ok_or("It leads to a page that was read.")
    }

    /// Takes in the links of a page at this depth.
    pub fn offer(&mut self, links: &[Link], depth: usize) {
        for link in links {
            let (url, depth) = (page_of(&link.url), depth + 1);
            // An icon beside a link named "Delete" often has the same address and no name.
            if self.tried.contains(&url) || self.passed.get(&url) == Some(&ACTING) {
                continue;
            }
            match self.objection(&url, acts(link), depth) {
                Some(reason) if reason == ACTING || !self.waiting.contains_key(&url) => {
                    self.pass(url, reason)
                }
                Some(_) => {}
                None => {
                    self.passed.remove(&url);
                    let rank = Rank {
                        is_in_menu: link.is_in_menu,
                        depth,
                    };
                    let known = self.waiting.entry(url).or_insert(rank);
                    known.is_in_menu &= rank.is_in_menu;
                    known.depth = known.depth.min(depth);
                }
            }
        }
    }

    pub fn pass(&mut self, url: Url, reason: &'static str) {
        self.waiting.shift_remove(&url);
        self.passed.insert(url, reason);
    }

    pub fn left(&self) -> usize {
        self.waiting.len()
    }

    /// How many links were not followed, by reason.
    pub fn passed(&self) -> BTreeMap<&'static str, usize> {
        let mut counts = BTreeMap::new();
        for reason in self.passed.values() {
            *counts.entry(*reason).or_default() += 1;
        }
        counts
    }

    fn objection(&self, url: &Url, acts: bool, depth: usize) -> Option<&'static str> {
        let fits = |pattern: &Regex| pattern.is_match(url.as_str());
        let Rules {
            deepest,
            include,
            exclude,
        } = &self.rules;
        let is_wanted = include.as_ref().is_none_or(fits) && !exclude.as_ref().is_some_and(fits);
        match () {
            () if url.origin() != self.origin => Some("to other origins"),
            () if acts => Some(ACTING),
            () if is_file(url) => Some("to files"),
            () if !is_wanted => Some("filtered out"),
            () if depth > *deepest => Some("beyond maxDepth"),
            () => None,
        }
    }
}

/// What the user allows an agent to do on purpose, a crawl still does not do by the way.
fn acts(link: &Link) -> bool {
    let destination = Some(&link.url);
    let is_risky = |label: &String| {
        risky_link(&link.url, label).is_some() || Gesture { label, destination }.kind().is_some()
    };
    link.is_button || opens_an_editor(&link.url) || link.labels.iter().any(is_risky)
}

/// That can lock a page for others, and has nothing new to read.
fn opens_an_editor(url: &Url) -> bool {
    let is_edit = |name: &str| words(name) == ["edit"];
    let mut query = url.query_pairs();
    url.path().rsplit('/').next().is_some_and(is_edit)
        || query.any(|(key, value)| listed(ACTION_KEYS, &key) && is_edit(&value))
}

fn is_file(url: &Url) -> bool {
    let Some(mime) = mime_guess::from_path(url.path()).first() else {
        return false;
    };
    let is_media = ["image", "audio", "video", "font"].contains(&mime.type_().as_str());
    is_media
        || FILE_TYPES
            .iter()
            .any(|sign| mime.subtype().as_str().contains(sign))
}

/// An address without its place in the page. A fragment with a slash is an app's route.
fn page_of(url: &Url) -> Url {
    let mut page = url.clone();
    page.set_fragment(url.fragment().filter(|fragment| fragment.contains('/')));
    page
}

const ACTING: &str = "that may act";
/// Parts of the subtypes of files that a browser saves instead of showing.
const FILE_TYPES: [&str; 9] = [
    "pdf",
    "zip",
    "x-tar",
    "compressed",
    "csv",
    "msword",
    "ms-excel",
    "officedocument",
    "opendocument",
];
