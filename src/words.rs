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
        line.push_str(word);
    }
    line
}
