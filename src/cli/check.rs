//! `wma check`

use std::time::Duration;

use serde_json::{Value, json};

use super::local::AllowLocal;
use super::progress::Progress;
use super::{Context, Error, Outcome, output, table};
use crate::compile::check::{Checker, DISABLED};
use crate::store::{Finding, Status};
use crate::text::wording::count;
use crate::workbench::Bench;

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec [default: every registered site]
    site: Option<String>,
    /// Also run the tools that take page steps in a browser
    #[arg(long)]
    pages: bool,
    /// Keep checking, at an interval such as 30m, 6h or 1d
    #[arg(long, value_name = "INTERVAL", value_parser = interval)]
    every: Option<Duration>,
    /// Print what earlier checks found, and send nothing
    #[arg(long, conflicts_with_all = ["every", "pages"])]
    history: bool,
    #[command(flatten)]
    local: AllowLocal,
}

/// What one round found.
#[derive(Default)]
struct Report {
    /// With each one's site.
    findings: Vec<(String, Finding)>,
    /// The sites that could not be checked at all.
    problems: Vec<(String, Error)>,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    if args.history {
        return history(context, &args);
    }
    let mut report = round(context, &args).await?;
    let Some(interval) = args.every else {
        return report.conclude(context);
    };
    loop {
        let now = format!("{:.0}", jiff::Timestamp::now());
        if context.json {
            let mut document = report.document();
            document["checked_at"] = now.into();
            output::line(document.to_string());
        } else {
            output::line(format!("{now}  {}", report.summary()));
            report.findings.retain(|(_, f)| f.status.is_fault());
            report.print();
        }
        tokio::time::sleep(interval).await;
        // A spec that is being edited is no reason to stop watching.
        report = round(context, &args).await.unwrap_or_else(|error| Report {
            problems: vec![(args.site.clone().unwrap_or_default(), error)],
            ..Report::default()
        });
    }
}

async fn round(context: &Context, args: &Args) -> Result<Report, Error> {
    let mut report = Report::default();
    for name in site_names(context, args)? {
        match check(context, args, &name).await {
            Ok(findings) => report
                .findings
                .extend(findings.into_iter().map(|f| (name.clone(), f))),
            Err(error) if args.site.is_some() => return Err(error),
            Err(error) => report.problems.push((name, error)),
        }
    }
    Ok(report)
}

async fn check(context: &Context, args: &Args, name: &str) -> Result<Vec<Finding>, Error> {
    let site = context.home.site(name)?;
    let checker = Checker {
        runtime: &args.local.runtime(context, &site).await?,
        site: &site,
        pages: args.pages,
    };
    let progress = output::is_terminal().then(Progress::start);
    let report = |text: &str| match &progress {
        Some(progress) => progress.report(text),
        None if text.starts_with("warning: ") => output::note(text),
        None => {}
    };
    Ok(check_and_record(checker, &report).await)
}

/// Checks a site's tools, proves those that were written by hand, and keeps what it finds.
pub async fn check_and_record(
    checker: Checker<'_>,
    report: &(dyn Fn(&str) + Send + Sync),
) -> Vec<Finding> {
    let site = checker.site;
    let announce = |tool: &str| report(&format!("checking {}: {tool}", site.spec.id));
    let mut findings = checker.all(&announce).await;
    let bench = Bench::new(site, checker.runtime);
    let site = match Box::pin(bench.prove_handwritten(&mut findings)).await {
        Ok(proved) => proved,
        Err(error) => {
            report(&format!("warning: The new proofs were not kept. {error}"));
            site.clone()
        }
    };
    if let Err(error) = site.record_health(&findings) {
        report(&format!("warning: The history was not kept. {error}"));
    }
    findings
}

fn site_names(context: &Context, args: &Args) -> Result<Vec<String>, Error> {
    if let Some(name) = &args.site {
        return Ok(vec![name.clone()]);
    }
    let ids: Vec<String> = context.home.sites()?.into_iter().map(|s| s.0).collect();
    match ids.is_empty() {
        true => Err(Error::new(
            "unknown_site",
            "No site is registered, so nothing was checked.",
            "Name a spec file, or add a site with `wma <url>`.",
        )),
        false => Ok(ids),
    }
}

