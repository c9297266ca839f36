//! `wma login`

use std::fs::File;
use std::io::{BufRead, IsTerminal, Read, stdin};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use url::Url;

use super::interactive::warn_of_sandbox;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output, typed_url};
use crate::capture::login::{self, Account};
use crate::egress::{self, Egress};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{Session, StateError, read_storage_state};
use crate::store;
use crate::system::shell::quote;
use crate::text::wording::{count, list};

#[derive(clap::Args)]
pub struct Args {
    /// The site's login page, or any page that leads to it
    url: String,
    /// Fill in the login form with this user name, and ask for the password
    #[arg(long, value_name = "NAME")]
    username: Option<String>,
    /// Fill in the login form with the password on stdin's first line
    #[arg(long)]
    password_stdin: bool,
    /// Take the session from a Playwright storage-state file
    #[arg(long, value_name = "FILE", conflicts_with_all = ["username", "password_stdin"])]
    storage_state: Option<PathBuf>,
    /// Also let this site use the session, though wma did not capture it at this URL
    #[arg(long, value_name = "SITE")]
    site: Option<String>,
    #[command(flatten)]
    local: AllowLocal,
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let (home, url) = (&context.home, typed_url::parse(&args.url)?);
    if let Some(site) = &args.site {
        home.site(site)?;
    }
    home.session_at(&url).check_replaceable()?;
    let state = args.storage_state.as_deref();
    let state = state.map(|path| read_state(path, &url)).transpose()?;
    let account = account(&args)?;
    let mut grants = args.local.grants(context).await?;
    match context.network.grant_for(&url).await {
        Err(egress::Error::Dns { .. }) if state.is_some() => {}
        grant => grants.extend(grant?),
    }
    let egress = Egress::new(grants.clone(), &context.network)?;
    let session = match (state, account) {
        (Some(session), _) => try_out(&egress, &url, session).await,
        (None, Some(account)) => login::by_form(&egress, &url, &account).await,
        (None, None) => login::by_hand(&egress, &url, enter_or_limit()).await,
    };
    let session = session.map_err(|error| explain(error, &url))?;
    let named = args.site.as_deref().map(|site| (site, &grants[..]));
    home.save_session(&session, named)?;
    report(context, &session)
}

fn account(args: &Args) -> Result<Option<Account>, Error> {
    if args.username.is_none() && !args.password_stdin {
        return Ok(None);
    }
    let read = if stdin().is_terminal() {
        rpassword::prompt_password("Password: ")
    } else if args.password_stdin {
        let mut line = String::new();
        let read = stdin()
            .lock()
            .take(LONGEST_PASSWORD + 2)
            .read_line(&mut line);
        read.map(|_| line)
    } else {
        let suggestion = "Add --password-stdin, and pipe the password in.";
        return Err(Error::usage(
            "There is no terminal to ask for the password on.",
            suggestion,
        ));
    };
    let wrong = |fault: &str| {
        let suggestion = "Give the password alone on the first line of stdin.";
        Err(Error::usage(format!("The password {fault}."), suggestion))
    };
    let Ok(line) = read else {
        return wrong("could not be read as UTF-8 text");
    };
    match line
        .trim_start_matches('\u{feff}')
        .trim_end_matches(['\r', '\n'])
    {
        "" => wrong("is empty"),
        text if text.len() as u64 > LONGEST_PASSWORD => wrong("is over 4,096 bytes"),
        text if text.contains(char::is_control) => wrong("holds a control character"),
        text => Ok(Some(Account {
            username: args.username.clone(),
            password: text.to_owned(),
        })),
    }
}

fn read_state(path: &Path, url: &Url) -> Result<Session, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|f| f.take(LARGEST_STATE + 1).read_to_end(&mut bytes));
    let invalid = |fault: &dyn std::fmt::Display, suggestion: &str| {
        let message = format!("{} cannot be used: {fault}.", path.display());
        Error::new("invalid_file", message, suggestion)
    };
    let make = "Make one with: npx playwright open --save-storage=state.json URL";
    if read.map_err(store::Error::reading(path))? as u64 > LARGEST_STATE {
        return Err(invalid(&"it is over 16 MiB", make));
    }
    read_storage_state(&bytes, url, egress::now()).map_err(|error| match error {
        StateError::Har => invalid(&error, "Give a HAR file to `wma import`."),
        StateError::OtherSite { .. } => invalid(&error, "Give the URL that it was saved for."),
        _ => invalid(&error, make),
    })
}

