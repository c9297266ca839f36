//! What the pages of a recording offer and its drafts lack.

use std::collections::HashSet;

use indexmap::IndexMap;
use url::{Position, Url};

use super::pager::is_numbered_page;
use super::{Draft, Role, title};
use crate::extract::json::plain;
use crate::model::goal::Goal;
use crate::model::lexicon::means_next;
use crate::model::shapes::{Address, Shapes};
use crate::recording::survey::{List, Region, Sort, Survey};
use crate::recording::{PageState, Recording};
use crate::spec::{Gap, Lack, Shape};

/// A gap, and the steps whose pages showed it.
pub struct Opening {
    pub gap: Gap,
    pub steps: Vec<usize>,
}

/// The costliest first. `drafts` are the reads that count as tools.
pub fn of(recording: &Recording, drafts: &[&Draft]) -> Vec<Opening> {
    let mut found = of_goal(recording, drafts);
    found.extend(unread_lists(recording, drafts));
    for draft in drafts {
        found.extend(match draft.tool.result.shape {
            Shape::Rows => of_listing(recording, draft, drafts),
            Shape::Record => Vec::from_iter(of_record(recording, draft, drafts)),
        });
    }
    found.extend(unvisited(recording));
    found.sort_by_key(|opening| opening.gap.lack);
    let mut seen = HashSet::new();
    found.retain(|Opening { gap, .. }| seen.insert(gap.sentence()));
    found
}

/// The words that the site's own links have too, so that they are known to be its nouns.
fn of_goal(recording: &Recording, drafts: &[&Draft]) -> Vec<Opening> {
    let goal = Goal::new(recording.goal.as_deref().unwrap_or_default());
    let said = drafts.iter().flat_map(|draft| {
        let fields = draft.tool.result.fields.keys();
        let own = draft.noun.words.iter().chain(&draft.noun.context);
        own.chain(draft.tool.params.keys()).chain(fields)
    });
    let covered: HashSet<&String> = said.flat_map(|word| goal.words_in(word)).collect();
    let mut gaps: IndexMap<&String, Opening> = IndexMap::new();
    for (step, _, survey) in pages(recording, 0..recording.steps.len()) {
        let menus = survey.links.iter().filter(|link| link.place.list.is_none());
        for link in menus.filter(|link| link.label.split(' ').count() <= 2) {
            let url = Url::parse(&link.url).ok();
            let url = url.filter(|url| url.origin() == recording.entry.origin());
            let word = goal.words_in(&link.label).find(|w| !covered.contains(w));
            if let Some((word, url)) = word.zip(url.filter(|url| *url != recording.entry)) {
                let new = || opening(Lack::Goal, &url, &link.label, vec![step]);
                gaps.entry(word).or_insert_with(new);
            }
        }
    }
    gaps.into_values().collect()
}

/// An app may draw a list from an answer that it got on another page.
fn unread_lists(recording: &Recording, drafts: &[&Draft]) -> Vec<Opening> {
    let answers = drafts.iter().flat_map(|draft| &draft.seen);
    let cells = answers.flat_map(|(_, data)| data.rows()).flatten();
    let given: HashSet<String> = cells.map(|(_, value)| plain(value)).collect();
    let read: HashSet<usize> = drafts.iter().flat_map(|d| d.steps.clone()).collect();
    let mut kinds: IndexMap<String, (bool, Opening)> = IndexMap::new();
    // A later page is its listing's to reach.
    let lists = pages(recording, 0..recording.steps.len())
        .filter(|(_, page, _)| !is_numbered_page(&page.url));
    for (step, page, survey) in lists.filter(|(.., survey)| survey.rows.len() >= LIST) {
        let is_given = |row: &&Vec<String>| row.iter().any(|piece| given.contains(piece));
        let is_read = survey.rows.iter().filter(is_given).count() * 2 > survey.rows.len();
        let kind = kinds.entry(Shapes::default().view(&Address::of(&page.url)));
        let new = || (false, opening(Lack::Rows, &page.url, "", Vec::new()));
        let (was_read, opening) = kind.or_insert_with(new);
        *was_read |= is_read || read.contains(&step);
        opening.steps.push(step);
    }
    let unread = kinds.into_values().filter(|(was_read, _)| !was_read);
    unread.map(|(_, opening)| opening).collect()
}

