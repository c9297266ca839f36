//! A tool as a reviewer is shown it. Its text comes from a site or a spec: an editor redacts it,
//! and escapes it for wherever it goes.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::edit::caution;
use super::seen::Seen;
use super::{Editor, Proposal};
use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::spec::{Effect, Narrowing, Param, ParamType, Tool, Verdict};
use crate::store::{Site, Spell};
use crate::text::wording::{clip, list};

#[derive(Debug, Clone, Serialize)]
pub struct ToolView {
    pub name: String,
    pub state: State,
    pub effect: Effect,
    pub proof: Verdict,
    pub proof_reason: String,
    pub health: Option<Spell>,
    /// A refresh found no trace of it on the site.
    pub vanished: bool,
    pub repair: Option<RepairView>,
    /// Its proof and its whole text, while it is an agent's draft.
    pub draft: Option<Proposal>,
    /// What an agent would make of it.
    pub change: Option<Proposal>,
    /// The other tools whose descriptions speak of it.
    pub mentioned_by: Vec<String>,
    pub description: String,
    /// What to ask a person before enabling it.
    pub caution: Option<String>,
    /// Where the description and the tool disagree.
    pub warnings: Vec<String>,
    pub params: Vec<ParamView>,
    pub fields: Vec<FieldView>,
    /// The entry of `tools/list`, when this site is served alone.
    pub definition: Value,
    /// The method and address, then a line for each other part of what is sent.
    pub request: Vec<String>,
    /// What was done on which page to cause it, if the capture's recording is here.
    pub step: Option<String>,
    /// The first of the data that the capture saw, with the chosen fields.
    pub sample: Option<Value>,
    /// Arguments for a first try.
    pub example: Map<String, Value>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    On,
    Off,
    /// An agent wrote it, and nobody has switched it on or off.
    Draft,
    /// The spec says that it is on, but its request has not been approved, so calls fail.
    Unapproved,
}

#[derive(Debug, Clone, Serialize)]
pub struct ParamView {
    pub name: String,
    #[serde(rename = "type")]
    pub kind: ParamType,
    pub description: String,
    pub required: bool,
    /// False if it is fixed or hidden.
    pub offered: bool,
    /// What an agent may give, in words.
    pub summary: String,
    /// The choices as compiled, to narrow from. Empty if the site takes any value.
    pub choices: Vec<Value>,
    pub narrow: Narrowing,
    /// What is sent when the agent gives none, or may give none.
    pub fallback: Option<Value>,
}

#[derive(Debug, Clone, Serialize)]
pub struct FieldView {
    pub name: String,
    /// Whether a call that chooses no fields gets it.
    pub returned: bool,
    pub example: Option<Value>,
}

#[derive(Debug, Clone, Serialize)]
pub struct RepairView {
    /// Empty if the tool still works, and this only adds to it.
    pub drift: String,
    pub notes: Vec<String>,
    pub diff: String,
}

impl State {
    pub fn of(site: &Site, tool: &Tool) -> Self {
        match (tool.enabled, site.permit(tool)) {
            (false, _) if site.is_draft(tool) => Self::Draft,
            (false, _) => Self::Off,
            (true, Ok(())) => Self::On,
            (true, Err(_)) => Self::Unapproved,
        }
    }
}

impl ToolView {
    pub(super) fn of(editor: &Editor, tool: &Tool, seen: &Seen) -> Self {
        let rows = seen.data.as_ref().map_or(&[][..], Data::rows);
        let params = tool.params.iter().map(|(name, param)| ParamView {
            name: name.clone(),
            kind: param.kind,
            description: param.description.clone(),
            required: param.must_be_given(),
            offered: param.is_offered(),
            summary: summary(param),
            choices: param.choices.clone(),
            narrow: param.narrow.clone(),
            fallback: param.fallback().cloned(),
        });
        let (site, state) = (editor.site(), State::of(editor.site(), tool));
        Self {
            name: tool.name.clone(),
            state,
            draft: (state == State::Draft).then(|| Proposal::of_draft(tool)),
            change: site.change_of(&tool.name).as_ref().map(Proposal::of_change),
            mentioned_by: site.spec.mentions_of(&tool.name),
            health: editor.health(tool).cloned(),
            vanished: tool.vanished,
            repair: editor.repair(tool).map(|repair| RepairView {
                diff: repair.diff(),
                drift: repair.drift,
                notes: repair.notes,
            }),
            effect: tool.effect,
            proof: tool.proof.verdict,
            proof_reason: match (tool.proof.verdict, tool.proof.reason.as_str()) {
                (Verdict::Observed, "") => "seen in the capture, and not proved".to_owned(),
                (_, reason) => reason.to_owned(),
            },
            description: tool.description.clone(),
            caution: caution(tool),
            warnings: warnings(tool),
            params: params.collect(),
            fields: fields(tool, rows),
            definition: json!(crate::serve::definition(tool, None)),
            request: crate::template::described(tool),
            step: seen.step.clone(),
            sample: seen.data.as_ref().map(|data| sample(tool, data)),
            example: tool.example_arguments(),
        }
    }
}

