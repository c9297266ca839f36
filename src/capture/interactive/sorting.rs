//! Sorts out what a person did: their writes are marked, so that no proof repeats one, and their
//! logins and their visits to other sites are left out.

use std::collections::HashSet;

use url::Url;

use crate::policy::{self, AllowedPosts, Attempt, Cause, Judgement};
use crate::recording::{Action, Exchange, Kind, Outcome, Recording, Step};
use crate::secrets::Session;
use crate::text::words::mentions;

/// What a step's control says that it is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Intent {
    /// A link, a tab, a search, a filter or a pager.
    Reading,
    Unknown,
    /// It was part of a login, or of another form with a secret.
    Secret,
}

/// `intents` has one for each step.
pub fn sort(
    recording: &mut Recording,
    intents: &[Intent],
    session: &Session,
    allowed: &AllowedPosts,
) {
    let is_home = |url: &Url| session.homes.contains(&url.origin().ascii_serialization());
    let steps = &recording.steps;
    let ends_away = |step: &Step| step.page.as_ref().is_some_and(|page| !is_home(&page.url));
    let is_away: Vec<bool> = steps.iter().map(ends_away).collect();
    let is_private = |(step, intent): (&Step, &Intent)| {
        let opens = matches!(step.action, Action::Open { .. });
        *intent == Intent::Secret || !opens && step.after.is_some_and(|after| is_away[after])
    };
    let is_private: Vec<bool> = steps.iter().zip(intents).map(is_private).collect();
    let causes = steps
        .iter()
        .zip(intents)
        .map(|(step, intent)| cause(step, *intent, steps));
    let causes: Vec<Cause> = causes.collect();

    let mut reads = HashSet::new();
    // A request with no step belongs where the last one with a step did.
    let mut last = 0;
    for mut exchange in std::mem::take(&mut recording.exchanges) {
        last = exchange.step.unwrap_or(last);
        let origin = exchange.url.origin().ascii_serialization();
        let is_page_away = exchange.kind == Kind::Document && !is_home(&exchange.url);
        if is_private.get(last) == Some(&true) && exchange.method != "GET" {
            recording.skip("requests that sent a login or a secret", "");
        } else if is_page_away || is_away.get(last) == Some(&true) {
            recording.skip("requests of other sites", &origin);
        } else {
            let cause = exchange.step.map_or(Cause::Other, |step| causes[step]);
            let request = (&exchange.method, &exchange.url, &exchange.request.body);
            let request = crate::text::digest::digest(&request);
            let cause = if reads.contains(&request) {
                Cause::Load
            } else {
                cause
            };
            match judge(&exchange, cause, allowed) {
                // The answer of one that is unproved will show what it is.
                Judgement::Read(_) | Judgement::Unproved => drop(reads.insert(request)),
                Judgement::Write(reason) => {
                    let reason = reason.to_owned();
                    exchange.outcome = Outcome::Sent { reason };
                }
            }
            recording.exchanges.push(exchange);
        }
    }

    let entry = recording.entry.clone();
    for (index, step) in recording.steps.iter_mut().enumerate() {
        step.page.take_if(|_| is_away[index]);
        // Opening the page reaches it too, now that there is a session.
        if is_private[index] || is_away[index] {
            let url = step.page.as_ref().map_or(&entry, |page| &page.url).clone();
            let label = String::new();
            (step.after, step.action) = (None, Action::Open { url, label });
        }
    }
    let first = recording.steps.iter().find_map(|step| step.page.as_ref());
    let moved = first.filter(|page| Session::new(&entry).serves(&page.url));
    if let Some(page) = moved.filter(|page| page.url.origin() != entry.origin()) {
        let path = &entry[url::Position::BeforePath..];
        recording.entry = page.url.join(path).unwrap_or(page.url.clone());
    }
}

fn cause(step: &Step, intent: Intent, steps: &[Step]) -> Cause {
    let address = |step: &Step| Some(step.page.as_ref()?.url.clone());
    // A link that leads nowhere is a button.
    let moved = step
        .after
        .is_none_or(|after| address(&steps[after]) != address(step));
    match (&step.action, intent) {
        (Action::Open { url, label }, Intent::Reading)
            if moved && policy::risky_link(url, label).is_none() =>
        {
            Cause::Load
        }
        (Action::Open { .. }, _) | (_, Intent::Unknown | Intent::Secret) => Cause::Other,
        (Action::Click { target }, _)
            if policy::risky_control(&target.name).is_some()
                || mentions(&target.name, KEEPS_A_SEARCH) =>
        {
            Cause::Other
        }
        (_, Intent::Reading) => Cause::Search,
    }
}

