//! Rows and fields that CSS selectors pick from a page.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use ego_tree::NodeId;
use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use regex::Regex;
use scraper::{ElementRef, Html, Selector};
use serde_json::Value;
use url::Url;

use super::shown::{self, Change};
use super::{Row, dom, page, tracking};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Extraction, Field, FieldType};

pub fn rows(how: &Extraction, document: &Html, base: &Url) -> Result<Vec<Row>, Failure> {
    let readers = readers(&how.fields)?;
    let at = dom::selector(&how.at)?;
    let is_heading = |name: &String| how.fields.get(name).is_some_and(|field| field.heading);
    let (mut rows, mut above) = (Vec::new(), Row::new());
    for mut line in rows_of(document.select(&at), &readers, base) {
        if line.keys().all(is_heading) {
            above.extend(line);
        } else {
            for (name, value) in &above {
                line.entry(name).or_insert(value.clone());
            }
            rows.push(line);
        }
    }
    Ok(rows)
}

/// A field with its selector and pattern compiled.
pub struct Reader<'a> {
    pub name: &'a str,
    pub field: &'a Field,
    selector: Option<Selector>,
    pattern: Option<Arc<Regex>>,
    /// The fields of its own rows.
    inner: Vec<Self>,
}

pub fn readers(fields: &IndexMap<String, Field>) -> Result<Vec<Reader<'_>>, Failure> {
    let each = fields.iter();
    each.map(|(name, field)| Reader::new(name, field, &field.at))
        .collect()
}

pub fn fields(readers: &[Reader<'_>], within: ElementRef<'_>, base: &Url) -> Row {
    let read = |reader: &Reader<'_>| Some((reader.name.to_owned(), reader.read(within, base)?));
    readers.iter().filter_map(read).collect()
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str, field: &'a Field, css: &str) -> Result<Self, Failure> {
        let selector = (!css.is_empty()).then(|| dom::selector(css)).transpose()?;
        let pattern = field.pattern.as_deref().map(compiled).transpose();
        let pattern = pattern.map_err(|_| {
            let message = format!("The spec's pattern for the field {name} is not valid.");
            Failure::new(Code::Drifted, message, "Correct it in the spec.")
        })?;
        Ok(Self {
            name,
            field,
            selector,
            pattern,
            inner: readers(&field.fields)?,
        })
    }

    pub fn read(&self, mut within: ElementRef<'_>, base: &Url) -> Option<Value> {
        if self.field.in_next {
            within = within.next_siblings().find_map(ElementRef::wrap)?;
        }
        let found = self.elements(within);
        let all: Vec<Value> = if !self.inner.is_empty() {
            rows_of(found, &self.inner, base)
                .map(Value::Object)
                .collect()
        } else if self.field.kind == FieldType::List && self.selector.is_some() {
            found.filter_map(|e| self.value(e, within, base)).collect()
        } else {
            // A price that is struck through gives way to the one that holds.
            let mut struck = None;
            for element in found {
                let value = self.value(element, within, base);
                let is_struck = || Change::around(element, within) == Some(Change::Removed);
                if value.is_some() && (self.field.attribute.is_some() || !is_struck()) {
                    return value;
                }
                struck = struck.or(value);
            }
            return struck;
        };
        (!all.is_empty()).then_some(Value::Array(all))
    }

    /// The value of a table's cell. An attribute is that of a link in it, or of anything else.
    pub fn in_cell(&self, cell: ElementRef<'_>, row: ElementRef<'_>, base: &Url) -> Option<Value> {
        if self.field.attribute.is_none() {
            return self.value(cell, row, base);
        }
        if self.field.kind == FieldType::List {
            let all = cell
                .descendent_elements()
                .filter_map(|e| self.value(e, row, base));
            return Some(Vec::from_iter(all))
                .filter(|all| !all.is_empty())
                .map(Value::Array);
        }
        let mut holders = dom::tagged(cell, &["a"]).chain(cell.descendent_elements());
        holders.find_map(|e| self.value(e, row, base))
    }

    /// The elements of its rows in which the fields leave only captions unread.
    pub fn read_rows<'e>(&self, within: ElementRef<'e>, base: &Url) -> Vec<ElementRef<'e>> {
        let rows = self.elements(within).take_while(|_| !self.inner.is_empty());
        let rows: Vec<_> = rows.map(|row| (row, self.unread(row, base))).collect();
        let mut holders: HashMap<&str, usize> = HashMap::new();
        for run in rows.iter().flat_map(|(_, runs)| runs) {
            *holders.entry(run).or_default() += 1;
        }
        let is_caption = |run: &&str| holders[run] * 2 > rows.len();
        let are_captions = |runs: &HashSet<&str>| {
            runs.iter().all(is_caption)
                && runs.iter().map(|run| run.len()).sum::<usize>() <= CAPTIONS
        };
        let read = rows.iter().filter(|(_, runs)| are_captions(runs));
        read.map(|(row, _)| *row).collect()
    }

    fn unread<'e>(&self, row: ElementRef<'e>, base: &Url) -> HashSet<&'e str> {
        let reads_text = |reader: &&Self| {
            !reader.field.extra && reader.field.attribute.as_deref() != Some("href")
        };
        let parts = self.inner.iter().filter(reads_text).flat_map(|reader| {
            let is_plural = reader.field.kind == FieldType::List || !reader.inner.is_empty();
            let is_read =
                move |e: &ElementRef<'_>| is_plural || reader.value(*e, row, base).is_some();
            reader
                .elements(row)
                .filter(is_read)
                .take(if is_plural { usize::MAX } else { 1 })
        });
        let mut runs = HashSet::new();
        gather_outside(row, &parts.map(|part| part.id()).collect(), &mut runs);
        runs
    }

    /// What the field makes of a text or an attribute.
    pub fn refined(&self, mut text: String, base: &Url) -> Option<Value> {
        let is_link = matches!(self.field.attribute.as_deref(), Some("href" | "src"))
            || self.field.kind == FieldType::Link;
        if is_link {
            text = tracking::without(dom::link(&text, base)?).into();
        }
        if let Some(pattern) = &self.pattern {
            let group = pattern.captures(&text)?.get(1)?.as_str();
            text = match is_link {
                true => percent_decode_str(group).decode_utf8_lossy().into_owned(),
                false => group.trim().to_owned(),
            };
        }
        (!text.is_empty()).then_some(Value::String(text))
    }

    fn elements<'e>(&self, within: ElementRef<'e>) -> impl Iterator<Item = ElementRef<'e>> {
        let matching = self.selector.iter().flat_map(move |selector| {
            // A definition list's row is a term, and its fields are in the siblings that follow it.
            let later = within.next_siblings().filter_map(ElementRef::wrap);
            let definitions =
                later.take_while(move |e| dom::tag(within) == "dt" && dom::tag(*e) == "dd");
            let beside = definitions.flat_map(|e| e.descendent_elements());
            within
                .select(selector)
                .chain(beside.filter(|e| selector.matches(e)))
        });
        matching.chain(self.selector.is_none().then_some(within))
    }

    fn value(&self, element: ElementRef<'_>, row: ElementRef<'_>, base: &Url) -> Option<Value> {
        let text = match &self.field.attribute {
            Some(name) => element.attr(name)?.trim().to_owned(),
            None if self.field.own_text => shown::own_text(element),
            None if self.field.kind == FieldType::Markdown => page::in_markdown(element, base),
            None if self.pattern.is_some() => shown::text(element),
            None => shown::in_row(element, row),
        };
        self.refined(text, base)
    }
}

