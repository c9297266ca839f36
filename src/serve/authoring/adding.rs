//! `site_add`. An agent may add a public site. A local origin or a login takes the person.

use serde_json::Value;
use url::Url;

use super::{pick, taken};
use crate::egress::{Egress, Outgoing};
use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::outcome::failure::{Code, Failure};
use crate::replay::Arguments;
use crate::serve::Server;
use crate::spec::{Spec, one_line};
use crate::store::{self, Site};
use crate::system::shell::quote;
use crate::text::wording::clip;
use crate::workbench;

impl Server {
    pub(super) async fn add_site(
        &self,
        named: Option<&str>,
        mut arguments: Arguments,
    ) -> Result<Value, Failure> {
        let goal =
            taken(&mut arguments, "goal").map(|goal: String| clip(&one_line(&goal), LONGEST_GOAL));
        let url: Option<String> = taken(&mut arguments, "url");
        let (site, mut explores, wall) = match url {
            Some(url) => self.site_at(&url, goal.clone()).await?,
            None => (pick(&self.shelf.current(), named)?.0.clone(), true, None),
        };
        explores = taken(&mut arguments, "explore").unwrap_or(explores || goal.is_some());
        let mut answer = workbench::summary(&site);
        let jobs = &self.authoring.jobs;
        if taken(&mut arguments, "cancel") == Some(true) {
            jobs.cancel(&site);
        } else if let Some(advice) = wall {
            answer["login"] = advice.into();
        } else if explores {
            let bounds = self.bounds(&self.shelf.current());
            jobs.start(site.clone(), self.shelf.new_runtime(&site)?, bounds, goal)?;
        }
        if let Some(job) = jobs.report(&site) {
            answer["job"] = job;
        }
        answer["next"] = "site_fetch its entry now. There is no need to wait for a job.".into();
        Ok(answer)
    }

    /// The site, whether it is new, and what to do about a login that stands before it.
    async fn site_at(
        &self,
        typed: &str,
        goal: Option<String>,
    ) -> Result<(Site, bool, Option<String>), Failure> {
        let url = crate::text::typed_url::parse(typed).map_err(|reason| {
            let message = format!("That URL cannot be added: {reason}.");
            Failure::new(
                Code::InvalidArguments,
                message,
                "Give one such as https://example.org.",
            )
        })?;
        if let Some(site) = self.known_at(&url)? {
            return Ok((site, false, None));
        }
        let settings = self.live.as_ref().map(|live| live.settings());
        let settings = settings.expect("authoring comes with the browser tools");
        let bounds = self.bounds(&self.shelf.current());
        bounds.admit(&url, true)?;
        let egress = Egress::new(settings.local.clone(), &settings.network)?;
        if !egress.is_local(&url) && settings.network.grant_for(&url).await?.is_some() {
            let command = format!("wma add {} --no-explore --for-agents", quote(url.as_str()));
            return Err(Failure::new(
                Code::Refused,
                "That is a private or local address, which only the user can open.",
                format!("Ask the user to run: {command}"),
            ));
        }
        let _within = egress.exclude(move |url| bounds.admit(url, true).is_err());
        let landed = egress.fetch(Outgoing::get(url.clone())).await?;
        let page = dom::parse(&String::from_utf8_lossy(&landed.body)).ok();
        let wall = page.and_then(|page| Barrier::in_page(&page, &landed.url));
        let needs_login = landed.status == 401 || wall == Some(Barrier::Login);
        // A site may have moved, as to www. A login page is no place to begin at.
        let has_moved =
            landed.url.origin() != url.origin() && !needs_login && wall != Some(Barrier::Consent);
        let entry = if has_moved { landed.url } else { url };
        if let Some(site) = self.known_at(&entry)? {
            return Ok((site, false, None));
        }
        let spec = Spec {
            goal,
            ..Spec::empty(settings.home.free_id(&entry), entry)
        };
        let site = settings.home.add_for_agents(spec).map_err(unstored)?;
        self.shelf.add(site.clone())?;
        let (address, id) = (quote(site.spec.entry.as_str()), &site.spec.id);
        let login =
            format!("It asks for a login. Ask the user to run: wma login {address} --site {id}");
        Ok((site, true, needs_login.then_some(login)))
    }

    /// A site of this origin that is served, or that the person lets any server take up.
    fn known_at(&self, url: &Url) -> Result<Option<Site>, Failure> {
        let is_it = |site: &Site| site.spec.entry.origin() == url.origin();
        let served = self.shelf.current();
        if let Some((site, _)) = served.sites.iter().find(|(site, _)| is_it(site)) {
            return Ok(Some(site.clone()));
        }
        let home = self.live.iter().map(|live| &live.home);
        let found = home.flat_map(store::Home::sites_for_agents).find(is_it);
        found
            .iter()
            .try_for_each(|site| self.shelf.add(site.clone()))?;
        Ok(found)
    }
}

fn unstored(error: store::Error) -> Failure {
    Failure::new(Code::Refused, error.to_string(), error.suggestion())
}

const LONGEST_GOAL: usize = 300;
