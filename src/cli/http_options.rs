//! `wma serve --http`: its options, its token, and its end.

use std::time::Duration;

use serde_json::json;
use tokio_util::sync::CancellationToken;

use super::{Error, Outcome, output};
use crate::loopback::{BindError, Listener};
use crate::serve::live::Sharing;
use crate::serve::{Server, http};
use crate::system::signals::Signals;
use crate::text::wording::count;

#[derive(clap::Args)]
#[command(next_help_heading = "HTTP")]
pub struct HttpOptions {
    /// Serve streamable HTTP on this port of 127.0.0.1 (0 is any free one), with WMA_TOKEN as the bearer token
    #[arg(long, value_name = "PORT", conflicts_with = "profile")]
    http: Option<u16>,
    /// Listen on every address, for other machines
    #[arg(long, requires = "http")]
    allow_remote: bool,
    /// The most browsers open at once; each client has its own
    #[arg(long, value_name = "N", requires = "http", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..))]
    max_browsers: u16,
    /// Close a client's browser after this long without a call
    #[arg(long, value_name = "SECONDS", requires = "http", default_value_t = 600, value_parser = clap::value_parser!(u32).range(1..))]
    browser_idle: u32,
}

impl HttpOptions {
    pub fn is_on(&self) -> bool {
        self.http.is_some()
    }

    pub fn sharing(&self) -> Option<Sharing> {
        self.http.map(|_| Sharing {
            most: self.max_browsers.into(),
            idle: Duration::from_secs(self.browser_idle.into()),
        })
    }

    /// Serves until a signal, then lets the calls under way finish. A second signal ends them.
    pub async fn serve(&self, server: Server, json: bool) -> Outcome {
        let given = self.token()?;
        let listener = self.listen().await?;
        let is_made = given.is_none();
        let access = listener.access(given);
        let mut signals = Signals::new().map_err(Error::system)?;
        let url = listener.origin() + http::PATH;
        announce(&url, is_made.then_some(access.token()), json);
        let tools = count(server.tool_count(), "tool");
        output::note(format!("Serving {tools} over MCP at {url}, until Ctrl+C."));
        if self.allow_remote {
            output::note(
                "warning: Other machines can connect, and nothing is encrypted. Put a proxy with TLS in front.",
            );
        }
        let stop = CancellationToken::new();
        let ending = async {
            signals.next().await;
            output::note("Stopping, once the calls under way have finished.");
            stop.cancel();
            let _ = tokio::time::timeout(LONGEST_ENDING, signals.next()).await;
        };
        tokio::select! {
            () = server.run_http(listener, access, stop.clone()) => Ok(()),
            () = ending => Err(Error::new(
                "interrupted",
                "The server stopped with calls under way.",
                "action_status tells what became of a write that had a request_id.",
            )),
        }
    }

    fn token(&self) -> Result<Option<String>, Error> {
        let given = std::env::var_os(TOKEN).unwrap_or_default();
        let token = given.to_string_lossy().trim().to_owned();
        let fault = match token.len() {
            0 => return Ok(None),
            _ if !token.bytes().all(|byte| byte.is_ascii_graphic()) => {
                "may hold only ASCII letters, digits and punctuation".to_owned()
            }
            ..SHORTEST_REMOTE_TOKEN if self.allow_remote => {
                format!("needs at least {SHORTEST_REMOTE_TOKEN} characters for --allow-remote")
            }
            _ => return Ok(Some(token)),
        };
        let advice = "Change it, or unset it and wma makes one.";
        Err(Error::usage(format!("{TOKEN} {fault}."), advice))
    }

    async fn listen(&self) -> Result<Listener, Error> {
        let port = self.http.unwrap_or_default();
        let bound = match self.allow_remote {
            true => Listener::bind_remote(port).await,
            false => Listener::bind(port).await,
        };
        let advice = "Give --http another port, or 0 for any free one.";
        bound.map_err(|error: BindError| Error::new("port", error.to_string(), advice))
    }
}

/// A token that wma made is shown here alone, and one that the user gave never.
fn announce(url: &str, made: Option<&str>, json: bool) {
    match (json, made) {
        (true, Some(token)) => output::json(&json!({"url": url, "token": token})),
        (true, None) => output::json(&json!({"url": url})),
        (false, _) => {
            output::line(url);
            made.iter()
                .for_each(|token| output::line(format!("Authorization: Bearer {token}")));
        }
    }
}

const TOKEN: &str = "WMA_TOKEN";
const SHORTEST_REMOTE_TOKEN: usize = 16;
/// No call takes longer.
const LONGEST_ENDING: Duration = Duration::from_secs(60);
