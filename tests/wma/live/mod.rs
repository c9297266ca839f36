//! The live browser tools, driven only through MCP on the pages of `fixtures/playground`.

/// Makes two tests of each function, which takes the [`Engine`].
macro_rules! on_both_engines {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[tokio::test]
            async fn chromium() {
                super::$name(super::Engine::Chromium).await;
            }

            #[tokio::test]
            async fn firefox() {
                super::$name(super::Engine::Firefox).await;
            }
        }
    )+};
}

mod caps;
mod catalog;
mod controls;
mod files;
#[cfg(unix)]
mod firefox;
mod learning;
#[cfg(unix)]
mod life;
mod pages;
mod policy;
mod reference;
#[cfg(unix)]
mod remote;
mod routes;
mod widgets;

use rmcp::model::CallToolRequestParams;
use serde_json::{Value, json};

use crate::support::{Client, Reply, Server, Workspace, spec};

/// A client of the browser tools, and the site that they may open.
struct Agent {
    client: Client,
    site: Server,
    workspace: Workspace,
}

#[derive(Clone, Copy, PartialEq)]
enum Engine {
    Chromium,
    Firefox,
}

impl Engine {
    async fn start(self, options: &[&str]) -> Agent {
        self.with(playground().await, Workspace::new(), options)
            .await
    }

    async fn with(self, site: Server, workspace: Workspace, options: &[&str]) -> Agent {
        let own = self.pick(&[][..], &["--browser", "firefox", "--share-sessions"]);
        Agent::with(site, workspace, &[own, options].concat()).await
    }

    fn pick<T>(self, chromium: T, firefox: T) -> T {
        match self {
            Self::Chromium => chromium,
            Self::Firefox => firefox,
        }
    }
}

impl Agent {
    async fn start(options: &[&str]) -> Self {
        Self::with(playground().await, Workspace::new(), options).await
    }

    async fn with(site: Server, workspace: Workspace, options: &[&str]) -> Self {
        // The same server under another name is another site to the browser.
        let partner = site.origin.replace("127.0.0.1", "localhost");
        let local = ["--allow-local", &site.origin, "--allow-local", &partner];
        let client = workspace.serve(&[&local, options].concat()).await;
        Self {
            client,
            site,
            workspace,
        }
    }

    fn url(&self, path: &str) -> Value {
        json!({"url": format!("{}{path}", self.site.origin)})
    }

    async fn open(&self, path: &str) -> String {
        self.does("open", self.url(path)).await
    }

    async fn click(&self, target: &str) -> String {
        self.does("click", json!({"target": target})).await
    }

    async fn types(&self, target: &str, text: &str) -> String {
        self.does("type", json!({"target": target, "text": text}))
            .await
    }

    /// The text of a call of `browser_TOOL` that must succeed.
    async fn does(&self, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments).await;
        assert_eq!(result["isError"], false, "{result}");
        result["content"][0]["text"].as_str().unwrap().to_owned()
    }

    /// The message and the suggestion of a call that must fail with this code.
    async fn fails(&self, code: &str, tool: &str, arguments: Value) -> String {
        let result = self.result(tool, arguments).await;
        let error = &result["structuredContent"]["error"];
        assert_eq!(
            (&result["isError"], &error["code"]),
            (&json!(true), &json!(code)),
            "{result}"
        );
        let [message, suggestion] =
            ["message", "suggestion"].map(|key| error[key].as_str().unwrap());
        assert!(!suggestion.is_empty());
        format!("{message} {suggestion}")
    }

    async fn result(&self, tool: &str, arguments: Value) -> Value {
        let request = CallToolRequestParams::new(format!("browser_{tool}"))
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = json!(self.client.session.call_tool(request).await.unwrap());
        let text = result["content"][0]["text"].as_str().unwrap();
        println!("> {tool} {arguments:.200}\n{text:.1500}\n");
        assert!(text.len() <= 12_000);
        result
    }

    fn times_asked(&self, path: &str) -> usize {
        self.site
            .requests()
            .iter()
            .filter(|request| request.path() == path)
            .count()
    }
}

/// A workspace whose `site.json` has a saved session for the site, with these two secrets.
async fn logged_in_to(site: &Server) -> Workspace {
    let workspace = Workspace::new();
    let state = json!({
        "cookies": [{"name": "sid", "value": SESSION_COOKIE, "domain": "127.0.0.1", "httpOnly": true}],
        "origins": [{"origin": site.origin, "localStorage": [{"name": "token", "value": SESSION_TOKEN}]}],
    });
    workspace.write("state.json", state.to_string());
    workspace.write("site.json", spec(&site.origin, []).to_string());
    let from_state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &site.origin], &from_state[..]].concat();
    // With no browser to try it in, a login is stored as it is, and sooner.
    let mut login = workspace.command(&login);
    let status = login.env("WMA_BROWSER", "absent").output().await.unwrap();
    assert!(status.status.success(), "{status:?}");
    workspace
}

const SESSION_COOKIE: &str = "c4narySid9Xq2Lm7Rt5Vb8Kz";
const SESSION_TOKEN: &str = "c4naryTok3Wp6Yd1Hn4Gs0Jf";

/// The ref that comes right after some text of a result.
#[track_caller]
fn ref_of(result: &str, element: &str) -> String {
    let (_, rest) = result.split_once(&format!("{element} [")).expect(result);
    rest.split_once(']').unwrap().0.to_owned()
}

async fn playground() -> Server {
    Server::with_robots("User-agent: *\nDisallow: /private", |request| {
        let cookie = request
            .headers
            .get("cookie")
            .map_or("", |value| value.to_str().unwrap());
        let moved = |to: &str| Reply::html("").status(302).header("location", to);
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/playground");
        match request.path() {
            "/session" if request.body == "user=ines&secret=canary-glaze" => {
                moved("/home").header("set-cookie", "potter=ines; Max-Age=3600")
            }
            "/session" => Reply::html("<p role=alert>Wrong password</p>").status(401),
            "/home" => Reply::html(format!(
                "<p role=status>Welcome back</p><p>Cookie: {cookie}"
            )),
            "/redirect" => moved(&request.query("to").unwrap()),
            "/leave" => Reply::html(format!(
                "<a href={0}/link>Partner</a><img src={0}/image.png><iframe src={0}/frame></iframe>\
                 <button onclick=\"location = '{0}/script'\">Away</button>\
                 <script>fetch('{0}/fetch'); new WebSocket('{0}/socket')</script>",
                request.query("to").unwrap()
            )),
            "/file" => {
                let name = request.query("name").unwrap().replace('\\', "\\\\");
                let disposition = format!("attachment; filename=\"{name}\"");
                Reply::new("text/csv", "abc").header("content-disposition", &disposition)
            }
            "/check" => Reply::html("<title>Just a moment...</title><button>I am human</button>"),
            "/status/401" => Reply::html("Who?")
                .status(401)
                .header("www-authenticate", "Basic"),
            "/pots.json" => Reply::json(json!({"pot": "jug"})),
            "/status/404" => Reply::html("<h1>No such pot</h1>").status(404),
            "/status/500" | "/status/503" => {
                Reply::html("").status(request.path()[8..].parse().unwrap())
            }
            path => match std::fs::read_to_string(format!("{folder}{path}")) {
                Ok(page) => Reply::html(page),
                Err(_) => Reply::html(format!("<p>Answer of {path}")),
            },
        }
    })
    .await
}
