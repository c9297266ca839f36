//! A request taken apart into path segments and slots, so that requests can be compared.

use encoding_rs::Encoding;
use indexmap::IndexMap;
use percent_encoding::{percent_decode, percent_decode_str};
use serde_json::{Map, Value};
use url::Url;

use super::before::{Chain, Turning};
use crate::extract::json::plain;
use crate::policy::{ACTION_KEYS, graphql};
use crate::recording::Message;
use crate::spec::codec::grouped;
use crate::spec::{Layer, literal};
use crate::text::words::{listed, namespaced};

#[derive(Debug, Clone, PartialEq)]
pub struct Call {
    pub method: String,
    pub origin: String,
    /// The path's segments, then those of a route in the fragment.
    pub segments: Vec<Segment>,
    pub slots: IndexMap<Place, Value>,
    pub body: BodyKind,
    /// A GraphQL operation, or the search in a panel over a page.
    pub operation: Option<String>,
    /// Whether it asked for many records at once. Only the first is kept in `slots`.
    pub is_batch: bool,
    /// The slots that are known to be constants, whatever the other requests have there.
    pub fixed: IndexMap<Place, Value>,
    pub chain: Option<Box<Chain>>,
    pub turning: Option<Box<Turning>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Segment {
    /// The separator before it.
    pub after: char,
    /// As it was sent.
    pub raw: String,
    /// The placeholder that fills it, where a step or an encoding gives its value. It has no text.
    pub stands_for: Option<String>,
}

/// Where a value sits: a part of the request, then the keys that lead to it.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Place {
    pub part: Part,
    pub keys: Vec<Key>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Part {
    Query,
    Body,
    Header,
    /// Inside an encoded segment of the path.
    Path,
    /// In the request of the step before it.
    StepPath,
    StepQuery,
    StepBody,
    /// Typed or chosen on the page, and sent nowhere.
    Page,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Key {
    Name(String),
    Index(usize),
    Clause(Clause),
}

/// One condition of an expression, without its value.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct Clause {
    /// What joins it to the clause before it.
    pub joiner: String,
    pub name: String,
    pub before: String,
    pub after: String,
    /// It follows all the others, as an order does.
    pub is_last: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum BodyKind {
    None,
    Json,
    Form,
    Multipart,
    Text,
}

impl Call {
    /// A GET of `url`.
    pub fn of(url: &Url, charset: &'static Encoding) -> Self {
        let mut call = Self {
            method: "GET".to_owned(),
            origin: url.origin().ascii_serialization(),
            segments: segments(url),
            slots: IndexMap::new(),
            body: BodyKind::None,
            is_batch: false,
            fixed: IndexMap::new(),
            chain: None,
            turning: None,
            operation: graphql::operations(url, None).pop().map(|op| op.name),
        };
        call.add_pairs(Part::Query, pairs(url.query().unwrap_or_default(), charset));
        call
    }

    pub fn sent(method: &str, url: &Url, request: &Message, charset: &'static Encoding) -> Self {
        let mut call = Self::of(url, charset);
        call.method = method.to_ascii_uppercase();
        if let Some(body) = request.body.as_deref().filter(|body| !body.is_empty()) {
            let kind = request.header("content-type").unwrap_or_default();
            call.add_body(kind, body, charset);
            call.operation = graphql::operations(url, Some(body)).pop().map(|op| op.name);
        }
        for (name, value) in &request.headers {
            if call.header_matters(name, value) {
                call.slots
                    .insert(Place::named(Part::Header, name), value.as_str().into());
            }
        }
        call
    }

    pub fn add_pairs(&mut self, part: Part, pairs: Vec<(String, String)>) {
        self.add(
            Place {
                part,
                keys: Vec::new(),
            },
            &Value::Object(grouped(pairs)),
        );
    }

    /// Puts what is inside a slot in its place.
    pub fn replace(&mut self, place: &Place, parts: Vec<(Place, Value)>) {
        let Some(at) = self.slots.get_index_of(place) else {
            return;
        };
        let later = self.slots.split_off(at + 1);
        self.slots.pop();
        parts
            .into_iter()
            .for_each(|(place, value)| self.add(place, &value));
        self.slots.extend(later);
    }

    /// The slots that choose what the script does, with their values.
    pub fn actions(&self) -> Vec<(String, String)> {
        let acting = self
            .slots
            .iter()
            .filter(|(place, _)| place.names_action() && self.operation.is_none());
        let named = acting.map(|(place, value)| (place.name().to_owned(), plain(value)));
        let mut actions: Vec<_> = named.filter(|(_, value)| is_word(value)).collect();
        actions.sort();
        actions.dedup();
        actions
    }

    /// Method and URL without the query's values, for a report.
    pub fn outline(&self) -> String {
        let path: String = self
            .segments
            .iter()
            .map(|s| format!("{}{}", s.after, s.raw))
            .collect();
        let actions = self
            .actions()
            .into_iter()
            .map(|(key, value)| format!(" {key}={value}"));
        let operation = self.operation.iter().map(|name| format!(" {name}"));
        let detail: String = actions.chain(operation).collect();
        format!("{} {}{path}{detail}", self.method, self.origin)
    }

    fn add_body(&mut self, kind: &str, body: &str, charset: &'static Encoding) {
        let root = Place {
            part: Part::Body,
            keys: Vec::new(),
        };
        if let Some(json) = structured(body) {
            self.body = BodyKind::Json;
            self.add(root, &json);
        } else if body.starts_with("--") && body.contains("Content-Disposition") {
            self.body = BodyKind::Multipart;
            self.add_pairs(Part::Body, parts(body));
        } else if kind.contains("urlencoded") || (kind.is_empty() && is_encoded(body)) {
            self.body = BodyKind::Form;
            self.add_pairs(Part::Body, pairs(body, charset));
        } else {
            self.body = BodyKind::Text;
            self.slots.insert(root, body.into());
        }
    }

    fn add(&mut self, place: Place, value: &Value) {
        let room = place.keys.len() < MAX_DEPTH && self.slots.len() < MAX_SLOTS;
        match value {
            Value::Object(members) if room && !members.is_empty() => {
                for (key, member) in members {
                    self.add(place.child(Key::Name(key.clone())), member);
                }
            }
            Value::Array(items) if room && items.iter().any(|i| i.is_object() || i.is_array()) => {
                fn only_key(item: &Value) -> Option<&String> {
                    item.as_object()
                        .filter(|members| members.len() == 1)?
                        .keys()
                        .next()
                }
                let is_batch = items.len() > 2
                    && items.iter().all(|item| {
                        only_key(item).is_some() && only_key(item) == only_key(&items[0])
                    });
                self.is_batch |= is_batch;
                for (index, item) in
                    items
                        .iter()
                        .enumerate()
                        .take(if is_batch { 1 } else { MAX_SLOTS })
                {
                    self.add(place.child(Key::Index(index)), item);
                }
            }
            Value::Object(_) if place.keys.is_empty() && place.part == Part::Query => {}
            Value::String(text) if room && let Some(json) = structured(text) => {
                self.add(place.child(Key::of(Layer::Json)), &json);
            }
            Value::String(text) if room && self.body == BodyKind::Json && is_encoded(text) => {
                let members = grouped(pairs(text, encoding_rs::UTF_8));
                self.add(place.child(Key::of(Layer::Form)), &Value::Object(members));
            }
            _ => drop(self.slots.insert(place, value.clone())),
        }
    }

    /// Whether the page's own script chose to send a header.
    fn header_matters(&self, name: &str, value: &str) -> bool {
        match name {
            "accept" => value != "*/*" && !value.starts_with("text/html"),
            "content-type" => match self.body {
                BodyKind::Json => !value.starts_with("application/json"),
                kind => kind == BodyKind::Text,
            },
            _ => {
                !name.starts_with([':'])
                    && !name.starts_with("sec-")
                    && !listed(BROWSER_HEADERS, name)
            }
        }
    }
}

impl Part {
    pub fn is_of_step(self) -> bool {
        matches!(self, Self::StepPath | Self::StepQuery | Self::StepBody)
    }
}

impl Segment {
    pub fn new(after: char, raw: &str) -> Self {
        Self {
            after,
            raw: raw.to_owned(),
            stands_for: None,
        }
    }

    pub fn stand_for(&mut self, name: &str) {
        (self.raw, self.stands_for) = (String::new(), Some(name.to_owned()));
    }

    pub fn text(&self) -> String {
        percent_decode_str(&self.raw)
            .decode_utf8_lossy()
            .into_owned()
    }
}

impl Key {
    /// The way into an encoding.
    pub fn of(layer: Layer) -> Self {
        Self::Name(layer.key().to_owned())
    }
}

impl Place {
    pub fn named(part: Part, name: &str) -> Self {
        Self {
            part,
            keys: vec![Key::Name(name.to_owned())],
        }
    }

    /// The keys that are the site's own names, outermost first.
    pub fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.keys.iter().filter_map(|key| match key {
            Key::Name(name) if Layer::named(name).is_none() => Some(name.as_str()),
            Key::Clause(clause) => Some(clause.name.as_str()),
            _ => None,
        })
    }

    pub fn name(&self) -> &str {
        self.names().next_back().unwrap_or_default()
    }

    pub fn names_action(&self) -> bool {
        matches!(self.part, Part::Query | Part::Body)
            && self.names().count() == 1
            && listed(ACTION_KEYS, self.name())
    }

    pub fn is_within(&self, outer: &Self) -> bool {
        self.part == outer.part
            && self.keys.len() > outer.keys.len()
            && self.keys.starts_with(&outer.keys)
    }

    /// Whether it must be put after all its neighbours.
    pub fn is_last(&self) -> bool {
        matches!(self.keys.last(), Some(Key::Clause(clause)) if clause.is_last)
    }

    pub fn child(&self, key: Key) -> Self {
        let mut child = self.clone();
        child.keys.push(key);
        child
    }

    /// Puts a value at this place in the tree of its part, making what leads to it.
    pub fn put(&self, tree: &mut Value, value: Value) {
        let mut node = tree;
        for key in &self.keys {
            node = match key {
                Key::Name(name) => {
                    if !node.is_object() {
                        *node = Value::Object(Map::new());
                    }
                    &mut node[name]
                }
                Key::Index(index) => {
                    let mut items = node.take().as_array().cloned().unwrap_or_default();
                    items.resize(items.len().max(index + 1), Value::Null);
                    *node = Value::Array(items);
                    &mut node[index]
                }
                Key::Clause(clause) => {
                    let earlier = node.as_str().map(|text| [text, &clause.joiner].concat());
                    let (before, after) = (literal(&clause.before), literal(&clause.after));
                    *node = [earlier.unwrap_or_default(), before, plain(&value), after]
                        .concat()
                        .into();
                    return;
                }
            };
        }
        if node.is_null() {
            *node = value;
        }
    }
}

/// Whether a value could be one of a program's own words, rather than data.
pub fn is_word(value: &str) -> bool {
    value.len() <= 40
        && value.starts_with(|c: char| c.is_ascii_alphabetic())
        && value
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_-./:".contains(c))
}

fn segments(url: &Url) -> Vec<Segment> {
    let segment = Segment::new;
    let parts = url.path().split('/').skip(1).flat_map(|raw| {
        let has_space = namespaced(&segment('/', raw).text()).is_some();
        match raw.split_once(':').filter(|_| has_space) {
            Some((space, rest)) => vec![segment('/', space), segment(':', rest)],
            None => vec![segment('/', raw)],
        }
    });
    let mut found: Vec<Segment> = parts.collect();
    if let Some(route) = url.fragment().filter(|fragment| fragment.contains('/')) {
        let marks = ['/', '?', '&', '='];
        let separators = std::iter::once('#').chain(route.chars().filter(|c| marks.contains(c)));
        found.extend(
            separators
                .zip(route.split(marks))
                .map(|(after, raw)| segment(after, raw)),
        );
    }
    found
}

fn pairs(encoded: &str, charset: &'static Encoding) -> Vec<(String, String)> {
    let decode = |raw: &str| {
        let bytes: Vec<u8> = percent_decode(raw.replace('+', " ").as_bytes()).collect();
        charset.decode_without_bom_handling(&bytes).0.into_owned()
    };
    let pairs = encoded.split('&').filter(|pair| !pair.is_empty());
    let split = pairs.map(|pair| pair.split_once('=').unwrap_or((pair, "")));
    split
        .map(|(key, value)| (decode(key), decode(value)))
        .collect()
}

/// The text parts of a multipart body.
fn parts(body: &str) -> Vec<(String, String)> {
    let boundary = body.lines().next().unwrap_or("--");
    let parts = body.split(boundary).filter_map(|part| {
        let (head, value) = part.split_once("\r\n\r\n")?;
        let name = head.split_once(" name=\"")?.1.split_once('"')?.0;
        let value = value.strip_suffix("\r\n").unwrap_or(value);
        (!head.contains("filename=")).then(|| (name.to_owned(), value.to_owned()))
    });
    parts.collect()
}

fn structured(text: &str) -> Option<Value> {
    text.trim_start()
        .starts_with(['{', '['])
        .then(|| serde_json::from_str(text).ok())?
}

/// Whether text is URL-encoded pairs.
fn is_encoded(text: &str) -> bool {
    let is_pair = |pair: &str| {
        pair.split_once('=')
            .is_some_and(|(key, _)| is_word(key) && !key.contains('/'))
    };
    !text.contains(' ')
        && text.split('&').all(is_pair)
        && (text.contains('&') || text.starts_with("query="))
}

const MAX_DEPTH: usize = 12;
const MAX_SLOTS: usize = 400;
const BROWSER_HEADERS: &str = "host connection content-length cookie origin referer user-agent \
    accept-encoding accept-language cache-control pragma priority dnt te upgrade \
    upgrade-insecure-requests if-none-match if-modified-since proxy-connection keep-alive \
    proxy-authorization transfer-encoding traceparent tracestate baggage sentry-trace x-client-data \
    x-request-id purpose range expect x-http-method-override x-http-method x-method-override";
