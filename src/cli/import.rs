//! `wma import`

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use url::Url;

use super::exclude::{self, Exclude};
use super::local::AllowLocal;
use super::new_site::{Compiled, NewSite};
use super::progress::Progress;
use super::{Context, Error, Outcome, handover, review, typed_url};
use crate::capture::{self, har};
use crate::compile::{MAX_ENABLED, documented};
use crate::egress::{self, Egress, Grant};
use crate::openapi::{self, Document, Key, Source};
use crate::recording::Recording;
use crate::replay::{Runtime, Tape};
use crate::secrets::Visitor;
use crate::spec::{Effect, Spec};
use crate::store;
use crate::system::shell::quote;

#[derive(clap::Args)]
pub struct Args {
    /// A HAR file from a browser, an OpenAPI document, or a recording that wma saved
    file: PathBuf,
    /// The site's name in commands [default: from its host]
    #[arg(long)]
    id: Option<String>,
    /// The site's URL. It picks the site out of the file, and opens its origin if that is local
    #[arg(long, value_name = "URL")]
    entry: Option<String>,
    /// What the tools are for, in a few words; it steers ranking
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// Prove the read tools against the live site. Without this, nothing is sent
    #[arg(long)]
    verify: bool,
    /// Prove them by the answers that the recording's own proof got. It is for `make corpus`
    #[arg(long, hide = true, conflicts_with = "verify")]
    recorded_proof: bool,
    #[command(flatten)]
    exclude: Exclude,
    #[command(flatten)]
    local: AllowLocal,
}

/// What a file holds.
enum Content {
    Requests(Box<Recording>, Visitor),
    Documented(Box<Spec>, Box<Document>),
}

impl Args {
    pub fn new(
        file: PathBuf,
        id: Option<String>,
        entry: Option<String>,
        goal: Option<String>,
        verify: bool,
    ) -> Self {
        Self {
            file,
            id,
            entry,
            goal,
            verify,
            recorded_proof: false,
            exclude: Exclude::default(),
            local: AllowLocal::default(),
        }
    }
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let compiled = compile(context, args, Progress::start()).await?;
    handover::print(context, &compiled)?;
    review::offer(context, compiled).await
}

/// Compiles a file, and writes its spec in the current folder. The dashboard calls this too.
pub async fn compile(context: &Context, args: Args, progress: Progress) -> Result<Compiled, Error> {
    let entry = args.entry.as_deref().map(typed_url::parse).transpose()?;
    progress.report(&format!("Reading {}", args.file.display()));
    let content = read(&args.file, entry.as_ref(), args.goal)?;
    let own_entry = match &content {
        Content::Requests(recording, _) => &recording.entry,
        Content::Documented(spec, _) => &spec.entry,
    };
    let mut site = NewSite::claim(&context.home, Path::new("."), args.id.as_deref(), own_entry)?;
    // Only what the user typed earns a grant, never an origin that the file names.
    let mut grants = args.local.grants(context).await?;
    if let Some(entry) = &entry {
        match context.network.grant_for(entry).await {
            Err(egress::Error::Dns { .. }) if !args.verify => {}
            grant => grants.extend(grant?),
        }
    }
    let egress = Egress::new(grants.clone(), &context.network)?;
    if let Some(entry) = &entry {
        site.use_session(entry, &egress)?;
    }
    if args.verify {
        // A site that is out of reach would fail every proof, and switch every tool off.
        match egress.robots(own_entry).await {
            Ok(()) | Err(egress::Error::Disallowed { .. }) => {}
            Err(error) => return Err(error.into()),
        }
    }
    let excluded = args.exclude.with_those_of(match &content {
        Content::Requests(recording, _) => Some(&**recording),
        Content::Documented(..) => None,
    });
    let _kept_away = exclude::enforce(&excluded, &egress);
    let tape = match &content {
        Content::Requests(recording, _) if args.recorded_proof => {
            progress.report(&capture::retrace(recording));
            Some(Tape::of(recording.probes.clone()))
        }
        _ => args.verify.then(Tape::blank),
    };
    let runtime = tape.map(|tape| Runtime::new(egress.clone()).with_tape(tape));
    let compiled = match content {
        Content::Requests(mut recording, visitor) => {
            recording.excluded = excluded;
            let (runtime, stop) = (runtime.as_ref(), progress.stop());
            let compiling = site.compile(*recording, visitor, grants, runtime, &progress, &stop);
            let compiled = compiling.await?;
            if visitor == Visitor::MaybeLoggedIn && !compiled.spec().tools.is_empty() {
                progress.note(HAR_NOTE);
            }
            compiled
        }
        Content::Documented(mut spec, document) => {
            warn_of_key(&document, &spec, &site, &progress);
            if let Some(runtime) = &runtime {
                documented::try_tools(&mut spec, runtime, &|text| progress.report(text)).await?;
            }
            site.register(*spec, grants)?
        }
    };
    warn_of_closed_origins(context, compiled.spec(), &egress, &progress).await;
    Ok(compiled)
}

