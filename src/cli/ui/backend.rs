//! Does the dashboard's jobs, each with the code of the command that does it in a terminal.

use std::fs::File;
use std::path::Path;

use clap::ValueEnum;
use serde_json::{Value, json};
use url::Url;

use crate::capture::har;
use crate::capture::login::Account;
use crate::cli::actions::AllowAction;
use crate::cli::client::{Client, Launch};
use crate::cli::local::{self, AllowLocal};
use crate::cli::login::{self, Source};
use crate::cli::new_site::Product;
use crate::cli::progress::Progress;
use crate::cli::{Context, Error, add, check, handover, import, logout, refresh, remove};
use crate::cli::{secret_line, typed_url};
use crate::compile::check::Checker;
use crate::egress::Grant;
use crate::replay::Runtime;
use crate::review::dashboard::{
    Commands, Fault, Login, Order, Outcome, Row, Task, Watch, Way, check_address,
};
use crate::secrets::Session;
use crate::store::Site;

pub struct Backend {
    context: Context,
    local: AllowLocal,
    /// The origins of `local`, which tools may reach beside each site's own.
    typed: Vec<Grant>,
    actions: AllowAction,
}

impl Commands for Backend {
    fn work(&self, task: Task, watch: Watch) -> Result<Outcome, Fault> {
        tokio::runtime::Handle::current().block_on(async {
            match task {
                Task::Add(order) => Box::pin(self.add(order, watch)).await,
                Task::Login(login) => Box::pin(self.log_in(login, watch)).await,
                Task::Check { site } => Box::pin(self.check(&site, watch)).await,
                Task::Refresh { site, goal } => Box::pin(self.refresh(&site, goal, watch)).await,
            }
        })
    }

    fn log_out(&self, site: &str) -> Result<bool, Fault> {
        Ok(logout::delete_session(&self.context, site)?.1)
    }

    fn restore(&self, site: &str, backup: Option<u64>) -> Result<Value, Fault> {
        Ok(json!(remove::put_back(&self.context, site, backup)?))
    }

    fn runtime(&self, site: &Site) -> Result<Runtime, Fault> {
        let runtime = local::runtime(site, &self.typed, &self.context.network)?;
        Ok(runtime.allowing(self.actions.allowed()))
    }

    fn clients(&self, site: &Site) -> Result<Value, Fault> {
        let mut context = self.context.clone();
        context.network_options.extend(self.allowances(site));
        let launch = Launch::of(site, &context)?;
        let setups = Client::value_variants().iter().map(|c| launch.setup(*c));
        Ok(setups.map(|setup| json!(setup)).collect())
    }
}

impl Backend {
    pub async fn new(
        context: &Context,
        local: AllowLocal,
        actions: AllowAction,
    ) -> Result<Self, Error> {
        Ok(Self {
            context: context.clone(),
            typed: local.grants(context).await?,
            local,
            actions,
        })
    }

    async fn add(&self, order: Order, watch: Watch) -> Result<Outcome, Fault> {
        let (context, progress) = (&self.context, Progress::watched(watch.report, watch.stop));
        let Order { url, goal, id, .. } = order;
        let compiled = match order.file {
            Some(file) => {
                if let Some(url) = &url {
                    check_har(&file, &typed_url::parse(url)?)?;
                }
                let args = import::Args::new(file, id, url, goal, order.verify);
                import::compile(context, args, progress).await?
            }
            None => {
                let args = add::Args::new(&url.unwrap_or_default(), goal.as_deref(), id.as_deref());
                add::capture(context, Path::new("."), args, progress).await?
            }
        };
        match &compiled.product {
            Product::Site(site) => Ok(Outcome::added(site, &compiled.recording)),
            Product::Nothing(_) => {
                let fault = Fault::from(handover::nothing_usable(&compiled));
                Err(fault.or_login_required(&compiled.recording))
            }
        }
    }

