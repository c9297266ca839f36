//! Decides, from all that was seen of a value, whether it is a secret and how far to chase it.

use super::names::Sort;
use super::personal::is_handle;
use super::placeholder::holds_placeholder;
use super::texts::{Form, Place, Side};
use crate::text::words::listed;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Verdict {
    Stays(&'static str),
    /// Replaced where its name marks it. Elsewhere, the same characters mean something else.
    ReplaceWhereNamed,
    ReplaceEverywhere,
}

/// What is known of one value.
#[derive(Debug, Default)]
pub struct Evidence {
    seen: Vec<(Sort, Side)>,
    /// The endpoint whose response showed it before any request did.
    issuer: Option<String>,
    sent_to_issuer: bool,
    sent_elsewhere: bool,
    sent_home: bool,
    /// A response gave it as a record's id or as a cursor.
    pub is_data: bool,
    /// It is also the name of a field, which must stay readable.
    pub is_name: bool,
    /// It is a secret of the session in use.
    pub is_held: bool,
}

impl Evidence {
    pub fn note(&mut self, sort: Sort, place: Place) {
        let is_referer = place.form == Form::Header("referer");
        match place.side {
            Side::Response if self.seen.is_empty() => self.issuer = Some(place.endpoint.to_owned()),
            Side::Request if !is_referer && !place.endpoint.is_empty() => {
                let to_issuer = self.issuer.as_deref() == Some(place.endpoint);
                self.sent_to_issuer |= to_issuer;
                self.sent_elsewhere |= !to_issuer;
                self.sent_home |= !place.foreign;
            }
            _ => {}
        }
        if !self.seen.contains(&(sort, place.side)) {
            self.seen.push((sort, place.side));
        }
    }

    /// Whether someone entered it as a password.
    pub fn shows_login(&self, value: &str) -> bool {
        let entered = |side| self.seen.contains(&(Sort::Password, side));
        (entered(Side::User) || entered(Side::Request)) && !listed(SWITCHES, value)
    }

    /// Whether nothing but a name such as `sid` has cast doubt on it.
    pub fn is_only_doubtful(&self) -> bool {
        !self.is_held && self.seen.iter().all(|(sort, _)| *sort == Sort::Doubtful)
    }

    /// Whether it was seen only in cookies whose names say nothing.
    pub fn is_only_in_cookies(&self) -> bool {
        self.seen.iter().all(|(sort, _)| *sort == Sort::Cookie)
    }

    pub fn judge(&self, value: &str, logged_out: bool) -> Verdict {
        let only = |sort| self.seen.iter().all(|seen| seen.0 == sort);
        if holds_placeholder(value) {
            Verdict::Stays("already replaced")
        } else if self.is_held {
            self.reach(true)
        } else if self.shows_login(value) {
            self.reach(value.len() >= SHORTEST_CHASED_PASSWORD)
        } else if is_short_and_plain(value) {
            Verdict::Stays("short and plain")
        } else if self.is_only_shown() && is_prose(value) {
            Verdict::Stays("a label")
        } else if only(Sort::Doubtful) && self.is_data {
            Verdict::Stays("an id or a cursor")
        } else if only(Sort::Doubtful) && self.sent_to_issuer && !self.sent_elsewhere {
            Verdict::Stays("a paging token")
        } else if logged_out && self.is_public_key() {
            Verdict::Stays("served to every visitor")
        } else if only(Sort::Cookie) {
            let is_ordinary = self.is_data || is_setting(value) || is_handle(value);
            self.reach(value.len() >= SHORTEST_CHASED && !is_ordinary)
        } else {
            self.reach(value.len() >= SHORTEST_CHASED)
        }
    }

    fn reach(&self, distinctive: bool) -> Verdict {
        match distinctive && !self.is_name {
            true => Verdict::ReplaceEverywhere,
            false => Verdict::ReplaceWhereNamed,
        }
    }

    fn is_only_shown(&self) -> bool {
        self.seen.iter().all(|(sort, side)| {
            matches!(side, Side::Response | Side::Page)
                && !matches!(sort, Sort::Cookie | Sort::Session)
        })
    }

    /// An API key, or a token for another origin that no response issued: one built into a script.
    fn is_public_key(&self) -> bool {
        let any = |test: fn(&(Sort, Side)) -> bool| self.seen.iter().any(test);
        let personal = any(|(sort, side)| {
            *side == Side::User || matches!(sort, Sort::Password | Sort::Session | Sort::Cookie)
        });
        let built_in = self.sent_elsewhere && !self.sent_home && self.issuer.is_none();
        !personal && (built_in || any(|(sort, _)| *sort == Sort::ApiKey))
    }
}

fn is_short_and_plain(value: &str) -> bool {
    let is_small_number = value.len() < 6 && !value.contains(char::is_alphabetic);
    value.len() < 4
        || is_small_number
        || value.len() < SHORTEST_CHASED && is_wordy(value)
        || listed(SWITCHES, value)
}

/// Text for people, as in a page's translations: `"password": "Mot de passe"`.
fn is_prose(value: &str) -> bool {
    let is_pem = value.starts_with("-----BEGIN");
    !is_pem && value.contains(char::is_whitespace)
        || !value.is_ascii()
        || value.len() < 16 && is_wordy(value)
        || is_location(value)
}

/// What a cookie holds when it only remembers a choice, a time or a place.
pub(super) fn is_setting(value: &str) -> bool {
    let is_number = value.len() < 20 && !value.contains(char::is_alphabetic);
    is_number || is_location(value) || is_wordy(value) && (value.len() < 16 || value.contains('/'))
}

fn is_location(value: &str) -> bool {
    let is_path = value.starts_with('/') && !value.contains(|c: char| c.is_ascii_uppercase());
    is_path || value.starts_with("http://") || value.starts_with("https://")
}

/// Made of words, each in lower case, upper case or title case.
pub(super) fn is_wordy(value: &str) -> bool {
    value.split([' ', '-', '_', '.', '/', ',']).all(|word| {
        let lower_tail = word.chars().skip(1).all(char::is_lowercase);
        word.len() <= 14
            && word.chars().all(char::is_alphabetic)
            && (lower_tail || word.chars().all(char::is_uppercase))
    })
}

const SHORTEST_CHASED: usize = 8;
const SHORTEST_CHASED_PASSWORD: usize = 6;
pub(super) const SWITCHES: &str = "0 1 on off yes no true false null undefined required optional \
    same-origin";
