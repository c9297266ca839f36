//! Sorting a recording's exchanges into samples of reads, writes, and what is of no use.

use encoding_rs::Encoding;
use serde_json::Value;
use url::Url;

use super::Leftovers;
use super::call::{BodyKind, Call, Key, Part};
use super::content::{self, Content};
use super::shapes;
use crate::extract::{Data, Row, dom, json};
use crate::model::page::Page;
use crate::model::page::lists;

use crate::policy::{self, Audit, Finding};
use crate::recording::{Action, Exchange, Kind, Message, Outcome, Recording};
use crate::spec::Format;
use crate::text::words::{listed, mentions};

/// One request that read something, with its answer.
pub struct Sample<'a> {
    /// Its exchange's place in the recording.
    pub order: usize,
    pub step: Option<usize>,
    pub url: Url,
    pub call: Call,
    pub source: Source<'a>,
    pub content: Content,
    pub link_header: Option<&'a str>,
    /// The address of the page once its step was done.
    pub address: Option<&'a Url>,
    /// The text on screen once its step was done.
    pub shown: Option<&'a str>,
    /// What was typed in its step, or in one that led to it on the same page.
    pub typed: Option<&'a str>,
}

#[derive(Clone, PartialEq)]
pub enum Source<'a> {
    Document,
    Script,
    /// A page as the browser drew it, after these actions.
    Rendered(Vec<&'a Action>),
}

/// A request that writes, or might.
pub struct Write {
    pub order: usize,
    pub call: Call,
    pub reason: String,
}

impl Sample<'_> {
    pub fn page(&self) -> Option<&Page> {
        match &self.content {
            Content::Html(page) => Some(page),
            _ => None,
        }
    }

    /// The texts in each row of its main list, in lower case.
    pub fn row_texts(&self) -> Vec<Vec<String>> {
        if let Some(page) = self.page() {
            let rows = page.main_list().map(|list| lists::rows(page, list));
            let texts = |row| vec![dom::text(row).to_lowercase()];
            return rows.into_iter().flatten().map(texts).collect();
        }
        let rows = self.json().and_then(|value| {
            let how = shapes::extraction(&[shapes::Answer { value, shown: None }], false);
            json::read(&how, value, &self.url).ok()
        });
        let texts = |row: &Row| Vec::from_iter(row.values().map(|v| json::plain(v).to_lowercase()));
        rows.iter().flat_map(Data::rows).map(texts).collect()
    }

    pub fn json(&self) -> Option<&Value> {
        match &self.content {
            Content::Json { value, .. } => Some(value),
            _ => None,
        }
    }
}

/// The encoding of the site's pages, which is also that of its URLs and forms.
pub fn charset(recording: &Recording) -> &'static Encoding {
    let documents = recording
        .exchanges
        .iter()
        .filter(|e| e.kind == Kind::Document);
    let mut pages = documents.filter_map(answer);
    let named = pages.find_map(|(_, page)| super::spelling::encoding(page));
    named.map_or(encoding_rs::UTF_8, Encoding::output_encoding)
}

pub fn sort<'a>(
    recording: &'a Recording,
    audit: &Audit,
    left: &mut Leftovers,
) -> (Vec<Sample<'a>>, Vec<Write>) {
    let charset = charset(recording);
    let (mut samples, mut writes) = (Vec::new(), Vec::new());
    for (order, exchange) in recording.exchanges.iter().enumerate() {
        let call = Call::sent(&exchange.method, &exchange.url, &exchange.request, charset);
        if let Some(reason) = useless(exchange) {
            left.add(&call, reason);
        } else if let Finding::Aside(reason) = audit.findings[order] {
            left.add(&call, reason);
        } else if audit.findings[order] != Finding::Read && reports(exchange) {
            left.add(&call, "analytics, an error report or a heartbeat");
        } else if let Finding::Write(reason) = audit.findings[order].clone() {
            writes.push(Write {
                order,
                call,
                reason,
            });
        } else {
            match read(recording, order, call.clone()) {
                Ok(sample) => samples.extend(unbatch(sample)),
                Err(reason) => left.add(&call, &reason),
            }
        }
    }
    samples.retain(|sample| !is_keystroke(sample));
    // A request that was held only for how it was caused is still the read that others show it to be.
    writes.retain(|write: &Write| {
        let is_read = |sample: &Sample<'_>| {
            let (read, call) = (&sample.call, &write.call);
            let asks = call
                .segments
                .last()
                .is_some_and(|last| listed(ASKING, &last.raw));
            let adds_nothing = call.slots.len() > 2
                && call
                    .slots
                    .keys()
                    .all(|place| read.slots.contains_key(place));
            read.outline() == call.outline() && (asks || adds_nothing)
        };
        !samples.iter().any(is_read)
    });
    (samples, writes)
}

