//! The verdict on each link of one page.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use ego_tree::NodeId;
use url::Url;

use super::facts::Link;
use super::{Doubt, Evidence, Verdict};
use crate::policy::reading::{is_paging_key, is_reading_key, is_viewing_address, is_viewing_label};
use crate::policy::{ACTION_KEYS, ids, signs};
use crate::text::words::listed;

pub const REPEATS: &str = "its link repeats down the rows, as an action does";

pub fn judge(links: &[Link], page: &Url) -> Vec<Verdict> {
    let view = View::of(links, page);
    let mut verdicts: Vec<Verdict> = (0..links.len()).map(|at| view.verdict(at)).collect();
    if verdicts.contains(&Verdict::Acts(REPEATS)) {
        let plain = verdicts.iter_mut();
        let plain = plain.filter(|verdict| **verdict == Verdict::Unknown(Doubt::Plain));
        plain.for_each(|verdict| *verdict = Verdict::Unknown(Doubt::AmongActions));
    }
    verdicts
}

/// The links of a page, and which of them go together.
struct View<'a> {
    links: &'a [Link],
    page: &'a Url,
    /// The id of the record on show.
    own_id: Option<String>,
    captions: Vec<String>,
    patterns: Vec<String>,
    by_caption: HashMap<(u64, String), Set>,
    by_pattern: HashMap<(u64, String), Set>,
    by_column: HashMap<u64, Set>,
    by_group: HashMap<NodeId, Set>,
    /// For each key of the page's own query, the values that links offer.
    choices: HashMap<String, HashSet<String>>,
}

/// What some links have between them.
#[derive(Default)]
struct Set {
    urls: HashSet<String>,
    captions: HashSet<String>,
    parents: HashSet<NodeId>,
    leads_here: bool,
    /// This page's address is one of them, or adds to its query.
    leads_within: bool,
    has_current: bool,
    has_other_than_viewing: bool,
}

impl<'a> View<'a> {
    fn of(links: &'a [Link], page: &'a Url) -> Self {
        let captions: Vec<String> = (0..links.len()).map(|at| caption(links, at)).collect();
        let patterns: Vec<String> = links.iter().map(|link| ids::pattern(&link.url)).collect();
        let all = (links, &captions[..], page);
        let mut choices: HashMap<String, HashSet<String>> = HashMap::new();
        for link in links.iter().filter(|link| link.url.path() == page.path()) {
            for (key, value) in link.url.query_pairs().into_owned() {
                choices.entry(key).or_default().insert(value);
            }
        }
        Self {
            links,
            page,
            own_id: ids::ids(page).pop(),
            by_caption: sets(all, |at| (links[at].column, captions[at].clone())),
            by_pattern: sets(all, |at| (links[at].column, patterns[at].clone())),
            by_column: sets(all, |at| links[at].column),
            by_group: sets(all, |at| links[at].group),
            captions,
            patterns,
            choices,
        }
    }

    fn verdict(&self, at: usize) -> Verdict {
        let link = &self.links[at];
        let is_title = self.is_title(at);
        // The title of a record may well begin with a verb.
        let says_so = signs::label_acts(&link.name, false)
            && !(is_title
                && (link.opens_row || link.is_heading || link.text.split_whitespace().count() > 2));
        if link.is_marked_as_action {
            return Verdict::Acts("its link asks for confirmation, or for another method");
        } else if says_so {
            return Verdict::Acts(signs::LABEL_ACTS);
        } else if self.repeats(at) {
            return self.verdict_on_repeated(at);
        }
        let is_about = self.is_about_the_record(link);
        let has_words = !link.text.is_empty();
        let is_plain = has_words && !link.is_button && !is_about;
        // A site may remember another way of showing the same record.
        let sets_the_view =
            self.own_id.is_some() && link.url.path() == self.page.path() && !has_words;
        let evidence = [
            (Evidence::ViewingWord, is_viewing(link) && !sets_the_view),
            (Evidence::Tab, has_words && self.is_tab(link)),
            (Evidence::Pager, link.is_pager || self.is_page_number(link)),
            (Evidence::Title, is_title && !is_about),
            (
                Evidence::Place,
                self.leads_up(link) || (is_plain && self.is_choice(link)),
            ),
            (Evidence::Menu, link.is_in_menu && has_words && !is_about),
            (Evidence::Prose, link.is_in_prose && is_plain),
        ];
        match evidence.into_iter().find(|(_, holds)| *holds) {
            Some((evidence, _)) => Verdict::Navigates(evidence),
            None if signs::is_guarded(&link.url) => Verdict::Acts(signs::GUARDED),
            None if is_about => Verdict::Unknown(Doubt::AboutTheRecord),
            None if is_plain => Verdict::Unknown(Doubt::Plain),
            None => Verdict::Unknown(Doubt::Control),
        }
    }

