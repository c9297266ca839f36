//! `site_add`, and further goals.

use serde_json::{Value, json};

use super::{Rig, nursery, search};
use crate::support::{Client, Reply, Request, Server, Workspace, assert_contains};

/// The nursery as a public site, behind a proxy of the test's own.
async fn public() -> Server {
    let site = |request: &Request| {
        let target = request
            .target
            .trim_start_matches("http://seeds.invalid")
            .to_owned();
        match target.as_str() {
            "/robots.txt" => Reply::html("").status(404),
            _ => nursery::answer(&Request {
                target,
                ..request.clone()
            }),
        }
    };
    Server::start(site).await
}

async fn ended(client: &Client) -> Value {
    let started = std::time::Instant::now();
    loop {
        let tools = client.result("site_tools", json!({})).await;
        if tools["job"]["state"] != "running" {
            return tools;
        }
        assert!(started.elapsed().as_secs() < 240, "{tools}");
        tokio::time::sleep(std::time::Duration::from_millis(200)).await;
    }
}

#[tokio::test]
async fn an_agent_adds_a_public_site_and_a_later_server_has_it() {
    let (proxy, workspace) = (public().await, Workspace::new());
    let options = ["--upstream-proxy", &proxy.origin];
    let client = workspace.serve(&options).await;
    client
        .fails("invalid_arguments", "site_fetch", json!({"url": "/"}))
        .await;
    let added = client
        .result(
            "site_add",
            json!({"url": "http://seeds.invalid", "explore": false}),
        )
        .await;
    assert_eq!(
        (&added["site"], added.get("job")),
        (&json!("seeds"), None),
        "{added}"
    );
    assert_eq!(
        client.result("tool_draft", search()).await["verdict"],
        "proved"
    );

    let later = workspace.serve(&options).await;
    let call = json!({"tool": "search_seeds", "arguments": {"word": "bean"}});
    assert_eq!(
        later.call("site_call", call).await["data"][0]["title"],
        "Early bean"
    );
    let registry: Value = serde_json::from_str(&workspace.read("home/sites.json")).unwrap();
    let entry = &registry["sites"]["seeds"];
    assert_eq!((entry.get("session"), &entry["local"]), (None, &json!([])));
}

#[tokio::test]
async fn a_local_site_takes_one_command_of_the_persons() {
    let (server, workspace) = (Server::start(nursery::answer).await, Workspace::new());
    let client = workspace.serve(&[]).await;
    let add = json!({"url": server.origin, "explore": false});
    // One that the person registered for another server stays out of this one's reach.
    workspace
        .run(&[&server.origin, "--no-explore", "--id", "mine"])
        .await
        .succeeded();
    let error = client.fails("refused", "site_add", add.clone()).await;
    assert_eq!(server.targets(), Vec::<String>::new());
    let command = error["suggestion"]
        .as_str()
        .unwrap()
        .split_once("run: wma ")
        .unwrap()
        .1;
    let words = shlex::split(command).unwrap();
    workspace
        .run(&words.iter().map(String::as_str).collect::<Vec<_>>())
        .await
        .succeeded();
    assert_eq!(client.result("site_add", add).await["site"], "mine");
    client.call("site_fetch", json!({"url": "/seeds"})).await;
}

#[tokio::test]
async fn a_job_adds_drafts_beside_the_agents_own_and_lists_none_of_the_sites_text() {
    let rig = Rig::start().await;
    let before = rig.client.tools().await;
    let job = rig
        .ask("site_add", json!({"goal": "read a seed's page"}))
        .await;
    assert_eq!(job["job"]["state"], "running", "{job}");
    rig.client
        .fails("rate_limited", "site_add", json!({"goal": "more"}))
        .await;
    rig.draft("proved", search()).await;
    let tools = ended(&rig.client).await;
    assert_eq!(tools["job"]["state"], "done", "{tools}");

    assert_eq!(rig.tool("search_seeds")["proof"]["verdict"], "proved");
    let all = rig.spec()["tools"].as_array().unwrap().clone();
    let record = all
        .iter()
        .find(|tool| tool["request"]["path"] == "/seeds/{{id}}")
        .unwrap();
    let seed = rig
        .call(record["name"].as_str().unwrap(), json!({"id": 143}))
        .await;
    assert_eq!(seed["data"]["title"], "Striped bean");
    assert_eq!(rig.client.tools().await, before);
    let seen = rig.ask("site_requests", json!({"find": "/growers"})).await;
    assert_contains(&seen, "GET /growers/*");
}

#[tokio::test]
async fn a_job_can_be_cancelled() {
    let rig = Rig::start().await;
    rig.ask("site_add", json!({"site": "seeds"})).await;
    rig.ask("site_add", json!({"cancel": true})).await;
    assert_eq!(ended(&rig.client).await["job"]["state"], "cancelled");
    assert!(rig.server.targets().len() < 10);
}

#[tokio::test]
async fn a_further_goal_merges_into_the_same_spec() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let own = rig.tool("search_seeds");
    let refresh = [
        "refresh",
        "seeds",
        "--goal",
        "read a seed's page",
        "--max-pages",
        "8",
    ];
    rig.workspace.run(&refresh).await.succeeded();
    assert_eq!(
        rig.tool("search_seeds")["request"]["query"]["term"],
        own["request"]["query"]["term"]
    );
    rig.call("search_seeds", json!({"word": "leek"})).await;
    let all = rig.spec()["tools"].as_array().unwrap().clone();
    let record = all
        .iter()
        .find(|tool| tool["request"]["path"] == "/seeds/{{id}}")
        .unwrap();
    rig.call(record["name"].as_str().unwrap(), json!({"id": 143}))
        .await;
}
