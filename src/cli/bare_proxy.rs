//! The proxy with no browser, so that a benchmark can load it. It prints its address.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::future::BoxFuture;
use http::HeaderMap;

use super::local::AllowLocal;
use super::{Context, Outcome, output};
use crate::egress::{self, Decision, Egress, Ending, Gate, Interest, Observer, Outgoing, Proxy};

/// Forwards all that the guard allows, and is handed each body as a capture is.
struct Watching;

pub async fn run(context: &Context, local: &AllowLocal) -> Outcome {
    let egress = Egress::new(local.grants(context).await?, &context.network)?;
    let proxy = Proxy::start(egress, Arc::new(Watching)).await?;
    output::line(proxy.address().to_string());
    std::future::pending().await
}

impl Gate for Watching {
    fn decide<'a>(&'a self, request: &'a Outgoing) -> BoxFuture<'a, Decision> {
        Box::pin(std::future::ready(Decision::Forward {
            headers: request.headers.clone(),
            observer: Some(Box::new(Self)),
        }))
    }
}

impl Observer for Watching {
    fn failed(&mut self, _: &egress::Error) {}

    fn head(&mut self, _: u16, _: &mut HeaderMap) -> Interest {
        Interest::Body
    }

    fn body(&mut self, _: Bytes, _: Ending) {}
}
