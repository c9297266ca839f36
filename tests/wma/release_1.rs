//! What release 1 stored opens whole, and gives the answers that release 1 gave.
//!
//! `fixtures/release-1/make` wrote the files. Their approvals cover the sites' origins, so those
//! are fixed `.invalid` names, which a proxy of the test's own answers as the sites once did.

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Reply, Request, Run, Server, Workspace, assert_contains};

/// The sites `notes`, `tasks`, `seeds` and `herbs` are sound. In `contacts` these are enabled and
/// approved, and are not:
///
/// - `update_contact` has one contact's values as its defaults and as a constant,
/// - `create_group` has the explorer's sample text in its path,
/// - `get_contact_read` is a "read" by POST that marks a contact as read.
pub struct Release1 {
    pub workspace: Workspace,
    pub proxy: Server,
}

impl Release1 {
    pub async fn open() -> Self {
        let workspace = Workspace::new();
        let root = dunce::canonicalize(workspace.path("")).unwrap();
        copy(&Path::new(FIXTURE).join("stored"), &root, &root);
        let noted = noted();
        let calls = noted["calls"].as_array().unwrap().iter();
        let calls = calls.chain([&noted["after_repair"]]);
        let exchanges = calls.flat_map(|call| call["exchanges"].as_array().unwrap().clone());
        let exchanges: Vec<Value> = exchanges.collect();
        let proxy = Server::start(move |request| {
            let asked = as_noted(request);
            let known = exchanges.iter().find(|known| known["request"] == asked);
            known.map_or(Reply::html("").status(404), |known| reply(&known["answer"]))
        });
        let proxy = proxy.await;
        Self { workspace, proxy }
    }

    pub async fn run(&self, arguments: &[&str]) -> Run {
        let proxy = ["--upstream-proxy", &self.proxy.origin];
        self.workspace.run(&[arguments, &proxy].concat()).await
    }

    async fn json(&self, arguments: &[&str]) -> Value {
        let arguments = [arguments, &["--json"]].concat();
        self.run(&arguments).await.succeeded().json()
    }

    /// Makes a call that release 1 made, and returns the requests other than GETs that it sent.
    async fn answers_alike(&self, noted: &Value) -> Vec<Value> {
        let before = self.proxy.requests().len();
        let words = noted["call"].as_array().unwrap().iter();
        let words: Vec<&str> = words.map(|word| word.as_str().unwrap()).collect();
        let result = self.json(&[&["call"], &words[..]].concat()).await;
        let then = &noted["result"];
        assert!(
            holds(&result["data"], &then["data"]),
            "{words:?}:\n{result}\n{then}"
        );
        let has_more = |result: &Value| result.get("next_cursor").is_some();
        assert_eq!(has_more(&result), has_more(then), "{words:?}");
        let sent = self.proxy.requests().split_off(before);
        let sent = sent.iter().filter(|request| request.method != "GET");
        sent.map(as_noted).collect()
    }
}

#[tokio::test]
async fn calls_send_the_same_and_answer_the_same() {
    let calls = noted()["calls"].as_array().unwrap().clone();
    let check = async |call: Value| {
        let sent = Release1::open().await.answers_alike(&call).await;
        let exchanges = call["exchanges"].as_array().unwrap().iter();
        let requests = exchanges.map(|exchange| exchange["request"].clone());
        let posts: Vec<Value> = requests.filter(|sent| sent["method"] != "GET").collect();
        assert_eq!(sent, posts);
    };
    futures_util::future::join_all(calls.into_iter().map(check)).await;
}

#[tokio::test]
async fn sites_keep_their_tools_sessions_health_and_private_proofs() {
    let old = Release1::open().await;
    let sites = old.json(&["list"]).await;
    let facts = |site: &Value| json!(["id", "tools", "health", "repairs"].map(|key| &site[key]));
    let sites = sites.as_array().unwrap();
    let expected = [
        json!(["contacts", 5, "unchecked", 0]),
        json!(["herbs", 2, "unchecked", 0]),
        json!(["notes", 3, "ok", 0]),
        json!(["seeds", 2, "drifted", 1]),
        json!(["tasks", 2, "unchecked", 0]),
    ];
    assert_eq!(sites.iter().map(facts).collect::<Vec<_>>(), expected);

    // An edit writes the spec and the registry again, and must lose nothing of either.
    let read = |name| serde_json::from_str::<Value>(&old.workspace.read(name)).unwrap();
    let before = read("home/sites.json");
    for site in ["notes", "tasks"] {
        let tool = if site == "notes" {
            "create_note"
        } else {
            "create_task"
        };
        old.json(&["rename", site, tool, "add"]).await;
        old.json(&["rename", site, "add", tool]).await;
    }
    assert_eq!(read("home/sites.json")["sites"], before["sites"]);
    for call in noted()["calls"].as_array().unwrap() {
        if call["call"][1].as_str().unwrap().starts_with("create") {
            old.answers_alike(call).await;
        }
    }
}

#[tokio::test]
async fn a_backup_comes_back_with_its_approvals() {
    let old = Release1::open().await;
    old.json(&["disable", "tasks", "search_items", "create_task"])
        .await;
    let restored = old.json(&["restore", "tasks", "--backup", "1"]).await;
    assert_eq!(restored["enabled_writes"], json!(["create_task"]));
    for call in noted()["calls"].as_array().unwrap() {
        if call["call"][0] == "tasks" {
            old.answers_alike(call).await;
        }
    }
}

