//! `--adapter` and `--api-base`: tools from documentation, in place of a capture.

use std::path::Path;

use url::Url;

use super::local::AllowLocal;
use super::new_site::{Compiled, NewSite};
use super::progress::Progress;
use super::{Context, Error, import, package_client, typed_url};
use crate::adapter::{Adapter, Address};
use crate::compile::documented;
use crate::egress::{Egress, Grant};
use crate::openapi::Source;
use crate::outcome::failure::{Code, Failure};
use crate::replay::Runtime;
use crate::spec::{Spec, Verdict};

#[derive(clap::Args, Default)]
#[group(skip)]
pub struct Args {
    /// Use a documented API instead of exploring [default: by the URL, and what it answers]
    #[arg(long, value_name = "NAME", conflicts_with = "interactive")]
    adapter: Option<Choice>,
    /// Where an adapter's API begins, if not at the URL
    #[arg(long, value_name = "URL", conflicts_with = "interactive")]
    api_base: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Choice {
    Npm,
    Pypi,
    Stackoverflow,
    None,
}

/// What the user asked `add` for.
pub struct Order<'a> {
    pub context: &'a Context,
    pub folder: &'a Path,
    pub url: Option<&'a str>,
    pub id: Option<&'a str>,
    pub goal: Option<&'a str>,
    pub local: &'a AllowLocal,
    pub progress: &'a Progress,
}

/// A new site, and the way to the origin of its API.
struct Reach<'a> {
    site: NewSite<'a>,
    grants: Vec<Grant>,
    egress: Egress,
}

impl Args {
    /// Whether documentation may be used at all.
    pub fn is_allowed(&self) -> bool {
        self.adapter != Some(Choice::None)
    }

    /// None for a site that is to be captured.
    pub async fn compile(&self, order: &Order<'_>) -> Result<Option<Compiled>, Error> {
        let url = order.url.map(typed_url::parse).transpose()?;
        let api_base = self.api_base.as_deref().map(typed_url::parse).transpose()?;
        let website = url.as_ref().and_then(Adapter::of_website);
        let adapter = match self.adapter {
            Some(Choice::None) if api_base.is_some() => return Err(needs_adapter()),
            Some(Choice::None) => return Ok(None),
            Some(Choice::Npm) => Some(Adapter::Npm),
            Some(Choice::Pypi) => Some(Adapter::Pypi),
            Some(Choice::Stackoverflow) => Some(Adapter::StackOverflow),
            None => website,
        };
        let typed = api_base
            .as_ref()
            .or(url.as_ref().filter(|_| website.is_none()));
        let Some(adapter) = adapter else {
            let found = order
                .by_its_answers(typed.ok_or_else(needs_adapter)?)
                .await?;
            return match found {
                None if api_base.is_some() => Err(needs_adapter()),
                found => Ok(found),
            };
        };
        let base = match typed.cloned().or(adapter.own_base()) {
            Some(base) => base,
            None => package_client::registry(adapter)
                .await
                .ok_or_else(|| no_base(adapter))?,
        };
        // An index is known by its /simple page, also where its base is asked for.
        let mut address = match api_base.is_some() && adapter != Adapter::Pypi {
            true => Address::at(&base),
            false => Address::read(adapter, &base),
        };
        address.examples.extend(
            url.iter()
                .flat_map(|url| Address::read(adapter, url).examples),
        );
        let id = order.id.or(url.is_none().then(|| adapter.name()));
        let reach = order
            .reach(id, url.as_ref().unwrap_or(&base), typed)
            .await?;
        let (spec, stopped) = order.tried(adapter, &address, &reach).await;
        match stopped {
            Some(failure) if failure.code == Code::Refused => return Err(failure.into()),
            Some(failure) => order
                .progress
                .note(&format!("warning: Not tried. {failure}")),
            None => {}
        }
        reach.site.register(spec, reach.grants).map(Some)
    }
}

impl<'a> Order<'a> {
    /// Only a URL that the user typed earns a grant or a session, never a client's setting.
    async fn reach(
        &self,
        id: Option<&str>,
        named_after: &Url,
        typed: Option<&Url>,
    ) -> Result<Reach<'a>, Error> {
        let context = self.context;
        let mut site = NewSite::claim(&context.home, self.folder, id, named_after)?;
        let mut grants = self.local.grants(context).await?;
        if let Some(typed) = typed {
            grants.extend(context.network.grant_for(typed).await?);
        }
        let egress = Egress::new(grants.clone(), &context.network)?;
        if let Some(typed) = typed {
            site.use_session(typed, &egress)?;
        }
        Ok(Reach {
            site,
            grants,
            egress,
        })
    }

    async fn by_its_answers(&self, url: &Url) -> Result<Option<Compiled>, Error> {
        let reach = self.reach(self.id, url, Some(url)).await?;
        if let Some(document) = documented::document_at(&reach.egress, url).await {
            let mut spec = import::from_openapi(&document, Source::Published(url), self.goal)?;
            import::warn_of_key(&document, &spec, &reach.site, self.progress);
            if let Err(failure) = self.try_tools(&mut spec, &reach).await {
                self.progress
                    .note(&format!("warning: Not tried. {failure}"));
            }
            return reach.site.register(spec, reach.grants).map(Some);
        }
        let Some((adapter, address)) = documented::detect(&reach.egress, url).await else {
            reach.egress.sit_out_pause(url).await;
            return Ok(None);
        };
        let (spec, _) = self.tried(adapter, &address, &reach).await;
        // A guess that no tool bears out leaves the site to the explorer.
        match spec
            .tools
            .iter()
            .any(|t| t.proof.verdict == Verdict::Proved)
        {
            true => reach.site.register(spec, reach.grants).map(Some),
            false => Ok(None),
        }
    }

    /// An adapter's spec, with what stopped the trial of its tools, if anything did.
    async fn tried(
        &self,
        adapter: Adapter,
        address: &Address,
        reach: &Reach<'_>,
    ) -> (Spec, Option<Failure>) {
        let (name, base) = (adapter.name(), &address.base);
        self.progress
            .report(&format!("Using the {name} adapter at {base}"));
        let mut spec = adapter.spec(name, address);
        spec.goal = self.goal.map(str::to_owned);
        let stopped = self.try_tools(&mut spec, reach).await.err();
        (spec, stopped)
    }

    async fn try_tools(&self, spec: &mut Spec, reach: &Reach<'_>) -> Result<(), Failure> {
        let (runtime, report) = (Runtime::new(reach.egress.clone()), |text: &str| {
            self.progress.report(text)
        });
        documented::try_tools(spec, &runtime, &report).await
    }
}

fn needs_adapter() -> Error {
    Error::usage(
        "--api-base is for an adapter, and none was found there.",
        "Name one with --adapter npm, pypi or stackoverflow.",
    )
}

fn no_base(adapter: Adapter) -> Error {
    let client = if adapter == Adapter::Npm {
        "npm"
    } else {
        "pip"
    };
    Error::usage(
        format!("wma has no registry built in, and {client} is not installed or is set to none."),
        "Give the registry's URL with --api-base.",
    )
}
