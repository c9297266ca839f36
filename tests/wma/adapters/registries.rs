use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::json;

use super::*;

fn missing() -> Reply {
    Reply::json(json!({"error": "Not found"})).status(404)
}

/// An npm registry below `/npm`, with 25 scoped packages and one that has no scope.
fn npm(request: &Request) -> Reply {
    let mut names: Vec<String> = (1..=25).map(|n| format!("@clay/burner{n}")).collect();
    names.push("spinner".to_owned());
    let path = request.path().strip_prefix("/npm/").unwrap_or_default();
    if path == "-/v1/search" {
        let text = request.query("text").unwrap_or_default();
        if !(2..=64).contains(&text.len()) {
            let error = "The 'text' parameter must be between 2 and 64 characters";
            return Reply::json(json!({"error": error, "code": "ERR_TEXT_LENGTH"})).status(400);
        }
        names.retain(|name| name.contains(&text));
        let page = names.iter().skip(number(request, "from", 0));
        let page = page.take(number(request, "size", 20)).map(|name| {
            let maintainers = json!([{"username": "ada", "email": "ada@example.org"}]);
            json!({"package": {"name": name, "version": "2.0.0", "maintainers": maintainers}})
        });
        return Reply::json(json!({"objects": page.collect::<Value>(), "total": names.len()}));
    }
    let (name, version) = path.split_once('/').unwrap_or((path, ""));
    let name = name.replace("%2F", "/");
    let manifest = |version: &str| {
        json!({
            "name": name, "version": version, "dependencies": {"glaze": format!("^{version}")},
            "maintainers": [{"name": "ada", "email": "ada@example.org"}], "_npmUser": "ada",
        })
    };
    Reply::json(match version {
        _ if !names.contains(&name) => return missing(),
        "" => json!({
            "name": name, "dist-tags": {"latest": "2.0.0"}, "readme": format!("# {name}"),
            "versions": {"1.0.0": manifest("1.0.0"), "2.0.0": manifest("2.0.0")},
        }),
        "latest" => manifest("2.0.0"),
        "1.0.0" | "2.0.0" => manifest(version),
        _ => return Reply::json(json!(format!("version not found: {version}"))).status(404),
    })
}

fn pypi(request: &Request) -> Reply {
    let parts: Vec<&str> = request.path().split('/').skip(1).collect();
    let (name, version) = match parts[..] {
        ["simple", ""] => return Reply::html("<a href='/simple/wood-kiln/'>wood-kiln</a>"),
        ["pypi", "Wood_Kiln", "json"] => {
            return missing()
                .status(301)
                .header("location", "/pypi/wood-kiln/json");
        }
        ["pypi", name @ ("wood-kiln" | "pip"), "json"] => (name, "2.0"),
        ["pypi", name @ "wood-kiln", "1.0", "json"] => (name, "1.0"),
        _ => return missing(),
    };
    Reply::json(json!({
        "info": {
            "name": name, "version": version, "description": "# Long", "license": null,
            "requires_dist": ["clay>=1"], "downloads": {"last_day": -1},
        },
        "last_serial": 5, "releases": {"1.0": []}, "urls": [], "vulnerabilities": [{"id": "V-1"}],
    }))
}

#[tokio::test]
async fn an_npm_registry_is_known_by_its_answers_and_searched_and_read() {
    let server = Server::start(npm).await;
    let (workspace, report) = add(&[&format!("{}/npm", server.origin)]).await;
    assert_eq!(each(&report["tools"], "documentation"), ["npm"; 4]);
    assert_eq!(each(&report["tools"], "proof"), ["proved"; 4]);

    let first = call(&workspace, &["search_packages", "query=burner"]).await;
    assert_eq!(
        first["data"][0],
        json!({"name": "@clay/burner1", "version": "2.0.0"})
    );
    let cursor = format!("cursor={}", first["next_cursor"].as_str().unwrap());
    let second = call(&workspace, &["search_packages", &cursor]).await;
    assert_eq!(each(&second["data"], "name")[0], "@clay/burner21");
    assert_eq!(second["next_cursor"], Value::Null);
    let none = call(&workspace, &["search_packages", "query=zither"]).await;
    assert_eq!(none, json!({"status": "ok", "data": []}));
    let short = call(&workspace, &["search_packages", "query=z"]).await;
    assert_contains(&short["error"]["message"], "between 2 and 64");

    let name = "name=@clay/burner7";
    let old = call(&workspace, &["get_package", name, "version=1.0.0"]).await;
    let expected =
        json!({"name": "@clay/burner7", "version": "1.0.0", "dependencies": {"glaze": "^1.0.0"}});
    assert_eq!(old["data"], expected);
    let all = call(&workspace, &["get_package", name, "fields=*"]).await;
    assert_eq!(all["data"]["maintainers"], json!(["ada"]));
    assert_eq!(
        server.targets().pop().unwrap(),
        "/npm/@clay%2Fburner7/latest"
    );
    let readme = call(&workspace, &["get_package_readme", name]).await;
    assert_eq!(readme["data"]["readme"], "# @clay/burner7");
    let versions = call(&workspace, &["list_package_versions", name]).await;
    assert_eq!(
        versions["data"],
        json!([{"version": "2.0.0"}, {"version": "1.0.0"}])
    );
    for (words, code) in [
        (
            ["get_package", "name=zither", "version=latest"],
            "not_found",
        ),
        (["get_package", name, "version=9.0.0"], "not_found"),
        (
            ["get_package", "name=../admin", "version=latest"],
            "invalid_arguments",
        ),
    ] {
        assert_eq!(call(&workspace, &words).await["error"]["code"], code);
    }
}

