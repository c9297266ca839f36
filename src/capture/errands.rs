//! Where a site seems to have forms that write, and which of them are worth a visit. Pure.

use std::cmp::Reverse;

use indexmap::IndexMap;
use url::Url;

use super::frontier::{Goal, Sight};
use super::survey::{Control, Link, List, Region, Sort};
use crate::policy::{ACTION_KEYS, Gesture, LISTS, VIEWS, risky_link};
use crate::target::Target;
use crate::words::{listed, mentions, words};

/// A page to load, and a button on it that may show a form.
#[derive(Debug, Clone, PartialEq)]
pub struct Errand {
    /// The step whose page offered it.
    pub from: usize,
    pub url: Url,
    pub label: String,
    pub opener: Option<Target>,
    score: i32,
}

pub struct Errands {
    goal: Goal,
    /// The goal from its first writing verb on, as "add reminders" is.
    aim: Goal,
    most: usize,
    /// The best of each kind.
    by_kind: IndexMap<String, Errand>,
}

impl Errands {
    pub fn new(goal: Option<&str>, max_pages: usize) -> Self {
        let said = words(goal.unwrap_or_default());
        let verb = said.iter().position(|word| listed(GOAL_VERBS, word));
        Self {
            goal: Goal::new(goal.unwrap_or_default()),
            aim: Goal::new(&said[verb.unwrap_or(said.len())..].join(" ")),
            most: max_pages / if verb.is_some() { 7 } else { 12 },
            by_kind: IndexMap::new(),
        }
    }

    /// How many page loads to keep for them.
    pub fn len(&self) -> usize {
        self.by_kind.len().min(self.most)
    }

    /// Those to run, best first, and those that the budget leaves out.
    pub fn plan(&self) -> (Vec<Errand>, Vec<Errand>) {
        let mut all: Vec<Errand> = self.by_kind.values().cloned().collect();
        all.sort_by_key(|errand| Reverse(errand.score));
        let left = all.split_off(self.len());
        (all, left)
    }

    pub fn note(&mut self, sight: &Sight, entry: &Url) {
        if !sight.answered || sight.is_error || sight.posted || sight.url.origin() != entry.origin()
        {
            return;
        }
        let errand = |url: &Url, label: &str, opener, score| Errand {
            from: sight.step,
            url: url.clone(),
            label: label.to_owned(),
            opener,
            score,
        };
        for link in &sight.survey.links {
            if let Some(url) = form_page(link).filter(|url| url.origin() == entry.origin()) {
                let score = LINK + if link.hidden { HIDDEN } else { 0 };
                self.offer(kind_of(&url), errand(&url, &link.label, None, score));
            }
        }
        for control in &sight.survey.controls {
            let name = &control.target.name;
            if let Some(score) = sends_a_form(control) {
                self.offer(kind_of(&sight.url), errand(&sight.url, name, None, score));
            } else if opens_a_form(control) {
                let opener = Some(control.target.clone());
                self.offer(
                    format!("button {name}"),
                    errand(&sight.url, name, opener, OPENER),
                );
            } else if opens_actions(control) {
                // A list and its records have different menus in the same place.
                let names = names(&sight.url);
                let kind = format!(
                    "menu {:?} {} {}",
                    names.first(),
                    names.len(),
                    control.place.group
                );
                let opener = Some(control.target.clone());
                self.offer(kind, errand(&sight.url, name, opener, MENU));
            }
        }
    }

    fn offer(&mut self, kind: String, mut errand: Errand) {
        let text = format!(
            "{} {}",
            errand.label,
            &errand.url[url::Position::BeforePath..]
        );
        if mentions(&text, CHORES) && !self.goal.is_chore {
            return;
        }
        // The end of an address says more of a form than the project that it is in.
        let segments = errand
            .url
            .path()
            .rsplit('/')
            .filter(|part| !part.is_empty());
        let end = segments.take(2).collect::<Vec<_>>().join(" ");
        let matches = [
            (self.goal.is_in(&text), GOAL),
            (self.aim.is_in(&format!("{} {end}", errand.label)), AIM),
        ];
        errand.score += matches
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, points)| points)
            .sum::<i32>();
        if self
            .by_kind
            .get(&kind)
            .is_none_or(|known| known.score < errand.score)
        {
            self.by_kind.insert(kind, errand);
        }
    }
}

