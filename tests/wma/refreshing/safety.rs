//! What a refresh must never do to a spec.

use super::shop::Quirk;
use super::*;

fn move_api(shop: &mut Shop) {
    shop.api = "/api/v2/stock".into();
}

#[tokio::test]
async fn a_refresh_that_cannot_finish_leaves_the_spec_as_it_was() {
    let site = Compiled::new(Kind::Rest).await;
    let before = site.workspace.read(SPEC);
    let fails_with = async |code: &str| {
        let run = site.refresh(&["--accept", "--json"]).await.exited(1);
        assert_eq!(run.json()["error"]["code"], code, "{run:?}");
        assert_eq!(site.workspace.read(SPEC), before);
        assert!(!site.workspace.path("home/repairs/shop.json").exists());
    };

    site.start_over(|shop| shop.quirks.push(Quirk::BotCheck));
    let asked = site.server.requests().len();
    fails_with("blocked").await;
    assert_eq!(
        site.server.requests().len(),
        asked + 1,
        "no repair is tried"
    );
    site.start_over(|shop| shop.quirks.push(Quirk::Login));
    fails_with("login_required").await;
    site.start_over(|shop| shop.quirks.push(Quirk::Closed));
    fails_with("site_error").await;

    // The wall goes up while the steps are being redone, or while the new requests are proved.
    let moments: [fn(&Request) -> bool; 2] = [
        |request| request.path() == "/items",
        |request| request.path().contains("/v2/") && !request.headers.contains_key("referer"),
    ];
    for is_time in moments {
        site.start_over(move_api);
        *site.hook.lock().unwrap() = Box::new(move |request, shop| {
            shop.quirks
                .extend(is_time(request).then_some(Quirk::BotCheck));
        });
        fails_with("blocked").await;
    }

    site.start_over(move_api);
    let (path, edited) = (
        site.workspace.path(SPEC),
        before.replace("\"find\"", "\"seek\""),
    );
    let text = edited.clone();
    *site.hook.lock().unwrap() = Box::new(move |_, _| std::fs::write(&path, &text).unwrap());
    let run = site.refresh(&["--accept", "--json"]).await.exited(1);
    assert_eq!(run.json()["error"]["code"], "changed_on_disk");
    assert_eq!(site.workspace.read(SPEC), edited);

    #[cfg(unix)]
    {
        use rustix::process::{Pid, Signal, kill_process};
        site.start_over(move_api);
        let mut command = site
            .workspace
            .contained(&["refresh", "shop", "--accept", "--json"]);
        let child = command.spawn().unwrap();
        let mut pid = Pid::from_raw(child.id().unwrap() as i32);
        *site.hook.lock().unwrap() = Box::new(move |request, _| {
            if let Some(pid) = pid.take_if(|_| request.path().contains("/v2/")) {
                kill_process(pid, Signal::INT).unwrap();
            }
        });
        let run = Run::from(child.wait_with_output().await.unwrap()).exited(1);
        assert_eq!(run.json()["error"]["code"], "interrupted");
        assert_eq!(site.workspace.read(SPEC), before);
        eventually("the browser is gone", || {
            site.workspace.browser_traces() == (0, 0)
        })
        .await;
    }
}

#[tokio::test]
async fn a_repair_adds_no_origin_and_sends_no_write() {
    let site = Compiled::new(Kind::Rest).await;
    let before = site.spec();
    let shop = site.shop.clone();
    let other = Server::start(move |request| shop.lock().unwrap().answer(request)).await;
    site.start_over(|shop| shop.api = format!("{}/api/v2/stock", other.origin));
    let flags = ["--accept", "--json", "--allow-local", &other.origin];
    let report = site.refresh(&flags).await.exited(1).json();
    let refusal = format!("it would add the origin {}", other.origin);
    assert_contains(&tool(&report, "find")["reason"], &refusal);
    let after = site.spec();
    assert_eq!(tool(&after, "find"), tool(&before, "find"));
    let tools = after["tools"].as_array().unwrap().iter();
    let elsewhere: Vec<&Value> = tools
        .filter(|t| t["request"]["origin"] == other.origin)
        .collect();
    assert_eq!(
        elsewhere.iter().map(|t| &t["enabled"]).collect::<Vec<_>>(),
        [false, false]
    );

    site.start_over(|shop| {
        shop.api = "/api/items/delete".into();
        shop.quirks.push(Quirk::Posts);
    });
    let asked = site.server.requests().len();
    site.refresh(&["--accept"]).await.exited(1);
    assert!(
        site.server.requests()[asked..]
            .iter()
            .all(|r| r.method == "GET")
    );
    assert_eq!(tool(&site.spec(), "find"), tool(&before, "find"));
}
