//! One page as the compiler would read it: its Markdown, its rows and its links. Pure.

use std::collections::HashSet;

use serde_json::Value;
use url::Url;

use crate::browser::live::Markup;
use crate::extract::{self, Row, dom, next};
use crate::model::page::lists::List;
use crate::model::page::{Page, cards, record};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{redact, redact_json};
use crate::serve::live::catalog::invalid;
use crate::serve::live::{quoted, shown_url};
use crate::spec::{Extraction, Format, Shape};
use crate::text::wording::{clip, count, is_invisible, list, visible};

pub struct Content {
    page: Page,
    title: String,
    is_cut: bool,
    /// Whether it is one element that was asked for, so that all of it is wanted.
    is_part: bool,
}

pub struct Link {
    pub url: Url,
    /// Its text, its `aria-label` and its tooltip.
    pub labels: Vec<String>,
    /// Whether its markup says that it saves a file or sends a request of another method.
    pub is_button: bool,
    pub is_in_menu: bool,
}

impl Content {
    pub fn new(markup: Markup, is_part: bool) -> Result<Self, Failure> {
        // Markdown's escapes would hide a secret from a later search.
        let document = dom::parse(&redact(&markup.html).to_string())?;
        Ok(Self {
            page: Page::new(document, markup.url),
            title: markup.title,
            is_cut: markup.is_cut,
            is_part,
        })
    }

    pub fn url(&self) -> &Url {
        &self.page.url
    }

    pub fn heading(&self) -> Vec<String> {
        let mut lines = vec![format!("url: {}", shown_url(self.url().as_str()))];
        lines.extend((!self.title.is_empty()).then(|| format!("title: {}", quoted(&self.title))));
        lines.extend(
            self.is_cut
                .then(|| "(the page is too long: give a target to read its end)".to_owned()),
        );
        lines
    }

    /// At most so many characters, as a block quote that the site cannot end.
    pub fn markdown(&self, characters: usize) -> Result<Vec<String>, Failure> {
        let page = &self.page;
        let how = match self.is_part {
            true => Extraction::default(),
            false => record::extraction(&[record::Seen { page, shown: None }], &HashSet::new()),
        };
        let text = extract::prose(&how, &page.dom, &page.base)?;
        let text = text.replace(
            |c: char| is_invisible(c) || (c.is_control() && !"\n\t".contains(c)),
            "",
        );
        let text = redact(&text).to_string();
        if text.is_empty() {
            return Ok(vec![
                "(no text: browser_snapshot shows controls and frames)".to_owned(),
            ]);
        }
        let end = text
            .char_indices()
            .nth(characters)
            .map_or(text.len(), |(at, _)| at);
        let (shown, rest) = text.split_at(end);
        let lines = shown.trim_end().lines().flat_map(pieces);
        let mut lines: Vec<String> = lines
            .map(|line| format!("> {line}").trim_end().to_owned())
            .collect();
        lines.extend(
            (!rest.is_empty())
                .then(|| format!("({} left out)", count(rest.chars().count(), "character"))),
        );
        Ok(lines)
    }

    /// The rows of one list, counted from 1, after a word on the others.
    pub fn rows(&self, wanted: usize) -> Result<Vec<String>, Failure> {
        let mut all: Vec<Vec<Row>> = Vec::new();
        for rows in self.page.lists.iter().filter_map(|list| self.rows_of(list)) {
            if !all.contains(&rows) {
                all.push(rows);
            }
        }
        if all.is_empty() {
            return Err(Failure::new(
                Code::NotFound,
                "No table or repeated items were found.",
                "Give the element that holds them as `target`, or use action=markdown.",
            ));
        }
        let Some(rows) = wanted.checked_sub(1).and_then(|index| all.get(index)) else {
            let message = format!("The page has {}.", count(all.len(), "list"));
            return Err(invalid(message, "Give a lower `list`, or leave it out."));
        };
        let others = (1..).zip(&all).filter(|(number, _)| *number != wanted);
        let mut lines: Vec<String> = others
            .map(|(number, rows)| {
                let fields = list(rows[0].keys().map(String::as_str), 100);
                format!(
                    "Also list={number}: {} of {}",
                    count(rows.len(), "row"),
                    quoted(&fields)
                )
            })
            .collect();
        let next = next::marked_next(&self.page.dom, self.url())
            .into_iter()
            .next();
        lines.extend(next.map(|url| format!("next page: {}", shown_url(url.as_str()))));
        lines.push(format!("{}:", count(rows.len(), "row")));
        lines.extend(rows.iter().map(json_line));
        Ok(lines)
    }

    pub fn links(&self) -> Vec<Link> {
        let page = &self.page;
        let links = dom::tagged(page.dom.root_element(), &["a"]).filter_map(|anchor| {
            let pictures = dom::tagged(anchor, &["img"]).map(|image| image.attr("alt"));
            let named = ["aria-label", "title"].map(|name| anchor.attr(name));
            let named = named
                .into_iter()
                .chain(pictures)
                .flatten()
                .map(str::to_owned);
            Some(Link {
                url: dom::link(anchor.attr("href")?, &page.base)?,
                labels: named.chain([dom::text(anchor)]).collect(),
                is_in_menu: !page.in_content(anchor),
                is_button: BUTTON_SIGNS.iter().any(|name| anchor.attr(name).is_some()),
            })
        });
        links.collect()
    }

    fn rows_of(&self, list: &List) -> Option<Vec<Row>> {
        let how = Extraction {
            format: if list.columns.is_empty() {
                Format::Html
            } else {
                Format::Table
            },
            shape: Shape::Rows,
            at: list.css.clone(),
            fields: cards::fields(&[&self.page], list),
            ..Extraction::default()
        };
        let data = extract::from_html(&how, &self.page.dom, self.url()).ok()?;
        Some(data.rows().to_vec()).filter(|rows| !rows.is_empty())
    }
}

/// A long line in parts that each fit a result, cut at spaces where it has any.
fn pieces(mut line: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while line.len() > LONGEST_LINE {
        let most = line.floor_char_boundary(LONGEST_LINE);
        let (piece, rest) = line.split_at(line[..most].rfind(' ').map_or(most, |at| at + 1));
        pieces.push(piece);
        line = rest;
    }
    pieces.push(line);
    pieces
}

/// A row on one line. Its longest values are shortened until that fits a result.
fn json_line(row: &Row) -> String {
    let mut row = Value::Object(row.clone());
    redact_json(&mut row);
    let mut longest = LONGEST_ROW;
    loop {
        let line = visible(&row.to_string());
        if line.len() <= LONGEST_ROW || longest == 1 {
            return line;
        }
        longest /= 2;
        for value in row.as_object_mut().into_iter().flat_map(Row::values_mut) {
            let text = value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned);
            if !value.is_number() && text.chars().count() > longest {
                *value = clip(&text, longest).into();
            }
        }
    }
}

const LONGEST_LINE: usize = 3_000;
const LONGEST_ROW: usize = 5_000;
const BUTTON_SIGNS: [&str; 5] = [
    "download",
    "data-method",
    "data-turbo-method",
    "data-confirm",
    "hx-post",
];
