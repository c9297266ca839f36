//! Judging a browser's requests by what its site has shown so far.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};

use super::message::Message;
use super::template::Template;
use super::{
    AllowedPosts, Attempt, CLICKED, Cause, GRAPHQL_QUERY, Judgement, Links, NO_SIGN, afterwards,
    reading,
};

#[derive(Default)]
pub struct Memory {
    /// What the user says only reads.
    pub allowed: AllowedPosts,
    /// The links of the pages seen, where their addresses are to be held.
    pub links: Links,
    /// The POSTs that read, by route.
    reads: HashMap<String, Vec<Template>>,
    /// Those that give no data, and that a page needs before it asks for its data.
    preludes: HashSet<String>,
    /// The routes that were sent once, and must not be again.
    spent: HashSet<String>,
    /// A page may send a held request again at any time.
    held: HashSet<u64>,
    /// For each POST that was answered with a record which it did not name, that record's id.
    unasked_ids: HashMap<u64, String>,
    /// The words that reads have asked for since the last page was opened.
    asked: HashSet<String>,
}

impl Memory {
    pub fn judge(&mut self, attempt: &Attempt<'_>, cause: Cause) -> Judgement {
        let judgement = self.weigh(attempt, cause);
        match judgement {
            Judgement::Write(_) if attempt.method != "GET" => self.hold_repeats(attempt),
            Judgement::Write(_) | Judgement::Unproved => {}
            Judgement::Read(_) => {
                let message = Message::of(attempt);
                let room = MOST_ASKED.saturating_sub(self.asked.len());
                let texts = message.texts().take(room);
                self.asked.extend(texts.map(|m| m.value.to_lowercase()));
                if attempt.is_posted() {
                    self.learn_read(attempt);
                }
            }
        }
        judgement
    }

    /// Whether a request may be sent again, though nothing on a page asks for it.
    pub fn is_known_read(&self, attempt: &Attempt<'_>) -> bool {
        self.weigh(attempt, Cause::Other).reads()
    }

    /// Notes that a POST's answer was the page's data.
    pub fn learn_read(&mut self, attempt: &Attempt<'_>) {
        let template = Template::of(attempt);
        let known = self.reads.entry(template.route.clone()).or_default();
        if !known.contains(&template) && known.len() < MOST_OF_A_ROUTE {
            known.push(template);
        }
    }

    /// Notes that a page went on loading only once it had a POST's answer.
    pub fn learn_prelude(&mut self, attempt: &Attempt<'_>) {
        self.preludes.insert(Template::of(attempt).route);
    }

    /// Notes that a request wrote, or may have.
    pub fn never_again(&mut self, attempt: &Attempt<'_>) {
        self.spent.insert(identity(attempt));
    }

    /// Takes in the answer to a forwarded request, with its body if it is a script's and has come.
    /// Gives the reason, if that shows a write.
    pub fn answered(
        &mut self,
        attempt: &Attempt<'_>,
        status: u16,
        body: Option<&str>,
    ) -> Option<&'static str> {
        let mut is_new_each_time = || {
            let id = afterwards::unasked_id(attempt, body?)?;
            let earlier = self.unasked_ids.insert(digest(attempt), id.clone())?;
            (earlier != id).then_some(afterwards::NEW_EACH_TIME)
        };
        let reason = afterwards::in_status(attempt, status)
            .or_else(|| afterwards::in_body(attempt, status, body?))
            .or_else(&mut is_new_each_time);
        let reason = reason.filter(|_| !self.allowed.cover(attempt))?;
        self.never_again(attempt);
        Some(reason)
    }

    pub fn hold_repeats(&mut self, attempt: &Attempt<'_>) {
        self.held.insert(digest(attempt));
    }

    pub fn turn_page(&mut self) {
        self.asked.clear();
    }

    /// Whether a read has asked the site for this word since the last page was opened.
    pub fn was_asked(&self, word: &str) -> bool {
        self.asked.contains(&word.to_lowercase())
    }

    fn weigh(&self, attempt: &Attempt<'_>, cause: Cause) -> Judgement {
        use Judgement::{Read, Unproved, Write};

        if cause != Cause::Form && self.allowed.cover(attempt) {
            return Read("the user allowed it");
        }
        if self.spent.contains(&identity(attempt)) {
            return Write("it was sent once, and may have changed something");
        }
        let alone = super::judge(attempt, cause);
        if !attempt.is_posted() {
            let link = self.links.objection(attempt.url).filter(|_| alone.reads());
            return link.map_or(alone, Write);
        }
        if self.held.contains(&digest(attempt)) && alone != Read(GRAPHQL_QUERY) {
            return Write("a repeat of a request that was held");
        }
        if !matches!(alone, Unproved | Write(CLICKED | NO_SIGN)) {
            return alone;
        }
        let template = Template::of(attempt);
        let mut known = self.reads.get(&template.route).into_iter().flatten();
        let is_named = || reading::is_named_a_read(attempt, &Message::of(attempt));
        match cause {
            _ if known.clone().any(|read| read.covers(&template, cause)) => {
                Read("the same request has been seen to read")
            }
            Cause::Load if self.preludes.contains(&template.route) => {
                Read("a page has needed it before")
            }
            Cause::Filter if known.clone().next().is_some() && is_named() => {
                Read("it is named a read, and its route has been seen to read")
            }
            Cause::Filter if known.any(|read| read.is_narrowed_by(&template)) => Unproved,
            _ => alone,
        }
    }
}

/// Equal for the requests that do one thing, to whichever record.
pub fn identity(attempt: &Attempt<'_>) -> String {
    match attempt.is_posted() {
        true => Template::of(attempt).identity(),
        false => format!("{} {}", attempt.method, super::ids::pattern(attempt.url)),
    }
}

fn digest(attempt: &Attempt<'_>) -> u64 {
    let mut hasher = DefaultHasher::new();
    (attempt.method, attempt.url, attempt.body).hash(&mut hasher);
    hasher.finish()
}

const MOST_OF_A_ROUTE: usize = 64;
const MOST_ASKED: usize = 2_000;
