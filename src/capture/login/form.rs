//! Finds the login form, fills it in and sends it. The password is sent once.

use std::time::{Duration, Instant};

use url::Url;

use super::view::View;
use super::{Account, Error, Visit};
use crate::browser::{After, Element, Key};
use crate::secrets::{self, Secret};
use crate::spec::target::Target;

pub(super) async fn fill(visit: &Visit<'_>, url: &Url, account: &Account) -> Result<(), Error> {
    let mut view = find(visit).await?;
    if view.password.is_none() {
        enter_user(visit, &view, url, account).await?;
        send(visit, &view).await?;
        view = await_view(visit, |view| view.password.is_some()).await?;
    }
    let Some(field) = &view.password else {
        return Err(view.verdict("", None).err().unwrap_or(Error::NoForm));
    };
    enter_user(visit, &view, url, account).await?;
    let password = Secret::new(&account.password);
    password.iter().for_each(secrets::hide);
    visit.gate.watch_for(password);
    let field = element(visit, field).await?;
    visit.page.fill(&field, &account.password).await?;
    send(visit, &view).await?;

    let is_over = |view: &View| view.password.is_none() || !view.complaint.is_empty();
    let view = await_view(visit, is_over).await?;
    let log = visit.gate.log();
    if let Some(failure) = log.failure {
        return Err(failure.into());
    }
    match view.verdict(&visit.page.state().await?.text, log.status) {
        Err(Error::Rejected(said)) if said.is_empty() && log.sent == 0 => Err(Error::NothingSent),
        verdict => verdict,
    }
}

/// Brings up the form, or its first step.
async fn find(visit: &Visit<'_>) -> Result<View, Error> {
    let (mut clicked, mut opened) = (Vec::new(), Vec::new());
    let mut offered: (Vec<Target>, Vec<Url>) = Default::default();
    for _ in 0..MOST_MOVES {
        // On a busy machine, an app draws its next view well after it has come to rest.
        let has_form = |view: &View| view.password.is_some() || view.user.is_some();
        let is_drawn = |view: &View| {
            has_form(view)
                || view.openers.iter().any(|own| !offered.0.contains(own))
                || view.links.iter().any(|own| !offered.1.contains(own))
        };
        let view = await_view(visit, is_drawn).await?;
        if has_form(&view) {
            return Ok(view);
        }
        offered = (view.openers.clone(), view.links.clone());
        let link = view.links.into_iter().find(|link| !opened.contains(link));
        let opener = view.openers.into_iter().find(|o| !clicked.contains(o));
        match (opener, link) {
            (Some(opener), link) if link.is_none() || clicked.is_empty() => {
                if let Some(control) = visit.page.find(&opener).await? {
                    visit.page.click(&control).await?;
                    visit.page.settle(After::Input).await?;
                }
                if let Some(failure) = visit.gate.log().failure {
                    return Err(failure.into());
                }
                clicked.push(opener);
            }
            (_, Some(link)) => {
                visit.open(&link).await?;
                opened.push(link);
            }
            _ if view.has_captcha => return Err(Error::Challenge("a captcha")),
            _ => break,
        }
    }
    Err(Error::NoForm)
}

async fn enter_user(
    visit: &Visit<'_>,
    view: &View,
    typed: &Url,
    account: &Account,
) -> Result<(), Error> {
    let here = visit.page.state().await?.url;
    if typed.scheme() == "https" && here.scheme() != "https" {
        return Err(Error::Unencrypted(here.origin().ascii_serialization()));
    }
    match (&view.user, &account.username) {
        (Some(field), Some(name)) => {
            let field = element(visit, field).await?;
            Ok(visit.page.fill(&field, name).await?)
        }
        (Some(_), None) if !view.user_is_filled => Err(Error::NeedsUsername),
        _ => Ok(()),
    }
}

/// Presses Enter in the last field, and the form's button if that did nothing.
async fn send(visit: &Visit<'_>, view: &View) -> Result<(), Error> {
    let page = &visit.page;
    // A form may enable its button only once it has checked what was typed.
    page.settle(After::Input).await?;
    visit.gate.forget();
    page.press(Key::Enter).await?;
    page.settle(After::Typing).await?;
    let now = visit.view().await?;
    let is_unmoved = (&now.user, &now.password) == (&view.user, &view.password);
    if visit.gate.log().sent == 0
        && is_unmoved
        && let Some(button) = &now.submit
    {
        page.click(&element(visit, button).await?).await?;
        page.settle(After::Typing).await?;
    }
    Ok(())
}

/// Checking a password is slow on purpose, and may outlast the page's usual signs of work.
async fn await_view(visit: &Visit<'_>, is_over: impl Fn(&View) -> bool) -> Result<View, Error> {
    let (began, mut answered) = (Instant::now(), Instant::now());
    loop {
        let is_pending = visit.gate.log().pending > 0;
        if is_pending {
            answered = Instant::now();
        }
        visit.page.settle(After::Input).await?;
        let is_late = began.elapsed() > SLOWEST_LOGIN || answered.elapsed() > SLOWEST_REACTION;
        match visit.view().await {
            Ok(view) if is_late || !is_pending && is_over(&view) => return Ok(view),
            Err(error) if is_late || error.is_fatal() => return Err(error.into()),
            _ => {}
        }
    }
}

async fn element(visit: &Visit<'_>, target: &Target) -> Result<Element, Error> {
    visit.page.find(target).await?.ok_or(Error::NoForm)
}

const MOST_MOVES: usize = 6;
const SLOWEST_LOGIN: Duration = Duration::from_secs(30);
const SLOWEST_REACTION: Duration = Duration::from_secs(3);
