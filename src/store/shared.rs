//! Registering a spec that this wma did not write where it now is.

use std::path::Path;

use super::files::Mode;
use super::registry::Entry;
use super::{Error, Home, Site};
use crate::egress::Grant;
use crate::spec::Effect;

/// A spec from elsewhere, as registering would leave it.
pub struct Offer {
    pub site: Site,
    /// The tools that its author had on, and that need the user's approval here.
    pub switched_off: Vec<String>,
}

impl Home {
    /// Checks that a spec can be registered, under `id` or else its own. It changes nothing.
    pub fn offer(&self, path: &Path, id: Option<&str>) -> Result<Offer, Error> {
        let mut site = self.site_at(path)?;
        let registry = self.registry()?;
        if let Some(id) = registry.id_of(&site.path).cloned() {
            let path = site.path;
            return Err(Error::Registered { id, path });
        }
        site.spec.id = id.map_or(site.spec.id, str::to_owned);
        site.spec.validate().map_err(Error::Edit)?;
        let id = site.spec.id.clone();
        if let Some(path) = registry.sites.get(&id).map(|entry| entry.spec.clone()) {
            return Err(match path.exists() {
                true => Error::Taken { id, path },
                false => Error::Moved { id, path },
            });
        }
        let unapproved = site.spec.tools.iter().filter(|tool| {
            tool.enabled && (tool.effect == Effect::Write || site.permit(tool).is_err())
        });
        let switched_off: Vec<String> = unapproved.map(|tool| tool.name.clone()).collect();
        for name in &switched_off {
            site.spec.set_enabled(name, false).map_err(Error::Edit)?;
        }
        Ok(Offer { site, switched_off })
    }

    /// Registers what was offered, with no approval and no session, and with these local origins.
    pub fn accept(&self, offer: &Offer, local: Vec<Grant>) -> Result<Site, Error> {
        let Site { spec, path, .. } = &offer.site;
        self.update(|registry, batch| {
            registry.check_free(&spec.id)?;
            if self.site_at(path)?.spec != *spec {
                offer.site.clone().write(Mode::Replace, batch)?;
            }
            let entry = Entry {
                local,
                ..Entry::bare(path.clone())
            };
            registry.sites.insert(spec.id.clone(), entry);
            Ok(())
        })?;
        self.site(&spec.id)
    }

    /// Gives a site whose spec is gone this one instead, with all that the site was granted.
    pub fn relocate(&self, path: &Path) -> Result<Site, Error> {
        let Site { spec, path, .. } = self.site_at(path)?;
        self.update(|registry, _| {
            if let Some(id) = registry.id_of(&path).cloned() {
                return Err(Error::Registered { id, path });
            }
            registry.check_free(&spec.id)?;
            let (id, entry) = registry.find(&spec.id)?;
            let spec = path;
            registry.sites.insert(id, Entry { spec, ..entry });
            Ok(())
        })?;
        self.site(&spec.id)
    }

    /// An absolute path cannot be taken for an id.
    fn site_at(&self, path: &Path) -> Result<Site, Error> {
        let path = dunce::canonicalize(path).map_err(Error::reading(path))?;
        self.site(&path.to_string_lossy())
    }
}
