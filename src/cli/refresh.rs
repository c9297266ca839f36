//! `wma refresh`

use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::actions::AllowAction;
use super::exclude::{self, Exclude};
use super::local::AllowLocal;
use super::progress::Progress;
use super::safety_report::SafetyReport;
use super::{Context, Error, Outcome, add, output, table};
use crate::capture::{self, DEFAULT_MAX_PAGES, Options};
use crate::compile::refresh::{Refresh, Refreshed, Report, State};
use crate::egress::Egress;
use crate::policy::AllowedPosts;
use crate::replay::Runtime;
use crate::secrets::{self, Visitor};
use crate::spec::Repair;
use crate::store::{self, Reason, Site, Status};
use crate::text::wording::{clip, count};

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec
    site: String,
    /// Explore for this goal, and add the tools that it gives
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Apply the repairs and updates, after making a backup
    #[arg(long)]
    accept: bool,
    /// The most pages to load in search of new tools, besides those that a repair needs
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_PAGES, value_parser = add::page_count)]
    max_pages: usize,
    /// Treat POSTs to this path or URL as reads; * matches anything (repeatable)
    #[arg(long, value_name = "PATTERN")]
    allow_post: Vec<String>,
    #[command(flatten)]
    exclude: Exclude,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
}

impl Args {
    /// A refresh that leaves its repairs for a person to accept.
    pub fn new(site: &str, goal: Option<String>, local: AllowLocal, actions: AllowAction) -> Self {
        Self {
            site: site.to_owned(),
            goal,
            accept: false,
            max_pages: DEFAULT_MAX_PAGES,
            allow_post: Vec::new(),
            exclude: Exclude::default(),
            local,
            actions,
        }
    }
}

/// A refresh that has been saved.
pub struct Saved {
    /// As it was before.
    pub site: Site,
    pub refreshed: Refreshed,
    pub is_changed: bool,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let stop = CancellationToken::new();
    let mut work = Box::pin(refresh_and_save(context, &args, Progress::start(), &stop));
    let saved = tokio::select! {
        saved = &mut work => saved?,
        Ok(()) = tokio::signal::ctrl_c() => {
            // The browser is given the time to close.
            stop.cancel();
            work.await?
        }
    };
    conclude(context, &saved.site, &saved.refreshed, saved.is_changed)
}

/// One that is stopped changes nothing.
pub async fn refresh_and_save(
    context: &Context,
    args: &Args,
    progress: Progress,
    stop: &CancellationToken,
) -> Result<Saved, Error> {
    let site = context.home.site(&args.site)?;
    let mut refreshed = refresh(context, &site, args, &progress, stop).await?;
    if stop.is_cancelled() {
        return Err(interrupted());
    }
    let is_changed = save(&site, &refreshed, args, &progress)?;
    for report in refreshed.reports.iter_mut().filter(|_| args.accept) {
        report.status = match report.status {
            State::Repairable => State::Repaired,
            State::Updatable => State::Updated,
            other => other,
        };
    }
    Ok(Saved {
        site,
        refreshed,
        is_changed,
    })
}

