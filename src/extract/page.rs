//! A detail page as a title, labelled fields and its main text in Markdown.

use std::collections::{HashMap, HashSet};

use ego_tree::NodeId;
use scraper::{ElementRef, Html};
use serde_json::Value;
use url::Url;

use super::shown::{self, Change};
use super::table::{Table, field_name};
use super::{Row, clutter, dom, grid, html, subject, tracking, walls};
use crate::outcome::failure::Failure;
use crate::spec::Extraction;

pub fn read(how: &Extraction, document: &Html, base: &Url) -> Result<Row, Failure> {
    let (main, mut page) = content(how, document, base)?;
    page.take_fields(main);
    if let Some(own) = &how.subject {
        // What is declared and shown is surer than what stands at some place.
        let mut record = subject::fields(own, document);
        for (name, value) in page.record {
            record.entry(name).or_insert(value);
        }
        let title = record.shift_remove_entry("title");
        page.record = title.into_iter().chain(record).collect();
    }
    if how.only_prose {
        let clutter = clutter::within(main, &|element| page.skips(element));
        page.spent.extend(clutter);
    }
    let mut markup = String::new();
    page.write(main, None, &mut markup);
    let text = markdown(&markup);
    if !text.is_empty() {
        let name = if page.record.contains_key("text") {
            "page_text"
        } else {
            "text"
        };
        page.record.insert(name.to_owned(), text.into());
    }
    Ok(page.record)
}

/// All of the content in Markdown, with nothing taken out as a field.
pub fn prose(how: &Extraction, document: &Html, base: &Url) -> Result<String, Failure> {
    let (main, page) = content(how, document, base)?;
    let mut markup = String::new();
    page.write_element(main, None, &mut markup);
    Ok(markdown(&markup))
}

/// What one element holds, in Markdown.
pub(super) fn in_markdown(element: ElementRef<'_>, base: &Url) -> String {
    let page = Page {
        record: Row::new(),
        spent: HashSet::new(),
        labels: HashMap::new(),
        only_prose: false,
        base,
    };
    let mut markup = String::new();
    match dom::tag(element) {
        "pre" | "ul" | "ol" | "table" => page.write_element(element, None, &mut markup),
        _ => page.write(element, None, &mut markup),
    }
    markdown(&markup)
}

/// Whether an element is there to be operated, and not read.
pub(super) fn is_furniture(element: ElementRef<'_>) -> bool {
    matches!(dom::tag(element), "nav" | "button" | "dialog" | "menu")
        || is_view_form(element)
        || dom::is_anchor_mark(element)
        || matches!(
            element.attr("role"),
            Some("navigation" | "menu" | "dialog" | "search")
        )
}

fn content<'a>(
    how: &Extraction,
    document: &'a Html,
    base: &'a Url,
) -> Result<(ElementRef<'a>, Page<'a>), Failure> {
    let at = dom::selector(if how.at.is_empty() { "body" } else { &how.at })?;
    let main = document.select(&at).next().ok_or_else(walls::unreadable)?;
    let (readers, root) = (html::readers(&how.fields)?, document.root_element());
    let listed = readers
        .iter()
        .flat_map(|reader| reader.read_rows(root, base));
    let mut page = Page {
        record: html::fields(&readers, root, base),
        spent: listed.map(|row| row.id()).collect(),
        labels: labels(main),
        only_prose: how.only_prose,
        base,
    };
    for css in &how.without {
        page.spent
            .extend(main.select(&dom::selector(css)?).map(|e| e.id()));
    }
    Ok((main, page))
}

