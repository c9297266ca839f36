//! Which drafts are worth having, and in what order.

use std::collections::HashSet;

use super::content::Content;
use super::names::{ascii_words, singular};
use super::reading::Reading;
use super::sample::Source;
use super::{Arguments, Draft, Evidence, Role, shapes};
use crate::extract::json::plain;
use crate::recording::{Action, Recording};
use crate::spec::{Format, Shape, Via};
use crate::words::{listed, words};

/// Scores a draft, or says why it is not worth a tool.
pub(super) fn judge(
    mut draft: Draft,
    reading: &Reading<'_>,
    evidence: &Evidence<'_>,
) -> Result<Draft, &'static str> {
    let facts = Facts::of(&draft, reading, evidence);
    if let Some(reason) = facts.objection() {
        return Err(reason);
    }
    let table = [
        (facts.goal_in_name, 15, "its name matches the goal"),
        (
            facts.goal_is_name,
            20,
            "every word of its name is in the goal",
        ),
        (
            facts.depth > 2,
            -10,
            "it is three or more pages from the entry",
        ),
        (
            facts.is_batch,
            -30,
            "the page asks it about many records at once",
        ),
        (facts.is_bare, -20, "its rows have one field"),
        (facts.goal_in_fields, 5, "its fields match the goal"),
        (facts.searched, 25, "it is a search"),
        (
            facts.keyed && facts.supplied,
            25,
            "it reads a record that a listing gives",
        ),
        (facts.keyed && !facts.supplied, 5, "it reads a record"),
        (facts.rows >= 5, 15, "it lists five rows or more"),
        (facts.rows >= 15, 5, "it lists fifteen rows or more"),
        (reading.pager.is_some(), 10, "it has further pages"),
        (facts.filtered, 5, "it has filters"),
        (facts.near_entry, 10, "it is at or below the entry URL"),
        (
            facts.displayed == Some(true),
            10,
            "the page displayed its data",
        ),
        (
            facts.displayed == Some(false),
            -15,
            "the page did not display its data",
        ),
        (
            facts.is_fixed_record,
            -15,
            "it always returns the same record",
        ),
        (
            facts.is_chore,
            -25,
            "it is about the account or the software",
        ),
        (draft.tool.via != Via::Http, -10, "it needs a browser"),
    ];
    let samples = reading.endpoint.samples.len();
    let seen = format!(
        "seen {samples} {}",
        if samples == 1 { "time" } else { "times" }
    );
    let scores = table.iter().filter(|(applies, ..)| *applies);
    draft.score = scores.clone().map(|(_, points, _)| points).sum();
    let lines = scores.map(|(_, points, why)| format!("{points:+}: {why}"));
    draft
        .tool
        .evidence
        .splice(0..0, std::iter::once(seen).chain(lines));
    Ok(draft)
}

/// The telling words of a goal, in the singular.
pub(super) fn goal_words(goal: &str) -> HashSet<String> {
    let words = goal.split_whitespace().flat_map(ascii_words);
    words
        .filter(|w| w.len() > 2 && !listed(GOAL_FILLER, w))
        .map(|w| singular(&w))
        .collect()
}

struct Facts {
    goal_in_name: bool,
    goal_is_name: bool,
    goal_in_fields: bool,
    /// The fewest page loads from the entry to one of its requests.
    depth: usize,
    is_batch: bool,
    is_bare: bool,
    searched: bool,
    keyed: bool,
    supplied: bool,
    filtered: bool,
    /// The most rows in one answer.
    rows: usize,
    is_empty: bool,
    near_entry: bool,
    is_entry: bool,
    /// For a script's request, whether the page showed what it returned, if that is known.
    displayed: Option<bool>,
    is_fixed_record: bool,
    is_page: bool,
    is_chore: bool,
    is_foreign: bool,
    is_menu: bool,
    is_form: bool,
    was_kept: bool,
    /// Different ids all gave one answer.
    is_unmoved: bool,
}

