//! A tab of a steered browser: its history, its frames, and commands to each of them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::dom::{BackendNodeId, DescribeNodeParams};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    BringToFrontParams, CreateIsolatedWorldParams, GetNavigationHistoryParams,
    NavigateToHistoryEntryParams, ReloadParams, StopLoadingParams,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{
    CallFunctionOnParams, EvaluateParams, ExecutionContextId, TerminateExecutionParams,
};
use chromiumoxide_types::Command;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::json;
use tokio::time::timeout;

use url::Url;

use super::WindowState;
use crate::browser::cdp::Session;
use crate::browser::events::Events;
use crate::browser::page::{Evaluated, by_value};
use crate::browser::{Error, Page, lock};
use crate::outcome::failure::{Code, Failure};
use crate::recording::PageState;

pub struct Tab {
    pub page: Page,
    pub(super) window_state: Arc<WindowState>,
    events: Arc<Events>,
    /// The frames that have been looked into, by their numbers.
    frames: Mutex<HashMap<usize, Frame>>,
}

#[derive(Clone)]
pub(super) struct Frame {
    pub session: Session,
    id: String,
    /// 0 for the top frame.
    pub number: usize,
    /// The frame around it, and the ref of its element there.
    pub parent: Option<(Box<Frame>, u64)>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Document {
    /// It has scripts, and shows little text.
    pub is_slight: bool,
    pub url: String,
    pub title: String,
    pub charset: String,
    pub(super) scroll: (f64, f64),
    pub(super) size: (f64, f64),
    pub(super) window: (f64, f64),
    pub(super) pixel_ratio: f64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Node {
    pub backend_node_id: BackendNodeId,
    frame_id: Option<String>,
    #[serde(default)]
    pub shadow_roots: Vec<Node>,
    pub shadow_root_type: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct History {
    current_index: usize,
    entries: Vec<Visit>,
}

#[derive(Deserialize)]
struct Visit {
    id: i64,
    url: String,
    title: String,
}

impl Tab {
    pub(in crate::browser) fn new(
        page: Page,
        window_state: Arc<WindowState>,
        events: Arc<Events>,
    ) -> Self {
        Self {
            page,
            window_state,
            events,
            frames: Mutex::default(),
        }
    }

    pub fn id(&self) -> &str {
        &self.page.target
    }

    pub fn has_crashed(&self) -> bool {
        lock(&self.page.activity).crashed.is_cancelled()
    }

    pub fn show(&self) {
        self.page.session.send(BringToFrontParams::default());
    }

    pub async fn document(&self) -> Result<Document, Failure> {
        self.call(&self.top(), "documentFacts", &[]).await
    }

    /// Its address and title as the browser knows them, even while its page answers nothing.
    pub async fn heading(&self) -> Result<(String, String), Failure> {
        let mut history = self.history().await?;
        let at = history.current_index;
        let visit = (at < history.entries.len()).then(|| history.entries.swap_remove(at));
        Ok(visit
            .map(|visit| (visit.url, visit.title))
            .unwrap_or_default())
    }

    /// The page that is so many steps on in the history, if it is a web page.
    pub async fn visit(&self, steps: isize) -> Result<Option<(i64, Url)>, Failure> {
        let history = self.history().await?;
        let index = history.current_index.checked_add_signed(steps);
        let visit = index.and_then(|index| history.entries.get(index));
        let visit = visit.filter(|visit| visit.url.starts_with("http"));
        Ok(visit.and_then(|visit| Some((visit.id, visit.url.parse().ok()?))))
    }

    /// Goes to a visit of the history, or else reloads.
    pub async fn travel(&self, visit: Option<i64>) -> Result<(), Failure> {
        if visit.is_some() {
            // It may be a route of this document. A page that answers nothing can still be left.
            let _ = timeout(PATIENCE / 20, self.page.begin()).await;
        }
        lock(&self.page.activity).reset();
        match visit {
            Some(id) => self.input(NavigateToHistoryEntryParams::new(id)).await,
            None => self.input(ReloadParams::default()).await,
        }
    }

    /// The page as a recording keeps it.
    pub async fn state(&self) -> Result<(PageState, Document), Failure> {
        let state = async { Ok(patiently(self.page.state()).await?) };
        tokio::try_join!(state, self.document())
    }

    /// Marks the start of an action, so that only its own effects are waited for.
    pub async fn begin(&self) -> Result<(), Failure> {
        Ok(patiently(self.page.begin()).await?)
    }

    /// Stops the script or the load that holds the page up. False if it still does not answer.
    pub async fn revive(&self) -> bool {
        self.page.session.send(StopLoadingParams::default());
        self.page.session.send(TerminateExecutionParams::default());
        let probe = self.page.ask::<IgnoredAny>(EvaluateParams::new("0"));
        !matches!(
            timeout(PATIENCE / 2, probe).await,
            Err(_) | Ok(Err(Error::Crashed))
        )
    }

    pub(super) fn top(&self) -> Frame {
        Frame {
            session: self.page.session.clone(),
            id: self.page.target.clone(),
            number: 0,
            parent: None,
        }
    }

    pub(super) fn frame(&self, number: usize) -> Option<Frame> {
        let known = || lock(&self.frames).get(&number).cloned();
        (number == 0).then(|| self.top()).or_else(known)
    }

    /// The frame that an element of `parent` holds.
    pub(super) async fn inside(&self, parent: &Frame, element: u64) -> Result<Frame, Failure> {
        let id = self.node(parent, element).await?.frame_id;
        let id = id.ok_or(Error::Command("the frame is empty".to_owned()))?;
        // A frame of another site runs in another process, with a session of its own.
        let own = self
            .events
            .page(&id)
            .map(|(id, _)| parent.session.child(&id));
        let frame = Frame {
            session: own.unwrap_or_else(|| parent.session.clone()),
            number: self.window_state.frame_number(&id),
            id,
            parent: Some((Box::new(parent.clone()), element)),
        };
        lock(&self.frames).insert(frame.number, frame.clone());
        Ok(frame)
    }

    /// The browser's own names for an element.
    pub(super) async fn node(&self, frame: &Frame, element: u64) -> Result<Node, Failure> {
        #[derive(Deserialize)]
        struct Described {
            node: Node,
        }
        let call = CallFunctionOnParams {
            execution_context_id: Some(self.world(frame).await?),
            return_by_value: Some(false),
            ..by_value("(number) => elementOf(number)", &[json!(element)])
        };
        let object: Evaluated = self.ask(&frame.session, call).await?;
        let describe = DescribeNodeParams {
            object_id: object.result.object_id,
            ..Default::default()
        };
        Ok(self.ask::<Described>(&frame.session, describe).await?.node)
    }

    pub(super) async fn ask<T: DeserializeOwned>(
        &self,
        session: &Session,
        command: impl Command,
    ) -> Result<T, Failure> {
        self.ask_within(PATIENCE, session, command).await
    }

    pub(super) async fn ask_within<T: DeserializeOwned>(
        &self,
        time: Duration,
        session: &Session,
        command: impl Command,
    ) -> Result<T, Failure> {
        let answer = timeout(time, self.page.guard(session.ask(command))).await;
        Ok(answer.unwrap_or(Err(Error::Hung))?)
    }

    /// Sends input, and waits until the page has taken it.
    pub(super) async fn input(&self, command: impl Command) -> Result<(), Failure> {
        let taken = self.ask::<IgnoredAny>(&self.page.session, command);
        taken.await.map(drop)
    }

    pub(super) async fn world(&self, frame: &Frame) -> Result<ExecutionContextId, Failure> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct World {
            execution_context_id: ExecutionContextId,
        }
        let world = CreateIsolatedWorldParams {
            world_name: Some("wma-live".to_owned()),
            ..CreateIsolatedWorldParams::new(frame.id.clone())
        };
        let world: World = self.ask(&frame.session, world).await?;
        Ok(world.execution_context_id)
    }

    async fn history(&self) -> Result<History, Error> {
        let history = GetNavigationHistoryParams::default();
        patiently(self.page.session.ask(history)).await
    }
}

async fn patiently<T>(answer: impl Future<Output = Result<T, Error>>) -> Result<T, Error> {
    timeout(PATIENCE, answer).await.unwrap_or(Err(Error::Hung))
}

pub(super) fn obstacle(kind: &str, message: String) -> Failure {
    let (code, suggestion) = match kind {
        "stale" => (
            Code::StaleRef,
            "Take a new snapshot with browser_snapshot, and use a ref from it.",
        ),
        "busy" => (
            Code::NotActionable,
            "Deal with that first, or wait for it to change. browser_snapshot shows the page.",
        ),
        _ => (
            Code::InvalidArguments,
            "A target is a ref (e12), a role and name (button \"Save\"), text=..., testid=... or CSS.",
        ),
    };
    Failure::new(code, message, suggestion)
}

pub(super) const PATIENCE: Duration = Duration::from_secs(10);