pub(super) fn markdown(markup: &str) -> String {
    let options = htmd::options::Options {
        bullet_list_marker: htmd::options::BulletListMarker::Dash,
        ul_bullet_spacing: 1,
        ol_number_spacing: 1,
        ..Default::default()
    };
    let converter = htmd::HtmlToMarkdown::builder().options(options).build();
    let mut text = converter.convert(markup).unwrap_or_default();
    for change in [Change::Removed, Change::Added] {
        let own = placeholder(change);
        if text.contains(own) {
            let joined = text
                .replace(&format!("{own} {own}"), " ")
                .replace(&own.repeat(2), "");
            text = joined.replace(own, change.mark());
        }
    }
    // Spaces that stood between elements are left at the edges of lines; indentation is longer.
    let lines = text.lines().map(|line| {
        line.strip_prefix(' ')
            .filter(|rest| !rest.starts_with(' '))
            .unwrap_or(line)
            .trim_end()
    });
    // An escaped name or link would be wrong wherever a model used it.
    let mut in_code = false;
    let lines = lines.map(|line| {
        in_code ^= line.trim_start().starts_with("```");
        match in_code {
            true => line.to_owned(),
            false => line.replace("\\&", "&").replace("\\_", "_"),
        }
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

struct Page<'a> {
    record: Row,
    /// Elements that were left out, or have become fields.
    spent: HashSet<NodeId>,
    /// Labels, by the id of their control.
    labels: HashMap<&'a str, ElementRef<'a>>,
    /// Its controls give no fields, and its links no addresses.
    only_prose: bool,
    base: &'a Url,
}

impl Page<'_> {
    fn skips(&self, element: ElementRef<'_>) -> bool {
        self.spent.contains(&element.id()) || dom::unseen(element) || is_furniture(element)
    }

    fn take_fields(&mut self, within: ElementRef<'_>) {
        for element in within.child_elements() {
            if self.skips(element) {
                continue;
            }
            match dom::tag(element) {
                "h1" | "h2" if self.is_title(element) => {
                    self.spent.insert(element.id());
                }
                "table" => self.take_table(element),
                "dt" => {
                    let later = element.next_siblings().filter_map(ElementRef::wrap);
                    let values: Vec<_> = later.take_while(|e| dom::tag(*e) == "dd").collect();
                    self.take(element, &values, None);
                }
                "input" | "textarea" | "select" | "label" if self.only_prose => continue,
                "input" | "textarea" | "select" => self.take_control(element),
                "label"
                    if element.attr("for").is_none()
                        && dom::tagged(element, &CONTROLS).next().is_none() =>
                {
                    let value = element.next_siblings().find_map(ElementRef::wrap);
                    let shown = value.filter(|v| dom::tagged(*v, &CONTROLS).next().is_none());
                    self.take(element, shown.as_slice(), None);
                }
                "div" | "span" | "li" | "p" => self.take_pair(element),
                _ => {}
            }
            if !self.spent.contains(&element.id()) {
                self.take_fields(element);
            }
        }
    }

    fn is_title(&self, heading: ElementRef<'_>) -> bool {
        self.record
            .get("title")
            .is_some_and(|title| *title == shown::text(heading))
    }

    /// Takes a table of one row under headings, or one whose rows are each a label and a value.
    fn take_table(&mut self, element: ElementRef<'_>) {
        if let Some(table) = Table::of(element) {
            if let [only] = table.rows.as_slice() {
                let row = table.row(only, &[], self.base);
                if row.iter().all(|(name, value)| self.has_room(name, value)) {
                    self.record.extend(row);
                    self.spent.insert(element.id());
                }
            }
            return;
        }
        let lines = grid::lines(element).unwrap_or_default();
        for line in lines.iter().filter(|line| !line.is_in("tfoot")) {
            for pair in line.cells.chunks_exact(2) {
                let labels = dom::tag(pair[0]) == "th" || dom::text(pair[0]).ends_with(':');
                if labels && pair[0] != pair[1] && dom::tag(pair[1]) == "td" {
                    let control = dom::tagged(pair[1], &CONTROLS).find_map(control_value);
                    self.take(pair[0], &pair[1..], control);
                }
            }
        }
    }

    /// Takes an element that holds nothing but a caption with a colon and its value.
    fn take_pair(&mut self, element: ElementRef<'_>) {
        let mut parts = element.child_elements();
        let (Some(label), Some(value), None) = (parts.next(), parts.next(), parts.next()) else {
            return;
        };
        let has_own_text = element.children().any(|node| {
            node.value()
                .as_text()
                .is_some_and(|text| !text.trim().is_empty())
        });
        let is_caption = label
            .text()
            .last()
            .is_some_and(|text| text.trim_end().ends_with(':'))
            && dom::tag(label) != "label";
        if is_caption && !has_own_text {
            self.take(label, &[value], None);
            self.spent
                .extend(shown::text(value).is_empty().then(|| element.id()));
        }
    }

    fn take_control(&mut self, control: ElementRef<'_>) {
        let by_id = control
            .attr("id")
            .and_then(|id| self.labels.get(id).copied());
        let around = || {
            dom::ancestors(control)
                .next()
                .filter(|e| dom::tag(*e) == "label")
        };
        if let (Some(label), Some(value)) = (by_id.or_else(around), control_value(control)) {
            self.take(label, &[control], Some(value));
        }
    }

    /// Makes a field of a label and the elements that hold its value.
    fn take(&mut self, label: ElementRef<'_>, holders: &[ElementRef<'_>], given: Option<String>) {
        let is_around = holders.iter().any(|e| e.parent() == Some(*label));
        let caption = if is_around {
            shown::own_text(label)
        } else {
            dom::text(label)
        };
        let shown = || {
            holders
                .iter()
                .map(|e| shown::text(*e))
                .collect::<Vec<_>>()
                .join("; ")
        };
        let is_prose = given.is_none() && shown().len() > LONGEST_VALUE;
        let (name, text) = (field_name(&caption), given.unwrap_or_else(shown));
        if name.is_empty() || text.is_empty() || is_prose || caption.len() > LONGEST_LABEL {
            return;
        }
        let value = Value::String(text);
        // What the page labels as its title is a better one than its heading.
        if name == "title" || self.has_room(&name, &value) {
            self.record.insert(name, value);
            self.spent.insert(label.id());
            self.spent.extend(holders.iter().map(|e| e.id()));
        }
    }

    fn has_room(&self, name: &str, value: &Value) -> bool {
        name == "title" || self.record.get(name).is_none_or(|known| known == value)
    }

    /// Writes what is left as plain HTML with absolute links.
    fn write(&self, element: ElementRef<'_>, change: Option<Change>, out: &mut String) {
        let change = Change::of(element).or(change);
        let marked = |text: &str| shown::between(change.map_or("", placeholder), &escaped(text));
        for node in element.children() {
            let Some(child) = ElementRef::wrap(node) else {
                out.extend(node.value().as_text().map(|text| marked(text)));
                continue;
            };
            match shown::stand_in(child).filter(|_| !self.spent.contains(&child.id())) {
                Some(other) => out.push_str(&marked(&other)),
                None if self.skips(child) => {}
                None => {
                    out.extend(dom::stands_apart(child).then_some(' '));
                    self.write_element(child, change, out);
                }
            }
        }
    }

    /// Writes a table with headings, each cell under its own. One that spans rows is in each.
    fn write_table(&self, table: ElementRef<'_>, lines: &[grid::Line<'_>], out: &mut String) {
        out.push_str("<table>");
        for caption in table.child_elements().filter(|e| dom::tag(*e) == "caption") {
            self.write_element(caption, None, out);
        }
        for (number, line) in lines
            .iter()
            .filter(|line| !self.skips(line.row))
            .enumerate()
        {
            // The converter keeps only `th` cells of the first row, and `td` cells of the others.
            let name = if number == 0 { "th" } else { "td" };
            let mut cells = String::new();
            for (index, cell) in line.cells.iter().enumerate() {
                if self.skips(*cell) {
                    continue;
                }
                let mut content = String::new();
                if index == 0 || line.cells[index - 1] != *cell {
                    self.write(*cell, Change::of(line.row), &mut content);
                    if content.trim().is_empty() && dom::text(*cell).is_empty() {
                        content = escaped(&shown::text(*cell));
                    }
                }
                cells += &format!("<{name}>{content}</{name}>");
            }
            out.extend((!cells.is_empty()).then(|| format!("<tr>{cells}</tr>")));
        }
        out.push_str("</table>");
    }

    fn write_element(&self, element: ElementRef<'_>, change: Option<Change>, out: &mut String) {
        if dom::tag(element) == "table"
            && has_headings(element)
            && let Ok(lines) = grid::lines(element)
        {
            return self.write_table(element, &lines, out);
        }
        let address = |name| {
            let link = tracking::without(dom::link(element.attr(name)?, self.base)?);
            Some(escaped(link.as_str()))
        };
        let (name, attributes) = match dom::tag(element) {
            "input" | "select" | "textarea" => return,
            "br" => return out.push_str("<br>"),
            "img" => {
                let alt = element.attr("alt").unwrap_or_default();
                if let Some(src) = address("src").filter(|_| is_picture(element)) {
                    out.push_str(&format!("<img src=\"{src}\" alt=\"{}\">", escaped(alt)));
                }
                return;
            }
            "a" => match address("href").filter(|_| !self.only_prose) {
                Some(href) => ("a", format!(" href=\"{href}\"")),
                None => ("span", String::new()),
            },
            "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th" => ("div", String::new()),
            "del" | "s" | "strike" | "ins" => ("span", String::new()),
            name if name.contains('-') => ("span", String::new()),
            name => (name, String::new()),
        };
        let start = out.len();
        out.push_str(&format!("<{name}{attributes}>"));
        let opened = out.len();
        self.write(element, change, out);
        if out[opened..].trim().is_empty() {
            let spaced = out.len() > opened || !dom::inline(element);
            out.truncate(start);
            out.extend(spaced.then_some(' '));
        } else {
            out.push_str(&format!("</{name}>"));
        }
    }
}

