//! Logging in through a form, then capturing and calling with the session.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use serde_json::json;

use super::sites::{self, field, header, page, redirect};
use super::*;
use crate::support::{Reply, assert_contains};

#[tokio::test]
async fn b10_a_cookie_session_serves_capture_and_replay_and_leaks_nowhere() {
    let (site, workspace) = (sites::journal().await, Workspace::new());
    let url = format!("{}/notes", site.server.origin);
    let capture = [&url, "--id", "site", "--max-pages", "8"];
    let stranger = ["--allow-local", &site.stranger.origin];

    let wrong = log_in(&workspace, &url, "c4nary but wrong", &[])
        .await
        .exited(1);
    assert_contains(&wrong.stderr, "did not accept the user name and password");
    assert_contains(&wrong.stderr, "No one has the word [redacted].");
    assert!(!workspace.path("home").exists());
    let posts = || {
        site.server
            .requests()
            .iter()
            .filter(|r| r.method == "POST")
            .count()
    };
    assert_eq!(posts(), 1);

    let walled = workspace.run(&capture).await.exited(1);
    assert_contains(
        walled.stderr,
        &format!("asks for a login. Run `wma login {url}`"),
    );

    let login = log_in(&workspace, &url, PASSWORD, &stranger)
        .await
        .succeeded();
    assert_contains(&login.stdout, "3 cookies");
    let captured = workspace
        .run(&[&capture[..], &stranger].concat())
        .await
        .succeeded();
    assert_contains(&captured.stderr, "its examples may be private");
    assert_eq!(posts(), 2);

    let (search, note) = (
        tool_for(&workspace, "GET", "/notes"),
        tool_for(&workspace, "GET", "/note/"),
    );
    let id = note["params"].as_object().unwrap().keys().next().unwrap();
    let read = call(&workspace, &note, &[&format!("{id}=105")])
        .await
        .succeeded();
    assert_contains(&read.stdout, "Wheel bearing noise");
    assert_contains(&read.stdout, "redacted");
    for run in [&wrong, &login, &captured, &read] {
        assert_clean("the output", &format!("{run:?}"));
    }
    assert_secrets_are_kept(&workspace);
    let mut targets = site.stranger.targets();
    targets.dedup();
    assert_eq!(targets, ["/plain.png"]);
    assert!(
        site.stranger
            .requests()
            .iter()
            .all(|r| header(r, "cookie").is_empty())
    );

    assert_eq!(search["proof"]["verdict"], "proved");
    assert!(search["proof"].get("calls").is_none() && search.get("evidence").is_none());
    assert_contains(workspace.read("home/sites.json"), "\"calls\"");

    // The login page comes with status 200.
    let client = workspace.serve(&["site"]).await;
    let name = search["name"].as_str().unwrap();
    let arguments = || {
        search["params"]
            .as_object()
            .unwrap()
            .keys()
            .map(|k| (k.clone(), json!("kiln")))
            .collect()
    };
    site.has_expired.store(true, SeqCst);
    let expired = client.fails("login_required", name, arguments()).await;
    assert_contains(
        &expired["suggestion"],
        &format!("wma login {url} --username ada"),
    );
    log_in(&workspace, &url, PASSWORD, &[]).await.succeeded();
    assert_contains(client.call(name, arguments()).await, "Kiln shelf repairs");

    let logout = workspace
        .run(&["logout", "site", "--json"])
        .await
        .succeeded();
    assert_eq!(logout.json()["removed"], true);
    assert!(session_files(&workspace).is_empty());
    client.fails("login_required", name, arguments()).await;
    assert_eq!(header(&site.server.requests().pop().unwrap(), "cookie"), "");
}

#[tokio::test]
async fn a_token_in_session_storage_reaches_a_second_origin_in_capture_replay_and_a_browser() {
    let (site, workspace) = (sites::app().await, Workspace::new());
    let (url, api) = (&site.server.origin, ["--allow-local", &site.api.origin]);
    let closed = log_in(&workspace, url, PASSWORD, &[]).await.exited(1);
    assert_contains(closed.stderr, &api.join(" "));

    let login = log_in(&workspace, url, PASSWORD, &api).await.succeeded();
    assert_contains(login.stdout, "1 stored item, 1 header");
    let capture = [url, "--id", "site", "--max-pages", "2", api[0], api[1]];
    workspace.run(&capture).await.succeeded();
    let jobs = tool_for(&workspace, "GET", "/jobs");
    assert_contains(
        call(&workspace, &jobs, &[]).await.succeeded().stdout,
        "Kiln shelf repairs",
    );

    let in_page = json!({
        "via": {"page": {"steps": []}}, "request": {"path": "/"},
        "result": {"format": "table", "shape": "rows", "at": "table"},
    });
    workspace.write("site.wma.json", spec(url, [in_page]).to_string());
    let rendered = workspace
        .run(&["call", "site", "list_items"])
        .await
        .succeeded();
    assert_contains(rendered.stdout, "Kiln shelf repairs");

    assert_clean(
        "a request for a page",
        &format!("{:?}", site.server.requests()),
    );
    assert_secrets_are_kept(&workspace);
}

