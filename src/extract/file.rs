//! An answer that is itself the result: a document, an archive or a picture.

use percent_encoding::percent_decode_str;

use super::{Data, Response, Row, formats, walls};
use crate::outcome::failure::{Code, Failure};
use crate::text::digest::digest_bytes;
use crate::text::wording::clip;

/// What is known of the file. Saving it is a call's matter.
pub(super) fn read(response: &Response<'_>, text: &str) -> Result<Data, Failure> {
    let kind = media_type(response.header("content-type").unwrap_or_default());
    let disposition = response.headers.get("content-disposition");
    let disposition = disposition.map(|value| String::from_utf8_lossy(value.as_bytes()));
    let disposition = disposition.unwrap_or_default();
    let may_be_a_message = kind.contains("html") || kind.ends_with("json");
    if may_be_a_message && !is_attachment(&disposition) {
        let message = format!("The site answered with {kind}, and not with a file.");
        let wall = walls::instead_of_data(response, text).or_else(|| reported(text));
        return Err(wall.unwrap_or_else(|| walls::failure(Code::SiteError, message)));
    }
    let in_path = || response.url.path().rsplit('/').next().map(decoded);
    let name = suggested_name(&disposition).or_else(in_path);
    let name = name.unwrap_or_default().replace(char::is_control, "");
    let record = Row::from_iter([
        ("name".to_owned(), clip(&name, LONGEST_NAME).into()),
        ("type".to_owned(), kind.into()),
        ("size".to_owned(), response.body.len().into()),
        ("sha256".to_owned(), digest_bytes(response.body).into()),
    ]);
    Ok(Data::Record(record))
}

/// Whether a `Content-Disposition` asks for the answer to be saved.
pub fn is_attachment(disposition: &str) -> bool {
    let kind = disposition.split(';').next().unwrap_or_default();
    kind.trim().eq_ignore_ascii_case("attachment")
}

/// The name in a `Content-Disposition`. It is the site's word, and never a path here.
pub fn suggested_name(disposition: &str) -> Option<String> {
    let value = |key: &str| {
        let rest = &disposition[disposition.to_ascii_lowercase().find(key)? + key.len()..];
        match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(';').next().map(str::trim),
        }
    };
    let encoded = value("filename*=").and_then(|value| value.splitn(3, '\'').last());
    encoded
        .map(decoded)
        .or_else(|| value("filename=").map(str::to_owned))
}

/// The error in JSON that came in place of a file.
pub(super) fn reported(text: &str) -> Option<Failure> {
    let said = walls::reported(&formats::json(text)?)?;
    let message = format!("The site reported {}.", walls::quoted(&said));
    Some(walls::failure(walls::code_of(&said), message))
}

fn media_type(declared: &str) -> String {
    let kind = declared.parse::<mime::Mime>();
    let kind = kind.unwrap_or(mime::APPLICATION_OCTET_STREAM);
    clip(kind.essence_str(), LONGEST_NAME)
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

const LONGEST_NAME: usize = 200;