    async fn log_in(&self, order: Login, watch: Watch) -> Result<Outcome, Fault> {
        let url = typed_url::parse(&order.url)?;
        let login = login::Login {
            url: &url,
            site: order.site.as_deref(),
            local: &self.local,
            tell: &watch.report,
        };
        let saving = login.save(&self.context, || source(order.way, &url, &watch));
        let saved = watch.stop.run_until_cancelled(saving).await;
        let session = saved.ok_or_else(|| Fault::stopped("Nothing was stored."))??;
        let home = &self.context.home;
        let sites = home.sites_using(&home.session_at(&session.login))?;
        Ok(Outcome::LoggedIn { sites })
    }

    async fn check(&self, id: &str, watch: Watch) -> Result<Outcome, Fault> {
        let site = self.context.home.site(id)?;
        let checker = Checker {
            runtime: &self.runtime(&site)?,
            site: &site,
            pages: true,
        };
        let checking = check::check_and_record(checker, &watch.report);
        let findings = watch.stop.run_until_cancelled(checking).await;
        let findings = findings.ok_or_else(|| Fault::stopped("Nothing was recorded."))?;
        let rows = findings
            .into_iter()
            .map(|f| Row::new(f.name, f.status, f.reason));
        Ok(Outcome::Checked {
            tools: rows.collect(),
        })
    }

    async fn refresh(
        &self,
        id: &str,
        goal: Option<String>,
        watch: Watch,
    ) -> Result<Outcome, Fault> {
        let args = refresh::Args::new(id, goal, self.local.clone(), self.actions.clone());
        let progress = Progress::watched(watch.report, watch.stop.clone());
        let saved = refresh::refresh_and_save(&self.context, &args, progress, &watch.stop).await?;
        let reports = saved.refreshed.reports.into_iter();
        let rows = reports.map(|report| Row::new(report.name, report.status, report.reason));
        Ok(Outcome::Refreshed {
            tools: rows.collect(),
        })
    }

    /// The options that give `wma serve` what a try here has, beyond the site's own grants.
    fn allowances(&self, site: &Site) -> Vec<String> {
        let is_lacked = |typed: &&Grant| site.local.iter().all(|own| own.origin != typed.origin);
        let origins = self.typed.iter().filter(is_lacked);
        let origins = origins.map(|grant| ["--allow-local".to_owned(), grant.origin.clone()]);
        let kinds = self.actions.allowed().0.into_iter();
        let kinds = kinds.filter_map(|kind| kind.to_possible_value());
        let kinds = kinds.map(|kind| ["--allow-action".to_owned(), kind.get_name().to_owned()]);
        origins.chain(kinds).flatten().collect()
    }
}

/// A file that is no HAR is left to the import, which knows other kinds and says what is wrong.
fn check_har(file: &Path, typed: &Url) -> Result<(), Fault> {
    let recording = File::open(file).ok().and_then(|f| har::read(f, None).ok());
    recording.map_or(Ok(()), |recording| check_address(&recording, typed))
}

fn source<'a>(way: Way, url: &Url, watch: &'a Watch) -> Result<Source<'a>, Error> {
    let check = |what: &str, secret: &str, longest| match secret_line::fault(secret, longest) {
        Some(fault) => Err(Error::usage(
            format!("The {what} {fault}."),
            "Type it again.",
        )),
        None => Ok(()),
    };
    let mut keys = Session::new(url);
    Ok(match way {
        Way::Window {} => Source::Window(Box::pin(watch.person.has_logged_in())),
        Way::Chrome { folder } => Source::Chrome(folder),
        Way::Password { username, password } => {
            check("password", &password.0, login::LONGEST_PASSWORD)?;
            let password = password.0;
            Source::Form(Account { username, password })
        }
        Way::Header { name, key } => {
            check("key", key.0.trim(), login::LONGEST_KEY)?;
            login::give_header(&mut keys, &name, &key.0).map_err(|fault| {
                let suggestion =
                    "Type its name alone, such as X-Api-Key, and its value as the key.";
                Error::usage(format!("The header {fault}."), suggestion)
            })?;
            Source::Keys(keys)
        }
        Way::Query { name, key } => {
            check("parameter's name", &name, login::LONGEST_KEY)?;
            check("key", key.0.trim(), login::LONGEST_KEY)?;
            login::give_query(&mut keys, &name, &key.0);
            Source::Keys(keys)
        }
    })
}