fn judge(exchange: &Exchange, cause: Cause, allowed: &AllowedPosts) -> Judgement {
    let attempt = Attempt::of(exchange);
    // The explorer would not have followed such a link, and a proof must not either.
    let link = policy::risky_link(&exchange.url, "").filter(|_| exchange.kind == Kind::Document);
    match link {
        _ if allowed.cover(&attempt) => Judgement::Read("the user allowed it"),
        Some(reason) => Judgement::Write(reason),
        None => policy::judge(&attempt, cause),
    }
}

const KEEPS_A_SEARCH: &str = "save create new add delete remove share subscribe alert follow";

#[cfg(test)]
mod tests {
    use super::*;
    use crate::recording::{Message, PageState};
    use crate::spec::target::Target;

    /// Each step is its button's label, its intent, the page that it left, and its requests.
    fn sorted(steps: &[(&str, Intent, &str, &[&str])]) -> Recording {
        let home: Url = "https://shop.test/".parse().unwrap();
        let mut recording = Recording::new(home.clone(), None);
        for (index, (name, _, page, requests)) in steps.iter().enumerate() {
            let (role, css, title, text, html) = Default::default();
            let (name, url) = ((*name).to_owned(), home.join(page).unwrap());
            recording.steps.push(Step {
                after: index.checked_sub(1),
                action: Action::Click {
                    target: Target { role, name, css },
                },
                page: Some(PageState {
                    survey: None,
                    url,
                    title,
                    text,
                    html,
                }),
            });
            for (method, target) in requests.iter().filter_map(|line| line.split_once(' ')) {
                let response = Message::default();
                recording.exchanges.push(Exchange {
                    step: Some(index),
                    kind: Kind::Script,
                    method: method.to_owned(),
                    url: home.join(target).unwrap(),
                    request: Message::default(),
                    outcome: Outcome::Answered {
                        status: 200,
                        response,
                    },
                });
            }
        }
        let intents: Vec<Intent> = steps.iter().map(|step| step.1).collect();
        sort(
            &mut recording,
            &intents,
            &Session::new(&home),
            &AllowedPosts::default(),
        );
        recording
    }

    /// Each request's path, and whether it counts as a write.
    fn writes(recording: &Recording) -> Vec<(&str, bool)> {
        let is_write = |e: &Exchange| matches!(e.outcome, Outcome::Sent { .. });
        let exchanges = recording.exchanges.iter();
        exchanges.map(|e| (e.url.path(), is_write(e))).collect()
    }

    #[test]
    fn a_post_is_a_write_unless_its_control_or_an_earlier_read_says_otherwise() {
        let recording = sorted(&[
            ("Next", Intent::Reading, "/", &["POST /rows"]),
            (
                "OK",
                Intent::Unknown,
                "/",
                &["POST /list", "POST /rows", "GET /a"],
            ),
            ("Save search", Intent::Reading, "/", &["POST /searches"]),
        ]);
        let expected = [
            ("/rows", false),
            ("/list", true),
            ("/rows", false),
            ("/a", false),
            ("/searches", true),
        ];
        assert_eq!(writes(&recording), expected);
    }

    #[test]
    fn a_login_and_another_site_leave_only_the_page_that_they_led_to() {
        let recording = sorted(&[
            (
                "Sign in",
                Intent::Secret,
                "/home",
                &["POST /session", "GET /me"],
            ),
            (
                "Mail",
                Intent::Unknown,
                "https://mail.test/",
                &["GET https://mail.test/inbox"],
            ),
            (
                "Allow",
                Intent::Unknown,
                "/back",
                &["POST https://mail.test/ok", "GET /b"],
            ),
        ]);
        assert_eq!(writes(&recording), [("/me", false), ("/b", false)]);
        let saved = serde_json::to_string(&recording.steps).unwrap();
        assert!(
            !saved.contains("click") && !saved.contains("mail"),
            "{saved}"
        );
        assert_eq!(recording.skipped.len(), 2);
    }
}
