use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

/// What is known of a write of the title "Kiln" and the cause "overheated", besides its answer.
#[derive(Default, Clone, Copy)]
struct Known<'a> {
    form_page: Option<&'a str>,
    led_to: Option<&'a str>,
    second_look: Option<&'a str>,
}

const PLAIN: Known<'static> = Known {
    form_page: None,
    led_to: None,
    second_look: None,
};
const LED: Known<'static> = Known {
    led_to: Some("/all"),
    ..PLAIN
};
const ROWS: &str = "<ul><li>A note on glazes<li>A note on clay and ash<li>A note on salt</ul>";

/// The code and message of a failure, or `accepted` and the record.
fn verdict(status: u16, body: &str, known: Known<'_>) -> String {
    let kind = match body.chars().next() {
        Some('<') => "text/html",
        Some('{' | '[') => "application/json",
        _ => "text/plain",
    };
    let headers = &[(http::header::CONTENT_TYPE, kind.parse().unwrap())]
        .into_iter()
        .collect();
    let url: Url = "https://site.test/notes".parse().unwrap();
    let notes = |page: Option<&str>| {
        let notes = page.map(|page| Notes::of(&dom::parse(page).unwrap()));
        notes.unwrap_or_default()
    };
    let sent = Sent {
        url: &url,
        fields: &["title"],
        values: &["Kiln".to_owned(), "overheated".to_owned()],
        was_redirected: known.led_to.is_some(),
        earlier: &notes(known.form_page),
        later: &notes(known.second_look),
    };
    let response = Response {
        url: &url.join(known.led_to.unwrap_or_default()).unwrap(),
        status,
        headers,
        body: body.as_bytes(),
    };
    match read(&response, body, &sent) {
        Ok(record) => format!("accepted {}", serde_json::Value::Object(record)),
        Err(failure) => format!("{:?} {}", failure.code, failure.message),
    }
}

/// Each line is an answer, then ` => `, the outcome, and words that it must hold.
#[track_caller]
fn check(status: u16, known: Known<'_>, table: &str) {
    for line in table.lines() {
        let (body, expected) = line.rsplit_once("=> ").unwrap();
        let (kind, said) = expected.split_once(' ').unwrap_or((expected, ""));
        let verdict = verdict(status, body.trim(), known);
        let is_right = verdict.starts_with(kind) && verdict.contains(said);
        assert!(is_right, "{line}\n{verdict}");
    }
}

fn form(title: &str, beside: &str) -> String {
    format!(
        "<main class=w-overflow-x-hidden><form method=post action=/notes><div><label>Titel \
         <b class=text-danger>*</b></label><small>Noch 80 Zeichen</small><input name=title \
         value='{title}'>{beside}</div><button>OK</button></form></main>"
    )
}

