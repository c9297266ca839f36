//! How a listing continues.

mod answers;
mod size;

use serde_json::Value;

use super::Evidence;
use super::call::{Call, Part, Place};
use super::endpoint::{self, Endpoint};
use super::inputs::is_blank;
use super::offered::{self, How};
use super::reading::Reading;
use super::sample::Source;
use crate::extract::json::plain;
use crate::extract::next;
use crate::model::page::offers::ControlKind;
use crate::model::routes::split_ending;
use crate::spec::{Extraction, NextPage, Paging, Shape};
use crate::text::words::{listed, words};
pub use answers::outside_rows;
use answers::{by_answer, by_echo, members};
pub use size::settle as settle_size;

pub struct Pager {
    pub paging: Paging,
    /// Where the paging value goes, unless a whole URL is followed.
    pub place: Option<Place>,
}

/// `counts` has the number of rows in each sample.
pub fn find(
    endpoint: &Endpoint<'_>,
    result: &Extraction,
    counts: &[usize],
    evidence: &Evidence<'_>,
) -> Option<Pager> {
    let full = counts.iter().copied().max().filter(|count| *count > 1);
    let (next, place, size) = by_next_link(endpoint, evidence)
        .or_else(|| by_offer(endpoint, evidence, full))
        .or_else(|| by_echo(endpoint, result, full))
        .or_else(|| by_name(endpoint, full))
        .or_else(|| by_answer(endpoint, result))?;
    let sent = |place: &Place| {
        endpoint
            .samples
            .iter()
            .map(|sample| sample.call.slots.get(place))
            .collect::<Option<Vec<_>>>()
    };
    // Where every request has a paging value, the first page needs one too.
    let first = place.as_ref().and_then(sent).and_then(|values| {
        let start = match next {
            NextPage::Page { start } => start,
            NextPage::Offset => 0,
            _ => {
                return values
                    .into_iter()
                    .find(|value| is_blank(value) || *value == "*")
                    .filter(|v| !v.is_null())
                    .cloned();
            }
        };
        Some(if values[0].is_string() {
            start.to_string().into()
        } else {
            start.into()
        })
    });
    let sent_once = place.as_ref().is_none_or(|place| {
        endpoint
            .samples
            .iter()
            .all(|s| s.call.slots.get(place).is_none_or(is_blank))
    });
    let slots = endpoint
        .samples
        .iter()
        .flat_map(|sample| &sample.call.slots);
    let limits = slots.filter(|(place, _)| is_size_name(place.name()));
    let limits: Vec<usize> = limits
        .filter_map(|(_, value)| plain(value).parse().ok())
        .collect();
    // A size that only some requests asked for is not the size of the others' pages.
    let follows_links = matches!(
        next,
        NextPage::Link | NextPage::LinkParam(_) | NextPage::LinkAt(_)
    );
    let limit = limits
        .first()
        .copied()
        .filter(|_| limits.len() >= endpoint.samples.len() && !follows_links);
    // A site may cap the limit that it is sent, which a later page of fewer rows gives away.
    let size = size.or(limit
        .filter(|limit| counts.len() < 2 || full.is_none_or(|full| full == *limit || sent_once)));
    let more = members(endpoint, result)
        .find(|(at, value)| value.is_boolean() && named(at, MORE_NAMES))
        .map(|(at, _)| at);
    Some(Pager {
        paging: Paging {
            next,
            first,
            more,
            size,
        },
        place,
    })
}

/// Whether a slot says where a page begins, by its name and by what was sent there.
pub fn is_position(place: &Place, sent: &[Option<&Value>]) -> bool {
    let mut values = sent.iter().flatten().peekable();
    let is_counted = named(place.name(), PAGE_NAMES) || named(place.name(), OFFSET_NAMES);
    values.peek().is_some()
        && (named(place.name(), TOKEN_NAMES)
            || (is_counted && values.all(|value| plain(value).parse::<u64>().is_ok())))
}

/// Whether a path ends as `/page/7/` or `/page-7.html` does.
pub fn is_numbered_page(url: &url::Url) -> bool {
    let path = split_ending(
        url.path()
            .trim_end_matches("index.html")
            .trim_end_matches('/'),
    )
    .0;
    let before = path.trim_end_matches(|c: char| c.is_ascii_digit());
    let word = before
        .trim_end_matches(['/', '-', '_'])
        .rsplit('/')
        .next()
        .unwrap_or_default();
    // `/p/7` is a product.
    before.len() < path.len() && word.len() > 2 && named(word, PAGE_NAMES)
}

