//! Which drafts are worth having, and in what order.

use std::collections::HashSet;

use serde_json::Value;

use super::content::Content;
use super::reading::Reading;
use super::sample::Source;
use super::supply::Supply;
use super::{Arguments, Draft, Evidence, Role, shapes};
use crate::extract::json::{leaves, plain};
use crate::extract::{Row, dom};
use crate::model::lexicon::{CHORES, FORM_PAGES};
use crate::model::page::{css, nested};
use crate::recording::{Action, Recording};
use crate::spec::{FieldType, Format, Shape, Via};
use crate::text::domain::are_one_site;
use crate::text::words::{listed, words};

/// What is known of a draft.
struct Facts<'a> {
    draft: &'a Draft,
    reading: &'a Reading<'a>,
    readings: &'a [Reading<'a>],
    evidence: &'a Evidence<'a>,
    is_listing: bool,
    is_searched: bool,
    is_keyed: bool,
    /// A listing gives its ids.
    is_supplied: bool,
    /// Its rows give another tool's ids.
    supplies: bool,
    is_in_goal: bool,
    is_entry: bool,
    /// The most rows in one answer.
    rows: usize,
    /// For a script's request, whether the page showed what it returned, if that is known.
    displayed: Option<bool>,
}

/// Scores a draft, or says why it is not worth a tool.
pub(super) fn judge(
    mut draft: Draft,
    reading: &Reading<'_>,
    (readings, supplies): (&[Reading<'_>], &[Supply]),
    evidence: &Evidence<'_>,
) -> Result<Draft, &'static str> {
    let (samples, inputs) = (&reading.endpoint.samples, &reading.plan.inputs);
    let is_listing = reading.result.shape == Shape::Rows;
    let answers = reading.data.iter().flatten().filter(|_| is_listing);
    let is_search = |i: &super::inputs::Input| i.role == Role::Search && !i.values().is_empty();
    let facts = Facts {
        draft: &draft,
        reading,
        readings,
        evidence,
        is_listing,
        is_searched: is_listing && inputs.iter().any(is_search),
        is_keyed: inputs.iter().any(|i| i.role == Role::Id && i.required),
        is_supplied: !draft.suppliers.is_empty(),
        supplies: supplies.iter().any(|s| s.from == reading.id && s.is_whole),
        is_in_goal: !draft.noun.is_made_up && evidence.goal.is_in(&draft.noun.words.join(" ")),
        is_entry: samples.iter().any(|s| s.url == evidence.recording.entry),
        rows: answers.map(|data| data.rows().len()).max().unwrap_or(0),
        displayed: displayed(reading),
    };
    if let Some(reason) = facts.objection() {
        return Err(reason);
    }
    let (doubt, scores) = (facts.doubt(), facts.scores());
    (draft.doubt, draft.score) = (doubt, scores.iter().map(|(points, _)| points).sum());
    let seen = format!(
        "seen {}",
        crate::text::wording::count(samples.len(), "time")
    );
    let lines = scores
        .iter()
        .map(|(points, why)| format!("{points:+}: {why}"));
    let lines = std::iter::once(seen).chain(lines);
    draft.tool.evidence.splice(0..0, lines);
    Ok(draft)
}

impl Facts<'_> {
    #[rustfmt::skip]
    fn scores(&self) -> Vec<(i32, &'static str)> {
        let (draft, reading, goal) = (self.draft, self.reading, &self.evidence.goal);
        let (samples, fields) = (&reading.endpoint.samples, &reading.result.fields);
        let entry = self.evidence.recording.entry.path();
        let is_below = |url: &url::Url| entry.len() > 1 && url.path().starts_with(entry);
        let depths = draft.steps.iter().map(|step| depth(self.evidence.recording, *step));
        let is_bare = self.is_listing && fields.values().filter(|f| !f.extra).count() == 1;
        let is_filtered = reading.plan.inputs.iter().any(|input| input.role == Role::Filter);
        let mut said = draft.noun.words.iter().chain(&draft.noun.context);
        let is_chore = said.any(|word| is_chore(word) && !goal.is_in(word));
        let table = [
            (self.is_in_goal, 15, "its name matches the goal"),
            (draft.noun.words.iter().all(|word| goal.is_in(word)), 20, "every word of its name is in the goal"),
            (depths.min() > Some(2), -10, "it is three or more pages from the entry"),
            (samples.iter().any(|s| s.call.is_batch), -30, "the page asks it about many records at once"),
            (is_bare, -20, "its rows have one field"),
            (fields.keys().any(|name| goal.is_in(name)), 5, "its fields match the goal"),
            (self.is_searched, 25, "it is a search"),
            (self.is_keyed && self.is_supplied, 25, "it reads a record that a listing gives"),
            (self.is_keyed && !self.is_supplied, 5, "it reads a record"),
            (self.supplies, 5, "it gives another tool's ids"),
            (self.rows >= 5, 15, "it lists five rows or more"),
            (self.rows >= 15, 5, "it lists fifteen rows or more"),
            (reading.pager.is_some(), 10, "it has further pages"),
            (self.is_listing && is_filtered, 5, "it has filters"),
            (samples.iter().any(|s| is_below(s.address.unwrap_or(&s.url))), 10, "it is at or below the entry URL"),
            (self.displayed == Some(true), 10, "the page displayed its data"),
            (self.displayed == Some(false), -15, "the page did not display its data"),
            (self.is_fixed_record(), -15, "it always returns the same record"),
            (is_chore, -25, "it is about the account or the software"),
            (draft.tool.via != Via::Http, -10, "it needs a browser"),
        ];
        let applying = table.into_iter().filter(|(applies, ..)| *applies);
        applying.map(|(_, points, why)| (points, why)).collect()
    }

    /// Why it gives no tool at all.
    fn objection(&self) -> Option<&'static str> {
        let reading = self.reading;
        let was_kept = reading.data.iter().any(Option::is_some);
        let is_page = reading.result.format == Format::Html;
        let is_used = self
            .displayed
            .unwrap_or(self.is_searched || self.supplies || self.is_keyed && self.is_supplied);
        let is_foreign = !are_one_site(
            &reading.endpoint.samples[0].url,
            &self.evidence.recording.entry,
        );
        let is_unasked = !self.is_searched && !self.is_keyed && !self.is_in_goal;
        let is_idle = was_kept && self.is_fixed_record() && !self.is_in_goal;
        let is_form =
            |word: &String| listed(FORM_PAGES, word) || is_chore(word) && word.ends_with("up");
        let mut ids = reading
            .plan
            .inputs
            .iter()
            .filter(|input| input.role == Role::Id);
        let names_one = self.is_keyed && (!self.is_listing || ids.any(|id| id.place().is_none()));
        Some(if is_foreign && !is_used {
            "another origin, whose data the page did not display"
        } else if was_kept && self.is_empty() {
            "its answers held no data"
        } else if was_kept && self.is_fixed_record() && reading.rows().all(is_one_list_of_words) {
            "it only fills a menu"
        } else if was_kept && is_idle && !is_page && reading.rows().all(is_dictionary) {
            "it holds the words of the page itself"
        } else if names_one && ignores_ids(self.draft) {
            "different ids gave the same answer"
        } else if !self.is_listing && !self.is_supplied && self.draft.noun.words.iter().any(is_form)
        {
            "a page with a form for writing"
        } else if self.displayed == Some(false) && is_unasked && self.rows < 5 {
            "the page displayed nothing from it"
        } else if is_idle && is_page && !self.is_entry {
            "one page with no rows and no inputs"
        } else if is_idle && !is_page && self.displayed != Some(true) {
            "one fixed record, such as settings or a status"
        } else {
            return None;
        })
    }

    /// Why its tool starts off, however well it works.
    fn doubt(&self) -> Option<&'static str> {
        let is_linked = self.is_searched || self.supplies;
        let is_page_list = self.is_listing && !is_linked && self.reading.pages().next().is_some();
        let is_unwanted = !is_linked && !self.is_in_goal && !self.is_supplied;
        let fields = &self.reading.result.fields;
        let has_link = fields.values().any(|field| field.kind == FieldType::Link);
        let unnamed = fields
            .keys()
            .filter(|name| name.starts_with("text"))
            .count();
        Some(
            if self.draft.noun.is_made_up && is_unwanted && !self.is_entry {
                "the site has no word for what it gives"
            } else if is_page_list && !has_link && self.rows_are_fields() {
                "its rows are the fields of a form"
            } else if is_page_list && !has_link && unnamed * 3 >= fields.len() * 2 {
                "nothing says what its values are"
            } else if is_page_list && is_unwanted && fields.keys().eq(["title", "url"]) {
                "its rows are links to other parts of the site"
            } else if self.is_listing && !self.is_searched && !self.is_in_goal && !self.was_drawn()
            {
                "no page drew its rows"
            } else if !self.is_listing && self.is_only_its_list() {
                "its page is a list, which another tool reads"
            } else {
                return None;
            },
        )
    }

    fn is_fixed_record(&self) -> bool {
        !self.is_listing && !self.is_keyed
    }

    /// Whether its answers say nothing that was not asked, or only count rows that are not there.
    fn is_empty(&self) -> bool {
        let reading = self.reading;
        let is_content = |value: &&Value| !value.is_boolean() && plain(value).len() > 1;
        let told = reading.rows().flat_map(Row::values).flat_map(leaves);
        let asked = reading.plan.inputs.iter().flat_map(|input| input.values());
        let asked: HashSet<String> = asked.flat_map(leaves).map(plain).collect();
        // An id or an address may be built around what was asked.
        let is_echo = |text: String| {
            let holds = |own: &String| own.len() >= 6 && text.contains(own);
            asked.contains(&text)
                || (self.is_keyed && !text.contains(' ') && asked.iter().any(holds))
        };
        let are_numbers = || reading.rows().flat_map(Row::values).all(Value::is_number);
        let has_empty_list = |answer: &Value| {
            let mut members = answer.as_object().into_iter().flatten();
            members.any(|(_, member)| member.as_array().is_some_and(Vec::is_empty))
        };
        let answers = reading.endpoint.samples.iter().map(|sample| sample.json());
        let is_lone_column = reading.rows().all(|row| row.len() < 2);
        told.filter(is_content).map(plain).all(is_echo)
            || (reading.result.format == Format::Table && is_lone_column && are_numbers())
            || (!self.is_listing && reading.rows().all(|row| row.keys().eq(["title"])))
            || (answers.clone().all(|a| a.is_some_and(has_empty_list)) && are_numbers())
    }

    /// An answer that only fills a select is in the page's text, and in none of its rows or links.
    fn was_drawn(&self) -> bool {
        let drawn = &self.evidence.drawn;
        let rows = || self.reading.rows().take(MOST_ROWS);
        let is_drawn = |row: &&Row| {
            let is_own = |(name, value): &(&String, &Value)| {
                self.rows == 1 || rows().any(|other| other.get(*name) != Some(value))
            };
            let texts = row
                .iter()
                .filter(is_own)
                .filter_map(|(_, value)| value.as_str());
            texts
                .filter(|text| text.len() > 2)
                .any(|text| shapes::is_shown(text, drawn))
        };
        drawn.is_empty()
            || self.displayed.is_none()
            || rows().filter(is_drawn).count() * 4 >= rows().count()
    }

    fn rows_are_fields(&self) -> bool {
        let is_field = |e: scraper::ElementRef<'_>| e.attr("type") != Some("hidden");
        self.reading.pages().all(|page| {
            let rows = css::select(&page.dom, &self.reading.result.at);
            let has_field = |row: &&_| dom::tagged(**row, &["input", "select"]).any(is_field);
            let is_table = self.reading.result.format == Format::Table;
            !is_table && rows.iter().filter(has_field).count() * 2 > rows.len()
        })
    }

    fn is_only_its_list(&self) -> bool {
        let (own, pages) = (self.reading, Vec::from_iter(self.reading.pages()));
        let lists_it = |other: &Reading<'_>| {
            other.result.shape == Shape::Rows && std::ptr::eq(other.endpoint, own.endpoint)
        };
        own.result.fields.values().any(|f| !f.fields.is_empty())
            && !pages.is_empty()
            && self.readings.iter().any(lists_it)
            && !nested::has_own_facts(&pages, &own.result)
    }
}

