//! A compiled write changes what its arguments name, and nothing else.

use serde_json::{Value, json};

use crate::support::{Reply, Request, Server, Workspace, assert_contains};

/// Two records that differ in every member. The second has one that the first lacks.
fn boat(id: &str) -> Option<Value> {
    Some(match id {
        "1" => json!({
            "id": 1, "name": "Grey heron", "berth": "North quay", "state": "moored", "insured": false,
            "skipper": null, "flags": [], "crew": [{"name": "Ida"}], "owner": {"id": 1, "name": "Ulla"},
        }),
        "8" => json!({
            "id": 8, "name": "Red kite", "berth": "Dry dock", "state": "away", "insured": true,
            "skipper": "Noor", "flags": ["sale"], "crew": [{"name": "Bo"}, {"name": "Cy"}],
            "owner": {"id": 5, "name": "Vik"}, "radio": "MKX4",
        }),
        _ => return None,
    })
}

/// Serves boats as JSON, and `page` at every other address.
async fn harbour(page: fn(&Request) -> String) -> Server {
    Server::start(move |request| {
        let record = request.path().strip_prefix("/api/boats/").map(boat);
        match (request.method.as_str(), record) {
            ("GET", Some(Some(boat))) => Reply::json(json!({"data": boat})),
            ("GET", Some(None)) => Reply::json(json!({})).status(404),
            ("GET", None) => Reply::html(page(request)),
            _ => Reply::json(json!({"ok": true})),
        }
    })
    .await
}

fn got(path: &str, kind: &str, text: impl ToString) -> Value {
    let content = json!({"mimeType": kind, "text": text.to_string()});
    json!({"request": {"method": "GET", "url": path}, "response": {"status": 200, "content": content}})
}

fn got_boat() -> Value {
    got(
        "/api/boats/1",
        "application/json",
        json!({"data": boat("1")}),
    )
}

fn sent(method: &str, path: &str, body: Value) -> Value {
    let data = match body {
        Value::String(form) => {
            json!({"mimeType": "application/x-www-form-urlencoded", "text": form})
        }
        json => json!({"mimeType": "application/json", "text": json.to_string()}),
    };
    json!({"request": {"method": method, "url": path, "postData": data}, "response": {"status": 204}})
}

/// The one write tool of a capture, enabled.
struct Learned {
    workspace: Workspace,
    tool: Value,
}

impl Learned {
    async fn from_har(server: &Server, mut entries: Vec<Value>) -> Self {
        let mut page = None;
        for entry in &mut entries {
            let url = format!(
                "{}{}",
                server.origin,
                entry["request"]["url"].as_str().unwrap()
            );
            let referer = page
                .iter()
                .map(|page| json!({"name": "referer", "value": page}));
            entry["request"]["headers"] = referer.collect();
            if entry["response"]["content"]["mimeType"] == "text/html" {
                page = Some(url.clone());
            }
            entry["request"]["url"] = url.into();
        }
        let workspace = Workspace::new();
        workspace.write("site.har", json!({"log": {"entries": entries}}).to_string());
        workspace
            .run(&[
                "import",
                "site.har",
                "--id",
                "site",
                "--entry",
                &server.origin,
            ])
            .await;
        Self::of(workspace, "").await
    }

    /// The write whose path begins so.
    async fn of(workspace: Workspace, path: &str) -> Self {
        let spec: Value = serde_json::from_str(&workspace.read("site.wma.json")).unwrap();
        let is_it = |tool: &&Value| {
            tool["effect"] == "write" && tool["request"]["path"].as_str().unwrap().starts_with(path)
        };
        let tool = spec["tools"].as_array().unwrap().iter().find(is_it);
        let tool = tool
            .unwrap_or_else(|| panic!("no write in {spec:#}"))
            .clone();
        let name = tool["name"].as_str().unwrap();
        workspace.run(&["enable", "site", name]).await.succeeded();
        Self { workspace, tool }
    }

