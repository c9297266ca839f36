//! Taking a token, or any other single value, from the response that has it.

use std::cell::OnceCell;
use std::sync::OnceLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use scraper::Html;
use serde_json::Value;

use super::{Response, dom, formats, forms, json};
use crate::spec::Take;

/// A response that values are taken from.
pub struct Source<'a> {
    response: &'a Response<'a>,
    text: String,
    json: OnceLock<Option<Value>>,
}

pub fn token(take: &Take, response: &Response<'_>) -> Option<String> {
    let found = json::plain(&Source::new(response, None).value(take)?);
    (!found.is_empty()).then_some(found)
}

impl<'a> Source<'a> {
    pub fn new(response: &'a Response<'a>, charset: Option<&str>) -> Self {
        Self {
            response,
            text: response.text(charset).to_string(),
            json: OnceLock::new(),
        }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// Several values, each `None` where the response does not have it.
    pub fn values<'t>(&self, takes: impl Iterator<Item = &'t Take>) -> Vec<Option<Value>> {
        let page = OnceCell::new();
        takes.map(|take| self.find(take, &page)).collect()
    }

    /// JSON keeps its type.
    pub fn value(&self, take: &Take) -> Option<Value> {
        self.find(take, &OnceCell::new())
    }

    fn find(&self, take: &Take, page: &OnceCell<Option<Html>>) -> Option<Value> {
        let page = || page.get_or_init(|| dom::parse(&self.text).ok()).as_ref();
        Some(match take {
            Take::Attribute { at, name } => {
                let element = page()?.select(&dom::selector(at).ok()?).next()?;
                element.attr(name)?.into()
            }
            Take::Field(at) => forms::control(page()?, at)?.value(),
            Take::Header(name) => self.response.header(&name.to_ascii_lowercase())?.into(),
            Take::Json(pointer) => {
                let json = self.json.get_or_init(|| formats::json(&self.text));
                json.as_ref()?.pointer(pointer)?.clone()
            }
            Take::Pattern(pattern) => {
                let groups = Regex::new(pattern).ok()?.captures(&self.text)?;
                groups.get(1)?.as_str().into()
            }
            Take::Cookie(name) => {
                let lines = self.response.headers.get_all("set-cookie").iter();
                let cookies = lines
                    .filter_map(|line| cookie_store::RawCookie::parse(line.to_str().ok()?).ok());
                let cookie = cookies.rev().find(|cookie| cookie.name() == name)?;
                percent_decode_str(cookie.value())
                    .decode_utf8_lossy()
                    .into()
            }
        })
    }
}
