//! A reading as a tool: its request, its tokens and its way of replay.

use super::call::{Part, Place};
use super::inputs::{self, Filling, Site};
use super::reading::Reading;
use super::route::Piece;
use super::sample::Source;
use super::{Evidence, params, request};
use crate::extract::json::plain;
use crate::model::page::nested;
use crate::recording::Action;
use crate::spec::{Effect, PageStep, Param, Proof, Take, Token, Tool, Via, literal, placeholder};
use indexmap::IndexMap;
use serde_json::Value;

pub fn tool(
    reading: &Reading<'_>,
    params: IndexMap<String, Param>,
    evidence: &Evidence<'_>,
) -> Tool {
    let names: Vec<&String> = params.keys().collect();
    let mut tokens: IndexMap<String, Token> = IndexMap::new();
    let mut add_token = |wanted: &str, token: &Token| {
        let known = tokens
            .iter()
            .find(|(_, known)| *known == token)
            .map(|(name, _)| name.clone());
        let name = known.unwrap_or_else(|| {
            params::free_name(wanted, |name| {
                params.contains_key(name) || tokens.contains_key(name)
            })
        });
        tokens.insert(name.clone(), token.clone());
        placeholder(&name)
    };
    let mut slots: IndexMap<Place, Value> = IndexMap::new();
    for (place, filling) in &reading.plan.slots {
        let template = match filling {
            Filling::Constant(value) => request::constant(value),
            Filling::Token(token) => add_token(place.name(), token).into(),
            Filling::Taken(name) => placeholder(name).into(),
            Filling::Cursor if place.name().contains("{{cursor}}") => "1".into(),
            Filling::Cursor => placeholder("cursor").into(),
            Filling::Input(index) => {
                let (before, after) = &reading.plan.inputs[*index].wrap;
                format!(
                    "{}{}{}",
                    literal(before),
                    placeholder(names[*index]),
                    literal(after)
                )
                .into()
            }
        };
        slots.insert(place.clone(), template);
    }
    let first = reading.endpoint.samples[0];
    let count = reading
        .endpoint
        .key
        .route
        .iter()
        .filter(|piece| matches!(piece, Piece::Open { .. }))
        .count();
    let open = (0..count).map(|number| {
        match reading
            .plan
            .inputs
            .iter()
            .position(|input| input.site == Site::Path(number))
        {
            Some(index) => placeholder(names[index]),
            None => {
                let value = &evidence.router.route(&first.call).values[number].0;
                let name = |token: &Token| {
                    if matches!(token.take, Take::Json(_)) {
                        "own_id"
                    } else {
                        "build"
                    }
                };
                inputs::path_token(reading.endpoint, number, evidence)
                    .map_or(literal(value), |token| add_token(name(&token), &token))
            }
        }
    });
    let open: Vec<String> = open.collect();
    Tool {
        name: String::new(),
        description: String::new(),
        enabled: true,
        vanished: false,
        steps: Vec::new(),
        effect: Effect::Read,
        via: via(reading, &slots, evidence),
        request: request::build(&reading.endpoint.key, &open, &slots, evidence.charset),
        result: super::spelling::stated(
            super::credentials::withheld(reading, evidence),
            reading,
            evidence,
        ),
        paging: reading
            .pager
            .as_ref()
            .map(|pager| pager.paging.clone())
            .or_else(|| super::pager::open_ended(reading))
            .or_else(|| nested::paging(&reading.result, reading.pages())),
        proof: Proof::default(),
        documentation: None,
        meter: None,
        evidence: Vec::new(),
        params,
        tokens,
    }
}

fn via(reading: &Reading<'_>, slots: &IndexMap<Place, Value>, evidence: &Evidence<'_>) -> Via {
    let mut steps: Vec<PageStep> = Vec::new();
    for sample in &reading.endpoint.samples {
        let Source::Rendered(actions) = &sample.source else {
            return Via::Http;
        };
        let template = |target: &crate::spec::target::Target| {
            let css = super::rendered::first_css(evidence.recording, target);
            slots.get(&Place::named(Part::Page, css)).map(plain)
        };
        let taken = actions.iter().filter_map(|action| match (*action).clone() {
            Action::Click { target } => Some(PageStep::Click { target }),
            Action::Type { target, submit, .. } => Some(PageStep::Type {
                text: template(&target)?,
                target,
                submit,
            }),
            Action::Choose { target, .. } => Some(PageStep::Choose {
                option: template(&target)?,
                target,
            }),
            Action::Open { .. } | Action::DoubleClick { .. } | Action::Scroll => None,
        });
        let taken: Vec<PageStep> = taken.collect();
        // A second control is added only if it needs no clicks of its own, which might hide the first.
        if steps.is_empty()
            || (taken.len() == 1
                && !steps.iter().any(|step| {
                    text_of(step).is_some() && text_of(step) == text_of(&taken[0])
                        || *step == taken[0]
                }))
        {
            steps.extend(taken);
        }
    }
    Via::Page { steps }
}

fn text_of(step: &PageStep) -> Option<&String> {
    match step {
        PageStep::Type { text, .. } | PageStep::Choose { option: text, .. } => Some(text),
        PageStep::Click { .. } => None,
    }
}
