//! A tool before it is proved and named, with what a proof can try.

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::inputs::Site;
use super::names::Noun;
use super::reading::Reading;
use super::supply::{self, Supply, as_argument};
use super::tool::tool;
use super::totals::{self, Tally};
use super::twin::Twin;
use super::{Evidence, offered, params};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::model::page::offers::ControlKind;
use crate::model::terms;
use crate::spec::{Param, Shape, Tool};

pub type Arguments = Map<String, Value>;

#[derive(Clone)]
pub struct Draft {
    pub id: usize,
    pub tool: Tool,
    pub noun: Noun,
    pub score: i32,
    /// Why its tool starts off, however well it works.
    pub doubt: Option<&'static str>,
    /// The steps during which its requests were made.
    pub steps: Vec<usize>,
    /// First pages that the capture saw, the plainest call first.
    pub seen: Vec<(Arguments, Data)>,
    /// The proof's calls that gave data.
    pub answers: Vec<(Arguments, Data)>,
    pub roles: IndexMap<String, Role>,
    /// For each parameter, values that were never sent.
    pub untried: IndexMap<String, Vec<Value>>,
    /// Calls for records that a listing showed and the capture never opened.
    pub trials: Vec<Trial>,
    /// For each parameter, the drafts that supply it, and in which field.
    pub suppliers: IndexMap<String, Vec<(usize, String)>>,
    /// Whether the capture itself went on to a later page.
    pub saw_later_page: bool,
    pub twin: Option<Twin>,
    /// The keys under which it might take a page number or an offset, the likeliest first.
    pub paging_keys: Vec<String>,
    /// What its answers have shown of how long they are.
    pub tallies: Vec<Tally>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Free text that selects rows.
    Search,
    /// Names a record.
    Id,
    /// One of some values, which narrows or orders the answer.
    Filter,
    /// A bound that the page worked out from the clock, and which must never be frozen.
    Time,
}

#[derive(Debug, Clone)]
pub struct Trial {
    pub arguments: Arguments,
    /// What the listing called the record.
    pub title: Option<String>,
}

impl Draft {
    pub fn new(id: usize, tool: Tool, noun: Noun) -> Self {
        let (steps, seen, roles, untried, trials, suppliers) = Default::default();
        Self {
            id,
            tool,
            noun,
            score: 0,
            doubt: None,
            steps,
            seen,
            answers: Vec::new(),
            roles,
            untried,
            trials,
            suppliers,
            saw_later_page: false,
            twin: None,
            paging_keys: Vec::new(),
            tallies: Vec::new(),
        }
    }
}

pub(super) fn build(
    reading: &Reading<'_>,
    supplies: &[Supply],
    noun: Noun,
    evidence: &Evidence<'_>,
) -> Draft {
    let supplies: Vec<&Supply> = supplies
        .iter()
        .filter(|supply| supply.to == reading.id)
        .collect();
    let mut params: IndexMap<String, Param> = IndexMap::new();
    let mut untried = IndexMap::new();
    for (index, input) in reading.plan.inputs.iter().enumerate() {
        let supplied = supplies.iter().find_map(|supply| supply.fields.get(&index));
        let borrowed = supplied.filter(|field| {
            matches!(input.site, Site::Path(_))
                && *field != "title"
                && !field.starts_with("text")
                && !field.starts_with("column_")
        });
        let wanted = borrowed
            .cloned()
            .unwrap_or_else(|| params::own_name(input, reading));
        let name = params::free_name(&wanted, |name| params.contains_key(name));
        let mut described = params::describe(input, reading, evidence);
        if input.role == Role::Search && input.is_plain_search() {
            described.untried = unsearched(reading);
            let wanted = usize::from(described.param.examples.is_empty());
            described
                .param
                .examples
                .extend(described.untried.iter().rev().take(wanted).cloned());
        }
        if input.role == Role::Filter
            && input.offered.control == Some(ControlKind::Text)
            && described.untried.is_empty()
        {
            described.untried = unsearched(reading);
        }
        untried.insert(name.clone(), described.untried);
        params.insert(name, described.param);
    }
    let mut draft = Draft::new(reading.id, tool(reading, params, evidence), noun);
    draft.untried = untried;
    draft.tallies = totals::recorded(reading, evidence);
    totals::conclude(&mut draft.tool, &draft.tallies);
    // Columns that change with the arguments cannot be matched once and for all.
    let plan = &reading.plan;
    let has_fixed_columns = plan
        .inputs
        .iter()
        .all(|input| input.place().is_some() && input.is_plain_search());
    if reading.result.shape == Shape::Rows && has_fixed_columns {
        draft.twin = Twin::advertised(reading.endpoint.samples[0]);
    }
    draft.steps = reading
        .endpoint
        .samples
        .iter()
        .filter_map(|sample| sample.step)
        .collect();
    let cursor = reading
        .pager
        .as_ref()
        .and_then(|pager| pager.place.as_ref());
    draft.saw_later_page = cursor.is_some_and(|place| {
        reading
            .endpoint
            .samples
            .iter()
            .any(|sample| sample.call.slots.contains_key(place))
    });
    for (name, input) in draft.tool.params.keys().zip(&reading.plan.inputs) {
        draft.roles.insert(name.clone(), input.role);
        draft
            .tool
            .evidence
            .push(format!("{name} is an input: {}", input.why));
    }
    draft.seen = seen(reading, &draft.tool.params);
    for supply in supplies {
        add_supply(&mut draft, supply);
    }
    add_linked(&mut draft, reading, evidence);
    draft
}

