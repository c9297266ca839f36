//! The names of keys, as `KeyboardEvent.key` has them, and what a US keyboard sends for each.

use serde::Deserialize;

use crate::text::wording::{LONGEST_WORD, clip};

/// A key, and the modifiers held with it, as in `Control+Shift+a`.
#[derive(Debug, Clone, PartialEq, Eq, Deserialize)]
#[serde(try_from = "String")]
pub struct Chord {
    pub(super) modifiers: Vec<Modifier>,
    pub key: String,
    pub(super) code: String,
    pub(super) number: i64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
pub enum Modifier {
    Alt = 1,
    #[cfg_attr(not(target_os = "macos"), serde(alias = "ControlOrMeta"))]
    #[serde(alias = "Ctrl")]
    Control = 2,
    #[cfg_attr(target_os = "macos", serde(alias = "ControlOrMeta"))]
    #[serde(alias = "Cmd")]
    Meta = 4,
    Shift = 8,
}

impl Modifier {
    pub(super) fn bits(all: &[Self]) -> i64 {
        all.iter().fold(0, |bits, one| bits | *one as i64)
    }
}

impl Chord {
    /// A key by a name that is known to be valid.
    pub fn named(name: &str) -> Self {
        Self::try_from(name.to_owned()).expect("a known key")
    }

    pub(super) fn typing(character: char) -> Self {
        let upper = character.to_ascii_uppercase();
        let (code, number) = match upper {
            'A'..='Z' => (format!("Key{upper}"), upper as i64),
            '0'..='9' => (format!("Digit{upper}"), upper as i64),
            ' ' => ("Space".to_owned(), 32),
            _ => {
                let sign = SIGNS.iter().find(|(signs, ..)| signs.contains(character));
                sign.map_or((String::new(), 0), |(_, code, n)| ((*code).to_owned(), *n))
            }
        };
        Self {
            modifiers: Vec::new(),
            key: character.to_string(),
            code,
            number,
        }
    }

    /// What it types, if anything.
    pub(super) fn text(&self) -> Option<String> {
        let is_shortcut = self.modifiers.iter().any(|held| *held != Modifier::Shift);
        match self.key.as_str() {
            _ if is_shortcut => None,
            "Enter" => Some("\r".to_owned()),
            key => (key.chars().count() == 1).then(|| key.to_owned()),
        }
    }
}

impl TryFrom<String> for Chord {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let unknown = || format!("{:?} is not a key", clip(&text, LONGEST_WORD));
        let last = text.char_indices().last().map_or(0, |(at, _)| at);
        let (held, name) = text.split_at(text[..last].rfind('+').map_or(0, |at| at + 1));
        let modifier = |name: &str| serde_json::from_value(name.into()).map_err(|_| unknown());
        let modifiers: Vec<Modifier> = held
            .split_terminator('+')
            .map(modifier)
            .collect::<Result<_, _>>()?;
        let mut characters = name.chars();
        let key = match (characters.next(), characters.next()) {
            (Some(only), None) if only.is_control() => return Err(unknown()),
            (Some(only), None) if modifiers.contains(&Modifier::Shift) => {
                Self::typing(only.to_ascii_uppercase())
            }
            (Some(only), None) => Self::typing(only),
            _ if name.eq_ignore_ascii_case("space") => Self::typing(' '),
            _ => {
                let functions = (1..=12).map(|n| (format!("F{n}"), 111 + n));
                let mut all = NAMED
                    .map(|(key, n)| (key.to_owned(), n))
                    .into_iter()
                    .chain(functions);
                let known = all.find(|(key, _)| key.eq_ignore_ascii_case(name));
                let (key, number) = known.ok_or_else(unknown)?;
                let side = if matches!(number, 16..=18 | 91) {
                    "Left"
                } else {
                    ""
                };
                Self {
                    modifiers: Vec::new(),
                    code: format!("{key}{side}"),
                    key,
                    number,
                }
            }
        };
        Ok(Self { modifiers, ..key })
    }
}

impl std::fmt::Display for Chord {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.modifiers
            .iter()
            .try_for_each(|held| write!(f, "{held:?}+"))?;
        f.write_str(if self.key == " " { "Space" } else { &self.key })
    }
}

const NAMED: [(&str, i64); 19] = [
    ("Backspace", 8),
    ("Tab", 9),
    ("Enter", 13),
    ("Shift", 16),
    ("Control", 17),
    ("Alt", 18),
    ("Escape", 27),
    ("PageUp", 33),
    ("PageDown", 34),
    ("End", 35),
    ("Home", 36),
    ("ArrowLeft", 37),
    ("ArrowUp", 38),
    ("ArrowRight", 39),
    ("ArrowDown", 40),
    ("Insert", 45),
    ("Delete", 46),
    ("Meta", 91),
    ("ContextMenu", 93),
];
const SIGNS: [(&str, &str, i64); 11] = [
    (";:", "Semicolon", 186),
    ("=+", "Equal", 187),
    (",<", "Comma", 188),
    ("-_", "Minus", 189),
    (".>", "Period", 190),
    ("/?", "Slash", 191),
    ("`~", "Backquote", 192),
    ("[{", "BracketLeft", 219),
    ("\\|", "Backslash", 220),
    ("]}", "BracketRight", 221),
    ("'\"", "Quote", 222),
];

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_chord_is_read_whatever_its_last_key() {
        for (text, shown, typed) in [
            ("Ctrl++", "Control++", None),
            ("+", "+", Some("+")),
            ("Shift+a", "Shift+A", Some("A")),
            ("enter", "Enter", Some("\r")),
            ("Space", "Space", Some(" ")),
            ("é", "é", Some("é")),
            ("Alt+F4", "Alt+F4", None),
        ] {
            let chord = Chord::named(text);
            assert_eq!(
                (chord.to_string().as_str(), chord.text().as_deref()),
                (shown, typed)
            );
        }
        for text in ["", "Hyper+a", "Enterr", "\r", "Control+"] {
            assert!(Chord::try_from(text.to_owned()).is_err(), "{text:?}");
        }
    }

    proptest! {
        #[test]
        fn what_is_read_is_shown_as_the_same_chord(text in "(Shift\\+|Alt\\+|\\+)*\\PC{0,2}") {
            if let Ok(chord) = Chord::try_from(text) {
                prop_assert_eq!(Chord::named(&chord.to_string()), chord);
            }
        }
    }
}
