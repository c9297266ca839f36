//! The requests that recordings hold, by template: what each took, what it gave, and where in it a
//! text is.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;
use url::Url;

use super::patterns;
use crate::extract::dom;
use crate::extract::json::{self, plain};
use crate::infer::call::{Call, Part};
use crate::infer::content::{self, Content};
use crate::infer::endpoint::{Endpoint, Key};
use crate::infer::inputs::{self, Filling};
use crate::infer::route::Piece;
use crate::infer::sample::{self, Sample, Source};
use crate::infer::{Evidence, Leftovers, free_name, request, shapes, unpack};
use crate::model::page::{Page, css, lists};
use crate::policy::{Audit, Finding};
use crate::recording::{Exchange, Kind, Outcome, Recording};
use crate::secrets::holds_placeholder;
use crate::spec::{Effect, Format, Request, Shape, Token, placeholder};
use crate::text::digest::digest;
use crate::text::pointer::child;
use crate::text::wording::{clip, count, list};

/// One exchange of a recording.
#[derive(Clone, Copy)]
pub struct Seen<'a> {
    pub recording: &'a Recording,
    pub order: usize,
}

/// The requests that differ only in their values.
pub struct Template<'a> {
    /// Such as `GET /items/* action=list`.
    pub line: String,
    /// The fullest answer first.
    pub seen: Vec<Seen<'a>>,
    pub finding: Finding,
}

/// Those with the most data come first.
pub fn templates<'a>(recordings: &[&'a Recording], site: &Url) -> Vec<Template<'a>> {
    let mut all: Vec<(Seen<'a>, Finding)> = Vec::new();
    for recording in recordings {
        let findings = Audit::of_requests(recording).into_iter().enumerate();
        all.extend(findings.map(|(order, finding)| (Seen { recording, order }, finding)));
    }
    all.retain(|(seen, _)| {
        let exchange = seen.exchange();
        matches!(exchange.kind, Kind::Document | Kind::Script) && exchange.method != "OPTIONS"
    });
    let urls: Vec<&Url> = all.iter().map(|(seen, _)| &seen.exchange().url).collect();
    let mut groups: IndexMap<(String, bool), Template<'a>> = IndexMap::new();
    for ((seen, finding), path) in all.iter().zip(patterns::of(&urls)) {
        let (call, url) = (seen.call(), &seen.exchange().url);
        let origin = if url.origin() == site.origin() {
            ""
        } else {
            &call.origin
        };
        let actions = call.actions().into_iter().map(|(k, v)| format!(" {k}={v}"));
        let operation = call.operation.iter().map(|name| format!(" {name}"));
        let detail: String = actions.chain(operation).collect();
        let line = clip(&format!("{} {origin}{path}{detail}", call.method), LONGEST);
        let group = groups.entry((line.clone(), *finding == Finding::Read));
        let group = group.or_insert_with(|| Template {
            line,
            seen: Vec::new(),
            finding: finding.clone(),
        });
        group.seen.push(*seen);
    }
    let mut templates: Vec<Template<'a>> = groups.into_values().collect();
    for template in &mut templates {
        template.seen.reverse();
        (template.seen).sort_by_key(|seen| std::cmp::Reverse(seen.body().len()));
    }
    templates.sort_by_key(|template| std::cmp::Reverse(template.worth()));
    templates
}

/// The latest request that has this id.
pub fn by_id<'a>(recordings: &[&'a Recording], id: &str) -> Option<Seen<'a>> {
    let each = recordings.iter().flat_map(|recording| {
        (0..recording.exchanges.len()).map(move |order| Seen { recording, order })
    });
    each.rev().find(|seen| seen.id() == id)
}

