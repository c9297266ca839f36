//! Scrubbed requests as a HAR 1.2 document.

use std::time::Duration;

use http::StatusCode;
use serde_json::{Value, json};

use super::scrubbing::Record;
use crate::browser::Purpose;
use crate::recording::Message;
use crate::secrets::redact_json;
use crate::serve::live::gate::Fate;

pub fn document(records: &[Record]) -> Value {
    let mut document = json!({"log": {
        "version": "1.2",
        "creator": {"name": "wma", "version": env!("CARGO_PKG_VERSION")},
        "entries": records.iter().map(entry).collect::<Vec<_>>(),
    }});
    redact_json(&mut document);
    document
}

fn entry(record: &Record) -> Value {
    let Record { sent, details } = record;
    let milliseconds = |time: Duration| time.as_millis() as u64;
    let blocked = milliseconds(details.waited);
    let answered = details.answered.map_or(blocked, milliseconds);
    let ended = details.ended.map_or(answered, milliseconds);
    json!({
        "startedDateTime": format!("{:.3}", details.started),
        "time": ended,
        "request": request(record),
        "response": response(record),
        "cache": {},
        "timings": {
            "blocked": blocked,
            "send": 0,
            "wait": answered.saturating_sub(blocked),
            "receive": ended.saturating_sub(answered),
        },
        "_resourceType": match sent.purpose {
            Purpose::Page | Purpose::Frame => "document",
            Purpose::Script => "fetch",
            Purpose::Beacon => "ping",
            Purpose::Asset => "other",
        },
    })
}

fn request(Record { sent, details }: &Record) -> Value {
    let query = sent.url.query_pairs();
    let query = query.map(|(name, value)| json!({"name": name, "value": value}));
    let mut request = head(&details.request);
    request["method"] = json!(sent.method);
    request["url"] = json!(sent.url);
    request["queryString"] = query.collect();
    request["bodySize"] = json!(details.request_size);
    if let Some(body) = &details.request.body {
        request["postData"] = json!({"mimeType": media(&details.request), "text": body});
    }
    request
}

/// A request with no answer has the status 0, as browsers write it.
fn response(Record { sent, details }: &Record) -> Value {
    let message = &details.response;
    let mut response = head(message);
    let status = match sent.fate {
        Fate::Answered { status, .. } => status,
        _ => {
            response["_error"] = json!(sent.fate.told());
            0
        }
    };
    let phrase = StatusCode::from_u16(status)
        .ok()
        .and_then(|code| code.canonical_reason());
    response["status"] = json!(status);
    response["statusText"] = json!(phrase.unwrap_or_default());
    response["redirectURL"] = json!(message.header("location").unwrap_or_default());
    response["bodySize"] = json!(-1);
    response["content"] =
        json!({"size": details.response_size.unwrap_or(0), "mimeType": media(message)});
    if let Some(body) = &message.body {
        response["content"]["text"] = json!(body);
    }
    response
}

/// The gate is not told which version of HTTP was spoken.
fn head(message: &Message) -> Value {
    let headers = message.headers.iter();
    let headers = headers.map(|(name, value)| json!({"name": name, "value": value}));
    json!({
        "httpVersion": "unknown",
        "cookies": [],
        "headers": headers.collect::<Vec<_>>(),
        "headersSize": -1,
    })
}

fn media(message: &Message) -> &str {
    message.header("content-type").unwrap_or_default()
}
