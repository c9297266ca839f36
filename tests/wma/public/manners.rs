//! robots.txt, consent, walls and hosts, on small sites.

use super::{Captured, Thing, missing, news, titles};
use crate::support::{Reply, Request, Web, assert_contains};

#[tokio::test]
async fn what_robots_txt_closes_is_named_and_read_from_the_permitted_page() {
    let forbids: fn() -> Reply = || Reply::new("text/plain", "User-agent: *\nDisallow: /");
    let fails: fn() -> Reply = || missing().status(500);
    let check = async |robots, said| {
        let web = news::start(robots, "User-agent: *\nDisallow: /api/").await;
        let site = Captured::at(&web, "https://news.wire.invalid", &["--max-pages", "4"]).await;
        assert_contains(&site.report["failed"], said);
        assert_contains(
            &site.report["failed"],
            "robots.txt of https://news.wire.invalid disallows /api/",
        );
        let wanted = Thing::matching(news::COUNT, "jade quilt");
        let found = site
            .call(site.proved("search_"), &["query=jade quilt"])
            .await;
        assert_eq!(
            titles(&found),
            Vec::from_iter(wanted.iter().map(|thing| &thing.title))
        );
        let story = site.open(site.proved("get_"), &found["data"][1]).await;
        assert_contains(story, &wanted[1].prose());
        let is_closed = |host: &str, r: &Request| {
            r.path().starts_with("/api/") || host.ends_with("finder") && r.path() != "/robots.txt"
        };
        assert!(
            web.requests()
                .iter()
                .all(|(host, r)| !is_closed(host, r) || r.header("sec-fetch-mode") == "cors")
        );
    };
    tokio::join!(
        check(
            forbids,
            "robots.txt of https://x7-dsn.finder.invalid disallows /1/"
        ),
        check(
            fails,
            "robots.txt of https://x7-dsn.finder.invalid answers with status 500"
        ),
    );
}

/// A list on `www`, whose rows lead to the host beside it.
fn paper(host: &str, request: &Request) -> Reply {
    let all = Thing::all(12);
    let row = |one: &Thing| {
        format!(
            "<article><h2><a href=https://read.paper.invalid/story/{}>{}</a></h2><p>Filed under {}</p></article>",
            one.id, one.title, one.kind
        )
    };
    match all
        .iter()
        .find(|one| request.path() == format!("/story/{}", one.id))
    {
        Some(one) if host == "read.paper" => Reply::html(format!(
            "<title>{0}</title><main><h1>{0}</h1><p>{1}</p></main>",
            one.title,
            one.prose()
        )),
        None if request.path() == "/" => Reply::html(format!(
            "<title>The Paper</title><main><h1>Stories</h1>{}</main><footer><a href=https://jobs.paper.invalid/>Work here</a></footer>",
            String::from_iter(all.iter().map(row))
        )),
        _ => missing(),
    }
}

async fn behind_consent(buttons: &'static str) -> Web {
    Web::start(&["paper"], move |host, request| match host {
        _ if request.path() == "/robots.txt" => missing(),
        "consent.paper" if request.method == "POST" => Reply::redirect(&request.query("continue").unwrap())
            .header("set-cookie", &format!("{}; Domain=paper.invalid; Path=/; Secure", request.body)),
        "consent.paper" => Reply::html(format!(
            "<title>Before you continue</title><div><h1>Before you continue</h1><p>We use cookies and data to deliver our services.</p><form method=post>{buttons}</form></div>"
        )),
        _ if request.header("cookie").contains("choice=") => paper(host, request),
        _ => Reply::redirect(&format!("https://consent.paper.invalid/m?continue=https://{host}.invalid{}", request.target)),
    })
    .await
}

#[tokio::test]
async fn consent_is_declined_and_the_site_is_read_on_all_of_its_hosts() {
    let web = behind_consent("<button name=choice value=all>Accept all</button><button name=choice value=none>Reject all</button>").await;
    let site = Captured::at(&web, "https://www.paper.invalid", &[]).await;
    assert_eq!(site.report["entry"], "https://www.paper.invalid/");
    let (all, listed) = (Thing::all(12), site.call(site.proved("list_"), &[]).await);
    assert_eq!(
        titles(&listed),
        Vec::from_iter(all.iter().map(|thing| &thing.title))
    );
    assert_contains(
        site.open(site.proved("get_"), &listed["data"][7]).await,
        &all[7].prose(),
    );
    assert_eq!(site.tools.len(), 2);
    let asked = web.requests();
    assert!(
        asked.iter().all(
            |(host, r)| host != "jobs.paper" && (r.method != "POST" || r.body == "choice=none")
        )
    );
}

#[tokio::test]
async fn a_wall_is_named_with_the_way_on() {
    let consent = behind_consent("<button name=choice value=all>Accept all</button>").await;
    let challenge = |code: &'static str| {
        Web::start(&["paper"], move |host, request| match request.path() {
            "/check.js" => super::script("document.cookie = 'proof=1'; location.reload()"),
            _ if request.header("cookie").contains("proof=") => paper(host, request),
            "/" => Reply::html(format!("<title>Hetkinen</title><p>Odota hetki.</p>{code}")),
            _ => missing(),
        })
    };
    let inline =
        challenge("<script>document.cookie = 'proof=' + 6 * 7; location.reload()</script>").await;
    let loaded = challenge("<script src=/check.js></script>").await;
    for (web, said, way) in [
        (&consent, "asks for consent", "wma login"),
        (&inline, "a bot check", "its owner"),
        (&loaded, "a bot check", "its owner"),
    ] {
        let run = web.run(&["https://www.paper.invalid", "--json"], "").await;
        let error = &run.exited(1).json()["error"];
        assert_eq!(error["code"], "blocked", "{error}");
        assert_contains(&error["message"], said);
        assert_contains(&error["suggestion"], way);
        assert!(
            web.requests()
                .iter()
                .all(|(_, request)| request.method == "GET")
        );
    }
}
