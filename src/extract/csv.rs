//! CSV and TSV, read as a JSON array with an object for each line below the headings.

use std::io::Read;

use ::csv::{ByteRecord, ReaderBuilder};
use serde_json::Value;

use super::{Response, Row, table, walls};
use crate::outcome::failure::{Code, Failure};
use crate::spec::Extraction;

pub(super) fn read(
    how: &Extraction,
    response: &Response<'_>,
    text: &str,
) -> Result<Value, Failure> {
    let wall = |failure| walls::instead_of_data(response, text).unwrap_or(failure);
    parse(text, how.delimiter)
        .map_err(|failure| super::file::reported(text).unwrap_or_else(|| wall(failure)))
}

/// Every cell is text. Without a `delimiter`, it is the one that [`delimiter`] finds.
pub fn parse(text: &str, delimiter: Option<char>) -> Result<Value, Failure> {
    if is_another_format(text) {
        return Err(walls::unreadable());
    }
    if text.contains('\0') {
        let message = "The answer has a NUL byte, so it is not CSV in this encoding.";
        let suggestion = "If it is UTF-16, write that as the tool's `result.charset`.";
        return Err(Failure::new(Code::SiteError, message, suggestion));
    }
    let delimiter = delimiter.unwrap_or_else(|| self::delimiter(text));
    let text = stated(text).map_or(text, |(_, rest)| rest);
    let (above, _) = layout(text, delimiter);
    let mut lines = lines(text, delimiter).skip(above);
    let names = lines.next().map(|line| names(&line)).unwrap_or_default();
    let (mut rows, mut cells) = (Vec::new(), 0);
    for line in lines {
        cells += line.len();
        if cells > MOST_CELLS {
            let message = format!("The answer has more than {MOST_CELLS} cells.");
            return Err(Failure::new(
                Code::TooLarge,
                message,
                "Narrow the arguments.",
            ));
        }
        if line.iter().any(|cell| cell.ends_with(END)) {
            let message = format!(
                "Row {} of the CSV has a quote that never closes.",
                rows.len() + 1
            );
            return Err(walls::failure(Code::SiteError, message));
        }
        let name = |index: usize| names.get(index).cloned().unwrap_or_else(|| unnamed(index));
        let filled = line.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
        let row = filled.map(|(index, cell)| (name(index), String::from_utf8_lossy(cell).into()));
        rows.push(Value::Object(row.collect::<Row>()));
    }
    Ok(Value::Array(rows))
}

/// The character that splits the first lines into columns most evenly.
pub fn delimiter(text: &str) -> char {
    let even = |delimiter: &char| layout(text, *delimiter).1;
    // A comma comes last in a tie, since it is also written in numbers.
    let best = [',', '|', ';', '\t']
        .into_iter()
        .filter(|d| even(d) > (0, 0));
    let found = || best.max_by_key(even).unwrap_or(',');
    stated(text).map_or_else(found, |(delimiter, _)| delimiter)
}

/// Spreadsheets take a first line such as `sep=;` to name the delimiter.
fn stated(text: &str) -> Option<(char, &str)> {
    let (first, rest) = text.strip_prefix("sep=")?.split_once('\n')?;
    let delimiter = first.trim_end_matches('\r').parse::<char>().ok();
    Some((delimiter.filter(char::is_ascii)?, rest))
}

/// How many lines of title stand above the headings; and how many lines fit those, in how many
/// columns.
fn layout(text: &str, delimiter: char) -> (usize, (usize, usize)) {
    let first: Vec<ByteRecord> = lines(text, delimiter).take(SAMPLED_LINES).collect();
    let widest = first.iter().map(filled).max().unwrap_or(0);
    let is_title = |line: &&ByteRecord| filled(line) * 2 <= widest && filled(line) <= 2;
    let above = first.iter().take_while(is_title).count();
    // One heading and an unnamed column of labels look like a title, but for the empty corner.
    let above = first[..above]
        .iter()
        .position(|line| line[0].is_empty() && filled(line) + 1 == widest)
        .unwrap_or(above);
    let width = first.get(above).map_or(0, ByteRecord::len);
    let fitting = first[above..].iter().filter(|line| line.len() == width);
    match width {
        0 | 1 => (above, (0, 0)),
        _ => (above, (fitting.count(), width)),
    }
}

