//! Choosing how to read an endpoint's answers: as rows, as a record, or as both.

use std::collections::{HashMap, HashSet};

use super::Role;
use super::content::Content;
use super::endpoint::Endpoint;
use super::inputs::Plan;
use super::shapes::{self, Answer};
use crate::extract::forms::{self, Kind};
use crate::extract::{Data, dom, json};
use crate::model::grammar::ascii_words;
use crate::model::page::record::{self, Seen};
use crate::model::page::{Page, busy, cards, lists, nested};
use crate::secrets::is_secret_field;
use crate::spec::{Extraction, Field, FieldType, Format, Shape};

/// What an endpoint's requests ask for.
#[derive(Clone, Copy)]
pub struct Asking {
    /// Each names one record.
    pub is_keyed: bool,
    pub is_searched: bool,
}

impl Asking {
    pub fn by(plan: &Plan) -> Self {
        let inputs = || plan.inputs.iter();
        let is_searched = inputs().any(|one| one.role == Role::Search && !one.values().is_empty());
        Self {
            is_keyed: !is_searched && inputs().any(|one| one.role == Role::Id && one.required),
            is_searched,
        }
    }
}

/// One way, or two. `elsewhere` holds the texts that pages of other kinds have too.
pub fn extractions(
    endpoint: &Endpoint<'_>,
    asking: Asking,
    elsewhere: &HashSet<String>,
) -> Result<Vec<Extraction>, &'static str> {
    Ok(vec![match &endpoint.samples[0].content {
        Content::Html(page) => {
            let wrapped = |result| Extraction {
                markup: page.wrapped_at.clone(),
                ..result
            };
            return Ok(from_pages(endpoint, asking, elsewhere)?
                .into_iter()
                .map(wrapped)
                .collect());
        }
        Content::Json { format, script, .. } => {
            let answers = endpoint.samples.iter().filter_map(|s| {
                Some(Answer {
                    value: s.json()?,
                    shown: s.shown,
                })
            });
            let answers: Vec<Answer<'_>> = answers.collect();
            let found = match format {
                Format::Csv => vec![super::spelling::of_csv(&answers)],
                _ => shapes::extractions(&answers, asking.is_keyed),
            };
            // A hosted service gives the paths of the site that asks it.
            let first = endpoint.samples[0];
            let page = first
                .address
                .filter(|page| page.origin() != first.url.origin());
            let whole = |found: Extraction| Extraction {
                links_from: page
                    .filter(|page| leads_into(page, &found, endpoint))
                    .and_then(|page| page.join("/").ok()),
                format: *format,
                script: script.clone(),
                ..found
            };
            return Ok(found.into_iter().map(whole).collect());
        }
        Content::Missing(Format::Csv) => Extraction {
            format: Format::Csv,
            ..super::spelling::of_csv(&[])
        },
        Content::Text(_) => Extraction::default(),
        Content::Missing(format) => Extraction {
            format: *format,
            ..Extraction::default()
        },
    }])
}

/// Whether the links in another origin's answers are those of the page that asked: they are not
/// below the part of that origin which was asked.
fn leads_into(page: &url::Url, how: &Extraction, endpoint: &Endpoint<'_>) -> bool {
    let top = |url: &url::Url| url.path().split('/').nth(1).map(str::to_owned);
    let links = how
        .fields
        .iter()
        .filter(|(_, field)| field.kind == FieldType::Link);
    let names: Vec<&String> = links.map(|(name, _)| name).collect();
    endpoint.samples.iter().any(|sample| {
        let data = sample
            .json()
            .and_then(|value| json::read(how, value, page).ok());
        let rows = data.iter().flat_map(Data::rows);
        let mut links = rows.flat_map(|row| {
            names
                .iter()
                .filter_map(|name| row.get(*name)?.as_str()?.parse().ok())
        });
        links.any(|link: url::Url| link.origin() == page.origin() && top(&link) != top(&sample.url))
    })
}

