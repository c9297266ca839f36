//! The fields of a list's rows: where each is, and what to call it.

use std::collections::HashSet;

use indexmap::IndexMap;
use scraper::ElementRef;

use super::Page;
use super::lists::{self, List};
use super::spot::Spot;
use crate::extract::dom;
use crate::extract::table::Table;
use crate::spec::{Field, FieldType};

pub fn fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    if !list.columns.is_empty() {
        return table_fields(pages, list);
    }
    let each = pages
        .iter()
        .flat_map(|page| lists::rows(page, list).into_iter().take(ROWS_PER_PAGE));
    let mut seen = HashSet::new();
    let rows: Vec<ElementRef<'_>> = each.filter(|row| seen.insert(dom::text(*row))).collect();
    let root = Spot {
        steps: Vec::new(),
        found: rows.iter().map(|row| vec![*row]).collect(),
    };
    let (mut texts, mut links) = (Vec::new(), Vec::new());
    root.gather(&mut texts, &mut links, true);

    let link = links
        .iter()
        .filter(|spot| spot.leads_to_records())
        .rev()
        .max_by_key(|spot| spot.prominence());
    let titled =
        |spot: &&Spot<'_>| spot.is_heading() || link.is_some_and(|link| link.overlaps(spot));
    let worded = |spot: &&Spot<'_>| spot.texts().any(|text| text.contains(char::is_alphabetic));
    let title = texts
        .iter()
        .filter(worded)
        .filter(|spot| spot.varies())
        .find(titled);

    let mut fields = IndexMap::new();
    let mut contents: Vec<Vec<String>> = Vec::new();
    for spot in title.into_iter().chain(&texts) {
        let content: Vec<String> = spot.texts().collect();
        if contents.contains(&content) || fields.len() >= MAX_FIELDS {
            continue;
        }
        contents.push(content);
        let is_title = title.is_some_and(|title| title.steps == spot.steps);
        let name = if is_title {
            "title".to_owned()
        } else {
            spot.name()
        };
        let name = (1..).map(|n| {
            if n == 1 {
                name.clone()
            } else {
                format!("{name}_{n}")
            }
        });
        let free = name
            .into_iter()
            .find(|name| !fields.contains_key(name) && name != "url");
        fields.extend(free.map(|name| (name.clone(), spot.field(&rows, &name))));
    }
    if let Some(link) = link {
        fields.insert("url".to_owned(), link_field(link.selector(&rows)));
    }
    fields
}

/// A table names its own columns, so only the rows' link needs a field.
fn table_fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    let tables = pages
        .iter()
        .flat_map(|page| lists::matches(page, &list.css));
    let Some(table) = tables
        .filter_map(Table::of)
        .max_by_key(|table| table.rows.len())
    else {
        return IndexMap::new();
    };
    let link_in = |cells: &Vec<ElementRef<'_>>, index: usize| {
        dom::tagged(*cells.get(index)?, &["a"])
            .find_map(|a| a.attr("href"))
            .map(str::to_owned)
    };
    let named = table
        .columns
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty());
    let mut fields: IndexMap<String, Field> = named
        .map(|(_, name)| {
            let field = Field {
                at: name.clone(),
                kind: FieldType::Number,
                ..Field::default()
            };
            (name.clone(), field)
        })
        .collect();
    let linked = (0..table.columns.len()).find(|index| {
        let links: HashSet<String> = table
            .rows
            .iter()
            .filter_map(|row| link_in(row, *index))
            .collect();
        links.len() * 4 >= table.rows.len().max(1) * 3
    });
    if let Some(index) = linked {
        let name = if fields.contains_key("url") {
            "link"
        } else {
            "url"
        };
        fields.insert(name.to_owned(), link_field(table.columns[index].clone()));
    }
    fields
}

fn link_field(at: String) -> Field {
    Field {
        at,
        attribute: Some("href".to_owned()),
        kind: FieldType::Link,
        ..Field::default()
    }
}

const ROWS_PER_PAGE: usize = 25;
const MAX_FIELDS: usize = 14;
