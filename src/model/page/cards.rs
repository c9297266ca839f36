//! The fields of a list's rows: where each is, and what to call it.

use std::collections::HashSet;

use indexmap::IndexMap;
use scraper::ElementRef;

use super::lists::{self, List};
use super::marks::{self, Scope};
use super::spot::{Context, Reading, Spot};
use super::{Page, captions, groups};
use crate::extract::figures::Locale;
use crate::extract::grid::Line;
use crate::extract::table::{Table, without_numbers};
use crate::extract::{dom, html, json, shown};
use crate::spec::{Field, FieldType};
use crate::text::words::listed;

pub fn fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    match list.columns.is_empty() {
        true => of_list(pages, list, false),
        false => table_fields(pages, list),
    }
}

/// For a list on a record's page, where a row may be a whole comment.
pub(super) fn nested_fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    of_list(pages, list, true)
}

fn of_list(pages: &[&Page], list: &List, is_nested: bool) -> IndexMap<String, Field> {
    let each = pages
        .iter()
        .flat_map(|page| lists::rows(page, list).into_iter().take(ROWS_PER_PAGE));
    let mut seen = HashSet::new();
    let rows: Vec<ElementRef<'_>> = each.filter(|row| seen.insert(shown::text(*row))).collect();
    let asked = pages.iter().map(|page| {
        percent_encoding::percent_decode_str(&page.url[url::Position::BeforePath..])
            .decode_utf8_lossy()
    });
    let context = Context {
        is_nested,
        asked: &asked.collect::<String>().to_lowercase(),
        locale: Locale::of(&pages[0].dom),
    };
    let mut fields = of_rows(&rows, context);
    let seconds = Vec::from_iter(
        rows.iter()
            .filter_map(|row| groups::second(&list.css, *row)),
    );
    if !seconds.is_empty() {
        let (mut texts, in_next) = (Vec::new(), true);
        Spot::of(&seconds).gather(&mut texts, &mut Vec::new(), true, context);
        for spot in texts.iter().take(MAX_FIELDS) {
            let name = free_name(&spot.name(), &fields);
            let field = spot.field(&seconds, &name, context);
            fields.insert(name, Field { in_next, ..field });
        }
    }
    match is_nested {
        true => fields,
        false => with_marked(fields, &rows, &pages[0].base),
    }
}

/// Puts the values that are found by their marks in the place of those that paths find badly.
fn with_marked(
    mut fields: IndexMap<String, Field>,
    rows: &[ElementRef<'_>],
    base: &url::Url,
) -> IndexMap<String, Field> {
    let depth = |row: &ElementRef<'_>| {
        let worded = row.descendent_elements().filter(|e| {
            e.children()
                .any(|node| node.value().as_text().is_some_and(|t| !t.trim().is_empty()))
        });
        worded
            .map(|e| dom::ancestors(e).take_while(|own| own != row).count())
            .max()
    };
    let are_deep = rows.iter().filter(|row| depth(row) >= Some(DEEP)).count() * 2 > rows.len();
    let scopes = Vec::from_iter(rows.iter().map(|row| Scope {
        within: *row,
        part: *row,
    }));
    let mut marked = marks::fields(&scopes);
    let read = |field: &Field| {
        let reader = html::Reader::new("", field, &field.at).ok();
        let value = |row: &ElementRef<'_>| Some(json::plain(&reader.as_ref()?.read(*row, base)?));
        Vec::from_iter(rows.iter().map(value))
    };
    let is_full = |field: &Field| read(field).iter().flatten().count() * 20 >= rows.len() * 19;
    if are_deep && marked.len() > 2 {
        fields.retain(|name, field| {
            matches!(name.as_str(), "title" | "url") && is_full(field)
                || field.kind == FieldType::List && listed(captions::PLURALS, name)
        });
        if let Some(title) = marked.shift_remove("title") {
            let at = &title.field.at;
            let mut links = [format!("{at} a"), format!("a:has({at})")]
                .map(link_field)
                .into_iter();
            fields.extend(links.find(is_full).map(|link| ("url".to_owned(), link)));
            fields.insert("title".to_owned(), title.field);
        }
        let title = fields.get("title").map(read).unwrap_or_default();
        marked.retain(|name, own| name != "url" && !marks::repeats(&own.texts, &title));
        fields.extend(
            marked
                .into_iter()
                .take(MAX_FIELDS)
                .map(|(name, own)| (name, own.field)),
        );
        fields.sort_by_cached_key(|name, _| (name != "title", name == "url"));
    } else if let Some(price) = marked.shift_remove("price")
        && price.texts.iter().flatten().count() * 2 > rows.len()
        && fields
            .get("price")
            .is_none_or(|own| read(own) != price.texts)
        && !fields
            .values()
            .any(|own| own.pattern.is_some() && marks::repeats(&price.texts, &read(own)))
    {
        let at = fields
            .values()
            .position(|own| marks::repeats(&read(own), &price.texts));
        let known = at
            .and_then(|at| fields.get_index(at))
            .map(|(name, _)| name.clone());
        // A salary is written as a price is.
        if known.is_some_and(|name| listed(captions::KNOWN, &name) && name != "price") {
            return fields;
        }
        fields.retain(|name, own| name == "title" || !marks::repeats(&read(own), &price.texts));
        if let Some(other) = fields.shift_remove("price") {
            fields.insert(free_name("other_price", &fields), other);
        }
        fields.shift_insert(
            at.unwrap_or(1).min(fields.len()),
            "price".to_owned(),
            price.field,
        );
    }
    fields
}

