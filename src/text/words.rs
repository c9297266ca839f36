//! Splitting names and sentences into words.

use heck::ToSnakeCase;

/// The lower-case words of a sentence or an identifier: `runsFeed-v2` gives `runs`, `feed`, `v2`.
pub fn words(text: &str) -> Vec<String> {
    let snake = text.to_snake_case();
    let parts = snake.split('_').filter(|word| !word.is_empty());
    parts.map(str::to_owned).collect()
}

/// Whether a list of words separated by white space holds `word`.
pub fn listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|entry| entry == word)
}

/// Whether any word of `text` is in a list separated by white space.
pub fn mentions(text: &str, list: &str) -> bool {
    words(text).iter().any(|word| listed(list, word))
}

/// Text on one line, with single spaces.
pub fn squeeze(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        match word.is_ascii() {
            true => line.push_str(word),
            false => line.extend(word.chars().filter(|c| !UNSEEN.contains(c))),
        }
    }
    line
}

/// A name such as `Category:Kilns` as its namespace and the rest.
pub fn namespaced(name: &str) -> Option<(&str, &str)> {
    let (space, rest) = name.split_once(':')?;
    let is_title = |part: &str| part.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase());
    let is_word = space
        .chars()
        .all(|c| c.is_alphabetic() || c == '_' || c == ' ');
    (is_title(space) && is_title(rest) && is_word).then_some((space, rest))
}

/// Whether text holds a listed word. Scripts that put no spaces between words match anywhere.
pub fn says(text: &str, list: &str) -> bool {
    let unspaced = |entry: &&str| entry.chars().all(is_unspaced);
    words(text).iter().any(|word| listed(list, word))
        || (!text.is_ascii()
            && list
                .split_whitespace()
                .filter(unspaced)
                .any(|entry| text.contains(entry)))
}

/// Whether a character is of Chinese, Japanese or Korean writing.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{3040}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}')
}

/// Soft hyphens, zero-width spaces and direction marks, which only steer the layout.
const UNSEEN: [char; 5] = ['\u{ad}', '\u{200b}', '\u{200e}', '\u{200f}', '\u{feff}'];
