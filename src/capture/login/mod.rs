//! Getting a session: by hand, by filling in the site's form, or from one that was made elsewhere.

mod by_hand;
mod form;
mod gate;
mod view;

use std::sync::Arc;

use url::Url;

use crate::browser::{self, After, Browser, Page};
use crate::egress::{self, Egress, Proxy};
use crate::secrets::Session;
pub use by_hand::by_hand;
use gate::LoginGate;
use view::View;

pub struct Account {
    pub username: Option<String>,
    pub password: String,
}

/// Why there is no session. The site's own words are quoted, and may be anything.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Browser(#[from] browser::Error),
    #[error(transparent)]
    Egress(#[from] egress::Error),
    #[error("No login form was found on that page, or behind a button on it.")]
    NoForm,
    #[error("The site asks for HTTP authentication, not for a form.")]
    HttpAuthentication,
    #[error("The login form asks for a user name.")]
    NeedsUsername,
    #[error("The login form is on {0}, which would get the password without encryption.")]
    Unencrypted(String),
    #[error("The site did not accept the user name and password.{}", quoting(.0))]
    Rejected(String),
    #[error("The site asks for {0}, which takes a person.")]
    Challenge(&'static str),
    #[error("The login form sent nothing.")]
    NothingSent,
    #[error("The site left no cookie and no stored token, so there is no session to keep.")]
    NothingKept,
    #[error("The site still asks for a login.")]
    StillAsks,
}

/// Logs in through the form at `url`, or behind a button there.
pub async fn by_form(egress: &Egress, url: &Url, account: &Account) -> Result<Session, Error> {
    let mut session = Session::new(url);
    session.username.clone_from(&account.username);
    let visit = Visit::begin(egress, session, url).await?;
    form::fill(&visit, url, account).await?;
    let landing = visit.page.state().await?.url;
    visit.take_page().await?;
    if egress
        .keyring()
        .session()
        .is_some_and(|s| s.stored_items() > 0)
    {
        // Only the site's scripts can show where its tokens go.
        visit.open(&landing).await?;
    }
    visit.end().await
}

/// Opens the site with a session from elsewhere, to see that it works and where its parts go.
/// `inside` is a page that was shown after the login, if one is known.
pub async fn try_out(
    egress: &Egress,
    url: &Url,
    inside: Option<&Url>,
    session: Session,
) -> Result<Session, Error> {
    let visit = Visit::begin(egress, session, inside.unwrap_or(url)).await?;
    let (view, landing) = (visit.view().await?, visit.page.state().await?.url);
    let asks = view.password.is_some() && !view.offers_logout;
    // Many sites show the form at its own address to everyone.
    if asks && (inside.is_some() || landing.path() != url.path()) {
        return Err(Error::StillAsks);
    }
    visit.end().await
}

/// A headless browser whose requests are forwarded as a person's are, but for what an app saves.
struct Visit<'a> {
    page: Page,
    _browser: Browser,
    _proxy: Proxy,
    gate: Arc<LoginGate>,
    egress: &'a Egress,
}

impl<'a> Visit<'a> {
    async fn begin(egress: &'a Egress, session: Session, url: &Url) -> Result<Self, Error> {
        let gate = Arc::new(LoginGate::new(egress.clone(), !session.is_empty()));
        egress.keyring().attend(session);
        let proxy = Proxy::start(egress.clone(), gate.clone()).await?;
        let browser = Browser::launch(&proxy, &gate.screen).await?;
        let visit = Self {
            page: browser.page(&[include_str!("../scripts/login.js")]).await?,
            _browser: browser,
            _proxy: proxy,
            gate,
            egress,
        };
        visit.open(url).await?;
        Ok(visit)
    }

    async fn open(&self, url: &Url) -> Result<(), Error> {
        self.gate.forget();
        let opened = self.page.open(url).await;
        let log = self.gate.log();
        match (log.failure, log.wants_http_authentication) {
            (Some(failure), _) => return Err(failure.into()),
            (None, true) => return Err(Error::HttpAuthentication),
            (None, false) => opened?,
        }
        Ok(self.page.settle(After::Load).await?)
    }

    async fn view(&self) -> Result<View, browser::Error> {
        self.page.call("loginView", &[]).await
    }

    /// Makes the page's origin one of the session's, and takes its cookies and storage.
    async fn take_page(&self) -> Result<(), Error> {
        let (origin, storage) = self.page.storage().await?;
        let keyring = self.egress.keyring();
        keyring.update(|session| {
            session.homes.insert(origin.clone());
            session.providers.remove(&origin);
            session.take_storage(&origin, storage.clone());
        });
        keyring.take_cookies(self.page.all_cookies().await?);
        Ok(())
    }

    async fn end(self) -> Result<Session, Error> {
        let keyring = self.egress.keyring();
        keyring.take_cookies(self.page.all_cookies().await?);
        let mut session = keyring.session().ok_or(Error::NothingKept)?;
        for origin in session.homes.clone() {
            session.take_storage(&origin, self.page.storage_of(&origin).await?);
        }
        match session.is_empty() {
            true => Err(Error::NothingKept),
            false => Ok(session),
        }
    }
}

impl Drop for Visit<'_> {
    fn drop(&mut self) {
        for refusal in self.gate.refusals().iter().take(MOST_REFUSALS) {
            self.egress.keyring().warn(refusal);
        }
    }
}

const MOST_REFUSALS: usize = 5;

fn quoting(said: &str) -> String {
    match said.is_empty() {
        true => String::new(),
        false => format!(" It said: \"{said}\""),
    }
}
