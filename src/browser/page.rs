//! One tab: loading it, reading it, and calling wma's functions inside it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, Weak};
use std::time::{Duration, Instant};

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetFocusEmulationEnabledParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    self, AddScriptToEvaluateOnNewDocumentParams, CreateIsolatedWorldParams, FrameId,
    NavigateParams, ReloadParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::target::CloseTargetParams;
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallArgument, CallFunctionOnParams, EvaluateParams, ExecutionContextId, RemoteObjectId,
};
use chromiumoxide_types::Command;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::activity::Activity;
use super::cdp::Session;
use super::credentials::Credentials;
use super::events::Events;
use super::live::WindowState;
use super::{Error, Ledger, lock};
use crate::recording::PageState;

/// A tab, closed when dropped. No action waits for its effects: [`Page::settle`] does.
pub struct Page {
    pub(super) session: Session,
    /// Also the id of its top frame.
    pub(super) target: String,
    pub(super) activity: Arc<Mutex<Activity>>,
    pub(super) ledger: Arc<Ledger>,
    pub(super) events: Weak<Events>,
    /// Set once a spinner has outlasted the wait for it, as one that marks a running job does.
    pub(super) spinners_stay: AtomicBool,
    pub(super) credentials: Credentials,
    /// In a steered browser, where dialogs stay open.
    pub(super) window_state: Option<Arc<WindowState>>,
}

