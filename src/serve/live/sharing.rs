//! Takes a call to its caller's browser.
//!
//! Over HTTP, the older protocol's session id names a client's browser. The newer protocol has no
//! sessions, so opening a page gives a handle, which later calls pass back.

use std::sync::Arc;
use std::time::Instant;

use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use super::Live;
use super::catalog::{HANDLE, invalid};
use super::dispatch::Dispatcher;
use super::operation::Operation;
use super::seats::{SWEEP, Seats, Sharing};
use crate::loopback::random_token;
use crate::outcome::failure::Failure;
use crate::recording::Recording;
use crate::replay::Arguments;
use crate::store::Site;

pub enum Browsers {
    One(Box<Mutex<Dispatcher>>),
    Many(Arc<Seats<Mutex<Dispatcher>>>),
}

impl Browsers {
    pub fn many(sharing: Sharing) -> Self {
        let seats = Arc::new(Seats::new(sharing));
        let watched = Arc::downgrade(&seats);
        tokio::spawn(async move {
            while let Some(idle) = watched.upgrade().map(|seats| seats.sweep(Instant::now())) {
                close(idle);
                tokio::time::sleep(SWEEP).await;
            }
        });
        Self::Many(seats)
    }
}

impl Live {
    pub async fn call(
        &self,
        tool: &str,
        mut arguments: Arguments,
        client: Option<&str>,
    ) -> Result<CallToolResult, Failure> {
        let handle = match self.browsers {
            Browsers::One(_) => None,
            Browsers::Many(_) => take_handle(&mut arguments)?,
        };
        let identity = json!([tool, arguments]);
        let request = self.catalog.read(tool, arguments)?;
        let seats = match &self.browsers {
            Browsers::One(only) => return self.call_in(only, tool, identity, request).await,
            Browsers::Many(seats) => seats,
        };
        let opens = request.operation.url().is_some()
            || request.visit.is_some()
            || matches!(request.operation, Operation::Batch { .. });
        let quits = matches!(request.operation, Operation::Quit);
        let minted = (handle.is_none() && client.is_none() && opens).then(new_handle);
        let key = handle.as_deref().or(client).or(minted.as_deref());
        let new = || Mutex::new(Dispatcher::new(self.settings.clone(), self.catalog.clone()));
        let may_begin = handle.is_none() && key.is_some();
        let key = key.unwrap_or_default();
        let seat = seats.take(key, may_begin.then_some(new))?;
        let mut outcome = self.call_in(&seat, tool, identity, request).await;
        drop(seat);
        seats.touch(key);
        match (&mut outcome, &minted) {
            // Nobody will learn its handle.
            (Err(_), Some(_)) => self.leave(key),
            (Ok(_), _) if quits => self.leave(key),
            (Ok(result), Some(handle)) => result.content.push(ContentBlock::text(format!(
                "Pass {HANDLE}=\"{handle}\" in every later call to use this browser."
            ))),
            _ => {}
        }
        outcome
    }

    /// What a client's browser has seen of a site, if it has seen more since this was last asked.
    pub async fn news_of(&self, site: &Site, client: Option<&str>) -> Option<Recording> {
        let entry = &site.spec.entry;
        match &self.browsers {
            Browsers::One(only) => only.lock().await.news_of(entry),
            Browsers::Many(seats) => {
                let seat = seats
                    .take(client?, None::<fn() -> Mutex<Dispatcher>>)
                    .ok()?;
                seat.lock().await.news_of(entry)
            }
        }
    }

    /// Closes a client's browser, once any call in it has ended.
    pub fn leave(&self, key: &str) {
        if let Browsers::Many(seats) = &self.browsers {
            close(seats.leave(key).into_iter().collect());
        }
    }
}

fn take_handle(arguments: &mut Arguments) -> Result<Option<String>, Failure> {
    match arguments.shift_remove(HANDLE) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(handle)) => Ok(Some(handle).filter(|handle| !handle.is_empty())),
        Some(_) => Err(invalid(
            format!("`{HANDLE}` must be a string."),
            "Pass it as opening a page gave it.",
        )),
    }
}

fn new_handle() -> String {
    random_token()[..HANDLE_LENGTH].to_owned()
}

/// Ending a browser waits for its processes, which must not hold up other calls.
fn close(browsers: Vec<Arc<Mutex<Dispatcher>>>) {
    if !browsers.is_empty() {
        tokio::task::spawn_blocking(move || drop(browsers));
    }
}

/// 96 bits.
const HANDLE_LENGTH: usize = 16;
