//! `WMA_HOME`: which sites are registered, what each may do, and their saved recordings.

mod approval;
mod backups;
mod baselines;
mod bases;
mod batch;
mod documented;
mod doubted_reads;
mod downloads;
mod drafts;
mod error;
mod exports;
mod files;
mod health;
mod id;
mod inspect;
mod journal;
pub mod lint;
mod pauses;
mod proofs;
mod recordings;
mod refreshing;
mod registry;
mod repairs;
mod reshaping;
mod salvage;
mod sessions;
mod shared;
mod sightings;
mod site;
mod stamp;
mod states;
mod summary;
mod unfinished;

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

pub use approval::leave_needed;
pub use backups::{Backup, Reason};
pub use baselines::BaselineName;
pub use bases::{Original, Sample};
pub use documented::TAKEN_FOR_A_READ;
pub use drafts::{CHANGE, Kept};
pub use error::Error;
pub use exports::{is_free_for_export, write_export};
pub use health::{FailedCall, Finding, Health, Spell, Status};
pub use id::id_for;
pub use inspect::Fault;
pub use journal::{Begun, Call, Journal, Pending};
pub use pauses::Pause;
pub use recordings::{looks_like_own_file, read_recording};
pub use salvage::InvalidTool;
#[cfg(any(test, fuzzing))]
pub use salvage::salvage;
pub use sessions::SessionFile;
pub use shared::Offer;
pub use sightings::Sighting;
pub use site::Site;
pub use stamp::Stamp;
pub use states::{State, StateName};
pub use summary::Summary;
pub use unfinished::temporary_file;

/// The folder that holds wma's own files. It is made when something is first stored.
#[derive(Debug, Clone)]
pub struct Home(PathBuf);

impl Home {
    /// `WMA_HOME`, or else `.wma` in the user's home folder.
    pub fn from_env() -> Result<Self, Error> {
        let named = std::env::var_os(HOME_VARIABLE).filter(|path| !path.is_empty());
        let usual = || std::env::home_dir().map(|home| home.join(".wma"));
        let path = named.map(PathBuf::from).or_else(usual);
        Self::at(&path.ok_or(Error::NoHome)?)
    }

    pub fn at(path: &Path) -> Result<Self, Error> {
        let absolute = std::path::absolute(path).map_err(Error::reading(path))?;
        Ok(Self(absolute))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

pub const HOME_VARIABLE: &str = "WMA_HOME";
