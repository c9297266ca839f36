//! The rules for a request template: an argument never chooses where a request goes, how it is
//! framed, whose it is, or what method it has.

use http::{HeaderName, HeaderValue};
use serde_json::{Map, Value};
use url::Url;

use super::validate::{Checked, check_url};
use super::{Body, CURSOR, Effect, PageStep, Piece, Problem, Tool, Via, pieces, placeholders};
use crate::wording::{LONGEST_WORD, clip, nearest};

pub(super) fn check_request(tool: &Tool) -> Checked {
    let request = &tool.request;
    check_method(tool)?;
    check_origin(&request.origin)?;
    check_path("request.path", &request.path)?;
    check_form_page(tool)?;
    if let Some(label) = &request.charset
        && encoding_rs::Encoding::for_label(label.as_bytes()).is_none()
    {
        let fix = "Use a label such as `windows-1252` or `shift_jis`.";
        return Err(Problem::new(
            "request.charset",
            "This is not a known encoding.",
            fix,
        ));
    }
    if let Via::Fetch { page } = &tool.via {
        check_url("via.fetch.page", page)?;
    }
    for (name, template) in &request.headers {
        check_header(tool, name, template)?;
    }
    check_keys(tool, "request.query", &request.query)?;
    if let Some(Body::Form(members) | Body::Multipart(members)) = &request.body {
        check_keys(tool, "request.body", members)?;
    }
    check_placeholders(tool)
}

fn check_path(at: &str, path: &str) -> Checked {
    if path.starts_with('/') && !path.contains(['?', '#']) {
        return Ok(());
    }
    let message = "A path begins with a slash, and holds no ? or #.";
    let fix = "Put what follows ? in `query`, and what follows # in `fragment`.";
    Err(Problem::new(at, message, fix))
}

fn check_form_page(tool: &Tool) -> Checked {
    let Some(page) = &tool.request.form_page else {
        return Ok(());
    };
    let sends_form = matches!(tool.request.body, Some(Body::Form(_) | Body::Multipart(_)));
    if tool.effect != Effect::Write || !sends_form {
        let message = "Only a write with a `form` or `multipart` body has a form page.";
        return Err(Problem::new("request.form_page", message, "Remove it."));
    }
    check_path("request.form_page.path", &page.path)?;
    check_keys(tool, "request.form_page.query", &page.query)
}

fn check_method(tool: &Tool) -> Checked {
    match (tool.request.method.as_str(), tool.effect) {
        ("GET" | "HEAD" | "POST", _) | ("PUT" | "PATCH" | "DELETE", Effect::Write) => Ok(()),
        (method @ ("PUT" | "PATCH" | "DELETE"), Effect::Read) => {
            let message = format!("A {method} request changes the site.");
            Err(Problem::new(
                "effect",
                message,
                "Write `\"effect\": \"write\"`.",
            ))
        }
        (other, _) => Err(Problem::new(
            "request.method",
            format!(
                "`{}` is not a method that wma sends.",
                clip(other, LONGEST_WORD)
            ),
            "Use GET, HEAD, POST, PUT, PATCH or DELETE.",
        )),
    }
}

fn check_origin(origin: &str) -> Checked {
    let at = "request.origin";
    if origin.contains(['{', '}']) {
        let message = "An argument cannot choose the scheme, host or port.";
        return Err(Problem::new(at, message, "Make one tool for each origin."));
    }
    match Url::parse(origin) {
        Ok(url) if &url[url::Position::BeforePath..] == "/" => check_url(at, &url),
        _ => Err(Problem::new(
            at,
            format!("`{}` is not an origin.", clip(origin, LONGEST_WORD)),
            "Write a scheme and host, such as `https://example.org`, and put the rest in `path`.",
        )),
    }
}

/// Whether a header, named in lower case, frames a request, routes it or changes its method.
pub fn steers_a_request(name: &str) -> bool {
    let routes = IDENTITY_AND_ROUTING.contains(&name) && name != "authorization";
    routes || FRAMING.contains(&name) || METHOD_OVERRIDES.contains(&name)
}

fn check_header(tool: &Tool, name: &str, template: &str) -> Checked {
    let lower = name.to_ascii_lowercase();
    let is = |names: &[&str]| names.contains(&lower.as_str());
    let has_argument = placeholders(template).any(|name| !tool.tokens.contains_key(name));
    let message = if HeaderName::try_from(name).is_err() || HeaderValue::try_from(template).is_err()
    {
        "This is not a legal HTTP header."
    } else if is(&FRAMING) {
        "wma sets this header itself."
    } else if has_argument && (is(&IDENTITY_AND_ROUTING) || is(&METHOD_OVERRIDES)) {
        "An argument cannot set this header."
    } else if is(&METHOD_OVERRIDES) && tool.effect == Effect::Read && template != "GET" {
        "A read tool cannot override its method."
    } else {
        return Ok(());
    };
    let at = format!("request.headers.{}", clip(name, LONGEST_WORD));
    Err(Problem::new(at, message, "Remove the header."))
}