    async fn call(&self, arguments: &[&str]) -> Value {
        let call = ["call", "site", self.tool["name"].as_str().unwrap()];
        self.workspace
            .run(&[&call, arguments].concat())
            .await
            .json()
    }

    /// The write that a call makes.
    async fn sends(&self, server: &Server, arguments: &[&str]) -> Request {
        let result = self.call(arguments).await;
        assert_eq!(
            result["data"]["outcome"], "accepted",
            "{result} from {:#}",
            self.tool
        );
        let mut requests = server.requests().into_iter();
        requests.rfind(|request| request.method != "GET").unwrap()
    }

    fn required(&self) -> Vec<&str> {
        let params = self.tool["params"].as_object().unwrap().iter();
        let required = params.filter(|(_, param)| param["required"] == true);
        required.map(|(name, _)| name.as_str()).collect()
    }
}

fn body(request: &Request) -> Value {
    serde_json::from_str(&request.body).unwrap()
}

fn with(mut record: Value, key: &str, value: Value) -> Value {
    record[key] = value;
    record
}

#[tokio::test]
async fn a_json_edit_sends_the_record_back_with_only_its_arguments_changed() {
    let server = harbour(|_| String::new()).await;
    for method in ["PUT", "PATCH", "POST"] {
        let edited = with(boat("1").unwrap(), "name", json!("Blue heron"));
        let write = sent(method, "/api/boats/1?1798562306148", edited);
        let edit = Learned::from_har(&server, vec![got_boat(), write]).await;
        assert_eq!(edit.required(), ["boat_id"]);
        for captured in [
            "heron",
            "North quay",
            "moored",
            "Ida",
            "Ulla",
            "1798562306148",
        ] {
            assert!(
                !edit.tool.to_string().contains(captured),
                "{captured}: {:#}",
                edit.tool
            );
        }

        let request = edit.sends(&server, &["boat_id=8", "name=Kite"]).await;
        assert_eq!(
            (&*request.method, &*request.target),
            (method, "/api/boats/8")
        );
        assert_eq!(
            body(&request),
            with(boat("8").unwrap(), "name", json!("Kite"))
        );
        let request = edit.sends(&server, &["boat_id=8", "flags=[]"]).await;
        assert_eq!(body(&request), with(boat("8").unwrap(), "flags", json!([])));
        let request = edit.sends(&server, &["boat_id=1"]).await;
        assert_eq!(body(&request), boat("1").unwrap());

        let before = server.requests().len();
        let dry = edit.call(&["boat_id=8", "dry_run=true"]).await;
        assert_contains(&dry["data"]["other_fields_from"], "/api/boats/8");
        assert_eq!(
            edit.call(&["boat_id=9"]).await["error"]["code"],
            "not_found"
        );
        assert_eq!(server.targets()[before..], ["/api/boats/9"]);
    }
}

#[tokio::test]
async fn an_edit_may_wrap_rename_and_leave_out_members_of_the_record() {
    let server = harbour(|_| String::new()).await;
    let input =
        json!({"Name": "Blue heron", "place": "North quay", "state": "moored", "ownerId": 1});
    let mutation = json!({
        "operationName": "Refit", "query": "mutation Refit($id: Int, $input: Boat) { refit(id: $id, input: $input) { id } }",
        "variables": {"id": 1, "input": input},
    });
    let edit = Learned::from_har(
        &server,
        vec![got_boat(), sent("POST", "/graphql", mutation)],
    )
    .await;
    let request = edit.sends(&server, &["id=8", "name=Kite"]).await;
    let input = json!({"Name": "Kite", "place": "Dry dock", "state": "away", "ownerId": 5});
    assert_eq!(
        body(&request)["variables"],
        json!({"id": 8, "input": input})
    );
}