#[tokio::test]
async fn an_adapters_tools_are_checked_as_any_others_and_outlive_a_refresh() {
    let is_deaf = Arc::new(AtomicBool::new(false));
    let deaf = is_deaf.clone();
    let server = Server::start(move |request| {
        let mut request = request.clone();
        if deaf.load(Ordering::SeqCst) {
            request.target = request.target.replace("text=", "text=er&was=");
        }
        npm(&request)
    })
    .await;
    let (workspace, _) = add(&[&format!("{}/npm/", server.origin)]).await;
    assert_eq!(check(&workspace).await, ["ok"; 4]);
    is_deaf.store(true, Ordering::SeqCst);
    assert_eq!(check(&workspace).await, ["drifted", "ok", "ok", "ok"]);

    // There is no browser here, so a refresh that tried to capture would fail.
    let spec = workspace.read("site.wma.json");
    for (deaf, first) in [(true, "drifted"), (false, "ok")] {
        is_deaf.store(deaf, Ordering::SeqCst);
        let refresh = run(&workspace, &["refresh", "site", "--accept", "--json"], &[]).await;
        let report = refresh.exited(deaf.into()).json();
        assert_eq!(each(&report["tools"], "status"), [first, "ok", "ok", "ok"]);
        assert_eq!(workspace.read("site.wma.json"), spec);
    }
}

#[tokio::test]
async fn a_python_index_gives_exact_lookup_and_a_search_is_never_a_name() {
    let robots = "User-agent: *\nDisallow: /pypi/*/json\nDisallow: /search*\n";
    let (open, guarded) = (
        Server::start(pypi).await,
        Server::with_robots(robots, pypi).await,
    );
    for (server, path, example) in [
        (&open, "/", "pip"),
        (&open, "/simple/", "wood-kiln"),
        (&open, "/project/wood-kiln/", "wood-kiln"),
        (&guarded, "/search/?q=wood-kiln", "pip"),
    ] {
        let (workspace, report) = add(&[&format!("{}{path}", server.origin)]).await;
        assert_eq!(each(&report["tools"], "name"), ["get_package"]);
        let name = &report["tools"][0]["input_schema"]["properties"]["name"];
        assert_eq!(name["examples"][0], example, "{path}");
        let expected = json!({
            "name": "wood-kiln", "version": "2.0", "requires": ["clay>=1"], "vulnerabilities": ["V-1"],
        });
        let found = call(&workspace, &["get_package", "name=Wood_Kiln"]).await;
        assert_eq!(found["data"], expected);
    }
    let (workspace, _) = add(&[&guarded.origin, "--adapter", "pypi"]).await;
    let old = [
        "get_package",
        "name=wood-kiln",
        "version=1.0",
        "fields=version,readme",
    ];
    let old = call(&workspace, &old).await;
    assert_eq!(old["data"], json!({"version": "1.0", "readme": "# Long"}));
    let unknown = call(&workspace, &["get_package", "name=zither"]).await;
    assert_eq!(unknown["error"]["code"], "not_found");

    // The word `documentation` in a spec opens no other route.
    let moved = workspace
        .read("site.wma.json")
        .replace("/pypi/{{name}}", "/search/{{name}}");
    workspace.write("site.wma.json", moved);
    let refused = call(&workspace, &["get_package", "name=pip"]).await;
    assert_contains(&refused["error"]["message"], "robots.txt");
}

