//! Turns a tool and its arguments into a request. Values go in as values, never as syntax.
//!
//! [`crate::spec::Request`] documents the template language.

mod address;
mod body;
mod description;
mod json;
mod location;
mod values;

#[cfg(test)]
mod tests;

use encoding_rs::{Encoding, UTF_8};
use serde_json::{Map, Value};
use url::Url;

use crate::outcome::failure::Failure;
#[cfg(test)]
use crate::spec::literal;
use crate::spec::{PageStep, Request, Step, Tool, Via};
use values::{Values, refusal};

pub use address::{request_at, values_in};
pub use description::described;
pub use values::{as_text, on_the_wire};

/// A tool's request with every placeholder filled in.
#[derive(Debug, Clone, PartialEq)]
pub struct Filled {
    pub method: String,
    pub url: Url,
    /// Names are in lower case.
    pub headers: Vec<(String, String)>,
    pub body: Option<Vec<u8>>,
    /// The steps to take on the page, as plain text and without those whose argument was omitted.
    pub steps: Vec<PageStep>,
}

impl Filled {
    pub fn get(url: Url) -> Self {
        Self {
            method: "GET".to_owned(),
            url,
            headers: Vec::new(),
            body: None,
            steps: Vec::new(),
        }
    }
}

/// The names and values that a form sends when it is left alone.
#[derive(Debug, Default)]
pub struct Presets {
    pub query: Vec<(String, String)>,
    pub body: Vec<(String, String)>,
}

/// Fills in a tool's request from its arguments, its fetched values and the paging value.
pub fn fill(
    tool: &Tool,
    arguments: &Map<String, Value>,
    fetched: &Map<String, Value>,
    cursor: Option<&Value>,
) -> Result<Filled, Failure> {
    fill_over(tool, arguments, fetched, cursor, &Presets::default())
}

/// As [`fill`], over what the request's form holds now.
pub fn fill_over(
    tool: &Tool,
    arguments: &Map<String, Value>,
    fetched: &Map<String, Value>,
    cursor: Option<&Value>,
    presets: &Presets,
) -> Result<Filled, Failure> {
    let values = Values::new(tool, arguments, fetched, cursor)?;
    fill_with(&tool.request, &tool.via, values, presets)
}

/// The request that posts a page's form, with the headers of the one that brought the page.
pub fn posted(
    request: &Request,
    earlier: &Filled,
    action: &Url,
    is_multipart: bool,
    pairs: Vec<(String, String)>,
) -> Filled {
    let pairs = pairs.into_iter().map(|(name, value)| (name, Some(value)));
    let (body, kind) = body::form(&pairs.collect::<Vec<_>>(), is_multipart, charset(request));
    let mut headers = earlier.headers.clone();
    headers.retain(|(name, _)| name != body::CONTENT_TYPE && name != "referer");
    headers.push((body::CONTENT_TYPE.to_owned(), kind));
    Filled {
        method: "POST".to_owned(),
        url: action.clone(),
        headers,
        body: Some(body),
        steps: Vec::new(),
    }
}

/// Fills in the request of one of a tool's steps, from the values that have been fetched so far.
pub fn fill_step(
    tool: &Tool,
    step: &Step,
    arguments: &Map<String, Value>,
    fetched: &Map<String, Value>,
) -> Result<Filled, Failure> {
    let values = Values::new(tool, arguments, fetched, None)?;
    fill_with(&step.request, &Via::Http, values, &Presets::default())
}

fn fill_with<'a>(
    request: &'a Request,
    via: &Via,
    mut values: Values<'a>,
    presets: &Presets,
) -> Result<Filled, Failure> {
    for (name, template) in &request.encoded {
        let value = json::expand(template, &values)?;
        values.add(name, value);
    }
    let values = &values;
    let query = json::pairs_over(&presets.query, &request.query, values)?;
    let url = location::url(request, &request.path, &query, values)?;
    let mut headers = Vec::new();
    for (name, template) in &request.headers {
        let name = name.to_ascii_lowercase();
        if let Some(value) = header(&name, template, values)? {
            headers.push((name, value));
        }
    }
    let body = request.body.as_ref();
    let body =
        body.map(|body| body::encode(body, &presets.body, values, charset(request), &mut headers));
    Ok(Filled {
        method: request.method.clone(),
        url,
        body: body.transpose()?,
        headers,
        steps: steps(via, values)?,
    })
}

/// The encoding of a request's query and form values.
pub fn charset(request: &Request) -> &'static Encoding {
    let label = request.charset.as_deref().unwrap_or_default();
    Encoding::for_label(label.as_bytes()).map_or(UTF_8, Encoding::output_encoding)
}

fn header(header: &str, template: &str, values: &Values) -> Result<Option<String>, Failure> {
    values.text_with(template, |name, text| {
        if text.contains(char::is_control) {
            Err(refusal(name, "a line break or control character", "header"))
        } else if header == "cookie" && text.contains(';') {
            Err(refusal(name, "a semicolon", "cookie"))
        } else {
            Ok(text)
        }
    })
}

fn steps(via: &Via, values: &Values) -> Result<Vec<PageStep>, Failure> {
    let Via::Page { steps } = via else {
        return Ok(Vec::new());
    };
    let mut filled = Vec::new();
    for mut step in steps.iter().cloned() {
        if let PageStep::Type { text, .. } | PageStep::Choose { option: text, .. } = &mut step {
            match values.text(text)? {
                Some(expanded) => *text = expanded,
                None => continue,
            }
        }
        filled.push(step);
    }
    Ok(filled)
}
