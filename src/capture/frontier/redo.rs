//! Finding, among what a page offers today, the lead that an earlier capture followed.
//!
//! Each lead is judged afresh, so redoing a step is as safe as exploring is.

use url::Url;

use super::{Act, Frontier, Lead, Role, Seen, Sight};
use crate::model::shapes::Address;
use crate::policy::{Cause, risky_control, risky_link};
use crate::recording::Action;
use crate::recording::survey::Sort;
use crate::spec::target::Target;

impl Frontier {
    /// The lead that does an action again on this page, and the action as it must be done now.
    pub fn again(&mut self, sight: &Sight, action: &Action) -> Option<(Lead, Action)> {
        let page = self.pages.get(&sight.step)?.clone();
        let lead = match action {
            Action::Open { url, label } => self.link_again(&page, sight, url, label)?,
            _ => self.control_again(&page, sight, action)?,
        };
        let tally = self.kinds.entry(lead.kind.clone()).or_default();
        tally.followed += 1;
        self.done.extend(lead.identity.clone());
        self.done.extend(lead.url().map(Url::to_string));
        let now = match (&lead.act, action) {
            (Act::Do(now), _) => now.clone(),
            (Act::Search { target, enter }, Action::Type { text, .. }) => {
                tally.typed.words.push(text.clone());
                Action::Type {
                    target: target.clone(),
                    text: text.clone(),
                    submit: *enter,
                }
            }
            (Act::Search { .. }, _) => return None,
        };
        Some((lead, now))
    }

    /// The link to that address, or with that text, or to another record of its kind, since that one
    /// may have been deleted. Failing those, the address itself.
    fn link_again(&mut self, page: &Seen, sight: &Sight, url: &Url, label: &str) -> Option<Lead> {
        let leads = self.link_leads(page, sight);
        let has_label = |lead: &&Lead| match &lead.act {
            _ if label.is_empty() => false,
            Act::Do(Action::Open { label: own, .. }) => own == label,
            Act::Do(Action::Click { target }) => target.name == label,
            _ => false,
        };
        let same = leads.iter().find(|lead| lead.url() == Some(url));
        let unlinked = || {
            let is_safe = self.is_of_the_site(url)
                && risky_link(url, "").is_none()
                && self.links.objection(url).is_none();
            let (url, label) = (url.clone(), label.to_owned());
            let (kind, act) = (url.to_string(), Act::Do(Action::Open { url, label }));
            is_safe.then(|| page.lead(sight.step, Role::Section, kind, act, Cause::Load))
        };
        let shape = |url: &Url| self.shapes.of(&Address::of(url));
        let is_sibling = |lead: &&Lead| {
            lead.role == Role::Record && lead.url().is_some_and(|own| shape(own) == shape(url))
        };
        // A link may have become a button, as a pager's does when the page becomes an app.
        let buttons = self.control_leads(page, sight);
        let linked = same.or_else(|| leads.iter().chain(&buttons).find(has_label));
        let linked = linked.or_else(|| leads.iter().find(is_sibling));
        linked.cloned().or_else(unlinked)
    }

    fn control_again(&self, page: &Seen, sight: &Sight, action: &Action) -> Option<Lead> {
        let mut leads = self.control_leads(page, sight);
        let opened_up = self.leads.iter().filter(|lead| lead.from == sight.step);
        leads.extend(opened_up.cloned());
        let scored = leads
            .iter()
            .rev()
            .map(|lead| (likeness(lead, action), lead));
        let best = scored.filter(|(score, _)| *score > 0);
        let best = best.max_by_key(|(score, _)| *score);
        best.map(|(_, lead)| lead.clone())
            .or_else(|| unoffered(page, sight, action))
    }
}

/// A button or an option that the explorer would have passed over, as a person may not have.
/// Whatever POST it makes is held, unless it is known to read.
fn unoffered(page: &Seen, sight: &Sight, action: &Action) -> Option<Lead> {
    let (sort, wanted, label) = match action {
        Action::Click { target } => (Sort::Button, target, &target.name),
        Action::Choose { target, label, .. } => (Sort::Select, target, label),
        _ => return None,
    };
    let control = sight.survey.controls.iter().find(|control| {
        let is_plain = !control.submits && control.form.as_ref().is_none_or(|form| form.is_get());
        control.sort == sort && is_plain && is_named_alike(&control.target, wanted)
    })?;
    let (kind, act) = (control.target.css.clone(), Act::Do(action.clone()));
    let lead = page.lead(sight.step, Role::Button, kind, act, Cause::Click);
    risky_control(label).is_none().then_some(lead)
}

/// Zero for a lead that does something else.
fn likeness(lead: &Lead, action: &Action) -> usize {
    let both = |own: &Target, wanted: &Target| {
        4 * usize::from(is_named_alike(own, wanted)) + 2 * usize::from(own.css == wanted.css)
    };
    match (&lead.act, action) {
        (Act::Do(Action::Scroll), Action::Scroll) => 1,
        // A search box is still one under another name.
        (Act::Search { target: own, .. }, Action::Type { target, .. }) => {
            both(own, target) + usize::from(matches!(lead.role, Role::Search | Role::SiteSearch))
        }
        (Act::Do(Action::Click { target: own }), Action::Click { target })
            if is_named_alike(own, target) || matches!(lead.role, Role::Pager | Role::Row) =>
        {
            both(own, target)
        }
        (
            Act::Do(Action::Choose {
                target: own,
                label: own_label,
                ..
            }),
            Action::Choose { target, label, .. },
        ) if own_label == label => both(own, target) + 1,
        _ => 0,
    }
}

/// A count, as in "Open (12)", is no part of a name.
fn is_named_alike(a: &Target, b: &Target) -> bool {
    let uncounted = |name: &str| name.replace(|c: char| c.is_ascii_digit(), "");
    let is_worded = a.name.contains(char::is_alphabetic);
    (a.name == b.name && (!a.name.is_empty() || a.css == b.css))
        || (is_worded && uncounted(&a.name) == uncounted(&b.name))
}
