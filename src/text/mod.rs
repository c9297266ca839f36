//! Reading and writing text: encodings, words, URLs and JSON as people and browsers give them.

pub mod charset;
pub mod digest;
pub mod domain;
pub mod loose_json;
pub mod pointer;
pub mod typed_url;
pub mod wording;
pub mod words;
