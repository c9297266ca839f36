//! Reads a HAR file into a recording, in bounded memory. `docs/importing-exporting.md` states the limits.

mod entry;
mod kind;
mod sample;
mod split;
#[cfg(test)]
mod tests;

use std::io::{self, BufReader, Read};

use encoding_rs_io::DecodeReaderBytesBuilder;
use url::{Position, Url};

use crate::recording::{Exchange, Kind, Outcome, Recording};
use entry::Entry;
use sample::Sampler;

#[derive(Debug, thiserror::Error)]
pub enum HarError {
    #[error("The file could not be read: {0}.")]
    Unreadable(#[from] io::Error),
    #[error("The file is not a HAR: {0}.")]
    NotHar(&'static str),
    #[error("The HAR file is cut short, after {entries} whole entries.")]
    CutShort { entries: usize },
    #[error("The HAR file's JSON is broken after entry {entries}.")]
    Broken { entries: usize },
    #[error("The HAR file holds no http or https request.")]
    Empty,
}

/// `entry` is where the recording begins. Without it, that is the first page that loaded.
///
/// The result still holds the file's secrets: scrub it before it is saved or shown.
pub fn read(input: impl Read, entry: Option<&Url>) -> Result<Recording, HarError> {
    let mut decoder = DecodeReaderBytesBuilder::new();
    let text = decoder.utf8_passthru(true).strip_bom(true).build(input);
    let unknown = Url::parse("about:blank").expect("a valid URL");
    let mut recording = Recording::new(unknown, None);
    let mut sampler = Sampler::default();
    let mut first_url = None;
    let mut text = BufReader::with_capacity(BUFFER_SIZE, text);
    split::each_entry(&mut text, &mut |json| {
        let Some(entry) = json.and_then(Entry::parse) else {
            return recording.skip(if json.is_some() { BAD } else { OVERSIZED }, "");
        };
        if !matches!(entry.url.scheme(), "http" | "https") {
            return recording.skip(NOT_HTTP, "");
        }
        first_url.get_or_insert_with(|| entry.url.clone());
        let example = example_of(&entry.url);
        match entry.into_sample() {
            Ok(sample) => sampler.offer(sample, |dropped| {
                recording.skip(SURPLUS, &example_of(&dropped.url));
            }),
            Err(what) => recording.skip(what, &example),
        }
    })?;
    for sample in sampler.in_time_order() {
        if let Some(what) = sample.flaw {
            recording.skip(what, &example_of(&sample.exchange.url));
        }
        recording.exchanges.push(sample.exchange);
    }
    let fallback = first_url.ok_or(HarError::Empty)?;
    recording.entry = match entry {
        Some(given) => given.clone(),
        None => entry_of(&recording.exchanges, fallback),
    };
    Ok(recording)
}

impl HarError {
    /// The next step, as a sentence.
    pub fn suggestion(&self) -> &'static str {
        match self {
            Self::Unreadable(_) => "Check the path, and that you may read the file.",
            _ => {
                "Open the Network tab of your browser's developer tools, use the site, \
                 choose \"Export HAR\" (in Firefox, \"Save All As HAR\") and let the file finish saving."
            }
        }
    }
}

fn entry_of(exchanges: &[Exchange], fallback: Url) -> Url {
    let of_kind = |kind| exchanges.iter().filter(move |e| e.kind == kind);
    let loaded = |page: &&Exchange| {
        let is_success = matches!(page.outcome, Outcome::Answered { status, .. } if status / 100 == 2 || status == 304);
        is_success && page.method == "GET"
    };
    if let Some(page) = of_kind(Kind::Document).find(loaded) {
        return page.url.clone();
    }
    let first = of_kind(Kind::Document).chain(of_kind(Kind::Script)).next();
    let url = first.map_or(&fallback, |exchange| &exchange.url);
    url.join("/").unwrap_or_else(|_| url.clone())
}

/// Without the query, whose secrets nothing else in the recording may mark as such.
fn example_of(url: &Url) -> String {
    let origin = url.origin().ascii_serialization();
    let path = url[Position::BeforePath..Position::AfterPath]
        .split(';')
        .next();
    let text = origin + path.unwrap_or_default();
    text.chars().take(200).collect()
}

const BAD: &str = "entries that are not valid JSON, or have no method or URL";
const OVERSIZED: &str = "entries over 20 MiB or 200,000 values";
const NOT_HTTP: &str = "requests that are not http or https";
const SURPLUS: &str = "requests beyond the samples kept of their kind";
const BUFFER_SIZE: usize = 256 * 1024;