#[tokio::test]
async fn a_bearer_token_that_runs_out_is_renewed_by_the_sites_own_page() {
    let valid = Arc::new(AtomicU32::new(1));
    let generation = valid.clone();
    let server = Server::start(move |request| {
        let (number, is_in) = (
            generation.load(SeqCst),
            header(request, "cookie").contains(COOKIE),
        );
        let token = format!("{TOKEN}{number}");
        match request.path() {
            "/" => Reply::html(
                "<h1>Jobs</h1><script>fetch('/auth/refresh', {method: 'POST'}).then(r => r.text())
                .then(t => fetch('/items', {headers: {authorization: 'Bearer ' + t}}))</script>",
            ),
            "/auth/refresh" if is_in && number < 3 => Reply::new("text/plain", token),
            "/items" if header(request, "authorization").ends_with(&token) => {
                Reply::json(json!([{"id": number}]))
            }
            _ => Reply::json(json!({})).status(401),
        }
    })
    .await;
    let workspace = Workspace::new();
    workspace.write("site.json", spec(&server.origin, [json!({})]).to_string());
    workspace.write(
        "state.json",
        json!({"cookies": [cookie("sid", COOKIE)]}).to_string(),
    );
    let login = [
        "login",
        &server.origin,
        "--storage-state",
        "state.json",
        "--site",
        "site.json",
    ];
    workspace.run(&login).await.succeeded();
    let client = workspace.serve(&["site"]).await;
    let loads = || {
        server
            .targets()
            .iter()
            .filter(|target| *target == "/")
            .count()
    };

    for number in [1, 2] {
        valid.store(number, SeqCst);
        let list = || client.call("list_items", json!({}));
        let (first, second) = tokio::join!(list(), list());
        assert!(first["data"][0]["id"] == number && first == second);
        assert_eq!(loads(), number as usize);
    }
    valid.store(3, SeqCst);
    client
        .fails("login_required", "list_items", json!({}))
        .await;
    client
        .fails("login_required", "list_items", json!({}))
        .await;
    assert_eq!(loads(), 3);
}

#[tokio::test]
async fn a_form_in_two_steps_is_filled_and_a_form_that_registers_is_not() {
    let server = Server::start(|request| match request.path() {
        "/" => page(
            "Welcome",
            "<form method=post action=/join><input name=email><input type=password>\
             <button>Create account</button></form><a href=/sso>Sign in with Google</a>\
             <div hidden><a href=/who>Log in</a></div>",
        ),
        "/who" => page(
            "Log in",
            "<form method=post action=/word><input name=email><button>Next</button></form>",
        ),
        "/word" if field(request, "email") == "ada" => page(
            "Log in",
            "<form method=post action=/check><input name=word type=password></form>",
        ),
        "/check" if field(request, "word") == PASSWORD => {
            redirect("/home").header("set-cookie", &format!("sid={COOKIE}"))
        }
        "/check" => page("Check", "<input autocomplete=one-time-code name=code>"),
        _ => page("Home", ""),
    })
    .await;
    let workspace = Workspace::new();
    let second_factor = log_in(&workspace, &server.origin, "another word", &[]).await;
    assert_contains(second_factor.exited(1).stderr, "asks for a one-time code");
    assert!(session_files(&workspace).is_empty());
    log_in(&workspace, &server.origin, PASSWORD, &[])
        .await
        .succeeded();
    assert_eq!(session_files(&workspace).len(), 1);
    assert!(
        !server
            .targets()
            .iter()
            .any(|target| target == "/join" || target == "/sso")
    );
}

#[tokio::test]
async fn a_storage_state_is_tried_and_one_that_has_ended_is_not_stored() {
    let (site, workspace) = (sites::journal().await, Workspace::new());
    let url = format!("{}/notes", site.server.origin);
    let login = ["login", &url, "--storage-state", "state.json"];
    for (value, code, files) in [("ended-51b7c90a", 1, 0), (COOKIE, 0, 1)] {
        workspace.write(
            "state.json",
            json!({"cookies": [cookie("sid", value)]}).to_string(),
        );
        let run = workspace.run(&login).await.exited(code);
        assert_eq!(run.stderr.contains("still asks for a login"), code == 1);
        assert_eq!(session_files(&workspace).len(), files);
    }
}

#[tokio::test]
async fn a_form_that_first_asks_for_the_way_of_logging_in_is_given_the_one_with_a_password() {
    let server = Server::start(|request| match request.path() {
        "/" => page(
            "Welcome",
            "<form method=post action=/check><label><input type=radio name=way checked>Guest</label>\
             <label><input type=radio name=way onclick='setTimeout(() => own.hidden = false, 1500)'>Member</label>\
             <p id=own hidden><input name=user><input name=word type=password></p>\
             <button>Sign in</button></form>",
        ),
        "/check" if field(request, "word") == PASSWORD => {
            redirect("/home").header("set-cookie", &format!("sid={COOKIE}"))
        }
        _ => page("Home", ""),
    })
    .await;
    let workspace = Workspace::new();
    let done = log_in(&workspace, &server.origin, PASSWORD, &[]).await;
    done.succeeded();
    assert_eq!(session_files(&workspace).len(), 1);
}

#[tokio::test]
async fn what_an_app_saves_by_itself_once_the_user_is_in_is_held() {
    let server = Server::start(|request| match request.path() {
        "/" => page(
            "Sign in",
            "<form method=post action=/check><input name=user><input name=word type=password>\
             <button>Sign in</button></form>",
        ),
        "/check" => redirect("/home").header("set-cookie", &format!("sid={COOKIE}")),
        "/home" => page(
            "Home",
            "<script>fetch('/api?mode=set_config&rate=1');
            for (const to of ['/settings/user', '/api/me', '/auth/session/create'])
              fetch(to, {method: 'POST', body: '{}'})</script>",
        ),
        _ => page("Done", ""),
    })
    .await;
    let done = log_in(&Workspace::new(), &server.origin, PASSWORD, &[]).await;
    done.succeeded();
    let was_sent = |path| server.requests().iter().any(|r| r.path() == path);
    let paths = ["/api", "/settings/user", "/api/me", "/auth/session/create"];
    assert_eq!(paths.map(was_sent), [false, false, true, true]);
}
