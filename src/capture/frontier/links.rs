//! What the links of a page are, and which of them are worth following.

use std::collections::HashSet;

use indexmap::IndexMap;
use url::Url;

use super::shape::Address;
use super::vocabulary::{self as words, means_next, says};
use super::{Act, Frontier, Lead, Role, Seen, Sight, scores};
use crate::browser::ASSET_ENDINGS;
use crate::capture::survey::{Link, List, Region};
use crate::policy::{Cause, risky_link};
use crate::recording::Action;
use crate::words::listed;

struct Offer<'a> {
    link: &'a Link,
    url: Url,
    address: Address,
    /// Set when it is one of a column of links to records.
    column: Option<Role>,
}

impl Frontier {
    pub(super) fn link_leads(&mut self, page: &Seen, sight: &Sight) -> Vec<Lead> {
        let popup = sight.popup.iter().map(|url| Link {
            url: url.to_string(),
            ..Link::default()
        });
        let popup: Vec<Link> = popup.collect();
        let links = sight.survey.links.iter().chain(&popup);
        let mut offers: Vec<Offer<'_>> = links.filter_map(|link| self.admit(link)).collect();
        self.find_columns(&mut offers);
        // Of the links to one address, the most telling is kept.
        offers.sort_by_key(|offer| {
            (
                offer.column != Some(Role::Record),
                offer.link.label.is_empty(),
            )
        });
        let has_next = offers.iter().any(|offer| is_next(offer, page));
        offers
            .iter()
            .filter_map(|offer| self.link_lead(offer, page, sight.step, has_next))
            .collect()
    }

    fn admit<'a>(&mut self, link: &'a Link) -> Option<Offer<'a>> {
        let url = Url::parse(&link.url).ok()?;
        let address = Address::of(&url);
        // The title of a record may well begin with a verb.
        let is_title = link.place.list.is_some() && link.label.split_whitespace().count() > 2;
        let reason = if url.origin() != self.entry.origin() {
            "links to other origins"
        } else if link.acts || risky_link(&url, if is_title { "" } else { &link.label }).is_some() {
            "links that might change something"
        } else if link.download || is_file(&address) {
            "links to files and feeds"
        } else {
            let column = None;
            return Some(Offer {
                link,
                url,
                address,
                column,
            });
        };
        self.leave_alone(reason, url.as_str());
        None
    }

    fn find_columns(&mut self, offers: &mut [Offer<'_>]) {
        let mut columns: IndexMap<_, Vec<usize>> = IndexMap::new();
        for (index, offer) in offers.iter().enumerate() {
            let (place, address) = (&offer.link.place, &offer.address);
            if place.list.is_some() {
                let keys: Vec<String> = address.query.keys().cloned().collect();
                let key = (
                    place.group.clone(),
                    address.segments.len(),
                    keys,
                    format!("{:?}", address.actions()),
                );
                columns.entry(key).or_default().push(index);
            }
        }
        let mut found = Vec::new();
        for members in columns.into_values() {
            let addresses: Vec<&Address> = members.iter().map(|i| &offers[*i].address).collect();
            if self
                .shapes
                .learn(&addresses, |segment| self.goal.is_in(segment))
            {
                let distinct: HashSet<&Url> = members.iter().map(|i| &offers[*i].url).collect();
                let is_main = offers[members[0]].link.place.list == Some(List::Main);
                found.push((if is_main { distinct.len() } else { 0 }, members));
            }
        }
        // Of the columns that differ in most rows, a row's own link has the shortest address.
        let most = found
            .iter()
            .map(|(distinct, _)| *distinct)
            .max()
            .unwrap_or(0);
        let length = |members: &[usize]| offers[members[0]].address.query.len();
        let full = found
            .iter()
            .filter(|(distinct, _)| *distinct > 0 && distinct * 4 >= most * 3);
        let own = full
            .min_by_key(|(_, members)| length(members))
            .map(|(_, members)| members[0]);
        for (_, members) in found {
            let role = if Some(members[0]) == own {
                Role::Record
            } else {
                Role::Related
            };
            members
                .into_iter()
                .for_each(|index| offers[index].column = Some(role));
        }
    }

    fn link_lead(
        &self,
        offer: &Offer<'_>,
        page: &Seen,
        from: usize,
        has_next: bool,
    ) -> Option<Lead> {
        let Offer {
            link, url, address, ..
        } = offer;
        let role = self.link_role(offer, page, has_next);
        let changes = address.changes(&page.address).join(" ");
        let shape = self.shapes.of(address);
        let mut identity = url.to_string();
        let mut bonus = scores::region(link.place.region);
        let kind = match role {
            Role::NextLink => format!("next {}", page.kind),
            Role::FilterLink if page.is_narrowed || changes.is_empty() => return None,
            Role::FilterLink => {
                identity = format!("filter {} {changes}", page.kind);
                bonus += super::filter_bonus(&changes);
                format!("filter {}", page.kind)
            }
            // In a menu, `?s=orders` and `?s=people` are different parts of the site.
            Role::Section if link.place.region == Region::Nav && address.query.len() == 1 => {
                format!("{shape} {:?}", address.query)
            }
            _ if shape.chars().all(|c| "/*?".contains(c)) => {
                format!("{shape} {}", link.place.group)
            }
            _ => shape,
        };
        let mut relevance = 0;
        if !role.stays() {
            let text = format!("{} {}", link.label, address.text());
            let is_chore = says(&text, words::CHORES)
                || says(&changes, words::CHORES)
                || is_sign_in(&link.label);
            if self.goal.is_in(&text) && role != Role::FormPage {
                relevance = if is_chore && !self.goal.is_chore {
                    0
                } else {
                    scores::GOAL
                };
            }
            if is_chore && relevance == 0 && role != Role::Record {
                bonus += scores::CHORE;
            }
            if !self.subtree.is_empty() && address.segments.starts_with(&self.subtree) {
                bonus += scores::SUBTREE;
            }
        } else if says(&changes, words::CHORES) {
            return None;
        }
        let action = Action::Open {
            url: url.clone(),
            label: link.label.clone(),
        };
        Some(Lead {
            identity: Some(identity),
            group: (!role.stays() && role != Role::Record).then(|| link.place.group.clone()),
            ..page
                .lead(from, role, kind, Act::Do(action), Cause::Load)
                .scored(relevance, bonus)
        })
    }

    fn link_role(&self, offer: &Offer<'_>, page: &Seen, has_next: bool) -> Role {
        let Offer { link, address, .. } = offer;
        let changes = address.changes(&page.address);
        let names_record = changes
            .iter()
            .any(|key| listed(words::ID_KEYS, key) || key.ends_with("_id"));
        let same_view = address.same_view(&page.address) && !names_record;
        let is_numbered =
            link.label.parse::<u32>().is_ok() && link.place.list.is_none() && page.has_list;
        if is_next(offer, page) || (!has_next && is_numbered && link.label == "2") {
            Role::NextLink
        } else if is_form_page(offer) {
            Role::FormPage
        } else if offer.column == Some(Role::Record) {
            Role::Record
        } else if same_view && page.has_list && link.place.region != Region::Nav {
            Role::FilterLink
        } else if offer.column.is_some() || is_numbered {
            Role::Related
        } else if page.is_record
            && address.segments.starts_with(&page.address.segments)
            && !names_record
        {
            Role::Part
        } else if link.place.region == Region::Main && self.shapes.is_record(address) {
            if link.place.list == Some(List::Main) {
                Role::Record
            } else {
                Role::Related
            }
        } else if link.place.region == Region::Main && names_record && address.actions().is_empty()
        {
            Role::Related
        } else {
            Role::Section
        }
    }
}