#[tokio::test]
async fn where_the_record_was_never_read_all_that_would_be_overwritten_is_required() {
    let server = harbour(|_| String::new()).await;
    let members = json!({"id": 1, "name": "Heron", "insured": false, "skipper": null, "flags": [], "mode": "sail"});
    for (method, path) in [("PUT", "/api/boats/1"), ("POST", "/api/boote/1/speichern")] {
        let edit = Learned::from_har(&server, vec![sent(method, path, members.clone())]).await;
        assert_eq!(
            edit.required()[1..5],
            ["name", "insured", "skipper", "flags"]
        );
        let id = format!("{}=8", edit.required()[0]);
        assert_eq!(
            edit.call(&[&id, "name=Kite"]).await["error"]["code"],
            "invalid_arguments"
        );
        let all = [
            &id,
            "name=Kite",
            "insured=true",
            "skipper=Noor",
            "flags=sale",
            "mode=motor",
        ];
        assert_eq!(
            body(&edit.sends(&server, &all).await),
            json!({"id": 8, "name": "Kite", "insured": true, "skipper": "Noor", "flags": ["sale"], "mode": "motor"})
        );
    }
    let patch = Learned::from_har(&server, vec![sent("PATCH", "/api/boats/1", members)]).await;
    let request = patch.sends(&server, &["boat_id=8", "name=Kite"]).await;
    assert_eq!(body(&request), json!({"id": 8, "name": "Kite"}));
}

#[tokio::test]
async fn a_name_in_both_path_and_body_is_one_argument() {
    let server = harbour(|_| String::new()).await;
    let rights = json!({"dock": "/", "username": "admin", "read": "all"});
    let edit = Learned::from_har(&server, vec![sent("PUT", "/api/rights/%2F/admin", rights)]).await;
    assert_eq!(edit.required(), ["dock", "username", "read"]);
    let request = edit
        .sends(&server, &["dock=east", "username=dana", "read=none"])
        .await;
    assert_eq!(request.target, "/api/rights/east/dana");
    assert_eq!(
        body(&request),
        json!({"dock": "east", "username": "dana", "read": "none"})
    );
}

fn filled_form(id: &str) -> String {
    let boat = boat(id).unwrap();
    let option = |state| {
        format!(
            "<option{}>{state}",
            if boat["state"] == state {
                " selected"
            } else {
                ""
            }
        )
    };
    format!(
        "<form id=f><input name=name value={}><textarea name=berth>{}</textarea><select name=state>{}{}</select>
        <input type=checkbox name=insured {}><button>Speichern</button></form>",
        boat["name"], boat["berth"].as_str().unwrap(), option("moored"), option("away"),
        if boat["insured"] == true { "checked" } else { "" },
    )
}

#[tokio::test]
async fn a_script_that_sends_a_served_form_as_json_keeps_the_forms_values() {
    let server = harbour(|request| filled_form(request.path().split('/').nth(2).unwrap())).await;
    let members =
        json!({"name": "Blue heron", "berth": "North quay", "state": "moored", "insured": false});
    let entries = vec![
        got("/boats/1/edit", "text/html", filled_form("1")),
        sent("PUT", "/store/boats/1", members),
    ];
    let edit = Learned::from_har(&server, entries).await;
    let request = edit.sends(&server, &["boat_id=8", "name=Kite"]).await;
    assert_eq!(
        body(&request),
        json!({"name": "Kite", "berth": "Dry dock", "state": "away", "insured": true})
    );
}

const BLANK_FORM: &str =
    "<form method=post><input type=hidden name=csrf value=t1><input name=name><input name=berth>
    <input name=skipper><select name=state><option>moored<option>away</select>
    <input type=checkbox name=insured><button>Speichern</button></form>";