fn from_pages(
    endpoint: &Endpoint<'_>,
    asking: Asking,
    elsewhere: &HashSet<String>,
) -> Result<Vec<Extraction>, &'static str> {
    let seen = endpoint.samples.iter().filter_map(|sample| {
        Some(Seen {
            page: sample.page()?,
            shown: sample.shown,
        })
    });
    let seen: Vec<Seen<'_>> = seen.collect();
    let pages: Vec<&Page> = seen.iter().map(|seen| seen.page).collect();
    let searched = asking.is_searched;
    let list = lists::choose(&pages).map(|list| match searched {
        true => lists::without_fixtures(&pages, list),
        false => list,
    });
    let rows = |is_listing: &dyn Fn(&lists::List) -> bool| {
        let list = list.as_ref().filter(|list| is_listing(list))?;
        let format = if list.columns.is_empty() {
            Format::Html
        } else {
            Format::Table
        };
        let fields = Some(cards::fields(&pages, list)).filter(|fields| !fields.is_empty())?;
        Some(Extraction {
            format,
            shape: Shape::Rows,
            at: list.css.clone(),
            fields,
            ..Extraction::default()
        })
    };
    let record = || with_form_values(endpoint, record::extraction(&seen, elsewhere));
    if searched {
        return Ok(vec![
            rows(&|list| list.share >= 0.15).ok_or("its searches showed no rows")?,
        ]);
    }
    if !asking.is_keyed {
        return Ok(vec![
            rows(&|list| list.share >= lists::MAIN_SHARE || lists::is_catalogue(&pages, list))
                .unwrap_or_else(record),
        ]);
    }
    // A record may list others, as a category does its members. Each reading can then be wanted.
    let most = |list: &lists::List| {
        pages
            .iter()
            .map(|page| lists::rows(page, list).len())
            .max()
            .unwrap_or(0)
    };
    // What a product or a recipe lists beside itself is offers and comments.
    let least_share = |list: &lists::List| match busy::subject(&pages) {
        Some(_) => 0.7,
        None if lists::is_catalogue(&pages, list) => 0.0,
        None => 0.3,
    };
    let members = rows(&|list| {
        list.share >= least_share(list)
            && ((most(list) >= 4 && links_on(&pages, list))
                || (most(list) >= 8 && !list.columns.is_empty()))
    });
    let dominated = pages
        .iter()
        .filter(|page| page.main_list().is_some_and(|main| main.share >= 0.7));
    let is_only_rows = members.is_some() && dominated.count() * 2 > pages.len();
    let record = Some(record()).filter(|how| !is_only_rows || nested::has_own_facts(&pages, how));
    Ok(members.into_iter().chain(record).collect())
}

/// Whether a list's rows each link to a page of their own, as comments and specifications do not.
fn links_on(pages: &[&Page], list: &lists::List) -> bool {
    let fields = cards::fields(pages, list);
    let titled = fields.contains_key("title") || !list.columns.is_empty();
    let leaves = |page: &&Page| {
        let rows = lists::rows(page, list).into_iter();
        let links = rows.filter_map(|row| {
            dom::tagged(row, &["a"]).find_map(|a| dom::link(a.attr("href")?, &page.base))
        });
        let (own, others): (Vec<_>, Vec<_>) = links.partition(|link| {
            link.fragment().is_some_and(|at| !at.contains('/'))
                && link.path() == page.url.path()
                && link.query() == page.url.query()
        });
        others.len() >= own.len()
    };
    let is_link = |field: &Field| field.attribute.as_deref() == Some("href");
    titled && fields.values().any(is_link) && pages.iter().all(leaves)
}

/// The texts that a good part of all kinds of page have. One record may show on a few kinds.
pub fn shared_texts(endpoints: &[Endpoint<'_>]) -> HashSet<String> {
    let mut kinds: HashMap<String, usize> = HashMap::new();
    let all = endpoints
        .iter()
        .filter(|endpoint| endpoint.samples[0].page().is_some())
        .count();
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
        .filter(|(_, count)| *count > 1 && *count * 3 > all)
        .map(|(text, _)| text)
        .collect()
}

/// Adds the values that a record's form keeps behind its editors and pickers, since its only page
/// may be the one that edits it. Those of plain controls are read with their labels.
pub fn with_form_values(endpoint: &Endpoint<'_>, mut how: Extraction) -> Extraction {
    let page = endpoint.samples.iter().find_map(|sample| sample.page());
    let Some(page) = page.filter(|_| how.shape == Shape::Record) else {
        return how;
    };
    let forms = forms::forms(&page.dom, &page.url);
    let fields = forms
        .iter()
        .filter(|form| form.posts)
        .flat_map(|form| &form.fields);
    let hidden = fields.filter(|field| {
        field.kind == Kind::Fixed
            && field.is_labelled
            && field.values.iter().any(|value| !value.trim().is_empty())
            && !is_secret_field(&field.name)
            && !field.name.contains(['"', '\\'])
    });
    for field in hidden.take(MOST_CONTROLS) {
        let value = Field {
            at: format!("input[name=\"{}\"]", field.name),
            attribute: Some("value".to_owned()),
            ..Field::default()
        };
        how.fields
            .entry(ascii_words(&field.name).join("_"))
            .or_insert(value);
    }
    how
}

const MOST_CONTROLS: usize = 40;