#[test]
fn json_refuses_only_with_an_error_of_its_own_and_no_sign_of_effect() {
    check(
        200,
        PLAIN,
        r#"{"id": 3, "status": "failed"} => accepted
        {"id": 7, "errors": []} => accepted "answer":{"id":7}
        {"title": "Kiln", "error": "overheated"} => accepted
        {"data": {"incident": {"id": 2, "error": "overheated"}}} => accepted
        {"status": "fail"} => Rejected
        false => Rejected
        {"error": "Zu kurz."} => Rejected Zu kurz.
        {"success": false, "id": 4, "title": "Kiln"} => Rejected
        {"errors": [{"id": "e1", "message": "Taken.", "value": "Kiln"}]} => Rejected Taken.
        {"jsonrpc": "2.0", "id": 1, "error": {"message": "No."}} => Rejected No.
        {"data": {"add": {"userErrors": [{"message": "No."}]}}} => Rejected No.
        [{"data": {"add": {"__typename": "LimitError"}}}] => Rejected LimitError
        {"error": "Not logged in"} => LoginRequired
        {"error": "overheated"} => OutcomeUnknown
        {"id": 3, "error": "The last run was unauthorized."} => OutcomeUnknown last run
        {"key": "k1", "title": "Kiln", "error": "No mail was sent."} => OutcomeUnknown No mail
        {"data": {"add": {"id": 1}}, "errors": ["Slow."]} => OutcomeUnknown Slow.
        [{"done": true}, {"error": "Too long."}] => OutcomeUnknown Too long.
        {"id": => OutcomeUnknown cut off"#,
    );
}

#[test]
fn a_201_or_a_redirect_is_never_called_a_refusal_for_what_its_body_says() {
    check(
        201,
        PLAIN,
        r#"{"id": 7, "error": "timeout"} => accepted timeout
        {"error": "overheated"} => accepted
        <p class=flash-error>No mail was sent. => accepted
        Error report 7 was filed => accepted
        {"success": false} => OutcomeUnknown
        {"error": "Not found"} => OutcomeUnknown"#,
    );
    check(
        200,
        LED,
        r#"{"status": "failed"} => OutcomeUnknown
        Error: no such view => OutcomeUnknown
        <title>Just a moment...</title> => OutcomeUnknown bot check
        <table><tr><td class=error>failed</table> => accepted
        <p class='flash error' hidden>Failed.</p><a class='btn-danger alert'>Delete</a> => accepted"#,
    );
}

#[test]
fn a_status_refuses_only_if_it_is_the_writes_own() {
    check(204, PLAIN, "=> accepted 204");
    check(200, PLAIN, "ERROR: no title => Rejected no title");
    check(
        400,
        PLAIN,
        r#"{"title": ["is blank"]} => Rejected is blank"#,
    );
    let short = form("x", "<ul class=errorlist><li>Too short.</ul>");
    check(
        422,
        PLAIN,
        &format!("{short} => Rejected title: Too short."),
    );
    check(404, PLAIN, "=> NotFound 404");
    check(429, PLAIN, "=> RateLimited");
    for (status, known) in [(408, PLAIN), (502, PLAIN), (404, LED), (429, LED)] {
        check(status, known, &format!("=> OutcomeUnknown {status}"));
    }
    let login = "<h1>Log in</h1><input type=password>";
    check(500, PLAIN, &format!("{login} => OutcomeUnknown"));
}

#[test]
fn a_form_that_comes_back_refuses_by_what_is_new_beside_a_field() {
    let blank = format!(
        "<p class='alert error'>2 notes are late.</p>{}",
        form("", "")
    );
    let known = Known {
        form_page: Some(&blank),
        ..PLAIN
    };
    let flash = |kind| format!("<div class=messages><ul><li class={kind}>Schon da.</ul></div>");
    let (ours, late) = (
        form("Kiln", ""),
        "<p class='alert error'>3 notes are late.</p>",
    );
    let table = [
        form("Kiln", "<p class=f3>既に存在します</p>") + "=> Rejected title: 既に存在します",
        form("", "<p class=error>Zu kurz.</p>") + "=> Rejected title: Zu kurz.",
        format!(
            "<title>Error: Add</title>{}{ours} => Rejected Schon da.",
            flash("error")
        ),
        format!(
            "{}{}{ROWS} => Rejected Schon da.",
            flash("error"),
            form("", "")
        ),
        format!("{}{ours} => accepted Schon da.", flash("success")),
        format!("{late}{} => accepted", form("", "")),
        form("", "<p>Danke!</p>") + "=> accepted",
        format!("{late}{ours} => OutcomeUnknown filled form again"),
        format!("<p role=alert>Gespeichert.</p>{ours} => OutcomeUnknown Gespeichert."),
        form("Kiln", "<p>Vorschau: Kiln</p>") + "=> OutcomeUnknown",
        form("Kiln", "<p class=valid-feedback>Gut.</p>") + "=> OutcomeUnknown",
        ours.replace("Noch 80", "Nur noch 76") + "=> OutcomeUnknown",
        format!(
            "{}{}<p>overheated => OutcomeUnknown",
            flash("error"),
            form("", "")
        ),
        format!(
            "<table><tr><td class=error>late</table>{} => OutcomeUnknown",
            form("", "")
        ),
        "<h1>Internal error</h1> => OutcomeUnknown Internal error".to_owned(),
    ];
    check(200, known, &table.join("\n"));
    let led_back = Known {
        led_to: Some("/notes/new"),
        ..known
    };
    let table = [
        form("Kiln", "<p class=invalid-feedback>Vergeben.</p>") + "=> Rejected Vergeben.",
        form("Kiln", "<p>Zuletzt heute geändert</p>") + "=> accepted",
    ];
    check(200, led_back, &table.join("\n"));
    check(200, PLAIN, &format!("{late}{ours}{ROWS} => OutcomeUnknown"));
}

#[test]
fn a_banner_on_another_page_refuses_only_if_it_is_gone_at_a_second_look() {
    let banner = "<p class='alert alert-danger'>Name is taken.</p>";
    let page = format!("{banner}{ROWS}");
    let with_record = format!("{page}<p>overheated");
    for (body, led_to, second_look, expected) in [
        (&*page, Some("/all"), Some(ROWS), "Rejected Name is taken."),
        (&*page, Some("/all"), Some(&*page), "accepted"),
        (&*page, Some("/all"), None, "OutcomeUnknown Name is taken."),
        (&*page, Some("/all?e=1"), Some(&*page), "OutcomeUnknown"),
        (banner, Some("/sorry"), Some(banner), "OutcomeUnknown"),
        (&*with_record, Some("/all"), Some(ROWS), "OutcomeUnknown"),
        (&*page, None, None, "OutcomeUnknown"),
        (banner, None, None, "Rejected"),
    ] {
        let known = Known {
            form_page: Some("<form></form>"),
            led_to,
            second_look,
        };
        check(200, known, &format!("{body} => {expected}"));
    }
}

#[test]
fn a_login_page_turns_a_write_away_unless_it_may_have_come_after_it() {
    for (form_page, led_to, expected) in [
        (None, "/login", "LoginRequired"),
        (Some("<form>"), "/login?next=/notes", "LoginRequired"),
        (Some("<form>"), "/login", "OutcomeUnknown login page"),
        (None, "/login?next=/notes/7", "OutcomeUnknown"),
    ] {
        let known = Known {
            form_page,
            led_to: Some(led_to),
            second_look: None,
        };
        let table = format!("<h1>Log in</h1><input type=password> => {expected}");
        check(200, known, &table);
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 60, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn what_a_page_said_before_the_write_never_refuses_it(
        page in "(<(div|p|label|span)( class=(error|'alert danger'|flash|hidden))?>|</div>|\
            <input name=(title|b) value=Kiln>|[a-z窯]{2,5} ){0,14}",
    ) {
        let page = format!("<form method=post>{page}</form>");
        let verdict = verdict(200, &page, Known { form_page: Some(&page), ..PLAIN });
        prop_assert!(!verdict.starts_with("Rejected"), "{}", verdict);
    }
}