    /// A "Show" that is "Hide" in other rows is a switch.
    fn verdict_on_repeated(&self, at: usize) -> Verdict {
        let link = &self.links[at];
        if link.is_pager || self.is_page_number(link) {
            Verdict::Navigates(Evidence::Pager)
        } else if is_viewing_address(&link.url) || !self.peers(at).has_other_than_viewing {
            Verdict::Navigates(Evidence::ViewingWord)
        } else if self.has_a_peer_on_show(at) {
            Verdict::Navigates(Evidence::Tab)
        } else if self.has_no_room_for_a_verb(link)
            || self.is_base_of_its_row(at)
            || self.is_a_shared_name(link)
        {
            Verdict::Navigates(Evidence::Title)
        } else {
            Verdict::Acts(REPEATS)
        }
    }

    /// Whether it names a thing by a word, and this page is where the same link for another thing
    /// has led, as in a menu with "select" beside each table. An action leads back, or is gone.
    fn has_a_peer_on_show(&self, at: usize) -> bool {
        let link = &self.links[at];
        let same = &self.by_caption[&(link.column, self.captions[at].clone())];
        !link.text.is_empty() && ids::ids(&link.url).is_empty() && same.leads_within
    }

    /// Whether it ends in its own label, in a column that has one link to a row and many labels.
    /// Records of different owners may have one name, and an action has one label or two.
    fn is_a_shared_name(&self, link: &Link) -> bool {
        let column = &self.by_column[&link.column];
        ids::segments(&link.url).last() == Some(&link.text)
            && !link.is_button
            && column.captions.len() >= FEWEST_NAMES
            && column.urls.len() <= column.parents.len()
            && link.fills_cell
    }

    /// Whether its address is one name, one id or a date below a part of this page's own.
    fn has_no_room_for_a_verb(&self, link: &Link) -> bool {
        let own: Vec<&str> = ids::segments(&link.url).collect();
        let here: Vec<&str> = ids::segments(self.page).collect();
        // A year and a month, under a label that each year has.
        let numbers = own
            .iter()
            .rev()
            .take_while(|part| part.parse::<u32>().is_ok());
        let named = &own[..own.len() - numbers.count()];
        if own.len() > named.len() + 1 && link.url.query().is_none() && !link.text.is_empty() {
            return here.starts_with(named);
        }
        own.split_last().is_some_and(|(last, above)| {
            let is_id = ids::is_id(last) && last.chars().all(|c| c.is_ascii_hexdigit() || c == '-');
            // Icons that look alike here may each be another verb.
            let is_name = !link.text.is_empty()
                && !last.contains(|c: char| c.is_numeric() || c == '.')
                && !self.is_about_the_record(link);
            let is_one_word = is_id || is_name;
            link.url.query().is_none() && here.starts_with(above) && is_one_word
        })
    }

    /// Whether it ends in an id, and a link beside it goes on from there, as a record's actions do.
    fn is_base_of_its_row(&self, at: usize) -> bool {
        let url = &self.links[at].url;
        let below = format!("{}/", url.path().trim_end_matches('/'));
        let goes_on = |other: &Link| {
            other.url.path().len() > below.len() && other.url.path().starts_with(&below)
        };
        url.query().is_none()
            && ids::segments(url).last().is_some_and(ids::is_id)
            && near(self.links, at).iter().any(goes_on)
    }

    /// Whether its caption stands for what it does, and not for where it goes.
    fn repeats(&self, at: usize) -> bool {
        let same = &self.by_caption[&(self.links[at].column, self.captions[at].clone())];
        let (addresses, captions) = (self.peers(at).urls.len(), self.peers(at).captions.len());
        // Two rows may share a title, and one row of many may have the other side of a switch.
        match addresses {
            0..=3 => same.urls.len() > 1,
            _ => captions * 2 <= addresses,
        }
    }

    fn is_title(&self, at: usize) -> bool {
        let link = &self.links[at];
        let column = &self.by_column[&link.column];
        let has_peers = self.peers(at).urls.len() > 1;
        let is_listed = column.parents.len() >= 3 && column.urls.len() >= 3;
        // An action would need each row's id, so what several rows link to alike is none.
        let same = &self.by_caption[&(link.column, self.captions[at].clone())];
        let is_shared = same.urls.len() == 1 && same.parents.len() >= 3;
        let is_in_row = link.opens_row || link.is_heading || is_shared;
        let is_named = !self.captions[at].is_empty() && self.captions[at] != NUMBER;
        is_named
            && (has_peers || (!link.is_button && !link.text.is_empty() && (is_listed || is_in_row)))
    }

    fn is_tab(&self, link: &Link) -> bool {
        let set = &self.by_group[&link.group];
        let is_row_of_links = set.urls.len() <= MOST_TABS;
        let has_the_page = set.leads_here || (set.has_current && !link.is_button);
        link.is_tab || (is_row_of_links && has_the_page && self.is_beside_the_page(link))
    }

    /// A group may be all of a page's content, whose one other link is its own title.
    fn is_beside_the_page(&self, link: &Link) -> bool {
        let is_here = |other: &&Link| other.is_current || other.url == *self.page;
        let peers = self.links.iter().filter(|other| other.group == link.group);
        let mut peers = peers.take(MOST_TABS * 2).filter(is_here);
        peers.any(|here| !here.is_heading && here.is_button == link.is_button)
    }

