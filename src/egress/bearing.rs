//! Ways to ask that leave the shared cookies as they were: as a visitor, and for one read.

use std::sync::{Arc, Mutex};

use http::header::{HeaderMap, SET_COOKIE};

use super::cookies::{Jar, name_of, pairs_of, set_pairs, text_of};
use super::{Egress, Fetched, lock};
use crate::secrets::Cookie;

/// How one clone of an [`Egress`] differs from the others in its direct requests.
#[derive(Clone, Default)]
pub struct Bearing {
    /// The only cookies of a visitor, who has no session.
    pub(super) visitor: Option<Arc<Jar>>,
    pub(super) read: Option<Arc<Read>>,
    last_answer: Option<Arc<Mutex<Option<Fetched>>>>,
}

/// One request with its redirects.
pub struct Read {
    /// The words of each of its arguments.
    arguments: Vec<Vec<String>>,
    withheld: Vec<String>,
    /// The cookies that end with it.
    pub(super) jar: Jar,
}

impl Egress {
    /// A clone that sends no credential, and has cookies of its own.
    pub fn as_visitor(&self) -> Self {
        let mut clone = self.clone();
        clone.1.visitor = Some(Arc::default());
        clone
    }

    /// A clone that keeps its [last answer](Self::last_answer).
    pub fn watched(&self) -> Self {
        let mut clone = self.clone();
        clone.1.last_answer = Some(Arc::default());
        clone
    }

    pub fn last_answer(&self) -> Option<Fetched> {
        lock(self.1.last_answer.as_ref()?).clone()
    }

    /// A clone for one read. A cookie in which the site notes one of the `arguments` lasts through
    /// the read's redirects and no longer, and the `withheld` ones are not sent.
    pub fn for_read(&self, arguments: &[String], withheld: &[String]) -> Self {
        let arguments = arguments.iter().map(|text| words_of(text));
        let mut clone = self.clone();
        clone.1.read = Some(Arc::new(Read {
            arguments: arguments.filter(|words| !words.is_empty()).collect(),
            withheld: withheld.to_vec(),
            jar: Jar::default(),
        }));
        clone
    }

    /// Whether the site tried to keep something of this read in a cookie.
    pub fn dropped_cookies(&self) -> bool {
        self.1.read.as_ref().is_some_and(|r| !r.jar.is_empty())
    }
}

impl Bearing {
    /// The answer's headers without the cookies that end with the read, if it set any.
    pub(super) fn take_in(&self, answer: &Fetched) -> Option<HeaderMap> {
        if let Some(last) = &self.last_answer {
            *lock(last) = Some(answer.clone());
        }
        let read = self.read.as_ref()?;
        let lines = answer.headers.get_all(SET_COOKIE).into_iter();
        let (own, lasting): (Vec<_>, Vec<_>) = lines.partition(|line| {
            Cookie::parse(&text_of(line), &answer.url).is_some_and(|cookie| read.owns(&cookie))
        });
        if own.is_empty() {
            return None;
        }
        let own = own.into_iter().map(|line| (SET_COOKIE, line.clone()));
        read.jar.remember(&answer.url, &own.collect());
        let mut headers = answer.headers.clone();
        headers.remove(SET_COOKIE);
        headers.extend(lasting.into_iter().map(|line| (SET_COOKIE, line.clone())));
        Some(headers)
    }
}

impl Read {
    /// Takes the withheld cookies from a request, except among the first, which it `named` itself.
    pub(super) fn withhold(&self, request: &mut HeaderMap, named: usize) {
        if self.withheld.is_empty() {
            return;
        }
        let mut pairs = pairs_of(request);
        let mut added = pairs.split_off(named.min(pairs.len()));
        added.retain(|pair| self.withheld.iter().all(|name| name != name_of(pair)));
        set_pairs(request, &[pairs, added].concat());
    }

    fn owns(&self, cookie: &Cookie) -> bool {
        let held = words_of(&cookie.decoded());
        let is_held = |words: &Vec<String>| held.windows(words.len()).any(|run| run == words);
        self.withheld.contains(&cookie.name)
            || self.arguments.iter().any(is_held) && could_hold_a_filter(cookie)
    }
}

/// Whether it has neither the name of a credential nor anything as long and random as one.
pub fn could_hold_a_filter(cookie: &Cookie) -> bool {
    let is_random = |word: &String| word.len() >= SHORTEST_TOKEN && word.is_ascii();
    let words = words_of(&cookie.decoded());
    let is_uuid = words.iter().map(String::len).eq([8, 4, 4, 4, 12]);
    !cookie.is_named_a_credential() && !is_uuid && !words.iter().any(is_random)
}

fn words_of(text: &str) -> Vec<String> {
    let words = text.split(|c: char| !c.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty());
    words.map(str::to_lowercase).collect()
}

const SHORTEST_TOKEN: usize = 16;
