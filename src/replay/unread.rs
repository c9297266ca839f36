//! A tool's request and answer as they are, for those who work out how to read them.

use std::sync::Arc;

use serde_json::Value;
use url::Url;

use super::fields::Choice;
use super::{Arguments, Runtime, prepare, steps};
use crate::extract::{self, Answer, Data, Extracted, Next};
use crate::outcome::failure::Failure;
use crate::spec::{Extraction, Tool};
use crate::store::Site;
use crate::template::Filled;

impl Runtime {
    /// Fails only for a status that is no success, or for a way to a login page.
    pub async fn unread(
        &self,
        site: &Site,
        tool: &Tool,
        arguments: &Arguments,
        next: Option<&Next>,
    ) -> Result<Arc<Answer>, Failure> {
        let page = self.read(site, &blind(tool), arguments, next).await?;
        page.answer.ok_or_else(extract::walls::unreadable)
    }
}

/// The tool as it takes any answer for one with no rows.
pub fn blind(tool: &Tool) -> Tool {
    Tool {
        result: Extraction::unread(),
        ..tool.clone()
    }
}

/// The request of a call's first page, with stand-ins for what the site would hand out.
pub fn rehearsed(tool: &Tool, arguments: &Arguments) -> Result<Filled, Failure> {
    prepare(tool, arguments, &steps::stand_ins(tool), None)
}

/// The address of a later page of a tool with no arguments.
pub fn address_of_page(tool: &Tool, next: &Next) -> Option<Url> {
    let nothing = Arguments::new();
    Some(prepare(tool, &nothing, &nothing, Some(next)).ok()?.url)
}

/// Data as a call that chooses no fields returns it.
pub fn default_fields(how: &Extraction, data: &Data) -> Value {
    let nothing = Arguments::new();
    let choice = Choice::new(how, &nothing);
    match data {
        Data::Rows(rows) => rows.iter().map(|row| choice.apply(row)).collect(),
        Data::Record(record) => choice.apply(record).into(),
    }
}

impl Runtime {
    /// A page that no proof vouches for, unless the site's session has ended.
    pub async fn as_member(
        &self,
        site: &Site,
        tool: &Tool,
        page: Extracted,
    ) -> Result<Extracted, Failure> {
        let vetted = self.in_session(site, tool, Ok(page)).await;
        vetted.map_err(|failure| self.with_login_advice(site, failure))
    }
}
