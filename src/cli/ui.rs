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
use crate::system::signals::{Signal, Signals};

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
    let signals = Signals::new().map_err(Error::system)?;
    output::note("Open this link in your browser, and keep it to yourself. Ctrl+C ends it.");
    match context.json {
        true => output::json(&json!({"url": link})),
        false => output::line(&link),
    }
    tokio::select! {
        () = ended(&dashboard, signals) => {}
        () = dashboard.clone().serve(listener) => {}
    }
    Ok(())
}

/// Waits for a signal, and after Ctrl+C for a second one if there are edits to lose.
async fn ended(dashboard: &Dashboard, mut signals: Signals) {
    let is_interrupt = signals.next().await == Signal::Interrupt;
    let unsaved = dashboard.unsaved().join(", ");
    if is_interrupt && !unsaved.is_empty() {
        output::note(format!(
            "warning: There are unsaved edits to {unsaved}. Save them, or press Ctrl+C again to lose them."
        ));
        signals.next().await;
    }
    tokio::select! {
        _ = signals.next() => {}
        () = dashboard.finish() => {}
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
