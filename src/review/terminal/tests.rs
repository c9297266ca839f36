//! Screens, as text. `WMA_UPDATE=1` writes the files in `screens/` again.

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::buffer::Buffer;
use ratatui::crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers};
use ratatui::style::Color;
use serde_json::json;
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::app::{App, Mode, Request};
use super::screen;
use crate::review::tests::agents::{with_change, with_draft};
use crate::review::tests::{change_on_disk, shop, with_repair};

fn app() -> (TempDir, App) {
    let (folder, editor) = shop();
    (folder, App::new(editor))
}

/// Presses each character, with these for the keys that have none: ⏎ ⎋ ⇥ ↓ ↑ ⇟, and ^ for Ctrl.
fn press(app: &mut App, keys: &str) -> Option<Request> {
    let (mut modifiers, mut last) = (KeyModifiers::NONE, None);
    for key in keys.chars() {
        let code = match key {
            '^' => {
                modifiers = KeyModifiers::CONTROL;
                continue;
            }
            '⏎' => KeyCode::Enter,
            '⎋' => KeyCode::Esc,
            '⇥' => KeyCode::Tab,
            '↓' => KeyCode::Down,
            '↑' => KeyCode::Up,
            '⇟' => KeyCode::PageDown,
            other => KeyCode::Char(other),
        };
        last = app.handle(&Event::Key(KeyEvent::new(code, modifiers)));
        modifiers = KeyModifiers::NONE;
    }
    last
}

fn drawn(app: &mut App, (width, height): (u16, u16), has_colour: bool) -> Buffer {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    let frame = terminal.draw(|frame| screen::draw(frame, app, has_colour));
    frame.unwrap().buffer.clone()
}

fn text(app: &mut App, size: (u16, u16)) -> String {
    let buffer = drawn(app, size, true);
    let lines = buffer.content.chunks(size.0.into()).map(|cells| {
        let (mut line, mut column) = (String::new(), 0);
        while let Some(cell) = cells.get(column) {
            line += cell.symbol();
            column += cell.symbol().width().max(1);
        }
        line.trim_end().to_owned() + "\n"
    });
    lines.collect()
}

#[track_caller]
fn assert_screen(name: &str, app: &mut App, size: (u16, u16)) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/src/review/terminal/screens");
    let (path, actual) = (format!("{folder}/{name}.txt"), text(app, size));
    if std::env::var_os("WMA_UPDATE").is_some() {
        std::fs::write(&path, &actual).unwrap();
    }
    let expected = std::fs::read_to_string(&path).unwrap();
    assert!(
        actual.lines().eq(expected.lines()),
        "{name} is now:\n{actual}"
    );
}

#[test]
fn each_screen_at_80_by_24() {
    for (name, keys) in [
        ("overview", ""),
        ("definition", "pjjr1..30⏎⎋⇥"),
        ("parameters", "pfclay⏎↓c^uMaps, travel⏎↓h"),
        ("fields", "f↓↓ "),
        ("duplicate_name", "r^uget_book⏎"),
        ("enable_write", "↓↓  ⏎"),
        ("filter", "/write"),
        ("try", "t↓Maps"),
        ("quit", " ↓d^uOne book.⏎q"),
        ("help", "?"),
        ("delete", "↓D⏎"),
        ("rename_parameter", "pn^ushelf⏎"),
        ("no_tools", "DyDyDy"),
    ] {
        let (_folder, mut app) = app();
        press(&mut app, keys);
        assert_screen(name, &mut app, SMALL);
    }
}

#[test]
fn live_rows_are_a_table_above_their_json() {
    let (_folder, mut app) = app();
    assert!(matches!(press(&mut app, "t⏎"), Some(Request::Call(_))));
    let rows = json!([{"id": 9, "title": "窯と炎の本", "tags": ["clay", "fire"]}, {"id": 12, "title": "Ash"}]);
    app.finish_call(json!({"status": "ok", "data": rows}));
    assert_screen("result", &mut app, SMALL);
}

#[test]
fn a_wide_window_puts_the_details_beside_the_list() {
    assert_screen("wide", &mut app().1, (132, 20));
}

#[test]
fn health_is_shown_and_a_long_request_leaves_room_for_it() {
    let (_folder, editor) = shop();
    let long = format!("/{}end/{{{{id}}}}", "shelves/".repeat(60));
    change_on_disk(&editor, "/books/{{id}}", &long);
    let site = editor.site().reopen().unwrap();
    let finding = json!({"name": "get_book", "status": "drifted", "reason": "It answered 410."});
    site.record_health(&[serde_json::from_value(finding).unwrap()])
        .unwrap();
    let mut app = App::new(crate::review::Editor::new(site));
    press(&mut app, "/drifted⏎");
    let overview = text(&mut app, SMALL);
    for part in [
        "observed  drifted",
        "It answered 410.",
        "the rest is under Request",
    ] {
        assert!(overview.contains(part), "{overview}");
    }
    press(&mut app, "⇥⇥");
    assert!(text(&mut app, SMALL).contains("{id}") && !overview.contains("{id}"));
}

