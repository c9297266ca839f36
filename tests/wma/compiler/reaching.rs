//! What the explorer reaches, what it says that it did not, and that its choices can be made again.

use serde_json::{Value, json};

use super::stock::*;
use super::tour::*;
use crate::support::*;

/// An app with no link, whose API has the stock.
async fn app(script: &'static str) -> Server {
    Server::start(move |r| match (r.path(), r.path().strip_prefix("/api/items/")) {
        (_, Some(id)) => by_id(id).map_or_else(missing, |item| Reply::json(item.record())),
        ("/api/items", _) => Reply::json(rows(&matching(r.query("text")))),
        ("/", _) => Reply::html(format!(
            "<!doctype html><title>Stock</title><nav id=menu></nav><main id=app></main><script>
            const json = url => fetch(url).then(r => r.json());
            const table = items => '<table><tr><th>Title<th>Craft' +
              items.map(i => `<tr data-id=${{i.id}}><td>${{i.title}}<td>${{i.craft}}`).join('') + '</table>';
            const show = async id => {{
              const item = await json('/api/items/' + id);
              app.innerHTML = `<h1>${{item.title}}</h1><p>${{item.serial}}</p><p>${{item.craft}}</p>`;
            }};
            {script}</script>"
        )),
        _ => missing(),
    })
    .await
}

