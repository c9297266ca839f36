//! An endpoint's reading: what it takes, what it returns, and how it continues.

use std::collections::{HashMap, HashSet};

use super::endpoint::Endpoint;
use super::inputs::{self, Plan};
use super::markup::record::{self, Seen};
use super::markup::{Page, cards, lists};
use super::pager::{self, Pager};
use super::sample::{Content, Sample, Source};
use super::shapes::{self, Answer};
use super::{Evidence, Leftovers, Role, offered};
use crate::extract::{self, Data, Row, next};
use crate::spec::{Extraction, Format, NextPage, Shape};

pub struct Reading<'a> {
    /// Tells it from the other readings, of responses and of rendered pages alike.
    pub id: usize,
    pub endpoint: &'a Endpoint<'a>,
    pub plan: Plan,
    pub pager: Option<Pager>,
    pub result: Extraction,
    /// What each sample reads as.
    pub data: Vec<Option<Data>>,
}

pub fn all<'a>(
    endpoints: &'a [Endpoint<'a>],
    evidence: &Evidence<'_>,
    left: &mut Leftovers,
) -> Vec<Reading<'a>> {
    let elsewhere = shared_texts(endpoints);
    let mut readings = Vec::new();
    for (index, endpoint) in endpoints.iter().enumerate() {
        let is_rendered = matches!(endpoint.samples[0].source, Source::Rendered(_));
        let id = index * 2 + usize::from(is_rendered);
        match Reading::of(id, endpoint, &elsewhere, evidence) {
            Ok(reading) => readings.push(reading),
            Err(reason) => left.add_all(endpoint, reason),
        }
    }
    // A listing whose later pages have paths of their own is still one listing.
    let follows = |reading: &&Reading<'_>| {
        reading
            .pager
            .as_ref()
            .is_some_and(|pager| pager.paging.next == NextPage::Link)
    };
    let mut later_pages = HashSet::new();
    for page in readings
        .iter()
        .filter(follows)
        .flat_map(|reading| reading.pages())
    {
        later_pages.extend(next::marked_next(&page.dom, &page.url).into_iter().take(1));
    }
    readings.retain(|reading| {
        let is_later = reading
            .endpoint
            .samples
            .iter()
            .all(|sample| later_pages.contains(&sample.url));
        if is_later {
            left.add_all(reading.endpoint, "a later page of a listing");
        }
        !is_later
    });
    readings
}

impl<'a> Reading<'a> {
    fn of(
        id: usize,
        endpoint: &'a Endpoint<'a>,
        elsewhere: &HashSet<String>,
        evidence: &Evidence<'_>,
    ) -> Result<Self, &'static str> {
        let offered = offered::by_place(&evidence.offers, endpoint);
        let plan = inputs::plan(endpoint, &offered, None, evidence);
        let result = match &endpoint.samples[0].content {
            Content::Html(_) => from_pages(endpoint, &plan, elsewhere)?,
            Content::Json { format, script, .. } => {
                let answers = endpoint.samples.iter().filter_map(|s| {
                    Some(Answer {
                        value: s.json()?,
                        shown: s.shown,
                    })
                });
                let found = shapes::extraction(&answers.collect::<Vec<_>>(), is_keyed(&plan));
                Extraction {
                    format: *format,
                    script: script.clone(),
                    ..found
                }
            }
            Content::Text(_) => Extraction::default(),
            Content::Missing(format) => Extraction {
                format: *format,
                ..Extraction::default()
            },
        };
        let mut reading = Self {
            id,
            endpoint,
            plan,
            pager: None,
            result,
            data: Vec::new(),
        };
        reading.read_samples();
        if reading.result.shape == Shape::Rows {
            let counts: Vec<usize> = reading
                .data
                .iter()
                .map(|data| data.as_ref().map_or(0, |d| d.rows().len()))
                .collect();
            reading.pager = pager::find(endpoint, &reading.result, &counts, evidence);
            let cursor = reading
                .pager
                .as_ref()
                .and_then(|pager| pager.place.as_ref());
            reading.plan = inputs::plan(endpoint, &offered, cursor, evidence);
        }
        Ok(reading)
    }

    /// Reads every sample with the extraction as it now stands.
    pub fn read_samples(&mut self) {
        let read = |sample: &&Sample<'_>| match &sample.content {
            Content::Html(page) => extract::from_html(&self.result, &page.dom, &page.url).ok(),
            Content::Json { value, .. } => {
                extract::json::read(&self.result, value, &sample.url).ok()
            }
            Content::Text(text) => Some(extract::from_text(text)),
            Content::Missing(_) => None,
        };
        self.data = self.endpoint.samples.iter().map(read).collect();
    }

    /// The rows of all samples; or their records.
    pub fn rows(&self) -> impl Iterator<Item = &Row> {
        self.data.iter().flatten().flat_map(Data::rows)
    }

    pub fn pages(&self) -> impl Iterator<Item = &'a Page> + use<'a> {
        self.endpoint
            .samples
            .iter()
            .filter_map(|sample| sample.page())
    }
}

