//! A site with 43 seeds, as pages, as JSON and behind a script.

use serde_json::{Value, json};

use crate::support::{Reply, Request};

pub fn seeds() -> Vec<Value> {
    let sorts = [
        "Dwarf", "Giant", "Early", "Golden", "Purple", "Winter", "Striped", "Wild", "Sweet",
    ];
    let crops = ["leek", "chard", "bean", "turnip", "squash"];
    let seed = |n: usize| {
        json!({
            "id": n + 101, "name": format!("{} {}", sorts[n % 9], crops[n % 5]),
            "kind": (["root", "leaf", "pod"][n % 3]), "grower": n % 4 + 201, "days": 40 + n,
        })
    };
    (0..43).map(seed).collect()
}

pub fn answer(request: &Request) -> Reply {
    let number = |key: &str, usual: usize| {
        request
            .query(key)
            .and_then(|n| n.parse().ok())
            .unwrap_or(usual)
    };
    let body: Value = serde_json::from_str(&request.body).unwrap_or_default();
    let wanted = |key: &str| request.query(key).or(body[key].as_str().map(str::to_owned));
    let mut rows = seeds();
    rows.retain(|seed| {
        wanted("kind").is_none_or(|kind| kind.is_empty() || seed["kind"] == kind)
            && wanted("term").is_none_or(|term| {
                text(seed, "name")
                    .to_lowercase()
                    .contains(&term.to_lowercase())
            })
            && wanted("grower").is_none_or(|id| text(seed, "grower") == id)
    });
    if let Some(key) = wanted("by") {
        rows.sort_by_key(|seed| text(seed, &key));
    }
    if wanted("unknown").is_some() {
        rows.reverse();
    }
    let parts: Vec<&str> = request.path().split('/').skip(1).collect();
    let one = |id: &str| seeds().into_iter().find(|seed| text(seed, "id") == id);
    let missing = || Reply::html("<h1>Not here</h1>").status(404);
    match parts[..] {
        [""] | ["seeds"] | ["find"] => listing(request, &rows, number("page", 1)),
        ["seeds", id] => one(id).map_or_else(missing, |seed| {
            let (name, days) = (text(&seed, "name"), text(&seed, "days"));
            let notes: String = (1..60).map(|week| format!("<p>In week {week}, water it {week} times, and see that the soil drains.</p>")).collect();
            page(&format!("<h1>{name}</h1><dl><dt>Days</dt><dd>{days}</dd></dl>{notes}"))
        }),
        ["growers", id] if id.len() == 3 => page(&format!("<h1>Farm number {id}</h1><p>It has sent us seed for years.</p>")),
        ["api", "seeds"] => {
            let shown = rows.iter().skip(number("offset", 0)).take(number("limit", 10));
            let kinds = json!([{"label": "root"}, {"label": "leaf"}, {"label": "pod"}]);
            Reply::json(json!({"total": rows.len(), "items": shown.collect::<Vec<_>>(), "kinds": kinds}))
        }
        ["api", "latest"] => {
            let start = number("after", 100).saturating_sub(100);
            let shown: Vec<&Value> = rows.iter().skip(start).take(10).collect();
            let next = (start + 10 < rows.len()).then(|| (start + 110).to_string());
            Reply::json(json!({"items": shown, "next": next, "closed": false}))
        }
        ["api", "seeds", id] => one(id).map_or_else(missing, Reply::json),
        ["api", "growers"] => {
            let names = ["Ashby", "Birkin", "Colne", "Derwent"].iter().zip(201..);
            Reply::json(names.map(|(name, id)| json!({"id": id, "name": name})).collect())
        }
        ["api", "query"] if request.method == "POST" => Reply::json(json!({"items": rows})),
        ["api", "notes"] if request.method == "POST" => Reply::json(json!({"id": 1})).status(201),
        ["export.csv"] => {
            let lines = rows.iter().map(|seed| format!("{},{}\n", seed["id"], text(seed, "name")));
            Reply::new("text/csv", format!("id,name\n{}", lines.collect::<String>()))
        }
        ["app"] => Reply::html(r#"<!doctype html><title>App</title><div id=app></div><script src="/app.js"></script>"#),
        ["app.js"] => Reply::new("text/javascript", APP),
        _ => missing(),
    }
}

fn text(seed: &Value, key: &str) -> String {
    seed[key]
        .as_str()
        .map_or(seed[key].to_string(), str::to_owned)
}

fn listing(request: &Request, rows: &[Value], number: usize) -> Reply {
    let start = number.saturating_sub(1) * 10;
    let shown = rows.iter().skip(start).take(10).map(|seed| {
        let [id, name, kind, grower] = ["id", "name", "kind", "grower"].map(|key| text(seed, key));
        format!(
            r#"<li class=seed><h3><a href="/seeds/{id}">{name}</a></h3> <span class=kind>{kind}</span>
            <a class=grower href="/growers/{grower}">Farm number {grower}</a> <a href="/seeds/{id}/kippen">Kippen</a></li>"#
        )
    });
    let kept =
        ["term", "kind"].map(|key| request.query(key).map(|value| format!("{key}={value}&")));
    let kept: String = kept.into_iter().flatten().collect();
    let next = format!(
        r#"<a rel=next href="{}?{kept}page={}">Next</a>"#,
        request.path(),
        number + 1
    );
    let next = if start + 10 < rows.len() { &next } else { "" };
    let (end, total) = (rows.len().min(start + 10), rows.len());
    page(&format!(
        r#"<h1>Seeds</h1><form action="/find"><input name=term><select name=kind><option value="">Any<option value=root>root<option>leaf<option>pod</select></form>
        <p class=count>{}-{end} of {total}</p><ul class=seeds>{}</ul>{next}
        <ul class=tips><li><a href="/tips/sow">Sow thinly</a><li><a href="/tips/hoe">Hoe often</a><li><a href="/tips/net">Net them</a></ul>"#,
        start + 1,
        shown.collect::<String>()
    ))
}

fn page(content: &str) -> Reply {
    Reply::html(format!(
        r#"<!doctype html><html lang=en><title>Nursery</title><nav><ul><li><a href="/seeds">Seeds</a><li><a href="/app">Planner</a></ul></nav><main>{content}</main>"#
    ))
}

const APP: &str = r#"
const post = (path, body) => fetch(path, {method: "POST", headers: {"content-type": "application/json"}, body: JSON.stringify(body)});
post("/api/query", {kind: "leaf", sort: "name"}).then((answer) => answer.json()).then(({items}) => {
  const rows = items.map((seed) => `<li>${seed.name}, ${seed.days} days</li>`).join("");
  app.innerHTML = `<ul>${rows}</ul><form><label>Note <input name=note></label><button>Save</button></form>`;
  app.querySelector("form").onsubmit = (event) => (event.preventDefault(), post("/api/notes", {note: event.target.note.value}));
});"#;
