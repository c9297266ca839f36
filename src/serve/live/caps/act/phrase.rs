//! The ways to read the words that describe a control, such as "the second Edit link". Pure.

use crate::text::words::listed;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Description {
    /// The words of its name. None are needed if it has a role.
    pub name: Vec<String>,
    /// The roles that a noun stood for, parted by spaces.
    pub roles: Option<&'static str>,
    /// Its place among those that fit, from 1. The last is -1.
    pub ordinal: Option<isize>,
    /// Words of its row, its card or its part of the page.
    pub context: Vec<String>,
}

/// Every reading, since "First page", "Sign in" and "New tab" may each be just a name.
/// The words of a quotation are always part of a name or of a context.
pub fn readings(phrase: &str) -> Vec<Description> {
    let all = tokens(phrase);
    let joints = (1..all.len().saturating_sub(1)).filter(|at| all[*at].is(JOINTS));
    let splits = joints.map(|at| (&all[..at], &all[at + 1..]));
    let mut readings = Vec::new();
    for (head, tail) in [(&all[..], &[][..])].into_iter().chain(splits) {
        let context = tail
            .iter()
            .filter(|one| !one.is(ARTICLES) && !one.is(CONTEXT_FILLER));
        let context: Vec<String> = context.map(|one| one.word.clone()).collect();
        if context.is_empty() && !tail.is_empty() {
            continue;
        }
        let head = &head[usize::from(head.len() > 1 && head[0].is(ARTICLES))..];
        for (ordinal, rest) in ordinals(head) {
            readings.extend(nouns(rest).into_iter().map(|(roles, name)| Description {
                name: name.iter().map(|one| one.word.clone()).collect(),
                roles,
                ordinal,
                context: context.clone(),
            }));
        }
    }
    readings.retain(|one| !one.name.is_empty() || one.roles.is_some());
    readings
}

/// Lower-case words. A text of only signs, such as "+", is one word.
pub fn plain_words(text: &str) -> Vec<String> {
    let lower = text.to_lowercase().replace(['\'', '’'], "");
    let words = lower
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty());
    let words: Vec<String> = words.map(str::to_owned).collect();
    match words.is_empty() {
        true => lower.split_whitespace().map(str::to_owned).collect(),
        false => words,
    }
}

struct Token {
    word: String,
    is_quoted: bool,
}

impl Token {
    fn is(&self, list: &str) -> bool {
        !self.is_quoted && listed(list, &self.word)
    }
}

fn tokens(phrase: &str) -> Vec<Token> {
    let parts = phrase.split('"').zip([false, true].into_iter().cycle());
    let tokens = parts.flat_map(|(part, is_quoted)| {
        let words = plain_words(&part.replace(" next to ", " beside "));
        words.into_iter().map(move |word| Token { word, is_quoted })
    });
    tokens.take(MOST_WORDS).collect()
}

fn ordinals(words: &[Token]) -> Vec<(Option<isize>, &[Token])> {
    let mut readings = vec![(None, words)];
    if let [first, rest @ ..] = words {
        let place = (1..).zip(ORDINALS).find(|(_, names)| first.is(names));
        let place = place
            .map(|(place, _)| place)
            .or(first.is("last").then_some(-1));
        readings.extend(place.map(|place| (Some(place), rest)));
    }
    readings
}

/// The words as they are, and without a noun for a role at their end or their start.
fn nouns(words: &[Token]) -> Vec<(Option<&'static str>, &[Token])> {
    let roles = |noun: &[Token]| {
        let joined: String = noun.iter().map(|one| one.word.as_str()).collect();
        let known = NOUNS.iter().find(|(nouns, _)| listed(nouns, &joined));
        known
            .filter(|_| noun.iter().all(|one| !one.is_quoted))
            .map(|(_, roles)| *roles)
    };
    let mut readings = vec![(None, words)];
    for length in 1..=words.len().min(2) {
        let (name, noun) = words.split_at(words.len() - length);
        readings.extend(roles(noun).map(|roles| (Some(roles), name)));
        let (noun, name) = words.split_at(length);
        let name = &name[usize::from(name.len() > 1 && name[0].is(NAMING))..];
        readings.extend(roles(noun).map(|roles| (Some(roles), name)));
    }
    readings
}

const MOST_WORDS: usize = 40;
const ARTICLES: &str = "the a an";
const JOINTS: &str = "in for of on under inside within beside near from at";
const CONTEXT_FILLER: &str = "row line card item entry section area list bar page with";
const NAMING: &str = "named called labelled labeled to for";
const ORDINALS: [&str; 5] = [
    "first 1st",
    "second 2nd",
    "third 3rd",
    "fourth 4th",
    "fifth 5th",
];
/// What people call controls, and the roles that each name may mean.
const NOUNS: [(&str, &str); 12] = [
    ("button icon", "button clickable"),
    ("link page article folder file", "link treeitem"),
    ("tab", "tab"),
    (
        "field input textbox textfield textarea inputfield",
        "textbox searchbox combobox spinbutton",
    ),
    ("box bar", "textbox searchbox combobox spinbutton checkbox"),
    ("checkbox tickbox", "checkbox menuitemcheckbox switch"),
    ("radio radiobutton", "radio menuitemradio"),
    ("switch toggle", "switch checkbox button"),
    ("dropdown list menu select selector", "combobox button"),
    ("option", "option radio checkbox menuitem combobox"),
    ("menuitem item", "menuitem option treeitem"),
    ("slider", "slider"),
];
