//! `wma <url>`, also spelt `wma add <url>`

use std::path::Path;

use url::Url;

use super::actions::AllowAction;
use super::exclude::{self, Exclude};
use super::interactive::Interactive;
use super::local::AllowLocal;
use super::new_site::{Compiled, NewSite, Product};
use super::progress::Progress;
use super::{Context, Error, Outcome, adapter, handover, register, review, typed_url};
use crate::capture::{self, DEFAULT_MAX_PAGES, Options};
use crate::egress::Egress;
use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::outcome::failure::{Code, Failure};
use crate::policy::AllowedPosts;
use crate::recording::{PageState, Recording};
use crate::replay::{Runtime, Tape};
use crate::secrets::{Session, Visitor};

#[derive(clap::Args)]
pub struct Args {
    /// Where to begin, such as example.org/catalog or localhost:3000; or a spec to register
    #[arg(value_name = "URL|SPEC", required_unless_present = "adapter")]
    url: Option<String>,
    /// What the tools are for, in a few words; it steers exploring and ranking
    #[arg(long, value_name = "TEXT")]
    goal: Option<String>,
    /// The site's name in commands [default: from its host]
    #[arg(long)]
    id: Option<String>,
    /// The most pages to load
    #[arg(long, value_name = "N", default_value_t = DEFAULT_MAX_PAGES, value_parser = page_count)]
    max_pages: usize,
    /// Register the site with no tools, for an agent to fetch from and draft for
    #[arg(long, conflicts_with_all = ["interactive", "adapter", "max_pages"])]
    no_explore: bool,
    /// Let any `wma serve` with the workbench take this site up, with its session
    #[arg(long)]
    for_agents: bool,
    /// Treat POSTs to this path or URL as reads; * matches anything (repeatable)
    #[arg(long, value_name = "PATTERN")]
    allow_post: Vec<String>,
    #[command(flatten)]
    exclude: Exclude,
    #[command(flatten)]
    adapter: adapter::Args,
    #[command(flatten)]
    interactive: Interactive,
    #[command(flatten)]
    local: AllowLocal,
    #[command(flatten)]
    actions: AllowAction,
    #[command(flatten)]
    spec: register::Args,
}

impl Args {
    pub fn new(url: &str, goal: Option<&str>, id: Option<&str>) -> Self {
        Self {
            url: Some(url.to_owned()),
            goal: goal.map(str::to_owned),
            id: id.map(str::to_owned),
            max_pages: DEFAULT_MAX_PAGES,
            no_explore: false,
            for_agents: false,
            allow_post: Vec::new(),
            exclude: Exclude::default(),
            adapter: adapter::Args::default(),
            interactive: Interactive::default(),
            local: AllowLocal::default(),
            actions: AllowAction::default(),
            spec: register::Args::default(),
        }
    }
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    if let Some(file) = args.url.as_ref().filter(|url| args.spec.wants_file(url)) {
        let (path, id) = (Path::new(file), args.id.as_deref());
        return args.spec.run(context, path, id, &args.local).await;
    }
    if args.no_explore {
        return register_empty(context, args).await;
    }
    let for_agents = args.for_agents;
    let compiled = capture(context, Path::new("."), args, Progress::start()).await?;
    if let (Product::Site(site), true) = (&compiled.product, for_agents) {
        site.offer_to_agents()?;
    }
    handover::print(context, &compiled)?;
    review::offer(context, compiled).await
}

/// It sends nothing. A site of that origin which is there already is only offered to agents.
async fn register_empty(context: &Context, args: Args) -> Outcome {
    let (home, entry) = (
        &context.home,
        typed_url::parse(&args.url.unwrap_or_default())?,
    );
    let registered = home
        .sites()?
        .into_iter()
        .filter_map(|(id, _)| home.site(&id).ok());
    let mut known = registered.filter(|_| args.for_agents && args.id.is_none());
    let mut site = match known.find(|site| site.spec.entry.origin() == entry.origin()) {
        Some(site) => site,
        None => {
            let new = NewSite::claim(home, Path::new("."), args.id.as_deref(), &entry)?;
            let mut grants = args.local.grants(context).await?;
            grants.extend(context.network.grant_for(&entry).await?);
            let site = new.register_empty(entry, args.goal, grants)?;
            site.keep_excluded(&args.exclude.with_those_of(None))?;
            site
        }
    };
    if args.for_agents {
        site = site.offer_to_agents()?;
    }
    handover::print_unexplored(context, &site)
}

