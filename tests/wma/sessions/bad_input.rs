//! What `login`, `logout` and `--interactive` say to input that they cannot use.

use serde_json::json;

use super::*;
use crate::support::{Reply, assert_contains};

#[tokio::test]
async fn a_broken_storage_state_names_the_cause_and_quotes_no_secret() {
    let (server, workspace) = (Server::start(|_| Reply::html("")).await, Workspace::new());
    let with = |key: &str, value: Value| {
        let mut cookie = cookie("sid", COOKIE);
        cookie[key] = value;
        json!({"cookies": [cookie]}).to_string()
    };
    let good = with("secure", json!(false));
    for (contents, cause) in [
        (" \r\n".to_owned(), "it is empty"),
        (good[..good.len() - 9].to_owned(), "it is cut off"),
        (
            format!("sid={COOKIE}"),
            "not valid JSON at line 1, column 1",
        ),
        (
            json!({"log": {"entries": []}}).to_string(),
            "Give a HAR file to `wma import`",
        ),
        (
            json!([cookie("sid", COOKIE)]).to_string(),
            "neither `cookies` nor `origins`",
        ),
        (
            json!({"cookies": [{"value": COOKIE}]}).to_string(),
            "`cookies[0]` has no `name`",
        ),
        (
            with("expires", json!(COOKIE)),
            "`cookies[0].expires` has the wrong type",
        ),
        (
            with("value", json!("c4nary\r\nx: y")),
            "a semicolon or a control character",
        ),
        (with("expires", json!(1000)), "has expired"),
        (with("domain", json!(".shop.test")), "only for shop.test"),
        (" ".repeat(17 << 20), "over 16 MiB"),
    ] {
        workspace.write("state.json", contents);
        let login = ["login", &server.origin, "--storage-state", "state.json"];
        let run = workspace.run(&login).await.exited(1);
        assert_contains(&run.stderr, cause);
        assert_clean("the error", &run.stderr);
    }
    let missing = ["login", &server.origin, "--storage-state", "none.json"];
    assert_contains(
        workspace.run(&missing).await.exited(1).stderr,
        "no such file",
    );
    assert!(!workspace.path("home").exists() && server.requests().is_empty());
}

#[tokio::test]
async fn wrong_usage_is_explained_before_anything_is_sent() {
    let (server, workspace) = (Server::start(|_| Reply::html("")).await, Workspace::new());
    let url = &*server.origin;
    for (password, said) in [("", "is empty"), ("a\tb", "control character")] {
        assert_contains(
            log_in(&workspace, url, password, &[])
                .await
                .exited(2)
                .stderr,
            said,
        );
    }
    for (arguments, code, said) in [
        (
            &["login", url, "--username", "ada"][..],
            2,
            "--password-stdin",
        ),
        (
            &["login", url, "--password-stdin", "--storage-state", "a"],
            2,
            "cannot be used with",
        ),
        (&["login", "ftp://a.test"], 2, "not http or https"),
        (
            &["login", url, "--site", "shop"],
            1,
            "neither a registered site nor a file",
        ),
        (
            &["logout", "shop"],
            1,
            "neither a registered site nor a file",
        ),
        (&[url, "--no-intercept"], 2, "--interactive"),
        (&[url, "--interactive", "--max-minutes", "0"], 2, "above 0"),
    ] {
        assert_contains(workspace.run(arguments).await.exited(code).stderr, said);
    }
    assert_contains(
        workspace.run(&["logout", url]).await.succeeded().stdout,
        "no session",
    );
    assert!(server.requests().is_empty());
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_display_the_other_ways_are_named() {
    let (server, workspace) = (Server::start(|_| Reply::html("")).await, Workspace::new());
    for arguments in [["login", &server.origin], [&server.origin, "--interactive"]] {
        let mut command = workspace.command(&arguments);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        let run = Run::from(command.output().await.unwrap()).exited(1);
        for way in ["no display", "wma login", "--storage-state", "HAR"] {
            assert_contains(&run.stderr, way);
        }
    }
}
