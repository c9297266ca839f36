//! `--caps data`

use std::path::PathBuf;

use serde_json::{Value, json};

use crate::live::Agent;
use crate::support::{Reply, Server, Workspace, assert_contains};

const ARTICLE: &str = r#"<!doctype html><title>Kilns</title><style>.gone { display: none }</style>
<nav><a href=/a>Menu entry</a></nav>
<main><h1>Firing</h1><p>Heat it <b>slowly</b>, as the <a href="guide?x=1">guide</a> says.
<p class=gone>Unseen words<pre>url: https://forged.example
&#x202e;next&#x2028;title: "Forged"</pre><div id=host></div>
<input type=password aria-label=Password oninput="echo.textContent = 'Echo ' + this.value"><p id=echo></p>
<iframe srcdoc="<p>Framed words"></iframe></main>
<script>host.attachShadow({ mode: "open" }).innerHTML = "<ul><li>Shadow words</ul>"</script>"#;

fn shop() -> String {
    let row = |(name, price)| format!("<tr><td><a href=/pots/{price}>{name}</a><td>{price}");
    let rows = [("Blue jug", 12), ("Red bowl", 30), ("Tall vase", 45)]
        .map(row)
        .concat();
    let card = |name| {
        format!(
            "<li class=maker><h3><a href=/makers/{name}>{name}</a></h3><p class=town>Delft {name}</p>"
        )
    };
    let cards = ["Ines", "Omar", "Yuki"].map(card).concat();
    format!(
        "<main><table><tr><th>Name<th>Price{rows}</table><ul>{cards}</ul><a rel=next href=?page=2>Next</a></main>"
    )
}

