//! What has been seen of a site since its capture: later recordings, and the links that act.

use super::refreshing::Shelf;
use super::{Error, Site};
use crate::policy::{HeldLinks, Links};
use crate::recording::Recording;

/// A site keeps the latest recording of each kind.
#[derive(Debug, Clone, Copy)]
pub enum Sighting {
    /// Of exploring for a further goal.
    Further,
    /// Of the live browser.
    Live,
}

impl Site {
    /// Its capture, and then what was seen later.
    pub fn recordings(&self) -> Vec<Recording> {
        let id = self.registered_id();
        let later = [Sighting::Further, Sighting::Live].map(|kind| self.sighting(kind));
        let names = id.map(str::to_owned).into_iter().chain(later);
        let saved = names.filter_map(|name| self.home.saved_recording(&name));
        // A site that had this id before may have left its own.
        let host = |url: &url::Url| (url.host_str().map(str::to_owned), url.port());
        saved
            .filter(|one| host(&one.entry) == host(&self.spec.entry))
            .collect()
    }

    pub fn was_explored(&self) -> bool {
        let further = self.sighting(Sighting::Further);
        let mut names = self.registered_id().into_iter().chain([further.as_str()]);
        names.any(|name| self.home.recording_path(name).exists())
    }

    /// The recording must have been scrubbed.
    pub fn keep_sighting(&self, kind: Sighting, recording: &Recording) -> Result<(), Error> {
        self.home.save_recording(&self.sighting(kind), recording)?;
        match self.held_links()? {
            Some(_) => self
                .hold_links(&[crate::policy::Audit::links_in(recording)])
                .map(drop),
            None => Ok(()),
        }
    }

    /// None until [`Self::hold_links`] has been called.
    pub fn held_links(&self) -> Result<Option<HeldLinks>, Error> {
        Ok(LINKS.read(self)?.pop())
    }

    /// Takes in what some pages show, and returns all that is held.
    pub fn hold_links(&self, seen: &[Links]) -> Result<HeldLinks, Error> {
        self.home.update(|_, batch| {
            let known = self.held_links()?;
            let mut held = known.clone().unwrap_or_default();
            seen.iter().for_each(|links| held.absorb(links));
            if known.as_ref() != Some(&held) {
                LINKS.stage(self, std::slice::from_ref(&held), batch)?;
            }
            Ok(held)
        })
    }

    /// No site's id has a dot in it.
    fn sighting(&self, kind: Sighting) -> String {
        let ending = match kind {
            Sighting::Further => "further",
            Sighting::Live => "live",
        };
        format!("{}.{ending}", self.file_stem())
    }
}

const LINKS: Shelf = Shelf("links");
