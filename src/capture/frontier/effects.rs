//! What using a control did, and what it opened up.

use super::{EXHAUSTED, Frontier, Lead, Role, Seen, Sight, control_key, controls};
use crate::recording::survey::{Control, Region};

impl Frontier {
    /// Judges what a control did, and returns the leads that only it has opened up.
    pub(super) fn follow_ups(
        &mut self,
        via: &Lead,
        before: &Seen,
        page: &Seen,
        sight: &Sight,
    ) -> Vec<Lead> {
        let tally = self.kinds.entry(via.kind.clone()).or_default();
        let is_fresh = |control: &&Control| !before.controls.contains(&control_key(control));
        let fresh: Vec<&Control> = sight.survey.controls.iter().filter(is_fresh).collect();
        let stayed = page.address == before.address;
        let opens = match via.role {
            Role::Choice => via.level < DEEPEST_MENU && page.rows == before.rows,
            Role::Filter | Role::Button | Role::Search | Role::SiteSearch | Role::Field => true,
            _ => false,
        };
        let mut leads = Vec::new();
        if opens && stayed {
            leads = controls::item_leads(via, &fresh, page, sight.step);
        }
        let is_idle = !sight.arrival().fetched && stayed;
        match via.role {
            Role::Choice if !leads.is_empty() || (via.level == 1 && tally.submenus > 0) => {
                tally.followed = tally.followed.saturating_sub(1);
                tally.submenus += 1;
            }
            Role::Choice | Role::Select if is_idle => {
                leads.extend(controls::apply_lead(via, page, sight))
            }
            Role::Scroll if !sight.arrival().fetched => tally.followed = EXHAUSTED,
            Role::Row if is_idle && let Some(twice) = controls::double_click(via, sight) => {
                tally.followed = EXHAUSTED;
                leads.extend(twice);
            }
            Role::Row | Role::Pager | Role::Field if is_idle && !sight.arrival().changed => {
                tally.followed = EXHAUSTED
            }
            Role::Search | Role::SiteSearch
                if tally.retyped < MOST_RETYPED && !finds(sight, tally.typed.last()) =>
            {
                tally.retyped += 1;
                tally.waits = true;
                tally.followed = tally.followed.saturating_sub(1);
            }
            _ => {}
        }
        if via.role == Role::Reveal {
            let boxes = self.revealed_leads(&fresh, page, sight.step);
            leads.extend(boxes);
        }
        leads
    }
}

/// Whether a page shows a word somewhere other than in its echo of the search.
fn finds(sight: &Sight, word: Option<&String>) -> bool {
    word.is_none_or(|word| {
        let holds = |text: &String| text.to_lowercase().contains(word);
        let names = sight
            .survey
            .controls
            .iter()
            .map(|control| &control.target.name);
        let links = sight
            .survey
            .links
            .iter()
            .filter(|link| link.place.region == Region::Main);
        let labels = links.map(|link| &link.label);
        sight
            .survey
            .rows
            .iter()
            .flatten()
            .chain(names)
            .chain(labels)
            .any(holds)
    })
}

const DEEPEST_MENU: usize = 4;
const MOST_RETYPED: usize = 2;
