//! What a session changes about a call: its secrets leave the answer, its token is renewed, and
//! its end is explained.

use std::collections::BTreeMap;

use serde_json::Value;
use url::{Position, Url};

use super::Runtime;
use crate::egress::Fetched;
use crate::extract::{Data, Extracted, Row};
use crate::outcome::failure::{Code, Failure};
use crate::secrets::{FROM_CHROME, Session, redact, redact_bytes, redact_json};
use crate::spec::{Effect, Tool, Via};
use crate::store::Site;
use crate::system::shell::quote;
use crate::text::words::listed;

/// The headers that the site's page last failed to renew. Renewals take turns on it.
pub type Renewal = tokio::sync::Mutex<Option<Headers>>;
type Headers = BTreeMap<String, String>;

impl Runtime {
    pub(super) fn credential_headers(&self, tool: &Tool) -> Option<Headers> {
        let mut session = self.egress.keyring().session()?;
        session.headers.remove(&tool.request.origin)
    }

    /// Opens the site's entry page, so that its scripts renew a bearer token that has run out.
    /// True if a read that failed with the headers `sent` has new ones to try.
    pub(super) async fn renew(
        &self,
        site: &Site,
        tool: &Tool,
        failure: &Failure,
        sent: Option<Headers>,
    ) -> bool {
        let (entry, is_read) = (&site.spec.entry, tool.effect == Effect::Read);
        let is_turned_away = failure.code == Code::LoginRequired || failure.status == Some(403);
        let has_page =
            |session: Session| session.given_by.iter().all(|option| option == FROM_CHROME);
        let is_over = is_turned_away
            && sent.is_some()
            && self.egress.keyring().session().is_some_and(has_page);
        if !is_over || !is_read || tool.via != Via::Http || !self.egress.keyring().covers(entry) {
            return false;
        }
        let mut in_vain = self.renewal.lock().await;
        if self.credential_headers(tool) == sent && *in_vain != sent {
            // Whatever the page shows, its requests are what count.
            let _ = self
                .browser
                .render(entry, &[], Effect::Read, &self.allowed_actions)
                .await;
            in_vain.clone_from(&sent);
        }
        self.credential_headers(tool) != sent
    }

    /// Gives `login_required` the command that ends it.
    pub fn with_login_advice(&self, site: &Site, mut failure: Failure) -> Failure {
        let session = self.egress.keyring().session();
        let command = match (&session, &site.session) {
            (Some(session), _) => session.login_command(),
            (None, Some(origin)) => format!("wma login {}", quote(origin.as_str())),
            (None, None) => {
                let origin = site.spec.entry.origin().ascii_serialization();
                format!("wma login {} --site {}", quote(&origin), site.handle())
            }
        };
        match (failure.code, session) {
            (Code::LoginRequired, Some(_)) => {
                failure.suggestion = format!("The session has ended. The user runs: {command}");
            }
            (Code::LoginRequired, None) => {
                failure.suggestion = format!("To log in, the user runs: {command}");
            }
            // Many sites answer an ended session with a plain 403.
            (Code::Blocked, Some(_)) if failure.message.contains("403") => {
                failure.suggestion +=
                    &format!(" If the session has ended, the user runs: {command}");
            }
            _ => {}
        }
        failure
    }
}

/// Before anything reads or cuts an answer, so that no part of a secret is left over.
pub fn redacted(mut fetched: Fetched) -> Fetched {
    if let std::borrow::Cow::Owned(body) = redact_bytes(&fetched.body) {
        fetched.body = body.into();
    }
    if let Ok(url) = redact(fetched.url.as_str()).to_string().parse() {
        fetched.url = url;
    }
    fetched
}

/// Again after reading, which undoes whatever encoding the site chose.
pub fn redact_outcome(outcome: Result<Extracted, Failure>) -> Result<Extracted, Failure> {
    let redact_row = |row: &mut Row| {
        let mut json = Value::Object(std::mem::take(row));
        redact_json(&mut json);
        if let Value::Object(members) = json {
            *row = members;
        }
    };
    let mut page = outcome.map_err(|failure| Failure {
        message: redact(&failure.message).to_string(),
        ..failure
    })?;
    match &mut page.data {
        Data::Rows(rows) => rows.iter_mut().for_each(redact_row),
        Data::Record(record) => redact_row(record),
    }
    Ok(page)
}

/// Fails for a request that was redirected to a login page, which may show no password field: a
/// single-page app's, or a single sign-on's.
pub fn check_landing(asked: &Url, landed_at: &str) -> Result<(), Failure> {
    let page = last_word(landed_at);
    // A search for "login" may well lead to a page of that name.
    let was_asked_for = plain(&asked[Position::BeforePath..]).contains(&page);
    match listed(LOGIN_PAGES, &page) && !was_asked_for {
        true => Err(Failure::new(
            Code::LoginRequired,
            "The site sent the request on to its login page.",
            "Log in with `wma login`.",
        )),
        false => Ok(()),
    }
}

fn last_word(path: &str) -> String {
    let path = path.split('?').next().unwrap_or_default();
    let last = path.rsplit('/').find(|segment| !segment.is_empty());
    let stem = last
        .and_then(|last| last.split('.').next())
        .unwrap_or_default();
    plain(stem)
}

fn plain(text: &str) -> String {
    text.to_lowercase().replace(['-', '_'], "")
}

pub const LOGIN_PAGES: &str = "login signin logon signon sso authorize authenticate auth wplogin";
