//! YAML as JSON. An alias counts for all that it copies, so a small file cannot fill the memory.

use std::collections::HashMap;

use saphyr_parser::{Event, Parser, ScalarStyle, StrInput};
use serde_json::{Map, Value};

use super::document::{Error, MAX_BYTES, MAX_VALUES};
use crate::extract::json::plain;

/// The first document of a stream.
pub fn parse(text: &str) -> Result<Value, Error> {
    let mut reader = Reader {
        events: Parser::new_from_str(text),
        anchors: HashMap::new(),
        values: 0,
        bytes: 0,
    };
    loop {
        match reader.next()? {
            Event::StreamStart | Event::DocumentStart(_) => {}
            event => return reader.node(event, 0),
        }
    }
}

struct Reader<'a> {
    events: Parser<'a, StrInput<'a>>,
    anchors: HashMap<usize, Value>,
    values: usize,
    bytes: usize,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Result<Event<'a>, Error> {
        match self.events.next_event() {
            Some(Ok((event, _))) => Ok(event),
            Some(Err(error)) => {
                let (problem, line) = (error.info(), error.marker().line());
                Err(Error::Syntax(format!("{problem} at line {line}")))
            }
            None => Err(Error::Syntax("it ends too soon".to_owned())),
        }
    }

    fn node(&mut self, event: Event<'a>, depth: usize) -> Result<Value, Error> {
        self.spend(depth, 0)?;
        let (value, anchor) = match event {
            Event::Scalar(text, ScalarStyle::Plain, anchor, None) => (typed(&text), anchor),
            Event::Scalar(text, _, anchor, _) => (text.into(), anchor),
            Event::SequenceStart(anchor, _) => (self.items(depth + 1)?.into(), anchor),
            Event::MappingStart(anchor, _) => (members(self.items(depth + 1)?), anchor),
            Event::Alias(anchor) => {
                // An alias inside its own anchor has no value yet, and would have no end.
                let value = self.anchors.get(&anchor).cloned().unwrap_or_default();
                self.spend_on_copy(&value, depth)?;
                (value, 0)
            }
            _ => (Value::Null, 0),
        };
        if anchor != 0 {
            self.spend_on_copy(&value, depth)?;
            self.anchors.insert(anchor, value.clone());
        }
        Ok(value)
    }

    /// The nodes up to the end of a sequence or a mapping.
    fn items(&mut self, depth: usize) -> Result<Vec<Value>, Error> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event::SequenceEnd | Event::MappingEnd => return Ok(items),
                event => items.push(self.node(event, depth)?),
            }
        }
    }

    fn spend_on_copy(&mut self, value: &Value, depth: usize) -> Result<(), Error> {
        self.spend(depth, value.as_str().map_or(0, str::len))?;
        for item in value.as_array().into_iter().flatten() {
            self.spend_on_copy(item, depth + 1)?;
        }
        for (key, member) in value.as_object().into_iter().flatten() {
            self.spend(depth, key.len())?;
            self.spend_on_copy(member, depth + 1)?;
        }
        Ok(())
    }

    fn spend(&mut self, depth: usize, bytes: usize) -> Result<(), Error> {
        (self.values, self.bytes) = (self.values + 1, self.bytes + bytes);
        match depth > MAX_DEPTH || self.values > MAX_VALUES || self.bytes > MAX_BYTES {
            true => Err(Error::TooLarge),
            false => Ok(()),
        }
    }
}

/// An object of keys and values in turn. Those that `<<` merges in give way to its own.
fn members(items: Vec<Value>) -> Value {
    let (mut members, mut items) = (Map::new(), items.into_iter());
    while let (Some(key), Some(value)) = (items.next(), items.next()) {
        let merged = match value {
            Value::Array(sources) if key == "<<" => sources,
            source if key == "<<" => vec![source],
            value => {
                // A key that is a collection has no JSON form.
                if !key.is_array() && !key.is_object() {
                    members.insert(plain(&key), value);
                }
                continue;
            }
        };
        for source in merged {
            if let Value::Object(source) = source {
                for (key, value) in source {
                    members.entry(key).or_insert(value);
                }
            }
        }
    }
    members.into()
}

/// A plain scalar, by YAML 1.2: `no` and `on` are words.
fn typed(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "true" | "True" | "TRUE" => true.into(),
        "false" | "False" | "FALSE" => false.into(),
        _ => crate::extract::json::number(text).unwrap_or_else(|| text.into()),
    }
}

const MAX_DEPTH: usize = 128;
