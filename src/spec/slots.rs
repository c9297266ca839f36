//! Where in its request each of a tool's parameters goes, whatever it is called.

use std::collections::HashMap;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::{Piece, Request, Tool, pieces, placeholder, placeholders};
use crate::text::pointer::{child, unescaped};

/// New names by old ones.
pub type Renaming = HashMap<String, String>;

impl Request {
    /// Each of its leaves, by its JSON pointer.
    pub(super) fn slots(&self) -> IndexMap<String, Value> {
        leaves(&json!(self))
    }
}

impl Tool {
    /// Each leaf of the request and of the page steps, by its JSON pointer. A path is its segments.
    pub fn slots(&self) -> IndexMap<String, Value> {
        let mut root = json!(self.request);
        root["via"] = json!(self.via);
        for part in ["path", "fragment"] {
            if let Some(text) = root.get(part).and_then(Value::as_str) {
                root[part] = text.split('/').collect();
            }
        }
        leaves(&root)
    }

    /// The pointer to the first slot that a parameter fills.
    pub fn slot_of(&self, name: &str) -> Option<String> {
        let fills = |(at, value): &(String, Value)| {
            let mut names = placeholders(at).chain(placeholders(value.as_str().unwrap_or("")));
            names.any(|own| own == name)
        };
        let (at, _) = self.slots().into_iter().find(fills)?;
        Some(unnamed(&at))
    }

    /// For each parameter, the one of another tool that fills the same slot.
    pub fn params_in(&self, other: &Self) -> Renaming {
        let theirs = other.params.keys().map(|name| (other.slot_of(name), name));
        let mut theirs: Vec<_> = theirs.collect();
        let pairs = self.params.keys().filter_map(|name| {
            let slot = self.slot_of(name);
            let same = |(own, _): &(Option<String>, &String)| *own == slot;
            let named = theirs.iter().position(|one| same(one) && one.1 == name);
            let at = named.or_else(|| theirs.iter().position(same))?;
            Some((name.clone(), theirs.remove(at).1.clone()))
        });
        pairs.collect()
    }

    /// Sets a slot of the query, the headers or the body. False if nothing there could hold it.
    pub fn set_slot(&mut self, at: &str, value: Value) -> bool {
        let mut root = json!(self.request);
        root["query"] = json!(self.request.query);
        root["headers"] = json!(self.request.headers);
        let (parent, key) = at.rsplit_once('/').unwrap_or_default();
        let holder = root.pointer_mut(parent).and_then(Value::as_object_mut);
        let Some(members) = holder.filter(|_| !parent.is_empty()) else {
            return false;
        };
        members.insert(unescaped(key), value);
        let request = serde_json::from_value(root);
        request.map(|request| self.request = request).is_ok()
    }

    /// Renames parameters or fetched values, all at once. The request keeps its own keys.
    pub fn rename_values(&mut self, names: &Renaming) {
        let new = |name: String| names.get(&name).cloned().unwrap_or(name);
        let params = std::mem::take(&mut self.params).into_iter();
        self.params = params.map(|(name, param)| (new(name), param)).collect();
        let tokens = std::mem::take(&mut self.tokens).into_iter();
        self.tokens = tokens.map(|(name, token)| (new(name), token)).collect();
        for call in &mut self.proof.calls {
            let arguments = std::mem::take(call).into_iter();
            *call = arguments.map(|(name, value)| (new(name), value)).collect();
        }
        for step in &mut self.steps {
            if let Some(how) = &mut step.look_up {
                how.argument = new(std::mem::take(&mut how.argument));
            }
            for takes in [&mut step.take, &mut step.keep] {
                let old = std::mem::take(takes).into_iter();
                *takes = old.map(|(name, take)| (new(name), take)).collect();
            }
        }
        let text = json!([self.request, self.via, self.steps]).to_string();
        let text = substitute(&text, |name| names.get(name).map(|new| placeholder(new)));
        (self.request, self.via, self.steps) =
            serde_json::from_str(&text).expect("legal names need no escape");
    }
}

/// A template in which every placeholder is `{{_}}`.
pub(super) fn unnamed(template: &str) -> String {
    substitute(template, |_| Some(placeholder("_")))
}

pub(super) fn leaves(root: &Value) -> IndexMap<String, Value> {
    let mut leaves = IndexMap::new();
    gather(root, String::new(), &mut leaves);
    leaves
}

fn substitute(template: &str, with: impl Fn(&str) -> Option<String>) -> String {
    let each = pieces(template).into_iter().map(|piece| match piece {
        Piece::Text("") => placeholder(""),
        Piece::Text(text) => text.to_owned(),
        Piece::Placeholder(name) => with(name).unwrap_or_else(|| placeholder(name)),
    });
    each.collect()
}

fn gather(value: &Value, at: String, slots: &mut IndexMap<String, Value>) {
    match value {
        Value::Object(members) => {
            for (key, member) in members {
                gather(member, child(&at, key), slots);
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                gather(item, child(&at, &index.to_string()), slots);
            }
        }
        leaf => drop(slots.insert(at, leaf.clone())),
    }
}