fn check_keys(tool: &Tool, at: &str, members: &Map<String, Value>) -> Checked {
    for (key, value) in members {
        let is_open = |name| tool.params.get(name).is_some_and(|p| p.choices.is_empty());
        let (message, fix) = match pieces(key)[..] {
            [Piece::Placeholder(name)] if is_open(name) => (
                "An argument that takes any value cannot be a whole key.",
                "Give the parameter an `enum`.",
            ),
            [Piece::Text("_method")] if placeholders(&value.to_string()).next().is_some() => (
                "An argument cannot override the method.",
                "Make one tool for each method.",
            ),
            _ => continue,
        };
        return Err(Problem::new(format!("{at}.{key}"), message, fix));
    }
    Ok(())
}

/// Every placeholder has a value, and every parameter a placeholder.
fn check_placeholders(tool: &Tool) -> Checked {
    let names = tool.params.keys().chain(tool.tokens.keys());
    let known: Vec<&str> = names.map(String::as_str).chain([CURSOR]).collect();
    let mut used = Vec::new();
    for (at, template) in templates(tool) {
        for name in placeholders(template) {
            if !known.contains(&name) {
                let fix = match nearest(name, known.iter().copied()) {
                    Some(nearest) => format!("Did you mean `{nearest}`?"),
                    None => "Add it to `params`.".to_owned(),
                };
                let message = format!(
                    "`{}` is not a parameter or token.",
                    clip(name, LONGEST_WORD)
                );
                return Err(Problem::new(at, message, fix));
            }
            used.push(name);
        }
    }
    match tool
        .params
        .keys()
        .find(|name| !used.contains(&name.as_str()))
    {
        Some(name) => Err(Problem::new(
            format!("params.{name}"),
            "Nothing uses this parameter.",
            format!("Put `{{{{{name}}}}}` in the request, or remove it."),
        )),
        None => Ok(()),
    }
}

/// Each string of a tool that may hold placeholders, with its JSON path.
fn templates(tool: &Tool) -> Vec<(String, &str)> {
    let request = &tool.request;
    let mut found = vec![("request.path".to_owned(), request.path.as_str())];
    found.extend(
        request
            .fragment
            .as_deref()
            .map(|text| ("request.fragment".to_owned(), text)),
    );
    for (name, text) in &request.headers {
        found.push((format!("request.headers.{name}"), text));
    }
    in_members("request.query", &request.query, &mut found);
    if let Some(page) = &request.form_page {
        found.push(("request.form_page.path".to_owned(), &page.path));
        in_members("request.form_page.query", &page.query, &mut found);
    }
    match &request.body {
        Some(Body::Json(value)) => in_value("request.body.json", value, &mut found),
        Some(Body::Form(members)) => in_members("request.body.form", members, &mut found),
        Some(Body::Multipart(members)) => in_members("request.body.multipart", members, &mut found),
        Some(Body::Text(text)) => found.push(("request.body.text".to_owned(), text)),
        None => {}
    }
    if let Via::Page { steps } = &tool.via {
        for (index, step) in steps.iter().enumerate() {
            if let PageStep::Type { text, .. } | PageStep::Choose { option: text, .. } = step {
                found.push((format!("via.page.steps[{index}]"), text));
            }
        }
    }
    found
}

fn in_members<'a>(at: &str, members: &'a Map<String, Value>, found: &mut Vec<(String, &'a str)>) {
    for (key, value) in members {
        let at = format!("{at}.{}", clip(key, LONGEST_WORD));
        in_value(&at, value, found);
        found.push((at, key));
    }
}

fn in_value<'a>(at: &str, value: &'a Value, found: &mut Vec<(String, &'a str)>) {
    match value {
        Value::String(text) => found.push((at.to_owned(), text)),
        Value::Object(members) => in_members(at, members, found),
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                in_value(&format!("{at}[{index}]"), item, found);
            }
        }
        _ => {}
    }
}

const FRAMING: [&str; 8] = [
    "host",
    "content-length",
    "transfer-encoding",
    "connection",
    "upgrade",
    "te",
    "trailer",
    "expect",
];

const IDENTITY_AND_ROUTING: [&str; 8] = [
    "authorization",
    "proxy-authorization",
    "forwarded",
    "x-forwarded-host",
    "x-forwarded-for",
    "x-forwarded-proto",
    "x-original-url",
    "x-rewrite-url",
];

const METHOD_OVERRIDES: [&str; 3] = [
    "x-http-method",
    "x-http-method-override",
    "x-method-override",
];
