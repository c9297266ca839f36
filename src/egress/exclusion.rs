//! Addresses that no request may go to for a time, whoever makes it and however it gets there.

use std::sync::{Arc, Mutex, Weak};

use url::Url;

use super::{Egress, Error, lock, origin_of};

/// It stands until this is dropped.
#[must_use]
pub struct Exclusion {
    _covers: Arc<Covers>,
}

#[derive(Default)]
pub(super) struct Exclusions(Mutex<Vec<Weak<Covers>>>);

type Covers = dyn Fn(&Url) -> bool + Send + Sync;

impl Egress {
    pub fn exclude(&self, covers: impl Fn(&Url) -> bool + Send + Sync + 'static) -> Exclusion {
        let covers: Arc<Covers> = Arc::new(covers);
        let mut all = lock(&self.0.exclusions.0);
        all.retain(|one| one.strong_count() > 0);
        all.push(Arc::downgrade(&covers));
        Exclusion { _covers: covers }
    }

    /// [`Self::robots`] asks this too.
    pub fn check_exclusions(&self, url: &Url) -> Result<(), Error> {
        let all = lock(&self.0.exclusions.0);
        match all
            .iter()
            .filter_map(Weak::upgrade)
            .any(|covers| covers(url))
        {
            false => Ok(()),
            true => Err(Error::Excluded {
                origin: origin_of(url),
                path: url.path().chars().take(200).collect(),
            }),
        }
    }
}
