//! Parses a JSON listing without the members of its rows that the tool never reads. They are most
//! of a usual answer, and building them would be most of a call's time.

use std::fmt;

use serde::de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::formats::with_named_cells;
use super::numbers::guarded;
use crate::spec::{Format, NextPage, Shape, Tool};
use crate::text::pointer::unescaped;

/// None unless the tool names its fields, and the text has objects where it expects rows.
pub(super) fn listing(tool: &Tool, text: &str) -> Option<Value> {
    let how = &tool.result;
    let is_plain = how.format == Format::Json && how.script.is_none();
    // A record of such a size is no error, whose members would have to be read.
    let is_huge_record = how.only_listed && how.at.is_empty() && text.len() > HUGE;
    if !is_plain || how.fields.is_empty() || (how.shape == Shape::Record && !is_huge_record) {
        return None;
    }
    let mut read: Vec<&str> = how.fields.values().map(|field| &*field.at).collect();
    if let Some(paging) = &tool.paging {
        let from_root = match &paging.next {
            NextPage::Token(at) | NextPage::LinkAt(at) => Some(at),
            _ => None,
        };
        let in_rows = format!("{}/", how.at);
        let mut from_root = from_root.into_iter().chain(&paging.more);
        if from_root.any(|at| at.starts_with(&in_rows)) {
            return None;
        }
        if let NextPage::LastRow(at) = &paging.next {
            read.push(at);
        }
    }
    let members: Option<Vec<_>> = read.into_iter().map(|at| keys(at).next()).collect();
    let (path, members) = (keys(&how.at).collect::<Vec<_>>(), members?);
    let root = match how.shape {
        Shape::Rows => Part::Above(&path, &members),
        Shape::Record => Part::Row(&members),
    };
    let text = guarded(text);
    let mut parser = serde_json::Deserializer::from_str(&text);
    let value = root.deserialize(&mut parser).ok()?;
    parser.end().ok().map(|()| with_named_cells(value))
}

fn keys(pointer: &str) -> impl Iterator<Item = String> {
    pointer.split('/').skip(1).map(unescaped)
}

#[derive(Clone, Copy)]
enum Part<'a> {
    /// The keys that lead from here to the rows, and the members to keep of each row.
    Above(&'a [String], &'a [String]),
    Row(&'a [String]),
}

impl<'de> DeserializeSeed<'de> for Part<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<Value, D::Error> {
        match self {
            Self::Above([], _) => parser.deserialize_any(self),
            _ => parser.deserialize_map(self),
        }
    }
}

impl<'de> Visitor<'de> for Part<'_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a listing")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let (Self::Above(_, members) | Self::Row(members)) = self;
        std::iter::from_fn(|| items.next_element_seed(Self::Row(members)).transpose()).collect()
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut kept = Map::new();
        while let Some(key) = entries.next_key::<String>()? {
            let value = match self {
                Self::Above([next, rest @ ..], members) if *next == key => {
                    entries.next_value_seed(Self::Above(rest, members))?
                }
                // Rows that are keyed by id. A member that is no object ends the sparse parse.
                Self::Above([], members) => entries.next_value_seed(Self::Row(members))?,
                Self::Row(members) if !members.contains(&key) => {
                    entries.next_value::<IgnoredAny>()?;
                    continue;
                }
                _ => entries.next_value()?,
            };
            kept.insert(key, value);
        }
        Ok(Value::Object(kept))
    }
}

const HUGE: usize = 1 << 20;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};
    use serde_json::json;

    use super::*;
    use crate::extract::json;
    use crate::spec::testing::tool;

    fn reading(fields: Value) -> Tool {
        tool(json!({"result": {"format": "json", "shape": "rows", "at": "/a/b", "fields": fields}}))
    }

    fn paged(next: NextPage) -> Tool {
        let mut tool = reading(json!({"id": {"at": "/id"}}));
        let paging = serde_json::from_value(json!({"next": next}));
        tool.paging = Some(paging.unwrap());
        tool
    }

    #[test]
    fn rows_keep_what_is_read_and_the_rest_of_the_answer_stays_whole() {
        let text = r#"{"a": {"b": [{"id": 1, "at": 5, "bio": "x"}], "n": {"bio": 2}}, "ok": true}"#;
        assert_eq!(
            listing(&paged(NextPage::LastRow("/at".into())), text),
            Some(json!({"a": {"b": [{"id": 1, "at": 5}], "n": {"bio": 2}}, "ok": true}))
        );
        let within = paged(NextPage::Token("/a/b/0/at".into()));
        assert_eq!(listing(&within, text), None);
        let beside = paged(NextPage::Token("/a/n".into()));
        assert!(listing(&beside, text).is_some());
        assert_eq!(listing(&beside, &format!("{text} x")), None);
    }

    #[test]
    fn a_table_beside_the_rows_has_its_cells_named() {
        let text = r#"{"a": {"b": [{"id": 1}]}, "meta": {"columns": ["next"], "rows": [["t2"]]}}"#;
        let at = "/meta/rows/0/next";
        let answer = listing(&paged(NextPage::Token(at.into())), text).unwrap();
        assert_eq!(answer.pointer(at), Some(&json!("t2")));
    }

    fn object(values: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
        prop::collection::vec(("[ab/~]", values), 0..5).prop_map(Value::from_iter)
    }

    fn value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![Just(Value::Null), "[xé\"]{0,2}".prop_map(Value::from)];
        leaf.prop_recursive(2, 8, 3, |inner| {
            let list = prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from);
            prop_oneof![list, object(inner)]
        })
    }

    proptest! {
        #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

        #[test]
        fn the_rows_are_those_of_the_whole_answer(
            rows in prop::collection::vec(object(value()), 0..4),
            at in "/(a|b|~0|~1)(/(a|0|\\*|~1))?",
        ) {
            let (tool, whole) = (reading(json!({"x": {"at": at}})), json!({"a": {"b": rows}}));
            let read = |root| json::read(&tool.result, root, &"https://site.test".parse().unwrap());
            let sparse = listing(&tool, &whole.to_string()).unwrap();
            prop_assert_eq!(read(&sparse), read(&whole));
        }
    }
}
