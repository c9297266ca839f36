//! Takes each DevTools command to the BiDi commands that do the same.
//!
//! A tab's BiDi context serves as its target, its session and its top frame.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide_types::{Command, Method, MethodId};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::downloads::Downloads;
use super::history::History;
use super::input::Mouse;
use super::news::EVENTS;
use super::scripts::Names;
use crate::browser::cdp::{Commands, Session};
use crate::browser::events::Events;
use crate::browser::{Error, lock};

pub struct Bridge {
    /// What the rest of `browser` talks to.
    pub devtools: Session,
    pub bidi: Session,
    events: Arc<Events>,
    pub state: Mutex<State>,
}

#[derive(Default)]
pub struct State {
    agent: Value,
    /// What has been set for all tabs at once, and need not be again.
    settings: HashSet<String>,
    /// The tab that Firefox starts with. It is left alone, and keeps the window open.
    pub spare: String,
    pub tabs: HashMap<String, TabState>,
    /// The tab of each frame.
    pub frames: HashMap<String, String>,
    pub names: Names,
    pub mouse: Mouse,
    pub downloads: Downloads,
}

#[derive(Default)]
pub struct TabState {
    pub history: History,
    /// The navigation that loaded its document.
    pub loader: String,
    /// The last navigation that only went to a fragment.
    pub jump: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Asked {
    id: u64,
    method: String,
    #[serde(default)]
    session_id: String,
    params: Value,
}

#[derive(Serialize)]
#[serde(transparent)]
struct Bidi {
    #[serde(skip)]
    method: &'static str,
    params: Value,
}

impl Bridge {
    /// Also returns the DevTools commands that will be asked, and the BiDi ones to be sent.
    pub fn new(events: Arc<Events>) -> (Arc<Self>, Commands, Commands) {
        let (devtools, asked) = Session::unconnected();
        let (bidi, outgoing) = Session::unconnected();
        devtools.mark_bridged();
        let bridge = Self {
            devtools,
            bidi,
            events,
            state: Mutex::default(),
        };
        (Arc::new(bridge), asked, outgoing)
    }

    /// Takes the one session that Firefox allows, so that nothing else can.
    pub async fn begin(&self) -> Result<(), Error> {
        let wanted = json!({"capabilities": {"alwaysMatch": {
            // It meets no certificate but the proxy's, and the proxy checks the site's.
            "acceptInsecureCerts": true,
            "unhandledPromptBehavior": {"default": "ignore", "beforeUnload": "accept", "file": "dismiss"},
        }}});
        let session = self.ask("session.new", wanted).await?;
        let tree = self.ask("browsingContext.getTree", json!({})).await?;
        {
            let mut state = lock(&self.state);
            state.agent = session["capabilities"]["userAgent"].clone();
            state.spare = text(&tree["contexts"][0]["context"]).to_owned();
        }
        let subscribed = self.ask("session.subscribe", json!({"events": EVENTS}));
        subscribed.await.map(drop)
    }

    /// Commands run side by side, except that a setting is in place before any later one begins.
    pub async fn serve(&self, mut asked: Commands) {
        let mut running = FuturesUnordered::new();
        loop {
            let command = tokio::select! {
                Some(()) = running.next() => continue,
                command = asked.recv() => command,
            };
            let Some(Ok(command)) = command.map(|text| serde_json::from_str::<Asked>(&text)) else {
                return;
            };
            match SETTINGS.contains(&command.method.as_str()) {
                true => self.answer(command).await,
                false => running.push(self.answer(command)),
            }
        }
    }

    pub async fn ask(&self, method: &'static str, params: Value) -> Result<Value, Error> {
        self.bidi.ask(Bidi { method, params }).await
    }

    pub fn send(&self, method: &'static str, params: Value) {
        self.bidi.send(Bidi { method, params });
    }

    /// Raises a DevTools event of a tab, or of the browser.
    pub fn raise(&self, tab: Option<&str>, method: &str, event: Value) {
        let session = tab.map_or_else(|| self.devtools.clone(), |id| self.devtools.child(id));
        self.events.handle(&session, method, event);
    }

    async fn answer(&self, asked: Asked) {
        let outcome = self.translate(&asked.method, &asked.session_id, &asked.params);
        self.devtools.reply(asked.id, outcome.await);
    }

