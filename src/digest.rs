//! Fingerprints of data.

use serde::Serialize;

/// The SHA-256 of a value's JSON in hexadecimal, whatever the order of its keys.
pub fn digest(value: &impl Serialize) -> String {
    let mut json = serde_json::to_value(value).expect("plain data with string keys");
    json.sort_all_objects();
    digest_bytes(json.to_string().as_bytes())
}

/// The SHA-256 of some bytes, in hexadecimal.
pub fn digest_bytes(bytes: &[u8]) -> String {
    let hash = ring::digest::digest(&ring::digest::SHA256, bytes);
    hash.as_ref().iter().map(|b| format!("{b:02x}")).collect()
}
