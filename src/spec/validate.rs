//! The rules that a spec must meet beyond its shape. Those for requests are in `validate_request`.

mod format;
mod reading;

use std::collections::HashSet;

use regex::Regex;
use serde_json::Value;
use url::Url;

use super::validate_request::check_request;
use super::validate_steps::check_steps;
use super::{
    Dropped, Extraction, Format, MAX_TOOL_NAME, NextPage, Paging, Param, ParamType, Problem,
    RESERVED_PARAMS, Spec, Take, Tool, Total,
};
use crate::text::wording::{LONGEST_WORD, clip};

/// The longest site id. It is also the MCP server's name, which clients put before tool names.
pub const MAX_ID: usize = 20;

pub(super) type Checked = Result<(), Problem>;

impl Spec {
    pub fn validate(&self) -> Checked {
        check_id(&self.id)?;
        check_url("entry", &self.entry)?;
        let mut names = HashSet::new();
        for (index, tool) in self.tools.iter().enumerate() {
            check_tool(tool, &mut names).map_err(|problem| Problem {
                at: format!("tools[{index}].{}", problem.at),
                ..problem
            })?;
        }
        Ok(())
    }

    /// Moves each tool that breaks a rule to `dropped`, so that one cannot cost a capture the rest.
    pub fn drop_invalid_tools(&mut self) {
        let mut names = HashSet::new();
        self.tools.retain(|tool| {
            let request = &tool.request;
            let dropped = check_tool(tool, &mut names).err().map(|problem| Dropped {
                request: format!("{} {}{}", request.method, request.origin, request.path),
                reason: format!("its tool is invalid at {}: {}", problem.at, problem.message),
                count: 1,
            });
            let valid = dropped.is_none();
            self.dropped.extend(dropped);
            valid
        });
    }
}

/// An id is safe as a file name, a shell word and a server name.
pub fn check_id(id: &str) -> Checked {
    let plain = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit();
    if id.len() <= MAX_ID
        && id.starts_with(plain)
        && id.chars().all(|c| plain(c) || "-_".contains(c))
    {
        return Ok(());
    }
    let message = format!("`{}` cannot be a site id.", clip(id, LONGEST_WORD));
    let fix = format!("Use up to {MAX_ID} of a-z, 0-9, - and _, beginning with a letter or digit.");
    Err(Problem::new("id", message, fix))
}

pub(super) fn check_tool_name(at: &str, name: &str) -> Checked {
    let legal = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_';
    let begins_well = name.starts_with(|c: char| c.is_ascii_lowercase());
    let fix = if name.len() > MAX_TOOL_NAME || !begins_well || !name.chars().all(legal) {
        format!("Use up to {MAX_TOOL_NAME} of a-z, 0-9 and _, beginning with a letter.")
    } else if name.starts_with("browser_") {
        "Names that begin with `browser_` are wma's own: choose another.".to_owned()
    } else if name == super::ACTION_STATUS {
        "That is one of wma's own tools: choose another.".to_owned()
    } else {
        return Ok(());
    };
    let message = format!("`{}` cannot be a tool's name.", clip(name, LONGEST_WORD));
    Err(Problem::new(at, message, fix))
}

pub(super) fn check_url(at: &str, url: &Url) -> Checked {
    if !matches!(url.scheme(), "http" | "https") {
        let message = "wma opens only http and https URLs.";
        return Err(Problem::new(at, message, "Begin it with https://."));
    }
    if !url.username().is_empty() || url.password().is_some() {
        let message = "A spec cannot hold a user name or password.";
        return Err(Problem::new(at, message, "Remove the part before @."));
    }
    Ok(())
}

fn check_tool(tool: &Tool, names: &mut HashSet<String>) -> Checked {
    check_tool_name("name", &tool.name)?;
    if !names.insert(tool.name.clone()) {
        let message = format!("Two tools are named `{}`.", tool.name);
        return Err(Problem::new("name", message, "Rename one."));
    }
    check_description("description", &tool.description)?;
    for (name, param) in &tool.params {
        let at = format!("params.{}", clip(name, LONGEST_WORD));
        check_value_name(&at, name)?;
        check_param(&at, param)?;
    }
    for (name, token) in &tool.tokens {
        let at = format!("tokens.{}", clip(name, LONGEST_WORD));
        check_value_name(&at, name)?;
        if tool.params.contains_key(name) {
            return Err(Problem::new(
                at,
                "A parameter has the same name.",
                "Rename one.",
            ));
        }
        check_url(&format!("{at}.from"), &token.from)?;
        check_take(&format!("{at}.take"), &token.take)?;
    }
    check_steps(tool)?;
    check_request(tool)?;
    check_result(&tool.result)?;
    for pointer in tool
        .meter
        .iter()
        .flat_map(|m| [&m.quota, &m.backoff, &m.status])
    {
        check_pointer("meter", pointer)?;
    }
    tool.paging.as_ref().map_or(Ok(()), check_paging)
}

fn check_description(at: &str, text: &str) -> Checked {
    if text.len() <= MAX_DESCRIPTION {
        return Ok(());
    }
    let message = format!("Clients cut a description at {MAX_DESCRIPTION} bytes.");
    Err(Problem::new(at, message, "Shorten it."))
}

pub(super) fn check_value_name(at: &str, name: &str) -> Checked {
    let legal = |c: char| c.is_ascii_alphanumeric() || "_.-".contains(c);
    if RESERVED_PARAMS.contains(&name) {
        let fix =
            format!("Rename it, for example to `site_{name}`; the request keeps its own key.");
        Err(Problem::new(
            at,
            format!("`{name}` is one of wma's own arguments."),
            fix,
        ))
    } else if name.is_empty() || name.len() > MAX_PARAM_NAME || !name.chars().all(legal) {
        let fix = format!("Use up to {MAX_PARAM_NAME} of A-Z, a-z, 0-9, _, . and -.");
        Err(Problem::new(at, "Clients refuse this name.", fix))
    } else {
        Ok(())
    }
}

