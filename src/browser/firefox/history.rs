//! A tab's history, which BiDi does not list. A page knows the entries of its own origin, and the
//! origins before and after those are followed here.

use serde::Deserialize;
use serde_json::{Value, json};
use url::Url;

#[derive(Default)]
pub struct History {
    /// For each stay on an origin, the page that the tab was last on.
    stays: Vec<String>,
    at: usize,
    title: String,
    /// How far the next page is from this one, if it is one of the history.
    expected: Option<i64>,
}

/// What `history.js` reports.
#[derive(Deserialize)]
pub struct Own {
    title: String,
    urls: Vec<String>,
    index: usize,
}

impl History {
    pub fn expect(&mut self, steps: i64) {
        self.expected = Some(steps);
    }

    pub fn arrive(&mut self, url: &str) {
        let origin = |url: &str| Url::parse(url).ok().map(|url| url.origin());
        let has_left = self.stays.get(self.at).map(|was| origin(was)) != Some(origin(url));
        match self.expected.take() {
            Some(steps) if has_left => {
                let next = self.at.saturating_add_signed(steps.signum() as isize);
                self.at = next.min(self.stays.len());
            }
            Some(_) => {}
            None => {
                self.stays.truncate(self.at + 1);
                self.at = self.stays.len() - usize::from(!has_left);
            }
        }
        match self.stays.get_mut(self.at) {
            Some(stay) => url.clone_into(stay),
            None => self.stays.push(url.to_owned()),
        }
    }

    /// As `Page.getNavigationHistory` lists it. An entry's id is its distance from the current one.
    pub fn listing(&mut self, own: Option<Own>) -> Value {
        let own = own.unwrap_or_else(|| Own {
            title: self.title.clone(),
            urls: Vec::from_iter(self.stays.get(self.at).cloned()),
            index: 0,
        });
        self.title = own.title;
        let before = self.stays[..self.at].last();
        let current = own.index + usize::from(before.is_some());
        let urls = before.into_iter().chain(&own.urls);
        let entries = urls.chain(self.stays.get(self.at + 1)).enumerate();
        let entry = |(index, url): (usize, &String)| {
            let title = if index == current { &self.title } else { "" };
            json!({"id": index as i64 - current as i64, "url": url, "title": title})
        };
        json!({"currentIndex": current, "entries": entries.map(entry).collect::<Value>()})
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn around(history: &mut History) -> Vec<String> {
        let listing = history.listing(None);
        let entries = listing["entries"].as_array().unwrap().iter();
        entries
            .map(|one| format!("{} {}", one["id"], one["url"].as_str().unwrap()))
            .collect()
    }

    #[test]
    fn the_pages_of_other_origins_are_remembered_until_a_new_one_replaces_them() {
        let mut history = History::default();
        for url in ["http://a/1", "http://a/2", "http://b/1", "http://c/1"] {
            history.arrive(url);
        }
        assert_eq!(around(&mut history), ["-1 http://b/1", "0 http://c/1"]);
        history.expect(-1);
        history.arrive("http://b/1");
        history.expect(0);
        history.arrive("http://b/1");
        assert_eq!(
            around(&mut history),
            ["-1 http://a/2", "0 http://b/1", "1 http://c/1"]
        );
        history.arrive("http://b/2");
        assert_eq!(around(&mut history), ["-1 http://a/2", "0 http://b/2"]);
    }
}
