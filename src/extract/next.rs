//! Finding the next page of a listing.

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::{Next, Response, dom, json};
use crate::spec::{NextPage, Paging, Tool};
use crate::text::words::{mentions, says, words};

/// The parsed body that the rows came from.
pub(super) enum Source {
    Html(Html),
    Json(Value),
}

/// What one answer shows of the page after it.
#[derive(Default)]
pub(super) struct Onward {
    pub next: Option<Next>,
    pub beyond: Option<Next>,
    pub says_more: bool,
}

/// `current` is the paging value that asked for the answer, which has `rows` rows.
pub(super) fn find(
    tool: &Tool,
    source: &Source,
    response: &Response<'_>,
    rows: usize,
    current: Option<&Value>,
) -> Onward {
    let Some(paging) = &tool.paging else {
        return Onward::default();
    };
    let flag = match (source, &paging.more) {
        (Source::Json(body), Some(at)) => body.pointer(at).and_then(Value::as_bool),
        _ => None,
    };
    if flag == Some(false) {
        return Onward::default();
    }
    let current = current.or(paging.first.as_ref());
    let is_new = |next: &Next| !matches!(next, Next::Value(v) if Some(v) == current || v == false);
    let given = given(paging, source, response, current).filter(is_new);
    let says_more = flag == Some(true) || given.is_some();
    let size = match paging.next {
        NextPage::Limit => current.and_then(whole).map(|limit| limit as usize),
        _ => paging.size,
    };
    let is_full = rows >= size.unwrap_or(1).max(1);
    let counted = || counted(tool, paging, source, rows, current).map(Next::Value);
    let (next, beyond) = match (&paging.next, source) {
        _ if says_more => (given.or_else(counted).filter(is_new), None),
        // A page with a pager would have offered the next one. Only its total can say otherwise.
        (NextPage::Page { .. }, Source::Html(_)) if size.is_none() => {
            (None, tool.result.total.as_ref().and_then(|_| counted()))
        }
        _ if is_full => (counted().filter(is_new), None),
        // A longer page from the same start would hold no more.
        (NextPage::Limit, _) => (None, None),
        _ => (None, counted().filter(is_new)),
    };
    Onward {
        next,
        beyond,
        says_more,
    }
}

/// The next page that the answer itself leads to.
fn given(
    paging: &Paging,
    source: &Source,
    response: &Response<'_>,
    current: Option<&Value>,
) -> Option<Next> {
    let (url, position) = (response.url, current.and_then(whole));
    let in_header = || in_header(response.header("link")?, url, "next");
    let value = match (&paging.next, source) {
        (NextPage::Page { start }, Source::Html(page)) => {
            let number = position.unwrap_or(*start).checked_add(1)?;
            offers_page(page, url, number).then(|| spelt(paging, number))?
        }
        (NextPage::Token(at), Source::Json(body)) => json::tidy(body.pointer(at)?)?,
        (NextPage::LinkParam(key), Source::Html(page)) => {
            link_param(page, url, key, position.unwrap_or(0))?.into()
        }
        (NextPage::LinkAt(at), Source::Json(body)) => {
            return dom::link(body.pointer(at)?.as_str()?, url).map(Next::Url);
        }
        (NextPage::Link, Source::Json(_)) => return in_header().map(Next::Url),
        (NextPage::Link, Source::Html(page)) => {
            let marked = || marked_next(page, url).into_iter().next();
            let link = in_header().or_else(marked);
            return link.or_else(|| numbered_next(page, url)).map(Next::Url);
        }
        _ => return None,
    };
    Some(Next::Value(value))
}

/// The paging value that wma can work out, whether or not the site has such a page.
fn counted(
    tool: &Tool,
    paging: &Paging,
    source: &Source,
    rows: usize,
    current: Option<&Value>,
) -> Option<Value> {
    let position = current.and_then(whole);
    let number = match (&paging.next, source) {
        (NextPage::Page { start }, _) => position.unwrap_or(*start).checked_add(1)?,
        (NextPage::Offset, _) => position.unwrap_or(0).checked_add(rows.max(1) as u64)?,
        (NextPage::Limit, _) => position?.checked_mul(2)?,
        (NextPage::LastRow(at), Source::Json(body)) => {
            let last = body.pointer(&tool.result.at)?.as_array()?.last()?;
            return last.pointer(at).cloned();
        }
        _ => return None,
    };
    Some(spelt(paging, number))
}

/// A site that sends its page numbers as text gets them back as text.
pub fn spelt(paging: &Paging, number: u64) -> Value {
    match (&paging.first, &paging.next) {
        (Some(Value::String(_)), _) | (_, NextPage::LinkParam(_)) => number.to_string().into(),
        _ => number.into(),
    }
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

/// In a pager of numbers alone, the link that raises one number of the query by the least.
fn numbered_next(page: &Html, url: &Url) -> Option<Url> {
    let own: Vec<_> = url.query_pairs().collect();
    let later = links(page, url).filter_map(|(link, target)| {
        let is_here = target.origin() == url.origin() && target.path() == url.path();
        let label: u64 = is_here.then(|| dom::text(link))?.parse().ok()?;
        let mut added = target.query_pairs().filter(|pair| !own.contains(pair));
        let (key, value) = added.find(|(_, value)| value.parse::<u64>().is_ok())?;
        let number: u64 = value.parse().ok()?;
        let before = own.iter().find(|(name, _)| *name == key);
        let before = before.map_or(Some(0), |(_, before)| before.parse::<u64>().ok())?;
        let mut kept = own
            .iter()
            .filter(|(name, value)| *name != key && !value.is_empty());
        let keeps_all = kept.all(|pair| target.query_pairs().any(|other| other == *pair));
        let step = number.checked_sub(before).filter(|step| *step > 0)?;
        // A link labelled 50 sets a page's size, and one labelled 2019 chooses a year.
        let follows = match before {
            0 => label == 2,
            _ => step == 1 || label.saturating_sub(1).checked_mul(step) == Some(number),
        };
        (keeps_all && follows).then(|| (number, target.clone()))
    });
    later.min_by_key(|(number, _)| *number).map(|(_, url)| url)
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
        let label = dom::text(link);
        // An arrow may be only an icon.
        let is_icon = label.is_empty()
            && (target.query_pairs()).any(|(key, value)| key.contains("page") && value == number);
        let is_pager = doubt(link).is_some() || label.parse::<u64>().is_ok() || is_icon;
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
            let later =
                links(page, url).filter(|(link, _)| position > 0 || dom::text(*link) != "1");
            let numbers = later.filter_map(|(_, target)| value(target)?.parse::<u64>().ok());
            numbers
                .filter(|number| *number > position)
                .min()
                .map(|number| number.to_string())
        })
}

pub fn whole(value: &Value) -> Option<u64> {
    value.as_u64().or_else(|| value.as_str()?.parse().ok())
}

pub const NEXT_WORDS: &str = "next older weiter nächste ältere suivant suivante suivants suivantes \
    siguiente siguientes próxima próximo seguinte successiva successivo successivi avanti volgende \
    następna dalej nästa neste seuraava další далее следующая следующие дальше вперёд 次へ 次の 下一 \
    もっと見る 加载更多 다음";
