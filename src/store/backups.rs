//! `WMA_HOME/backups`: copies of specs that were removed or replaced, each with its grants.

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::files::{self, Mode, Staged};
use super::registry::{Entry, Registry};
use super::{Error, Home, Site};
use crate::spec::check_id;

/// What is known of a copy. The copy itself is beside it, byte for byte.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Backup {
    format_version: u64,
    /// Counts up from 1, for each site.
    pub number: u64,
    /// RFC 3339.
    pub made_at: String,
    pub reason: Reason,
    entry: Entry,
}

/// What was about to happen to the spec.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Reason {
    Remove,
    Refresh,
    /// One of its tools was to be deleted.
    Delete,
    /// An agent's change was to be accepted.
    Change,
    Restore,
}

pub struct Restored {
    pub from: Backup,
    /// The backup of the spec that it replaced.
    pub replaced: Option<Backup>,
}

impl Backup {
    /// As a list of backups shows it.
    pub fn listed(&self) -> serde_json::Value {
        serde_json::json!({"backup": self.number, "made_at": self.made_at, "before": self.reason})
    }
}

impl Site {
    /// Adds a copy of its spec and its grants, as they are on disk, to a batch.
    pub(super) fn back_up(
        &self,
        reason: Reason,
        registry: &Registry,
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let bare = || (self.spec.id.clone(), Entry::bare(self.path.clone()));
        let registered = self.registered_id().and_then(|id| registry.find(id).ok());
        let (id, entry) = registered.unwrap_or_else(bare);
        self.home.keep(&id, entry, reason, batch).map(drop)
    }
}

impl Home {
    /// The id and the spec's path of a registered site, whether or not its spec can be read.
    pub fn registration(&self, name: &str) -> Result<(String, PathBuf), Error> {
        let (id, entry) = self.registry()?.find(name)?;
        Ok((id, entry.spec))
    }

    /// Unregisters a site and deletes its spec. There is no backup if the spec was already gone.
    pub fn remove(&self, name: &str) -> Result<Option<Backup>, Error> {
        self.update(|registry, batch| {
            let (id, entry) = registry.find(name)?;
            registry.sites.remove(&id);
            let path = entry.spec.clone();
            if !path.exists() {
                return Ok(None);
            }
            let backup = self.keep(&id, entry, Reason::Remove, batch)?;
            batch.remove(&path);
            Ok(Some(backup))
        })
    }

    /// The ids that have a backup and no site.
    pub fn removed(&self) -> Result<Vec<String>, Error> {
        let (registry, mut ids) = (self.registry()?, names_in(&self.path().join(FOLDER)));
        ids.retain(|id| !registry.sites.contains_key(id) && !self.numbers(id).is_empty());
        Ok(ids)
    }

    /// A site's id and its backups, the newest first. There is at least one.
    pub fn backups(&self, name: &str) -> Result<(String, Vec<Backup>), Error> {
        let id = match self.registry()?.find(name) {
            Ok((id, _)) => id,
            Err(_) if check_id(name).is_ok() => name.to_owned(),
            Err(_) => self.site(name).map_or(name.to_owned(), |site| site.spec.id),
        };
        let numbers = match check_id(&id) {
            Ok(()) => self.numbers(&id),
            Err(_) => Vec::new(),
        };
        if numbers.is_empty() {
            let known = names_in(&self.path().join(FOLDER));
            return Err(Error::NoBackup { name: id, known });
        }
        let backups = numbers.iter().map(|n| read(&self.file(&id, *n, RECORD)));
        let backups = backups.collect::<Result<_, _>>()?;
        Ok((id, backups))
    }