fn useless(exchange: &Exchange) -> Option<&'static str> {
    match exchange.kind {
        Kind::WebSocket => Some("a WebSocket, which no tool replays"),
        Kind::Beacon => Some("a beacon"),
        _ if matches!(exchange.method.as_str(), "OPTIONS" | "HEAD" | "CONNECT") => {
            Some("it carries no data")
        }
        _ => None,
    }
}

/// Whether a POST is called as reports to a site's makers are. It is asked only of what is held,
/// since the answer to a read shows what it is.
fn reports(exchange: &Exchange) -> bool {
    let parts = exchange
        .url
        .path()
        .rsplit('/')
        .filter(|part| !part.is_empty());
    let is_named = |part: &str| mentions(part, TELEMETRY) || listed(SENT_TELEMETRY, part);
    exchange.kind == Kind::Script && parts.take(2).any(is_named)
}

fn read(recording: &Recording, order: usize, call: Call) -> Result<Sample<'_>, String> {
    let exchange = &recording.exchanges[order];
    // A box that waits for a pause in typing may ask only once the next step has begun.
    let is_sent = |text: &&str| call.slots.values().any(|value| value == text);
    let recent = exchange
        .step
        .into_iter()
        .flat_map(|step| (step.saturating_sub(2)..=step).rev());
    let late = recent
        .filter_map(|step| typed(recording, step))
        .find(is_sent)
        .filter(|text| text.len() > 2 && exchange.kind == Kind::Script);
    let typed = late.or_else(|| typed(recording, exchange.step?));
    let carries = |e: &Exchange| {
        let sent = format!(
            "{} {}",
            e.url,
            e.request.body.as_deref().unwrap_or_default()
        );
        let encoded =
            |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        typed.is_some_and(|text| sent.contains(text) || sent.contains(&encoded(text)))
    };
    // A search that redirects to a stored result is replayed from its first request.
    let landing = landing(recording, order).filter(|last| carries(exchange) && !carries(last));
    let last = landing.unwrap_or(exchange);
    let (status, response) =
        answer(last).ok_or(last.outcome.failure().unwrap_or("it got no answer"))?;
    match status {
        200..300 | 304 => {}
        300..400 => return Err("a redirect".to_owned()),
        _ => return Err(format!("it was answered with {status}")),
    }
    let state = exchange
        .step
        .and_then(|step| recording.steps.get(step)?.page.as_ref());
    let shown = state.map(|state| state.text.as_str());
    if is_template(exchange, response, state.map(|state| &state.url)) {
        return Err("a template, which the page's scripts fill".to_owned());
    }
    Ok(Sample {
        order,
        step: exchange.step,
        url: exchange.url.clone(),
        call,
        source: if exchange.kind == Kind::Document {
            Source::Document
        } else {
            Source::Script
        },
        content: match content::read(last, response, shown)? {
            Content::Missing(format)
                if !matches!(format, Format::File | Format::Csv) && !recording.steps.is_empty() =>
            {
                return Err("its answer is empty".to_owned());
            }
            content => content,
        },
        link_header: response.header("link"),
        address: state.map(|state| &state.url),
        shown,
        typed,
    })
}

