//! `wma serve --http`, spoken to message by message. `interop/` has the official clients.

mod browsers;
mod calls;
mod guards;

use bytes::Bytes;
use http::{HeaderMap, Request};
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::net::TcpStream;
use tokio::process::Child;

use crate::support::{Reply, Run, Server, Workspace, spec};

const TOKEN: &str = "a-token-made-up-for-tests";
const NEWER: &str = "2026-07-28";
const OLDER: &str = "2025-11-25";

/// A running server.
struct Served {
    /// Such as `127.0.0.1:1234`.
    address: String,
    process: Child,
    workspace: Workspace,
}

/// A request that would be accepted, until a test changes it.
#[derive(Clone)]
struct Post {
    address: String,
    method: &'static str,
    path: &'static str,
    headers: HeaderMap,
    body: String,
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: Value,
}

/// A site with `list_items`, whose page N holds the item N, and the workspace that has its spec.
async fn site() -> (Server, Workspace) {
    let server = Server::start(|request| {
        let page: u32 = request.query("page").unwrap().parse().unwrap();
        Reply::json(json!([{"id": page}]))
    })
    .await;
    let tool = json!({
        "request": {"query": {"page": "{{cursor}}"}},
        "paging": {"next": {"page": {"start": 1}}, "first": 1},
    });
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [tool]).to_string());
    (server, workspace)
}

impl Served {
    async fn site(server: &Server, workspace: &Workspace, options: &[&str]) -> Self {
        let own = ["site.json", "--no-browser", "--allow-local", &server.origin];
        Self::start(workspace, &[&own, options].concat()).await
    }

    async fn start(workspace: &Workspace, options: &[&str]) -> Self {
        let mut command = workspace.contained(&[&["serve", "--http", "0"], options].concat());
        let mut process = command.env("WMA_TOKEN", TOKEN).spawn().unwrap();
        let url = first_line(&mut process).await;
        Self {
            address: url.replace("http://", "").replace("/mcp", ""),
            process,
            workspace: workspace.clone(),
        }
    }

    /// A message of the older protocol.
    fn older(&self, message: Value) -> Post {
        let post = Post {
            address: self.address.clone(),
            method: "POST",
            path: "/mcp",
            headers: HeaderMap::new(),
            body: message.to_string(),
        };
        post.with("host", &self.address)
            .with("authorization", &format!("Bearer {TOKEN}"))
            .with("content-type", "application/json")
            .with("accept", "application/json, text/event-stream")
            .with("mcp-protocol-version", OLDER)
    }

    /// A call in the newer protocol.
    fn call(&self, tool: &str, arguments: Value) -> Post {
        let mut message = call(tool, arguments);
        message["params"]["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": NEWER,
            "io.modelcontextprotocol/clientCapabilities": {},
        });
        self.older(message)
            .with("mcp-protocol-version", NEWER)
            .with("mcp-method", "tools/call")
            .with("mcp-name", tool)
    }

    /// Shakes hands as the older protocol does, and returns the session's id.
    async fn session(&self) -> String {
        let client = json!({"name": "test", "version": "1"});
        let params = json!({"protocolVersion": OLDER, "capabilities": {}, "clientInfo": client});
        let hello = json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params});
        let answer = self.older(hello).send().await;
        assert_eq!(answer.body["result"]["protocolVersion"], OLDER);
        answer.headers["mcp-session-id"].to_str().unwrap().into()
    }

    fn within(&self, session: &str, message: Value) -> Post {
        self.older(message).with("mcp-session-id", session)
    }

    fn terminate(&self) {
        let id = rustix::process::Pid::from_raw(self.process.id().unwrap() as i32);
        rustix::process::kill_process(id.unwrap(), rustix::process::Signal::TERM).unwrap();
    }

    async fn ended(self) -> Run {
        self.process.wait_with_output().await.unwrap().into()
    }
}

async fn first_line(process: &mut Child) -> String {
    // One byte at a time, so that the rest stays in the pipe.
    let stdout = BufReader::with_capacity(1, process.stdout.as_mut().unwrap());
    stdout.lines().next_line().await.unwrap().expect("a URL")
}

fn call(tool: &str, arguments: Value) -> Value {
    let params = json!({"name": tool, "arguments": arguments});
    json!({"jsonrpc": "2.0", "id": 7, "method": "tools/call", "params": params})
}

impl Post {
    fn with(mut self, name: &'static str, value: &str) -> Self {
        self.headers.insert(name, value.parse().unwrap());
        self
    }

    fn without(mut self, name: &str) -> Self {
        self.headers.remove(name);
        self
    }

    /// The same headers, on a request with no body.
    fn bare(self, method: &'static str, path: &'static str) -> Self {
        let body = String::new();
        Self {
            method,
            path,
            body,
            ..self
        }
    }

    /// On a connection of its own, which closes if this future is dropped.
    async fn open(self) -> http::Response<Incoming> {
        let socket = TokioIo::new(TcpStream::connect(&self.address).await.unwrap());
        let (mut sender, connection) = hyper::client::conn::http1::handshake(socket).await.unwrap();
        tokio::spawn(connection);
        let request = Request::builder().method(self.method).uri(self.path);
        let mut request = request.body(Full::new(Bytes::from(self.body))).unwrap();
        *request.headers_mut() = self.headers;
        sender.send_request(request).await.unwrap()
    }

    async fn send(self) -> Answer {
        let (head, body) = self.open().await.into_parts();
        let body = body.collect().await.unwrap().to_bytes();
        Answer {
            status: head.status.as_u16(),
            headers: head.headers,
            body: serde_json::from_slice(&body).unwrap_or_default(),
        }
    }

    /// A tool's structured result.
    async fn result(self) -> Value {
        let mut answer = self.send().await;
        assert_eq!(answer.status, 200, "{}", answer.body);
        answer.body["result"]["structuredContent"].take()
    }
}
