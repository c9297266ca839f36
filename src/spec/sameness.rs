//! Telling that two tools are the same one, though they were compiled apart or edited since.

use std::collections::HashSet;

use indexmap::IndexMap;
use serde_json::{Value, json};

use super::slots::{leaves, unnamed};
use super::{Effect, Extraction, Field, Tool, Via};

impl Tool {
    /// Whether another tool asks the same endpoint for the same kind of answer.
    pub fn is_same_tool(&self, other: &Self) -> bool {
        let frame = |tool: &Self| {
            let (request, is_page) = (&tool.request, matches!(tool.via, Via::Page { .. }));
            let address = (request.method.clone(), request.origin.clone());
            (tool.effect, tool.result.shape, is_page, address)
        };
        if frame(self) != frame(other) {
            return false;
        }
        let (own, theirs) = (self.open_slots(), other.open_slots());
        let is_named_alike = self.name == other.name;
        let names_operation = |at: &String| at.ends_with("/operationName");
        let is_one_operation = own
            .iter()
            .any(|(at, name)| names_operation(at) && theirs.get(at) == Some(name));
        let differs = |at: &String| match (own.get(at), theirs.get(at)) {
            (a, b) if a == b => false,
            // A capture that saw one record takes its id for a part of the path.
            (a, b) if at.starts_with("/path") || at.starts_with("/fragment") => {
                !(a.is_some_and(is_open) && b.is_some() && self.result.at == other.result.at)
            }
            _ if !at.starts_with("/query") && !at.starts_with("/body") => false,
            _ if is_one_operation || (is_named_alike && self.effect == Effect::Write) => false,
            (Some(a), Some(b)) => selects(a) && selects(b),
            (a, b) => a.or(b).is_some_and(selects) && !is_named_alike,
        };
        !own.keys().chain(theirs.keys()).any(differs)
    }

    /// The share, in thousandths, that two tools have in common of what they send and read.
    pub fn closeness(&self, other: &Self) -> usize {
        let parts = |tool: &Self| -> HashSet<String> {
            let result = &tool.result;
            let reading = json!([result.format, result.at, result.labels, tool.paging]);
            let slots = tool.open_slots().into_iter().chain(leaves(&reading));
            let fields = result.fields.values().map(|f| format!("{:?}", f.source()));
            let slots = slots.map(|(at, value)| format!("{at} {value}"));
            slots.chain(fields).collect()
        };
        let (own, theirs) = (parts(self), parts(other));
        IDENTICAL * own.intersection(&theirs).count() / own.union(&theirs).count()
    }

    /// The index of the earlier tool that this one is an edit of.
    pub fn origin_in<'a>(&self, earlier: impl Iterator<Item = &'a Self>) -> Option<usize> {
        let is_named = |tool: &Self| {
            let kind = |tool: &Self| (tool.effect, tool.result.shape);
            tool.name == self.name && kind(tool) == kind(self)
        };
        let likely = earlier
            .enumerate()
            .filter(|(_, tool)| tool.is_same_tool(self) || is_named(tool));
        let rank = |(index, tool): &(usize, &Self)| {
            let newest = std::cmp::Reverse(*index);
            (self.closeness(tool), is_named(tool), newest)
        };
        likely.max_by_key(rank).map(|(index, _)| index)
    }

    fn open_slots(&self) -> IndexMap<String, Value> {
        let open = |(at, value): (String, Value)| match value {
            Value::String(text) => (unnamed(&at), unnamed(&text).into()),
            value => (unnamed(&at), value),
        };
        self.slots().into_iter().map(open).collect()
    }
}

impl Extraction {
    /// Whether another takes its rows or its record from the same place.
    pub fn reads_where(&self, other: &Self) -> bool {
        (self.format, &self.at, &self.script, &self.markup)
            == (other.format, &other.at, &other.script, &other.markup)
    }

    /// What another extraction calls one of this one's fields, if it has it.
    pub fn name_in(&self, name: &str, other: &Self) -> Option<String> {
        let Some(field) = self.fields.get(name) else {
            let label = self.labels.iter().find(|(_, own)| *own == name);
            let label = label.map_or(name, |(label, _)| label);
            return Some(other.labels.get(label).map_or(label, |own| own).to_owned());
        };
        let same = |(_, theirs): &(&String, &Field)| theirs.source() == field.source();
        let named = other.fields.get_key_value(name).filter(same);
        let found = named.or_else(|| other.fields.iter().find(same));
        found.map(|(name, _)| name.clone())
    }
}

impl Field {
    /// Where its value is.
    pub fn source(&self) -> (&str, [Option<&str>; 3]) {
        let how = [&self.attribute, &self.pattern, &self.link];
        (&self.at, how.map(Option::as_deref))
    }
}

pub const IDENTICAL: usize = 1000;

fn is_open(value: &Value) -> bool {
    value.as_str().is_some_and(|text| text.contains("{{_}}"))
}

/// Whether a constant may choose what is returned, as a size or a flag does not.
fn selects(value: &Value) -> bool {
    let is_word =
        |text: &str| text.contains(char::is_alphabetic) && !matches!(text, "true" | "false");
    !is_open(value) && value.as_str().is_some_and(is_word)
}
