//! `wma export`

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use serde_json::json;
use url::Url;

use super::local::{self, AllowLocal};
use super::{Context, Error, Outcome, output, typed_url};
use crate::export::{self, Export, Format, Grants, Output};
use crate::secrets::Session;
use crate::spec::{Effect, FORMAT_VERSION, Spec};
use crate::store::{self, Site};
use crate::text::wording::count;

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec. For an extension that only records, a URL
    site: String,
    /// What to write
    #[arg(long, value_enum, value_name = "openapi|webmcp|extension")]
    format: Format,
    /// The file, or the extension's folder [default: named after the site, in this folder]
    #[arg(long, value_name = "PATH")]
    out: Option<PathBuf>,
    #[command(flatten)]
    local: AllowLocal,
}

pub async fn run(context: &Context, args: &Args) -> Outcome {
    if args.out.as_deref() == Some(Path::new("-")) {
        let message = "An export is not written to stdout.";
        return Err(Error::usage(message, "Give --out a path, or leave it out."));
    }
    let (id, export, warnings) = match context.home.site(&args.site) {
        Err(store::Error::UnknownSite { .. }) if names_a_url(args) => recorder(args)?,
        site => {
            let site = site?;
            for tool in &site.invalid {
                output::note(format!("left out: {tool}"));
            }
            of_site(context, args, &site).await?
        }
    };
    for left in &export.left_out {
        output::note(format!("left out: {}: {}", left.name, left.reason));
    }
    if export.tools.is_empty() && args.format != Format::Extension {
        let suggestion = "See its tools with `wma tools`, and switch one on with `wma enable`.";
        let error = Error::new(NOTHING, format!("{id} has no tool to export."), suggestion);
        return Err(error.with_findings(json!({"left_out": export.left_out})));
    }
    let path = args.out.clone();
    let path = path.unwrap_or_else(|| args.format.default_name(&id).into());
    write(&path, args.format, &export.output)?;
    for warning in &warnings {
        output::note(format!("warning: {warning}"));
    }
    if context.json {
        output::json(&json!({
            "site": id, "format": args.format, "path": path.to_string_lossy(),
            "tools": export.tools, "left_out": export.left_out, "warnings": warnings,
        }));
    } else {
        let tools = count(export.tools.len(), "tool");
        output::line(format!("Wrote {}, with {tools}.", path.display()));
        output::line(next_step(args.format));
        if export.tools.is_empty() {
            output::line(HOW_TO_RECORD);
        }
    }
    Ok(())
}

/// A site's id, its export, and what the user should know of it.
type Made = (String, Export, Vec<String>);

async fn of_site(context: &Context, args: &Args, site: &Site) -> Result<Made, Error> {
    let typed = args.local.grants(context).await?;
    // Opening the session is also what makes its secrets known, so that none is exported.
    let runtime = local::runtime(site, &typed, &context.network)?;
    let session = runtime.egress().keyring().session();
    let unapproved = site.spec.tools.iter().filter_map(|tool| {
        let failure = site.permit(tool).err()?;
        Some((tool.name.clone(), failure.to_string()))
    });
    let mut grants = Grants {
        unapproved: unapproved.collect(),
        credentialed: session.iter().flat_map(credentialed).collect(),
        ..Grants::default()
    };
    for origin in export::origins(&site.spec) {
        let url = Url::parse(&origin).map_err(|_| unfit(&origin))?;
        if runtime.is_local(&url) {
            grants.local.insert(origin);
        } else if is_plainly_local(context, &url).await {
            grants.closed.insert(origin);
        }
    }
    let export = export::export(&site.spec, &grants, args.format);
    let export = export.ok_or_else(|| unfit(site.spec.entry.as_str()))?;
    let warnings = warnings(site, session.as_ref(), &export, args.format);
    Ok((site.spec.id.clone(), export, warnings))
}

fn names_a_url(args: &Args) -> bool {
    let is_a_path = args.site.ends_with(".json") && !args.site.contains("://");
    typed_url::looks_like_url(&args.site) && !is_a_path
}