impl Page {
    /// Loads a new document. Returns once it has begun to arrive.
    pub async fn open(&self, url: &Url) -> Result<(), Error> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct Navigated {
            loader_id: Option<String>,
            error_text: Option<String>,
        }
        allow(url)?;
        lock(&self.activity).reset();
        let moves = self.ledger.moves();
        let navigated: Navigated = self.ask(NavigateParams::new(url.as_str())).await?;
        match (navigated.error_text, navigated.loader_id) {
            (Some(error), _) if !error.is_empty() => Err(Error::Load(error)),
            // Only the fragment differed, so the old document is still there.
            (_, None) => {
                // Until the browser has taken in the new address, it would load the old one.
                await_news(|| self.ledger.moves() != moves).await;
                let documents = self.documents();
                self.ask::<Value>(ReloadParams::default()).await?;
                // That is answered before the load begins, while the old page looks at rest.
                await_news(|| self.documents() != documents).await;
                Ok(())
            }
            _ => Ok(()),
        }
    }

    /// Asks a single-page app to show another of its routes, as the Back button would.
    pub async fn route(&self, url: &Url) -> Result<(), Error> {
        allow(url)?;
        self.begin().await?;
        self.call("route", &[json!(url)]).await
    }

    /// Runs scripts among the page's own, in each document from now on.
    pub fn instrument(&self, scripts: &[&str]) {
        let script = AddScriptToEvaluateOnNewDocumentParams::new(scripts.join("\n"));
        self.session.send(script);
    }

    pub async fn state(&self) -> Result<PageState, Error> {
        let state: PageState = self.call("state", &[]).await?;
        allow(&state.url)?;
        Ok(state)
    }

    /// How many documents this tab has loaded.
    pub fn documents(&self) -> usize {
        lock(&self.activity).documents
    }

    /// Where the last action tried to open a popup. Unless the browser is steered, it is closed at once.
    pub fn popup(&self) -> Option<Url> {
        lock(&self.activity).popup.clone()
    }

    /// Calls a function of wma's page scripts, in a world that the page's own cannot reach into.
    /// Arguments travel as values, never as source text.
    pub async fn call<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> Result<T, Error> {
        let world: World = self.ask(own_world(self.target.clone())).await?;
        let enter = "(name, values) => globalThis[name](...values)";
        let call = CallFunctionOnParams {
            execution_context_id: Some(world.execution_context_id),
            ..by_value(enter, &[json!(function), json!(arguments)])
        };
        self.ask::<Evaluated>(call).await?.value()
    }

    /// Calls a function, given as source text, among the page's own scripts.
    pub async fn call_as_page<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> Result<T, Error> {
        let global: Evaluated = self.ask(EvaluateParams::new("this")).await?;
        let call = CallFunctionOnParams {
            object_id: global.result.object_id,
            ..by_value(function, arguments)
        };
        self.ask::<Evaluated>(call).await?.value()
    }

    pub(super) fn new(session: Session, target: String, activity: Arc<Mutex<Activity>>) -> Self {
        Self {
            session,
            target,
            activity,
            ledger: Arc::default(),
            events: Weak::new(),
            spinners_stay: AtomicBool::new(false),
            credentials: Credentials::default(),
            window_state: None,
        }
    }

    /// Returns once the page has taken every command sent so far. A load that overtakes them can
    /// crash a renderer that has only just started.
    pub(super) async fn ready(&self) -> Result<(), Error> {
        self.watcher::<Value>("0").await.map(drop)
    }

    /// Marks the start of an action, so that only its own effects are waited for.
    pub(super) async fn begin(&self) -> Result<(), Error> {
        self.watcher::<Value>("globalThis.wmaWatcher?.begin()")
            .await?;
        lock(&self.activity).reset();
        Ok(())
    }

    /// Evaluates a fixed expression among the page's own scripts, where `watch.js` runs.
    pub(super) async fn watcher<T: DeserializeOwned>(
        &self,
        expression: &'static str,
    ) -> Result<T, Error> {
        let evaluate = EvaluateParams {
            await_promise: Some(true),
            return_by_value: Some(true),
            ..EvaluateParams::new(expression)
        };
        self.ask::<Evaluated>(evaluate).await?.value()
    }

    pub(super) async fn ask<T: DeserializeOwned>(&self, command: impl Command) -> Result<T, Error> {
        self.guard(self.session.ask(command)).await
    }

    /// A page that has crashed or shows a dialog answers nothing, so its reply is given up at once.
    pub(super) async fn guard<T>(
        &self,
        reply: impl Future<Output = Result<T, Error>>,
    ) -> Result<T, Error> {
        let crashed = lock(&self.activity).crashed.clone();
        let blocked = self
            .window_state
            .as_ref()
            .map(|window_state| window_state.blocked())
            .unwrap_or_default();
        tokio::select! {
            biased;
            () = crashed.cancelled() => Err(Error::Crashed),
            () = blocked.cancelled() => Err(Error::Dialog),
            reply = reply => reply,
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.session
            .browser()
            .send(CloseTargetParams::new(self.target.clone()));
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Evaluated {
    pub result: Outcome,
    exception_details: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Outcome {
    pub object_id: Option<RemoteObjectId>,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    description: String,
}

impl Evaluated {
    pub fn is_null(&self) -> bool {
        self.exception_details.is_none() && self.result.value.is_null()
    }

    pub fn value<T: DeserializeOwned>(self) -> Result<T, Error> {
        if self.exception_details.is_some() {
            let first = self.result.description.lines().next();
            return Err(Error::Command(
                first.unwrap_or("a script failed").to_owned(),
            ));
        }
        serde_json::from_value(self.result.value).map_err(|error| Error::Command(error.to_string()))
    }
}

/// A call whose arguments and result travel as JSON.
pub(super) fn by_value(function: &str, arguments: &[Value]) -> CallFunctionOnParams {
    let arguments = arguments.iter().map(|value| CallArgument {
        value: Some(value.clone()),
        ..Default::default()
    });
    CallFunctionOnParams {
        arguments: Some(arguments.collect()),
        await_promise: Some(true),
        return_by_value: Some(true),
        ..CallFunctionOnParams::new(function)
    }
}

/// Sets a tab up to be watched and read.
pub(super) fn equip(tab: &Session, scripts: &[&str]) {
    let watcher = include_str!("scripts/watch.js");
    tab.send(page::EnableParams::default());
    tab.send(SetFocusEmulationEnabledParams::new(true));
    tab.send(AddScriptToEvaluateOnNewDocumentParams::new(watcher));
    tab.send(isolated(scripts));
}

/// Runs wma's scripts, and then these, in each document of a tab, in a world of their own.
pub(super) fn isolated(scripts: &[&str]) -> AddScriptToEvaluateOnNewDocumentParams {
    AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(WORLD.to_owned()),
        ..AddScriptToEvaluateOnNewDocumentParams::new([&SCRIPTS, scripts].concat().join("\n"))
    }
}

async fn await_news(has_come: impl Fn() -> bool) {
    let began = Instant::now();
    while !has_come() && began.elapsed() < FRAGMENT_NEWS {
        tokio::time::sleep(Duration::from_millis(5)).await;
    }
}

/// The proxy never sees other schemes, so this is their only check.
fn allow(url: &Url) -> Result<(), Error> {
    match url.scheme() {
        "http" | "https" => Ok(()),
        other => Err(Error::Scheme(other.to_owned())),
    }
}

const FRAGMENT_NEWS: Duration = Duration::from_secs(2);
/// Asks for wma's own world in a frame. The answer is a [`World`].
pub(super) fn own_world(frame: impl Into<FrameId>) -> CreateIsolatedWorldParams {
    CreateIsolatedWorldParams {
        world_name: Some(WORLD.to_owned()),
        ..CreateIsolatedWorldParams::new(frame)
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct World {
    pub execution_context_id: ExecutionContextId,
}

pub(super) const WORLD: &str = "wma";
const SCRIPTS: [&str; 5] = [
    include_str!("scripts/elements.js"),
    include_str!("scripts/act.js"),
    include_str!("scripts/read.js"),
    include_str!("scripts/shown.js"),
    include_str!("scripts/storage.js"),
];
