//! Encodes a request's body, and names its type.

use encoding_rs::Encoding;

use super::json::{self, Pair};
use super::location::encode_pairs;
use super::values::Values;
use crate::outcome::failure::Failure;
use crate::spec::Body;
use crate::text::digest::digest;

/// Adds `content-type` to `headers`, unless the tool has set it.
pub fn encode(
    body: &Body,
    presets: &[(String, String)],
    values: &Values,
    charset: &'static Encoding,
    headers: &mut Vec<(String, String)>,
) -> Result<Vec<u8>, Failure> {
    let declared = headers.iter().position(|(name, _)| name == CONTENT_TYPE);
    let mut declared = declared.map(|index| headers.remove(index).1);
    let (bytes, content_type) = match body {
        Body::Json(template) => {
            let text = json::document(template, values)?.to_string();
            (text.into_bytes(), "application/json")
        }
        Body::Form(members) | Body::Multipart(members) => {
            let is_multipart = matches!(body, Body::Multipart(_));
            let pairs = json::pairs_over(presets, members, values)?;
            let (bytes, kind) = form(&pairs, is_multipart, charset);
            declared = declared.filter(|_| !is_multipart).or(Some(kind));
            (bytes, "")
        }
        Body::Text(template) => {
            let xml = declared.as_ref().is_some_and(|kind| kind.contains("xml"));
            let escape = |_: &str, text: String| Ok(if xml { escape_xml(&text) } else { text });
            let text = values.text_with(template, escape)?.unwrap_or_default();
            (text.into_bytes(), "text/plain;charset=UTF-8")
        }
    };
    let content_type = declared.unwrap_or_else(|| content_type.to_owned());
    headers.push((CONTENT_TYPE.to_owned(), content_type));
    Ok(bytes)
}

/// A form's body, and its type.
pub fn form(pairs: &[Pair], is_multipart: bool, charset: &'static Encoding) -> (Vec<u8>, String) {
    if !is_multipart {
        let text = encode_pairs(pairs, charset).replace("%20", "+");
        return (text.into(), "application/x-www-form-urlencoded".to_owned());
    }
    // No value can hold its own digest, so none can end its part early.
    let boundary = format!("wma{}", digest(&pairs));
    let kind = format!("multipart/form-data; boundary={boundary}");
    (multipart(pairs, &boundary, charset), kind)
}

fn multipart(pairs: &[Pair], boundary: &str, charset: &'static Encoding) -> Vec<u8> {
    let mut text = String::new();
    for (name, value) in pairs {
        let name = name
            .replace('"', "%22")
            .replace('\r', "%0D")
            .replace('\n', "%0A");
        let value = value.as_deref().unwrap_or_default();
        text += &format!("--{boundary}\r\nContent-Disposition: form-data; name=\"{name}\"\r\n");
        text += &format!("\r\n{value}\r\n");
    }
    text += &format!("--{boundary}--\r\n");
    charset.encode(&text).0.into_owned()
}

fn escape_xml(text: &str) -> String {
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&apos;")
}

pub const CONTENT_TYPE: &str = "content-type";
