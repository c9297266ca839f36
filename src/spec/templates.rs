//! Every string of a tool that may hold placeholders.

use serde_json::{Map, Value};

use super::{Body, PageStep, Request, Tool, Via};
use crate::text::wording::{LONGEST_WORD, clip};

impl Tool {
    /// Those of its own request and page steps, each with its JSON path.
    pub fn templates(&self) -> Vec<(String, &str)> {
        let mut found = self.request.templates();
        if let Via::Page { steps } = &self.via {
            for (index, step) in steps.iter().enumerate() {
                if let PageStep::Type { text, .. } | PageStep::Choose { option: text, .. } = step {
                    found.push((format!("via.page.steps[{index}]"), text));
                }
            }
        }
        found
    }
}

impl Request {
    /// Keys as well as values, each with its JSON path.
    pub fn templates(&self) -> Vec<(String, &str)> {
        let mut found = vec![("request.path".to_owned(), self.path.as_str())];
        found.extend(
            self.fragment
                .as_deref()
                .map(|text| ("request.fragment".to_owned(), text)),
        );
        for (name, text) in &self.headers {
            found.push((format!("request.headers.{name}"), text));
        }
        in_members("request.query", &self.query, &mut found);
        in_members("request.encoded", &self.encoded, &mut found);
        if let Some(page) = &self.form_page {
            found.push(("request.form_page.path".to_owned(), &page.path));
            in_members("request.form_page.query", &page.query, &mut found);
        }
        match &self.body {
            Some(Body::Json(value)) => in_value("request.body.json", value, &mut found),
            Some(Body::Form(members)) => in_members("request.body.form", members, &mut found),
            Some(Body::Multipart(members)) => {
                in_members("request.body.multipart", members, &mut found)
            }
            Some(Body::Text(text)) => found.push(("request.body.text".to_owned(), text)),
            None => {}
        }
        found
    }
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
