//! Who may call the dashboard, and how it starts and ends.

use serde_json::{Value, json};

use super::{Ui, library};
use crate::support::{Workspace, assert_contains};

const TRY: &str = "POST /api/sites/site/try";

async fn revision(ui: &Ui) -> Value {
    ui.ask("GET /api/sites/site", Value::Null).await["revision"].clone()
}

#[tokio::test]
async fn e1_to_e5_only_the_dashboards_own_page_with_its_token_runs_a_tool() {
    let (server, workspace) = library().await;
    let mut ui = Ui::start(&workspace).await;
    let call =
        json!({"revision": revision(&ui).await, "tool": "list_items", "arguments": {"q": "a"}});
    let (call, good) = (call.to_string(), ui.headers());
    let from = |origin: &str| format!("{good}origin: {origin}\r\n");
    let host = format!("host: {}\r\n", ui.host);
    let rebound = good.replace("127.0.0.1", "other.test");
    let refused = [
        (from("https://other.test"), 403),
        (from("null"), 403),
        (from("http://localhost.other.test"), 403),
        (from(&server.origin), 403),
        (rebound.clone(), 403),
        (
            from(&format!("http://{}", ui.host)).replace("127.0.0.1", "other.test"),
            403,
        ),
        (good.replace(&host, ""), 403),
        (good.replace("authorization", "x-other"), 401),
        (good.replace(&ui.token, &ui.token[1..]), 401),
        (good.replace("application/json", "text/plain"), 415),
        (
            good.replace("application/json", "application/x-www-form-urlencoded"),
            415,
        ),
    ];
    for (headers, status) in refused {
        let answer = ui.raw(TRY, &headers, &call).await;
        assert_eq!(answer.status, status, "{headers}");
        assert!(!answer.head.contains("access-control") && !answer.body.contains(&ui.token));
    }
    let asks =
        format!("{host}origin: https://other.test\r\naccess-control-request-method: POST\r\n");
    let preflight = ui.raw("OPTIONS /api/sites/site/try", &asks, "").await;
    assert!(preflight.status == 403 && !preflight.head.contains("access-control"));
    assert_eq!(ui.raw("GET /", &rebound, "").await.status, 403);
    for line in [
        "GET /api/sites",
        "GET /api/sites/site",
        "GET /api/jobs",
        "POST /api/jobs/file",
    ] {
        assert_eq!(ui.raw(line, &host, "").await.status, 401, "{line}");
    }
    assert_eq!(server.targets(), [""; 0]);

    for headers in [good.clone(), from(&format!("http://{}", ui.host))] {
        assert_contains(ui.raw(TRY, &headers, &call).await.body, "Kiln Notes");
    }
    let page = ui.raw("GET /", &host, "").await;
    assert_contains(&page.head, "default-src 'none'");
    assert_contains(&page.head, "frame-ancestors 'none'");
    assert!(page.status == 200 && !page.body.contains(&ui.token));
    ui.process.start_kill().unwrap();
    let rest = ui.process.wait_with_output().await.unwrap();
    assert!(!String::from_utf8_lossy(&rest.stderr).contains(&ui.token));
}

#[tokio::test]
async fn e7_it_listens_on_loopback_alone_and_a_busy_port_says_what_to_do() {
    let workspace = Workspace::new();
    let ui = Ui::start(&workspace).await;
    let port = ui.host.strip_prefix("127.0.0.1:").unwrap();
    // A listener on every address would hold this one too. Only Linux has it without setup.
    #[cfg(target_os = "linux")]
    std::net::TcpListener::bind(format!("127.0.0.2:{port}")).unwrap();
    let busy = workspace.run(&["ui", "--port", port]).await.exited(1);
    assert_contains(&busy.stderr, &format!("Port {port} is in use."));
    assert_contains(&busy.stderr, "--port 0");
}