fn is_next(offer: &Offer<'_>, page: &Seen) -> bool {
    let link = offer.link;
    page.has_list && link.place.list != Some(List::Main) && (link.next || means_next(&link.label))
}

fn is_form_page(offer: &Offer<'_>) -> bool {
    let address = &offer.address;
    let actions = address.actions().into_iter().map(|(_, value)| value);
    let mut names = address.segments.iter().rev().take(3).chain(actions);
    let first = offer
        .link
        .label
        .split_whitespace()
        .next()
        .filter(|_| offer.column.is_none());
    first.is_some_and(|word| listed(words::FORM_PAGES, &word.to_lowercase()))
        || names.any(|name| listed(words::FORM_PAGES, name.trim_start_matches('_')))
}

fn is_sign_in(label: &str) -> bool {
    listed(
        "signin signup login",
        &label.to_lowercase().replace(' ', ""),
    )
}

fn is_file(address: &Address) -> bool {
    let last = address
        .segments
        .last()
        .map_or("", String::as_str)
        .to_lowercase();
    let (stem, ending) = last.rsplit_once('.').unwrap_or((&last, ""));
    let asks = |(key, value): (&String, &String)| {
        let chooses = listed("format output type", key) || listed(crate::policy::ACTION_KEYS, key);
        chooses && says(value, words::FILE_WORDS)
    };
    listed(words::FILE_ENDINGS, ending)
        || (listed(ASSET_ENDINGS, ending) && ending != "js")
        || listed(words::FILE_WORDS, stem)
        || address
            .segments
            .iter()
            .any(|part| listed("raw download rss", part))
        || address.query.iter().any(asks)
}
