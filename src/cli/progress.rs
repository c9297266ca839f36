//! Live progress on stderr, and Ctrl+C.

use std::io::{IsTerminal, stderr};
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use tokio_util::sync::CancellationToken;

use super::output;
use super::status_line::StatusLine;
use crate::capture;
use crate::text::wording::count;

/// A moving display on a terminal, and a line per report anywhere else.
pub struct Progress {
    audience: Audience,
    /// The last report, which is not repeated.
    last: Mutex<String>,
}

enum Audience {
    Terminal(StatusLine),
    Log {
        started: Instant,
    },
    /// Someone who follows the work, and may stop it, from somewhere other than the terminal.
    Watcher {
        report: Box<dyn Fn(&str) + Send + Sync>,
        stop: CancellationToken,
    },
}

impl Progress {
    pub fn start() -> Self {
        let dumb = std::env::var_os("TERM").is_some_and(|term| term == "dumb");
        let audience = match stderr().is_terminal() && !dumb {
            true => Audience::Terminal(StatusLine::default()),
            false => Audience::Log {
                started: Instant::now(),
            },
        };
        Self {
            audience,
            last: Mutex::default(),
        }
    }

    /// Reports to a function instead of the terminal, and takes `stop` in place of Ctrl+C.
    pub fn watched(report: Box<dyn Fn(&str) + Send + Sync>, stop: CancellationToken) -> Self {
        Self {
            audience: Audience::Watcher { report, stop },
            last: Mutex::default(),
        }
    }

    /// A token that is cancelled when the user asks to stop.
    pub fn stop(&self) -> CancellationToken {
        match &self.audience {
            Audience::Watcher { stop, .. } => stop.clone(),
            _ => stop_on_interrupt(),
        }
    }

    /// A line that stays, and has no time before it.
    pub fn note(&self, text: &str) {
        match &self.audience {
            Audience::Terminal(status) => status.print_above(text),
            Audience::Log { .. } => output::note(text),
            Audience::Watcher { report, .. } => report(text),
        }
    }

    pub fn report(&self, text: &str) {
        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        if *last == text {
            return;
        }
        text.clone_into(&mut last);
        match &self.audience {
            Audience::Terminal(status) if text.starts_with("warning") => status.print_above(text),
            Audience::Terminal(status) => status.show(text),
            Audience::Log { started } => {
                output::note(format!("[{:>3}s] {text}", started.elapsed().as_secs()));
            }
            Audience::Watcher { report, .. } => report(text),
        }
    }

    pub fn report_exploring(&self, event: capture::Progress) {
        match event {
            capture::Progress::Unsandboxed(reason) => self.report(&format!(
                "warning: The browser runs without its sandbox, since {reason}."
            )),
            capture::Progress::Step {
                pages,
                max_pages,
                exchanges,
                doing,
            } => match &self.audience {
                Audience::Terminal(status) => status.show_pages(pages, max_pages, &doing),
                _ => {
                    let requests = count(exchanges, "request");
                    self.report(&format!("{pages}/{max_pages} pages, {requests}: {doing}"));
                }
            },
        }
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

const INTERRUPTED: i32 = 130;
