//! Which field of a new extraction holds what each field of an old one did.

use std::collections::HashSet;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::derived;
use super::rows::{Pair, gist};
use crate::extract::Row;
use crate::spec::{Extraction, Field, FieldType, Format, Shape, Tool, ValueType};
use crate::text::wording::{LONGEST_WORD, clip, count, list};

#[derive(Debug, Default, PartialEq)]
pub struct Matching {
    /// The new name of each old field.
    pub names: IndexMap<String, String>,
    /// How many of those the values showed. The others have kept the site's own name.
    pub by_value: usize,
    /// Fields that no call returned by default, or that few rows had.
    pub lost: Vec<String>,
}

pub struct Evidence<'a> {
    pub old: &'a Tool,
    pub new: &'a Tool,
    pub pairs: &'a [Pair<'a>],
    /// All that the new tool was seen to return.
    pub rows: &'a [&'a Row],
}

impl Evidence<'_> {
    /// Fields to add to the new tool, for old ones whose values it has only in another form.
    pub fn derived(&self) -> Vec<(String, Field)> {
        let offered = self.offered();
        let unmatched = self.old.result.fields.keys();
        let unmatched = unmatched.filter(|name| self.by_value(name, &offered).is_none());
        let derive = |name: &String| {
            let field = derived::field(name, &self.new.result, self.pairs)?;
            Some((format!("wma_{name}"), field))
        };
        unmatched.filter_map(derive).collect()
    }

    /// The new extraction under the old names, and notes on it. Fails with the reason if it is not
    /// shown to be of the same things. `is_heir` says that the old tool's own steps lead to it.
    pub fn conclusion(&self, is_heir: bool) -> Result<(Extraction, Vec<String>), String> {
        let no_record = || "none of its earlier records is there to match the fields by".to_owned();
        // Any list may have an id and a title, so names vouch only for the same endpoint.
        if self.pairs.is_empty() && !self.old.is_same_tool(self.new) {
            return Err(no_record());
        }
        let matching = self
            .matching()
            .map_err(|reason| match self.pairs.is_empty() {
                true => no_record(),
                false => reason,
            })?;
        let (by_value, all) = (matching.by_value, matching.names.len());
        let is_shown =
            by_value * 2 > all || (is_heir && by_value > 0) || self.old.is_same_tool(self.new);
        if all == 0 || !is_shown {
            return Err("too few fields have the values that they had".to_owned());
        }
        let mut notes = vec![match self.pairs.len() {
            0 => "No earlier record is still there. Each field has kept the site's name for it."
                .to_owned(),
            found => format!(
                "{by_value} of {} matched by value, in {}.",
                count(all, "field"),
                count(found, "earlier record")
            ),
        }];
        let result = self.extraction(&matching);
        let lost = matching
            .lost
            .iter()
            .filter(|name| !result.fields.contains_key(*name));
        let lost: Vec<&str> = lost.map(String::as_str).collect();
        if !lost.is_empty() {
            notes.push(format!(
                "These extra or rare fields were not found: {}.",
                list(lost, 300)
            ));
        }
        Ok((result, notes))
    }

    /// Fails with the reason if a field that callers rely on is nowhere.
    pub fn matching(&self) -> Result<Matching, String> {
        let old = &self.old.result;
        let had = self.pairs.iter().flat_map(|(was, _)| was.keys());
        let wanted = old.fields.keys().chain(&self.old.proof.fields).chain(had);
        let wanted: IndexSet<&String> = wanted.collect();
        let offered = self.offered();
        let shown: Vec<Option<&String>> = wanted
            .iter()
            .map(|name| self.by_value(name, &offered))
            .collect();
        let mut matching = Matching {
            by_value: shown.iter().flatten().count(),
            ..Matching::default()
        };
        for (name, found) in wanted.into_iter().zip(&shown) {
            let is_free = |kept: &String| offered.contains(kept) && !shown.contains(&Some(kept));
            let kept = || self.by_source(name).filter(is_free);
            match found.cloned().or_else(kept) {
                Some(found) => drop(matching.names.insert(name.clone(), found)),
                None if self.is_relied_on(name) => {
                    let name = clip(name, LONGEST_WORD);
                    return Err(format!("no field has the values that `{name}` had"));
                }
                None => matching.lost.push(name.clone()),
            }
        }
        Ok(matching)
    }

    /// The new extraction, under the old names and types. What only it has is extra.
    fn extraction(&self, matching: &Matching) -> Extraction {
        let (old, new) = (&self.old.result, &self.new.result);
        let mut result = Extraction {
            fields: IndexMap::new(),
            ..new.clone()
        };
        for (name, found) in &matching.names {
            let Some(field) = listed(new, found) else {
                result
                    .labels
                    .extend((name != found).then(|| (found.clone(), name.clone())));
                result
                    .extra
                    .extend((!old.returns(name)).then(|| name.clone()));
                continue;
            };
            let field = Field {
                kind: self.kind(name, found).unwrap_or(field.kind),
                extra: !old.returns(name),
                ..field
            };
            result.fields.insert(name.clone(), field);
        }
        // A member that no record had, then or now, may still come where the others have stayed.
        let stays =
            |(name, found): (&String, &String)| old.name_in(name, new).as_ref() == Some(found);
        if (old.format, new.format) == (Format::Json, Format::Json)
            && matching.names.iter().all(stays)
        {
            let unseen = old.fields.iter().filter(|(name, _)| {
                matching.lost.contains(name) && self.held(name).next().is_none()
            });
            result
                .fields
                .extend(unseen.map(|(name, field)| (name.clone(), field.clone())));
        }
        for name in self.offered() {
            let is_spare = !matching.names.contains_key(name)
                && !matching.lost.contains(name)
                && !matching.names.values().any(|found| found == name);
            if let Some(field) = listed(new, name).filter(|_| is_spare) {
                let extra = true;
                result.fields.insert(name.clone(), Field { extra, ..field });
            }
        }
        result
    }

    fn offered(&self) -> IndexSet<&String> {
        let returned = self.rows.iter().flat_map(|row| row.keys());
        self.new.result.fields.keys().chain(returned).collect()
    }

    /// The field that has this one's value in most rows. Of equals, the one with the nearest name.
    fn by_value<'n>(&self, name: &str, offered: &IndexSet<&'n String>) -> Option<&'n String> {
        let held: Vec<(&Value, &Row)> = self.held(name).collect();
        let agreeing = |other: &str| {
            let agrees =
                |(was, now): &&(&Value, &Row)| now.get(other).is_some_and(|v| same(was, v));
            held.iter().filter(agrees).count()
        };
        let kept = self.by_source(name);
        let likeness = |other: &str| match kept.as_deref() == Some(other) {
            true => 100,
            false => (strsim::sorensen_dice(name, other) * 99.0) as usize,
        };
        let scored = offered.iter().rev().map(|o| (agreeing(o), likeness(o), *o));
        let (rows, likeness, best) = scored.max_by_key(|(rows, like, _)| (*rows, *like))?;
        // A column of zeros or of flags equals any other such column.
        let distinct: HashSet<String> = held.iter().map(|(was, _)| gist(was)).collect();
        let is_telling = distinct.len() > 2
            || distinct
                .iter()
                .any(|v| v.len() > 2 && v != "true" && v != "false");
        let is_most = rows > 0 && rows * 5 >= held.len() * 3;
        (is_most && (is_telling || likeness >= ALIKE)).then_some(best)
    }

    /// The field that the site still calls by this one's name, if the values do not speak against it.
    fn by_source(&self, name: &str) -> Option<String> {
        let (old, new) = (&self.old.result, &self.new.result);
        let found = old.name_in(name, new)?;
        // A selector is no name: one place in a row may hold anything after a change.
        let is_named = match old.fields.get(name) {
            Some(field) if old.format == Format::Html => {
                old.reads_where(new) && !field.at.contains(":nth")
            }
            _ => old.format == new.format,
        };
        let is_page_text = (old.format, old.shape) == (Format::Html, Shape::Record)
            && found == "text"
            && self.old.is_same_tool(self.new);
        let may_be = |(was, now): (&Value, &Row)| {
            now.get(&found)
                .is_some_and(|v| same(was, v) || may_have_become(was, v))
        };
        (is_named && (is_page_text || self.held(name).all(may_be))).then_some(found)
    }

    fn is_relied_on(&self, name: &String) -> bool {
        self.old.result.returns(name)
            && (self.old.proof.fields.contains(name) || self.held(name).count() > 1)
    }

    /// The conversion that gives a field its old type, if it has another now.
    fn kind(&self, name: &str, found: &str) -> Option<FieldType> {
        let mut now = self.rows.iter().filter_map(|row| row.get(found));
        let was = self.old.result.fields.get(name).map(|field| field.kind);
        let (was_number, was_text) = match (self.held(name).next(), self.old.proof.types.get(name))
        {
            (Some((value, _)), _) => (value.is_number(), value.is_string()),
            (None, kind) => (
                kind == Some(&ValueType::Number),
                kind == Some(&ValueType::Text),
            ),
        };
        let is_plain = self
            .new
            .result
            .fields
            .get(found)
            .is_some_and(|f| f.kind == FieldType::Plain);
        match now.next()? {
            Value::String(_) if was_number => Some(FieldType::Number),
            Value::Number(_) if was_text => Some(FieldType::Text),
            _ => was.filter(|was| is_plain && matches!(was, FieldType::Number | FieldType::Text)),
        }
    }

    /// A field's old values, each with its row as that is now.
    fn held(&self, name: &str) -> impl Iterator<Item = (&Value, &Row)> {
        let pairs = self.pairs.iter();
        pairs.filter_map(move |(was, now)| Some((was.get(name)?, *now)))
    }
}