/// Whether each request names one record.
fn is_keyed(plan: &Plan) -> bool {
    let has = |role| {
        plan.inputs
            .iter()
            .any(|input| input.role == role && input.required)
    };
    let searched = plan
        .inputs
        .iter()
        .any(|input| input.role == Role::Search && !input.values().is_empty());
    has(Role::Id) && !searched
}

fn from_pages(
    endpoint: &Endpoint<'_>,
    plan: &Plan,
    elsewhere: &HashSet<String>,
) -> Result<Extraction, &'static str> {
    let seen = endpoint.samples.iter().filter_map(|sample| {
        Some(Seen {
            page: sample.page()?,
            shown: sample.shown,
        })
    });
    let seen: Vec<Seen<'_>> = seen.collect();
    let pages: Vec<&Page> = seen.iter().map(|seen| seen.page).collect();
    let searched = plan
        .inputs
        .iter()
        .any(|input| input.role == Role::Search && !input.values().is_empty());
    let is_listing = |list: &lists::List| {
        let counts = || pages.iter().map(|page| lists::rows(page, list).len());
        let most = counts().max().unwrap_or(0);
        let dominant = pages
            .iter()
            .filter(|page| page.main_list().is_some_and(|main| main.share >= 0.6))
            .count();
        match () {
            () if searched => list.share >= 0.15,
            () if is_keyed(plan) => {
                most >= 4 && dominant * 2 > pages.len() && links_on(&pages, list)
            }
            () => list.share >= lists::MAIN_SHARE,
        }
    };
    if let Some(list) = lists::choose(&pages).filter(is_listing) {
        let format = if list.columns.is_empty() {
            Format::Html
        } else {
            Format::Table
        };
        let fields = cards::fields(&pages, &list);
        if !fields.is_empty() {
            return Ok(Extraction {
                format,
                shape: Shape::Rows,
                at: list.css,
                fields,
                ..Extraction::default()
            });
        }
    }
    match searched {
        true => Err("its searches showed no rows"),
        false => Ok(record::extraction(&seen, elsewhere)),
    }
}

/// Whether a list's rows each link to a page of their own, as comments and specifications do not.
fn links_on(pages: &[&Page], list: &lists::List) -> bool {
    let fields = cards::fields(pages, list);
    let titled = fields.contains_key("title") || !list.columns.is_empty();
    titled
        && fields
            .values()
            .any(|field| field.attribute.as_deref() == Some("href"))
}

/// The texts that pages of several kinds have.
fn shared_texts(endpoints: &[Endpoint<'_>]) -> HashSet<String> {
    let mut kinds: HashMap<String, usize> = HashMap::new();
    for endpoint in endpoints {
        let page = endpoint.samples.iter().find_map(|sample| sample.page());
        let texts: HashSet<String> = page
            .into_iter()
            .flat_map(|page| record::texts(page.dom.root_element()))
            .collect();
        texts
            .into_iter()
            .for_each(|text| *kinds.entry(text).or_default() += 1);
    }
    kinds
        .into_iter()
        .filter(|(_, count)| *count > 1)
        .map(|(text, _)| text)
        .collect()
}
