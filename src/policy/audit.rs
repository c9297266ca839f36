//! Judging a whole recording, whoever made it, by what its pages and answers show.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use url::Url;

use super::message::{Message, json_in};
use super::template::Template;
use super::{
    AllowedPosts, Attempt, Cause, Judgement, Links, Stance, Verdict, afterwards, graphql, memory,
    need, reading,
};
use crate::extract::dom;
use crate::recording::{Action, Exchange, Kind, Outcome, Recording};

pub struct Audit {
    /// One for each exchange.
    pub findings: Vec<Finding>,
    links: Links,
    stance: Stance,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Finding {
    Read,
    /// It writes, or might.
    Write(String),
    /// It is not known to read, and nor is it known what it would write. No tool comes of it.
    Aside(&'static str),
}

impl Audit {
    pub fn of(recording: &Recording) -> Self {
        Self::knowing(recording, links_in(recording))
    }

    pub fn links_in(recording: &Recording) -> Links {
        links_in(recording)
    }

    /// The findings as far as they go without reading the pages' links, which takes longer.
    pub fn of_requests(recording: &Recording) -> Vec<Finding> {
        Self::knowing(recording, Links::default()).findings
    }

    fn knowing(recording: &Recording, links: Links) -> Self {
        let allowed = AllowedPosts::new(recording.allowed_posts.clone());
        let exchanges = &recording.exchanges;
        let declared = |exchange: &Exchange| allowed.cover(&Attempt::of(exchange));
        let referred = Referred::in_recording(recording);

        // One write spoils its kind, and one answer that was the page's data vouches for its kind.
        let mut wrote: HashMap<String, &'static str> = HashMap::new();
        let mut gave_data: HashSet<String> = HashSet::new();
        for (at, exchange) in exchanges.iter().enumerate() {
            let attempt = Attempt::of(exchange);
            if let Some(reason) = sign_of_writing(exchange, referred.page(at)) {
                wrote.insert(memory::identity(&attempt), reason);
            } else if attempt.is_posted() && gives_data(recording, exchange, &referred) {
                gave_data.insert(Template::of(&attempt).identity());
            }
        }

        let finding = |exchange: &Exchange| {
            let attempt = Attempt::of(exchange);
            let write = |reason: &str| Finding::Write(reason.to_owned());
            match &exchange.outcome {
                Outcome::Held { reason } if reason == need::UNNEEDED => {
                    return Finding::Aside(need::UNNEEDED);
                }
                Outcome::Held { reason } | Outcome::Sent { reason } => return write(reason),
                _ if declared(exchange) => return Finding::Read,
                _ => {}
            }
            match wrote.get(&memory::identity(&attempt)) {
                Some(reason) if attempt.is_posted() => return write(reason),
                Some(reason) => return Finding::Aside(reason),
                None => {}
            }
            let is_imported = recording.steps.is_empty();
            // Where a browser of wma's sent it, its own cause has been weighed already.
            let cause = if is_imported {
                Cause::Unknown
            } else {
                Cause::Load
            };
            let judgement = super::judge(&attempt, cause);
            let has_data = || gave_data.contains(&Template::of(&attempt).identity());
            // A person may have followed a link that the explorer would not.
            let objection = match links.verdict(&exchange.url) {
                Some(Verdict::Acts(reason)) => Some(reason),
                _ if is_imported && exchange.kind == Kind::Document => {
                    links.objection(&exchange.url)
                }
                _ => None,
            };
            match (judgement, objection) {
                (Judgement::Write(reason), _) => write(reason),
                (_, Some(reason)) if !attempt.is_posted() => write(reason),
                (Judgement::Read(_), _) if !is_imported || !attempt.is_posted() => Finding::Read,
                _ if graphql::only_reads(attempt.url, attempt.body) || has_data() => Finding::Read,
                _ if is_imported => write(super::NO_SIGN),
                _ if gives_unasked_record(exchange) => Finding::Aside(afterwards::UNASKED_RECORD),
                _ => Finding::Aside("a POST whose answer was not the page's data"),
            }
        };
        Self {
            findings: exchanges.iter().map(finding).collect(),
            links,
            stance: Stance::new(recording.is_logged_in, true),
        }
    }

    /// Whether an address is that of a link which is not known to navigate, or is like one.
    pub fn avoids(&self, url: &Url) -> bool {
        let verdict = self.links.verdict(url);
        verdict.is_some_and(|verdict| verdict.objection(self.stance).is_some())
    }

    /// Whether an address is that of a link which acts, or is like one.
    pub fn acts(&self, url: &Url) -> bool {
        matches!(self.links.verdict(url), Some(Verdict::Acts(_)))
    }
}

fn answer(exchange: &Exchange) -> Option<(u16, &crate::recording::Message)> {
    match &exchange.outcome {
        Outcome::Answered { status, response } => Some((*status, response)),
        _ => None,
    }
}

/// The pages as they were drawn, or where no browser drew them, as they were sent.
fn links_in(recording: &Recording) -> Links {
    let drawn = recording.steps.iter().filter_map(|step| step.page.as_ref());
    let drawn = drawn.map(|page| (&page.url, &page.html));
    let sent = recording.exchanges.iter().filter_map(|exchange| {
        let response = answer(exchange).filter(|_| recording.steps.is_empty())?.1;
        let is_html = response.header("content-type")?.contains("html");
        Some((&exchange.url, response.body.as_ref().filter(|_| is_html)?))
    });
    let (mut links, mut seen) = (Links::default(), HashSet::new());
    for (url, html) in drawn.chain(sent).filter(|page| seen.insert(*page)) {
        if let Ok(page) = dom::parse(html) {
            links.read(&page, url);
        }
    }
    links
}

fn sign_of_writing(exchange: &Exchange, came_from: Option<&Url>) -> Option<&'static str> {
    let (status, response) = answer(exchange)?;
    let attempt = Attempt::of(exchange);
    let landing = response
        .header("location")
        .filter(|_| matches!(status, 302 | 303));
    let landing = landing.and_then(|location| exchange.url.join(location).ok());
    let is_sent_back = landing
        .zip(came_from)
        .is_some_and(|(landing, list)| afterwards::is_sent_back(&attempt, &landing, list));
    let body = response.body.as_deref().unwrap_or_default();
    afterwards::in_status(&attempt, status)
        .or(is_sent_back.then_some(afterwards::SENT_BACK))
        .or(afterwards::in_body(&attempt, status, body).filter(|_| exchange.kind == Kind::Script))
}

fn gives_unasked_record(exchange: &Exchange) -> bool {
    let body = answer(exchange).and_then(|(_, response)| response.body.as_deref());
    body.is_some_and(|body| afterwards::unasked_id(&Attempt::of(exchange), body).is_some())
}

/// Whether a POST's answer is data: what the page then showed, or where no page was seen, rows.
fn gives_data(recording: &Recording, exchange: &Exchange, referred: &Referred<'_>) -> bool {
    let Some((status, response)) = answer(exchange) else {
        return false;
    };
    let (attempt, body) = (
        Attempt::of(exchange),
        response.body.as_deref().unwrap_or_default(),
    );
    let message = Message::of(&attempt);
    let is_get = reading::is_named_a_get(&attempt, &message);
    if matches!(status, 302 | 303) || exchange.kind == Kind::Document || is_get {
        return status < 400;
    }
    if body.is_empty()
        || afterwards::made_a_record(&message, body)
        || gives_unasked_record(exchange)
    {
        return false;
    }
    let json = json_in(body);
    let has_rows = json.as_ref().is_none_or(|json| {
        let mut objects = afterwards::objects(json).into_iter();
        json.is_array() || objects.any(|members| members.values().any(Value::is_array))
    });
    let step = exchange
        .step
        .and_then(|step| Some((step, recording.steps.get(step)?)));
    let Some((at, step)) = step else {
        return has_rows;
    };
    let (Some(page), Some(json)) = (&step.page, json) else {
        return has_rows;
    };
    if !has_rows && matches!(step.action, Action::Type { .. }) {
        return false;
    }
    let others = referred.answers.get(&at).map_or(&[][..], Vec::as_slice);
    let is_new = |text: &&str| has_rows || !others.iter().any(|other| other.contains(*text));
    let objects = afterwards::objects(&json);
    let members = objects.iter().flat_map(|members| members.values());
    let cells = members.chain(json.as_array().into_iter().flatten());
    let cells = cells.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |a| a));
    let cells = cells.flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), |a| a));
    let texts = cells
        .filter_map(Value::as_str)
        .filter(|text| text.len() >= 3);
    let is_shown = |text: &&str| match text.contains('<') {
        true => dom::parse(text).is_ok_and(|html| {
            let mut pieces = html.root_element().text().map(str::trim);
            pieces.any(|piece| piece.len() >= 3 && page.text.contains(piece))
        }),
        false => page.text.contains(*text),
    };
    texts
        .take(MOST_TEXTS)
        .filter(is_shown)
        .any(|text| is_new(&text))
}

