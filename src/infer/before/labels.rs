//! Ids that a list on the site gives labels to, so that a call can look a label up.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::steps;
use crate::extract::json::{self, plain};
use crate::extract::{self, Data};
use crate::infer::call::{Part, Place};
use crate::infer::draft::Trial;
use crate::infer::inputs::{Filling, Input, Site};
use crate::infer::params::is_safe;
use crate::infer::reading::Reading;
use crate::infer::route::Piece;
use crate::infer::{Draft, Evidence, Role, ascii_words, free_name, request, singular};
use crate::model::ids::is_id;
use crate::policy::{self, Attempt, Cause};
use crate::spec::{
    Extraction, Field, FieldType, Format, ID, LABEL, LookUp, MAX_STEPS, ParamType, Request, Shape,
    Step, Tool, Via, placeholder,
};
use crate::text::pointer::child;
use crate::text::words::{listed, mentions};

/// A list of labels and ids, and how to get it.
struct Menu {
    request: Request,
    result: Extraction,
    entries: Vec<(String, Value)>,
}

pub fn add(
    draft: &mut Draft,
    reading: &Reading<'_>,
    readings: &[Reading<'_>],
    evidence: &Evidence<'_>,
) {
    if draft.tool.via != Via::Http || reading.result.shape != Shape::Rows {
        return;
    }
    let names: Vec<String> = draft.tool.params.keys().cloned().collect();
    for (name, input) in names.iter().zip(&reading.plan.inputs) {
        let param = &draft.tool.params[name];
        let ids: IndexSet<String> = sent(input).chain(param.wire.values()).map(plain).collect();
        let are_codes = !ids.is_empty() && ids.iter().all(|id| is_id(id));
        if !are_codes
            || !matches!(input.role, Role::Filter | Role::Id)
            || draft.tool.steps.len() >= MAX_STEPS
        {
            continue;
        }
        let taker = Taker {
            name,
            input,
            ids,
            reading,
            draft,
        };
        let mut others = readings
            .iter()
            .filter(|other| other.endpoint.key != reading.endpoint.key);
        let menu = others.find_map(|other| taker.in_listing(other, evidence));
        if let Some(menu) = menu.or_else(|| taker.in_select(readings, evidence)) {
            let mut name = name.clone();
            // Rows have ids of their own, and this is now a label too.
            if let Some(lead) = lead(input, reading).filter(|_| name == ID) {
                name = free_name(&singular(&lead), |own| draft.tool.params.contains_key(own));
                rename(draft, ID, &name);
            }
            adopt(draft, &name, input, menu);
        }
    }
}

/// An argument that takes ids.
struct Taker<'a> {
    name: &'a str,
    input: &'a Input,
    ids: IndexSet<String>,
    reading: &'a Reading<'a>,
    draft: &'a Draft,
}

