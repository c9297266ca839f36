//! Shows a gate the traffic that the browser reports, as a proxy would. It can only watch.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::fetch::{
    self, ContinueRequestParams, GetResponseBodyParams, RequestPattern, RequestStage,
};
use chromiumoxide_cdp::cdp::browser_protocol::network::ResourceType;
use http::header::{CONTENT_TYPE, HeaderMap, HeaderName};
use serde::Deserialize;
use serde_json::Value;
use tokio::runtime::Handle;
use url::Url;

use super::cdp::Session;
use super::lock;
use crate::egress::{Decision, Ending, Gate, Interest, Keyring, Observer, Outgoing};

#[derive(Clone)]
pub struct Overhearer {
    gate: Arc<dyn Gate>,
    keyring: Keyring,
    runtime: Handle,
    /// By the browser's id for the request.
    awaited: Arc<Mutex<HashMap<String, Awaited>>>,
}

type Awaited = (Outgoing, Box<dyn Observer>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Paused {
    request: Request,
    response_status_code: Option<u16>,
    #[serde(default)]
    response_headers: Vec<Header>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Request {
    url: Url,
    method: String,
    headers: HashMap<String, String>,
    post_data: Option<String>,
}

#[derive(Deserialize)]
struct Header {
    name: String,
    value: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    body: String,
    base64_encoded: bool,
}

impl Overhearer {
    pub fn new(gate: Arc<dyn Gate>, keyring: Keyring) -> Self {
        Self {
            gate,
            keyring,
            runtime: Handle::current(),
            awaited: Arc::default(),
        }
    }

    /// Pauses every request, and the answers to pages and scripts.
    pub fn interest() -> fetch::EnableParams {
        let answers = [
            ResourceType::Document,
            ResourceType::Xhr,
            ResourceType::Fetch,
        ];
        let answers = answers.map(|kind| RequestPattern {
            resource_type: Some(kind),
            request_stage: Some(RequestStage::Response),
            ..Default::default()
        });
        fetch::EnableParams {
            patterns: Some([&[RequestPattern::default()], &answers[..]].concat()),
            ..Default::default()
        }
    }

    pub fn is_answer(paused: &Value) -> bool {
        let marks = ["responseStatusCode", "responseErrorReason"];
        marks.iter().any(|mark| paused.get(mark).is_some())
    }

    /// Takes a paused request or answer, and lets it go on once the gate has seen it.
    pub fn hear(&self, session: &Session, params: Value) {
        let (this, session) = (self.clone(), session.clone());
        self.runtime.spawn(async move {
            let id = params["requestId"].as_str().unwrap_or_default().to_owned();
            match (Self::is_answer(&params), serde_json::from_value(params)) {
                (true, Ok(paused)) => this.answer(&session, &id, paused).await,
                (false, Ok(Paused { request, .. })) => this.request(&id, request).await,
                (_, Err(_)) => None,
            };
            session.send(ContinueRequestParams::new(id));
        });
    }

    async fn request(&self, id: &str, request: Request) -> Option<()> {
        let request = Outgoing {
            method: request.method.parse().ok()?,
            url: request.url,
            headers: header_map(request.headers),
            body: request.post_data.map(Into::into),
        };
        if let Decision::Forward { observer, .. } = self.gate.decide(&request).await {
            lock(&self.awaited).insert(id.to_owned(), (request, observer?));
        }
        Some(())
    }

    async fn answer(&self, session: &Session, id: &str, paused: Paused) -> Option<()> {
        let (request, mut observer) = lock(&self.awaited).remove(id)?;
        let status = paused.response_status_code?;
        let headers = paused.response_headers.into_iter();
        let mut headers = header_map(headers.map(|header| (header.name, header.value)));
        self.keyring.overhear(&request, status, &headers);
        let kind = headers.get(CONTENT_TYPE).map(|kind| kind.as_bytes());
        let is_stream = kind.is_some_and(|kind| kind.starts_with(b"text/event-stream"));
        let is_wanted = observer.head(status, &mut headers) == Interest::Body;
        if is_wanted && !is_stream && !(300..400).contains(&status) {
            let body = session.ask::<Body>(GetResponseBodyParams::new(id.to_owned()));
            let body = tokio::time::timeout(SLOWEST_BODY, body).await.ok()?.ok()?;
            let bytes = match body.base64_encoded {
                true => STANDARD.decode(body.body).ok()?,
                false => body.body.into_bytes(),
            };
            observer.body(bytes.into(), Ending::Complete);
        }
        Some(())
    }
}

fn header_map(pairs: impl IntoIterator<Item = (String, String)>) -> HeaderMap {
    let header = |(name, value)| {
        let name: HeaderName = String::try_into(name).ok()?;
        Some((name, String::try_into(value).ok()?))
    };
    pairs.into_iter().filter_map(header).collect()
}

/// The page waits for as long as its answer is being read.
const SLOWEST_BODY: Duration = Duration::from_secs(10);
