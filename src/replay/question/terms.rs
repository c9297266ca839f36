//! The terms of a question, as a caller writes them.

use crate::outcome::failure::Failure;
use crate::replay::invalid;
use crate::text::wording::{LONGEST_WORD, clip};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Question {
    /// A row must meet all of them.
    pub(super) conditions: Vec<Condition>,
    /// And have this text in some field.
    pub(super) text: Option<String>,
    pub(super) count_by: Option<String>,
    pub(super) sort: Vec<Key>,
    pub(super) limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Condition {
    pub field: String,
    pub test: Test,
    pub value: String,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Test {
    Is,
    IsNot,
    Holds,
    Lacks,
    Below,
    AtMost,
    Above,
    AtLeast,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Key {
    pub field: String,
    pub descends: bool,
}

impl Question {
    /// `None` if nothing is asked.
    pub fn parse(
        conditions: &[String],
        sort: &[String],
        count_by: Option<&str>,
        limit: Option<usize>,
    ) -> Result<Option<Self>, Failure> {
        let keys = sort.iter().flat_map(|keys| keys.split(','));
        let question = Self {
            conditions: conditions
                .iter()
                .map(|text| condition(text))
                .collect::<Result<_, _>>()?,
            text: None,
            count_by: count_by.map(|field| field.trim().to_owned()),
            sort: keys.map(key).collect(),
            limit,
        };
        Ok(Some(question).filter(|question| *question != Self::default()))
    }

    /// A search for some text, and then what else was asked.
    pub fn finding(text: &str, rest: Option<&Self>) -> Self {
        Self {
            text: Some(text.trim().to_lowercase()),
            ..rest.cloned().unwrap_or_default()
        }
    }

    /// The fields of the tool's rows that it names.
    pub fn fields(&self) -> Vec<&str> {
        let sorted = self.sort.iter().filter(|_| self.count_by.is_none());
        let tested = self.conditions.iter().map(|condition| &condition.field);
        let all = tested
            .chain(&self.count_by)
            .chain(sorted.map(|key| &key.field));
        all.map(String::as_str).collect()
    }
}

fn condition(text: &str) -> Result<Condition, Failure> {
    let split = text
        .find(['=', '!', '~', '<', '>'])
        .map(|at| text.split_at(at));
    let parsed = split.and_then(|(field, rest)| {
        let (sign, test) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign))?;
        let value = rest[sign.len()..].trim();
        let unquoted = |quote| value.strip_prefix(quote)?.strip_suffix(quote);
        Some(Condition {
            field: field.trim().to_owned(),
            test: *test,
            value: unquoted('"').or(unquoted('\'')).unwrap_or(value).to_owned(),
        })
    });
    parsed
        .filter(|parsed| !parsed.field.is_empty())
        .ok_or_else(|| {
            invalid(
                format!("`{}` is not a condition.", clip(text, LONGEST_WORD)),
                "Write a field, one of = != ~ !~ < <= > >=, and a value, such as 'price<10'.",
            )
        })
}

fn key(text: &str) -> Key {
    let text = text.trim();
    let (field, descends) = match (text.strip_prefix('-'), text.rsplit_once([':', ' '])) {
        (Some(field), _) => (field, true),
        (None, Some((field, way @ ("asc" | "desc")))) => (field.trim(), way == "desc"),
        _ => (text, false),
    };
    Key {
        field: field.to_owned(),
        descends,
    }
}

/// The longer sign of two that begin alike comes first.
const SIGNS: [(&str, Test); 9] = [
    ("==", Test::Is),
    ("=", Test::Is),
    ("!=", Test::IsNot),
    ("!~", Test::Lacks),
    ("~", Test::Holds),
    ("<=", Test::AtMost),
    ("<", Test::Below),
    (">=", Test::AtLeast),
    (">", Test::Above),
];

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    proptest! {
        #![proptest_config(Config { cases: 256, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

        #[test]
        fn a_value_may_hold_any_sign(field in "[a-zé_]{1,6}", sign in 1..9usize, value in "[aé][a=<>~! é]{0,6}b") {
            let (sign, test) = SIGNS[sign];
            let parsed = condition(&format!("{field} {sign} {value}")).unwrap();
            prop_assert_eq!(parsed, Condition { field, test, value });
        }
    }

    #[test]
    fn a_key_descends_in_any_usual_spelling() {
        for text in ["-made", "made:desc", "made desc"] {
            let field = "made".to_owned();
            assert_eq!(
                key(text),
                Key {
                    field,
                    descends: true
                }
            );
        }
        assert!(!key("made:asc").descends);
        assert!(
            condition("=3").is_err() && condition("made").is_err() && condition("a!b").is_err()
        );
    }
}
