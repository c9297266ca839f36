//! The explorer's choices: what pages have offered, and what to do next. Pure and deterministic.

mod aim;
mod controls;
mod effects;
mod lead;
mod links;
mod redo;
mod scores;
mod searching;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexSet;
use scraper::Html;
use url::Url;

pub use aim::Review;
pub use lead::{Act, Lead, describe};
pub use scores::Role;

use crate::model::goal::Goal;
use crate::model::shapes::{Address, Shapes};
use crate::model::{lexicon, terms};
use crate::policy::{Links, Stance};
use crate::recording::Recording;
use crate::recording::survey::{Arrival, Control, Place, Survey};
use crate::text::domain::are_one_site;
use crate::text::words::says;
use lead::Seen;

/// What a step showed.
#[derive(Debug)]
pub struct Sight {
    pub step: usize,
    pub url: Url,
    pub text: String,
    pub survey: Survey,
}

impl Sight {
    pub fn of(recording: &Recording, step: usize) -> Option<Self> {
        let page = recording.steps.get(step)?.page.as_ref()?;
        Some(Self {
            step,
            url: page.url.clone(),
            text: page.text.clone(),
            survey: page.survey.as_deref()?.clone(),
        })
    }

    pub fn arrival(&self) -> &Arrival {
        &self.survey.arrival
    }
}

pub struct Frontier {
    entry: Url,
    subtree: Vec<String>,
    goal: Goal,
    stance: Stance,
    links: Links,
    shapes: Shapes,
    /// The kinds of page on which a list has been seen.
    listings: HashSet<String>,
    /// By step.
    pages: HashMap<usize, Seen>,
    leads: Vec<Lead>,
    kinds: HashMap<String, Tally>,
    /// How many kinds with each trait have been followed.
    traits: HashMap<String, i32>,
    /// How many searches, filters and pagers have been used on each kind of page.
    uses: HashMap<String, i32>,
    /// The identities of the leads followed, and the URLs seen.
    done: HashSet<String>,
    /// The shapes of address that have shown signs of writing.
    given_up: HashSet<String>,
    /// How many of each menu's links have.
    writes_by_menu: HashMap<String, usize>,
    /// The words of each kind of page, the best first.
    sources: Vec<searching::Source>,
    /// How many controls of each role have been used in a row, and asked for nothing new.
    idle: HashMap<Role, i32>,
    /// The controls that did so, wherever they stood.
    idle_names: HashSet<(String, String)>,
    aim: aim::Aim,
    left_alone: IndexSet<(&'static str, String)>,
}

/// What has become of the leads of one kind.
#[derive(Default)]
struct Tally {
    followed: usize,
    missed: usize,
    /// How many opened a submenu. These are not counted as followed.
    submenus: i32,
    typed: searching::Typed,
}

impl Frontier {
    pub fn new(entry: &Url, goal: Option<&str>, stance: Stance) -> Self {
        Self {
            entry: entry.clone(),
            subtree: Vec::new(),
            goal: goal.map(Goal::new).unwrap_or_default(),
            stance,
            links: Links::default(),
            shapes: Shapes::default(),
            listings: HashSet::new(),
            pages: HashMap::new(),
            leads: Vec::new(),
            kinds: HashMap::new(),
            traits: HashMap::new(),
            uses: HashMap::new(),
            done: HashSet::from([entry.to_string()]),
            given_up: HashSet::new(),
            writes_by_menu: HashMap::new(),
            sources: Vec::new(),
            idle: HashMap::new(),
            idle_names: HashSet::new(),
            aim: aim::Aim::default(),
            left_alone: IndexSet::new(),
        }
    }

    /// Takes in what a page's markup says of its links. It comes before the page's sight.
    pub fn read_links(&mut self, page: &Html, url: &Url) {
        self.links.read(page, url);
    }

    /// Follows no more leads of this one's kind.
    pub fn give_up(&mut self, lead: &Lead) {
        self.kinds.entry(lead.kind.clone()).or_default().followed = EXHAUSTED;
        let shape = lead.url().map(|url| self.shapes.of(&Address::of(url)));
        self.given_up.extend(shape);
        if let Some(menu) = lead.menu() {
            *self.writes_by_menu.entry(menu.to_owned()).or_default() += 1;
        }
    }

