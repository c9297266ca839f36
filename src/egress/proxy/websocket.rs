//! Carries an open WebSocket's bytes both ways, for as long as its observer lets the page send.

use std::io;

use hyper::upgrade::OnUpgrade;
use hyper_util::rt::TokioIo;
use tokio::io::{AsyncReadExt, AsyncWriteExt, split};

use super::Observer;

pub async fn relay(
    browser: OnUpgrade,
    site: OnUpgrade,
    mut observer: Option<Box<dyn Observer>>,
) -> io::Result<()> {
    let (browser, site) = tokio::try_join!(browser, site).map_err(io::Error::other)?;
    let (mut from_browser, mut to_browser) = split(TokioIo::new(browser));
    let (mut from_site, mut to_site) = split(TokioIo::new(site));
    let outgoing = async {
        let mut buffer = vec![0; BUFFER_SIZE];
        loop {
            let length = from_browser.read(&mut buffer).await?;
            if length == 0 || observer.as_mut().is_some_and(|o| !o.may_send()) {
                return Ok(());
            }
            to_site.write_all(&buffer[..length]).await?;
            to_site.flush().await?;
        }
    };
    tokio::select! {
        sent = outgoing => sent,
        received = tokio::io::copy(&mut from_site, &mut to_browser) => received.map(drop),
    }
}

const BUFFER_SIZE: usize = 16 * 1024;
