//! Searching for nonsense. Where that still gives rows, its answer is compared with answers that
//! have hits, to learn how the site says that nothing matches.

use std::sync::LazyLock;

use regex::Regex;
use scraper::{ElementRef, Html};
use serde_json::Value;

use super::unread::Unread;
use super::{Halt, Run};
use crate::compile::compare;
use crate::extract::json::plain;
use crate::extract::{Data, dom};
use crate::infer::{Arguments, Role};
use crate::model::page::{css, is_furniture};
use crate::outcome::failure::Code;
use crate::spec::{Marker, Shape, Tool, Via};
use crate::text::pointer::child;

impl Run<'_> {
    pub(super) async fn no_hits(&mut self) -> Result<(), Halt> {
        let tool = &self.draft.tool;
        let is_listing = tool.result.shape == Shape::Rows && !matches!(tool.via, Via::Page { .. });
        let searches = tool
            .params
            .keys()
            .filter(|name| is_listing && self.draft.roles[*name] == Role::Search);
        let with_hits = searches
            .map(|name| (name.clone(), self.calls_with_hits(name)))
            .find(|(_, calls)| !calls.is_empty());
        let Some((name, calls)) = with_hits else {
            return Ok(());
        };
        let asking = |word: &str| {
            let mut call = calls[0].0.clone();
            call.insert(name.clone(), word.into());
            call
        };
        let Ok(none) = self.unread(&asking(NONSENSE[0])).await? else {
            return Ok(());
        };
        self.keep_only_hit_from(&none);
        let (tool, shown) = (self.draft.tool.clone(), none.read(&self.draft.tool));
        let (others, is_walled) = match &shown {
            Ok(data) if !data.rows().is_empty() => (data.rows().len(), false),
            Err(failure) if failure.code == Code::NotFound => (usize::MAX, false),
            Err(failure) if failure.code == Code::LoginRequired => (usize::MAX, true),
            _ => return Ok(()),
        };

        // A search with few hits, and no search at all, may look more like it than the others do.
        let mut wanted: Vec<Arguments> =
            calls.iter().take(2).map(|(call, _)| call.clone()).collect();
        let narrow = longest_value(&calls[0].1, &plain(&calls[0].0[&name])).map(asking);
        wanted.extend(narrow.clone());
        let unsearched = self
            .answers
            .iter()
            .find(|(call, _)| !call.contains_key(&name));
        wanted.extend(unsearched.map(|(call, _)| call.clone()));
        let mut hits: Vec<(Unread, usize)> = Vec::new();
        for call in wanted {
            let Ok(answer) = self.unread(&call).await? else {
                continue;
            };
            let is_real = |data: &Data| {
                call.get(&name)
                    .is_none_or(|word| compare::mentions(data, &plain(word)))
            };
            if let Some(data) = answer.read(&tool).ok().filter(is_real) {
                hits.push((answer, data.rows().len()));
            }
        }
        let Ok(again) = self.unread(&asking(NONSENSE[1])).await? else {
            return Ok(());
        };
        let has_short = hits.iter().any(|(_, rows)| *rows <= others);
        let hits: Vec<&Unread> = hits.iter().map(|(answer, _)| answer).collect();
        let marker = match none.page(&tool) {
            _ if hits.is_empty() => None,
            Some(page) => in_pages(&tool, &page, &again, &hits, is_walled),
            None => in_json(&tool, &none, &again, &hits, has_short),
        };
        if marker.is_some() {
            let tool = &mut self.draft.tool;
            tool.result.no_results = marker;
            tool.evidence.push(
                "no_results is what two searches for nonsense showed, and none with hits"
                    .to_owned(),
            );
            let is_miss = |(call, data): &(Arguments, Data)| {
                shown.as_ref() == Ok(data)
                    && call
                        .get(&name)
                        .is_some_and(|word| !compare::mentions(data, &plain(word)))
            };
            let later = self.answers.split_off(1);
            self.answers
                .extend(later.into_iter().filter(|answer| !is_miss(answer)));
        }
        Ok(())
    }

    /// The searches whose rows had their word, those with the fewest rows first.
    fn calls_with_hits(&self, name: &str) -> Vec<(Arguments, Data)> {
        let params = &self.draft.tool.params;
        let has_hits = |(call, data): &&(Arguments, Data)| {
            let word = call
                .get(name)
                .and_then(Value::as_str)
                .filter(|word| !word.is_empty());
            call.keys().all(|own| params.contains_key(own))
                && word.is_some_and(|word| compare::mentions(data, word))
        };
        let mut calls: Vec<_> = self.answers.iter().filter(has_hits).cloned().collect();
        calls.sort_by_key(|(_, data)| data.rows().len());
        calls
    }

    /// Takes from `only_hit` whatever would make a hit of the answer to nonsense.
    fn keep_only_hit_from(&mut self, none: &Unread) {
        let page = none.page(&self.draft.tool);
        let only_hit = &mut self.draft.tool.result.only_hit;
        if let Some((hit, page)) = only_hit.as_mut().zip(page) {
            hit.found.take_if(|found| found.is_in_page(&page));
            if hit.is_at(&none.0.url) {
                hit.address = None;
            }
        }
        only_hit.take_if(|hit| hit.address.is_none() && hit.found.is_none());
    }
}

