//! Has the browser record a performance trace, and fetches it.

use std::sync::Mutex;
use std::time::Duration;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use chromiumoxide_cdp::cdp::browser_protocol::io::{CloseParams, ReadParams, StreamHandle};
use chromiumoxide_cdp::cdp::browser_protocol::tracing::{
    EndParams, StartParams, StartTransferMode, TraceConfig,
};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::Tab;
use crate::browser::cdp::Session;
use crate::browser::{Browser, Error, lock};
use crate::outcome::failure::{Code, Failure};

#[derive(Default)]
pub struct Tracer {
    /// That of the tab in which the trace was started.
    session: Mutex<Option<Session>>,
    waiter: Mutex<Option<oneshot::Sender<Complete>>>,
}

pub struct Trace {
    /// In the Trace Event format.
    pub json: Vec<u8>,
    /// The browser's buffer filled, and later events were lost.
    pub is_cut: bool,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Complete {
    stream: StreamHandle,
    data_loss_occurred: bool,
}

impl Browser {
    pub fn is_tracing(&self) -> bool {
        lock(&self.events.tracer.session).is_some()
    }

    pub async fn start_trace(&self, tab: &Tab) -> Result<(), Failure> {
        let config = TraceConfig {
            trace_buffer_size_in_kb: Some(BUFFER_KIB),
            included_categories: Some(CATEGORIES.map(str::to_owned).into()),
            excluded_categories: Some(vec!["*".to_owned()]),
            ..Default::default()
        };
        let start = StartParams {
            transfer_mode: Some(StartTransferMode::ReturnAsStream),
            trace_config: Some(config),
            ..Default::default()
        };
        tab.page.session.run(start).await?;
        *lock(&self.events.tracer.session) = Some(tab.page.session.clone());
        Ok(())
    }

    /// `None` if nothing was being traced.
    pub async fn stop_trace(&self) -> Result<Option<Trace>, Failure> {
        let tracer = &self.events.tracer;
        let Some(session) = lock(&tracer.session).take() else {
            return Ok(None);
        };
        let (waiter, complete) = oneshot::channel();
        *lock(&tracer.waiter) = Some(waiter);
        session.run(EndParams::default()).await.map_err(|_| {
            let message = "The trace was lost with the tab in which it was started.";
            Failure::new(
                Code::BrowserFailed,
                message,
                "Trace again, and keep that tab open.",
            )
        })?;
        let complete = timeout(PATIENCE, complete).await.or(Err(Error::Timeout))?;
        let complete = complete.or(Err(Error::Gone))?;
        let json = read_all(&session, &complete.stream).await;
        session.send(CloseParams::new(complete.stream));
        Ok(Some(Trace {
            json: json?,
            is_cut: complete.data_loss_occurred,
        }))
    }
}

impl Tracer {
    pub(in crate::browser) fn hear(&self, method: &str, event: &Value) {
        if method == "Tracing.tracingComplete"
            && let Ok(complete) = Complete::deserialize(event)
            && let Some(waiter) = lock(&self.waiter).take()
        {
            let _ = waiter.send(complete);
        }
    }
}

async fn read_all(session: &Session, stream: &StreamHandle) -> Result<Vec<u8>, Failure> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Part {
        data: String,
        #[serde(default)]
        base64_encoded: bool,
        eof: bool,
    }
    let mut all = Vec::new();
    while all.len() <= MOST_BYTES {
        let part: Part = session.ask(ReadParams::new(stream.clone())).await?;
        match part.base64_encoded {
            true => all.extend(BASE64_STANDARD.decode(part.data).unwrap_or_default()),
            false => all.extend(part.data.into_bytes()),
        }
        if part.eof {
            return Ok(all);
        }
    }
    let message = "The trace is over 64 MiB, and was not kept.";
    Err(Failure::new(Code::TooLarge, message, "Trace fewer steps."))
}

/// What a performance panel draws. None holds pictures, sources or the network's own log.
const CATEGORIES: [&str; 6] = [
    "devtools.timeline",
    "disabled-by-default-devtools.timeline",
    "disabled-by-default-devtools.timeline.frame",
    "blink.user_timing",
    "loading",
    "v8.execute",
];
const BUFFER_KIB: f64 = 24.0 * 1024.0;
const MOST_BYTES: usize = 64 << 20;
const PATIENCE: Duration = Duration::from_secs(30);
