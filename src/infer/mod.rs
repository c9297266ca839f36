//! From a recording to drafts of tools. Pure and deterministic.
//!
//! Exchanges become samples, and samples are grouped into endpoints. Each endpoint gets a reading
//! (its inputs, its data and its pages), readings are linked by the ids that one gives and another
//! takes, and each becomes a draft. Names and descriptions come last, after any proof.

pub mod authoring;
mod before;
mod call;
mod columns;
mod content;
mod credentials;
mod describe;
mod digits;
mod draft;
mod endpoint;
mod families;
pub mod gaps;
mod guess;
mod inputs;
mod known;
mod landing;
mod names;
mod nouns;
mod number_fields;
mod offered;
mod overlap;
mod pager;
mod param_names;
mod params;
mod rank;
mod reading;
mod record_kinds;
mod rendered;
mod request;
mod results;
mod route;
mod sample;
mod shapes;
mod slot;
mod spelling;
mod supply;
mod tokens;
mod tool;
pub mod totals;
mod twin;
mod unpack;
mod value_types;
mod views;
mod writes;

use encoding_rs::Encoding;
use indexmap::IndexMap;

pub use crate::model::grammar::{ascii_words, singular, tool_name};
pub use describe::finish;
pub use draft::{Arguments, Draft, Role, Trial, search_words};
pub use guess::{add as guess_paging_keys, limit, paged_variants, with_larger_limit};
pub use inputs::is_search_name;
pub use pager::{MORE_NAMES, is_size_name, outside_rows, way_named};
pub use param_names::free_name;
pub use params::is_safe;
pub use shapes::is_shown;
pub use supply::{as_argument, title};

use crate::model::goal::Goal;
use crate::policy::Audit;
use crate::recording::Recording;
use crate::spec::{Dropped, Via};
use call::Call;
use known::Known;
use offered::Offer;
use record_kinds::Kinds;
use route::Router;
use sample::Sample;

pub struct Inference {
    /// The best match for the goal comes first.
    pub drafts: Vec<Draft>,
    /// Tools that read the rendered page, for steps whose own requests might not replay.
    pub reserves: Vec<Draft>,
    pub dropped: Vec<Dropped>,
}

pub fn infer(recording: &Recording, audit: &Audit) -> Inference {
    let mut left = Leftovers::default();
    let (samples, writes) = sample::sort(recording, audit, &mut left);
    let mut samples = unpack::requests(samples, recording);
    before::trace(&mut samples, recording, audit, &mut left);
    let mut rendered = rendered::samples(recording);
    rendered.retain(|sample| !audit.acts(&sample.url));
    for samples in [&mut samples, &mut rendered] {
        samples.retain(|sample| !writes::is_only_a_form(sample, recording));
    }
    let evidence = Evidence::gather(recording, audit, &samples);
    let mut drafts = reads(&samples, &evidence, &mut left);
    guess::add(&mut drafts);

    let drawn = reads(
        &rendered,
        &Evidence::gather(recording, audit, &rendered),
        &mut Leftovers::default(),
    );
    let (needed, reserves): (Vec<Draft>, Vec<Draft>) = drawn
        .into_iter()
        .partition(|page| overlap::needs_browser(page, &drafts));
    drafts.extend(needed.into_iter().take(MAX_BROWSER_TOOLS));
    drafts.sort_by_key(|draft| -draft.score);
    drafts.extend(writes::drafts(&writes, &samples, &evidence));
    debug_assert!(reserves.iter().all(|draft| draft.tool.via != Via::Http));
    Inference {
        drafts,
        reserves,
        dropped: left.into_dropped(),
    }
}

/// What the whole recording shows, beyond any one endpoint.
struct Evidence<'a> {
    recording: &'a Recording,
    entry: Call,
    goal: Goal,
    /// The text of every row, link and control that the explorer saw drawn.
    drawn: String,
    charset: &'static Encoding,
    known: Known,
    router: Router,
    offers: Vec<Offer>,
}

