//! What a site's scripts keep in the browser, and which of it a session takes.

use std::collections::{BTreeMap, HashSet};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Session, worth};

/// One origin's `localStorage`, `sessionStorage` and IndexedDB.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Storage {
    pub local: BTreeMap<String, String>,
    pub session: BTreeMap<String, String>,
    /// Keys and values are JSON: `[database]` has a database's layout, and `[database, store, key]`
    /// a record.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub indexed: BTreeMap<String, String>,
}

impl Storage {
    pub fn items(&self) -> impl Iterator<Item = (&String, &String)> {
        self.local.iter().chain(&self.session).chain(&self.indexed)
    }

    /// An app may keep all of its data in IndexedDB, and fetches that again when it is missing.
    fn keep_stores_with_secrets(&mut self) {
        let holds_one = |(key, value): &(&String, &String)| !worth::in_item(key, value).is_empty();
        let stores = self
            .indexed
            .iter()
            .filter(holds_one)
            .map(|(key, _)| store_of(key));
        let stores = stores.filter(|store| store.len() == 2);
        let kept: HashSet<Vec<Value>> = stores.flat_map(|s| [s[..1].to_vec(), s]).collect();
        self.indexed.retain(|key, _| kept.contains(&store_of(key)));
    }
}

impl Session {
    /// Replaces what is kept of an origin's storage. An item too large for a token is left out.
    pub fn take_storage(&mut self, origin: &str, mut storage: Storage) {
        for items in [
            &mut storage.local,
            &mut storage.session,
            &mut storage.indexed,
        ] {
            items.retain(|key, value| key.len() + value.len() <= LONGEST_ITEM);
        }
        storage.keep_stores_with_secrets();
        match storage == Storage::default() {
            true => self.storage.remove(origin),
            false => self.storage.insert(origin.to_owned(), storage),
        };
    }

    /// Takes in the secrets that a page stored between two looks, and not the settings that it
    /// chose. What it left alone may have been renewed by another process.
    pub fn take_changes(&mut self, origin: &str, before: &Storage, after: &Storage) {
        let mut storage = self.storage.get(origin).cloned().unwrap_or_default();
        for (kept, before, after) in [
            (&mut storage.local, &before.local, &after.local),
            (&mut storage.session, &before.session, &after.session),
            (&mut storage.indexed, &before.indexed, &after.indexed),
        ] {
            for (key, value) in after {
                if before.get(key) != Some(value) && !worth::in_item(key, value).is_empty() {
                    kept.insert(key.clone(), value.clone());
                }
            }
        }
        let layouts = after
            .indexed
            .iter()
            .filter(|(key, _)| store_of(key).len() == 1);
        storage
            .indexed
            .extend(layouts.map(|(key, value)| (key.clone(), value.clone())));
        self.take_storage(origin, storage);
    }

    /// The secrets that scripts keep, each with the names under which it is kept.
    pub fn stored_secrets(&self) -> Vec<(String, String)> {
        let items = self.storage.values().flat_map(Storage::items);
        let each = items.flat_map(|(key, item)| {
            let secrets = worth::in_item(key, item);
            let strings = worth::strings(item).into_iter();
            let strings = strings.filter(move |(_, text)| secrets.contains(text));
            strings.map(move |(path, text)| (format!("{key} {}", path.join(" ")), text))
        });
        each.filter(|(_, text)| !self.data.contains(text)).collect()
    }
}

/// The database and the store that a key of `indexed` names.
fn store_of(key: &str) -> Vec<Value> {
    let mut parts: Vec<Value> = serde_json::from_str(key).unwrap_or_default();
    parts.truncate(2);
    parts
}

const LONGEST_ITEM: usize = 64 * 1024;
