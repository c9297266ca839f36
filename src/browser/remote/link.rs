//! The connection to a remote browser. It has a thread of its own, so that it can still clean up
//! when its caller is cancelled or wma is exiting.

use std::sync::{Mutex, mpsc};
use std::time::Duration;

use chromiumoxide_cdp::cdp::browser_protocol::browser::GetVersionParams;
use chromiumoxide_cdp::cdp::browser_protocol::target::DisposeBrowserContextParams;
use futures_util::{SinkExt, StreamExt};
use http::Method;
use serde_json::Value;
use tokio::runtime::{Builder, Handle, RuntimeFlavor};
use tokio::sync::oneshot;
use tokio::time::timeout;
use tokio_tungstenite::tungstenite::Message;
use tokio_util::sync::CancellationToken;

use super::endpoint::Kind;
use super::webdriver::Booking;
use super::{Endpoint, Remote};
use crate::browser::cdp::{Commands, Session};
use crate::browser::process::not_started;
use crate::browser::{Error, lock};
use crate::egress::{Service, Socket};

/// Dropping it disposes of the context, and deletes the WebDriver session.
pub struct Link {
    pub remote: Box<Remote>,
    stop: CancellationToken,
    /// Hangs up when the thread has ended.
    ended: Mutex<mpsc::Receiver<()>>,
}

struct Line<F> {
    remote: Remote,
    session: Session,
    commands: Commands,
    on_event: F,
    stop: CancellationToken,
}

impl Link {
    pub async fn open(
        remote: &Remote,
        on_event: impl Fn(&Session, &str, Value) + Send + 'static,
    ) -> Result<(Self, Session), Error> {
        let (session, commands) = Session::unconnected();
        let stop = CancellationToken::new();
        let line = Line {
            remote: remote.clone(),
            session: session.clone(),
            commands,
            on_event,
            stop: stop.clone(),
        };
        let (opened, is_open) = oneshot::channel();
        let (running, ended) = mpsc::channel::<()>();
        let thread = std::thread::Builder::new().spawn(move || {
            match Builder::new_current_thread().enable_all().build() {
                Ok(runtime) => runtime.block_on(line.run(opened)),
                Err(error) => drop(opened.send(Err(not_started(error)))),
            }
            drop(running);
        });
        thread.map_err(not_started)?;
        let unless_cancelled = stop.drop_guard();
        is_open.await.or(Err(Error::Gone))??;
        let link = Self {
            remote: Box::new(remote.clone()),
            stop: unless_cancelled.disarm(),
            ended: Mutex::new(ended),
        };
        Ok((link, session))
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.stop.cancel();
        let wait = || lock(&self.ended).recv_timeout(SLOWEST_END);
        let _ = match Handle::try_current().map(|runtime| runtime.runtime_flavor()) {
            Ok(RuntimeFlavor::MultiThread) => tokio::task::block_in_place(wait),
            _ => wait(),
        };
    }
}

impl<F: Fn(&Session, &str, Value)> Line<F> {
    async fn run(mut self, opened: oneshot::Sender<Result<(), Error>>) {
        let mut booking = None;
        let failure = match self.connect(&mut booking).await {
            Ok(socket) => {
                let _ = opened.send(Ok(()));
                self.carry(socket, booking.as_ref()).await;
                None
            }
            Err(error) => Some((opened, error)),
        };
        self.session.close();
        if let Some(booking) = booking {
            booking.end().await;
        }
        if let Some((opened, error)) = failure {
            let _ = opened.send(Err(error));
        }
    }

    async fn connect(&self, booking: &mut Option<Booking>) -> Result<Socket, Error> {
        let (typed, network) = (&self.remote.endpoint, &self.remote.network);
        let mut endpoint: Endpoint = match typed.kind {
            Kind::WebDriver => booking
                .insert(Booking::make(&self.remote).await?)
                .debugger()?,
            Kind::Socket | Kind::DevTools => typed.clone(),
        };
        let unreached = |error| typed.failure("was not reached", &error);
        // Of private addresses, a server may lead only to those of its own host.
        let is_beside = endpoint.url.host() == typed.url.host();
        let granted = if is_beside { &endpoint } else { typed };
        let service = Service::at(&granted.url, network).await;
        let service = service.map_err(unreached)?;
        if endpoint.kind == Kind::DevTools {
            let url = endpoint.below(&["json", "version"]);
            let answer = service.ask(Method::GET, &url, None, DEADLINE).await;
            let (status, about) = answer.map_err(unreached)?;
            let socket = about["webSocketDebuggerUrl"].as_str();
            let socket = socket.and_then(|reported| endpoint.locate(reported));
            endpoint =
                socket.ok_or_else(|| self.turned_down("named no DevTools socket", status))?;
        }
        let socket = service
            .socket(&endpoint.url, DEADLINE)
            .await
            .map_err(unreached)?;
        socket.map_err(|status| self.turned_down("opened no WebSocket", status))
    }

    fn turned_down(&self, what: &str, status: u16) -> Error {
        let hint = match status {
            500 => "Chromium answers so when it is asked by a name, and not by its IP address",
            _ => "",
        };
        let what = format!("{what} (status {status})");
        self.remote.endpoint.failure(&what, &hint)
    }

    /// Passes messages both ways until either side ends.
    async fn carry(&mut self, socket: Socket, booking: Option<&Booking>) {
        let (mut outgoing, mut incoming) = socket.split();
        let session = &self.session;
        let talk = async {
            while let Some(command) = self.commands.recv().await
                && outgoing.send(Message::text(command)).await.is_ok()
            {}
        };
        let listen = async {
            while let Some(Ok(message)) = incoming.next().await {
                session.receive(&message.into_data(), &self.on_event);
            }
        };
        // Load balancers close a socket that stays quiet.
        let keep_alive = async {
            loop {
                tokio::time::sleep(HEARTBEAT).await;
                session.send(GetVersionParams::default());
                if let Some(booking) = booking {
                    booking.renew().await;
                }
            }
        };
        // The browser does this too when its socket closes, but a gateway may keep that open.
        let dispose = async {
            self.stop.cancelled().await;
            if let Some(context) = session.context() {
                let disposed = session.run(DisposeBrowserContextParams::new(context));
                let _ = timeout(SLOWEST_DISPOSAL, disposed).await;
            }
        };
        tokio::select! {
            () = talk => {}
            () = listen => {}
            () = keep_alive => {}
            () = dispose => {}
        }
    }
}

const DEADLINE: Duration = Duration::from_secs(30);
const HEARTBEAT: Duration = Duration::from_secs(30);
const SLOWEST_DISPOSAL: Duration = Duration::from_secs(1);
const SLOWEST_END: Duration = Duration::from_secs(10);
