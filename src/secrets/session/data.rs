//! The values in a session that looked like secrets, and that the site displays as data.

use std::collections::HashSet;

use super::{Session, Storage, worth};
use crate::recording::Recording;
use crate::secrets::displayed::Displayed;
use crate::secrets::names::Sort;
use crate::secrets::personal::{is_name_like, sort_of_cookie_with};

impl Session {
    /// Spares each value that nothing names as a credential and that the recording shows as data,
    /// provided that the session has a credential which it does not show.
    pub fn take_data(&mut self, recording: &Recording) {
        let secrets = self.secrets();
        let displayed = Displayed::among(&secrets.keys().map(|v| &**v).collect(), recording);
        let mut kept = self.kept();
        kept.retain(|one| secrets.contains_key(&one.value));
        let is_csrf = |one: &Kept| one.name.to_ascii_lowercase().contains("srf");
        if kept
            .iter()
            .all(|one| is_csrf(one) || displayed.shows(&one.value))
        {
            return;
        }
        let is_data = |one: &Kept| {
            one.is_whole
                && sort_of_cookie_with(one.name, is_name_like(&one.value)) == Sort::Cookie
                && displayed.is_data(&one.value, one.is_guarded)
        };
        let (spared, others): (Vec<Kept>, Vec<Kept>) = kept.into_iter().partition(is_data);
        let others: HashSet<String> = others.into_iter().map(|one| one.value).collect();
        let spared = spared.into_iter().map(|one| one.value);
        let spared: Vec<String> = spared.filter(|value| !others.contains(value)).collect();
        self.data.extend(spared);
    }

    fn kept(&self) -> Vec<Kept<'_>> {
        let cookies = self.cookies.iter().map(|cookie| Kept {
            name: &cookie.name,
            value: cookie.decoded(),
            is_whole: true,
            is_guarded: cookie.http_only,
        });
        let items = self.storage.values().flat_map(Storage::items);
        let stored = items.flat_map(|(name, item)| {
            worth::in_item(name, item)
                .into_iter()
                .map(move |value| Kept {
                    name,
                    is_whole: value == item.trim_matches('"'),
                    value,
                    is_guarded: false,
                })
        });
        cookies.chain(stored).collect()
    }
}

struct Kept<'a> {
    name: &'a str,
    value: String,
    /// It is all that is kept under its name, and not a member with a name of its own.
    is_whole: bool,
    is_guarded: bool,
}
