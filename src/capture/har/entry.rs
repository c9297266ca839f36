//! Turns one HAR entry into an exchange. Exporters bend the format, so only the method and the
//! URL are required, and a field of the wrong type counts as absent.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use encoding_rs::UTF_8;

use serde::de::IgnoredAny;
use serde_json::Value;
use time::OffsetDateTime;
use time::format_description::well_known::Iso8601;
use url::Url;

use super::kind::{Signs, kind_of};
use super::sample::Sample;
use crate::recording::{Exchange, Kind, Message, Outcome};
use crate::text::charset;
use crate::text::words::listed;

pub struct Entry {
    pub url: Url,
    method: String,
    request: Message,
    json: Value,
}

impl Entry {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let json: Value = crate::text::loose_json::parse(bytes)?;
        let method = text(&json["request"]["method"]).trim().to_ascii_uppercase();
        http::Method::try_from(method.as_str()).ok()?;
        let request = head_of(&json["request"]);
        let page = request.header("referer").and_then(|url| url.parse().ok());
        let target = text(&json["request"]["url"]);
        let target = Some(target).filter(|url| (1..=LONGEST_URL).contains(&url.len()))?;
        let mut url = Url::options().base_url(page.as_ref()).parse(target).ok()?;
        match url.scheme() {
            "ws" => url.set_scheme("http").ok()?,
            "wss" => url.set_scheme("https").ok()?,
            _ => {}
        }
        url.set_fragment(None);
        Some(Self {
            url,
            method,
            request,
            json,
        })
    }

    /// The error completes "N ...", and says why the entry is left out.
    pub fn into_sample(mut self) -> Result<Sample, &'static str> {
        let (sent, received) = (&self.json["request"], &self.json["response"]);
        let content = &received["content"];
        let mut response = head_of(received);
        fill(&mut response, "content-type", text(&content["mimeType"]));
        fill(&mut response, "location", text(&received["redirectURL"]));
        fill(&mut self.request, "cookie", &cookies(sent).join("; "));
        if response.header("set-cookie").is_none() {
            let lines = cookies(received).into_iter();
            let headers = lines.map(|line| ("set-cookie".to_owned(), line));
            response.headers.extend(headers);
        }
        let response_type = response.header("content-type").unwrap_or_default();
        let kind = kind_of(&Signs {
            resource_type: text(&self.json["_resourceType"]),
            url: &self.url,
            request: &self.request,
            response_type,
            response_text: text(&content["text"]),
        });
        let kind = kind.ok_or(ASSET)?;
        if self.method == "OPTIONS" || self.method == "CONNECT" {
            return Err(PLUMBING);
        }
        let status = status_of(&received["status"]).ok_or(FAILED)?;
        self.request.body = request_body(&sent["postData"])?;
        if self.request.body.is_some() {
            let declared = text(&sent["postData"]["mimeType"]);
            fill(&mut self.request, "content-type", declared);
        }
        let expects_body = matches!(status, 200..=203 | 304)
            && self.method != "HEAD"
            && kind != Kind::Beacon
            && response.header("content-length") != Some("0");
        let body = response_body(content, response_type);
        let flaw = body.as_ref().err().copied().filter(|_| expects_body);
        response.body = body.ok();
        // Firefox saves a revalidated response as 304, with the body from its cache.
        let from_cache = status == 304 && response.body.is_some();
        let status = if from_cache { 200 } else { status };
        let started = OffsetDateTime::parse(text(&self.json["startedDateTime"]), &Iso8601::PARSING);
        Ok(Sample {
            started: started.ok().map(OffsetDateTime::unix_timestamp_nanos),
            flaw,
            exchange: Exchange {
                step: None,
                kind,
                method: self.method,
                url: self.url,
                request: self.request,
                outcome: Outcome::Answered { status, response },
            },
        })
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn pairs(list: &Value) -> impl Iterator<Item = (&str, &str)> {
    let items = list.as_array().into_iter().flatten();
    let pairs = items.map(|item| (text(&item["name"]), text(&item["value"])));
    pairs.filter(|(name, _)| !name.is_empty())
}

/// Without HTTP/2's pseudo-headers, and those that describe one transfer and not the content.
fn head_of(message: &Value) -> Message {
    let headers = pairs(&message["headers"])
        .map(|(name, value)| (name.to_ascii_lowercase(), value.to_owned()))
        .filter(|(name, _)| !name.starts_with(':') && !listed(TRANSFER_HEADERS, name))
        .take(MOST_HEADERS)
        .collect();
    Message {
        headers,
        body: None,
    }
}

