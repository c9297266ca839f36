//! The ways to log in that need no password.

use serde_json::{Value, json};

use super::{Ui, library};

#[tokio::test]
async fn an_api_key_is_sent_with_a_try_and_never_shown() {
    let (server, workspace) = library().await;
    let (ui, key) = (Ui::start(&workspace).await, "k-83f1c07a9be24d55");
    let mut tab = ui.open("#/site/site").await;
    tab.click("#login").await;
    tab.click("#login-key").await;
    for (name, outcome) in [
        ("X-Api-Key: ", "Type its name alone"),
        ("X-Api-Key", "is saved"),
    ] {
        tab.fill("#login-name", name).await;
        tab.fill("#login-secret", key).await;
        tab.press("Enter").await;
        tab.sees("#jobs .notice", outcome).await;
        if name.contains(':') {
            tab.click("#jobs .log-in").await;
        }
    }
    tab.sees(".site-head", "session saved").await;
    assert_eq!(server.targets(), [""; 0]);
    tab.click("#try").await;
    tab.sees("#result", "2 rows").await;
    assert_eq!(server.requests()[0].header("x-api-key"), key);
    for line in ["GET /api/jobs", "GET /api/sites/site"] {
        assert!(!ui.ask(line, Value::Null).await.to_string().contains(key));
    }

    let way = json!({"by": "password", "password": 83107});
    let order = json!({"url": server.origin, "way": way});
    let refusal = &ui.ask("POST /api/jobs/login", order).await["error"];
    assert!(refusal["code"] == "bad_request" && !refusal.to_string().contains("83107"));
    assert_eq!(tab.errors, [""; 0]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_login_is_taken_from_the_chrome_whose_folder_is_named() {
    use super::club::{COOKIE, Club};
    use crate::support::daemon::Daemon;
    use crate::support::{Workspace, assert_contains, eventually, files_in};

    let (Club { server, .. }, workspace) = (Club::start().await, Workspace::new());
    let chrome = Daemon::chromium(&[]).await;
    let link = json!({"url": format!("{}/mailed-link", server.origin)});
    chrome.ask("Target.createTarget", link).await;
    let is_in = || server.targets().contains(&"/api/loans".to_owned());
    eventually("Chrome is logged in", is_in).await;
    let ui = Ui::start(&workspace).await;
    let way = json!({"by": "chrome", "folder": chrome.folder.path()});
    let order = json!({"url": format!("{}/loans", server.origin), "way": way});
    ui.ask("POST /api/jobs/login", order).await;
    let job = ui.last_job().await;
    assert_eq!(job["outcome"]["kind"], "logged_in", "{job}");
    let sessions = files_in(&workspace.path("home/secrets"), "json");
    let stored = std::fs::read_to_string(&sessions[0]).unwrap();
    assert_contains(stored, COOKIE.trim_start_matches("sid="));
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_login_in_a_window_waits_for_the_person_and_one_that_is_stopped_stores_nothing() {
    use std::process::Stdio;

    use tokio::io::{AsyncBufReadExt, BufReader};

    use super::club::Club;
    use crate::support::{Workspace, eventually};

    let mut xvfb = tokio::process::Command::new("Xvfb");
    xvfb.args(["-displayfd", "1", "-nolisten", "tcp"]);
    xvfb.stdout(Stdio::piped()).stderr(Stdio::null());
    let mut xvfb = xvfb
        .kill_on_drop(true)
        .spawn()
        .expect("`make test` installs Xvfb");
    let mut lines = BufReader::new(xvfb.stdout.take().unwrap()).lines();
    let display = format!(":{}", lines.next_line().await.unwrap().unwrap());
    let (Club { server, .. }, workspace) = (Club::start().await, Workspace::new());
    let mut command = Ui::command(&workspace);
    command
        .env("DISPLAY", display)
        .env_remove("WAYLAND_DISPLAY");
    let ui = Ui::run(command).await;
    let mut tab = ui.open("#/add").await;
    let link = format!("{}/mailed-link", server.origin);
    tab.fill("#url", &link).await;
    let visits = || {
        server
            .targets()
            .iter()
            .filter(|at| *at == "/api/loans")
            .count()
    };

    for (button, outcome, sessions) in [
        ("#stop", "Nothing was stored", 0),
        ("#proceed", "is saved", 1),
    ] {
        let before = visits();
        tab.click("#login-first").await;
        tab.click("dialog .primary").await;
        tab.sees("#jobs", "Log in in the window").await;
        eventually("the window is logged in", || visits() > before).await;
        tab.click(button).await;
        tab.sees("#jobs .notice", outcome).await;
        let stored = workspace
            .path("home/secrets")
            .read_dir()
            .into_iter()
            .flatten();
        let is_session = |name: &std::ffi::OsStr| name.to_string_lossy().ends_with(".json");
        let stored = stored
            .flatten()
            .filter(|file| is_session(&file.file_name()));
        assert_eq!(stored.count(), sessions);
        eventually("nothing is left", || workspace.browser_traces() == (0, 0)).await;
    }
    assert_eq!(tab.errors, [""; 0]);
}
