//! What a list that is read again shows of the step that came between.

use std::collections::{BTreeSet, HashMap};

use scraper::{ElementRef, Html};
use serde_json::Value;

use super::message::json_in;
use crate::extract::dom;

/// How a list that was read again differs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Difference {
    /// The row looks different or a switch in it has turned, as when it is marked as read.
    Marked,
    Changed,
    Gone,
}

impl Difference {
    pub fn reason(self) -> &'static str {
        match self {
            Self::Marked => "its row in the list was marked afterwards, perhaps as read",
            Self::Changed => "its row in the list read differently afterwards",
            Self::Gone => "rows had left the list afterwards",
        }
    }
}

/// What became of the row that holds `title`, between two answers for one list. With no title,
/// only rows that left count. What changed in other rows too, such as a token, is no sign.
pub fn difference(before: &str, after: &str, title: Option<&str>) -> Option<Difference> {
    let [before, after] = [before, after].map(rows);
    let after: HashMap<&String, &Row> = after.iter().map(|row| (&row.key, row)).collect();
    let Some(title) = title else {
        let left = before.iter().filter(|row| !after.contains_key(&row.key));
        return (left.count() > 0 && after.len() < before.len()).then_some(Difference::Gone);
    };
    let own = before.iter().find(|row| row.holds(title))?;
    let by_title = || after.values().copied().find(|row| row.holds(title));
    let Some(now) = after.get(&own.key).copied().or_else(by_title) else {
        return Some(Difference::Gone);
    };
    let others = before.iter().filter(|row| row.key != own.key);
    let others = others.filter_map(|row| Some(row.changes(after.get(&row.key)?)));
    let restless: BTreeSet<&Place> = others.flatten().collect();
    let mut changes = own.changes(now);
    changes.retain(|place| !restless.contains(place));
    let difference = |place: &&Place| match place.is_text {
        true => Difference::Changed,
        false => Difference::Marked,
    };
    changes.iter().map(difference).max()
}

struct Row {
    /// What tells it from the others.
    key: String,
    cells: HashMap<Place, Vec<String>>,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    path: String,
    /// It holds words, and not a switch or a look.
    is_text: bool,
}

impl Row {
    fn holds(&self, title: &str) -> bool {
        let texts = self.cells.iter().filter(|(place, _)| place.is_text);
        let mut texts = texts.flat_map(|(_, values)| values);
        texts.any(|text| text == title || (text.len() >= TELLING && title.contains(text.as_str())))
    }

    /// Counters and times move by themselves, so a value with a digit is not compared.
    fn changes<'a>(&'a self, now: &'a Self) -> BTreeSet<&'a Place> {
        let differs = |place: &&Place| {
            let [old, new] = [self, now].map(|row| row.cells.get(*place));
            let mut values = old.into_iter().chain(new).flatten();
            let counts = place.is_text && values.any(|text| text.contains(char::is_numeric));
            old != new && !counts
        };
        let places = self.cells.keys().chain(now.cells.keys());
        places.filter(differs).collect()
    }

    fn add(&mut self, path: &str, is_text: bool, value: String) {
        let path = path.to_owned();
        let place = Place { path, is_text };
        // A site may list a row's tags in any order.
        let values = self.cells.entry(place).or_default();
        values.insert(values.partition_point(|known| *known < value), value);
    }
}

fn rows(answer: &str) -> Vec<Row> {
    let mut rows = match json_in(answer) {
        Some(json) => json_rows(&json),
        None => dom::parse(answer).map_or_else(|_| Vec::new(), |page| html_rows(&page)),
    };
    let mut seen: HashMap<String, usize> = HashMap::new();
    for row in &mut rows {
        let twins = seen.entry(row.key.clone()).or_default();
        row.key = format!("{twins} {}", row.key);
        *twins += 1;
    }
    rows
}

