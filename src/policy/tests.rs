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
    let no_sign = Write("a POST with no sign that it only reads");
    let named = Read("its path or body names a read");
    let table = [
        ("GET", "/items?q=delete", "", Other, plain),
        ("GET", "/blog/how-to-delete-a-file", "", Load, plain),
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
        (
            "POST",
            "/api/feed",
            "{}",
            Load,
            Read("a POST made by loading a page"),
        ),
        ("POST", "/api/feed", "{}", Other, no_sign),
        ("POST", "/api/feed", "{}", Unknown, no_sign),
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
