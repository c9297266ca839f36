//! What the links and GET forms of the captured pages say about an endpoint's parameters.

use std::collections::{HashMap, HashSet};

use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde_json::Value;

use super::Evidence;
use super::call::{Call, Part, Place};
use super::endpoint::{Endpoint, Key};
use super::inputs::is_blank;
use super::route::Router;
use super::sample::Sample;
use crate::extract::{counts, dom};
use crate::model::page::lists::MAIN_SHARE;
use crate::model::page::offers::{self, ControlKind, Form};
use crate::policy::{self, Audit};

/// A request that a page offers, whether or not it was made.
pub struct Offer {
    pub key: Key,
    pub call: Call,
    pub how: How,
}

pub enum How {
    Link { label: String },
    Form(Form),
}

/// What was offered for one parameter.
#[derive(Default, Clone)]
pub struct Offered {
    /// Values, each with the label that stands for it alone, if any does.
    pub values: IndexMap<String, Option<String>>,
    pub control: Option<ControlKind>,
}

pub fn gather(
    samples: &[Sample<'_>],
    audit: &Audit,
    router: &Router,
    charset: &'static Encoding,
) -> Vec<Offer> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for page in samples.iter().filter_map(Sample::page) {
        let mut add = |call: Call, how| {
            found.push(Offer {
                key: Key::of(&call, router),
                call,
                how,
            })
        };
        for link in offers::links(page) {
            let is_new = link.url.origin() == page.url.origin()
                && seen.insert((link.url.clone(), link.label.clone()));
            if is_new && policy::risky_link(&link.url, "").is_none() && !audit.avoids(&link.url) {
                add(
                    Call::of(&link.url, charset),
                    How::Link { label: link.label },
                );
            }
        }
        for form in offers::forms(page) {
            let mut call = Call::of(&form.action, charset);
            let filled = form.controls.iter().filter_map(|control| {
                let value = control.value.clone()?;
                let typed = control.kind == ControlKind::Text && value.is_empty();
                Some((
                    control.name.clone(),
                    if typed { " ".to_owned() } else { value },
                ))
            });
            call.add_pairs(Part::Query, filled.collect());
            add(call, How::Form(form));
        }
    }
    found
}

pub fn to_endpoint<'a>(
    offers: &'a [Offer],
    endpoint: &'a Endpoint<'_>,
) -> impl Iterator<Item = &'a Offer> {
    offers
        .iter()
        .filter(|offer| endpoint.accepts(&offer.key, &offer.call))
}

pub fn by_place(offers: &[Offer], endpoint: &Endpoint<'_>) -> IndexMap<Place, Offered> {
    let mut places: IndexMap<Place, Offered> = IndexMap::new();
    let mut links: Vec<(&Call, &str)> = Vec::new();
    for offer in to_endpoint(offers, endpoint) {
        match &offer.how {
            How::Link { label } => links.push((&offer.call, label)),
            How::Form(form) => {
                for control in &form.controls {
                    let offered = places
                        .entry(Place::named(Part::Query, &control.name))
                        .or_default();
                    if offered
                        .control
                        .is_none_or(|kind| kind == ControlKind::Hidden)
                    {
                        offered.control = Some(control.kind);
                    }
                    let options = control
                        .options
                        .iter()
                        .filter(|(value, _)| !value.is_empty());
                    options.for_each(|(value, label)| offered.add(value, Some(label)));
                }
            }
        }
    }
    // A link keeps the page's other settings, so its label stands for its least common value.
    let mut counts: HashMap<(&Place, &str), usize> = HashMap::new();
    links
        .iter()
        .flat_map(|(call, _)| settings(call))
        .for_each(|setting| *counts.entry(setting).or_default() += 1);
    let mut votes: IndexMap<(&Place, &str), Vec<(usize, &str)>> = IndexMap::new();
    for (call, label) in &links {
        let own = settings(call).min_by_key(|setting| counts[setting]);
        for setting in settings(call) {
            let labels = votes.entry(setting).or_default();
            labels.extend(
                (own == Some(setting) && !label.is_empty())
                    .then_some((settings(call).count(), *label)),
            );
        }
    }
    for ((place, value), labels) in votes {
        // The link with the fewest other settings is the likeliest to be about this one.
        let label = labels
            .into_iter()
            .min_by_key(|(others, _)| *others)
            .map(|(_, label)| label);
        places.entry(place.clone()).or_default().add(value, label);
    }
    places.values_mut().for_each(Offered::drop_counts);
    places
}

/// The values for an open piece of a listing's route that the menus around its pages link to.
pub fn in_menu(endpoint: &Endpoint<'_>, number: usize, evidence: &Evidence<'_>) -> Offered {
    let mut offered = Offered::default();
    let pages = endpoint.samples.iter().filter_map(|sample| sample.page());
    for page in pages
        .filter(|page| {
            page.main_list()
                .is_some_and(|list| list.share >= MAIN_SHARE)
        })
        .take(1)
    {
        let links = dom::tagged(page.dom.root_element(), &["a"]).filter(|a| !page.in_content(*a));
        for url in links.filter_map(|a| dom::link(a.attr("href")?, &page.base)) {
            let call = Call::of(&url, evidence.charset);
            if endpoint.accepts(&Key::of(&call, &evidence.router), &call)
                && policy::risky_link(&url, "").is_none()
            {
                offered.add(&evidence.router.route(&call).values[number].0, None);
            }
        }
    }
    match offered.values.len() < SHORTEST_MENU {
        true => Offered::default(),
        false => offered,
    }
}

impl Offered {
    /// Takes the numbers off labels that are told apart without them, where most end in one.
    fn drop_counts(&mut self) {
        fn stem(label: &str) -> Option<&str> {
            let (stem, number) = label.rsplit_once(' ')?;
            let stem = stem.trim_end_matches([' ', ':', '-', '–', '·']);
            (counts::is_count(number) && stem.contains(char::is_alphabetic)).then_some(stem)
        }
        let labels: Vec<&str> = self.values.values().flatten().map(String::as_str).collect();
        let counted = labels.iter().filter_map(|label| stem(label)).count();
        let stems: HashSet<&str> = labels
            .iter()
            .map(|label| stem(label).unwrap_or(label))
            .collect();
        if counted > 1 && counted * 3 >= labels.len() * 2 && stems.len() == labels.len() {
            for label in self.values.values_mut().flatten() {
                label.truncate(stem(label).map_or(label.len(), str::len));
            }
        }
    }

    fn add(&mut self, value: &str, label: Option<&str>) {
        if self.values.len() < MAX_VALUES {
            let known = self.values.entry(value.to_owned()).or_default();
            *known = known
                .take()
                .or(label.filter(|label| !label.is_empty()).map(str::to_owned));
        }
    }
}

fn settings(call: &Call) -> impl Iterator<Item = (&Place, &str)> {
    call.slots.iter().filter_map(|(place, value)| match value {
        Value::String(text) if !is_blank(value) => Some((place, text.as_str())),
        _ => None,
    })
}

const MAX_VALUES: usize = 200;

const SHORTEST_MENU: usize = 4;
