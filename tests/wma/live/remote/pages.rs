//! What pages can do when wma relays their requests.

use std::io::Write;

use serde_json::json;

use crate::live::{Agent, playground};
use crate::support::daemon::{Daemon, NO_UDP};
use crate::support::{Reply, Server, Workspace, assert_contains, spec};

#[tokio::test]
async fn a_remote_browser_logs_in_follows_frames_and_moves_files() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let workspace = Workspace::new();
    std::fs::create_dir(workspace.path("out")).unwrap();
    workspace.write("out/note.txt", "cone six");
    workspace.write("out/big.bin", vec![0; 16 << 20]);
    let options = ["--cdp-endpoint", &browser.origin, "--upload-root", "out"];
    let agent = Agent::with(playground().await, workspace, &options).await;

    agent.open("/login.html").await;
    agent.types("[name=user]", "ines").await;
    let submit = json!({"target": "[name=secret]", "text": "canary-glaze", "submit": true});
    assert_contains(agent.does("type", submit).await, "Cookie: potter=ines");
    assert_contains(agent.open("/status/404").await, "status: 404");
    let frames = agent.open("/frames.html").await;
    assert!(frames.contains("Ring") && frames.contains("Buy now"));
    assert_eq!(agent.does("tabs", json!({})).await.lines().count(), 1);

    agent.open("/fields.html").await;
    let upload = |name| json!({"paths": [name], "target": "#file", "postcondition": "cone six"});
    agent.fails("too_large", "page", upload("big.bin")).await;
    agent.does("page", upload("note.txt")).await;

    agent.open("/files.html").await;
    agent.click("link \"Price list\"").await;
    agent.click("button \"Export\"").await;
    let downloads = agent.does("downloads", json!({})).await;
    assert_contains(&downloads, "size=3 mime=text/csv sha256=ba7816bf8f01cfea");
    assert_contains(&downloads, "\"pots.json\" was not kept: it was made in the");

    assert_eq!(agent.workspace.browser_processes(), []);
    for request in agent.site.requests() {
        assert_contains(request.headers["user-agent"].to_str().unwrap(), " wma/");
    }
}

#[tokio::test]
async fn popups_forms_streams_and_compressed_answers_are_relayed() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let site = Server::start(|request| match request.path() {
        "/" => Reply::html(
            "<a href=/zipped target=_blank>Zipped</a>
            <form method=post action=/echo enctype=multipart/form-data>
            <input name=glaze value=celadon><input type=file name=photo>
            <button>Keep</button><button formtarget=_blank>Preview</button></form>
            <script>new EventSource('/events').onmessage = (e) => document.body.append(e.data);
            new Worker('/worker.js').onmessage = (e) => document.body.append(e.data)</script>",
        ),
        "/events" => Reply::new("text/event-stream", "data: Kiln lit\n\n"),
        "/worker.js" => Reply::new(
            "text/javascript",
            "fetch('/odd').then((r) => postMessage('Status ' + r.status))",
        ),
        "/odd" => Reply::html("").status(499),
        "/zipped" => {
            let mut zip = flate2::write::GzEncoder::new(Vec::new(), Default::default());
            zip.write_all(b"<p>Unpacked").unwrap();
            Reply::new("text/html", zip.finish().unwrap()).header("content-encoding", "gzip")
        }
        "/huge" => Reply::new("text/plain", vec![b' '; 17 << 20]),
        _ => Reply::html(format!("<pre>{}", request.body)),
    })
    .await;
    let workspace = Workspace::new();
    workspace.write("note.txt", "cone six");
    let options = ["--cdp-endpoint", &browser.socket, "--upload-root", "."];
    let agent = Agent::with(site, workspace, &options).await;
    agent.open("/").await;
    for text in ["Kiln lit", "Status 499"] {
        agent.does("wait", json!({"text": text})).await;
    }

    assert_contains(agent.click("link \"Zipped\"").await, "Unpacked");
    agent.does("tabs", json!({"action": "close"})).await;
    assert_contains(agent.click("button \"Preview\"").await, "celadon");
    agent.does("tabs", json!({"action": "close"})).await;
    assert_eq!(["/zipped", "/echo"].map(|p| agent.times_asked(p)), [1, 1]);

    let upload = json!({"paths": ["note.txt"], "target": "[name=photo]"});
    agent.does("page", upload).await;
    // Whether wma attaches to a new tab before its first request is a matter of timing.
    let preview = agent.click("button \"Preview\"").await;
    assert!(preview.contains("wma sent nothing") || preview.contains("cone six"));
    agent.does("tabs", json!({"action": "close"})).await;
    assert_contains(agent.click("button \"Keep\"").await, "cone six");
    for request in agent.site.requests() {
        assert_eq!(
            request.body.contains("note.txt"),
            request.body.contains("cone six")
        );
    }
    assert_contains(agent.open("/huge").await, "over the limit of 16 MiB");
}

#[tokio::test]
async fn r3_a_saved_session_goes_to_a_remote_browser_only_by_its_flag() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let (site, workspace) = (playground().await, Workspace::new());
    let secret = "c4nary9Xq2Lm7Rt5Vb8Kz3Wp";
    let cookie = json!({"name": "sid", "value": secret, "domain": "127.0.0.1", "path": "/"});
    workspace.write("state.json", json!({"cookies": [cookie]}).to_string());
    let rendered = json!({
        "name": "home", "via": {"page": {"steps": []}}, "request": {"path": "/home"},
        "result": {"format": "html", "shape": "record", "fields": {"text": {"at": "p:last-child"}}},
    });
    workspace.write("site.json", spec(&site.origin, [rendered]).to_string());
    let state = ["--storage-state", "state.json", "--site", "site.json"];
    let login = [&["login", &site.origin][..], &state].concat();
    workspace.run(&login).await.succeeded();
    workspace
        .run(&["enable", "site.json", "home"])
        .await
        .succeeded();

    let withheld = browser.gateway(move |command| assert!(!command.to_string().contains(secret)));
    let options = ["site.json", "--cdp-endpoint", &withheld.await];
    let agent = Agent::with(site, workspace, &options).await;
    assert!(agent.open("/home").await.ends_with("\"Cookie:\""));
    let refusal = agent.client.fails("refused", "home", json!({})).await;
    assert_contains(&refusal["suggestion"], "--share-sessions");

    let options = [
        "site.json",
        "--cdp-endpoint",
        &browser.origin,
        "--share-sessions",
    ];
    let agent = Agent::with(agent.site, agent.workspace, &options).await;
    assert_contains(agent.open("/home").await, "Cookie: sid=[redacted]");
    let replayed = agent.client.call("home", json!({})).await;
    assert_contains(&replayed["data"], "Cookie: sid=[redacted]");
    agent.open("/shop.html").await;
    assert_contains(agent.click("button \"Note\"").await, "was held");
    assert_eq!(agent.workspace.browser_processes(), []);
    let own = browser.ask("Storage.getCookies", json!({})).await;
    assert_eq!(own["cookies"], json!([]));
}
