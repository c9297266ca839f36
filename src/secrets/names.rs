//! What the name of a header, parameter, field or member says about its value.

use crate::text::words::{listed, words};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// Typed by a person, so it can look like anything.
    Password,
    /// Belongs to one visit: a session id, a CSRF token or a nonce.
    Session,
    /// A credential for an API, whether issued to one visitor or built into the site.
    Token,
    ApiKey,
    /// A secret unless it proves to be a paging token or a record's id.
    Doubtful,
    /// A cookie whose name says nothing.
    Cookie,
}

/// Part of every name that `sort_of` knows, so that a text can be searched for them quickly.
pub const STEMS: &str = "token|secret|pass|pwd|csrf|xsrf|nonce|key|auth|sess|sid|jwt|bearer|\
    credential|signature|saml|verifier|assertion|otp|cvv|cvc|card|ticket";

pub fn sort_of(name: &str) -> Option<Sort> {
    let mut words = words(name);
    while words.len() > 1 && words.last().is_some_and(|word| is_filler(word)) {
        words.pop();
    }
    let joined = words.concat();
    let joined = joined.trim_end_matches(|c: char| c.is_ascii_digit());
    let last = words.last()?.trim_end_matches(|c: char| c.is_ascii_digit());
    let ends = |endings: &str| endings.split(' ').any(|ending| joined.ends_with(ending));
    let has = |parts| holds_any(joined, parts);
    if ends(PASSWORD_ENDINGS) || listed(PASSWORD_WORDS, last) {
        Some(Sort::Password)
    } else if ends(SESSION_ENDINGS) || has(SESSION_PARTS) && ends("token key") {
        Some(Sort::Session)
    } else if ends(API_KEY_ENDINGS) {
        Some(Sort::ApiKey)
    } else if !has("auth access secret") && words.iter().any(|word| is_paging(word)) {
        None
    } else if listed(DOUBTFUL_NAMES, joined) || ends("sessionid signature") {
        Some(Sort::Doubtful)
    } else {
        (ends(TOKEN_ENDINGS) || last == "auth").then_some(Sort::Token)
    }
}

/// A header carries no record's id, and one that ends in `key` is nearly always a credential.
pub fn sort_of_header(name: &str) -> Option<Sort> {
    match sort_of(name) {
        Some(Sort::Doubtful) => Some(Sort::Token),
        None if name.ends_with("-key") && !holds_any(name, PLAIN_KEYS) => Some(Sort::ApiKey),
        sort => sort,
    }
}

pub fn sort_of_cookie(name: &str) -> Sort {
    // A sidebar is no `sid`, and an author is not `auth`.
    let lower = name.to_ascii_lowercase().replace("authori", "auth");
    let lower = lower.replace("side", " ").replace("author", " ");
    let telling = holds_any(&lower, COOKIE_PARTS);
    match telling || sort_of(name).is_some() {
        true => Sort::Session,
        false => Sort::Cookie,
    }
}

/// Whether a field's label or selector shows that what is typed into it is a secret.
pub fn is_secret_field(label: &str) -> bool {
    let lower = label.to_lowercase();
    holds_any(&lower, PASSWORD_ENDINGS)
        || matches!(sort_of(label), Some(Sort::Password | Sort::ApiKey))
}

fn holds_any(text: &str, parts: &str) -> bool {
    parts.split(' ').any(|part| text.contains(part))
}

fn is_filler(word: &str) -> bool {
    listed(FILLERS, word) || word.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_paging(word: &str) -> bool {
    listed(PAGING_WORDS, word.strip_suffix("token").unwrap_or(word))
}

/// Words that may follow the telling one, as in `password_confirmation`.
const FILLERS: &str = "again confirm confirmation hash new old repeat value";
const PASSWORD_ENDINGS: &str = "password passwd passwort passphrase passcode cardnumber";
const PASSWORD_WORDS: &str = "pass pwd otp totp cvv cvc";
const SESSION_ENDINGS: &str = "csrf xsrf nonce sessid jsessionid samlresponse codeverifier \
    assertion refreshtoken";
const SESSION_PARTS: &str = "csrf xsrf authenticity verification forgery sess form";
const API_KEY_ENDINGS: &str = "apikey appkey accesskey accesskeyid applicationkey subscriptionkey \
    clientkey consumerkey";
const TOKEN_ENDINGS: &str = "token secret secretkey privatekey authkey jwt bearer authorization \
    credential credentials";
const DOUBTFUL_NAMES: &str = "token sid session ticket";
const PAGING_WORDS: &str = "after before continuation continue cursor delta marker more next \
    nextpage offset page pagination paging prev previous resume resumption scroll skip start \
    starting sync";
const PLAIN_KEYS: &str = "websocket idempotency surrogate cache partition";
const COOKIE_PARTS: &str = "sess sid auth token csrf xsrf login remember";
