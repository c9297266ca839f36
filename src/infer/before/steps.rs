//! Writing the steps of a chain, and the template of any other recorded request.

use indexmap::IndexMap;
use serde_json::Value;

use super::jobs::Job;
use crate::extract::json::plain;
use crate::infer::call::{Call, Part, Place};
use crate::infer::endpoint::Key;
use crate::infer::inputs::Filling;
use crate::infer::reading::Reading;
use crate::infer::route::Piece;
use crate::infer::{Draft, Evidence, request};
use crate::model::ids::is_id;
use crate::secrets::holds_placeholder;
use crate::spec::{CURSOR, Request, Step, Tool, literal, placeholder, placeholders};

pub fn add(draft: &mut Draft, reading: &Reading<'_>, evidence: &Evidence<'_>) {
    let Some(chain) = &reading.endpoint.samples[0].call.chain else {
        return;
    };
    let tool = &mut draft.tool;
    let mut source = chain.source.clone();
    let mut slots = headers(&source, tool);
    let mut in_path = IndexMap::new();
    for (place, filling) in &reading.plan.slots {
        let part = match place.part {
            Part::StepQuery => Part::Query,
            Part::StepBody => Part::Body,
            Part::StepPath => Part::Path,
            _ => continue,
        };
        match (part, template(place, filling, reading, tool)) {
            (_, None) => {}
            (Part::Path, Some(text)) => drop(in_path.insert(place.name(), plain(&text))),
            (_, Some(template)) => drop(slots.insert(
                Place {
                    part,
                    ..place.clone()
                },
                template,
            )),
        }
    }
    for segment in &mut source.segments {
        let Some(name) = segment.stands_for.take() else {
            continue;
        };
        let text = in_path.get(name.as_str()).cloned().unwrap_or_default();
        segment.stands_for = placeholders(&text).next().map(str::to_owned);
        segment.raw = text;
    }
    tool.steps.push(Step {
        take: chain.takes.clone(),
        ..Step::new(
            if chain.job.is_some() {
                "start"
            } else {
                "token"
            },
            written(&source, &slots, evidence),
        )
    });
    tool.evidence
        .push("an earlier answer of the same call gave a value that it sends".to_owned());
    if let Some(job) = &chain.job {
        let step = Step {
            wait: Some(job.wait.clone()),
            ..Step::new("wait", poll(job, reading, tool, evidence))
        };
        tool.steps.push(step);
    }
}

/// The template of a request to a call's own address.
pub fn written(call: &Call, slots: &IndexMap<Place, Value>, evidence: &Evidence<'_>) -> Request {
    let key = Key {
        route: call.segments.iter().cloned().map(Piece::Fixed).collect(),
        ..Key::of(call, &evidence.router)
    };
    request::build(&key, &[], slots, evidence.charset)
}

/// The template of a page's GET, as it was recorded. `None` if it holds a secret.
pub fn as_recorded(call: &Call, evidence: &Evidence<'_>) -> Option<Request> {
    let query = call
        .slots
        .iter()
        .filter(|(place, _)| place.part == Part::Query);
    let slots = query.map(|(place, value)| (place.clone(), request::constant(value)));
    let request = written(call, &slots.collect(), evidence);
    (!holds_placeholder(&serde_json::json!(request).to_string())).then_some(request)
}

/// What goes in one of the step's slots.
fn template(place: &Place, filling: &Filling, reading: &Reading<'_>, tool: &Tool) -> Option<Value> {
    let name = match filling {
        Filling::Constant(value) => return Some(request::constant(value)),
        Filling::Token(token) => tool.tokens.iter().find(|(_, own)| *own == token)?.0,
        Filling::Taken(name) => name,
        Filling::Cursor => CURSOR,
        Filling::Input(index) => {
            // The text around an argument may differ from that in the tool's own request.
            let observed = reading.plan.inputs[*index].observed.iter();
            let mut pairs = reading.endpoint.samples.iter().zip(observed);
            let around = pairs.find_map(|(sample, value)| {
                let sent = sample.call.slots.get(place)?.as_str()?;
                sent.split_once(value.as_ref()?.as_str()?)
            });
            let (before, after) = around.unwrap_or_default();
            let own = placeholder(tool.params.get_index(*index)?.0);
            return Some([literal(before), own, literal(after)].concat().into());
        }
    };
    Some(placeholder(name).into())
}

/// A script's headers. One that the tool fills with a token is filled here too.
fn headers(call: &Call, tool: &Tool) -> IndexMap<Place, Value> {
    let headers = call
        .slots
        .iter()
        .filter(|(place, _)| place.part == Part::Header);
    let each = headers.filter_map(|(place, value)| {
        let own = tool.request.headers.get(place.name());
        let has_token = |text: &&String| placeholders(text).any(|n| tool.tokens.contains_key(n));
        let text = plain(value);
        let lasts = !holds_placeholder(&text) && (!is_id(&text) || own == Some(&text));
        let template = own
            .filter(has_token)
            .cloned()
            .or(lasts.then(|| literal(&text)))?;
        Some((place.clone(), template.into()))
    });
    each.collect()
}

/// The request that asks about a job. It may be the one that gives the rows in the end.
fn poll(job: &Job, reading: &Reading<'_>, tool: &Tool, evidence: &Evidence<'_>) -> Request {
    let mut call = job.poll.clone();
    let segments = call.segments.iter_mut();
    segments
        .filter(|own| own.text() == job.id)
        .for_each(|own| own.stand_for(&job.name));
    let own = &reading.endpoint.samples[0].call;
    if (call.outline(), call.body) == (own.outline(), own.body) {
        return tool.request.clone();
    }
    let mut slots = headers(&call, tool);
    for (place, value) in &call.slots {
        let mut inputs = tool.params.keys().zip(&reading.plan.inputs);
        let argument = inputs.find(|(_, input)| input.required && input.values().contains(&value));
        let template = match argument {
            _ if plain(value) == job.id => placeholder(&job.name).into(),
            _ if place.part == Part::Header => continue,
            Some((name, _)) => placeholder(name).into(),
            None => request::constant(value),
        };
        slots.insert(place.clone(), template);
    }
    written(&call, &slots, evidence)
}