/// The way of paging that a parameter's name suggests.
pub fn way_named(name: &str) -> Option<NextPage> {
    let page = named(name, PAGE_NAMES).then_some(NextPage::Page { start: 1 });
    page.or(named(name, OFFSET_NAMES).then_some(NextPage::Offset))
}

pub fn is_size_name(name: &str) -> bool {
    named(name, super::slot::SIZE_NAMES)
}

/// A list of pages may outgrow the one page that the capture saw, and then offers a link.
pub fn open_ended(reading: &Reading<'_>) -> Option<Paging> {
    let is_page =
        reading.endpoint.samples[0].source == Source::Document && reading.pages().next().is_some();
    let has_other_next = reading
        .pages()
        .any(|page| !next::marked_next(&page.dom, &page.url).is_empty());
    let is_listing = reading.endpoint.key.method == "GET" && reading.result.shape == Shape::Rows;
    (is_page && is_listing && !has_other_next).then(|| Paging::by(NextPage::Link))
}

type Found = (NextPage, Option<Place>, Option<usize>);

/// A link that says that it leads to the next page.
fn by_next_link(endpoint: &Endpoint<'_>, evidence: &Evidence<'_>) -> Option<Found> {
    endpoint.samples.iter().find_map(|sample| {
        if sample
            .link_header
            .is_some_and(|header| next::in_header(header, &sample.url, "next").is_some())
        {
            let place =
                sample.call.slots.keys().find(|place| {
                    named(place.name(), PAGE_NAMES) || named(place.name(), TOKEN_NAMES)
                });
            return place.is_none().then_some((NextPage::Link, None, None));
        }
        let page = sample.page()?;
        next::marked_next(&page.dom, &page.url)
            .iter()
            .find_map(|url| {
                let call = Call::of(url, evidence.charset);
                if !endpoint.accepts(&endpoint::Key::of(&call, &evidence.router), &call) {
                    let stem = page
                        .url
                        .path()
                        .trim_end_matches(|c: char| c.is_ascii_digit() || c == '/');
                    // Manuals mark their next chapter as "next" too.
                    let is_numbered = |rest: &str| {
                        rest.contains(|c: char| c.is_ascii_digit())
                            && words(rest).iter().all(|word| {
                                named(
                                    word.trim_end_matches(|c: char| c.is_ascii_digit()),
                                    PAGE_NAMES,
                                ) || word.parse::<u64>().is_ok()
                                    || word == "html"
                            })
                    };
                    let stem = stem
                        .trim_end_matches("index.html")
                        .trim_end_matches("/page");
                    let folder = &page.url.path()[..page.url.path().rfind('/')?];
                    let goes_on = url.path().strip_prefix(stem).is_some_and(is_numbered)
                        || url.path().starts_with(folder) && is_numbered_page(url);
                    return (goes_on && url.path() != page.url.path()).then_some((
                        NextPage::Link,
                        None,
                        None,
                    ));
                }
                let changed = call.slots.iter().filter(|(place, value)| {
                    !is_blank(value) && sample.call.slots.get(*place) != Some(value)
                });
                let changed: Vec<&Place> = changed.map(|(place, _)| place).collect();
                let likely = changed.iter().find(|place| {
                    [PAGE_NAMES, OFFSET_NAMES, TOKEN_NAMES]
                        .iter()
                        .any(|names| named(place.name(), names))
                });
                match (likely, &changed[..]) {
                    (Some(place), _) | (None, [place]) => Some((
                        NextPage::LinkParam(place.name().to_owned()),
                        Some((*place).clone()),
                        None,
                    )),
                    _ => Some((NextPage::Link, None, None)),
                }
            })
    })
}

