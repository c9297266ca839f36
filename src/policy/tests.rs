use super::*;

fn url(path: &str) -> Url {
    Url::parse("http://site.test").unwrap().join(path).unwrap()
}

fn judged(method: &str, path: &str, body: &str, cause: Cause) -> Judgement {
    let (url, body) = (&url(path), Some(body).filter(|body| !body.is_empty()));
    judge(&Attempt { method, url, body }, cause)
}

#[test]
fn requests_are_judged_by_method_cause_and_wording() {
    use Cause::*;
    use Judgement::*;
    let says = Write("its path or body says that it writes");
    let acts = Write("its URL names an action");
    let plain = Read("its method only reads");
    let (clicked, no_sign) = (Write(CLICKED), Write(NO_SIGN));
    let named = Read("its name is that of a read");
    let table = [
        ("GET", "/items?q=delete", "", Other, plain),
        ("GET", "/blog/how-to-delete-a-file", "", Load, plain),
        ("GET", "/tmpl/publish.ejs?0.42", "", Load, plain),
        ("GET", "/user/log-out", "", Load, acts),
        ("GET", "/items/3/delete/", "", Load, acts),
        ("GET", "/delete_item.php?id=3", "", Load, acts),
        ("GET", "/index.php?do=logout", "", Load, acts),
        ("GET", "/list?delete=4", "", Load, acts),
        ("GET", "/cart/add?id=4", "", Load, acts),
        ("GET", "/?add-to-cart=4", "", Load, acts),
        ("GET", "/buy?id=4", "", Form, acts),
        (
            "POST",
            "/search",
            "q=wmasample01",
            Load,
            Write("it carries what wma typed into a form"),
        ),
        ("PUT", "/search", "", Search, Write("its method writes")),
        ("DELETE", "/items/3", "", Load, Write("its method writes")),
        ("POST", "/api/feed", "{}", Load, Unproved),
        ("POST", "/api/feed", "{}", Other, clicked),
        ("POST", "/api/feed", "{}", Unknown, no_sign),
        ("POST", "/api/feed", "{}", Filter, no_sign),
        ("POST", "/api/feed", r#"{"limit":20}"#, Filter, Unproved),
        ("POST", "/api/filter", r#"{"query":"a"}"#, Filter, no_sign),
        ("POST", "/api/filter", r#"{"page":2}"#, Filter, named),
        ("POST", "/api/messages/7/read", "{}", Load, Unproved),
        ("POST", "/api/shopping-list", "{}", Unknown, no_sign),
        ("POST", "/api/search", r#"{"name":"a"}"#, Click, clicked),
        ("POST", "/api/runs/search", "{}", Load, named),
        ("POST", "/rpc", r#"{"method":"torrent-get"}"#, Load, named),
        ("POST", "/search", "action=merken", Load, Unproved),
        (
            "POST",
            "/rpc",
            r#"[{"method":"a.get"},{"method":"a.lu"}]"#,
            Load,
            Unproved,
        ),
        (
            "POST",
            "/jmap",
            r#"{"calls":[["Email/get",{},"0"]]}"#,
            Load,
            named,
        ),
        (
            "POST",
            "/jmap",
            r#"{"calls":[["Email/get",{},"0"],["Email/set",{},"1"]]}"#,
            Load,
            says,
        ),
        (
            "POST",
            "/kw",
            r#"{"method":"call","params":{"method":"write"}}"#,
            Load,
            says,
        ),
        ("POST", "/trpc/note.list,note.archive", "{}", Load, says),
        (
            "POST",
            "/RPC2",
            "<methodCall><methodName>getAll</methodName></methodCall>",
            Load,
            named,
        ),
        (
            SOCKET,
            "/ws",
            r#"{"type":"subscribe","to":"runs"}"#,
            Load,
            named,
        ),
        (
            SOCKET,
            "/ws",
            r#"{"type":"subscribe","to":"runs"}"#,
            Click,
            clicked,
        ),
        (
            SOCKET,
            "/ws",
            r#"{"type":"gelesen","id":7}"#,
            Load,
            Unproved,
        ),
        (
            SOCKET,
            "/ws",
            r#"42["watch_operation",{"op":"x"}]"#,
            Load,
            says,
        ),
        (
            SOCKET,
            "/ws",
            r#"{"payload":{"query":"mutation { a }"}}"#,
            Load,
            Write("a GraphQL mutation"),
        ),
        (
            SOCKET,
            "/ws",
            "3",
            Form,
            Read("it only keeps a socket open"),
        ),
        ("POST", "/api/getComment", "{}", Unknown, named),
        ("POST", "/1/indexes/x/queries", "{}", Unknown, named),
        ("POST", "/api/findOrCreate", "{}", Load, says),
        ("POST", "/api/items/update", "{}", Load, says),
        ("POST", "/rpc", r#"[{"method":"item.save"}]"#, Search, says),
        ("POST", "/items/3", "_method=PATCH", Load, says),
        ("POST", "/wiki", "text=a&do%5Bsave%5D=1", Search, says),
        ("POST", "/session", "user=a&password=b", Load, says),
        (
            "POST",
            "/search",
            "q=a",
            Form,
            Write("sent by a form that is not a search"),
        ),
    ];
    for (method, path, body, cause, expected) in table {
        assert_eq!(
            judged(method, path, body, cause),
            expected,
            "{method} {path} {body}"
        );
    }
}

#[test]
fn graphql_is_judged_by_its_operations() {
    let query = Judgement::Read("a GraphQL query");
    let mutation = Judgement::Write("a GraphQL mutation");
    let hashed = |name: &str| {
        format!(
            r#"{{"operationName":"{name}","extensions":{{"persistedQuery":{{"sha256Hash":"ab"}}}}}}"#
        )
    };
    let table = [
        (
            r#"{"query":"query DeleteDialog { item { id } }"}"#.to_owned(),
            query,
        ),
        (
            r#"{"query":"{ items(q: \"mutation\") { id } }"}"#.to_owned(),
            query,
        ),
        (
            r##"{"query":"# query\nmutation { drop }"}"##.to_owned(),
            mutation,
        ),
        (
            r#"{"query":"query A { a } mutation B { b }","operationName":"A"}"#.to_owned(),
            mutation,
        ),
        (
            r#"[{"query":"{ a }"},{"query":"mutation { b }"}]"#.to_owned(),
            mutation,
        ),
        ("mutation { drop }".to_owned(), mutation),
        (hashed("ItemsQuery"), query),
        (hashed("AddItem"), mutation),
    ];
    for (body, expected) in table {
        assert_eq!(
            judged("POST", "/graphql", &body, Cause::Other),
            expected,
            "{body}"
        );
    }
    let by_get = "/graphql?query=mutation%7Bdrop%7D";
    assert_eq!(judged("GET", by_get, "", Cause::Load), mutation);
}

#[test]
fn links_and_buttons_that_act_are_recognized() {
    for (path, label) in [
        ("/x", "Sign out"),
        ("/x", "Mark all as read"),
        ("/x", "Eintrag löschen"),
        ("/x", "ログアウト"),
        ("/x?id=3&_wpnonce=9f8e7d6c5b", "Tidy"),
        ("/#/items/3/delete", ""),
    ] {
        assert!(risky_link(&url(path), label).is_some(), "{path} {label}");
    }
    for (path, label) in [
        ("/issues?state=closed", "Closed"),
        ("/issues/3", "Remove the old kiln from the second workshop"),
        ("/archive/2020", "Archive"),
    ] {
        assert_eq!(risky_link(&url(path), label), None, "{path} {label}");
    }
    for label in ["Save", "Launch run", "Add to basket"] {
        assert!(risky_control(label).is_some(), "{label}");
    }
    for label in ["Filter", "Add filter", "Next", "Toggle navigation", "Runs"] {
        assert_eq!(risky_control(label), None, "{label}");
    }
}

fn post<'a>(url: &'a Url, body: &'a str) -> Attempt<'a> {
    let (method, body) = ("POST", Some(body));
    Attempt { method, url, body }
}

#[test]
fn a_known_read_vouches_only_for_what_asks_no_more() {
    let (mut memory, api) = (Memory::default(), url("/api"));
    memory.learn_read(&post(&api, r#"{"was":"liste","ordner":3,"page":1}"#));
    for (body, cause, reads) in [
        (r#"{"was":"liste","ordner":9,"page":2}"#, Cause::Click, true),
        (r#"{"was":"liste","q":"kiln"}"#, Cause::Click, true),
        (r#"{"was":"leeren","ordner":3}"#, Cause::Click, false),
        (r#"{"was":"liste","titel":"kiln"}"#, Cause::Search, false),
        (r#"{"was":"liste","ordner":4}"#, Cause::Form, false),
    ] {
        assert_eq!(
            memory.judge(&post(&api, body), cause).reads(),
            reads,
            "{body}"
        );
    }
}

#[test]
fn a_request_that_created_something_is_never_sent_again() {
    let (mut memory, [first, second]) = (Memory::default(), ["/a/7/get", "/a/8/get"].map(url));
    assert!(memory.judge(&post(&first, "{}"), Cause::Load).reads());
    assert_eq!(memory.answered(&post(&first, "{}"), 200, None), None);
    assert_eq!(
        memory.answered(&post(&first, "{}"), 201, None),
        Some(afterwards::CREATED)
    );
    assert!(!memory.judge(&post(&second, "{}"), Cause::Load).reads());
}

#[test]
fn a_waiting_request_is_needed_only_by_a_page_that_lacks_its_data() {
    let shown = |path: &str, text: &str, waits, has_gap| need::Shown {
        url: url(path),
        text: text.to_owned(),
        rows: Vec::new(),
        waits,
        has_gap,
    };
    let api = url("/api");
    let needed = |bodies: &[&'static str], now: &need::Shown, before: Option<&need::Shown>| {
        let waiting: Vec<_> = bodies
            .iter()
            .map(|body| (post(&api, body), Cause::Load))
            .collect();
        need::needed(&waiting, now, before, &Memory::default())
    };
    let (about, other) = (r#"{"id":71}"#, r#"{"nr":71}"#);
    let record = shown(
        "/mail/71",
        "Kiln repair mira@example.org The kiln is cold.",
        false,
        true,
    );
    let shell = shown("/mail/71", "Lädt…", false, true);
    assert_eq!(needed(&[about], &record, None), None);
    assert_eq!(needed(&[about], &shell, None), Some(0));
    assert_eq!(needed(&[about, other], &shell, None), None);
    assert_eq!(needed(&[about, r#"{"limit":20}"#], &shell, None), Some(1));
    let old_route = need::Shown {
        url: url("/mail"),
        ..record.clone()
    };
    assert_eq!(needed(&[about], &record, Some(&old_route)), Some(0));
    let intro = "Orders. These are the orders of the last thirty days.";
    assert_eq!(
        needed(&["{}"], &shown("/orders", intro, true, false), None),
        Some(0)
    );
    assert_eq!(
        needed(&["{}"], &shown("/orders", intro, false, false), None),
        None
    );
}

#[test]
fn a_list_read_again_shows_what_became_of_a_row() {
    use lists::Difference::*;
    let table = |token: &str, second: &str| {
        let row =
            |id, title| format!("<tr><td><a href=/t/{id}>{title}</a><td>offen<td>3<td>{token}");
        format!(
            "<table>{}{second}{}{}</table>",
            row(1, "Ofen"),
            row(3, "Glasur"),
            row(4, "Ton")
        )
    };
    let row = |class, state, views, token| {
        format!("<tr class={class}><td><a href=/t/2>Scheibe</a><td>{state}<td>{views}<td>{token}")
    };
    let before = table("abc", &row("neu", "offen", 3, "abc"));
    for (second, expected) in [
        (row("neu", "offen", 4, "xyz"), None),
        (row("alt", "offen", 3, "xyz"), Some(Marked)),
        (row("neu", "fertig", 3, "xyz"), Some(Changed)),
        (String::new(), Some(Gone)),
    ] {
        let after = table("xyz", &second);
        assert_eq!(
            lists::difference(&before, &after, Some("Scheibe")),
            expected,
            "{second}"
        );
    }
    let one_address = before.replace("/t/", "/t#");
    let one_address = one_address.replace(char::is_numeric, "");
    assert_eq!(
        lists::difference(&one_address, &one_address, Some("Ofen")),
        None
    );
    let json = |read| {
        format!(r#"{{"a":[{{"id":1,"t":"Ofen","r":{read}}},{{"id":2,"t":"Ton","r":false}}]}}"#)
    };
    assert_eq!(
        lists::difference(&json(false), &json(true), Some("Ofen")),
        Some(Marked)
    );
    assert_eq!(
        lists::difference(&json(false), &json(true), Some("Ton")),
        None
    );
}

#[test]
fn a_redirect_back_to_the_list_is_told_from_a_spelling() {
    for (asked, landing, expected) in [
        ("/tasks/7/fertig", "/tasks/", true),
        ("/tasks?fertig=7", "/tasks", true),
        ("/alle-gelesen", "/tasks?ok=1", true),
        ("/", "/tasks", false),
        ("/tasks?page=1", "/tasks/", false),
        ("/tasks/7", "/tasks/7-kiln", false),
    ] {
        let found = afterwards::is_sent_back(
            &Attempt {
                method: "GET",
                url: &url(asked),
                body: None,
            },
            &url(landing),
            &url("/tasks"),
        );
        assert_eq!(found, expected, "{asked}");
    }
}

proptest::proptest! {
    #![proptest_config(proptest::test_runner::Config {
        rng_seed: proptest::test_runner::RngSeed::Fixed(13),
        failure_persistence: None,
        ..Default::default()
    })]

    /// Whatever a body says, a click's POST to an unknown route does not pass for a read.
    #[test]
    fn no_wording_gets_a_click_past(
        path in "(/(search|list|get|query|read|[a-z]{1,5})){1,3}",
        body in r#"[\[\]{}":,=&<>/ a-z0-9é-]{0,40}"#,
    ) {
        let url = url(&path);
        let judgement = Memory::default().judge(&post(&url, &body), Cause::Click);
        proptest::prop_assert!(!judgement.reads() || graphql::only_reads(&url, Some(&body)));
    }
}

#[test]
fn an_answer_that_is_a_receipt_or_a_new_record_each_time_shows_a_write() {
    let (mut memory, mark) = (Memory::default(), url("/ajax?was=gelesen&nr=71"));
    let (method, body) = ("GET", None);
    let get = Attempt {
        method,
        url: &mark,
        body,
    };
    assert_eq!(
        memory.answered(&get, 200, Some(r#"{"starred":true}"#)),
        None
    );
    assert!(memory.answered(&get, 200, Some(r#"{"ok":true}"#)).is_some());
    assert!(!memory.judge(&get, Cause::Load).reads());

    let api = url("/api/quotes");
    let mut answered = |answer| memory.answered(&post(&api, "{}"), 200, Some(answer));
    assert_eq!(
        [r#"{"id":7}"#, r#"{"id":7}"#].map(&mut answered),
        [None, None]
    );
    assert_eq!(answered(r#"{"id":8}"#), Some(afterwards::NEW_EACH_TIME));
}
