//! Gates that judge nothing, for a browser whose traffic is not the proxy's to read.

use std::collections::BTreeSet;
use std::sync::Mutex;

use futures_util::future::BoxFuture;
use url::Url;

use crate::browser::lock;
use crate::egress::{Decision, Gate, Outgoing};

/// Leaves every request and tunnel to the guard, and notes where they go.
#[derive(Default)]
pub struct OpenGate(Mutex<BTreeSet<Url>>);

/// Lets nothing through.
pub struct Closed;

impl OpenGate {
    pub fn origins(&self) -> BTreeSet<Url> {
        lock(&self.0).clone()
    }
}

impl Gate for OpenGate {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        // The browser is told to send its own requests there.
        let is_background = request.url.host_str() == Some("sink.invalid");
        Box::pin(async move {
            if is_background {
                return Decision::Drop;
            }
            lock(&self.0).extend(request.url.join("/"));
            Decision::Forward {
                headers: request.headers.clone(),
                observer: None,
            }
        })
    }
}

impl Gate for Closed {
    fn decide<'a>(&'a self, _: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(async { Decision::Drop })
    }
}
