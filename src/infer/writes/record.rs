//! Finding, in a recording, the read of the record that a write changes.

use indexmap::IndexMap;
use serde_json::{Map, Value};
use url::Url;

use super::builder::Builder;
use super::field::own_name;
use super::matching::{self, Matching};
use super::members::{Member, kind_of};
use crate::extract::forms::{self, Kind};
use crate::extract::json::plain;
use crate::extract::{dom, formats};
use crate::infer::Evidence;
use crate::infer::call::{Call, Place};
use crate::infer::route::texts;
use crate::policy::{Attempt, Cause, judge};
use crate::recording::{Exchange, Message, Outcome};
use crate::spec::{ParamType, Take};

/// A read that gives some of a write's members.
pub struct Record<'a> {
    pub call: Call,
    pub order: usize,
    pub response: &'a Message,
    /// Where each member is in its answer.
    pub takes: IndexMap<Place, Take>,
    /// The types of those that are numbers or flags there.
    pub kinds: IndexMap<Place, ParamType>,
    /// The objects that the write sends back with all their members, each with its pointer.
    pub wholes: Vec<(Place, String)>,
    /// It is a read of the write's own address, for some other record.
    pub is_sibling: bool,
}

/// What is known of a write whose record is sought.
pub struct Search<'a> {
    pub builder: &'a Builder,
    pub call: &'a Call,
    pub members: &'a [Member],
    /// The values that may name its record.
    pub ids: Vec<String>,
    pub page: Option<&'a Url>,
    /// The write's place in the recording.
    pub order: usize,
}

impl Search<'_> {
    /// The JSON answer that gives the most members.
    pub fn in_json<'a>(&self, evidence: &Evidence<'a>) -> Option<Record<'a>> {
        let candidates = answers(evidence).filter_map(|(order, exchange, response)| {
            let body = response.body.as_deref()?;
            if !body.trim_start().starts_with('{') || body.len() > LARGEST_RECORD {
                return None;
            }
            let call = Call::sent(
                &exchange.method,
                &exchange.url,
                &exchange.request,
                evidence.charset,
            );
            let is_same =
                call.method == "GET" && texts(&call) == texts(self.call) && self.names_it(&call);
            let is_sibling = !is_same && !self.is_about(&call) && self.is_sibling(&call);
            if !is_same && !is_sibling && !self.is_about(&call) {
                return None;
            }
            let members = match is_sibling {
                true => self.members.iter().map(unseen).collect(),
                false => self.members.to_vec(),
            };
            let answer = formats::json(body)?;
            let found = matching::find(&members, &answer, &self.ids)?;
            let is_page_own = exchange
                .request
                .header("referer")
                .is_some_and(|referer| self.page.is_some_and(|page| page.as_str() == referer));
            let is_proved = match is_same || is_sibling {
                true => found.pointers.len() * 2 >= members.len(),
                false => found.is_convincing() || (is_page_own && found.is_likely(&members)),
            };
            // A record that was read only after a POST may have been made by it.
            let fits = is_proved && (order < self.order || is_same || self.call.method != "POST");
            let rank = (
                !is_sibling,
                found.pointers.len(),
                order < self.order,
                found.equal,
            );
            let Matching {
                pointers, wholes, ..
            } = found;
            let kinds = pointers.iter().filter_map(|(place, at)| {
                let value = answer
                    .pointer(at)
                    .filter(|v| v.is_number() || v.is_boolean())?;
                Some((place.clone(), kind_of(value)))
            });
            let kinds = kinds.collect();
            let takes = pointers
                .into_iter()
                .map(|(place, at)| (place, Take::Json(at)))
                .collect();
            fits.then_some((
                rank,
                Record {
                    call,
                    order,
                    response,
                    takes,
                    kinds,
                    wholes,
                    is_sibling,
                },
            ))
        });
        let usable = candidates
            .filter(|(_, record)| record.is_sibling || self.can_ask(&record.call, evidence));
        usable
            .max_by_key(|(rank, _)| *rank)
            .map(|(_, record)| record)
    }

    /// The page that sent the write, if it was served with the record's values in its controls.
    pub fn in_page<'a>(&self, evidence: &Evidence<'a>) -> Option<Record<'a>> {
        let is_page = |(order, exchange, _): &(usize, &Exchange, &Message)| {
            *order < self.order && exchange.method == "GET" && Some(&exchange.url) == self.page
        };
        let (order, exchange, response) = answers(evidence).filter(is_page).last()?;
        let call = Call::of(&exchange.url, evidence.charset);
        if !(self.is_about(&call) || self.ids.is_empty()) || !self.can_ask(&call, evidence) {
            return None;
        }
        let page = dom::parse(response.body.as_deref()?).ok()?;
        let (mut values, mut selectors) = (Map::new(), IndexMap::new());
        let controls = forms::controls(&page);
        for (css, field) in &controls {
            let name = own_name(&field.name);
            let alike = controls.iter().filter(|(_, f)| own_name(&f.name) == name);
            let is_alone = alike
                .filter(|(_, f)| f.kind != Kind::Fixed || f == field)
                .count()
                == 1;
            if is_alone && !matches!(field.kind, Kind::Password | Kind::File | Kind::Button) {
                values.insert(name.to_owned(), field.value());
                selectors.insert(crate::text::pointer::child("", name), css.clone());
            }
        }
        let found = matching::find(self.members, &values.into(), &self.ids)?;
        // Where a script filled one control, an empty one may be empty only in the markup.
        if found.differing > 0 || !found.has_text {
            return None;
        }
        let takes = found
            .pointers
            .into_iter()
            .filter_map(|(place, at)| Some((place, Take::Field(selectors.get(&at)?.clone()))));
        let (takes, wholes, is_sibling) = (takes.collect(), Vec::new(), false);
        Some(Record {
            call,
            order,
            response,
            takes,
            kinds: IndexMap::new(),
            wholes,
            is_sibling,
        })
    }

    /// Whether a read's address has the write's id, or one of them where the path has none.
    fn is_about(&self, read: &Call) -> bool {
        let own = self.builder.own_id().map(String::from);
        let ids = own.map_or(self.ids.clone(), |own| vec![own]);
        read.origin == self.call.origin && named_by(read).iter().any(|value| ids.contains(value))
    }

    /// Whether a read of the write's own path is of its record, and not of the list that it adds to.
    fn names_it(&self, read: &Call) -> bool {
        self.is_about(read) || self.ids.is_empty() || self.call.method != "POST"
    }

    fn is_sibling(&self, read: &Call) -> bool {
        let (own, theirs) = (texts(self.call), texts(read));
        let agrees = |(own, theirs): (&String, &String)| match self.builder.known_record(own) {
            Some(_) => !theirs.is_empty(),
            None => own == theirs,
        };
        let last = own.iter().rfind(|part| !part.is_empty());
        read.method == "GET"
            && read.origin == self.call.origin
            && own.len() == theirs.len()
            && own.iter().zip(&theirs).all(agrees)
            && last.is_some_and(|last| self.builder.known_record(last).is_some())
    }

    /// Whether the write's arguments are enough to make this read for any record.
    fn can_ask(&self, read: &Call, evidence: &Evidence<'_>) -> bool {
        let mut ids = super::address::ids_in(read, evidence).into_iter();
        ids.all(|id| self.ids.contains(&id) || self.builder.known_record(&id).is_some())
    }
}