fn displayed(reading: &Reading<'_>) -> Option<bool> {
    let scripted = reading.endpoint.samples.iter();
    let scripted = scripted.filter(|sample| sample.source == Source::Script);
    let each = scripted.filter_map(|sample| match &sample.content {
        Content::Json { value, .. } => Some(shapes::displayed(value, sample.shown?) >= 2),
        Content::Text(text) => {
            let shown = words(sample.shown?);
            let own = words(text).into_iter().take(40);
            Some(own.filter(|word| shown.contains(word)).count() >= 3)
        }
        _ => None,
    });
    each.reduce(|a, b| a || b)
}

fn is_chore(word: &str) -> bool {
    listed(CHORES, &crate::model::grammar::singular(word))
}

fn is_one_list_of_words(record: &Row) -> bool {
    let is_words = |value: &Value| {
        let items = value.as_array();
        items.is_some_and(|items| !items.iter().any(Value::is_object))
    };
    let mut own = record
        .iter()
        .filter(|(key, _)| !shapes::is_bookkeeping(key));
    own.next().is_some_and(|(_, value)| is_words(value)) && own.next().is_none()
}

/// Many texts, and nothing else, as in a file of translations.
fn is_dictionary(record: &Row) -> bool {
    fn is_text(value: &Value) -> bool {
        match value {
            Value::Object(members) => members.values().all(is_text),
            other => other.is_string(),
        }
    }
    record.len() >= DICTIONARY && record.values().all(is_text)
}

/// Whether calls that differed only in their ids all gave one answer.
fn ignores_ids(draft: &Draft) -> bool {
    let rest = |arguments: &Arguments| {
        let mut rest = arguments.clone();
        rest.retain(|name, _| draft.roles[name] != Role::Id);
        rest
    };
    let seen = draft.seen.iter().enumerate();
    let pairs = seen.flat_map(|(at, a)| draft.seen[..at].iter().map(move |b| (a, b)));
    let pairs = pairs.filter(|(a, b)| rest(&a.0) == rest(&b.0) && !a.1.rows().is_empty());
    pairs.map(|(a, b)| a.1 == b.1).reduce(|a, b| a && b) == Some(true)
}

/// How many page loads lie between the entry and a step.
fn depth(recording: &Recording, step: usize) -> usize {
    let earlier = |at: &usize| recording.steps.get(*at)?.after.filter(|before| before < at);
    let way = std::iter::successors(Some(step), earlier).filter_map(|at| recording.steps.get(at));
    way.filter(|step| step.after.is_some() && matches!(step.action, Action::Open { .. }))
        .count()
}

const MOST_ROWS: usize = 20;
const DICTIONARY: usize = 12;
