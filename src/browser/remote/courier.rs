//! Takes each request that a remote tab makes to wma's proxy, and brings the answer back.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    self, FailRequestParams, FulfillRequestParams, HeaderEntry,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ErrorReason;
use chromiumoxide_cdp::cdp::browser_protocol::page::{GetFrameTreeParams, ReloadParams};
use chromiumoxide_cdp::cdp::browser_protocol::target::AttachToTargetParams;
use http::header::{ACCEPT_LANGUAGE, HeaderMap, HeaderName, HeaderValue};
use http::{Method, StatusCode};
use indexmap::IndexMap;
use serde::Deserialize;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::Semaphore;
use tokio::task::JoinHandle;
use url::Url;

use crate::browser::cdp::Session;
use crate::browser::live::WindowState;
use crate::browser::lock;
use crate::egress::{Fetched, Outgoing, Relay};

pub struct Courier {
    shared: Arc<Shared>,
    /// The proxy's own. Events come on another thread.
    runtime: Handle,
    flights: Mutex<Flights>,
}

struct Shared {
    relay: Relay,
    has_dead_proxy: bool,
    turns: Semaphore,
    /// By the session of each tab.
    tabs: Mutex<HashMap<String, Stage>>,
    /// The last few documents, any of which the browser may take for a download.
    documents: Mutex<VecDeque<(Url, Bytes)>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// It has handed over no request.
    Fresh,
    /// It was told to make its first request again.
    Restarted,
    /// With the number of its last request for a document of its own.
    Relayed(usize),
}

#[derive(Default)]
struct Flights {
    count: usize,
    under_way: Vec<Flight>,
}

/// A request that has no answer yet. Dropping it gives the request up.
struct Flight {
    number: usize,
    session: String,
    network_id: Option<String>,
    is_get: bool,
    task: JoinHandle<()>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request_id: String,
    network_id: Option<String>,
    resource_type: String,
    request: Request,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    url: String,
    method: String,
    headers: IndexMap<String, String>,
    #[serde(default)]
    has_post_data: bool,
    post_data_entries: Option<Vec<Part>>,
}

#[derive(Deserialize)]
struct Part {
    bytes: Option<String>,
}

impl Courier {
    pub fn new(relay: Relay, has_dead_proxy: bool) -> Self {
        let shared = Arc::new(Shared {
            relay,
            has_dead_proxy,
            turns: Semaphore::new(MOST_AT_ONCE),
            tabs: Mutex::default(),
            documents: Mutex::default(),
        });
        Self {
            shared,
            runtime: Handle::current(),
            flights: Mutex::default(),
        }
    }

    /// Has a tab or a frame hand over its requests from now on.
    pub fn take_on(&self, session: &Session, is_tab: bool) {
        session.send(fetch::EnableParams::default());
        if let Some(id) = session.id().filter(|_| is_tab) {
            lock(&self.shared.tabs).insert(id.to_owned(), Stage::Fresh);
            let (shared, tab) = (Arc::clone(&self.shared), session.clone());
            self.runtime.spawn(async move {
                if let Ok(tree) = tab.ask::<Value>(GetFrameTreeParams::default()).await {
                    shared.restart(&tab, &tree["frameTree"]["frame"]);
                }
            });
        }
    }

