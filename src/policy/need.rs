//! Whether a page can show its data without a request that is being kept waiting.

use serde::Deserialize;
use url::Url;

use super::message::Message;
use super::{Attempt, Cause, Memory, ids, reading};

/// Why a request that a page made by itself was held for good.
pub const UNNEEDED: &str = "the page showed its data without it";
/// Why one that was let through is not let through again.
pub const FRUITLESS: &str = "the page seemed to need it, and then showed nothing of its answer";

/// What a page at rest shows, apart from its menus, controls and labels.
#[derive(Debug, Clone, PartialEq, Deserialize)]
pub struct Shown {
    pub url: Url,
    pub text: String,
    /// The text of each of the first rows of its lists.
    pub rows: Vec<String>,
    /// It shows a spinner, or a table with headings and no rows.
    pub waits: bool,
    /// It has an empty element, which a script may be about to fill.
    pub has_gap: bool,
}

/// A request that is being kept waiting, and what caused it.
pub type Candidate<'a> = (Attempt<'a>, Cause);

/// What letting a request through did for the page.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Gain {
    Data,
    /// The page went on to ask for something else.
    Progress,
    /// Nothing, as is usual for a search or a list that has no rows.
    NoRows,
    Nothing,
}

/// The one request to let through, if the page needs any. `before` is the page before the action.
pub fn needed(
    waiting: &[Candidate<'_>],
    now: &Shown,
    before: Option<&Shown>,
    memory: &Memory,
) -> Option<usize> {
    let sorts: Vec<Sort> = waiting.iter().map(|one| Sort::of(one, now)).collect();
    // Of two requests about the record on show, one fetches it and one may mark it.
    let is_ambiguous = sorts.iter().filter(|sort| **sort == Sort::Record).count() > 1;
    let length = now.text.chars().count();
    // An app may leave its last route on show until the next one's data has come.
    let is_stale = before.is_some_and(|old| old.url != now.url && old.text == now.text);
    let is_empty = is_stale || length < EMPTY || (now.waits && length < SLIGHT);
    // A page with an id in its address is that record's, however little there is to say of it.
    let is_introduction = length < SLIGHT && now.rows.is_empty() && ids::ids(&now.url).is_empty();
    let is_needed = |at: &usize| match sorts[*at] {
        Sort::Search => !is_answered(&waiting[*at].0, now, before, memory),
        Sort::Rows => is_empty || now.waits || now.has_gap || length < SLIGHT,
        Sort::Plain => is_empty || (is_introduction && now.has_gap),
        Sort::Record => is_empty && !is_ambiguous,
    };
    (0..waiting.len())
        .filter(is_needed)
        .min_by_key(|at| sorts[*at])
}

/// `went_on` is whether the page asked for more once it had the answer.
pub fn gain(sent: &Candidate<'_>, without: &Shown, with: &Shown, went_on: bool) -> Gain {
    let changed = without.text != with.text || (without.waits && !with.waits);
    match Sort::of(sent, without) {
        // What the page shows now may be the answer to the requests that followed.
        Sort::Record if went_on && !changed => Gain::Nothing,
        Sort::Plain if went_on => Gain::Progress,
        _ if changed => Gain::Data,
        Sort::Search | Sort::Rows => Gain::NoRows,
        Sort::Plain | Sort::Record => Gain::Nothing,
    }
}

/// Whether a request names the record whose page is on show.
pub fn is_about_the_page(attempt: &Attempt<'_>, page: &Url) -> bool {
    let slug = ids::segments(page).skip(1).last();
    let id = ids::ids(page).pop().or(slug.map(str::to_owned));
    let body = attempt.body.unwrap_or_default();
    let has_it = |id: &String| {
        ids::holds(body, id) || (ids::is_id(id) && ids::ids(attempt.url).contains(id))
    };
    id.as_ref().is_some_and(has_it)
}

/// The likeliest to read comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sort {
    /// A search box, a filter or a pager caused it.
    Search,
    /// It asks for a number of rows.
    Rows,
    Plain,
    /// It names the record whose page is on show, as a mark or a counter does.
    Record,
}

impl Sort {
    fn of((attempt, cause): &Candidate<'_>, now: &Shown) -> Self {
        let message = Message::of(attempt);
        match cause {
            Cause::Search if message.texts().next().is_some() => Self::Search,
            Cause::Filter => Self::Search,
            _ if reading::asks_for_rows(&message) => Self::Rows,
            Cause::Unknown => Self::Record,
            _ if is_about_the_page(attempt, &now.url) => Self::Record,
            _ => Self::Plain,
        }
    }
}

/// Whether the words of a search have been looked for already, by a read or by the page itself.
/// What sends them once more is then no search: it keeps them, or makes something of them.
fn is_answered(
    attempt: &Attempt<'_>,
    now: &Shown,
    before: Option<&Shown>,
    memory: &Memory,
) -> bool {
    let message = Message::of(attempt);
    let mut texts = message.texts().peekable();
    let is_in_rows = |word: &str| {
        let word = word.to_lowercase();
        !now.rows.is_empty()
            && now
                .rows
                .iter()
                .all(|row| row.to_lowercase().contains(&word))
    };
    let is_only_words = texts.peek().is_some() && !reading::asks_for_rows(&message);
    let has_narrowed = before.is_some_and(|old| old.rows.len() > now.rows.len()) && !now.waits;
    let was_sought = |word: &str| memory.was_asked(word) || is_in_rows(word);
    is_only_words && (has_narrowed || texts.any(|text| was_sought(&text.value)))
}

/// Fewer characters than this are a heading or a "Loading", and no data.
const EMPTY: usize = 24;
/// Fewer than this may be an introduction to data that is still to come.
const SLIGHT: usize = 400;
