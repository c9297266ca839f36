//! What a steered browser puts before its user: tabs, dialogs, messages and downloads.

use std::collections::{HashMap, VecDeque};
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;

use chromiumoxide_cdp::cdp::browser_protocol::browser::CancelDownloadParams;
use chromiumoxide_cdp::cdp::browser_protocol::page::HandleJavaScriptDialogParams;
use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::browser::cdp::Session;
use crate::browser::{Error, lock};
use crate::secrets::redact;
use crate::text::wording::clip;

pub struct WindowState {
    /// Where the browser writes downloads, each under an id of its own making.
    pub(in crate::browser) staging: PathBuf,
    state: Mutex<State>,
}

#[derive(Debug, Clone)]
pub struct Dialog {
    /// `alert`, `confirm` or `prompt`.
    pub kind: String,
    pub message: String,
    default: String,
    tab: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
    Info,
    Debug,
}

#[derive(Debug, Clone)]
pub struct Download {
    pub url: String,
    pub suggested_name: String,
    pub progress: Progress,
    id: String,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Progress {
    Running {
        bytes: u64,
    },
    /// The whole file is at this path, until the browser closes.
    Complete(PathBuf),
    Stopped(&'static str),
}

#[derive(Default)]
struct State {
    /// The targets of the open tabs, oldest first.
    tabs: Vec<String>,
    dialog: Option<(Session, Dialog)>,
    /// Cancelled while a dialog is open, since its page then answers no command.
    blocked: CancellationToken,
    /// The file input that last asked for files.
    chooser: Option<(Session, i64)>,
    console: VecDeque<(Level, String)>,
    /// How many of the last messages are the current document's.
    recent: usize,
    downloads: Vec<Download>,
    /// The ids of frames. A frame's number in a ref is one more than its index.
    frames: Vec<String>,
    /// The next ref of each frame, by its number. All top frames share number 0.
    refs: HashMap<usize, u64>,
}

impl WindowState {
    pub(in crate::browser) fn new(staging: PathBuf) -> Self {
        let state = Mutex::default();
        Self { staging, state }
    }

    pub fn tabs(&self) -> Vec<String> {
        lock(&self.state).tabs.clone()
    }

    pub fn dialog(&self) -> Option<Dialog> {
        Some(lock(&self.state).dialog.as_ref()?.1.clone())
    }

    /// Answers the open dialog, if there is one.
    pub async fn answer(&self, accept: bool, text: Option<String>) -> Result<(), Error> {
        let Some((session, dialog)) = lock(&self.state).dialog.clone() else {
            return Ok(());
        };
        let answer = HandleJavaScriptDialogParams {
            prompt_text: text.or(Some(dialog.default)),
            ..HandleJavaScriptDialogParams::new(accept)
        };
        // Before the command, since the page may open its next dialog at once.
        lock(&self.state).unblock();
        session.run(answer).await
    }

    pub fn asks_for_files(&self) -> bool {
        lock(&self.state).chooser.is_some()
    }

    /// The console's messages at a level or above: of the current document, or all that are kept.
    pub fn console(&self, least: Level, all: bool) -> Vec<(Level, String)> {
        let state = lock(&self.state);
        let older = state.console.len().saturating_sub(state.recent);
        let messages = state.console.iter().skip(if all { 0 } else { older });
        messages
            .filter(|(level, _)| *level <= least)
            .cloned()
            .collect()
    }

    pub fn downloads(&self) -> Vec<Download> {
        lock(&self.state).downloads.clone()
    }

    pub(super) fn take_chooser(&self) -> Option<(Session, i64)> {
        lock(&self.state).chooser.take()
    }

    pub(super) fn frame_number(&self, id: &str) -> usize {
        let frames = &mut lock(&self.state).frames;
        let index = frames.iter().position(|known| known == id);
        1 + index.unwrap_or_else(|| {
            frames.push(id.to_owned());
            frames.len() - 1
        })
    }

    /// The next ref of a frame, once it has been raised to at least `next`.
    pub(super) fn next_ref(&self, frame: usize, next: u64) -> u64 {
        let mut state = lock(&self.state);
        let known = state.refs.entry(frame).or_insert(1);
        *known = next.max(*known);
        *known
    }

    pub(in crate::browser) fn blocked(&self) -> CancellationToken {
        lock(&self.state).blocked.clone()
    }

    pub(in crate::browser) fn opened(&self, tab: &str) {
        lock(&self.state).tabs.push(tab.to_owned());
    }

    /// Forgets a tab, and any dialog of its own.
    pub fn closed(&self, tab: &str) {
        let mut state = lock(&self.state);
        state.tabs.retain(|known| known != tab);
        if state
            .dialog
            .as_ref()
            .is_some_and(|(_, dialog)| dialog.tab == tab)
        {
            state.unblock();
        }
    }

    pub fn is_full(&self) -> bool {
        lock(&self.state).tabs.len() >= MOST_TABS
    }

    pub(in crate::browser) fn hear(
        &self,
        session: &Session,
        tab: Option<&str>,
        method: &str,
        event: &Value,
    ) {
        let text = |key: &str| short(event[key].as_str().unwrap_or_default());
        let mut state = lock(&self.state);
        match method {
            "Page.javascriptDialogOpening" if event["type"] != "beforeunload" => {
                let dialog = Dialog {
                    kind: text("type"),
                    message: text("message"),
                    default: text("defaultPrompt"),
                    tab: tab.unwrap_or_default().to_owned(),
                };
                state.dialog = Some((session.clone(), dialog));
                state.blocked.cancel();
            }
            "Page.javascriptDialogClosed" => state.unblock(),
            "Page.fileChooserOpened" => {
                let input = event["backendNodeId"].as_i64();
                state.chooser = input.map(|input| (session.clone(), input));
            }
            "Page.frameNavigated" if event["frame"]["parentId"].is_null() => {
                (state.recent, state.chooser) = (0, None);
            }
            "Runtime.consoleAPICalled" => {
                let level = match event["type"].as_str() {
                    Some("error" | "assert") => Level::Error,
                    Some("warning") => Level::Warning,
                    Some("debug" | "trace") => Level::Debug,
                    _ => Level::Info,
                };
                let values = event["args"].as_array().into_iter().flatten();
                state.log(level, &values.map(shown).collect::<Vec<_>>().join(" "));
            }
            "Runtime.exceptionThrown" => {
                let thrown = shown(&event["exceptionDetails"]["exception"]);
                state.log(Level::Error, &format!("Uncaught {thrown}"));
            }
            "Browser.downloadWillBegin" => drop(state.begin_download(event)),
            "Browser.downloadProgress" => self.follow(&mut state, session, event),
            _ => {}
        }
    }

    /// A remote browser's download, with its bytes if they passed through wma.
    pub(in crate::browser) fn receive(&self, event: &Value, body: Option<&[u8]>) {
        let mut state = lock(&self.state);
        let path = self.staging.join(state.downloads.len().to_string());
        let Some(progress @ Progress::Running { .. }) = state.begin_download(event) else {
            return;
        };
        let write = |body| fs::create_dir_all(&self.staging).and_then(|()| fs::write(&path, body));
        *progress = match body.map(write) {
            Some(Ok(())) => Progress::Complete(path),
            Some(Err(_)) => Progress::Stopped("it could not be written"),
            None => Progress::Stopped("it was made in the remote browser, and stays there"),
        };
    }

    fn follow(&self, state: &mut State, session: &Session, event: &Value) {
        let id = event["guid"].as_str().unwrap_or_default();
        let size = |key: &str| event[key].as_f64().unwrap_or_default() as u64;
        let (bytes, path) = (size("receivedBytes"), self.staging.join(id));
        let download = state.downloads.iter_mut().find(|one| one.id == id);
        let progress = download.map(|download| &mut download.progress);
        let is_wanted = progress.is_some_and(|progress| {
            if matches!(progress, Progress::Running { .. }) {
                *progress = match event["state"].as_str() {
                    _ if bytes.max(size("totalBytes")) > LONGEST_FILE => {
                        Progress::Stopped("it is over the limit of 100 MiB")
                    }
                    Some("completed") => Progress::Complete(path.clone()),
                    Some("canceled") => Progress::Stopped("it broke off, or was refused"),
                    _ => Progress::Running { bytes },
                };
            }
            !matches!(progress, Progress::Stopped(_))
        });
        match event["state"].as_str() {
            Some("inProgress") if !is_wanted => session.send(CancelDownloadParams::new(id)),
            Some("completed") if !is_wanted => drop(fs::remove_file(path)),
            _ => {}
        }
    }
}

impl State {
    /// The first download past the limit is listed as stopped, and later ones are not listed.
    fn begin_download(&mut self, event: &Value) -> Option<&mut Progress> {
        let text = |key: &str| event[key].as_str().unwrap_or_default();
        let progress = match self.downloads.len() {
            ..MOST_DOWNLOADS => Progress::Running { bytes: 0 },
            MOST_DOWNLOADS => Progress::Stopped("the limit of 20 downloads was reached"),
            _ => return None,
        };
        self.downloads.push(Download {
            url: clip(text("url"), LONGEST_URL),
            suggested_name: clip(&short(text("suggestedFilename")), LONGEST_NAME),
            progress,
            id: short(text("guid")),
        });
        self.downloads.last_mut().map(|one| &mut one.progress)
    }

    fn unblock(&mut self) {
        if self.dialog.take().is_some() {
            self.blocked = CancellationToken::new();
        }
    }

    fn log(&mut self, level: Level, message: &str) {
        if self.console.len() == MOST_MESSAGES {
            self.console.pop_front();
        }
        self.console.push_back((level, short(message)));
        self.recent += 1;
    }
}

/// A value of the page's, as its console would show it in short.
fn shown(object: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
    match (&object["value"], &object["preview"]["properties"]) {
        (Value::Null, Value::Array(members)) if object["subtype"] != "error" => {
            let member = |m: &Value| format!("{}: {}", text(&m["name"]), text(&m["value"]));
            let members: Vec<String> = members.iter().map(member).collect();
            format!("{{{}}}", members.join(", "))
        }
        (Value::Null, _) => text(object.get("description").unwrap_or(&object["type"])),
        (value, _) => text(value),
    }
}

fn short(text: &str) -> String {
    clip(&redact(text).to_string(), LONGEST_TEXT)
}

const MOST_TABS: usize = 20;
const LONGEST_TEXT: usize = 400;
const LONGEST_NAME: usize = 120;
const LONGEST_URL: usize = 4_000;
const MOST_MESSAGES: usize = 500;
const MOST_DOWNLOADS: usize = 20;
pub const LONGEST_FILE: u64 = 100 << 20;
