//! The command line: arguments, progress and printing. Each command has a file of its own.

mod actions;
mod adapter;
mod add;
#[cfg(feature = "internal-bench")]
mod bare_proxy;
mod browser_options;
mod call;
mod check;
mod client;
mod completions;
mod config;
mod confirm;
mod demo;
mod doctor;
mod edit;
mod error;
mod examples;
mod exclude;
mod export;
mod findings;
mod handover;
mod http_options;
mod import;
mod interactive;
mod launcher;
pub mod library;
mod list;
mod local;
mod login;
mod logout;
mod network;
mod new_site;
mod output;
mod package_client;
mod progress;
mod refresh;
mod register;
mod remove;
mod review;
mod safety_report;
mod secret_line;
mod serve;
mod skill;
mod status_line;
mod table;
mod tools;
mod typed_url;
mod ui;
mod workbench;

use std::ffi::OsString;
use std::process::ExitCode;
use std::time::Duration;

use clap::error::{ContextKind, ErrorKind};
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

use crate::egress::Settings;
use crate::store::Home;
use crate::text::wording::{LONGEST_WORD, clip, suggest};
use error::Error;

/// Compiles a website into MCP tools.
#[derive(Parser)]
#[command(name = "wma", version)]
#[command(override_usage = "wma <URL> [--goal TEXT] [--id ID]\n       wma <COMMAND>")]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON document on stdout, also for an error
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(flatten)]
    network: network::NetworkArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Explore a site and compile its tools (`add` may be left out), or register a spec
    Add(add::Args),
    /// Compile tools from a HAR file, an OpenAPI document or a saved recording
    Import(import::Args),
    /// Log in to a site: by hand, by filling in its form, or from a storage-state file
    Login(login::Args),
    /// Delete a site's session
    Logout(logout::Args),
    /// List the registered sites, with their tools, health and session
    List,
    /// List a site's tools
    Tools(tools::Args),
    /// Review, edit and try a site's tools in the terminal
    Review(review::Args),
    /// Review and add sites in a dashboard in your browser
    Ui(ui::Args),
    /// Call one tool and print its result
    Call(call::Args),
    /// Fetch any address of a site, as data
    Fetch(workbench::Fetch),
    /// List the requests that captures and the browser tools saw
    Requests(workbench::Requests),
    /// Make or change a tool, and prove it
    Draft(workbench::Draft),
    /// Print or write an Agent Skill, for wma or for one site
    Skill(skill::Args),
    /// Serve sites' tools over MCP, on stdio or HTTP
    Serve(serve::Args),
    /// Find out whether a site's tools still give the right data
    Check(check::Args),
    /// Capture a site again, keep your edits, and repair the tools that have drifted
    Refresh(refresh::Args),
    /// Switch tools on, and approve their requests
    Enable(edit::Switch),
    /// Switch tools off
    Disable(edit::Switch),
    /// Rename a tool
    Rename(edit::Rename),
    /// Print what an MCP client needs to start wma, for one site or for any
    Config(config::Args),
    /// Write a site's tools as an OpenAPI document, a WebMCP script or a browser extension
    Export(export::Args),
    /// Unregister a site and delete its spec, keeping a backup
    Remove(remove::Remove),
    /// Bring back a spec that was removed or replaced
    Restore(remove::Restore),
    /// Check the browser, wma's folder and the specs, and say how to fix each fault
    Doctor,
    /// Print a shell's completion script
    Completions(completions::Args),
    /// Compile a built-in sample site, and call its tools through MCP
    Demo(demo::Args),
    #[cfg(feature = "internal-bench")]
    #[command(hide = true)]
    BareProxy(local::AllowLocal),
}

/// What every command is given.
#[derive(Clone)]
struct Context {
    home: Home,
    json: bool,
    network: Settings,
    /// The options that gave `network`.
    network_options: Vec<String>,
}

impl Context {
    fn new(home: Home, json: bool, network: &network::NetworkArgs) -> Result<Self, Error> {
        Ok(Self {
            network: network.settings(&home)?,
            network_options: network.repeated()?,
            home,
            json,
        })
    }
}

type Outcome = Result<(), Error>;

/// Runs wma with a command line, the program's name first.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    let arguments = with_implied_command(arguments.into_iter().collect());
    let matches = command().try_get_matches_from(&arguments);
    let (json, outcome) = match matches.and_then(|matches| Cli::from_arg_matches(&matches)) {
        Ok(cli) => (cli.prints_json(), execute(cli)),
        Err(error) => (
            arguments.iter().any(|word| word == "--json"),
            explain(&error),
        ),
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => error.report(json),
    }
}

fn command() -> clap::Command {
    examples::add_to(Cli::command())
}

impl Cli {
    fn prints_json(&self) -> bool {
        match &self.command {
            // Its stdout carries only MCP.
            Command::Serve(args) if !args.http.is_on() => false,
            Command::Call(_) | Command::Fetch(_) | Command::Requests(_) | Command::Draft(_) => {
                self.json || !output::is_terminal()
            }
            _ => self.json,
        }
    }
}

