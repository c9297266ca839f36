//! `--allow-local`: local origins that the user opens by typing them.

use super::{Context, Error, typed_url};
use crate::egress::{Egress, Grant, Settings};
use crate::replay::Runtime;
use crate::store::Site;

#[derive(clap::Args, Clone, Default)]
pub struct AllowLocal {
    /// Also reach this origin on a private or loopback address (repeatable)
    #[arg(long = "allow-local", value_name = "ORIGIN")]
    origins: Vec<String>,
}

impl AllowLocal {
    pub async fn grants(&self, context: &Context) -> Result<Vec<Grant>, Error> {
        let mut grants = Vec::new();
        for origin in &self.origins {
            grants.extend(
                context
                    .network
                    .grant_for(&typed_url::parse(origin)?)
                    .await?,
            );
        }
        Ok(grants)
    }

    /// A runtime that reaches what the site was granted and, for this run, these origins.
    pub async fn runtime(&self, context: &Context, site: &Site) -> Result<Runtime, Error> {
        runtime(site, &self.grants(context).await?, &context.network)
    }
}

/// A runtime that reaches what the site was granted, and the `typed` origins.
pub fn runtime(site: &Site, typed: &[Grant], network: &Settings) -> Result<Runtime, Error> {
    let egress = Egress::new([&site.local, typed].concat(), network)?;
    if let Some(session) = site.home.session_of(site) {
        egress.keyring().open(session)?;
    }
    Ok(Runtime::new(egress))
}
