//! What the fields and buttons of a page are, and which of them are safe and worth using.

use super::{Act, Frontier, Lead, Role, Seen, Sight, filter_bonus, scores};
use crate::model::lexicon::{self as words, is_chore, means_next};
use crate::model::shapes::Address;
use crate::policy::{ACTION_KEYS, Cause, Stance, is_viewing_label, risky_control, risky_link};
use crate::recording::Action;
use crate::recording::survey::{Control, Form, List, Region, Sort};
use crate::text::words::listed;
use crate::text::words::says;

impl Frontier {
    /// The leads among a page's own controls.
    pub(super) fn control_leads(&self, page: &Seen, sight: &Sight) -> Vec<Lead> {
        let controls = &sight.survey.controls;
        let has_pager = controls
            .iter()
            .any(|control| means_next(&control.target.name));
        let mut leads = Vec::new();
        for control in controls
            .iter()
            .filter(|control| !control.floats && is_harmless(control))
        {
            match control.sort {
                Sort::Text => leads.extend(self.field_lead(control, page, sight.step)),
                Sort::Select if self.stance == Stance::LoggedIn && !narrows(control, sight) => {}
                Sort::Select => leads.extend(select_leads(control, page, sight.step)),
                Sort::Button | Sort::Row => {
                    leads.extend(self.button_lead(control, page, sight, has_pager))
                }
            }
        }
        let links_on = sight
            .survey
            .links
            .iter()
            .any(|link| link.next || means_next(&link.label));
        if sight.survey.scrolls && sight.survey.rows.len() >= 8 && !has_pager && !links_on {
            let (kind, scroll) = (format!("scroll {}", page.kind), Act::Do(Action::Scroll));
            leads.push(page.lead(sight.step, Role::Scroll, kind, scroll, Cause::Filter));
        }
        leads
    }

    /// The search boxes that a button has just shown. They belong to the site, not to the page.
    pub(super) fn revealed_leads(&self, fresh: &[&Control], page: &Seen, from: usize) -> Vec<Lead> {
        let fields = fresh
            .iter()
            .filter(|control| control.sort == Sort::Text && is_harmless(control));
        let leads = fields.filter_map(|control| {
            let mut field = (*control).clone();
            field.hints.push_str(" search");
            field.place.region = Region::Nav;
            self.field_lead(&field, page, from)
        });
        leads.take(1).collect()
    }

    fn field_lead(&self, control: &Control, page: &Seen, from: usize) -> Option<Lead> {
        let form = control.form.as_ref();
        let is_get = form.is_some_and(Form::is_get);
        if control.place.list == Some(List::Main) || form.is_some_and(|form| form.prose) {
            return None;
        }
        let name = &control.target.name;

        let own = format!("{name} {} {}", control.target.role, control.hints);
        let action = form.and_then(|form| form.action.as_ref()).map(Address::of);
        let context = format!(
            "{} {}",
            form.map_or("", |form| &form.hints),
            action.as_ref().map(Address::text).unwrap_or_default()
        );
        let is_alone = form.is_none_or(|form| form.texts <= 1);
        // A long form that is posted is no search, though one of its fields looks something up.
        let may_search =
            is_get || form.is_none_or(|form| form.texts <= 2) || says(&context, words::SEARCH);
        let searches = may_search
            && (says(&own, words::SEARCH)
                || listed(words::SEARCH_KEYS, &control.key)
                || says(name, words::FILTER)
                || (is_alone && (says(&context, words::SEARCH) || says(&own, words::FILTER)))
                || (form.is_none() && says(&control.around, words::SEARCH)));
        if !searches && says(&format!("{name} {}", control.key), words::ORDERING) {
            return None;
        }
        let is_site_wide = matches!(control.place.region, Region::Nav | Region::Footer);
        // A box that only has "search" somewhere near it may name a search that is to be saved.
        let is_plain_search = is_alone
            && form.is_none_or(|form| form.is_get() || only_searches(form))
            && (control.target.role == "searchbox"
                || listed(words::SEARCH_KEYS, &control.key)
                || says(
                    name.split_whitespace().next().unwrap_or_default(),
                    words::SEARCH,
                )
                || says(&control.key, words::SEARCH)
                || form.is_some_and(|form| form.hints.split(' ').any(|hint| hint == "search")));
        let searching = if is_plain_search {
            Cause::Search
        } else {
            Cause::Filter
        };
        let (role, cause) = match form {
            _ if searches && is_site_wide => (Role::SiteSearch, searching),
            _ if searches => (Role::Search, searching),
            // A form may add a record by GET.
            Some(_) if self.stance == Stance::LoggedIn => return None,
            Some(_) if is_get && is_alone && !name.is_empty() => (Role::Search, Cause::Other),
            Some(_) if is_get && (is_alone || !name.is_empty()) => (Role::Field, Cause::Other),
            None if page.has_list && !page.is_record => (Role::Field, Cause::Other),
            _ => return None,
        };
        let scope = match action {
            Some(action) if is_site_wide || action.segments != page.address.segments => {
                self.shapes.of(&action)
            }
            _ if is_site_wide => String::new(),
            _ => page.kind.clone(),
        };
        let called = if control.key.is_empty() {
            name
        } else {
            &control.key
        };
        let act = Act::Search {
            target: control.target.clone(),
            enter: searches || is_get,
        };
        let bonus = if page.has_list || is_site_wide {
            0
        } else {
            scores::NO_LIST
        };
        let relevance = if self.goal.is_in(name) {
            scores::GOAL
        } else {
            0
        };
        Some(Lead {
            traits: vec![(format!("field {} {name}", control.key), scores::SAME_NAME)],
            ..page
                .lead(from, role, format!("search {scope} {called}"), act, cause)
                .scored(relevance, bonus)
        })
    }

