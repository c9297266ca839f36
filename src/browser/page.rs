//! One tab: loading it, reading it, and calling wma's functions inside it.

use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex};

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetFocusEmulationEnabledParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    self, AddScriptToEvaluateOnNewDocumentParams, CreateIsolatedWorldParams, NavigateParams,
    ReloadParams,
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
use super::{Error, lock};
use crate::recording::PageState;

/// A tab, closed when dropped. No action waits for its effects: [`Page::settle`] does.
pub struct Page {
    pub(super) session: Session,
    /// Also the id of its top frame.
    target: String,
    pub(super) activity: Arc<Mutex<Activity>>,
    /// Set once a spinner has outlasted the wait for it, as one that marks a running job does.
    pub(super) spinners_stay: AtomicBool,
    pub(super) credentials: Credentials,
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
        let navigated: Navigated = self.ask(NavigateParams::new(url.as_str())).await?;
        match (navigated.error_text, navigated.loader_id) {
            (Some(error), _) if !error.is_empty() => Err(Error::Load(error)),
            // Only the fragment differed, so the old document is still there.
            (_, None) => self.ask::<Value>(ReloadParams::default()).await.map(drop),
            _ => Ok(()),
        }
    }

    /// Asks a single-page app to show another of its routes, as the Back button would.
    pub async fn route(&self, url: &Url) -> Result<(), Error> {
        allow(url)?;
        self.begin().await?;
        self.call("route", &[json!(url)]).await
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

    /// Where the last action tried to open a popup. The popup itself is closed at once.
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
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct World {
            execution_context_id: ExecutionContextId,
        }
        let world = CreateIsolatedWorldParams {
            world_name: Some(WORLD.to_owned()),
            ..CreateIsolatedWorldParams::new(self.target.clone())
        };
        let world: World = self.ask(world).await?;
        let arguments = [json!(function), json!(arguments)].map(|value| CallArgument {
            value: Some(value),
            ..Default::default()
        });
        let call = CallFunctionOnParams {
            execution_context_id: Some(world.execution_context_id),
            arguments: Some(arguments.into()),
            await_promise: Some(true),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new("(name, values) => globalThis[name](...values)")
        };
        self.ask::<Evaluated>(call).await?.value()
    }

    /// Calls a function, given as source text, among the page's own scripts.
    pub(super) async fn call_as_page<T: DeserializeOwned>(
        &self,
        function: &str,
        arguments: &[Value],
    ) -> Result<T, Error> {
        let global: Evaluated = self.ask(EvaluateParams::new("this")).await?;
        let arguments = arguments.iter().map(|value| CallArgument {
            value: Some(value.clone()),
            ..Default::default()
        });
        let call = CallFunctionOnParams {
            object_id: global.result.object_id,
            arguments: Some(arguments.collect()),
            await_promise: Some(true),
            return_by_value: Some(true),
            ..CallFunctionOnParams::new(function)
        };
        self.ask::<Evaluated>(call).await?.value()
    }

    pub(super) fn new(session: Session, target: String, activity: Arc<Mutex<Activity>>) -> Self {
        Self {
            session,
            target,
            activity,
            spinners_stay: AtomicBool::new(false),
            credentials: Credentials::default(),
        }
    }

    pub(super) async fn prepare(
        session: Session,
        target: String,
        activity: Arc<Mutex<Activity>>,
        scripts: &[&str],
    ) -> Result<Self, Error> {
        let page = Self::new(session, target, activity);
        let watcher = AddScriptToEvaluateOnNewDocumentParams::new(include_str!("scripts/watch.js"));
        page.session.run(page::EnableParams::default()).await?;
        page.session
            .run(SetFocusEmulationEnabledParams::new(true))
            .await?;
        page.session.run(watcher).await?;
        page.session.run(isolated(scripts)).await?;
        Ok(page)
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

    /// A crashed page answers nothing, so its commands are given up at once.
    pub(super) async fn ask<T: DeserializeOwned>(&self, command: impl Command) -> Result<T, Error> {
        let crashed = lock(&self.activity).crashed.clone();
        let reply = crashed.run_until_cancelled(self.session.ask(command)).await;
        reply.unwrap_or(Err(Error::Crashed))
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
struct Evaluated {
    result: Outcome,
    exception_details: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Outcome {
    object_id: Option<RemoteObjectId>,
    #[serde(default)]
    value: Value,
    #[serde(default)]
    description: String,
}

impl Evaluated {
    fn value<T: DeserializeOwned>(self) -> Result<T, Error> {
        if self.exception_details.is_some() {
            let first = self.result.description.lines().next();
            return Err(Error::Command(
                first.unwrap_or("a script failed").to_owned(),
            ));
        }
        serde_json::from_value(self.result.value).map_err(|error| Error::Command(error.to_string()))
    }
}

/// Runs wma's scripts, and then these, in each document of a tab, in a world of their own.
pub(super) fn isolated(scripts: &[&str]) -> AddScriptToEvaluateOnNewDocumentParams {
    AddScriptToEvaluateOnNewDocumentParams {
        world_name: Some(WORLD.to_owned()),
        ..AddScriptToEvaluateOnNewDocumentParams::new([&SCRIPTS, scripts].concat().join("\n"))
    }
}

/// The proxy never sees other schemes, so this is their only check.
fn allow(url: &Url) -> Result<(), Error> {
    match url.scheme() {
        "http" | "https" => Ok(()),
        other => Err(Error::Scheme(other.to_owned())),
    }
}

pub(super) const WORLD: &str = "wma";
const SCRIPTS: [&str; 4] = [
    include_str!("scripts/elements.js"),
    include_str!("scripts/act.js"),
    include_str!("scripts/read.js"),
    include_str!("scripts/storage.js"),
];