#[test]
fn a_repair_is_shown_and_accepted() {
    let (_folder, editor) = shop();
    let mut app = App::new(with_repair(editor));
    press(&mut app, "↓a");
    assert_screen("repair", &mut app, SMALL);
    press(&mut app, "ys");
    let saved = app.editor.site().reopen().unwrap();
    assert_eq!(saved.spec.tools[1].request.path, "/v2/books/{{id}}");
    assert!(!text(&mut app, SMALL).contains("epair"));
}

#[test]
fn a_draft_is_marked_and_shown_whole_with_its_proof() {
    let (_folder, editor) = shop();
    let mut app = App::new(with_draft(editor));
    press(&mut app, "/draft⏎⇥⇥⇥⇥⎋");
    assert_screen("draft", &mut app, (80, 36));
    press(&mut app, " y");
    assert!(!text(&mut app, SMALL).contains("raft"));
}

#[test]
fn an_agents_change_and_a_repair_are_decided_apart() {
    let (_folder, editor) = shop();
    let mut app = App::new(with_change(with_repair(editor), "/agents/{{id}}"));
    press(&mut app, "↓c⏎");
    assert_screen("change", &mut app, (80, 30));
    let path = |app: &App| app.editor.site().spec.tools[1].request.path.clone();
    press(&mut app, "x");
    let view = app.view().unwrap();
    assert!(view.change.is_none() && view.repair.is_some());
    assert_eq!(path(&app), "/books/{{id}}");
    press(&mut app, "ucy");
    assert_eq!(path(&app), "/agents/{{id}}");
    press(&mut app, "uay");
    assert_eq!(path(&app), "/v2/books/{{id}}");
}

#[test]
fn a_parameter_and_a_field_are_renamed() {
    let (_folder, mut app) = app();
    press(&mut app, "pn^uwords⏎⎋f↓n^uname⏎s");
    let tool = &app.editor.site().reopen().unwrap().spec.tools[0];
    assert_eq!(tool.request.query["q"], "{{words}}");
    assert_eq!(tool.result.fields["name"].at, "/title");
}

#[test]
fn a_deleted_tools_result_passes_to_no_other_and_undo_selects_it() {
    let (_folder, mut app) = app();
    press(&mut app, "t⏎");
    app.finish_call(json!({"status": "ok", "data": [{"title": "Ash"}]}));
    press(&mut app, "Dy");
    assert!(!text(&mut app, SMALL).contains("Ash"));
    press(&mut app, "↓u");
    assert_eq!(app.view().unwrap().name, "search_books");
}

#[test]
fn a_site_with_no_tools_takes_every_key() {
    let (_folder, mut app) = app();
    press(&mut app, "DyDyDys");
    let mut app = App::new(crate::review::Editor::new(
        app.editor.site().reopen().unwrap(),
    ));
    for key in "↓↑ xrdpftacDy⇥us/a⏎⎋".chars() {
        press(&mut app, &key.to_string());
        assert!(text(&mut app, SMALL).contains("The site has no tools."));
    }
    assert!(matches!(press(&mut app, "q"), Some(Request::Quit)));
}

#[test]
fn a_changed_file_is_loaded_only_when_asked_and_the_edit_is_kept() {
    let (_folder, mut app) = app();
    change_on_disk(&app.editor, "Read one book.", "Theirs.");
    assert!(press(&mut app, " qs").is_none());
    assert_screen("changed_on_disk", &mut app, SMALL);
    assert!(matches!(press(&mut app, "ysq"), Some(Request::Quit)));
    let tools = app.editor.site().reopen().unwrap().spec.tools;
    assert_eq!(
        (tools[0].enabled, &*tools[1].description),
        (false, "Theirs.")
    );
}

#[test]
fn a_moved_spec_says_what_to_do_and_loses_no_edit() {
    let (folder, mut app) = app();
    let (path, away) = (app.editor.site().path.clone(), folder.path().join("away"));
    std::fs::rename(&path, &away).unwrap();
    press(&mut app, " s");
    assert!(app.notice.as_ref().unwrap().text.contains("Put it back"));
    std::fs::rename(&away, &path).unwrap();
    press(&mut app, "s");
    assert!(!app.editor.site().reopen().unwrap().spec.tools[0].enabled);
}

#[test]
fn a_write_is_sent_only_when_it_is_on_and_agreed_to() {
    let (_folder, mut app) = app();
    assert!(press(&mut app, "↓↓t^x").is_none() && matches!(app.mode, Mode::Try(_)));
    assert!(press(&mut app, "⎋ yt^x⏎").is_none());
    assert_screen("send_write", &mut app, SMALL);
    assert!(matches!(press(&mut app, "y"), Some(Request::Call(_))));
    assert!(press(&mut app, "⎋").is_none() && press(&mut app, "uq").is_none());
    app.finish_call(json!({"status": "ok", "data": {"outcome": "accepted"}}));
    assert!(matches!(press(&mut app, "q"), Some(Request::Quit)));
}