    fn button_lead(
        &self,
        control: &Control,
        page: &Seen,
        sight: &Sight,
        has_pager: bool,
    ) -> Option<Lead> {
        let (role, cause) = button_role(control, page, sight, has_pager)?;
        let name = uncounted(&control.target.name);
        // A button may act by GET, so in an account one of unknown purpose is left alone.
        let navigates =
            control.opens || control.place.region == Region::Nav || is_viewing_label(&name);
        let is_unknown = (role == Role::Button && !navigates) || role == Role::Submit;
        if is_unknown && self.stance == Stance::LoggedIn {
            return None;
        }
        let group = format!("{} {}", page.kind, control.place.group);
        let (kind, identity) = match role {
            Role::Pager => (format!("next {}", page.kind), sight.step.to_string()),
            Role::Row | Role::Button => (group.clone(), control.target.name.clone()),
            Role::Choice => (group.clone(), name.clone()),
            Role::Reveal => (format!("reveal {name}"), String::new()),
            Role::MenuItem => (format!("menu {name}"), String::new()),
            Role::Tab | Role::View if page.is_record => {
                (button_kind(page, control), page.record.clone())
            }
            _ => (button_kind(page, control), String::new()),
        };
        let is_aside = role != Role::Row && is_chore(&name);
        let mut bonus =
            scores::region(control.place.region) + if is_aside { scores::CHORE } else { 0 };
        if role == Role::Filter {
            bonus += filter_bonus(&name);
        }
        let relevance = if role != Role::Row && self.goal.is_in(&name) {
            scores::GOAL
        } else {
            0
        };
        let mut traits = Vec::new();
        if matches!(
            role,
            Role::Tab | Role::View | Role::Filter | Role::Button | Role::MenuItem
        ) {
            traits = vec![
                (group, scores::SAME_GROUP),
                (format!("button {name}"), scores::SAME_NAME),
            ];
        }
        Some(Lead {
            identity: Some(format!("{kind} {identity}")),
            row: super::row_title(&control.place, &sight.survey),
            traits,
            ..page
                .lead(sight.step, role, kind, click(control), cause)
                .scored(relevance, bonus)
        })
    }
}

/// The leads among the items of a menu or a list of suggestions that `via` has just opened.
pub fn item_leads(via: &Lead, fresh: &[&Control], page: &Seen, from: usize) -> Vec<Lead> {
    let is_typing = via.is_search();
    let is_item = |control: &&&Control| {
        let name = &control.target.name;
        let picks = listed(
            "option menuitemradio menuitemcheckbox radio checkbox",
            &control.target.role,
        );
        let is_safe = is_harmless(control) && risky_control(name).is_none() && !control.submits;
        let in_place = control.floats || (!is_typing && control.place.list != Some(List::Main));
        let names_value =
            !name.is_empty() && !says(name, words::NO_CHOICE) && !says(name, words::APPLY);
        let is_button = matches!(control.sort, Sort::Button | Sort::Row) && !control.selected;
        is_button
            && is_safe
            && in_place
            && names_value
            && (picks || matches!(via.cause, Cause::Filter | Cause::Search))
    };
    let menu = format!("{} > {}", via.kind, via.describe());
    let lead = |control: &&Control| {
        if is_typing {
            let kind = format!("suggestion {}", via.kind);
            return page.lead(from, Role::Suggestion, kind, click(control), Cause::Unknown);
        }
        let name = &control.target.name;
        Lead {
            identity: Some(format!("{menu} {name}")),
            level: via.level + 1,
            ..page
                .lead(from, Role::Choice, menu.clone(), click(control), via.cause)
                .scored(
                    0,
                    (via.bonus + filter_bonus(name)).min(scores::COMMON_FILTER),
                )
        }
    };
    fresh
        .iter()
        .filter(is_item)
        .take(MOST_ITEMS)
        .map(lead)
        .collect()
}

