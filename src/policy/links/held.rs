//! The links that are not opened even when an agent names them, in a form that can be stored.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};
use url::Url;

use super::facts::without_anchor;
use super::{Links, Verdict, ids, page};
use crate::text::digest::digest;

/// Digests, since an address may be private.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct HeldLinks {
    addresses: IndexSet<String>,
    /// Those that some page has shown to navigate, which stands whatever another page shows.
    #[serde(default)]
    navigating: IndexSet<String>,
    /// The patterns of the links that repeat down the rows, and of those that are rows' titles.
    actions: IndexSet<String>,
    titles: IndexSet<String>,
}

impl HeldLinks {
    pub fn absorb(&mut self, links: &Links) {
        let mut known: Vec<&Url> = links.known.keys().collect();
        known.sort();
        for url in known {
            match links.verdict(url) {
                Some(Verdict::Navigates(_)) => drop(self.navigating.insert(short(url))),
                _ => self
                    .addresses
                    .extend(links.objection(url).map(|_| short(url))),
            }
        }
        self.actions.extend(links.actions.iter().map(short));
        self.titles.extend(links.titles.iter().map(short));
        let navigating = &mut self.navigating;
        self.addresses.retain(|held| !navigating.contains(held));
        for set in [
            &mut self.addresses,
            navigating,
            &mut self.actions,
            &mut self.titles,
        ] {
            set.drain(..set.len().saturating_sub(MOST));
        }
    }

    pub fn objection(&self, url: &Url) -> Option<&'static str> {
        let url = without_anchor(url);
        let pattern = short(&ids::pattern(&url));
        match () {
            () if self.titles.contains(&pattern) => None,
            () if self.actions.contains(&pattern) => Some(page::REPEATS),
            () => self
                .addresses
                .contains(&short(&url))
                .then_some(super::UNKNOWN),
        }
    }
}

fn short(value: &impl Serialize) -> String {
    digest(value)[..DIGITS].to_owned()
}

const DIGITS: usize = 12;
const MOST: usize = 20_000;
