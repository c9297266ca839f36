//! The DevTools protocol over a pair of pipes: JSON messages, each ended by a NUL.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use chromiumoxide_types::Command;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{Error, lock};
use crate::loose_json::parse;

/// Where commands go: the browser itself, or one page, frame or worker.
#[derive(Clone)]
pub struct Session {
    link: Arc<Link>,
    id: Option<String>,
}

struct Link {
    outgoing: mpsc::Sender<Vec<u8>>,
    next_id: AtomicU64,
    /// `None` once the browser has closed the pipe.
    waiting: Mutex<Option<HashMap<u64, Waiter>>>,
}

type Waiter = oneshot::Sender<Result<Value, Error>>;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Incoming {
    id: Option<u64>,
    session_id: Option<String>,
    method: Option<String>,
    #[serde(default, alias = "result")]
    params: Value,
    error: Option<Refusal>,
}

#[derive(Deserialize)]
struct Refusal {
    message: String,
}

impl Session {
    /// Returns the browser's own session. `on_event` runs before any later reply is delivered.
    pub fn connect(
        mut commands: PipeWriter,
        replies: PipeReader,
        on_event: impl Fn(&Session, &str, Value) + Send + 'static,
    ) -> Self {
        let (outgoing, queue) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || {
            queue
                .iter()
                .try_for_each(|bytes| commands.write_all(&bytes))
        });
        let browser = Self {
            link: Arc::new(Link {
                outgoing,
                next_id: AtomicU64::new(1),
                waiting: Mutex::new(Some(HashMap::new())),
            }),
            id: None,
        };
        let reader = browser.clone();
        std::thread::spawn(move || reader.read(replies, on_event));
        browser
    }

    pub fn id(&self) -> Option<&str> {
        self.id.as_deref()
    }

    pub fn child(&self, id: &str) -> Self {
        self.with_id(Some(id.to_owned()))
    }

    pub fn browser(&self) -> Self {
        self.with_id(None)
    }

    pub fn is_open(&self) -> bool {
        lock(&self.link.waiting).is_some()
    }

    /// Sends a command whose outcome does not matter.
    pub fn send(&self, command: impl Command) {
        self.write(self.link.next_id.fetch_add(1, Ordering::Relaxed), &command);
    }

    pub async fn run(&self, command: impl Command) -> Result<(), Error> {
        self.ask::<IgnoredAny>(command).await.map(drop)
    }

    /// Reads the reply into the caller's own type, which a newer browser's additions cannot break.
    pub async fn ask<T: DeserializeOwned>(&self, command: impl Command) -> Result<T, Error> {
        let id = self.link.next_id.fetch_add(1, Ordering::Relaxed);
        let (waiter, reply) = oneshot::channel();
        match lock(&self.link.waiting).as_mut() {
            Some(waiting) => {
                waiting.retain(|_, waiter| !waiter.is_closed());
                waiting.insert(id, waiter)
            }
            None => return Err(Error::Gone),
        };
        self.write(id, &command);
        let reply = tokio::time::timeout(REPLY_LIMIT, reply).await;
        let value = reply.or(Err(Error::Timeout))?.or(Err(Error::Gone))??;
        serde_json::from_value(value).map_err(|error| Error::Command(error.to_string()))
    }

    fn with_id(&self, id: Option<String>) -> Self {
        let link = Arc::clone(&self.link);
        Self { link, id }
    }

    fn write(&self, id: u64, command: &impl Command) {
        let mut message = json!({"id": id, "method": command.identifier(), "params": command});
        if let Some(session) = &self.id {
            message["sessionId"] = json!(session);
        }
        let mut bytes = message.to_string().into_bytes();
        bytes.push(0);
        let _ = self.link.outgoing.send(bytes);
    }

    fn read(&self, replies: PipeReader, on_event: impl Fn(&Session, &str, Value)) {
        let frames = BufReader::with_capacity(1 << 16, replies).split(0);
        for message in frames
            .map_while(Result::ok)
            .filter_map(|f| parse::<Incoming>(&f))
        {
            if let Some(method) = &message.method {
                on_event(&self.with_id(message.session_id), method, message.params);
                continue;
            }
            let mut waiting = lock(&self.link.waiting);
            if let Some(waiter) = message.id.and_then(|id| waiting.as_mut()?.remove(&id)) {
                let _ = waiter.send(match message.error {
                    Some(refusal) => Err(Error::Command(refusal.message)),
                    None => Ok(message.params),
                });
            }
        }
        *lock(&self.link.waiting) = None;
    }
}

const REPLY_LIMIT: Duration = Duration::from_secs(40);
