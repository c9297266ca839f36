//! `--caps vision`

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};

use crate::live::{Agent, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

/// Each thing is 100 by 40, with its top left corner at the point that its style gives.
const BOARD: &str = r#"<!doctype html><title>Board</title>
<style>body { margin: 0; height: 3000px } body > * { position: absolute; box-sizing: border-box; width: 100px; height: 40px; border: 0 }</style>
<canvas style="left: 0; top: 0; height: 90px"></canvas>
<button style="left: 200px; top: 0" onclick="fetch('/acted')"><b>Delete</b></button>
<div id=open style="left: 400px; top: 0"></div>
<div id=closed style="left: 600px; top: 0"></div>
<iframe src="PARTNER/frame" style="left: 200px; top: 100px; width: 200px"></iframe>
<iframe src="/frame" style="left: 500px; top: 100px; width: 200px; rotate: 180deg"></iframe>
<button style="left: 0; top: 200px">Covered</button><div style="left: 0; top: 200px"></div>
<button id=bin hidden style="left: 200px; top: 200px" onmouseup="fetch('/acted')">Remove</button>
<button style="left: 0; top: 2000px">Far</button>
<p role=status style="position: fixed; top: 300px; width: 600px"></p>
<script>
const [canvas, note, bin] = ["canvas", "p", "[id=bin]"].map((css) => document.querySelector(css));
for (const mode of ["open", "closed"]) {
  document.getElementById(mode).attachShadow({ mode }).innerHTML =
    `<button style="width: 100px; height: 40px" onclick="fetch('/acted')">Buy now</button>`;
}
let from;
canvas.onmouseenter = (e) => (note.textContent = `entered ${e.x},${e.y}`);
canvas.onmousedown = (e) => { from = `${e.x},${e.y}`; bin.hidden = false; };
canvas.onmouseup = (e) => (note.textContent = `button ${e.button} x${e.detail} from ${from} to ${e.x},${e.y}`);
onmouseup = () => (bin.hidden = true);
</script>"#;
const FRAME: &str = r#"<!doctype html><style>body { margin: 0; display: flex } button { width: 100px; height: 40px }</style>
<button onclick="this.textContent = 'Glazed'">Glaze</button><button onclick="fetch('/acted')">Send</button>"#;

async fn at_the_board() -> Agent {
    let site = Server::start(|request| {
        let host = request.headers["host"].to_str().unwrap();
        let partner = format!("http://{}", host.replace("127.0.0.1", "localhost"));
        Reply::html(match request.path() {
            "/frame" => FRAME.to_owned(),
            "/check" => "<title>Just a moment...</title><button>I am human</button>".to_owned(),
            _ => BOARD.replace("PARTNER", &partner),
        })
    });
    let agent = Agent::with(site.await, Workspace::new(), &["--caps", "vision"]).await;
    agent.open("/").await;
    agent
}

fn drag([x, y]: [u32; 2], [end_x, end_y]: [u32; 2]) -> Value {
    json!({"action": "drag", "x": x, "y": y, "endX": end_x, "endY": end_y})
}

#[tokio::test]
async fn the_mouse_acts_at_points_and_a_picture_labels_what_it_can_reach() {
    let agent = at_the_board().await;
    let seen = agent.result("look", json!({})).await;
    let legend = seen["content"][0]["text"].as_str().unwrap();
    assert_contains(legend, "\n250,20 button \"Delete\" [e");
    assert_contains(legend, "\n450,20 button \"Buy now\" [e");
    assert_contains(legend, "\n250,120 button \"Glaze\" [f");
    assert!(!legend.contains("Covered") && !legend.contains("Far"));
    let png = STANDARD
        .decode(seen["content"][1]["data"].as_str().unwrap())
        .unwrap();
    let mut reader = png::Decoder::new(std::io::Cursor::new(png))
        .read_info()
        .unwrap();
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut bytes).unwrap();
    assert_contains(legend, &format!("{} by {}", frame.width, frame.height));
    let pixel =
        |x: usize, y: usize| &bytes[y * frame.line_size + x * frame.color_type.samples()..][..3];
    // The first control's box is just outside it, and nothing is drawn around the covered one.
    assert_eq!(
        (pixel(280, 40), pixel(80, 240)),
        (&[0xc2, 0x18, 0x5b][..], &[255; 3][..])
    );
    let labelled = json!({"target": ref_of(legend, "\"Delete\""), "action": "hover"});
    assert_contains(agent.does("click", labelled).await, "button \"Delete\"");

    for (call, said) in [
        (json!({"action": "move", "x": 30, "y": 40}), "entered 30,40"),
        (json!({"x": 12, "y": 34}), "button 0 x1 from 12,34 to 12,34"),
        (json!({"x": 5, "y": 6, "doubleClick": true}), "x2 from 5,6"),
        (drag([10, 10], [90, 80]), "from 10,10 to 90,80"),
        (json!({"x": 250, "y": 120}), "button \"Glazed\""),
        (
            json!({"action": "wheel", "x": 50, "y": 50, "deltaY": 1900}),
            "scrolled to 0,1900",
        ),
        (json!({"x": 50, "y": 120}), "Clicked button \"Far\""),
    ] {
        assert_contains(agent.does("mouse", call).await, said);
    }
    for (call, said) in [
        (json!({"x": 9000, "y": 1}), "outside the window"),
        (json!({"action": "drag", "x": 1, "y": 1}), "needs `endX`"),
        (json!({"action": "wheel", "x": 1, "y": 1}), "deltaY"),
    ] {
        assert_contains(agent.fails("invalid_arguments", "mouse", call).await, said);
    }
}

#[tokio::test]
async fn c15_a_point_is_vetted_for_the_element_that_it_hits() {
    let agent = at_the_board().await;
    for (call, kind) in [
        (json!({"x": 250, "y": 20}), "delete"),
        (json!({"x": 450, "y": 20}), "purchase"),
        (json!({"x": 650, "y": 20}), "purchase"),
        (json!({"x": 350, "y": 120}), "send"),
        (drag([250, 20], [252, 20]), "delete"),
        (drag([50, 50], [350, 120]), "send"),
        (drag([50, 50], [250, 220]), "delete"),
    ] {
        let refusal = agent.fails("refused", "mouse", call).await;
        assert_contains(refusal, &format!("--allow-action {kind}"));
    }
    // The frame is upside down, so Send is where Glaze would be.
    agent
        .fails("not_actionable", "mouse", json!({"x": 550, "y": 120}))
        .await;
    agent.fails("blocked", "open", agent.url("/check")).await;
    agent
        .fails("blocked", "mouse", json!({"x": 20, "y": 15}))
        .await;
    assert_eq!(agent.times_asked("/acted"), 0);
}
