//! Where the data that a tool reads stands in its answer, beside the other lists there.

use std::collections::HashSet;

use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use crate::extract::dom;
use crate::infer::shapes;
use crate::model::page::{Page, css, lists};
use crate::spec::{Extraction, Shape};

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Standing {
    Main,
    /// It is only some of the rows of this list.
    Part {
        of: String,
        rows: usize,
    },
    /// This other list holds more of the answer.
    Lesser {
        than: String,
    },
    /// It is in the menus, the header or the footer.
    Aside,
    /// Many of its rows are.
    Mixed,
}

pub fn in_page(how: &Extraction, document: Html, url: &Url) -> Standing {
    let page = Page::new(document, url.clone());
    let own = css::select(&page.dom, &how.at);
    let holds_content = |e: &ElementRef<'_>| dom::ancestors(page.main()).any(|above| above == *e);
    if how.at.is_empty() || own.iter().any(holds_content) {
        return Standing::Main;
    }
    let weight: usize = own.iter().map(|element| page.weight(*element)).sum();
    if weight == 0 {
        return Standing::Aside;
    }
    let outside = own.iter().filter(|one| !page.in_content(**one)).count();
    if how.shape == Shape::Rows && outside > 1 && outside * 10 >= own.len() {
        return Standing::Mixed;
    }
    let Some(main) = page.main_list().filter(|_| how.shape == Shape::Rows) else {
        return Standing::Main;
    };
    let rows = lists::rows(&page, main);
    let upwards = |element: ElementRef<'_>| -> Vec<_> {
        let all = std::iter::once(element).chain(dom::ancestors(element));
        all.map(|element| element.id()).collect()
    };
    let own_ids: HashSet<_> = own.iter().map(|element| element.id()).collect();
    let around: HashSet<_> = own.iter().flat_map(|element| upwards(*element)).collect();
    let is_read = |row: &&ElementRef<'_>| {
        around.contains(&row.id()) || upwards(**row).iter().any(|id| own_ids.contains(id))
    };
    let share = weight as f64 / page.weight(page.main()).max(1) as f64;
    match rows.iter().filter(is_read).count() {
        0 if main.share > share => Standing::Lesser {
            than: main.css.clone(),
        },
        // A list may have a row of headings, or of sums.
        read if read > 0 && read + 1 < rows.len() && read * 10 < rows.len() * 9 => Standing::Part {
            of: main.css.clone(),
            rows: rows.len(),
        },
        _ => Standing::Main,
    }
}

pub fn in_json(how: &Extraction, answer: &Value) -> Standing {
    let holders = how.at.match_indices('/').map(|(end, _)| &how.at[..end]);
    let mut arrays = holders.filter_map(|at| Some((at, answer.pointer(at)?.as_array()?.len())));
    if let Some((at, rows)) = arrays.find(|(_, rows)| *rows > 1) {
        let of = at.to_owned();
        return Standing::Part { of, rows };
    }
    let whole = shapes::Answer {
        value: answer,
        shown: None,
    };
    let main = shapes::extraction(&[whole], how.shape == Shape::Record);
    let weight = |at: &str| answer.pointer(at).map_or(0, shapes::weight);
    let is_apart = !main.at.starts_with(&how.at) && !how.at.starts_with(&main.at);
    match is_apart && weight(&main.at) > weight(&how.at) {
        true => Standing::Lesser { than: main.at },
        false => Standing::Main,
    }
}
