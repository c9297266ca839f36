//! BiDi's events, as the DevTools events that the rest of `browser` listens for.

use serde_json::{Value, json};

use super::bridge::{Bridge, TabState, text};
use crate::browser::lock;

pub const EVENTS: [&str; 17] = [
    "browsingContext.contextCreated",
    "browsingContext.contextDestroyed",
    "browsingContext.downloadEnd",
    "browsingContext.downloadWillBegin",
    "browsingContext.fragmentNavigated",
    "browsingContext.historyUpdated",
    "browsingContext.navigationCommitted",
    "browsingContext.navigationStarted",
    "browsingContext.userPromptClosed",
    "browsingContext.userPromptOpened",
    "input.fileDialogOpened",
    "log.entryAdded",
    "network.authRequired",
    "network.beforeRequestSent",
    "network.fetchError",
    "network.responseCompleted",
    "network.responseStarted",
];

impl Bridge {
    pub fn hear(&self, method: &str, event: &Value) {
        let frame = text(event.get("context").unwrap_or(&event["source"]["context"]));
        match method {
            "browsingContext.contextCreated" => self.created(frame, event),
            "browsingContext.contextDestroyed" => self.destroyed(frame),
            "browsingContext.downloadWillBegin" => self.download_began(event),
            "browsingContext.downloadEnd" => self.download_ended(event),
            _ => {}
        }
        let tab = lock(&self.state).frames.get(frame).cloned();
        if let Some(tab) = &tab {
            for (method, event) in self.of_tab(method, tab, frame, event) {
                self.raise(Some(tab), method, event);
            }
        }
        match method {
            _ if event["isBlocked"] != true => {}
            // Its password prompt would hold the page, and nobody could answer.
            "network.authRequired" => {
                let request = &event["request"]["request"];
                self.send(
                    "network.continueWithAuth",
                    json!({"request": request, "action": "cancel"}),
                );
            }
            _ => self.paused(frame, event, tab.is_some()),
        }
    }

    fn created(&self, frame: &str, event: &Value) {
        let mut state = lock(&self.state);
        if let Some(parent) = event["parent"].as_str() {
            let tab = state.frames.get(parent).cloned();
            return state.frames.extend(tab.map(|tab| (frame.to_owned(), tab)));
        }
        if frame == state.spare {
            return;
        }
        state.frames.insert(frame.to_owned(), frame.to_owned());
        state.tabs.insert(frame.to_owned(), TabState::default());
        drop(state);
        let about = json!({"targetId": frame, "type": "page", "openerId": event["originalOpener"]});
        let attached = json!({"sessionId": frame, "targetInfo": about});
        self.raise(None, "Target.attachedToTarget", attached);
    }

    fn destroyed(&self, frame: &str) {
        let mut state = lock(&self.state);
        state.frames.retain(|id, tab| id != frame && tab != frame);
        let was_tab = state.tabs.remove(frame).is_some();
        drop(state);
        if was_tab {
            self.raise(
                None,
                "Target.detachedFromTarget",
                json!({"sessionId": frame}),
            );
        }
    }

    /// A request of no tab's is not announced, so that the proxy takes it for Firefox's own.
    fn paused(&self, frame: &str, event: &Value, is_a_tabs: bool) {
        let request = &event["request"];
        if !is_a_tabs {
            return self.send(
                "network.continueRequest",
                json!({"request": request["request"]}),
            );
        }
        let paused = json!({
            "requestId": request["request"],
            "request": {"url": request["url"]},
            "resourceType": resource_type(event),
            "frameId": frame,
        });
        self.raise(None, "Fetch.requestPaused", paused);
    }