#[test]
fn a_confirmation_shows_the_values_that_were_not_typed() {
    for (narrowing, shown) in [
        ("pfFine⏎⎋", "text=Fine (fixed)"),
        ("pdFair⏎⎋", "text=Fair (default)"),
    ] {
        let (_folder, mut app) = app();
        press(&mut app, &format!("↓↓{narrowing} yt^u^x"));
        let screen = text(&mut app, SMALL);
        assert!(
            screen.contains("Really send") && screen.contains(shown),
            "{screen}"
        );
    }
}

#[test]
fn a_write_that_was_switched_off_in_the_file_is_not_sent() {
    let (_folder, mut app) = app();
    press(&mut app, "↓↓ ys  yd^uReviews.⏎t^x");
    let disable = |site: &mut crate::store::Site| site.set_enabled("add_review", false);
    app.editor.site().home.edit("site", disable).unwrap();
    assert!(press(&mut app, "y").is_none());
    let said = &app.notice.as_ref().unwrap().text;
    assert!(
        said.contains("nothing was sent") && said.contains("switched off"),
        "{said}"
    );
    let view = app.view().unwrap();
    assert_eq!(
        (view.state, &*view.description),
        (crate::review::State::Off, "Reviews.")
    );
}

#[test]
fn a_second_write_is_not_offered_while_the_first_is_on_its_way() {
    let (_folder, mut app) = app();
    assert!(press(&mut app, "↓↓ yt^xy").is_some());
    assert!(press(&mut app, "t^x").is_none() && matches!(app.mode, Mode::Try(_)));
    assert!(text(&mut app, SMALL).contains("Wait for its answer"));
}

#[test]
fn pasted_text_is_never_taken_for_commands() {
    let (_folder, mut app) = app();
    let paste = Event::Paste("Finds\r\n books.".to_owned());
    app.handle(&paste);
    assert!(!app.editor.is_dirty());
    press(&mut app, "d^u");
    app.handle(&paste);
    press(&mut app, "⏎");
    assert_eq!(app.view().unwrap().description, "Finds books.");
}

#[test]
fn without_colour_the_selection_still_shows() {
    let (_folder, mut app) = app();
    let is_plain = |buffer: Buffer| {
        buffer
            .content
            .iter()
            .all(|c| (c.fg, c.bg) == (Color::Reset, Color::Reset))
    };
    assert!(is_plain(drawn(&mut app, SMALL, false)) && !is_plain(drawn(&mut app, SMALL, true)));
    assert!(text(&mut app, SMALL).contains("> search_books"));
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        cases: 24,
        rng_seed: proptest::test_runner::RngSeed::Fixed(6),
        ..Default::default()
    })]

    #[test]
    fn no_keys_and_no_size_break_it(
        keys in "[ ⏎⎋⇥↓↓↑⇟/?1.,窯acdDfhnpprtuxyy]{40}",
        width in 1u16..140,
        height in 1u16..40,
    ) {
        let (_folder, mut app) = app();
        for key in keys.chars() {
            press(&mut app, &key.to_string());
            drawn(&mut app, (width, height), true);
        }
        while app.editor.undo().is_some() {}
        proptest::prop_assert!(!app.editor.is_dirty());
    }
}

/// Runs itself again in a pseudo-terminal, where it panics with the screen open.
#[cfg(unix)]
#[test]
fn a_panic_restores_the_terminal_before_its_message() {
    use std::io::Read;
    const INSIDE: &str = "WMA_TEST_PANIC";
    if std::env::var_os(INSIDE).is_some() {
        let _screen = super::Screen::open().unwrap();
        panic!("on purpose\nsecond line");
    }
    let (mut pty, pts) = pty_process::blocking::open().unwrap();
    let mut child = pty_process::blocking::Command::new(std::env::current_exe().unwrap())
        .args(["a_panic_restores_the_terminal", "--nocapture"])
        .env(INSIDE, "1")
        .spawn(pts)
        .unwrap();
    let mut bytes = Vec::new();
    let _ = pty.read_to_end(&mut bytes);
    assert!(!child.wait().unwrap().success());
    let bytes = String::from_utf8_lossy(&bytes);
    // Only a terminal that has left raw mode turns a line feed into CR LF.
    let order = [
        "\x1b[?1049h",
        "\x1b[?1049l",
        "on purpose\r\nsecond",
        "\x1b[?2004l",
    ];
    let places = order.map(|mark| bytes.rfind(mark).unwrap_or_else(|| panic!("{bytes:?}")));
    assert!(places.is_sorted(), "{bytes:?}");
}

const SMALL: (u16, u16) = (80, 24);
