//! Live progress on stderr, and Ctrl+C.

use std::io::{IsTerminal, Write, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use tokio_util::sync::CancellationToken;
use unicode_width::UnicodeWidthChar;

use super::output;
use crate::secrets::{Redacted, redact};

/// One line that is rewritten in place on a terminal, and a line per report anywhere else.
pub struct Progress {
    started: Instant,
    in_place: bool,
    /// The last report, which is not repeated.
    last: Mutex<String>,
    watcher: Option<Watcher>,
}

/// Someone who follows the work, and may stop it, from somewhere other than the terminal.
struct Watcher {
    report: Box<dyn Fn(&str) + Send + Sync>,
    stop: CancellationToken,
}

impl Progress {
    pub fn start() -> Self {
        let dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        Self {
            started: Instant::now(),
            in_place: stderr().is_terminal() && !dumb,
            last: Mutex::default(),
            watcher: None,
        }
    }

    /// Reports to a function instead of the terminal, and takes `stop` in place of Ctrl+C.
    pub fn watched(report: Box<dyn Fn(&str) + Send + Sync>, stop: CancellationToken) -> Self {
        Self {
            started: Instant::now(),
            in_place: false,
            last: Mutex::default(),
            watcher: Some(Watcher { report, stop }),
        }
    }

    /// A token that is cancelled when the user asks to stop.
    pub fn stop(&self) -> CancellationToken {
        let watcher = self.watcher.as_ref();
        watcher.map_or_else(stop_on_interrupt, |watcher| watcher.stop.clone())
    }

    /// A line that stays, and has no time before it.
    pub fn note(&self, text: &str) {
        match &self.watcher {
            Some(watcher) => (watcher.report)(text),
            None => {
                self.clear();
                output::note(text);
            }
        }
    }

    pub fn report(&self, text: &str) {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if *last == text {
            return;
        }
        text.clone_into(&mut last);
        if let Some(watcher) = &self.watcher {
            return (watcher.report)(text);
        }
        let line = format!("[{:>3}s] {text}", self.started.elapsed().as_secs());
        if self.in_place && !text.starts_with("warning") {
            overwrite(&redact(&line));
        } else {
            self.clear();
            output::note(line);
        }
    }

    fn clear(&self) {
        if self.in_place {
            overwrite(&redact(""));
            let _ = write!(stderr(), "\r");
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.clear();
    }
}

/// A token that the first Ctrl+C cancels. The second ends the process.
pub fn stop_on_interrupt() -> CancellationToken {
    let stop = CancellationToken::new();
    let token = stop.clone();
    tokio::spawn(async move {
        if tokio::signal::ctrl_c().await.is_err() {
            return;
        }
        token.cancel();
        output::note("");
        output::note("Stopping, and keeping what was captured. Press Ctrl+C again to quit.");
        if tokio::signal::ctrl_c().await.is_ok() {
            std::process::exit(INTERRUPTED);
        }
    });
    stop
}

/// Pads with spaces instead of erasing, which needs no escape codes on any platform.
fn overwrite(line: &Redacted) {
    let line = output::visible(&line.to_string());
    let mut left = WIDTH;
    let mut fits = |c: &char| {
        left.checked_sub(c.width().unwrap_or(0))
            .map(|l| left = l)
            .is_some()
    };
    let line: String = line.chars().take_while(&mut fits).collect();
    let _ = write!(stderr(), "\r{line}{}", " ".repeat(left));
}

/// A line that wrapped could not be rewritten, and few terminals are narrower than this.
const WIDTH: usize = 78;
const INTERRUPTED: i32 = 130;