fn execute(cli: Cli) -> Outcome {
    let context = Context::new(Home::from_env()?, cli.prints_json(), &cli.network)?;
    context.home.clear_unfinished();
    crate::browser::clear_abandoned_profiles();
    // A server's task may compile a site, which outgrows the default stack in a debug build.
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .enable_all()
        .thread_stack_size(8 << 20)
        .build()
        .map_err(Error::system)?;
    let outcome = runtime.block_on(async {
        match cli.command {
            Command::Add(args) => add::run(&context, args).await,
            Command::Import(args) => import::run(&context, args).await,
            Command::Login(args) => login::run(&context, args).await,
            Command::Logout(args) => logout::run(&context, &args),
            Command::Config(args) => config::run(&context, &args),
            Command::Export(args) => export::run(&context, &args).await,
            Command::Remove(args) => remove::remove(&context, &args),
            Command::Restore(args) => remove::restore(&context, &args),
            Command::Doctor => doctor::run(&context).await,
            Command::Completions(args) => completions::run(&context, &args),
            Command::Demo(args) => demo::run(&context, &args).await,
            #[cfg(feature = "internal-bench")]
            Command::BareProxy(local) => bare_proxy::run(&context, &local).await,
            Command::List => list::run(&context),
            Command::Tools(args) => tools::run(&context, &args),
            Command::Review(args) => review::run(&context, args).await,
            Command::Ui(args) => ui::run(&context, args).await,
            Command::Call(args) => call::run(&context, args).await,
            Command::Fetch(args) => workbench::fetch(&context, args).await,
            Command::Requests(args) => workbench::requests(&context, &args),
            Command::Draft(args) => workbench::draft(&context, args).await,
            Command::Skill(args) => skill::run(&context, &args),
            Command::Serve(args) => serve::run(&context, args).await,
            Command::Refresh(args) => refresh::run(&context, args).await,
            Command::Check(args) => check::run(&context, args).await,
            Command::Enable(args) => edit::switch(&context, &args, true),
            Command::Disable(args) => edit::switch(&context, &args, false),
            Command::Rename(args) => edit::rename(&context, &args),
        }
    });
    // A read of stdin cannot be cancelled, so it is not waited for.
    runtime.shutdown_timeout(Duration::from_secs(2));
    outcome
}

/// `wma <url>` is short for `wma add <url>`.
fn with_implied_command(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let cli = Cli::command();
    let is_command = |word: &str| word == "help" || cli.find_subcommand(word).is_some();
    let mut words = arguments.iter().skip(1).filter_map(|word| word.to_str());
    let mut values = words.clone().skip_while(|word| *word == "--json");
    let begins_well = values.next().is_some_and(|first| {
        !is_command(first) && (first.starts_with('-') || typed_url::looks_like_url(first))
    });
    let names_a_site =
        |word: &str| typed_url::looks_like_url(word) || word.starts_with("--adapter");
    if begins_well && words.any(names_a_site) {
        arguments.insert(1, "add".into());
    }
    arguments
}

/// Prints the help that was asked for, or turns clap's complaint into wma's form.
fn explain(error: &clap::Error) -> Outcome {
    let text = error.render().to_string();
    match error.kind() {
        ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => {
            text.lines().for_each(output::line);
            Ok(())
        }
        ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand | ErrorKind::MissingSubcommand => {
            command()
                .render_help()
                .to_string()
                .lines()
                .for_each(output::note);
            Err(Error::usage(
                "No URL or command was given.",
                "Try `wma demo`.",
            ))
        }
        ErrorKind::InvalidSubcommand => {
            let word = error.get(ContextKind::InvalidSubcommand);
            Err(unknown_command(
                &word.map(ToString::to_string).unwrap_or_default(),
            ))
        }
        _ => {
            let mut parts = text.trim_start_matches("error: ").split("\n\n");
            let message = sentence(parts.next().unwrap_or_default());
            let tips = parts
                .filter_map(|part| part.trim().strip_prefix("tip: "))
                .map(sentence);
            let advice: Vec<String> = tips.chain(["See --help.".to_owned()]).collect();
            Err(Error::usage(message, advice.join(" ")))
        }
    }
}

/// clap would offer every command that is somewhat alike, the likeliest last.
fn unknown_command(word: &str) -> Error {
    let cli = Cli::command();
    let names = cli.get_subcommands().map(clap::Command::get_name);
    let message = format!(
        "`{}` is neither a command nor a URL.",
        clip(word, LONGEST_WORD)
    );
    Error::usage(message, suggest(word, names))
}

/// One of clap's phrases on one line, with a capital and a full stop.
fn sentence(phrase: &str) -> String {
    let mut text = crate::text::words::squeeze(phrase.trim_end_matches('.')) + ".";
    if let Some(first) = text.get_mut(..1) {
        first.make_ascii_uppercase();
    }
    text
}
