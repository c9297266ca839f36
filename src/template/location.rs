//! Builds a request's URL. No value can change its origin or climb out of its path.

use encoding_rs::{Encoding, UTF_8};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode, utf8_percent_encode};
use serde_json::Value;
use url::Url;

use super::json::Pair;
use super::values::{Values, as_text, refusal};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Param, Piece, Request, pieces};

/// A URL at the request's origin.
pub fn url(
    request: &Request,
    route: &str,
    query: &[Pair],
    values: &Values,
) -> Result<Url, Failure> {
    let mut url = Url::parse(&request.origin).map_err(|error| {
        let message = format!("The tool's origin is not a URL: {error}.");
        Failure::new(Code::Refused, message, "Correct it in the spec.")
    })?;
    url.set_path(&path(route, values)?);
    let query = encode_pairs(query, super::charset(request));
    url.set_query(Some(query.as_str()).filter(|query| !query.is_empty()));
    if let Some(template) = &request.fragment {
        url.set_fragment(Some(&fragment(template, values)?));
    }
    Ok(url)
}

/// A space is written `%20`, which every server reads, while only most read `+`.
pub fn encode_pairs(pairs: &[Pair], charset: &'static Encoding) -> String {
    let encode = |(key, value): &Pair| match value {
        Some(value) => format!("{}={}", component(key, charset), component(value, charset)),
        None => component(key, charset),
    };
    pairs.iter().map(encode).collect::<Vec<_>>().join("&")
}

/// A segment whose argument was omitted is left out.
fn path(template: &str, values: &Values) -> Result<String, Failure> {
    let mut segments = Vec::new();
    for segment in template.split('/') {
        let Some(segment) = values.pruned(segment)? else {
            continue;
        };
        let expand = |piece| match piece {
            Piece::Text(text) => Ok(text.to_owned()),
            Piece::Placeholder(name) => in_path(name, values),
        };
        let parts = pieces(&segment).into_iter().map(expand);
        segments.push(parts.collect::<Result<String, _>>()?);
    }
    Ok(segments.join("/"))
}

fn in_path(name: &str, values: &Values) -> Result<String, Failure> {
    let (cut, joint) = match values.param(name) {
        Some(param) if param.spans_segments => (Some("/"), "/".to_owned()),
        Some(Param {
            joined_by: Some(text),
            ..
        }) => (
            Some(text.as_str()),
            utf8_percent_encode(text, SEPARATOR).to_string(),
        ),
        _ => Default::default(),
    };
    let parts: Vec<String> = match (values.get(name), cut) {
        (Some(Value::Array(items)), Some(_)) => items.iter().map(as_text).collect(),
        (Some(value), Some(cut)) => as_text(value).split(cut).map(str::to_owned).collect(),
        (value, _) => value.map(as_text).into_iter().collect(),
    };
    let mut encoded = Vec::new();
    for part in &parts {
        if let Some(what) = unfit_for_path(part) {
            return Err(refusal(name, what, "URL path"));
        }
        encoded.push(utf8_percent_encode(part, SEGMENT).to_string());
    }
    Ok(encoded.join(&joint))
}

/// Some servers decode before they route, so encoding the slashes around `..` is not enough.
fn unfit_for_path(segment: &str) -> Option<&'static str> {
    if segment.is_empty() {
        Some("an empty segment")
    } else if segment.contains(char::is_control) {
        Some("a tab, line break or control character")
    } else if segment.split(['/', '\\']).any(|p| p == "." || p == "..") {
        Some("`.` or `..` as a segment")
    } else {
        None
    }
}

/// A fragment is a path, a query, or both.
fn fragment(template: &str, values: &Values) -> Result<String, Failure> {
    let (route, mark, query) = match template.split_once('?') {
        Some((route, query)) => (route, "?", query),
        None if template.contains('=') && !template.contains('/') => ("", "", template),
        None => return path(template, values),
    };
    let encode = |_: &str, text: String| Ok(component(&text, UTF_8));
    let pairs = query.split('&').map(|pair| values.text_with(pair, encode));
    let pairs: Vec<String> = pairs
        .filter_map(Result::transpose)
        .collect::<Result<_, _>>()?;
    let mark = if pairs.is_empty() { "" } else { mark };
    Ok([&path(route, values)?, mark, &pairs.join("&")].concat())
}

fn component(text: &str, charset: &'static Encoding) -> String {
    percent_encode(&charset.encode(text).0, COMPONENT).to_string()
}

const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~');

const SEGMENT: &AsciiSet = &COMPONENT
    .remove(b'@')
    .remove(b':')
    .remove(b',')
    .remove(b'+')
    .remove(b'=');

const SEPARATOR: &AsciiSet = &SEGMENT.remove(b';');
