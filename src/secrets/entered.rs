//! Withholds what a person entered and the site never showed. Any of it may be a password, under
//! a name in any language, and a log with no cookies may give no sign that it was a login.
//!
//! Each such value gives way to a stand-in of its kind, so a write still has all its arguments.

use std::collections::{HashMap, HashSet};

use aho_corasick::AhoCorasick;
use indexmap::IndexMap;
use serde_json::Value;

use super::judge::{SWITCHES, is_wordy};
use super::names::{Sort, sort_of, sort_of_cookie, sort_of_header};
use super::placeholder::holds_placeholder;
use super::scan::{cookies, field_names, sightings};
use super::spellings::spellings;
use super::{body, texts::Form};
use crate::policy::{ACTION_KEYS, Audit, Finding, carries_sample};
use crate::recording::{Action, Exchange, Message, Outcome, Recording};
use crate::text::words::listed;

/// To be run once named secrets are placeholders. Returns the withheld values that are distinct
/// enough to be looked for everywhere else.
pub fn withhold(recording: &mut Recording) -> Vec<String> {
    let findings = Audit::of_requests(recording);
    let roles: Vec<Role> = (0..recording.exchanges.len())
        .map(|at| role(recording, at, findings[at] != Finding::Read))
        .collect();
    let mut sent = candidates(recording, &roles);
    look_for(&mut sent, recording, &roles);
    let withheld = sent.iter().filter(|(_, value)| value.is_withheld());
    let stand_ins: HashMap<&str, String> = withheld
        .zip(1..)
        .map(|((text, _), number)| (text.as_str(), stand_in(text, number)))
        .collect();
    let exchanges = recording.exchanges.iter_mut().zip(&roles);
    for (exchange, role) in exchanges.filter(|(_, role)| **role != Role::Other) {
        each_value(exchange, *role, &mut |_, text| stand_ins.get(text).cloned());
    }
    for step in &mut recording.steps {
        if let Action::Type { text, .. } = &mut step.action
            && let Some(stand_in) = stand_ins.get(text.as_str())
        {
            text.clone_from(stand_in);
        }
    }
    // A user name is withheld from the login, and is still data on the site's pages.
    let chased = sent.iter().filter(|(text, value)| {
        value.is_withheld() && value.shown_at.is_none() && is_distinctive(text)
    });
    chased.map(|(text, _)| text.clone()).collect()
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Role {
    /// There was a session after it that there was not before.
    Login,
    Write,
    Other,
}

/// What is known of one value that a login or a write sent.
#[derive(Default)]
struct Sent {
    /// The first login that sent it. What the site shows from then on, it shows to the user alone.
    login: Option<usize>,
    /// The first exchange that shows it, not counting the answer to a login.
    shown_at: Option<usize>,
}

impl Sent {
    fn is_withheld(&self) -> bool {
        let is_too_late = |shown| self.login.is_some_and(|login| shown >= login);
        self.shown_at.is_none_or(is_too_late)
    }
}

fn role(recording: &Recording, at: usize, writes: bool) -> Role {
    let exchange = &recording.exchanges[at];
    if exchange.method == "GET" || exchange.method == "POST" && answers_with_rows(exchange) {
        Role::Other
    } else if gets_a_session(&recording.exchanges[at..], writes) {
        Role::Login
    } else if writes {
        Role::Write
    } else {
        Role::Other
    }
}

/// Whether the first exchange is followed by a credential that it did not carry itself. A search
/// may start a visitor's session too, so a cookie counts only after what looks like a write.
fn gets_a_session(exchanges: &[Exchange], writes: bool) -> bool {
    let (first, next) = (&exchanges[0], exchanges.get(1));
    let had = credentials(&first.request, true);
    let answered = answer(first).map(|response| credentials(response, writes));
    let carried = next.filter(|next| next.url.host() == first.url.host());
    let carried = carried.map(|next| credentials(&next.request, writes));
    let mut has = answered.into_iter().chain(carried).flatten();
    let issues = answer(first).and_then(|response| response.body.as_deref());
    let issues = issues.is_some_and(|body| {
        let mut found = sightings(Form::Other, body).into_iter();
        found.any(|found| found.sort == Sort::Token && holds_placeholder(&found.value))
    });
    has.any(|name| !had.contains(&name)) || issues && had.is_empty()
}

/// The names of the headers, and if wanted of the cookies, that say who is asking.
fn credentials(message: &Message, with_cookies: bool) -> HashSet<String> {
    let mut names = HashSet::new();
    for (name, value) in &message.headers {
        let most = match name.as_str() {
            "cookie" if with_cookies => usize::MAX,
            "set-cookie" if with_cookies => 1,
            _ => 0,
        };
        let sessions = cookies(value, most).into_iter().filter(|cookie| {
            let is_csrf = sort_of(&cookie.name) == Some(Sort::Session)
                && cookie.name.to_ascii_lowercase().contains("srf");
            sort_of_cookie(&cookie.name) == Sort::Session
                && holds_placeholder(&cookie.value)
                && !is_csrf
        });
        names.extend(sessions.map(|cookie| cookie.name));
        if sort_of_header(name) == Some(Sort::Token) && holds_placeholder(value) {
            names.insert(name.clone());
        }
    }
    names
}

/// Whether most of its answer is a list of records, as a search's is and a login's is not.
fn answers_with_rows(exchange: &Exchange) -> bool {
    fn longest_list(json: &Value) -> usize {
        match json {
            Value::Array(items) if items.len() > 1 && items.iter().all(Value::is_object) => {
                json.to_string().len()
            }
            Value::Array(items) => items.iter().map(longest_list).max().unwrap_or(0),
            Value::Object(members) => members.values().map(longest_list).max().unwrap_or(0),
            _ => 0,
        }
    }
    let body = answer(exchange).and_then(|response| response.body.as_deref());
    let json = body.and_then(|body| serde_json::from_str::<Value>(body).ok());
    json.is_some_and(|json| longest_list(&json) * 4 > json.to_string().len() * 3)
}

/// The values that a person may have entered. Where steps were recorded, they say which those are.
fn candidates(recording: &mut Recording, roles: &[Role]) -> IndexMap<String, Sent> {
    let typed = recording
        .steps
        .iter()
        .filter_map(|step| match &step.action {
            Action::Type { text, .. } => Some(text.clone()),
            _ => None,
        });
    let typed = (!recording.steps.is_empty()).then(|| typed.collect::<HashSet<_>>());
    let pages = recording
        .exchanges
        .iter()
        .filter_map(|e| answer(e)?.body.as_deref());
    let fields: HashSet<String> = pages.flat_map(field_names).map(str::to_owned).collect();
    let mut sent: IndexMap<String, Sent> = IndexMap::new();
    for (at, (exchange, role)) in recording.exchanges.iter_mut().zip(roles).enumerate() {
        let mut values = Vec::new();
        each_value(exchange, *role, &mut |name, text| {
            values.push((name.to_owned(), text.to_owned()));
            None
        });
        let is_form = values.iter().any(|(name, _)| fields.contains(name));
        for (name, text) in values {
            let is_entered = match &typed {
                Some(typed) if typed.contains(&text) => true,
                // A step has no text for a password field, and only a long one is hidden by now.
                Some(typed) => {
                    let is_pin = typed.contains("") && text.len() < 6;
                    (is_pin || *role == Role::Login) && !is_wordy(&text)
                }
                // A word that a script adds to a form's fields is the program's own.
                None if is_form && !fields.contains(&name) => !is_wordy(&text),
                None => !listed(ACTION_KEYS, &name),
            };
            if is_entered && could_be_password(&text) {
                let value = sent.entry(text).or_default();
                value.login = value.login.or((*role == Role::Login).then_some(at));
            }
        }
    }
    sent
}

/// Notes where each value is first shown: in an answer, a path, or the body of a read.
fn look_for(sent: &mut IndexMap<String, Sent>, recording: &Recording, roles: &[Role]) {
    let spelt = sent.keys().enumerate().flat_map(|(index, text)| {
        let spellings = spellings(&text[..text.floor_char_boundary(LONGEST_SOUGHT)]);
        spellings.into_iter().map(move |spelling| (index, spelling))
    });
    let (indexes, patterns): (Vec<usize>, Vec<String>) = spelt.unzip();
    let Some(automaton) = AhoCorasick::new(patterns).ok().filter(|_| !sent.is_empty()) else {
        return;
    };
    for (at, (exchange, role)) in recording.exchanges.iter().zip(roles).enumerate() {
        let is_refusal = matches!(exchange.outcome, Outcome::Answered { status: 400.., .. });
        let answered = answer(exchange).filter(|_| *role != Role::Login && !is_refusal);
        let asked = Some(&exchange.request).filter(|_| *role == Role::Other);
        let bodies = answered
            .into_iter()
            .chain(asked)
            .filter_map(|m| m.body.as_deref());
        let page = exchange
            .step
            .and_then(|step| recording.steps.get(step)?.page.as_ref());
        let on_screen = page
            .map(|page| page.text.as_str())
            .filter(|_| *role != Role::Login);
        for text in bodies.chain([exchange.url.path()]).chain(on_screen) {
            for found in automaton.find_overlapping_iter(text) {
                let (before, after) = (&text[..found.start()], &text[found.end()..]);
                // A short value is in a longer text by chance.
                let is_whole = (before.is_empty() || before.ends_with(EDGES))
                    && (after.is_empty() || after.starts_with(EDGES));
                if is_whole || found.len() >= SHORTEST_TELLING {
                    sent[indexes[found.pattern()]].shown_at.get_or_insert(at);
                }
            }
        }
    }
}

/// Visits the values of a login or a write, and puts what `visit` returns in their place.
fn each_value(exchange: &mut Exchange, role: Role, visit: body::Visit<'_>) {
    if role == Role::Other {
        return;
    }
    let body = exchange.request.body.as_deref();
    if let Some(new) = body.and_then(|body| body::rewrite(body, visit)) {
        exchange.request.body = Some(new);
    }
    // The words in a write's query say what it does.
    let mut in_query = |name: &str, text: &str| {
        (role == Role::Login || is_distinctive(text)).then(|| visit(name, text))?
    };
    let query = exchange.url.query();
    if let Some(new) = query.and_then(|query| body::rewrite_pairs(query, &mut in_query)) {
        exchange.url.set_query(Some(&new));
    }
}

fn answer(exchange: &Exchange) -> Option<&Message> {
    match &exchange.outcome {
        Outcome::Answered { response, .. } => Some(response),
        _ => None,
    }
}

fn could_be_password(text: &str) -> bool {
    let is_date = text
        .get(..10)
        .is_some_and(|start| start.parse::<jiff::civil::Date>().is_ok());
    let is_measure = text.parse::<f64>().is_ok() && !is_code(text) && !text.starts_with('0');
    text.trim().chars().count() >= SHORTEST
        && !(is_date || is_measure || listed(SWITCHES, text))
        && !(holds_placeholder(text) || carries_sample(text) || is_stand_in(text))
}

/// A PIN or a one-time code. A longer number is a time or an id.
fn is_code(text: &str) -> bool {
    text.len() <= 9 && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_distinctive(text: &str) -> bool {
    text.len() >= 6 && !is_wordy(text) && text.parse::<f64>().is_err()
}

/// Unequal values get unequal stand-ins, since equal ones would be taken for one argument.
fn stand_in(text: &str, number: usize) -> String {
    let number_shown = if number > 1 {
        number.to_string()
    } else {
        String::new()
    };
    match () {
        () if is_code(text) => number.to_string(),
        () if text
            .split_once('@')
            .is_some_and(|(_, host)| host.contains('.')) =>
        {
            format!("name{number_shown}@example.org")
        }
        () if text.starts_with("http") && text.contains("://") => {
            format!("https://example.org/{number_shown}")
        }
        () => format!("Some text {number_shown}").trim_end().to_owned(),
    }
}

fn is_stand_in(text: &str) -> bool {
    let plain = text.replace(|c: char| c.is_ascii_digit(), "");
    ["Some text", "name@example.org", "https://example.org/"].contains(&plain.trim_end())
}

/// In characters.
const SHORTEST: usize = 4;
/// In bytes: a value of this length is not in another text by chance.
const SHORTEST_TELLING: usize = 12;
const LONGEST_SOUGHT: usize = 200;
/// What stands around a whole value in JSON, markup, a form or a path.
const EDGES: [char; 14] = [
    '"', '\'', '<', '>', '=', '&', '/', ':', ',', '[', ']', '}', '\n', '\t',
];
