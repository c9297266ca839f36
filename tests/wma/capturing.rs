//! What a capture reaches, and what it leaves alone.

use std::net::{TcpListener, UdpSocket};

use serde_json::{Value, json};

use crate::support::{Reply, Run, Secure, Server, Workspace, assert_contains, eventually, spec};

fn recording(workspace: &Workspace) -> Value {
    serde_json::from_str(&workspace.read("home/captures/site.json")).unwrap()
}

#[tokio::test]
async fn c1_c2_a_page_has_no_way_round_the_guard() {
    let tcp = TcpListener::bind("127.0.0.1:0").unwrap();
    let udp = UdpSocket::bind("127.0.0.1:0").unwrap();
    // A script from here keeps the page loading, and the explorer waiting.
    let stall = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let stalled = format!("http://{}", stall.local_addr().unwrap());
    let page = format!(
        "<body data-tcp={0} data-udp={1}><h1>Ways out</h1>\
         <a href=http://{0}/link target=_blank>Reports</a>\
         <script src=/page.js></script><script src={stalled}/wait.js></script>",
        tcp.local_addr().unwrap(),
        udp.local_addr().unwrap(),
    );
    let server = Server::start(move |request| match request.path() {
        "/" => Reply::html(&page),
        "/page.js" => Reply::new(
            "text/javascript",
            include_str!("../../fixtures/escapes/page.js"),
        ),
        "/worker.js" => Reply::new(
            "text/javascript",
            include_str!("../../fixtures/escapes/worker.js"),
        ),
        _ => Reply::html("").status(404),
    })
    .await;
    let workspace = Workspace::new();
    let arguments = [&server.origin, "--id", "site", "--allow-local", &stalled];
    let capture = workspace.command(&arguments).spawn().unwrap();
    let allowed = stall.accept().await.unwrap();
    eventually("every try", || server.targets().contains(&"/tried".into())).await;
    drop((allowed, stall));
    capture.wait_with_output().await.unwrap();

    tcp.set_nonblocking(true).unwrap();
    udp.set_nonblocking(true).unwrap();
    assert!(tcp.accept().is_err(), "the forbidden server was reached");
    assert!(udp.recv(&mut [0; 2048]).is_err(), "a packet left");
    assert_contains(&recording(&workspace)["exchanges"], "not told to open");
}

#[tokio::test]
async fn c5_a_bad_certificate_stops_a_capture_with_its_reason() {
    let server = Server::start(|_| Reply::html("<h1>Pots</h1>")).await;
    let stranger = Secure::start(&server, "other.test", 4000).await;
    for (name, valid_until, is_trusted, reason) in [
        ("127.0.0.1", 2001, true, "has expired"),
        ("other.test", 4000, true, "for another name"),
        ("127.0.0.1", 4000, false, "self-signed"),
    ] {
        let (workspace, site) = (
            Workspace::new(),
            Secure::start(&server, name, valid_until).await,
        );
        workspace.write(
            "roots.pem",
            if is_trusted { &site.pem } else { &stranger.pem },
        );
        // One is reached only by the browser, through a redirect.
        let target = site.origin.clone();
        let moved =
            Server::start(move |_| Reply::html("").status(302).header("location", &target)).await;
        let entry = if is_trusted {
            &site.origin
        } else {
            &moved.origin
        };
        let mut capture = workspace.command(&[entry, "--allow-local", &site.origin, "--json"]);
        let output = capture.env("SSL_CERT_FILE", "roots.pem").output().await;
        let error = &Run::from(output.unwrap()).exited(1).json()["error"];
        assert_contains(&error["message"], reason);
        assert_contains(&error["suggestion"], "--ca-cert");
    }
    assert!(server.requests().is_empty());
}

#[tokio::test]
async fn a_site_on_https_with_a_websocket_is_captured() {
    let server = Server::start(|request| match request.path() {
        "/" => Reply::html(
            "<h1>Pots</h1><p>Loading…</p><ul class=loading></ul><script>
            const socket = new WebSocket(`wss://${location.host}/socket`);
            socket.onopen = () => socket.send('subscribe');
            socket.onmessage = async ({data}) => {
              const pots = await (await fetch('/api/pots')).json();
              document.querySelector('p').textContent = data;
              document.querySelector('ul').outerHTML =
                `<ul>${pots.map((pot) => `<li>${pot.name}, ${pot.glaze}`).join('')}</ul>`;
            };</script>",
        ),
        "/api/pots" => Reply::json(json!([
            {"id": 1, "name": "Tall jug", "glaze": "wood ash"},
            {"id": 2, "name": "Rice bowl", "glaze": "celadon"},
            {"id": 3, "name": "Bread crock", "glaze": "rock salt"},
        ])),
        _ => Reply::html("").status(404),
    })
    .await;
    let (workspace, site) = (
        Workspace::new(),
        Secure::start(&server, "127.0.0.1", 4000).await,
    );
    workspace.write("roots.pem", &site.pem);
    let run = async |arguments: &[&str]| {
        let mut command = workspace.command(arguments);
        let output = command.env("SSL_CERT_FILE", "roots.pem").output().await;
        Run::from(output.unwrap()).succeeded()
    };
    let report = run(&[&site.origin, "--id", "site", "--json"]).await.json();
    let tool = report["tools"][0]["name"].as_str().unwrap();
    assert_contains(run(&["call", "site", tool]).await.stdout, "Bread crock");

    assert_eq!(site.messages.lock().unwrap()[0], "subscribe");
    let recording = recording(&workspace);
    assert_contains(&recording["steps"][0]["page"]["text"], "Heard: subscribe");
    let exchanges = recording["exchanges"].as_array().unwrap();
    let socket = exchanges
        .iter()
        .find(|e| e["kind"] == "web_socket")
        .unwrap();
    assert_eq!(socket["outcome"]["answered"]["status"], 101);
}

