//! The author's own tests: what a call must return, and must not.

use super::finding::{Finding, quoted};
use super::{Halt, Run};
use crate::compile::compare::shows;
use crate::extract::{Data, Row};
use crate::spec::{Test, Tool};

impl Run<'_> {
    /// None if no test expects anything.
    pub(super) async fn tests_given(&mut self) -> Result<Option<Finding>, Halt> {
        let tool = self.draft.tool.clone();
        for test in &tool.proof.tests {
            let call = &test.arguments;
            let first = match self.call(&tool, call, None).await? {
                Ok(page) => page,
                Err(failure) => {
                    let finding = Finding::failed(CLAIM, "a test's call failed");
                    return Ok(Some(finding.sent(&tool, call).got(failure.message)));
                }
            };
            self.remember(call, &first.data);
            let mut data = first.data.clone();
            if tool.paging.is_some()
                && (test.rows.is_some() || breach(&tool, test, &data).is_some())
            {
                data = self.read_on(&tool, call, first).await?.rows;
            }
            if let Some(finding) = breach(&tool, test, &data) {
                return Ok(Some(finding.sent(&tool, call).got_data(&data)));
            }
        }
        let expects = |test: &Test| !test.expect.is_empty() || test.rows > Some(0);
        let passed = tool.proof.tests.iter().any(expects);
        Ok(passed.then(|| Finding::proved(CLAIM, "they pass")))
    }
}

fn breach(tool: &Tool, test: &Test, data: &Data) -> Option<Finding> {
    let holder = |text: &str, is_returned: bool| {
        let cells = data.rows().iter().flat_map(Row::iter);
        let mut cells = cells.filter(|(name, _)| tool.result.returns(name) == is_returned);
        cells.find_map(|(name, value)| shows(value, text).then_some(name))
    };
    if let Some(text) = test.expect.iter().find(|text| holder(text, true).is_none()) {
        let finding = Finding::failed(CLAIM, format!("{} is not in the result", quoted(text)));
        return Some(finding.fix(match holder(text, false) {
            Some(field) => format!("It is in an extra field: add fields {{\"{field}\": true}}."),
            None => "Find where the answer has it, and set `select` or `fields`.".to_owned(),
        }));
    }
    if let Some(text) = test.reject.iter().find(|text| holder(text, true).is_some()) {
        let why = format!("{} is in the result", quoted(text));
        return Some(Finding::failed(CLAIM, why));
    }
    let wanted = test.rows.filter(|rows| *rows != data.rows().len())?;
    Some(Finding::failed(
        CLAIM,
        format!("{wanted} rows were expected"),
    ))
}

const CLAIM: &str = "tests";