fn of_listing(recording: &Recording, draft: &Draft, drafts: &[&Draft]) -> Vec<Opening> {
    let rows = draft.seen.iter().flat_map(|(_, data)| data.rows());
    let titles: HashSet<&str> = rows.filter_map(title).collect();
    let draws_it = |survey: &Survey| {
        let mut pieces = survey.rows.iter().flatten();
        pieces.any(|piece| titles.contains(piece.as_str()))
    };
    let own = pages(recording, draft.steps.iter().copied());
    let own: Vec<_> = own.filter(|(.., survey)| draws_it(survey)).collect();
    let Some((_, page, survey)) = own.iter().max_by_key(|(.., survey)| survey.rows.len()) else {
        return Vec::new();
    };
    let steps = || own.iter().map(|(step, ..)| *step).collect();
    let of_kind = || drafts.iter().filter(|d| d.noun.kind == draft.noun.kind);
    let mut suppliers = drafts.iter().flat_map(|d| d.suppliers.values().flatten());
    let is_opened = suppliers.any(|(id, _)| of_kind().any(|listing| listing.id == *id));
    let is_searched = of_kind().any(|d| d.roles.values().any(|role| *role == Role::Search));

    let mut links = survey.links.iter();
    let row_link = links.find(|link| {
        let is_own = link.url.starts_with(&page.url[..Position::BeforePath]);
        is_own && link.place.list == Some(List::Main) && titles.contains(link.label.as_str())
    });
    let row_link = row_link.and_then(|link| Url::parse(&link.url).ok());
    let mut controls = survey.controls.iter();
    let text_box = controls.find(|control| {
        let is_beside = matches!(control.place.region, Region::Main | Region::Bar);
        let writes = control.form.as_ref().is_some_and(|form| !form.is_get());
        control.sort == Sort::Text && is_beside && control.place.list.is_none() && !writes
    });
    let labels = survey.controls.iter().map(|control| &control.target.name);
    let goes_on = survey.links.iter().any(|link| link.next)
        || (labels.chain(survey.links.iter().map(|link| &link.label))).any(|l| means_next(l));
    let is_all = draft
        .seen
        .iter()
        .any(|(_, d)| d.rows().len() > survey.rows.len());

    let record = row_link.filter(|_| !is_opened);
    let search = text_box.filter(|_| !is_searched);
    let next = goes_on && draft.tool.paging.is_none() && !is_all;
    [
        record.map(|url| opening(Lack::Record, &url, "", steps())),
        search.map(|field| opening(Lack::Search, &page.url, &field.target.name, steps())),
        next.then(|| opening(Lack::NextPage, &page.url, "", steps())),
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn of_record(recording: &Recording, draft: &Draft, drafts: &[&Draft]) -> Option<Opening> {
    let is_unsupplied = |name: &String| {
        let mut suppliers = draft.suppliers.get(name).into_iter().flatten();
        draft.tool.params[name].required
            && !suppliers.any(|(id, _)| drafts.iter().any(|other| other.id == *id))
    };
    let (_, page, _) = pages(recording, draft.steps.iter().copied()).next()?;
    let mut names = draft.tool.params.keys();
    (names.any(is_unsupplied)).then(|| opening(Lack::Supplier, &page.url, "", draft.steps.clone()))
}

fn unvisited(recording: &Recording) -> Vec<Opening> {
    let origin = recording.entry.origin().ascii_serialization();
    let each = recording.skipped.iter().filter(|skipped| skipped.is_gap);
    let each = each.filter_map(|skipped| {
        let gap = Gap {
            lack: Lack::Visit,
            at: skipped.examples.first()?.replacen(&origin, "", 1),
            about: skipped.what.clone(),
        };
        let steps = Vec::new();
        Some(Opening { gap, steps })
    });
    each.collect()
}

fn pages(
    recording: &Recording,
    steps: impl Iterator<Item = usize>,
) -> impl Iterator<Item = (usize, &PageState, &Survey)> {
    steps.filter_map(|step| {
        let page = recording.steps.get(step)?.page.as_ref()?;
        Some((step, page, page.survey.as_deref()?))
    })
}

fn opening(lack: Lack, url: &Url, about: &str, steps: Vec<usize>) -> Opening {
    let (at, about) = (url[Position::BeforePath..].to_owned(), about.to_owned());
    let gap = Gap { lack, at, about };
    Opening { gap, steps }
}

/// Fewer rows may be a record's own facts, or a menu.
const LIST: usize = 8;