/// Every value in a request that could name a record.
pub fn named_by(call: &Call) -> Vec<String> {
    let in_path = texts(call).into_iter();
    let in_path = in_path.map(|part| crate::model::routes::split_ending(&part).0.to_owned());
    let slots = call.slots.iter();
    let slots = slots.filter(|(place, value)| super::address::may_be_id(place, value));
    in_path
        .chain(slots.map(|(_, value)| plain(value)))
        .collect()
}

/// The reads that succeeded, and that a step may make again.
fn answers<'a>(
    evidence: &Evidence<'a>,
) -> impl Iterator<Item = (usize, &'a Exchange, &'a Message)> {
    let exchanges = evidence.recording.exchanges.iter().enumerate();
    exchanges.filter_map(|(order, exchange)| {
        let Outcome::Answered {
            status: 200,
            response,
        } = &exchange.outcome
        else {
            return None;
        };
        let attempt = Attempt {
            method: &exchange.method,
            url: &exchange.url,
            body: exchange.request.body.as_deref(),
        };
        let is_usable = judge(&attempt, Cause::Unknown).reads()
            && !crate::secrets::holds_placeholder(exchange.url.as_str());
        is_usable.then_some((order, exchange, response))
    })
}

fn unseen(member: &Member) -> Member {
    Member {
        before: None,
        ..member.clone()
    }
}

/// A value that names a record, where a member has one.
pub fn id_of(member: &Member) -> Option<String> {
    let is_id = crate::infer::inputs::names_id(&member.place)
        && matches!(&member.value, Value::Number(_) | Value::String(_));
    Some(plain(&member.value)).filter(|text| is_id && !text.is_empty())
}

const LARGEST_RECORD: usize = 500_000;
