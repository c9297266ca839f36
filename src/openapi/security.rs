//! The credentials that a document says its API needs.

use serde_json::Value;

use super::{Document, METHODS};
use crate::text::wording::clip;

/// One that a caller has to send.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Key {
    /// Its name, and the form of its value if it is more than the key.
    Header(String, Option<String>),
    Query(String),
}

impl Document {
    /// Those of the first operation that cannot be called without any, and whether all need some.
    pub fn keys(&self) -> Option<(Vec<Key>, bool)> {
        let root = &self.0;
        let items = root["paths"].as_object().into_iter().flatten();
        let operations =
            items.flat_map(|(_, item)| METHODS.map(|method| item.get(method.to_lowercase())));
        let ways = operations
            .flatten()
            .map(|own| own.get("security").unwrap_or(&root["security"]));
        let needs: Vec<Option<Vec<Key>>> = ways.map(|ways| needed(root, ways)).collect();
        let is_for_all = needs.iter().all(Option::is_some);
        Some((needs.into_iter().flatten().next()?, is_for_all))
    }
}

/// Any one of the ways will do, so an empty one makes them optional.
fn needed(root: &Value, ways: &Value) -> Option<Vec<Key>> {
    let ways: Vec<_> = ways
        .as_array()?
        .iter()
        .filter_map(Value::as_object)
        .collect();
    let schemes = root
        .get("securityDefinitions")
        .unwrap_or(&root["components"]["securitySchemes"]);
    let mut keys = ways
        .iter()
        .filter_map(|way| way.keys().map(|name| key(&schemes[name])).collect());
    keys.next()
        .filter(|_| ways.iter().all(|way| !way.is_empty()))
}

fn key(scheme: &Value) -> Option<Key> {
    let name = clip(scheme["name"].as_str().unwrap_or_default(), LONGEST_NAME);
    let is_basic = scheme["scheme"]
        .as_str()
        .is_some_and(|own| own.eq_ignore_ascii_case("basic"));
    let authorization = |form: &str| Key::Header("Authorization".to_owned(), Some(form.to_owned()));
    Some(match (scheme["type"].as_str()?, scheme["in"].as_str()) {
        ("apiKey", Some("query")) => Key::Query(name),
        ("apiKey", Some("cookie")) => Key::Header("Cookie".to_owned(), Some(format!("{name}=KEY"))),
        ("apiKey", _) => Key::Header(name, None),
        (kind, _) if kind == "basic" || is_basic => {
            authorization("Basic and USER:PASSWORD in base64")
        }
        ("http" | "oauth2" | "openIdConnect", _) => authorization("Bearer TOKEN"),
        _ => return None,
    })
}

const LONGEST_NAME: usize = 80;
