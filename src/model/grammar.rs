//! Words for names: ASCII spellings, singulars and plurals, and tool names that clients take.

use super::lexicon::{FILLER, GROUPS};
use crate::spec::MAX_TOOL_NAME;
use crate::text::words::{listed, words};

pub fn ascii_words(text: &str) -> Vec<String> {
    let short: String = text.chars().take(80).collect();
    let mut found = words(&deunicode::deunicode(&short));
    found.truncate(6);
    found
}

pub fn singular(word: &str) -> String {
    let strip = |ending: &str, instead: &str| {
        word.strip_suffix(ending)
            .map(|stem| format!("{stem}{instead}"))
    };
    match word {
        "people" => "person".to_owned(),
        _ if word.len() <= 3
            || listed("news series status species", word)
            || ["ss", "us", "is"].iter().any(|e| word.ends_with(e)) =>
        {
            word.to_owned()
        }
        _ if listed("movies cookies", word) => word[..word.len() - 1].to_owned(),
        _ => {
            let endings = [
                ("ies", "y"),
                ("sses", "ss"),
                ("tuses", "tus"),
                ("xes", "x"),
                ("ches", "ch"),
                ("shes", "sh"),
                ("s", ""),
            ];
            endings
                .iter()
                .find_map(|(ending, instead)| strip(ending, instead))
                .unwrap_or(word.to_owned())
        }
    }
}

pub fn plural(word: &str) -> String {
    let is_mass = listed(
        "recent latest popular new all index history activity feed home media archive",
        word,
    );
    match word.strip_suffix('y') {
        _ if is_mass || word.ends_with('s') || word.ends_with("ed") || word.ends_with("ing") => {
            word.to_owned()
        }
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if word.ends_with('x') || word.ends_with("ch") || word.ends_with("sh") => {
            format!("{word}es")
        }
        _ => format!("{word}s"),
    }
}

/// A name of at most the length that clients take, and unlike those taken. `others` are words
/// that could set it apart, the best first.
pub fn tool_name(verb: &str, words: &[String], others: &[String], taken: &[String]) -> String {
    let shortened = |words: &[String], suffix: &str| {
        let mut words = words.to_vec();
        let name = |words: &[String]| [&[verb.to_owned()], words].concat().join("_");
        while words.len() > 2 && name(&words).len() + suffix.len() > MAX_TOOL_NAME {
            match words.iter().position(|word| word == "by") {
                Some(at) if at > 0 => words.truncate(at),
                _ => drop(words.remove(words.len() - 2)),
            }
        }
        let name: String = name(&words)
            .chars()
            .take(MAX_TOOL_NAME - suffix.len())
            .collect();
        format!("{}{suffix}", name.trim_end_matches('_'))
    };
    let own = shortened(words, "");
    let others = others
        .iter()
        .filter(|word| !own.split('_').any(|part| part == *word));
    let qualified = others.map(|word| {
        let rest = words.iter().filter(|other| *other != word);
        shortened(
            &std::iter::once(word)
                .chain(rest)
                .cloned()
                .collect::<Vec<_>>(),
            "",
        )
    });
    let numbered = (2..).map(|n| shortened(words, &format!("_{n}")));
    let mut names = std::iter::once(own.clone())
        .chain(qualified)
        .chain(numbered);
    names.find(|name| !taken.contains(name)).unwrap_or_default()
}

/// The singular of a path segment that names a kind of record, as `issues` does.
pub fn kind_of(segment: &str) -> Option<String> {
    let word = ascii_words(segment).pop().filter(|word| !is_filler(word))?;
    (singular(&word) != word || listed(GROUPS, &word) || listed("user wiki page", &word))
        .then(|| singular(&word))
}

/// Whether any address might have the word, whatever it is about.
pub fn is_filler(word: &str) -> bool {
    let mut version = word.trim_start_matches('v').chars();
    version.all(|c| c.is_ascii_digit()) || word.len() < 2 || listed(FILLER, word)
}
