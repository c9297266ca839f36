//! Trying a tool as it stands in the editor, saved or not.

use serde_json::{Value, json};

use super::edit::caution;
use super::{Editor, State};
use crate::outcome::failure::{Code, Failure};
use crate::replay::drift::Fault;
use crate::replay::{Arguments, Runtime};
use crate::spec::{DRY_RUN, Effect, Problem, Tool};
use crate::store::{self, Site};

pub const OUTDATED: &str = "The spec has changed on disk, so nothing was sent.";

/// A call that may be made. It borrows nothing, so it can run while editing goes on.
pub struct Trial {
    site: Site,
    tool: Tool,
    arguments: Arguments,
}

impl Editor {
    /// Arguments may be text as it was typed; an empty one is omitted.
    ///
    /// A write is a dry run, unless it is `confirmed`, which needs it to be on. A read that could
    /// change the site must be on or `confirmed`. Any other read is just called. Nothing is, once
    /// the file has changed, since it may have switched the tool off.
    pub fn trial(&self, name: &str, typed: Arguments, confirmed: bool) -> Result<Trial, Failure> {
        let invalid = |p: Problem| Failure::new(Code::InvalidArguments, p.message, p.fix);
        let unreadable =
            |e: store::Error| Failure::new(Code::Refused, e.to_string(), e.suggestion());
        if self.is_outdated().map_err(unreadable)? {
            return Err(Failure::new(Code::Refused, OUTDATED, "Load it again."));
        }
        let mut site = self.site().clone();
        let tool = site.spec.tool(name).map_err(invalid)?.clone();
        let mut arguments = Arguments::new();
        for (name, value) in typed.into_iter().filter(|(_, value)| value != "") {
            let value = match tool.params.get(&name) {
                Some(param) => param.typed(value),
                None => value,
            };
            arguments.insert(name, value);
        }
        let is_on = State::of(&site, &tool) == State::On;
        match (tool.effect, caution(&tool).filter(|_| !is_on), confirmed) {
            (Effect::Write, _, false) => drop(arguments.insert(DRY_RUN.to_owned(), true.into())),
            (Effect::Write, Some(_), true) => {
                let message = format!("{name} is not on, so it can only be a dry run.");
                return Err(Failure::new(Code::Refused, message, "Enable it first."));
            }
            (Effect::Read, Some(caution), false) => {
                return Err(Failure::new(Code::Refused, caution, "Confirm it first."));
            }
            _ => {}
        }
        // This approval is never saved.
        site.set_enabled(name, true).map_err(invalid)?;
        Ok(Trial {
            site,
            tool,
            arguments,
        })
    }
}

impl Trial {
    pub fn tool(&self) -> &str {
        &self.tool.name
    }

    pub fn arguments(&self) -> &Arguments {
        &self.arguments
    }

    /// What an agent would get: `{status, data, ..}` or `{error}`, redacted.
    pub async fn run(self, runtime: &Runtime) -> Value {
        let mut result = match runtime.call(&self.site, &self.tool, self.arguments).await {
            Ok(envelope) => json!(envelope),
            Err(failure) => {
                // Drift is recorded by the call itself, and other failures say nothing of a tool.
                let is_wall = matches!(
                    failure.code,
                    Code::LoginRequired | Code::Blocked | Code::Unreachable
                );
                if self.tool.effect == Effect::Read && (is_wall || failure.status >= Some(500)) {
                    let finding = Fault::from(&failure).finding(&self.tool);
                    let _ = self.site.record_health(&[finding]);
                }
                json!({"error": failure})
            }
        };
        crate::secrets::redact_json(&mut result);
        result
    }
}