/// Links labelled with page numbers, an icon that leads to the second page, or a button that asks for more.
fn by_offer(
    endpoint: &Endpoint<'_>,
    evidence: &Evidence<'_>,
    full: Option<usize>,
) -> Option<Found> {
    let is_added = |place: &Place| {
        place.part == Part::Query && !endpoint.samples[0].call.slots.contains_key(place)
    };
    offered::to_endpoint(&evidence.offers, endpoint).find_map(|offer| match &offer.how {
        How::Link { label } if label == "2" => {
            offer.call.slots.iter().find_map(|(place, value)| {
                let next = match plain(value).parse::<u64>().ok()? {
                    number @ (1 | 2) if named(place.name(), PAGE_NAMES) => {
                        NextPage::Page { start: number - 1 }
                    }
                    number
                        if Some(number as usize) == full || named(place.name(), OFFSET_NAMES) =>
                    {
                        NextPage::LinkParam(place.name().to_owned())
                    }
                    // The proof drops it if it only filters the first page's rows.
                    2 if full.is_some_and(super::totals::is_round) && is_added(place) => {
                        NextPage::Page { start: 1 }
                    }
                    _ => return None,
                };
                Some((next, Some(place.clone()), None))
            })
        }
        How::Link { label } if label.is_empty() => {
            let mut slots = offer.call.slots.iter();
            let (place, _) = slots.find(|(place, value)| {
                plain(value) == "2" && named(place.name(), PAGE_NAMES) && is_added(place)
            })?;
            Some((NextPage::Page { start: 1 }, Some(place.clone()), None))
        }
        How::Link { .. } => None,
        How::Form(form) => form
            .controls
            .iter()
            .filter(|control| control.kind == ControlKind::Button)
            .find_map(|button| {
                // A button can carry its offset in its name, as in `first[20]`.
                let stem = button.name.strip_suffix(&format!("[{}]", full?))?;
                Some((
                    NextPage::Offset,
                    Some(Place::named(
                        Part::Query,
                        &format!("{stem}[{{{{cursor}}}}]"),
                    )),
                    full,
                ))
            }),
    })
}

/// A number that is called a page or an offset.
fn by_name(endpoint: &Endpoint<'_>, full: Option<usize>) -> Option<Found> {
    let slots = || {
        endpoint
            .samples
            .iter()
            .flat_map(|sample| &sample.call.slots)
    };
    slots().find_map(|(place, _)| {
        let numbers = slots()
            .filter(|(other, value)| *other == place && !is_blank(value))
            .map(|(_, value)| plain(value).parse::<u64>().ok());
        let numbers: Vec<u64> = numbers.collect::<Option<_>>()?;
        let (least, most) = (*numbers.iter().min()?, *numbers.iter().max()?);
        let always = numbers.len() == endpoint.samples.len();
        let next = match () {
            () if named(place.name(), PAGE_NAMES) => NextPage::Page {
                start: if is_second(endpoint, place) {
                    0
                } else {
                    least.min(1)
                },
            },
            () if named(place.name(), OFFSET_NAMES) && most < 1_000_000 => NextPage::Offset,
            () => return None,
        };
        // Only a second page shows that the first one was full.
        let limits: Vec<&Value> = slots()
            .filter(|(place, _)| is_size_name(place.name()))
            .map(|(_, value)| value)
            .collect();
        let limit = limits
            .first()
            .filter(|_| limits.len() >= endpoint.samples.len())
            .and_then(|value| plain(value).parse().ok());
        let size = limit.or(full.filter(|_| most > least || !always));
        Some((next, Some(place.clone()), size))
    })
}

/// Whether page 1 gave another answer than the same request did with no page number.
fn is_second(endpoint: &Endpoint<'_>, place: &Place) -> bool {
    let numbered = endpoint.samples.iter().filter(|sample| {
        sample
            .call
            .slots
            .get(place)
            .is_some_and(|page| plain(page) == "1")
    });
    numbered.into_iter().any(|one| {
        let mut rest = one.call.slots.clone();
        rest.shift_remove(place);
        endpoint
            .samples
            .iter()
            .any(|other| other.call.slots == rest && other.json() != one.json())
    })
}

/// Whether a name, or the last key of a pointer, is in a list.
fn named(name: &str, list: &str) -> bool {
    listed(
        list,
        &words(name.rsplit('/').next().unwrap_or_default()).concat(),
    )
}

const PAGE_NAMES: &str =
    "page p pg paged pagenum pageno pagenumber pageindex currentpage seite pagina";
const OFFSET_NAMES: &str = "offset start skip from startat startindex pageoffset";
const TOKEN_NAMES: &str = "cursor after before next pagetoken nexttoken continuation continue \
    startingafter maxid sinceid marker pagecursor pageafter";
pub const MORE_NAMES: &str = "hasmore hasnextpage hasnext more moreresults";
