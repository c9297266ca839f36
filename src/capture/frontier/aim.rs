//! Turning to what the tools still lack, once inference has seen what was recorded so far.

use std::collections::{HashMap, HashSet};

use super::{Frontier, Lead, Role, scores};
use crate::infer::{self, Draft, gaps};
use crate::model::shapes::Address;
use crate::policy::Audit;
use crate::recording::Recording;
use crate::spec::{Effect, Lack, Shape};

/// What inference makes of a recording.
pub struct Review {
    steps: usize,
    /// The steps whose pages gave a listing.
    listed: Vec<usize>,
    gaps: Vec<gaps::Opening>,
    has_search_and_record: bool,
}

/// The last review, by kind of page.
#[derive(Default)]
pub struct Aim {
    /// How many steps it saw.
    steps: usize,
    listings: HashSet<String>,
    lacks: HashMap<String, HashSet<Lack>>,
    /// The addresses of the links that have an uncovered word of the goal.
    wanted: HashSet<String>,
}

impl Review {
    pub fn of(recording: &Recording) -> Self {
        let drafts = infer::infer(recording, &Audit::of(recording)).drafts;
        let is_tool = |draft: &&Draft| draft.tool.effect == Effect::Read && draft.doubt.is_none();
        let tools: Vec<&Draft> = drafts.iter().filter(is_tool).collect();
        let listings = tools.iter().filter(|d| d.tool.result.shape == Shape::Rows);
        Self {
            steps: recording.steps.len(),
            listed: listings.flat_map(|draft| draft.steps.clone()).collect(),
            gaps: gaps::of(recording, &tools),
            has_search_and_record: tools
                .iter()
                .any(|d| d.roles.values().any(|role| *role == infer::Role::Search))
                && tools
                    .iter()
                    .any(|d| d.tool.result.shape == Shape::Record && !d.suppliers.is_empty()),
        }
    }

    /// Whether the tools find and open records, and lack nothing that the goal names.
    pub fn is_enough(&self) -> bool {
        self.has_search_and_record
            && self
                .gaps
                .iter()
                .all(|opening| opening.gap.lack != Lack::Goal)
    }
}

impl Frontier {
    pub fn aim(&mut self, review: Review) {
        let kinds = |steps: &[usize]| -> Vec<String> {
            let pages = steps.iter().filter_map(|step| self.pages.get(step));
            pages.map(|page| page.kind.clone()).collect()
        };
        let mut aim = Aim {
            steps: review.steps,
            listings: kinds(&review.listed).into_iter().collect(),
            ..Aim::default()
        };
        for gaps::Opening { gap, steps } in review.gaps {
            for kind in kinds(&steps) {
                aim.lacks.entry(kind).or_default().insert(gap.lack);
            }
            aim.wanted
                .extend((gap.lack == Lack::Goal).then_some(gap.at));
        }
        self.aim = aim;
    }

    /// The points for the gap that a lead may close. None for a control of a page that gives no
    /// listing, and draws none.
    pub(super) fn closes(&self, lead: &Lead) -> Option<i32> {
        let page = self.pages.get(&lead.from);
        let Some(page) = page.filter(|_| lead.from < self.aim.steps) else {
            return Some(0);
        };
        let own = self.aim.lacks.get(&page.kind);
        let lacks = |lack| own.is_some_and(|own| own.contains(&lack));
        let leads_up = |url| {
            page.address
                .segments
                .starts_with(&Address::of(url).segments)
        };
        let is_wanted =
            |url: &url::Url| self.aim.wanted.contains(&url[url::Position::BeforePath..]);
        let closes = match lead.role {
            Role::Record | Role::Row => lacks(Lack::Record),
            Role::Search | Role::Field | Role::Reveal => lacks(Lack::Search),
            Role::Pager | Role::NextLink | Role::Scroll => lacks(Lack::NextPage),
            _ => (lead.url())
                .is_some_and(|url| is_wanted(url) || lacks(Lack::Supplier) && leads_up(url)),
        };
        let is_listing = self.aim.listings.contains(&page.kind) || lacks(Lack::Rows);
        match closes {
            true => Some(scores::GAP),
            false => (is_listing || !lead.role.needs_a_list()).then_some(0),
        }
    }
}
