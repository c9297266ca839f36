//! A listing's JSON twin: the same rows at a related address, which the page advertises.

use indexmap::IndexMap;
use serde_json::Value;

use super::sample::Sample;
use super::shapes::{self, Answer};
use super::tokens::pointer_to;
use crate::extract::json::{self, plain};
use crate::extract::{Extracted, Next, Row, dom, next};
use crate::spec::{Extraction, Field, FieldType, Format, NextPage, Paging, Shape, Tool, literal};

/// What turns a page's address into its twin's.
#[derive(Debug, Clone)]
pub struct Twin {
    ending: String,
    query: Vec<(String, String)>,
}

impl Twin {
    pub(super) fn advertised(sample: &Sample<'_>) -> Option<Self> {
        let page = sample.page()?;
        let in_header = sample.link_header.filter(|header| header.contains("json"));
        let in_header =
            in_header.and_then(|header| next::in_header(header, &page.url, "alternate"));
        let url = in_header.or_else(|| {
            let link = dom::tagged(page.dom.root_element(), &["link"]).find(|link| {
                link.attr("rel") == Some("alternate")
                    && link.attr("type").is_some_and(|kind| kind.contains("json"))
            })?;
            dom::link(link.attr("href")?, &page.base)
        })?;
        let ending = url.path().strip_prefix(page.url.path())?.to_owned();
        let added = url
            .query_pairs()
            .filter(|pair| page.url.query_pairs().all(|own| own != *pair));
        let query = added
            .map(|(key, value)| (key.into(), value.into()))
            .collect();
        (url.origin() == page.url.origin()).then_some(Self { ending, query })
    }

    /// The tool, asking the twin instead and returning its answer as text.
    pub fn probe(&self, tool: &Tool) -> Tool {
        let mut probe = Tool {
            result: Extraction::default(),
            paging: None,
            ..tool.clone()
        };
        probe.request.path += &literal(&self.ending);
        let added = self
            .query
            .iter()
            .map(|(key, value)| (literal(key), literal(value).into()));
        probe.request.query.extend(added);
        probe
    }

    /// The tool, reading the twin under the page's own field names. None unless `answer` holds
    /// every value of `page` but its links, and shows how to go on.
    pub fn adopt(&self, tool: &Tool, page: &Extracted, answer: &Value) -> Option<Tool> {
        let found = shapes::extraction(
            &[Answer {
                value: answer,
                shown: None,
            }],
            false,
        );
        let data = json::read(&found, answer, &tool.request.origin.parse().ok()?).ok()?;
        let (ours, theirs) = (page.data.rows(), data.rows());
        if found.shape != Shape::Rows || ours.len() < 2 || ours.len() != theirs.len() {
            return None;
        }
        let mut fields = IndexMap::new();
        for (name, field) in &tool.result.fields {
            let cell = |row: &Row, name: &str| row.get(name).map(plain);
            let agrees = |other: &&String| {
                ours.iter()
                    .zip(theirs)
                    .all(|(a, b)| cell(a, name) == cell(b, other))
            };
            match found.fields.keys().find(agrees) {
                Some(other) => drop(fields.insert(
                    name.clone(),
                    Field {
                        extra: field.extra,
                        kind: field.kind,
                        ..found.fields[other].clone()
                    },
                )),
                None if field.kind == FieldType::Link => {}
                None => return None,
            }
        }
        for (name, field) in &found.fields {
            if fields.values().all(|known| known.at != field.at) {
                fields.entry(name.clone()).or_insert(Field {
                    extra: true,
                    ..field.clone()
                });
            }
        }
        let paging = match (&tool.paging, &page.next) {
            (None, _) => None,
            (Some(paging), Some(Next::Value(value))) => {
                let (next, size) = continuation(&plain(value), answer, &found.at, ours.len())?;
                Some(Paging {
                    next,
                    size,
                    ..paging.clone()
                })
            }
            _ => return None,
        };
        Some(Tool {
            result: Extraction {
                format: Format::Json,
                fields,
                ..found
            },
            paging,
            ..self.probe(tool)
        })
    }
}

/// How the twin gives the paging value that the page's next link had.
fn continuation(
    value: &str,
    answer: &Value,
    rows_at: &str,
    rows: usize,
) -> Option<(NextPage, Option<usize>)> {
    let mut rest = answer.clone();
    rest.pointer_mut(rows_at)?.take();
    match pointer_to(&rest, value, "").filter(|at| at.contains("next") || at.contains("cursor")) {
        Some(at) => Some((NextPage::Token(at), None)),
        None if value == "2" => Some((NextPage::Page { start: 1 }, Some(rows))),
        None => (value == rows.to_string()).then_some((NextPage::Offset, Some(rows))),
    }
}