#[tokio::test]
async fn a_waiting_repair_is_accepted() {
    let old = Release1::open().await;
    let mut refresh = old.workspace.command(&["refresh", "seeds", "--accept"]);
    // With its base and its repair read, a refresh needs no browser.
    refresh.env("WMA_BROWSER", "no-browser");
    refresh.env("WMA_UPSTREAM_PROXY", &old.proxy.origin);
    Run::from(refresh.output().await.unwrap()).succeeded();
    old.answers_alike(&noted()["after_repair"]).await;
}

#[tokio::test]
async fn a_recording_compiles_again() {
    let old = Release1::open().await;
    for (site, path) in [("notes", "/notes/{{id}}"), ("tasks", "/api/search")] {
        let (recording, id) = (format!("home/captures/{site}.json"), format!("{site}-2"));
        old.json(&["import", &recording, "--id", &id]).await;
        assert_contains(old.workspace.read(&format!("{id}.wma.json")), path);
    }
    assert!(old.proxy.requests().is_empty());
}

#[tokio::test]
async fn a_pause_still_holds() {
    let old = Release1::open().await;
    let file = crate::support::files_in(&old.workspace.path("home/pauses"), "json").remove(0);
    let mut pause: Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let now = std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    pause["pause"]["until"]["secs_since_epoch"] = json!(now + 600);
    std::fs::write(file, pause.to_string()).unwrap();
    let spec = crate::support::spec("http://busy.invalid", [json!({})]);
    old.workspace.write("site.json", spec.to_string());
    let refused = old
        .run(&["call", "site.json", "list_items"])
        .await
        .exited(1);
    assert_eq!(refused.json()["error"]["code"], "rate_limited");
    assert!(old.proxy.requests().is_empty());
}

#[tokio::test]
async fn the_browser_tools_have_their_states_and_baselines() {
    let old = Release1::open().await;
    let options = [
        "--caps",
        "storage,testing",
        "--upstream-proxy",
        &old.proxy.origin,
    ];
    let client = old.workspace.serve(&options).await;
    let url = "http://herbs.invalid/find?q=radish";
    for (tool, arguments, expected) in [
        ("baseline", json!({"action": "list"}), "heading"),
        ("open", json!({"url": url}), "Wild radish"),
        (
            "storage_edit",
            json!({"action": "restore", "state": "shelves"}),
            "1 item of 1 origin",
        ),
        ("storage", json!({"url": url, "area": "local"}), "north"),
    ] {
        let call = rmcp::model::CallToolRequestParams::new(format!("browser_{tool}"))
            .with_arguments(arguments.as_object().unwrap().clone());
        let result = json!(client.session.call_tool(call).await.unwrap());
        assert_eq!(result["isError"], false, "{result}");
        assert_contains(result, expected);
    }
}

fn noted() -> Value {
    serde_json::from_slice(&std::fs::read(Path::new(FIXTURE).join("answers.json")).unwrap())
        .unwrap()
}

/// Puts the workspace where its placeholder is, and names a health file by its spec's path.
fn copy(from: &Path, to: &Path, root: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let mut name = entry.file_name().into_string().unwrap();
        if entry.path().is_dir() {
            copy(&entry.path(), &to.join(name), root);
            continue;
        }
        if from.ends_with("health") {
            let spec = json!(root.join(&name)).to_string();
            let digest = ring::digest::digest(&ring::digest::SHA256, spec.as_bytes());
            let digits = digest.as_ref().iter().map(|byte| format!("{byte:02x}"));
            name = digits.collect::<String>() + ".json";
        }
        let place = json!(root).to_string();
        let contents = match String::from_utf8(std::fs::read(entry.path()).unwrap()) {
            Ok(text) => text
                .replace("$WORKSPACE", place.trim_matches('"'))
                .into_bytes(),
            Err(binary) => binary.into_bytes(),
        };
        std::fs::write(to.join(name), contents).unwrap();
    }
}

fn as_noted(request: &Request) -> Value {
    let header = |name| Some((name, request.headers.get(name)?.to_str().unwrap()));
    let headers: Value = ["cookie", "x-csrf-token"]
        .into_iter()
        .filter_map(header)
        .collect();
    json!({"method": request.method, "url": request.target, "headers": headers, "body": request.body})
}

fn reply(answer: &Value) -> Reply {
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    let reply = Reply::new(
        &text(&answer["headers"]["content-type"]),
        text(&answer["body"]),
    );
    let reply = reply.status(answer["status"].as_u64().unwrap().try_into().unwrap());
    match answer["headers"].get("location") {
        Some(location) => reply.header("location", &text(location)),
        None => reply,
    }
}

/// Whether a result has all that an earlier one had. A write's outcome may have gained members.
fn holds(now: &Value, then: &Value) -> bool {
    match then.as_object().filter(|then| then.contains_key("outcome")) {
        Some(members) => members.iter().all(|(key, then)| now[key] == *then),
        None => now == then,
    }
}

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/fixtures/release-1");