    /// Relays the request of a `Fetch.requestPaused`. `is_top` says that a tab's top frame made it.
    pub fn carry(&self, session: &Session, event: &Value, is_top: bool) {
        let (Ok(paused), Some(id)) = (Paused::deserialize(event), session.id()) else {
            return;
        };
        let mut flights = lock(&self.flights);
        flights.under_way.retain(|one| !one.task.is_finished());
        flights.count += 1;
        let (number, is_document) = (flights.count, paused.resource_type == "Document");
        if is_document && is_top {
            let was = lock(&self.shared.tabs).insert(id.to_owned(), Stage::Relayed(number));
            let has_files = || paused.request.outgoing().is_some_and(|r| names_a_file(&r));
            if was == Some(Stage::Restarted) && has_files() {
                return session.send(lost_files(paused.request_id));
            }
        }
        let has_room = flights.under_way.len() < MOST_WAITING;
        let Some(request) = paused.request.outgoing().filter(|_| has_room) else {
            return fail(session, paused.request_id);
        };
        let is_get = request.method == Method::GET;
        let (shared, session) = (Arc::clone(&self.shared), session.clone());
        let task = self.runtime.spawn(async move {
            match shared.answer(request, is_document).await {
                Some(answer) => session.send(fulfilment(paused.request_id, &answer)),
                None => fail(&session, paused.request_id),
            }
        });
        flights.under_way.push(Flight {
            number,
            session: id.to_owned(),
            network_id: paused.network_id,
            is_get,
            task,
        });
    }

    pub fn hear(
        &self,
        session: &Session,
        method: &str,
        event: &Value,
        window_state: Option<&WindowState>,
    ) {
        let text = |key: &str| event[key].as_str().unwrap_or_default();
        match method {
            "Target.targetCreated" => attach_if_own(session, &event["targetInfo"]),
            "Target.detachedFromTarget" => {
                lock(&self.shared.tabs).remove(text("sessionId"));
                self.give_up(|one| one.is_get && one.session == text("sessionId"));
            }
            // Also one that wma answers itself, which `carry` does not see.
            "Fetch.requestPaused" => {
                let mut tabs = lock(&self.shared.tabs);
                if let Some(stage @ Stage::Fresh) = session.id().and_then(|id| tabs.get_mut(id)) {
                    *stage = Stage::Relayed(0);
                }
            }
            "Network.loadingFailed" => {
                self.give_up(|one| one.network_id.as_deref() == Some(text("requestId")));
            }
            "Page.frameNavigated" if event["frame"]["parentId"].is_null() => {
                self.shared.restart(session, &event["frame"]);
                // The browser does not always say that the old document's requests have ended.
                let id = session.id().unwrap_or_default();
                let stage = lock(&self.shared.tabs).get(id).copied();
                if let Some(Stage::Relayed(document)) = stage {
                    self.give_up(|one| one.is_get && one.session == id && one.number < document);
                }
            }
            "Page.downloadWillBegin" => {
                let url = text("url").split('#').next().unwrap_or_default();
                let (url, documents) = (Url::parse(url).ok(), lock(&self.shared.documents));
                let found = documents.iter().rfind(|one| Some(&one.0) == url.as_ref());
                if let Some(window_state) = window_state {
                    window_state.receive(event, found.map(|(_, body)| &body[..]));
                }
            }
            _ => {}
        }
    }

    fn give_up(&self, is_unwanted: impl Fn(&Flight) -> bool) {
        let under_way = &mut lock(&self.flights).under_way;
        under_way.retain(|one| !is_unwanted(one));
    }
}

impl Shared {
    async fn answer(&self, request: Outgoing, is_document: bool) -> Option<Fetched> {
        let _turn = self.turns.acquire().await;
        let answer = self.relay.send(request).await?;
        if is_document {
            let mut documents = lock(&self.documents);
            if documents.len() == KEPT_DOCUMENTS {
                documents.pop_front();
            }
            documents.push_back((answer.url.clone(), answer.body.clone()));
        }
        Some(answer)
    }

    /// A popup's first request may come before wma has attached, and so end at the dead proxy.
    /// No site has had it, so it is made again.
    fn restart(&self, tab: &Session, top_frame: &Value) {
        let mut tabs = lock(&self.tabs);
        if let Some(stage @ Stage::Fresh) = tab.id().and_then(|id| tabs.get_mut(id))
            && top_frame["unreachableUrl"].is_string()
            && self.has_dead_proxy
        {
            *stage = Stage::Restarted;
            tab.send(ReloadParams::default());
        }
    }
}

impl Drop for Flight {
    fn drop(&mut self) {
        self.task.abort();
    }
}

