//! Whether a capture was turned away from a page that a login would open.

use url::Url;

use crate::extract::barrier::Barrier;
use crate::extract::dom;
use crate::recording::{Action, Exchange, Kind, Outcome, Recording, Step};
use crate::text::words::mentions;

/// The first such page of the site's own origin. A capture that was logged in has none.
pub fn closed_page(recording: &Recording) -> Option<Url> {
    let documents = recording.exchanges.iter();
    let refused = documents.filter(|e| e.kind == Kind::Document && demands_login(e));
    let led_away = recording.steps.iter().filter_map(led_to_login);
    let mut closed = refused.map(|exchange| &exchange.url).chain(led_away);
    let is_own = |url: &&Url| url.origin() == recording.entry.origin();
    let found = closed.find(|url| is_own(url) && !names_a_login(url));
    found.filter(|_| !recording.is_logged_in).cloned()
}

/// A login on another origin is never opened, so its address is all that there is to go by.
fn demands_login(exchange: &Exchange) -> bool {
    let Outcome::Answered { status, response } = &exchange.outcome else {
        return false;
    };
    let target = response.header("location").filter(|_| status / 100 == 3);
    let target = target.and_then(|location| exchange.url.join(location).ok());
    *status == 401 || target.is_some_and(|target| names_a_login(&target))
}

/// The address that a step asked for, if it ended on a login page at another.
fn led_to_login(step: &Step) -> Option<&Url> {
    let (Action::Open { url, .. }, Some(page)) = (&step.action, &step.page) else {
        return None;
    };
    let is_login = || {
        let document = dom::parse(&page.html);
        document.is_ok_and(|d| Barrier::in_page(&d, &page.url) == Some(Barrier::Login))
    };
    (page.url != *url && is_login()).then_some(url)
}

fn names_a_login(url: &Url) -> bool {
    let path = url.path().replace(['-', '_'], "");
    mentions(&path, "login signin logon authorize sso")
}
