use super::*;

/// The result of a call of an adapter's tool.
async fn adapter(name: &str, server: &Server) -> impl AsyncFn(&[&str]) -> Value + use<> {
    let workspace = Workspace::new();
    let add = [&server.origin, "--adapter", name, "--id", "site"];
    workspace.run(&add).await.succeeded();
    async move |words: &[&str]| {
        workspace
            .run(&[&["call", "site"], words].concat())
            .await
            .json()
    }
}

#[tokio::test]
async fn a_huge_package_gives_its_readme_and_its_newest_version_first() {
    let server = Server::start(|r| match r.path() {
        "/oak" => {
            let bulk = "x".repeat(9 << 20);
            let version = |name| format!(r#""{name}":{{"version":"{name}","notes":"{bulk}"}}"#);
            let versions = [version("1.0.0"), version("1.1.0")].join(",");
            raw_json(format!(
                r#"{{"name":"oak","versions":{{{versions}}},"readme":"Acorns"}}"#
            ))
        }
        _ => Reply::json(json!({"error": "Not found"})).status(404),
    })
    .await;
    let call = adapter("npm", &server).await;
    assert_eq!(
        call(&["get_package_readme", "name=oak"]).await["data"]["readme"],
        "Acorns"
    );
    let versions = call(&["list_package_versions", "name=oak"]).await;
    assert_eq!(
        versions["data"],
        json!([{"version": "1.1.0"}, {"version": "1.0.0"}])
    );
}

#[tokio::test]
async fn too_many_requests_mean_a_pause_even_where_the_site_asks_for_none() {
    let server = Server::start(|_| raw_json("{}").status(429).header("retry-after", "0")).await;
    let client = serve(&server, [json!({})]).await;
    let error = client.fails("rate_limited", "list_items", json!({})).await;
    assert!(error["retry_after_ms"].as_u64().unwrap() >= 1000, "{error}");
}

#[tokio::test]
async fn a_whole_licence_is_returned_only_when_it_is_asked_for() {
    let text = format!(
        "The Orchard Licence\n\n{}",
        "You may pick the fruit. ".repeat(300)
    );
    let classifiers = ["Topic :: Trees", "License :: OSI Approved :: MIT License"];
    let answer = json!({"info": {"name": "oak", "license": text, "classifiers": classifiers}});
    let server = Server::start(move |_| Reply::json(answer.clone())).await;
    let call = adapter("pypi", &server).await;
    let expected = json!({"name": "oak", "license": "The Orchard Licence", "license_classifiers": ["MIT License"]});
    assert_eq!(call(&["get_package", "name=oak"]).await["data"], expected);
    let whole = call(&["get_package", "name=oak", "fields=license_text"]).await;
    assert_eq!(whole["data"]["license_text"], text);
}
