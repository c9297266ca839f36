//! `--caps storage`

use serde_json::{Value, json};

use super::rig::{assert_no_secret, assert_private, last_header, logged_in};
use crate::live::{Agent, SESSION_COOKIE, SESSION_TOKEN};
use crate::support::{Reply, Server, Workspace, assert_contains};

const STOCK: &str = r#"<script>
localStorage.glaze = 'shino\nforged line';
localStorage.auth = JSON.stringify({user: 'ines', accessToken: 'c4naryTok8Hn4Gs0'});
localStorage.pwd = 'c4nary pot';
localStorage.notes = 'clay '.repeat(300) + 'end';
sessionStorage.step = '2';
const opening = indexedDB.open('shelf', 3);
opening.onupgradeneeded = () => ['a', 'b'].forEach(((store) => (key) => store.add(1, key))(opening.result.createObjectStore('pots')));
opening.onsuccess = () => document.body.append('Stocked');
</script><body>"#;

/// It shows the keys that it has, and the values of two.
const SHOW: &str = "<script>document.write(`local: ${Object.keys(localStorage).sort()}; \
    session: ${Object.keys(sessionStorage).sort()}; ${localStorage.size} ${sessionStorage.step}`)</script>";

async fn store() -> Server {
    Server::start(|request| match request.path() {
        "/stock" => Reply::html(STOCK)
            .header("set-cookie", "theme=dark; Max-Age=600; SameSite=Strict")
            .header("set-cookie", "visitor=c4naryNew8Zt5"),
        "/rotate" => Reply::html(SHOW).header("set-cookie", "sid=c4naryNext5Rb8Kz3Wp; HttpOnly"),
        _ => Reply::html(SHOW),
    })
    .await
}

impl Agent {
    async fn edits(&self, arguments: Value) -> String {
        self.does("storage_edit", arguments).await
    }

    /// What the page finds stored, and the cookies that the site is sent, in order.
    async fn holdings(&self) -> (String, String) {
        let page = self.open("/show").await;
        let cookies = last_header(&self.site, "/show", "cookie").unwrap_or_default();
        let mut cookies: Vec<&str> = cookies.split("; ").collect();
        cookies.sort();
        (page.lines().last().unwrap().to_owned(), cookies.join(" "))
    }
}

fn set(area: &str, name: &str, value: &str) -> Value {
    json!({"area": area, "name": name, "value": value})
}

fn state(action: &str, name: &str) -> Value {
    json!({"action": action, "state": name})
}

