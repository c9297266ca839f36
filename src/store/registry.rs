//! The list of registered sites and their grants, shared safely between processes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use url::Url;

use super::batch::Batch;
use super::drafts::Drafts;
use super::files::{self, Mode, Staged};
use super::proofs::Proofs;
use super::{Error, Home};
use crate::egress::Grant;

#[derive(Debug, Serialize, Deserialize)]
pub struct Registry {
    format_version: u64,
    /// By id.
    pub sites: BTreeMap<String, Entry>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Entry {
    /// Absolute, with links resolved.
    pub spec: PathBuf,
    pub local: Vec<Grant>,
    /// Digests of the request templates that may run, of those that need leave to.
    pub requests: BTreeSet<String>,
    /// The origin whose session it may use.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub session: Option<Url>,
    /// Present for a site that was captured logged in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub proofs: Option<Proofs>,
    /// The patterns of `--exclude`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub excluded: Vec<String>,
    #[serde(default, skip_serializing_if = "Drafts::is_empty")]
    pub drafts: Drafts,
    /// A server with the workbench may take it up, though it was not named to that server.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub for_agents: bool,
}

impl Entry {
    /// A spec that has been granted nothing.
    pub fn bare(spec: PathBuf) -> Self {
        Self {
            spec,
            local: Vec::new(),
            requests: BTreeSet::new(),
            session: None,
            proofs: None,
            excluded: Vec::new(),
            drafts: Drafts::default(),
            for_agents: false,
        }
    }
}

impl Registry {
    /// A registered site, by its id or by the path of its spec. The spec is not read.
    pub fn find(&self, name: &str) -> Result<(String, Entry), Error> {
        let by_path = || {
            let path = dunce::canonicalize(name).ok()?;
            self.sites.get_key_value(self.id_of(&path)?)
        };
        match self.sites.get_key_value(name).or_else(by_path) {
            Some((id, entry)) => Ok((id.clone(), entry.clone())),
            None => Err(Error::Unregistered {
                name: name.to_owned(),
                known: self.sites.keys().cloned().collect(),
            }),
        }
    }

    pub fn id_of(&self, spec: &Path) -> Option<&String> {
        let found = self.sites.iter().find(|(_, entry)| entry.spec == spec);
        found.map(|(id, _)| id)
    }

    /// An id is free again once its spec has been deleted.
    pub fn check_free(&self, id: &str) -> Result<(), Error> {
        match self.sites.get(id) {
            Some(entry) if entry.spec.exists() => Err(Error::Taken {
                id: id.to_owned(),
                path: entry.spec.clone(),
            }),
            _ => Ok(()),
        }
    }
}

impl Home {
    /// Needs no lock, since the file is only ever replaced whole.
    pub(super) fn registry(&self) -> Result<Registry, Error> {
        let path = self.path().join(FILE);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                return Ok(Registry {
                    format_version: FORMAT_VERSION,
                    sites: BTreeMap::new(),
                });
            }
            read => read.map_err(Error::reading(&path))?,
        };
        let damaged = |error: serde_json::Error| Error::Damaged {
            path: path.clone(),
            reason: error.to_string(),
        };
        let json: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if json["format_version"].as_u64() > Some(FORMAT_VERSION) {
            return Err(Error::Newer(path));
        }
        serde_json::from_value(json).map_err(damaged)
    }

    /// Runs `change` while no other wma can change the registry or a spec. Then saves the registry
    /// and the files that `change` added to the batch: all of them, or none.
    pub(super) fn update<T>(
        &self,
        change: impl FnOnce(&mut Registry, &mut Batch) -> Result<T, Error>,
    ) -> Result<T, Error> {
        files::private_folder(self.path())?;
        let lock_path = self.path().join("lock");
        let lock = files::lock_file(&lock_path)?;
        lock.lock().map_err(Error::writing(&lock_path))?;
        let (mut registry, mut batch) = (self.registry()?, Batch::default());
        let before = json!(registry);
        let outcome = change(&mut registry, &mut batch)?;
        if json!(registry) != before {
            batch.add(Staged::new(
                &self.path().join(FILE),
                Mode::Private,
                |file| Ok(serde_json::to_writer_pretty(file, &registry)?),
            )?);
        }
        batch.commit()?;
        Ok(outcome)
    }
}

pub(super) const FILE: &str = "sites.json";
const FORMAT_VERSION: u64 = 1;