#[tokio::test]
async fn a_menu_item_that_only_has_a_listener_is_followed() {
    let server = app("
        menu.innerHTML = '<div>Welcome</div><div>Items</div>';
        app.textContent = 'Choose a part of the workshop.';
        menu.lastChild.addEventListener('click', async () => app.innerHTML = table(await json('/api/items')));");
    let site = Site::explore(server.await, &[]).await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn a_row_that_opens_by_a_double_click_gives_its_record() {
    let server = app("
        json('/api/items').then(items => app.innerHTML = table(items));
        app.addEventListener('dblclick', e => show(e.target.closest('tr').dataset.id));");
    let site = Site::explore(server.await, &[]).await;
    let record = site.data("get_item", json!({"id": 130})).await;
    assert_eq!(record, stock()[29].record());
}

#[tokio::test]
async fn a_search_in_a_frame_is_found() {
    let server = Server::start(|r| match r.path() {
        "/" => page(
            "Workshop",
            "<iframe src=/items width=900 height=600></iframe>",
        ),
        "/items" => {
            let form = "<form role=search><input name=q aria-label=Search></form>";
            page(
                "Items",
                &format!("{form}{}", cards(&matching(r.query("q")))),
            )
        }
        _ => missing(),
    });
    let site = Site::explore(server.await, &[]).await;
    let arguments = json!({"q": "sextant"});
    assert_eq!(
        site.titles("search_items", arguments).await,
        found("sextant")
    );
}

#[tokio::test]
async fn a_request_that_a_timer_makes_belongs_to_the_step_that_set_it() {
    // The menu sets a timer, and the search that follows waits for it.
    let server = app("
        menu.innerHTML = '<button>Items</button>';
        let fired;
        menu.firstChild.onclick = async () => {
          fired ??= new Promise(done => setTimeout(() => done(fetch('/late')), 1900));
          app.innerHTML = '<input type=search aria-label=Search><div id=out></div>';
          out.innerHTML = table(await json('/api/items'));
          app.firstChild.oninput = async e => {
            out.ariaBusy = true;
            await fired;
            out.innerHTML = table(await json('/api/items?text=' + e.target.value));
            out.ariaBusy = false;
          };
        };");
    let site = Site::explore(server.await, &[]).await;
    let recording = site.workspace.read("home/captures/site.json");
    let recording: Value = serde_json::from_str(&recording).unwrap();
    let mut steps = recording["steps"].as_array().unwrap().iter();
    let clicked = steps.position(|step| step["action"].get("click").is_some());
    let mut exchanges = recording["exchanges"].as_array().unwrap().iter();
    let late = exchanges.find(|one| one["url"].as_str().unwrap().ends_with("/late"));
    assert_eq!(late.unwrap()["step"], clicked.unwrap());
}

#[tokio::test]
async fn what_stays_closed_is_a_gap_that_says_where_to_go() {
    let robots = "User-agent: *\nDisallow: /items/\n";
    let server = Server::with_robots(robots, |_| page("Items", &cards(&stock()))).await;
    let workspace = Workspace::new();
    let report = workspace.run(&[&server.origin, "--id", "site"]).await;
    assert_contains(report.succeeded().stdout, "/items/101");
    let gaps = workspace
        .run(&["tools", "site", "--gaps"])
        .await
        .succeeded();
    assert_contains(&gaps.stdout, "/items/101");
    assert_contains(&gaps.stdout, "robots.txt");
    assert!(server.targets().iter().all(|t| !t.starts_with("/items/")));
}

#[tokio::test]
async fn a_recording_alone_gives_the_same_choices_and_the_same_proved_tools() {
    let server = app("
        app.innerHTML = '<input type=search aria-label=Search><div id=out></div>';
        const find = async text => out.innerHTML = table(await json('/api/items?text=' + text));
        app.firstChild.oninput = e => find(e.target.value);
        out.addEventListener('click', e => show(e.target.closest('tr').dataset.id));
        find('');");
    let site = Site::explore(server.await, &[]).await;
    assert_eq!(site.enabled(), ["search_items", "get_item"]);
    let (asked, offline) = (site.server.requests().len(), Workspace::new());
    offline.write("kept.json", site.workspace.read("home/captures/site.json"));
    let import = ["import", "kept.json", "--id", "site", "--recorded-proof"];
    let run = offline.run(&import).await.succeeded();
    assert_contains(&run.stderr, "the explorer makes all ");
    let spec: Value = serde_json::from_str(&offline.read("site.wma.json")).unwrap();
    assert_eq!(spec["tools"], site.spec["tools"]);
    assert_eq!(spec["tools"][0]["proof"]["verdict"], "proved");
    assert_eq!(site.server.requests().len(), asked);
}

#[tokio::test]
async fn a_post_is_needed_while_the_page_only_trails_off_beside_its_menu() {
    let server = Server::start(|r| match (r.path(), r.method.as_str()) {
        ("/items", "POST") => Reply::json(rows(&stock())),
        _ => Reply::html(
            "<!doctype html><ul><li>Werkstatt und Lager<li>Bestellungen der Woche</ul>
            <div id=app><div>Wird geladen…</div></div><script>
            fetch('/items', {method: 'POST', body: 'regal=3'}).then(r => r.json()).then(items =>
              app.innerHTML = items.map(i => `<p>${i.title} ${i.craft}`).join(''))</script>",
        ),
    });
    let site = Site::explore(server.await, &[]).await;
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn the_months_of_an_archive_are_followed_though_each_year_has_their_labels() {
    let server = Server::start(|r| {
        let month = |year, (n, name)| format!("<li><a href=/log/{year}/{n}/>{name}</a>");
        let year = |year| {
            [(1, "Januar"), (2, "Februar")]
                .map(|one| month(year, one))
                .concat()
        };
        let years = [2021, 2022, 2023, 2024].map(|one| format!("<ul>{}</ul>", year(one)));
        let numbers = r
            .path()
            .split('/')
            .filter_map(|part| part.parse::<usize>().ok());
        match Vec::from_iter(numbers)[..] {
            [year, month] => page("Items", &cards(&stock()[year % 4 * 2 + month..][..9])),
            _ if r.path() == "/log/" => page("Log", &years.concat()),
            _ => missing(),
        }
    });
    let server = server.await;
    let entry = format!("{}/log/", server.origin);
    Workspace::new()
        .run(&[&entry, "--id", "log"])
        .await
        .succeeded();
    assert!(
        server
            .targets()
            .iter()
            .any(|target| target == "/log/2021/1/")
    );
}
