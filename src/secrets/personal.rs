//! Values that a site keeps beside its credentials, and that are only what they look like: who is
//! logged in, and what they last looked at.

use super::judge::is_wordy;
use super::names::{Sort, sort_of, sort_of_cookie};
use crate::text::words::{listed, words};

/// As [`sort_of_cookie`], except that `login` says nothing when it holds what may be a user's name.
pub fn sort_of_cookie_with(name: &str, may_be_a_name: bool) -> Sort {
    match may_be_a_name && words(name).last().is_some_and(|last| listed(PEOPLE, last)) {
        true => Sort::Cookie,
        false => sort_of_cookie(name),
    }
}

/// One or two words and perhaps a small number, as people and projects are called.
pub fn is_handle(value: &str) -> bool {
    let is_mark = |c: char| c.is_ascii_digit() || "-_. +".contains(c);
    let stem = value.trim_end_matches(is_mark);
    let is_word = |word: &String| {
        let vowels = word.matches(['a', 'e', 'i', 'o', 'u', 'y']).count();
        let is_hex = word.bytes().all(|byte| byte.is_ascii_hexdigit());
        let can_be_said =
            word.len() == 1 || (vowels * 6 >= word.len() && (word.len() < 5 || !is_hex));
        word.chars().all(char::is_alphabetic) && (!word.is_ascii() || is_wordy(word) && can_be_said)
    };
    let all = words(stem);
    (1..=2).contains(&all.len())
        && all.iter().all(is_word)
        && stem
            .chars()
            .all(|c| c.is_alphabetic() || "-_. +".contains(c))
        && value.len() - stem.len() <= LONGEST_NUMBER
}

/// Short, and with few capitals and numbers, as a random text is not.
pub fn is_name_like(value: &str) -> bool {
    let numbers = value
        .split(|c: char| !c.is_ascii_digit())
        .filter(|run| !run.is_empty());
    let capitals = value.matches(|c: char| c.is_ascii_uppercase()).count();
    let is_plain = value.chars().count() <= LONGEST_NAME
        && value
            .chars()
            .all(|c| c.is_alphanumeric() || "-_. ".contains(c))
        && value.contains(|c: char| c.is_alphabetic() && !c.is_ascii_hexdigit())
        && numbers.count() + capitals <= 3;
    is_plain || is_handle(value)
}

pub fn is_digest(value: &str) -> bool {
    matches!(value.len(), 32 | 40 | 64) && value.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A digest under a name that says what it is of, as `lastSeenCommit` does. Keys look the same, so
/// under any other name it stays a secret.
pub fn is_bookmark(name: &str, value: &str) -> bool {
    is_digest(value)
        && words(name).iter().any(|word| listed(BOOKMARKS, word))
        && !name.to_ascii_lowercase().contains("key")
        && sort_of(name).is_none()
        && sort_of_cookie(name) == Sort::Cookie
}

/// With the mark before it.
const LONGEST_NUMBER: usize = 5;
const LONGEST_NAME: usize = 23;
const PEOPLE: &str = "login user username name";
const BOOKMARKS: &str = "commit sha revision version build etag checksum viewed visited selected \
    recent";

#[cfg(test)]
mod tests {
    use crate::secrets::{Cookie, secrets_in_item};

    #[test]
    fn a_name_is_no_secret_and_a_token_is_one_under_any_name() {
        for (line, is_secret) in [
            ("login=tomas1974", false),
            ("author=pnovak77", false),
            ("sidebar=harbour-2031", false),
            ("wikiUserName=TomasNovakowski; HttpOnly", false),
            ("who=tomas.novak1974; HttpOnly", false),
            (
                "auth_user=%E5%B1%B1%E7%94%B0%E5%A4%AA%E9%83%8E; HttpOnly",
                false,
            ),
            ("login=k7qpmxwlr4vbnz", true),
            ("login=Zq81xKw0Lp", true),
            ("user=a81f09c2d7e4; HttpOnly", true),
            ("who=qzkxwvbnrtpl42; HttpOnly", true),
            ("authorization=tomas1974", true),
            ("session=tomas1974", true),
            ("APISID=tomas1974", true),
            ("remember=tomas1974", true),
            ("password=tomas1974", true),
        ] {
            let cookie = Cookie::parse(line, &"https://site.test".parse().unwrap()).unwrap();
            assert_eq!(cookie.is_secret(), is_secret, "{line}");
        }
        for (key, count) in [
            ("last_commit", 0),
            ("k", 1),
            ("buildToken", 1),
            ("selectedKey", 1),
        ] {
            assert_eq!(secrets_in_item(key, &"7c".repeat(20)).len(), count, "{key}");
        }
    }
}
