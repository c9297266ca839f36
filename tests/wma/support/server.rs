//! A loopback web server that answers with a closure and logs what it was asked.

use std::sync::{Arc, Mutex};

use bytes::Bytes;
use http::HeaderMap;
use http_body_util::{BodyExt, Full};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use serde_json::Value;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

pub struct Server {
    /// Such as `http://127.0.0.1:1234`.
    pub origin: String,
    log: Arc<Mutex<Vec<Request>>>,
    _task: JoinSet<()>,
}

#[derive(Debug, Clone)]
pub struct Request {
    pub method: String,
    /// The path and query, as sent.
    pub target: String,
    pub headers: HeaderMap,
    pub body: String,
}

pub struct Reply(pub http::Response<Full<Bytes>>);

type Handler = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

impl Server {
    /// A server with no robots.txt, whose requests for that file are not logged.
    pub async fn start(handler: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::with_robots("", handler).await
    }

    pub async fn with_robots(
        robots: &'static str,
        handler: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let origin = format!("http://{}", listener.local_addr().unwrap());
        let log: Arc<Mutex<Vec<Request>>> = Arc::default();
        let logged = log.clone();
        let handler: Handler = Arc::new(move |request| {
            if request.target == "/robots.txt" {
                return Reply::new("text/plain", robots).status(if robots.is_empty() {
                    404
                } else {
                    200
                });
            }
            logged.lock().unwrap().push(request.clone());
            handler(request)
        });
        let mut task = JoinSet::new();
        task.spawn(accept(listener, handler));
        Self {
            origin,
            log,
            _task: task,
        }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.requests()
            .into_iter()
            .map(|request| request.target)
            .collect()
    }
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn query(&self, key: &str) -> Option<String> {
        let mut pairs = form_urlencoded::parse(self.target.split_once('?')?.1.as_bytes());
        pairs
            .find(|(name, _)| name == key)
            .map(|(_, value)| value.into_owned())
    }
}

impl Reply {
    pub fn new(content_type: &str, body: impl Into<Bytes>) -> Self {
        Self(http::Response::new(Full::new(body.into()))).header("content-type", content_type)
    }

    pub fn json(body: Value) -> Self {
        Self::new("application/json", body.to_string())
    }

    pub fn html(body: impl Into<String>) -> Self {
        Self::new("text/html; charset=utf-8", body.into())
    }

    pub fn redirect(to: &str) -> Self {
        Self::html("").status(302).header("location", to)
    }

    pub fn status(mut self, status: u16) -> Self {
        *self.0.status_mut() = status.try_into().unwrap();
        self
    }

    pub fn header(mut self, name: &'static str, value: &str) -> Self {
        self.0.headers_mut().append(name, value.parse().unwrap());
        self
    }
}

async fn accept(listener: TcpListener, handler: Handler) {
    let mut connections = JoinSet::new();
    while let Ok((socket, _)) = listener.accept().await {
        let handler = handler.clone();
        let service = hyper::service::service_fn(move |request| answer(request, handler.clone()));
        let http = hyper::server::conn::http1::Builder::new();
        connections.spawn(http.serve_connection(TokioIo::new(socket), service));
    }
}

async fn answer(
    request: http::Request<Incoming>,
    handler: Handler,
) -> hyper::Result<http::Response<Full<Bytes>>> {
    let (head, body) = request.into_parts();
    let request = Request {
        method: head.method.to_string(),
        target: head.uri.to_string(),
        headers: head.headers,
        body: String::from_utf8_lossy(&body.collect().await?.to_bytes()).into_owned(),
    };
    Ok(handler(&request).0)
}
