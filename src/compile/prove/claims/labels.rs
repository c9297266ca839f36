//! Whether a parameter's labels go with the codes that the site's own form gives them. Pure.

use scraper::{ElementRef, Html};

use crate::extract::dom;
use crate::extract::json::plain;
use crate::spec::Param;
use crate::words::words;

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
