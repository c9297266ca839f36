//! Finds a tool in the recording that it was compiled from: the step behind it, and its data.

use std::cmp::Reverse;

use http::{HeaderMap, HeaderName, HeaderValue};
use regex::Regex;
use serde_json::{Map, Value};
use url::Url;

use crate::extract::{self, Data, Response, dom};
use crate::recording::{Action, Exchange, Outcome, Recording, Step};
use crate::spec::target::Target;
use crate::spec::{Body, Effect, Piece, Tool, Via, pieces, placeholders};
use crate::text::wording::clip;

#[derive(Debug, Default)]
pub struct Seen {
    /// What was done on which page, as a sentence.
    pub step: Option<String>,
    /// With every field.
    pub data: Option<Data>,
}

impl Seen {
    pub fn of(tool: &Tool, recording: &Recording) -> Self {
        let found = match tool.via {
            Via::Page { .. } => None,
            Via::Http | Via::Fetch { .. } => in_exchanges(tool, recording),
        };
        found
            .or_else(|| in_pages(tool, recording))
            .unwrap_or_default()
    }
}

fn in_exchanges(tool: &Tool, recording: &Recording) -> Option<Seen> {
    let request = &tool.request;
    let is_there = address(&request.origin, &request.path)?;
    let mut alike: Vec<&Exchange> = recording.exchanges.iter().collect();
    alike.retain(|exchange| exchange.method == request.method && is_there(&exchange.url));
    alike.sort_by_cached_key(|exchange| Reverse(likeness(tool, exchange)));
    let seen = |exchange: &&Exchange| Seen {
        step: (exchange.step)
            .and_then(|index| recording.steps.get(index))
            .map(|step| sentence(step, recording)),
        data: read(tool, exchange),
    };
    best(alike.iter().map(seen))
}

/// A tool that runs in a page, or a write whose form was only seen.
fn in_pages(tool: &Tool, recording: &Recording) -> Option<Seen> {
    let request = &tool.request;
    let form = request.form_page.as_ref();
    let is_there = address(&request.origin, form.map_or(&request.path, |f| &f.path))?;
    let seen = recording.steps.iter().filter_map(|step| {
        let page = step.page.as_ref().filter(|page| is_there(&page.url))?;
        if form.is_some() {
            let step = Some(format!("A form on {}", place(&page.url, recording)));
            return Some(Seen { step, data: None });
        }
        let Via::Page { steps } = &tool.via else {
            return None;
        };
        if steps.is_empty() != matches!(step.action, Action::Open { .. }) {
            return None;
        }
        let document = dom::parse(&page.html).ok()?;
        Some(Seen {
            step: Some(sentence(step, recording)),
            data: extract::from_html(&tool.result, &document, &page.url).ok(),
        })
    });
    best(seen)
}

/// The first that has data, or else the first.
fn best(candidates: impl Iterator<Item = Seen>) -> Option<Seen> {
    let mut first = None;
    for seen in candidates.take(MOST_TRIED) {
        if seen.data.as_ref().is_some_and(|d| !d.rows().is_empty()) {
            return Some(seen);
        }
        first.get_or_insert(seen);
    }
    first
}

/// A test of whether a URL could have been made from this origin and path template.
fn address(origin: &str, path: &str) -> Option<impl Fn(&Url) -> bool> {
    let origin = Url::parse(origin).ok()?.origin();
    let parts = pieces(path).into_iter().map(|piece| match piece {
        Piece::Text(text) => regex::escape(text),
        Piece::Placeholder(_) => ".*".to_owned(),
    });
    let path = Regex::new(&format!("^{}$", parts.collect::<String>())).ok()?;
    Some(move |url: &Url| url.origin() == origin && path.is_match(url.path()))
}

