//! A response becomes data, the way to its next page, or a failure.

pub mod acceptance;
pub mod barrier;
pub mod clutter;
pub mod consent;
pub mod counts;
pub mod csv;
pub mod declared;
pub mod decoded;
pub mod dom;
mod embedded;
pub mod figures;
pub mod file;
pub mod formats;
pub mod forms;
pub mod grid;
pub mod hits;
pub mod html;
pub mod json;
pub mod next;
pub mod notes;
pub mod numbers;
mod page;
pub mod shown;
mod signs;
mod sparse;
pub mod subject;
pub mod table;
mod tidy;
mod tokens;
pub mod total;
mod tracking;
mod unlisted;
pub mod walls;

use std::borrow::Cow;
use std::sync::Arc;

use http::HeaderMap;
use serde_json::{Map, Value};
use url::Url;

pub use page::prose;
pub use tokens::{Source, token};

use crate::outcome::failure::Failure;
use crate::outcome::note::Note;
use crate::spec::{Extraction, Format, Shape, Tool};
use crate::text::charset;

pub type Row = Map<String, Value>;

#[derive(Debug, Clone, Copy)]
pub struct Response<'a> {
    /// The URL that answered, after redirects.
    pub url: &'a Url,
    pub status: u16,
    pub headers: &'a HeaderMap,
    /// Decompressed.
    pub body: &'a [u8],
}

#[derive(Debug, Clone, PartialEq)]
pub struct Extracted {
    /// With every field, extra ones included.
    pub data: Data,
    /// The next page, where the site says that there is one, or this one is full.
    pub next: Option<Next>,
    /// Where the next page would be, when nothing shows whether there is one.
    pub beyond: Option<Next>,
    /// The site itself says that more rows follow.
    pub says_more: bool,
    /// The calls that a metered API has left.
    pub quota: Option<u64>,
    /// The number of rows on all pages, where the site states it.
    pub total: Option<u64>,
    pub notes: Vec<Note>,
    /// What it was read from, so that a proof can try another reading with no further request.
    pub answer: Option<Arc<Answer>>,
}

/// A [`Response`] that is kept.
#[derive(Debug, PartialEq)]
pub struct Answer {
    pub url: Url,
    pub headers: HeaderMap,
    pub body: bytes::Bytes,
}

impl Answer {
    pub fn response(&self) -> Response<'_> {
        Response {
            url: &self.url,
            status: 200,
            headers: &self.headers,
            body: &self.body,
        }
    }
}

impl Extracted {
    /// Data that stands alone, with no doubt about it.
    pub fn of(data: Data) -> Self {
        Self {
            data,
            next: None,
            beyond: None,
            says_more: false,
            answer: None,
            quota: None,
            total: None,
            notes: Vec::new(),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub enum Data {
    Rows(Vec<Row>),
    Record(Row),
}

/// How much of a JSON answer is read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Members {
    /// The spec's fields, and a record's other members.
    Usual,
    /// Also the other members of rows, and those that a field reads only part of.
    All,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Next {
    /// Fills `{{cursor}}` in the tool's request.
    Value(Value),
    /// Replaces the request's URL.
    Url(Url),
}

impl Data {
    /// The rows, or the record as the only row.
    pub fn rows(&self) -> &[Row] {
        match self {
            Self::Rows(rows) => rows,
            Self::Record(record) => std::slice::from_ref(record),
        }
    }
}

impl Response<'_> {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name)?.to_str().ok()
    }

    /// The body in the charset that its header names, or else in `declared`, or else in UTF-8.
    pub fn text(&self, declared: Option<&str>) -> Cow<'_, str> {
        let named = self.header("content-type").and_then(charset::in_header);
        let encoding = named.or_else(|| encoding_rs::Encoding::for_label(declared?.as_bytes()));
        encoding.unwrap_or(encoding_rs::UTF_8).decode(self.body).0
    }
}

/// Reads one response of `tool`. `current` is the paging value that asked for it.
pub fn read(
    tool: &Tool,
    response: &Response<'_>,
    current: Option<&Value>,
) -> Result<Extracted, Failure> {
    read_members(tool, response, current, Members::Usual)
}

