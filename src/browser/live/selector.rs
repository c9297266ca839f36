//! The ways in which a caller names an element.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

use crate::text::words::{listed, squeeze};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", from = "String")]
pub enum Selector {
    /// Frame 0 is the top frame.
    Ref {
        frame: usize,
        element: u64,
    },
    /// A role, and a name that may be empty.
    Role(String, String),
    Text(String),
    TestId(String),
    Css(String),
}

impl From<String> for Selector {
    fn from(text: String) -> Self {
        static REF: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"^(?:\w+ ".*" \[|\w+ \[|\[)?(?:(?:aria-)?ref=)?(?:f([0-9]{1,9}))?e([0-9]{1,15})\]?$"#,
            )
        });
        static ROLE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"^(?:(?:role=)?([a-z]+) +(".*"|'.*')|role=([a-z]+)(?:\[name=(.*?)[is]?\])?|getByRole\(['"]([a-z]+)['"](?:, *\{ *name: *(".*?"|'.*?').*\})?\))$"#,
            )
        });
        let text = text.trim();
        if let Some(found) = REF.captures(text) {
            let number = |group| found.get(group).and_then(|n| n.as_str().parse().ok());
            let (frame, element): (u64, u64) = (number(1).unwrap_or(0), number(2).unwrap_or(0));
            let frame = frame as usize;
            return Self::Ref { frame, element };
        }
        if let Some(found) = ROLE.captures(text) {
            let mut groups = found.iter().skip(1).flatten().map(|group| group.as_str());
            let role = groups.next().unwrap_or_default().to_owned();
            return Self::Role(role, unquoted(groups.next().unwrap_or_default()));
        }
        match text.split_once('=') {
            Some(("text", rest)) => Self::Text(unquoted(rest)),
            Some(("testid" | "data-testid", rest)) => Self::TestId(unquoted(rest)),
            Some(("css", rest)) => Self::Css(rest.to_owned()),
            _ if listed(BARE_ROLES, text) => Self::Role(text.to_owned(), String::new()),
            _ => Self::Css(text.to_owned()),
        }
    }
}

impl std::fmt::Display for Selector {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let short =
            |text: &str| crate::text::wording::clip(text, crate::text::wording::LONGEST_WORD);
        match self {
            Self::Ref { frame: 0, element } => write!(f, "e{element}"),
            Self::Ref { frame, element } => write!(f, "f{frame}e{element}"),
            Self::Role(role, name) if name.is_empty() => write!(f, "role={}", short(role)),
            Self::Role(role, name) => write!(f, "{} {:?}", short(role), short(name)),
            Self::Text(text) => write!(f, "text={:?}", short(text)),
            Self::TestId(id) => write!(f, "testid={:?}", short(id)),
            Self::Css(css) => write!(f, "css={:?}", short(css)),
        }
    }
}

fn unquoted(text: &str) -> String {
    let single = text.strip_prefix('\'').and_then(|t| t.strip_suffix('\''));
    let plain = || single.unwrap_or(text).to_owned();
    squeeze(&serde_json::from_str(text).unwrap_or_else(|_| plain()))
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// Roles that are not also the names of tags.
const BARE_ROLES: &str = "textbox searchbox combobox checkbox radio slider spinbutton navigation \
    alert status listbox heading banner contentinfo complementary dialog main";

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn each_spelling_of_a_target_is_read() {
        let role = |name: &str| Selector::Role("button".into(), name.into());
        let of = |frame, element| Selector::Ref { frame, element };
        for (text, expected) in [
            ("e12", of(0, 12)),
            ("[ref=f5e1]", of(5, 1)),
            (r#"link "A [e9]" [e3]"#, of(0, 3)),
            (r#"button "Say \"hi\"""#, role("Say \"hi\"")),
            (r#"button "[e9]""#, role("[e9]")),
            (r#"role=button[name="Save"i]"#, role("Save")),
            ("getByRole('button', { name: 'Save' })", role("Save")),
            ("role=button", role("")),
            ("text=a = b", Selector::Text("a = b".into())),
            ("data-testid=row", Selector::TestId("row".into())),
            ("input[name=q]", Selector::Css("input[name=q]".into())),
            ("#e12", Selector::Css("#e12".into())),
        ] {
            assert_eq!(Selector::from(text.to_owned()), expected, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_name_as_a_snapshot_quotes_it_is_read_back(name in "\\PC{0,40}") {
            let text = format!("link {}", serde_json::json!(name));
            prop_assert_eq!(Selector::from(text), Selector::Role("link".into(), squeeze(&name)));
        }
    }
}
