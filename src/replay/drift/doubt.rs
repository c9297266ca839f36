//! Which answers to an agent's call are worth a second look.

use scraper::{ElementRef, Html};
use serde::Serialize;

use super::probe::Answer;
use super::{expected, fresh};
use crate::extract::json::plain;
use crate::extract::{Row, dom, formats, json};
use crate::outcome::failure::Code;
use crate::replay::Arguments;
use crate::spec::{Extraction, Format, Tool};
use crate::text::words::{says, words};

pub struct Called<'a> {
    pub arguments: &'a Arguments,
    pub is_first_page: bool,
    /// The page has the same rows as the one before it.
    pub repeats: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
pub enum Doubt {
    /// No rows or no record, from a tool that had them.
    NoData,
    Fields,
    /// Most rows lack the words that were searched for.
    Search,
    /// A full page came twice.
    Paging,
}

pub fn of(tool: &Tool, called: &Called<'_>, answer: &Answer) -> Option<Doubt> {
    let proof = &tool.proof;
    let had_data = called.is_first_page && !(proof.calls.is_empty() && proof.fields.is_empty());
    let rows: Vec<&Row> = match answer {
        Ok(page) => page.data.rows().iter().take(JUDGED_ROWS).collect(),
        Err(failure) if failure.code == Code::NotFound => Vec::new(),
        Err(failure) if failure.code == Code::SiteError && failure.status < Some(500) => Vec::new(),
        Err(_) => return None,
    };
    let length = answer.as_ref().map_or(0, |page| page.data.rows().len());
    if rows.is_empty() {
        had_data.then_some(Doubt::NoData)
    } else if called.repeats {
        let is_full = proof.paged.as_ref()?.rows == length;
        is_full.then_some(Doubt::Paging)
    } else if !expected::differences(tool, &rows).is_empty() {
        Some(Doubt::Fields)
    } else {
        let wanted = words(&plain(called.arguments.get(fresh::search_param(tool)?)?));
        let holds = |row: &&&Row| {
            let mut texts = row.values().map(|value| plain(value).to_lowercase());
            texts.any(|text| !text.starts_with("http") && wanted.iter().any(|w| text.contains(w)))
        };
        let is_astray = !wanted.is_empty() && rows.iter().filter(holds).count() * 2 < rows.len();
        (is_astray && called.is_first_page).then_some(Doubt::Search)
    }
}

/// Whether two answers have the same rows, though a clock or a counter in them may have moved.
pub fn alike(a: &[Row], b: &[Row]) -> bool {
    let is_same = |(a, b): (&Row, &Row)| {
        let lasting = a.iter().filter(|(_, v)| !plain(v).starts_with("http"));
        let changed = lasting.clone().filter(|(name, v)| b.get(*name) != Some(v));
        let leads_alike = lasting
            .clone()
            .next()
            .is_none_or(|(n, v)| b.get(n) == Some(v));
        leads_alike && changed.count() * 3 <= lasting.count()
    };
    a.len() == b.len() && a.iter().zip(b).all(is_same)
}

/// Whether an answer that gave no rows says itself that it has none.
pub fn declares_empty(how: &Extraction, body: &str) -> bool {
    if !matches!(how.format, Format::Html | Format::Table) {
        let answer = formats::parse(how, body).unwrap_or_default();
        return answer.pointer(&how.at).and_then(json::tidy).is_none();
    }
    let Ok(page) = dom::parse(body) else {
        return false;
    };
    let holder = match how.format {
        Format::Table => Some(&*how.at),
        _ => how.at.rsplit_once(['>', ' ']).map(|(holder, _)| holder),
    };
    let holder = holder.and_then(|css| dom::selector(css.trim_end_matches(['>', ' '])).ok());
    let holder = holder.and_then(|css| page.select(&css).next());
    let holder = holder.or_else(|| namesake(&page, &how.at));
    let is_vacant = holder.is_some_and(|holder| match how.format {
        Format::Table => dom::tagged(holder, &["td"]).nth(1).is_none(),
        _ => dom::tagged(holder, &["a"]).next().is_none() && holder.child_elements().count() < 2,
    });
    let notes = dom::tagged(
        page.root_element(),
        &["p", "div", "td", "li", "h2", "h3", "h4"],
    );
    let mut notes = notes.filter(|note| !dom::unseen(*note) && note.child_elements().count() < 2);
    is_vacant || notes.any(|note| says_nothing_is_here(&dom::text(note)))
}

/// The list that is named after its rows, as `ul.cards` is for `li.card`.
fn namesake<'a>(page: &'a Html, rows: &str) -> Option<ElementRef<'a>> {
    let class = rows.rsplit_once('.')?.1;
    let names = ["s", "es", "-list", "_list"].map(|ending| format!("{class}{ending}"));
    let is_named = |element: &ElementRef<'_>| {
        let mut own = element.value().classes().chain(element.attr("id"));
        own.any(|own| names.iter().any(|name| name == own))
    };
    page.root_element().descendent_elements().find(is_named)
}

fn says_nothing_is_here(note: &str) -> bool {
    let words = words(note);
    (2..=12).contains(&words.len()) && says(&words[..words.len().min(4)].join(" "), NOTHING)
}

const JUDGED_ROWS: usize = 50;
const NOTHING: &str = "no nothing empty 0 keine kein aucun aucune ningún nenhum nessun geen brak \
    нет ありません 没有 暂无 없습니다";