async fn refresh(
    context: &Context,
    site: &Site,
    args: &Args,
    progress: &Progress,
    stop: &CancellationToken,
) -> Result<Refreshed, Error> {
    let typed = args.local.grants(context).await?;
    let egress = Egress::new([&site.local[..], &typed].concat(), &context.network)?;
    if let Some(session) = context.home.session_of(site) {
        egress.keyring().open(session)?;
    }
    let earlier = context.home.saved_recording(&site.spec.id);
    let excluded = [
        args.exclude.with_those_of(earlier.as_ref()),
        site.excluded.clone(),
    ]
    .concat();
    let _kept_away = exclude::enforce(&excluded, &egress);
    drop(earlier);
    site.keep_excluded(&excluded)?;
    let runtime = Runtime::new(egress.clone()).allowing(args.actions.allowed());
    let (base, pending) = (
        site.base_with_deleted()?,
        if args.accept {
            site.repairs()?
        } else {
            Vec::new()
        },
    );
    let report = |text: &str| progress.report(text);

    let checked = async {
        let refresh = Refresh::begin(site, &runtime, base, &report).await?;
        let settled = refresh.settle_for(&pending).await;
        let settled = settled.filter(|_| args.goal.is_none());
        Ok::<_, Error>((refresh, settled))
    };
    let (refresh, settled) = stop
        .run_until_cancelled(checked)
        .await
        .ok_or_else(interrupted)??;
    if let Some(refreshed) = settled.or_else(|| refresh.without_capture()) {
        return Ok(refreshed);
    }
    let entry = &site.spec.entry;
    let options = Options {
        entry: entry.clone(),
        goal: args.goal.clone().or(site.spec.goal.clone()),
        max_pages: args.max_pages,
        allowed_posts: AllowedPosts::new(args.allow_post.clone()),
        allowed_actions: args.actions.allowed(),
    };
    let step = |event| progress.report_exploring(event);
    let trails = refresh.trails();
    let (mut recording, redone) =
        capture::revisit(&egress, options, &trails, &step, stop.clone()).await?;
    add::check_for_login(&recording, entry, &egress, progress)?;
    let visitor = match egress.keyring().session() {
        Some(_) => Visitor::MaybeLoggedIn,
        None => Visitor::LoggedOut,
    };
    recording.is_logged_in = visitor == Visitor::MaybeLoggedIn;
    egress
        .keyring()
        .update(|session| session.take_data(&recording));
    secrets::scrub(&mut recording, visitor);
    for change in SafetyReport::of(&recording, &[]).changed {
        let (request, reason) = (change.request, change.reason);
        progress.report(&format!(
            "warning: {request} may have changed the site: {reason}."
        ));
    }
    if args.goal.is_some() {
        site.keep_sighting(store::Sighting::Further, &recording)?;
    }
    let finished = stop.run_until_cancelled(refresh.finish(&recording, redone));
    Ok(finished.await.ok_or_else(interrupted)??)
}

/// Returns whether the spec changed. What is kept in `WMA_HOME` follows it, since a base that ran
/// ahead of its spec would pass new tools off as deleted ones.
fn save(
    site: &Site,
    refreshed: &Refreshed,
    args: &Args,
    progress: &Progress,
) -> Result<bool, Error> {
    let accept = args.accept;
    let new = refreshed
        .reports
        .iter()
        .filter(|r| r.status == State::New && args.goal.is_some());
    let wanted: Vec<String> = new.map(|report| report.name.clone()).collect();
    let repairs = if accept { &refreshed.repairs[..] } else { &[] };
    // The gaps follow how far each capture got, and are no change of the tools.
    let mut known = site.spec.clone();
    known.gaps.clone_from(&refreshed.spec.gaps);
    let is_changed = refreshed.spec != known || !repairs.is_empty();
    let mut saved = site.clone();
    if is_changed {
        saved = site
            .save(Some(Reason::Refresh), |site| {
                site.take_refreshed(refreshed.spec.clone(), repairs)?;
                site.take_as_drafts(&wanted);
                Ok(())
            })
            .map_err(|error| match error {
                store::Error::Changed(_) => {
                    Error::new(error.code(), error.to_string(), "Refresh again.")
                }
                error => error.into(),
            })?;
    }
    let mut findings = refreshed.findings.clone();
    for finding in &mut findings {
        if repairs
            .iter()
            .any(|repair| repair.before.name == finding.name)
        {
            (finding.status, finding.reason) = (Status::Ok, String::new());
            finding.suggestion.clear();
        }
    }
    let kept = saved
        .keep_base(&refreshed.base)
        .and_then(|()| saved.keep_repairs(if accept { &[] } else { &refreshed.repairs }))
        .and_then(|()| saved.record_health(&findings));
    if let Err(error) = kept {
        progress.note(&format!(
            "warning: What this refresh learned was not kept. {error}"
        ));
    }
    Ok(is_changed)
}

