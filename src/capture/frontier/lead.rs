//! A thing that could be done next, and what is remembered of the page that offered it.

use std::collections::HashSet;

use url::{Position, Url};

use super::{Role, scores};
use crate::model::shapes::Address;
use crate::policy::Cause;
use crate::recording::Action;
use crate::spec::target::Target;

#[derive(Debug, Clone)]
pub struct Lead {
    /// The step whose page offered it.
    pub from: usize,
    pub role: Role,
    pub act: Act,
    /// What the write gate is told while it is followed.
    pub cause: Cause,
    /// The title of the row of the main list that offered it.
    pub row: Option<String>,
    /// It is in the content of a page with a list, and leads elsewhere.
    pub is_beside_list: bool,
    /// Leads of one kind are expected to teach the same thing.
    pub(super) kind: String,
    /// Of the leads with one identity, only one is followed.
    pub(super) identity: Option<String>,
    /// What it shares with leads of other kinds, and what each of those followed costs it.
    pub(super) traits: Vec<(String, i32)>,
    /// How many menus deep it is.
    pub(super) level: usize,
    pub(super) depth: i32,
    pub(super) relevance: i32,
    pub(super) bonus: i32,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Act {
    Do(Action),
    /// Types a word that is chosen when the time comes.
    Search {
        target: Target,
        enter: bool,
    },
}

/// A page as a step left it.
#[derive(Debug, Clone, Default)]
pub struct Seen {
    /// Equal for pages that are expected to have the same controls.
    pub kind: String,
    pub address: Address,
    /// How many links lie between the entry and it.
    pub depth: i32,
    pub relevance: i32,
    pub has_list: bool,
    pub is_record: bool,
    /// Tells one record from another, whichever of its tabs is on show.
    pub record: String,
    /// A search, filter, pager or tab has been used on it.
    pub is_narrowed: bool,
    /// Its rows are some of those of a list that has been seen whole.
    pub is_subset: bool,
    /// Words to search its list for.
    pub terms: Vec<String>,
    /// The role, name and group of each control.
    pub controls: HashSet<(String, String, String)>,
    pub rows: usize,
}

impl Seen {
    pub fn lead(&self, from: usize, role: Role, kind: String, act: Act, cause: Cause) -> Lead {
        Lead {
            from,
            role,
            act,
            cause,
            row: None,
            is_beside_list: false,
            kind,
            identity: None,
            traits: Vec::new(),
            level: 0,
            depth: self.depth,
            relevance: self.relevance * role.inherits() / 100,
            bonus: 0,
        }
    }
}

impl Lead {
    pub fn kind(&self) -> &str {
        &self.kind
    }

    pub fn describe(&self) -> String {
        match &self.act {
            Act::Do(action) => describe(action),
            Act::Search { target, .. } => printable(&format!("search in \"{}\"", target.name)),
        }
    }

    pub(super) fn scored(mut self, relevance: i32, bonus: i32) -> Self {
        self.relevance = self.relevance.max(relevance);
        self.bonus += bonus;
        self
    }

    /// The part of its score that never changes.
    pub(super) fn merit(&self) -> i32 {
        self.relevance + self.bonus + self.depth * scores::DEPTH
    }

    pub fn url(&self) -> Option<&Url> {
        match &self.act {
            Act::Do(Action::Open { url, .. }) => Some(url),
            _ => None,
        }
    }

    /// The menu or column that a link to another part of the site is in.
    pub(super) fn menu(&self) -> Option<&str> {
        let (group, _) = self.traits.first().filter(|_| self.role == Role::Section)?;
        Some(group)
    }

    pub(super) fn is_search(&self) -> bool {
        matches!(self.act, Act::Search { .. })
    }

    pub fn target(&self) -> Option<&Target> {
        match &self.act {
            Act::Search { target, .. }
            | Act::Do(
                Action::Click { target }
                | Action::DoubleClick { target }
                | Action::Type { target, .. }
                | Action::Choose { target, .. },
            ) => Some(target),
            Act::Do(Action::Open { .. } | Action::Scroll) => None,
        }
    }
}

/// An action as one short line that is safe to print.
pub fn describe(action: &Action) -> String {
    printable(&match action {
        Action::Open { url, .. } => format!("open {}", &url[Position::BeforePath..]),
        Action::Click { target } => format!("click \"{}\"", target.name),
        Action::DoubleClick { target } => format!("double-click \"{}\"", target.name),
        Action::Type { text, .. } => format!("search for \"{text}\""),
        Action::Choose { label, .. } => format!("choose \"{label}\""),
        Action::Scroll => "scroll".to_owned(),
    })
}

fn printable(text: &str) -> String {
    text.chars().filter(|c| !c.is_control()).take(120).collect()
}
