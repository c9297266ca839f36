//! Reading the part of an answer that an author has selected.

use scraper::ElementRef;
use serde_json::Value;

use crate::extract::dom;
use crate::extract::table::Table;
use crate::infer::content::Content;
use crate::infer::endpoint::Endpoint;
use crate::infer::shapes;
use crate::model::page::lists::List;
use crate::model::page::record::{self, Seen};
use crate::model::page::{Page, cards, css};
use crate::spec::{Extraction, Field, Format, Shape};
use crate::text::wording::{LONGEST_WORD, clip};

/// `at` is a CSS selector for pages, and a JSON pointer for anything else.
pub fn extraction(
    endpoint: &Endpoint<'_>,
    at: &str,
    shape: Option<Shape>,
) -> Result<Extraction, String> {
    let nothing = || format!("it has nothing at `{}`", clip(at, 2 * LONGEST_WORD));
    match &endpoint.samples[0].content {
        Content::Html(first) => {
            dom::selector(at).map_err(|_| "it is a page, and that is no CSS selector")?;
            let how = in_pages(&pages(endpoint), at, shape).ok_or_else(nothing)?;
            Ok(Extraction {
                markup: first.wrapped_at.clone(),
                ..how
            })
        }
        Content::Json { format, script, .. } => {
            if !at.is_empty() && !at.starts_with('/') {
                return Err("it is JSON, so select by a pointer such as /items".to_owned());
            }
            let values = endpoint.samples.iter().filter_map(|sample| sample.json());
            let answers = values.map(|value| shapes::Answer { value, shown: None });
            let answers: Vec<_> = answers.collect();
            let found = answers.iter().find_map(|answer| answer.value.pointer(at));
            let shape = shape.unwrap_or(shape_of(found.ok_or_else(nothing)?));
            Ok(Extraction {
                format: *format,
                script: script.clone(),
                ..shapes::reading(&answers, shape, at.to_owned())
            })
        }
        Content::Text(_) | Content::Missing(_) => Err("it has no parts to select".to_owned()),
    }
}

/// A page as one record, though it is mostly a list.
pub fn whole_page(endpoint: &Endpoint<'_>) -> Extraction {
    let pages = pages(endpoint).into_iter();
    let seen: Vec<Seen<'_>> = pages.map(|page| Seen { page, shown: None }).collect();
    record::extraction(&seen, &Default::default())
}

fn pages<'a>(endpoint: &Endpoint<'a>) -> Vec<&'a Page> {
    endpoint.samples.iter().filter_map(|s| s.page()).collect()
}

fn in_pages(pages: &[&Page], at: &str, shape: Option<Shape>) -> Option<Extraction> {
    let each = pages.iter().map(|page| css::select(&page.dom, at));
    let found = each.max_by_key(Vec::len).filter(|all| !all.is_empty())?;
    let columns = Table::of(found[0]).map(|table| table.columns);
    let css = match &found[..] {
        _ if shape == Some(Shape::Record) => None,
        [only] if columns.is_none() => {
            let items = item_tag(*only).map(|tag| format!("{at} > {tag}"));
            items.or((shape == Some(Shape::Rows)).then(|| at.to_owned()))
        }
        _ => Some(at.to_owned()),
    };
    let Some(css) = css else {
        return Some(Extraction {
            format: Format::Html,
            at: at.to_owned(),
            ..Extraction::default()
        });
    };
    let list = List {
        css,
        columns: columns.unwrap_or_default(),
        score: 0.0,
        share: 0.0,
    };
    let mut fields = cards::fields(pages, &list);
    if fields.is_empty() && list.columns.is_empty() {
        fields.insert("text".to_owned(), Field::default());
    }
    Some(Extraction {
        format: match list.columns.is_empty() {
            true => Format::Html,
            false => Format::Table,
        },
        shape: Shape::Rows,
        at: list.css,
        fields,
        ..Extraction::default()
    })
}

/// The tag of an element's children, if it is a list of them.
fn item_tag(holder: ElementRef<'_>) -> Option<&str> {
    let children: Vec<ElementRef<'_>> = holder.child_elements().collect();
    let first = *children.first()?;
    let is_alike = |child: &ElementRef<'_>| css::signature(*child) == css::signature(first);
    let is_list = matches!(dom::tag(holder), "ul" | "ol" | "tbody" | "select")
        || children.len() > 2 && children.iter().all(is_alike) && dom::tag(first) != "p";
    is_list.then(|| dom::tag(first))
}

fn shape_of(value: &Value) -> Shape {
    let is_keyed = value
        .as_object()
        .is_some_and(|members| members.len() > 1 && members.values().all(Value::is_object));
    match value.is_array() || is_keyed {
        true => Shape::Rows,
        false => Shape::Record,
    }
}
