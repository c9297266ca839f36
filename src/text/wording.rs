//! Small helpers for messages that people and agents read.

/// The known word that a mistyped one most likely meant.
pub fn nearest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = clip(word, LONGEST_WORD).to_lowercase();
    let likeness = |known: &str| strsim::jaro_winkler(&word, &known.to_lowercase());
    let scored = known.into_iter().map(|known| (likeness(known), known));
    let best = scored.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (best.0 >= LIKELY).then_some(best.1)
}

/// A sentence that offers the nearest of the known words, or else lists them.
pub fn suggest<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    match nearest(word, known.iter().copied()) {
        Some(nearest) => format!("Did you mean `{nearest}`?"),
        None if known.is_empty() => "There are none to choose from.".to_owned(),
        None => format!("Use one of: {}.", list(known, LONGEST_LIST)),
    }
}

/// Words joined by commas, as many as fit in about `bytes`, then a count of the rest.
pub fn list<'a>(words: impl IntoIterator<Item = &'a str>, bytes: usize) -> String {
    let mut text = String::new();
    let mut words = words.into_iter();
    while let Some(word) = words.next() {
        let word = clip(word, LONGEST_WORD);
        if !text.is_empty() && text.len() + word.len() > bytes {
            return format!("{text} and {} more", words.count() + 1);
        }
        text += if text.is_empty() { "" } else { ", " };
        text += &word;
    }
    text
}

/// Text of at most so many characters, ending in an ellipsis if it was longer.
pub fn clip(text: &str, characters: usize) -> String {
    if text.chars().nth(characters).is_none() {
        return text.to_owned();
    }
    let kept = text.chars().take(characters.saturating_sub(1));
    kept.chain(['…']).collect()
}

/// "1 tool", "2 tools".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Characters that hide or reorder text. The joiners, which some scripts need, are not among them.
pub fn is_invisible(c: char) -> bool {
    matches!(c,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}'
        | '\u{2060}'..='\u{206f}' | '\u{feff}' | '\u{e0000}'..='\u{e007f}')
}

/// Text with each control or invisible character written as its JSON escape.
pub fn visible(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || is_invisible(c) {
            let mut units = [0; 2];
            shown.extend(
                c.encode_utf16(&mut units)
                    .iter()
                    .map(|unit| format!("\\u{unit:04x}")),
            );
        } else {
            shown.push(c);
        }
    }
    shown
}

/// The longest name or value that a message quotes in full.
pub const LONGEST_WORD: usize = 80;

const LONGEST_LIST: usize = 800;
const LIKELY: f64 = 0.82;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_near_miss_is_corrected_and_a_far_one_gets_the_list() {
        let known = ["enabled", "effect"];
        assert_eq!(suggest("enable", known), "Did you mean `enabled`?");
        assert_eq!(suggest("zzz", known), "Use one of: enabled, effect.");
    }

    #[test]
    fn long_lists_and_words_say_that_they_were_cut() {
        assert_eq!(
            list(["one", "two", "three", "four"], 8),
            "one, two and 2 more"
        );
        assert_eq!(clip("ééééé", 3), "éé…");
        assert_eq!(clip("ééé", 3), "ééé");
    }
}
