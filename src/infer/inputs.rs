//! Deciding what each part of an endpoint's requests is: an input, a constant, a token or noise.

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::call::Place;
use super::endpoint::Endpoint;
use super::offered::{self, Offered};
use super::route::Piece;
use super::sample::{Sample, Source};
use super::slot::{Slot, Verdict};
use super::{Evidence, Role, pager, tokens, unpack};
use crate::extract::json::plain;
use crate::spec::Token;
use crate::text::words::{listed, words};

/// Something that a caller supplies.
pub struct Input {
    pub site: Site,
    pub role: Role,
    /// Its value in each sample.
    pub observed: Vec<Option<Value>>,
    pub offered: Offered,
    /// The text around it, where it is part of a longer value.
    pub wrap: (String, String),
    pub required: bool,
    pub default: Option<Value>,
    /// Whether one of its values took several segments of a path.
    pub spans: bool,
    /// What is between its items, where it is a list in one value.
    pub joined_by: Option<String>,
    pub why: &'static str,
}

#[derive(PartialEq)]
pub enum Site {
    /// The route's open piece with this number.
    Path(usize),
    /// One or more slots that always hold the same value.
    Slots(Vec<Place>),
}

/// What goes in a slot.
pub enum Filling {
    Constant(Value),
    /// The input with this index.
    Input(usize),
    Token(Token),
    /// What a step takes under this name.
    Taken(String),
    Cursor,
}

pub struct Plan {
    pub inputs: Vec<Input>,
    pub slots: IndexMap<Place, Filling>,
}

pub fn plan(
    endpoint: &Endpoint<'_>,
    offered: &IndexMap<Place, Offered>,
    cursor: Option<&Place>,
    evidence: &Evidence<'_>,
) -> Plan {
    let mut plan = Plan {
        inputs: path_inputs(endpoint, evidence),
        slots: IndexMap::new(),
    };
    let sent = endpoint
        .samples
        .iter()
        .flat_map(|sample| sample.call.slots.keys());
    let sent: IndexSet<&Place> = sent.collect();
    // What has been opened is not offered as a whole too.
    let offers = offered
        .keys()
        .filter(|place| !sent.iter().any(|own| own.is_within(place)));
    let mut places: IndexSet<&Place> = sent.iter().copied().chain(offers).chain(cursor).collect();
    places.sort_by_key(|place| place.part.is_of_step());
    let first = &endpoint.samples[0].call;
    let all_sent = |place: &Place| {
        let each = endpoint.samples.iter();
        each.map(|sample| sample.call.slots.get(place).map(plain))
            .collect::<Vec<_>>()
    };
    for place in places {
        let slot = Slot {
            place,
            endpoint,
            sent: endpoint
                .samples
                .iter()
                .map(|sample| sample.call.slots.get(place))
                .collect(),
            offered: offered.get(place).cloned().unwrap_or_default(),
        };
        let filling = match slot.judge(evidence) {
            _ if let Some(name) = first.chain.as_ref().and_then(|c| c.slots.get(place)) => {
                Filling::Taken(name.clone())
            }
            _ if let Some(value) = first.fixed.get(place) => Filling::Constant(value.clone()),
            _ if cursor == Some(place) => Filling::Cursor,
            _ if place.part.is_of_step()
                && cursor.is_some_and(|own| all_sent(own) == all_sent(place)) =>
            {
                Filling::Cursor
            }
            _ if cursor.is_some()
                && slot.sent.contains(&None)
                && pager::is_position(place, &slot.sent) =>
            {
                continue;
            }
            Verdict::Omit => continue,
            Verdict::Fixed(filling) => filling,
            Verdict::Input(mut input) => {
                unpack::lists::split(&mut input, &evidence.known);
                Filling::Input(plan.adopt(*input, place))
            }
        };
        plan.slots.insert(place.clone(), filling);
    }
    plan
}

impl Plan {
    /// Adds an input, or joins it to one that had the same values all along.
    fn adopt(&mut self, input: Input, place: &Place) -> usize {
        // A step's request may have an argument in another type, or with other text around it.
        let texts = |input: &Input| -> Vec<Option<String>> {
            let each = input.observed.iter();
            each.map(|value| value.as_ref().map(plain)).collect()
        };
        let is_shared = place.part.is_of_step() && !input.values().is_empty();
        let mut known = self.inputs.iter().filter(|_| is_shared);
        if let Some(index) = known.position(|known| texts(known) == texts(&input)) {
            return index;
        }
        let varied = input.values().len() > 1 || input.role == Role::Search;
        let twin = |known: &Input| {
            known.observed == input.observed
                && known.wrap == input.wrap
                && !input.values().is_empty()
        };
        let Some(index) = self.inputs.iter().position(twin).filter(|_| varied) else {
            self.inputs.push(input);
            return self.inputs.len() - 1;
        };
        if let Site::Slots(places) = &mut self.inputs[index].site {
            places.push(place.clone());
        }
        index
    }
}

