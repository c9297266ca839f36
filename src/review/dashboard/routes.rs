//! The dashboard's requests. They serve its own page, and are no interface for other programs.

use std::sync::Arc;

use bytes::Bytes;
use http::{Method, Request, Response, StatusCode, header};
use http_body_util::Full;
use hyper::body::Incoming;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::open_site::{Call, OpenSite};
use super::upload::Upload;
use super::{Dashboard, Fault, Order, Task, assets};
use crate::loopback::{check_media_type, read_body};
use crate::secrets::redact_json;

type Reply = Response<Full<Bytes>>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Nothing {}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Restore {
    backup: Option<u64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Check {
    site: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Refresh {
    site: String,
    goal: Option<String>,
}

/// The page's own files hold no data, so only they need no token.
pub async fn answer(dashboard: Arc<Dashboard>, request: Request<Incoming>) -> Reply {
    let asset = assets::at(request.uri().path()).filter(|_| request.method() == Method::GET);
    let outcome = match (dashboard.access.check_caller(request.headers()), asset) {
        (Err(refusal), _) => Err(refusal.into()),
        (Ok(()), Some((media_type, text))) => return reply(StatusCode::OK, &media_type, text),
        (Ok(()), None) => api(dashboard, request).await,
    };
    let (status, mut document) = match outcome {
        Ok(document) => (StatusCode::OK, document),
        Err(fault) => (fault.status, json!({"error": fault})),
    };
    redact_json(&mut document);
    reply(status, JSON, document.to_string())
}

pub fn no_route() -> Fault {
    Fault::new("no_route", "There is no such request.", "Reload the page.")
}

async fn api(dashboard: Arc<Dashboard>, request: Request<Incoming>) -> Result<Value, Fault> {
    dashboard.access.check_token(request.headers())?;
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let path = uri.path().strip_prefix("/api/").ok_or_else(no_route)?;
    let query = |wanted: &str| {
        let mut pairs = form_urlencoded::parse(uri.query()?.as_bytes());
        Some(pairs.find(|(name, _)| name == wanted)?.1)
    };
    let (jobs, commands) = (dashboard.jobs.clone(), dashboard.commands.clone());
    match (method, &path.split('/').collect::<Vec<_>>()[..]) {
        (Method::GET, ["sites"]) => blocking(move || dashboard.sites()).await,
        (Method::GET, ["removed"]) => blocking(move || dashboard.removed()).await,
        (Method::GET, ["sites", id]) => with_site(dashboard, id, OpenSite::look).await,
        (Method::GET, ["sites", id, "pulse"]) => {
            with_site(dashboard, id, |open_site| open_site.pulse()).await
        }
        (Method::GET, ["sites", id, "clients"]) => {
            with_site(dashboard, id, move |open_site| {
                commands.clients(open_site.site())
            })
            .await
        }
        (Method::GET, ["sites", id, "backups"]) => {
            let id = id.to_string();
            blocking(move || dashboard.backups(&id)).await
        }
        (Method::POST, ["sites", id, "logout"]) => {
            let (id, Nothing {}) = (id.to_string(), body(request).await?);
            blocking(move || dashboard.log_out(&id)).await
        }
        (Method::POST, ["sites", id, "remove"]) => {
            let (id, Nothing {}) = (id.to_string(), body(request).await?);
            blocking(move || dashboard.remove(&id)).await
        }
        (Method::POST, ["sites", id, "restore"]) => {
            let (id, Restore { backup }) = (id.to_string(), body(request).await?);
            blocking(move || dashboard.restore(&id, backup)).await
        }
        (Method::POST, ["sites", id, "try"]) => {
            let mut call: Call = body(request).await?;
            let (confirmed, ticket) = (call.confirmed, call.ticket.take());
            let prepare = move |open_site: &mut OpenSite| open_site.trial(call, &*commands);
            let (trial, runtime) = with_site(dashboard, id, prepare).await?;
            match confirmed {
                true => jobs.send((id, ticket), trial, runtime).await,
                // A task of its own, so that closing the page cannot cut a session's renewal short.
                false => Ok(tokio::spawn(async move { trial.run(&runtime).await }).await?),
            }
        }
        (Method::POST, ["sites", id, action]) => {
            let (action, change) = (action.to_string(), body(request).await?);
            with_site(dashboard, id, move |open_site| {
                open_site.change(&action, change)
            })
            .await
        }
        (Method::GET, ["jobs"]) => {
            let version = query("after").and_then(|version| version.parse().ok());
            Ok(jobs.after(version).await)
        }
        (Method::POST, ["jobs", "file"]) => {
            check_media_type(request.headers(), "application/octet-stream")?;
            let mut order: Order = serde_json::from_str(&query("order").unwrap_or("{}".into()))?;
            let upload = Upload::receive(request.into_body()).await?;
            order.file = Some(upload.path());
            blocking(move || dashboard.start(Task::Add(order), Some(upload))).await
        }
        (Method::POST, ["jobs", kind]) => {
            let task = task(kind, request).await?;
            blocking(move || dashboard.start(task, None)).await
        }
        (Method::POST, ["jobs", id, action]) => {
            let (id, Nothing {}) = (id.parse().map_err(|_| no_route())?, body(request).await?);
            match *action {
                "stop" => jobs.stop(id),
                "proceed" => jobs.proceed(id),
                "dismiss" => jobs.dismiss(id),
                _ => return Err(no_route()),
            }
            Ok(json!({}))
        }
        _ => Err(no_route()),
    }
}

async fn task(kind: &str, request: Request<Incoming>) -> Result<Task, Fault> {
    Ok(match kind {
        "add" => Task::Add(body(request).await?),
        "login" => Task::Login(body(request).await?),
        "check" => {
            let Check { site } = body(request).await?;
            Task::Check { site }
        }
        "refresh" => {
            let Refresh { site, goal } = body(request).await?;
            Task::Refresh { site, goal }
        }
        _ => return Err(no_route()),
    })
}

async fn with_site<T: Send + 'static>(
    dashboard: Arc<Dashboard>,
    id: &str,
    work: impl FnOnce(&mut OpenSite) -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    let id = id.to_owned();
    blocking(move || dashboard.with_site(&id, work)).await
}

/// Reading files and parsing pages would hold up other requests.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Fault> + Send + 'static,
) -> Result<T, Fault> {
    tokio::task::spawn_blocking(work).await?
}

async fn body<T: DeserializeOwned>(request: Request<Incoming>) -> Result<T, Fault> {
    check_media_type(request.headers(), JSON)?;
    let bytes = read_body(request.into_body(), LARGEST_BODY).await?;
    Ok(serde_json::from_slice(&bytes)?)
}

fn reply(status: StatusCode, media_type: &str, body: impl Into<Bytes>) -> Reply {
    let mut response = Response::builder()
        .status(status)
        .header(header::CONTENT_TYPE, media_type)
        .header(header::CONTENT_SECURITY_POLICY, POLICY)
        .header(header::X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(header::CACHE_CONTROL, "no-store")
        .header("cross-origin-opener-policy", "same-origin")
        .header("cross-origin-resource-policy", "same-origin");
    if status == StatusCode::UNAUTHORIZED {
        response = response.header(header::WWW_AUTHENTICATE, "Bearer");
    }
    let response = response.body(Full::new(body.into()));
    response.expect("constant headers")
}

/// Nothing from outside, no inline script, no framing, and no string that becomes markup.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";
const JSON: &str = "application/json";
const LARGEST_BODY: usize = 2 << 20;
