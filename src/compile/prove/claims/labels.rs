//! Whether a parameter's labels go with their codes. Pure.

use scraper::{ElementRef, Html};
use serde_json::Value;

use crate::extract::json::plain;
use crate::extract::{Data, dom};
use crate::replay::drift::asked::Asked;
use crate::spec::Param;
use crate::text::words::words;

/// A word that is sent as another of the labels, while that is sent as this one.
pub fn swapped(param: &Param) -> Option<&str> {
    let mut wire = param.wire.iter();
    let (label, _) = wire.find(|(label, code)| {
        let back = param.wire.get(&plain(code)).map(plain);
        label.contains(char::is_alphabetic)
            && **label != plain(code)
            && back.as_ref() == Some(label)
    })?;
    Some(label)
}

/// A label that none of its own rows has, though some of `all` do.
pub fn unborne<'a>(
    param: &Param,
    answers: &'a [(Value, Data)],
    all: &Data,
) -> Option<&'a (Value, Data)> {
    answers.iter().find(|(label, data)| {
        let asked = Asked::new(&Param::default(), label);
        let has = |data: &Data| {
            data.rows()
                .iter()
                .flatten()
                .any(|(_, cell)| asked.equals(cell))
        };
        param.wire.contains_key(&plain(label)) && !data.rows().is_empty() && has(all) && !has(data)
    })
}

/// A label that is sent as one choice of a list, while it names only another choice of that list.
pub fn crossed<'a>(param: &'a Param, page: &Html) -> Option<&'a str> {
    let code_of = |option: &ElementRef<'_>| option.attr("value").map(str::to_owned);
    let lists = dom::tagged(page.root_element(), &["select"]);
    let mut lists = lists.map(|list| dom::tagged(list, &["option"]).collect::<Vec<_>>());
    let has = |list: &[ElementRef<'_>], code| {
        let mut codes = list.iter().filter_map(code_of);
        codes.any(|own| own == plain(code))
    };
    let list = lists.find(|list| param.wire.values().all(|code| has(list, code)))?;
    let mut wire = param.wire.iter();
    let (label, _) = wire.find(|(label, code)| {
        let is_named = |option: &&ElementRef<'_>| {
            let mut names = code_of(option).into_iter().chain([dom::text(**option)]);
            names.any(|name| !words(&name).is_empty() && words(&name) == words(label))
        };
        let named: Vec<ElementRef<'_>> = list.iter().filter(is_named).copied().collect();
        !named.is_empty() && !has(&named, code)
    })?;
    Some(label)
}
