//! The rules for the keys of a result that only some formats have.

use super::Checked;
use crate::spec::{Extraction, Format, Problem, Shape};
use crate::text::wording::{LONGEST_WORD, clip};

pub(super) fn check_format(result: &Extraction) -> Checked {
    let refuse =
        |key: &str, message: &str, fix| Err(Problem::new(format!("result.{key}"), message, fix));
    let is_unknown = |label: &&String| encoding_rs::Encoding::for_label(label.as_bytes()).is_none();
    if let Some(label) = result.charset.as_ref().filter(is_unknown) {
        let message = format!("`{}` is not an encoding.", clip(label, LONGEST_WORD));
        return refuse("charset", &message, "Write one such as `windows-1252`.");
    }
    let is_mark = |c: char| c == '\t' || c == ' ' || (c.is_ascii_punctuation() && c != '"');
    let is_json = matches!(
        result.format,
        Format::Json | Format::Xml | Format::Events | Format::Csv
    );
    match (result.format, result.delimiter) {
        (Format::Csv, Some(delimiter)) if !is_mark(delimiter) => refuse(
            "delimiter",
            "This cannot stand between cells.",
            "Write one such as `;` or `\\t`.",
        ),
        (Format::Csv, _) if result.shape != Shape::Rows => {
            refuse("shape", "CSV is rows.", "Write `rows`.")
        }
        (Format::Csv, _) if !result.at.is_empty() => {
            refuse("at", "Every line of CSV is a row.", "Remove it.")
        }
        (Format::Csv, _) => Ok(()),
        (_, Some(_)) => refuse("delimiter", "Only the format `csv` has one.", "Remove it."),
        (Format::File, _) if result.shape != Shape::Record => {
            refuse("shape", "A file is one record.", "Write `record`.")
        }
        (Format::File, _) if !result.fields.is_empty() => {
            refuse("fields", "A file's fields are wma's own.", "Remove them.")
        }
        _ if result.reversed && !(is_json && result.shape == Shape::Rows) => refuse(
            "reversed",
            "Only rows that are read as JSON can be reversed.",
            "Remove it.",
        ),
        _ => Ok(()),
    }
}