/// Says what to do in the window, and waits to be told that it is done.
async fn enter_or_limit() {
    warn_of_sandbox();
    output::note("Log in in the window. Then leave it open, and press Enter here.");
    let entered = async {
        let mut lines = BufReader::new(tokio::io::stdin()).lines();
        if !matches!(lines.next_line().await, Ok(Some(_))) {
            std::future::pending::<()>().await;
        }
    };
    let _ = tokio::time::timeout(SLOWEST_PERSON, entered).await;
}

/// A session from a file is worth keeping even when the site cannot be opened now.
async fn try_out(egress: &Egress, url: &Url, session: Session) -> Result<Session, login::Error> {
    match login::try_out(egress, url, None, session.clone()).await {
        Err(error @ (login::Error::Browser(_) | login::Error::Egress(_))) => {
            output::note(format!("warning: The session was not tried. {error}"));
            Ok(session)
        }
        Err(login::Error::NothingKept) => Err(login::Error::StillAsks),
        outcome => outcome,
    }
}

fn explain(error: login::Error, url: &Url) -> Error {
    use login::Error::*;
    let url = quote(Session::new(url).login.as_str());
    let other_ways = format!(
        "Log in by hand with `wma login {url}`, give a session with --storage-state FILE, or give \
         a HAR file to `wma import`."
    );
    let message = format!("{error} Nothing was stored.");
    let suggestion = match error {
        Browser(error) => {
            return Failure::new(Code::BrowserFailed, message, error.suggestion()).into();
        }
        Egress(error) => return error.into(),
        NeedsUsername => return Error::usage(message, "Add --username NAME."),
        Rejected(_) => format!("Check them. If the site refuses a program: {other_ways}"),
        NoForm => format!("Give the URL of the login page. Or: {other_ways}"),
        StillAsks | NothingKept => {
            "Log in again, and press Enter once the site shows that you are in. If it \
            refuses this browser, log in with another: give its session with --storage-state FILE, \
            or its HAR file to `wma import`."
                .to_owned()
        }
        HttpAuthentication => format!("Answer its prompt in: wma {url} --interactive"),
        Unencrypted(_) | Challenge(_) | NothingSent => other_ways,
    };
    Error::new("login_failed", message, suggestion)
}

fn report(context: &Context, session: &Session) -> Outcome {
    let file = context.home.session_at(&session.login);
    let headers: usize = session.headers.values().map(|named| named.len()).sum();
    let origins: Vec<&str> = session.homes.union(&session.apis).map(|o| &**o).collect();
    let sites = context.home.sites_using(&file)?;
    if context.json {
        output::json(&json!({
            "origin": file.origin, "origins": origins, "file": file.path().to_string_lossy(),
            "cookies": session.cookies.len(), "stored_items": session.stored_items(),
            "headers": headers, "sites": sites,
        }));
        return Ok(());
    }
    let parts = [
        (session.cookies.len(), "cookie"),
        (session.stored_items(), "stored item"),
        (headers, "header"),
    ];
    let parts = parts.into_iter().filter(|(number, _)| *number > 0);
    let parts: Vec<String> = parts.map(|(number, noun)| count(number, noun)).collect();
    let (parts, origins) = (parts.join(", "), list(origins, 300));
    output::line(format!("Saved a session for {origins}: {parts}."));
    output::line(match sites.is_empty() {
        true => format!("Capture the site with it: wma {} --goal TEXT", file.origin),
        false => format!("Used by: {}", sites.join(", ")),
    });
    Ok(())
}

const SLOWEST_PERSON: Duration = Duration::from_secs(1800);
const LONGEST_PASSWORD: u64 = 4096;
const LARGEST_STATE: u64 = 16 << 20;
