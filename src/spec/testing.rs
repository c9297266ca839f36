//! Small specs for tests, written as the JSON that differs from a plain tool.

use serde_json::{Value, json};

use super::Tool;

/// The same cases on every run.
pub fn seeded() -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

pub fn tool(changes: Value) -> Tool {
    serde_json::from_value(tool_json(changes)).unwrap()
}

pub fn spec_json(tools: impl IntoIterator<Item = Value>) -> Value {
    let tools: Vec<Value> = tools.into_iter().map(tool_json).collect();
    json!({"format_version": 1, "id": "site", "entry": "https://site.test/", "tools": tools})
}

fn tool_json(changes: Value) -> Value {
    let mut tool = json!({
        "name": "list_items", "description": "Lists items.", "enabled": true, "effect": "read",
        "request": {"method": "GET", "origin": "https://site.test", "path": "/"},
        "result": {"format": "json", "shape": "rows"},
        "proof": {"verdict": "observed"},
    });
    merge(&mut tool, changes);
    tool
}

fn merge(base: &mut Value, changes: Value) {
    match (base, changes) {
        (Value::Object(base), Value::Object(changes)) => {
            for (key, change) in changes {
                merge(base.entry(key).or_insert(Value::Null), change);
            }
        }
        (base, change) => *base = change,
    }
}
