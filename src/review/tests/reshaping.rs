//! Renaming a tool's parts, and deleting it.

use super::agents::{reopened, saved, with_draft};
use super::*;

fn rename(kind: &str, tool: &str, old: &str, name: &str) -> Value {
    json!({"edit": format!("rename_{kind}"), "tool": tool, kind: old, "name": name})
}

fn delete(tool: &str) -> Value {
    json!({"edit": "delete", "tool": tool})
}

/// The shop, in which a check of `get_book` takes its ids from the search.
fn with_supplier(editor: &Editor) -> Editor {
    let supplier = json!({"tool": "search_books", "fields": {"id": "id"}});
    let site = editor.site().home.edit("site", |site| {
        site.spec.tools[1].proof.suppliers = vec![serde_json::from_value(supplier).unwrap()];
        Ok(())
    });
    Editor::new(site.unwrap())
}

#[test]
fn a_taken_or_illegal_name_is_refused() {
    let (_folder, mut editor) = shop();
    for (kind, tool, old, new, expected) in [
        (
            "param",
            "search_books",
            "query",
            "shelf",
            "already has a value",
        ),
        ("param", "search_books", "query", "cursor", "wma's own"),
        ("param", "search_books", "query", "a\"}}", "Clients refuse"),
        ("param", "search_books", "query", "", "Clients refuse"),
        ("param", "search_books", "qery", "words", "no parameter"),
        (
            "field",
            "search_books",
            "title",
            "year",
            "already has a field",
        ),
        ("field", "search_books", "title", "*", "cannot be a field's"),
        ("field", "search_books", "title", "", "cannot be a field's"),
        ("field", "search_books", "titel", "name", "no field"),
        ("field", "get_book", "title", "blurb", "already has a field"),
    ] {
        let refusal = apply(&mut editor, rename(kind, tool, old, new)).unwrap_err();
        assert!(refusal.contains(expected), "{refusal}");
    }
    assert!(!editor.is_dirty());
}

#[test]
fn a_renamed_field_is_returned_and_supplied_under_its_new_name() {
    let (_folder, editor) = shop();
    let mut editor = saved(
        with_supplier(&editor),
        [
            rename("field", "search_books", "id", "book"),
            rename("param", "get_book", "id", "number"),
            rename("field", "get_book", "blurb", "about"),
        ],
    );
    let suppliers = &editor.site().spec.tools[1].proof.suppliers;
    assert_eq!(json!(suppliers[0].fields), json!({"number": "book"}));
    let sample = |tool| editor.view(tool).unwrap().sample.unwrap();
    assert_eq!(
        sample("search_books")[0],
        json!({"book": 7, "title": "The Kiln Book"})
    );
    assert_eq!(sample("get_book")["about"], "Fire.");
    apply(&mut editor, rename("field", "get_book", "about", "blurb")).unwrap();
    assert!(editor.site().spec.tools[1].result.labels.is_empty());
}

#[test]
fn a_renamed_parameter_keeps_an_approval_and_gives_none() {
    let (_folder, mut editor) = shop();
    enable_write(&mut editor);
    let editor = saved(editor, [rename("param", "add_review", "text", "words")]);
    assert_eq!(saved_state(&editor, "add_review"), State::On);
    change_on_disk(
        &editor,
        "\"text\": \"{{words}}\"",
        "\"html\": \"{{words}}\"",
    );
    let editor = saved(
        reopened(&editor),
        [rename("param", "add_review", "words", "body")],
    );
    assert_eq!(saved_state(&editor, "add_review"), State::Unapproved);
}

#[test]
fn a_new_name_does_not_clear_a_read_that_was_seen_to_write() {
    let (_folder, mut editor) = shop();
    let site = editor.site();
    site.note_that_it_wrote(&site.spec.tools[1]).unwrap();
    let refusal = apply(&mut editor, rename("param", "get_book", "id", "book")).unwrap_err();
    assert_eq!(
        refusal,
        "get_book may write, and a new name would hide that."
    );
}

#[test]
fn a_deleted_tool_loses_its_approval() {
    let (_folder, mut editor) = shop();
    enable_write(&mut editor);
    editor.save().unwrap();
    let text = std::fs::read(&editor.site().path).unwrap();
    let editor = saved(editor, [delete("add_review")]);
    std::fs::write(&editor.site().path, text).unwrap();
    assert_eq!(saved_state(&editor, "add_review"), State::Unapproved);
}

#[test]
fn deleted_tools_are_restored_as_they_were() {
    let (_folder, editor) = shop();
    let mut editor = with_draft(with_supplier(&editor));
    enable_write(&mut editor);
    editor.save().unwrap();
    let before = editor.site().clone();
    apply(&mut editor, delete("search_books")).unwrap();
    assert_eq!(editor.site().spec.tools[0].proof.suppliers, []);
    let editor = saved(
        editor,
        ["get_book", "add_review", "find_authors"].map(delete),
    );
    assert_eq!(editor.site().spec.tools, []);
    assert_eq!(editor.site().base_with_deleted().unwrap().len(), 4);

    let (id, mut backups) = before.home.backups("site").unwrap();
    before.home.restore(&id, backups.remove(0)).unwrap();
    let restored = before.reopen().unwrap();
    assert!(restored.is_like(&before));
    assert_eq!(restored.base_with_deleted().unwrap(), []);
}