#[tokio::test]
async fn storage_is_listed_without_secrets_changed_saved_and_restored_to_its_own_origin() {
    let agent = Agent::with(store().await, Workspace::new(), &["--caps", "storage"]).await;
    agent.fails("invalid_arguments", "storage", json!({})).await;
    agent.open("/stock").await;
    agent.does("wait", json!({"text": "Stocked"})).await;
    let listed = agent.does("storage", json!({})).await;
    assert_no_secret(&listed);
    for line in [
        "cookies (2)\n \"theme\" = \"dark\" expires=",
        "sameSite=Strict\n \"visitor\" = [redacted]\n",
        r#" "auth" = "{\"user\":\"ines\",\"accessToken\":\"[redacted]\"}""#,
        r#" "glaze" = "shino\nforged line""#,
        "(cut from 1503 characters)\n \"pwd\" = [redacted]\n",
        "session (1)\n \"step\" = \"2\"\n",
        "indexeddb (1)\n \"shelf\" version 3\n  store \"pots\": 2 records",
    ] {
        assert_contains(&listed, line);
    }
    let notes = agent
        .does("storage", json!({"area": "local", "name": "notes"}))
        .await;
    assert!(notes.ends_with("clay end\"") && !notes.contains("glaze"));

    let mut cart = set("cookies", "cart", "jug-20481");
    (cart["httpOnly"], cart["maxAge"], cart["path"]) = (json!(true), json!(600), json!("/show"));
    for change in [
        cart,
        set("local", "size", "large"),
        set("session", "step", "3"),
    ] {
        agent.edits(change).await;
    }
    agent
        .edits(json!({"action": "delete", "area": "cookies", "name": "theme"}))
        .await;
    agent
        .edits(json!({"action": "delete", "area": "local", "name": "notes"}))
        .await;
    let stocked = (
        "\"local: auth,glaze,pwd,size; session: step; large 3\"".to_owned(),
        "cart=jug-20481 visitor=c4naryNew8Zt5".to_owned(),
    );
    assert_eq!(agent.holdings().await, stocked);
    let cart = agent.does("storage", json!({"name": "cart"})).await;
    assert!(cart.contains("\"jug-20481\" path=\"/show\" expires=") && cart.contains("httpOnly"));
    agent
        .fails("refused", "storage_edit", set("local", "code", "go()"))
        .await;
    for wrong in [
        set("cookies", "a", "b; c"),
        set("indexeddb", "a", "b"),
        json!({"action": "delete", "area": "local", "name": "absent"}),
        state("save", "../login"),
        state("restore", "absent"),
    ] {
        agent
            .fails("invalid_arguments", "storage_edit", wrong)
            .await;
    }

    let saved = agent.edits(state("save", "ines")).await;
    assert_eq!(saved, "Saved 2 cookies, and 5 items of 1 origin as ines.");
    let file = "home/secrets/states/state-ines.json";
    assert_private(&agent.workspace.path(file));
    assert_contains(agent.workspace.read(file), "\"format_version\":1");
    agent.edits(json!({"action": "clear"})).await;
    let empty = "\"local: ; session: ; undefined undefined\"";
    assert_eq!(agent.holdings().await, (empty.to_owned(), String::new()));

    agent.edits(set("local", "later", "1")).await;
    agent.edits(set("cookies", "later", "1")).await;
    let partner = json!({"url": agent.site.origin.replace("127.0.0.1", "localhost") + "/partner"});
    agent.does("open", partner.clone()).await;
    agent.edits(state("restore", "ines")).await;
    assert_contains(agent.does("open", partner).await, empty);
    assert_eq!(last_header(&agent.site, "/partner", "cookie"), None);
    assert_eq!(agent.holdings().await, stocked);

    let states = json!({"action": "states"});
    assert_eq!(
        agent.does("storage", states.clone()).await,
        "1 saved state\nines"
    );
    agent.edits(state("forget", "ines")).await;
    assert_eq!(agent.does("storage", states).await, "0 saved states");
}

#[tokio::test]
async fn a_saved_sessions_credentials_are_not_shown_changed_or_copied_into_a_state() {
    let agent = logged_in(store().await, &["--caps", "storage"]).await;
    let listed = agent.does("storage", agent.url("/rotate")).await;
    assert_contains(&listed, "\"sid\" = [redacted] httpOnly");
    assert_contains(&listed, "\"token\" = [redacted]");
    assert_no_secret(&listed);
    for change in [
        set("cookies", "sid", "x"),
        set("cookies", "auth", "another-account-1"),
        set("local", "token", "x"),
        set("session", "access_token", "another-account-1"),
        json!({"action": "delete", "area": "cookies", "name": "sid"}),
    ] {
        assert_contains(
            agent.fails("refused", "storage_edit", change).await,
            "wma login",
        );
    }
    agent.edits(set("cookies", "theme", "dark")).await;
    agent.edits(set("local", "size", "large")).await;
    assert_contains(
        agent.edits(state("save", "mine")).await,
        "2 possible credentials",
    );
    let file = "home/secrets/states/state-mine.json";
    assert_no_secret(&agent.workspace.read(file));
    let cleared = agent.edits(json!({"action": "clear"})).await;
    assert_contains(cleared, "Removed 1 cookie and 1 item");

    // A state from another login.
    let mut other: Value = serde_json::from_str(&agent.workspace.read(file)).unwrap();
    let sid = json!({"name": "sid", "value": "another-account-1", "domain": "127.0.0.1"});
    other["cookies"].as_array_mut().unwrap().push(sid);
    other["storage"][&agent.site.origin]["local"]["token"] = json!("another-account-1");
    agent.workspace.write(file, other.to_string());
    agent.edits(state("restore", "mine")).await;
    let (page, cookies) = agent.holdings().await;
    assert_contains(page, "local: size,token; session: ; large");
    assert_eq!(cookies, "sid=c4naryNext5Rb8Kz3Wp theme=dark");
    let folder = std::fs::read_dir(agent.workspace.path("home/secrets")).unwrap();
    let files = folder.filter_map(|entry| std::fs::read_to_string(entry.unwrap().path()).ok());
    let session: String = files.collect();
    assert!(session.contains(SESSION_TOKEN) && !session.contains(SESSION_COOKIE));
    assert!(!session.contains("another-account"));
}
