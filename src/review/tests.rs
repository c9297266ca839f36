pub mod agents;
mod reshaping;

use serde_json::{Value, json};
use tempfile::TempDir;

use super::*;
use crate::spec::testing::spec_json;
use crate::store::{self, Home};

/// A registered site with a search, a write that is off, and a recording of the search.
pub fn shop() -> (TempDir, Editor) {
    let folder = TempDir::new().unwrap();
    let home = Home::at(&folder.path().join("home")).unwrap();
    let search = json!({
        "name": "search_books",
        "description": "Search books for `query`. Options: shelf, limit. \
            Returns rows of id, title, a page at a time. Pass a row's id to get_book.",
        "params": {
            "query": {"type": "string", "required": true, "examples": ["kiln"]},
            "shelf": {"type": "string", "enum": ["Crafts", "Travel", "Maps"]},
            "limit": {"type": "integer", "default": 20, "examples": [20, 50]},
        },
        "request": {"path": "/books", "query": {"q": "{{query}}", "s": "{{shelf}}", "n": "{{limit}}"}},
        "result": {"fields": {"id": {"at": "/id"}, "title": {"at": "/title"}, "year": {"at": "/year", "extra": true}}},
        "proof": {"verdict": "proved", "reason": "a new word gave rows that mention it"},
    });
    let get = json!({
        "name": "get_book", "description": "Read one book.",
        "params": {"id": {"type": "integer", "required": true, "examples": [7]}},
        "request": {"path": "/books/{{id}}"}, "result": {"shape": "record"},
    });
    let review = json!({
        "name": "add_review", "description": "Changes the site: add review.",
        "effect": "write", "enabled": false,
        "params": {"text": {"type": "string", "required": true, "examples": ["Good"]}},
        "request": {"method": "POST", "path": "/reviews", "body": {"form": {"text": "{{text}}"}}},
    });
    let answered = |step: usize, path: &str, body: Value| {
        json!({
            "step": step, "kind": "script", "method": "GET", "url": format!("https://site.test{path}"),
            "request": {"headers": []},
            "outcome": {"answered": {"status": 200, "response": {"headers": [], "body": body.to_string()}}},
        })
    };
    let field = json!({"role": "searchbox", "name": "Search", "css": "input"});
    let page = json!({"url": "https://site.test/shop", "title": "", "text": "", "html": ""});
    let rows = json!([
        {"id": 7, "title": "The Kiln Book", "year": 1981},
        {"id": 9, "title": "窯と炎の本", "year": 2004},
    ]);
    let recording = json!({
        "format_version": 1, "entry": "https://site.test/", "skipped": [],
        "steps": [
            {"action": {"open": {"url": page["url"], "label": ""}}, "page": page},
            {"after": 0, "action": {"type": {"target": field, "text": "kiln", "submit": true}}},
            {"after": 0, "action": {"open": {"url": page["url"], "label": "The Kiln Book"}}},
        ],
        "exchanges": [
            answered(0, "/books", json!([{"id": 1, "title": "Not searched for"}])),
            answered(1, "/books?q=kiln", rows),
            answered(2, "/books/7/stock", json!({"left": 2})),
            answered(2, "/books/7", json!({"title": "The Kiln Book", "blurb": "Fire."})),
        ],
    });
    home.save_recording("site", &serde_json::from_value(recording).unwrap())
        .unwrap();
    let spec = serde_json::from_value(spec_json([search, get, review])).unwrap();
    let site = home.add(spec, &[], folder.path(), vec![], None).unwrap();
    (folder, Editor::new(site))
}

fn apply(editor: &mut Editor, edit: Value) -> Result<(), String> {
    let made = editor.apply(serde_json::from_value(edit).unwrap());
    made.map_err(|problem| problem.message)
}

fn narrow(editor: &mut Editor, param: &str, to: Value) -> Result<(), String> {
    let edit = json!({"edit": "narrow", "tool": "search_books", "param": param, "to": to});
    apply(editor, edit)
}

fn enable_write(editor: &mut Editor) {
    let edit = json!({"edit": "enable", "tool": "add_review", "confirmed": true});
    apply(editor, edit).unwrap();
}

pub fn change_on_disk(editor: &Editor, from: &str, to: &str) -> String {
    let path = &editor.site().path;
    let text = std::fs::read_to_string(path).unwrap().replace(from, to);
    std::fs::write(path, &text).unwrap();
    text
}

