//! `site_fetch`: one GET, as data, with an outline of what else its answer offers.

use std::sync::Arc;

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use url::{Position, Url};

use super::reach::Reach;
use super::room::{ORDINARY, fitting};
use super::{Bench, finding, invalid};
use crate::extract::{self, Answer, Data, Extracted, Members, Next, dom, walls};
use crate::infer::authoring::outline::{self, Outline};
use crate::infer::authoring::{Answers, Wish, requests};
use crate::infer::totals::is_round;
use crate::outcome::failure::{Code, Failure};
use crate::outcome::note::{Note, NoteCode};
use crate::policy::is_id;
use crate::replay::{MAX_RESULT, address_of_page, default_fields, size, take};
use crate::spec::{Format, NextPage, Paging, Request, Shape, Tool, literal};
use crate::template::Filled;
use crate::text::wording::{clip, count, list};

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Fetch {
    /// An address, or a path.
    pub url: String,
    /// Keeps only what holds this text.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub find: Option<String>,
    /// A CSS selector or a JSON pointer.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub select: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cursor: Option<String>,
}

/// An address's answer, and what was made of it.
pub(super) struct Looked {
    pub tool: Tool,
    pub page: Extracted,
    pub answer: Arc<Answer>,
    answers: Answers,
}

impl Bench<'_> {
    pub async fn fetch(&self, order: Fetch) -> Result<Value, Failure> {
        let is_continued = order.cursor.is_some();
        let (order, within) = match &order.cursor {
            Some(cursor) => decode(cursor)?,
            None => (order, Vec::new()),
        };
        let url = self.address(&order.url)?;
        let mut reach = self.reach()?;
        let _within = self.keep_within(&reach);
        let looked = self.look(&mut reach, &url, order.select.as_deref()).await;
        let looked = looked.map_err(|failure| self.advised(failure))?;
        let Looked { tool, page, .. } = &looked;
        let wanted = order.find.as_deref().map(str::to_lowercase);
        let wanted = wanted.as_deref().filter(|text| !text.is_empty());
        let data = match (&page.data, wanted) {
            (data, Some(text)) => finding::matching(&tool.result, data, text),
            (data, None) => whole(&looked).unwrap_or_else(|| default_fields(&tool.result, data)),
        };
        let next = page.next.as_ref().and_then(|next| match next {
            Next::Url(next) => Some(next.clone()),
            next => address_of_page(tool, next),
        });
        let next = next.filter(|next| reach.check(next).is_ok() && *next != url);

        let mut result = json!({"status": "ok", "data": null});
        if let Some(total) = page.total {
            result["total"] = total.into();
        }
        let notes = notes(page, &url, next.is_some());
        if !notes.is_empty() {
            result["notes"] = json!(notes);
        }
        if !is_continued {
            let spare = ORDINARY.saturating_sub(size(&data) + size(&result) + MARGIN);
            let facts = self.facts(&looked, &url, next.as_ref(), &data, wanted);
            let offers = outline::of(&looked.answers, &tool.result.at, &|url| {
                reach.check(url).is_ok()
            });
            // Rows that fit beside a short outline are not cut for a long one.
            let room = if spare < LEAST { OUTLINE } else { spare };
            result["outline"] = with_offers(facts, offers, wanted, room);
        }
        let place = |url: &Url, within: &[usize]| {
            let is_home = url.origin() == self.site.spec.entry.origin();
            let from = if is_home {
                Position::BeforePath
            } else {
                Position::BeforeScheme
            };
            let url = url[from..].to_owned();
            encode(
                &Fetch {
                    url,
                    ..order.clone()
                },
                within,
            )
        };
        let most = if is_continued { MAX_RESULT } else { ORDINARY };
        let longest = place(next.as_ref().unwrap_or(&url), &[])
            .len()
            .max(place(&url, &[]).len());
        let room = most.saturating_sub(size(&result) + longest + MARGIN);
        let (part, rest) = part_of(&data, &within, room.max(LEAST));
        result["data"] = part;
        match (rest, next) {
            (Some(rest), _) => {
                result["next_cursor"] = place(&url, &rest).into();
                result["truncated"] = "This page has more. Pass next_cursor as `cursor`.".into();
            }
            (None, Some(next)) => result["next_cursor"] = place(&next, &[]).into(),
            (None, None) => {}
        }
        Ok(result)
    }

    /// Sends one GET, and reads its answer as well as can be.
    pub(super) async fn look(
        &self,
        reach: &mut Reach,
        url: &Url,
        select: Option<&str>,
    ) -> Result<Looked, Failure> {
        reach.check(url)?;
        let bare = getter(url);
        let exactly = Next::Url(url.clone());
        let linked = Tool {
            paging: Some(Paging::by(NextPage::Link)),
            ..bare.clone()
        };
        let asking = Map::new();
        let answer = self
            .runtime
            .unread(self.site, &linked, &asking, Some(&exactly));
        let answer = answer.await?;
        self.learn_links(reach, &answer)?;
        let answers = Answers::of([(&Filled::get(url.clone()), &*answer)]);
        let last = url.path().rsplit('/').find(|part| !part.is_empty());
        let wish = Wish {
            at: select,
            names_a_record: last.is_some_and(is_id),
            ..Wish::default()
        };
        let tool = match answers.read(&bare, wish) {
            Ok(tool) => answers.paged(&tool).unwrap_or(tool),
            Err(reason) => unreadable(bare, &answer, select, &reason)?,
        };
        let first = tool.paging.as_ref().and_then(|_| position(&tool, url));
        let page = extract::read_members(&tool, &answer.response(), first.as_ref(), Members::All)?;
        let page = self.runtime.as_member(self.site, &tool, page).await?;
        Ok(Looked {
            tool,
            page,
            answer,
            answers,
        })
    }

    fn address(&self, text: &str) -> Result<Url, Failure> {
        let url = self.site.spec.entry.join(text.trim()).ok();
        let is_web = |url: &Url| matches!(url.scheme(), "http" | "https");
        let is_bare = |url: &Url| url.username().is_empty() && url.password().is_none();
        let url = url.filter(|url| is_web(url) && is_bare(url) && text.len() <= LONGEST_URL);
        url.ok_or_else(|| {
            invalid(
                "`url` is no web address.",
                "Give a path such as /items?page=2.",
            )
        })
    }

    /// How the answer was read, and where its data is if a script draws it.
    fn facts(
        &self,
        looked: &Looked,
        asked: &Url,
        next: Option<&Url>,
        data: &Value,
        wanted: Option<&str>,
    ) -> Map<String, Value> {
        let (how, rows) = (&looked.tool.result, looked.page.data.rows());
        let mut read = match how.shape {
            Shape::Rows => count(rows.len(), "row"),
            Shape::Record => "a record".to_owned(),
        };
        if let (Some(kept), Some(_)) = (data.as_array(), wanted) {
            read += &format!(", {} with that text", kept.len());
        }
        let mut facts = Map::from_iter([("read".to_owned(), read.into())]);
        let mut add = |key: &str, text: String| {
            facts.extend((!text.is_empty()).then(|| (key.to_owned(), text.into())));
        };
        add("select", how.at.clone());
        let target = |url: &Url| clip(&url[Position::BeforePath..], 200);
        let landed = Some(&looked.answer.url).filter(|url| url.path() != asked.path());
        add("redirected_to", landed.map(target).unwrap_or_default());
        add("next_page", next.map(target).unwrap_or_default());
        let names = rows.iter().take(20).flat_map(Map::keys);
        let names: indexmap::IndexSet<&String> = names.collect();
        let is_whole = wanted.is_none() && whole(looked).is_some();
        let unshown = names.into_iter().filter(|n| !is_whole && !how.returns(n));
        add("more_fields", list(unshown.map(String::as_str), 250));
        if how.format == Format::File {
            add(
                "file",
                "It was not saved. A tool that you draft for it saves it.".to_owned(),
            );
        }
        let is_page = matches!(how.format, Format::Html | Format::Table | Format::Text);
        let is_bare = outline::of(&looked.answers, "", &|_| false).is_drawn_by_script;
        let is_bare = is_bare && (how.shape == Shape::Record || rows.is_empty());
        if is_page && (is_bare || asked.fragment().is_some_and(|route| route.contains('/'))) {
            add("drawn_by_script", self.requests_behind(asked));
        }
        facts
    }

    fn requests_behind(&self, page: &Url) -> String {
        let recordings = self.recordings();
        let templates = requests::templates(&recordings, &self.site.spec.entry);
        let drew = |seen: &&requests::Seen<'_>| {
            seen.exchange().kind == crate::recording::Kind::Script
                && seen.page().is_some_and(|state| state.url == *page)
        };
        let behind = templates.iter().filter_map(|template| {
            let seen = template.seen.iter().find(drew)?;
            Some(format!(
                "{} {} ({})",
                seen.id(),
                template.line,
                seen.shape().ok()?
            ))
        });
        match behind.take(2).collect::<Vec<_>>() {
            known if known.is_empty() => NOT_SEEN.to_owned(),
            known => format!("Its data comes from {}", known.join("; ")),
        }
    }
}

