//! `wma ui`

mod backend;

use std::sync::Arc;

use serde_json::json;

use super::actions::AllowAction;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output};
use crate::loopback::Listener;
use crate::review::dashboard::Dashboard;
use crate::system::signals::{Signal, Signals};
use backend::Backend;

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

pub async fn run(context: &Context, args: Args) -> Outcome {
    let listener = Listener::bind(args.port).await.map_err(|error| {
        let suggestion = "Choose another with --port, or take any free one with --port 0.";
        Error::new("port", error.to_string(), suggestion)
    })?;
    let backend = Backend::new(context, args.local, args.actions).await?;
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