    async fn translate(&self, method: &str, tab: &str, asked: &Value) -> Result<Value, Error> {
        let (method, params) = match method {
            "Browser.getVersion" => {
                self.ask("session.status", json!({})).await?;
                return Ok(json!({"userAgent": lock(&self.state).agent}));
            }
            "Target.createTarget" => {
                let made = self.ask("browsingContext.create", json!({"type": "tab"}));
                return Ok(json!({"targetId": made.await?["context"]}));
            }
            "Page.navigate" => return self.navigate(tab, &asked["url"]).await,
            "Page.reload" => return self.reload(tab).await,
            "Page.getNavigationHistory" => return Ok(self.history(tab).await),
            "Page.navigateToHistoryEntry" => return self.traverse(tab, &asked["entryId"]).await,
            "Page.stopLoading" => return self.call(tab, "() => stop()", json!([])).await,
            "Page.createIsolatedWorld" => return self.world(asked).await,
            "Page.addScriptToEvaluateOnNewDocument" => return self.preload(asked).await,
            "Runtime.evaluate" => return self.evaluate(tab, asked).await,
            "Runtime.callFunctionOn" => return self.call_function(asked).await,
            "DOM.describeNode" => return self.describe(asked).await,
            "DOM.resolveNode" => return self.resolve(asked),
            "DOM.setFileInputFiles" => return self.set_files(asked).await,
            "Input.dispatchMouseEvent" => return self.mouse(tab, asked).await,
            "Input.dispatchKeyEvent" => return self.key(tab, asked).await,
            "Input.insertText" => return self.insert(tab, text(&asked["text"])).await,
            "Browser.setDownloadBehavior" => return self.allow_downloads(asked).await,
            "Emulation.setUserAgentOverride" => {
                let agent = json!({"userAgent": asked["userAgent"], "userContexts": ["default"]});
                return self.set_once("emulation.setUserAgentOverride", agent).await;
            }
            "Page.resetNavigationHistory" => {
                self.with_tab(tab, |tab| tab.history = History::default());
                return Ok(Value::Null);
            }
            method if NEEDLESS.contains(&method) => return Ok(Value::Null),
            method => equivalent(method, tab, asked)
                .ok_or_else(|| Error::Command(format!("Firefox has nothing like {method}")))?,
        };
        self.ask(method, params).await
    }

    pub async fn set_once(&self, method: &'static str, params: Value) -> Result<Value, Error> {
        let is_new = lock(&self.state).settings.insert(params.to_string());
        match is_new {
            true => self.ask(method, params).await,
            false => Ok(Value::Null),
        }
    }

    pub fn with_tab<T>(&self, tab: &str, read: impl FnOnce(&mut TabState) -> T) -> Option<T> {
        lock(&self.state).tabs.get_mut(tab).map(read)
    }

    async fn navigate(&self, tab: &str, url: &Value) -> Result<Value, Error> {
        let going = json!({"context": tab, "url": url, "wait": "none"});
        match self.ask("browsingContext.navigate", going).await {
            Ok(gone) if self.with_tab(tab, |tab| gone["navigation"] == tab.jump) == Some(true) => {
                Ok(json!({}))
            }
            Ok(gone) => Ok(json!({"loaderId": gone["navigation"]})),
            Err(Error::Command(why)) if why.contains("ABORTED") => {
                Ok(json!({"errorText": "net::ERR_ABORTED"}))
            }
            Err(Error::Command(why)) => Ok(json!({"errorText": why.trim_start_matches("Error: ")})),
            Err(error) => Err(error),
        }
    }

    /// What became of the request is the proxy's to say.
    async fn reload(&self, tab: &str) -> Result<Value, Error> {
        self.with_tab(tab, |tab| tab.history.expect(0));
        let again = json!({"context": tab, "wait": "none"});
        match self.ask("browsingContext.reload", again).await {
            Err(Error::Command(_)) => Ok(Value::Null),
            outcome => outcome,
        }
    }

    async fn traverse(&self, tab: &str, steps: &Value) -> Result<Value, Error> {
        self.with_tab(tab, |tab| tab.history.expect(steps.as_i64().unwrap_or(0)));
        let going = json!({"context": tab, "delta": steps});
        self.ask("browsingContext.traverseHistory", going).await
    }