/// The button that puts into effect a choice that did nothing by itself.
pub fn apply_lead(via: &Lead, page: &Seen, sight: &Sight) -> Option<Lead> {
    let controls = &sight.survey.controls;
    let chosen = controls
        .iter()
        .find(|control| via.target().is_some_and(|t| t.css == control.target.css));
    let form = chosen.and_then(|control| control.form.as_ref());
    let applies = |control: &&Control| {
        let name = &control.target.name;
        let named = [words::APPLY, words::FILTER, words::SEARCH]
            .iter()
            .any(|list| says(name, list));
        match (form, &control.form) {
            (Some(own), Some(other)) => {
                control.submits
                    && own.hints == other.hints
                    && own.action == other.action
                    && (named || risky_control(name).is_none())
            }
            (Some(own), None) if own.is_get() => {
                control.sort == Sort::Button && says(name, words::APPLY)
            }
            (None, None) => {
                control.sort == Sort::Button
                    && says(name, words::APPLY)
                    && via.cause == Cause::Filter
            }
            _ => false,
        }
    };
    let kind = format!("apply {}", via.kind);
    Some(page.lead(
        sight.step,
        Role::Apply,
        kind,
        click(controls.iter().find(applies)?),
        via.cause,
    ))
}

/// The double clicks on the first rows of a list, where a click only picked one of them.
pub fn double_click(via: &Lead, sight: &Sight) -> Option<Vec<Lead>> {
    let Act::Do(Action::Click { .. }) = &via.act else {
        return None;
    };
    let rows = sight.survey.controls.iter();
    let rows = rows.filter(|row| row.sort == Sort::Row && row.takes_double);
    let lead = |row: &Control| Lead {
        from: sight.step,
        act: Act::Do(Action::DoubleClick {
            target: row.target.clone(),
        }),
        row: super::row_title(&row.place, &sight.survey),
        kind: format!("twice {}", via.kind),
        identity: Some(format!("twice {}", row.target.name)),
        ..via.clone()
    };
    Some(rows.map(lead).collect::<Vec<_>>()).filter(|leads| !leads.is_empty())
}

pub fn button_kind(page: &Seen, button: &Control) -> String {
    format!("{} {}", page.kind, uncounted(&button.target.name))
}

/// Whether a select is seen to belong to the list on show. Another may act as soon as it changes.
fn narrows(select: &Control, sight: &Sight) -> bool {
    let text = format!(
        "{} {} {} {}",
        select.target.name, select.key, select.hints, select.around
    );
    let is_named = [words::FILTER, words::SEARCH]
        .iter()
        .any(|list| says(&text, list))
        || says(
            &format!("{} {}", select.target.name, select.key),
            words::ORDERING,
        );
    let stays = select.form.as_ref().is_some_and(|form| {
        let here = |action: &url::Url| action.path() == sight.url.path();
        form.is_get() && form.action.as_ref().is_none_or(here)
    });
    let mut cells = sight.survey.rows.iter().flatten();
    let is_in_rows = cells.any(|cell| {
        select
            .options
            .iter()
            .any(|o| o.label.eq_ignore_ascii_case(cell))
    });
    !listed(ACTION_KEYS, &select.key) && (is_named || stays || is_in_rows)
}

fn select_leads(control: &Control, page: &Seen, from: usize) -> Vec<Lead> {
    let text = format!(
        "{} {} {}",
        control.target.name, control.hints, control.around
    );
    let filters = says(&text, words::FILTER) || says(&text, words::SEARCH);
    let is_posted = control.form.as_ref().is_some_and(|form| !form.is_get());
    let is_elsewhere = !page.has_list
        || control.place.list == Some(List::Main)
        || control.place.region == Region::Footer;
    if is_elsewhere
        || (is_posted && !filters)
        || is_chore(&format!("{} {}", control.target.name, control.key))
    {
        return Vec::new();
    }
    let cause = if filters {
        Cause::Filter
    } else {
        Cause::Unknown
    };
    let action = control.form.as_ref().and_then(|form| form.action.as_ref());
    let scope = action.map_or(page.kind.as_str(), |action| action.path());
    let kind = format!("select {scope} {} {}", control.key, control.target.name);
    let bonus = filter_bonus(&format!("{} {}", control.key, control.target.name));
    let options = control
        .options
        .iter()
        .filter(|option| risky_control(&option.label).is_none());
    let leads = options.take(2).map(|option| {
        let action = Action::Choose {
            target: control.target.clone(),
            value: option.value.clone(),
            label: option.label.clone(),
        };
        Lead {
            identity: Some(format!("{kind} {}", option.value)),
            traits: vec![(format!("select {}", page.kind), scores::SAME_NAME)],
            ..page
                .lead(from, Role::Select, kind.clone(), Act::Do(action), cause)
                .scored(0, bonus)
        }
    });
    leads.collect()
}