/// A file of markup that a script fetched, and that is no page of its own.
fn is_template(exchange: &Exchange, response: &Message, page: Option<&Url>) -> bool {
    let (url, body) = (&exchange.url, response.body.as_deref().unwrap_or_default());
    exchange.kind == Kind::Script
        && exchange.method == "GET"
        && url.path().ends_with(".html")
        && url.query().is_none_or(|query| !query.contains('='))
        && page.is_none_or(|page| page.path() != url.path())
        && !body.contains("<title")
}

/// One sample for each operation of a GraphQL batch, each as a batch of one.
fn unbatch(sample: Sample<'_>) -> Vec<Sample<'_>> {
    let mut body = Value::Null;
    for (place, value) in sample
        .call
        .slots
        .iter()
        .filter(|(place, _)| place.part == Part::Body)
    {
        place.put(&mut body, value.clone());
    }
    let (Some(requests), Some(Value::Array(answers))) = (body.as_array(), sample.json()) else {
        return vec![sample];
    };
    if sample.call.operation.is_none() || sample.call.body != BodyKind::Json {
        return vec![sample];
    }
    let each = requests
        .iter()
        .zip(answers)
        .enumerate()
        .map(|(index, (request, answer))| {
            let mut call = sample.call.clone();
            call.operation = policy::graphql::operation(request).map(|operation| operation.name);
            call.slots = call
                .slots
                .into_iter()
                .filter_map(|(mut place, value)| {
                    let own = place.part != Part::Body
                        || std::mem::replace(&mut place.keys[0], Key::Index(0))
                            == Key::Index(index);
                    own.then_some((place, value))
                })
                .collect();
            let content = Content::Json {
                value: Value::Array(vec![answer.clone()]),
                format: Format::Json,
                script: None,
            };
            Sample {
                call,
                content,
                url: sample.url.clone(),
                source: sample.source.clone(),
                ..sample
            }
        });
    each.collect()
}

/// Whether a request carries only the start of the word that was being typed.
fn is_keystroke(sample: &Sample<'_>) -> bool {
    let Some(typed) = sample.typed.filter(|_| sample.source == Source::Script) else {
        return false;
    };
    let slots = sample
        .call
        .slots
        .values()
        .filter_map(|value| value.as_str().map(str::to_owned));
    let values: Vec<String> = slots
        .chain(sample.call.segments.last().map(|s| s.text()))
        .collect();
    !values.iter().any(|value| value.contains(typed))
        && values
            .iter()
            .any(|value| !value.is_empty() && typed.starts_with(value.as_str()))
}

pub fn answer(exchange: &Exchange) -> Option<(u16, &Message)> {
    match &exchange.outcome {
        Outcome::Answered { status, response } => Some((*status, response)),
        _ => None,
    }
}

/// The exchange in which a redirect ended.
fn landing(recording: &Recording, order: usize) -> Option<&Exchange> {
    let mut current = &recording.exchanges[order];
    let mut later = recording.exchanges[order + 1..].iter().take(20);
    while let Some(target) = answer(current)?
        .1
        .header("location")
        .and_then(|to| current.url.join(to).ok())
    {
        current = later.find(|exchange| exchange.url == target)?;
    }
    Some(current)
}

/// The steps from the last page load up to this one.
pub fn trail(recording: &Recording, index: usize) -> Vec<usize> {
    let earlier = |at: &usize| {
        let step = recording.steps.get(*at)?;
        step.after
            .filter(|before| before < at && !matches!(step.action, Action::Open { .. }))
    };
    let mut trail: Vec<usize> = std::iter::successors(Some(index), earlier).collect();
    trail.retain(|step| *step < recording.steps.len());
    trail.reverse();
    trail
}

pub fn typed(recording: &Recording, index: usize) -> Option<&str> {
    trail(recording, index)
        .iter()
        .rev()
        .find_map(|step| match &recording.steps[*step].action {
            Action::Type { text, .. } => Some(text.as_str()),
            _ => None,
        })
        .filter(|text| !text.is_empty())
}

const TELEMETRY: &str =
    "analytics telemetry beacon heartbeat keepalive ping rum pageview sentry envelope";
const SENT_TELEMETRY: &str = "collect track tracking metrics log logs event events error errors \
    report reports stats vitals";
const ASKING: &str = "search filter query list paginate";
