//! Stored reads that came from an OpenAPI document with no evidence that they read.

use crate::policy::read_names::{is_reading_noun, is_reading_verb, last_name, says_read};
use crate::spec::{Documentation, Shape, Tool};

/// How the line of a tool's evidence begins that says why its GET only reads.
pub const TAKEN_FOR_A_READ: &str = "taken for a read: ";

/// Release 1 took nearly every documented GET for a read, and kept no document to judge again.
/// So such a tool is judged by what it holds itself.
pub fn may_act(tool: &Tool) -> bool {
    if tool.documentation != Some(Documentation::Openapi) || tool.result.shape == Shape::Rows {
        return false;
    }
    let path = &tool.request.path;
    let vouches = |line: &String| match line.strip_prefix("it says: ") {
        Some(summary) => says_read(summary, path) && !summary.starts_with("GET /"),
        None => line.starts_with(TAKEN_FOR_A_READ),
    };
    let last = path.rsplit('/').find(|segment| !segment.is_empty());
    let names_a_read = last.is_none_or(|last| {
        let name = last_name(last);
        let is_thing = matches!(&name[..], [word] if is_reading_noun(word) || word.ends_with('s'));
        last.contains("{{") || is_thing || is_reading_verb(&name)
    });
    !names_a_read && !tool.evidence.iter().any(vouches)
}
