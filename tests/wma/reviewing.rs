//! `wma review`: the real binary in a pseudo-terminal.

use std::io::{Read, Write};
use std::num::NonZero;
use std::process::Child;
use std::sync::Arc;
use std::time::Duration;

use pty_process::blocking::{Command, Pty};
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::support::{Reply, Server, Workspace, assert_contains, spec};

struct Terminal {
    child: Child,
    pty: Arc<Pty>,
    output: mpsc::UnboundedReceiver<Vec<u8>>,
    screen: vt100::Parser,
    /// Everything that was written to it.
    bytes: Vec<u8>,
}

impl Terminal {
    fn start(workspace: &Workspace, arguments: &[&str], no_color: &str) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(24, 80)).unwrap();
        let child = Command::new(env!("CARGO_BIN_EXE_wma"))
            .args(arguments)
            .current_dir(workspace.path(""))
            .env("WMA_HOME", workspace.path("home"))
            .envs([("TERM", "xterm-256color"), ("NO_COLOR", no_color)])
            .spawn(pts)
            .unwrap();
        let (pty, (sender, output)) = (Arc::new(pty), mpsc::unbounded_channel());
        let reader = pty.clone();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(length @ 1..) = (&*reader).read(&mut buffer) {
                let _ = sender.send(buffer[..length].to_vec());
            }
        });
        let [rows, columns] = [24, 80].map(|cells| NonZero::new(cells).unwrap());
        let (screen, bytes) = (vt100::Parser::new(rows, columns, 0), Vec::new());
        Self {
            child,
            pty,
            output,
            screen,
            bytes,
        }
    }

    /// Types some keys, and waits until the screen shows `expected`.
    async fn press(&mut self, keys: &str, expected: &str) {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        while !self.text().contains(expected) {
            assert!(self.read().await, "no {expected:?} in:\n{}", self.text());
        }
    }

    /// Waits for the end, which must leave the terminal as it was found.
    async fn ended(&mut self) {
        while self.read().await {}
        assert!(self.child.wait().unwrap().success(), "{}", self.text());
        let screen = self.screen.screen();
        assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    }

    async fn read(&mut self) -> bool {
        let chunk = tokio::time::timeout(Duration::from_secs(90), self.output.recv()).await;
        let chunk = chunk.unwrap_or_else(|_| panic!("stuck at:\n{}", self.text()));
        for chunk in chunk.iter() {
            self.screen.process(chunk);
            self.bytes.extend(chunk);
        }
        chunk.is_some()
    }

    fn text(&self) -> String {
        self.screen.screen().contents()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn review(
    server: &Server,
    tools: impl IntoIterator<Item = Value>,
    no_color: &str,
) -> (Workspace, Terminal) {
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    let arguments = ["review", "site.json", "--allow-local", &server.origin];
    let terminal = Terminal::start(&workspace, &arguments, no_color);
    (workspace, terminal)
}

#[tokio::test]
async fn what_is_narrowed_tried_and_saved_is_what_the_agent_gets() {
    let server = Server::start(|request| match &*request.method {
        "GET" => Reply::json(json!([{"title": "窯の本"}])),
        _ => Reply::json(json!({"id": 7})).status(201),
    })
    .await;
    let list = json!({
        "params": {"shelf": {"type": "string"}}, "request": {"query": {"s": "{{shelf}}"}},
    });
    let save =
        json!({"name": "save", "effect": "write", "enabled": false, "request": {"method": "POST"}});
    let (workspace, mut terminal) = review(&server, [list, save], "");
    terminal.press("", "1 of 2 on").await;
    terminal
        .press("r\x15Books", "cannot be a tool's name")
        .await;
    terminal.press("\x15list_books\r", "list_books*").await;
    terminal.press("pfcrafts\r", "fixed at \"crafts\"").await;
    terminal.press("qt", "窯の本").await;
    assert_eq!(server.targets(), ["/items?s=crafts"]);

    terminal.press("jt\r", "Dry run, nothing was sent").await;
    terminal.press(" ", "This tool CHANGES the site").await;
    terminal.press("yt\x18", "This is not a dry run").await;
    assert_eq!(server.requests().len(), 1);
    terminal.press("y", "accepted").await;
    assert_eq!(server.requests()[1].method, "POST");
    terminal.press("q", "Save 3 edits?").await;
    terminal.press("s", "Saved ").await;
    terminal.ended().await;

    let arguments = ["site", "--no-browser", "--allow-local", &server.origin];
    let client = workspace.serve(&arguments).await;
    client
        .fails("invalid_arguments", "list_books", json!({"shelf": "all"}))
        .await;
    client.call("save", json!({})).await;
}

#[tokio::test]
async fn text_from_a_site_cannot_steer_the_terminal() {
    const HOSTILE: &str = "\x1b]52;c;eA==\x07\x1b]8;;x\x1b\\\x1b[9m\u{9b}2J\r\x08\u{202e}end";
    let server = Server::start(|_| Reply::json(json!([{HOSTILE: HOSTILE, "last": "row"}]))).await;
    let tool = json!({
        "description": HOSTILE, "proof": {"reason": HOSTILE},
        "params": {"q": {"type": "string", "required": true, "examples": [HOSTILE], "description": HOSTILE}},
        "request": {"query": {"q": "{{q}}", HOSTILE: HOSTILE}},
        "result": {"extra": [HOSTILE]},
    });
    let (_workspace, mut terminal) = review(&server, [tool], "1");
    terminal.press("", "\\u001b]52;c;eA==\\u0007").await;
    terminal.press("d", "Describe list_items").await;
    terminal.press("\ru\t", "inputSchema").await;
    terminal.press("p", "Parameters of").await;
    terminal.press("qf", "Fields of").await;
    terminal.press("qt", "Try list_items").await;
    terminal.press("\r", "Live: 1 row").await;
    terminal.press("q", "").await;
    terminal.ended().await;
    let bytes = String::from_utf8(terminal.bytes.clone()).unwrap();
    for raw in [
        "\x1b]", "\x1b[9m", "\x07", "\x08", "\r", "\u{9b}", "\u{202e}", "[38;",
    ] {
        assert!(!bytes.contains(raw), "{raw:?} is in {bytes:?}");
    }
}

#[tokio::test]
async fn being_told_to_end_restores_the_terminal_and_saves_nothing() {
    let server = Server::start(|_| Reply::json(json!([]))).await;
    let (workspace, mut terminal) = review(&server, [json!({})], "");
    let before = workspace.read("site.json");
    terminal.press("", "1 of 1 on").await;
    terminal.press(" ", "1 unsaved edit").await;
    let pid = rustix::process::Pid::from_child(&terminal.child);
    rustix::process::kill_process(pid, rustix::process::Signal::TERM).unwrap();
    terminal.ended().await;
    assert_contains(terminal.text(), "Discarded 1 unsaved edit.");
    assert_eq!(workspace.read("site.json"), before);
}

#[tokio::test]
async fn a_review_is_offered_after_an_import_with_its_sample() {
    let rows = json!([{"id": 1, "title": "Wheel throwing"}, {"id": 2, "title": "Raku firing"}]);
    let har = json!({"log": {"entries": [{
        "request": {"method": "GET", "url": "https://books.example.org/api/books"},
        "response": {"status": 200, "content": {"mimeType": "application/json", "text": rows.to_string()}},
    }]}});
    let workspace = Workspace::new();
    workspace.write("books.har", har.to_string());
    let mut terminal = Terminal::start(&workspace, &["import", "books.har"], "");
    terminal.press("", "Review the tools now?").await;
    terminal.press("\r", "Raku firing").await;
    terminal.press("q", "").await;
    terminal.ended().await;
    assert_contains(terminal.text(), "claude mcp add");

    let mut terminal = Terminal::start(&workspace, &["import", "books.har", "--id", "b"], "");
    terminal.press("", "Review the tools now?").await;
    terminal.press("n", "").await;
    terminal.ended().await;
}

#[tokio::test]
async fn a_capture_shows_one_moving_line_and_leaves_only_its_report() {
    let (server, workspace) = (crate::handover::shop("GET").await, Workspace::new());
    let mut terminal = Terminal::start(&workspace, &[&server.origin, "--id", "shop"], "");
    terminal.press("", "of at most 60: open /").await;
    assert_eq!(terminal.text().matches("exploring [").count(), 1);
    terminal.press("", "Review the tools now?").await;
    let screen = terminal.text();
    assert_contains(&screen, "Your agent can use:\n  list_books(), proved");
    assert!(
        !screen.contains("exploring") && !screen.contains("proving"),
        "{screen}"
    );
    terminal.press("n", "").await;
    terminal.ended().await;
}

#[tokio::test]
async fn without_a_terminal_it_says_what_to_use() {
    let workspace = Workspace::new();
    workspace.write(
        "site.json",
        spec("https://site.test", [json!({})]).to_string(),
    );
    let run = workspace.run(&["review", "site.json"]).await.exited(2);
    assert_contains(&run.stderr, "needs a terminal");
    assert_contains(&run.stderr, "wma enable");
    assert_eq!(run.stdout, "");
}
