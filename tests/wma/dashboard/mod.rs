//! `wma ui`: its server from a socket, and its page in a real browser.

mod adding;
mod agents;
pub mod browser;
mod club;
mod editing;
mod guards;
mod logins;
mod manners;
mod reshaping;
mod sending;
mod upkeep;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::{Child, Command};

use crate::support::{Reply, Server, Workspace, spec};
use browser::Tab;

/// A running `wma ui`.
struct Ui {
    link: String,
    /// Such as `127.0.0.1:1234`.
    host: String,
    token: String,
    process: Child,
}

struct Answer {
    status: u16,
    head: String,
    body: String,
}

impl Ui {
    async fn start(workspace: &Workspace) -> Self {
        Self::run(Self::command(workspace)).await
    }

    fn command(workspace: &Workspace) -> Command {
        workspace.contained(&["ui", "--port", "0", "--json"])
    }

    async fn run(mut command: Command) -> Self {
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.as_mut().unwrap()).lines();
        let line = lines.next_line().await.unwrap().expect("a link");
        let document: Value = serde_json::from_str(&line).unwrap();
        let link = document["url"].as_str().unwrap().to_owned();
        let (origin, token) = link.split_once("/#token=").unwrap();
        Self {
            host: origin.strip_prefix("http://").unwrap().to_owned(),
            token: token.to_owned(),
            link,
            process,
        }
    }

    /// A browser that has followed the link, and then opened this page.
    async fn open(&self, page: &str) -> Tab {
        let mut tab = Tab::open(&self.link).await;
        tab.until("document.querySelector('main h1')").await;
        tab.eval(&format!("location.hash = {}", json!(page))).await;
        tab
    }

    /// The headers of the page's own requests.
    fn headers(&self) -> String {
        let Self { host, token, .. } = self;
        format!(
            "host: {host}\r\nauthorization: Bearer {token}\r\ncontent-type: application/json\r\n"
        )
    }

    async fn raw(&self, line: &str, headers: &str, body: &str) -> Answer {
        let mut socket = TcpStream::connect(&self.host).await.unwrap();
        let length = match headers.contains("content-length") {
            true => String::new(),
            false => format!("content-length: {}\r\n", body.len()),
        };
        let request =
            format!("{line} HTTP/1.1\r\n{headers}{length}connection: close\r\n\r\n{body}");
        socket.write_all(request.as_bytes()).await.unwrap();
        let mut text = String::new();
        // A server that leaves a body unread may reset the connection after its answer.
        let _ = socket.read_to_string(&mut text).await;
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Answer {
            status: head[9..12].parse().unwrap(),
            head: head.to_owned(),
            body: body.to_owned(),
        }
    }

    async fn ask(&self, line: &str, body: Value) -> Value {
        let body = Some(body).filter(|body| !body.is_null());
        let body = body.map(|body| body.to_string()).unwrap_or_default();
        serde_json::from_str(&self.raw(line, &self.headers(), &body).await.body).unwrap()
    }

    /// The newest job, once it has ended.
    #[cfg(unix)]
    async fn last_job(&self) -> Value {
        let mut now = self.ask("GET /api/jobs", Value::Null).await;
        while now["jobs"][0]["running"] == true {
            let line = format!("GET /api/jobs?after={}", now["version"]);
            now = self.ask(&line, Value::Null).await;
        }
        now["jobs"][0].take()
    }
}

/// A site that lists `rows`, registered with these tools.
async fn registered(rows: Value, tools: impl IntoIterator<Item = Value>) -> (Server, Workspace) {
    let server = Server::start(move |_| Reply::json(rows.clone())).await;
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, tools).to_string());
    let add = ["add", "site.json", "--allow-local", &server.origin];
    workspace.run(&add).await.succeeded();
    (server, workspace)
}

/// A site with a search and a write.
async fn library() -> (Server, Workspace) {
    let search = json!({
        "params": {
            "q": {"type": "string", "required": true, "examples": ["kiln"]},
            "limit": {"type": "integer"},
            "sort": {"type": "string", "enum": ["new", "old", "best"]},
            "owner": {"type": "string"},
        },
        "request": {"query": {
            "q": "{{q}}", "limit": "{{limit}}", "sort": "{{sort}}", "owner": "{{owner}}",
        }},
        "result": {"fields": {"id": {"at": "/id"}, "title": {"at": "/title"}, "note": {"at": "/note"}}},
    });
    let save = json!({
        "name": "save", "description": "Stores a title.", "effect": "write", "enabled": false,
        "params": {"title": {"type": "string", "required": true, "examples": ["Salt"]}},
        "request": {"method": "POST", "body": {"json": {"title": "{{title}}"}}},
    });
    let rows = json!([
        {"id": 9007199254740993_u64, "title": "Kiln Notes", "note": "signed"},
        {"id": 2, "title": "窯の本", "note": "worn"},
    ]);
    registered(rows, [search, save]).await
}

/// Makes these edits of a site as its page would, and saves them.
pub async fn edit(workspace: &Workspace, id: &str, edits: impl IntoIterator<Item = Value>) {
    let ui = Ui::start(workspace).await;
    let mut site = ui.ask(&format!("GET /api/sites/{id}"), Value::Null).await;
    let edits = edits.into_iter().map(|edit| ("edit", edit));
    for (action, edit) in edits.chain([("save", Value::Null)]) {
        let change = json!({"revision": site["revision"], "edit": edit});
        site = ui
            .ask(&format!("POST /api/sites/{id}/{action}"), change)
            .await;
        assert_eq!(site["error"], Value::Null);
    }
}

fn saved(workspace: &Workspace) -> Value {
    serde_json::from_str(&workspace.read("site.json")).unwrap()
}