fn button_role(
    control: &Control,
    page: &Seen,
    sight: &Sight,
    has_pager: bool,
) -> Option<(Role, Cause)> {
    let (name, form) = (&control.target.name, control.form.as_ref());
    let own = format!("{name} {}", control.hints);
    let is_short = name.split_whitespace().count() <= 4;
    let in_rows = control.place.list == Some(List::Main);
    if control.sort == Sort::Row && in_rows {
        let is_title = !is_short || risky_control(name).is_none();
        return is_title.then_some((Role::Row, Cause::Unknown));
    }
    if control.submits && form.is_some_and(|form| form.is_get() && form.filled) {
        return (form.is_some_and(|form| form.prose) || !page.is_narrowed)
            .then_some((Role::Submit, Cause::Other));
    }
    if risky_control(name).is_some() || control.selected || control.holds_links {
        return None;
    }
    let pages =
        means_next(name) || (name.is_empty() && says(&own, "next")) || (!has_pager && name == "2");
    if pages
        && page.has_list
        && !in_rows
        && form.is_none_or(|form| form.is_get() || form.texts == 0)
    {
        return Some((Role::Pager, Cause::Filter));
    }
    if control.submits || form.is_some_and(|form| form.method == "post") {
        return None;
    }
    let role = control.target.role.as_str();
    let first_word = name.split_whitespace().next().unwrap_or_default();
    let is_in_menu = control.place.region == Region::Nav
        && sight.arrival().in_app
        && is_short
        && name.contains(char::is_alphabetic)
        && !control.opens
        && !listed("checkbox radio combobox", role);
    if role == "tab" || (says(&control.around, "tabs tablist") && is_short && !name.is_empty()) {
        Some((Role::Tab, Cause::Load))
    } else if is_short && says(first_word, words::VIEW) && (in_rows || page.is_record) {
        Some((if in_rows { Role::Row } else { Role::View }, Cause::Unknown))
    } else if in_rows {
        None
    } else if is_short && says(&own, words::FILTER) && page.has_list {
        Some((Role::Filter, Cause::Filter))
    } else if is_short && says(&own, words::SEARCH) && form.is_none() {
        Some((Role::Reveal, Cause::Other))
    } else if is_in_menu && (!page.has_list || role != "button") {
        Some((Role::MenuItem, Cause::Click))
    } else if !page.has_list
        || page.is_record
        || name.is_empty()
        || control.place.region == Region::Footer
    {
        None
    } else if is_short && first_word != name && listed("all any", &first_word.to_lowercase()) {
        // "All tags" is a filter that is not yet set.
        Some((Role::Filter, Cause::Filter))
    } else if says(&control.around, words::FILTER) {
        Some((
            if control.opens {
                Role::Filter
            } else {
                Role::Choice
            },
            Cause::Filter,
        ))
    } else if role == "combobox" || (says(name, words::COMMON_FILTERS) && first_word == name) {
        Some((Role::Filter, Cause::Other))
    } else {
        (sight.arrival().in_app && is_short && role != "checkbox")
            .then_some((Role::Button, Cause::Other))
    }
}

/// Whether a form's button says "Search", "Go" or nothing, as "Save this search" does not.
fn only_searches(form: &Form) -> bool {
    let says_so = [words::SEARCH, words::APPLY, words::FILTER].map(|list| says(&form.button, list));
    let length = crate::text::words::words(&form.button).len();
    length == 0 || (length == 1 && says_so.contains(&true))
}

/// Nothing in a form is touched if the form asks for something personal, or its address acts.
fn is_harmless(control: &Control) -> bool {
    control.form.as_ref().is_none_or(|form| {
        let acts = form
            .action
            .as_ref()
            .is_some_and(|url| risky_link(url, "").is_some());
        !form.personal && !acts
    })
}

fn click(control: &Control) -> Act {
    let target = control.target.clone();
    Act::Do(Action::Click { target })
}

/// "Open (12)" and "Open (3)" are one tab.
fn uncounted(name: &str) -> String {
    name.replace(|c: char| c.is_ascii_digit(), "")
}

const MOST_ITEMS: usize = 12;
