//! A site may answer any id with the same empty record, in which only the id differs.

use super::Arguments;
use crate::digest::digest;
use crate::extract::json::plain;
use crate::extract::{Data, Extracted};
use crate::failure::{Code, Failure};
use crate::spec::Tool;

/// A digest of what a record says besides the arguments that asked for it.
pub fn print(tool: &Tool, call: &Arguments, data: &Data) -> String {
    let letters = |text: &str| -> String {
        let kept = text.chars().filter(|c| c.is_alphanumeric());
        kept.flat_map(char::to_lowercase).collect()
    };
    let ids = tool.params.iter().filter(|(_, param)| param.required);
    let ids = ids.filter_map(|(name, _)| Some(letters(&plain(call.get(name)?))));
    let mut ids: Vec<String> = ids.filter(|id| !id.is_empty()).collect();
    ids.sort_by_key(|id| std::cmp::Reverse(id.len()));
    let cells = data.rows().iter().flatten();
    let texts = cells.filter(|(name, _)| tool.result.returns(name));
    let texts = texts.map(|(_, value)| plain(value));
    let texts = texts.filter(|text| !text.starts_with("http"));
    let rest = |text: String| (ids.iter()).fold(letters(&text), |text, id| text.replace(id, ""));
    digest(&texts.map(rest).collect::<String>())[..DIGITS].to_owned()
}

/// The page, unless it is the record that the proof got for an id that does not exist.
pub fn refused(tool: &Tool, call: &Arguments, page: Extracted) -> Result<Extracted, Failure> {
    let mut blank = tool.proof.blank.iter().filter(|_| !tool.result.is_unread());
    match blank.any(|blank| *blank == print(tool, call, &page.data)) {
        true => Err(Failure::new(
            Code::NotFound,
            "The site gave the empty record that it gives for any id that it does not have.",
            "Take the id from a listing.",
        )),
        false => Ok(page),
    }
}

const DIGITS: usize = 12;
