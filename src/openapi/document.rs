//! Bytes become a document, within limits of size and depth.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use super::yaml;
use crate::extract::json::plain;
use crate::text::wording::clip;

pub const MAX_BYTES: usize = 16 << 20;
pub(super) const MAX_VALUES: usize = 1_000_000;

#[derive(Debug)]
pub struct Document(pub(super) Value);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("The OpenAPI document is over the limit of 16 MiB, 1,000,000 values or 128 levels.")]
    TooLarge,
    #[error("The OpenAPI document cannot be read: {0}.")]
    Syntax(String),
    #[error("The document is of OpenAPI or Swagger {0}, and wma reads 2 and 3.")]
    Version(String),
    #[error("The OpenAPI document does not say where its API is.")]
    NoServer,
}

impl Document {
    /// None for what does not claim to be an OpenAPI document.
    pub fn parse(bytes: &[u8]) -> Result<Option<Self>, Error> {
        let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
        if !CLAIM.is_match(&text) {
            return Ok(None);
        }
        if bytes.len() > MAX_BYTES {
            return Err(Error::TooLarge);
        }
        if is_malformed {
            return Err(Error::Syntax("it is not UTF-8".to_owned()));
        }
        let root = match text.trim_start().starts_with('{') {
            true if text.matches([',', '[', '{']).count() > MAX_VALUES => Err(Error::TooLarge),
            true => serde_json::from_str(&text).map_err(|e| Error::Syntax(e.to_string())),
            false => yaml::parse(&text),
        }?;
        let Some(version) = root.get("openapi").or(root.get("swagger")).map(plain) else {
            return Ok(None);
        };
        match version.split('.').next() {
            Some("2" | "3") => Ok(Some(Self(root))),
            _ => Err(Error::Version(clip(&version, 20))),
        }
    }
}

impl Error {
    pub fn suggestion(&self) -> &'static str {
        match self {
            Self::TooLarge => "Cut it down to the paths that you need.",
            Self::Syntax(_) => "Correct the file, or download it again.",
            Self::Version(_) => "Convert it to OpenAPI 3.",
            Self::NoServer => "Give the API's URL with --entry.",
        }
    }
}

static CLAIM: LazyLock<Regex> = LazyLock::new(|| {
    let key = r#"(?mR)(^[ \t]*["']?|")(openapi|swagger)["']?\s*:\s*["']?[0-9]"#;
    Regex::new(key).expect("a valid pattern")
});
