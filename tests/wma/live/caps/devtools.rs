//! `--caps devtools`

use std::collections::HashSet;

use serde_json::{Value, json};

use super::rig::{assert_no_secret, saved_file};
use crate::live::Agent;
use crate::support::{Reply, Server, Workspace, assert_contains};

const PAGE: &str = r#"<!doctype html><style>:root {--glaze: teal} h1 {color: var(--glaze); margin: 7px}</style>
<div id=gap></div><h1 id=top>A kiln of great size</h1><p hidden id=note>Hot</p><button onclick=fire()>Fire</button><script>
new PerformanceObserver(() => { gap.style.height = '300px';
  new PerformanceObserver(() => document.body.append('Moved')).observe({type: 'layout-shift'});
}).observe({type: 'largest-contentful-paint', buffered: true});
new PerformanceObserver(() => document.body.append('Timed')).observe({type: 'first-input'});
function fire() {
  for (const end = performance.now() + 220; performance.now() < end; );
  document.body.style.background = 'orange';
  const visitor = document.cookie.split('=')[1];
  performance.mark(`fired by ${visitor}`);
  fetch(`/log/${visitor}?access_token=c4naryUrl7Qm2`);
}
</script>"#;

#[tokio::test]
async fn vitals_styles_a_trace_without_secrets_and_a_video_tell_of_the_page() {
    let site = Server::start(|request| match request.path() {
        "/" => Reply::html(PAGE).header("set-cookie", "visitor=c4naryNew8Zt5"),
        _ => Reply::html("").header("x-session", "c4naryHead4Vx9"),
    });
    let agent = Agent::with(site.await, Workspace::new(), &["--caps", "devtools"]).await;
    let record = |action| json!({"action": action});
    for (tool, early) in [
        ("inspect", "vitals"),
        ("record", "stop_trace"),
        ("record", "stop_video"),
    ] {
        agent.fails("invalid_arguments", tool, record(early)).await;
    }
    assert_contains(agent.does("inspect", agent.url("/")).await, "INP: none yet");
    agent.does("wait", json!({"text": "Moved"})).await;

    let styles = json!({"action": "styles", "target": "h1"});
    let styles = agent.does("inspect", styles).await;
    assert!(styles.contains("\ncolor: \"rgb(0, 128, 128)\"") && styles.contains("margin: \"7px\""));
    let hidden = json!({"target": "#note", "properties": ["display", "--glaze", "colour"]});
    let expected = "display: \"none\"\n--glaze: \"teal\"\n\"colour\" is not a CSS property.";
    assert_contains(agent.does("inspect", hidden).await, expected);

    for start in ["start_trace", "start_video"] {
        agent.does("record", record(start)).await;
        agent
            .fails("invalid_arguments", "record", record(start))
            .await;
    }
    agent
        .does(
            "click",
            json!({"target": "button", "postcondition": "Timed"}),
        )
        .await;
    let video = agent.does("record", record("stop_video")).await;
    let traced = agent.does("record", record("stop_trace")).await;

    let vitals = agent.does("inspect", json!({})).await;
    let figure = |name: &str| -> f64 {
        let (_, rest) = vitals.split_once(&format!("{name}: ")).unwrap();
        rest.split([' ', ',']).next().unwrap().parse().unwrap()
    };
    assert!(figure("TTFB") <= figure("FCP") && figure("FCP") <= figure("LCP"));
    assert!(figure("CLS") > 0.0 && figure("INP") >= 216.0);
    assert!(vitals.contains("for \"h1#top\"") && !vitals.contains("\n0 long tasks"));

    assert_contains(&traced, " ms in \"onclick\"");
    let trace = String::from_utf8(saved_file(&agent, &traced).1).unwrap();
    assert_no_secret(&trace);
    let trace: Value = serde_json::from_str(&trace).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    let named = |start: &str| {
        events
            .iter()
            .find(|one| one["name"].as_str().unwrap().starts_with(start))
    };
    assert!(named("fired by wma-secret-").is_some());
    assert_contains(
        &named("ResourceSendRequest").unwrap()["args"]["data"]["url"],
        "/log/wma-secret-",
    );

    let (_, avi) = saved_file(&agent, &video);
    let [(b"RIFF", file)] = chunks(&avi)[..] else {
        panic!("not one RIFF chunk")
    };
    let [(b"LIST", head), (b"LIST", movie), (b"idx1", index)] = chunks(&file[4..])[..] else {
        panic!("not a head, frames and an index")
    };
    let frames = chunks(&movie[4..]);
    let declared = u32::from_le_bytes(head[28..32].try_into().unwrap()) as usize;
    assert_eq!((frames.len(), index.len() / 16), (declared, declared));
    let pictures: HashSet<&[u8]> = frames
        .iter()
        .map(|one| one.1)
        .filter(|p| !p.is_empty())
        .collect();
    assert!(pictures.len() >= 2);
    assert!(
        pictures
            .iter()
            .all(|p| p.starts_with(&[0xff, 0xd8]) && p.ends_with(&[0xff, 0xd9]))
    );
}

/// The name and the contents of each RIFF chunk.
fn chunks(mut bytes: &[u8]) -> Vec<(&[u8; 4], &[u8])> {
    let mut all = Vec::new();
    while let Some((name, rest)) = bytes.split_first_chunk() {
        let (size, rest) = rest.split_first_chunk().unwrap();
        let size = u32::from_le_bytes(*size) as usize;
        all.push((name, &rest[..size]));
        bytes = &rest[size + size % 2..];
    }
    all
}
