//! An endpoint's reading: what it takes, what it returns, and how it continues.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::call::Place;
use super::content::Content;
use super::endpoint::Endpoint;
use super::inputs::{self, Plan};
use super::offered::{self, Offered};
use super::pager::{self, Pager};
use super::results::{Asking, extractions, shared_texts};
use super::sample::{Sample, Source};
use super::{Evidence, Leftovers};
use crate::extract::{self, Data, Row, next};
use crate::model::page::Page;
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
        let id = index * 2 * super::shapes::MOST_READINGS + usize::from(is_rendered);
        let offered = offered::by_place(&evidence.offers, endpoint);
        let plan = inputs::plan(endpoint, &offered, None, evidence);
        match extractions(endpoint, Asking::by(&plan), &elsewhere) {
            Ok(results) => {
                let each = (id..).step_by(2).zip(results);
                readings.extend(
                    each.map(|(id, result)| Reading::of(id, endpoint, result, &offered, evidence)),
                );
            }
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
        let is_later = reading.endpoint.samples.iter().all(|sample| {
            later_pages.contains(&sample.url)
                || (!later_pages.is_empty()
                    && pager::is_numbered_page(&sample.url)
                    && sample.url != evidence.recording.entry)
        });
        if is_later {
            left.add_all(reading.endpoint, "a later page of a listing");
        }
        !is_later
    });
    readings
}

impl<'a> Reading<'a> {
    pub fn of(
        id: usize,
        endpoint: &'a Endpoint<'a>,
        result: Extraction,
        offered: &IndexMap<Place, Offered>,
        evidence: &Evidence<'_>,
    ) -> Self {
        let plan = inputs::plan(endpoint, offered, None, evidence);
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
            reading.find_headings();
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
            reading.plan = inputs::plan(endpoint, offered, cursor, evidence);
            let size = pager::settle_size(
                &mut reading.plan,
                endpoint,
                &counts,
                reading.pager.is_some(),
            );
            if let Some(pager) = reading.pager.as_mut().filter(|_| size.is_some()) {
                pager.paging.size = size;
            }
        }
        reading
    }

    /// A list of a page may have lines that head the rows below them, as a date does. They have no
    /// link, and no value of the kind that a row with one has.
    fn find_headings(&mut self) {
        let (linked, bare): (Vec<&Row>, Vec<&Row>) =
            self.rows().partition(|r| r.contains_key("url"));
        let own: HashSet<&String> = linked.iter().flat_map(|row| row.keys()).collect();
        let names: HashSet<String> = bare.iter().flat_map(|row| row.keys().cloned()).collect();
        let leads = self
            .rows()
            .next()
            .is_some_and(|row| !row.contains_key("url"));
        let are_apart = linked.len() >= bare.len() && names.iter().all(|name| !own.contains(name));
        if self.result.format == Format::Html && leads && are_apart {
            for (name, field) in &mut self.result.fields {
                field.heading = names.contains(name);
            }
            self.read_samples();
        }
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
