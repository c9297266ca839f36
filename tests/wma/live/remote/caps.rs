//! The groups that change a browser, in one that is not wma's own.

use serde_json::json;

use crate::live::Agent;
use crate::support::daemon::{Daemon, NO_UDP};
use crate::support::{Reply, Server, Workspace, assert_contains};

const PAGE: &str = r#"<p id=out></p><button onclick="fetch('/api').then((r) => r.text(), () => 'failed')
  .then((said) => out.append(` ${said}`))">Fetch</button><script>
out.append(`${Intl.DateTimeFormat().resolvedOptions().timeZone} ${screen.width} ${document.cookie}`);
navigator.geolocation.getCurrentPosition(({coords}) => out.append(` at ${coords.latitude}`));
</script>"#;

#[tokio::test]
async fn optional_groups_work_in_a_remote_browser_or_say_why_not() {
    let browser = Daemon::chromium(&[NO_UDP]).await;
    let site = Server::start(|_| Reply::html(PAGE)).await;
    let options = ["--cdp-endpoint", &browser.origin, "--caps", "all"];
    let agent = Agent::with(site, Workspace::new(), &options).await;
    let action = |action| json!({"action": action});
    let wish = json!({"device": "ipad", "timezone": "Asia/Tokyo", "locale": "pt-BR", "latitude": 5, "longitude": 6});
    agent.does("emulate", wish).await;
    agent.open("/").await;
    assert_contains(
        agent.site.requests()[0].headers["accept-language"]
            .to_str()
            .unwrap(),
        "pt-BR",
    );
    agent.does("record", action("start_video")).await;
    agent
        .does(
            "storage_edit",
            json!({"area": "cookies", "name": "theme", "value": "dark"}),
        )
        .await;
    agent.open("/").await;
    agent
        .does("wait", json!({"text": "Asia/Tokyo 820 theme=dark at 5"}))
        .await;
    assert_contains(agent.does("record", action("stop_video")).await, ".avi");

    agent
        .does(
            "network",
            json!({"action": "mock", "pattern": "/api", "body": "4711"}),
        )
        .await;
    assert_contains(agent.click("button").await, "at 5 4711");
    assert_contains(agent.does("requests", json!({})).await, "4 bytes, mocked");
    agent.does("network", action("offline")).await;
    assert_contains(agent.click("button").await, "4711 failed");
    assert_eq!(agent.times_asked("/api"), 0);

    agent
        .does("storage_edit", json!({"action": "save", "state": "dark"}))
        .await;
    for (tool, arguments, why) in [
        (
            "storage_edit",
            json!({"action": "restore", "state": "dark"}),
            "--share-sessions",
        ),
        (
            "network",
            json!({"action": "throttle", "kbps": 100}),
            "cannot be throttled",
        ),
        ("record", action("start_trace"), "other people's tabs"),
    ] {
        assert_contains(agent.fails("refused", tool, arguments).await, why);
    }
}
