//! Exploring a site for an agent. What it compiles joins the spec as drafts.

use tokio_util::sync::CancellationToken;

use super::{Adopted, Bench, adopt, unstored};
use crate::capture::{self, DEFAULT_MAX_PAGES, Options, Progress};
use crate::compile;
use crate::outcome::failure::Failure;
use crate::policy::Excluded;
use crate::secrets::{self, Visitor};
use crate::store::Sighting;
use crate::text::wording::count;

impl Bench<'_> {
    /// Once it is stopped, it keeps what it has captured, without proof.
    pub async fn explore(
        &self,
        goal: Option<String>,
        report: &(dyn Fn(&str) + Send + Sync),
        stop: &CancellationToken,
    ) -> Result<Adopted, Failure> {
        let (site, egress) = (self.site, self.runtime.egress());
        self.reach()?.check(&site.spec.entry)?;
        let (excluded, bounds) = (Excluded::new(site.excluded.clone()), self.bounds.clone());
        let is_closed =
            move |url: &url::Url| excluded.covers(url) || bounds.admit(url, false).is_err();
        let _within = egress.exclude(is_closed);
        let options = Options {
            entry: site.spec.entry.clone(),
            goal: goal.or(site.spec.goal.clone()),
            max_pages: DEFAULT_MAX_PAGES,
            allowed_posts: Default::default(),
            allowed_actions: Default::default(),
        };
        let step = |event| {
            if let Progress::Step { pages, .. } = event {
                report(&format!("exploring, {} so far", count(pages, "page")));
            }
        };
        let mut recording = capture::explore(egress, options, &step, stop.clone()).await?;
        recording.is_logged_in = egress.keyring().session().is_some();
        (egress.keyring()).update(|session| session.take_data(&recording));
        let visitor = match recording.is_logged_in {
            true => Visitor::MaybeLoggedIn,
            false => Visitor::LoggedOut,
        };
        secrets::scrub(&mut recording, visitor);
        site.keep_sighting(Sighting::Further, &recording)
            .map_err(unstored)?;
        let runtime = Some(self.runtime);
        let (spec, base) = compile::compile(&recording, &site.spec.id, runtime, report, stop).await;
        adopt(site, spec, base)
    }
}
