//! What using a control did, and what it opened up.

use super::{EXHAUSTED, Frontier, Lead, Role, Seen, Sight, control_key, controls, scores};
use crate::recording::survey::Control;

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
            Role::Row if is_idle => tally.followed = EXHAUSTED,
            Role::Pager | Role::Field if is_idle && !sight.arrival().changed => {
                tally.followed = EXHAUSTED
            }
            Role::Search | Role::SiteSearch => self.judge_word(via, sight),
            _ => {}
        }
        if let Some(target) = via.target().filter(|_| via.role.may_be_idle()) {
            let is_of_use = sight.arrival().asked_anew
                || !stayed
                || (via.role == Role::Filter && !leads.is_empty());
            let idle = self.idle.entry(via.role).or_default();
            *idle = if is_of_use { 0 } else { *idle + 1 };
            let name = (target.role.clone(), target.name.clone());
            if !is_of_use && via.role != Role::Row && leads.is_empty() && !target.name.is_empty() {
                self.idle_names.insert(name);
            }
            // The items of a menu of unknown purpose are as doubtful as it was.
            leads
                .iter_mut()
                .for_each(|lead| lead.bonus += scores::IDLE * (*idle - 1).max(0));
        }
        if via.role == Role::Reveal {
            let boxes = self.revealed_leads(&fresh, page, sight.step);
            leads.extend(boxes);
        }
        leads
    }

    /// What a control loses by those like it that did nothing. None if it was one of them.
    pub(super) fn idleness(&self, lead: &Lead) -> Option<i32> {
        let Some(target) = lead.target().filter(|_| lead.role.may_be_idle()) else {
            return Some(0);
        };
        let name = (target.role.clone(), target.name.clone());
        let is_tried = lead.role == Role::Button && self.idle_names.contains(&name);
        (!is_tried).then(|| {
            self.idle
                .get(&lead.role)
                .map_or(0, |idle| idle * scores::IDLE)
        })
    }
}

const DEEPEST_MENU: usize = 4;
