//! The browser's life: crashes, killed servers, and a profile that is kept.

use rustix::process::{Pid, Signal, kill_process};
use serde_json::json;

use super::{Agent, playground};
use crate::support::{Workspace, assert_contains, eventually};

/// Kills those processes of the agent's own browser whose command line fits.
pub async fn crash(agent: &Agent, fits: impl Fn(&str) -> bool) {
    let running = || {
        let all = agent.workspace.browser_processes().into_iter();
        all.filter(|(_, line)| fits(line))
            .map(|(id, _)| id)
            .collect::<Vec<_>>()
    };
    let doomed = running();
    assert!(!doomed.is_empty());
    for id in &doomed {
        let _ = kill_process(Pid::from_raw(*id).unwrap(), Signal::KILL);
    }
    eventually("their end", || {
        running().iter().all(|id| !doomed.contains(id))
    })
    .await;
}

#[tokio::test]
async fn a_crash_is_survived_and_told_of_and_the_browser_goes_with_its_client() {
    let agent = Agent::start(&[]).await;
    agent.open("/inner.html").await;
    crash(&agent, |line| line.contains("--type=renderer")).await;
    assert_contains(
        agent.fails("browser_failed", "snapshot", json!({})).await,
        "crashed",
    );
    assert_contains(agent.open("/inner.html").await, "Ring");
    crash(&agent, |line| !line.contains("wma-browser")).await;
    let again = agent.open("/inner.html").await;
    assert!(again.contains("was restarted") && again.contains("Ring"));

    let Agent {
        client, workspace, ..
    } = agent;
    client.session.cancel().await.unwrap();
    eventually("no browser", || workspace.browser_traces() == (0, 0)).await;
}

#[tokio::test]
async fn a_profile_keeps_cookies_serves_one_at_a_time_and_outlives_sigkill() {
    let workspace = Workspace::new();
    // Among the temporary files, so that its browser counts as one of the workspace's.
    let profile = ["--profile", "tmp/kept"];
    let first = Agent::with(playground().await, workspace.clone(), &profile).await;
    let (other, second) = tokio::join!(
        Agent::start(&[]),
        Agent::with(playground().await, workspace.clone(), &profile)
    );
    tokio::join!(first.open("/login.html"), other.open("/login.html"));
    assert_contains(
        second
            .fails("browser_failed", "open", second.url("/"))
            .await,
        "another wma",
    );
    first.types("[name=user]", "ines").await;
    first
        .does(
            "type",
            json!({"target": "[name=secret]", "text": "canary-glaze", "submit": true}),
        )
        .await;
    first.does("page", json!({"action": "quit"})).await;
    assert!(!other.open("/home").await.contains("potter"));
    assert_contains(second.open("/home").await, "potter=ines");

    let mut killed = second.client.server;
    killed.kill().await.unwrap();
    eventually("no browser", || workspace.browser_traces() == (0, 1)).await;
    assert_contains(first.open("/home").await, "potter=ines");

    let everyday = Agent::with(playground().await, workspace, &["--profile", "."]).await;
    assert_contains(
        everyday
            .fails("browser_failed", "open", everyday.url("/"))
            .await,
        "did not put there",
    );
}