/// The shop after a refresh has found that `get_book` has moved.
pub fn with_repair(editor: Editor) -> Editor {
    let before = editor.site().spec.tools[1].clone();
    let mut after = before.clone();
    after.request.path = "/v2/books/{{id}}".to_owned();
    let repair = crate::spec::Repair {
        before,
        after,
        drift: "the site answered 410".to_owned(),
        notes: vec!["The same link now leads here.".to_owned()],
    };
    editor.site().keep_repairs(&[repair]).unwrap();
    Editor::new(editor.site().clone())
}

fn saved_state(editor: &Editor, tool: &str) -> State {
    let site = editor.site().reopen().unwrap();
    State::of(&site, site.spec.tool(tool).unwrap())
}

#[test]
fn a_write_is_approved_only_when_confirmed_and_saved() {
    let (_folder, mut editor) = shop();
    assert_eq!(
        apply(&mut editor, json!({"edit": "enable", "tool": "add_review"})).unwrap_err(),
        "add_review CHANGES the site: POST https://site.test/reviews"
    );
    assert!(!editor.is_dirty());
    enable_write(&mut editor);
    assert_eq!(saved_state(&editor, "add_review"), State::Off);
    editor.save().unwrap();
    assert_eq!(saved_state(&editor, "add_review"), State::On);

    apply(
        &mut editor,
        json!({"edit": "disable", "tool": "add_review"}),
    )
    .unwrap();
    editor.save().unwrap();
    change_on_disk(&editor, "\"enabled\": false", "\"enabled\": true");
    assert_eq!(saved_state(&editor, "add_review"), State::Unapproved);
    editor.reload().unwrap();
    enable_write(&mut editor);
    assert!(editor.is_dirty());
}

#[test]
fn undo_takes_back_one_edit_at_a_time_with_its_approval() {
    let (_folder, mut editor) = shop();
    enable_write(&mut editor);
    let rename = json!({"edit": "rename", "tool": "get_book", "name": "read_book"});
    apply(&mut editor, rename).unwrap();
    let description = |editor: &Editor| editor.view("search_books").unwrap().description;
    assert!(description(&editor).ends_with("to read_book."));
    assert_eq!(
        editor.undo().unwrap().summary(),
        "rename get_book to read_book"
    );
    assert!(description(&editor).ends_with("to get_book.") && editor.is_dirty());
    editor.undo().unwrap();
    assert!(!editor.is_dirty() && editor.undo().is_none());
}

#[test]
fn a_file_changed_on_disk_is_kept_and_so_are_the_edits() {
    let (_folder, mut editor) = shop();
    narrow(&mut editor, "shelf", json!("hidden")).unwrap();
    let theirs = change_on_disk(&editor, "Read one book.", "Theirs.");
    assert!(matches!(editor.save(), Err(store::Error::Changed(_))));
    assert_eq!(
        std::fs::read_to_string(&editor.site().path).unwrap(),
        theirs
    );

    assert!(editor.reload().unwrap().is_empty());
    editor.save().unwrap();
    let tools = editor.site().reopen().unwrap().spec.tools;
    assert!(tools[0].params["shelf"].narrow.hidden);
    assert_eq!(tools[1].description, "Theirs.");
}

#[test]
fn a_change_during_a_command_is_not_overwritten() {
    let (_folder, editor) = shop();
    let outcome = editor.site().home.edit("site", |site| {
        change_on_disk(&editor, "Read one book.", "Theirs.");
        site.set_enabled("add_review", true)
    });
    assert!(matches!(outcome, Err(store::Error::Changed(_))));
    assert_eq!(saved_state(&editor, "add_review"), State::Off);
}

#[test]
fn a_confirmation_does_not_pass_to_a_request_that_has_changed() {
    let (_folder, mut editor) = shop();
    enable_write(&mut editor);
    change_on_disk(&editor, "/reviews", "/wipe");
    assert_eq!(
        editor.reload().unwrap(),
        ["Could not enable add_review: Its request has changed."]
    );
    assert!(!editor.is_dirty());
}

#[test]
fn narrowing_changes_the_definition_and_can_be_lifted_after_a_save() {
    let (_folder, mut editor) = shop();
    let before = editor.view("search_books").unwrap().definition;
    narrow(&mut editor, "query", json!({"fixed": "clay"})).unwrap();
    narrow(
        &mut editor,
        "shelf",
        json!({"choices": ["maps", "Travel", "Maps"]}),
    )
    .unwrap();
    narrow(&mut editor, "limit", json!({"default": "5"})).unwrap();
    narrow(&mut editor, "limit", json!({"range": {"maximum": 10}})).unwrap();
    editor.save().unwrap();
    let view = editor.view("search_books").unwrap();
    let schema = &view.definition["inputSchema"];
    assert!(schema.get("required").is_none() && schema["properties"].get("query").is_none());
    assert_eq!(
        schema["properties"]["shelf"]["enum"],
        json!(["Maps", "Travel"])
    );
    assert_eq!(
        schema["properties"]["limit"],
        json!({"type": "integer", "maximum": 10, "default": 5, "examples": [10]})
    );
    assert_eq!(
        view.warnings,
        ["The description mentions query, which the agent cannot give."]
    );
    for param in ["query", "shelf", "limit"] {
        narrow(&mut editor, param, json!("open")).unwrap();
    }
    assert_eq!(editor.view("search_books").unwrap().definition, before);
}

