//! `wma ui`

use std::path::Path;
use std::sync::Arc;

use clap::ValueEnum;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::actions::AllowAction;
use super::client::{Client, Launch};
use super::local::{self, AllowLocal};
use super::new_site::Product;
use super::progress::Progress;
use super::{Context, Error, Outcome, add, handover, import, output};
use crate::egress::Grant;
use crate::loopback::Listener;
use crate::replay::Runtime;
use crate::review::dashboard::{Commands, Dashboard, Fault, Order, Report};
use crate::spec::Spec;
use crate::store::Site;

#[derive(clap::Args)]
pub struct Args {
    /// The port on 127.0.0.1; 0 takes any that is free
    #[arg(long, default_value_t = 8642)]
    port: u16,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
}

struct Backend {
    context: Context,
    /// The local origins that trials may reach, beside each site's own.
    typed: Vec<Grant>,
    actions: AllowAction,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let listener = Listener::bind(args.port).await.map_err(|error| {
        let suggestion = "Choose another with --port, or take any free one with --port 0.";
        Error::new("port", error.to_string(), suggestion)
    })?;
    let backend = Backend {
        context: context.clone(),
        typed: args.local.grants(context).await?,
        actions: args.actions,
    };
    let dashboard = Dashboard::new(context.home.clone(), Arc::new(backend), &listener);
    let link = dashboard.link(&listener);
    let announce = async {
        output::note("Open this link in your browser, and keep it to yourself. Ctrl+C ends it.");
        match context.json {
            true => output::json(&json!({"url": link})),
            false => output::line(&link),
        }
        dashboard.clone().serve(listener).await;
    };
    tokio::select! {
        // Ctrl+C is caught before the link is printed.
        biased;
        () = ended(&dashboard) => {}
        () = announce => {}
    }
    Ok(())
}

/// Waits for Ctrl+C, and for a second one if there is work to lose.
async fn ended(dashboard: &Dashboard) {
    let interrupt = || async {
        if tokio::signal::ctrl_c().await.is_err() {
            std::future::pending::<()>().await;
        }
    };
    interrupt().await;
    let unsaved = dashboard.unsaved();
    let warn_or_finish = async {
        if unsaved.is_empty() {
            return dashboard.finish().await;
        }
        output::note(format!(
            "warning: There are unsaved edits to {}. Save them, or press Ctrl+C again to lose them.",
            unsaved.join(", ")
        ));
        std::future::pending().await
    };
    tokio::select! {
        biased;
        () = interrupt() => {}
        () = warn_or_finish => {}
    }
}

impl Commands for Backend {
    fn compile(
        &self,
        order: Order,
        report: Report,
        stop: CancellationToken,
    ) -> Result<Spec, Fault> {
        let (context, progress) = (&self.context, Progress::watched(report, stop));
        let Order {
            url,
            goal,
            id,
            file,
            verify,
            ..
        } = order;
        let compiled = tokio::runtime::Handle::current().block_on(async {
            match file {
                Some(file) => {
                    let args = import::Args::new(file, id, url, goal, verify);
                    import::compile(context, args, progress).await
                }
                None => {
                    let url = url.unwrap_or_default();
                    let args = add::Args::new(&url, goal.as_deref(), id.as_deref());
                    add::capture(context, Path::new("."), args, progress).await
                }
            }
        })?;
        match compiled.product {
            Product::Site(site) => Ok(site.spec),
            Product::Nothing(_) => Err(handover::nothing_usable(&compiled).into()),
        }
    }

    fn runtime(&self, site: &Site) -> Result<Runtime, Fault> {
        let runtime = local::runtime(site, &self.typed, &self.context.network)?;
        Ok(runtime.allowing(self.actions.allowed()))
    }

    fn clients(&self, site: &Site) -> Result<Value, Fault> {
        let launch = Launch::of(site, &self.context)?;
        let setups = Client::value_variants().iter().map(|c| launch.setup(*c));
        Ok(setups.map(|setup| json!(setup)).collect())
    }
}
