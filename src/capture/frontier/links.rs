//! What the links of a page are, and which of them are worth following.

use url::Url;

use super::{Act, Frontier, LONG_LIST, Lead, Role, Seen, Sight, scores};
use crate::browser::ASSET_ENDINGS;
use crate::model::columns;
use crate::model::ids::is_id;
use crate::model::lexicon::{self as words, is_chore, means_next};
use crate::model::shapes::{Address, names_record};
use crate::policy::{Cause, Doubt, Evidence, Stance, Verdict, risky_link};
use crate::recording::Action;
use crate::recording::survey::{Link, List, Region};
use crate::text::words::listed;
use crate::text::words::says;

struct Offer<'a> {
    link: &'a Link,
    url: Url,
    address: Address,
    /// Set when it is one of a column of links to records.
    column: Option<Role>,
}

impl Frontier {
    pub(super) fn link_leads(&mut self, page: &Seen, sight: &Sight) -> Vec<Lead> {
        let popup = sight.arrival().popup.iter().map(|url| Link {
            url: url.to_string(),
            ..Link::default()
        });
        let popup: Vec<Link> = popup.collect();
        let links = sight.survey.links.iter().chain(&popup);
        let mut offers: Vec<Offer<'_>> = links
            .filter_map(|link| self.admit(link, &page.address, sight.arrival().in_app))
            .collect();
        self.find_columns(&mut offers, page);
        // Of the links to one address, the most telling is kept.
        offers.sort_by_key(|offer| {
            (
                offer.column != Some(Role::Record),
                offer.link.hidden,
                offer.link.label.is_empty(),
            )
        });
        let has_next = offers.iter().any(|offer| is_next(offer, page));
        let mut leads = Vec::new();
        for offer in &offers {
            let Some(mut lead) = self.link_lead(offer, page, sight.step, has_next) else {
                continue;
            };
            // Another host is entered for a row's record, for the goal, or from a page that is only a door.
            let is_known = [&sight.url, &self.entry]
                .iter()
                .any(|at| at.origin() == offer.url.origin());
            let is_door = page.depth == 0
                && !page.has_list
                && offer.link.place.region != Region::Footer
                && !offer.link.frame;
            if !is_known && !is_door && lead.role != Role::Record && lead.relevance < scores::GOAL {
                self.leave_alone(ELSEWHERE, offer.url.as_str());
                continue;
            }
            if !is_known {
                lead.kind = format!("{} {}", offer.url.authority(), lead.kind);
            }
            if !self.navigates(offer, lead.role, page, sight.arrival().in_app) {
                self.leave_alone(MIGHT_CHANGE, offer.url.as_str());
                continue;
            }
            let place = &offer.link.place;
            if !lead.role.stays() {
                lead.row = super::row_title(place, &sight.survey);
                lead.is_beside_list =
                    page.has_list && matches!(place.region, Region::Main | Region::Bar);
            }
            leads.push(lead);
        }
        leads
    }

    /// Whether there is evidence enough that a link only opens a page.
    fn navigates(&self, offer: &Offer<'_>, role: Role, page: &Seen, in_app: bool) -> bool {
        if offer.link.frame {
            return true;
        }
        let is_route = in_app || offer.url.fragment().is_some();
        let verdict = match self.links.verdict(&offer.url) {
            // A list or a menu on a record's page may be of things to do with that record.
            Some(Verdict::Navigates(Evidence::Title | Evidence::Menu | Evidence::Prose))
                if role == Role::Part
                    && self.stance == Stance::LoggedIn
                    && offer.link.place.region != Region::Nav =>
            {
                Verdict::Unknown(Doubt::AboutTheRecord)
            }
            // An account may remember another way of showing a record.
            Some(Verdict::Navigates(Evidence::Place | Evidence::ViewingWord))
                if self.stance == Stance::LoggedIn
                    && role != Role::NextLink
                    && is_other_view(&offer.address, page) =>
            {
                Verdict::Unknown(Doubt::AboutTheRecord)
            }
            Some(verdict) => verdict,
            // The markup that was read leaves out the items of closed menus.
            None if offer.link.place.list.is_some() => Verdict::Unknown(Doubt::Control),
            None if offer.link.place.region == Region::Nav => Verdict::Navigates(Evidence::Menu),
            None => Verdict::Unknown(Doubt::Plain),
        };
        // A route of an app is shown by its script, whose requests are each judged.
        let stance = if is_route {
            Stance::Visitor
        } else {
            self.stance
        };
        verdict.objection(stance).is_none()
    }

