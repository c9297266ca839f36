//! How a parameter's declaration says that the items of a list are sent.

use serde_json::Value;

/// What joins the items. `None` where the key is repeated for each.
pub fn separator(declaration: &Value, is_swagger: bool) -> Option<String> {
    let usual = match declaration["in"].as_str() {
        _ if is_swagger => "csv",
        Some("path" | "header") => "simple",
        _ => "form",
    };
    let style = declaration["style"].as_str();
    let style = style.or(declaration["collectionFormat"].as_str());
    let style = style.unwrap_or(usual);
    let explodes = declaration["explode"].as_bool().unwrap_or(style == "form");
    let separator = match (style, explodes) {
        ("matrix", true) => return Some(lead(declaration)),
        ("label", true) => ".",
        ("simple", _) => ",",
        ("multi" | "deepObject", _) | (_, true) => return None,
        ("spaceDelimited" | "ssv", _) => " ",
        ("pipeDelimited" | "pipes", _) => "|",
        ("tabDelimited" | "tsv", _) => "\t",
        _ => ",",
    };
    Some(separator.to_owned())
}

/// What stands before a value in a path.
pub fn lead(declaration: &Value) -> String {
    match declaration["style"].as_str() {
        Some("label") => ".".to_owned(),
        Some("matrix") => format!(";{}=", declaration["name"].as_str().unwrap_or_default()),
        _ => String::new(),
    }
}