/// An author chooses among an API's members, so all are shown where they fit.
fn whole(Looked { tool, page, .. }: &Looked) -> Option<Value> {
    let all = match &page.data {
        _ if tool.result.format != Format::Json => return None,
        Data::Rows(rows) => json!(rows),
        Data::Record(record) => json!(record),
    };
    (size(&all) <= ORDINARY - LEAST - 2 * MARGIN).then_some(all)
}

/// A tool for one address, which reads its answer as text.
fn getter(url: &Url) -> Tool {
    let pairs = url.query_pairs().map(|(k, v)| (literal(&k), literal(&v)));
    Tool::of(Request {
        query: crate::spec::codec::grouped(pairs),
        ..Request::get(&url.origin().ascii_serialization(), &literal(url.path()))
    })
}

/// The paging value in an address.
fn position(tool: &Tool, url: &Url) -> Option<Value> {
    let mut keys = tool.request.query.iter();
    let (key, _) = keys.find(|(_, value)| **value == crate::spec::placeholder("cursor"))?;
    let (_, value) = url.query_pairs().find(|(own, _)| own == key)?;
    Some(value.into_owned().into())
}

/// A wall is named as one. Anything else that inference has no use for is still text.
fn unreadable(
    mut tool: Tool,
    answer: &Answer,
    select: Option<&str>,
    reason: &str,
) -> Result<Tool, Failure> {
    let response = answer.response();
    let text = response.text(None);
    let is_page = response
        .header("content-type")
        .is_some_and(|k| k.contains("html"));
    let page = is_page.then(|| dom::parse(&text)).transpose()?;
    if let Some(wall) = page
        .as_ref()
        .and_then(|page| walls::in_page(page, &answer.url))
    {
        return Err(wall);
    }
    if select.is_some() {
        let message = format!("Nothing was selected: {reason}.");
        return Err(invalid(
            message,
            "Fetch it without `select`, and see its outline.",
        ));
    }
    if let Some(error) = extract::formats::json(&text)
        .as_ref()
        .and_then(walls::reported)
    {
        return Err(walls::failure(Code::SiteError, error));
    }
    tool.result.format = match (is_page, std::str::from_utf8(&answer.body)) {
        (true, _) => Format::Html,
        (_, Ok(_)) => Format::Text,
        _ => Format::File,
    };
    Ok(tool)
}