#[tokio::test]
async fn a_form_that_a_script_fills_is_not_sent_blank() {
    let server = harbour(|_| BLANK_FORM.to_owned()).await;
    let page = |script: &str| {
        got(
            "/boote/1/aendern",
            "text/html",
            format!("{BLANK_FORM}<script>{script}</script>"),
        )
    };
    let form = json!("csrf=t1&name=Blue+heron&berth=North+quay&skipper=&state=moored");
    let write = sent("POST", "/boote/1/aendern", form);

    let edit = Learned::from_har(&server, vec![page(""), got_boat(), write.clone()]).await;
    let request = edit.sends(&server, &["id=8", "name=Kite"]).await;
    assert_eq!(
        request.body,
        "csrf=t1&name=Kite&berth=Dry+dock&skipper=Noor&state=away&insured=on"
    );
    let request = edit.sends(&server, &["id=1"]).await;
    assert_eq!(
        request.body,
        "csrf=t1&name=Grey+heron&berth=North+quay&skipper=&state=moored"
    );

    let inline = page(&format!("fill({})", boat("1").unwrap()));
    let edit = Learned::from_har(&server, vec![inline, write]).await;
    assert_eq!(
        edit.required(),
        ["id", "name", "berth", "skipper", "state", "insured"]
    );
}

#[tokio::test]
async fn the_button_that_was_clicked_is_sent_and_the_others_are_a_choice() {
    const FORM: &str =
        "<form method=post><input name=title value=Old><button>Entwurf sichern</button>
        <button name=go value=live>Publish</button><input type=submit name=ask value=Review>
        <button name=delete>Delete</button></form>";
    let server = harbour(|_| FORM.to_owned()).await;
    let page = got("/pages/3/edit", "text/html", FORM);
    for (clicked, by_default) in [
        (None, "title=New"),
        (Some(""), "title=New"),
        (Some("&go=live"), "title=New&go=live"),
    ] {
        let write = clicked.map(|button| {
            sent(
                "POST",
                "/pages/3/edit",
                json!(format!("title=Mine{button}")),
            )
        });
        let edit =
            Learned::from_har(&server, [page.clone()].into_iter().chain(write).collect()).await;
        let sends = async |action: &[&str]| {
            edit.sends(&server, &[&["page_id=4", "title=New"], action].concat())
                .await
                .body
        };
        assert_eq!(sends(&[]).await, by_default);
        assert_eq!(sends(&["action=review"]).await, "title=New&ask=Review");
        assert_eq!(sends(&["action=entwurf_sichern"]).await, "title=New");
        assert_eq!(
            edit.tool["params"]["action"]["enum"]
                .as_array()
                .unwrap()
                .len(),
            3
        );
    }
}

#[tokio::test]
async fn exploring_learns_an_edit_and_a_folded_form() {
    let server = harbour(
        |request| match request.path().split('/').collect::<Vec<_>>()[1..] {
            ["boats", _, "edit"] => include_str!("../../fixtures/harbour/edit.html").to_owned(),
            _ => include_str!("../../fixtures/harbour/list.html").to_owned(),
        },
    )
    .await;
    let workspace = Workspace::new();
    let capture = [
        &server.origin,
        "--id",
        "site",
        "--goal",
        "add berths and edit boats",
        "--max-pages",
        "600",
    ];
    workspace.run(&capture).await.succeeded();
    assert!(
        server
            .requests()
            .iter()
            .all(|request| request.method == "GET")
    );
    assert!(!workspace.read("site.wma.json").contains("wmasample"));
    assert_contains(workspace.read("home/captures/site.json"), "data-wma-values");

    let edit = Learned::of(workspace.clone(), "/api/boats").await;
    let request = edit.sends(&server, &["boat_id=8", "name=Kite"]).await;
    assert_eq!(
        body(&request),
        with(boat("8").unwrap(), "name", json!("Kite"))
    );

    let add = Learned::of(workspace, "/api/berths").await;
    let request = add
        .sends(
            &server,
            &[
                "quay=east",
                "name=b 7",
                "covered=yes",
                r#"limits={"depth": 3}"#,
            ],
        )
        .await;
    assert_eq!(request.target, "/api/berths/east/b%207");
    assert_eq!(
        body(&request),
        json!({"quay": "east", "name": "b 7", "covered": "yes", "limits": {"depth": 3}})
    );
}