impl Request {
    /// `None` if the browser kept part of the body to itself, as it does with a stream.
    fn outgoing(&self) -> Option<Outgoing> {
        let mut headers = HeaderMap::new();
        for (name, values) in &self.headers {
            let name = HeaderName::try_from(name).ok()?;
            for value in values.split('\n') {
                headers.append(&name, HeaderValue::from_bytes(value.as_bytes()).ok()?);
            }
        }
        // The browser adds its own only after the point at which it hands a request over.
        let language = HeaderValue::from_static("en-US,en;q=0.9");
        headers.entry(ACCEPT_LANGUAGE).or_insert(language);
        let mut body = Vec::new();
        if self.has_post_data {
            for part in self.post_data_entries.as_ref()? {
                let bytes = part.bytes.as_ref()?;
                BASE64_STANDARD.decode_vec(bytes, &mut body).ok()?;
            }
        }
        Some(Outgoing {
            method: self.method.parse().ok()?,
            url: self.url.parse().ok()?,
            headers,
            body: (!body.is_empty()).then(|| body.into()),
        })
    }
}

fn attach_if_own(browser: &Session, target: &Value) {
    let is_own = |own: &_| target["browserContextId"].as_str() == Some(AsRef::as_ref(own));
    if let Some(id) = target["targetId"].as_str()
        && browser.context().as_ref().is_some_and(is_own)
    {
        browser.send(AttachToTargetParams {
            flatten: Some(true),
            ..AttachToTargetParams::new(id.to_owned())
        });
    }
}

fn fulfilment(request: String, answer: &Fetched) -> FulfillRequestParams {
    // As bytes, since a header need not be UTF-8.
    let lines = answer.headers.iter();
    let lines = lines.map(|(name, value)| [name.as_ref(), &b": "[..], value.as_bytes()].concat());
    let headers = BASE64_STANDARD.encode(lines.collect::<Vec<_>>().join(&0));
    // The browser refuses a status that it has no phrase for.
    let status = StatusCode::from_u16(answer.status).ok();
    let phrase = status.and_then(|status| status.canonical_reason());
    FulfillRequestParams {
        binary_response_headers: Some(headers.into()),
        response_phrase: Some(phrase.unwrap_or("Unknown").to_owned()),
        body: Some(BASE64_STANDARD.encode(&answer.body).into()),
        ..FulfillRequestParams::new(request, answer.status)
    }
}

fn names_a_file(request: &Outgoing) -> bool {
    let body = request.body.as_deref().unwrap_or_default();
    let mark = b"; filename=\"";
    memchr::memmem::find_iter(body, mark).any(|at| body.get(at + mark.len()) != Some(&b'"'))
}

/// A form that is sent again names its files, and no longer holds their bytes.
fn lost_files(request: String) -> FulfillRequestParams {
    let reason = "wma sent nothing: in a remote browser, a form cannot send files to a new tab.";
    FulfillRequestParams {
        response_headers: Some(vec![HeaderEntry::new("content-type", "text/plain")]),
        body: Some(BASE64_STANDARD.encode(reason).into()),
        ..FulfillRequestParams::new(request, 502)
    }
}

fn fail(session: &Session, request: String) {
    session.send(FailRequestParams::new(request, ErrorReason::Failed));
}

/// As many as Chromium has connections to one proxy.
const MOST_AT_ONCE: usize = 32;
const MOST_WAITING: usize = 2_000;
const KEPT_DOCUMENTS: usize = 4;

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_body_is_relayed_whole_or_not_at_all() {
        let body = |parts: Value| {
            let request = json!({
                "url": "http://site.test/", "method": "POST", "headers": {},
                "hasPostData": true, "postDataEntries": parts,
            });
            Request::deserialize(request).unwrap().outgoing()?.body
        };
        let whole = body(json!([{"bytes": "/wA="}, {"bytes": "YQ=="}]));
        assert_eq!(whole.unwrap()[..], [255, 0, b'a']);
        assert_eq!(body(json!([{"bytes": "YQ=="}, {}])), None);
        assert_eq!(body(Value::Null), None);
    }
}
