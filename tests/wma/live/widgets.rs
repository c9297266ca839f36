//! Icons, and controls in documents with no doctype.

use super::{Engine, ref_of};
use crate::support::{Reply, Server, Workspace, assert_contains};

on_both_engines!(
    controls_in_a_frame_with_no_doctype_are_clicked,
    icons_are_shown_by_their_title_label_or_class,
);

async fn controls_in_a_frame_with_no_doctype_are_clicked(engine: Engine) {
    let site = Server::start(|request| match request.path() {
        "/old" => Reply::html(
            "<button onclick='this.after(document.compatMode)'>Fire</button>
            <p><label><input type=checkbox> Glazed</label>",
        ),
        _ => Reply::html("<!doctype html><h1>Kiln</h1><iframe src=/old></iframe>"),
    });
    let agent = engine.with(site.await, Workspace::new(), &[]).await;
    agent.open("/").await;
    assert_contains(agent.click("button \"Fire\"").await, "BackCompat");
    assert_contains(agent.click("checkbox \"Glazed\"").await, "checked");
}

async fn icons_are_shown_by_their_title_label_or_class(engine: Engine) {
    let agent = engine.start(&[]).await;
    let page = agent.open("/icons.html").await;
    for shown in [
        r#"class="rating three" 3x"glyph full" 2x"glyph""#,
        r#"icon "4 von 5""#,
        r#"icon "Verified""#,
        r#"icon "Locked""#,
        r#"1x"glyph tick""#,
        r#"radio "Two stars""#,
        r#""Fired twice""#,
    ] {
        assert_contains(&page, shown);
    }
    assert!(!page.contains("ornament"), "{page}");
    let (before, _) = page.split_once("] hint=\"glyph vote-3\"").expect(&page);
    let (_, third) = before.rsplit_once('[').unwrap();
    assert_contains(agent.click(third).await, "Gave glyph vote-3");
    let two = ref_of(&page, "radio \"Two stars\"");
    assert_contains(agent.click(&two).await, "checked");
}
