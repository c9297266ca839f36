use super::*;

/// The first has a small id, and the others ids past 2^53.
fn wallet(n: u64) -> String {
    let id = if n == 0 {
        700_001
    } else {
        (1 << 53) + n * 2 + 1
    };
    let name = TREES[n as usize];
    format!(
        r#"{{"id":{id},"name":"{name} fund","units":5550000000000000000000{n},"rate":{n}.000000000000000123456,
        "date":202506301{n},"created_at":171234567{n}250}}"#
    )
}

#[tokio::test]
async fn digits_are_kept_and_a_field_has_one_type_in_rows_and_records() {
    let tour = Tour::of(|r| match last_segment(r) {
        "wallets" => raw_json(format!(
            "[{}]",
            Vec::from_iter((0..6).map(wallet)).join(",")
        )),
        id => raw_json(
            (0..6)
                .map(wallet)
                .find(|one| one.contains(id))
                .unwrap_or("{}".into()),
        ),
    })
    .await;
    let site = tour
        .gets("/api/wallets")
        .gets("/api/wallets/700001")
        .compile()
        .await;
    let rows = site.data("list_wallets", json!({"fields": ["*"]})).await;
    let expected = json!({
        "id": "9007199254740995", "name": "Birch fund", "units": "55500000000000000000001",
        "rate": "1.000000000000000123456", "date": 2025063011_u64, "created_at": "2024-04-05T19:34:31.25Z",
    });
    assert_eq!(rows[1], expected);
    assert_eq!(rows[0]["id"], "700001");
    for row in [&rows[0], &rows[1]] {
        assert_eq!(
            opened(&site, "get_wallet", row["id"].clone()).await["id"],
            row["id"]
        );
    }
}

#[tokio::test]
async fn an_id_that_a_double_would_change_is_text_and_is_taken_back_as_a_number() {
    let server = Server::start(|r| match &*r.body {
        "" => raw_json(r#"[{"id":5,"parts":[1,9007199254740993]},{"id":18446744073709551615}]"#),
        sent => raw_json(sent),
    })
    .await;
    let get = json!({
        "name": "get_item", "params": {"id": {"type": "integer", "required": true}},
        "request": {"method": "POST", "path": "/search", "body": {"json": {"id": "{{id}}"}}},
        "result": {"shape": "record"},
    });
    let client = serve(&server, [json!({}), get]).await;
    let rows = &client.call("list_items", json!({})).await["data"];
    let big = "18446744073709551615";
    assert_eq!(
        *rows,
        json!([{"id": "5", "parts": ["1", "9007199254740993"]}, {"id": big}])
    );
    for (row, sent) in [(&rows[0], "5"), (&rows[1], big)] {
        client.call("get_item", json!({"id": row["id"]})).await;
        assert_eq!(
            server.requests().pop().unwrap().body,
            format!("{{\"id\":{sent}}}")
        );
    }
}

#[tokio::test]
async fn a_code_of_digits_can_begin_with_a_zero() {
    let tour = Tour::of(|r| {
        let (code, town) = (last_segment(r), format!("Town {}", last_segment(r)));
        match r.path().split('/').nth(2).unwrap() {
            "districts" => Reply::json(json!({"code": code, "town": town, "area": 12})),
            _ => Reply::json(json!({"town": town, "mayor": "Ines", "area": 12})),
        }
    })
    .await;
    let tour = tour
        .gets("/api/districts/41001")
        .gets("/api/districts/41002");
    let tour = tour.gets("/api/towns/28013").gets("/api/towns/75116");
    let site = tour
        .gets("/api/wards/41001")
        .gets("/api/wards/41002")
        .compile()
        .await;
    for (path, kind) in [
        ("/api/districts", "string"),
        ("/api/towns", "string"),
        ("/api/wards", "integer"),
    ] {
        let tool = tool_at(&site, path, "record");
        assert_eq!(
            site.tool(tool)["params"][site.params(tool)[0]]["type"],
            kind,
            "{path}"
        );
        assert_eq!(opened(&site, tool, "08001").await["town"], "Town 08001");
        assert_eq!(opened(&site, tool, 46001).await["town"], "Town 46001");
    }
}
