//! How to read the answers to a request that someone else wrote, and how they go on.

use serde_json::{Value, json};

use super::selection;
use crate::extract::Answer;
use crate::infer::call::{Call, Key, Part, Place};
use crate::infer::content::{self, Content};
use crate::infer::endpoint::{self, Endpoint};
use crate::infer::reading::Reading;
use crate::infer::results::{self, Asking};
use crate::infer::sample::{Sample, Source};
use crate::infer::{Evidence, credentials, digits, offered, pager, spelling, totals};
use crate::model::page::nested;
use crate::policy::Audit;
use crate::recording::{Exchange, Kind, Message, Outcome, Recording};
use crate::spec::{Body, CURSOR, Extraction, Shape, Tool, placeholder, placeholders};
use crate::template::Filled;
use crate::text::charset;
use crate::text::pointer::child;

/// Some answers of one endpoint.
pub struct Answers {
    recording: Recording,
    /// The addresses that were asked for, where the exchanges have those that answered.
    asked: Vec<url::Url>,
}

/// What the author has said of the data, or what the request suggests.
#[derive(Debug, Default, Clone, Copy)]
pub struct Wish<'a> {
    /// A selector or a pointer.
    pub at: Option<&'a str>,
    pub shape: Option<Shape>,
    pub names_a_record: bool,
    pub searches: bool,
}

impl Answers {
    pub fn of<'a>(pairs: impl IntoIterator<Item = (&'a Filled, &'a Answer)>) -> Self {
        let (asked, exchanges): (Vec<_>, Vec<_>) = pairs
            .into_iter()
            .map(|(sent, answer)| (sent.url.clone(), exchange(sent, answer)))
            .unzip();
        let nowhere = || url::Url::parse("about:blank").expect("a valid URL");
        let entry = asked.first().cloned().unwrap_or_else(nowhere);
        let recording = Recording {
            exchanges,
            ..Recording::new(entry, None)
        };
        Self { recording, asked }
    }

    /// The tool with a `result` for these answers. The error says why they hold no data.
    pub fn read(&self, tool: &Tool, wish: Wish<'_>) -> Result<Tool, String> {
        self.with_endpoint(|endpoint, evidence| {
            let result = match wish.at {
                Some(at) => selection::extraction(endpoint, at, wish.shape)?,
                None => likeliest(endpoint, wish)?,
            };
            let result = results::with_form_values(endpoint, result);
            let mut readings = [reading(endpoint, result, evidence)];
            digits::agree(&mut readings, &[]);
            crate::infer::relate(&mut readings, &[]);
            let [reading] = &readings;
            let result = credentials::withheld(reading, evidence);
            let mut tool = Tool {
                result: spelling::stated(result, reading, evidence),
                ..tool.clone()
            };
            totals::conclude(&mut tool, &totals::recorded(reading, evidence));
            Ok(tool)
        })
    }

    /// The tool with the paging that these answers suggest, if they suggest any.
    pub fn paged(&self, tool: &Tool) -> Option<Tool> {
        let paged = self.with_endpoint(|endpoint, evidence| {
            let mut reading = reading(endpoint, tool.result.clone(), evidence);
            let mut tool = tool.clone();
            let placed = reading.pager.take().filter(|pager| {
                let mut place = pager.place.iter();
                place.all(|place| put_cursor(&mut tool, place))
            });
            tool.paging = (placed.map(|pager| pager.paging))
                .or_else(|| pager::open_ended(&reading))
                .or_else(|| nested::paging(&reading.result, reading.pages()));
            Ok(tool)
        });
        paged.ok().filter(|tool| tool.paging.is_some())
    }

    /// What the first answer holds.
    pub(super) fn content(&self) -> Result<Content, &'static str> {
        self.content_of(0)
    }

    fn content_of(&self, index: usize) -> Result<Content, &'static str> {
        let exchange = self.recording.exchanges.get(index).ok_or("there is none")?;
        match &exchange.outcome {
            Outcome::Answered { response, .. } => content::read(exchange, response, None),
            _ => Err("there is none"),
        }
    }

    fn with_endpoint<T>(
        &self,
        work: impl FnOnce(&Endpoint<'_>, &Evidence<'_>) -> Result<T, String>,
    ) -> Result<T, String> {
        let charset = crate::infer::sample::charset(&self.recording);
        let each = self.recording.exchanges.iter().enumerate();
        let read = each.map(|(order, exchange)| {
            let Outcome::Answered { response, .. } = &exchange.outcome else {
                return Err("there is none");
            };
            let (method, asked) = (&exchange.method, &self.asked[order]);
            Ok(Sample {
                order,
                step: None,
                url: exchange.url.clone(),
                call: Call::sent(method, asked, &exchange.request, charset),
                source: match exchange.kind {
                    Kind::Document => Source::Document,
                    _ => Source::Script,
                },
                content: self.content_of(order)?,
                link_header: response.header("link"),
                address: None,
                shown: None,
                typed: None,
            })
        });
        let (mut samples, mut fault) = (Vec::new(), "there is none");
        for outcome in read {
            match outcome {
                Ok(sample) => samples.push(sample),
                Err(reason) => fault = reason,
            }
        }
        let format = std::mem::discriminant(&samples.first().ok_or(fault)?.content);
        samples.retain(|sample| std::mem::discriminant(&sample.content) == format);
        let unaudited = Recording::new(self.recording.entry.clone(), None);
        let evidence = Evidence::gather(&self.recording, &Audit::of(&unaudited), &samples);
        let endpoint = Endpoint {
            key: endpoint::Key::of(&samples[0].call, &evidence.router),
            conditions: Vec::new(),
            samples: samples.iter().collect(),
        };
        work(&endpoint, &evidence)
    }
}

