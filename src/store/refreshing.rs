//! The files that one refresh of a site leaves for the next. They quote the site's data.

use std::fs;
use std::io::ErrorKind;
use std::path::PathBuf;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::batch::Batch;
use super::files::{self, Staged};
use super::{Error, Site};
use crate::spec::check_id;
use crate::text::digest::digest;

/// A list of things, in a file for each site, in the folder of this name.
pub(super) struct Shelf(pub &'static str);

impl Shelf {
    pub fn read<T: DeserializeOwned>(&self, site: &Site) -> Result<Vec<T>, Error> {
        let path = self.path(site);
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            read => read.map_err(Error::reading(&path))?,
        };
        let damaged = |error: serde_json::Error| Error::Damaged {
            path: path.clone(),
            reason: error.to_string(),
        };
        let mut json: Value = serde_json::from_slice(&bytes).map_err(damaged)?;
        if json["format_version"].as_u64() > Some(FORMAT_VERSION) {
            return Err(Error::Newer(path));
        }
        let items = json.get_mut("items").map(Value::take);
        serde_json::from_value(items.unwrap_or_default()).map_err(damaged)
    }

    /// An empty list leaves no file.
    pub fn stage<T: Serialize>(
        &self,
        site: &Site,
        items: &[T],
        batch: &mut Batch,
    ) -> Result<(), Error> {
        let path = self.path(site);
        if items.is_empty() {
            files::check_not_newer(&path, FORMAT_VERSION)?;
            batch.remove(&path);
        } else {
            let json = json!({"format_version": FORMAT_VERSION, "items": items});
            batch.add(Staged::stored(&path, FORMAT_VERSION, &json)?);
        }
        Ok(())
    }

    pub fn write<T: Serialize>(&self, site: &Site, items: &[T]) -> Result<(), Error> {
        let mut batch = Batch::default();
        self.stage(site, items, &mut batch)?;
        batch.commit()
    }

    fn path(&self, site: &Site) -> PathBuf {
        let name = site.file_stem();
        site.home.path().join(self.0).join(format!("{name}.json"))
    }
}

impl Site {
    /// A spec that is not registered has only its path, since any file can claim an id.
    pub(super) fn file_stem(&self) -> String {
        let handle = self.handle();
        check_id(&handle).map_or(digest(&self.path.to_string_lossy()), |()| handle)
    }
}

const FORMAT_VERSION: u64 = 1;
