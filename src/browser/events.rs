//! Answers the browser's events, and keeps each page's [`Activity`] up to date.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Instant;

use chromiumoxide_cdp::cdp::browser_protocol::emulation::SetUserAgentOverrideParams;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{ContinueRequestParams, FailRequestParams};
use chromiumoxide_cdp::cdp::browser_protocol::network::{
    self, ErrorReason, SetBypassServiceWorkerParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::page::{
    self, HandleJavaScriptDialogParams, SetInterceptFileChooserDialogParams,
};
use chromiumoxide_cdp::cdp::browser_protocol::service_worker;
use chromiumoxide_cdp::cdp::browser_protocol::target::{
    CloseTargetParams, FilterEntry, SetAutoAttachParams, TargetFilter,
};
use chromiumoxide_cdp::cdp::js_protocol::runtime::{self, RunIfWaitingForDebuggerParams};
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use url::Url;

use super::activity::{Activity, Asked};
use super::cdp::Session;
use super::credentials::answer_blank;
use super::live::{Camera, Overrides, Tracer, WindowState};
use super::page::equip;
use super::remote::Courier;
use super::{Ledger, lock};
use crate::text::domain::are_one_site;

pub struct Events {
    pub ledger: Arc<Ledger>,
    pub user_agent: OnceLock<String>,
    /// Present when the browser is steered.
    pub window_state: Option<Arc<WindowState>>,
    /// What each new tab, frame and worker is made to believe.
    pub overrides: Mutex<Overrides>,
    pub camera: Camera,
    pub tracer: Tracer,
    /// Present when the browser is remote.
    courier: Option<Courier>,
    /// By session. A page's frames and workers share its entry.
    attached: Mutex<HashMap<String, Attached>>,
    /// Bypassing service workers also turns the memory cache off, and every page then compiles
    /// its scripts anew. So it begins when the first one appears.
    bypasses: AtomicBool,
}

#[derive(Clone)]
struct Attached {
    target: String,
    is_page: bool,
    activity: Arc<Mutex<Activity>>,
}

/// The members that wma reads, of all the events that it reads.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Event {
    session_id: String,
    target_info: TargetInfo,
    request_id: String,
    loader_id: String,
    request: Request,
    #[serde(alias = "resourceType")]
    r#type: String,
    frame: Frame,
    frame_id: String,
    url: String,
    versions: Vec<IgnoredAny>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TargetInfo {
    target_id: String,
    r#type: String,
    opener_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Request {
    url: String,
    post_data: String,
    initial_priority: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Frame {
    id: String,
    loader_id: String,
}

impl Events {
    pub fn new(ledger: Arc<Ledger>, window_state: Option<Arc<WindowState>>) -> Self {
        Self {
            ledger,
            window_state,
            overrides: Mutex::default(),
            camera: Camera::default(),
            tracer: Tracer::default(),
            courier: None,
            user_agent: OnceLock::new(),
            attached: Mutex::default(),
            bypasses: AtomicBool::new(false),
        }
    }

    pub fn relayed_by(self, courier: Courier) -> Self {
        let courier = Some(courier);
        let bypasses = AtomicBool::new(true);
        Self {
            courier,
            bypasses,
            ..self
        }
    }

    /// The session and the activity of a page.
    pub fn page(&self, target: &str) -> Option<(String, Arc<Mutex<Activity>>)> {
        let attached = lock(&self.attached);
        let (session, page) = attached.iter().find(|(_, one)| one.target == target)?;
        Some((session.clone(), Arc::clone(&page.activity)))
    }

    /// Every session, and whether it is a tab's own.
    pub fn sessions(&self) -> Vec<(String, bool)> {
        let attached = lock(&self.attached);
        let all = attached.iter().map(|(id, one)| (id.clone(), one.is_page));
        all.collect()
    }

    pub fn handle(&self, session: &Session, method: &str, params: Value) {
        let source = session
            .id()
            .and_then(|id| lock(&self.attached).get(id).cloned());
        if let Some(window_state) = &self.window_state {
            window_state.hear(
                session,
                source.as_ref().map(|one| one.target.as_str()),
                method,
                &params,
            );
        }
        if let Some(courier) = &self.courier {
            courier.hear(session, method, &params, self.window_state.as_deref());
        }
        self.camera.hear(session, method, &params);
        self.tracer.hear(method, &params);
        let Ok(event) = Event::deserialize(&params) else {
            return;
        };
        match method {
            "Fetch.requestPaused"
                if answer_blank(session, &event.request_id, &event.request.url) => {}
            // The browser's own switch misses what is relayed, and shared workers.
            "Fetch.requestPaused" if lock(&self.overrides).is_offline => {
                let reason = ErrorReason::InternetDisconnected;
                session.send(FailRequestParams::new(event.request_id, reason));
            }
            "Fetch.requestPaused" => {
                let is_tab = |one: &Attached| one.is_page && one.target == event.frame_id;
                let is_top = lock(&self.attached).values().any(is_tab);
                if let Ok(url) = Url::parse(&event.request.url) {
                    self.ledger.announce(&url, &event.r#type, is_top);
                }
                match &self.courier {
                    Some(courier) => courier.carry(session, &params, is_top),
                    None => session.send(ContinueRequestParams::new(event.request_id)),
                }
            }
            "ServiceWorker.workerVersionUpdated" if !event.versions.is_empty() => {
                if !self.bypasses.swap(true, Ordering::Relaxed) {
                    for id in lock(&self.attached).keys() {
                        session
                            .child(id)
                            .send(SetBypassServiceWorkerParams::new(true));
                    }
                }
            }
            "Target.attachedToTarget" => self.attach(session, source, event),
            "Target.detachedFromTarget" => {
                let gone = lock(&self.attached).remove(&event.session_id);
                if let Some(page) = gone.filter(|gone| gone.is_page) {
                    if let Some(window_state) = &self.window_state {
                        window_state.closed(&page.target);
                    }
                    lock(&page.activity).crashed.cancel();
                }
            }
            // Leaving is the only thing that wma agrees to by itself.
            "Page.javascriptDialogOpening"
                if self.window_state.is_none() || event.r#type == "beforeunload" =>
            {
                session.send(HandleJavaScriptDialogParams::new(
                    event.r#type == "beforeunload",
                ));
            }
            _ => {
                if let Some(source) = source {
                    track(&source, &self.ledger, method, event);
                }
            }
        }
    }

    fn attach(&self, parent: &Session, owner: Option<Attached>, event: Event) {
        let session = parent.child(&event.session_id);
        let target = event.target_info;
        let is_page = target.r#type == "page";
        let has_no_room = self
            .window_state
            .as_ref()
            .is_none_or(|window_state| window_state.is_full());
        if is_page && target.opener_id.is_some() && has_no_room {
            // A popup left paused would block the script that opened it.
            session.send(RunIfWaitingForDebuggerParams::default());
            parent
                .browser()
                .send(CloseTargetParams::new(target.target_id));
            return;
        }
        session.send(network::EnableParams {
            max_total_buffer_size: Some(0),
            max_resource_buffer_size: Some(0),
            ..Default::default()
        });
        if target.r#type != "worker" {
            if self.bypasses.load(Ordering::Relaxed) {
                session.send(SetBypassServiceWorkerParams::new(true));
            } else if is_page {
                session.send(service_worker::EnableParams::default());
            }
            session.send(auto_attach(&["iframe", "worker"]));
            if let Some(agent) = self.user_agent.get() {
                session.send(SetUserAgentOverrideParams::new(agent));
            }
        }
        if self.window_state.is_some() && target.r#type != "worker" {
            match is_page {
                true => equip(&session, &[]),
                false => session.send(page::EnableParams::default()),
            }
            session.send(runtime::EnableParams::default());
            session.send(SetInterceptFileChooserDialogParams::new(true));
        }
        if let Some(courier) = self.courier.as_ref().filter(|_| target.r#type != "worker") {
            courier.take_on(&session, is_page);
        }
        // Locked until the session is listed, so that it misses no change.
        let overrides = lock(&self.overrides);
        overrides.impose(&session, is_page, self.user_agent.get());
        session.send(RunIfWaitingForDebuggerParams::default());
        let attached = Attached {
            target: target.target_id.clone(),
            is_page,
            activity: owner.map(|owner| owner.activity).unwrap_or_default(),
        };
        lock(&self.attached).insert(event.session_id, attached);
        if let Some(window_state) = self.window_state.as_ref().filter(|_| is_page) {
            window_state.opened(&target.target_id);
        }
    }
}

/// Attaches to new targets of these types, each paused until it has been set up.
pub fn auto_attach(types: &[&str]) -> SetAutoAttachParams {
    SetAutoAttachParams {
        flatten: Some(true),
        filter: Some(only(types)),
        ..SetAutoAttachParams::new(true, true)
    }
}

pub fn only(types: &[&str]) -> TargetFilter {
    let entries = types.iter().map(|name| FilterEntry {
        exclude: None,
        r#type: Some((*name).to_owned()),
    });
    TargetFilter::new(entries.collect::<Vec<_>>())
}

fn track(source: &Attached, ledger: &Ledger, method: &str, event: Event) {
    let (mut activity, now) = (lock(&source.activity), Instant::now());
    let is_top = |frame: &str| source.is_page && frame == source.target;
    match method {
        "Network.requestWillBeSent" => {
            let url = Url::parse(&event.request.url).ok();
            let is_in_top = is_top(&event.frame_id);
            if is_in_top && event.r#type == "Document" {
                activity.site.clone_from(&url);
            }
            let is_foreign = url
                .zip(activity.site.as_ref())
                .is_some_and(|(url, site)| !are_one_site(&url, site));
            // The browser gives a low priority to a script that does not block the parser.
            let is_unblocking = !is_in_top || event.request.initial_priority.ends_with("Low");
            let is_data = matches!(&*event.r#type, "XHR" | "Fetch" | "EventSource");
            let asked = Asked {
                kind: &event.r#type,
                url: &event.request.url,
                body: &event.request.post_data,
                is_aside: is_foreign && is_unblocking && !is_data,
            };
            activity.began(event.request_id, event.loader_id, &asked, now);
        }
        "Network.responseReceived" | "Network.dataReceived" => {
            activity.progressed(&event.request_id, now);
        }
        "Network.loadingFinished" | "Network.loadingFailed" => {
            activity.ended(&event.request_id, now);
        }
        "Page.frameRequestedNavigation" if is_top(&event.frame_id) => activity.stirred(now),
        "Page.frameNavigated" if is_top(&event.frame.id) => {
            activity.navigated(&event.frame.loader_id, now);
            ledger.loaded();
        }
        "Page.navigatedWithinDocument" if is_top(&event.frame_id) => ledger.moved(),
        "Page.windowOpen" => activity.popup = Url::parse(&event.url).ok(),
        "Inspector.targetCrashed" if source.is_page => activity.crashed.cancel(),
        _ => {}
    }
}