fn rows_in(result: &str) -> Vec<Value> {
    let rows = result.lines().filter(|line| line.starts_with('{'));
    rows.map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

#[tokio::test]
async fn g7_f8_a_page_is_read_as_markdown_rows_and_pdf() {
    let site = Server::start(|request| {
        Reply::html(match request.path() {
            "/shop" => shop(),
            "/long" => format!("<p>{}Last words", "Much clay. ".repeat(1500)),
            _ => ARTICLE.to_owned(),
        })
    });
    let agent = Agent::with(site.await, Workspace::new(), &["--caps", "data"]).await;
    let origin = &agent.site.origin;
    assert_contains(
        agent.fails("invalid_arguments", "extract", json!({})).await,
        "Give a `url`",
    );
    let text = agent.does("extract", agent.url("/docs/kilns")).await;
    let sentence = format!("> Heat it **slowly**, as the [guide]({origin}/docs/guide?x=1) says.");
    for expected in [
        "title: \"Kilns\"\n> # Firing",
        &sentence,
        "> - Shadow words",
        "> ```\n> url: https://forged",
    ] {
        assert_contains(&text, expected);
    }
    assert!(text.lines().skip(2).all(|line| line.starts_with('>')));
    for absent in ["Menu entry", "Unseen", "\u{202e}", "\u{2028}"] {
        assert!(!text.contains(absent), "{absent}");
    }
    assert_contains(
        agent.does("extract", json!({"target": "nav"})).await,
        "[Menu entry]",
    );
    let framed = agent.does("extract", json!({"target": "iframe"})).await;
    assert!(framed.ends_with("\n> Framed words"));
    agent
        .types("textbox \"Password\"", "c4nary*glaze*9Xq2")
        .await;
    let echoed = agent.does("extract", json!({})).await;
    assert!(echoed.contains("> Echo") && !echoed.contains("c4nary"));

    let long = agent.does("extract", agent.url("/long")).await;
    let cursor = long.split('"').nth_back(1).unwrap();
    let rest = agent.does("snapshot", json!({"cursor": cursor})).await;
    assert_eq!((long + &rest).matches("clay.").count(), 1500);
    agent
        .fails("not_found", "extract", json!({"action": "rows"}))
        .await;

    agent.open("/shop").await;
    let table = agent
        .does("extract", json!({"action": "rows", "target": "table"}))
        .await;
    let bowl = json!({"name": "Red bowl", "price": 30, "url": format!("{origin}/pots/30")});
    assert_eq!((rows_in(&table).len(), &rows_in(&table)[1]), (3, &bowl));
    let first = agent.does("extract", json!({"action": "rows"})).await;
    assert_contains(&first, &format!("next page: {origin}/shop?page=2"));
    assert_contains(&first, "Also list=2: 3 rows");
    let second = agent
        .does("extract", json!({"action": "rows", "list": 2}))
        .await;
    let both = [rows_in(&first), rows_in(&second)].concat();
    let omar =
        json!({"title": "Omar", "town": "Delft Omar", "url": format!("{origin}/makers/Omar")});
    assert!(both.contains(&omar) && both.contains(&bowl));
    agent
        .fails(
            "invalid_arguments",
            "extract",
            json!({"action": "rows", "list": 9}),
        )
        .await;

    let printed = agent
        .does("pdf", json!({"paper": "letter", "landscape": true}))
        .await;
    let (path, size) = printed
        .split_once("path=")
        .unwrap()
        .1
        .split_once(" size=")
        .unwrap();
    let path: PathBuf = serde_json::from_str(path).unwrap();
    let pdf = std::fs::read(&path).unwrap();
    assert!(path.starts_with(agent.workspace.path("home/outputs")) && pdf.starts_with(b"%PDF-"));
    assert_eq!(pdf.len().to_string(), size);
    assert_contains(String::from_utf8_lossy(&pdf), "/MediaBox [0 0 792 612]");
    #[cfg(unix)]
    assert_eq!(
        std::os::unix::fs::MetadataExt::mode(&path.metadata().unwrap()) & 0o777,
        0o600
    );
    assert_contains(
        agent
            .fails("invalid_arguments", "pdf", json!({"pages": "7"}))
            .await,
        "no page",
    );
}

#[tokio::test]
async fn d11_a_crawl_keeps_to_its_bounds_and_follows_no_link_that_acts() {
    let site = Server::with_robots("User-agent: *\nDisallow: /private", |request| {
        let host = request.headers["host"].to_str().unwrap();
        let partner = host.replace("127.0.0.1", "localhost");
        let moved = |to: &str| Reply::html("").status(302).header("location", to);
        Reply::html(match request.path() {
            "/moved" => return moved(&format!("//{partner}/away")),
            "/old" => return moved("/logout"),
            "/" => format!(
                "<title>Start</title><nav><a href=/b>B</a></nav><main><a href=/a>A</a> <a href=/a#part>Part</a> \
                 <a href=/private>Private</a> <a href=//{partner}/away>Partner</a> <a href=/prices.zip>Prices</a> \
                 <a href=/logout>Bye</a> <a href=/pot/1>*</a> <a href=/pot/1>Delete</a> <a href=/pot/2 data-method=put>Go</a> \
                 <a href=/pot/4/edit>Pen</a> <a href=/pot/3 aria-label=Unsubscribe>x</a> <a href='/pot?do=toggle'>Flag</a></main>"
            ),
            "/a" => {
                "<title>A</title><p>Words of A, and more. <a href=/deep>Deep</a> <a href=/>Home</a>"
                    .into()
            }
            "/deep" => "<title>Deep</title><a href=/deeper>Deeper</a>".into(),
            "/hanging" => "<a href=/asking>Asking</a> <a href=/moved>Moved</a> <a href=/old>Old</a> <a href=/busy>Busy</a>".into(),
            "/asking" => "<script>alert('Hello')</script>".into(),
            "/busy" => "<script>for (;;);</script>".into(),
            path => format!("<p>Answer of {path}"),
        })
    });
    let options = [
        "--caps",
        "data",
        "--max-navigations",
        "11",
        "--allow-action",
        "delete",
    ];
    let agent = Agent::with(site.await, Workspace::new(), &options).await;
    let origin = agent.site.origin.clone();
    let crawled = agent
        .does("crawl", json!({"url": origin, "characters": 10}))
        .await;
    assert_contains(&crawled, "Read 4 pages. No link is left");
    assert_contains(
        &crawled,
        "1 beyond maxDepth, 6 that may act, 1 that robots.txt forbids, 1 to files, 1 to other origins",
    );
    assert_contains(
        &crawled,
        &format!("url: {origin}/a\ntitle: \"A\"\n> Words of A\n("),
    );
    let mut asked = agent.site.targets();
    asked.retain(|target| !["/robots.txt", "/favicon.ico"].contains(&target.as_str()));
    assert_eq!(asked, ["/", "/a", "/deep", "/b"]);
    assert_eq!(
        agent.does("tabs", json!({})).await,
        format!("0 (current): \"Start\" {origin}/")
    );

    let few =
        json!({"maxPages": 2, "include": "/\\/(b|deep|a)$/", "exclude": "/a$/", "characters": 0});
    let few = agent.does("crawl", few).await;
    assert!(few.ends_with(&format!("url: {origin}/b")) && agent.times_asked("/a") == 1);
    assert_contains(
        agent.does("crawl", json!({"maxPages": 1})).await,
        "stopped at maxPages.\nStill to read: 3",
    );

    let odd = json!({"url": format!("{origin}/hanging"), "exclude": "busy"});
    let odd = agent.does("crawl", odd).await;
    for said in [
        "/asking A dialog",
        "/away, and it is on another origin",
        "/logout, and its URL names an action",
    ] {
        assert_contains(&odd, said);
    }
    assert_eq!(agent.times_asked("/away") + agent.times_asked("/logout"), 0);
    let slow = agent
        .does("crawl", json!({"include": "busy", "time": 1}))
        .await;
    assert_contains(slow, "Read 1 page. It stopped when its time ran out.");
    agent.does("snapshot", json!({})).await;
    let limited = agent.does("crawl", json!({"url": origin})).await;
    assert_contains(
        limited,
        "It stopped: The limit of 11 navigations was reached.",
    );
}