fn check_param(at: &str, param: &Param) -> Checked {
    check_description(&format!("{at}.description"), &param.description)?;
    let defaults = match (&param.default, param.kind) {
        (Some(Value::Array(items)), ParamType::List) => items.as_slice(),
        (Some(_), ParamType::List) => {
            let (at, message) = (format!("{at}.default"), "A list's default is an array.");
            return Err(Problem::new(at, message, "Put it in square brackets."));
        }
        (default, _) => default.as_slice(),
    };
    for (key, values) in [("default", defaults), ("enum", &param.choices)] {
        if let Some(value) = values.iter().find(|value| !has_type(value, param.kind)) {
            let value = clip(&value.to_string(), LONGEST_WORD);
            let message = format!("{value} is not of type {}.", param.kind.json_type());
            let fix = "Change the value, or the parameter's type.";
            return Err(Problem::new(format!("{at}.{key}"), message, fix));
        }
    }
    param.check_narrowing(&format!("{at}.narrow"))
}

pub(super) fn has_type(value: &Value, kind: ParamType) -> bool {
    match kind {
        ParamType::String | ParamType::List => value.is_string(),
        ParamType::Integer => value.is_i64() || value.is_u64(),
        ParamType::Number => value.is_number(),
        ParamType::Boolean => value.is_boolean(),
        ParamType::Array => value.is_array(),
        ParamType::Object => value.is_object(),
    }
}

pub(super) fn check_take(at: &str, take: &Take) -> Checked {
    match take {
        Take::Attribute { at: selector, .. } | Take::Field(selector) => {
            check_selector(at, selector)
        }
        Take::Json(pointer) => check_pointer(at, pointer),
        Take::Pattern(pattern) => check_pattern(at, pattern),
        Take::Cookie(_) | Take::Header(_) => Ok(()),
    }
}

pub(super) fn check_result(result: &Extraction) -> Checked {
    type Check = fn(&str, &str) -> Checked;
    let data: Check = match result.format {
        Format::Html | Format::Table => check_selector,
        Format::Json | Format::Xml | Format::Events | Format::Csv => check_pointer,
        Format::Text | Format::File => |_, _| Ok(()),
    };
    format::check_format(result)?;
    data("result.at", &result.at)?;
    check_selector(
        "result.script",
        result.script.as_deref().unwrap_or_default(),
    )?;
    check_pointer(
        "result.markup",
        result.markup.as_deref().unwrap_or_default(),
    )?;
    match &result.total {
        Some(Total::Json(at)) => check_pointer("result.total", at)?,
        Some(Total::Text { at, pattern }) => {
            check_selector("result.total", at)?;
            check_pattern("result.total", pattern)?;
        }
        Some(Total::Header(_)) | None => {}
    }
    for (index, selector) in result.without.iter().enumerate() {
        check_selector(&format!("result.without[{index}]"), selector)?;
    }
    reading::check_reading(result)
}

fn check_paging(paging: &Paging) -> Checked {
    if let NextPage::Token(at) | NextPage::LastRow(at) | NextPage::LinkAt(at) = &paging.next {
        check_pointer("paging.next", at)?;
    }
    let first = paging.first.as_ref().map(|first| first.to_string());
    let is_counted =
        first.is_some_and(|first| first.trim_matches('"').parse().is_ok_and(|n: u32| n > 0));
    if paging.next == NextPage::Limit && !is_counted {
        let message = "Paging by `limit` needs the first page's number of rows.";
        return Err(Problem::new(
            "paging.first",
            message,
            "Write one such as 20.",
        ));
    }
    check_pointer("paging.more", paging.more.as_deref().unwrap_or_default())
}

fn check_selector(at: &str, selector: &str) -> Checked {
    // The parser recurses on nested selectors, so their length is limited first.
    let compiles = || selector.len() <= MAX_SELECTOR && scraper::Selector::parse(selector).is_ok();
    if selector.is_empty() || compiles() {
        return Ok(());
    }
    let message = format!("`{}` is not a CSS selector.", clip(selector, LONGEST_WORD));
    Err(Problem::new(
        at,
        message,
        "Write one such as `ul.results > li`.",
    ))
}

fn check_pointer(at: &str, pointer: &str) -> Checked {
    if pointer.is_empty() || pointer.starts_with('/') {
        return Ok(());
    }
    let pointer = clip(pointer, LONGEST_WORD);
    let fix = format!("Write `/{}`.", pointer.replace('.', "/"));
    Err(Problem::new(
        at,
        format!("`{pointer}` is not a JSON pointer."),
        fix,
    ))
}

fn check_pattern(at: &str, pattern: &str) -> Checked {
    let message = match Regex::new(pattern) {
        Ok(regex) if regex.captures_len() > 1 => return Ok(()),
        Ok(_) => "The regular expression has no group.".to_owned(),
        Err(error) => {
            let error = error.to_string();
            let reason = error.rsplit("error: ").next().unwrap_or_default();
            format!("This is not a regular expression: {reason}.")
        }
    };
    let fix = "Write one with the value in parentheses, such as `id=([0-9]+)`.";
    Err(Problem::new(at, message, fix))
}

const MAX_DESCRIPTION: usize = 2048;
const MAX_PARAM_NAME: usize = 64;
const MAX_SELECTOR: usize = 1000;
