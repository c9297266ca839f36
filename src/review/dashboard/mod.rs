//! The dashboard: a loopback server for the page in `ui/dashboard`, over the same [`Editor`].
//!
//! [`Editor`]: super::Editor

mod assets;
mod fault;
mod job;
mod open_site;
mod routes;
mod upload;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde::Deserialize;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

pub use fault::Fault;

use crate::loopback::{Access, Listener};
use crate::replay::Runtime;
use crate::spec::Spec;
use crate::store::{Home, Site, Summary};
use job::Jobs;
use open_site::OpenSite;

/// What the dashboard leaves to the code behind the commands. Each call may block.
pub trait Commands: Send + Sync {
    /// Makes and registers a site, and returns its spec.
    fn compile(&self, order: Order, report: Report, stop: CancellationToken)
    -> Result<Spec, Fault>;

    fn runtime(&self, site: &Site) -> Result<Runtime, Fault>;

    /// What each MCP client needs.
    fn clients(&self, site: &Site) -> Result<Value, Fault>;
}

pub type Report = Box<dyn Fn(&str) + Send + Sync>;

/// A site to add, as the user typed it.
#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Order {
    pub url: Option<String>,
    pub goal: Option<String>,
    pub id: Option<String>,
    /// With a file: prove its reads.
    #[serde(default)]
    pub verify: bool,
    /// Where an upload was put. A request cannot name one.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    /// What the user calls that file.
    name: Option<String>,
}

pub struct Dashboard {
    home: Home,
    commands: Arc<dyn Commands>,
    access: Access,
    /// By id. Unsaved edits are here, so they outlive a page.
    open_sites: Mutex<HashMap<String, OpenSite>>,
    jobs: Jobs,
}

impl Dashboard {
    pub fn new(home: Home, commands: Arc<dyn Commands>, listener: &Listener) -> Arc<Self> {
        Arc::new(Self {
            home,
            commands,
            access: listener.access(None),
            open_sites: Mutex::default(),
            jobs: Jobs::default(),
        })
    }

    /// The token is in the fragment, which a browser sends to no server.
    pub fn link(&self, listener: &Listener) -> String {
        format!("{}/#token={}", listener.origin(), self.access.token())
    }

    /// It never ends.
    pub async fn serve(self: Arc<Self>, listener: Listener) {
        let answer = move |request| routes::answer(self.clone(), request);
        listener.serve(answer).await;
    }

    /// The sites that have unsaved edits.
    pub fn unsaved(&self) -> Vec<String> {
        let open_sites = self.open_sites();
        let edited = open_sites
            .iter()
            .filter(|(_, open_site)| open_site.has_edits());
        edited.map(|(id, _)| id.clone()).collect()
    }

    /// Stops a site that is being added, and waits until what was captured is kept.
    pub async fn finish(&self) {
        self.jobs.finish().await;
    }

    fn sites(&self) -> Result<Value, Fault> {
        let unsaved = self.unsaved();
        let document = |summary: Summary| {
            let mut document = serde_json::json!(summary);
            document["unsaved"] = unsaved.contains(&summary.id).into();
            document
        };
        Ok(self.home.summaries()?.into_iter().map(document).collect())
    }

    /// Only a registered site's id opens one, never a path.
    fn with_site<T>(
        &self,
        id: &str,
        work: impl FnOnce(&mut OpenSite) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        let mut open_sites = self.open_sites();
        if let Some(open_site) = open_sites.get_mut(id) {
            return work(open_site);
        }
        let known: Vec<String> = self.home.sites()?.into_iter().map(|(id, _)| id).collect();
        if !known.iter().any(|known| known == id) {
            let name = id.to_owned();
            return Err(crate::store::Error::Unregistered { name, known }.into());
        }
        let open_site = OpenSite::new(id, self.home.site(id)?);
        work(open_sites.entry(id.to_owned()).or_insert(open_site))
    }

    fn open_sites(&self) -> MutexGuard<'_, HashMap<String, OpenSite>> {
        self.open_sites
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
