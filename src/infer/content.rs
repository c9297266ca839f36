//! What a recorded response holds: a page, JSON in one of its forms, or text.

use serde_json::Value;
use url::Url;

use super::markup::Page;
use super::shapes;
use crate::extract::barrier::Barrier;
use crate::extract::{dom, formats, walls};
use crate::recording::{Exchange, Kind, Message};
use crate::spec::Format;

pub enum Content {
    Html(Box<Page>),
    Json {
        value: Value,
        format: Format,
        script: Option<String>,
    },
    Text(String),
    /// The recording did not keep it. The format is the one that its header names.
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
    let Some(body) = response
        .body
        .as_deref()
        .filter(|body| !body.trim().is_empty())
    else {
        let is_empty = response.body.is_some() || response.header("content-length") == Some("0");
        return match () {
            () if is_empty => Err("its answer is empty"),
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
        if walls::reported(&value).is_some() && !has_data {
            return Err("its answer reports an error");
        }
        if let Some(page) = wrapped_list(&value, &exchange.url) {
            return Ok(Content::Html(Box::new(page)));
        }
        return json(value, Format::Json);
    }
    match () {
        () if kind.contains("json") && formats::json(body).is_some() => {
            Err("its answer is a single value")
        }
        () if kind.contains("json") => Err("its JSON is cut off or broken"),
        () if kind.contains("html") => html(exchange, body, shown),
        () if kind.contains("xml") && !kind.contains("svg") => {
            json(formats::xml(body).ok_or("its XML is broken")?, Format::Xml)
        }
        () if ["text/plain", "text/markdown", "text/csv"]
            .iter()
            .any(|k| kind.starts_with(k)) =>
        {
            Ok(Content::Text(body.to_owned()))
        }
        () => Err("an asset"),
    }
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
    page.wrapped_at = Some(crate::pointer::child(at, key));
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
    let (script, value) =
        shapes::embedded(&page, shown).ok_or("an empty shell, which scripts fill")?;
    Ok(Content::Json {
        value,
        format: Format::Json,
        script: Some(script),
    })
}

const SHELL_TEXT: usize = 80;