/// A field as a spec can list it. A table's own columns can be listed, and a page's labels cannot.
fn listed(how: &Extraction, name: &str) -> Option<Field> {
    let column = || Field {
        at: name.to_owned(),
        kind: FieldType::Number,
        ..Field::default()
    };
    let own = how.fields.get(name).cloned();
    own.or_else(|| (how.format == Format::Table).then(column))
}

fn same(was: &Value, now: &Value) -> bool {
    let (was, now) = (gist(was), gist(now));
    let instant = |text: &str| text.parse::<jiff::Timestamp>().ok();
    if was == now || instant(&was).is_some_and(|was| instant(&now) == Some(was)) {
        return true;
    }
    let words = |text: &'_ str| -> HashSet<String> {
        let words = text.split(|c: char| !c.is_alphanumeric());
        words.filter(|w| !w.is_empty()).map(str::to_owned).collect()
    };
    match (link_end(&was), link_end(&now)) {
        // A record keeps its id when its address moves.
        (Some(was), Some(now)) => was == now,
        (None, None) => {
            let (was, now) = (words(&was), words(&now));
            let shared = was.intersection(&now).count();
            was.len() >= PROSE && shared * 4 >= was.len() * 3 && shared * 2 >= now.len()
        }
        _ => false,
    }
}

