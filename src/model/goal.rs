//! Matching text against what the user asked for.

use super::grammar::ascii_words;
use super::lexicon::{GOAL_FILLER, is_chore};
use crate::text::words::{is_unspaced, listed, words};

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
        // A tool is named in ASCII.
        let spelt = telling.iter().filter(|word| !word.is_ascii());
        telling.extend(Vec::from_iter(spelt.flat_map(|word| ascii_words(word))));
        let letters: Vec<char> = text.chars().collect();
        let pairs = letters
            .windows(2)
            .filter(|pair| pair.iter().copied().all(is_unspaced));
        Self {
            is_chore: telling.iter().any(|word| is_chore(word)),
            stems: telling.iter().map(|word| stem(word)).collect(),
            pairs: pairs.map(String::from_iter).collect(),
        }
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.words_in(text).next().is_some()
    }

    /// The stems of the goal's words that the text has.
    pub fn words_in<'a, 'b>(
        &'a self,
        text: &'b str,
    ) -> impl Iterator<Item = &'a String> + use<'a, 'b> {
        let stems: Vec<String> = words(text).iter().map(|word| stem(word)).collect();
        let spaced = self.stems.iter().filter(move |stem| stems.contains(stem));
        spaced.chain(self.pairs.iter().filter(move |pair| text.contains(*pair)))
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
