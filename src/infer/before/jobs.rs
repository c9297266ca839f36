//! Searches that a page starts, and then asks about until they are ready.

use std::collections::HashMap;

use indexmap::{IndexMap, IndexSet};
use serde_json::Value;

use super::places::{answer, body, sends};
use crate::extract::formats;
use crate::extract::json::plain;
use crate::infer::call::{Call, is_word};
use crate::infer::sample;
use crate::policy::{self, Attempt, Cause};
use crate::recording::{Exchange, Recording};
use crate::spec::{MAX_TRIES, Take, Wait};
use crate::store::lint::is_cache_buster;
use crate::text::pointer::child;
use crate::text::words::mentions;

#[derive(Debug, Clone, PartialEq)]
pub struct Job {
    /// One of the requests that asked about a job, that job's id, and the name that the id has.
    pub poll: Call,
    pub id: String,
    pub name: String,
    pub wait: Wait,
}

/// How to wait for jobs that these exchanges started, with these ids. The polls that gave no data
/// are added to `parts`.
pub fn find(
    started: &IndexSet<(usize, &str)>,
    name: &str,
    is_job: bool,
    recording: &Recording,
    parts: &mut HashMap<usize, &'static str>,
) -> Option<Job> {
    let all: Vec<Polls<'_>> = started
        .iter()
        .filter_map(|job| polls(*job, recording))
        .collect();
    let by_change = all
        .iter()
        .find_map(|polls| Some((polls, by_change(polls)?)));
    // A job that was ready at once may not be the next time.
    let by_name = || all.iter().find_map(|polls| Some((polls, by_name(polls)?)));
    let (polls, wait) = by_change.or_else(|| by_name().filter(|_| is_job))?;
    for polls in &all {
        let (last, earlier) = polls.asked.split_last()?;
        let is_only_state = polls.goes_on && !has_rows(&json(last.1));
        let idle = earlier.iter().chain(is_only_state.then_some(last));
        parts.extend(idle.map(|(order, _)| (*order, "it only asks whether a search is ready")));
    }
    let (exchange, charset) = (polls.asked[0].1, sample::charset(recording));
    let mut poll = Call::sent(&exchange.method, &exchange.url, &exchange.request, charset);
    poll.slots
        .retain(|_, value| *value == polls.id || !is_cache_buster(&plain(value)));
    let (id, name) = (polls.id.to_owned(), name.to_owned());
    Some(Job {
        poll,
        id,
        name,
        wait,
    })
}

/// Whether the page asked about an id until the answer changed.
pub fn was_awaited(job: (usize, &str), recording: &Recording) -> bool {
    polls(job, recording).is_some_and(|polls| by_change(&polls).is_some())
}

pub fn has_rows(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(|item| item.is_object() || item.is_array()),
        Value::Object(members) => members.values().any(has_rows),
        _ => false,
    }
}

/// The first request that had a job's id, and its repeats.
struct Polls<'a> {
    id: &'a str,
    asked: Vec<(usize, &'a Exchange)>,
    /// Whether another request had the id afterwards.
    goes_on: bool,
}

fn polls<'a>((start, id): (usize, &'a str), recording: &'a Recording) -> Option<Polls<'a>> {
    let has_id = |exchange: &Exchange| match id.len() {
        8.. => sends(exchange, id),
        _ => exchange.url[url::Position::BeforePath..]
            .split(['/', '?', '=', '&'])
            .any(|p| p == id),
    };
    let later = recording
        .exchanges
        .iter()
        .enumerate()
        .skip(start + 1)
        .take(LOOK_AHEAD);
    let later = later.filter(|(_, exchange)| has_id(exchange) && answer(exchange).is_some());
    let mut series: IndexMap<_, Vec<(usize, &Exchange)>> = IndexMap::new();
    for (order, exchange) in later {
        let query = exchange.url.query_pairs();
        let query: Vec<_> = query
            .filter(|(k, v)| !is_cache_buster(k) && !is_cache_buster(v))
            .collect();
        let request = (
            &exchange.method,
            exchange.url.path(),
            query,
            &exchange.request.body,
        );
        series.entry(request).or_default().push((order, exchange));
    }
    let goes_on = series.len() > 1;
    let asked = series.into_values().next()?;
    let reads = policy::judge(&Attempt::of(asked[0].1), Cause::Unknown).reads();
    reads.then_some(Polls { id, asked, goes_on })
}

/// What the last answer has that none before it had.
fn by_change(polls: &Polls<'_>) -> Option<Wait> {
    let ((_, last), earlier) = polls
        .asked
        .split_last()
        .filter(|(_, rest)| !rest.is_empty())?;
    let before: Vec<Value> = earlier.iter().map(|(_, exchange)| json(exchange)).collect();
    let ready = json(last);
    let mut changed = members(&ready, "");
    changed.retain(|(at, value)| before.iter().all(|own| own.pointer(at) != Some(value)));
    changed.sort_by_key(|(at, _)| !mentions(at, STATE_NAMES));
    let was_there = |at: &str| {
        before
            .iter()
            .any(|own| own.pointer(at).is_some_and(|v| !v.is_null()))
    };
    let state = changed
        .iter()
        .find(|(at, value)| is_state(value) && was_there(at));
    let is_accepted =
        |exchange: &Exchange| answer(exchange).is_some_and(|(status, _)| status == 202);
    let appeared = changed
        .iter()
        .find(|(at, value)| value.is_array() && !was_there(at));
    match (state, appeared) {
        (Some((at, value)), _) => Some(wait(Some(at), Some(value))),
        _ if earlier.iter().all(|(_, own)| is_accepted(own)) && !is_accepted(last) => {
            Some(wait(None, None))
        }
        (None, appeared) => appeared.map(|(at, _)| wait(Some(at), None)),
    }
}

fn by_name(polls: &Polls<'_>) -> Option<Wait> {
    let ready = json(polls.asked.last()?.1);
    let mut all = members(&ready, "").into_iter();
    let state = all.find(|(at, value)| mentions(at, STATE_NAMES) && is_state(value));
    state.map(|(at, value)| wait(Some(&at), Some(value)))
}

fn wait(at: Option<&String>, ready: Option<&Value>) -> Wait {
    let failed = FAILED
        .split(' ')
        .filter(|_| ready.is_some_and(Value::is_string));
    Wait {
        state: at.cloned().map(Take::Json),
        ready: ready.map(plain).into_iter().collect(),
        failed: failed.map(str::to_owned).collect(),
        tries: MAX_TRIES,
    }
}

fn is_state(value: &Value) -> bool {
    let is_name = |text: &str| is_word(text) && !text.contains(|c: char| c.is_ascii_digit());
    value.is_boolean() || value.as_str().is_some_and(is_name)
}

/// The members of an object and of the objects in it, by their pointers.
fn members<'a>(value: &'a Value, at: &str) -> Vec<(String, &'a Value)> {
    let each = value.as_object().into_iter().flatten();
    let each = each.flat_map(|(key, member)| match member {
        Value::Object(_) if at.matches('/').count() < 2 => members(member, &child(at, key)),
        _ => vec![(child(at, key), member)],
    });
    each.collect()
}

fn json(exchange: &Exchange) -> Value {
    formats::json(body(exchange)).unwrap_or_default()
}

const LOOK_AHEAD: usize = 100;
const STATE_NAMES: &str = "state status done ready complete completed finished";
/// A capture seldom sees a job fail. Any other state is waited out, and then named.
const FAILED: &str = "failed failure error cancelled canceled";
