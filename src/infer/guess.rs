//! Ways in which a listing might go on, where the capture never saw it do so. A proof tries them.

use serde_json::Value;

use super::Draft;
use crate::spec::{Body, CURSOR, Format, NextPage, Paging, Shape, Tool, placeholder};
use crate::words::{listed, words};

/// Gives each JSON listing without paging some variants that have it, the likeliest first.
pub fn add(drafts: &mut [Draft]) {
    let known: Vec<(String, Paging)> = drafts
        .iter()
        .filter_map(|draft| numbered(&draft.tool))
        .collect();
    for draft in drafts {
        let tool = &draft.tool;
        if tool.paging.is_some()
            || tool.result.shape != Shape::Rows
            || tool.result.format != Format::Json
        {
            continue;
        }
        let size = limit(tool);
        let usual = [
            ("offset", NextPage::Offset),
            ("page", NextPage::Page { start: 1 }),
        ];
        let usual = usual
            .into_iter()
            .filter(|_| size.is_some())
            .map(|(key, next)| {
                (
                    key.to_owned(),
                    Paging {
                        next,
                        first: None,
                        more: None,
                        size,
                    },
                )
            });
        let ways = known.iter().cloned().chain(usual).take(MAX_GUESSES);
        let variants = ways.filter_map(|(key, paging)| {
            let mut tool = tool.clone();
            let members = match &mut tool.request.body {
                None => &mut tool.request.query,
                Some(Body::Json(Value::Object(members))) => members,
                Some(_) => return None,
            };
            let is_new = members.insert(key, placeholder(CURSOR).into()).is_none();
            tool.paging = Some(Paging {
                first: None,
                more: None,
                size: size.or(paging.size),
                ..paging
            });
            is_new.then_some(tool)
        });
        draft.paged = variants.collect();
    }
}

/// The members of a request's query, or of its JSON body.
fn members(tool: &Tool) -> impl Iterator<Item = (&String, &Value)> {
    let body = match &tool.request.body {
        Some(Body::Json(body)) => body.as_object(),
        _ => None,
    };
    tool.request.query.iter().chain(body.into_iter().flatten())
}

/// How a tool pages by number, and under which key.
fn numbered(tool: &Tool) -> Option<(String, Paging)> {
    let paging = tool.paging.clone().filter(|paging| paging.size.is_some())?;
    let (key, _) = members(tool).find(|(_, value)| **value == placeholder(CURSOR))?;
    matches!(paging.next, NextPage::Offset | NextPage::Page { .. }).then(|| (key.clone(), paging))
}

fn limit(tool: &Tool) -> Option<usize> {
    let mut limits =
        members(tool).filter(|(key, _)| listed("limit perpage pagesize", &words(key).concat()));
    limits.find_map(|(_, value)| crate::extract::json::plain(value).parse().ok())
}

const MAX_GUESSES: usize = 3;