/// An extension with no tools, for a site that has yet to be recorded.
fn recorder(args: &Args) -> Result<Made, Error> {
    if args.format != Format::Extension {
        let message = "A URL has no tools to export, and gives only an extension that records.";
        return Err(Error::usage(
            message,
            "Give a site's id, which `wma list` shows.",
        ));
    }
    let typed = &args.site;
    let entry = typed_url::parse(typed)?;
    let spec = Spec {
        gaps: Vec::new(),
        format_version: FORMAT_VERSION,
        id: store::id_for(&entry),
        entry,
        goal: None,
        tools: Vec::new(),
        dropped: Vec::new(),
    };
    let export = export::export(&spec, &Grants::default(), Format::Extension);
    Ok((spec.id, export.ok_or_else(|| unfit(typed))?, Vec::new()))
}

/// An export asks no resolver, so only an address or `localhost` is known to be local.
async fn is_plainly_local(context: &Context, url: &Url) -> bool {
    typed_url::needs_no_dns(url) && !matches!(context.network.grant_for(url).await, Ok(None))
}

fn credentialed(session: &Session) -> BTreeSet<String> {
    &session.homes | &session.apis
}

fn warnings(
    site: &Site,
    session: Option<&Session>,
    export: &Export,
    format: Format,
) -> Vec<String> {
    let mut warnings = Vec::new();
    if (site.is_private || session.is_some()) && !export.tools.is_empty() {
        warnings.push(PRIVATE_EXAMPLES.to_owned());
    }
    let tools = site.spec.tools.iter();
    let tools: Vec<_> = tools.filter(|t| export.tools.contains(&t.name)).collect();
    let sends_headers = |origin| {
        let headers = session.and_then(|session| session.headers.get(origin));
        headers.is_some_and(|headers| !headers.is_empty())
    };
    if tools.iter().any(|tool| sends_headers(&tool.request.origin)) {
        warnings.push(NO_BEARER.to_owned());
    }
    let writes = tools.iter().filter(|tool| tool.effect == Effect::Write);
    let writes: Vec<&str> = writes.map(|tool| tool.name.as_str()).collect();
    if !writes.is_empty() {
        warnings.push(format!(
            "Whoever has this export can change the site, with no approval and no journal: {}.",
            writes.join(", ")
        ));
    }
    let is_limited = |tool: &&crate::spec::Tool| tool.params.values().any(|p| p.is_restricted());
    if format == Format::Openapi && tools.iter().any(is_limited) {
        warnings.push(LIMITS_DESCRIBED.to_owned());
    }
    warnings
}

fn write(path: &Path, format: Format, output: &Output) -> Outcome {
    let marked = (format == Format::Extension).then_some(export::MANIFEST);
    if !store::is_free_for_export(path, marked, format.opening()) {
        let message = format!(
            "{} exists, and is not an earlier export of this format.",
            path.display()
        );
        let suggestion = "Give another path with --out, or move it away.";
        return Err(Error::new("exists", message, suggestion));
    }
    match output {
        Output::File(text) => store::write_export([(path.to_owned(), text.as_str())])?,
        Output::Folder(files) => {
            store::write_export(files.iter().map(|(name, text)| (path.join(name), &**text)))?;
        }
    }
    Ok(())
}

fn next_step(format: Format) -> &'static str {
    match format {
        Format::Openapi => {
            "It is JSON, and describes the site's own requests for any OpenAPI 3.1 client."
        }
        Format::Webmcp => {
            "Add it to the site's pages, or run it in the console of one. It needs WebMCP: in Chromium, chrome://flags/#enable-webmcp-testing."
        }
        Format::Extension => {
            "Open chrome://extensions, switch on Developer mode, and choose Load unpacked."
        }
    }
}

fn unfit(address: &str) -> Error {
    let message = format!("No export may reach {address}.");
    let suggestion = "If it is a local origin of yours, open it with --allow-local ORIGIN.";
    Error::new("refused", message, suggestion)
}

const NOTHING: &str = "nothing_to_export";
const HOW_TO_RECORD: &str = "On the site, press Record in its popup, use the site, then press Stop \
    and Save HAR. `wma import FILE` compiles that.";
const PRIVATE_EXAMPLES: &str = "This site is used logged in. The export holds no secret, but \
    its examples and choices may be private: read them before you share it.";
const NO_BEARER: &str = "This site's login is a token that its own scripts add to each request. The \
    export does not hold it, so a tool that needs it fails with login_required.";
const LIMITS_DESCRIBED: &str =
    "The limits set in review are in the schemas, but nothing makes a client keep to them.";