impl Taker<'_> {
    /// In a JSON answer that has no further pages.
    fn in_listing(&self, other: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Menu> {
        let sample = other.endpoint.samples[0];
        let is_whole = other.pager.is_none() && sample.call.chain.is_none();
        let is_json = other.result.format == Format::Json && other.result.script.is_none();
        let mut lists = Vec::new();
        gather_lists(
            sample.json().filter(|_| is_whole && is_json)?,
            "",
            &mut lists,
        );
        lists.into_iter().find_map(|(at, items)| {
            let first = items[0].as_object()?;
            let holds_all = |key: &&String| {
                let own: IndexSet<String> = items.iter().map(|item| plain(&item[*key])).collect();
                own.len() == items.len() && self.ids.is_subset(&own)
            };
            let id = first
                .keys()
                .filter(|key| mentions(key, ID_NAMES))
                .find(holds_all)?;
            let is_text = |key: &&String| {
                let is_label =
                    |text: &str| text.contains(char::is_alphabetic) && !text.contains("://");
                *key != id
                    && items
                        .iter()
                        .all(|item| item[*key].as_str().is_some_and(is_label))
            };
            let label = first
                .keys()
                .filter(is_text)
                .min_by_key(|key| !mentions(key, LABEL_NAMES))?;
            let result = self.extraction(
                Format::Json,
                at,
                [label, id].map(|key| Field {
                    at: child("", key),
                    ..Field::default()
                }),
            );
            let entries = entries(&json::read(&result, sample.json()?, &sample.url).ok()?);
            // Any list has a 3 in it.
            let place = format!("{}/{}/{id}", sample.url.path(), result.at);
            let mut suppliers = self.draft.suppliers.get(self.name).into_iter().flatten();
            let is_its_list = self.is_named_in(&place)
                || self.ids.iter().all(|id| id.len() >= DISTINCT_ID)
                || suppliers.any(|(from, _)| *from == other.id);
            let is_menu = first.len() <= MOST_MEMBERS && is_its_list;
            let exchange = &evidence.recording.exchanges[sample.order];
            let reads = policy::judge(&Attempt::of(exchange), Cause::Unknown).reads();
            let request = self
                .agrees(&entries)
                .unwrap_or(is_menu)
                .then(|| self.request(other, evidence))??;
            reads.then_some(Menu {
                request,
                result,
                entries,
            })
        })
    }

    /// In the `<select>` that gave its labels, on the plainest page that has it.
    fn in_select(&self, readings: &[Reading<'_>], evidence: &Evidence<'_>) -> Option<Menu> {
        let place = self
            .input
            .place()
            .filter(|_| self.input.offered.control.is_some())?;
        let at = format!("select[name=\"{}\"] option", place.name());
        let label = Field {
            pattern: Some(r"^(.*?)(?: *\([0-9]+\))?$".to_owned()),
            ..Field::default()
        };
        let id = Field {
            attribute: Some("value".to_owned()),
            ..Field::default()
        };
        let result = self.extraction(Format::Html, at, [label, id]);
        // Each record or project may have choices of its own.
        let has_ids = self
            .reading
            .plan
            .inputs
            .iter()
            .any(|input| input.role == Role::Id);
        let samples = readings.iter().flat_map(|other| &other.endpoint.samples);
        let mut samples: Vec<_> = samples
            .filter(|s| s.call.method == "GET" && !has_ids)
            .collect();
        samples.sort_by_key(|sample| (sample.call.slots.len(), sample.order));
        samples.into_iter().take(MOST_PAGES).find_map(|sample| {
            let page = sample.page().filter(|page| page.wrapped_at.is_none())?;
            let entries = entries(&extract::from_html(&result, &page.dom, &page.url).ok()?);
            let request = self
                .agrees(&entries)?
                .then(|| steps::as_recorded(&sample.call, evidence))??;
            Some(Menu {
                request,
                result: result.clone(),
                entries,
            })
        })
    }

    /// Whether a list has all the labels that the argument is known to take, if it has any.
    fn agrees(&self, entries: &[(String, Value)]) -> Option<bool> {
        let wire = &self.draft.tool.params[self.name].wire;
        let has = |(label, id): (&String, &Value)| {
            entries
                .iter()
                .any(|(own, its)| own == label && plain(its) == plain(id))
        };
        (!wire.is_empty()).then(|| wire.iter().all(has))
    }

    fn is_named_in(&self, place: &str) -> bool {
        let nouns = |text: &str| -> Vec<String> {
            let words = text.split('/').flat_map(ascii_words);
            words
                .filter(|word| !listed(ID_NAMES, word))
                .map(|word| singular(&word))
                .collect()
        };
        let there = nouns(place);
        let own = lead(self.input, self.reading).unwrap_or(self.name.to_owned());
        nouns(&own).iter().any(|noun| there.contains(noun))
    }

    /// Its ids have the type in which they were sent.
    fn extraction(&self, format: Format, at: String, [label, id]: [Field; 2]) -> Extraction {
        let wire = self.draft.tool.params[self.name].wire.values();
        let kind = match sent(self.input).chain(wire).any(Value::is_number) {
            true => FieldType::Number,
            false => FieldType::Text,
        };
        let fields = [
            (LABEL.to_owned(), label),
            (ID.to_owned(), Field { kind, ..id }),
        ];
        Extraction {
            format,
            shape: Shape::Rows,
            at,
            fields: fields.into(),
            ..Extraction::default()
        }
    }

    /// The listing's request, if all that it needs is fixed, or is the tool's own too.
    fn request(&self, other: &Reading<'_>, evidence: &Evidence<'_>) -> Option<Request> {
        let tool: &Tool = &self.draft.tool;
        let argument = |input: &Input| {
            let mut own = tool.params.keys().zip(&self.reading.plan.inputs);
            let twin = own.find(|(name, own)| {
                let is_sent = |value: &&Value| own.values().contains(value);
                *name != self.name && own.role == Role::Id && input.values().iter().all(is_sent)
            });
            twin.filter(|_| input.role == Role::Id)
                .map(|(name, _)| placeholder(name))
        };
        let mut slots: IndexMap<Place, Value> = IndexMap::new();
        for (place, filling) in &other.plan.slots {
            let template = match filling {
                Filling::Constant(value) => request::constant(value),
                Filling::Token(token) => {
                    placeholder(tool.tokens.iter().find(|(_, own)| *own == token)?.0).into()
                }
                Filling::Input(index) => match &other.plan.inputs[*index] {
                    input if input.required => argument(input)?.into(),
                    _ => continue,
                },
                Filling::Cursor | Filling::Taken(_) => return None,
            };
            slots.insert(place.clone(), template);
        }
        let key = &other.endpoint.key;
        let open = key
            .route
            .iter()
            .filter(|piece| matches!(piece, Piece::Open { .. }));
        let open = open.enumerate().map(|(number, _)| {
            argument(
                other
                    .plan
                    .inputs
                    .iter()
                    .find(|input| input.site == Site::Path(number))?,
            )
        });
        let open: Vec<String> = open.collect::<Option<_>>()?;
        let is_plain = slots.keys().all(|place| place.part != Part::Page);
        is_plain.then(|| request::build(key, &open, &slots, evidence.charset))
    }
}

/// The segment before an id in a path, which says what it is the id of.
fn lead(input: &Input, reading: &Reading<'_>) -> Option<String> {
    let Site::Path(number) = input.site else {
        return None;
    };
    let pairs = reading.endpoint.key.route.windows(2);
    match pairs
        .filter(|pair| matches!(pair[1], Piece::Open { .. }))
        .nth(number)?
    {
        [Piece::Fixed(lead), _] => Some(lead.text()),
        _ => None,
    }
}

fn rename(draft: &mut Draft, old: &str, new: &str) {
    fn rekey<T>(map: &mut IndexMap<String, T>, old: &str, new: &str) {
        if let Some((at, _, value)) = map.shift_remove_full(old) {
            map.shift_insert(at, new.to_owned(), value);
        }
    }
    draft
        .tool
        .rename_values(&[(old.to_owned(), new.to_owned())].into());
    rekey(&mut draft.roles, old, new);
    rekey(&mut draft.untried, old, new);
    rekey(&mut draft.suppliers, old, new);
    let calls = draft.seen.iter_mut().map(|(call, _)| call);
    for call in calls.chain(draft.trials.iter_mut().map(|trial| &mut trial.arguments)) {
        let value = call.shift_remove(old);
        call.extend(value.map(|value| (new.to_owned(), value)));
    }
    let said = format!("{old} is an input");
    draft.tool.evidence.retain(|line| !line.starts_with(&said));
}

fn adopt(draft: &mut Draft, name: &str, input: &Input, menu: Menu) {
    let Menu {
        request,
        result,
        entries,
    } = menu;
    let param = &mut draft.tool.params[name];
    // Its labels are what an agent sees as examples, and all that an export knows.
    let is_alone = |label: &str| {
        entries
            .iter()
            .filter(|(own, _)| own.eq_ignore_ascii_case(label))
            .count()
            == 1
    };
    let labels = entries
        .iter()
        .take(MOST_LABELS)
        .filter(|(label, _)| is_safe(&label.as_str().into()));
    if param.wire.is_empty() {
        param.wire = labels.cloned().collect();
        let used = |(_, id): &(&String, &Value)| sent(input).any(|own| plain(own) == plain(id));
        let shown = param
            .wire
            .iter()
            .filter(used)
            .map(|(label, _)| label.as_str().into());
        param
            .examples
            .splice(0..0, shown.take(2).collect::<Vec<Value>>());
    }
    param.wire.retain(|label, _| is_alone(label));
    param.examples.retain(|example| {
        !entries
            .iter()
            .any(|(own, _)| example == own && !is_alone(own))
    });
    if param.kind != ParamType::List {
        param.kind = ParamType::String;
    }
    let calls = draft.seen.iter_mut().map(|(arguments, _)| arguments);
    let calls = calls.chain(draft.trials.iter_mut().map(|trial| &mut trial.arguments));
    let values = calls.filter_map(|arguments| arguments.get_mut(name));
    let values = values.chain(draft.untried.get_mut(name).into_iter().flatten());
    for value in values.chain(&mut param.examples).chain(&mut param.default) {
        // An ambiguous label would be refused.
        let twice = entries
            .iter()
            .find(|(own, _)| *value == **own && !is_alone(own));
        if let Some(id) = twice
            .map(|(_, id)| id)
            .or(Some(&*value).filter(|v| v.is_number()))
        {
            *value = plain(id).into();
        }
    }
    let is_new = |(_, id): &(&String, &Value)| sent(input).all(|own| plain(own) != plain(id));
    if let Some((label, _)) = param.wire.iter().find(is_new).filter(|_| param.required) {
        let mut arguments = draft
            .seen
            .first()
            .map(|(call, _)| call.clone())
            .unwrap_or_default();
        arguments.insert(name.to_owned(), label.as_str().into());
        draft.trials.push(Trial {
            arguments,
            title: None,
        });
    }
    let id_pattern = ID_PATTERNS.into_iter().find(|pattern| {
        let pattern = regex::Regex::new(pattern).expect("a valid pattern");
        let mut all = entries.iter();
        all.all(|(label, id)| pattern.is_match(&plain(id)) && !pattern.is_match(label))
    });
    let (argument, id_pattern) = (name.to_owned(), id_pattern.map(str::to_owned));
    let step = Step {
        look_up: Some(LookUp {
            argument,
            result,
            id_pattern,
        }),
        ..Step::new(&format!("{name}.choices"), request)
    };
    // The other steps may need the id.
    let at = draft
        .tool
        .steps
        .iter()
        .take_while(|own| own.look_up.is_some())
        .count();
    draft.tool.steps.insert(at, step);
    draft
        .tool
        .evidence
        .push(format!("{name} is an input whose labels the site lists"));
}

/// Each value that was sent, or each of its items.
fn sent(input: &Input) -> impl Iterator<Item = &Value> {
    let values = input.observed.iter().flatten();
    values.flat_map(|value| {
        value
            .as_array()
            .map_or(std::slice::from_ref(value), |items| items)
    })
}

fn entries(data: &Data) -> Vec<(String, Value)> {
    let rows = data.rows().iter();
    rows.filter_map(|row| Some((plain(row.get(LABEL)?), row.get(ID)?.clone())))
        .collect()
}

fn gather_lists<'a>(value: &'a Value, at: &str, found: &mut Vec<(String, &'a [Value])>) {
    match value {
        _ if at.matches('/').count() > MAX_DEPTH => {}
        // A batch of one.
        Value::Array(items) if items.len() == 1 && at.is_empty() => {
            gather_lists(&items[0], "/0", found)
        }
        Value::Array(items) if items.len() > 1 && items.iter().all(Value::is_object) => {
            found.push((at.to_owned(), items));
        }
        Value::Object(members) => {
            for (key, member) in members.iter().take(MOST_LABELS) {
                gather_lists(member, &child(at, key), found);
            }
        }
        _ => {}
    }
}

const ID_NAMES: &str = "id ids uuid guid pk key code value";
const LABEL_NAMES: &str = "name title label text";
const ID_PATTERNS: [&str; 2] = ["^[0-9]+$", "^[0-9a-fA-F-]{24,36}$"];
const DISTINCT_ID: usize = 6;
const MOST_MEMBERS: usize = 6;
const MOST_LABELS: usize = 60;
const MOST_PAGES: usize = 10;
const MAX_DEPTH: usize = 5;