fn seen(reading: &Reading<'_>, params: &IndexMap<String, Param>) -> Vec<(Arguments, Data)> {
    let pager = reading.pager.as_ref();
    let mut seen: Vec<(Arguments, Data)> = Vec::new();
    for (index, (sample, data)) in reading
        .endpoint
        .samples
        .iter()
        .zip(&reading.data)
        .enumerate()
    {
        let position = pager
            .and_then(|pager| sample.call.slots.get(pager.place.as_ref()?))
            .filter(|v| !super::inputs::is_blank(v));
        let is_start = |value: &Value| matches!(plain(value).as_str(), "0" | "1" | "*");
        let is_first = position.is_none_or(|value| {
            is_start(value)
                && pager.is_some_and(|p| p.paging.first.as_ref().is_none_or(|f| f == value))
        });
        let arguments =
            params
                .iter()
                .zip(&reading.plan.inputs)
                .filter_map(|((name, param), input)| {
                    let wire = input.observed[index].as_ref()?;
                    let label = param
                        .wire
                        .iter()
                        .find(|(_, labelled)| *labelled == wire)
                        .map(|(label, _)| label.as_str().into());
                    let value = label.or_else(|| as_argument(wire, param.kind))?;
                    (param.default.as_ref() != Some(&value)).then(|| (name.clone(), value))
                });
        let arguments: Arguments = arguments.collect();
        let is_whole = params
            .iter()
            .all(|(name, param)| !param.required || arguments.contains_key(name));
        if let Some(data) = data
            .as_ref()
            .filter(|_| is_first && is_whole && seen.iter().all(|(known, _)| *known != arguments))
        {
            seen.push((arguments, data.clone()));
        }
    }
    seen.sort_by_key(|(arguments, data)| (data.rows().is_empty(), arguments.len()));
    seen
}

fn add_supply(draft: &mut Draft, supply: &Supply) {
    let params = &draft.tool.params;
    let named = || {
        supply
            .fields
            .iter()
            .filter_map(|(index, field)| Some((params.get_index(*index)?, field)))
    };
    for ((name, _), field) in named() {
        draft
            .suppliers
            .entry(name.clone())
            .or_default()
            .push((supply.from, field.clone()));
    }
    // Rows from the end of a list are the least likely to be like those that were opened.
    for row in supply.rows.iter().rev() {
        let given = named().map(|((name, param), field)| {
            Some((name.clone(), as_argument(row.get(field)?, param.kind)?))
        });
        let Some(arguments) = given.collect::<Option<Arguments>>() else {
            continue;
        };
        let is_among = |other: &Arguments| {
            arguments.iter().all(|(name, value)| {
                other.get(name).or(params[name].default.as_ref()) == Some(value)
            })
        };
        let is_new = !draft.seen.iter().any(|(seen, _)| is_among(seen))
            && !draft.trials.iter().any(|trial| is_among(&trial.arguments));
        if is_new && draft.trials.len() < MAX_TRIALS {
            draft.trials.push(Trial {
                arguments,
                title: supply::title(row).map(str::to_owned),
            });
        }
    }
}

/// Adds trials of the pages that a menu or a sentence links to, where no listing gave any.
fn add_linked(draft: &mut Draft, reading: &Reading<'_>, evidence: &Evidence<'_>) {
    let params = &draft.tool.params;
    let ids = || {
        params
            .iter()
            .zip(&reading.plan.inputs)
            .filter(|(_, input)| input.role == Role::Id && input.required)
    };
    for offer in offered::to_endpoint(&evidence.offers, reading.endpoint) {
        let given = ids().map(|((name, param), input)| {
            let value = match &input.site {
                Site::Path(number) => evidence
                    .router
                    .route(&offer.call)
                    .values
                    .swap_remove(*number)
                    .0
                    .into(),
                Site::Slots(places) => offer.call.slots.get(&places[0])?.clone(),
            };
            Some((name.clone(), as_argument(&value, param.kind)?))
        });
        let Some(arguments) = given.collect::<Option<Arguments>>() else {
            continue;
        };
        let is_among = |other: &Arguments| {
            arguments
                .iter()
                .all(|(name, value)| other.get(name) == Some(value))
        };
        let mut known = draft
            .seen
            .iter()
            .map(|(seen, _)| seen)
            .chain(draft.trials.iter().map(|trial| &trial.arguments));
        if !arguments.is_empty() && !known.any(is_among) && draft.trials.len() < MAX_TRIALS {
            draft.trials.push(Trial {
                arguments,
                title: None,
            });
        }
    }
}

fn unsearched(reading: &Reading<'_>) -> Vec<Value> {
    let inputs = reading.plan.inputs.iter();
    let searches = inputs.filter(|input| input.role == Role::Search);
    let typed = searches.flat_map(|input| input.values());
    let typed: Vec<String> = typed.map(|value| plain(value).to_lowercase()).collect();
    search_words(reading.rows(), &typed)
}

/// Words that only some of the rows have, other than those that were `typed`.
pub fn search_words<'a>(rows: impl Iterator<Item = &'a Row>, typed: &[String]) -> Vec<Value> {
    let pieces = |row: &Row| -> Vec<String> {
        let title = supply::title(row);
        let texts = row.values().filter_map(Value::as_str);
        let others = texts.filter(|text| Some(*text) != title && !text.starts_with("http"));
        title.into_iter().chain(others).map(str::to_owned).collect()
    };
    let rows: indexmap::IndexSet<Vec<String>> = rows.take(MOST_ROWS).map(pieces).collect();
    let words = terms::from_rows(&Vec::from_iter(rows)).into_iter();
    let new = words.filter(|word| !typed.contains(word));
    new.take(MAX_TRIALS).map(Value::from).collect()
}

const MAX_TRIALS: usize = 3;
const MOST_ROWS: usize = 200;
