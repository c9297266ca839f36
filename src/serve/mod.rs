//! Serves sites' tools over MCP.

mod authoring;
mod calling;
mod catalog;
mod handler;
pub mod http;
mod limit;
pub mod live;
mod prompts;
mod resources;
mod shelf;

use std::sync::Arc;
use std::time::Duration;

use rmcp::ServiceExt;
use rmcp::service::ServerInitializeError;
use rmcp::transport::async_rw::AsyncRwTransport;
use tokio::io::{AsyncRead, AsyncWrite};

use crate::replay::Runtime;
use crate::spec::{Effect, Tool};
use crate::store::{Home, Site};
use crate::text::wording::clip;
use authoring::Authoring;
pub use catalog::definition;
use limit::Limiter;
pub use limit::Limits;
use live::Live;
pub use shelf::Reloader;
use shelf::{Served, Shelf};

/// An MCP server for some sites. Its clones share all that it holds.
#[derive(Clone)]
pub struct Server {
    shelf: Arc<Shelf>,
    live: Option<Arc<Live>>,
    limiter: Arc<Limiter>,
    authoring: Arc<Authoring>,
}

#[derive(Debug, thiserror::Error)]
#[error("The MCP session failed: {0}.")]
pub struct SessionError(String);

impl Server {
    /// It follows the sites' specs and grants as they are saved. Authoring takes the browser tools.
    pub fn new(
        sites: Vec<(Site, Runtime)>,
        live: Option<Live>,
        reloader: Box<dyn Reloader>,
        limits: Limits,
        may_author: bool,
    ) -> Self {
        Self {
            authoring: Arc::new(Authoring::new(may_author && live.is_some())),
            shelf: Arc::new(Shelf::new(sites, reloader)),
            live: live.map(Arc::new),
            limiter: Arc::new(Limiter::new(limits)),
        }
    }

    pub fn tool_count(&self) -> usize {
        self.definitions(&self.shelf.current()).len()
    }

    fn definitions(&self, served: &Served) -> Vec<rmcp::model::Tool> {
        let own = served.tools.iter().map(|listed| listed.definition.clone());
        let live = self.live.iter().flat_map(|live| live.catalog.definitions());
        let status = self.journal(served).map(|_| catalog::action_status());
        let workbench = self.authoring.definitions(served);
        own.chain(workbench).chain(live).chain(status).collect()
    }

    /// Where the journal is, if any tool writes to it.
    fn journal<'a>(&'a self, served: &'a Served) -> Option<&'a Home> {
        let writes = |tool: &Tool| tool.enabled && tool.effect == Effect::Write;
        let mut sites = served.sites.iter().map(|(site, _)| site);
        let writer = sites.find(|site| site.spec.tools.iter().any(writes));
        let of_live = self.live.as_ref().map(|live| &live.home);
        writer.map(|site| &site.home).or(of_live)
    }

    /// Waits until the tool list is no longer that of `known`, and moves `known` on.
    async fn list_change(&self, known: &mut Arc<Served>) {
        loop {
            tokio::time::sleep(LOOK_AGAIN).await;
            let old = std::mem::replace(known, self.shelf.current());
            if !Arc::ptr_eq(&old, known) && self.definitions(&old) != self.definitions(known) {
                return;
            }
        }
    }

    /// Answers one client until its input ends.
    pub async fn run(
        self,
        input: impl AsyncRead + Send + Unpin + 'static,
        output: impl AsyncWrite + Send + Unpin + 'static,
    ) -> Result<(), SessionError> {
        let lines = AsyncRwTransport::new_server(input, output);
        match self
            .serve(lines.with_max_line_length(LONGEST_MESSAGE))
            .await
        {
            Ok(session) => match session.waiting().await {
                Ok(_) => Ok(()),
                Err(error) => Err(SessionError(error.to_string())),
            },
            Err(ServerInitializeError::ConnectionClosed(_)) => Ok(()),
            Err(error) => Err(SessionError(clip(&error.to_string(), 200))),
        }
    }
}

const LOOK_AGAIN: Duration = Duration::from_millis(500);
const LONGEST_MESSAGE: usize = 4 << 20;
