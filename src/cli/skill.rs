//! `wma skill`

use std::path::PathBuf;

use serde_json::json;

use super::{Context, Outcome, output};
use crate::store::{self, is_free_for_export, write_export};
use crate::workbench::skill;

#[derive(clap::Args)]
pub struct Args {
    /// A site's id, or the path of its spec [default: the skill for using and authoring]
    site: Option<String>,
    /// Write the skill's folder in this one, such as .agents/skills, instead of printing it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

pub fn run(context: &Context, args: &Args) -> Outcome {
    let skill = match &args.site {
        Some(name) => skill::of_site(&context.home.site(name)?),
        None => skill::general(),
    };
    let text = crate::secrets::redact(&skill.text).to_string();
    let folder = args.out.as_ref().map(|out| out.join(&skill.name));
    let path = folder.map(|folder| folder.join("SKILL.md"));
    if let Some(path) = &path {
        if !is_free_for_export(path, None, &format!("---\nname: {}\n", skill.name)) {
            return Err(store::Error::Exists(path.clone()).into());
        }
        write_export([(path.clone(), text.as_str())])?;
    }
    match (path, context.json) {
        (Some(path), true) => {
            output::json(&json!({"name": skill.name, "path": path.to_string_lossy()}))
        }
        (Some(path), false) => output::line(format!("Wrote {}", path.display())),
        (None, true) => output::json(&json!({"name": skill.name, "text": text})),
        (None, false) => text.lines().for_each(output::line),
    }
    Ok(())
}
