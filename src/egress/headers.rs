//! The headers that belong to one connection, and those that wma adds.

use http::Method;
use http::header::{self, HeaderMap, HeaderName, HeaderValue};

use super::Outgoing;

/// Marks an answer that the proxy made itself. It never comes from a site or goes to one.
pub const REFUSAL: HeaderName = HeaderName::from_static("x-wma-refusal");

/// A request's headers as they are sent. Host and framing always come from the URL and the body.
pub fn for_upstream(outgoing: &Outgoing) -> HeaderMap {
    let mut headers = outgoing.headers.clone();
    keep_end_to_end(&mut headers);
    for name in [header::HOST, header::CONTENT_LENGTH, header::EXPECT] {
        headers.remove(name);
    }
    // A body compressed against the browser's own dictionary could not be read here.
    headers.remove("available-dictionary");
    let length = outgoing.body.as_ref().map_or(0, |body| body.len());
    if length > 0 || [Method::POST, Method::PUT, Method::PATCH].contains(&outgoing.method) {
        headers.insert(header::CONTENT_LENGTH, length.into());
    }
    if outgoing.is_websocket() {
        mark_websocket(&mut headers);
    }
    let agent = user_agent(headers.get(header::USER_AGENT));
    headers.insert(header::USER_AGENT, agent);
    headers
}

/// Removes what must not pass from one connection to the next, in either direction.
pub fn keep_end_to_end(headers: &mut HeaderMap) {
    let named: Vec<String> = list(headers, header::CONNECTION).collect();
    if headers.contains_key(header::TRANSFER_ENCODING) {
        headers.remove(header::CONTENT_LENGTH);
    }
    for name in named.iter().map(String::as_str).chain(HOP_BY_HOP) {
        headers.remove(name);
    }
    headers.remove(REFUSAL);
}

pub fn mark_websocket(headers: &mut HeaderMap) {
    headers.insert(header::CONNECTION, HeaderValue::from_static("Upgrade"));
    headers.insert(header::UPGRADE, HeaderValue::from_static("websocket"));
}

/// HTTP/2 splits cookies over several headers, and HTTP/1.1 allows only one.
pub fn join_cookies(headers: &mut HeaderMap) {
    let parts = headers.get_all(header::COOKIE).iter();
    let parts: Vec<&[u8]> = parts.map(HeaderValue::as_bytes).collect();
    if parts.len() > 1
        && let Ok(joined) = HeaderValue::from_bytes(&parts.join(&b"; "[..]))
    {
        headers.insert(header::COOKIE, joined);
    }
}

/// The members of a comma-separated header, in lower case.
pub fn list(headers: &HeaderMap, name: HeaderName) -> impl Iterator<Item = String> {
    let values = headers.get_all(name).into_iter();
    values
        .flat_map(|value| value.to_str().unwrap_or_default().split(','))
        .map(|member| member.trim().to_ascii_lowercase())
        .filter(|member| !member.is_empty())
}

/// The given agent, with wma's token. A session keeps that of the version which logged in.
fn user_agent(given: Option<&HeaderValue>) -> HeaderValue {
    let given = given.and_then(|value| value.to_str().ok());
    let agent = match given.unwrap_or_default() {
        "" => PRODUCT.to_owned(),
        given if given.split(' ').any(|word| word.starts_with("wma/")) => given.to_owned(),
        given => format!("{given} {PRODUCT}"),
    };
    HeaderValue::try_from(agent).unwrap_or(HeaderValue::from_static(PRODUCT))
}

const PRODUCT: &str = concat!("wma/", env!("CARGO_PKG_VERSION"));
const HOP_BY_HOP: [&str; 10] = [
    "alt-svc",
    "connection",
    "keep-alive",
    "proxy-authenticate",
    "proxy-authorization",
    "proxy-connection",
    "te",
    "trailer",
    "transfer-encoding",
    "upgrade",
];
