//! What the URL of a service's page says: where its API begins, and what the user was looking at.

use percent_encoding::percent_decode_str;
use serde_json::{Map, Value};
use url::Url;

use super::Adapter;

#[derive(Debug, Clone, PartialEq)]
pub struct Address {
    /// It ends in a slash, and has no query.
    pub base: Url,
    /// By the name of the parameter that takes each.
    pub examples: Map<String, Value>,
}

impl Address {
    /// The API that begins at exactly this URL.
    pub fn at(base: &Url) -> Self {
        Self::below(base, &segments(base))
    }

    /// Reads the URL of an API, or of one of its service's pages.
    pub fn read(adapter: Adapter, url: &Url) -> Self {
        let path = segments(url);
        let cuts = (0..path.len()).rev();
        let mut pages = cuts.filter_map(|cut| Some((cut, page(adapter, &path[cut..], url)?)));
        // A package may be named as a page is, so the longest reading wins.
        let (cut, example) = pages.next_back().unwrap_or((path.len(), None));
        let mut address = Self::below(url, &path[..cut]);
        let example = example.map(|(name, value)| (name.to_owned(), value));
        address.examples.extend(example);
        address
    }

    fn below(url: &Url, path: &[&str]) -> Self {
        let mut base = url.clone();
        base.set_path(&[path, &[""]].concat().join("/"));
        base.set_query(None);
        base.set_fragment(None);
        let examples = Map::new();
        Self { base, examples }
    }
}

type Example = (&'static str, Value);

/// Whether a path is that of one of the service's pages, with the value that it names, if any.
fn page(adapter: Adapter, path: &[&str], url: &Url) -> Option<Option<Example>> {
    use Adapter::{Npm, Pypi, StackOverflow};
    let is_scope = |segment: &str| decoded(segment).starts_with('@');
    let named = |parts: &[&str]| {
        let name = decoded(&parts.join("/"));
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "@/._-".contains(c);
        (name.len() <= LONGEST && name.chars().all(is_plain)).then(|| ("name", name.into()))
    };
    let searched = || {
        let mut pairs = url.query_pairs();
        let (_, words) = pairs.find(|(key, _)| key == "q" || key == "text")?;
        let words = crate::text::words::squeeze(&words);
        let fits = (1..=LONGEST).contains(&words.len());
        fits.then(|| ("query", words.into()))
    };
    Some(match (adapter, path) {
        (Npm, ["package", scope, name, ..]) if is_scope(scope) => named(&[scope, name]),
        (Npm, ["package", name, ..]) => named(&[name]),
        (Npm, [scope, name, ..]) if is_scope(scope) && !decoded(scope).contains('/') => {
            named(&[scope, name])
        }
        (Npm, [name, ..]) if is_scope(name) => named(&[name]).filter(|_| name.contains('%')),
        (Npm, ["-", ..]) | (Npm | StackOverflow, ["search"]) => searched(),
        (Pypi, ["project" | "simple", name, ..] | ["pypi", name, "json"]) if *name != "simple" => {
            named(&[name])
        }
        (Pypi, ["pypi", name, _, "json"]) if *name != "pypi" => named(&[name]),
        // What was searched for is not a name, and the API has no search.
        (Pypi, ["simple" | "search"]) => None,
        (StackOverflow, ["questions" | "q", id, ..]) => {
            id.parse::<u32>().ok().map(|id| ("question_id", id.into()))
        }
        _ => return None,
    })
}

fn segments(url: &Url) -> Vec<&str> {
    let segments = url.path().split('/');
    segments.filter(|segment| !segment.is_empty()).collect()
}

fn decoded(segment: &str) -> String {
    percent_decode_str(segment).decode_utf8_lossy().into_owned()
}

const LONGEST: usize = 214;

#[cfg(test)]
mod tests {
    use super::Adapter::{Npm, Pypi, StackOverflow};
    use super::*;

    #[test]
    fn a_page_gives_its_base_and_what_it_names() {
        for (adapter, path, base, example) in [
            (Npm, "", "", ""),
            (Npm, "repo/all", "repo/all/", ""),
            (Npm, "package/kiln/v/1.0.0?tab=x", "", "name=kiln"),
            (Npm, "package/@clay/kiln", "", "name=@clay/kiln"),
            (Npm, "package/search", "", "name=search"),
            (Npm, "npm/@clay%2Fkiln", "npm/", "name=@clay/kiln"),
            (Npm, "@clay/kiln/1.0.0", "", "name=@clay/kiln"),
            (Npm, "search?q=wood+kiln", "", "query=wood kiln"),
            (Npm, "npm/-/v1/search?text=kiln", "npm/", "query=kiln"),
            (Npm, "package/a%20b", "", ""),
            (Pypi, "project/Kiln/1.0/", "", "name=Kiln"),
            (Pypi, "project/search/", "", "name=search"),
            (Pypi, "search/?q=kiln", "", ""),
            (Pypi, "api/pypi/all/simple/", "api/pypi/all/", ""),
            (Pypi, "repo/simple/kiln/", "repo/", "name=kiln"),
            (Pypi, "repo/pypi/pypi/kiln/json", "repo/pypi/", "name=kiln"),
            (Pypi, "pypi/kiln/1.0/json", "", "name=kiln"),
            (StackOverflow, "questions/42/why", "", "question_id=42"),
            (StackOverflow, "questions/tagged/rust", "", ""),
            (StackOverflow, "search?q=kiln", "", "query=kiln"),
        ] {
            let url = format!("https://site.test/{path}").parse().unwrap();
            let address = Address::read(adapter, &url);
            assert_eq!(address.base.as_str(), format!("https://site.test/{base}"));
            let told = |(name, value)| format!("{name}={}", crate::extract::json::plain(value));
            let examples: String = address.examples.iter().map(told).collect();
            assert_eq!(examples, example, "{path}");
        }
    }
}
