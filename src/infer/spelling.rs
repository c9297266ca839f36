//! How an endpoint's answers are written: their encoding, and the columns of CSV.

use encoding_rs::{Encoding, UTF_8};
use indexmap::IndexSet;
use serde_json::Value;

use super::reading::Reading;
use super::sample::Source;
use super::shapes::Answer;
use super::{Evidence, columns, digits};
use crate::extract::csv;
use crate::extract::json::number;
use crate::recording::{Message, Outcome};
use crate::spec::{Extraction, FieldType, Format, Shape};
use crate::text::charset;

/// The extraction, with what replay cannot tell from an answer's header.
pub fn stated(
    mut result: Extraction,
    reading: &Reading<'_>,
    evidence: &Evidence<'_>,
) -> Extraction {
    let sample = reading.endpoint.samples[0];
    let exchange = evidence.recording.exchanges.get(sample.order);
    let Some(Outcome::Answered { response, .. }) = exchange.map(|exchange| &exchange.outcome)
    else {
        return result;
    };
    let is_fetched = !matches!(sample.source, Source::Rendered(_));
    let Some(body) = response.body.as_deref().filter(|_| is_fetched) else {
        return result;
    };
    if result.format == Format::Csv {
        result.delimiter = Some(csv::delimiter(body));
    }
    let needed = match (in_header(response), charset::in_body(body.as_bytes())) {
        // A capture notes in the header what the browser found in the page.
        (Some(named), declared) => declared.filter(|own| *own == named && *own != evidence.charset),
        (None, Some(declared)) => {
            Some(declared).filter(|own| [*own, evidence.charset] != [UTF_8; 2])
        }
        (None, None) => {
            (sample.source == Source::Script && evidence.charset != UTF_8).then_some(UTF_8)
        }
    };
    let needed = needed.filter(|_| result.format != Format::File);
    result.charset = needed.map(|encoding| encoding.name().to_owned());
    result
}

/// The encoding that a page names, in its header or in itself.
pub fn encoding(page: &Message) -> Option<&'static Encoding> {
    in_header(page).or_else(|| charset::in_body(page.body.as_ref()?.as_bytes()))
}

/// Every line is a row. Only whole numbers become numbers, since `1.10` and `1.000` are ambiguous.
pub fn of_csv(answers: &[Answer<'_>]) -> Extraction {
    let lines = answers.iter().flat_map(|answer| {
        let lines = answer.value.as_array().into_iter().flatten();
        lines.take(SAMPLED_LINES).map(|line| (line, answer.shown))
    });
    let lines: Vec<(&Value, Option<&str>)> = lines.collect();
    let mut fields = columns::fields(&lines, Shape::Rows);
    for field in fields
        .values_mut()
        .filter(|field| field.kind == FieldType::Plain)
    {
        let cells = lines
            .iter()
            .filter_map(|(line, _)| line.pointer(&field.at)?.as_str());
        let cells: IndexSet<&str> = cells.collect();
        let is_whole = |cell: &&str| number(cell).is_some_and(|number| number.is_i64());
        if cells.iter().all(is_whole) && !digits::are_scattered(&cells) {
            field.kind = FieldType::Number;
        }
    }
    Extraction {
        shape: Shape::Rows,
        fields,
        ..Extraction::default()
    }
}

fn in_header(response: &Message) -> Option<&'static Encoding> {
    charset::in_header(response.header("content-type")?)
}

const SAMPLED_LINES: usize = 200;