    /// Takes in the entry page, wherever redirects have put it.
    pub fn enter(&mut self, sight: &Sight) {
        self.entry = sight.url.clone();
        let mut page = self.page_of(sight);
        page.relevance = if self.goal.is_in(&page.address.text()) {
            scores::GOAL
        } else {
            scores::ENTRY
        };
        self.subtree = page.address.segments.clone();
        self.subtree.pop_if(|last| last.contains('.'));
        self.take_in(page, sight, None, Vec::new());
    }

    /// Takes in what following a lead showed.
    pub fn observe(&mut self, via: &Lead, sight: &Sight) {
        if !sight.arrival().answered || sight.arrival().is_error || !self.is_of_the_site(&sight.url)
        {
            return;
        }
        let before = self.pages.get(&via.from).cloned().unwrap_or_default();
        let mut page = self.page_of(sight);
        page.relevance = via.relevance;

        let same_view = sight.arrival().posted || page.address.same_view(&before.address);
        let pages_on = matches!(via.role, Role::NextLink | Role::Pager | Role::Tab);
        if via.role.stays() && (same_view || pages_on) {
            *self.uses.entry(before.kind.clone()).or_default() += 1;
            (page.kind, page.record) = (before.kind.clone(), before.record.clone());
            (page.depth, page.is_record, page.is_narrowed) = (before.depth, before.is_record, true);
            page.is_subset = before.rows > page.rows && via.role != Role::Tab;
            page.terms = if before.terms.is_empty() {
                page.terms
            } else {
                before.terms.clone()
            };
        } else {
            page.depth = before.depth + 1;
            page.is_record = matches!(
                via.role,
                Role::Record | Role::Row | Role::Related | Role::Suggestion
            );
            page.is_narrowed =
                via.role.stays() || (!page.is_record && self.listings.contains(&page.kind));
            if via.role == Role::Row && page.address == before.address {
                page.kind = format!("{} record", before.kind);
                page.record = sight.step.to_string();
            } else if via.role == Role::MenuItem && page.address == before.address {
                page.kind.clone_from(&via.kind);
            }
        }
        let follow_ups = self.follow_ups(via, &before, &page, sight);
        self.take_in(page, sight, Some(via), follow_ups);
    }

    /// Takes the best lead off the frontier. `at` is the step that left the page as it is.
    pub fn next(&mut self, at: Option<usize>) -> Option<Lead> {
        let mut leads = std::mem::take(&mut self.leads);
        leads.retain(|lead| self.score(lead, Some(lead.from)).is_some());
        self.leads = leads;
        let scored = self.leads.iter().enumerate();
        let scored =
            scored.filter_map(|(index, lead)| Some((self.score(lead, at)?, Reverse(index))));
        let (_, Reverse(best)) = scored.max().filter(|(score, _)| *score >= scores::FLOOR)?;
        // A box stays on offer for its second word, wherever the first one leads.
        let mut lead = match self.leads[best].act {
            Act::Search { .. } => self.leads[best].clone(),
            Act::Do(_) => self.leads.remove(best),
        };
        // Its page is no more promising than it was itself.
        lead.relevance = (lead.relevance + self.sameness(&lead)).max(0);
        let tally = self.kinds.entry(lead.kind.clone()).or_default();
        tally.followed += 1;
        self.done.extend(lead.identity.clone());
        self.done.extend(lead.url().map(Url::to_string));
        for (shared, _) in lead.traits.iter().filter(|_| tally.followed == 1) {
            *self.traits.entry(shared.clone()).or_default() += 1;
        }
        Some(lead)
    }

    /// Whether all that is left is of doubtful worth, so that the gaps should choose among it.
    pub fn is_in_doubt(&self, at: Option<usize>) -> bool {
        let mut scores = self.leads.iter().filter_map(|lead| self.score(lead, at));
        scores.all(|score| score < scores::SURE)
    }