impl Template<'_> {
    /// Some of the values that were sent in each place, and those of the path's open segments.
    pub fn values(&self) -> IndexMap<String, Vec<String>> {
        let mut values: IndexMap<String, IndexSet<String>> = IndexMap::new();
        for seen in self.seen.iter().take(MOST_COMPARED) {
            let call = seen.call();
            if self.line.contains('*') {
                let path = clip(seen.exchange().url.path(), LONGEST);
                values.entry("path".to_owned()).or_default().insert(path);
            }
            let slots = call.slots.iter().filter(|(place, value)| {
                let is_document = call.operation.is_some() && plain(value).contains('{');
                place.part != Part::Header && !place.names_action() && !is_document
            });
            for (place, value) in slots {
                let name = place.names().collect::<Vec<_>>().join("/");
                let known = values.entry(name).or_default();
                known.insert(clip(&plain(value), LONGEST_VALUE));
            }
        }
        values.shift_remove("operationName");
        let some = |all: IndexSet<String>| all.into_iter().take(VALUES).collect();
        values.into_iter().map(|(k, all)| (k, some(all))).collect()
    }

    fn worth(&self) -> (bool, usize) {
        let first = self.seen[0];
        let kind = first.response().and_then(|r| r.header("content-type"));
        let is_data = kind.is_some_and(|kind| kind.contains("json"));
        let is_held = matches!(first.exchange().outcome, Outcome::Held { .. });
        let is_page = first.exchange().kind == Kind::Document;
        let size = first.body().len() / if is_data { 1 } else { MARKUP };
        (
            is_data || is_page || is_held,
            size.max(usize::from(is_held) * HELD),
        )
    }
}

impl<'a> Seen<'a> {
    pub fn exchange(&self) -> &'a Exchange {
        &self.recording.exchanges[self.order]
    }

    pub fn id(&self) -> String {
        let Exchange {
            method,
            url,
            request,
            ..
        } = self.exchange();
        format!("#{}", &digest(&(method, url, &request.body))[..ID])
    }

    /// How the report of a capture names it.
    pub fn outline(&self) -> String {
        self.call().outline()
    }

    /// The page that was on show once its step was done, and that page's text.
    pub fn page(&self) -> Option<&'a crate::recording::PageState> {
        self.recording
            .steps
            .get(self.exchange().step?)?
            .page
            .as_ref()
    }

    /// What its answer holds, or why that is no data.
    pub fn shape(&self) -> Result<String, String> {
        let fields = |names: Vec<&String>| list(names.into_iter().map(String::as_str), FIELDS);
        Ok(match self.content()? {
            Content::Html(page) => match page.main_list() {
                Some(main) => format!("a page of {}", count(lists::rows(&page, main).len(), "row")),
                None => "a page".to_owned(),
            },
            Content::Json { value, .. } => {
                let (value, shown) = (&value, self.page().map(|page| page.text.as_str()));
                let how = shapes::extraction(&[shapes::Answer { value, shown }], false);
                let at = match how.at.as_str() {
                    "" => String::new(),
                    at => format!(" at {at}"),
                };
                let rows = value.pointer(&how.at).map_or(0, |v| json::items(v).count());
                let what = match how.shape {
                    Shape::Rows => count(rows, "row"),
                    Shape::Record => "a record".to_owned(),
                };
                format!("{what}{at}: {}", fields(how.fields.keys().collect()))
            }
            Content::Text(_) => "text".to_owned(),
            Content::Missing(Format::File) => "a file".to_owned(),
            Content::Missing(_) => return Err("its answer was not kept".to_owned()),
        })
    }

    /// The pointer or the selector of the place in its answer that holds a text in lower case.
    pub fn place_of(&self, text: &str) -> Option<String> {
        // Escapes can hide any other character from a search of the body as it was sent.
        let plainest = text.split(|c: char| !c.is_ascii_alphanumeric());
        let plainest = plainest.max_by_key(|part| part.len()).unwrap_or_default();
        let may_hold = self.body().to_ascii_lowercase().contains(plainest);
        match may_hold.then(|| self.content().ok())?? {
            Content::Html(page) => in_page(&page, text),
            Content::Json { value, .. } => in_json(&value, "", text),
            Content::Text(all) => all.to_lowercase().contains(text).then(|| "text".to_owned()),
            Content::Missing(_) => None,
        }
    }

    /// Its request with every value fixed, but for those that the site hands out.
    pub fn request(&self) -> (Request, IndexMap<String, Token>) {
        let (recording, exchange) = (self.recording, self.exchange());
        let audit = Audit::of(recording);
        let own = Sample {
            order: self.order,
            step: exchange.step,
            url: exchange.url.clone(),
            call: self.call(),
            source: Source::Script,
            content: self.content().unwrap_or(Content::Missing(Format::Json)),
            link_header: None,
            address: self.page().map(|page| &page.url),
            shown: self.page().map(|page| page.text.as_str()),
            typed: None,
        };
        let own = unpack::requests(vec![own], recording).swap_remove(0);
        let (samples, _) = sample::sort(recording, &audit, &mut Leftovers::default());
        let evidence = Evidence::gather(recording, &audit, &samples);
        let route = own.call.segments.iter().cloned().map(Piece::Fixed);
        let endpoint = Endpoint {
            key: Key {
                route: route.collect(),
                ..Key::of(&own.call, &evidence.router)
            },
            conditions: Vec::new(),
            samples: vec![&own],
        };
        let (mut slots, mut tokens) = (IndexMap::new(), IndexMap::new());
        for (place, filling) in inputs::plan(&endpoint, &IndexMap::new(), None, &evidence).slots {
            let value = match (filling, own.call.slots.get(&place)) {
                (Filling::Token(token), _) => {
                    let name = free_name(place.name(), |name| tokens.contains_key(name));
                    tokens.insert(name.clone(), token);
                    placeholder(&name).into()
                }
                (_, Some(value)) if !holds_placeholder(&plain(value)) => request::constant(value),
                _ => continue,
            };
            slots.insert(place, value);
        }
        let built = request::build(&endpoint.key, &[], &slots, evidence.charset);
        (built, tokens)
    }

    pub fn writes(&self) -> bool {
        matches!(
            Audit::of_requests(self.recording)[self.order],
            Finding::Write(_)
        )
    }

    /// The writes that inference makes of its recording.
    pub fn inferred_writes(&self) -> Vec<crate::spec::Tool> {
        let inference = crate::infer::infer(self.recording, &Audit::of(self.recording));
        let mut tools = crate::infer::finish(&inference.drafts);
        tools.retain(|tool| tool.effect == Effect::Write);
        tools
    }

    fn call(&self) -> Call {
        let (exchange, charset) = (self.exchange(), encoding_rs::UTF_8);
        Call::sent(&exchange.method, &exchange.url, &exchange.request, charset)
    }

    fn response(&self) -> Option<&'a crate::recording::Message> {
        match &self.exchange().outcome {
            Outcome::Answered {
                status: 200..300 | 304,
                response,
            } => Some(response),
            _ => None,
        }
    }

    fn body(&self) -> &'a str {
        let body = self.response().and_then(|answer| answer.body.as_deref());
        body.unwrap_or_default()
    }

    fn content(&self) -> Result<Content, String> {
        let shown = self.page().map(|page| page.text.as_str());
        match (&self.exchange().outcome, self.response()) {
            (_, Some(response)) => Ok(content::read(self.exchange(), response, shown)?),
            (Outcome::Answered { status, .. }, _) => Err(format!("it was answered with {status}")),
            (Outcome::Held { reason }, _) => Err(format!("it was held: {reason}")),
            (Outcome::Sent { reason } | Outcome::Failed { reason }, _) => Err(reason.clone()),
        }
    }
}

