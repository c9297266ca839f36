//! The values in a request's body, whatever its encoding, and a body with some of them replaced.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use super::scan::regex;

/// Takes a value's name and its text, and gives the text to put there instead, if any.
pub type Visit<'a> = &'a mut dyn FnMut(&str, &str) -> Option<String>;

/// Visits each value. Returns the new body if any was replaced.
pub fn rewrite(body: &str, visit: Visit<'_>) -> Option<String> {
    static PAIRS: LazyLock<Regex> = LazyLock::new(|| regex(r#"^[^\s=&<{"]+="#));
    static PART: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(?s)[; ]name="([^"]*)"\r?\n\r?\n(.*?)\r?\n--"#));
    static ELEMENT: LazyLock<Regex> =
        LazyLock::new(|| regex(r"<(?:[\w.-]+:)?([\w.-]+)[^<>]*>([^<>]+)</"));
    if body.starts_with("--") {
        rewrite_matches(&PART, body, visit)
    } else if body.trim_start().starts_with('<') {
        rewrite_matches(&ELEMENT, body, visit)
    } else if PAIRS.is_match(body) && !body.starts_with('[') {
        rewrite_pairs(body, visit)
    } else {
        rewrite_text("", body, visit)
    }
}

/// Shows each value of a body or a query, and each that such a value holds as a query of its own.
pub fn visit_values(text: &str, mut visit: impl FnMut(&str)) {
    rewrite(text, &mut |_, value| {
        visit(value);
        form_urlencoded::parse(value.as_bytes()).for_each(|(_, inner)| visit(&inner));
        None
    });
}

/// As [`rewrite`], for a form's body or a URL's query. The other pairs keep their spelling.
pub fn rewrite_pairs(pairs: &str, visit: Visit<'_>) -> Option<String> {
    let has_variables = pairs.split('&').any(|pair| pair.starts_with("variables="));
    let mut rewrite = |pair: &str| {
        let (name, value) = form_urlencoded::parse(pair.as_bytes()).next()?;
        let is_value = !has_variables || name == VARIABLES;
        let new = is_value.then(|| rewrite_text(&name, &value, visit))??;
        let new: String = form_urlencoded::byte_serialize(new.as_bytes()).collect();
        Some(format!("{}={new}", pair.split('=').next()?))
    };
    let rewritten = pairs
        .split('&')
        .map(|pair| rewrite(pair).unwrap_or(pair.to_owned()));
    Some(rewritten.collect::<Vec<_>>().join("&")).filter(|new| new != pairs)
}

/// A value may be JSON itself, or a GraphQL document with its arguments written in.
fn rewrite_text(name: &str, text: &str, visit: Visit<'_>) -> Option<String> {
    static ARGUMENT: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"(\w+)\s*:\s*"((?:[^"\\]|\\.)*)""#));
    match serde_json::from_str(text) {
        Ok(mut json @ (Value::Object(_) | Value::Array(_))) => {
            rewrite_json(name, &mut json, visit).then(|| json.to_string())
        }
        _ if is_document(name, text) => rewrite_matches(&ARGUMENT, text, visit),
        _ => visit(name, text),
    }
}

/// Whether it replaced any.
fn rewrite_json(name: &str, json: &mut Value, visit: Visit<'_>) -> bool {
    let mut is_changed = false;
    match json {
        Value::Object(members) => {
            // What stands beside GraphQL's variables only says which operation takes them.
            let has_variables = members.contains_key(VARIABLES);
            for (key, member) in members {
                let is_written_out = member.as_str().is_some_and(|text| is_document(key, text));
                if !has_variables || key == VARIABLES || is_written_out {
                    is_changed |= rewrite_json(key, member, visit);
                }
            }
        }
        Value::Array(items) => {
            for item in items {
                is_changed |= rewrite_json(name, item, visit);
            }
        }
        Value::String(text) => {
            if let Some(new) = rewrite_text(name, text, visit) {
                (*text, is_changed) = (new, true);
            }
        }
        Value::Number(number) => {
            if let Some(new) = visit(name, &number.to_string()) {
                *json = new.parse().map_or(Value::String(new), Value::Number);
                is_changed = true;
            }
        }
        Value::Bool(_) | Value::Null => {}
    }
    is_changed
}

/// The pattern's first group is a name, and its second a value.
fn rewrite_matches(pattern: &Regex, text: &str, visit: Visit<'_>) -> Option<String> {
    let new = pattern.replace_all(text, |found: &Captures<'_>| {
        let (whole, value) = (found.get_match(), found.get(2).expect("two groups"));
        let new = rewrite_text(&found[1], value.as_str(), visit);
        let (before, after) = (
            &text[whole.start()..value.start()],
            &text[value.end()..whole.end()],
        );
        [before, new.as_deref().unwrap_or(value.as_str()), after].concat()
    });
    (new != text).then(|| new.into_owned())
}

fn is_document(name: &str, text: &str) -> bool {
    ["query", ""].contains(&name) && graphql_parser::parse_query::<&str>(text).is_ok()
}

const VARIABLES: &str = "variables";