/// The first words before the rows, or else the element round them, that only nonsense is given.
fn in_pages(
    tool: &Tool,
    page: &Html,
    again: &Unread,
    hits: &[&Unread],
    is_walled: bool,
) -> Option<Marker> {
    let (again, hits) = (
        again.page(tool)?,
        Vec::from_iter(hits.iter().filter_map(|hit| hit.page(tool))),
    );
    // A login form is no wall if pages with hits have it too.
    let has_login = |page: &Html| !css::select(page, "input[type=password]").is_empty();
    if is_walled && !hits.iter().all(has_login) {
        return None;
    }
    let first_row = css::select(page, &tool.result.at).into_iter().next();
    let body = dom::tagged(page.root_element(), &["body"]).next()?;
    let before = body
        .descendent_elements()
        .take_while(|e| Some(*e) != first_row);
    let is_sentence = |e: &ElementRef<'_>| {
        e.children()
            .filter_map(|node| node.value().as_text())
            .any(|text| text.contains(char::is_alphabetic))
            && !is_furniture(*e)
            && !dom::ancestors(*e).any(is_furniture)
    };
    let said = before.filter(is_sentence).take(MOST_TRIED).filter_map(|e| {
        let text = Some(lasting_words(&dom::text(e))?);
        Some(Marker {
            at: css::lasting_signature(e),
            text,
        })
    });
    let holders = first_row
        .into_iter()
        .flat_map(|row| std::iter::once(row).chain(dom::ancestors(row)));
    let holders = holders.map(css::step).filter(|at| at.contains(['.', '#']));
    let mut markers = said.chain(holders.map(|at| Marker { at, text: None }));
    markers
        .find(|marker| marker.is_in_page(&again) && !hits.iter().any(|hit| marker.is_in_page(hit)))
}

/// A count of 0, or else a text or a flag, that only nonsense is given. A flag may only say that
/// this is the last page, so it counts only when an answer with hits was as short.
fn in_json(
    tool: &Tool,
    none: &Unread,
    again: &Unread,
    hits: &[&Unread],
    has_short: bool,
) -> Option<Marker> {
    let (none, again) = (none.json(tool)?, again.json(tool)?);
    let hits: Vec<Value> = hits.iter().filter_map(|hit| hit.json(tool)).collect();
    let mut leaves = Vec::new();
    gather(&none, String::new(), &tool.result.at, &mut leaves);
    leaves.sort_by_key(|(_, value)| (!value.is_number(), !value.is_string()));
    let markers = leaves.into_iter().filter_map(|(at, value)| {
        let counts = |hit: &Value| hit.pointer(&at).and_then(Value::as_u64) > Some(0);
        let text = match value {
            Value::Number(_) if *value == 0 && has_short && hits.iter().all(counts) => plain(value),
            Value::String(text) => lasting_words(text)?,
            Value::Bool(_) if has_short => plain(value),
            _ => return None,
        };
        Some(Marker {
            at,
            text: Some(text),
        })
    });
    markers
        .take(MOST_TRIED)
        .find(|marker| marker.is_in_json(&again) && !hits.iter().any(|hit| marker.is_in_json(hit)))
}

/// The values in objects, outside the rows.
fn gather<'a>(value: &'a Value, at: String, rows: &str, leaves: &mut Vec<(String, &'a Value)>) {
    match value {
        _ if at == rows => {}
        Value::Object(members) => {
            for (key, member) in members {
                gather(member, child(&at, key), rows, leaves);
            }
        }
        Value::Array(items) if rows.starts_with(&format!("{at}/0/")) && !items.is_empty() => {
            gather(&items[0], child(&at, "0"), rows, leaves);
        }
        other => leaves.push((at, other)),
    }
}

/// The longest stretch of a text that has neither the word that was searched for nor a count.
fn lasting_words(text: &str) -> Option<String> {
    let echo = text.to_ascii_lowercase().find(NONSENSE[0]);
    let sides = echo.map_or([text, ""], |at| {
        [&text[..at], &text[at + NONSENSE[0].len()..]]
    });
    let stretches = sides.into_iter().flat_map(|side| COUNT.split(side));
    let trimmed = stretches.map(|stretch| stretch.trim_matches(|c: char| !c.is_alphanumeric()));
    let longest = trimmed
        .filter(|s| s.contains(char::is_alphabetic) && !s.contains(['/', '=']))
        .max_by_key(|s| s.len())?;
    match longest
        .char_indices()
        .rfind(|(at, c)| *at <= LONGEST_MARKER && !c.is_ascii_alphanumeric())
    {
        Some((end, _)) if longest.len() > LONGEST_MARKER => Some(longest[..end].to_owned()),
        _ => Some(longest.to_owned()),
    }
}

/// A whole title that has the word, and so finds fewer rows than the word does.
fn longest_value<'a>(data: &'a Data, word: &str) -> Option<&'a str> {
    let texts = data
        .rows()
        .iter()
        .flat_map(|row| row.values())
        .filter_map(Value::as_str);
    let is_title = |text: &&str| {
        text.len() <= LONGEST_MARKER
            && !text.starts_with("http")
            && text.to_lowercase().contains(&word.to_lowercase())
    };
    texts.filter(is_title).max_by_key(|text| text.len())
}

/// Any number but 0.
static COUNT: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("[0-9.,]*[1-9][0-9.,]*").expect("a valid pattern"));
const NONSENSE: [&str; 2] = ["wmanosuchword", "qzjxvkwpfh"];
const MOST_TRIED: usize = 200;
const LONGEST_MARKER: usize = 80;
