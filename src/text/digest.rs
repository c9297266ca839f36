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
    let digits = hash.as_ref().iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits
        .filter_map(|digit| char::from_digit(digit.into(), 16))
        .collect()
}
