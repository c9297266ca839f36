//! The links that repeat from row to row of a page's lists. Each family names one kind of record.

use indexmap::IndexMap;

use super::call::Call;
use super::route::texts;
use crate::extract::dom;
use crate::model::grammar::kind_of;
use crate::model::page::{Page, lists};
use crate::policy::Audit;
use crate::text::domain::are_one_site;

/// The paths that a page's lists link to, grouped by where in the rows the links are.
pub fn of(page: &Page, audit: &Audit) -> Vec<Vec<Vec<String>>> {
    let mut families: IndexMap<_, Vec<Vec<String>>> = IndexMap::new();
    for (index, list) in page
        .lists
        .iter()
        .filter(|list| list.share > 0.0)
        .enumerate()
        .take(3)
    {
        for row in lists::rows(page, list).into_iter().take(MAX_ROWS) {
            for link in dom::tagged(row, &["a"]).take(12) {
                let url = link
                    .attr("href")
                    .and_then(|href| dom::link(href, &page.base));
                let Some(url) = url.filter(|url| are_one_site(url, &page.url) && !audit.acts(url))
                else {
                    continue;
                };
                let way = std::iter::once(link)
                    .chain(dom::ancestors(link))
                    .take_while(|e| *e != row);
                let position: Vec<String> = way.map(crate::model::page::position_in_row).collect();
                let family = families.entry((index, position)).or_default();
                let parts = texts(&Call::of(&url, encoding_rs::UTF_8));
                family.extend((!family.contains(&parts)).then_some(parts));
            }
        }
    }
    families.into_values().flat_map(of_records).collect()
}

/// The families of records among the paths that one column links to.
pub fn of_records(column: Vec<Vec<String>>) -> Vec<Vec<Vec<String>>> {
    by_kind(column)
        .into_iter()
        .map(|family| without_strays(&family))
        .filter(|family| family.len() > 1 && !is_site_map(family))
        .collect()
}

/// A family without the few links that lead to other parts of the site than the rest do.
fn without_strays(family: &[Vec<String>]) -> Vec<Vec<String>> {
    let mut kept = family.to_vec();
    for at in 0.. {
        let goes_on = |parts: &&Vec<String>| parts.len() > at + 1;
        let count = |part: &String| {
            kept.iter()
                .filter(goes_on)
                .filter(|parts| parts[at] == *part)
                .count()
        };
        let usual = kept
            .iter()
            .filter(goes_on)
            .map(|parts| &parts[at])
            .find(|part| count(part) > 1 && count(part) * 4 >= kept.len() * 3);
        let Some(usual) = usual.cloned() else { break };
        kept.retain(|parts| parts.get(at) == Some(&usual));
    }
    kept
}

/// Whether the paths are nearly all one plain word, as the sections of a site are.
fn is_site_map(family: &[Vec<String>]) -> bool {
    let is_word = |parts: &&Vec<String>| matches!(&parts[..], [only] if only.chars().all(|c| c.is_ascii_lowercase() || c == '_'));
    family.iter().filter(is_word).count() * 5 >= family.len() * 4
}

/// Sets apart the paths that say what they lead to, as `/tag/blue` and `/category/kilns` do.
fn by_kind(family: Vec<Vec<String>>) -> Vec<Vec<Vec<String>>> {
    let mut kinds: IndexMap<Option<String>, Vec<Vec<String>>> = IndexMap::new();
    for parts in family {
        let is_kind = |first: &&String| {
            first.chars().all(|c| c.is_ascii_lowercase()) && kind_of(first).is_some()
        };
        let kind = parts
            .first()
            .filter(is_kind)
            .filter(|_| parts.len() > 1)
            .cloned();
        kinds.entry(kind).or_default().push(parts);
    }
    kinds.into_values().collect()
}

const MAX_ROWS: usize = 100;
