//! `wma enable`, `wma disable` and `wma rename`

use serde_json::json;

use super::{Context, Outcome, output};
use crate::spec::Effect;
use crate::store::{CHANGE, Reason, Site};

#[derive(clap::Args)]
pub struct Switch {
    /// A site's id, or the path of its spec
    site: String,
    /// The tools' names
    #[arg(required = true, value_name = "TOOL")]
    tools: Vec<String>,
}

#[derive(clap::Args)]
pub struct Rename {
    /// A site's id, or the path of its spec
    site: String,
    /// The tool's name now
    old: String,
    /// Its new name: up to 36 of a-z, 0-9 and _
    new: String,
}

pub fn switch(context: &Context, args: &Switch, enabled: bool) -> Outcome {
    let switch = |site: &mut Site| {
        args.tools
            .iter()
            .try_for_each(|name| site.switch(name, enabled))
    };
    let replaces = enabled && args.tools.iter().any(|name| name.ends_with(CHANGE));
    let site = match replaces {
        true => {
            context
                .home
                .site(&args.site)?
                .save_review(Some(Reason::Change), (&[], &[]), switch)?
        }
        false => context.home.edit(&args.site, switch)?,
    };
    if context.json {
        output::json(&json!({"site": site.spec.id, "tools": args.tools, "enabled": enabled}));
        return Ok(());
    }
    for given in &args.tools {
        let Ok(tool) = site.spec.tool(given.trim_end_matches(CHANGE)) else {
            continue;
        };
        let (name, request) = (&tool.name, &tool.request);
        let sends = format!("{} {}{}", request.method, request.origin, request.path);
        output::line(match (enabled, tool.effect) {
            (false, _) if given != name => format!("Turned down the change to {name}."),
            (false, _) => format!("Disabled {name}."),
            (true, Effect::Read) => format!("Enabled {name}, which reads: {sends}"),
            (true, Effect::Write) => format!("Enabled {name}, which CHANGES the site: {sends}"),
        });
    }
    Ok(())
}

pub fn rename(context: &Context, Rename { site, old, new }: &Rename) -> Outcome {
    let site = context.home.edit(site, |site| {
        site.reshape(old, &|spec| spec.rename(old, new))
    })?;
    if context.json {
        output::json(&json!({"site": site.spec.id, "old": old, "new": new}));
    } else {
        output::line(format!("Renamed {old} to {new}."));
    }
    Ok(())
}
