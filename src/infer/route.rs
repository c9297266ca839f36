//! Telling the parts of a path that name a record from those that name a kind of page.

use crate::model::grammar;
use crate::model::ids::may_be_id;
use indexmap::{IndexMap, IndexSet};

use super::call::{Call, Segment};
use super::content::Content;
use super::families;
use super::known::Known;
use super::sample::{Sample, Source};
use crate::extract::walls;
use crate::model::columns;
use crate::model::lexicon::GROUPS;
use crate::model::page::offers;
use crate::model::routes::{MOST_SEGMENTS, Routes, differing, split_ending};
use crate::model::shapes::Address;
use crate::policy::Audit;
use crate::recording::Recording;
use crate::recording::survey::Survey;
use crate::text::words::{listed, words};
use url::Url;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Piece {
    Fixed(Segment),
    /// A value, between a separator and a file ending.
    Open {
        after: char,
        ending: String,
        /// In a tree, whether it is a file and not a folder.
        is_file: bool,
    },
}

impl Piece {
    /// Whether it is only the slash that ends a path.
    pub fn is_blank(&self) -> bool {
        matches!(self, Self::Fixed(segment) if segment.raw.is_empty())
    }
}

/// A path as a route and the values in it.
pub struct Routed {
    pub route: Vec<Piece>,
    /// For each open piece, its value and whether that took more than one segment.
    pub values: Vec<(String, bool)>,
}

/// The site's routes, as its requests and their answers show them.
#[derive(Default)]
pub struct Router {
    routes: Routes,
}

