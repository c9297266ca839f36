//! An id that is looked up by its label, when the call is made.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use super::last_target;
use crate::compiler::stock::{Item, cards_to, rows, stock, titles};
use crate::compiler::tour::Tour;
use crate::support::{Reply, Server, assert_contains, serve};

type Rooms = Arc<Mutex<Vec<(usize, &'static str)>>>;

fn rooms() -> Rooms {
    Arc::new(Mutex::new(vec![(1, "Attic"), (2, "Cellar"), (3, "Yard")]))
}

fn as_json(rooms: &Rooms) -> Reply {
    let rooms = rooms.lock().unwrap();
    let each = rooms
        .iter()
        .map(|(id, name)| json!({"id": id, "name": name}));
    Reply::json(json!({"rooms": each.collect::<Value>()}))
}

fn in_room(room: Option<String>) -> Vec<Item> {
    let mut items = stock();
    items.retain(|item| room.iter().all(|room| *room == (item.id % 5).to_string()));
    items
}

#[tokio::test]
async fn a_label_that_is_added_after_the_capture_works() {
    type Address = fn(usize) -> String;
    let addresses: [Address; 3] = [
        |id| format!("/api/tools?room={id}"),
        |id| format!("/api/tools?room_id={id}"),
        |id| format!("/api/rooms/{id}/tools"),
    ];
    for address in addresses {
        let (rooms, live) = (rooms(), Arc::clone);
        let own = live(&rooms);
        let tour = Tour::of(move |request| match request.path() {
            "/" => Reply::html("<title>Tools</title>"),
            "/api/rooms" => as_json(&own),
            _ => {
                let id = request
                    .target
                    .matches(char::is_numeric)
                    .next()
                    .map(str::to_owned);
                Reply::json(rows(&in_room(id)))
            }
        });
        let tour = tour.await.open("/").gets("/api/rooms");
        let site = tour
            .clicks("Attic")
            .gets(&address(1))
            .clicks("Yard")
            .gets(&address(3))
            .compile()
            .await;
        let tool = site.tools().iter().find(|tool| tool["steps"].is_array());
        let name = tool.unwrap_or_else(|| panic!("{}", site.spec))["name"]
            .as_str()
            .unwrap();
        let room = site.params(name)[0];
        rooms
            .lock()
            .unwrap()
            .extend([(4, "Boat shed"), (0, "Yard")]);

        let expected = titles(&in_room(Some("4".into())));
        assert_eq!(
            site.titles(name, json!({room: "boat shed"})).await,
            expected
        );
        let before = site.server.requests().len();
        assert_eq!(site.titles(name, json!({room: 4})).await, expected);
        assert_eq!(site.server.targets()[before..], [address(4)]);
        let unknown = site.call(name, json!({room: "Loft"})).await;
        assert_eq!(unknown["error"]["code"], "invalid_arguments");
        assert_contains(
            unknown["error"]["suggestion"].as_str().unwrap(),
            r#""Cellar", "Yard", "Boat shed""#,
        );
        let twice = site.call(name, json!({room: "Yard"})).await;
        assert_eq!(twice["error"]["code"], "invalid_arguments");
        assert_contains(
            twice["error"]["suggestion"].as_str().unwrap(),
            r#"3 for "Yard", 0 for "Yard""#,
        );
        assert_eq!(last_target(&site.server), "/api/rooms");
    }
}

#[tokio::test]
async fn a_forms_choices_are_read_again() {
    let rooms = rooms();
    let own = rooms.clone();
    let tour = Tour::of(move |request| {
        let option = |(id, name): &(usize, &str)| format!("<option value={id}>{name} (7)");
        let options: String = own.lock().unwrap().iter().map(option).collect();
        let items = in_room(request.query("room").filter(|room| !room.is_empty()));
        Reply::html(format!(
            "<title>Tools</title><form><select name=room><option value=''>All{options}</select></form>\
             <main><h1>Tools</h1>{}</main>",
            cards_to(&items, |item| format!("/tool/{}", item.id))
        ))
    });
    let site = tour
        .await
        .open("/tools")
        .open("/tools?room=2")
        .compile()
        .await;
    rooms.lock().unwrap().push((4, "Boat shed"));
    let found = site
        .titles("list_tools", json!({"room": "Boat shed"}))
        .await;
    assert_eq!(found, titles(&in_room(Some("4".into()))));
    let export = ["export", "site", "--format", "webmcp", "--json"];
    let report = site.workspace.run(&export).await.succeeded().json();
    assert_eq!(report["left_out"], json!([]));
}

#[tokio::test]
async fn the_list_is_asked_for_only_when_it_is_needed() {
    let rooms = rooms();
    let own = rooms.clone();
    let server = Server::start(move |request| match request.path() {
        "/rooms" => as_json(&own),
        _ => Reply::json(json!([{"id": 1}])),
    })
    .await;
    let fields = json!({"label": {"at": "/name"}, "id": {"at": "/id"}});
    let result = json!({"format": "json", "shape": "rows", "at": "/rooms", "fields": fields});
    let tool = json!({
        "params": {"rooms": {"type": "list", "joined_by": ","}},
        "steps": [{
            "name": "rooms", "look_up": {"argument": "rooms", "result": result},
            "request": {"method": "GET", "origin": server.origin, "path": "/rooms"},
        }],
        "request": {"query": {"in": "{{rooms}}"}},
    });
    let client = serve(&server, [tool]).await;
    client.call("list_items", json!({})).await;
    client
        .call("list_items", json!({"rooms": ["Yard", "1"]}))
        .await;
    client
        .call("list_items", json!({"rooms": ["cellar"]}))
        .await;
    rooms.lock().unwrap().push((9, "Hall, east"));
    client
        .call("list_items", json!({"rooms": ["Hall, east"]}))
        .await;
    let sent = [
        "/items",
        "/rooms",
        "/items?in=3%2C1",
        "/items?in=2",
        "/rooms",
        "/items?in=9",
    ];
    assert_eq!(server.targets(), sent);

    rooms.lock().unwrap().clear();
    let failure = client
        .fails("drifted", "list_items", json!({"rooms": ["Loft"]}))
        .await;
    assert_contains(&failure, "The step `rooms` failed");
    assert_contains(&failure, "It got 200 with 12 bytes");
}