fn notes(page: &Extracted, url: &Url, goes_on: bool) -> Vec<Note> {
    let rows = page.data.rows().len();
    let is_listing = matches!(page.data, Data::Rows(_)) && !goes_on;
    let doubt = match page.total {
        Some(total) if total > rows as u64 && url.query().is_none() => Some(format!(
            "The site counts {total} rows, and offers no next page."
        )),
        None if page.beyond.is_some() && rows >= 10 && is_round(rows) => {
            Some("More rows may follow. A drafted tool finds out.".to_owned())
        }
        _ => None,
    };
    let doubt = doubt.filter(|_| is_listing);
    let doubt = doubt.map(|message| Note::new(NoteCode::Partial, message));
    page.notes.iter().cloned().chain(doubt).collect()
}

/// Each kind of offer gets its share of the room, and the links what is left.
fn with_offers(
    mut outline: Map<String, Value>,
    offers: Outline,
    wanted: Option<&str>,
    room: usize,
) -> Value {
    if !offers.title.is_empty() {
        outline.shift_insert(0, "title".to_owned(), offers.title.into());
    }
    let kinds = [
        ("other_lists", offers.lists, 4),
        ("beside", offers.beside, 3),
        ("forms", offers.forms, 2),
        ("links", offers.links, 1),
    ];
    for (key, mut lines, share) in kinds {
        lines.retain(|line| wanted.is_none_or(|text| line.to_lowercase().contains(text)));
        let left = room.saturating_sub(size(&outline) + key.len() + MORE.len() + 12);
        let (mut lines, rest) = fitting(lines, left / share);
        lines.extend((rest > 0).then(|| format!("{rest} {MORE}")));
        outline.extend((!lines.is_empty()).then(|| (key.to_owned(), lines.into())));
    }
    outline.into()
}

/// As much as fits from a place on, and the place after it. A row is cut only if it is the first.
fn part_of(data: &Value, from: &[usize], room: usize) -> (Value, Option<Vec<usize>>) {
    let Some(mut part) = take(data, from, room) else {
        return (
            if data.is_array() {
                json!([])
            } else {
                json!({})
            },
            None,
        );
    };
    if let (Some(rows), Some(rest)) = (part.value.as_array_mut(), &mut part.rest)
        && rows.len() > 1
        && rest.len() > 1
    {
        rows.pop();
        rest.truncate(1);
    }
    (part.value, part.rest)
}

fn encode(order: &Fetch, within: &[usize]) -> String {
    let place = json!([order.url, order.select, order.find, within]);
    BASE64_URL_SAFE_NO_PAD.encode(place.to_string())
}

/// What a cursor holds is checked as any address is.
fn decode(cursor: &str) -> Result<(Fetch, Vec<usize>), Failure> {
    let json = BASE64_URL_SAFE_NO_PAD
        .decode(cursor.trim())
        .unwrap_or_default();
    let (url, select, find, within) = serde_json::from_slice(&json).map_err(|_| {
        invalid(
            "`cursor` is not one that a fetch gave.",
            "Pass next_cursor unchanged, or leave it out.",
        )
    })?;
    let order = Fetch {
        url,
        select,
        find,
        cursor: None,
    };
    Ok((order, within))
}

const OUTLINE: usize = 1_500;
/// For the keys and the sentence that come with a cursor.
const MARGIN: usize = 110;
const LEAST: usize = 600;
const LONGEST_URL: usize = 2_000;
const MORE: &str = "more; `find` narrows them";
const NOT_SEEN: &str =
    "No request behind it is known. Open it in the browser, then see site_requests.";
