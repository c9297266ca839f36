//! References and composed schemas. Each step is counted, so that no cycle or fan-out runs on.

use std::cell::Cell;

use indexmap::IndexMap;
use percent_encoding::percent_decode_str;
use serde_json::Value;

pub struct Resolver<'a> {
    pub root: &'a Value,
    steps_left: Cell<usize>,
}

/// A schema together with all that it refers to or is composed of, in the order written.
#[derive(Default)]
pub struct Schema<'a>(Vec<&'a Value>);

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Value) -> Self {
        let steps_left = Cell::new(STEPS);
        Self { root, steps_left }
    }

    /// What a value refers to, or itself. None if that is in another file, missing or endless.
    pub fn follow(&self, mut value: &'a Value) -> Option<&'a Value> {
        for _ in 0..LONGEST_CHAIN {
            match value.get("$ref") {
                Some(reference) => value = self.target(reference)?,
                None => return Some(value),
            }
        }
        None
    }

    /// Of alternatives, it takes the first that is not `null`.
    pub fn schema(&self, value: &'a Value) -> Schema<'a> {
        let mut parts = vec![value];
        let mut next = 0;
        while let Some(part) = parts.get(next).copied().filter(|_| self.step()) {
            next += 1;
            let listed = |key| part[key].as_array().into_iter().flatten().take(PARTS);
            let mut alternatives = listed("oneOf").chain(listed("anyOf"));
            let target = part.get("$ref").and_then(|text| self.target(text));
            let inner = target.into_iter().chain(listed("allOf"));
            let mut place = next;
            for inner in inner.chain(alternatives.find(|one| one["type"] != "null")) {
                if parts.len() < PARTS && !parts.iter().any(|known| std::ptr::eq(*known, inner)) {
                    parts.insert(place, inner);
                    place += 1;
                }
            }
        }
        Schema(parts)
    }

    /// Whether something was left unread, so that what was read cannot be relied on.
    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    fn target(&self, reference: &Value) -> Option<&'a Value> {
        let pointer = reference.as_str()?.strip_prefix('#')?;
        let pointer = Some(pointer).filter(|pointer| pointer.len() <= LONGEST_POINTER)?;
        self.root
            .pointer(&percent_decode_str(pointer).decode_utf8().ok()?)
    }

    fn step(&self) -> bool {
        self.steps_left
            .replace(self.steps_left.get().saturating_sub(1))
            > 0
    }
}

impl<'a> Schema<'a> {
    /// `null` where no part has the keyword.
    pub fn get(&self, keyword: &str) -> &'a Value {
        let found = self.0.iter().find_map(|part| part.get(keyword));
        found.unwrap_or(&Value::Null)
    }

    /// Its JSON type, or nothing if it names none.
    pub fn kind(&self) -> &'a str {
        let declared = self.get("type");
        let mut listed = declared.as_array().into_iter().flatten().take(PARTS);
        let named = listed.find(|kind| *kind != "null").unwrap_or(declared);
        match named.as_str() {
            Some(kind) => kind,
            None if self.get("properties").is_object() => "object",
            None if self.get("items").is_object() => "array",
            None => "",
        }
    }

    pub fn properties(&self) -> IndexMap<&'a str, &'a Value> {
        let all = self.0.iter().filter_map(|p| p["properties"].as_object());
        let mut properties = IndexMap::new();
        for (name, schema) in all.flatten().take(PROPERTIES) {
            if name.len() <= LONGEST_NAME {
                properties.entry(name.as_str()).or_insert(schema);
            }
        }
        properties
    }

    pub fn required(&self) -> Vec<&'a str> {
        let all = self.0.iter().filter_map(|part| part["required"].as_array());
        let names = all.flatten().take(PROPERTIES);
        names.filter_map(Value::as_str).collect()
    }
}

/// The longest name of a property or a parameter that is read.
pub const LONGEST_NAME: usize = 100;

/// For one operation.
const STEPS: usize = 2000;
const PARTS: usize = 32;
const PROPERTIES: usize = 200;
const LONGEST_CHAIN: usize = 16;
const LONGEST_POINTER: usize = 500;
