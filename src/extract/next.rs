//! Finding the next page of a listing.

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::{Next, Response, dom, json};
use crate::spec::{NextPage, Paging, Tool};
use crate::words::{mentions, says, words};

/// The parsed body that the rows came from.
pub(super) enum Source {
    Html(Html),
    Json(Value),
}

pub(super) fn find(
    tool: &Tool,
    source: &Source,
    response: &Response<'_>,
    rows: usize,
    current: Option<&Value>,
) -> Option<Next> {
    let paging = tool
        .paging
        .as_ref()
        .filter(|paging| !ended(paging, source, rows))?;
    let position = current.or(paging.first.as_ref()).and_then(whole);
    // A site that sends its page numbers as text gets them back as text.
    let counted = |n: u64| match &paging.first {
        Some(Value::String(_)) => Value::from(n.to_string()),
        _ => Value::from(n),
    };
    let value = match (&paging.next, source) {
        (NextPage::Page { start }, _) => {
            let number = position.unwrap_or(*start).checked_add(1)?;
            let offered = match source {
                Source::Html(page) if paging.size.is_none() => {
                    offers_page(page, response.url, number)
                }
                _ => true,
            };
            offered.then(|| counted(number))?
        }
        (NextPage::Offset, _) => counted(position.unwrap_or(0).checked_add(rows as u64)?),
        (NextPage::Token(at), Source::Json(body)) => json::tidy(body.pointer(at)?)?,
        (NextPage::LastRow(at), Source::Json(body)) => body
            .pointer(&tool.result.at)?
            .as_array()?
            .last()?
            .pointer(at)?
            .clone(),
        (NextPage::LinkParam(key), Source::Html(page)) => {
            link_param(page, response.url, key, position.unwrap_or(0))?.into()
        }
        (NextPage::LinkAt(at), Source::Json(body)) => {
            return dom::link(body.pointer(at)?.as_str()?, response.url).map(Next::Url);
        }
        (NextPage::Link, _) => {
            let header = response
                .header("link")
                .and_then(|h| in_header(h, response.url, "next"));
            let marked = || match source {
                Source::Html(page) => marked_next(page, response.url).into_iter().next(),
                Source::Json(_) => None,
            };
            return header.or_else(marked).map(Next::Url);
        }
        _ => return None,
    };
    (Some(&value) != current && value != false).then_some(Next::Value(value))
}

/// The target of a `Link` header's entry that has this relation.
pub fn in_header(header: &str, base: &Url, relation: &str) -> Option<Url> {
    header.split('<').skip(1).find_map(|entry| {
        let (target, attributes) = entry.split_once('>')?;
        let related = attributes
            .split(';')
            .any(|a| a.trim().starts_with("rel") && mentions(a, relation));
        base.join(target).ok().filter(|_| related)
    })
}

/// The links within the site that say they lead to the next page, the plainest first.
pub fn marked_next(page: &Html, url: &Url) -> Vec<Url> {
    let mut marked: Vec<(u8, Url)> = links(page, url)
        .filter_map(|(link, target)| Some((doubt(link)?, target)))
        .filter(|(_, target)| target.origin() == url.origin() && target != url)
        .collect();
    marked.sort_by_key(|(doubt, _)| *doubt);
    marked.into_iter().map(|(_, target)| target).collect()
}

/// Whether a label says "next page", in words or with an arrow.
pub fn says_next(label: &str) -> bool {
    let words = words(label);
    let worded = words.len() <= 3 && says(label, NEXT_WORDS);
    worded || (!label.is_empty() && label.chars().all(|c| "›»>→❯ ".contains(c)))
}

fn ended(paging: &Paging, source: &Source, rows: usize) -> bool {
    let flag = match (source, &paging.more) {
        (Source::Json(body), Some(at)) => body.pointer(at).and_then(Value::as_bool),
        _ => None,
    };
    rows == 0 || flag.map_or(paging.size.is_some_and(|size| rows < size), |more| !more)
}

fn links<'a>(page: &'a Html, url: &Url) -> impl Iterator<Item = (ElementRef<'a>, Url)> + 'a {
    let base = dom::base(page, url);
    let anchors = dom::tagged(page.root_element(), &["a", "link"]);
    anchors.filter_map(move |link| Some((link, dom::link(link.attr("href")?, &base)?)))
}

/// How doubtful it is that a link leads to the next page. None when nothing says that it does.
fn doubt(link: ElementRef<'_>) -> Option<u8> {
    let names = |element: ElementRef<'_>, attribute: &str| {
        element
            .attr(attribute)
            .is_some_and(|value| mentions(value, "next nextlink nextpage"))
    };
    let label = dom::text(link);
    let item = dom::ancestors(link)
        .next()
        .filter(|item| item.child_elements().count() == 1);
    if names(link, "rel") {
        Some(0)
    } else if ["aria-label", "title"]
        .iter()
        .any(|a| link.attr(a).is_some_and(says_next))
        || names(link, "class")
        || item.is_some_and(|item| names(item, "class"))
    {
        Some(1)
    } else if says_next(&label) {
        // A double arrow often leads to the last page.
        Some(2 + u8::from(label == "»" || label == ">>"))
    } else {
        None
    }
}

fn offers_page(page: &Html, url: &Url, number: u64) -> bool {
    let number = number.to_string();
    links(page, url).any(|(link, target)| {
        let in_query = target.query_pairs().any(|(_, value)| value == number);
        let in_path = target
            .path()
            .split(|c: char| !c.is_ascii_digit())
            .any(|part| part == number);
        let is_pager = doubt(link).is_some() || dom::text(link).parse::<u64>().is_ok();
        let same_list = target.path() == url.path() || target.path().contains("page");
        is_pager && same_list && (in_query || in_path)
    })
}

fn link_param(page: &Html, url: &Url, key: &str, position: u64) -> Option<String> {
    let value = |target: Url| {
        let found = target.query_pairs().find(|(name, _)| name == key);
        found
            .filter(|_| target.path() == url.path())
            .map(|(_, value)| value.into_owned())
    };
    marked_next(page, url)
        .into_iter()
        .find_map(value)
        .or_else(|| {
            let numbers =
                links(page, url).filter_map(|(_, target)| value(target)?.parse::<u64>().ok());
            numbers
                .filter(|number| *number > position)
                .min()
                .map(|number| number.to_string())
        })
}

fn whole(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

pub const NEXT_WORDS: &str = "next older weiter nächste ältere suivant suivante suivants suivantes \
    siguiente siguientes próxima próximo seguinte successiva successivo successivi avanti volgende \
    następna dalej nästa neste seuraava další далее следующая следующие дальше вперёд 次へ 次の 下一 \
    もっと見る 加载更多 다음";
