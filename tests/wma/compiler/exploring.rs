//! From a URL to tools, with the real explorer in a real browser.

use serde_json::json;

use super::stock::*;
use super::tour::*;
use crate::support::*;

/// The same empty page for every URL, which this script fills.
fn app(script: &str) -> Reply {
    Reply::html(format!(
        "<!doctype html><title>Stock</title><main id=app></main><script>
        const list = items => '<ul>' + items.map(i => `<li><a href='#/items/${{i.id}}'>${{i.title}}</a> <span class=category>${{i.craft}}</span></li>`).join('') + '</ul>';
        const json = (url, options) => fetch(url, options).then(r => r.json());
        {script}</script>"
    ))
}

#[tokio::test]
async fn an_app_with_hash_routes_and_a_request_per_keystroke_gives_two_tools() {
    let server = Server::start(|r| match (r.path(), r.path().strip_prefix("/api/items/")) {
        (_, Some(id)) => by_id(id).map_or_else(missing, |item| Reply::json(item.record())),
        ("/api/items", _) => Reply::json(rows(&matching(r.query("text")))),
        _ => app("
            async function draw() {
              const id = location.hash.split('/')[2];
              if (id) {
                const item = await json('/api/items/' + id);
                app.innerHTML = `<h1>${item.title}</h1><p>${item.serial}</p><p>${item.craft}</p>`;
                return;
              }
              app.innerHTML = '<input type=search aria-label=Search><div id=out></div>' ;
              out.innerHTML = list(await json('/api/items'));
              app.firstChild.oninput = async e => out.innerHTML = list(await json('/api/items?text=' + e.target.value));
            }
            onhashchange = draw;
            setTimeout(draw, 200);"),
    }).await;
    let site = Site::explore(server, &[]).await;
    assert_eq!(site.enabled(), ["search_items", "get_item"]);
    assert_eq!(
        site.titles("search_items", json!({"text": "sextant"}))
            .await,
        found("sextant")
    );
    assert_eq!(
        site.data("get_item", json!({"id": 130})).await,
        stock()[29].record()
    );
}

#[tokio::test]
async fn a_query_box_gets_its_own_example_again_after_a_step_that_was_given_up() {
    const EXAMPLE: &str = "craft = loom";
    let server = Server::start(|r| match r.path() {
        "/api/items" => {
            let craft = r.query("filter").map(|text| text.replace("craft = ", ""));
            Reply::json(rows(&matching(craft)))
        }
        // The first typing turns the button into one that exploring may not press.
        _ => app(&format!(
            "app.innerHTML = `<form role=search><input type=search id=box placeholder='{EXAMPLE}'>
              <button id=go>Search</button></form><div id=out></div>`;
            const show = async query => out.innerHTML = list(await json('/api/items' + query));
            box.oninput = () => {{
              if (localStorage.typed) return;
              localStorage.typed = go.textContent = 'Buy now';
              fetch('/typed');
            }};
            box.form.onsubmit = e => {{
              e.preventDefault();
              show('?filter=' + encodeURIComponent(box.value));
            }};
            show('');"
        )),
    })
    .await;
    let site = Site::explore(server, &[]).await;
    let targets = site.server.targets();
    let mut typed = targets
        .iter()
        .filter(|t| t.contains("typed") || t.contains("filter="));
    assert_eq!(typed.next().unwrap(), "/typed");
    assert_eq!(
        typed.next().unwrap(),
        "/api/items?filter=craft%20%3D%20loom"
    );
}

#[tokio::test]
async fn a_search_posted_to_a_hosted_service_with_a_public_key_is_an_enabled_read() {
    const KEY: &str = "0c5e8b7a41d94f6fa2b3c1d0e9f87a65";
    let service = Server::start(|r| {
        let reply = match r.headers.get("x-search-api-key") {
            _ if r.method == "OPTIONS" => Reply::html(""),
            Some(key) if key == KEY => {
                Reply::json(json!({"hits": rows(&matching(text(&body(r)["query"])))}))
            }
            _ => Reply::json(json!({"message": "bad key"})).status(403),
        };
        reply
            .header("access-control-allow-origin", "*")
            .header("access-control-allow-headers", "*")
    })
    .await;
    let script = format!("
        app.innerHTML = '<input type=search aria-label=Search><div id=out></div>';
        const search = async query => out.innerHTML = list((await json('{}/1/indexes/items/query',
          {{method: 'POST', headers: {{'x-search-api-key': '{KEY}'}}, body: JSON.stringify({{query}})}})).hits);
        app.firstChild.oninput = e => search(e.target.value);
        search('');", service.origin);
    let server = Server::start(move |_| app(&script)).await;
    let site = Site::explore(server, &["--allow-local", &service.origin]).await;
    assert_eq!(site.enabled(), ["search_items"]);
    assert_eq!(
        site.titles("search_items", json!({"query": "sextant"}))
            .await,
        found("sextant")
    );
}

#[tokio::test]
async fn the_goals_search_is_found_a_click_deeper_and_ranks_first() {
    let server = Server::start(|r| {
        let hidden: String = (1..=8)
            .map(|n| format!("<input type=hidden name=option{n} value=''>"))
            .collect();
        let mut makers = matching(r.query("who"));
        makers.iter_mut().for_each(|item| item.title += " guild");
        let makers = cards_to(&makers, |item| format!("https://{}.invalid/", item.slug()));
        let front = format!(
            "<form action=/makers role=search><input name=who aria-label=Search></form>{makers}"
        );
        match r.path() {
            "/" => page(
                "Workshop",
                &format!("<p><a href=/repairs>Repairs</a></p>{front}"),
            ),
            "/makers" => page("Makers", &front),
            "/repairs" => page(
                "Repairs",
                &format!(
                    "<form>{hidden}<input name=q placeholder=Search></form>{}",
                    cards(&matching(r.query("q")))
                ),
            ),
            _ => missing(),
        }
    })
    .await;
    let site = Site::explore(server, &["--goal", "Look up repairs"]).await;
    assert_eq!(site.enabled()[0], "search_repairs");
    assert_eq!(site.params("search_repairs"), ["q"]);
    assert_eq!(
        site.titles("search_repairs", json!({"q": "sextant"})).await,
        found("sextant")
    );
    assert_eq!(
        site.titles("search_makers", json!({"who": "ivory loom"}))
            .await,
        ["Ivory loom guild"]
    );
}

#[tokio::test]
async fn a_search_done_in_the_client_is_replayed_by_page_steps() {
    let script = format!("
        const items = {};
        app.innerHTML = '<input type=search aria-label=Search><div id=out></div>';
        const search = word => out.innerHTML = list(items.filter(i => i.title.toLowerCase().includes(word)));
        app.firstChild.oninput = e => search(e.target.value);
        search('');", rows(&stock()));
    let site = Site::explore(Server::start(move |_| app(&script)).await, &[]).await;
    let name = *site
        .enabled()
        .iter()
        .find(|name| name.starts_with("search_"))
        .unwrap();
    assert!(site.tool(name)["via"]["page"].is_object());
    assert_eq!(
        site.tool(name)["params"]["query"]["proof"],
        "proved",
        "{}",
        site.spec
    );
    assert_eq!(
        site.titles(name, json!({"query": "sextant"})).await,
        found("sextant")
    );
}

#[tokio::test]
async fn a_request_that_only_a_page_can_make_is_replayed_from_one() {
    let server = Server::start(|r| match (r.path(), r.headers.get("cookie")) {
        ("/api/items", Some(_)) => Reply::json(rows(&stock())),
        ("/api/items", None) => Reply::json(json!({"message": "open the page first"})).status(403),
        _ => app("document.cookie = 'drawn=' + innerWidth; json('/api/items').then(items => app.innerHTML = list(items));"),
    }).await;
    let site = Site::explore(server, &["--max-pages", "1"]).await;
    assert!(site.tool("list_items")["via"]["fetch"].is_object());
    assert_eq!(site.titles("list_items", json!({})).await, titles(&stock()));
}

#[tokio::test]
async fn results_in_a_panel_over_a_static_site_are_a_search() {
    let header = format!(
        "<header><input type=search aria-label=Search id=box><ol id=hits></ol></header><script>
        const items = {};
        box.oninput = () => hits.innerHTML = items.filter(i => i.title.toLowerCase().includes(box.value))
          .map(i => `<li><a href='/items/${{i.id}}?h=${{box.value}}'>${{i.title}}</a> <small>${{i.craft}}</small></li>`).join('');
        box.onkeydown = e => e.key == 'Enter' && hits.querySelector('a').click();</script>",
        rows(&stock())
    );
    let server = Server::start(
        move |r| match r.path().strip_prefix("/items/").and_then(by_id) {
            Some(item) => item.page(),
            None => Reply::html(
                layout("Items", &cards(&stock())).replace("<nav>", &format!("{header}<nav>")),
            ),
        },
    )
    .await;
    let site = Site::explore(server, &[]).await;
    let name = site
        .enabled()
        .into_iter()
        .find(|name| name.starts_with("search_"))
        .unwrap();
    assert_eq!(
        site.titles(name, json!({"query": "sextant"})).await,
        found("sextant")
    );
    assert_eq!(site.tool("get_item").get("via"), None);
}
