//! Choosing words to search for: ones that the site is sure to find, but not in every row.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use indexmap::IndexMap;

use crate::text::words::{is_unspaced, listed};

/// The best few, best first. A word counts most when it is in a row's own text, such as its title,
/// and not in a piece that rows share, such as a status: searches seldom cover those.
pub fn from_rows(rows: &[Vec<String>]) -> Vec<String> {
    let mut repeats: HashMap<&str, usize> = HashMap::new();
    for piece in rows.iter().flatten() {
        *repeats.entry(piece).or_default() += 1;
    }
    let mut seen: IndexMap<String, Tally> = IndexMap::new();
    for row in rows {
        let mut in_row = HashSet::new();
        let mut has_title = false;
        for piece in row {
            let terms = terms_of(piece);
            let is_own = repeats[piece.as_str()] == 1 && !terms.is_empty();
            let is_title = is_own && !std::mem::replace(&mut has_title, true);
            for term in terms.into_iter().filter(|term| in_row.insert(term.clone())) {
                let tally = seen.entry(term).or_default();
                tally.rows += 1;
                tally.own |= is_own;
                tally.title |= is_title;
            }
        }
    }
    seen.retain(|_, tally| tally.rows < rows.len() || rows.len() == 1);
    seen.sort_by_cached_key(|term, tally| {
        let narrows = tally.rows * 2 <= rows.len();
        Reverse((
            narrows,
            tally.title,
            tally.own,
            tally.rows >= 2,
            term.is_ascii(),
            tally.rows.min(4),
        ))
    });
    seen.into_keys().take(MOST_TERMS).collect()
}

/// For a site that has shown no list: each line of a page is taken for a row.
pub fn from_text(text: &str) -> Vec<String> {
    let lines = text
        .lines()
        .filter(|line| line.chars().count() > 30)
        .take(200);
    let sentences: Vec<Vec<String>> = lines.map(|line| vec![line.to_owned()]).collect();
    match from_rows(&sentences) {
        terms if terms.len() >= 2 => terms,
        _ => from_rows(&[vec![text.chars().take(2000).collect()]]),
    }
}

#[derive(Default)]
struct Tally {
    rows: usize,
    own: bool,
    title: bool,
}

fn terms_of(piece: &str) -> Vec<String> {
    let term = |word: &str| {
        if word.chars().all(is_unspaced) {
            return (word.chars().count() >= 2).then(|| word.chars().take(2).collect());
        }
        let fits =
            (4..=20).contains(&word.chars().count()) && word.chars().all(char::is_alphabetic);
        Some(word.to_lowercase()).filter(|word| fits && !listed(COMMON, word))
    };
    piece
        .split(|c: char| !c.is_alphanumeric())
        .filter_map(term)
        .collect()
}

const MOST_TERMS: usize = 6;
/// Words that search engines drop, or that a page puts beside its data.
const COMMON: &str = "this that with from have were will your about there their which when what \
    them then than they been into also more some only over here view true false null none http \
    https second seconds minute minutes hour hours days week weeks month months year years \
    yesterday today last opened closed created updated published edited";