fn summary(param: &Param) -> String {
    let listed = |values: &[Value]| {
        let words: Vec<String> = values.iter().map(Value::to_string).collect();
        list(words.iter().map(String::as_str), LONGEST_LIST)
    };
    match (param.is_offered(), param.fallback()) {
        (false, Some(value)) if param.narrow.hidden => return format!("hidden, sends {value}"),
        (false, Some(value)) => return format!("fixed at {value}"),
        (false, None) => return "hidden, not set".to_owned(),
        (true, _) => {}
    }
    let mut facts = vec![plain(&json!(param.kind))];
    facts.extend(param.must_be_given().then(|| "required".to_owned()));
    facts.extend(param.fallback().map(|value| format!("default {value}")));
    let examples = param.shown_examples();
    facts.extend(match (&param.narrow.minimum, &param.narrow.maximum) {
        _ if !param.allowed().is_empty() => Some(format!("one of {}", listed(param.allowed()))),
        (Some(least), Some(most)) => Some(format!("{least} to {most}")),
        (Some(least), None) => Some(format!("at least {least}")),
        (None, Some(most)) => Some(format!("at most {most}")),
        (None, None) => (!examples.is_empty()).then(|| format!("such as {}", listed(&examples))),
    });
    facts.join(", ")
}

fn warnings(tool: &Tool) -> Vec<String> {
    let is_mentioned = |name: &str| {
        let spellings = [format!("`{name}`"), format!("<{name}>")];
        spellings.iter().any(|name| tool.description.contains(name))
    };
    let params = tool.params.iter();
    params
        .filter(|(name, param)| !param.is_offered() && is_mentioned(name))
        .map(|(name, _)| format!("The description mentions {name}, which the agent cannot give."))
        .collect()
}

fn fields(tool: &Tool, rows: &[Row]) -> Vec<FieldView> {
    let result = &tool.result;
    let names = (result.fields.keys())
        .chain(rows.iter().flat_map(Row::keys))
        .chain(&tool.proof.fields)
        .chain(&result.extra);
    let names: indexmap::IndexSet<&String> = names.collect();
    let field = |name: &String| FieldView {
        name: name.clone(),
        returned: result.returns(name),
        example: rows.iter().find_map(|row| row.get(name)).map(shortened),
    };
    match tool.effect {
        Effect::Read => names.into_iter().map(field).collect(),
        Effect::Write => Vec::new(),
    }
}

fn sample(tool: &Tool, data: &Data) -> Value {
    let chosen = |row: &Row| -> Value {
        let kept = row.iter().filter(|(name, _)| tool.result.returns(name));
        kept.map(|(name, value)| (name.clone(), shortened(value)))
            .collect()
    };
    match data {
        Data::Rows(rows) => rows.iter().take(SAMPLE_ROWS).map(chosen).collect(),
        Data::Record(record) => chosen(record),
    }
}

fn shortened(value: &Value) -> Value {
    let text = plain(value);
    match text.chars().nth(LONGEST_SAMPLE) {
        Some(_) => clip(&crate::secrets::redact(&text).to_string(), LONGEST_SAMPLE).into(),
        None => value.clone(),
    }
}

const SAMPLE_ROWS: usize = 3;
const LONGEST_SAMPLE: usize = 200;
const LONGEST_LIST: usize = 100;