impl Facts {
    fn of(draft: &Draft, reading: &Reading<'_>, evidence: &Evidence<'_>) -> Self {
        let (samples, key, inputs) = (
            &reading.endpoint.samples,
            &reading.endpoint.key,
            &reading.plan.inputs,
        );
        let in_goal = |word: &String| evidence.goal.contains(&singular(word));
        let is_listing = reading.result.shape == Shape::Rows;
        let keyed = inputs
            .iter()
            .any(|input| input.role == Role::Id && input.required);
        let shown = samples
            .iter()
            .filter(|sample| sample.source == Source::Script)
            .filter_map(|sample| match &sample.content {
                Content::Json { value, .. } => Some(shapes::displayed(value, sample.shown?) >= 2),
                Content::Text(text) => {
                    let shown = words(sample.shown?);
                    Some(
                        words(text)
                            .iter()
                            .take(40)
                            .filter(|word| shown.contains(word))
                            .count()
                            >= 3,
                    )
                }
                _ => None,
            });
        let is_content = |value: &serde_json::Value| {
            value.is_object() || value.is_array() || plain(value).len() > 1
        };
        let told: HashSet<String> = reading
            .rows()
            .flat_map(|row| row.values())
            .filter(|v| is_content(v) && !v.is_boolean())
            .map(plain)
            .collect();
        let entry = &evidence.recording.entry;
        let asked: HashSet<String> = inputs
            .iter()
            .flat_map(|input| input.values())
            .map(plain)
            .collect();
        let only_scalars = |row: &crate::extract::Row| {
            row.len() == 1
                && row.values().all(|v| {
                    v.as_array()
                        .is_some_and(|a| a.iter().all(|i| !i.is_object()))
                })
        };
        Self {
            goal_in_name: draft.noun.words.iter().any(in_goal),
            goal_is_name: draft.noun.words.iter().all(in_goal),
            depth: draft
                .steps
                .iter()
                .map(|step| depth(evidence.recording, *step))
                .min()
                .unwrap_or(0),
            is_batch: samples.iter().any(|sample| sample.call.is_batch),
            is_bare: is_listing
                && reading
                    .result
                    .fields
                    .values()
                    .filter(|field| !field.extra)
                    .count()
                    == 1,
            goal_in_fields: reading
                .result
                .fields
                .keys()
                .flat_map(|name| words(name))
                .any(|word| in_goal(&word)),
            searched: is_listing
                && inputs
                    .iter()
                    .any(|input| input.role == Role::Search && !input.values().is_empty()),
            keyed,
            supplied: !draft.suppliers.is_empty(),
            filtered: is_listing && inputs.iter().any(|input| input.role == Role::Filter),
            rows: reading
                .data
                .iter()
                .flatten()
                .filter(|_| is_listing)
                .map(|data| data.rows().len())
                .max()
                .unwrap_or(0),
            is_empty: told.difference(&asked).next().is_none()
                || (reading.result.format == Format::Table
                    && reading
                        .rows()
                        .all(|row| row.len() < 2 && row.values().all(|value| value.is_number())))
                || (!is_listing && reading.rows().all(|row| row.keys().eq(["title"]))),
            near_entry: entry.path().len() > 1
                && samples.iter().any(|sample| {
                    sample
                        .address
                        .unwrap_or(&sample.url)
                        .path()
                        .starts_with(entry.path())
                }),
            is_entry: samples.iter().any(|sample| sample.url == *entry),
            displayed: shown.reduce(|a, b| a || b),
            is_fixed_record: !is_listing && !keyed,
            is_page: reading.result.format == Format::Html,
            is_chore: draft
                .noun
                .words
                .iter()
                .chain(&draft.noun.context)
                .any(|word| listed(CHORES, &singular(word)) && !in_goal(word)),
            is_foreign: site_of(&key.origin) != site_of(&evidence.entry.origin),
            is_menu: !is_listing && !keyed && reading.rows().all(only_scalars),
            is_form: !is_listing
                && draft
                    .noun
                    .words
                    .iter()
                    .any(|word| listed("new add create edit compose register signup", word)),
            was_kept: reading.data.iter().any(Option::is_some),
            is_unmoved: keyed
                && (!is_listing
                    || inputs
                        .iter()
                        .any(|input| input.role == Role::Id && input.place().is_none()))
                && ignores_ids(draft),
        }
    }

    fn objection(&self) -> Option<&'static str> {
        let is_used = self.displayed == Some(true)
            || (self.displayed.is_none() && (self.searched || self.keyed && self.supplied));
        let unasked = !self.searched && !self.keyed && !self.goal_in_name;
        let objections = [
            (
                self.is_foreign && !is_used,
                "another origin, whose data the page did not display",
            ),
            (self.was_kept && self.is_empty, "its answers held no data"),
            (self.was_kept && self.is_menu, "it only fills a menu"),
            (self.is_unmoved, "different ids gave the same answer"),
            (self.is_form, "a page with a form for writing"),
            (
                self.displayed == Some(false) && unasked && self.rows < 5,
                "the page displayed nothing from it",
            ),
            (
                self.was_kept
                    && self.is_fixed_record
                    && self.is_page
                    && !self.goal_in_name
                    && !self.is_entry,
                "one page with no rows and no inputs",
            ),
            (
                self.was_kept
                    && self.is_fixed_record
                    && !self.is_page
                    && !self.goal_in_name
                    && self.displayed != Some(true),
                "one fixed record, such as settings or a status",
            ),
        ];
        objections
            .into_iter()
            .find(|(applies, _)| *applies)
            .map(|(_, reason)| reason)
    }
}

/// Whether calls that differed only in their ids all gave one answer.
fn ignores_ids(draft: &Draft) -> bool {
    let rest = |arguments: &Arguments| {
        let mut rest = arguments.clone();
        rest.retain(|name, _| draft.roles[name] != Role::Id);
        rest
    };
    let pairs = draft
        .seen
        .iter()
        .enumerate()
        .flat_map(|(at, a)| draft.seen[..at].iter().map(move |b| (a, b)));
    let mut pairs = pairs
        .filter(|(a, b)| rest(&a.0) == rest(&b.0) && !a.1.rows().is_empty())
        .peekable();
    pairs.peek().is_some() && pairs.all(|(a, b)| a.1 == b.1)
}

fn depth(recording: &Recording, step: usize) -> usize {
    let earlier = |at: &usize| recording.steps.get(*at)?.after.filter(|before| before < at);
    let way = std::iter::successors(Some(step), earlier).filter_map(|at| recording.steps.get(at));
    way.filter(|step| step.after.is_some() && matches!(step.action, Action::Open { .. }))
        .count()
}

/// The last two labels of an origin's host name, or the whole origin when its host is an address.
fn site_of(origin: &str) -> String {
    let url = url::Url::parse(origin).ok();
    match url
        .as_ref()
        .and_then(url::Url::domain)
        .filter(|domain| domain.contains('.'))
    {
        Some(domain) => domain.rsplit('.').take(2).collect(),
        None => origin.to_owned(),
    }
}

const GOAL_FILLER: &str = "the and this that its for with from about search read browse look find \
    list get add edit file create view show all into their";
const CHORES: &str = "setting preference account profile notification session permission config \
    configuration swagger help license privacy term cookie password daemon health nux banner auth";