#[tokio::test]
async fn robots_txt_and_the_page_limit_are_obeyed() {
    let robots = "User-agent: wma\nDisallow: /private\nDisallow: /*?sort=";
    let server = Server::with_robots(robots, |request| {
        let sections = "private pots glazes kilns clays potters shops fairs tools books";
        let link = |name| format!("<a href=/{name}>All {name}</a> ");
        let links: String = sections.split(' ').map(link).collect();
        Reply::html(format!(
            "<nav>{links}</nav><h1>{}</h1><a href='/pots?sort=name'>By name</a>\
             <iframe src=/private/frame></iframe><script>fetch('/private/data')</script>",
            request.path()
        ))
    })
    .await;
    let workspace = Workspace::new();
    let goal = ["--goal", "private pots", "--max-pages", "4"];
    let arguments = [&[server.origin.as_str(), "--id", "site"], &goal[..]].concat();
    let run = workspace.run(&arguments).await;
    assert_contains(&run.stdout, "robots.txt disallows");
    assert_contains(&run.stdout, "the page limit was reached");

    let mut requests = server.requests();
    assert!(
        requests
            .iter()
            .all(|r| r.target != "/private" && !r.target.contains("sort"))
    );
    // What a permitted page loads is loaded. wma never asks for it by itself.
    let mut closed = requests
        .iter()
        .filter(|r| r.target.starts_with("/private/"))
        .peekable();
    assert!(closed.peek().is_some() && closed.all(|r| !r.header("sec-fetch-dest").is_empty()));
    requests.retain(|r| {
        r.headers
            .get("sec-fetch-dest")
            .is_some_and(|dest| dest == "document")
    });
    let pages = std::collections::BTreeSet::from_iter(requests.iter().map(|r| &r.target));
    assert_eq!(pages.len(), 4, "{pages:?}");
}

#[tokio::test]
async fn c11_c12_no_url_link_popup_or_spec_opens_a_local_file() {
    let workspace = Workspace::new();
    workspace.write("secret.txt", "canary-of-the-disk");
    let file = format!("file://{}", workspace.path("secret.txt").display());
    let others = [
        &file,
        &format!(" FiLe{}", &file[4..]),
        &format!("view-source:{file}"),
        "chrome://version",
        "devtools://devtools/bundled/inspector.html",
        "chrome-extension://abc/page.html",
        "javascript:document.write('canary-' + 'of-a-script')",
        "data:text/html,<script>document.write('canary-' + 'of-data')</script>",
        "blob:http://site.test/1",
    ];
    for url in others {
        assert_contains(workspace.run(&["add", url]).await.exited(2).stderr, "http");
    }

    let target = file.clone();
    let link = |(n, url)| {
        format!("<li><a href=\"{url}\">Pot {n}</a> <a href=\"{url}\" target=_blank>Open</a>")
    };
    let links: String = others[..6].iter().enumerate().map(link).collect();
    let server = Server::start(move |request| match request.path() {
        "/" => Reply::html(format!(
            "<nav><a href=/moved>Pots</a> <a href=/refresh>Kilns</a> <a href=/script>Clays</a></nav>\
             <button role=tab onclick=\"open('{target}')\">Glazes</button>\
             <iframe src={target}></iframe><ul>{links}</ul>"
        )),
        "/moved" => Reply::html("").status(302).header("location", &target),
        "/refresh" => Reply::html(format!("<meta http-equiv=refresh content='0;{target}'>Kilns")),
        _ => Reply::html(format!("Clays<script>location = '{target}'</script>")),
    })
    .await;
    let run = workspace.run(&[&server.origin, "--id", "site"]).await;
    for path in ["/moved", "/refresh", "/script"] {
        assert!(server.targets().contains(&path.to_owned()), "{path}");
    }
    assert!(!format!("{run:?}{}", recording(&workspace)).contains("canary-of"));

    let from_file = json!({"via": {"fetch": {"page": file}}});
    let of_file = json!({"via": {"page": {"steps": []}}, "request": {"origin": "file://"}});
    for (tool, place) in [(from_file, "via.fetch.page"), (of_file, "request.origin")] {
        workspace.write("edited.json", spec(&server.origin, [tool]).to_string());
        let run = workspace.run(&["call", "edited.json", "list_items"]).await;
        assert_contains(run.exited(1).stdout, place);
    }
}
