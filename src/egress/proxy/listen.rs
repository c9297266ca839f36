//! Accepts the browser's connections, and opens its tunnels to see the requests inside.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use http::{Method, Request, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use hyper_util::server::conn::auto;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncWrite, BufReader, copy_bidirectional};
use tokio::net::{TcpListener, TcpStream};
use url::Url;

use super::forward::{Reply, answer, failure, text};
use super::{Context, Decision, target};
use crate::egress::Outgoing;

pub async fn accept(listener: TcpListener, context: Arc<Context>) {
    loop {
        match listener.accept().await {
            Ok((stream, _)) => context.tasks.spawn(serve(stream, context.clone())),
            // Usually out of file descriptors, which closing connections will free.
            Err(_) => tokio::time::sleep(ACCEPT_PAUSE).await,
        }
    }
}

async fn serve(stream: TcpStream, context: Arc<Context>) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let service = service_fn(move |request: Request<Incoming>| {
        let context = context.clone();
        async move {
            Ok::<_, Infallible>(match *request.method() {
                Method::CONNECT => connect(request, &context),
                _ => answer(request, None, &context).await,
            })
        }
    });
    let connection = http1::Builder::new().serve_connection(TokioIo::new(stream), service);
    connection.with_upgrades().await.map_err(io::Error::other)
}

/// Agrees to any well-formed tunnel. Nothing is resolved or dialled until a request inside it
/// has passed the gate.
fn connect(request: Request<Incoming>, context: &Arc<Context>) -> Reply {
    let authority = request.uri().to_string();
    let origin = |scheme| target::origin(scheme, &authority);
    match origin("http").and_then(|plain| Ok((plain, origin("https")?))) {
        Ok((plain, secure)) => {
            let upgrade = hyper::upgrade::on(request);
            let tunnel = open_tunnel(upgrade, plain, secure, context.clone());
            context.tasks.spawn(tunnel);
            Response::new(text(String::new()))
        }
        Err(error) => failure(&error),
    }
}

/// A tunnel carries TLS, or plain HTTP for a ws:// socket. Its first byte tells which.
async fn open_tunnel(
    upgrade: OnUpgrade,
    plain: Url,
    secure: Url,
    context: Arc<Context>,
) -> io::Result<()> {
    let upgraded = upgrade.await.map_err(io::Error::other)?;
    let mut stream = BufReader::new(TokioIo::new(upgraded));
    let is_tls = stream.fill_buf().await?.first() == Some(&TLS_HANDSHAKE);
    if is_tls && !context.intercepts {
        pass_through(stream, secure, &context).await
    } else if is_tls {
        let stream = context.identity.acceptor(&secure)?.accept(stream).await?;
        serve_tunnel(stream, secure, context).await
    } else {
        serve_tunnel(stream, plain, context).await
    }
}

async fn pass_through(
    mut browser: impl AsyncRead + AsyncWrite + Unpin,
    origin: Url,
    context: &Context,
) -> io::Result<()> {
    let request = Outgoing {
        method: Method::CONNECT,
        ..Outgoing::get(origin)
    };
    if let Decision::Forward { .. } = context.gate.decide(&request).await {
        let site = context.egress.0.upstream.tunnels.reach(&request.url).await;
        copy_bidirectional(&mut browser, &mut site.map_err(io::Error::other)?).await?;
    }
    Ok(())
}

async fn serve_tunnel(
    stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    origin: Url,
    context: Arc<Context>,
) -> io::Result<()> {
    let mut server = auto::Builder::new(context.tasks.clone());
    server.http2().max_header_list_size(256 * 1024);
    let service = service_fn(move |request| {
        let (origin, context) = (origin.clone(), context.clone());
        async move { Ok::<_, Infallible>(answer(request, Some(&origin), &context).await) }
    });
    let connection = server.serve_connection_with_upgrades(TokioIo::new(stream), service);
    connection.await.map_err(io::Error::other)
}

const TLS_HANDSHAKE: u8 = 0x16;
const ACCEPT_PAUSE: Duration = Duration::from_millis(50);