/// Those that are not blank. A cell whose quote never closes ends in [`END`].
fn lines(text: &str, delimiter: char) -> impl Iterator<Item = ByteRecord> {
    let mut reader = ReaderBuilder::new();
    reader.has_headers(false).flexible(true);
    let reader = reader.delimiter(u8::try_from(delimiter).unwrap_or(b','));
    let all = reader.from_reader(text.as_bytes().chain(END));
    let all = all.into_byte_records().map_while(Result::ok);
    all.filter(|line| filled(line) > 0 && line[0] != END[1..])
}

fn filled(line: &ByteRecord) -> usize {
    let cells = line.iter().map(<[u8]>::trim_ascii);
    cells.filter(|cell| !cell.is_empty()).count()
}

fn names(headings: &ByteRecord) -> Vec<String> {
    let mut names = indexmap::IndexSet::new();
    for (index, heading) in headings.iter().enumerate().take(MOST_CELLS) {
        let mut name = table::field_name(&String::from_utf8_lossy(heading));
        if name.is_empty() {
            name = unnamed(index);
        }
        while names.contains(&name) {
            name = format!("{name}_{}", index + 1);
        }
        names.insert(name);
    }
    names.into_iter().collect()
}

fn unnamed(index: usize) -> String {
    format!("column_{}", index + 1)
}

/// A page or a JSON error, which would otherwise pass for lines of one column.
fn is_another_format(text: &str) -> bool {
    let start = text.trim_start();
    let is_markup = start.starts_with('<') && start.trim_end().ends_with('>');
    is_markup || start.starts_with("<!") || start.starts_with("{\"")
}

const END: &[u8] = b"\n\0";
const SAMPLED_LINES: usize = 20;
const MOST_CELLS: usize = 1_000_000;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;

    #[test]
    fn titles_blank_lines_and_odd_headings_lose_no_cell() {
        for (text, expected) in [
            ("sep=;\nA;B\n1,5;2", json!([{"a": "1,5", "b": "2"}])),
            (
                "A;B, C\n1,5;2\n3,5;4",
                json!([{"a": "1,5", "b_c": "2"}, {"a": "3,5", "b_c": "4"}]),
            ),
            ("Stock,\n,\nA,B\n\n1,2\n,\n", json!([{"a": "1", "b": "2"}])),
            (",N\nx,2", json!([{"column_1": "x", "n": "2"}])),
            (
                "A,A\n1,2,3\n4",
                json!([{"a": "1", "a_2": "2", "column_3": "3"}, {"a": "4"}]),
            ),
            (
                "Name\nAsh\n\"Elm, red\"",
                json!([{"name": "Ash"}, {"name": "Elm, red"}]),
            ),
            ("A,B\n", json!([])),
            ("", json!([])),
        ] {
            assert_eq!(parse(text, None).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn what_is_not_whole_csv_is_refused() {
        let code = |text: &str| parse(text, None).unwrap_err().code;
        assert_eq!(code("A,B\n1,\"2\n3,4"), Code::SiteError);
        assert_eq!(code("<html><p>a, b</p></html>"), Code::Drifted);
        assert_eq!(code("{\"error\": 1, \"b\": 2}"), Code::Drifted);
    }

    proptest! {
        #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn any_cell_comes_back_as_it_was(
            cells in prop::collection::vec(["é[a,;|\t\"\r\n ]{0,6}"; 3], 1..5),
            delimiter in "[,;|\t]",
            end in "\n|\r\n|\r",
        ) {
            let quoted = |cell: &String| format!("\"{}\"", cell.replace('"', "\"\""));
            let lines = cells.iter().map(|row| row.each_ref().map(quoted).join(&delimiter));
            let text = [["A", "B", "C"].join(&delimiter)].into_iter().chain(lines);
            let rows = cells.iter().map(|[a, b, c]| json!({"a": a, "b": b, "c": c}));
            let text = text.collect::<Vec<_>>().join(&end);
            prop_assert_eq!(parse(&text, None).unwrap(), rows.collect::<Value>());
        }
    }
}
