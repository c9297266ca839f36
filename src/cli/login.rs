//! `wma login`

use std::fs::File;
use std::io::{IsTerminal, Read, stdin};
use std::path::{Path, PathBuf};
use std::time::Duration;

use futures_util::future::LocalBoxFuture;
use serde_json::json;
use tokio::io::{AsyncBufReadExt, BufReader};
use url::Url;

use super::interactive::warn_of_sandbox;
use super::local::AllowLocal;
use super::{Context, Error, Outcome, output, secret_line, typed_url};
use crate::browser::users_own;
use crate::capture::login::{self, Account};
use crate::egress::{self, Egress};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{FROM_CHROME, Session, StateError, read_storage_state};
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
    /// Take this site's login from your running Chrome, which asks you first; FOLDER is its user data folder
    #[arg(long, value_name = "FOLDER", require_equals = true, conflicts_with_all = ["username", "password_stdin", "storage_state"])]
    from_chrome: Option<Option<PathBuf>>,
    /// Send this header to the URL's origin, with a line of stdin as its value (repeatable)
    #[arg(long, value_name = "NAME", conflicts_with_all = ["username", "password_stdin", "storage_state", "from_chrome"])]
    header: Vec<String>,
    /// As --header, for a key that goes in the query
    #[arg(long, value_name = "NAME", conflicts_with_all = ["username", "password_stdin", "storage_state", "from_chrome"])]
    query: Vec<String>,
    /// Also let this site use the session, though wma did not capture it at this URL
    #[arg(long, value_name = "SITE")]
    site: Option<String>,
    #[command(flatten)]
    local: AllowLocal,
}

/// Where a session comes from.
pub enum Source<'a> {
    /// A person logs in in a window. The future ends when they say that they have.
    Window(LocalBoxFuture<'a, ()>),
    Form(Account),
    /// With its user data folder, if that is not in a usual place.
    Chrome(Option<PathBuf>),
    /// A session that was made elsewhere.
    State(Session),
    /// Nothing is sent to try them.
    Keys(Session),
}

/// A login to make, for the command or for the dashboard.
pub struct Login<'a> {
    pub url: &'a Url,
    /// A site that gets the session, though it was not captured at the URL.
    pub site: Option<&'a str>,
    pub local: &'a AllowLocal,
    /// Takes what the person must know or do meanwhile.
    pub tell: &'a dyn Fn(&str),
}

pub async fn run(context: &Context, args: Args) -> Outcome {
    let url = typed_url::parse(&args.url)?;
    let login = Login {
        url: &url,
        site: args.site.as_deref(),
        local: &args.local,
        tell: &|text| output::note(text),
    };
    let session = login.save(context, || source(&args, &url)).await?;
    report(context, &session)
}

impl Login<'_> {
    /// Gets a session and stores it. `source` may ask for a secret, so it is not called for a
    /// login that could not be stored.
    pub async fn save<'s>(
        &self,
        context: &Context,
        source: impl FnOnce() -> Result<Source<'s>, Error>,
    ) -> Result<Session, Error> {
        let (home, url) = (&context.home, self.url);
        if let Some(site) = self.site {
            home.site(site)?;
        }
        home.session_at(url).check_replaceable()?;
        let source = source()?;
        let is_from_chrome = matches!(source, Source::Chrome(_));
        let needs_the_site = matches!(source, Source::Window(_) | Source::Form(_));
        let mut grants = self.local.grants(context).await?;
        match context.network.grant_for(url).await {
            Err(egress::Error::Dns { .. }) if !needs_the_site => {}
            grant => grants.extend(grant?),
        }
        let egress = Egress::new(grants.clone(), &context.network)?;
        let session = match source {
            Source::Keys(keys) => Ok(keys),
            Source::State(session) => self.try_out(&egress, session).await,
            Source::Chrome(folder) => {
                (self.tell)("Connecting to Chrome. If it asks, choose Allow.");
                let session = from_chrome(url, folder.as_deref()).await?;
                self.try_out(&egress, session).await
            }
            Source::Form(account) => login::by_form(&egress, url, &account).await,
            Source::Window(done) => {
                let done_or_limit = async {
                    let _ = tokio::time::timeout(SLOWEST_PERSON, done).await;
                };
                login::by_hand(&egress, url, done_or_limit).await
            }
        };
        let mut session = session.map_err(|error| explain(error, url))?;
        if is_from_chrome {
            session.drop_unused_cookies();
            if session.is_empty() {
                return Err(not_logged_in(&session));
            }
        }
        home.save_session(&session, self.site.map(|site| (site, &grants[..])))?;
        Ok(session)
    }

    /// A session from elsewhere is worth keeping even when the site cannot be opened now.
    async fn try_out(&self, egress: &Egress, session: Session) -> Result<Session, login::Error> {
        match login::try_out(egress, self.url, None, session.clone()).await {
            Err(error @ (login::Error::Browser(_) | login::Error::Egress(_))) => {
                (self.tell)(&format!("warning: The session was not tried. {error}"));
                Ok(session)
            }
            Err(login::Error::NothingKept) => Err(login::Error::StillAsks),
            outcome => outcome,
        }
    }
}

