//! A scripted visit to a test's site, saved as a recording and compiled by the real binary.
//!
//! It stands in for the explorer, so that a test can choose exactly what inference sees.

use std::sync::Arc;

use futures_util::FutureExt;
use http_body_util::BodyExt;
use serde_json::{Value, json};

use crate::support::{Reply, Request, Server, Workspace};

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

pub struct Tour {
    server: Server,
    handler: Handler,
    steps: Vec<Value>,
    exchanges: Vec<Value>,
    goal: Option<&'static str>,
}

/// A compiled site, whose id is `site`.
pub struct Site {
    pub server: Server,
    pub workspace: Workspace,
    pub spec: Value,
}

impl Tour {
    pub async fn of(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let handler: Handler = Arc::new(handler);
        let live = handler.clone();
        let server = Server::start(move |request| live(request)).await;
        Self {
            server,
            handler,
            steps: Vec::new(),
            exchanges: Vec::new(),
            goal: None,
        }
    }

    pub fn goal(mut self, goal: &'static str) -> Self {
        self.goal = Some(goal);
        self
    }

    pub fn open(self, target: &str) -> Self {
        let url = self.url(target);
        self.step(json!({"open": {"url": url, "label": ""}}))
            .loads(target)
    }

    pub fn types(self, text: &str) -> Self {
        let target = json!({"role": "searchbox", "name": "Search", "css": "input"});
        self.step(json!({"type": {"target": target, "text": text, "submit": true}}))
    }

    pub fn clicks(self, name: &str) -> Self {
        self.step(json!({"click": {"target": {"role": "button", "name": name, "css": "button"}}}))
    }

    /// The last step loads a page.
    pub fn loads(mut self, target: &str) -> Self {
        let html = self.send("document", "GET", target, &[], "");
        self.shows(target, html)
    }

    /// The last step posts a form, and loads its answer.
    pub fn submits(mut self, target: &str, form: &str) -> Self {
        let kind = [("content-type", "application/x-www-form-urlencoded")];
        let html = self.send("document", "POST", target, &kind, form);
        self.shows(target, html)
    }

    fn shows(mut self, target: &str, html: String) -> Self {
        let text: String = scraper::Html::parse_document(&html)
            .root_element()
            .text()
            .collect();
        let page = json!({"url": self.url(target), "title": "", "text": text, "html": html});
        self.steps.last_mut().unwrap()["page"] = page;
        self
    }

    /// The last step makes a script fetch something, which the page then shows.
    pub fn gets(self, target: &str) -> Self {
        self.fetches("GET", target, &[], "")
    }

    pub fn posts(self, target: &str, body: Value) -> Self {
        self.fetches(
            "POST",
            target,
            &[("content-type", "application/json")],
            &body.to_string(),
        )
    }

