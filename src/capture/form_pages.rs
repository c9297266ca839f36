//! Where a site seems to have forms that write, and which of them are worth a visit. Pure.

use std::cmp::Reverse;

use indexmap::IndexMap;
use url::Url;

use super::frontier::Sight;
use crate::model::goal::Goal;
use crate::model::lexicon::is_chore;
use crate::policy::{ACTION_KEYS, Gesture, LISTS, VIEWS, risky_link};
use crate::recording::survey::{Control, Link, List, Region, Sort};
use crate::spec::target::Target;
use crate::text::words::{listed, mentions, words};

/// A page to load, and a button on it that may show a form.
#[derive(Debug, Clone, PartialEq)]
pub struct FormPage {
    /// The step whose page offered it.
    pub from: usize,
    pub url: Url,
    pub label: String,
    pub opener: Option<Target>,
    /// A CSS selector for a form that a closed section hides.
    pub folded: Option<String>,
    /// For an edit that the goal asks for, how many links of its kind its page had.
    peers: usize,
    score: i32,
}

pub struct FormPages {
    goal: Goal,
    /// The goal from its first writing verb on, as "add reminders" is.
    aim: Goal,
    most: usize,
    /// The best of each kind.
    by_kind: IndexMap<String, FormPage>,
}

impl FormPages {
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
        self.ranked().len().min(self.most)
    }

    /// Those to run, best first, and those that the budget leaves out.
    pub fn plan(&self) -> (Vec<FormPage>, Vec<FormPage>) {
        let mut all = self.ranked();
        let left = all.split_off(self.len());
        (all, left)
    }

    pub fn note(&mut self, sight: &Sight, entry: &Url) {
        if !sight.arrival().answered
            || sight.arrival().is_error
            || sight.arrival().posted
            || sight.url.origin() != entry.origin()
        {
            return;
        }
        let page = |url: &Url, label: &str, opener, score| FormPage {
            from: sight.step,
            url: url.clone(),
            label: label.to_owned(),
            opener,
            folded: None,
            peers: 0,
            score,
        };
        let links = sight.survey.links.iter().filter_map(|link| {
            let url = form_page(link, &sight.survey.links)?;
            let score = LINK + if link.hidden { HIDDEN } else { 0 };
            (url.origin() == entry.origin()).then(|| page(&url, &link.label, None, score))
        });
        self.offer_links(&sight.url, links.collect());
        for form in &sight.survey.folded {
            let form_page = FormPage {
                folded: Some(form.css.clone()),
                ..page(&sight.url, &form.label, None, FOLDED)
            };
            self.offer(format!("form {} {}", form.label, form.fields), form_page);
        }
        for control in &sight.survey.controls {
            let name = &control.target.name;
            if let Some(score) = sends_a_form(control) {
                self.offer(kind_of(&sight.url), page(&sight.url, name, None, score));
            } else if opens_a_form(control)
                && !sight
                    .survey
                    .folded
                    .iter()
                    .any(|form| form.label.ends_with(name))
            {
                let opener = Some(control.target.clone());
                self.offer(
                    format!("button {name}"),
                    page(&sight.url, name, opener, OPENER),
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
                self.offer(kind, page(&sight.url, name, opener, MENU));
            }
        }
    }

    /// Records of different lists may have different forms at one kind of address, so an edit that
    /// the goal asks for is kept once for each page that links to it.
    fn offer_links(&mut self, from: &Url, links: Vec<FormPage>) {
        let kinds: Vec<String> = links.iter().map(|link| kind_of(&link.url)).collect();
        for (mut form_page, kind) in links.into_iter().zip(&kinds) {
            let is_edit = kind.split('/').any(|name| name == "edit");
            if is_edit && self.aim.is_in(&kind.replace("edit", "")) {
                form_page.peers = kinds.iter().filter(|other| *other == kind).count();
                self.offer(format!("{kind} {}", from.path()), form_page);
            } else {
                self.offer(kind.clone(), form_page);
            }
        }
    }

    /// The best first. Of the edits of one kind, only those from the longest lists are kept.
    fn ranked(&self) -> Vec<FormPage> {
        let mut all: Vec<FormPage> = self.by_kind.values().cloned().collect();
        all.sort_by_key(|form_page| Reverse(form_page.peers));
        let mut ranked: Vec<FormPage> = Vec::new();
        for mut form_page in all {
            let is_peer = |other: &&FormPage| {
                other.peers > 0 && kind_of(&other.url) == kind_of(&form_page.url)
            };
            let peers: Vec<&FormPage> = ranked
                .iter()
                .filter(|_| form_page.peers > 0)
                .filter(is_peer)
                .collect();
            if peers.len() < MOST_OF_A_KIND && peers.iter().all(|other| other.url != form_page.url)
            {
                form_page.score += ANOTHER * peers.len() as i32;
                ranked.push(form_page);
            }
        }
        ranked.sort_by_key(|form_page| Reverse(form_page.score));
        ranked
    }

    fn offer(&mut self, kind: String, mut form_page: FormPage) {
        let text = format!(
            "{} {}",
            form_page.label,
            &form_page.url[url::Position::BeforePath..]
        );
        if is_chore(&text) && !self.goal.is_chore {
            return;
        }
        // The end of an address says more of a form than the project that it is in.
        let segments = form_page
            .url
            .path()
            .rsplit('/')
            .filter(|part| !part.is_empty() && part.parse::<u64>().is_err());
        let end = segments.take(2).collect::<Vec<_>>().join(" ");
        let matches = [
            (self.goal.is_in(&text), GOAL),
            (self.aim.is_in(&format!("{} {end}", form_page.label)), AIM),
        ];
        form_page.score += matches
            .iter()
            .filter(|(applies, _)| *applies)
            .map(|(_, points)| points)
            .sum::<i32>();
        if self
            .by_kind
            .get(&kind)
            .is_none_or(|known| known.score < form_page.score)
        {
            self.by_kind.insert(kind, form_page);
        }
    }
}

