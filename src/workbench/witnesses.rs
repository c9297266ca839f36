//! What a written tool is judged by: the rows and links that list its records, and the pages that
//! were drawn from its answers.

use indexmap::IndexMap;
use serde_json::Value;
use url::Url;

use super::reach::Reach;
use super::{Bench, callable, requests};
use crate::compile::{Witnesses, Written};
use crate::extract::json::plain;
use crate::extract::{Data, Row, counts, dom};
use crate::infer::{Arguments, Trial, as_argument, title};
use crate::spec::{Effect, Shape, Supplier, Tool};
use crate::template;
use crate::text::words::{squeeze, words};

impl Bench<'_> {
    /// The tool, with all that can be found to test it by. It learns which listing gives its ids.
    pub(super) async fn witnessed(&self, reach: &mut Reach, mut tool: Tool) -> Written {
        let (mut drawn, mut marks) = (Vec::new(), false);
        for recording in self.recordings() {
            let own = recording
                .exchanges
                .iter()
                .filter(|e| requests::sends(&tool, e));
            for step in own.filter_map(|exchange| exchange.step).take(PAGES) {
                marks |= recording.marking_steps.contains(&step);
                let page = recording
                    .steps
                    .get(step)
                    .and_then(|step| step.page.as_ref());
                drawn.extend(page.map(|page| page.text.clone()));
            }
        }
        let takes_ids = tool.params.values().any(|param| param.must_be_given());
        let named = by_names(&tool);
        let mut trials = match takes_ids && tool.result.shape == Shape::Record {
            true if named.is_empty() => self.listed_records(reach, &mut tool).await,
            true => named,
            false => Vec::new(),
        };
        // The author has opened these already, and opening another may mark it as read.
        let own = Written::calls(&tool);
        let is_own = |trial: &Trial| own.iter().any(|call| has_all(call, &trial.arguments));
        trials.retain(|trial| !marks || is_own(trial));
        trials.sort_by_key(|trial| !is_own(trial));
        trials.truncate(TRIALS);
        let has_baseline = !tool.proof.fields.is_empty();
        let known = tool.result.fields.keys().filter(|_| has_baseline);
        let witnesses = Witnesses {
            drawn,
            is_authored: true,
            known_fields: known.cloned().collect(),
        };
        Written::new(tool, trials, witnesses)
    }

    async fn listed_records(&self, reach: &mut Reach, tool: &mut Tool) -> Vec<Trial> {
        for supplier in &tool.proof.suppliers {
            let listing = self.site.spec.tool(&supplier.tool).ok();
            let listing = listing.filter(|one| self.site.permit(one).is_ok());
            let Some(listing) = listing.filter(|one| one.effect == Effect::Read) else {
                continue;
            };
            let trials = by_fields(tool, &self.first_rows(listing).await, &supplier.fields);
            if !trials.is_empty() {
                return trials;
            }
        }
        let drawn = self.recordings().into_iter().flat_map(|r| &r.steps);
        let drawn = drawn
            .filter_map(|step| step.page.as_ref())
            .rev()
            .take(PAGES);
        let mut linked = drawn.map(|page| by_anchors(tool, &page.html, &page.url));
        if let Some(trials) = linked.find(|trials| trials.len() > 1) {
            return trials;
        }

        let call = tool.example_arguments();
        let known = self.runtime.page(tool, &call, None).await;
        let Ok(known) = known.map(|page| page.data) else {
            return Vec::new();
        };
        let listings = self.site.spec.tools.iter().filter(|one| {
            (one.effect, one.result.shape) == (Effect::Read, Shape::Rows)
                && one.via == crate::spec::Via::Http
                && callable(self.site, &one.name).is_ok()
                && self.site.permit(one).is_ok()
        });
        let mut listings: Vec<&Tool> = listings.collect();
        let about = words(&format!("{} {}", tool.name, tool.request.path));
        listings.sort_by_key(|one| {
            let own = words(&format!("{} {}", one.name, one.request.path));
            std::cmp::Reverse(own.iter().filter(|word| about.contains(word)).count())
        });
        listings.truncate(LISTINGS);
        for listing in listings {
            let rows = self.first_rows(listing).await;
            if let Some(fields) = fields_with(&call, &rows, &known) {
                let trials = by_fields(tool, &rows, &fields);
                let tool_name = listing.name.clone();
                tool.proof.suppliers = vec![Supplier {
                    tool: tool_name,
                    fields,
                }];
                return trials;
            }
            let trials = by_links(tool, &rows);
            if !trials.is_empty() {
                return trials;
            }
        }
        for url in self.places_above(tool) {
            let Ok(looked) = self.look(reach, &url, None).await else {
                continue;
            };
            let rows = looked.page.data.rows();
            let page = String::from_utf8_lossy(&looked.answer.body);
            let trials = match fields_with(&call, rows, &known) {
                Some(fields) => by_fields(tool, rows, &fields),
                None => by_anchors(tool, &page, &looked.answer.url),
            };
            if !trials.is_empty() {
                return trials;
            }
        }
        Vec::new()
    }

    async fn first_rows(&self, listing: &Tool) -> Vec<Row> {
        let page = self
            .runtime
            .page(listing, &listing.example_arguments(), None)
            .await;
        page.map(|page| page.data.rows().to_vec())
            .unwrap_or_default()
    }

    /// The folder that a record's address is in, and the site's entry.
    fn places_above(&self, tool: &Tool) -> Vec<Url> {
        let fixed = tool.request.path.split_once("/{{").map(|(fixed, _)| fixed);
        let folder = fixed.and_then(|path| format!("{}{path}", tool.request.origin).parse().ok());
        let mut places: Vec<Url> = folder.into_iter().collect();
        places.push(self.site.spec.entry.clone());
        places.dedup();
        places
    }
}