    /// A page that shows a dialog, or hangs, is told of as it last was.
    async fn history(&self, tab: &str) -> Value {
        let asking = self.call(
            tab,
            include_str!("../scripts/firefox/history.js"),
            json!([]),
        );
        let own = tokio::time::timeout(HISTORY_PATIENCE, asking).await;
        let own = own
            .ok()
            .and_then(|own| serde_json::from_value(own.ok()?).ok());
        self.with_tab(tab, |tab| tab.history.listing(own)).into()
    }
}

impl Method for Bidi {
    fn identifier(&self) -> MethodId {
        self.method.into()
    }
}

impl Command for Bidi {
    type Response = Value;
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The one BiDi command that does the same, and whose reply will do as it is.
fn equivalent(method: &str, tab: &str, asked: &Value) -> Option<(&'static str, Value)> {
    let string = |value: &Value| json!({"type": "string", "value": value});
    let (method, mut params) = match method {
        "Fetch.enable" => (
            "network.addIntercept",
            json!({"phases": ["beforeRequestSent", "authRequired"]}),
        ),
        "Fetch.continueRequest" => (
            "network.continueRequest",
            json!({"request": asked["requestId"]}),
        ),
        "Fetch.fulfillRequest" => {
            let headers = asked["responseHeaders"].as_array().into_iter().flatten();
            let header = |one: &Value| json!({"name": one["name"], "value": string(&one["value"])});
            let answer = json!({
                "request": asked["requestId"],
                "statusCode": asked["responseCode"],
                "headers": headers.map(header).collect::<Value>(),
                "body": {"type": "base64", "value": asked["body"]},
            });
            ("network.provideResponse", answer)
        }
        "Target.closeTarget" => (
            "browsingContext.close",
            json!({"context": asked["targetId"]}),
        ),
        "Page.bringToFront" => ("browsingContext.activate", json!({"context": tab})),
        "Page.handleJavaScriptDialog" => {
            let answer =
                json!({"context": tab, "accept": asked["accept"], "userText": asked["promptText"]});
            ("browsingContext.handleUserPrompt", answer)
        }
        "Emulation.setDeviceMetricsOverride" => {
            let size = json!({"width": asked["width"], "height": asked["height"]});
            (
                "browsingContext.setViewport",
                json!({"context": tab, "viewport": size}),
            )
        }
        "Page.captureScreenshot" => {
            let mut clip = asked["clip"].clone();
            clip["type"] = json!("box");
            let mut format = json!({"type": format!("image/{}", text(&asked["format"]))});
            if let Some(percent) = asked["quality"].as_f64() {
                format["quality"] = json!(percent / 100.0);
            }
            let picture =
                json!({"context": tab, "origin": "document", "clip": clip, "format": format});
            ("browsingContext.captureScreenshot", picture)
        }
        "Storage.setCookies" => {
            let given = &asked["cookies"][0];
            let mut cookie = json!({
                "name": given["name"],
                "value": string(&given["value"]),
                "domain": given["domain"],
                "path": given["path"],
                "httpOnly": given["httpOnly"],
                "secure": given["secure"],
                "sameSite": given["sameSite"].as_str().map(str::to_lowercase),
                "expiry": given["expires"].as_f64().map(|time| time as u64),
            });
            cookie.as_object_mut()?.retain(|_, value| !value.is_null());
            ("storage.setCookie", json!({"cookie": cookie}))
        }
        _ => return None,
    };
    params.as_object_mut()?.retain(|_, value| !value.is_null());
    Some((method, params))
}

const HISTORY_PATIENCE: Duration = Duration::from_secs(2);
const SETTINGS: [&str; 2] = [
    "Emulation.setUserAgentOverride",
    "Page.addScriptToEvaluateOnNewDocument",
];
/// What the session's capabilities, its events and the profile already see to.
const NEEDLESS: [&str; 8] = [
    "Emulation.setFocusEmulationEnabled",
    "Network.enable",
    "Page.enable",
    "Page.setInterceptFileChooserDialog",
    "Runtime.enable",
    "Runtime.runIfWaitingForDebugger",
    "ServiceWorker.enable",
    "Target.setAutoAttach",
];
