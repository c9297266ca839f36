//! The id of the record that a write made, where its answer gives evidence of one.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use percent_encoding::percent_decode_str;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::{Arguments, Runtime, response, session};
use crate::egress::{Fetched, Outgoing};
use crate::extract::json::plain;
use crate::extract::notes::FLASH;
use crate::extract::{dom, formats, next};
use crate::policy::{Attempt, Cause, judge};
use crate::spec::Tool;
use crate::store::lint;
use crate::text::words::{listed, mentions, squeeze, words};

/// A write that was sent.
pub struct Written<'a> {
    pub tool: &'a Tool,
    pub arguments: &'a Arguments,
    pub url: &'a Url,
    /// The page that had its form.
    pub form_page: Option<&'a Fetched>,
}

impl Runtime {
    /// A list may put a new row on any page. An older row there may have the same text, so past the
    /// page that was seen before, the list is read to its end.
    pub(super) async fn new_id(&self, written: &Written<'_>, answer: Fetched) -> Option<Value> {
        let mut page = session::redacted(answer);
        let stated = written.stated_id(&page);
        if stated.is_some() || !written.returned_to_list(&page) {
            return stated;
        }
        let mut ids = BTreeSet::new();
        for number in 1..=MOST_PAGES {
            let (found, next) = written.in_list(&page, number);
            ids.extend(found);
            let Some(url) = next.filter(|_| number > 1 || ids.is_empty()) else {
                return only(ids).map(Value::from);
            };
            let (method, body) = ("GET", None);
            let is_read = judge(
                &Attempt {
                    method,
                    url: &url,
                    body,
                },
                Cause::Unknown,
            )
            .reads();
            let request = (is_read && number < MOST_PAGES).then(|| Outgoing::get(url))?;
            let next = tokio::time::timeout(TIME_FOR_A_PAGE, self.send(written.tool, request));
            page = session::redacted(next.await.ok()?.ok().filter(|page| page.status == 200)?);
        }
        None
    }
}

impl Written<'_> {
    fn stated_id(&self, answer: &Fetched) -> Option<Value> {
        let is_created = answer.status == 201;
        if !is_created && !self.may_create() {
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

    /// The page is the record's own, or has a message that links to it.
    fn in_page(&self, page: &Html, url: &Url) -> Option<String> {
        let root = page.root_element();
        let mut headings = dom::tagged(root, &["title", "h1", "h2"]);
        let is_own = headings.any(|heading| self.is_in(heading))
            || dom::tagged(root, &["input"])
                .any(|input| self.texts().any(|text| input.attr("value") == Some(text)));
        if let Some(id) = self.id_in(url).filter(|_| is_own) {
            return Some(id);
        }
        let told = dom::tagged(root, &["a"]).filter(|link| {
            let is_message = |e: &ElementRef<'_>| {
                let marks = ["class", "role"].map(|name| e.attr(name).unwrap_or_default());
                mentions(&marks.join(" "), FLASH) || marks[1] == "status"
            };
            let message = dom::ancestors(*link).take(5).find(is_message);
            message.is_some_and(|message| self.is_in(message))
        });
        only(told.filter_map(|link| self.id_of(link, url)).collect())
    }

    /// Whether the write was made from a list, and led back to it.
    fn returned_to_list(&self, answer: &Fetched) -> bool {
        let is_back = self
            .form_page
            .is_some_and(|page| page.url.path() == answer.url.path());
        is_back && self.may_create() && !lint::edits(self.tool) && self.texts().next().is_some()
    }

    /// The new ids of the rows that have a text which was sent, and the list's next page.
    fn in_list(&self, list: &Fetched, number: usize) -> (BTreeSet<String>, Option<Url>) {
        let Ok(page) = dom::parse(&response(list).text(self.tool.request.charset.as_deref()))
        else {
            return Default::default();
        };
        let (root, url) = (page.root_element(), &list.url);
        let before = self
            .form_page
            .map(|page| String::from_utf8_lossy(&page.body));
        let is_sent = |text: &str| self.texts().any(|sent| squeeze(sent) == squeeze(text));
        let ids = dom::tagged(root, &["a"]).filter_map(|link| {
            let row =
                dom::ancestors(link).find(|e| matches!(dom::tag(*e), "tr" | "li" | "article"))?;
            let mut targets = dom::tagged(row, &["a"]).filter_map(|link| link.attr("href"));
            let id = (row.text().any(is_sent) || targets.any(is_sent))
                .then(|| self.id_of(link, url))??;
            // A row also links to other records, such as its author.
            let is_own = link.text().any(is_sent) || row.html().matches(&id).count() > 2;
            let is_old = before
                .as_ref()?
                .contains(&format!("{}\"", link.attr("href")?));
            (is_own && !is_old).then_some(id)
        });
        let label = (number + 1).to_string();
        let numbered = dom::tagged(root, &["a"]).filter(|link| dom::text(*link) == label);
        let numbered = numbered.filter_map(|link| dom::link(link.attr("href")?, url));
        let mut next = next::marked_next(&page, url).into_iter().chain(numbered);
        let is_same_list =
            |to: &Url| to != url && to.origin() == url.origin() && to.path() == url.path();
        (ids.collect(), next.find(is_same_list))
    }

    fn may_create(&self) -> bool {
        let keeps = self.tool.steps.iter().any(|step| !step.keep.is_empty());
        self.tool.request.method == "POST" && !keeps
    }

    fn id_of(&self, link: ElementRef<'_>, page: &Url) -> Option<String> {
        let to = dom::link(link.attr("href")?, page)?;
        self.id_in(&to).filter(|_| to.origin() == page.origin())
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

fn only(mut ids: BTreeSet<String>) -> Option<String> {
    ids.pop_first().filter(|_| ids.is_empty())
}

fn parts(url: &Url) -> Vec<String> {
    let parts = url.path().split('/').filter(|part| !part.is_empty());
    let decoded = parts.map(|part| percent_decode_str(part).decode_utf8_lossy().into_owned());
    decoded.collect()
}

const OWN_IDS: [&str; 6] = ["id", "_id", "ID", "Id", "uuid", "pk"];
const NOT_RECORDS: &str = "request trace correlation session client mutation job task transaction";
const MOST_PAGES: usize = 5;
const TIME_FOR_A_PAGE: Duration = Duration::from_secs(5);
const DEEPEST: usize = 5;