/// Explores a site, proves its tools, and writes its spec in `folder`.
pub async fn capture(
    context: &Context,
    folder: &Path,
    args: Args,
    progress: Progress,
) -> Result<Compiled, Error> {
    let order = adapter::Order {
        context,
        folder,
        url: args.url.as_deref(),
        id: args.id.as_deref(),
        goal: args.goal.as_deref(),
        local: &args.local,
        progress: &progress,
    };
    if !args.interactive.is_wanted
        && let Some(compiled) = args.adapter.compile(&order).await?
    {
        return Ok(noted(compiled, &progress));
    }
    let entry = typed_url::parse(order.url.unwrap_or_default())?;
    let mut site = NewSite::claim(&context.home, folder, args.id.as_deref(), &entry)?;
    site.seeks_openapi = args.adapter.is_allowed() && !args.interactive.is_wanted;
    let mut grants = args.local.grants(context).await?;
    grants.extend(context.network.grant_for(&entry).await?);
    let egress = Egress::new(grants.clone(), &context.network)?;
    site.use_session(&entry, &egress)?;
    if site.is_logged_in() {
        progress.report("Using the saved session");
    }
    let typed = entry.clone();
    let options = Options {
        entry,
        goal: args.goal,
        max_pages: args.max_pages,
        allowed_posts: AllowedPosts::new(args.allow_post),
        allowed_actions: args.actions.allowed(),
    };
    let excluded = args.exclude.with_those_of(None);
    // A person goes where they like. What follows does not.
    let _exploring = (!args.interactive.is_wanted).then(|| exclude::enforce(&excluded, &egress));
    let (mut recording, stop) = if args.interactive.is_wanted {
        let recording = args.interactive.record(&egress, options, &progress).await?;
        (recording, progress.stop())
    } else {
        let (stop, report) = (progress.stop(), |event| progress.report_exploring(event));
        (
            capture::explore(&egress, options, &report, stop.clone()).await?,
            stop,
        )
    };
    if !args.interactive.is_wanted {
        check_for_login(&recording, &typed, &egress, &progress)?;
    }
    let _proving = exclude::enforce(&excluded, &egress);
    recording.excluded = excluded;
    let runtime = Runtime::new(egress)
        .allowing(args.actions.allowed())
        .with_tape(Tape::blank());
    let compiled = site
        .compile(
            recording,
            Visitor::LoggedOut,
            grants,
            Some(&runtime),
            &progress,
            &stop,
        )
        .await?;
    Ok(noted(compiled, &progress))
}

fn noted(compiled: Compiled, progress: &Progress) -> Compiled {
    if matches!(&compiled.product, Product::Site(site) if site.is_private) {
        progress.note(PRIVATE_NOTE);
    }
    compiled
}

/// Stops a capture that was sent to a login page, so that its id stays free for the next try.
pub fn check_for_login(
    recording: &Recording,
    typed: &Url,
    egress: &Egress,
    progress: &Progress,
) -> Outcome {
    let pages = || recording.steps.iter().filter_map(|step| step.page.as_ref());
    let is_login = |page: &PageState| {
        let document = dom::parse(&page.html).ok();
        document.and_then(|document| Barrier::in_page(&document, &page.url)) == Some(Barrier::Login)
    };
    let Some(first) = pages().next().filter(|page| is_login(page)) else {
        return Ok(());
    };
    let (message, session) = match egress.keyring().session() {
        Some(session) => (
            "The site asks for a login, so its session has ended.",
            session,
        ),
        None => ("The site asks for a login.", Session::new(typed)),
    };
    let suggestion = format!("Run `{}`, then capture again.", session.login_command());
    // A front page may have a login form, and still lead to public pages.
    if first.url == *typed && !pages().all(is_login) {
        progress.report(&format!(
            "warning: {message} Only public pages were seen. {suggestion}"
        ));
        return Ok(());
    }
    Err(Failure::new(Code::LoginRequired, message, suggestion).into())
}

pub fn page_count(text: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|n| (1..=MOST_PAGES).contains(n));
    number.ok_or_else(|| format!("give a number from 1 to {MOST_PAGES}"))
}

const PRIVATE_NOTE: &str = "warning: This site was captured logged in. Its spec holds no secret, but \
    its examples may be private: read them before you share it.";
const MOST_PAGES: usize = 10_000;
