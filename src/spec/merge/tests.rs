use proptest::prelude::*;
use serde_json::{Value, json};

use super::*;
use crate::spec::testing::{spec_json, tool};

/// A listing with a search, a filter and two fields, changed as given.
fn listing(changes: Value) -> Tool {
    let mut json = json!({
        "params": {"q": {"type": "string"}, "state": {"type": "string", "enum": ["open", "shut"]}},
        "request": {"path": "/items", "query": {"q": "{{q}}", "state": "{{state}}"}},
        "result": {"fields": {"id": {"at": "/id"}, "title": {"at": "/title"}}},
    });
    for (pointer, value) in changes.as_object().unwrap() {
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let members = json.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        match value {
            Value::Null => members.shift_remove(key),
            value => members.insert(key.to_owned(), value.clone()),
        };
    }
    tool(json)
}

fn grown() -> Tool {
    listing(json!({
        "/description": "Lists more.",
        "/params/craft": {"type": "string"}, "/request/query/craft": "{{craft}}",
        "/params/state/enum": ["open", "shut", "lost"],
        "/result/fields/town": {"at": "/town", "extra": true},
    }))
}

fn at(name: &str, path: &str) -> Tool {
    tool(json!({"name": name, "request": {"path": path}}))
}

fn merged(base: &[Tool], ours: &[Tool], theirs: &[Tool], drifted: &[&str]) -> Merged {
    let mut spec: Spec = serde_json::from_value(spec_json([])).unwrap();
    spec.tools = ours.to_vec();
    let standings = drifted.iter().map(|n| (n.to_string(), Standing::Drifted));
    let merged = merge(base, &spec, theirs, &standings.collect());
    merged.spec.validate().unwrap();
    merged
}

fn states(merged: &Merged) -> Vec<(&str, bool)> {
    let tools = merged.spec.tools.iter();
    tools.map(|tool| (&*tool.name, tool.enabled)).collect()
}

#[test]
fn a_disabled_tool_gains_what_is_new() {
    let plain = [listing(json!({"/enabled": false}))];
    let merged = merged(&plain, &plain, &[grown()], &[]);
    let enabled = false;
    let grown = [Tool { enabled, ..grown() }];
    assert_eq!(merged.spec.tools, grown);
    assert_eq!(merged.base, grown);
    let what = [
        "more values for state",
        "the option craft",
        "the extra field town",
    ];
    assert_eq!(merged.gains[0].what, what);
}

#[test]
fn an_enabled_tool_is_offered_what_is_new_until_it_takes_it() {
    let plain = [listing(json!({}))];
    let first = merged(&plain, &plain, &[grown()], &[]);
    assert_eq!(first.spec.tools, plain);
    assert_eq!(first.gains[0].tool, grown());
    assert_eq!(merged(&first.base, &plain, &[grown()], &[]), first);
    let taken = merged(&first.base, &[grown()], &[grown()], &[]);
    assert_eq!((taken.gains, taken.base), (vec![], vec![grown()]));
}

#[test]
fn a_poorer_capture_takes_nothing_away() {
    let merged = merged(&[grown()], &[grown()], &[at("list_things", "/items")], &[]);
    assert_eq!(merged.spec.tools, [grown()]);
}

#[test]
fn what_a_person_deleted_does_not_return() {
    let base = [listing(json!({})), at("list_ads", "/ads")];
    let ours = [listing(json!({
        "/params/q": null, "/request/query/q": null, "/result/fields/title": null,
    }))];
    assert_eq!(merged(&base, &ours, &base, &[]).spec.tools, ours);
}

#[test]
fn a_new_tool_is_disabled_has_a_free_name_and_speaks_of_the_others_by_theirs() {
    let base = [at("list_items", "/items"), at("list_towns", "/towns")];
    let ours = [at("stock", "/items"), at("list_notes", "/towns")];
    let mut new = at("list_notes", "/notes");
    new.description = "Takes an id from list_items or list_towns.".into();
    let merged = merged(&base, &ours, &[base[0].clone(), base[1].clone(), new], &[]);
    assert_eq!(
        states(&merged),
        [
            ("stock", true),
            ("list_notes", true),
            ("list_notes_2", false)
        ]
    );
    let description = &merged.spec.tools[2].description;
    assert_eq!(description, "Takes an id from stock or list_notes.");
}

#[test]
fn one_address_can_be_several_tools() {
    let does = |name: &str, query: Value| tool(json!({"name": name, "request": {"query": query}}));
    let ours = [does("list_pages", json!({"do": "index", "limit": "20"}))];
    let theirs = [
        does("list_all", json!({"do": "index", "limit": "50"})),
        does("list_changes", json!({"do": "recent"})),
    ];
    let merged = merged(&ours, &ours, &theirs, &[]);
    assert_eq!(
        states(&merged),
        [("list_pages", true), ("list_changes", false)]
    );
}

#[test]
fn without_a_base_every_tool_stays_as_it_is() {
    let ours = [listing(json!({})), at("by_hand", "/mine")];
    assert_eq!(merged(&[], &ours, &[grown()], &[]).spec.tools, ours);
}

#[test]
fn the_successor_of_a_tool_beyond_repair_is_offered_once() {
    let old = [listing(json!({}))];
    let new = [listing(
        json!({"/params/q": null, "/request/query/q": null}),
    )];
    let first = merged(&old, &old, &new, &["list_items"]);
    assert_eq!(
        states(&first),
        [("list_items", true), ("list_items_2", false)]
    );
    let second = merged(&old, &first.spec.tools, &new, &["list_items"]);
    assert_eq!(second.spec, first.spec);
}

#[test]
fn a_write_follows_its_form_only_while_it_is_disabled() {
    let write = |enabled: bool, key: &str| {
        let request = json!({"method": "POST", "body": {"form": {key: "{{text}}"}}});
        let params = json!({"text": {"type": "string"}});
        [tool(
            json!({"effect": "write", "enabled": enabled, "params": params, "request": request}),
        )]
    };
    let (old, new) = (write(false, "note"), write(false, "remark"));
    assert_eq!(merged(&old, &old, &new, &[]).spec.tools, new);
    let used = write(true, "note");
    assert_eq!(merged(&old, &used, &new, &[]).spec.tools, used);
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 64,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_edits_survive_and_a_second_merge_changes_nothing(made in any::<[bool; 6]>()) {
        let edits = [
            ("/name", json!("mine")),
            ("/description", json!("In my words.")),
            ("/enabled", json!(false)),
            ("/params/state/enum", json!(["open"])),
            ("/params/q/required", json!(true)),
            ("/result/fields/title/extra", json!(true)),
        ];
        let edits = edits.into_iter().zip(made).filter(|(_, made)| *made);
        let edits: Value = edits.map(|(edit, _)| edit).collect();
        let first = merged(&[listing(json!({}))], &[listing(edits.clone())], &[grown()], &[]);
        let after = json!(first.gains[0].tool);
        for (pointer, value) in edits.as_object().unwrap() {
            prop_assert_eq!(after.pointer(pointer), Some(value));
        }
        prop_assert!(after["params"]["craft"].is_object());
        let taken = [first.gains[0].tool.clone()];
        let second = merged(&first.base, &taken, &[grown()], &[]);
        prop_assert_eq!((second.spec.tools, second.gains), (taken.to_vec(), vec![]));
    }
}
