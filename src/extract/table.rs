//! Tables, read by their headings so that the order of columns does not matter.

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::grid::{self, Line};
use super::html::Reader;
use super::{Row, counts, dom, shown, signs};
use crate::outcome::failure::Failure;
use crate::spec::{Extraction, Field};
use crate::text::words::words;

/// A table whose first rows name its columns.
pub struct Table<'a> {
    /// As field names; empty for a column with no heading.
    pub columns: Vec<String>,
    pub rows: Vec<Line<'a>>,
}

pub fn read(how: &Extraction, document: &Html, base: &Url) -> Result<Vec<Row>, Failure> {
    let at = dom::selector(&how.at)?;
    let mut rows = Vec::new();
    for element in document.select(&at) {
        let Some(table) = Table::new(grid::lines(element)?) else {
            continue;
        };
        let listed = how
            .fields
            .iter()
            .map(|(name, field)| table.listed(how, name, field));
        let listed: Vec<Listed<'_>> = listed
            .filter_map(Result::transpose)
            .collect::<Result<_, _>>()?;
        let read = table.rows.iter().map(|line| table.row(line, &listed, base));
        rows.extend(read.filter(|row| !row.is_empty()));
    }
    Ok(rows)
}

/// A field of the spec, and its column. With none, it is read from the whole row.
pub(super) struct Listed<'a> {
    reader: Reader<'a>,
    column: Option<usize>,
}

impl<'a> Table<'a> {
    pub fn of(table: ElementRef<'a>) -> Option<Self> {
        Self::new(grid::lines(table).ok()?)
    }

    fn new(mut lines: Vec<Line<'a>>) -> Option<Self> {
        lines.retain(|line| !line.is_in("tfoot"));
        let has_head = lines
            .first()
            .is_some_and(|line| line.is_in("thead") && !line.is_wide());
        let heads = |line: &&Line<'_>| match has_head {
            true => line.is_in("thead"),
            false => line.is_in("thead") || is_headings(line),
        };
        let head_lines = lines.iter().take_while(heads).count();
        let mut rows = lines.split_off(head_lines);
        let mut columns = columns(&lines);
        let heads_row = |line: &Line<'_>| dom::tag(line.cells[0]) == "th";
        if columns.iter().all(String::is_empty) {
            return None;
        }
        if columns[0].is_empty() && rows.iter().all(heads_row) {
            let is_worded = |line: &Line<'_>| !dom::text(line.cells[0]).is_empty();
            let free = ["name", "row"]
                .into_iter()
                .find(|name| columns.iter().all(|c| c != name));
            columns[0] = free
                .filter(|_| rows.iter().any(is_worded))
                .unwrap_or_default()
                .to_owned();
        }
        // A table in groups says its headings again above each.
        let names =
            |line: &Line<'_>| Vec::from_iter(line.cells.iter().map(|cell| dom::text(*cell)));
        let headings: Vec<_> = lines.iter().take(MAX_LEVELS).map(names).collect();
        let repeats = |line: &Line<'_>| is_headings(line) && headings.contains(&names(line));
        rows.retain(|line| (columns.len() == 1 || !line.is_wide()) && !repeats(line));
        Some(Self { columns, rows })
    }

    /// The listed fields, then every other named column.
    pub(super) fn row(&self, line: &Line<'_>, listed: &[Listed<'_>], base: &Url) -> Row {
        let mut row = Row::new();
        for Listed { reader, column } in listed {
            let value = match column {
                Some(index) => line
                    .cells
                    .get(*index)
                    .and_then(|cell| reader.in_cell(*cell, line.row, base)),
                None if reader.field.at.is_empty() => reader.in_cell(line.row, line.row, base),
                None => reader.read(line.row, base),
            };
            row.extend(value.map(|value| (reader.name.to_owned(), value)));
        }
        for (index, (name, cell)) in self.columns.iter().zip(&line.cells).enumerate() {
            let is_read = |own: &Listed<'_>| {
                own.column == Some(index) && own.reader.field.attribute.is_none()
            };
            if name.is_empty() || row.contains_key(name) || listed.iter().any(is_read) {
                continue;
            }
            let text = shown::in_row(*cell, line.row);
            row.extend((!text.is_empty()).then(|| (name.clone(), Value::String(text))));
        }
        row
    }

    /// None for a field whose column this table lacks.
    fn listed<'f>(
        &self,
        how: &Extraction,
        name: &'f str,
        field: &'f Field,
    ) -> Result<Option<Listed<'f>>, Failure> {
        let (at, heading) = (&field.at, field_name(&field.at));
        let find = |is_it: &dyn Fn(&String) -> bool| {
            self.columns
                .iter()
                .position(|own| !own.is_empty() && is_it(own))
        };
        let is_css = at == "a" || at == "img" || at.contains(['.', '#', '[', ':', '>', ' ']);
        let is_unclaimed = |own: &String| how.fields.values().all(|other| other.at != *own);
        let column = find(&|own| own == at)
            .or_else(|| find(&|own| *own == heading && !at.contains(['.', '[', '>'])))
            .or_else(|| find(&|own| without_numbers(own) == *at && is_unclaimed(own)));
        let css = match column {
            None if is_css && dom::selector(at).is_ok() => at,
            None if !at.is_empty() => return Ok(None),
            _ => "",
        };
        let reader = Reader::new(name, field, css)?;
        Ok(Some(Listed { reader, column }))
    }
}

