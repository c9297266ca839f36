//! The rules for a result's fields, nested ones included, and for the markers of its answers.

use indexmap::IndexMap;

use super::{Checked, check_pattern, check_pointer, check_selector};
use crate::spec::{Extraction, Field, FieldType, Format, Marker, MissingBy, Problem, Shape};
use crate::text::wording::{LONGEST_WORD, clip};

pub(super) fn check_reading(result: &Extraction) -> Checked {
    let format = match (result.format, result.shape) {
        (Format::Table, Shape::Record) => Format::Html,
        (format, _) => format,
    };
    check_fields("result", &result.fields, format, 0)?;
    let (is_page, is_rows) = (is_page(format), result.shape == Shape::Rows);
    let has_places = is_page || (is_json(format) && format != Format::Csv);
    for (key, is_set, applies, what) in [
        (
            "no_results",
            result.no_results.is_some(),
            is_rows && has_places,
            "rows from a page or JSON",
        ),
        (
            "only_hit",
            result.only_hit.is_some(),
            is_rows && is_page,
            "rows from a page",
        ),
        (
            "found",
            result.found.is_some(),
            !is_rows && is_page,
            "a record from a page",
        ),
        ("numbers", result.numbers.is_some(), is_page, "a page"),
    ] {
        if is_set && !applies {
            let message = format!("`{key}` applies only to {what}.");
            return Err(Problem::new(format!("result.{key}"), message, "Remove it."));
        }
    }
    check_marker("result.no_results", &result.no_results, is_page)?;
    check_marker("result.found", &result.found, true)?;
    if let Some(MissingBy::Redirect(path)) = &result.missing_by {
        check_path("result.missing_by.redirect", path)?;
    }
    let Some(hit) = &result.only_hit else {
        return Ok(());
    };
    if hit.address.is_none() && hit.found.is_none() {
        let message = "Nothing tells the only hit's page from a list.";
        return Err(Problem::new(
            "result.only_hit",
            message,
            "Give it `address` or `found`.",
        ));
    }
    check_path(
        "result.only_hit.address",
        hit.address.as_deref().unwrap_or("/"),
    )?;
    check_marker("result.only_hit.found", &hit.found, true)?;
    check_selector("result.only_hit.at", &hit.at)?;
    check_fields("result.only_hit", &hit.fields, Format::Html, 0)
}

fn check_fields(
    holder: &str,
    fields: &IndexMap<String, Field>,
    format: Format,
    depth: usize,
) -> Checked {
    for (name, field) in fields {
        let at = format!("{holder}.fields.{}", clip(name, LONGEST_WORD));
        let refuse = |key: &str, message: &str, fix: &str| {
            Err(Problem::new(format!("{at}.{key}"), message, fix))
        };
        match format {
            Format::Html => check_selector(&format!("{at}.at"), &field.at)?,
            Format::Table if field.at.len() > LONGEST_HEADING => {
                return refuse(
                    "at",
                    "This is too long for a heading or a selector.",
                    "Shorten it.",
                );
            }
            _ if is_json(format) => check_pointer(&format!("{at}.at"), &field.at)?,
            _ => {}
        }
        if let Some(pattern) = &field.pattern {
            check_pattern(&format!("{at}.pattern"), pattern)?;
        }
        if field.own_text && (!is_page(format) || field.attribute.is_some()) {
            return refuse(
                "own_text",
                "Only the text of a page's element has an own part.",
                "Remove it.",
            );
        }
        if field.fields.is_empty() {
            continue;
        }
        let is_value = field.own_text
            || field.kind != FieldType::Plain
            || [&field.attribute, &field.pattern, &field.link]
                .iter()
                .any(|key| key.is_some());
        if format != Format::Html && !is_json(format) {
            return refuse(
                "fields",
                "This format has no rows within rows.",
                "Remove it, or read a page as `html`.",
            );
        } else if is_value {
            let fix = "Move `type`, `attribute`, `pattern`, `link` and `own_text` to its fields.";
            return refuse(
                "fields",
                "A field with `fields` is rows, and no single value.",
                fix,
            );
        } else if format == Format::Html && field.at.is_empty() {
            return refuse(
                "at",
                "Nested rows need a selector.",
                "Write one such as `li.comment`.",
            );
        } else if depth == MAX_NESTING {
            let message = format!("Rows may nest {MAX_NESTING} deep.");
            return refuse(
                "fields",
                &message,
                "Read the deepest ones with another tool.",
            );
        }
        check_fields(&at, &field.fields, format, depth + 1)?;
    }
    Ok(())
}

fn check_marker(at: &str, marker: &Option<Marker>, is_page: bool) -> Checked {
    let Some(marker) = marker else { return Ok(()) };
    if marker.at.is_empty()
        || marker
            .text
            .as_ref()
            .is_some_and(|text| text.trim().is_empty())
    {
        let fix = "Give it an `at`, and some `text` or none.";
        return Err(Problem::new(
            at,
            "Every answer would have this marker.",
            fix,
        ));
    }
    let check = if is_page {
        check_selector
    } else {
        check_pointer
    };
    check(&format!("{at}.at"), &marker.at)
}

fn check_path(at: &str, path: &str) -> Checked {
    match path.starts_with('/') {
        true => Ok(()),
        false => Err(Problem::new(at, "This is not a path.", "Begin it with /.")),
    }
}

fn is_page(format: Format) -> bool {
    matches!(format, Format::Html | Format::Table)
}

fn is_json(format: Format) -> bool {
    matches!(
        format,
        Format::Json | Format::Xml | Format::Events | Format::Csv
    )
}

const MAX_NESTING: usize = 3;
const LONGEST_HEADING: usize = 1000;
