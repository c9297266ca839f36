//! All that a tool sends, in lines for the person who approves it.

use serde_json::{Map, Value};

use crate::extract::json::plain;
use crate::spec::{Body, PageStep, Tool, Via, placeholder};

/// The method and address, then a line for each other part of what is sent.
pub fn described(tool: &Tool) -> Vec<String> {
    let request = &tool.request;
    let query = |members: &Map<String, Value>, lead: &str| match members.is_empty() {
        true => String::new(),
        false => {
            let pairs = members.iter().map(|(k, v)| format!("{k}={}", plain(v)));
            format!("{lead}{}", pairs.collect::<Vec<_>>().join("&"))
        }
    };
    let (method, origin, path) = (&request.method, &request.origin, &request.path);
    let mut first = format!("{method} {origin}{path}{}", query(&request.query, "?"));
    first.extend(request.fragment.iter().map(|route| format!("#{route}")));
    let mut lines = vec![first];
    let headers = request.headers.iter();
    lines.extend(headers.map(|(name, value)| format!("{name}: {value}")));
    lines.extend(request.body.iter().map(|body| match body {
        Body::Json(json) => format!("with the JSON {json}"),
        Body::Form(members) | Body::Multipart(members) => query(members, "with the form "),
        Body::Text(text) => format!("with the text {text}"),
    }));
    let encoded = request.encoded.iter();
    lines.extend(encoded.map(|(name, value)| format!("where {} is {value}", placeholder(name))));
    lines.extend(request.postbacks.iter().map(|postback| {
        let sends = serde_json::json!(postback.sends);
        format!("and for each later page, the page's form with fields like {sends}")
    }));
    lines.extend(request.form_page.iter().map(|page| {
        let query = query(&page.query, "?");
        format!("and the other fields of the form at {}{query}", page.path)
    }));
    lines.extend(tool.steps.iter().map(|step| {
        let crate::spec::Request {
            method,
            origin,
            path,
            ..
        } = &step.request;
        let names: Vec<String> = step.gives().map(|name| placeholder(name)).collect();
        let form = if step.form {
            " and the form's other fields"
        } else {
            ""
        };
        let query = query(&step.request.query, "?");
        format!(
            "after {method} {origin}{path}{query}, for {}{form}",
            names.join(", ")
        )
    }));
    let tokens = tool.tokens.iter();
    lines.extend(
        tokens.map(|(name, t)| format!("{} is fetched from {}", placeholder(name), t.from)),
    );
    match &tool.via {
        Via::Http => {}
        Via::Fetch { page } => lines.push(format!("from a browser that is at {page}")),
        Via::Page { steps } => {
            lines.push("opened in a browser".to_owned());
            lines.extend(steps.iter().map(|step| match step {
                PageStep::Click { target } => format!("then clicks \"{}\"", target.name),
                PageStep::Type { target, text, .. } => {
                    format!("then types {text} in \"{}\"", target.name)
                }
                PageStep::Choose { target, option } => {
                    format!("then chooses {option} in \"{}\"", target.name)
                }
            }));
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}
