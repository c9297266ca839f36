//! Where an answer names its encoding.

use std::sync::LazyLock;

use encoding_rs::Encoding;
use regex::bytes::Regex;

pub fn in_header(content_type: &str) -> Option<&'static Encoding> {
    let media: mime::Mime = content_type.parse().ok()?;
    Encoding::for_label(media.get_param(mime::CHARSET)?.as_str().as_bytes())
}

/// In an XML declaration, or in a meta tag near the start of a page.
pub fn in_body(body: &[u8]) -> Option<&'static Encoding> {
    static DECLARATION: LazyLock<Regex> = LazyLock::new(|| {
        let tags = r"^\s*<\?xml\s[^<>]*encoding|<meta\s[^<>]*charset";
        let pattern = format!(r#"(?i-u)(?:{tags})\s*=\s*["']?([\w:.-]+)"#);
        Regex::new(&pattern).expect("a valid pattern")
    });
    let start = &body[..body.len().min(SEARCHED)];
    let is_markup = start.trim_ascii_start().starts_with(b"<");
    let found = is_markup.then(|| DECLARATION.captures(start))??;
    // Whatever it claims, a declaration that could be read as ASCII is not in UTF-16.
    Encoding::for_label(&found[1]).map(Encoding::output_encoding)
}

const SEARCHED: usize = 4096;
