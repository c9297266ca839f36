//! A cheap sign that a site's files have changed.

use std::path::Path;
use std::time::SystemTime;

use super::Site;

/// Differs once the spec or the registry has been written, replaced or deleted.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Stamp([Option<(u64, SystemTime, u64)>; 2]);

impl Site {
    pub fn stamp(&self) -> Stamp {
        let registry = self.home.path().join(super::registry::FILE);
        Stamp([of_file(&self.path), of_file(&registry)])
    }
}

fn of_file(path: &Path) -> Option<(u64, SystemTime, u64)> {
    let metadata = path.metadata().ok()?;
    // A file that replaces another within one tick of the clock still has a number of its own.
    #[cfg(unix)]
    let number = std::os::unix::fs::MetadataExt::ino(&metadata);
    #[cfg(not(unix))]
    let number = 0;
    Some((metadata.len(), metadata.modified().ok()?, number))
}
