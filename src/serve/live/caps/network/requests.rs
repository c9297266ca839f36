//! Listing requests, showing one whole, and exporting them.

use serde::Deserialize;
use serde_json::json;

use super::har;
use super::scrubbing::Record;
use crate::browser::Purpose;
use crate::outcome::failure::{Code, Failure};
use crate::recording::Message;
use crate::secrets::redact_scrubbed;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::{shown_url, view};
use crate::text::wording::{count, visible};

/// Which requests are meant.
#[derive(Deserialize)]
pub struct Choice {
    filter: Option<String>,
    #[serde(default, rename = "static")]
    assets: bool,
    all: Option<bool>,
}

pub async fn list(driver: &Driver, choice: &Choice) -> Result<Vec<String>, Failure> {
    let records = driver.records(|_| false).await;
    let records = choice.among(records, driver.pane().mark, false)?;
    let head = count(records.len(), "request");
    Ok([head].into_iter().chain(records.iter().map(line)).collect())
}

pub async fn show(driver: &Driver, number: usize) -> Result<Vec<String>, Failure> {
    let records = driver.records(|one| one.number == number).await;
    let Some(record) = records.iter().find(|one| one.sent.number == number) else {
        let message = format!("There is no request {number}.");
        return Err(invalid(message, "Use a number from action=list."));
    };
    let details = &record.details;
    let mut lines = vec![line(record)];
    lines.extend(message("Request", &details.request, details.request_size));
    if details.answered.is_some() {
        let size = details.response_size.unwrap_or(0);
        lines.extend(message("Response", &details.response, size));
    }
    Ok(lines)
}

/// A mocked answer is left out, or `wma import` would take it for the site's.
pub async fn export(driver: &Driver, choice: &Choice) -> Result<Vec<String>, Failure> {
    let records = driver.records(|_| choice.assets).await;
    let mut records = choice.among(records, driver.pane().mark, true)?;
    let mocked = records.extract_if(.., |one| one.details.is_mocked).count();
    if records.is_empty() {
        let suggestion = "Open a page first, or widen `filter`.";
        return Err(invalid("There is no request to save.", suggestion));
    }
    let file = har::document(&records).to_string();
    if file.len() > LARGEST_FILE {
        let suggestion = "Save fewer requests, with `filter` or all=false.";
        return Err(Failure::new(
            Code::TooLarge,
            "The file would be over 64 MiB.",
            suggestion,
        ));
    }
    let kept = driver.keep_output(file.as_bytes(), "har")?;
    let mut lines = vec![format!("Saved {}: {kept}", count(records.len(), "request"))];
    lines.extend((mocked > 0).then(|| format!("Left out: {}.", count(mocked, "mocked request"))));
    Ok(lines)
}

impl Choice {
    /// `mark` is the number of the current page's first request. The filter sees no secret.
    fn among(
        &self,
        mut records: Vec<Record>,
        mark: usize,
        all_by_default: bool,
    ) -> Result<Vec<Record>, Failure> {
        let filter = self.filter.as_ref();
        let filter = filter
            .map(|text| view::pattern(&format!("/{text}/")))
            .transpose()?;
        records.retain(|Record { sent, .. }| {
            (self.all.unwrap_or(all_by_default) || sent.number >= mark)
                && (self.assets || sent.purpose != Purpose::Asset || !sent.fate.is_fine())
                && filter
                    .as_ref()
                    .is_none_or(|filter| filter.is_match(sent.url.as_str()))
        });
        Ok(records)
    }
}

fn line(Record { sent, details }: &Record) -> String {
    let url = shown_url(&redact_scrubbed(sent.url.as_str()).to_string());
    let mut outcome = vec![redact_scrubbed(&sent.fate.told()).to_string()];
    outcome.extend(details.response_size.map(|size| count(size, "byte")));
    outcome.extend(match details.is_mocked {
        true => Some("mocked".to_owned()),
        false => details
            .took()
            .map(|time| format!("{} ms", time.saturating_sub(details.waited).as_millis())),
    });
    format!(
        "{}: {} {url} => {}",
        sent.number,
        sent.method,
        outcome.join(", ")
    )
}

fn message(side: &str, message: &Message, size: usize) -> Vec<String> {
    let mut lines = vec![format!("{side} headers:")];
    for (name, value) in &message.headers {
        lines.extend(
            pieces(value)
                .iter()
                .map(|piece| format!(" {name}: {piece}")),
        );
    }
    match message.body.as_deref().map(pieces) {
        Some(pieces) => {
            let joined = if pieces.len() > 1 {
                ", in quoted pieces"
            } else {
                ""
            };
            lines.push(format!("{side} body{joined}:"));
            lines.extend(pieces);
        }
        None if size > 0 => lines.push(format!(
            "{side} body: not kept. It is binary, over 2 MiB, old or still arriving."
        )),
        None => {}
    }
    lines
}

/// Scrubbed text of any length, as quoted pieces that each fit on a line of a result.
pub fn pieces(text: &str) -> Vec<String> {
    let text = redact_scrubbed(text).to_string();
    let (mut rest, mut pieces) = (text.as_str(), Vec::new());
    while !rest.is_empty() || pieces.is_empty() {
        let (piece, after) = rest.split_at(rest.floor_char_boundary(LONGEST_PIECE));
        pieces.push(visible(&json!(piece).to_string()));
        rest = after;
    }
    pieces
}

/// In bytes, each of which may take six to quote.
const LONGEST_PIECE: usize = 900;
const LARGEST_FILE: usize = 64 << 20;
