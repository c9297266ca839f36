//! The rules for a request template: an argument never chooses where a request goes, how it is
//! framed, whose it is, or what method it has.

use http::{HeaderName, HeaderValue};
use serde_json::{Map, Value};
use url::Url;

use super::validate::{Checked, check_url, check_value_name};
use super::{
    Body, CURSOR, Effect, Layer, MEMBERS, ParamType, Piece, Problem, Request, Tool, Via, pieces,
    placeholders,
};
use crate::text::wording::{LONGEST_WORD, clip, nearest};

pub(super) fn check_request(tool: &Tool) -> Checked {
    check_method(tool)?;
    check_template(tool, &tool.request, tool.effect)?;
    check_form_page(tool)?;
    if let Via::Fetch { page } = &tool.via {
        check_url("via.fetch.page", page)?;
    }
    for (index, step) in tool.steps.iter().enumerate() {
        check_template(tool, &step.request, Effect::Read).map_err(|problem| Problem {
            at: format!("steps[{index}].{}", problem.at),
            ..problem
        })?;
    }
    check_separators(tool)?;
    check_placeholders(tool)
}

fn check_template(tool: &Tool, request: &Request, effect: Effect) -> Checked {
    check_origin(&request.origin)?;
    check_path("request.path", &request.path)?;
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
    for (name, template) in &request.headers {
        check_header(tool, effect, name, template)?;
    }
    check_keys(tool, "request.query", &request.query)?;
    check_encoded(tool, request)?;
    match &request.body {
        Some(Body::Form(members) | Body::Multipart(members)) => {
            check_keys(tool, "request.body", members)
        }
        _ => Ok(()),
    }
}

fn check_encoded(tool: &Tool, request: &Request) -> Checked {
    for (name, template) in &request.encoded {
        let at = format!("request.encoded.{}", clip(name, LONGEST_WORD));
        check_value_name(&at, name)?;
        let text = template.to_string();
        let mut keys = request.slots().into_keys();
        let (message, fix) = if tool.params.contains_key(name) || tool.is_fetched(name) {
            (
                "A parameter or other value has the same name.",
                "Rename one.",
            )
        } else if Layer::around(template).is_none() {
            let fix = "Write one such as `{\"$base64\": {\"$json\": ...}}`.";
            ("This is not an encoding.", fix)
        } else if placeholders(&text).any(|inner| request.encoded.contains_key(inner)) {
            let fix = "Write the inner one in its place.";
            ("One encoded value cannot name another.", fix)
        } else if keys.any(|key| placeholders(&key).any(|own| own == name)) {
            ("An encoded value cannot be a key.", "Use it as a value.")
        } else {
            continue;
        };
        return Err(Problem::new(at, message, fix));
    }
    Ok(())
}

fn check_separators(tool: &Tool) -> Checked {
    for (name, param) in &tool.params {
        let is_fit = |text: &String| !text.is_empty() && !text.contains(['\r', '\n', '\0']);
        let is_list = param.kind == ParamType::List && !param.spans_segments;
        if param.joined_by.iter().any(|text| !is_list || !is_fit(text)) {
            let message = "Only a `list` is joined, and by text on one line.";
            let fix = "Give it the type `list` and a separator such as `,`.";
            return Err(Problem::new(
                format!("params.{name}.joined_by"),
                message,
                fix,
            ));
        }
    }
    Ok(())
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
    if tool.effect != Effect::Write || !tool.request.sends_form() {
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

fn check_header(tool: &Tool, effect: Effect, name: &str, template: &str) -> Checked {
    let lower = name.to_ascii_lowercase();
    let is = |names: &[&str]| names.contains(&lower.as_str());
    let has_argument = placeholders(template).any(|name| !tool.is_fetched(name));
    let message = if HeaderName::try_from(name).is_err() || HeaderValue::try_from(template).is_err()
    {
        "This is not a legal HTTP header."
    } else if is(&FRAMING) {
        "wma sets this header itself."
    } else if has_argument && (is(&IDENTITY_AND_ROUTING) || is(&METHOD_OVERRIDES)) {
        "An argument cannot set this header."
    } else if is(&METHOD_OVERRIDES) && effect == Effect::Read && template != "GET" {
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
            [Piece::Text(MEMBERS)] if placeholders(&value.to_string()).any(is_open) => (
                "An argument that takes any value cannot choose keys.",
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

/// Every placeholder has a value by the time that it is filled, and every parameter a placeholder.
fn check_placeholders(tool: &Tool) -> Checked {
    let names = tool.params.keys().chain(tool.tokens.keys());
    let mut known: Vec<&str> = names.map(String::as_str).collect();
    known.push(CURSOR);
    let mut all = Vec::new();
    for (index, step) in tool.steps.iter().enumerate() {
        let own = step.request.templates().into_iter();
        let own = own.map(|(at, template)| (format!("steps[{index}].{at}"), template));
        let first = all.len();
        all.extend(own);
        check_known(&all[first..], &known, &step.request)?;
        known.extend(step.gives().map(String::as_str));
    }
    check_known(&tool.templates(), &known, &tool.request)?;
    all.extend(tool.templates());
    let is_used = |name: &str| {
        let mut used = all.iter().flat_map(|(_, template)| placeholders(template));
        used.any(|used| used == name)
    };
    match tool.params.keys().find(|name| !is_used(name)) {
        Some(name) => Err(Problem::new(
            format!("params.{name}"),
            "Nothing uses this parameter.",
            format!("Put `{{{{{name}}}}}` in the request, or remove it."),
        )),
        None => Ok(()),
    }
}

fn check_known(templates: &[(String, &str)], known: &[&str], request: &Request) -> Checked {
    let is_known = |name: &&str| known.contains(name) || request.encoded.contains_key(*name);
    for (at, template) in templates {
        if let Some(name) = placeholders(template).find(|name| !is_known(name)) {
            let fix = match nearest(name, known.iter().copied()) {
                Some(nearest) => format!("Did you mean `{nearest}`?"),
                None => "Add it to `params`.".to_owned(),
            };
            let message = format!(
                "`{}` is not a parameter or token, and no earlier step gives it.",
                clip(name, LONGEST_WORD)
            );
            return Err(Problem::new(at, message, fix));
        }
    }
    Ok(())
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
