//! Matching text against what the user asked for.

use super::vocabulary::{CHORES, GOAL_FILLER, is_unspaced};
use crate::words::{listed, words};

#[derive(Default)]
pub struct Goal {
    stems: Vec<String>,
    /// Pairs of characters, for scripts that put no spaces between words.
    pairs: Vec<String>,
    /// Whether it asks for account, help or settings pages.
    pub is_chore: bool,
}

impl Goal {
    pub fn new(text: &str) -> Self {
        let mut telling = words(text);
        telling.retain(|word| word.chars().count() >= 3 && !listed(GOAL_FILLER, word));
        let letters: Vec<char> = text.chars().collect();
        let pairs = letters
            .windows(2)
            .filter(|pair| pair.iter().copied().all(is_unspaced));
        Self {
            is_chore: telling.iter().any(|word| listed(CHORES, word)),
            stems: telling.iter().map(|word| stem(word)).collect(),
            pairs: pairs.map(String::from_iter).collect(),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.word_in(text).is_some()
    }

    /// The stem of the first of the goal's words that the text has.
    pub fn word_in(&self, text: &str) -> Option<&String> {
        let stems: Vec<String> = words(text).iter().map(|word| stem(word)).collect();
        let spaced = self.stems.iter().find(|stem| stems.contains(stem));
        spaced.or_else(|| self.pairs.iter().find(|pair| text.contains(*pair)))
    }
}

/// Equal for the singular and the plural of most words, in most European languages.
fn stem(word: &str) -> String {
    let bare = word.trim_end_matches(['s', 'e', 'i', 'y']);
    let kept = if bare.chars().count() >= 3 {
        bare
    } else {
        word
    };
    kept.chars().take(6).collect()
}
