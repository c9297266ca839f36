//! `site_call`: a tool by its name, whether it is enabled or a proved draft.

use super::{Bench, refused};
use crate::outcome::failure::{Code, Failure};
use crate::policy::{self, Attempt};
use crate::replay::{Arguments, Envelope, Question, rehearsed};
use crate::spec::{Effect, Tool, Verdict};
use crate::store::{CHANGE, Site};

/// The tool of this name, unless only the person can let it run. A draft is not `enabled`.
pub fn callable(site: &Site, name: &str) -> Result<Tool, Failure> {
    let tool = named(site, name)?;
    let enable = format!("wma enable {} {name}", site.handle());
    let (why, way) = match (tool.effect, tool.proof.verdict) {
        _ if tool.enabled => return Ok(tool),
        _ if !site.is_draft(&tool) => ("is disabled", "To switch it on, run:"),
        (Effect::Read, Verdict::Proved) => return Ok(tool),
        (Effect::Read, _) => ("is not proved", "Mend the draft, or have the user run:"),
        (Effect::Write, _) => (
            "writes, and is not enabled",
            "To switch it on, the user runs:",
        ),
    };
    let message = format!("{name} {why}.");
    Err(Failure::new(
        Code::UnknownTool,
        message,
        format!("{way} {enable}"),
    ))
}

/// A tool of the spec, or a change that waits.
pub fn named(site: &Site, name: &str) -> Result<Tool, Failure> {
    let invalid =
        |e: crate::store::Error| Failure::new(Code::InvalidSpec, e.to_string(), e.suggestion());
    site.check_valid(name).map_err(invalid)?;
    if let Some(change) = name
        .strip_suffix(CHANGE)
        .and_then(|name| site.change_of(name))
    {
        return Ok(Tool {
            enabled: false,
            ..change.after
        });
    }
    let tool = site.spec.tool(name).cloned();
    tool.map_err(|problem| Failure::new(Code::UnknownTool, problem.message, problem.fix))
}

impl Bench<'_> {
    /// A draft stays within the workbench's reach, whatever its arguments.
    pub async fn call(
        &self,
        tool: &Tool,
        arguments: Arguments,
        question: Option<&Question>,
    ) -> Result<Envelope, Failure> {
        let mut _within = None;
        if !tool.enabled {
            let reach = self.reach()?;
            if let Ok(sent) = rehearsed(tool, &arguments) {
                reach.check(&sent.url)?;
                let body = sent.body.as_deref().map(String::from_utf8_lossy);
                let (method, url, body) = (&*sent.method, &sent.url, body.as_deref());
                if let Some(reason) = policy::says_it_writes(&Attempt { method, url, body }) {
                    let message = format!("With these arguments it may write: {reason}.");
                    return Err(refused(message, "Use others, or have the user enable it."));
                }
            }
            _within = Some(self.keep_within(&reach));
        }
        let call = self
            .runtime
            .call_asking(self.site, tool, arguments, question);
        call.await
    }
}
