//! What a recorded response holds: a page, JSON in one of its forms, text or a file.

use serde_json::Value;
use url::Url;

use super::shapes;
use crate::extract::barrier::Barrier;
use crate::extract::{csv, dom, file, formats, walls};
use crate::model::page::Page;
use crate::recording::{Exchange, Kind, Message};
use crate::spec::Format;
use crate::text::words::listed;

pub enum Content {
    Html(Box<Page>),
    Json {
        value: Value,
        format: Format,
        script: Option<String>,
    },
    Text(String),
    /// The recording did not keep it, or it is a file. The format is the one that its header names.
    Missing(Format),
}

/// `shown` is the text that was on screen. The error says why the response is of no use.
pub fn read(
    exchange: &Exchange,
    response: &Message,
    shown: Option<&str>,
) -> Result<Content, &'static str> {
    let kind = response.header("content-type").unwrap_or_default();
    let streams = ["event-stream", "ndjson", "jsonl"]
        .iter()
        .any(|name| kind.contains(name));
    let is_csv = is_csv(exchange, response, kind);
    if !is_csv && is_file(exchange, response, kind) {
        return Ok(Content::Missing(Format::File));
    }
    let Some(body) = response
        .body
        .as_deref()
        .filter(|body| !body.trim().is_empty())
    else {
        let is_empty = response.body.is_some() || response.header("content-length") == Some("0");
        return match () {
            () if is_empty => Err("its answer is empty"),
            () if is_csv => Ok(Content::Missing(Format::Csv)),
            () if kind.contains("json") => Ok(Content::Missing(Format::Json)),
            () if kind.contains("html") => Ok(Content::Missing(Format::Html)),
            () => Err("its answer was not kept"),
        };
    };
    let json = |value, format| {
        Ok(Content::Json {
            value,
            format,
            script: None,
        })
    };
    if streams {
        return json(
            formats::events(body).ok_or("its stream is not JSON")?,
            Format::Events,
        );
    }
    if let Some(value) = formats::json(body).filter(|value| value.is_object() || value.is_array()) {
        let has_data = value
            .get("data")
            .and_then(crate::extract::json::tidy)
            .is_some();
        if walls::reported(&value).is_some() && !has_data && !walls::is_record_of_failure(&value) {
            return Err("its answer reports an error");
        }
        if let Some(page) = wrapped_list(&value, &exchange.url) {
            return Ok(Content::Html(Box::new(page)));
        }
        return json(value, Format::Json);
    }
    match () {
        () if is_csv => json(
            csv::parse(body, None).map_err(|_| "its CSV is broken")?,
            Format::Csv,
        ),
        () if kind.contains("json") && formats::json(body).is_some() => {
            Err("its answer is a single value")
        }
        () if kind.contains("json") => Err("its JSON is cut off or broken"),
        () if kind.contains("html") => html(exchange, body, shown),
        () if kind.contains("xml") && !kind.contains("svg") => {
            json(formats::xml(body).ok_or("its XML is broken")?, Format::Xml)
        }
        () if ["text/plain", "text/markdown"]
            .iter()
            .any(|k| kind.starts_with(k)) =>
        {
            Ok(Content::Text(body.to_owned()))
        }
        () => Err("an asset"),
    }
}

/// By its type, or by its name where the type says little.
fn is_csv(exchange: &Exchange, response: &Message, kind: &str) -> bool {
    let suggested = response
        .header("content-disposition")
        .and_then(file::suggested_name);
    let name = suggested.as_deref().unwrap_or(exchange.url.path());
    let is_named = name
        .rsplit_once('.')
        .is_some_and(|(_, ending)| listed("csv tsv", &ending.to_lowercase()));
    let is_vague = ["text/plain", "octet-stream", "ms-excel"]
        .iter()
        .any(|k| kind.contains(k));
    kind.contains("csv") || kind.contains("-separated-values") || (is_named && is_vague)
}

/// What is not text, and was opened as a page, sent to be saved, or is a document by its type.
fn is_file(exchange: &Exchange, response: &Message, kind: &str) -> bool {
    let is_text = kind.starts_with("text/") || kind.contains("json") || kind.contains("xml");
    let is_document = ["/pdf", "/zip", "document", "/msword", "/vnd.ms-"]
        .iter()
        .any(|k| kind.contains(k));
    let is_offered = response
        .header("content-disposition")
        .is_some_and(file::is_attachment);
    let is_opened = exchange.kind == Kind::Document && kind.starts_with("application/");
    let is_json = || response.body.as_deref().and_then(formats::json).is_some();
    (is_document || (!is_text && (is_offered || is_opened))) && !is_json()
}

/// The list in a JSON answer that is little more than a string of HTML.
fn wrapped_list(answer: &Value, url: &Url) -> Option<Page> {
    let (at, holder) = match answer.get("data").filter(|data| data.is_object()) {
        Some(data) => ("/data", data),
        None => ("", answer),
    };
    let members = holder.as_object()?;
    let texts = members
        .iter()
        .filter_map(|(key, member)| Some((key, member.as_str()?)));
    let (key, markup) = texts.max_by_key(|(_, text)| text.len())?;
    let others = members
        .keys()
        .filter(|other| !shapes::is_bookkeeping(other));
    if !markup.trim_start().starts_with('<') || others.count() > 2 {
        return None;
    }
    let mut page = Page::new(dom::parse(markup).ok()?, url.clone());
    page.wrapped_at = Some(crate::text::pointer::child(at, key));
    page.main_list().is_some().then_some(page)
}

fn html(exchange: &Exchange, body: &str, shown: Option<&str>) -> Result<Content, &'static str> {
    let page = Page::new(
        dom::parse(body).map_err(|_| "its HTML is nested too deep")?,
        exchange.url.clone(),
    );
    let length = dom::text(page.dom.root_element()).len();
    if walls::in_page(&page.dom, &page.url).is_some() {
        match Barrier::in_page(&page.dom, &page.url) {
            Some(barrier) => return Err(barrier.name()),
            None if walls::is_record_of_error(&page.dom, page.main()) => {}
            None if page.weight(page.main()) < 300 => return Err("an error page"),
            None => {}
        }
    }
    let has_script = dom::tagged(page.dom.root_element(), &["script"])
        .next()
        .is_some();
    let is_shell = exchange.kind == Kind::Document
        && has_script
        && shown.map_or(length < SHELL_TEXT, |shown| {
            length * 3 < shown.len() && page.main_list().is_none()
        });
    if !is_shell && length > 0 {
        return Ok(Content::Html(Box::new(page)));
    }
    let (script, value) = shapes::embedded(&page, shown).ok_or(SHELL)?;
    Ok(Content::Json {
        value,
        format: Format::Json,
        script: Some(script),
    })
}

pub const SHELL: &str = "an empty shell, which scripts fill";
const SHELL_TEXT: usize = 80;
