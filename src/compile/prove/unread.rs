//! An answer as the site gave it, whatever the tool would make of it.

use std::sync::Arc;

use scraper::Html;
use serde_json::Value;

use super::{Halt, Run};
use crate::extract::{self, Data, Extracted, dom, formats};
use crate::infer::Arguments;
use crate::outcome::failure::Failure;
use crate::spec::{Format, Tool};

pub(super) struct Unread(pub Arc<extract::Answer>);

impl Run<'_> {
    /// Fails only for a status that is no success.
    pub(super) async fn unread(
        &self,
        arguments: &Arguments,
    ) -> Result<Result<Unread, Failure>, Halt> {
        let probe = crate::replay::blind(&self.draft.tool);
        let answer = self.call(&probe, arguments, None).await?;
        Ok(answer.and_then(|page| {
            page.answer
                .map(Unread)
                .ok_or_else(extract::walls::unreadable)
        }))
    }
}

impl Unread {
    pub fn read(&self, tool: &Tool) -> Result<Data, Failure> {
        self.extracted(tool, None).map(|page| page.data)
    }

    /// `position` is the paging value that asked for it.
    pub fn extracted(&self, tool: &Tool, position: Option<&Value>) -> Result<Extracted, Failure> {
        extract::read(tool, &self.0.response(), position)
    }

    pub fn page(&self, tool: &Tool) -> Option<Html> {
        let text = Some(self.text(tool)).filter(|_| is_page(tool))?;
        match &tool.result.markup {
            Some(at) => dom::parse(formats::json(&text)?.pointer(at)?.as_str()?).ok(),
            None => dom::parse(&text).ok(),
        }
    }

    pub fn json(&self, tool: &Tool) -> Option<Value> {
        formats::parse(
            &tool.result,
            &Some(self.text(tool)).filter(|_| !is_page(tool))?,
        )
    }

    fn text(&self, tool: &Tool) -> String {
        let declared = tool
            .result
            .charset
            .as_deref()
            .or(tool.request.charset.as_deref());
        self.0.response().text(declared).into_owned()
    }
}

pub(super) fn is_page(tool: &Tool) -> bool {
    matches!(tool.result.format, Format::Html | Format::Table)
}