/// As [`read`], for a call that may want more than the spec's fields.
pub fn read_members(
    tool: &Tool,
    response: &Response<'_>,
    current: Option<&Value>,
    wanted: Members,
) -> Result<Extracted, Failure> {
    let how = &tool.result;
    let text = response.text(how.charset.as_deref().or(tool.request.charset.as_deref()));
    walls::by_status(response, &text)?;
    walls::by_landing(how, response.url)?;
    if how.is_unread() {
        return Ok(Extracted::of(Data::Rows(Vec::new())));
    }

    let (data, source) = match how.format {
        Format::Html | Format::Table => {
            let document = match &how.markup {
                Some(at) => dom::parse(&wrapped_markup(at, response, &text)?)?,
                None => dom::parse(&text)?,
            };
            if let Some(data) = hits::in_page(how, &document, response.url)? {
                return Ok(Extracted::of(relabelled(how, decoded::apply(how, data))));
            }
            let data = from_html(how, &document, response.url)?;
            (data, next::Source::Html(document))
        }
        Format::Text => {
            walls::instead_of_data(response, &text).map_or(Ok(()), Err)?;
            (from_text(&text), next::Source::Json(Value::Null))
        }
        Format::File => return file::read(response, &text).map(Extracted::of),
        Format::Csv => {
            let lines = csv::read(how, response, &text)?;
            let data = json::read_members(how, &lines, response.url, wanted)?;
            (data, next::Source::Json(lines))
        }
        Format::Json | Format::Xml | Format::Events => {
            let is_sparse =
                (wanted == Members::Usual || how.only_listed) && !hits::is_marked_in_rows(how);
            let value = is_sparse.then(|| sparse::listing(tool, &text)).flatten();
            let value = value.or_else(|| formats::parse(how, &text));
            let value = value.ok_or_else(|| {
                walls::instead_of_data(response, &text).unwrap_or_else(walls::unreadable)
            })?;
            if let Some(data) = hits::in_json(how, &value) {
                return Ok(Extracted::of(data));
            }
            let data = json::read_members(how, &value, response.url, wanted)?;
            (data, next::Source::Json(value))
        }
    };
    let onward = next::find(tool, &source, response, data.rows().len(), current);
    let total = how.total.as_ref();
    Ok(Extracted {
        next: onward.next,
        beyond: onward.beyond,
        says_more: onward.says_more,
        total: total.and_then(|total| total::stated(total, &source, response.headers)),
        ..Extracted::of(relabelled(how, decoded::apply(how, data)))
    })
}

/// The data with its fields under the names of `labels`. A field that had such a name gives way.
fn relabelled(how: &Extraction, data: Data) -> Data {
    let rename = |(name, value): (String, Value)| match how.labels.get(&name) {
        Some(new) => Some((new.clone(), value)),
        None => (!how.labels.values().any(|new| *new == name)).then_some((name, value)),
    };
    let relabel = |row: Row| row.into_iter().filter_map(rename).collect();
    match data {
        data if how.labels.is_empty() => data,
        Data::Rows(rows) => Data::Rows(rows.into_iter().map(relabel).collect()),
        Data::Record(record) => Data::Record(relabel(record)),
    }
}

fn wrapped_markup(at: &str, response: &Response<'_>, text: &str) -> Result<String, Failure> {
    let unreadable = || walls::instead_of_data(response, text).unwrap_or_else(walls::unreadable);
    let answer = formats::json(text).ok_or_else(unreadable)?;
    if let Some(markup) = answer.pointer(at).and_then(Value::as_str) {
        return Ok(markup.to_owned());
    }
    let list = Extraction {
        at: at.to_owned(),
        shape: Shape::Rows,
        ..Extraction::default()
    };
    walls::in_json(&list, &answer).map(|()| String::new())
}

pub fn from_text(text: &str) -> Data {
    Data::Record(Row::from_iter([("text".to_owned(), text.trim().into())]))
}

/// The data in a parsed page.
pub fn from_html(how: &Extraction, document: &scraper::Html, url: &Url) -> Result<Data, Failure> {
    let (base, locale) = (dom::base(document, url), figures::Locale::of(document));
    if how.shape == Shape::Record {
        walls::instead_of_record(how, document, url)?;
        let mut record = page::read(how, document, &base)?;
        figures::settle(how, std::slice::from_mut(&mut record), locale);
        return Ok(Data::Record(record));
    }
    let mut rows = match how.format {
        Format::Table => table::read(how, document, &base)?,
        _ => html::rows(how, document, &base)?,
    };
    walls::instead_of_rows(rows.len(), document, url)?;
    figures::settle(how, &mut rows, locale);
    Ok(Data::Rows(rows))
}

#[cfg(test)]
mod tests;
