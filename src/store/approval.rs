//! Which requests run only with the user's leave, and what exactly that leave covers.

use crate::digest::digest;
use crate::policy::{Attempt, Cause, judge};
use crate::spec::{Effect, Tool, Via};

/// The digest under which a tool's request is approved, unless it is a plain read.
pub fn leave_needed(tool: &Tool) -> Option<String> {
    let clicks = matches!(&tool.via, Via::Page { steps } if !steps.is_empty());
    let plain = tool.effect == Effect::Read
        && !clicks
        && !super::documented::may_act(tool)
        && matches!(&*tool.request.method, "GET" | "HEAD")
        && !acts(tool);
    (!plain).then(|| digest(&(tool.effect, &tool.request, &tool.via, &tool.tokens)))
}

/// Whether a template's own text names an action, as that of a GET to `/logout` does.
fn acts(tool: &Tool) -> bool {
    let request = &tool.request;
    let Ok(mut url) = url::Url::parse(&request.origin) else {
        return true;
    };
    url.set_path(&request.path);
    let pairs = request
        .query
        .iter()
        .filter_map(|(key, value)| Some((key, value.as_str()?)));
    url.query_pairs_mut().extend_pairs(pairs);
    let mut urls = tool.tokens.values().map(|token| &token.from).chain([&url]);
    urls.any(|url| {
        !judge(
            &Attempt {
                method: "GET",
                url,
                body: None,
            },
            Cause::Load,
        )
        .reads()
    })
}