/// Whether an element is a small form that only changes how the page is shown.
fn is_view_form(element: ElementRef<'_>) -> bool {
    let is_get = element
        .attr("method")
        .is_some_and(|method| method.eq_ignore_ascii_case("get"));
    dom::tag(element) == "form" && is_get && dom::text(element).len() < 100
}

fn labels(main: ElementRef<'_>) -> HashMap<&str, ElementRef<'_>> {
    let labels = dom::tagged(main, &["label"]);
    labels
        .filter_map(|label| Some((label.attr("for")?, label)))
        .collect()
}

/// What a form control shows. Passwords and hidden inputs show nothing.
fn control_value(control: ElementRef<'_>) -> Option<String> {
    match (dom::tag(control), control.attr("type").unwrap_or("text")) {
        ("textarea", _) => Some(control.text().collect::<String>().trim().to_owned()),
        ("select", _) => {
            let options = dom::tagged(control, &["option"]);
            let chosen =
                options.filter(|o| o.attr("selected").is_some() && o.attr("value") != Some(""));
            Some(chosen.map(dom::text).collect::<Vec<_>>().join("; "))
        }
        (_, "checkbox") => Some(control.attr("checked").map_or("no", |_| "yes").to_owned()),
        (_, "hidden" | "password" | "submit" | "button" | "reset" | "radio" | "file") => None,
        _ => control.attr("value").map(str::to_owned),
    }
}

/// Whether a table holds data, and does not only lay out the page.
fn has_headings(table: ElementRef<'_>) -> bool {
    let mut rows = table
        .child_elements()
        .flat_map(|part| part.child_elements());
    rows.find(|row| dom::tag(*row) == "tr").is_some_and(|row| {
        let cells = |tag| row.child_elements().filter(move |c| dom::tag(*c) == tag);
        // Headings with values between them are labels.
        let heads = cells("th").count() > 1 && cells("td").all(|c| dom::text(c).is_empty());
        heads
            || dom::ancestors(row)
                .next()
                .is_some_and(|p| dom::tag(p) == "thead")
    })
}

/// Stands for a change's mark, which the converter would escape. Unicode keeps these for such use.
fn placeholder(change: Change) -> &'static str {
    match change {
        Change::Removed => "\u{fdd0}",
        Change::Added => "\u{fdd1}",
    }
}

fn is_picture(image: ElementRef<'_>) -> bool {
    let small = image
        .attr("width")
        .and_then(|w| w.parse::<u32>().ok())
        .is_some_and(|w| w <= 64);
    let names = [image.attr("class"), image.attr("src")];
    let decoration = ["avatar", "icon", "emoji", "logo", "spacer", "spinner"];
    !small
        && !names
            .iter()
            .flatten()
            .any(|name| decoration.iter().any(|d| name.contains(d)))
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('"', "&quot;")
}

const CONTROLS: [&str; 3] = ["input", "textarea", "select"];
const LONGEST_LABEL: usize = 60;
const LONGEST_VALUE: usize = 400;
