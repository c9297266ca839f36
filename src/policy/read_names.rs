//! The English words by which an API says that an operation reads.
//!
//! They only allow: a word that is missing here leaves a tool off.

use crate::text::words::{listed, words};

/// Whether a summary or an operation's id begins with a verb of reading.
pub fn says_read(text: &str, path: &str) -> bool {
    // At `/mail/7/read`, "Read a message" marks it as read.
    let in_path = words(path);
    let is_clear = |verb: &str| !in_path.iter().any(|word| word == verb);
    begins_with(&words(text), |verb| {
        listed(VERBS, verb) || (listed(AMBIGUOUS, verb) && is_clear(verb))
    })
}

/// Whether the words of a path's last name begin with a verb of reading, as `findByTag` does.
pub fn is_reading_verb(name: &[String]) -> bool {
    begins_with(name, |verb| listed(VERBS, verb) && verb != "returns")
}

/// Whether a word names what is there to be looked at.
pub fn is_reading_noun(word: &str) -> bool {
    listed(NOUNS, word)
}

/// The words of a path segment's last name: `users.getPresence` gives `get`, `presence`.
pub fn last_name(segment: &str) -> Vec<String> {
    let segment = segment.strip_suffix(".json").unwrap_or(segment);
    words(segment.rsplit('.').next().unwrap_or_default())
}

/// A second verb may be joined to the first, as in "get or create".
fn begins_with(name: &[String], is_verb: impl Fn(&str) -> bool) -> bool {
    match name {
        [check, then, ..] if listed("check checks", check) => listed("if whether", then),
        [verb, rest @ ..] => is_verb(verb) && !rest.iter().take(2).any(|w| listed("and or", w)),
        [] => false,
    }
}

const VERBS: &str = "get gets list lists search searches find finds retrieve retrieves lookup \
    count counts describe describes returns";
/// These also name actions.
const AMBIGUOUS: &str = "read reads show shows";
const NOUNS: &str = "me info status version health history summary overview profile latest current";