    /// Puts a backup in place. The spec that the site has now is backed up first.
    pub fn restore(&self, id: &str, from: Backup) -> Result<Restored, Error> {
        self.update(|registry, batch| {
            let bytes = contents(&self.file(id, from.number, COPY))?;
            let now = present(registry, id, &from.entry)?;
            let entry = match now.clone().filter(|_| registry.sites.contains_key(id)) {
                // A login or a local origin may have been granted since.
                Some(now) => Entry {
                    requests: from.entry.requests.clone(),
                    proofs: from.entry.proofs.clone(),
                    drafts: now.drafts.restored(from.entry.drafts.clone()),
                    ..now
                },
                None => from.entry.clone(),
            };
            let mut replaced = None;
            match now {
                Some(now) if contents(&now.spec)? == bytes => {}
                Some(now) => {
                    replaced = Some(self.keep(id, now, Reason::Restore, batch)?);
                    batch.write(&entry.spec, Mode::Replace, &bytes)?;
                }
                None => {
                    let folder = entry.spec.parent().unwrap_or(Path::new("."));
                    fs::create_dir_all(folder).map_err(Error::writing(folder))?;
                    batch.write(&entry.spec, Mode::New, &bytes)?;
                }
            }
            registry.sites.insert(id.to_owned(), entry);
            Ok(Restored { from, replaced })
        })
    }

    /// To be called with the registry's lock held.
    fn keep(
        &self,
        id: &str,
        entry: Entry,
        reason: Reason,
        batch: &mut Batch,
    ) -> Result<Backup, Error> {
        check_id(id).map_err(Error::Edit)?;
        let bytes = contents(&entry.spec)?;
        let earlier = self.numbers(id);
        let backup = Backup {
            format_version: FORMAT_VERSION,
            number: earlier.first().map_or(1, |last| last.saturating_add(1)),
            made_at: format!("{:.0}", jiff::Timestamp::now()),
            reason,
            entry,
        };
        files::private_folder(&self.path().join(FOLDER).join(id))?;
        let path = |ending| self.file(id, backup.number, ending);
        batch.write(&path(COPY), Mode::Private, &bytes)?;
        batch.add(Staged::new(&path(RECORD), Mode::Private, |file| {
            Ok(serde_json::to_writer_pretty(file, &backup)?)
        })?);
        for old in earlier.into_iter().skip(MOST_KEPT - 1) {
            let (record, copy) = (self.file(id, old, RECORD), self.file(id, old, COPY));
            if files::check_not_newer(&record, FORMAT_VERSION).is_ok() {
                batch.remove(&record);
                batch.remove(&copy);
            }
        }
        Ok(backup)
    }

    /// The highest first.
    fn numbers(&self, id: &str) -> Vec<u64> {
        let names = names_in(&self.path().join(FOLDER).join(id));
        let number = |name: &String| name.strip_suffix(RECORD)?.parse().ok();
        let mut numbers: Vec<u64> = names.iter().filter_map(number).collect();
        numbers.sort_unstable_by(|a, b| b.cmp(a));
        numbers
    }

    fn file(&self, id: &str, number: u64, ending: &str) -> PathBuf {
        let folder = self.path().join(FOLDER).join(id);
        folder.join(format!("{number}{ending}"))
    }
}

/// The spec that a restore would replace: the site's own, or a file where it used to be.
fn present(registry: &Registry, id: &str, old: &Entry) -> Result<Option<Entry>, Error> {
    if let Some(entry) = registry.sites.get(id).filter(|entry| entry.spec.exists()) {
        return Ok(Some(entry.clone()));
    }
    match registry.id_of(&old.spec).filter(|other| *other != id) {
        Some(other) => Err(Error::Registered {
            id: other.clone(),
            path: old.spec.clone(),
        }),
        None => Ok(old.spec.exists().then(|| Entry::bare(old.spec.clone()))),
    }
}

fn read(path: &Path) -> Result<Backup, Error> {
    let damaged = |error: serde_json::Error| Error::Damaged {
        path: path.to_owned(),
        reason: error.to_string(),
    };
    let json: serde_json::Value = serde_json::from_slice(&contents(path)?).map_err(damaged)?;
    if json["format_version"].as_u64() > Some(FORMAT_VERSION) {
        return Err(Error::Newer(path.to_owned()));
    }
    serde_json::from_value(json).map_err(damaged)
}

fn contents(path: &Path) -> Result<Vec<u8>, Error> {
    fs::read(path).map_err(Error::reading(path))
}

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

const FOLDER: &str = "backups";
const COPY: &str = ".wma.json";
const RECORD: &str = ".json";
const MOST_KEPT: usize = 20;
const FORMAT_VERSION: u64 = 1;