    /// Notes that a lead could not be followed, so that another of its kind may be.
    pub fn missed(&mut self, lead: &Lead) {
        let tally = self.kinds.entry(lead.kind.clone()).or_default();
        tally.missed += 1;
        if tally.missed <= MOST_MISSES {
            tally.followed = tally.followed.saturating_sub(1);
        }
        self.leads
            .retain(|other| (other.from, &other.act) != (lead.from, &lead.act));
    }

    /// Each link that was not followed on principle: why, and its URL.
    pub fn left_alone(&self) -> impl Iterator<Item = (&str, &str)> {
        self.left_alone
            .iter()
            .map(|(why, url)| (*why, url.as_str()))
    }

    /// One lead of each kind that was worth following and never was, best first.
    pub fn untried(&self) -> Vec<String> {
        let is_new = |lead: &&Lead| {
            self.kinds
                .get(&lead.kind)
                .is_none_or(|tally| tally.followed == 0)
        };
        let mut leads: Vec<&Lead> = self.leads.iter().filter(is_new).collect();
        leads.retain(|lead| self.score(lead, None) >= Some(scores::FLOOR));
        leads.sort_by_key(|lead| Reverse(self.score(lead, None)));
        let mut kinds = HashSet::new();
        leads.retain(|lead| kinds.insert(&lead.kind));
        leads.into_iter().map(Lead::describe).collect()
    }

    /// A public site may keep its content on the hosts beside the entry's. No session goes there.
    pub fn is_of_the_site(&self, url: &Url) -> bool {
        url.origin() == self.entry.origin()
            || self.stance == Stance::Visitor && are_one_site(url, &self.entry)
    }

    /// None when the lead has nothing left to teach.
    fn score(&self, lead: &Lead, at: Option<usize>) -> Option<i32> {
        let names = [lead.identity.as_deref(), lead.url().map(Url::as_str)];
        if names
            .into_iter()
            .flatten()
            .any(|name| self.done.contains(name))
        {
            return None;
        }
        let has_given_up = |url| self.given_up.contains(&self.shapes.of(&Address::of(url)));
        if !self.given_up.is_empty() && lead.url().is_some_and(has_given_up) {
            return None;
        }
        // One link of a menu may only lead home. With two that act, being in it shows nothing.
        let writes = lead.menu().and_then(|menu| self.writes_by_menu.get(menu));
        if writes.is_some_and(|writes| *writes > 1) && lead.relevance < scores::GOAL {
            return None;
        }
        let tally = self.kinds.get(&lead.kind);
        let (followed, submenus) = tally.map_or((0, 0), |tally| (tally.followed, tally.submenus));
        let points = lead.role.points().get(followed)?;
        let submenu = if lead.level > 1 {
            scores::SAME_SUBMENU
        } else {
            scores::SAME_MENU
        };
        let is_near = lead.url().is_some() || at == Some(lead.from);
        let page = self
            .pages
            .get(&lead.from)
            .filter(|page| lead.role.stays() && page.relevance < scores::ENTRY);
        let uses = page
            .and_then(|page| self.uses.get(&page.kind))
            .map_or(0, |uses| (uses - 3).max(0));
        let fatigue = self.sameness(lead) + submenus * submenu + uses * scores::SAME_PAGE;
        let way_back = if is_near { 0 } else { scores::RETURN };
        let words = if lead.is_search() {
            self.wordlessness(lead)
        } else {
            0
        };
        let score = points + lead.merit() + fatigue + way_back + self.closes(lead)?;
        let score = score + self.idleness(lead)?;
        // A box that is worth a word gets one in the end.
        Some((score + words).max(score.min(scores::FLOOR)))
    }

    /// What a lead loses by being like others that have been followed.
    fn sameness(&self, lead: &Lead) -> i32 {
        let own = self
            .kinds
            .get(&lead.kind)
            .map_or(0, |tally| i32::from(tally.followed > 0));
        let others = |shared| {
            self.traits
                .get(shared)
                .map_or(0, |kinds| (kinds - own).max(0))
        };
        lead.traits
            .iter()
            .map(|(shared, points)| others(shared) * points)
            .sum()
    }