/// Prints the outcome, and fails if an enabled tool does not work as the spec now has it.
fn conclude(context: &Context, site: &Site, refreshed: &Refreshed, is_changed: bool) -> Outcome {
    let handle = site.handle();
    let pairs = refreshed.reports.iter().zip(&refreshed.spec.tools);
    let enabled = pairs
        .filter(|(_, tool)| tool.enabled)
        .map(|(report, _)| report);
    let broken: Vec<&Report> = enabled.filter(|report| is_broken(report.status)).collect();
    let entries = refreshed
        .reports
        .iter()
        .map(|report| entry(report, &refreshed.repairs));
    let document = json!({
        "site": site.spec.id, "spec": site.path.to_string_lossy(), "changed": is_changed,
        "tools": entries.collect::<Value>(),
    });
    if !context.json {
        print(site, refreshed, is_changed);
    }
    let has = |state| {
        refreshed
            .reports
            .iter()
            .any(|report| report.status == state)
    };
    let accept = format!("To apply the changes shown, run: wma refresh {handle} --accept");
    let Some(first) = broken.first() else {
        match context.json {
            true => output::json(&document),
            false if has(State::Repairable) || has(State::Updatable) => output::line(accept),
            false => {}
        }
        return Ok(());
    };
    let suggestion = match has(State::Repairable) {
        true => accept,
        false => format!(
            "To stop serving one, run: wma disable {handle} {}",
            first.name
        ),
    };
    let verb = if broken.len() == 1 { "does" } else { "do" };
    let message = format!("{} {verb} not work.", count(broken.len(), "enabled tool"));
    let code = match broken
        .iter()
        .all(|r| r.status == State::Checked(Status::Unreachable))
    {
        true => "unreachable",
        false => "drifted",
    };
    Err(Error::new(code, message, suggestion).with_findings(document))
}

fn print(site: &Site, refreshed: &Refreshed, is_changed: bool) {
    for repair in &refreshed.repairs {
        let kind = if repair.is_update() {
            "Update"
        } else {
            "Repair"
        };
        output::line(format!("{kind} of {}", repair.before.name));
        repair.notes.iter().for_each(output::line);
        repair.diff().lines().for_each(output::line);
        output::line("");
    }
    let rows = refreshed.reports.iter().map(|report| {
        let status = json!(report.status).as_str().unwrap_or_default().to_owned();
        [
            report.name.clone(),
            status,
            clip(&report.reason, LONGEST_REASON),
        ]
    });
    table::print(["TOOL", "STATUS", "WHY"], rows);
    output::line("");
    let (path, handle) = (site.path.display(), site.handle());
    output::line(match is_changed {
        true => format!("Updated {path}. To undo that, run: wma restore {handle}"),
        false => format!("{path} is unchanged."),
    });
    if let Some(new) = refreshed.reports.iter().find(|r| r.status == State::New) {
        output::line(format!(
            "New tools are disabled. To use one, run: wma enable {handle} {}",
            new.name
        ));
    }
}

fn entry(report: &Report, repairs: &[Repair]) -> Value {
    let mut entry = json!(report);
    if let Some(repair) = repairs.iter().find(|r| r.before.name == report.name) {
        entry["diff"] = repair.diff().into();
        entry["notes"] = json!(repair.notes);
    }
    entry
}

fn is_broken(state: State) -> bool {
    match state {
        State::Checked(status) => status.is_fault(),
        State::Repairable | State::Vanished => true,
        State::Updatable | State::Updated | State::New | State::Repaired => false,
    }
}

fn interrupted() -> Error {
    let message = "The refresh was interrupted, and changed nothing.";
    Error::new("interrupted", message, "Run it again to finish.")
}

const LONGEST_REASON: usize = 400;
