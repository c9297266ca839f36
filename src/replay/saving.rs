//! Saves the file that a call returns. A proof and a check only read, and so leave nothing.

use crate::extract::{Data, Extracted};
use crate::outcome::failure::{Code, Failure};
use crate::spec::{Format, Tool};
use crate::store::Home;

/// Puts the path of a tool's file first in its record. Any other page stays as it is.
pub(super) fn with_path(
    home: &Home,
    tool: &Tool,
    mut page: Extracted,
) -> Result<Extracted, Failure> {
    let (Format::File, Some(answer), Data::Record(record)) =
        (tool.result.format, &page.answer, &mut page.data)
    else {
        return Ok(page);
    };
    let text = |key| {
        record
            .get(key)
            .and_then(|value| value.as_str())
            .unwrap_or_default()
    };
    let usual = mime_guess::get_mime_extensions_str(text("type")).unwrap_or_default();
    let own = text("name")
        .rsplit_once('.')
        .map(|(_, ending)| ending.to_ascii_lowercase());
    let is_untyped = usual.is_empty() || text("type").ends_with("octet-stream");
    let ending = match own.as_deref() {
        Some(own) if is_untyped || usual.contains(&own) => own,
        _ if is_untyped => "",
        _ => usual[0],
    };
    let kept = home.keep_result(&answer.body, ending).map_err(|error| {
        let message = format!("The file could not be saved. {error}");
        Failure::new(Code::Refused, message, error.suggestion())
    })?;
    record.shift_insert(0, "path".to_owned(), kept.path.to_string_lossy().into());
    Ok(page)
}
