//! The sites in service, kept in step with their specs and grants on disk.

use std::sync::{Arc, Mutex, PoisonError};

use super::catalog::{self, Listed};
use crate::outcome::failure::{Code, Failure};
use crate::replay::Runtime;
use crate::store::{self, Site, Stamp};

/// The sites and their tools at one moment. A call keeps the one that it began with.
pub struct Served {
    /// Each has its own runtime, so none can use another's grants.
    pub sites: Vec<(Site, Arc<Runtime>)>,
    pub tools: Vec<Listed>,
}

/// What a server needs in order to take up a change.
pub trait Reloader: Send + Sync {
    /// A runtime for a site whose local origins or session have changed, or why there is none.
    fn runtime(&self, site: &Site) -> Result<Runtime, String>;
    fn warn(&self, text: &str);
}

pub struct Shelf {
    reloader: Box<dyn Reloader>,
    state: Mutex<State>,
}

struct State {
    slots: Vec<Slot>,
    served: Arc<Served>,
}

struct Slot {
    /// The last good one.
    site: Site,
    runtime: Arc<Runtime>,
    /// Of the files when they were last read, well or not.
    stamp: Option<Stamp>,
    /// The user has removed the site, and its grants with it.
    is_removed: bool,
    warned: Option<String>,
}

impl Shelf {
    pub fn new(sites: Vec<(Site, Runtime)>, reloader: Box<dyn Reloader>) -> Self {
        let slots: Vec<Slot> = sites.into_iter().map(Slot::new).collect();
        let served = Served::of(&slots);
        let state = Mutex::new(State { slots, served });
        Self { reloader, state }
    }

    /// Takes one more site into service.
    pub fn add(&self, site: Site) -> Result<(), Failure> {
        let runtime = self.new_runtime(&site)?;
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        state.slots.retain(|slot| slot.site.path != site.path);
        state.slots.push(Slot::new((site, runtime)));
        Ok(())
    }

    pub fn new_runtime(&self, site: &Site) -> Result<Runtime, Failure> {
        let runtime = self.reloader.runtime(site);
        runtime.map_err(|why| Failure::new(Code::Refused, why, "Tell the user."))
    }

    /// What is in service now. It reads a file only if the file has changed.
    pub fn current(&self) -> Arc<Served> {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let mut has_changed = false;
        for slot in state.slots.iter_mut().filter(|slot| slot.is_stale()) {
            slot.reload(&*self.reloader);
            has_changed = true;
        }
        if has_changed {
            state.served = Served::of(&state.slots);
        }
        state.served.clone()
    }
}

impl Served {
    fn of(slots: &[Slot]) -> Arc<Self> {
        let present = || slots.iter().filter(|slot| !slot.is_removed);
        let specs: Vec<_> = present().map(|slot| &slot.site.spec).collect();
        let sites = present().map(|slot| (slot.site.clone(), slot.runtime.clone()));
        Arc::new(Self {
            sites: sites.collect(),
            tools: catalog::list(&specs),
        })
    }
}

impl Slot {
    fn new((site, runtime): (Site, Runtime)) -> Self {
        Self {
            site,
            runtime: Arc::new(runtime),
            stamp: None,
            is_removed: false,
            warned: None,
        }
    }

    fn is_stale(&self) -> bool {
        self.stamp.as_ref() != Some(&self.site.stamp())
    }

    fn reload(&mut self, reloader: &dyn Reloader) {
        // Taken first, so that a write during the reading is noticed next time.
        self.stamp = Some(self.site.stamp());
        let warning = self.read(reloader).err();
        if let Some(text) = warning.as_ref().filter(|_| warning != self.warned) {
            reloader.warn(text);
        }
        self.warned = warning;
    }

    fn read(&mut self, reloader: &dyn Reloader) -> Result<(), String> {
        let id = self.site.handle();
        let kept = |why: String| format!("{why} The last good tools of {id} stay in service.");
        let site = match self.site.reopen() {
            Ok(site) => site,
            Err(store::Error::UnknownSite { .. }) if self.site.registered_id().is_some() => {
                self.is_removed = true;
                return Err(format!("{id} was removed, so its tools are withdrawn."));
            }
            Err(error) => return Err(kept(format!("{error} {}", error.suggestion()))),
        };
        if (&site.local, &site.session) != (&self.site.local, &self.site.session) {
            self.runtime = Arc::new(reloader.runtime(&site).map_err(kept)?);
        }
        let invalid = site
            .invalid
            .iter()
            .filter(|_| site.invalid != self.site.invalid);
        let invalid: Vec<String> = invalid.map(ToString::to_string).collect();
        (self.site, self.is_removed) = (site, false);
        match invalid.is_empty() {
            true => Ok(()),
            false => Err(invalid.join(" ")),
        }
    }
}