fn free_name(name: &str, fields: &IndexMap<String, Field>) -> String {
    let numbered = (2..).map(|n| format!("{name}_{n}"));
    let mut names = std::iter::once(name.to_owned()).chain(numbered);
    names
        .find(|name| !fields.contains_key(name) && name != "url")
        .unwrap_or_default()
}

pub(super) fn of_rows(rows: &[ElementRef<'_>], context: Context<'_>) -> IndexMap<String, Field> {
    let (mut texts, mut links) = (Vec::new(), Vec::new());
    Spot::of(rows).gather(&mut texts, &mut links, true, context);

    // In a comment, the link that stands out is to its author, who is not its title.
    let has_prose = texts.iter().any(|spot| spot.reading == Reading::Prose);
    let is_subject = |spot: &Spot<'_>| {
        !context.is_nested
            || spot.is_heading()
            || !(has_prose || spot.known_name().is_some() || spot.name() == "author")
    };
    // A card may be covered by a link that says its heading once more.
    let heading = texts.iter().find(|spot| spot.is_heading() && spot.varies());
    let says_the_heading = |link: &Spot<'_>| {
        heading.is_some_and(|heading| !link.overlaps(heading) && link.texts().eq(heading.texts()))
    };
    let link = links
        .iter()
        .filter(|spot| spot.leads_to_records() && is_subject(spot))
        .rev()
        .max_by_key(|spot| (says_the_heading(spot), spot.prominence()));
    let titled =
        |spot: &&Spot<'_>| spot.is_heading() || link.is_some_and(|link| link.overlaps(spot));
    let worded = |spot: &&Spot<'_>| spot.texts().any(|text| text.contains(char::is_alphabetic));
    let title = texts
        .iter()
        .filter(worded)
        .filter(|spot| spot.varies() && matches!(spot.reading, Reading::Whole | Reading::Own))
        .filter(titled);
    // A mark that few rows have, or their brand, may come first.
    let is_usual =
        |spot: &Spot<'_>| spot.found.iter().filter(|row| !row.is_empty()).count() * 2 > rows.len();
    let is_its_link = |spot: &Spot<'_>| link.is_some_and(|link| link.overlaps(spot));
    let title = title.rev().max_by_key(|spot| {
        let level = spot
            .lineage()
            .map(dom::tag)
            .find(|tag| listed("h1 h2 h3 h4 h5", tag));
        let is_linked = spot.is_heading() && is_its_link(spot);
        (
            is_usual(spot),
            is_linked,
            level.map(std::cmp::Reverse).filter(|_| !is_linked),
        )
    });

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
        } else if spot.reading == Reading::Rows {
            spot.elements()
                .next()
                .map(|row| captions::list_name(row, ""))
                .unwrap_or_default()
        } else {
            spot.name()
        };
        let name = free_name(&name, &fields);
        fields.insert(name.clone(), spot.field(rows, &name, context));
    }
    if let Some(link) = link {
        fields.insert("url".to_owned(), link_field(link.selector(rows)));
    }
    fields
}

/// A table names its own columns. They are listed for their types, and for the rows' link.
fn table_fields(pages: &[&Page], list: &List) -> IndexMap<String, Field> {
    let tables = pages
        .iter()
        .flat_map(|page| lists::matches(page, &list.css));
    let tables: Vec<Table<'_>> = tables.filter_map(Table::of).collect();
    let Some(table) = tables.iter().max_by_key(|table| table.rows.len()) else {
        return IndexMap::new();
    };
    let link_in = |line: &Line<'_>, index: usize| {
        dom::tagged(*line.cells.get(index)?, &["a"])
            .find_map(|a| a.attr("href"))
            .map(str::to_owned)
    };
    // A heading whose numbers differ from page to page counts something.
    let lasting = |(index, name): (usize, &String)| {
        let bare = without_numbers(name);
        let counts = |other: &Table<'_>| {
            other
                .columns
                .get(index)
                .is_some_and(|own| own != name && without_numbers(own) == bare)
        };
        let is_alone = table
            .columns
            .iter()
            .filter(|own| without_numbers(own) == bare)
            .count()
            == 1;
        match !bare.is_empty() && is_alone && tables.iter().any(counts) {
            true => bare,
            false => name.clone(),
        }
    };
    let names: Vec<String> = table.columns.iter().enumerate().map(lasting).collect();
    let locale = Locale::of(&pages[0].dom);
    let column = |(index, name): (usize, &String)| {
        let cells = table
            .rows
            .iter()
            .filter_map(|line| Some(shown::in_row(*line.cells.get(index)?, line.row)));
        let texts: Vec<String> = cells.filter(|text| !text.is_empty()).collect();
        let field = Field {
            at: name.clone(),
            kind: if locale.are_whole(&texts) {
                FieldType::Number
            } else {
                FieldType::Plain
            },
            ..Field::default()
        };
        (name.clone(), field)
    };
    let named = names
        .iter()
        .enumerate()
        .filter(|(_, name)| !name.is_empty());
    let mut fields: IndexMap<String, Field> = named.map(column).collect();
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
        fields.insert(name.to_owned(), link_field(names[index].clone()));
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
/// Values that are this far inside their rows are looked for by their marks.
const DEEP: usize = 8;
const MAX_FIELDS: usize = 14;
