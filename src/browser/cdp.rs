//! The DevTools protocol: commands, their replies, and events. BiDi frames its messages alike.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, PipeReader, PipeWriter, Write};
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::BrowserContextId;
use chromiumoxide_types::Command;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use super::{Error, lock};
use crate::text::loose_json::parse;

/// Where commands go: the browser itself, or one page, frame or worker.
#[derive(Clone)]
pub struct Session {
    link: Arc<Link>,
    id: Option<String>,
}

/// The messages that are to go to the browser.
pub type Commands = mpsc::UnboundedReceiver<String>;

struct Link {
    outgoing: mpsc::UnboundedSender<String>,
    /// wma's own context, in a browser that is not its own.
    context: OnceLock<BrowserContextId>,
    /// Whether it leads to Firefox, through a bridge.
    is_bridged: AtomicBool,
    /// Why the browser stopped, if wma stopped it.
    end: OnceLock<Error>,
    next_id: AtomicU64,
    /// `None` once the browser has hung up.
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
    /// An object with a message in DevTools. In BiDi it is a code, and the message is beside it.
    error: Option<Value>,
    #[serde(default)]
    message: String,
}

impl Session {
    /// Returns the browser's own session, over a pair of pipes on which a NUL ends each message.
    pub fn connect(
        mut pipe: PipeWriter,
        replies: PipeReader,
        on_event: impl Fn(&Session, &str, Value) + Send + 'static,
    ) -> Self {
        let (browser, mut commands) = Self::unconnected();
        std::thread::spawn(move || {
            std::iter::from_fn(|| commands.blocking_recv())
                .try_for_each(|command| pipe.write_all((command + "\0").as_bytes()))
        });
        let reader = browser.clone();
        std::thread::spawn(move || {
            let frames = BufReader::with_capacity(1 << 16, replies).split(0);
            for frame in frames.map_while(Result::ok) {
                reader.receive(&frame, &on_event);
            }
            reader.close();
        });
        browser
    }

    /// The browser's own session, for a caller that sends its commands and calls [`Self::receive`].
    pub fn unconnected() -> (Self, Commands) {
        let (outgoing, commands) = mpsc::unbounded_channel();
        let link = Arc::new(Link {
            outgoing,
            context: OnceLock::new(),
            is_bridged: AtomicBool::new(false),
            end: OnceLock::new(),
            next_id: AtomicU64::new(1),
            waiting: Mutex::new(Some(HashMap::new())),
        });
        (Self { link, id: None }, commands)
    }

    /// Takes one message from the browser. `on_event` runs before any later reply is delivered.
    pub fn receive(&self, frame: &[u8], on_event: impl Fn(&Session, &str, Value)) {
        let Some(message) = parse::<Incoming>(frame) else {
            return;
        };
        if let Some(method) = &message.method {
            return on_event(&self.with_id(message.session_id), method, message.params);
        }
        let outcome = match &message.error {
            Some(error) => {
                let said = error["message"].as_str().unwrap_or(&message.message);
                Err(Error::Command(said.to_owned()))
            }
            None => Ok(message.params),
        };
        if let Some(id) = message.id {
            self.reply(id, outcome);
        }
    }

    pub fn reply(&self, id: u64, outcome: Result<Value, Error>) {
        let mut waiting = lock(&self.link.waiting);
        if let Some(waiter) = waiting.as_mut().and_then(|all| all.remove(&id)) {
            let _ = waiter.send(outcome);
        }
    }

    pub fn mark_bridged(&self) {
        self.link.is_bridged.store(true, Ordering::Relaxed);
    }

    pub fn is_bridged(&self) -> bool {
        self.link.is_bridged.load(Ordering::Relaxed)
    }

    /// Fails every command that has no reply yet, and all later ones.
    pub fn close(&self) {
        *lock(&self.link.waiting) = None;
    }

    /// As [`Self::close`], with the error that they are to get.
    pub fn close_with(&self, error: Error) {
        self.link.end.get_or_init(|| error);
        self.close();
    }

    pub fn end(&self) -> Error {
        self.link.end.get().cloned().unwrap_or(Error::Gone)
    }

    pub fn confine(&self, context: String) {
        self.link.context.get_or_init(|| context.into());
    }

    /// The context that commands about tabs, cookies and downloads must name. Only a remote
    /// browser has one.
    pub fn context(&self) -> Option<BrowserContextId> {
        self.link.context.get().cloned()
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
            None => return Err(self.end()),
        };
        self.write(id, &command);
        let reply = tokio::time::timeout(REPLY_LIMIT, reply).await;
        let value = reply.or(Err(Error::Timeout))?.map_err(|_| self.end())??;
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
        let _ = self.link.outgoing.send(message.to_string());
    }
}

const REPLY_LIMIT: Duration = Duration::from_secs(40);