    fn page_of(&self, sight: &Sight) -> Seen {
        let (address, survey) = (Address::of(&sight.url), &sight.survey);
        Seen {
            kind: self.shapes.view(&address),
            address,
            has_list: !survey.rows.is_empty(),
            record: sight.url.to_string(),
            terms: terms::from_rows(&survey.rows),
            controls: survey.controls.iter().map(control_key).collect(),
            rows: survey.rows.len(),
            ..Seen::default()
        }
    }

    fn take_in(&mut self, page: Seen, sight: &Sight, via: Option<&Lead>, mut leads: Vec<Lead>) {
        self.done.insert(sight.url.to_string());
        if page.has_list {
            self.listings.insert(page.kind.clone());
        }
        let open_tabs = sight
            .survey
            .controls
            .iter()
            .filter(|control| control.selected && !page.is_narrowed);
        for tab in open_tabs {
            self.kinds
                .entry(controls::button_kind(&page, tab))
                .or_default()
                .followed = EXHAUSTED;
        }
        self.take_words(&page, sight);
        // A narrowed page repeats the controls of the whole one, where they are better tried.
        let revealed = via.is_some_and(|via| via.role == Role::Reveal);
        for mut lead in self
            .control_leads(&page, sight)
            .into_iter()
            .filter(|_| !revealed)
        {
            // A box is the same box on the page that it leads to.
            if let Some(via) =
                via.filter(|via| lead.is_search() && via.is_search() && via.traits == lead.traits)
            {
                lead = Lead {
                    from: lead.from,
                    act: lead.act,
                    cause: lead.cause,
                    ..via.clone()
                };
            }
            let goes_on = via.is_some_and(|via| via.kind == lead.kind);
            if !page.is_narrowed || goes_on || !self.kinds.contains_key(&lead.kind) {
                leads.push(lead);
            }
        }
        leads.extend(self.link_leads(&page, sight));
        for lead in leads {
            self.offer(lead);
        }
        self.pages.insert(sight.step, page);
    }

    fn offer(&mut self, lead: Lead) {
        self.kinds.entry(lead.kind.clone()).or_default();
        if self.score(&lead, Some(lead.from)).is_none() {
            return;
        }
        let worth = |lead: &Lead| lead.role.points()[0] + lead.merit();
        let rivals = self
            .leads
            .iter()
            .filter(|other| other.kind == lead.kind && worth(other) >= worth(&lead));
        let rivals: Vec<&Lead> = rivals.collect();
        let is_known = rivals.iter().any(|other| other.identity == lead.identity);
        if lead.url().is_none() || (!is_known && rivals.len() < MOST_OF_A_KIND) {
            self.leads.push(lead);
        }
    }

    fn leave_alone(&mut self, why: &'static str, url: &str) {
        self.left_alone.insert((why, url.to_owned()));
    }
}

/// The title of the row of the main list that an element is in: the longest of its first texts.
fn row_title(place: &Place, survey: &Survey) -> Option<String> {
    let pieces = survey.rows.get(place.row?)?;
    let is_own =
        |piece: &&String| survey.rows.iter().filter(|row| row.contains(piece)).count() == 1;
    let own = pieces.iter().filter(is_own).take(3);
    own.max_by_key(|piece| piece.chars().filter(|c| c.is_alphabetic()).count())
        .cloned()
}

fn control_key(control: &Control) -> (String, String, String) {
    let target = &control.target;
    (
        target.role.clone(),
        target.name.clone(),
        control.place.group.clone(),
    )
}

fn filter_bonus(name: &str) -> i32 {
    if says(name, lexicon::ORDERING) {
        scores::ORDERING
    } else if says(name, lexicon::COMMON_FILTERS) {
        scores::COMMON_FILTER
    } else {
        0
    }
}

const LONG_LIST: usize = 8;
const MOST_MISSES: usize = 3;
const MOST_OF_A_KIND: usize = 8;
/// More leads of one kind than any role has points for.
const EXHAUSTED: usize = 9;