/// Adds a key that is sent in a header. An error completes "The header ...".
pub fn give_header(session: &mut Session, name: &str, value: &str) -> Result<(), &'static str> {
    session.give_header(name, value.trim())?;
    session.given_by.push(format!("--header {}", quote(name)));
    Ok(())
}

/// Adds a key that is sent in the query.
pub fn give_query(session: &mut Session, name: &str, value: &str) {
    session.give_query(name, value.trim());
    session.given_by.push(format!("--query {}", quote(name)));
}

fn source(args: &Args, url: &Url) -> Result<Source<'static>, Error> {
    if let Some(path) = &args.storage_state {
        return Ok(Source::State(read_state(path, url)?));
    }
    if let Some(folder) = &args.from_chrome {
        return Ok(Source::Chrome(folder.clone()));
    }
    if let Some(keys) = keys(args, url)? {
        return Ok(Source::Keys(keys));
    }
    Ok(account(args)?.map_or_else(|| Source::Window(Box::pin(enter())), Source::Form))
}

fn account(args: &Args) -> Result<Option<Account>, Error> {
    if args.username.is_none() && !args.password_stdin {
        return Ok(None);
    }
    if !stdin().is_terminal() && !args.password_stdin {
        let suggestion = "Add --password-stdin, and pipe the password in.";
        return Err(Error::usage(
            "There is no terminal to ask for the password on.",
            suggestion,
        ));
    }
    Ok(Some(Account {
        username: args.username.clone(),
        password: secret_line::read("password", LONGEST_PASSWORD)?,
    }))
}

/// A session of the keys that the user types.
fn keys(args: &Args, url: &Url) -> Result<Option<Session>, Error> {
    let mut session = Session::new(url);
    for name in &args.header {
        let wrong = |fault| {
            let suggestion = "Give its name alone after --header, and its value on stdin.";
            Error::usage(format!("The header {fault}."), suggestion)
        };
        // A name with a colon may have its secret after it, so it is judged before it is shown.
        Session::new(url)
            .give_header(name, "name=value")
            .map_err(wrong)?;
        let value = secret_line::read(&format!("value of {name}"), LONGEST_KEY)?;
        give_header(&mut session, name, &value).map_err(wrong)?;
    }
    for name in &args.query {
        let value = secret_line::read(&format!("value of {name}"), LONGEST_KEY)?;
        give_query(&mut session, name, &value);
    }
    Ok((!session.given_by.is_empty()).then_some(session))
}

async fn from_chrome(url: &Url, folder: Option<&Path>) -> Result<Session, Error> {
    let taken = users_own::session_for(url, folder).await;
    let mut session = taken.map_err(|error| {
        Error::new(
            "login_failed",
            format!("{error} Nothing was stored."),
            error.suggestion(),
        )
    })?;
    session.given_by.push(FROM_CHROME.to_owned());
    match session.is_empty() {
        true => Err(not_logged_in(&session)),
        false => Ok(session),
    }
}

fn not_logged_in(session: &Session) -> Error {
    let message = format!(
        "Chrome holds no login for {}. Nothing was stored.",
        session.origin()
    );
    Error::new(
        "login_failed",
        message,
        "Log in to the site in Chrome, and try again.",
    )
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
async fn enter() {
    warn_of_sandbox();
    output::note("Log in in the window. Then leave it open, and press Enter here.");
    let mut lines = BufReader::new(tokio::io::stdin()).lines();
    if !matches!(lines.next_line().await, Ok(Some(_))) {
        std::future::pending::<()>().await;
    }
}

fn explain(error: login::Error, url: &Url) -> Error {
    use login::Error::*;
    let url = quote(Session::new(url).login.as_str());
    let other_ways = format!(
        "Log in by hand with `wma login {url}`, give a session with --from-chrome or --storage-state FILE, or give \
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
            refuses this browser, log in with another: give its session with --from-chrome or --storage-state FILE, \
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
pub const LONGEST_PASSWORD: u64 = 4096;
pub const LONGEST_KEY: u64 = 16_384;
const LARGEST_STATE: u64 = 16 << 20;