/// How well an exchange fits: by the template's constants, its depth, and the keys that it lacks.
fn likeness(tool: &Tool, exchange: &Exchange) -> (usize, bool, Reverse<usize>) {
    let request = &tool.request;
    let query = pairs(exchange.url.query().unwrap_or_default());
    let text = exchange.request.body.as_deref().unwrap_or_default();
    let in_body = match &request.body {
        Some(Body::Json(body)) => shared(body, &serde_json::from_str(text).unwrap_or_default()),
        Some(Body::Form(members)) => shared(&members.clone().into(), &pairs(text).into()),
        _ => 0,
    };
    let is_foreign = |key: &&String| !request.query.contains_key(*key);
    let foreign = query.keys().filter(is_foreign).count();
    let is_needed = |name: &str| tool.params.get(name).is_some_and(|param| param.required);
    let needed = request.query.iter().filter(|(key, template)| {
        query.contains_key(*key) && placeholders(&template.to_string()).any(is_needed)
    });
    let in_query = needed.count() + shared(&request.query.clone().into(), &query.into());
    let is_as_deep = request.path.matches('/').count() == exchange.url.path().matches('/').count();
    (in_query + in_body, is_as_deep, Reverse(foreign))
}

fn pairs(text: &str) -> Map<String, Value> {
    let pairs = form_urlencoded::parse(text.as_bytes()).into_owned();
    pairs.map(|(key, value)| (key, value.into())).collect()
}

/// The number of a template's constants that were sent in the same place.
fn shared(template: &Value, sent: &Value) -> usize {
    match template {
        Value::Object(members) => members.iter().map(|(k, v)| shared(v, &sent[k])).sum(),
        Value::Array(items) => (items.iter().enumerate())
            .map(|(index, item)| shared(item, &sent[index]))
            .sum(),
        constant => usize::from(constant == sent),
    }
}

fn read(tool: &Tool, exchange: &Exchange) -> Option<Data> {
    let (Effect::Read, Outcome::Answered { status, response }) = (tool.effect, &exchange.outcome)
    else {
        return None;
    };
    // A recorded body has been decoded already.
    let kind = response.header("content-type").unwrap_or("text/plain");
    let kind = format!("{}; charset=utf-8", kind.split(';').next()?);
    let kind = HeaderValue::try_from(kind).ok()?;
    let response = Response {
        url: &exchange.url,
        status: *status,
        headers: &HeaderMap::from_iter([(HeaderName::from_static("content-type"), kind)]),
        body: response.body.as_deref()?.as_bytes(),
    };
    Some(extract::read(tool, &response, None).ok()?.data)
}

fn sentence(step: &Step, recording: &Recording) -> String {
    let quoted = |text: &str| format!("\"{}\"", clip(text, LONGEST_LABEL));
    let named = |target: &Target| match target.name.is_empty() {
        true => format!("a {}", target.role),
        false => format!("the {} {}", target.role, quoted(&target.name)),
    };
    let done = match &step.action {
        Action::Open { url, label } if label.is_empty() => {
            return format!("Opening {}", place(url, recording));
        }
        Action::Open { label, .. } => format!("Following the link {}", quoted(label)),
        Action::Click { target } | Action::DoubleClick { target } => {
            format!("Clicking {}", named(target))
        }
        Action::Type { target, text, .. } => {
            format!("Typing {} in {}", quoted(text), named(target))
        }
        Action::Choose { target, label, .. } => {
            format!("Choosing {} in {}", quoted(label), named(target))
        }
        Action::Scroll => "Scrolling".to_owned(),
    };
    let before = step.after.and_then(|index| recording.steps.get(index));
    match before.and_then(|step| step.page.as_ref()) {
        Some(page) => format!("{done} on {}", place(&page.url, recording)),
        None => done,
    }
}

fn place(url: &Url, recording: &Recording) -> String {
    let shown = match url.origin() == recording.entry.origin() {
        true => &url[url::Position::BeforePath..],
        false => url.as_str(),
    };
    clip(shown, 2 * LONGEST_LABEL)
}

const MOST_TRIED: usize = 4;
const LONGEST_LABEL: usize = 50;
