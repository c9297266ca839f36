//! What `add` and `import` share: the way from a recording to a registered spec.

use std::path::{Path, PathBuf};

use tokio_util::sync::CancellationToken;
use url::Url;

use super::Error;
use super::progress::Progress;
use crate::egress::{Egress, Grant};
use crate::recording::Recording;
use crate::replay::{Runtime, Tape};
use crate::secrets::Visitor;
use crate::spec::{Spec, check_id};
use crate::store::{Home, Original, SessionFile, Site, id_for};
use crate::{compile, secrets};

/// A site whose id and file name were free when work on it began.
pub struct NewSite<'a> {
    home: &'a Home,
    folder: &'a Path,
    pub id: String,
    session: Option<SessionFile>,
    /// Whether the site is searched for an OpenAPI document.
    pub seeks_openapi: bool,
}

/// What compiling a recording gave.
pub struct Compiled {
    pub recording: Recording,
    /// None for tools from documentation, whose recording is empty.
    pub saved_at: Option<PathBuf>,
    pub product: Product,
}

pub enum Product {
    Site(Box<Site>),
    /// A spec with no tools. It is not written, so that it cannot block a second try.
    Nothing(Box<Spec>),
}

impl<'a> NewSite<'a> {
    pub fn claim(
        home: &'a Home,
        folder: &'a Path,
        id: Option<&str>,
        entry: &Url,
    ) -> Result<Self, Error> {
        let id = id.map_or_else(|| id_for(entry), str::to_owned);
        check_id(&id).map_err(|problem| Error::usage(problem.message, problem.fix))?;
        home.check_new(&id, folder)?;
        Ok(Self {
            home,
            folder,
            id,
            session: None,
            seeks_openapi: false,
        })
    }

    /// Grants the site the session of a URL that the user typed, now or once there is one.
    pub fn use_session(&mut self, typed: &Url, egress: &Egress) -> Result<(), Error> {
        let session = self.session.insert(self.home.session_for(typed));
        Ok(egress.keyring().open(session.clone())?)
    }

    pub fn is_logged_in(&self) -> bool {
        self.session.as_ref().is_some_and(SessionFile::exists)
    }

    /// Without a runtime, nothing is proved and nothing is sent.
    pub async fn compile(
        self,
        mut recording: Recording,
        visitor: Visitor,
        grants: Vec<Grant>,
        runtime: Option<&Runtime>,
        progress: &Progress,
        stop: &CancellationToken,
    ) -> Result<Compiled, Error> {
        let visitor = if self.is_logged_in() {
            Visitor::MaybeLoggedIn
        } else {
            visitor
        };
        recording.is_logged_in |= self.is_logged_in();
        if let Some(keyring) = runtime.map(|runtime| runtime.egress().keyring()) {
            keyring.update(|session| session.take_data(&recording));
        }
        if let Some(runtime) = runtime.filter(|_| self.seeks_openapi) {
            let finding = compile::documented::find_published(&recording, runtime.egress());
            recording.published = stop.run_until_cancelled(finding).await.flatten();
        }
        let mut unscrubbed = runtime.map(|_| recording.clone());
        secrets::scrub(&mut recording, visitor);
        let saved_at = self.home.save_recording(&self.id, &recording)?;
        let report = |text: &str| progress.report(text);
        let (mut spec, base) = compile::compile(&recording, &self.id, runtime, &report, stop).await;
        compile::documented::add_published(&mut spec, &recording);
        let probes = runtime.and_then(Runtime::tape).map(Tape::take);
        if let Some((whole, probes)) = unscrubbed.as_mut().zip(probes.filter(|p| !p.is_empty())) {
            // The proof's answers may hold secrets that only the capture shows to be such.
            whole.probes = probes;
            secrets::scrub(whole, visitor);
            self.home.save_recording(&self.id, whole)?;
        }
        let kept = format!("Only the recording was saved, as {}.", saved_at.display());
        let finished = self.finish(spec, &base, grants, recording, Some(saved_at));
        finished.map_err(|error| error.adding(&kept))
    }

    /// Takes a spec that was written from documentation.
    pub fn register(self, mut spec: Spec, grants: Vec<Grant>) -> Result<Compiled, Error> {
        spec.id.clone_from(&self.id);
        let recording = Recording::new(spec.entry.clone(), spec.goal.clone());
        self.finish(spec, &[], grants, recording, None)
    }

    /// A site with no tools. It is granted the session of the URL, now or once there is one.
    pub fn register_empty(
        self,
        entry: Url,
        goal: Option<String>,
        grants: Vec<Grant>,
    ) -> Result<Site, Error> {
        let session = self.home.session_for(&entry);
        let spec = Spec {
            goal,
            ..Spec::empty(self.id, entry)
        };
        Ok(self
            .home
            .add(spec, &[], self.folder, grants, Some(&session))?)
    }

    fn finish(
        self,
        mut spec: Spec,
        base: &[Original],
        grants: Vec<Grant>,
        recording: Recording,
        saved_at: Option<PathBuf>,
    ) -> Result<Compiled, Error> {
        spec.drop_invalid_tools();
        let product = match spec.tools.is_empty() {
            true => Product::Nothing(Box::new(spec)),
            false => Product::Site(Box::new(self.home.add(
                spec,
                base,
                self.folder,
                grants,
                self.session.as_ref(),
            )?)),
        };
        if let Product::Site(site) = &product {
            site.keep_excluded(&recording.excluded)?;
        }
        Ok(Compiled {
            recording,
            saved_at,
            product,
        })
    }
}

impl Compiled {
    pub fn spec(&self) -> &Spec {
        match &self.product {
            Product::Site(site) => &site.spec,
            Product::Nothing(spec) => spec,
        }
    }
}
