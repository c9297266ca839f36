//! The part of the fuzz targets that needs this module's insides.

use super::call::bound;
use super::cursor::Cursor;
use super::envelope::{After, MAX_RESULT};
use super::fields::Choice;
use super::listing::Leaf;
use super::split::size;
use super::{prepare, steps};
use crate::extract::Extracted;
use crate::spec::Tool;

/// Continues a page from a cursor with any contents, as a client could forge one.
pub fn resume(tool: &Tool, contents: &[u8], page: &Extracted) {
    let text = String::from_utf8_lossy(contents);
    Cursor::decode(&text, tool).ok();
    super::question::fuzz(&text, tool, page);
    let Ok(forged) = serde_json::from_slice::<Cursor>(contents) else {
        return;
    };
    let Ok(at) = Cursor::decode(&forged.encode(tool), tool) else {
        return;
    };
    if let Ok(next) = at.page(tool)
        && let Ok(filled) = prepare(tool, &at.arguments, &steps::stand_ins(tool), next.as_ref())
    {
        let origin = url::Url::parse(&tool.request.origin).map(|url| url.origin());
        assert_eq!(Ok(filled.url.origin()), origin);
    }
    let choice = Choice::new(&tool.result, &at.arguments);
    let leaf = Leaf::of(at.clone(), page.clone());
    if let Ok(envelope) = bound(tool, &leaf, After::Page(at.clone().into()), &choice) {
        assert!(size(&envelope) <= MAX_RESULT);
    }
}