fn has_all(call: &Arguments, ids: &Arguments) -> bool {
    let mut ids = ids.iter();
    ids.all(|(name, id)| call.get(name).map(plain) == Some(plain(id)))
}

/// A record that is asked for by its name was listed under that name.
fn by_names(tool: &Tool) -> Vec<Trial> {
    let trial = |arguments: Arguments| {
        let (_, name) = arguments
            .iter()
            .rfind(|(key, _)| tool.look_up(key).is_some())?;
        let title = Some(plain(name));
        Some(Trial { arguments, title })
    };
    Written::calls(tool).into_iter().filter_map(trial).collect()
}

fn by_fields(tool: &Tool, rows: &[Row], fields: &IndexMap<String, String>) -> Vec<Trial> {
    let trial = |row: &Row| {
        let ids = fields.iter().map(|(name, field)| {
            let kind = tool.params.get(name)?.kind;
            Some((name.clone(), as_argument(row.get(field)?, kind)?))
        });
        Some(Trial {
            arguments: ids.collect::<Option<Arguments>>()?,
            title: title(row).map(str::to_owned),
        })
    };
    rows.iter().filter_map(trial).collect()
}

/// The fields that hold a call's arguments, in the row whose title its record shows. Any list has
/// a row 3, so the id alone says nothing.
fn fields_with(call: &Arguments, rows: &[Row], record: &Data) -> Option<IndexMap<String, String>> {
    let is_its = |row: &&Row| title(row).is_some_and(|t| crate::compile::has_text(record, t));
    rows.iter().filter(is_its).find_map(|row| {
        let field = |(name, id): (&String, &Value)| {
            let (field, _) = row.iter().find(|(_, cell)| plain(cell) == plain(id))?;
            Some((name.clone(), field.clone()))
        };
        call.iter().map(field).collect()
    })
}

fn by_links(tool: &Tool, rows: &[Row]) -> Vec<Trial> {
    let trial = |row: &Row| {
        let mut links = row
            .values()
            .filter_map(|value| value.as_str()?.parse().ok());
        Some(Trial {
            arguments: links.find_map(|link| ids_in(tool, &link))?,
            title: title(row).map(str::to_owned),
        })
    };
    rows.iter().filter_map(trial).collect()
}

/// The links of a page to the tool's records. A label that several of them have is no title.
fn by_anchors(tool: &Tool, html: &str, url: &Url) -> Vec<Trial> {
    let Ok(page) = dom::parse(html) else {
        return Vec::new();
    };
    let base = dom::base(&page, url);
    let mut named: IndexMap<String, Option<Arguments>> = IndexMap::new();
    for anchor in dom::tagged(page.root_element(), &["a"]) {
        let link = anchor.attr("href").and_then(|href| dom::link(href, &base));
        let Some(ids) = link.and_then(|link| ids_in(tool, &link)) else {
            continue;
        };
        let known = named.entry(squeeze(&counts::label(anchor)));
        known
            .or_insert(Some(ids.clone()))
            .take_if(|known| *known != ids);
    }
    named.retain(|label, _| label.chars().count() > 3);
    let each = named.into_iter().filter_map(|(label, ids)| {
        let title = Some(label);
        ids.map(|arguments| Trial { arguments, title })
    });
    each.collect()
}

fn ids_in(tool: &Tool, link: &Url) -> Option<Arguments> {
    let values = template::values_in(&tool.request, link)?;
    let needed = tool
        .params
        .iter()
        .filter(|(_, param)| param.must_be_given());
    let ids = needed
        .map(|(name, param)| Some((name.clone(), as_argument(values.get(name)?, param.kind)?)));
    ids.collect()
}

const PAGES: usize = 30;
const TRIALS: usize = 2;
const LISTINGS: usize = 3;