#[test]
fn narrowing_that_cannot_work_is_refused() {
    let (_folder, mut editor) = shop();
    for (param, to, expected) in [
        ("query", json!("hidden"), "The request needs it."),
        (
            "query",
            json!({"range": {"minimum": 1}}),
            "Only a number has a range.",
        ),
        (
            "shelf",
            json!({"fixed": "Toys"}),
            "The site does not offer \"Toys\".",
        ),
        ("limit", json!({"fixed": "many"}), "It cannot be \"many\"."),
        (
            "limit",
            json!({"range": {"minimum": 30, "maximum": 2}}),
            "The range is empty.",
        ),
        (
            "limit",
            json!({"choices": ["5"]}),
            "Its default, 20, would not be allowed.",
        ),
        (
            "limt",
            json!("hidden"),
            "search_books has no parameter `limt`.",
        ),
    ] {
        assert_eq!(narrow(&mut editor, param, to).unwrap_err(), expected);
    }
    assert!(!editor.is_dirty());
}

#[test]
fn the_description_and_the_sample_follow_the_chosen_fields_and_options() {
    let (_folder, mut editor) = shop();
    let mut choose = |tool: &str, field: &str, returned: bool| {
        let edit = json!({"edit": "field", "tool": tool, "field": field, "returned": returned});
        apply(&mut editor, edit)
    };
    choose("search_books", "year", true).unwrap();
    choose("search_books", "title", false).unwrap();
    choose("get_book", "blurb", false).unwrap();
    let last = choose("get_book", "title", false);
    assert_eq!(last.unwrap_err(), "A result needs at least one field.");
    narrow(&mut editor, "shelf", json!("hidden")).unwrap();

    let search = editor.view("search_books").unwrap();
    assert_eq!(
        search.description,
        "Search books for `query`. Options: limit. Returns rows of id, year, a page at a time. \
         Pass a row's id to get_book."
    );
    assert_eq!(search.sample.unwrap()[0], json!({"id": 7, "year": 1981}));
    assert_eq!(
        search.step.unwrap(),
        "Typing \"kiln\" in the searchbox \"Search\" on /shop"
    );
    let record = editor.view("get_book").unwrap().sample.unwrap();
    assert_eq!(record, json!({"title": "The Kiln Book"}));
}

#[test]
fn a_repair_keeps_other_edits_and_is_backed_up() {
    let (_folder, editor) = shop();
    let mut editor = with_repair(editor);
    let rename = json!({"edit": "rename", "tool": "get_book", "name": "read_book"});
    apply(&mut editor, rename).unwrap();
    let hide = json!({"edit": "field", "tool": "read_book", "field": "blurb", "returned": false});
    apply(&mut editor, hide).unwrap();
    apply(&mut editor, json!({"edit": "repair", "tool": "read_book"})).unwrap();
    editor.save().unwrap();
    let site = editor.site().reopen().unwrap();
    let tool = site.spec.tool("read_book").unwrap();
    assert_eq!(tool.request.path, "/v2/books/{{id}}");
    assert!(!tool.result.returns("blurb") && editor.repair(tool).is_none());
    assert_eq!(site.home.backups("site").unwrap().1.len(), 1);
}

#[tokio::test]
async fn a_write_that_is_off_is_only_ever_a_dry_run() {
    let (_folder, editor) = shop();
    let arguments = rmcp::model::object(json!({"text": "Fine", "dry_run": false}));
    let refusal = editor.trial("add_review", arguments.clone(), true).err();
    assert_eq!(refusal.unwrap().suggestion, "Enable it first.");
    let egress = crate::egress::Egress::new(vec![], &Default::default()).unwrap();
    let trial = editor.trial("add_review", arguments, false).unwrap();
    let result = trial.run(&crate::replay::Runtime::new(egress)).await;
    assert_eq!(result["data"]["outcome"], "not_sent");
    assert_eq!(result["data"]["body"], "text=Fine");
    assert_eq!(saved_state(&editor, "add_review"), State::Off);
}
