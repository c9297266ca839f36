//! How a document's paths stand to each other: which are collections, and which their items.

use std::collections::HashSet;

use serde_json::Value;

/// A path's segments, with [`SLOT`] for each that holds a parameter.
pub type Route<'a> = Vec<&'a str>;

pub const SLOT: &str = "{}";

#[derive(Default)]
pub struct Routes<'a> {
    documented: HashSet<Route<'a>>,
    /// Those that a parameter follows.
    with_items: HashSet<Route<'a>>,
    /// Those that end in a parameter, and have paths below them or can be replaced or deleted.
    records: HashSet<Route<'a>>,
}

pub fn route(path: &str) -> Route<'_> {
    let segments = path.split('/').filter(|segment| !segment.is_empty());
    let segments = segments.map(|one| if one.contains('{') { SLOT } else { one });
    segments.collect()
}

/// Whether a path's methods treat it as a thing. One that takes any method is only a handler.
pub fn is_resource(item: &Value) -> bool {
    let has = |method: &&str| item.get(*method).is_some();
    ["put", "patch", "delete"].iter().any(has)
        && !["post", "put", "patch", "delete"].iter().all(has)
}

impl<'a> Routes<'a> {
    pub fn of(root: &'a Value) -> Self {
        let mut routes = Self::default();
        for (path, item) in root["paths"].as_object().into_iter().flatten() {
            let route = route(path);
            if route.len() > DEEPEST {
                continue;
            }
            for at in (0..route.len()).filter(|at| route[*at] == SLOT) {
                routes.with_items.insert(route[..at].to_vec());
                let next = route.get(at + 1);
                if next.map_or(is_resource(item), |next| *next != SLOT) {
                    routes.records.insert(route[..=at].to_vec());
                }
            }
            routes.documented.insert(route);
        }
        routes
    }

    pub fn is_documented(&self, route: &[&'a str]) -> bool {
        self.documented.contains(route)
    }

    pub fn is_record(&self, route: &[&'a str]) -> bool {
        self.records.contains(route)
    }

    /// Further down, a parameter may as well be what an action takes, so there its items must be
    /// known as records.
    pub fn is_collection(&self, route: &[&'a str]) -> bool {
        let is_top = matches!(route, [above @ .., last] if *last != SLOT && is_root(above));
        (is_top && self.with_items.contains(route)) || self.is_record(&[route, &[SLOT]].concat())
    }
}

/// Whether a route is nothing, or only such as `api/v2`.
pub fn is_root(route: &[&str]) -> bool {
    let is_version = |one: &str| {
        let number = one.strip_prefix('v').unwrap_or(one);
        number.starts_with(|c: char| c.is_ascii_digit())
    };
    (route.iter()).all(|one| matches!(*one, "api" | "rest") || is_version(one))
}

const DEEPEST: usize = 16;