/// The objects of its longest array.
fn json_rows(json: &Value) -> Vec<Row> {
    fn longest(json: &Value) -> &[Value] {
        let inner: Vec<&[Value]> = match json {
            Value::Array(items) if items.len() > 1 && items[0].is_object() => return items,
            Value::Array(items) => items.iter().map(longest).collect(),
            Value::Object(members) => members.values().map(longest).collect(),
            _ => Vec::new(),
        };
        let own = json.as_array().map_or(&[][..], Vec::as_slice);
        let longest = inner.into_iter().max_by_key(|items| items.len());
        longest.filter(|items| items.len() > 1).unwrap_or(own)
    }
    fn fill(row: &mut Row, path: &str, value: &Value) {
        match value {
            Value::Object(members) => members
                .iter()
                .for_each(|(key, value)| fill(row, &format!("{path}/{key}"), value)),
            Value::Array(items) => items.iter().for_each(|item| fill(row, path, item)),
            Value::String(text) => row.add(path, true, text.clone()),
            Value::Number(number) if number.as_u64().is_none_or(|n| n > 1) => {
                row.add(path, true, number.to_string());
            }
            Value::Number(_) | Value::Null => {}
            switch => row.add(path, false, switch.to_string()),
        }
    }
    let row = |item: &Value| {
        let id = ["id", "ID", "uuid", "key"]
            .iter()
            .find_map(|key| item.get(key));
        let first = || item.as_object()?.values().find(|value| value.is_string());
        let key = id.or_else(first).map(Value::to_string).unwrap_or_default();
        let cells = HashMap::new();
        let mut row = Row { key, cells };
        fill(&mut row, "", item);
        row
    };
    longest(json).iter().map(row).collect()
}

/// The children with a link of each element that has several, by the first link of each.
fn html_rows(page: &Html) -> Vec<Row> {
    fn fill(row: &mut Row, path: &str, element: ElementRef<'_>) {
        let look = element
            .attr("class")
            .filter(|class| !class.trim().is_empty());
        let look = look.map(|class| class.replace(char::is_numeric, ""));
        row.add(path, false, look.unwrap_or_default());
        let is_cell = matches!(dom::tag(element), "td" | "th");
        let column = is_cell.then(|| element.prev_siblings().count());
        let path = column.map_or(path.to_owned(), |column| format!("{path}/{column}"));
        for child in element.children() {
            match (ElementRef::wrap(child), child.value().as_text()) {
                (Some(inner), _) if matches!(dom::tag(inner), "script" | "style") => {}
                (Some(inner), _) => fill(row, &path, inner),
                (_, Some(text)) if !text.trim().is_empty() => {
                    row.add(&path, true, crate::text::words::squeeze(text));
                }
                _ => {}
            }
        }
    }
    let first_link = |element: ElementRef<'_>| {
        let mut links = element
            .descendent_elements()
            .filter(|e| dom::tag(*e) == "a");
        let link = links.find(|a| a.attr("href").is_some_and(|href| !href.starts_with('#')))?;
        Some(format!("{} {}", link.attr("href")?, dom::text(link)))
    };
    let lists = page.root_element().descendent_elements().map(|parent| {
        let first = parent.child_elements().last().map(dom::tag);
        let alike = parent
            .child_elements()
            .filter(|e| Some(dom::tag(*e)) == first);
        alike.collect::<Vec<_>>()
    });
    let weight = |rows: &Vec<ElementRef<'_>>| {
        let size =
            |row: &ElementRef<'_>| row.text().map(|t| t.trim().len()).take(20).sum::<usize>();
        let linked = rows.iter().filter(|row| first_link(**row).is_some());
        linked.map(|row| size(row).min(LONG_ROW)).sum::<usize>() * rows.len().min(8)
    };
    let main = lists.filter(|rows| rows.len() > 1).max_by_key(weight);
    let row = |element: ElementRef<'_>| {
        let (key, cells) = (first_link(element)?, HashMap::new());
        let mut row = Row { key, cells };
        fill(&mut row, "", element);
        Some(row)
    };
    main.into_iter().flatten().filter_map(row).collect()
}

/// A row's link may be labelled with all of the row, of which a piece this long is its title.
const TELLING: usize = 16;
const LONG_ROW: usize = 120;
