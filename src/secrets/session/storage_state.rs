//! Reads the file that Playwright's `storageState` writes. No error quotes it.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use url::Url;

use super::{Cookie, Session, Storage, origin_of};
use crate::text::wording::list;

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum StateError {
    #[error("it is empty")]
    Empty,
    #[error("it is cut off after line {0}")]
    CutOff(usize),
    #[error("it is not valid JSON at line {0}, column {1}")]
    NotJson(usize, usize),
    #[error("it is a HAR file, not a storage state")]
    Har,
    #[error("it has neither `cookies` nor `origins`, so it is not a storage state")]
    OtherJson,
    #[error("`{at}` {fault}")]
    Member { at: String, fault: String },
    #[error("it holds nothing for {wanted}{}", only(others))]
    OtherSite { wanted: String, others: Vec<String> },
    #[error("every cookie that it holds for {0} has expired")]
    Expired(String),
}

#[derive(Deserialize)]
struct State {
    #[serde(default)]
    cookies: Vec<Cookie>,
    #[serde(default)]
    origins: Vec<Origin>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Origin {
    origin: Url,
    #[serde(default)]
    local_storage: Vec<Item>,
    /// Playwright does not write it, but people add it.
    #[serde(default)]
    session_storage: Vec<Item>,
    #[serde(default, rename = "indexedDB")]
    indexed_db: Vec<Value>,
}

#[derive(Deserialize)]
struct Item {
    name: String,
    value: String,
}

/// The part of a storage state that belongs to the site at `url`.
pub fn read_storage_state(bytes: &[u8], url: &Url, now: f64) -> Result<Session, StateError> {
    let State {
        mut cookies,
        origins,
    } = members(json(bytes)?)?;
    let mut others = Vec::new();
    for (index, cookie) in cookies.iter_mut().enumerate() {
        if cookie.pair().contains(|c: char| c == ';' || c.is_control()) {
            return Err(StateError::Member {
                at: format!("cookies[{index}]"),
                fault: "holds a semicolon or a control character".to_owned(),
            });
        }
        cookie.origins.clear();
        cookie.domain.make_ascii_lowercase();
        others.push(cookie.domain.trim_start_matches('.').to_owned());
    }
    let mut session = Session::new(url);
    for listed in origins {
        let origin = origin_of(&listed.origin);
        if session.is_same_site(&listed.origin) {
            let (local, tab) = (items(listed.local_storage), items(listed.session_storage));
            session.take_storage(
                &origin,
                Storage {
                    local,
                    session: tab,
                    indexed: listed.indexed_db.iter().flat_map(indexed).collect(),
                },
            );
        }
        others.push(origin);
    }
    session.take_cookies(cookies);
    let had_cookies = !session.cookies.is_empty();
    session.cookies.retain(|cookie| !cookie.has_expired(now));
    others.sort();
    others.dedup();
    match session.origin() {
        _ if !session.is_empty() => Ok(session),
        wanted if had_cookies => Err(StateError::Expired(wanted)),
        wanted => Err(StateError::OtherSite { wanted, others }),
    }
}

fn json(bytes: &[u8]) -> Result<Value, StateError> {
    let text = encoding_rs::UTF_8.decode(bytes).0;
    let json: Value = serde_json::from_str(&text).map_err(|error| match error.is_eof() {
        true if text.trim().is_empty() => StateError::Empty,
        true => StateError::CutOff(error.line()),
        false => StateError::NotJson(error.line(), error.column()),
    })?;
    match (json.get("cookies").or(json.get("origins")), json.get("log")) {
        (Some(_), _) => Ok(json),
        (None, Some(_)) => Err(StateError::Har),
        (None, None) => Err(StateError::OtherJson),
    }
}

/// serde's own message would quote the value at fault.
fn members<T: DeserializeOwned>(json: Value) -> Result<T, StateError> {
    serde_path_to_error::deserialize(json).map_err(|error| {
        let said = error.inner().to_string();
        let fault = match said.strip_prefix("missing field ") {
            Some(field) => format!("has no {field}"),
            None => "has the wrong type or form".to_owned(),
        };
        let at = error.path().to_string();
        StateError::Member { at, fault }
    })
}

fn items(items: Vec<Item>) -> BTreeMap<String, String> {
    items.into_iter().map(|i| (i.name, i.value)).collect()
}

/// A database as [`Storage`] has it. A record that is more than JSON is left out.
fn indexed(database: &Value) -> Vec<(String, String)> {
    let all = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let key_path = |own: &Value| own.get("keyPathArray").unwrap_or(&own["keyPath"]).clone();
    let (name, mut items, mut stores) = (&database["name"], Vec::new(), Vec::new());
    for store in all(&database["stores"]) {
        for (at, record) in all(&store["records"]).iter().enumerate() {
            let inner = store["keyPath"]
                .as_str()
                .and_then(|path| record["value"].get(path));
            let key = json!([
                name,
                store["name"],
                record.get("key").or(inner).unwrap_or(&json!(at))
            ]);
            items.extend(
                record
                    .get("value")
                    .map(|value| (key.to_string(), value.to_string())),
            );
        }
        let index = |own: &Value| json!({"name": own["name"], "keyPath": key_path(own), "unique": own["unique"], "multiEntry": own["multiEntry"]});
        stores.push(json!({
        "name": store["name"], "keyPath": key_path(&store), "autoIncrement": store["autoIncrement"],
        "indexes": Vec::from_iter(all(&store["indexes"]).iter().map(index)),
        }));
    }
    let layout = json!({"version": database["version"], "stores": stores});
    items.push((json!([name]).to_string(), layout.to_string()));
    items
}

fn only(others: &[String]) -> String {
    match others.is_empty() {
        true => String::new(),
        false => format!(", only for {}", list(others.iter().map(|o| &**o), 200)),
    }
}