#[tokio::test]
async fn e8_huge_or_deep_bodies_and_a_burst_leave_the_dashboard_answering() {
    let (_server, workspace) = library().await;
    let ui = Ui::start(&workspace).await;
    let huge = ui.headers() + "content-length: 5000000000\r\n";
    assert_eq!(ui.raw(TRY, &huge, "").await.status, 413);
    let file = huge.replace("json", "octet-stream");
    assert_eq!(ui.raw("POST /api/jobs/file", &file, "").await.status, 413);
    let deep = format!(r#"{{"arguments": {{"q": {}"#, "[".repeat(100_000));
    assert_eq!(ui.raw(TRY, &ui.headers(), &deep).await.status, 400);
    let burst = (0..100).map(|_| ui.ask("GET /api/sites", Value::Null));
    for sites in futures_util::future::join_all(burst).await {
        assert_eq!(sites[0]["id"], "site");
    }
}

#[tokio::test]
async fn a_request_names_no_file_and_approves_only_what_its_page_showed() {
    let (server, workspace) = library().await;
    workspace.write("other.json", workspace.read("site.json"));
    let ui = Ui::start(&workspace).await;
    for line in [
        "GET /api/sites/other.json",
        "GET /../site.json",
        "GET /api/sites/..",
    ] {
        assert_eq!(ui.raw(line, &ui.headers(), "").await.status, 404, "{line}");
    }
    let named = ui
        .ask("POST /api/jobs/add", json!({"file": "site.json"}))
        .await;
    assert_eq!(named["error"]["code"], "bad_request");

    let shown = revision(&ui).await;
    let enable = async |confirmed: bool| {
        let edit = json!({"edit": "enable", "tool": "save", "confirmed": confirmed});
        let change = json!({"revision": shown, "edit": edit});
        ui.ask("POST /api/sites/site/edit", change).await["error"]["code"].clone()
    };
    assert_eq!(enable(false).await, "invalid_edit");
    let call = json!({"revision": shown, "tool": "save", "arguments": {}, "confirmed": true});
    assert_eq!(ui.ask(TRY, call).await["error"]["code"], "refused");
    workspace.write(
        "site.json",
        workspace.read("site.json").replace("/items", "/other"),
    );
    assert_ne!(revision(&ui).await, shown);
    assert_eq!(enable(true).await, "stale");
    assert_eq!(server.targets(), [""; 0]);
}

#[cfg(unix)]
#[tokio::test]
async fn being_told_to_end_during_a_capture_leaves_no_browser() {
    use rustix::process::{Pid, Signal, kill_process};

    let silent = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let workspace = Workspace::new();
    let mut ui = Ui::start(&workspace).await;
    let order = json!({"url": silent.local_addr().unwrap().to_string()});
    ui.ask("POST /api/jobs/add", order).await;
    let _waiting = silent.accept().await.unwrap();
    let id = Pid::from_raw(ui.process.id().unwrap() as i32).unwrap();
    kill_process(id, Signal::TERM).unwrap();
    assert!(ui.process.wait().await.unwrap().success());
    crate::support::eventually("nothing is left", || workspace.browser_traces() == (0, 0)).await;
}

#[cfg(unix)]
#[tokio::test]
async fn ctrl_c_ends_it_but_warns_first_of_unsaved_edits() {
    use rustix::process::{Pid, Signal, kill_process};
    use tokio::io::{AsyncBufReadExt, BufReader};

    let (_server, workspace) = library().await;
    let mut ui = Ui::start(&workspace).await;
    let id = Pid::from_raw(ui.process.id().unwrap() as i32).unwrap();
    let change = async |ui: &Ui, action: &str, edit: Value| {
        let change = json!({"revision": revision(ui).await, "edit": edit});
        ui.ask(&format!("POST /api/sites/site/{action}"), change)
            .await
    };
    change(
        &ui,
        "edit",
        json!({"edit": "disable", "tool": "list_items"}),
    )
    .await;
    kill_process(id, Signal::INT).unwrap();
    let mut lines = BufReader::new(ui.process.stderr.take().unwrap()).lines();
    while !lines
        .next_line()
        .await
        .unwrap()
        .unwrap()
        .contains("unsaved edits to site")
    {}
    assert_eq!(change(&ui, "save", Value::Null).await["edits"], json!([]));
    kill_process(id, Signal::INT).unwrap();
    assert!(ui.process.wait().await.unwrap().success());
}
