//! An agent's drafts and changes.

use super::*;
use crate::spec::{Tool, Verdict};

/// The shop with a proved draft, `find_authors`, which posts its search.
pub fn with_draft(editor: Editor) -> Editor {
    let draft = crate::spec::testing::tool(json!({
        "name": "find_authors", "description": "Finds authors.\u{1b}[2J",
        "params": {"name": {"type": "string", "required": true}},
        "request": {"method": "POST", "path": "/authors", "body": {"json": {"n": "{{name}}"}}},
        "result": {"fields": {"born": {"at": "/born"}}},
    }));
    kept(editor, draft)
}

/// The shop after an agent has proposed another path for `get_book`.
pub fn with_change(editor: Editor, path: &str) -> Editor {
    let mut tool = editor.site().spec.tools[1].clone();
    tool.request.path = path.to_owned();
    kept(editor, tool)
}

fn kept(editor: Editor, mut tool: Tool) -> Editor {
    let name = tool.params.keys().next().unwrap();
    let test = json!({"arguments": {name: 7}, "expect": ["Kiln"], "reject": ["Ash"], "rows": 1});
    tool.proof.tests = vec![serde_json::from_value(test).unwrap()];
    (tool.proof.verdict, tool.proof.reason) = (Verdict::Proved, "its test passed".to_owned());
    tool.proof.of = Some(tool.workings());
    editor.site().keep_draft(tool).unwrap();
    reopened(&editor)
}

pub(super) fn reopened(editor: &Editor) -> Editor {
    Editor::new(editor.site().reopen().unwrap())
}

pub(super) fn saved(mut editor: Editor, edits: impl IntoIterator<Item = Value>) -> Editor {
    for edit in edits {
        apply(&mut editor, edit).unwrap();
    }
    editor.save().unwrap();
    reopened(&editor)
}

fn on_get_book(edit: &str) -> Value {
    json!({"edit": edit, "tool": "get_book"})
}

fn path(editor: &Editor) -> &str {
    &editor.site().spec.tools[1].request.path
}

#[test]
fn a_draft_stays_one_under_new_names_until_it_is_switched() {
    let (_folder, editor) = shop();
    let editor = saved(
        with_draft(editor),
        [
            json!({"edit": "rename", "tool": "find_authors", "name": "authors"}),
            json!({"edit": "rename_param", "tool": "authors", "param": "name", "name": "surname"}),
            json!({"edit": "rename_field", "tool": "authors", "field": "born", "name": "year"}),
        ],
    );
    let (view, tool) = (
        editor.view("authors").unwrap(),
        &editor.site().spec.tools[3],
    );
    let draft = view.draft.unwrap();
    assert_eq!((view.state, draft.verdict), (State::Draft, Verdict::Proved));
    assert_eq!(
        draft.tests,
        [r#"{"surname":7} must give 1 row, hold "Kiln", lack "Ash""#]
    );
    let added: String = draft
        .diff
        .lines()
        .map(|line| line.strip_prefix('+').unwrap())
        .collect();
    assert_eq!(serde_json::from_str::<Tool>(&added).unwrap(), *tool);
    assert_eq!(tool.proof.of, Some(tool.workings()));
    assert!(editor.site().permit(tool).is_ok());

    let editor = saved(editor, [json!({"edit": "disable", "tool": "authors"})]);
    assert_eq!(saved_state(&editor, "authors"), State::Off);
}

#[test]
fn a_change_is_no_repair_and_waits_no_more_once_it_is_decided() {
    for (edit, expected) in [
        ("accept_change", "/agents/{{id}}"),
        ("dismiss_change", "/books/{{id}}"),
    ] {
        let (_folder, editor) = shop();
        let mut editor = with_change(editor, "/agents/{{id}}");
        let refusal = apply(&mut editor, on_get_book("repair")).unwrap_err();
        assert_eq!(refusal, "get_book has no repair waiting.");
        let editor = saved(editor, [on_get_book(edit)]);
        assert_eq!((path(&editor), editor.site().changes()), (expected, vec![]));
        change_on_disk(&editor, "/agents/", "/books/");
        assert_eq!(reopened(&editor).site().changes(), []);
    }
}

#[test]
fn a_repair_and_a_change_each_outlast_the_others_acceptance() {
    let both = [
        ("repair", "/v2/books/{{id}}"),
        ("accept_change", "/agents/{{id}}"),
    ];
    for order in [both, [both[1], both[0]]] {
        let (_folder, editor) = shop();
        let mut editor = with_change(with_repair(editor), "/agents/{{id}}");
        for (left, (edit, expected)) in [1, 0].into_iter().zip(order) {
            editor = saved(editor, [on_get_book(edit)]);
            assert_eq!(path(&editor), expected);
            let view = editor.view("get_book").unwrap();
            let notes = view
                .repair
                .map(|r| r.notes)
                .into_iter()
                .chain(view.change.map(|c| c.notes));
            let warned: Vec<bool> = notes
                .map(|notes| notes.concat().contains("would undo"))
                .collect();
            assert_eq!(warned, vec![true; left]);
        }
    }
}

#[test]
fn an_update_adds_to_an_accepted_change() {
    let (_folder, editor) = shop();
    let before = editor.site().spec.tools[0].clone();
    let (mut after, mut change) = (before.clone(), before.clone());
    after.params.insert("lang".to_owned(), Default::default());
    after
        .request
        .query
        .insert("l".to_owned(), "{{lang}}".into());
    let (drift, notes) = Default::default();
    let update = crate::spec::Repair {
        before,
        after,
        drift,
        notes,
    };
    editor.site().keep_repairs(&[update]).unwrap();
    change.rename_field("title", "name");
    let editor = saved(
        kept(editor, change),
        [json!({"edit": "accept_change", "tool": "search_books"})],
    );
    let editor = saved(editor, [json!({"edit": "repair", "tool": "search_books"})]);
    let tool = &editor.site().spec.tools[0];
    assert!(tool.params.contains_key("lang") && tool.result.fields.contains_key("name"));
}

#[test]
fn what_waits_follows_a_renamed_parameter() {
    let (_folder, editor) = shop();
    let editor = with_change(with_repair(editor), "/agents/{{id}}");
    let rename = json!({"edit": "rename_param", "tool": "get_book", "param": "id", "name": "book"});
    let mut editor = saved(editor, [rename]);
    for (edit, expected) in [
        ("repair", "/v2/books/{{book}}"),
        ("accept_change", "/agents/{{book}}"),
    ] {
        apply(&mut editor, on_get_book(edit)).unwrap();
        assert_eq!(path(&editor), expected);
        editor.undo();
    }
}

#[test]
fn a_change_that_the_agent_has_replaced_is_not_the_one_accepted() {
    let (_folder, editor) = shop();
    let mut editor = with_change(editor, "/agents/{{id}}");
    apply(&mut editor, on_get_book("accept_change")).unwrap();
    with_change(reopened(&editor), "/others/{{id}}");
    assert!(matches!(editor.save(), Err(store::Error::Changed(_))));
    assert_eq!(
        editor.reload().unwrap(),
        ["Could not accept the agent's change of get_book: It is another change now."]
    );
    assert_eq!(path(&editor), "/books/{{id}}");
}

#[test]
fn a_change_whose_request_needs_approval_must_be_confirmed() {
    let (_folder, editor) = shop();
    let mut editor = with_change(editor, "/books/{{id}}/delete");
    let refusal = apply(&mut editor, on_get_book("accept_change")).unwrap_err();
    assert!(refusal.contains("could change the site"), "{refusal}");
}