impl Router {
    pub fn learn(
        samples: &[Sample<'_>],
        known: &Known,
        audit: &Audit,
        recording: &Recording,
    ) -> Self {
        let mut router = Self::default();
        for family in drawn_families(recording, audit) {
            router.learn_family(&family, samples);
        }
        router.learn_tenant(samples, recording);
        for sample in samples {
            router.learn_typed(sample);
            router.learn_from_page(sample);
            router.learn_listed(sample, known);
            if let Some(page) = sample.page() {
                families::of(page, audit)
                    .iter()
                    .for_each(|family| router.learn_family(family, samples));
            }
        }
        let mut kinds: IndexMap<_, Vec<&Sample<'_>>> = IndexMap::new();
        for sample in samples.iter().filter(|sample| sample.call.method == "GET") {
            let peers = kinds
                .entry((&sample.call.origin, sample.call.segments.len()))
                .or_default();
            if peers.len() < MAX_COMPARED
                && peers
                    .iter()
                    .all(|other| other.call.segments != sample.call.segments)
            {
                peers
                    .iter()
                    .for_each(|other| router.learn_pair(other, sample, known));
                peers.push(sample);
            }
        }
        router
    }

    pub fn route(&self, call: &Call) -> Routed {
        let parts = texts(call);
        let mut route: Vec<Piece> = call.segments.iter().cloned().map(Piece::Fixed).collect();
        let mut values = Vec::new();
        for slot in self.routes.slots(&parts).into_iter().rev() {
            let whole = parts[slot.range.clone()].join("/");
            let (value, ending) = match slot.is_tree {
                true => (whole.as_str(), ""),
                false => split_ending(&whole),
            };
            let piece = Piece::Open {
                after: call.segments[slot.range.start].after,
                ending: ending.to_owned(),
                is_file: slot.is_tree && parts[slot.range.end - 1].contains('.'),
            };
            values.insert(0, (value.to_owned(), slot.is_tree || slot.range.len() > 1));
            route.splice(slot.range, [piece]);
        }
        Routed { route, values }
    }

    /// The entry may lie in one of several projects or teams. A link to the same page of another
    /// shows that.
    fn learn_tenant(&mut self, samples: &[Sample<'_>], recording: &Recording) {
        let path = |url: &Url| texts(&Call::of(url, encoding_rs::UTF_8));
        let (entry, origin) = (path(&recording.entry), recording.entry.origin());
        let first = samples.iter().filter_map(Sample::page).take(1);
        let links = first
            .flat_map(offers::links)
            .filter(|link| link.url.origin() == origin);
        for other in links.map(|link| path(&link.url)) {
            if let [at] = differing(&[entry.clone(), other.clone()])[..]
                && other.len() == entry.len()
                && entry[at + 1..].iter().any(|part| !part.is_empty())
                && at > 0
                && grammar::singular(&entry[at - 1]) != entry[at - 1]
            {
                self.routes.add_family(&[entry.clone(), other]);
            }
        }
    }

    /// What names the record in a page's address names it in the requests of that page too.
    fn learn_from_page(&mut self, sample: &Sample<'_>) {
        let Some(page) = sample.address.filter(|_| sample.source == Source::Script) else {
            return;
        };
        let named = self.route(&Call::of(page, encoding_rs::UTF_8)).values;
        let parts = texts(&sample.call);
        let is_named = |at: &usize| named.iter().any(|(value, _)| *value == parts[*at]);
        let open: Vec<usize> = (1..parts.len()).filter(is_named).collect();
        for at in &open {
            self.routes.add(&parts, &open, *at..at + 1);
        }
    }

    fn learn_typed(&mut self, sample: &Sample<'_>) {
        let parts = texts(&sample.call);
        let in_slot = |typed: &str| sample.call.slots.values().any(|value| value == typed);
        let Some(typed) = sample.typed.filter(|typed| !in_slot(typed)) else {
            return;
        };
        if let Some(at) = parts
            .iter()
            .rposition(|part| split_ending(part).0.eq_ignore_ascii_case(typed))
        {
            self.routes.add(&parts, &[], at..at + 1);
        }
    }

    /// Segments that an earlier answer listed. A plain word must be in the page's address too,
    /// since a list of menu entries would match the API's own words.
    fn learn_listed(&mut self, sample: &Sample<'_>, known: &Known) {
        let address = sample.address;
        let parts = texts(&sample.call);
        let shown = address.map(|url| texts(&Call::of(url, encoding_rs::UTF_8)).join("/"));
        let mut open = Vec::new();
        let mut start = usize::from(sample.source == Source::Script);
        while start < parts.len() {
            let end = (start + 1..=parts.len().min(start + MOST_SEGMENTS))
                .rev()
                .find(|end| {
                    let whole = parts[start..*end].join("/");
                    let value = split_ending(&whole).0;
                    let is_plain = value.chars().all(|c| c.is_ascii_lowercase());
                    let in_address = shown
                        .as_ref()
                        .is_some_and(|shown| shown.ends_with(value) && start > 1);
                    value.len() > 2
                        && !value.ends_with('/')
                        && known.identifies(value)
                        && (!is_plain || in_address)
                });
            if let Some(end) = end {
                self.routes.add(&parts, &open, start..end);
                open.extend(start..end);
            }
            start = end.unwrap_or(start + 1);
        }
        // With no steps to show what was typed, what follows "search" is taken for it.
        let searched = parts.len() > 1 && listed("search find", &parts[parts.len() - 2]);
        if searched
            && address.is_none()
            && sample
                .call
                .slots
                .keys()
                .all(|place| !super::inputs::names_search(place))
        {
            self.routes.add(&parts, &open, parts.len() - 1..parts.len());
        }
    }

    /// Links at one position in a list's rows name records, if the pages behind them are alike.
    fn learn_family(&mut self, family: &[Vec<String>], samples: &[Sample<'_>]) {
        let mut visited: IndexMap<Vec<String>, &Sample<'_>> = IndexMap::new();
        for sample in samples {
            let own = texts(&sample.call);
            // In an app, what is behind a link is the request that ends as the link does.
            let parts = match (&sample.source, sample.address) {
                (Source::Script, Some(page)) => texts(&Call::of(page, encoding_rs::UTF_8)),
                (Source::Script, None) => continue,
                _ => own.clone(),
            };
            if own.last() == parts.last() && family.contains(&parts) {
                visited.entry(parts).or_insert(sample);
            }
        }
        let visited: Vec<&Sample<'_>> = visited.into_values().take(6).collect();
        let pairs = visited
            .iter()
            .enumerate()
            .flat_map(|(i, a)| visited[..i].iter().map(|b| alike(a, b)));
        let (agreeing, all) = pairs.fold((0, 0), |(yes, all), same| {
            (yes + usize::from(same), all + 1)
        });
        let trusted = if all == 0 {
            family.len() >= 5
                || family
                    .iter()
                    .all(|parts| parts.iter().any(|part| may_be_id(part)))
        } else {
            agreeing * 2 >= all
        };
        if trusted {
            self.routes.add_family(family);
        }
    }

    /// Two alike answers whose paths differ in one segment, which each of them is about.
    fn learn_pair(&mut self, a: &Sample<'_>, b: &Sample<'_>, known: &Known) {
        let (left, right) = (texts(&a.call), texts(&b.call));
        let open: Vec<usize> = (0..left.len())
            .filter(|at| left[*at] != right[*at])
            .collect();
        let [at] = open[..] else { return };
        let is_last = left[at + 1..].iter().all(String::is_empty);
        let is_about = |sample: &Sample<'_>, part: &str| {
            let value = split_ending(part).0;
            let is_member = at > 0 && listed(GROUPS, &left[at - 1]);
            is_member
                || self.routes.knows(value)
                || match &sample.content {
                    Content::Html(page) => {
                        let heading: Vec<String> = walls::headings(&page.dom)
                            .iter()
                            .flat_map(|h| words(h))
                            .collect();
                        !value.is_empty()
                            && words(value)
                                .iter()
                                .all(|word| heading.contains(word) || word.parse::<u64>().is_ok())
                    }
                    Content::Json { value: answer, .. } => {
                        known.columns(value).next().is_some() || (at > 0 && holds(answer, value, 2))
                    }
                    _ => known.identifies(value),
                }
        };
        // `/orders` and `/people` are sections, however alike their pages look.
        let is_section = |part: &str| {
            part.chars().all(|c| c.is_ascii_lowercase())
                && (left.len() == 1 || grammar::singular(part) != part)
        };
        if (is_last || a.json().is_some())
            && !(a.page().is_some()
                && (at == 0 || !listed(GROUPS, &left[at - 1]))
                && (is_section(&left[at]) || is_section(&right[at])))
            && is_about(a, &left[at])
            && is_about(b, &right[at])
            && alike(a, b)
        {
            self.routes.add(&left, &[], at..at + 1);
            self.routes.add(&right, &[], at..at + 1);
        }
    }
}

/// The paths of the columns of links that the explorer saw drawn. An app's own are in no answer.
fn drawn_families(recording: &Recording, audit: &Audit) -> Vec<Vec<Vec<String>>> {
    let of = |survey: &Survey| {
        let links = survey.links.iter().filter_map(|link| {
            let url = Url::parse(&link.url).ok();
            let url = url.filter(|url| recording.is_of_the_site(url) && !audit.acts(url))?;
            Some((link, Address::of(&url), url))
        });
        let links: Vec<_> = links.collect();
        let addressed: Vec<_> = links.iter().map(|(link, own, _)| (*link, own)).collect();
        let columns = columns::of(&addressed, survey.rows.len()).into_iter();
        // The lists of a page that came whole are read from its markup.
        let columns = columns.filter(|column| {
            survey.arrival.in_app || links[column.members[0]].0.place.list.is_none()
        });
        let path = |at: &usize| texts(&Call::of(&links[*at].2, encoding_rs::UTF_8));
        let families = columns.map(|own| IndexSet::<_>::from_iter(own.members.iter().map(path)));
        let families = families.flat_map(|own| families::of_records(Vec::from_iter(own)));
        families.collect::<Vec<_>>()
    };
    let pages = recording.steps.iter().filter_map(|step| step.page.as_ref());
    let all = pages.filter_map(|page| page.survey.as_deref()).flat_map(of);
    IndexSet::<_>::from_iter(all).into_iter().collect()
}

/// Whether two answers have the same build.
pub fn alike(a: &Sample<'_>, b: &Sample<'_>) -> bool {
    match (&a.content, &b.content) {
        (Content::Html(a), Content::Html(b)) => a.resembles(b) && a.columns() == b.columns(),
        (Content::Json { value: a, .. }, Content::Json { value: b, .. }) => {
            super::shapes::alike(a, b)
        }
        (Content::Text(_), Content::Text(_))
        | (Content::Missing(_), _)
        | (_, Content::Missing(_)) => true,
        _ => false,
    }
}

fn holds(answer: &serde_json::Value, text: &str, depth: usize) -> bool {
    let mut members = answer
        .as_object()
        .into_iter()
        .flat_map(|members| members.values());
    answer == text || (depth > 0 && members.any(|member| holds(member, text, depth - 1)))
}

pub fn texts(call: &Call) -> Vec<String> {
    call.segments.iter().map(Segment::text).collect()
}

const MAX_COMPARED: usize = 100;