fn cookies(message: &Value) -> Vec<String> {
    let cookies = pairs(&message["cookies"]).take(MOST_HEADERS);
    cookies
        .map(|(name, value)| format!("{name}={value}"))
        .collect()
}

/// Adds a header that the exporter recorded only in a field of its own.
fn fill(message: &mut Message, name: &str, value: &str) {
    if message.header(name).is_none() && !matches!(value, "" | "x-unknown") {
        message.headers.push((name.to_owned(), value.to_owned()));
    }
}

/// A request that failed has the status 0, or -1 from Playwright.
fn status_of(status: &Value) -> Option<u16> {
    let number = status.as_f64().or_else(|| text(status).parse().ok())?;
    (100.0..1000.0).contains(&number).then_some(number as u16)
}

fn request_body(posted: &Value) -> Result<Option<String>, &'static str> {
    let body = match &posted["text"] {
        Value::Object(_) => return Err(LARGE_REQUEST),
        Value::String(body) if !body.is_empty() => body.clone(),
        _ => form_of(&posted["params"]),
    };
    Ok((!body.is_empty()).then_some(body))
}

/// Some exporters decode a form's pairs, and some leave them as they were sent.
fn form_of(params: &Value) -> String {
    let parts = || pairs(params).flat_map(|(name, value)| [name, value]);
    let could_be_sent = |part: &str| {
        let is_escape = |rest: &str| {
            rest.get(..2)
                .is_some_and(|two| u8::from_str_radix(two, 16).is_ok())
        };
        part.chars().all(|c| c.is_ascii_graphic() && c != '&')
            && part.split('%').skip(1).all(is_escape)
    };
    if parts().all(could_be_sent) && parts().any(|part| part.contains('%')) {
        let sent = pairs(params).map(|(name, value)| format!("{name}={value}"));
        return Vec::from_iter(sent).join("&");
    }
    let mut form = form_urlencoded::Serializer::new(String::new());
    form.extend_pairs(pairs(params)).finish()
}

/// A body in a side file (`_file`) is never opened: the name could point anywhere.
fn response_body(content: &Value, content_type: &str) -> Result<String, &'static str> {
    let body = match &content["text"] {
        Value::Object(_) => return Err(LARGE_BODY),
        Value::String(body) if !body.is_empty() => body,
        _ => return Err(NO_BODY),
    };
    let body = match text(&content["encoding"]).eq_ignore_ascii_case("base64") {
        true => from_base64(body, content_type).ok_or(NOT_TEXT)?,
        false => body.clone(),
    };
    if body.contains('\0') {
        return Err(NOT_TEXT);
    }
    let is_cut = content_type.contains("json")
        && body.starts_with(['{', '['])
        && serde_json::from_str::<IgnoredAny>(&body).is_err_and(|error| error.is_eof());
    if is_cut { Err(CUT_BODY) } else { Ok(body) }
}

fn from_base64(encoded: &str, content_type: &str) -> Option<String> {
    let digits: String = encoded.split_ascii_whitespace().collect();
    let bytes = STANDARD_NO_PAD.decode(digits.trim_end_matches('=')).ok()?;
    let encoding = charset::in_header(content_type).or_else(|| charset::in_body(&bytes));
    Some(encoding.unwrap_or(UTF_8).decode(&bytes).0.into_owned())
}

const ASSET: &str = "assets (scripts, styles, images, fonts and media)";
const PLUMBING: &str = "preflight and tunnel requests";
const FAILED: &str = "requests that failed or got no answer";
const LARGE_REQUEST: &str = "requests with a body over 8 MiB";
const LARGE_BODY: &str = "response bodies over 8 MiB";
const NO_BODY: &str = "responses saved with no body (export the HAR with content, cache disabled)";
const NOT_TEXT: &str = "response bodies that are not text";
const CUT_BODY: &str = "JSON bodies that the exporter cut off (Firefox does so at 1 MiB, \
    unless devtools.netmonitor.responseBodyLimit is 0)";
const TRANSFER_HEADERS: &str = "content-encoding transfer-encoding if-none-match if-modified-since";
const MOST_HEADERS: usize = 500;
const LONGEST_URL: usize = 64 * 1024;
