//! Check, refresh and repair, on a shop that changes after it was compiled.

mod drift;
mod merging;
mod safety;
mod shop;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::support::*;
use shop::{Item, Kind, Shop};

/// The shop, compiled by the real explorer as `shop`, with its tools renamed `find` and `open`.
struct Compiled {
    shop: Arc<Mutex<Shop>>,
    server: Server,
    workspace: Workspace,
    /// The shop and every file, as they were after the capture.
    pristine: (Shop, Vec<(PathBuf, Vec<u8>)>),
    /// Called before each request is answered.
    hook: Arc<Mutex<Hook>>,
}

type Hook = Box<dyn FnMut(&Request, &mut Shop) + Send>;

const SPEC: &str = "shop.wma.json";

impl Compiled {
    async fn new(kind: Kind) -> Self {
        Self::of(Shop::new(kind)).await
    }

    async fn of(first: Shop) -> Self {
        let shop = Arc::new(Mutex::new(first.clone()));
        let hook: Arc<Mutex<Hook>> = Arc::new(Mutex::new(Box::new(|_, _| {})));
        let (live, watcher) = (shop.clone(), hook.clone());
        let server = Server::start(move |request| {
            let mut shop = live.lock().unwrap();
            watcher.lock().unwrap()(request, &mut shop);
            shop.answer(request)
        });
        let mut site = Self {
            server: server.await,
            workspace: Workspace::new(),
            pristine: (first, Vec::new()),
            shop,
            hook,
        };
        site.run(&[&site.server.origin, "--id", "shop"])
            .await
            .succeeded();
        for (old, new) in [("search_items", "find"), ("get_item", "open")] {
            site.run(&["rename", "shop", old, new]).await.succeeded();
        }
        site.pristine.1 = files(&site.workspace.path(""));
        site
    }

    /// Puts everything back as it was after the capture, and then changes the shop.
    fn start_over(&self, change: impl FnOnce(&mut Shop)) {
        std::fs::remove_dir_all(self.workspace.path("home")).unwrap();
        for (path, bytes) in &self.pristine.1 {
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, bytes).unwrap();
        }
        *self.hook.lock().unwrap() = Box::new(|_, _| {});
        self.change(|shop| *shop = self.pristine.0.clone());
        self.change(change);
    }

    fn change(&self, change: impl FnOnce(&mut Shop)) {
        change(&mut self.shop.lock().unwrap());
    }

    async fn run(&self, arguments: &[&str]) -> Run {
        self.workspace.run(arguments).await
    }

    async fn check(&self) -> Run {
        self.run(&["check", "shop", "--json"]).await
    }

    /// A refresh that redoes the steps of drifted tools, and explores nothing else.
    async fn refresh(&self, flags: &[&str]) -> Run {
        self.run(&[&["refresh", "shop", "--max-pages", "1"], flags].concat())
            .await
    }

    fn spec(&self) -> Value {
        serde_json::from_str(&self.workspace.read(SPEC)).unwrap()
    }

    async fn call(&self, tool: &str, arguments: Value) -> Value {
        let arguments = arguments.to_string();
        self.run(&["call", "shop", tool, "--args", &arguments])
            .await
            .json()
    }

    /// The rows of a call and of all its continuations, or its failure.
    async fn rows(&self, mut arguments: Value) -> Value {
        let mut rows = Vec::new();
        for _ in 0..8 {
            let result = self.call("find", arguments).await;
            let Some(page) = result["data"].as_array() else {
                return result;
            };
            rows.extend_from_slice(page);
            match result.get("next_cursor") {
                Some(cursor) => arguments = json!({"cursor": cursor}),
                None => break,
            }
        }
        rows.into()
    }

    /// How a tool's answers differ from what the shop holds, under the fields that it first had.
    async fn wrong_data(&self, tool: &str) -> Option<String> {
        let shop = self.shop.lock().unwrap().clone();
        let is_app = matches!(self.pristine.0.kind, Kind::Rest | Kind::GraphQl);
        let row = |item: &Item| {
            let mut row = json!({"id": item.id, "title": item.title, "craft": item.craft, "weight": item.weight});
            if !is_app {
                row["url"] = format!("{}{}/{}", self.server.origin, shop.path, item.id).into();
            }
            row
        };
        if tool == "open" {
            let item = &shop.items[6];
            let Item {
                title,
                craft,
                serial,
                ..
            } = item;
            let text = format!("The **{title}** is on the shelf.");
            let mut right = json!({"title": title, "craft": craft, "text": text});
            right = if is_app { row(item) } else { right };
            right["serial"] = json!(serial);
            let given = self.call(tool, json!({"id": item.id})).await;
            return (given["data"] != right).then(|| format!("{given}, not {right}"));
        }
        let word = shop.items[3]
            .title
            .split(' ')
            .next()
            .unwrap()
            .to_lowercase();
        for (q, craft) in [("", ""), (&*word, ""), ("", "soldering"), ("nothing", "")] {
            let mut arguments = json!({"q": q, "craft": craft});
            arguments
                .as_object_mut()
                .unwrap()
                .retain(|_, value| value != "");
            let right: Value = shop.matching(q, craft).into_iter().map(row).collect();
            let given = self.rows(arguments.clone()).await;
            if given != right {
                return Some(format!("{arguments} gave {given}, not {right}"));
            }
        }
        None
    }
}

/// The tool of this name in a spec or a report.
#[track_caller]
fn tool<'a>(document: &'a Value, name: &str) -> &'a Value {
    let tools = document["tools"].as_array().into_iter().flatten();
    let found = tools.into_iter().find(|tool| tool["name"] == name);
    found.unwrap_or_else(|| panic!("no {name} in {document}"))
}

fn files(folder: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let paths = std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let read = |path: PathBuf| match path.is_dir() {
        true => files(&path),
        false => vec![(path.clone(), std::fs::read(path).unwrap())],
    };
    paths.flat_map(read).collect()
}
