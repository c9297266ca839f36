//! Data that an agent may give a page when it may not run scripts there.
//!
//! Pages put their data into HTML, load the addresses in it, and even evaluate it. So it may hold
//! nothing that markup, an address, a call or an assignment is made of.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::outcome::failure::{Code, Failure};
use crate::serve::live::quoted;

/// Takes JSON, or any other text.
pub fn check_plain(data: &str) -> Result<(), Failure> {
    let Some(sign) = sign_in(data) else {
        return Ok(());
    };
    let message = format!(
        "With {} in it, a page could run this as a script.",
        quoted(&sign)
    );
    let instead = "Give plain text, with no URL, no escape and none of < > ( ) = ` \\";
    Err(needs_evaluate(&message, instead))
}

pub fn needs_evaluate(message: &str, instead: &str) -> Failure {
    let suggestion = format!("{instead}, or ask the user to start wma with --allow-evaluate.");
    Failure::new(Code::Refused, message, suggestion)
}

fn sign_in(text: &str) -> Option<String> {
    static SIGN: LazyLock<Regex> = LazyLock::new(|| {
        let signs =
            r"[<>()=`\\]|&#|&\w+;|&[lg]t|%[0-9a-f]{2}|//|(https?|script|data|blob):|__proto__";
        Regex::new(&format!("(?i-u){signs}")).expect("a valid pattern")
    });
    let search = |text: &str| Some(SIGN.find(text)?.as_str().to_owned());
    match serde_json::from_str(text) {
        // Of two members with one name, only the last is in the parsed value.
        Ok(json) => sign_in_json(&json).or_else(|| search(&text.replace('\\', ""))),
        // A browser drops control characters from an address.
        Err(_) => search(&text.replace(char::is_control, "")),
    }
}

fn sign_in_json(json: &Value) -> Option<String> {
    match json {
        Value::String(text) => sign_in(text),
        Value::Array(items) => items.iter().find_map(sign_in_json),
        Value::Object(members) => {
            let mut members = members.iter();
            members.find_map(|(key, member)| sign_in(key).or_else(|| sign_in_json(member)))
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_pass_and_no_spelling_of_markup_an_address_or_a_call_does() {
        for plain in [
            "dark",
            r#"[{"name": "O'Brien & Sons, 50% \"off\"", "at": "2024-01-02T03:04:05Z", "path": "/a/b"}]"#,
            r#"{"inner": "{\"n\": 1}"}"#,
        ] {
            assert_eq!(sign_in(plain), None, "{plain}");
        }
        for (active, sign) in [
            (r#"{"a": "\u003cimg"}"#, "<"),
            (r#"{"<b": 1}"#, "<"),
            (r#"["x\" onerror=go"]"#, "="),
            (r#"["JavaScr\tipt:go"]"#, "Script:"),
            (r#"["//other.test/a.js"]"#, "//"),
            (r#"["{\"a\": \"\\u0028\"}"]"#, "("),
            (r#"{"a": "<b", "a": 1}"#, "<"),
            ("&lt;b", "&lt;"),
            ("%3Cb", "%3C"),
            ("go`1`", "`"),
        ] {
            assert_eq!(sign_in(active).as_deref(), Some(sign), "{active}");
        }
    }
}
