//! The paths that some addresses share, with `*` where they differ.

use std::collections::{HashMap, HashSet};

use url::Url;

use crate::policy::is_id;

/// One for each address. An id is always open, and so is a later segment that has many siblings.
pub fn of(urls: &[&Url]) -> Vec<String> {
    let masked = |url: &&Url| -> Vec<String> {
        let open = |part: &str| if is_id(part) { "*" } else { part }.to_owned();
        url.path().split('/').map(open).collect()
    };
    let mut paths: Vec<Vec<String>> = urls.iter().map(masked).collect();
    let deepest = paths.iter().map(Vec::len).max().unwrap_or(0).min(DEEPEST);
    for depth in (2..deepest).rev() {
        let around = |path: &Vec<String>| {
            let mut others = path.clone();
            others[depth].clear();
            others
        };
        let mut siblings: HashMap<Vec<String>, HashSet<String>> = HashMap::new();
        let reaches = |path: &Vec<String>| path.get(depth).is_some_and(|part| !part.is_empty());
        for path in paths.iter().filter(|path| reaches(path)) {
            let known = siblings.entry(around(path)).or_default();
            known.insert(path[depth].clone());
        }
        // The sections of a site are siblings too, and are plain words.
        let are_values = |parts: &HashSet<String>| {
            let is_word = |part: &&String| part.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            parts.len() >= SIBLINGS && parts.iter().filter(is_word).count() * 2 <= parts.len()
        };
        for path in paths.iter_mut().filter(|path| reaches(path)) {
            if are_values(&siblings[&around(path)]) {
                path[depth] = "*".to_owned();
            }
        }
    }
    paths.iter().map(|path| path.join("/")).collect()
}

const SIBLINGS: usize = 4;
const DEEPEST: usize = 10;

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ids_and_slugs_are_open_and_sections_are_not() {
        let paths = "/a/7/edit /w/a-b /w/c-d /w/E /w/f-g /x/users /x/pages /x/tags /x/media";
        let url = |path| Url::parse(&format!("https://site.test{path}")).unwrap();
        let urls: Vec<Url> = paths.split(' ').map(url).collect();
        assert_eq!(
            of(&urls.iter().collect::<Vec<_>>()).join(" "),
            "/a/*/edit /w/* /w/* /w/* /w/* /x/users /x/pages /x/tags /x/media"
        );
    }
}
