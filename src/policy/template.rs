//! What two POSTs must share for the first one's being a read to say anything of the second.

use std::collections::BTreeSet;

use super::message::Message;
use super::reading::is_reading_key;
use super::{Attempt, Cause, graphql, ids};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Template {
    /// Its method, its path without ids, and its operations.
    pub route: String,
    keys: BTreeSet<String>,
    /// Its values that are single words. One of them may be what chooses the operation.
    words: BTreeSet<(String, String)>,
}

impl Template {
    pub fn of(attempt: &Attempt<'_>) -> Self {
        let message = Message::of(attempt);
        let mut bare = attempt.url.clone();
        bare.set_query(None);
        let mut operations: BTreeSet<String> = message.operations.iter().cloned().collect();
        let stored = graphql::operations(attempt.url, attempt.body).into_iter();
        operations.extend(stored.map(|operation| operation.name));
        let own = || message.members.iter().filter(|m| !is_reading_key(&m.key));
        let is_word = |value: &str| {
            let is_plain = |c: char| c.is_alphabetic() || "_-./".contains(c);
            !value.is_empty() && value.chars().all(is_plain)
        };
        let words = own().filter(|member| is_word(&member.value));
        Self {
            route: format!("{} {} {operations:?}", attempt.method, ids::pattern(&bare)),
            keys: own().map(|member| member.key.clone()).collect(),
            words: words.map(|m| (m.key.clone(), m.value.clone())).collect(),
        }
    }

    /// Whether `other` asks for nothing that this read did not. A search or a filter is there to
    /// send other words.
    pub fn covers(&self, other: &Self, cause: Cause) -> bool {
        let chooses = matches!(cause, Cause::Search | Cause::Filter);
        self.route == other.route
            && other.keys.is_subset(&self.keys)
            && (chooses || other.words.is_subset(&self.words))
    }

    /// Equal for the requests of one route that have the same members.
    pub fn identity(&self) -> String {
        format!("{} {:?}", self.route, self.keys)
    }

    /// Whether `other` is this read with more conditions.
    pub fn is_narrowed_by(&self, other: &Self) -> bool {
        self.route == other.route && !self.keys.is_empty() && self.keys.is_subset(&other.keys)
    }
}
