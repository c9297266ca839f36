//! A refresh keeps away from what was ever excluded, and tells of a write in its proof.

use crate::compiler::stock::*;
use crate::compiler::tour::*;
use crate::support::*;

#[tokio::test]
async fn excluded_addresses_outlast_the_recording() {
    let server = Server::start(|r| match r.path() {
        "/" => {
            let links = "<a href=/attic>Attic</a> <a href=/cellar>Cellar</a>";
            page(
                "Items",
                &format!("<nav>{links}</nav>{}", cards_to(&stock(), |_| "/".into())),
            )
        }
        _ => page("Room", "<p>Dust."),
    })
    .await;
    let site = Site::explore(server, &["--exclude", "/attic", "--max-pages", "3"]).await;
    std::fs::remove_dir_all(site.workspace.path("home/captures")).unwrap();
    let before = site.server.requests().len();
    for more in [&["--exclude", "/cellar"][..], &[]] {
        let command = [&["refresh", "site", "--max-pages", "3"], more].concat();
        site.workspace.run(&command).await.succeeded();
    }
    let targets = site.server.targets();
    assert!(!targets.contains(&"/attic".into()), "{targets:?}");
    assert!(
        !targets[before..].contains(&"/cellar".into()),
        "{targets:?}"
    );
}

#[tokio::test]
async fn a_201_in_the_proof_of_a_refresh_is_warned_of() {
    let tour = Tour::of(|r| match r.path().strip_prefix("/items/").and_then(by_id) {
        // A browser gets the page, and the proof is told that it made something.
        Some(item) if r.headers.contains_key("upgrade-insecure-requests") => item.page(),
        Some(item) => item.page().status(201),
        None => page("Items", &cards(&stock())),
    });
    let site = tour.await.open("/").compile().await;
    let run = site
        .workspace
        .run(&["refresh", "site", "--max-pages", "4"])
        .await;
    assert_contains(run.stderr, "/items/{{id}} may have changed the site");
}
