//! The syntax of templates: text with `{{name}}` in it.

use std::sync::LazyLock;

use regex::Regex;

/// A stretch of a template.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Piece<'a> {
    Text(&'a str),
    Placeholder(&'a str),
}

/// Cuts a template into text and placeholders. `{{}}` is an empty piece of text.
pub fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let mut end = 0;
    for found in PLACEHOLDER.find_iter(template) {
        if found.start() > end {
            pieces.push(Piece::Text(&template[end..found.start()]));
        }
        end = found.end();
        pieces.push(match &template[found.start() + 2..end - 2] {
            "" => Piece::Text(""),
            name => Piece::Placeholder(name),
        });
    }
    if end < template.len() {
        pieces.push(Piece::Text(&template[end..]));
    }
    pieces
}

/// The names that a template refers to, in order.
pub fn placeholders(template: &str) -> impl Iterator<Item = &str> {
    pieces(template)
        .into_iter()
        .filter_map(|piece| match piece {
            Piece::Placeholder(name) => Some(name),
            Piece::Text(_) => None,
        })
}

/// The template that expands to exactly this text.
pub fn literal(text: &str) -> String {
    PLACEHOLDER.replace_all(text, "{{{{}}${1}}}").into_owned()
}

/// The template that expands to the value of this name.
pub fn placeholder(name: &str) -> String {
    ["{{", name, "}}"].concat()
}

/// The name that the paging value has in a template.
pub const CURSOR: &str = "cursor";

/// The key whose value is an object, whose members are added to those beside it.
pub const MEMBERS: &str = "$members";

static PLACEHOLDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\{\{([A-Za-z0-9_.-]*)\}\}").expect("a valid pattern"));
