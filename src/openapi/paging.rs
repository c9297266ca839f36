//! How an operation's pages follow each other: by the parameter that its answer feeds, if any.

use serde_json::Value;

use super::arguments::Input;
use super::schema::{Resolver, Schema};
use crate::infer::{MORE_NAMES, totals, way_named};
use crate::spec::{NextPage, Paging, Total};
use crate::text::pointer::child;
use crate::text::words::{listed, mentions, words};

/// What a listing's answer is declared to have beside its rows.
#[derive(Default)]
pub struct Leads {
    members: Vec<Member>,
    headers: Vec<String>,
    rows_have_ids: bool,
}

struct Member {
    at: String,
    /// Its key, in lower case and run together.
    name: String,
    kind: String,
    is_link: bool,
}

/// The way of paging, and the query parameter that takes its value unless a link is followed.
pub struct Way {
    pub paging: Paging,
    pub key: Option<String>,
}

impl Leads {
    pub fn of<'a>(
        refs: &Resolver<'a>,
        answer: &Schema<'a>,
        response: &Value,
        rows_have_ids: bool,
    ) -> Self {
        let headers = response["headers"]
            .as_object()
            .into_iter()
            .flatten()
            .take(MOST_MEMBERS);
        let mut leads = Self {
            headers: headers.map(|(name, _)| name.to_ascii_lowercase()).collect(),
            members: Vec::new(),
            rows_have_ids,
        };
        leads.gather(refs, answer, "", DEPTH);
        leads
    }

    pub fn total(&self) -> Option<Total> {
        let numbers = self.members.iter().filter(|member| is_number(&member.kind));
        let in_body = numbers.map(|member| Total::Json(member.at.clone()));
        let is_token = |name: &&String| http::HeaderName::try_from(*name).is_ok();
        let in_headers = self
            .headers
            .iter()
            .filter(is_token)
            .cloned()
            .map(Total::Header);
        totals::by_name(in_body.chain(in_headers))
    }

    pub fn way(&self, query: &[&Input<'_>]) -> Option<Way> {
        let keyed = |input: &Input<'_>, next| (Some(input.name.clone()), Paging::by(next));
        let link = || {
            let leads_on = |member: &&Member| member.is_link && mentions(&member.at, "next");
            let at = self.members.iter().find(leads_on)?.at.clone();
            Some((None, Paging::by(NextPage::LinkAt(at))))
        };
        let fed = query
            .iter()
            .filter_map(|input| Some((self.feeding(input)?, input)));
        let fed = fed.min_by_key(|((doubt, _), _)| *doubt);
        let fed = fed.map(|((_, member), input)| keyed(input, NextPage::Token(member.at.clone())));
        let last_row = || {
            let input = query.iter().find(|input| is_named(input, AFTER_A_ROW))?;
            self.rows_have_ids
                .then(|| keyed(input, NextPage::LastRow("/id".to_owned())))
        };
        let in_header = || {
            let is_declared = self.headers.iter().any(|name| name == "link");
            is_declared.then(|| (None, Paging::by(NextPage::Link)))
        };
        let way = fed
            .or_else(link)
            .or_else(|| query.iter().find_map(|input| counted(input)));
        let (key, mut paging) = way.or_else(last_row).or_else(in_header)?;
        let is_flag =
            |member: &&Member| member.kind == "boolean" && listed(MORE_NAMES, &member.name);
        paging.more = self
            .members
            .iter()
            .find(is_flag)
            .map(|member| member.at.clone());
        Some(Way { paging, key })
    }

    /// The member whose value a parameter takes, and how doubtful that is.
    fn feeding(&self, input: &Input<'_>) -> Option<(u8, &Member)> {
        let own = words(&input.name).concat();
        let is_token = is_named(input, TOKENS);
        let values = self
            .members
            .iter()
            .filter(|member| !member.is_link && member.kind != "boolean");
        let each = values.filter_map(|member| {
            let leads_on = mentions(&member.at, "next") && !mentions(&member.at, "previous prev");
            // A number under the parameter's own name only repeats it.
            let is_namesake = member.name == own && !is_number(&member.kind);
            let doubt = match () {
                () if leads_on && (member.name == format!("next{own}") || member.name == own) => 0,
                () if is_token && (leads_on || listed(NEXT_TOKENS, &member.name)) => 1,
                () if is_namesake && (is_token || own == "offset") => 2,
                () => return None,
            };
            Some((doubt, member))
        });
        each.min_by_key(|(doubt, _)| *doubt)
    }

    fn gather<'a>(&mut self, refs: &Resolver<'a>, schema: &Schema<'a>, at: &str, depth: usize) {
        let properties = schema.properties();
        let has_both_ways = properties.contains_key("previous") || properties.contains_key("prev");
        for (name, own) in properties {
            let (own, at) = (refs.schema(own), child(at, name));
            match own.kind() {
                _ if self.members.len() >= MOST_MEMBERS => return,
                "object" if depth > 1 => self.gather(refs, &own, &at, depth - 1),
                "object" | "array" => {}
                kind => {
                    let format = own.get("format").as_str().unwrap_or_default();
                    let example = own.get("example").as_str().unwrap_or_default();
                    let is_link = mentions(&format!("{at} {format}"), "url uri link links href")
                        || example.starts_with("http")
                        || (name == "next" && has_both_ways && !mentions(&at, "cursor cursors"));
                    self.members.push(Member {
                        is_link: is_link && kind != "boolean" && !is_number(kind),
                        name: words(name).concat(),
                        kind: kind.to_owned(),
                        at,
                    });
                }
            }
        }
    }
}

impl Way {
    /// Whether another parameter says where a page begins, and would only fight the cursor.
    pub fn replaces(&self, input: &Input<'_>) -> bool {
        let is_fed = !self.paging.is_counted() || self.paging.more.is_some();
        is_fed && !input.is_required && (counted(input).is_some() || is_named(input, TOKENS))
    }
}

fn counted(input: &Input<'_>) -> Option<(Option<String>, Paging)> {
    let stated = ["default", "minimum"].map(|key| input.schema.get(key).as_u64());
    let start = stated.into_iter().flatten().next().unwrap_or(1).min(1);
    let is_position = is_number(input.schema.kind()) && !is_named(input, "start from p");
    let (next, first) = match way_named(&input.name).filter(|_| is_position)? {
        NextPage::Offset => (NextPage::Offset, 0),
        _ => (NextPage::Page { start }, start),
    };
    let paging = Paging {
        first: input.is_required.then(|| first.into()),
        ..Paging::by(next)
    };
    Some((Some(input.name.clone()), paging))
}

/// A parameter that takes a time is a filter, whatever it is called.
fn is_named(input: &Input<'_>, names: &str) -> bool {
    let format = input.schema.get("format").as_str().unwrap_or_default();
    listed(names, &words(&input.name).concat()) && !mentions(format, "date time")
}

fn is_number(kind: &str) -> bool {
    matches!(kind, "integer" | "number")
}

const DEPTH: usize = 3;
const MOST_MEMBERS: usize = 60;
const TOKENS: &str = "cursor after startingafter startcursor pagetoken pagecursor nexttoken \
    nextpagetoken paginationtoken continuationtoken marker";
const NEXT_TOKENS: &str = "endcursor lastid continuationtoken";
const AFTER_A_ROW: &str = "after afterid startingafter";
