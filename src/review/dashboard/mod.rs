//! The dashboard: a loopback server for the page in `ui/dashboard`, over the same [`Editor`].
//!
//! [`Editor`]: super::Editor

mod assets;
mod fault;
mod job;
mod login_wall;
mod open_site;
mod routes;
mod task;
mod upload;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};

pub use fault::Fault;
pub use job::Watch;
pub use task::{Login, Order, Outcome, Row, Task, Way, check_address};

use crate::loopback::{Access, Listener};
use crate::replay::Runtime;
use crate::store::{self, Backup, Home, Site, Summary};
use job::Jobs;
use open_site::OpenSite;
use upload::Upload;

/// What the dashboard leaves to the code behind the commands. Each call may block.
pub trait Commands: Send + Sync {
    fn work(&self, task: Task, watch: Watch) -> Result<Outcome, Fault>;

    /// False if the site had no session.
    fn log_out(&self, site: &str) -> Result<bool, Fault>;

    /// Without a number, it takes the newest backup. Returns what `wma restore --json` prints.
    fn restore(&self, site: &str, backup: Option<u64>) -> Result<Value, Fault>;

    fn runtime(&self, site: &Site) -> Result<Runtime, Fault>;

    /// What each MCP client needs.
    fn clients(&self, site: &Site) -> Result<Value, Fault>;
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

    /// Stops the job that runs, and waits until what it keeps is kept.
    pub async fn finish(&self) {
        self.jobs.finish().await;
    }

    fn sites(&self) -> Result<Value, Fault> {
        let unsaved = self.unsaved();
        let document = |summary: Summary| {
            let mut document = json!(summary);
            document["unsaved"] = unsaved.contains(&summary.id).into();
            document
        };
        Ok(self.home.summaries()?.into_iter().map(document).collect())
    }

    /// The sites that were removed and can be restored, each with its newest backup.
    fn removed(&self) -> Result<Value, Fault> {
        let newest = |id: String| {
            let mut document = self.home.backups(&id).ok()?.1.first()?.listed();
            document["id"] = id.into();
            Some(document)
        };
        Ok(self
            .home
            .removed()?
            .into_iter()
            .filter_map(newest)
            .collect())
    }

    fn start(&self, task: Task, upload: Option<Upload>) -> Result<Value, Fault> {
        if let Some(site) = task.subject().site {
            self.check_registered(&site)?;
        }
        let id = self.jobs.start(self.commands.clone(), task, upload)?;
        Ok(json!({"job": id}))
    }

    fn log_out(&self, id: &str) -> Result<Value, Fault> {
        self.check_registered(id)?;
        self.jobs.check_idle(id)?;
        Ok(json!({"removed": self.commands.log_out(id)?}))
    }

    /// Its unsaved edits go with it.
    fn remove(&self, id: &str) -> Result<Value, Fault> {
        self.check_registered(id)?;
        self.jobs.check_idle(id)?;
        let backup = self.home.remove(id)?.map(|backup| backup.number);
        self.open_sites().remove(id);
        Ok(json!({"backup": backup}))
    }

    fn backups(&self, id: &str) -> Result<Value, Fault> {
        self.check_registered(id)?;
        match self.home.backups(id) {
            Err(store::Error::NoBackup { .. }) => Ok(json!([])),
            found => Ok(found?.1.iter().map(Backup::listed).collect()),
        }
    }

    fn restore(&self, id: &str, backup: Option<u64>) -> Result<Value, Fault> {
        if !self.home.removed()?.iter().any(|removed| removed == id) {
            self.check_registered(id)?;
        }
        self.jobs.check_idle(id)?;
        self.commands.restore(id, backup)
    }

    fn with_site<T>(
        &self,
        id: &str,
        work: impl FnOnce(&mut OpenSite) -> Result<T, Fault>,
    ) -> Result<T, Fault> {
        self.check_registered(id)?;
        let mut open_sites = self.open_sites();
        if let Some(open_site) = open_sites.get_mut(id) {
            return work(open_site);
        }
        let open_site = OpenSite::new(id, self.home.site(id)?);
        work(open_sites.entry(id.to_owned()).or_insert(open_site))
    }

    /// Only a registered site's id names one, never a path.
    fn check_registered(&self, id: &str) -> Result<(), Fault> {
        let known: Vec<String> = self.home.sites()?.into_iter().map(|(id, _)| id).collect();
        if known.iter().any(|known| known == id) {
            return Ok(());
        }
        let name = id.to_owned();
        Err(store::Error::Unregistered { name, known }.into())
    }

    fn open_sites(&self) -> MutexGuard<'_, HashMap<String, OpenSite>> {
        self.open_sites
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }
}
