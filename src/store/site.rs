//! A spec together with what the user has granted it. A spec by itself grants nothing.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use url::Url;

use super::batch::Batch;
use super::doubted_reads::vouching;
use super::drafts::Drafts;
use super::files::{self, Mode};
use super::proofs::Proofs;
use super::registry::{Entry, Registry};
use super::salvage::{InvalidTool, salvage, with_invalid};
use super::{Error, Home, Original, Reason, SessionFile, leave_needed, lint};
use crate::egress::Grant;
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Effect, MAX_ID, Problem, Repair, Spec, Tool, Verdict, pretty};
use crate::system::shell::quote;
use crate::text::digest::digest_bytes;

#[derive(Debug, Clone)]
pub struct Site {
    pub spec: Spec,
    /// The file's tools that are not in `spec`. Saving keeps them as they were written.
    pub invalid: Vec<InvalidTool>,
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// The local origins that it may reach.
    pub local: Vec<Grant>,
    /// Where its grants and its journal are.
    pub home: Home,
    /// The origin whose session it may use. The user typed it; it never comes from the spec.
    pub session: Option<Url>,
    /// It was captured logged in, so its proofs are kept out of its spec.
    pub is_private: bool,
    /// The patterns of `--exclude`, which every refresh keeps to.
    pub excluded: Vec<String>,
    /// A server with the workbench may take it up, though it was not named to that server.
    pub for_agents: bool,
    pub(super) drafts: Drafts,
    requests: BTreeSet<String>,
    registered_as: Option<String>,
    /// The digest of the file's bytes when it was read or written.
    version: String,
}

impl Site {
    /// Refuses a request that could change the site, unless the user has agreed to exactly it.
    pub fn permit(&self, tool: &Tool) -> Result<(), Failure> {
        self.check_sound(tool)
            .map_err(|p| Failure::new(Code::Refused, p.message, p.fix))?;
        let is_vouched_for = |_: &String| self.requests.contains(&vouching(tool));
        if let Some(reason) = self.doubt(tool).filter(|reason| !is_vouched_for(reason)) {
            let (name, site) = (&tool.name, self.handle());
            return Err(Failure::new(
                Code::Refused,
                format!("{name} is stored as a read, but may write: {reason}."),
                format!(
                    "The user removes it with: wma disable {site} {name}. If they know that it only reads, they run: wma enable {site} {name}"
                ),
            ));
        }
        let is_proved_read = (tool.effect, tool.proof.verdict) == (Effect::Read, Verdict::Proved);
        if leave_needed(tool).is_none_or(|digest| self.requests.contains(&digest))
            || is_proved_read && self.is_draft(tool)
        {
            return Ok(());
        }
        let (name, method) = (&tool.name, &tool.request.method);
        Err(Failure::new(
            Code::Refused,
            format!("The {method} request of {name} has not been approved on this machine."),
            format!(
                "To approve it, the user runs: wma enable {} {name}",
                self.handle()
            ),
        ))
    }

    /// Fails with all its mistakes if the tool of this name is an invalid one.
    pub fn check_valid(&self, name: &str) -> Result<(), Error> {
        let invalid = self.invalid.iter().find(|tool| tool.name() == name);
        match invalid.filter(|_| self.spec.tool(name).is_err()) {
            Some(tool) => Err(Error::Spec {
                path: self.path.clone(),
                problem: tool.problem(),
            }),
            None => Ok(()),
        }
    }

    /// How a command line names this site.
    pub fn handle(&self) -> String {
        let path = || quote(&self.path.to_string_lossy());
        self.registered_as.clone().unwrap_or_else(path)
    }

    /// The id under which it is registered, if it is.
    pub fn registered_id(&self) -> Option<&str> {
        self.registered_as.as_deref()
    }

    /// The site as it is on disk now.
    pub fn reopen(&self) -> Result<Self, Error> {
        self.home.site(&self.name())
    }