    fn admit<'a>(&mut self, link: &'a Link, page: &Address, in_app: bool) -> Option<Offer<'a>> {
        let mut url = Url::parse(&link.url).ok()?;
        if !in_app
            && url
                .fragment()
                .is_some_and(|fragment| !fragment.contains(['/', '!', '=']))
        {
            url.set_fragment(None);
        }
        let address = Address::of(&url);
        // The title of a record may well begin with a verb.
        let is_title = link.place.list.is_some() && link.label.split_whitespace().count() > 2;
        let reason = if !self.is_of_the_site(&url) {
            ELSEWHERE
        } else if link.acts
            || risky_link(&url, if is_title { "" } else { &link.label }).is_some()
            || matches!(self.links.verdict(&url), Some(Verdict::Acts(_)))
        {
            MIGHT_CHANGE
        } else if link.download || (is_file(&address, page) && !is_viewer(&address)) {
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

    /// Finds the links that repeat from row to row, and among them the rows' own.
    fn find_columns(&mut self, offers: &mut [Offer<'_>], page: &Seen) {
        let links: Vec<_> = offers.iter().map(|own| (own.link, &own.address)).collect();
        let mut found = Vec::new();
        for column in columns::of(&links, page.rows) {
            let (members, distinct) = (column.members, column.distinct);
            let addresses: Vec<&Address> = members.iter().map(|at| links[*at].1).collect();
            let is_named = |segment: &str| self.goal.is_in(segment);
            self.shapes.learn(&addresses, column.is_in_table, is_named);
            let is_in_rows = |at: &&usize| links[**at].0.place.list == Some(List::Main);
            let in_rows = members.iter().filter(is_in_rows).count();
            let is_main = in_rows * 2 > members.len() && distinct * 3 >= page.rows;
            // A short list on a record's page is of its comments, versions or the like.
            let first = addresses[0];
            let is_below = first.segments.starts_with(&page.address.segments);
            let is_part = page.is_record && distinct < 8 && !(is_below && first.query.is_empty());
            let worth = match is_main && !is_part && !page.is_subset {
                true => distinct / (1 + usize::from(column.is_captioned)),
                false => 0,
            };
            found.push((worth, first.query.len(), members));
        }
        // Of the columns that differ in most rows, a row's own link has the shortest query.
        let most = found
            .iter()
            .map(|(distinct, ..)| *distinct)
            .max()
            .unwrap_or(0);
        let full = found
            .iter()
            .filter(|(distinct, ..)| *distinct > 0 && distinct * 4 >= most * 3);
        let own = full
            .min_by_key(|(_, keys, _)| *keys)
            .map(|(.., members)| members[0]);
        for (.., members) in found {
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
        let mut bonus =
            scores::region(link.place.region) + if link.hidden { scores::HIDDEN } else { 0 };
        let kind = match role {
            Role::NextLink => format!("next {}", page.kind),
            Role::FilterLink if page.is_narrowed || changes.is_empty() => return None,
            // The next page has its own link.
            Role::FilterLink if link.label.parse::<u32>().is_ok() && link.place.list.is_none() => {
                return None;
            }
            Role::FilterLink => {
                let view = self.shapes.view(address);
                identity = format!("filter {view} {changes}");
                bonus += super::filter_bonus(&changes);
                let mut values = address
                    .changes(&page.address)
                    .into_iter()
                    .map(|key| &address.query[key]);
                if values.all(|value| listed(words::NO_VALUE, value)) {
                    bonus += scores::NO_FILTER;
                }
                format!("filter {view}")
            }
            // In a menu, `?s=orders` and `?s=people` are different parts of the site.
            Role::Section if link.place.region == Region::Nav && address.query.len() == 1 => {
                format!("{shape} {:?}", address.query)
            }
            // Other links of the same shape must not use up the visits to a long list's records.
            Role::Record if page.rows >= LONG_LIST => format!("record {shape}"),
            _ if shape.chars().all(|c| "/*?".contains(c)) => {
                format!("{shape} {}", link.place.group)
            }
            _ => shape,
        };
        let (mut relevance, mut traits) = (0, Vec::new());
        if !role.stays() && role != Role::Record {
            traits.push((link.place.group.clone(), scores::SAME_GROUP));
        }
        if !role.stays() {
            let text = format!("{} {}", link.label, address.text_beyond(&page.address));
            let is_aside = [&text, &changes, &link.label.replace(' ', "")]
                .iter()
                .any(|own| is_chore(own));
            // The link to the home page bears the site's name, as a goal often does.
            let may_match = role != Role::FormPage
                && *address != Address::default()
                && (!is_aside || self.goal.is_chore);
            if let Some(word) = self.goal.words_in(&text).next().filter(|_| may_match) {
                relevance = scores::GOAL;
                if role != Role::Record {
                    traits.push((format!("goal {word}"), scores::SAME_GOAL_WORD));
                }
            }
            if is_aside && relevance == 0 && role != Role::Record {
                bonus += scores::CHORE;
            }
            if !self.subtree.is_empty() && address.segments.starts_with(&self.subtree) {
                bonus += scores::SUBTREE;
            }
        } else if is_chore(&changes) {
            return None;
        }
        let action = Action::Open {
            url: url.clone(),
            label: link.label.clone(),
        };
        Some(Lead {
            identity: Some(identity),
            traits,
            ..page
                .lead(from, role, kind, Act::Do(action), Cause::Load)
                .scored(relevance, bonus)
        })
    }

    fn link_role(&self, offer: &Offer<'_>, page: &Seen, has_next: bool) -> Role {
        let Offer { link, address, .. } = offer;
        let changes = address.changes(&page.address);
        let names_record = changes.iter().copied().any(names_record);
        let is_listing =
            self.listings.contains(&self.shapes.view(address)) && !self.shapes.is_record(address);
        let same_view =
            address.same_view(&page.address) && (is_listing || page.has_list || page.is_narrowed);
        let narrows = !names_record
            && (same_view || (is_listing && address.query.len() > address.actions().len()));
        let is_numbered =
            link.label.parse::<u32>().is_ok() && link.place.list.is_none() && page.has_list;
        if is_next(offer, page) || (!has_next && is_numbered && link.label == "2") {
            Role::NextLink
        } else if is_form_page(offer) {
            Role::FormPage
        } else if offer.column == Some(Role::Record) {
            Role::Record
        } else if narrows && (link.place.region != Region::Nav || address.query.len() > 1) {
            Role::FilterLink
        } else if offer.column.is_some() || is_numbered {
            Role::Related
        } else if page.is_record
            && address.segments.starts_with(&page.address.segments)
            && !names_record
        {
            Role::Part
        } else if link.place.region == Region::Main && self.shapes.is_record(address) {
            if link.place.list == Some(List::Main) && !page.is_record && !page.is_subset {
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

fn is_other_view(address: &Address, page: &Seen) -> bool {
    let changes = address.changes(&page.address);
    (page.is_record || address.segments.last().is_some_and(|last| is_id(last)))
        && page.rows < LONG_LIST
        && address.segments == page.address.segments
        && !changes.is_empty()
        && !changes.into_iter().any(names_record)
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

/// Packages and projects are often named like scripts.
fn is_file_ending(ending: &str) -> bool {
    listed(words::FILE_ENDINGS, ending) || (listed(ASSET_ENDINGS, ending) && ending != "js")
}

/// Whether an address that ends as a file's does is a page that shows the file.
fn is_viewer(address: &Address) -> bool {
    address.query.is_empty()
        && address
            .segments
            .iter()
            .any(|part| listed("tree blob src", part))
}

/// What the page has in its own query is its subject, as a database is, and not a file to save.
fn is_file(address: &Address, page: &Address) -> bool {
    let last = address
        .segments
        .last()
        .map_or("", String::as_str)
        .to_lowercase();
    let (stem, ending) = last.rsplit_once('.').unwrap_or((&last, ""));
    let asks = |(key, value): (&String, &String)| {
        let chooses = listed("format output type", key) || listed(crate::policy::ACTION_KEYS, key);
        let ending = value.rsplit_once('.').map_or("", |(_, ending)| ending);
        (chooses && says(value, words::FILE_WORDS))
            || (is_file_ending(ending)
                && page.query.get(key) != Some(value)
                && address.query.values().last() == Some(value)
                && address.query.len() <= 2)
    };
    is_file_ending(ending)
        || listed(words::FILE_WORDS, stem)
        || address
            .segments
            .iter()
            .any(|part| listed("raw download rss feeds", part))
        || address.query.iter().any(asks)
}

const ELSEWHERE: &str = "links to other origins";
const MIGHT_CHANGE: &str = "links that might change something";