/// Where a link leads, if there is evidence that this is a form and not the act itself.
///
/// An address that ends in `new` or `edit` is such evidence, and so is the label "Edit". "New" or
/// "Add" as a label alone is enough only where no record is named that it could act on.
fn form_page(link: &Link, all: &[Link]) -> Option<Url> {
    let url = Url::parse(&link.url).ok()?;
    let (said, names) = (words(&link.label), names(&url));
    let is_title = link.place.list.is_some() && said.len() > 2;
    let begins =
        |list| !is_title && said.len() <= 5 && said.first().is_some_and(|w| listed(list, w));
    let has_id = |text: &str| text.contains(|c: char| c.is_ascii_digit());
    let is_way_back = |value: &str| value.starts_with('/') || value.starts_with("http");
    let values = url
        .query_pairs()
        .filter(|(key, value)| !listed(ACTION_KEYS, key) && !is_way_back(value));
    let values: Vec<String> = values.map(|(_, value)| value.into_owned()).collect();
    let last_word = names.iter().rposition(|name| !has_id(name));
    let is_named = match last_word.map(|at| (names[at].as_str(), at + 1 == names.len())) {
        Some(("edit", _) | ("create" | "compose", true)) => true,
        Some(("new", true)) => begins(OPENING) || (said.len() <= 3 && !is_one_of_many(link, all)),
        // `/add/7` and `/add?id=7` put a record on some list, with no form between.
        Some(("add", true)) => !values.iter().any(|value| has_id(value)),
        _ => false,
    };
    let ends_in_record = names.last().is_some_and(|last| has_id(last)) || !values.is_empty();
    let is_labelled = begins(EDITING)
        || (begins(OPENING) && link.place.list != Some(List::Main) && !ends_in_record);
    // An address that has a value besides the record's id already holds the change.
    let acts = link.acts
        || values.len() > 1 + usize::from(is_named && begins(OPENING))
        || risky_link(&url, "").is_some()
        || acts_at_once(&link.label, Some(&url));
    ((is_labelled || is_named) && !acts && !link.download).then_some(url)
}

/// Whether the links beside this one differ from it only in their last word, as the orders of a
/// list do: there, `new` is "newest first".
fn is_one_of_many(link: &Link, all: &[Link]) -> bool {
    let parent = |link: &Link| {
        let path = link
            .url
            .split('?')
            .next()
            .unwrap_or_default()
            .trim_end_matches('/');
        let (parent, last) = path.rsplit_once('/')?;
        (!last.contains(|c: char| c.is_ascii_digit())).then(|| parent.to_owned())
    };
    let beside = all
        .iter()
        .filter(|other| other.place.group == link.place.group && other.url != link.url);
    beside.map(parent).any(|other| other == parent(link))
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
const FOLDED: i32 = 16;
const OPENER: i32 = 16;
const MENU: i32 = 8;
const PLAIN_FORM: i32 = 4;
const HIDDEN: i32 = -8;
const ANOTHER: i32 = -8;
const MOST_OF_A_KIND: usize = 3;
const GOAL: i32 = 10;
const AIM: i32 = 20;

const GOAL_VERBS: &str = "add create edit write file post submit update report comment send change";
const OPENING: &str = "new create add edit compose write report neu neue neuer bearbeiten nouveau \
    nouvelle modifier nuevo nueva editar";
const EDITING: &str = "edit bearbeiten modifier editar";
/// A button with only an icon goes by the icon's name.
const MENU_NAMES: &str = "more actions options arrow dropdown caret chevron ellipsis dots kebab";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_is_opened_as_a_form_only_on_evidence() {
        let link = |path: &str, label: &str| Link {
            url: format!("https://site.test{path}"),
            label: label.to_owned(),
            ..Link::default()
        };
        let beside = [link("/shelf/2/old", "Älteste"), link("/issues/7", "Kiln")];
        for (path, label, opens) in [
            ("/issues/new", "Uusi", true),
            ("/issues/7/edit", "", true),
            ("/edit/a1b2?next=/", "編集", true),
            ("/admin/book/5", "Edit metadata", true),
            ("/newticket", "New ticket", true),
            ("/shelf/2/new", "Neueste", false),
            ("/author/new", "Sort by date, newest first", false),
            ("/posts/7/spam?id=7", "Report", false),
            ("/contacts/copy/7", "Create copy", false),
            ("/list/add?id=7", "Merken", false),
            ("/edit?id=7&state=done", "Erledigt", false),
        ] {
            assert_eq!(
                form_page(&link(path, label), &beside).is_some(),
                opens,
                "{path}"
            );
        }
    }
}
