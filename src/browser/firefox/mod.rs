//! Firefox, for the core browser tools. `docs/browser-tools.md` lists what differs.
//!
//! The rest of `browser` speaks the DevTools protocol. The bridge turns those commands into
//! WebDriver BiDi, and BiDi's events back, so that both engines run the same code above it.

mod bridge;
mod downloads;
mod history;
mod input;
mod news;
mod process;
mod scripts;

use std::sync::Arc;

use futures_util::{SinkExt, StreamExt};
use tokio::task::JoinSet;
use tokio_tungstenite::tungstenite::Message;

use super::cdp::{Commands, Session};
use super::events::Events;
use super::launch::{Host, prepare};
use super::profile::Profile;
use super::{Browser, Error};
use crate::egress::{Proxy, Socket};
use bridge::Bridge;
use process::Process;

/// Dropping it ends Firefox and removes its profile.
pub struct Firefox {
    _bridge: JoinSet<()>,
    _process: Process,
}

impl Browser {
    pub(super) async fn start_firefox(
        proxy: &Proxy,
        events: Events,
        is_headed: bool,
        profile: Profile,
    ) -> Result<Self, Error> {
        let mut process = Process::spawn(proxy.address(), is_headed, profile)?;
        let socket = process.connect().await?;
        let events = Arc::new(events);
        let (bridge, asked, outgoing) = Bridge::new(Arc::clone(&events));
        let mut task = JoinSet::new();
        task.spawn(carry(Arc::clone(&bridge), socket, asked, outgoing));
        let session = bridge.devtools.clone();
        let prepared = async {
            bridge.begin().await?;
            prepare(&session, proxy.keyring(), &events.user_agent).await
        };
        prepared.await.map_err(|error| process.explain(&error))?;
        Ok(Self {
            session,
            events,
            keyring: proxy.keyring().clone(),
            host: Host::Firefox {
                _running: Firefox {
                    _bridge: task,
                    _process: process,
                },
            },
        })
    }
}

/// Passes messages both ways until Firefox hangs up.
async fn carry(bridge: Arc<Bridge>, socket: Socket, asked: Commands, mut outgoing: Commands) {
    let _closing = Closing([bridge.devtools.clone(), bridge.bidi.clone()]);
    let (mut sink, mut incoming) = socket.split();
    let talk = async {
        while let Some(command) = outgoing.recv().await
            && sink.send(Message::text(command)).await.is_ok()
        {}
    };
    let listen = async {
        let hear = |_: &Session, method: &str, event| bridge.hear(method, &event);
        while let Some(Ok(message)) = incoming.next().await {
            bridge.bidi.receive(&message.into_data(), hear);
        }
    };
    tokio::select! {
        () = talk => {}
        () = listen => {}
        () = bridge.serve(asked) => {}
        () = bridge.watch_downloads() => {}
    }
}

/// Fails whatever is still waited for, however the bridge ends.
struct Closing([Session; 2]);

impl Drop for Closing {
    fn drop(&mut self) {
        self.0.iter().for_each(Session::close);
    }
}
