//! Whether a tool may be exported, and can be. An error is the reason why not.

use encoding_rs::UTF_8;

use super::{Grants, beyond, pattern, reached_by, site};
use crate::secrets::{holds_placeholder, redact};
use crate::spec::{Field, ParamType, Take, Tool, Via, placeholders};
use crate::template::charset;
use crate::text::words::listed;

pub type Fit = Result<(), String>;

/// What every format asks of a tool.
pub fn for_any(tool: &Tool, grants: &Grants) -> Fit {
    if let Some(reason) = grants.unapproved.get(&tool.name) {
        return Err(reason.clone());
    }
    for origin in reached_by(tool) {
        of_origin(&origin, grants)?;
    }
    if let Some(feature) = beyond::reading(tool).or_else(|| beyond::asking(tool)) {
        return Err(format!("It {feature}, which only wma does."));
    }
    let text = site::tool(tool).to_string();
    let is_credential = |name: &String| listed(CREDENTIALS, &name.to_ascii_lowercase());
    let reason = if matches!(tool.via, Via::Page { .. }) {
        "It opens a page in wma's own browser, where the action policy governs its steps."
    } else if !tool
        .steps
        .iter()
        .all(|step| beyond::is_replaced_by_labels(step, tool))
    {
        "It has steps, which read from the site before its request, and only wma runs those."
    } else if tool
        .params
        .values()
        .any(|param| matches!(param.kind, ParamType::Array | ParamType::Object))
    {
        "One of its arguments is a JSON object or array, which only wma takes."
    } else if redact(&text).to_string() != text {
        "It holds a secret of the site's session."
    } else if tool.request.headers.keys().any(is_credential) {
        "It sets a Cookie or Authorization header, which an export never holds."
    } else if holds_placeholder(&serde_json::json!(tool.request).to_string()) {
        "Its request needs a secret that was taken out of the capture."
    } else if charset(&tool.request) != UTF_8 {
        "It sends its values in an encoding other than UTF-8."
    } else {
        return Ok(());
    };
    Err(reason.to_owned())
}

/// What a script in a page asks besides.
pub fn for_a_page(tool: &Tool) -> Fit {
    let request = &tool.request;
    for (name, template) in &request.headers {
        if is_browsers_own(name) && placeholders(template).next().is_some() {
            return Err(format!(
                "It fills the {name} header, which a page may not set."
            ));
        }
    }
    if request.body.is_some() && matches!(&*request.method, "GET" | "HEAD") {
        return Err(format!(
            "A page may not send a {} with a body.",
            request.method
        ));
    }
    let mut fields: Vec<&Field> = tool.result.fields.values().collect();
    let in_fields = std::iter::from_fn(|| {
        let field = fields.pop()?;
        fields.extend(field.fields.values());
        Some(field.pattern.as_ref())
    });
    let in_tokens = tool.tokens.values().filter_map(|token| match &token.take {
        Take::Pattern(pattern) => Some(pattern),
        _ => None,
    });
    let mut patterns = in_fields.flatten().chain(in_tokens);
    match patterns.any(|source| pattern::in_javascript(source).is_none()) {
        true => Err("One of its patterns has no equal in JavaScript.".to_owned()),
        false => Ok(()),
    }
}

pub fn of_origin(origin: &str, grants: &Grants) -> Fit {
    // A URL's host may hold `*`, which in a manifest would stand for every site.
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-._:/[]".contains(c);
    if !origin.starts_with("http") || !origin.chars().all(is_plain) {
        Err(format!("{origin} is not the origin of one site."))
    } else if grants.closed.contains(origin) {
        Err(format!(
            "{origin} is a local origin that the site was not granted. --allow-local opens it."
        ))
    } else {
        Ok(())
    }
}

fn is_browsers_own(header: &str) -> bool {
    let name = header.to_ascii_lowercase();
    listed(BROWSER_HEADERS, &name) || name.starts_with("sec-") || name.starts_with("proxy-")
}

const CREDENTIALS: &str = "authorization proxy-authorization cookie";
const BROWSER_HEADERS: &str = "accept-charset accept-encoding date dnt origin user-agent via";