#[tokio::test]
async fn npms_website_takes_its_base_from_an_option_or_the_clients_setting() {
    let server = Server::start(npm).await;
    let (base, page) = (
        format!("{}/npm/", server.origin),
        "www.npmjs.com/package/@clay/burner9",
    );
    let (_, report) = add(&[page, "--api-base", &base]).await;
    let name = &report["tools"][1]["input_schema"]["properties"]["name"];
    assert_eq!(name["examples"][0], "@clay/burner9");

    let workspace = Workspace::new();
    let unset = run(&workspace, &[page], &[]).await.exited(2);
    assert_contains(unset.stderr, "--api-base");
    let (asked, setting) = (server.targets().len(), [("npm_config_registry", &*base)]);
    let closed = run(&workspace, &[page], &setting).await.exited(1);
    assert_contains(closed.stderr, &format!("--allow-local {}", server.origin));
    assert_eq!(server.targets().len(), asked);
    let opened = [page, "--allow-local", &server.origin, "--json"];
    let report = run(&workspace, &opened, &setting).await.succeeded().json();
    assert_eq!(report["entry"], base);
}

#[cfg(unix)]
#[tokio::test]
async fn without_a_url_the_client_is_asked_and_its_password_is_left_behind() {
    use std::os::unix::fs::PermissionsExt;

    let (registry, index) = (Server::start(npm).await, Server::start(pypi).await);
    let private = index.origin.replace("//", "//ada:hunter22@");
    let workspace = Workspace::new();
    std::fs::create_dir(workspace.path("bin")).unwrap();
    for (adapter, client, server, setting) in [
        (
            "npm",
            "bin/npm",
            &registry,
            format!("{}/npm/", registry.origin),
        ),
        (
            "pypi",
            "bin/pip",
            &index,
            format!("global.index-url='{private}/simple'"),
        ),
    ] {
        workspace.write(client, format!("#!/bin/sh\necho \"{setting}\"\n"));
        std::fs::set_permissions(workspace.path(client), PermissionsExt::from_mode(0o755)).unwrap();
        let arguments = ["--adapter", adapter, "--allow-local", &server.origin];
        let added = run(&workspace, &arguments, &[]).await.succeeded();
        assert_contains(&added.stdout, "), proved");
        let spec = workspace.read(&format!("{adapter}.wma.json"));
        assert!(!(spec + &added.stdout + &added.stderr).contains("hunter22"));
    }
}

#[tokio::test]
async fn a_registry_is_left_to_the_browser_when_the_user_says_so() {
    let (server, workspace) = (Server::start(npm).await, Workspace::new());
    let base = format!("{}/npm/", server.origin);
    let explored = run(&workspace, &[&base, "--adapter", "none", "--json"], &[]).await;
    assert_eq!(explored.json()["error"]["code"], "browser_failed");
    run(&workspace, &[&base, "--interactive"], &[])
        .await
        .exited(1);
    assert_eq!(server.targets(), [""; 0]);
    run(
        &workspace,
        &[&base, "--interactive", "--adapter", "npm"],
        &[],
    )
    .await
    .exited(2);
    let elsewhere = [&*base, "--api-base", &server.origin];
    assert_contains(
        run(&workspace, &elsewhere, &[]).await.exited(2).stderr,
        "--adapter",
    );
}

#[tokio::test]
async fn a_site_that_shows_no_sign_of_packages_is_asked_for_nothing_but_its_url() {
    for (path, page, asked) in [
        ("/shop", "Kilns", &["/shop"][..]),
        ("/shop?key=once", "Kilns", &[]),
        ("/logout", "Packages", &[]),
        (
            "/",
            "Holiday packages",
            &["/", "/pypi/pip/json", "/-/v1/search?text=wma&size=1"],
        ),
    ] {
        let server = Server::start(move |_| Reply::html(page)).await;
        let url = format!("{}{path}", server.origin);
        run(&Workspace::new(), &[&url], &[]).await.exited(1);
        assert_eq!(server.targets(), asked);
    }
}

#[tokio::test]
async fn an_index_without_the_examples_keeps_its_tool_and_raises_no_alarm() {
    let server = Server::start(|_| missing()).await;
    let (workspace, report) = add(&[&server.origin, "--adapter", "pypi"]).await;
    assert_eq!(each(&report["tools"], "proof"), ["observed"]);
    assert_eq!(check(&workspace).await, ["skipped"]);
}
