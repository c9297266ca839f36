//! Which word a box is given, and what it means when that finds nothing.

use std::cmp::Reverse;

use super::{Frontier, LONG_LIST, Lead, Role, Seen, Sight, scores};
use crate::model::terms;
use crate::recording::survey::Region;

/// The words of one kind of page.
pub struct Source {
    kind: String,
    /// How likely the site is to search these rows.
    weight: i32,
    words: Vec<String>,
}

/// What one box has been given.
#[derive(Default)]
pub struct Typed {
    pub words: Vec<String>,
    /// The kind of page that gave the last of them.
    source: Option<String>,
    /// The kinds whose word found nothing.
    fruitless: Vec<String>,
}

impl Frontier {
    /// A word that this box has not had yet.
    pub fn word_for(&mut self, lead: &Lead) -> Option<String> {
        let (source, word) = self.next_word(lead)?;
        let typed = &mut self.kinds.entry(lead.kind.clone()).or_default().typed;
        typed.words.push(word.clone());
        typed.source = source;
        Some(word)
    }

    /// A box's own example may be the only text that it takes, so a step that failed does not use
    /// it up.
    pub fn take_back_example(&mut self, lead: &Lead) {
        if let (Some(tally), Some(target)) = (self.kinds.get_mut(&lead.kind), lead.target()) {
            tally.typed.words.pop_if(|word| *word == target.name);
        }
    }

    /// A box waits while no long list has words for it.
    pub(super) fn wordlessness(&self, lead: &Lead) -> i32 {
        let is_long = |kind: &String| {
            self.sources
                .iter()
                .any(|s| s.kind == *kind && s.weight >= LONG)
        };
        let is_own = |kind: &String| self.own_page(lead).is_some_and(|page| page.kind == *kind);
        let has_missed =
            (self.kinds.get(&lead.kind)).is_some_and(|t| !t.typed.fruitless.is_empty());
        match self.next_word(lead).and_then(|(source, _)| source) {
            Some(kind) if is_long(&kind) || (is_own(&kind) && !has_missed) => 0,
            _ => scores::NO_WORDS * (1 + i32::from(has_missed)),
        }
    }

    pub(super) fn take_words(&mut self, page: &Seen, sight: &Sight) {
        let is_list = page.rows >= LONG_LIST || !page.is_record;
        let (weight, words) = match page.terms.len() {
            2.. if page.rows >= LONG_LIST => (LONG + page.rows.min(20) as i32, page.terms.clone()),
            2.. => (
                page.rows as i32 + i32::from(is_list) * 8,
                page.terms.clone(),
            ),
            _ => (-LONG, terms::from_text(&sight.text)),
        };
        let weight = weight + page.relevance;
        let known = self.sources.iter().position(|own| own.kind == page.kind);
        if !words.is_empty() && known.is_none_or(|at| self.sources[at].weight < weight) {
            let kind = page.kind.clone();
            self.sources.retain(|own| own.kind != kind);
            self.sources.push(Source {
                kind,
                weight,
                words,
            });
            self.sources.sort_by_key(|own| Reverse(own.weight));
        }
    }

    /// Makes up for a word that found nothing, with one from another list.
    pub(super) fn judge_word(&mut self, via: &Lead, sight: &Sight) {
        let tally = self.kinds.entry(via.kind.clone()).or_default();
        let typed = &mut tally.typed;
        let is_fruitless = typed.words.last().is_some_and(|word| !finds(sight, word));
        if is_fruitless && typed.fruitless.len() < MOST_RETYPED {
            typed
                .fruitless
                .push(typed.source.clone().unwrap_or_default());
            tally.followed = tally.followed.saturating_sub(1);
        }
    }

    /// From its own example, the rows beside it, the site's other lists, or the alphabet.
    fn next_word(&self, lead: &Lead) -> Option<(Option<String>, String)> {
        let nothing = Typed::default();
        let typed = self.kinds.get(&lead.kind).map_or(&nothing, |t| &t.typed);
        let is_new = |word: &&String| !typed.words.contains(word);
        // A box that takes a query in some language shows one as its placeholder.
        let example = lead.target().map(|target| &target.name);
        let example = example.filter(|name| name.contains('=') && name.len() <= 80);
        let page = self.own_page(lead);
        if let Some(example) = example.filter(is_new) {
            return Some((page.map(|page| page.kind.clone()), example.clone()));
        }
        let own = page.map(|page| (&page.kind, &page.terms));
        let others = self.sources.iter().map(|own| (&own.kind, &own.words));
        let sources = own.into_iter().chain(others);
        // Of a long list's words, a second may be in a column that is searched.
        let misses = |kind: &String| typed.fruitless.iter().filter(|own| *own == kind).count();
        let allowed = |kind: &String| 1 + usize::from(own.is_some_and(|(own, _)| own == kind));
        let mut sources = sources.filter(|(kind, _)| misses(kind) < allowed(kind));
        let found = sources.find_map(|(kind, words)| Some((kind, words.iter().find(is_new)?)));
        let letters = LETTERS.map(str::to_owned);
        let letter = || Some((None, letters.iter().find(is_new)?.clone()));
        found
            .map(|(kind, word)| (Some(kind.clone()), word.clone()))
            .or_else(letter)
    }

    fn own_page(&self, lead: &Lead) -> Option<&Seen> {
        let page = self.pages.get(&lead.from);
        page.filter(|page| lead.role != Role::SiteSearch && !page.terms.is_empty())
    }
}

/// Whether a page shows a word somewhere other than in its echo of the search.
fn finds(sight: &Sight, word: &str) -> bool {
    let survey = &sight.survey;
    let names = survey.controls.iter().map(|control| &control.target.name);
    let links = survey
        .links
        .iter()
        .filter(|l| l.place.region == Region::Main);
    let others = names.chain(links.map(|link| &link.label));
    let others = others.filter(|_| word.len() > 1);
    let mut texts = survey.rows.iter().flatten().chain(others);
    texts.any(|text| text.to_lowercase().contains(word))
}

/// The least weight of a list that is too long to be a menu.
const LONG: i32 = 100;
const MOST_RETYPED: usize = 3;
/// For a site that shows nothing until it is asked.
const LETTERS: [&str; 2] = ["e", "a"];