fn history(context: &Context, args: &Args) -> Outcome {
    let (mut documents, mut rows) = (Vec::new(), Vec::new());
    for name in site_names(context, args)? {
        for spell in context.home.site(&name)?.health().history {
            let mut document = entry(&name, &spell.finding);
            document["since"] = json!(spell.since);
            document["checked_at"] = json!(spell.checked_at);
            documents.push(document);
            let (found, site) = (spell.finding, name.clone());
            let status = found.status.to_string();
            rows.push([
                spell.since,
                spell.checked_at,
                site,
                found.name,
                status,
                found.reason,
            ]);
        }
    }
    if context.json {
        output::json(&json!({"history": documents}));
    } else if rows.is_empty() {
        output::line("Nothing has been checked yet.");
    } else {
        table::print(["FROM", "TO", "SITE", "TOOL", "STATUS", "WHY"], rows);
    }
    Ok(())
}

impl Report {
    /// Prints the findings, and fails if any needs attention.
    fn conclude(self, context: &Context) -> Outcome {
        if !context.json {
            self.print();
        }
        let worst = self.findings.iter().map(|(_, finding)| finding);
        let worst = worst.max_by_key(|finding| finding.status);
        let error = match worst.filter(|finding| finding.status.is_fault()) {
            Some(worst) => Error::new(&worst.status.to_string(), self.summary(), &worst.suggestion),
            None if !self.problems.is_empty() => {
                Error::new("unchecked", self.summary(), "See `wma list`.")
            }
            None => {
                match context.json {
                    true => output::json(&self.document()),
                    false => output::line(self.summary()),
                }
                return Ok(());
            }
        };
        Err(error.with_findings(self.document()))
    }

    fn document(&self) -> Value {
        let tools = self.findings.iter().map(|(site, f)| entry(site, f));
        let mut document = json!({"tools": tools.collect::<Value>()});
        if !self.problems.is_empty() {
            let problem =
                |(site, e): &(String, Error)| json!({"site": site, "problem": e.to_string()});
            document["problems"] = self.problems.iter().map(problem).collect();
        }
        document
    }

    fn print(&self) {
        // A site may have hundreds of disabled tools, which the summary counts.
        let shown = || self.findings.iter().filter(|(_, f)| f.reason != DISABLED);
        let rows = shown().map(|(site, finding)| {
            let Finding { name, reason, .. } = finding.clone();
            [site.clone(), name, finding.status.to_string(), reason]
        });
        if shown().next().is_some() {
            table::print(["SITE", "TOOL", "STATUS", "WHY"], rows);
        }
        for (site, error) in &self.problems {
            output::note(format!("warning: {site} was not checked. {error}"));
        }
    }

    /// Such as "4 tools: 3 ok, 1 drifted."
    fn summary(&self) -> String {
        let mut statuses: Vec<Status> = self.findings.iter().map(|(_, f)| f.status).collect();
        statuses.sort_by_key(|status| std::cmp::Reverse(*status));
        let groups = statuses.chunk_by(PartialEq::eq);
        let counts: Vec<String> = groups.map(|g| format!("{} {}", g.len(), g[0])).collect();
        let mut text = match counts.is_empty() {
            true => "No tool was checked.".to_owned(),
            false => format!("{}: {}.", count(statuses.len(), "tool"), counts.join(", ")),
        };
        if !self.problems.is_empty() {
            text += &format!(
                " {} could not be opened.",
                count(self.problems.len(), "site")
            );
        }
        text
    }
}

fn entry(site: &str, finding: &Finding) -> Value {
    let mut entry = json!(finding);
    entry["site"] = site.into();
    entry
}

fn interval(text: &str) -> Result<Duration, String> {
    let span = text.parse::<jiff::Span>().ok();
    let days = jiff::SpanRelativeTo::days_are_24_hours();
    let duration = span.and_then(|span| Duration::try_from(span.to_duration(days).ok()?).ok());
    duration
        .filter(|duration| (1..=LONGEST_INTERVAL).contains(&duration.as_secs()))
        .ok_or_else(|| "give a time from 1s to 365d with its unit, such as 30m or 6h".to_owned())
}

const LONGEST_INTERVAL: u64 = 365 * 24 * 60 * 60;
