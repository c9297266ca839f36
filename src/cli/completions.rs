//! `wma completions`

use clap_complete::Shell;
use serde_json::json;

use super::{Context, Outcome, output};

#[derive(clap::Args)]
pub struct Args {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(context: &Context, args: &Args) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut super::command(), "wma", &mut script);
    let script = String::from_utf8_lossy(&script).replace('\t', "    ");
    match context.json {
        true => output::json(&json!({"shell": args.shell.to_string(), "script": script})),
        false => script.lines().for_each(output::line),
    }
    Ok(())
}
