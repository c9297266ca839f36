//! Taking one site's login from a browser that is logged in to two.

use super::*;
use crate::support::daemon::Daemon;
use crate::support::{Reply, assert_contains, eventually};

/// `/in` logs in, with a cookie and a token in each kind of storage, and goes on to `then`.
async fn site(name: &'static str) -> Server {
    Server::start(move |request| match request.path() {
        "/in" => Reply::html(format!(
            "<script>localStorage.token = '{name}Local-81Ka02'; sessionStorage.token = '{name}Tab-77Qz31';
            const opening = indexedDB.open('app');
            opening.onupgradeneeded = () => opening.result.createObjectStore('kept').put('{name}Indexed-45Tn90', 'token');
            opening.onsuccess = () => location = new URLSearchParams(location.search).get('then')</script>"
        ))
        .header("set-cookie", &format!("sid={name}Cookie-19Xp64; Path=/; HttpOnly")),
        _ if !request.header("cookie").contains(name) => Reply::json(json!({})).status(401),
        "/items" => Reply::json(json!([{"id": 1}])),
        _ => Reply::html("<h1>Home</h1><img src=/shown.png>"),
    })
    .await
}

#[tokio::test]
async fn only_the_named_sites_state_is_taken_and_the_browser_goes_on() {
    let (bank, forum) = (site("bank").await, site("forum").await);
    let at_bank = bank.origin.replace("127.0.0.1", "localhost");
    let workspace = Workspace::new();
    let closed = workspace
        .run(&["login", &forum.origin, "--from-chrome=."])
        .await;
    assert_contains(
        closed.exited(1).stderr,
        "chrome://inspect/#remote-debugging",
    );

    // The tab ends at the forum, so the bank has none open.
    let start = format!("{at_bank}/in?then={}/in?then=/", forum.origin);
    let chrome = Daemon::chromium(&[]).await;
    chrome
        .ask("Target.createTarget", json!({"url": start}))
        .await;
    let from = format!("--from-chrome={}", chrome.folder.path().display());
    let login = async |url: &str| workspace.run(&["login", url, &from]).await;
    eventually("both logins", || {
        forum.targets().contains(&"/shown.png".to_owned())
    })
    .await;

    let stored = || {
        String::from_iter(
            session_files(&workspace)
                .iter()
                .map(|path| std::fs::read_to_string(path).unwrap()),
        )
    };
    for (url, own, other, kinds) in [
        (
            &forum.origin,
            "forum",
            "bank",
            &["Cookie", "Local", "Indexed", "Tab"][..],
        ),
        (&at_bank, "bank", "forum", &["Cookie", "Local", "Indexed"]),
    ] {
        login(url).await.succeeded();
        for kind in kinds {
            assert_contains(stored(), &format!("{own}{kind}"));
        }
        assert!(!stored().contains(other), "{}", stored());
        workspace.write("site.json", spec(url, [json!({})]).to_string());
        workspace
            .run(&["login", url, &from, "--site", "site.json"])
            .await
            .succeeded();
        workspace
            .run(&["call", "site", "list_items"])
            .await
            .succeeded();
        workspace.run(&["logout", url]).await.succeeded();
    }
    let stranger = forum.origin.replace("127.0.0.1", "other.localhost");
    assert_contains(
        login(&stranger).await.exited(1).stderr,
        "Chrome holds no login",
    );
    assert!(session_files(&workspace).is_empty());
    let tabs = chrome.ask("Target.getTargets", json!({})).await.to_string();
    assert_contains(&tabs, &forum.origin);
    assert!(
        !tabs.contains("wma-blank") && !tabs.contains(r#""attached":true"#),
        "{tabs}"
    );
}
