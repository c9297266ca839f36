//! Where in a recorded answer a value is, said so that it can be found in the next one.

use http::HeaderMap;
use regex::Regex;

use crate::extract::{self, Response, dom, formats};
use crate::infer::tokens;
use crate::recording::{Exchange, Message, Outcome};
use crate::spec::Take;

/// A successful answer, with its status.
pub fn answer(exchange: &Exchange) -> Option<(u16, &Message)> {
    match &exchange.outcome {
        Outcome::Answered {
            status: status @ 200..300,
            response,
        } => Some((*status, response)),
        _ => None,
    }
}

pub fn body(exchange: &Exchange) -> &str {
    let response = answer(exchange).map(|(_, response)| response);
    response
        .and_then(|own| own.body.as_deref())
        .unwrap_or_default()
}

pub fn gives(exchange: &Exchange, value: &str) -> bool {
    let mut headers = answer(exchange)
        .into_iter()
        .flat_map(|(_, own)| &own.headers);
    // JSON may escape a slash.
    let is_escaped = || value.contains('/') && body(exchange).contains(&value.replace('/', "\\/"));
    headers.any(|(_, text)| text.contains(value)) || body(exchange).contains(value) || is_escaped()
}

pub fn sends(exchange: &Exchange, value: &str) -> bool {
    let request = &exchange.request;
    let headers = request.headers.iter().filter(|(name, _)| name != "cookie");
    let mut texts = headers.map(|(_, text)| text).chain(&request.body);
    exchange.url.as_str().contains(value)
        || exchange.url.query_pairs().any(|(_, own)| own == value)
        || texts.any(|text| text.contains(value))
}

/// The one way that takes each of these values from its answer.
pub fn shared_take(given: &[(&Exchange, &str)]) -> Option<Take> {
    let (first, value) = given.first()?;
    let (_, response) = answer(first)?;
    let header = response.headers.iter().find(|(_, text)| text == value);
    let ways = [
        header.map(|(name, _)| Take::Header(name.clone())),
        tokens::in_cookie(response, value),
        in_json(body(first), value),
        in_attribute(body(first), value),
    ];
    let mut ways = ways
        .into_iter()
        .flatten()
        .chain(in_text(body(first), value));
    ways.find(|take| {
        let mut all = given.iter().take(MOST_CHECKED);
        all.all(|(exchange, value)| taken(take, exchange).as_deref() == Some(value))
    })
}

fn taken(take: &Take, exchange: &Exchange) -> Option<String> {
    let (status, response) = answer(exchange)?;
    // The recording has decoded the body already.
    let own = response
        .headers
        .iter()
        .filter(|(name, _)| name != "content-type");
    let parsed = own.filter_map(|(name, text)| Some((name.parse().ok()?, text.parse().ok()?)));
    let headers: &HeaderMap = &parsed
        .collect::<Vec<(http::HeaderName, _)>>()
        .into_iter()
        .collect();
    let (url, body) = (&exchange.url, body(exchange).as_bytes());
    extract::token(
        take,
        &Response {
            url,
            status,
            headers,
            body,
        },
    )
}

/// A value in a list belongs to one row, and not to the answer.
fn in_json(body: &str, value: &str) -> Option<Take> {
    let json = formats::json(body)?;
    let at = tokens::pointer_to(&json, value, "")?;
    let mut lists = at
        .match_indices('/')
        .filter_map(|(end, _)| json.pointer(&at[..end])?.as_array());
    // A batch of one is no list.
    let is_batch = json.as_array().is_some_and(|items| items.len() == 1);
    lists
        .nth(usize::from(is_batch))
        .is_none()
        .then_some(Take::Json(at))
}

fn in_attribute(body: &str, value: &str) -> Option<Take> {
    let page = dom::parse(body)
        .ok()
        .filter(|_| body.trim_start().starts_with('<'))?;
    let mut elements = page.root_element().descendent_elements();
    elements.find_map(|element| {
        let (name, _) = element.value().attrs().find(|(_, text)| *text == value)?;
        let own = ["name", "id"].into_iter().filter(|key| *key != name);
        let own = own.filter_map(|key| Some(format!("[{key}=\"{}\"]", element.attr(key)?)));
        let mut selectors = own.chain([format!("{}[{name}]", dom::tag(element))]);
        let is_alone =
            |css: &String| dom::selector(css).is_ok_and(|s| page.select(&s).count() == 1);
        let (at, name) = (selectors.find(is_alone)?, name.to_owned());
        Some(Take::Attribute { at, name })
    })
}

/// By the name before it, as in `sid = "..."`, `&sid=...` or `/jobs/...`.
fn in_text(body: &str, value: &str) -> Vec<Take> {
    let lead = Regex::new(r"(?-u)[A-Za-z_][\w-]*[ -/:-@\[-^`{-~]{1,8}$").expect("a valid pattern");
    let each = body
        .match_indices(value)
        .take(MOST_CHECKED)
        .filter_map(|(start, _)| {
            let before = &body[body.floor_char_boundary(start.saturating_sub(LEAD_BYTES))..start];
            let end = body[start + value.len()..].chars().next().unwrap_or('"');
            let end = regex::escape(&Some(end).filter(|end| !end.is_alphanumeric())?.to_string());
            let lead = regex::escape(lead.find(before)?.as_str());
            let pattern = format!(r#"{lead}([^"'\\<\s{end}]+)"#);
            let regex = Regex::new(&pattern).ok()?;
            let is_alone = regex.captures_iter(body).all(|found| found[1] == *value);
            is_alone.then_some(Take::Pattern(pattern))
        });
    let is_row =
        formats::json(body).is_some_and(|json| tokens::pointer_to(&json, value, "").is_some());
    each.filter(|_| !is_row).collect()
}

const MOST_CHECKED: usize = 6;
const LEAD_BYTES: usize = 60;
