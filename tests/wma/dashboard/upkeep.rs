//! What the page does to a site as a whole.

use serde_json::{Value, json};

use super::browser::Tab;
use super::club::{Club, PASSWORD};
use super::{Ui, library, saved};
use crate::support::{Workspace, assert_contains};

/// Its stages share one site, since each capture takes seconds.
#[tokio::test]
async fn a_site_is_explored_logged_in_to_checked_repaired_and_explored_further() {
    let (club, workspace) = (Club::start().await, Workspace::new());
    let ui = Ui::start(&workspace).await;
    let mut tab = ui.open("#/add").await;
    explore_with_live_progress(&mut tab, &club).await;
    log_in_where_it_is_offered(&mut tab, &ui).await;
    explore_again_and_switch_on_what_is_new(&mut tab).await;
    assert_contains(call(&workspace, "list_loans").await, "Tide Tables");

    club.rebuild();
    tab.click("#tool-0").await;
    tab.click("#describe").await;
    tab.write("The club's books.").await;
    tab.click("dialog .primary").await;
    tab.sees("#save", "Save 1 edit").await;
    tab.click("#check").await;
    tab.sees("#jobs .bad", "1 drifted, 1 healthy").await;
    tab.sees(".title", "drifted").await;
    close_a_gap_and_accept_the_repair(&mut tab).await;
    assert_contains(call(&workspace, "list_books").await, "River Atlas");
    assert_contains(call(&workspace, "list_authors").await, "Noor Vale");
    assert_contains(workspace.read("club.wma.json"), "The club's books.");

    tab.click("#logout").await;
    tab.click("dialog .danger").await;
    tab.lacks("#logout").await;
    tab.click("#refresh").await;
    tab.sees("#jobs .bad", "cannot be checked").await;
    let refusal = tab.text("#jobs .bad").await;
    assert!(
        refusal.contains("Log in…") && !refusal.contains("wma "),
        "{refusal}"
    );
    let requests = club.server.requests();
    let writes = requests.iter().filter(|request| request.method != "GET");
    assert_eq!(Vec::from_iter(writes.map(|r| r.path())), ["/login"]);
    assert_eq!(tab.errors, [""; 0]);
}

async fn explore_with_live_progress(tab: &mut Tab, club: &Club) {
    tab.fill("#url", &club.server.origin).await;
    tab.fill("#goal", "books and authors").await;
    tab.fill("#id", "club").await;
    tab.eval(
        "new MutationObserver(() => {
           window.live ||= /\\d\\/60 pages/.test(document.querySelector('.log')?.innerText);
         }).observe(document.body, {childList: true, subtree: true})",
    )
    .await;
    tab.press("Enter").await;
    let said = "Compiled 1 tool, with 1 on. A login would open more: /loans";
    tab.sees("#jobs .warn", said).await;
    assert_eq!(tab.eval("window.live").await, true);
    tab.click("#jobs a.button").await;
    tab.sees("#result", "Kiln Notes").await;
    tab.click("#try").await;
    tab.sees("#result", "4 rows").await;
}

async fn log_in_where_it_is_offered(tab: &mut Tab, ui: &Ui) {
    tab.sees(".banner", "A login would open more").await;
    tab.click("#offered-login").await;
    tab.click("#login-password").await;
    tab.fill("#login-username", "ada").await;
    tab.fill("#login-secret", PASSWORD).await;
    tab.press("Enter").await;
    tab.sees("#jobs .good", "It is used by club.").await;
    tab.sees(".site-head", "session saved").await;
    tab.lacks("#offered-login").await;
    let jobs = ui.ask("GET /api/jobs", Value::Null).await.to_string();
    assert!(!jobs.contains(PASSWORD) && !tab.requests.concat().contains(PASSWORD));
}

async fn explore_again_and_switch_on_what_is_new(tab: &mut Tab) {
    tab.click("#jobs .primary").await;
    tab.sees("#jobs .findings", "list_loans").await;
    tab.sees(".tools", "list_loans").await;
    tab.click("#jobs .findings a").await;
    tab.sees(".title", "list_loans").await;
    tab.click("#switch").await;
    tab.sees("#save", "Save 1 edit").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
}

async fn close_a_gap_and_accept_the_repair(tab: &mut Tab) {
    tab.click("#gaps").await;
    tab.sees("dialog li", "No tool is about \"Authors").await;
    tab.click("dialog li button").await;
    assert_eq!(tab.text("#further-goal").await, "Authors");
    tab.click("dialog[open] .primary").await;
    tab.sees("#jobs .findings", "list_authors").await;
    // The edit is still unsaved, and the file has gained a tool.
    tab.sees(".banner .bad", "changed on disk").await;
    tab.sees("#repair ins", "/api/v2/books").await;
    tab.click("#reload").await;
    tab.sees(".banner", "1 draft, 1 repair").await;
    tab.click("#accept").await;
    tab.sees("#save", "Save 2 edits").await;
    tab.click("#next-waiting").await;
    tab.sees("#draft .diff", "/api/authors").await;
    tab.click("#switch-on").await;
    tab.sees("#save", "Save 3 edits").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    tab.click("#gaps").await;
    tab.sees("dialog", "No gap is known").await;
    tab.sees("dialog .unused", "a login page").await;
    tab.press("Escape").await;
    tab.closed().await;
}

async fn call(workspace: &Workspace, tool: &str) -> String {
    let run = workspace.run(&["call", "club", tool]).await;
    run.succeeded().stdout
}

#[tokio::test]
async fn a_site_is_removed_only_after_asking_and_it_or_a_deleted_tool_is_restored() {
    let (_server, workspace) = library().await;
    let (ui, whole) = (Ui::start(&workspace).await, saved(&workspace));
    let mut tab = ui.open("#/site/site/save").await;
    tab.click("#delete").await;
    tab.click("dialog .danger").await;
    tab.sees("#save", "Save 1 edit").await;
    tab.click("#save").await;
    tab.sees("#save", "Saved").await;
    let pruned = saved(&workspace);

    tab.click("#switch").await;
    tab.sees("#save", "Save 1 edit").await;
    tab.click("#remove").await;
    tab.sees("dialog", "1 unsaved edit will be lost").await;
    tab.press("Enter").await;
    tab.closed().await;
    assert_eq!(saved(&workspace), pruned);
    tab.click("#remove").await;
    tab.click("dialog .danger").await;
    tab.sees("#removed", "before it was removed").await;
    assert!(!workspace.path("site.json").exists());
    assert_eq!(workspace.run(&["list", "--json"]).await.json(), json!([]));

    tab.click("#restore-site").await;
    tab.click("#site-site").await;
    assert_eq!(saved(&workspace), pruned);
    tab.click("#backups").await;
    tab.sees("dialog", "before a tool was deleted").await;
    tab.click("#backup-1").await;
    tab.sees(".tools", "save").await;
    assert_eq!(saved(&workspace), whole);

    workspace.write("site.json", "{ broken");
    tab.sees(".banner .bad", "site.json").await;
    tab.click(".brand").await;
    tab.click("#backups-site").await;
    tab.click("#backup-1").await;
    tab.sees("#site-site", "1 of 2 tools on").await;
    let call = ["call", "site", "list_items", "q=kiln"];
    workspace.run(&call).await.succeeded();
    assert_eq!(tab.errors, [""; 0]);
}
