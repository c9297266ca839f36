//! Tables, read by their headings so that the order of columns does not matter.

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::html::Reader;
use super::{Row, dom, json};
use crate::failure::Failure;
use crate::spec::Extraction;
use crate::words::words;

/// A table whose first row names its columns.
pub struct Table<'a> {
    /// As field names; empty for a column with no heading.
    pub columns: Vec<String>,
    pub rows: Vec<Vec<ElementRef<'a>>>,
}

pub fn read(how: &Extraction, document: &Html, base: &Url) -> Result<Vec<Row>, Failure> {
    let at = dom::selector(&how.at)?;
    let readers = how.fields.iter().map(|(name, field)| {
        let css = if field.attribute.is_some() { "a" } else { "" };
        Reader::new(name, field, css)
    });
    let readers = readers.collect::<Result<Vec<_>, _>>()?;
    let mut rows = Vec::new();
    for table in document.select(&at).filter_map(Table::of) {
        let read = table
            .rows
            .iter()
            .map(|cells| table.row(cells, &readers, base));
        rows.extend(read.filter(|row| !row.is_empty()));
    }
    Ok(rows)
}

impl<'a> Table<'a> {
    pub fn of(table: ElementRef<'a>) -> Option<Self> {
        let lines = lines(table);
        let heads = |cells: &&Vec<ElementRef<'_>>| {
            let in_head = cells.first().and_then(|cell| dom::ancestors(*cell).nth(1));
            let plain =
                |cell: &ElementRef<'_>| dom::tag(*cell) == "td" && !dom::text(*cell).is_empty();
            in_head.is_some_and(|part| dom::tag(part) == "thead") || !cells.iter().any(plain)
        };
        let head_lines = lines.iter().take_while(heads).count();
        let head = lines[..head_lines]
            .iter()
            .rev()
            .max_by_key(|cells| cells.len())?;
        let mut columns: Vec<String> = Vec::new();
        for cell in head.iter().take(MAX_COLUMNS) {
            let name = field_name(&dom::text(*cell));
            let repeated = !name.is_empty() && columns.contains(&name);
            let position = columns.len() + 1;
            columns.push(if repeated {
                format!("{name}_{position}")
            } else {
                name
            });
        }
        // A row of one wide cell is a subheading, or says that there are no rows.
        let wide = |cells: &Vec<ElementRef<'_>>| cells.iter().all(|cell| *cell == cells[0]);
        // A table in groups says its headings again above each.
        let names = |cells: &[ElementRef<'_>]| {
            cells
                .iter()
                .map(|cell| dom::text(*cell))
                .collect::<Vec<_>>()
        };
        let headings = names(head);
        let repeats = |cells: &Vec<ElementRef<'_>>| heads(&cells) && names(cells) == headings;
        let body = lines.into_iter().skip(head_lines);
        let rows = body
            .filter(|cells| (columns.len() == 1 || !wide(cells)) && !repeats(cells))
            .collect();
        columns
            .iter()
            .any(|name| !name.is_empty())
            .then_some(Self { columns, rows })
    }

    /// The listed fields, then every other named column.
    pub(super) fn row(&self, cells: &[ElementRef<'_>], readers: &[Reader<'_>], base: &Url) -> Row {
        let mut row = Row::new();
        for reader in readers {
            let cell = self.cell(cells, &reader.field.at);
            if let Some(value) = cell.and_then(|cell| reader.read(cell, base)) {
                row.insert(reader.name.to_owned(), value);
            }
        }
        for (name, cell) in self.columns.iter().zip(cells) {
            let listed = |r: &Reader<'_>| r.field.at == *name && r.field.attribute.is_none();
            if name.is_empty() || row.contains_key(name) || readers.iter().any(listed) {
                continue;
            }
            let text = dom::text(*cell);
            if !text.is_empty() {
                row.insert(
                    name.clone(),
                    json::number(&text).unwrap_or(Value::String(text)),
                );
            }
        }
        row
    }

    /// The cell under a heading. With no heading given, the whole row.
    fn cell<'c>(&self, cells: &[ElementRef<'c>], heading: &str) -> Option<ElementRef<'c>> {
        if heading.is_empty() {
            return dom::ancestors(*cells.first()?).next();
        }
        let index = self.columns.iter().position(|name| name == heading)?;
        cells.get(index).copied()
    }
}

/// A table's own rows as cells. A cell that spans columns is repeated for each.
pub fn lines(table: ElementRef<'_>) -> Vec<Vec<ElementRef<'_>>> {
    let parts = table
        .child_elements()
        .filter(|part| dom::tag(*part) != "tfoot");
    let rows = parts.flat_map(|part| part.child_elements());
    rows.filter(|row| dom::tag(*row) == "tr" && !dom::unseen(*row))
        .map(|row| {
            let cells = row
                .child_elements()
                .filter(|c| matches!(dom::tag(*c), "td" | "th"));
            let spread = cells.flat_map(|cell| {
                let span = cell.attr("colspan").and_then(|span| span.parse().ok());
                std::iter::repeat_n(cell, span.unwrap_or(1).max(1))
            });
            spread.take(MAX_COLUMNS).collect::<Vec<_>>()
        })
        .filter(|cells| !cells.is_empty())
        .collect()
}

/// A heading or label as a field's name.
pub fn field_name(label: &str) -> String {
    if label.trim() == "#" {
        return "number".to_owned();
    }
    let short: String = label.chars().take(60).collect();
    words(&short).join("_")
}

const MAX_COLUMNS: usize = 200;
