//! A site may answer any id with the same empty record, in which only the id differs.

use serde_json::Value;

use super::Arguments;
use crate::extract::json::plain;
use crate::extract::{Data, Extracted};
use crate::outcome::failure::{Code, Failure};
use crate::spec::Tool;
use crate::text::digest::digest;

/// A digest of what a record says besides the arguments that asked for it.
pub fn print(tool: &Tool, call: &Arguments, data: &Data) -> String {
    let cells = data.rows().iter().flatten();
    let returned = cells.filter(|(name, _)| tool.result.returns(name));
    digest(&beside_ids(tool, call, returned.map(|(_, value)| value)))[..DIGITS].to_owned()
}

/// The page, unless it is the record that the proof got for an id that does not exist.
pub fn refused(tool: &Tool, call: &Arguments, page: Extracted) -> Result<Extracted, Failure> {
    let mut blank = tool.proof.blank.iter().filter(|_| !tool.result.is_unread());
    match blank.any(|blank| *blank == print(tool, call, &page.data)) {
        true => Err(not_found()),
        false => Ok(page),
    }
}

/// Fails for a record that only gives its id back, where those of the proof said more.
pub fn check_echo(tool: &Tool, call: &Arguments, data: &Data) -> Result<(), Failure> {
    let is_echo = |value: &Value| {
        let text = plain(value);
        let is_id = beside_ids(tool, call, [value].into_iter()).is_empty();
        is_id && text.contains(char::is_alphanumeric) && !text.starts_with("http")
    };
    match data {
        Data::Record(record) if record.len() == 1 && tool.proof.fields.len() > 1 => {
            match record.values().all(is_echo) {
                true => Err(not_found()),
                false => Ok(()),
            }
        }
        _ => Ok(()),
    }
}

/// The letters of some values, without links and without the required arguments.
fn beside_ids<'a>(
    tool: &Tool,
    call: &Arguments,
    values: impl Iterator<Item = &'a Value>,
) -> String {
    let letters = |text: &str| -> String {
        let kept = text.chars().filter(|c| c.is_alphanumeric());
        kept.flat_map(char::to_lowercase).collect()
    };
    let ids = tool.params.iter().filter(|(_, param)| param.required);
    let ids = ids.filter_map(|(name, _)| Some(letters(&plain(call.get(name)?))));
    let mut ids: Vec<String> = ids.filter(|id| !id.is_empty()).collect();
    ids.sort_by_key(|id| std::cmp::Reverse(id.len()));
    let texts = values.map(plain).filter(|text| !text.starts_with("http"));
    let rest = |text: String| (ids.iter()).fold(letters(&text), |text, id| text.replace(id, ""));
    texts.map(rest).collect()
}

fn not_found() -> Failure {
    Failure::new(
        Code::NotFound,
        "The site gave the empty record that it gives for any id that it does not have.",
        "Take the id from a listing.",
    )
}

const DIGITS: usize = 12;