/// A heading or label as a field's name.
pub fn field_name(label: &str) -> String {
    if label.trim() == "#" {
        return "number".to_owned();
    }
    let short: String = label.chars().take(60).collect();
    // A page may have a heading twice, for narrow screens and for wide ones.
    let all = words(&short);
    let (first, second) = all.split_at(all.len() / 2);
    if first == second { first } else { &all }.join("_")
}

/// A column's name as it is on every page, where its heading counts something.
pub fn without_numbers(name: &str) -> String {
    let kept = name
        .split('_')
        .filter(|word| !word.chars().all(char::is_numeric));
    kept.collect::<Vec<_>>().join("_")
}

/// Whether a line has no values. One that begins with its own heading may have icons for values.
fn is_headings(line: &Line<'_>) -> bool {
    let first = line.cells[0];
    let is_labelled =
        dom::tag(first) == "th" && line.cells.iter().filter(|c| dom::tag(**c) == "th").count() == 1;
    let is_value = |cell: &ElementRef<'_>| match dom::tag(*cell) {
        "td" if is_labelled => !shown::text(*cell).is_empty(),
        "td" => !dom::text(*cell).is_empty(),
        _ => {
            cell.attr("scope") == Some("row")
                && line.cells.iter().all(|c| c.attr("scope") != Some("col"))
        }
    };
    !line.cells.iter().any(is_value)
}

/// Each column's own heading, after those of the groups that it is in.
fn columns(head: &[Line<'_>]) -> Vec<String> {
    let width = head.iter().map(|line| line.cells.len()).max().unwrap_or(0);
    let has_narrow = head.iter().any(|line| !line.is_wide());
    let levels = head.iter().filter(|line| !has_narrow || !line.is_wide());
    let levels: Vec<&Line<'_>> = levels.take(MAX_LEVELS).collect();
    let name = |index: usize, heading: fn(ElementRef<'_>) -> String| {
        let mut parts: Vec<String> = Vec::new();
        for Line { cells, .. } in &levels {
            let Some(cell) = cells.get(index) else {
                continue;
            };
            let (part, is_group) = (
                field_name(&heading(*cell)),
                cells.iter().filter(|c| *c == cell).count() > 1,
            );
            if !part.is_empty() && parts.last() != Some(&part) {
                parts.push(part);
                if !is_group {
                    break;
                }
            }
        }
        parts.join("_")
    };
    let lasting: Vec<String> = (0..width)
        .map(|index| name(index, lasting_heading))
        .collect();
    let mut columns: Vec<String> = Vec::new();
    for (index, own) in lasting.iter().enumerate() {
        // Numbers that alone tell two headings apart are no counts.
        let is_shared = !own.is_empty() && lasting.iter().filter(|other| *other == own).count() > 1;
        let own = if is_shared {
            name(index, dom::text)
        } else {
            own.clone()
        };
        columns.push(match !own.is_empty() && columns.contains(&own) {
            true => format!("{own}_{}", index + 1),
            false => own,
        });
    }
    columns
}

/// A heading without its count. One that is an icon has the icon's label.
fn lasting_heading(cell: ElementRef<'_>) -> String {
    let text = counts::label(cell);
    let is_control = || dom::tagged(cell, &["input", "select"]).next().is_some();
    match text.is_empty() && !is_control() {
        true => cell
            .descendent_elements()
            .find_map(signs::label)
            .unwrap_or(text),
        false => text,
    }
}

const MAX_LEVELS: usize = 4;
