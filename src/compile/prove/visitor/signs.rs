//! Finds what a site's answers have for a session and not for a visitor, and the reverse. Pure.

use std::collections::HashSet;
use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;
use scraper::ElementRef;

use super::Pair;
use crate::egress::Fetched;
use crate::extract::dom;
use crate::replay::drift::signs::{HEADER, has};
use crate::secrets::redact;
use crate::spec::{Extraction, Format, Shape, Signs};
use crate::text::words::mentions;

/// Only what surrounds the data counts, and only what all answers of one side have.
pub(super) fn between(how: &Extraction, pairs: &[Pair]) -> Signs {
    let shown = || pairs.iter().filter(|pair| pair.visitor.answer.is_ok());
    let own = pairs.iter().filter_map(|pair| pair.own.response.as_ref());
    let theirs = shown().filter_map(|pair| pair.visitor.response.as_ref());
    let (own, theirs): (Vec<&Fetched>, Vec<&Fetched>) = (own.collect(), theirs.collect());
    Signs {
        member: only_in(how, &own, &theirs),
        visitor: only_in(how, &theirs, &own),
        ..Signs::default()
    }
}

fn only_in(how: &Extraction, these: &[&Fetched], others: &[&Fetched]) -> Vec<String> {
    let Some(first) = these.first() else {
        return Vec::new();
    };
    let body = String::from_utf8_lossy(&first.body);
    let mut kinds = match how.format {
        Format::Html | Format::Table if how.markup.is_none() => in_page(how, &body),
        _ if how.script.is_some() => in_page(&Extraction::default(), &body),
        _ => vec![in_json(&body)],
    };
    let headers = first.headers.keys().map(|name| name.as_str());
    let headers = headers.filter(|name| name.starts_with("x-") && !name.contains("cache"));
    kinds.push(headers.map(|name| format!("{HEADER}{name}")).collect());
    let tells = |sign: &String| {
        others.iter().all(|answer| !has(answer, sign))
            && these.iter().all(|answer| has(answer, sign))
            && redact(sign).to_string() == *sign
    };
    let signs = kinds.into_iter().map(|kind| {
        let likely = kind.into_iter().filter(|sign| could_last(sign));
        let telling = likely.take(CANDIDATES).filter(tells);
        telling.take(SIGNS).collect::<Vec<_>>()
    });
    signs
        .into_iter()
        .find(|s| !s.is_empty())
        .unwrap_or_default()
}

/// The targets of links and forms, then names, then short texts.
fn in_page(how: &Extraction, body: &str) -> Vec<IndexSet<String>> {
    let Ok(page) = dom::parse(body) else {
        return Vec::new();
    };
    let rows = dom::selector(&how.at).ok();
    let rows = rows.filter(|_| how.shape == Shape::Rows);
    let rows: HashSet<_> = rows
        .iter()
        .flat_map(|s| page.select(s))
        .map(|e| e.id())
        .collect();
    let (mut targets, mut names, mut texts) = <[IndexSet<String>; 3]>::default().into();
    let mut frame: Vec<ElementRef<'_>> = Vec::new();
    let mut waiting = vec![page.root_element()];
    while let Some(element) = waiting.pop() {
        frame.push(element);
        let children = element.children().rev().filter_map(ElementRef::wrap);
        waiting.extend(children.filter(|child| !rows.contains(&child.id())));
    }
    for element in frame {
        for (name, value) in element.value().attrs() {
            let value = value.split(['?', '#']).next().unwrap_or_default();
            let kind: &mut IndexSet<String> = match name {
                "href" | "action" if dom::tag(element) != "link" => &mut targets,
                "id" | "name" | "class" => &mut names,
                _ => continue,
            };
            kind.extend(["\"", "'", ""].map(|quote| format!("{name}={quote}{value}")));
        }
        let own = element.children().filter_map(|node| node.value().as_text());
        let own = own.map(|text| text.trim().to_owned());
        let texts: &mut IndexSet<String> = &mut texts;
        texts.extend(own.filter(|text| text.len() > 3 && !dom::unseen(element)));
    }
    vec![targets, names, texts]
}

/// Members, with as much of each value as says what kind it is.
fn in_json(body: &str) -> IndexSet<String> {
    static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""[A-Za-z_]{2,40}"\s?:\s?(?:true|false|null|\{|")?"#).expect("a valid pattern")
    });
    let members = MEMBER.find_iter(body);
    members.map(|found| found.as_str().to_owned()).collect()
}

/// A number belongs to one record or moment, and paging differs with the number of rows.
fn could_last(sign: &str) -> bool {
    sign.len() <= LONGEST
        && !sign.contains(|c: char| c.is_ascii_digit())
        && !mentions(
            sign,
            "next prev previous more page pages pager pagination cursor empty",
        )
}

const CANDIDATES: usize = 1500;
const SIGNS: usize = 3;
const LONGEST: usize = 80;