    /// A number below this page with a paging key, or any label on a link that changes only that.
    fn is_page_number(&self, link: &Link) -> bool {
        let number = link.text.parse::<u16>().is_ok();
        let stays = link
            .url
            .path()
            .starts_with(self.page.path().trim_end_matches('/'));
        let turns = |(key, value): &(Cow<'_, str>, Cow<'_, str>)| {
            is_paging_key(key) && value.parse::<u16>().is_ok()
        };
        let only_turns = self.changed_keys(link).is_some_and(|keys| keys == ["page"]);
        (number && stays || only_turns) && link.url.query_pairs().any(|pair| turns(&pair))
    }

    fn leads_up(&self, link: &Link) -> bool {
        let own: Vec<&str> = ids::segments(&link.url).collect();
        let here: Vec<&str> = ids::segments(self.page).collect();
        link.url == *self.page || (link.url.query().is_none() && here.starts_with(&own))
    }

    /// The keys to which it gives other values, if it stays on this page's path.
    fn changed_keys(&self, link: &Link) -> Option<Vec<String>> {
        let here: Vec<_> = self.page.query_pairs().collect();
        let pairs = link.url.query_pairs();
        let changed = pairs.filter(|pair| !pair.1.is_empty() && !here.contains(pair));
        (link.url.path() == self.page.path()).then(|| changed.map(|(key, _)| key.into()).collect())
    }

    /// Whether it sets only keys of the page's query for which there is a choice.
    fn is_choice(&self, link: &Link) -> bool {
        let is_offered = |key: &String| {
            self.choices.get(key).is_some_and(|all| all.len() > 1)
                || self.page.query_pairs().any(|(own, _)| own == *key)
                || sets_a_view(key)
        };
        let is_choice = |key: &String| is_offered(key) && !listed(ACTION_KEYS, key);
        self.changed_keys(link)
            .is_some_and(|keys| keys.iter().all(is_choice))
    }

    /// Whether the last id in its address is that of the record on show. Where a query names the
    /// record, another key of it may name what to do.
    fn is_about_the_record(&self, link: &Link) -> bool {
        let last = ids::ids(&link.url).pop();
        let narrows = match ids::segments(self.page).any(ids::is_id) {
            true => self.is_choice(link),
            false => self
                .changed_keys(link)
                .is_some_and(|keys| keys.iter().all(|key| sets_a_view(key))),
        };
        last.is_some() && last == self.own_id && !narrows
    }

    /// The links of its column whose addresses differ from its own only in their ids.
    fn peers(&self, at: usize) -> &Set {
        &self.by_pattern[&(self.links[at].column, self.patterns[at].clone())]
    }
}

fn sets<K: Hash + Eq>(
    (links, captions, page): (&[Link], &[String], &Url),
    key: impl Fn(usize) -> K,
) -> HashMap<K, Set> {
    let mut sets: HashMap<K, Set> = HashMap::new();
    for (at, link) in links.iter().enumerate() {
        let set = sets.entry(key(at)).or_default();
        set.urls.insert(link.url.to_string());
        set.captions.insert(captions[at].clone());
        set.parents.insert(link.parent);
        set.leads_here |= link.url == *page;
        set.leads_within |= is_within(page, &link.url);
        set.has_current |= link.is_current;
        set.has_other_than_viewing |= !is_viewing(link) && !is_viewing_label(&captions[at]);
    }
    sets
}

fn is_within(page: &Url, wider: &Url) -> bool {
    let has = |pair| page.query_pairs().any(|own| own == pair);
    page.path() == wider.path() && wider.query().is_some() && wider.query_pairs().all(has)
}

/// What a link shows, apart from its row's title: "Archive" for "Archive Kiln repair".
fn caption(links: &[Link], at: usize) -> String {
    let link = &links[at];
    if link.text.is_empty() {
        return link.icon.clone();
    }
    // A number that is not in the address is a count, as beside a vote.
    if link.text.chars().all(|c| c.is_ascii_digit()) && !link.url.as_str().contains(&link.text) {
        return NUMBER.to_owned();
    }
    let own_ids = ids::ids(&link.url);
    let is_title = |other: &&Link| {
        other.text.len() >= 3
            && other.text != link.text
            && other.url != link.url
            && link.text.contains(&other.text)
            && ids::ids(&other.url).last() == own_ids.last()
    };
    match near(links, at).iter().find(is_title) {
        Some(title) => link.text.replace(&title.text, ""),
        None => link.text.clone(),
    }
}

/// The links that may be in the same row.
fn near(links: &[Link], at: usize) -> &[Link] {
    &links[at.saturating_sub(ROW_LINKS)..links.len().min(at + ROW_LINKS)]
}

fn sets_a_view(key: &str) -> bool {
    is_reading_key(key) || listed("order ordering dir direction", key)
}

fn is_viewing(link: &Link) -> bool {
    is_viewing_label(&link.name) || is_viewing_address(&link.url)
}

const NUMBER: &str = "#";
const MOST_TABS: usize = 30;
const ROW_LINKS: usize = 8;
const FEWEST_NAMES: usize = 8;
