//! Fingerprints of data.

use serde::Serialize;

/// The SHA-256 of a value's JSON in hexadecimal, whatever the order of its keys.
pub fn digest(value: &impl Serialize) -> String {
    let mut json = serde_json::to_value(value).expect("plain data with string keys");
    json.sort_all_objects();
    let hash = ring::digest::digest(&ring::digest::SHA256, json.to_string().as_bytes());
    hash.as_ref().iter().map(|b| format!("{b:02x}")).collect()
}