fn in_json(value: &Value, at: &str, text: &str) -> Option<String> {
    match value {
        Value::Object(members) => {
            let mut members = members.iter();
            members.find_map(|(key, member)| in_json(member, &child(at, key), text))
        }
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(index, item)| in_json(item, &child(at, &index.to_string()), text))
        }
        value => plain(value)
            .to_lowercase()
            .contains(text)
            .then(|| at.to_owned()),
    }
}

/// The list that has it, or else the innermost element.
fn in_page(page: &Page, text: &str) -> Option<String> {
    let holds =
        |element: &scraper::ElementRef<'_>| dom::text(*element).to_lowercase().contains(text);
    let mut listed = page.lists.iter();
    if let Some(list) = listed.find(|list| lists::rows(page, list).iter().any(holds)) {
        return Some(list.css.clone());
    }
    let root = Some(page.dom.root_element()).filter(holds);
    let inwards = std::iter::successors(root, |outer| outer.child_elements().find(holds));
    inwards.last().map(css::step)
}

const ID: usize = 5;
const VALUES: usize = 3;
const FIELDS: usize = 90;
const LONGEST: usize = 140;
const LONGEST_VALUE: usize = 40;
const MOST_COMPARED: usize = 40;
/// About how many bytes of a page hold one of data.
const MARKUP: usize = 20;
/// A held request ranks as an answer of this many bytes does.
const HELD: usize = 3_000;