fn reading<'a>(endpoint: &'a Endpoint<'a>, how: Extraction, seen: &Evidence<'_>) -> Reading<'a> {
    let offered = offered::by_place(&seen.offers, endpoint);
    Reading::of(0, endpoint, how, &offered, seen)
}

fn likeliest(endpoint: &Endpoint<'_>, wish: Wish<'_>) -> Result<Extraction, String> {
    let read = |is_keyed, is_searched| {
        let asking = Asking {
            is_keyed,
            is_searched,
        };
        let ways = results::extractions(endpoint, asking, &Default::default());
        ways.unwrap_or_default()
    };
    let wants_rows = wish.shape == Some(Shape::Rows) || wish.shape.is_none() && wish.searches;
    let is_keyed = wish.shape == Some(Shape::Record) || wish.names_a_record && !wants_rows;
    let mut ways = read(is_keyed, wants_rows);
    if ways.is_empty() {
        ways = read(false, false);
    }
    let wanted = if is_keyed { Shape::Record } else { Shape::Rows };
    ways.sort_by_key(|how| how.shape != wanted);
    let best = ways.into_iter().next().ok_or("it holds no data")?;
    let is_page = endpoint.samples[0].page().is_some();
    match wish.shape {
        Some(Shape::Record) if best.shape == Shape::Rows && is_page => {
            Ok(selection::whole_page(endpoint))
        }
        _ => Ok(best),
    }
}

/// Puts `{{cursor}}` at a place, unless an argument has it or the template has no room there.
fn put_cursor(tool: &mut Tool, place: &Place) -> bool {
    let part = match (place.part, &tool.request.body) {
        (Part::Query, _) => "/query",
        (Part::Body, Some(Body::Json(_))) => "/body/json",
        (Part::Body, Some(Body::Form(_))) => "/body/form",
        _ => return false,
    };
    let mut at = part.to_owned();
    for key in &place.keys {
        at = match key {
            Key::Name(name) => child(&at, name),
            Key::Index(index) => child(&at, &index.to_string()),
            Key::Clause(_) => return false,
        };
    }
    let request = json!(tool.request);
    let present = request.pointer(&at).and_then(Value::as_str);
    let is_taken = placeholders(present.unwrap_or_default()).any(|name| name != CURSOR);
    let value = match placeholders(place.name()).next() {
        Some(_) => "1".to_owned(),
        None => placeholder(CURSOR),
    };
    !is_taken && tool.set_slot(&at, value.into())
}

fn exchange(sent: &Filled, answer: &Answer) -> Exchange {
    let headers = answer.headers.iter();
    let headers = headers
        .filter_map(|(name, value)| Some((name.to_string(), value.to_str().ok()?.to_owned())));
    let mut response = Message {
        headers: headers.collect(),
        body: None,
    };
    let kind = response.header("content-type").unwrap_or_default();
    let is_page = kind.contains("html");
    let named = charset::in_header(kind).or_else(|| charset::in_body(&answer.body));
    let text = named.unwrap_or(encoding_rs::UTF_8).decode(&answer.body).0;
    response.body = Some(text.into_owned());
    let body = sent.body.as_deref().map(String::from_utf8_lossy);
    Exchange {
        step: None,
        kind: if is_page {
            Kind::Document
        } else {
            Kind::Script
        },
        method: sent.method.clone(),
        url: answer.url.clone(),
        request: Message {
            headers: sent.headers.clone(),
            body: body.map(Into::into),
        },
        outcome: Outcome::Answered {
            status: 200,
            response,
        },
    }
}