fn rows_of<'e>(
    found: impl Iterator<Item = ElementRef<'e>>,
    readers: &[Reader<'_>],
    base: &Url,
) -> impl Iterator<Item = Row> {
    let shown = found.filter(|row| !dom::unseen(*row));
    shown
        .map(|row| fields(readers, row, base))
        .filter(|row| !row.is_empty())
}

/// The runs of words that are in none of the parts, and in no control.
fn gather_outside<'e>(
    element: ElementRef<'e>,
    parts: &HashSet<NodeId>,
    runs: &mut HashSet<&'e str>,
) {
    if parts.contains(&element.id()) || dom::is_silent(element) || page::is_furniture(element) {
        return;
    }
    let own = element.children().filter_map(|node| node.value().as_text());
    runs.extend(
        own.map(|run| run.trim())
            .filter(|run| run.contains(char::is_alphanumeric)),
    );
    element
        .child_elements()
        .for_each(|child| gather_outside(child, parts, runs));
}

/// Compiling a pattern takes longer than reading a page with it, so each is compiled once.
pub fn compiled(pattern: &str) -> Result<Arc<Regex>, regex::Error> {
    static KNOWN: LazyLock<Mutex<HashMap<String, Arc<Regex>>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if known.len() >= MOST_PATTERNS {
        known.clear();
    }
    if !known.contains_key(pattern) {
        known.insert(pattern.to_owned(), Arc::new(Regex::new(pattern)?));
    }
    Ok(Arc::clone(&known[pattern]))
}

const MOST_PATTERNS: usize = 256;
/// The bytes of a row, such as "wrote on" and "Reply", that may be left unread as its captions.
const CAPTIONS: usize = 32;