impl<'a> Evidence<'a> {
    fn gather(recording: &'a Recording, audit: &Audit, samples: &[Sample<'_>]) -> Self {
        let charset = sample::charset(recording);
        let known = Known::of(samples);
        let router = Router::learn(samples, &known, audit, recording);
        let offers = offered::gather(samples, audit, &router, charset);
        let entry = Call::of(&recording.entry, charset);
        Self {
            recording,
            entry,
            goal: Goal::new(recording.goal.as_deref().unwrap_or_default()),
            drawn: drawn_text(recording),
            charset,
            known,
            router,
            offers,
        }
    }
}

fn reads(samples: &[Sample<'_>], evidence: &Evidence<'_>, left: &mut Leftovers) -> Vec<Draft> {
    let endpoints = endpoint::group(samples, &evidence.router);
    let mut readings = reading::all(&endpoints, evidence, left);
    let supplies = supply::link(&mut readings, evidence);
    digits::agree(&mut readings, &supplies);
    relate(&mut readings, &supplies);
    let kinds = Kinds::of(&readings, &supplies);
    kinds.complete_records(&mut readings);
    let nouns = nouns::of(&readings, &supplies, &kinds, evidence);
    let mut drafts = Vec::new();
    for (reading, noun) in readings.iter().zip(nouns) {
        let mut draft = draft::build(reading, &supplies, noun, evidence);
        unpack::finish(&mut draft, reading);
        before::add_steps(&mut draft, reading, &readings, evidence);
        match rank::judge(draft, reading, (&readings, &supplies), evidence) {
            Ok(draft) => drafts.push(draft),
            Err(reason) => left.add_all(reading.endpoint, reason),
        }
    }
    drafts.sort_by_key(|draft| -draft.score);
    let mut kept: Vec<Draft> = Vec::new();
    for draft in drafts {
        match readings.iter().find(|reading| reading.id == draft.id) {
            Some(reading) if kept.iter().any(|better| overlap::repeats(&draft, better)) => {
                left.add_all(reading.endpoint, "another tool returns the same data");
            }
            _ => kept.push(draft),
        }
    }
    views::merge(&mut kept);
    kept
}

/// Adds to the readings of pages what is known only once they are linked to each other.
fn relate(readings: &mut [reading::Reading<'_>], supplies: &[supply::Supply]) {
    number_fields::settle(readings, supplies);
    landing::mark(readings, supplies);
}

fn drawn_text(recording: &Recording) -> String {
    let pages = recording.steps.iter().filter_map(|step| step.page.as_ref());
    let texts = pages.flat_map(|page| &page.survey).flat_map(|survey| {
        let labels = survey.links.iter().map(|link| &link.label);
        let names = survey.controls.iter().map(|control| &control.target.name);
        survey.rows.iter().flatten().chain(labels).chain(names)
    });
    let distinct: indexmap::IndexSet<&str> = texts.map(String::as_str).collect();
    Vec::from_iter(distinct).join("\n")
}

/// The requests that gave no tool, counted by shape and reason.
#[derive(Default)]
struct Leftovers(IndexMap<(String, String), usize>);

impl Leftovers {
    fn add(&mut self, call: &Call, reason: &str) {
        let request = if self.0.len() < MAX_LEFTOVERS {
            call.outline()
        } else {
            "others".to_owned()
        };
        *self
            .0
            .entry((request.chars().take(160).collect(), reason.to_owned()))
            .or_default() += 1;
    }

    fn add_all(&mut self, endpoint: &endpoint::Endpoint<'_>, reason: &str) {
        endpoint
            .samples
            .iter()
            .for_each(|_| self.add(&endpoint.samples[0].call, reason));
    }

    fn into_dropped(self) -> Vec<Dropped> {
        let each = self.0.into_iter();
        each.map(|((request, reason), count)| Dropped {
            request,
            reason,
            count,
        })
        .collect()
    }
}

const MAX_BROWSER_TOOLS: usize = 3;
const MAX_LEFTOVERS: usize = 150;
