//! Chooses which exchanges of a large file to keep, so that a busy endpoint never crowds out a
//! rare one, wherever in the file that comes.

use std::collections::{BTreeMap, HashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;

use crate::recording::{Exchange, Message, Outcome};

pub struct Sample {
    /// In nanoseconds since 1970.
    pub started: Option<i128>,
    /// What is wrong with its response's body, completing "N ...".
    pub flaw: Option<&'static str>,
    pub exchange: Exchange,
}

#[derive(Default)]
pub struct Sampler {
    /// By the weight that its family had with it, then by arrival. The last is the first to go.
    kept: BTreeMap<(usize, usize), Kept>,
    /// For each group that a kept sample is in: how many are, and what they weigh.
    groups: HashMap<u64, (usize, usize)>,
    weight: usize,
    arrivals: usize,
    /// Stands in for a time that an entry lacks.
    last_started: i128,
}

impl Sampler {
    /// Calls `dropped` with each exchange that is not kept after all: this one, or earlier ones.
    pub fn offer(&mut self, sample: Sample, mut dropped: impl FnMut(&Exchange)) {
        self.arrivals += 1;
        self.last_started = sample.started.unwrap_or(self.last_started);
        let groups @ [family, shape, request] = groups_of(&sample.exchange);
        let tally = |group| self.groups.get(&group).copied().unwrap_or_default();
        if tally(shape).0 >= MOST_OF_A_SHAPE || tally(request).0 >= MOST_REPEATS {
            return dropped(&sample.exchange);
        }
        let weight = weight_of(&sample.exchange);
        let rank = (tally(family).1 + weight, self.arrivals);
        self.weight += weight;
        for group in groups {
            let tally = self.groups.entry(group).or_default();
            *tally = (tally.0 + 1, tally.1 + weight);
        }
        let kept = Kept {
            order: (self.last_started, self.arrivals),
            sample,
            groups,
            weight,
        };
        self.kept.insert(rank, kept);
        while self.weight > BUDGET
            && let Some((_, last)) = self.kept.pop_last()
        {
            self.forget(&last);
            dropped(&last.sample.exchange);
        }
    }

    pub fn in_time_order(self) -> impl Iterator<Item = Sample> {
        let mut kept: Vec<Kept> = self.kept.into_values().collect();
        kept.sort_by_key(|kept| kept.order);
        kept.into_iter().map(|kept| kept.sample)
    }

    fn forget(&mut self, kept: &Kept) {
        self.weight -= kept.weight;
        for group in kept.groups {
            if let Some((count @ 2.., weight)) = self.groups.remove(&group) {
                self.groups.insert(group, (count - 1, weight - kept.weight));
            }
        }
    }
}

struct Kept {
    sample: Sample,
    order: (i128, usize),
    groups: [u64; 3],
    weight: usize,
}

/// From wide to narrow: requests that differ in a path's last word, in ids alone, and not at all.
fn groups_of(exchange: &Exchange) -> [u64; 3] {
    static OPERATION: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:operationName|method|sha256Hash)": ?"[^"]*"#).expect("a valid pattern")
    });
    let (url, body) = (&exchange.url, exchange.request.body.as_deref());
    let body = body.unwrap_or_default();
    let operation = OPERATION.find(body).map(|found| found.as_str());
    let folder = url.path().rsplit_once('/').unwrap_or_default().0;
    let folder: Vec<_> = words(folder).take(FAMILY_WORDS).collect();
    let family = hash((&exchange.method, url.host_str(), folder, operation));
    let opening = &body[..body.floor_char_boundary(BODY_OPENING)];
    let shape: Vec<_> = words(url.as_str()).chain(words(opening)).collect();
    [family, hash((family, shape)), hash((family, url, body))]
}

/// The words of a text that have no digit, and so are unlikely to be ids.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let tokens = text.split(|c: char| !c.is_alphanumeric() && c != '-');
    tokens.filter(|token| !token.is_empty() && !token.contains(char::is_numeric))
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Roughly the bytes that an exchange takes in memory.
fn weight_of(exchange: &Exchange) -> usize {
    let of_message = |message: &Message| {
        let headers = message.headers.iter();
        let headers = headers.map(|(name, value)| HEADER_WEIGHT + name.len() + value.len());
        headers.sum::<usize>() + message.body.as_ref().map_or(0, String::len)
    };
    let response = match &exchange.outcome {
        Outcome::Answered { response, .. } => of_message(response),
        Outcome::Held { .. } | Outcome::Sent { .. } | Outcome::Failed { .. } => 0,
    };
    EXCHANGE_WEIGHT + exchange.url.as_str().len() + of_message(&exchange.request) + response
}

const BUDGET: usize = 32 * 1024 * 1024;
const MOST_OF_A_SHAPE: usize = 24;
const MOST_REPEATS: usize = 6;
const EXCHANGE_WEIGHT: usize = 8 * 1024;
const HEADER_WEIGHT: usize = 96;
const FAMILY_WORDS: usize = 3;
const BODY_OPENING: usize = 512;
