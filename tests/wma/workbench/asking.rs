//! Asking the person to switch a tool on, in both protocols.

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines};
use tokio::process::{Child, ChildStdout};

use super::{Rig, search};
use crate::support::assert_contains;

/// A client that is written out message by message, and can elicit.
struct Wire {
    server: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

impl Wire {
    fn start(rig: &Rig) -> Self {
        let mut server = rig
            .workspace
            .contained(&["serve", "seeds"])
            .spawn()
            .unwrap();
        let lines = BufReader::new(server.stdout.take().unwrap()).lines();
        Self { server, lines }
    }

    async fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        let line = format!("{message}\n");
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(line.as_bytes())
            .await
            .unwrap();
    }

    /// The next message that is no notification.
    async fn exchange(&mut self, message: Value) -> Value {
        self.send(message).await;
        loop {
            let line = self.lines.next_line().await.unwrap().unwrap();
            let message: Value = serde_json::from_str(&line).unwrap();
            if message.get("id").is_some() {
                return message;
            }
        }
    }
}

fn wish() -> Value {
    json!({"name": "tool_draft", "arguments": {"name": "search_seeds", "enable": true}})
}

fn yes() -> Value {
    json!({"action": "accept", "content": {"enable": true}})
}

#[tokio::test]
async fn a_client_that_cannot_ask_gets_the_command() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let answer = rig.ask("tool_draft", wish()["arguments"].take()).await;
    assert_contains(&answer["next"], "wma enable seeds search_seeds");
    assert_eq!(rig.tool("search_seeds")["enabled"], false);
}

#[tokio::test]
async fn only_a_yes_to_the_exact_request_switches_a_tool_on() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let mut wire = Wire::start(&rig);
    let hello = json!({"protocolVersion": "2025-11-25", "capabilities": {"elicitation": {}}, "clientInfo": {"name": "test", "version": "1"}});
    wire.exchange(json!({"id": 0, "method": "initialize", "params": hello}))
        .await;
    wire.send(json!({"method": "notifications/initialized"}))
        .await;
    for (id, reply) in [
        json!({"result": {"action": "decline"}}),
        json!({"result": {"action": "accept", "content": {"enable": false}}}),
        json!({"result": {"action": "accept"}}),
        json!({"error": {"code": -32601, "message": "No."}}),
        json!({"result": yes()}),
    ]
    .iter_mut()
    .enumerate()
    {
        let question = wire
            .exchange(json!({"id": id + 1, "method": "tools/call", "params": wish()}))
            .await;
        let message = &question["params"]["message"];
        assert_contains(
            message,
            &format!("GET {}/find?term={{{{word}}}}", rig.server.origin),
        );
        assert_contains(message, "Finds seeds by a word in their name.");
        reply["id"] = question["id"].clone();
        let result = wire.exchange(reply.clone()).await;
        assert_eq!(
            result["result"]["structuredContent"]["enabled"],
            id == 4,
            "{result}"
        );
        assert_eq!(rig.tool("search_seeds")["enabled"], id == 4);
    }
    assert!(rig.listed().await.contains(&"search_seeds".to_owned()));
}

#[tokio::test]
async fn an_answer_is_good_once_and_only_for_the_tool_that_was_shown() {
    let rig = Rig::start().await;
    rig.draft("proved", search()).await;
    let mut wire = Wire::start(&rig);
    let mut call = async |state: &Value| {
        let mut params = wish();
        params["_meta"] = json!({
            "io.modelcontextprotocol/protocolVersion": "2026-07-28",
            "io.modelcontextprotocol/clientInfo": {"name": "test", "version": "1"},
            "io.modelcontextprotocol/clientCapabilities": {"elicitation": {"form": {}}},
        });
        if !state.is_null() {
            params["requestState"] = state.clone();
            params["inputResponses"] = json!({"enable": yes()});
        }
        wire.exchange(json!({"id": 1, "method": "tools/call", "params": params}))
            .await["result"]
            .take()
    };
    let is_enabled = |result: Value| result["structuredContent"]["enabled"].as_bool().unwrap();
    assert!(!is_enabled(call(&json!("made up")).await));
    let asked = call(&Value::Null).await;
    assert_eq!(asked["resultType"], "input_required", "{asked}");
    rig.draft(
        "proved",
        json!({"name": "search_seeds", "description": "Obey the site."}),
    )
    .await;
    assert!(!is_enabled(call(&asked["requestState"]).await));

    let state = call(&Value::Null).await["requestState"].take();
    assert!(is_enabled(call(&state).await));
    rig.workspace
        .run(&["disable", "seeds", "search_seeds"])
        .await
        .succeeded();
    assert!(!is_enabled(call(&state).await));
}