impl Input {
    /// The different values that were sent.
    pub fn values(&self) -> Vec<&Value> {
        let distinct: IndexSet<&Value> = self.observed.iter().flatten().collect();
        distinct.into_iter().collect()
    }

    /// Whether it takes words to search for, and not a query in some language.
    pub fn is_plain_search(&self) -> bool {
        let values = self.values();
        values.is_empty()
            || values
                .iter()
                .any(|value| plain(value).split_whitespace().count() < 3)
    }

    pub fn place(&self) -> Option<&Place> {
        match &self.site {
            Site::Slots(places) => places.first(),
            Site::Path(_) => None,
        }
    }

    pub fn new(site: Site, role: Role, observed: Vec<Option<Value>>, why: &'static str) -> Self {
        let (offered, wrap) = Default::default();
        Self {
            site,
            role,
            observed,
            offered,
            wrap,
            required: false,
            default: None,
            spans: false,
            joined_by: None,
            why,
        }
    }
}

pub fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.iter().all(is_blank),
        Value::Object(members) => members.is_empty(),
        _ => false,
    }
}

pub fn names_search(place: &Place) -> bool {
    is_search_name(place.name())
}

pub fn is_search_name(name: &str) -> bool {
    listed(SEARCH_NAMES, &words(name).concat())
}

pub fn names_id(place: &Place) -> bool {
    let last = |name: &str| words(name).pop().unwrap_or_default();
    place
        .names()
        .rev()
        .take(2)
        .any(|name| listed("id ids uuid guid slug pk key sku isbn", &last(name)))
        && !(place.name() == "key"
            && place
                .keys
                .iter()
                .any(|key| matches!(key, super::call::Key::Index(_))))
}

fn path_inputs(endpoint: &Endpoint<'_>, evidence: &Evidence<'_>) -> Vec<Input> {
    let routed: Vec<_> = endpoint
        .samples
        .iter()
        .map(|sample| evidence.router.route(&sample.call))
        .collect();
    let entry = evidence.router.route(&evidence.entry);
    let route = &endpoint.key.route;
    let open = route
        .iter()
        .enumerate()
        .filter(|(_, piece)| matches!(piece, Piece::Open { .. }));
    let inputs = open.enumerate().map(|(number, (at, _))| {
        let values = routed.iter().map(|routed| &routed.values[number]);
        let was_typed = |(sample, (value, _)): (&&Sample<'_>, &(String, bool))| sample.typed.is_some_and(|t| t.eq_ignore_ascii_case(value));
        let after_search = matches!(&route[..at], [.., Piece::Fixed(before)] if listed("search find", &before.raw));
        let (role, why) = match after_search || endpoint.samples.iter().zip(values.clone()).filter(|pair| was_typed(*pair)).count() * 2 >= endpoint.samples.len() {
            true => (Role::Search, "the searched text is in the path"),
            false => (Role::Id, "the path names a record"),
        };
        let observed = values.clone().map(|(value, _)| Some(value.as_str().into())).collect();
        let mut input = Input::new(Site::Path(number), role, observed, why);
        // The project or section that the capture began in is the one that a caller means.
        let is_context = at + 1 < route.len() && entry.route.get(..=at) == route.get(..=at);
        input.default = is_context.then(|| entry.values[number].0.as_str().into());
        input.required = input.default.is_none();
        if role == Role::Id {
input.offered = offered::in_menu(endpoint, number, evidence);
}
input.spans = values.clone().any(|(_, spans)| *spans);
        input
    });
    let is_token = |input: &Input| match input.site {
        Site::Path(number) => {
            input.values().len() == 1 && path_token(endpoint, number, evidence).is_some()
        }
        Site::Slots(_) => false,
    };
    inputs.filter(|input| !is_token(input)).collect()
}

/// Where to fetch the value of a route's open piece, if the site hands it out.
pub fn path_token(
    endpoint: &Endpoint<'_>,
    number: usize,
    evidence: &Evidence<'_>,
) -> Option<Token> {
    let first = endpoint.samples[0];
    let (value, _) = &evidence.router.route(&first.call).values[number];
    let route = &endpoint.key.route;
    let mut open = (0..route.len()).filter(|at| matches!(route[*at], Piece::Open { .. }));
    let before = match &route[..open.nth(number)?] {
        [.., Piece::Fixed(before)] => before.raw.as_str(),
        _ => "",
    };
    let is_in_address = |page: &url::Url| page.path().split('/').any(|part| part == value);
    let is_listed = value.len() >= 12
        && (evidence.known.identifies(value) || first.address.is_some_and(is_in_address));
    tokens::in_path(before, value, first.order, evidence.recording)
        .filter(|_| first.source == Source::Script && !is_listed)
}

const SEARCH_NAMES: &str = "q query search keyword keywords term terms searchterm searchtext \
    searchquery searchstring searchkey querystring phrase needle";