/// What surrounds each exchange.
struct Referred<'a> {
    /// For each exchange, the page on show when it was asked for.
    pages: Vec<Option<&'a Url>>,
    /// For each step, the answers to its GETs.
    answers: HashMap<usize, Vec<&'a str>>,
}

impl<'a> Referred<'a> {
    fn in_recording(recording: &'a Recording) -> Self {
        let mut answers: HashMap<usize, Vec<&str>> = HashMap::new();
        let (mut pages, mut last) = (Vec::new(), None);
        for exchange in &recording.exchanges {
            let step = exchange.step.and_then(|step| recording.steps.get(step));
            let before = step.and_then(|step| recording.steps.get(step.after?)?.page.as_ref());
            pages.push(
                before
                    .map(|page| &page.url)
                    .or(last.filter(|_| step.is_none())),
            );
            let Some((200, response)) = answer(exchange).filter(|_| exchange.method == "GET")
            else {
                continue;
            };
            if exchange.kind == Kind::Document {
                last = Some(&exchange.url);
            }
            if let Some((step, body)) = exchange.step.zip(response.body.as_deref()) {
                answers.entry(step).or_default().push(body);
            }
        }
        Self { pages, answers }
    }

    fn page(&self, exchange: usize) -> Option<&'a Url> {
        self.pages[exchange]
    }
}

const MOST_TEXTS: usize = 400;
