//! The id of the record that a write made, where its answer gives evidence of one. Pure.

use std::collections::{BTreeSet, HashSet};

use percent_encoding::percent_decode_str;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::{Arguments, response};
use crate::egress::Fetched;
use crate::extract::json::plain;
use crate::extract::notes::FLASH;
use crate::extract::{dom, formats};
use crate::spec::Tool;
use crate::words::{listed, mentions, squeeze, words};

/// A write that was sent.
pub struct Written<'a> {
    pub tool: &'a Tool,
    pub arguments: &'a Arguments,
    pub url: &'a Url,
    /// The page that had its form.
    pub form_page: Option<&'a Fetched>,
}

impl Written<'_> {
    pub fn new_id(&self, answer: &Fetched) -> Option<Value> {
        let is_created = answer.status == 201;
        let edits = self.tool.steps.iter().any(|step| !step.keep.is_empty());
        if !is_created && (edits || self.tool.request.method != "POST") {
            return None;
        }
        let response = response(answer);
        let text = response.text(self.tool.request.charset.as_deref());
        let json = formats::json(&text);
        let in_json = json
            .as_ref()
            .and_then(|json| self.in_json(json, is_created));
        in_json.or_else(|| {
            let location = response.header("location").filter(|_| is_created);
            let id = match location.and_then(|to| answer.url.join(to).ok()) {
                Some(location) => self.id_in(&location).or_else(|| parts(&location).pop()),
                None if json.is_none() => self.in_page(&dom::parse(&text).ok()?, &answer.url),
                None => None,
            };
            id.map(Value::from)
        })
    }

    /// The id of the outermost object that is about what was sent.
    fn in_json(&self, json: &Value, is_created: bool) -> Option<Value> {
        let mut level = vec![json];
        for _ in 0..DEEPEST {
            for members in level.iter().filter_map(|value| value.as_object()) {
                let echoes = members
                    .values()
                    .any(|own| self.texts().any(|text| own == text));
                let says_little = members.len() <= 3 && level.len() == 1;
                let is_envelope = members.contains_key("jsonrpc") || members.contains_key("result");
                let own = OWN_IDS.iter().find_map(|key| members.get(*key));
                // `{"ticket_id": 7}` and `{"ticket_id": 7, "ok": true}` can mean nothing else.
                let mut named = members.iter().filter(|(key, _)| {
                    let words = words(key);
                    words.last().is_some_and(|last| listed("id uuid", last))
                        && !words.iter().any(|word| listed(NOT_RECORDS, word))
                });
                let only = named
                    .next()
                    .filter(|_| says_little && named.next().is_none());
                let id = own.or(only.map(|(_, id)| id));
                let id =
                    id.filter(|id| id.is_number() || id.as_str().is_some_and(|id| !id.is_empty()));
                if let Some(id) = id.filter(|_| !is_envelope) {
                    let is_new = is_created || !self.known().contains(&plain(id));
                    return (is_new && (is_created || echoes || says_little)).then(|| id.clone());
                }
            }
            let inner = level.iter().flat_map(|value| match value {
                Value::Object(members) => members.values().collect(),
                Value::Array(items) if items.len() == 1 => vec![&items[0]],
                _ => Vec::new(),
            });
            level = inner.filter(|v| v.is_object() || v.is_array()).collect();
        }
        None
    }

    /// The page is the record's own, or has a new link to it.
    fn in_page(&self, page: &Html, url: &Url) -> Option<String> {
        let root = page.root_element();
        let mut headings = dom::tagged(root, &["title", "h1", "h2"]);
        let is_own = headings.any(|heading| self.is_in(heading))
            || dom::tagged(root, &["input"])
                .any(|input| self.texts().any(|text| input.attr("value") == Some(text)));
        if let Some(id) = self.id_in(url).filter(|_| is_own) {
            return Some(id);
        }
        // An older record may have the same title, so a row counts only if it was not there before.
        let before = self
            .form_page
            .filter(|before| before.url.path() == url.path());
        let before = before.map(|before| String::from_utf8_lossy(&before.body));
        let ids = dom::tagged(root, &["a"]).filter_map(|link| {
            let to = dom::link(link.attr("href")?, url).filter(|to| to.origin() == url.origin())?;
            let id = self.id_in(&to)?;
            let is_message = |e: &ElementRef<'_>| {
                let marks = ["class", "role"].map(|name| e.attr(name).unwrap_or_default());
                mentions(&marks.join(" "), FLASH) || marks[1] == "status"
            };
            let message = dom::ancestors(link).take(5).find(is_message);
            let row =
                dom::ancestors(link).find(|e| matches!(dom::tag(*e), "tr" | "li" | "article"));
            let is_new = before
                .as_ref()
                .is_some_and(|html| !html.contains(link.attr("href").unwrap_or_default()));
            let around = message.or(Some(row.unwrap_or(link)).filter(|_| is_new))?;
            self.is_in(around).then_some(id)
        });
        let mut ids: BTreeSet<String> = ids.collect();
        ids.pop_first().filter(|_| ids.is_empty())
    }

    /// The one part of an address that looks like an id, and that the write did not have already.
    fn id_in(&self, url: &Url) -> Option<String> {
        let named = url.query_pairs().filter(|(key, _)| {
            let last = words(key).pop().unwrap_or_default();
            OWN_IDS.contains(&last.as_str())
        });
        let mut ids = parts(url);
        ids.retain(|part| part.contains(|c: char| c.is_ascii_digit()));
        ids.extend(named.map(|(_, value)| value.into_owned()));
        let known = self.known();
        ids.retain(|id| !known.contains(id));
        ids.pop().filter(|_| ids.is_empty())
    }

    /// The ids and other values that the write itself had.
    fn known(&self) -> HashSet<String> {
        let urls = self
            .form_page
            .map(|page| &page.url)
            .into_iter()
            .chain([self.url]);
        let in_urls = urls.flat_map(|url| {
            let values = url.query_pairs().map(|(_, value)| value.into_owned());
            parts(url).into_iter().chain(values)
        });
        in_urls.chain(self.arguments.values().map(plain)).collect()
    }

    /// The arguments that are distinct enough to know a record by.
    fn texts(&self) -> impl Iterator<Item = &str> {
        let is_free = |name: &String| {
            let param = self.tool.params.get(name);
            param.is_some_and(|param| param.choices.is_empty() && param.wire.is_empty())
        };
        let given = self.arguments.iter().filter(move |(name, _)| is_free(name));
        let texts = given.filter_map(|(_, value)| value.as_str());
        texts.filter(|text| text.chars().count() > 1 && text.contains(char::is_alphabetic))
    }

    fn is_in(&self, element: ElementRef<'_>) -> bool {
        let shown = squeeze(&element.text().collect::<String>());
        self.texts().any(|text| shown.contains(&squeeze(text)))
    }
}

fn parts(url: &Url) -> Vec<String> {
    let parts = url.path().split('/').filter(|part| !part.is_empty());
    let decoded = parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
    decoded.collect()
}

const OWN_IDS: [&str; 6] = ["id", "_id", "ID", "Id", "uuid", "pk"];
const NOT_RECORDS: &str = "request trace correlation session client mutation job task transaction";
const DEEPEST: usize = 5;
