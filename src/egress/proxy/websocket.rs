//! Carries an open WebSocket's messages both ways. Its observer may hold any that the page sends.

use std::io;

use futures_util::{SinkExt, StreamExt};
use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::Role;
use tokio_tungstenite::tungstenite::{Error, Message};

use super::Observer;

pub async fn relay(
    browser: OnUpgrade,
    site: OnUpgrade,
    mut observer: Option<Box<dyn Observer>>,
) -> io::Result<()> {
    let (browser, site) = tokio::try_join!(browser, site).map_err(io::Error::other)?;
    let open = |stream, role| WebSocketStream::from_raw_socket(TokioIo::new(stream), role, None);
    let (mut to_browser, mut from_browser) = open(browser, Role::Server).await.split();
    let (mut to_site, mut from_site) = open(site, Role::Client).await.split();

    let outgoing = async {
        while let Some(message) = from_browser.next().await.transpose()? {
            let may_send = match (&message, &mut observer) {
                (Message::Text(text), Some(observer)) => observer.may_send(Some(text)).await,
                (Message::Binary(bytes), Some(observer)) => {
                    observer.may_send(str::from_utf8(bytes).ok()).await
                }
                _ => !is_answered_here(&message),
            };
            if may_send {
                to_site.send(message).await?;
            }
        }
        Ok::<_, Error>(())
    };
    let incoming = async {
        while let Some(message) = from_site.next().await.transpose()? {
            if !is_answered_here(&message) {
                to_browser.send(message).await?;
            }
        }
        Ok(())
    };
    let ended = tokio::select! {
        sent = outgoing => sent,
        received = incoming => received,
    };
    ended.map_err(io::Error::other)
}

fn is_answered_here(message: &Message) -> bool {
    matches!(message, Message::Ping(_) | Message::Pong(_))
}