    fn of_tab(&self, method: &str, tab: &str, frame: &str, event: &Value) -> Vec<(&str, Value)> {
        let (navigation, request) = (text(&event["navigation"]), &event["request"]);
        let began = |id: &str, loader: &str, kind: &str, url: &Value| {
            let began =
                json!({"requestId": id, "loaderId": loader, "type": kind, "request": {"url": url}});
            ("Network.requestWillBeSent", began)
        };
        let ended = |id: &str| ("Network.loadingFinished", json!({"requestId": id}));
        let (id, url, is_top) = (text(&request["request"]), text(&event["url"]), frame == tab);
        match method.rsplit('.').next().unwrap_or_default() {
            // A navigation counts as a request, since its page may come well after its answer.
            "navigationStarted" if is_top => {
                vec![began(navigation, navigation, "Document", &event["url"])]
            }
            "downloadWillBegin" => vec![ended(navigation)],
            "navigationCommitted" if is_top => {
                self.with_tab(tab, |tab| {
                    navigation.clone_into(&mut tab.loader);
                    tab.history.arrive(url);
                });
                let shown = json!({"frame": {"id": tab, "loaderId": navigation}});
                vec![ended(navigation), ("Page.frameNavigated", shown)]
            }
            "fragmentNavigated" | "historyUpdated" if is_top => {
                self.with_tab(tab, |tab| {
                    navigation.clone_into(&mut tab.jump);
                    // It may only have replaced its entry, which keeps the later ones.
                    tab.history.expect(0);
                    tab.history.arrive(url);
                });
                vec![
                    ended(navigation),
                    ("Page.navigatedWithinDocument", json!({"frameId": tab})),
                ]
            }
            "beforeRequestSent" => {
                let loader = match text(&request["destination"]) {
                    "worker" | "sharedworker" => None,
                    _ if is_top && !navigation.is_empty() => Some(navigation.to_owned()),
                    _ => self.with_tab(tab, |tab| tab.loader.clone()),
                };
                vec![began(
                    id,
                    &loader.unwrap_or_default(),
                    resource_type(event),
                    &request["url"],
                )]
            }
            "responseStarted" => vec![("Network.responseReceived", json!({"requestId": id}))],
            "responseCompleted" => vec![ended(id)],
            "fetchError" => vec![ended(id), ended(navigation)],
            "userPromptOpened" if event["type"] != "beforeunload" => {
                let dialog = json!({"type": event["type"], "message": event["message"], "defaultPrompt": event["defaultValue"]});
                vec![("Page.javascriptDialogOpening", dialog)]
            }
            "userPromptClosed" => vec![("Page.javascriptDialogClosed", json!({}))],
            "fileDialogOpened" => {
                let input = text(&event["element"]["sharedId"]);
                let number = lock(&self.state).names.of_node(frame, input);
                vec![("Page.fileChooserOpened", json!({"backendNodeId": number}))]
            }
            "entryAdded" => vec![logged(event)],
            _ => Vec::new(),
        }
    }
}

fn resource_type(event: &Value) -> &'static str {
    let request = &event["request"];
    match (
        text(&request["destination"]),
        text(&request["initiatorType"]),
    ) {
        ("document" | "iframe" | "frame", _) => "Document",
        ("script" | "worker" | "sharedworker", _) => "Script",
        ("style", _) => "Stylesheet",
        ("report", _) | ("", "" | "beacon" | "ping") => "Ping",
        ("", _) => "Fetch",
        _ => "Other",
    }
}

fn logged(entry: &Value) -> (&'static str, Value) {
    let Some(values) = entry["args"].as_array() else {
        let thrown = json!({"exceptionDetails": {"exception": {"value": entry["text"]}}});
        return ("Runtime.exceptionThrown", thrown);
    };
    let level = text(&entry["level"]).replace("warn", "warning");
    let values: Value = values.iter().map(remote_object).collect();
    (
        "Runtime.consoleAPICalled",
        json!({"type": level, "args": values}),
    )
}

/// A logged value, with the first level of its members.
fn remote_object(value: &Value) -> Value {
    let plain = |value: &Value| match &value["value"] {
        Value::Null | Value::Array(_) | Value::Object(_) => value["type"].clone(),
        plain => plain.clone(),
    };
    let member = |(index, member): (usize, &Value)| match member.as_array().map(Vec::as_slice) {
        Some([name, value]) => json!({"name": name, "value": plain(value)}),
        _ => json!({"name": index, "value": plain(member)}),
    };
    match value["value"].as_array() {
        Some(members) => {
            json!({"preview": {"properties": members.iter().enumerate().map(member).collect::<Value>()}})
        }
        None => json!({"value": plain(value)}),
    }
}
