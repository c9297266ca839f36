//! Bringing the page back to where an earlier step left it, by the cheapest way that works.

use std::time::Duration;

use url::Url;

use super::{Walked, Walker};
use crate::capture::frontier::{Lead, Role};
use crate::policy::Cause;
use crate::recording::Action;

/// A state of the page, and the way to it.
#[derive(Debug, Clone)]
pub struct Place {
    /// What to open first.
    pub url: Url,
    /// What to do then.
    pub path: Vec<Leg>,
    /// The address that the page has at the end.
    pub shown: Url,
    /// Whether the path did more than open menus.
    pub is_altered: bool,
    pub has_popup: bool,
    /// Digests of the text on screen and of the main list.
    pub text: u64,
    rows: u64,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Leg {
    step: usize,
    action: Action,
    cause: Cause,
}

impl Place {
    pub fn new(url: &Url, text: u64, rows: u64) -> Self {
        Self {
            url: url.clone(),
            path: Vec::new(),
            shown: url.clone(),
            is_altered: false,
            has_popup: false,
            text,
            rows,
        }
    }

    /// Marks this as a state that its address alone does not bring back.
    pub fn continue_from(&mut self, before: &Self, step: usize, action: &Action, cause: Cause) {
        let is_click = matches!(action, Action::Click { .. });
        self.url = before.url.clone();
        self.is_altered = before.is_altered || before.rows != self.rows || !is_click;
        self.path = before.path.clone();
        let action = action.clone();
        self.path.push(Leg {
            step,
            action,
            cause,
        });
    }
}

impl Walker<'_> {
    pub(super) fn here(&self) -> Option<&Place> {
        self.places[self.at?].as_ref()
    }

    /// Empties the box that was last typed in, unless the lead goes on from there. An app may keep
    /// its word, and show no other rows from then on.
    pub(super) async fn clear_box(&mut self, lead: &Lead) -> Walked<()> {
        let last = self.here().and_then(|here| here.path.last()).cloned();
        let Some(Leg {
            step,
            action:
                Action::Type {
                    target,
                    text,
                    submit,
                },
            cause,
        }) = last
        else {
            return Ok(());
        };
        let goes_on =
            lead.target() == Some(&target) || (Some(lead.from) == self.at && lead.url().is_none());
        let after = self.recorder.tape().recording.steps[step].after;
        let Some(after) = after.filter(|_| self.in_app && !goes_on && !text.is_empty()) else {
            return Ok(());
        };
        let text = String::new();
        let action = Action::Type {
            target,
            text,
            submit,
        };
        if self.offers(&action).await? && self.permits(&action).await? {
            self.act(after, action, cause).await?;
        }
        Ok(())
    }

    /// Readies the page for a lead's action. Returns the step that the action will come after.
    pub(super) async fn reach(&mut self, lead: &Lead, action: &Action) -> Walked<Option<usize>> {
        let Some(wanted) = self.places[lead.from].clone() else {
            return Ok(None);
        };
        if let Some((at, here)) = self.at.zip(self.here().cloned()) {
            let same_page = here.shown == wanted.shown && here.url == wanted.url;
            if same_page
                && (at == lead.from || replaces(lead, action, &here))
                && self.offers(action).await?
            {
                let retyped = here
                    .path
                    .last()
                    .is_some_and(|leg| same_field(&leg.action, action));
                let before = self.recorder.tape().recording.steps[at].after;
                return Ok(before.filter(|_| retyped).or(Some(at)));
            }
            if same_page && !here.is_altered {
                if !wanted.path.starts_with(&here.path) {
                    self.close_menus(&here).await?;
                }
                if self.retrace(&wanted, action).await? {
                    return Ok(Some(lead.from));
                }
            }
        }
        // An app may keep a menu or a filter across routes, so a fresh load is the last resort.
        for fresh in [false, true] {
            let documents = self.page.documents();
            if !self.budget.has_pages() {
                break;
            }
            let sight = match fresh {
                false => self.open(Some(lead.from), &wanted.url, "", false).await?,
                true => self.load(Some(lead.from), &wanted.url, "").await?,
            };
            if self.budget.has_pages()
                && self.retrace(&wanted, action).await?
                && self.budget.has_pages()
            {
                return Ok(Some(if wanted.path.is_empty() {
                    sight.step
                } else {
                    lead.from
                }));
            }
            if self.page.documents() != documents {
                break;
            }
        }
        Ok(None)
    }

    /// Takes a place's path again. True if the page then offers the action.
    async fn retrace(&mut self, wanted: &Place, action: &Action) -> Walked<bool> {
        if wanted.is_altered {
            for leg in &wanted.path {
                if !self.budget.has_pages() || !self.offers(&leg.action).await? {
                    return Ok(false);
                }
                self.repeat(leg, None).await?;
            }
            return self.offers(action).await;
        }
        // Menus may be open or half open, so the way on is the deepest item that shows.
        for _ in 0..wanted.path.len() + 2 {
            if self.offers(action).await? {
                return Ok(true);
            }
            let mut deepest = None;
            let mut next = action;
            for leg in wanted.path.iter().rev() {
                if self.offers(&leg.action).await? {
                    deepest = Some(leg);
                    break;
                }
                next = &leg.action;
            }
            match deepest.filter(|_| self.budget.has_pages()) {
                Some(leg) => self.repeat(leg, Some(next)).await?,
                None => break,
            }
        }
        Ok(false)
    }

    /// Its requests are tied to the step that first made them. A menu is waited for only until
    /// it offers the `next` action.
    async fn repeat(&mut self, leg: &Leg, next: Option<&Action>) -> Walked<()> {
        self.pace(matches!(leg.action, Action::Open { .. }) || self.may_load(&leg.action))
            .await;
        self.mark(leg.step).await;
        self.at = None;
        self.recorder.tape().step = Some(leg.step);
        self.recorder.screen.expect(leg.cause);
        let documents = self.page.documents();
        let offered = async {
            let Some(next) = next else {
                return std::future::pending().await;
            };
            // Twice in a row, since a menu is often drawn again as it is put in place.
            let mut times = 0;
            while times < 2 {
                tokio::time::sleep(MENU_POLL).await;
                times = if self.offers(next).await == Ok(true) {
                    times + 1
                } else {
                    0
                };
            }
        };
        tokio::select! {
            done = self.perform(&leg.action) => done?,
            () = offered => {}
        }
        self.budget.pages += usize::from(self.page.documents() > documents);
        Ok(())
    }

    async fn offers(&self, action: &Action) -> Walked<bool> {
        let (Action::Click { target }
        | Action::DoubleClick { target }
        | Action::Type { target, .. }
        | Action::Choose { target, .. }) = action
        else {
            return Ok(true);
        };
        Ok(self
            .page
            .find(target)
            .await?
            .is_some_and(|element| !element.renamed))
    }
}

/// Whether an action undoes whatever was last done here, as one tab or one search does another.
fn replaces(lead: &Lead, action: &Action, here: &Place) -> bool {
    let only_clicks = here
        .path
        .iter()
        .all(|leg| matches!(leg.action, Action::Click { .. }));
    let is_tab = lead.role == Role::Tab && only_clicks && !here.has_popup;
    is_tab
        || here
            .path
            .last()
            .is_some_and(|leg| same_field(&leg.action, action))
}

fn same_field(first: &Action, second: &Action) -> bool {
    match (first, second) {
        (Action::Type { target: a, .. }, Action::Type { target: b, .. })
        | (Action::Choose { target: a, .. }, Action::Choose { target: b, .. }) => a == b,
        _ => false,
    }
}

const MENU_POLL: Duration = Duration::from_millis(80);
