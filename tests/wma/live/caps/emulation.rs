//! `--caps emulation`

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::rig::last_header;
use crate::live::Agent;
use crate::support::{Reply, Server, Workspace, assert_contains};

/// Each document says what it believes as it loads, under the name of its path.
const PAGE: &str = r#"<!doctype html><meta name=viewport content="width=device-width"><p id=out></p>
<button onclick="navigator.geolocation.getCurrentPosition(
  ({coords}) => out.append(` at ${coords.latitude} ${coords.longitude}`), (e) => out.append(` lost ${e.code}`))">Locate</button>
<a href=/popup target=_blank>More</a><script>
const {timeZone, locale} = Intl.DateTimeFormat().resolvedOptions();
const scheme = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
const agent = /(iPhone|Android)?.* (wma)\/[\d.]+$/.exec(navigator.userAgent.replace(/^.*?(iPhone|Android)/, '$1'));
out.append(`${location.pathname} ${timeZone} ${locale} ${navigator.language} ${scheme} ${agent[1]} ${agent[2]}`);
out.append(` touch=${navigator.maxTouchPoints > 0} ${screen.width}x${screen.height}@${devicePixelRatio}`);
Promise.all(['notifications', 'camera'].map((name) => navigator.permissions.query({name})))
  .then((all) => out.append(` ${all.map((one) => one.state)}`));
if (location.pathname == '/') document.write(`<iframe src="//localhost:${location.port}/frame"></iframe>`);
</script>"#;

#[tokio::test]
async fn emulation_reaches_open_and_new_tabs_and_frames_and_keeps_wmas_name() {
    let site = Server::start(|request| match request.path() {
        // A phone lays it out wide, and shrinks it.
        "/wide" => Reply::html(
            "<button style='margin: 500px 0 0 800px' onclick=this.append(7)>Far</button>",
        ),
        _ => Reply::html(PAGE),
    })
    .await;
    let agent = Agent::with(site, Workspace::new(), &["--caps", "emulation"]).await;
    let plain = agent.open("/plain").await;
    let wish = json!({
        "device": "android", "timezone": "Asia/Tokyo", "locale": "pt-BR", "colorScheme": "dark",
        "latitude": 38.7, "longitude": -9.1, "grant": ["notifications"], "deny": ["camera"],
    });
    assert_contains(
        agent.does("emulate", wish).await,
        "device: android, 412 by 915",
    );
    for wrong in [
        json!({"timezone": "Mars/Olympus", "colorScheme": "light"}),
        json!({"latitude": 1}),
        json!({"grant": ["camera"]}),
    ] {
        agent.fails("invalid_arguments", "emulate", wrong).await;
    }

    let believed = "Asia/Tokyo pt-BR pt-BR dark Android wma touch=true 412x915@2.625";
    let page = agent.open("/").await;
    assert_contains(&page, &format!("\"/ {believed} granted,denied"));
    // Chromium tells a frame of another site about the real screen.
    let (but_screen, _) = believed.rsplit_once(' ').unwrap();
    assert_contains(&page, &format!("\"/frame {but_screen}"));
    let [agent_header, language] = ["user-agent", "accept-language"]
        .map(|name| last_header(&agent.site, "/frame", name).unwrap());
    let token = concat!("Mobile Safari/537.36 wma/", env!("CARGO_PKG_VERSION"));
    assert!(agent_header.ends_with(token) && language.starts_with("pt-BR"));
    let picture = agent.result("screenshot", json!({})).await;
    let png = BASE64_STANDARD.decode(picture["content"][1]["data"].as_str().unwrap());
    assert_eq!(png.unwrap()[16..20], 412_u32.to_be_bytes());

    agent.open("/wide").await;
    assert_contains(agent.click("button").await, "Far7");
    agent.open("/opener").await;
    assert_contains(
        agent.click("link \"More\"").await,
        &format!("\"/popup {believed}"),
    );
    let locate = |shown| json!({"target": "button", "postcondition": shown});
    agent.does("click", locate("at 38.7 -9.1")).await;
    let turned = json!({"device": "iphone", "landscape": true, "timezone": "Europe/Lisbon", "deny": ["geolocation"]});
    agent.does("emulate", turned).await;
    let resize = json!({"width": 900, "height": 600});
    assert_contains(
        agent.fails("invalid_arguments", "page", resize).await,
        "action=reset",
    );
    let new = json!({"action": "new", "url": agent.url("/new")["url"]});
    let believed = "Europe/Lisbon pt-BR pt-BR dark iPhone wma touch=true 852x393@3";
    assert_contains(agent.does("tabs", new).await, believed);
    agent.does("click", locate("lost 1")).await;

    assert_eq!(
        agent.does("emulate", json!({"action": "reset"})).await,
        "Nothing is emulated."
    );
    let belief = |page: &str| {
        page.split('"')
            .find(|part| part.starts_with("/plain"))
            .unwrap()
            .to_owned()
    };
    assert_eq!(belief(&agent.open("/plain").await), belief(&plain));
    agent
        .does("emulate", json!({"grant": ["geolocation"]}))
        .await;
    agent.does("click", locate("lost 2")).await;
}