    pub fn fetches(
        mut self,
        method: &str,
        target: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> Self {
        let answer = self.send("script", method, target, headers, body);
        if let Some(step) = self.steps.last_mut() {
            let shown = step["page"]["text"].as_str().unwrap_or_default();
            step["page"]["text"] = format!("{shown}\n{answer}").into();
        }
        self
    }

    /// A script's request whose answer the page does not show.
    pub fn quietly(mut self, method: &str, target: &str, body: &str) -> Self {
        self.send("script", method, target, &[], body);
        self
    }

    /// Compiles and proves. The server's log then holds the proof's requests.
    pub async fn compile(self) -> Site {
        self.import(&["--verify"]).await
    }

    pub async fn compile_unproved(self) -> Site {
        self.import(&[]).await
    }

    async fn import(self, flags: &[&str]) -> Site {
        let entry = self.exchanges[0]["url"].as_str().unwrap();
        let recording = json!({
            "format_version": 1, "entry": entry, "goal": self.goal,
            "steps": self.steps, "exchanges": self.exchanges, "skipped": [],
        });
        let workspace = Workspace::new();
        workspace.write("tour.json", recording.to_string());
        let command = [
            &["import", "tour.json", "--id", "site", "--entry", entry],
            flags,
        ]
        .concat();
        let run = workspace.run(&command).await;
        assert!(workspace.path("site.wma.json").exists(), "{run:?}");
        Site::read(self.server, workspace)
    }

    fn url(&self, target: &str) -> String {
        format!("{}{target}", self.server.origin)
    }

    fn step(mut self, action: Value) -> Self {
        let mut page = self
            .steps
            .last()
            .map_or(Value::Null, |step| step["page"].clone());
        if !page.is_null() {
            page["text"] = "".into();
        }
        let is_link = action.get("open").is_some();
        let after = self
            .steps
            .len()
            .checked_sub(1)
            .map(|last| if is_link { 0 } else { last });
        self.steps
            .push(json!({"after": after, "action": action, "page": page}));
        self
    }

    fn send(
        &mut self,
        kind: &str,
        method: &str,
        target: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> String {
        let parsed = headers
            .iter()
            .map(|(name, value)| (name.parse().unwrap(), value.parse().unwrap()));
        let request = Request {
            method: method.into(),
            target: target.into(),
            headers: parsed.collect(),
            body: body.into(),
        };
        let (head, answer) = (self.handler)(&request).0.into_parts();
        let bytes = answer.collect().now_or_never().unwrap().unwrap().to_bytes();
        let kind_of_answer = head.headers["content-type"].to_str().unwrap();
        let charset = kind_of_answer
            .split_once("charset=")
            .map_or("utf-8", |(_, name)| name);
        let text = encoding_rs::Encoding::for_label(charset.as_bytes())
            .unwrap()
            .decode(&bytes)
            .0
            .into_owned();
        let given: Vec<_> = head
            .headers
            .iter()
            .map(|(name, value)| (name.as_str(), value.to_str().unwrap()))
            .collect();
        self.exchanges.push(json!({
            "step": self.steps.len().checked_sub(1), "kind": kind, "method": method, "url": self.url(target),
            "request": {"headers": headers, "body": (!body.is_empty()).then_some(body)},
            "outcome": {"answered": {"status": head.status.as_u16(), "response": {"headers": given, "body": text}}},
        }));
        text
    }
}

impl Site {
    /// Runs the real explorer on a server.
    pub async fn explore(server: Server, flags: &[&str]) -> Self {
        let workspace = Workspace::new();
        let command = [&[server.origin.as_str(), "--id", "site"], flags].concat();
        workspace.run(&command).await.succeeded();
        Self::read(server, workspace)
    }

    fn read(server: Server, workspace: Workspace) -> Self {
        let spec = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
        Self {
            server,
            workspace,
            spec,
        }
    }

    pub fn tools(&self) -> &[Value] {
        self.spec["tools"].as_array().unwrap()
    }

    pub fn enabled(&self) -> Vec<&str> {
        let enabled = self.tools().iter().filter(|tool| tool["enabled"] == true);
        enabled.map(|tool| tool["name"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub fn tool(&self, name: &str) -> &Value {
        let found = self.tools().iter().find(|tool| tool["name"] == name);
        found.unwrap_or_else(|| {
            panic!(
                "no {name} among {:?}: {}",
                self.enabled(),
                self.spec["dropped"]
            )
        })
    }

    #[track_caller]
    pub fn params(&self, name: &str) -> Vec<&str> {
        let params = self.tool(name)["params"].as_object();
        params
            .into_iter()
            .flat_map(|params| params.keys())
            .map(String::as_str)
            .collect()
    }

    /// The result or the failure.
    pub async fn call(&self, tool: &str, arguments: Value) -> Value {
        self.tool(tool);
        let command = [
            "call",
            "site",
            tool,
            "--args",
            &arguments.to_string(),
            "--json",
        ];
        self.workspace.run(&command).await.json()
    }

    pub async fn data(&self, tool: &str, arguments: Value) -> Value {
        let mut result = self.call(tool, arguments).await;
        assert_eq!(result["status"], "ok", "{result}\n{}", self.tool(tool));
        result["data"].take()
    }

    /// The titles of the rows of a call and of all its continuations.
    pub async fn titles(&self, tool: &str, mut arguments: Value) -> Vec<String> {
        let mut titles = Vec::new();
        for _ in 0..8 {
            let result = self.call(tool, arguments).await;
            let rows = result["data"]
                .as_array()
                .unwrap_or_else(|| panic!("{result}\n{}", self.tool(tool)));
            titles.extend(rows.iter().map(|row| {
                row["title"]
                    .as_str()
                    .unwrap_or_else(|| panic!("{row}"))
                    .to_owned()
            }));
            match result.get("next_cursor") {
                Some(cursor) => arguments = json!({"cursor": cursor}),
                None => return titles,
            }
        }
        panic!("{tool} never ends")
    }

    pub fn last_request(&self) -> Request {
        self.server.requests().pop().unwrap()
    }
}

/// The titles that a search for a word finds.
pub fn found(word: &str) -> Vec<String> {
    super::stock::titles(&super::stock::matching(Some(word.to_owned())))
}

pub fn body(request: &Request) -> Value {
    serde_json::from_str(&request.body).unwrap_or_default()
}

pub fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}