/// Where a link leads, if that is a form and not the act itself.
fn form_page(link: &Link) -> Option<Url> {
    let url = Url::parse(&link.url).ok()?;
    let said = words(&link.label);
    let is_title = link.place.list.is_some() && said.len() > 2;
    let is_labelled =
        !is_title && said.len() <= 5 && said.first().is_some_and(|word| listed(OPENING, word));
    let names = names(&url);
    let is_named = names
        .last()
        .is_some_and(|name| listed("new create add edit compose", name));
    // `/add/7` and `/add?id=7` put a record on some list, with no form between.
    let has_id = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let adds_record = names
        .iter()
        .position(|name| name == "add")
        .is_some_and(|at| {
            at + 1 < names.len() || url.query_pairs().any(|(_, value)| has_id(&value))
        });
    let acts = link.acts
        || adds_record
        || risky_link(&url, "").is_some()
        || acts_at_once(&link.label, Some(&url));
    ((is_labelled || is_named) && !acts && !link.download).then_some(url)
}

/// The points for a button that sends fields which are already on show.
fn sends_a_form(control: &Control) -> Option<i32> {
    let said = words(&control.target.name);
    let says_so = said
        .first()
        .is_some_and(|word| listed("save submit send post comment reply", word));
    match &control.form {
        _ if control.sort != Sort::Button => None,
        Some(form) if form.is_get() || (form.texts == 0 && !form.prose) => None,
        Some(_) if mentions(&control.target.name, "search find filter go") => None,
        Some(form)
            if form
                .action
                .iter()
                .flat_map(|url| names(url).pop())
                .any(|name| listed(VIEWS, &name)) =>
        {
            None
        }
        // Its markup already makes a tool, so trying it only shows what scripts add.
        Some(form) if form.method == "post" => control.submits.then_some(PLAIN_FORM),
        Some(_) => (control.submits || says_so).then_some(SCRIPTED_FORM),
        None => says_so.then_some(SCRIPTED_FORM),
    }
}

pub fn opens_a_form(control: &Control) -> bool {
    let (name, said) = (&control.target.name, words(&control.target.name));
    let adds_its_row = control.place.list == Some(List::Main) && mentions(name, "add");
    control.sort == Sort::Button
        && control.form.is_none()
        && control.target.role != "tab"
        && !mentions(&control.hints, "toolbar")
        && !control.holds_links
        && said.len() <= 4
        && said.first().is_some_and(|word| listed(OPENING, word))
        && !adds_its_row
        && !mentions(name, "filter filters")
        && !acts_at_once(name, None)
}

/// A menu of things to do with the record on show, as "⋯" or the arrow beside a button is.
fn opens_actions(control: &Control) -> bool {
    let name = &control.target.name;
    let is_bland = !name.contains(char::is_alphabetic) || mentions(name, MENU_NAMES);
    let in_page = matches!(control.place.region, Region::Main | Region::Bar)
        && control.place.list != Some(List::Main);
    control.sort == Sort::Button && control.opens && !control.holds_links && is_bland && in_page
}

fn acts_at_once(label: &str, destination: Option<&Url>) -> bool {
    mentions(label, LISTS)
        || mentions(destination.map_or("", Url::path), LISTS)
        || words(label).get(1).is_some_and(|word| word == "to")
        || Gesture { label, destination }.kind().is_some()
}

/// The parts of an address's path and route, then what its query says to do.
fn names(url: &Url) -> Vec<String> {
    let parts = url
        .path()
        .split('/')
        .chain(url.fragment().unwrap_or_default().split('/'));
    let mut names: Vec<String> = parts
        .filter(|part| !part.is_empty())
        .map(str::to_lowercase)
        .collect();
    let actions = url.query_pairs().into_owned();
    names.extend(actions.filter_map(|(key, value)| listed(ACTION_KEYS, &key).then_some(value)));
    names
}

/// Equal for the addresses of one form, whichever record it is for.
fn kind_of(url: &Url) -> String {
    let mut names = names(url);
    let is_edit = names.last().is_some_and(|last| last == "edit");
    let record = names.len().checked_sub(2).filter(|_| is_edit);
    for (at, name) in names.iter_mut().enumerate() {
        if Some(at) == record || name.contains(|c: char| c.is_ascii_digit()) {
            name.clear();
        }
    }
    names.join("/")
}

const LINK: i32 = 20;
const SCRIPTED_FORM: i32 = 20;
const OPENER: i32 = 16;
const MENU: i32 = 8;
const PLAIN_FORM: i32 = 4;
const HIDDEN: i32 = -8;
const GOAL: i32 = 10;
const AIM: i32 = 20;

const GOAL_VERBS: &str = "add create edit write file post submit update report comment send change";
const OPENING: &str = "new create add edit compose write report neu neue neuer bearbeiten nouveau \
    nouvelle modifier nuevo nueva editar";
/// A button with only an icon goes by the icon's name.
const MENU_NAMES: &str = "more actions options arrow dropdown caret chevron ellipsis dots kebab";
const CHORES: &str = "login signin signup register password account profile settings preferences";