fn link_end(text: &str) -> Option<&str> {
    let is_link = text.starts_with("http") && text.contains("://") && !text.contains(' ');
    let mut parts = text.rsplit(['/', '=']);
    parts.find(|part| !part.is_empty()).filter(|_| is_link)
}

/// Counts and times change by themselves. A number that is a hundred times larger has a new unit.
fn may_have_become(was: &Value, now: &Value) -> bool {
    let has_digits = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    match (was, now) {
        (Value::Number(_), Value::Number(_)) => {
            let [was, now] = [was, now].map(|n| n.as_f64().unwrap_or_default().abs() + 2.0);
            was.max(now) <= was.min(now) * 5.0
        }
        (Value::String(was), Value::String(now)) => has_digits(was) && has_digits(now),
        (Value::Object(was), Value::Object(now)) => {
            was.keys().filter(|key| now.contains_key(*key)).count() * 2 >= was.len()
        }
        (Value::Array(was), Value::Array(now)) => was.iter().any(|item| {
            now.iter()
                .any(|own| same(item, own) || may_have_become(item, own))
        }),
        _ => false,
    }
}

/// The number of words from which a text is known by most of them.
const PROSE: usize = 6;
/// How much of a name, in percent, another must share to be a respelling of it.
const ALIKE: usize = 60;
