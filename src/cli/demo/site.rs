//! Serves the sample site on loopback.

use std::convert::Infallible;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use bytes::Bytes;
use http::{Method, Request, Response};
use http_body_util::Full;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use super::pages;

/// The site runs until this is dropped.
pub struct SampleSite {
    pub origin: String,
    writes: Arc<AtomicUsize>,
    _task: JoinSet<()>,
}

impl SampleSite {
    pub async fn start(port: u16) -> std::io::Result<Self> {
        let listener = TcpListener::bind(("127.0.0.1", port)).await?;
        let origin = format!("http://{}", listener.local_addr()?);
        let writes = Arc::<AtomicUsize>::default();
        let mut task = JoinSet::new();
        task.spawn(accept(listener, writes.clone()));
        Ok(Self {
            origin,
            writes,
            _task: task,
        })
    }

    /// The number of POSTs that have reached the site.
    pub fn writes(&self) -> usize {
        self.writes.load(Ordering::Relaxed)
    }
}

async fn accept(listener: TcpListener, writes: Arc<AtomicUsize>) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        let writes = writes.clone();
        let service = service_fn(move |request| {
            std::future::ready(Ok::<_, Infallible>(answer(&request, &writes)))
        });
        connections.spawn(http1::Builder::new().serve_connection(TokioIo::new(socket), service));
    }
}

fn answer(request: &Request<Incoming>, writes: &AtomicUsize) -> Response<Full<Bytes>> {
    let (status, content_type, body) = if request.method() == Method::POST {
        writes.fetch_add(1, Ordering::Relaxed);
        pages::thanks()
    } else {
        pages::get(
            request.uri().path(),
            request.uri().query().unwrap_or_default(),
        )
    };
    let response = Response::builder()
        .status(status)
        .header("content-type", content_type);
    response
        .body(body.into())
        .expect("a constant status and header")
}