    /// As [`Home::edit`], unless the spec's file has changed since this site was read from it.
    /// With a reason for a `backup`, the site as it was is kept for `wma restore`.
    pub fn save(
        &self,
        backup: Option<Reason>,
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<Self, Error> {
        self.home.update(|registry, batch| {
            let site = self.unchanged(backup, registry, batch)?;
            site.change(registry, batch, change)
        })
    }

    /// As [`Self::save`], for what a person has decided. It also fails if an agent's drafts are no
    /// longer those that they saw. `repairs` are pending ones that the edits have changed.
    pub fn save_review(
        &self,
        backup: Option<Reason>,
        (repairs, deleted): (&[Repair], &[Tool]),
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<Self, Error> {
        self.home.update(|registry, batch| {
            let site = self.unchanged(backup, registry, batch)?;
            if site.drafts != self.drafts {
                return Err(Error::Changed(site.path));
            }
            let saved = site.change(registry, batch, change)?;
            if !repairs.is_empty() {
                // The earlier ones fit again once a backup is restored.
                saved.stage_repairs(&[repairs, &self.repairs()?].concat(), batch)?;
            }
            if !deleted.is_empty() {
                saved.stage_deleted(deleted, batch)?;
            }
            Ok(saved)
        })
    }

    fn unchanged(
        &self,
        backup: Option<Reason>,
        registry: &Registry,
        batch: &mut Batch,
    ) -> Result<Self, Error> {
        let site = open(&self.home, registry, &self.name())?;
        if (&self.path, &self.version) != (&site.path, &site.version) {
            return Err(Error::Changed(site.path));
        }
        if let Some(reason) = backup {
            site.back_up(reason, registry, batch)?;
        }
        Ok(site)
    }

    /// Whether two states of a site have the same tools and approvals.
    pub fn is_like(&self, other: &Self) -> bool {
        self.spec == other.spec && self.requests == other.requests && self.drafts == other.drafts
    }

    /// Switches a tool on and approves its request, or switches it off and withdraws that.
    pub fn set_enabled(&mut self, name: &str, enabled: bool) -> Result<(), Problem> {
        if let Err(Error::Spec { problem, .. }) = self.check_valid(name) {
            let message = format!("{name} is invalid. {}: {}", problem.at, problem.message);
            return Err(Problem { message, ..problem });
        }
        if enabled {
            self.check_sound(self.spec.tool(name)?)?;
        }
        self.spec.set_enabled(name, enabled)?;
        self.drafts.release(name);
        let tool = self.spec.tool(name)?;
        self.requests.extend(leave_needed(tool).filter(|_| enabled));
        let is_doubted = enabled && self.doubt(tool).is_some();
        self.requests.extend(is_doubted.then(|| vouching(tool)));
        let in_use = self.spec.tools.iter().filter(|tool| tool.enabled);
        let in_use = in_use.flat_map(|tool| leave_needed(tool).into_iter().chain([vouching(tool)]));
        let in_use: BTreeSet<String> = in_use.collect();
        // An approval that no tool has may be an invalid tool's, which needs it once it is mended.
        let own = [leave_needed(tool), Some(vouching(tool))];
        let is_spared = |digest: &String| {
            !self.invalid.is_empty() && !own.iter().flatten().any(|own| own == digest)
        };
        self.requests
            .retain(|digest| in_use.contains(digest) || is_spared(digest));
        Ok(())
    }

    /// Keeps these patterns of `--exclude` beside those that it has.
    pub fn keep_excluded(&self, patterns: &[String]) -> Result<(), Error> {
        if patterns.iter().all(|one| self.excluded.contains(one)) {
            return Ok(());
        }
        let kept = self.home.edit(&self.name(), |site| {
            let all: BTreeSet<&String> = site.excluded.iter().chain(patterns).collect();
            site.excluded = all.into_iter().cloned().collect();
            Ok(())
        });
        kept.map(drop)
    }

    pub fn offer_to_agents(&self) -> Result<Self, Error> {
        self.home.edit(&self.name(), |site| {
            site.for_agents = true;
            Ok(())
        })
    }

    /// Lets the site use a login's session, and reach the local origins that were typed for it.
    pub fn grant_session(&mut self, login: &Url, local: &[Grant]) {
        self.session = login.join("/").ok();
        self.local
            .retain(|old| local.iter().all(|new| new.origin != old.origin));
        self.local.extend_from_slice(local);
    }

    fn check_sound(&self, tool: &Tool) -> Result<(), Problem> {
        lint::flaw(tool).map_or(Ok(()), |flaw| Err(flaw.problem(&tool.name, &self.handle())))
    }

    pub(super) fn name(&self) -> String {
        let path = || self.path.to_string_lossy().into_owned();
        self.registered_as.clone().unwrap_or_else(path)
    }

    pub(super) fn change(
        mut self,
        registry: &mut Registry,
        batch: &mut Batch,
        change: impl FnOnce(&mut Self) -> Result<(), Problem>,
    ) -> Result<Self, Error> {
        let before = self.spec.clone();
        change(&mut self).map_err(Error::Edit)?;
        self.spec.validate().map_err(Error::Edit)?;
        let has_grants =
            !self.requests.is_empty() || self.session.is_some() || !self.drafts.is_empty();
        if self.registered_as.is_some() || has_grants || !self.excluded.is_empty() {
            self.register(registry)?;
        }
        if self.spec != before {
            self.write(Mode::Replace, batch)?;
        }
        Ok(self)
    }

    pub(super) fn write(&mut self, mode: Mode, batch: &mut Batch) -> Result<(), Error> {
        let shareable = self.is_private.then(|| Proofs::split(&self.spec).0);
        let spec = shareable.as_ref().unwrap_or(&self.spec);
        let text = pretty(&with_invalid(spec, &self.invalid));
        // The lock keeps out other wmas, but not a text editor.
        if mode == Mode::Replace && digest_bytes(&read_bytes(&self.path)?) != self.version {
            return Err(Error::Changed(self.path.clone()));
        }
        batch.write(&self.path, mode, text.as_bytes())?;
        self.version = digest_bytes(text.as_bytes());
        Ok(())
    }

    fn register(&mut self, registry: &mut Registry) -> Result<(), Error> {
        if self.registered_as.is_none() {
            registry.check_free(&self.spec.id)?;
        }
        let id = self.registered_as.get_or_insert(self.spec.id.clone());
        let mut proofs = self.is_private.then(|| Proofs::split(&self.spec).1);
        let earlier = registry.sites.get(id).and_then(|old| old.proofs.as_ref());
        if let Some((proofs, earlier)) = proofs.as_mut().zip(earlier) {
            proofs.keep_from(earlier, self.invalid.iter().map(InvalidTool::name));
        }
        let entry = Entry {
            spec: self.path.clone(),
            local: self.local.clone(),
            requests: self.requests.clone(),
            session: self.session.clone(),
            proofs,
            excluded: self.excluded.clone(),
            drafts: self.drafts.clone(),
            for_agents: self.for_agents,
        };
        registry.sites.retain(|_, other| other.spec != entry.spec);
        registry.sites.insert(id.clone(), entry);
        Ok(())
    }
}

impl Home {
    /// Opens a site by its id, or by the path of its spec.
    pub fn site(&self, name: &str) -> Result<Site, Error> {
        open(self, &self.registry()?, name)
    }

    /// The id and the spec's path of every registered site.
    pub fn sites(&self) -> Result<Vec<(String, PathBuf)>, Error> {
        let sites = self.registry()?.sites.into_iter();
        Ok(sites.map(|(id, entry)| (id, entry.spec)).collect())
    }

    /// Checks, before any work is done, that [`Self::add`] would succeed.
    pub fn check_new(&self, id: &str, folder: &Path) -> Result<(), Error> {
        let path = spec_path(id, folder)?;
        if path.symlink_metadata().is_ok() {
            return Err(Error::Exists(path));
        }
        files::check_writable(&path)?;
        self.registry()?.check_free(id)?;
        self.check_room_for_recording(id)
    }

    /// Writes and registers a spec that wma has just compiled, approving its enabled reads.
    pub fn add(
        &self,
        spec: Spec,
        base: &[Original],
        folder: &Path,
        local: Vec<Grant>,
        session: Option<&SessionFile>,
    ) -> Result<Site, Error> {
        let reads = spec
            .tools
            .iter()
            .filter(|t| t.enabled && t.effect == Effect::Read);
        let mut site = Site {
            path: spec_path(&spec.id, folder)?,
            requests: reads.filter_map(leave_needed).collect(),
            spec,
            invalid: Vec::new(),
            excluded: Vec::new(),
            for_agents: false,
            drafts: Drafts::default(),
            session: session.and_then(|file| file.origin.parse().ok()),
            is_private: session.is_some_and(SessionFile::exists),
            local,
            home: self.clone(),
            registered_as: None,
            version: String::new(),
        };
        self.update(|registry, batch| {
            site.register(registry)?;
            site.write(Mode::New, batch)?;
            site.stage_base(base, batch)?;
            site.stage_repairs(&[], batch)
        })?;
        Ok(site)
    }

    /// Keeps a spec that the live browser learned. A server has no folder of the user's for it.
    pub fn add_learned(&self, spec: Spec, local: Vec<Grant>) -> Result<Site, Error> {
        let folder = self.path().join("specs");
        files::private_folder(&folder)?;
        self.add(spec, &[], &folder, local, None)
    }

    /// Registers a site that an agent adds. It gets no session and no local origin.
    pub fn add_for_agents(&self, spec: Spec) -> Result<Site, Error> {
        if self.sites_for_agents().len() >= MOST_FOR_AGENTS {
            let message = format!("Agents have {MOST_FOR_AGENTS} sites already.");
            let fix = "Ask the user to remove some with `wma remove`.";
            return Err(Error::Edit(Problem::new("url", message, fix)));
        }
        self.add_learned(spec, Vec::new())?.offer_to_agents()
    }

    /// Those that can be opened.
    pub fn sites_for_agents(&self) -> Vec<Site> {
        let entries = self
            .registry()
            .into_iter()
            .flat_map(|registry| registry.sites);
        let offered = entries.filter(|(_, entry)| entry.for_agents);
        offered.filter_map(|(id, _)| self.site(&id).ok()).collect()
    }

    /// The usual id for an address, with a number after it if that is taken.
    pub fn free_id(&self, url: &Url) -> String {
        let (taken, plain) = (self.sites().unwrap_or_default(), super::id_for(url));
        let numbered = (2..).map(|n| format!("{}-{n}", &plain[..plain.len().min(MAX_ID - 4)]));
        let mut ids = std::iter::once(plain.clone()).chain(numbered);
        let id = ids.find(|id| taken.iter().all(|(known, _)| known != id));
        id.unwrap_or_default()
    }

    /// Changes a site's spec and grants together, or neither. Its first grant registers a site.
    pub fn edit(
        &self,
        name: &str,
        change: impl FnOnce(&mut Site) -> Result<(), Problem>,
    ) -> Result<Site, Error> {
        self.update(|registry, batch| open(self, registry, name)?.change(registry, batch, change))
    }
}

pub(super) fn open(home: &Home, registry: &Registry, name: &str) -> Result<Site, Error> {
    let path = match registry.sites.get(name) {
        Some(entry) if entry.spec.exists() => entry.spec.clone(),
        Some(entry) => {
            let (id, path) = (name.to_owned(), entry.spec.clone());
            return Err(Error::Moved { id, path });
        }
        None if Path::new(name).exists() => resolve(Path::new(name))?,
        None => {
            let (name, known) = (name.to_owned(), registry.sites.keys().cloned().collect());
            return Err(Error::UnknownSite { name, known });
        }
    };
    let registered_as = registry.id_of(&path).cloned();
    let entry = registered_as.as_ref().and_then(|id| registry.sites.get(id));
    let (local, requests) = entry
        .cloned()
        .map(|e| (e.local, e.requests))
        .unwrap_or_default();
    let bytes = read_bytes(&path)?;
    let (mut spec, invalid) = salvage(&bytes).map_err(|problem| Error::Spec {
        path: path.clone(),
        problem,
    })?;
    let proofs = entry.and_then(|entry| entry.proofs.clone());
    let is_private = proofs.is_some();
    proofs.unwrap_or_default().restore(&mut spec);
    Ok(Site {
        spec,
        invalid,
        excluded: entry.map(|e| e.excluded.clone()).unwrap_or_default(),
        for_agents: entry.is_some_and(|entry| entry.for_agents),
        drafts: entry.map(|e| e.drafts.clone()).unwrap_or_default(),
        session: entry.and_then(|entry| entry.session.clone()),
        is_private,
        path,
        local,
        home: home.clone(),
        requests,
        registered_as,
        version: digest_bytes(&bytes),
    })
}

fn read_bytes(path: &Path) -> Result<Vec<u8>, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|f| f.take(MAX_SPEC_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(Error::reading(path))? as u64 > MAX_SPEC_BYTES {
        return Err(Error::TooLarge(path.to_owned()));
    }
    Ok(bytes)
}

fn spec_path(id: &str, folder: &Path) -> Result<PathBuf, Error> {
    Ok(resolve(folder)?.join(format!("{id}.wma.json")))
}

fn resolve(path: &Path) -> Result<PathBuf, Error> {
    dunce::canonicalize(path).map_err(Error::reading(path))
}

const MOST_FOR_AGENTS: usize = 40;
pub(super) const MAX_SPEC_BYTES: u64 = 8 << 20;