/// The tools of a document that the user named. Its best GETs that only read start enabled.
pub fn from_openapi(
    document: &Document,
    source: Source<'_>,
    goal: Option<&str>,
) -> Result<Spec, Error> {
    let mut spec = document.compile(source, goal).map_err(invalid_document)?;
    let tools = spec.tools.iter_mut();
    let reads = tools.filter(|t| t.effect == Effect::Read && store::leave_needed(t).is_none());
    reads.take(MAX_ENABLED).for_each(|tool| tool.enabled = true);
    Ok(spec)
}

/// Gives the command that stores the key which a document asks for, unless the site has a session.
pub fn warn_of_key(document: &Document, spec: &Spec, site: &NewSite<'_>, progress: &Progress) {
    let Some((keys, is_for_all)) = document.keys().filter(|_| !site.is_logged_in()) else {
        return;
    };
    let (mut options, mut forms) = (String::new(), String::new());
    for key in keys {
        match key {
            Key::Query(name) => options += &format!(" --query {}", quote(&name)),
            Key::Header(name, form) => {
                options += &format!(" --header {}", quote(&name));
                forms.extend(form.map(|form| format!(" Give {name} as: {form}.")));
            }
        }
    }
    let (origin, id) = (
        quote(&spec.entry.origin().ascii_serialization()).to_string(),
        &site.id,
    );
    let which = if is_for_all {
        "This API needs"
    } else {
        "Part of this API needs"
    };
    progress.note(&format!(
        "warning: {which} a key.{forms} To store it, run: wma login {origin}{options} --site {id}"
    ));
}

fn invalid_document(error: openapi::Error) -> Error {
    Error::new("invalid_file", error.to_string(), error.suggestion())
}

/// Names the tools' origins that are plainly local and were not opened. It looks up no name.
async fn warn_of_closed_origins(
    context: &Context,
    spec: &Spec,
    egress: &Egress,
    progress: &Progress,
) {
    let origins: BTreeSet<&String> = spec.tools.iter().map(|tool| &tool.request.origin).collect();
    for url in origins
        .into_iter()
        .filter_map(|origin| Url::parse(origin).ok())
    {
        if typed_url::needs_no_dns(&url)
            && !egress.is_local(&url)
            && let Ok(Some(Grant { origin, .. })) = context.network.grant_for(&url).await
        {
            progress.note(&format!(
                "warning: {origin} is local, and a file cannot open it. Add --allow-local {origin} \
                 to `wma call` and `wma serve`, or delete the spec and import with that option."
            ));
        }
    }
}

fn read(path: &Path, entry: Option<&Url>, goal: Option<String>) -> Result<Content, Error> {
    let mut file = BufReader::new(File::open(path).map_err(store::Error::reading(path))?);
    let beginning = file.fill_buf().map_err(store::Error::reading(path))?;
    if store::looks_like_own_file(beginning) {
        let mut recording = store::read_recording(path, file)?;
        recording.entry = entry.cloned().unwrap_or(recording.entry);
        recording.goal = goal.or(recording.goal);
        // It was scrubbed when it was saved, and what was public then still is.
        return Ok(Content::Requests(Box::new(recording), Visitor::LoggedOut));
    }
    let mut head = Vec::new();
    if beginning.split(|byte| *byte == b'"').nth(1) != Some(b"log") {
        let mut limited = file.by_ref().take(openapi::MAX_BYTES as u64 + 1);
        limited
            .read_to_end(&mut head)
            .map_err(store::Error::reading(path))?;
    }
    if let Some(document) = Document::parse(&head).map_err(invalid_document)? {
        let spec = from_openapi(&document, Source::File(entry), goal.as_deref())?;
        return Ok(Content::Documented(Box::new(spec), Box::new(document)));
    }
    let mut recording = har::read(head.chain(file), entry).map_err(|error| {
        let message = format!("{}: {error}", path.display());
        let other = "An OpenAPI document is known by its `openapi` or `swagger` key.";
        Error::new(
            "invalid_file",
            message,
            format!("{} {other}", error.suggestion()),
        )
    })?;
    recording.goal = goal;
    Ok(Content::Requests(
        Box::new(recording),
        Visitor::MaybeLoggedIn,
    ))
}

const HAR_NOTE: &str = "note: These tools send none of the file's logins or cookies: for a \
    session, use `wma login`. The file itself may hold secrets, and the spec's examples may be private: read them before you share.";
