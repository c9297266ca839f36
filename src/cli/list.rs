//! `wma list`

use serde_json::{Value, json};

use super::{Context, Outcome, output, table};

pub fn run(context: &Context) -> Outcome {
    let mut documents: Vec<Value> = Vec::new();
    let mut rows = Vec::new();
    let mut problems = Vec::new();
    for (id, path) in context.home.sites()? {
        let path = path.display().to_string();
        match context.home.site(&id) {
            Ok(site) => {
                let (tools, entry) = (&site.spec.tools, site.spec.entry.to_string());
                let enabled = tools.iter().filter(|tool| tool.enabled).count();
                documents.push(json!({
                    "id": id, "entry": entry, "spec": path, "tools": tools.len(), "enabled": enabled,
                }));
                rows.push([id, format!("{enabled} of {}", tools.len()), entry, path]);
            }
            Err(error) => {
                let problem = format!("{error} {}", error.suggestion());
                documents.push(json!({"id": id, "spec": path, "problem": problem}));
                rows.push([id, "-".to_owned(), "-".to_owned(), path]);
                problems.push(problem);
            }
        }
    }
    if context.json {
        output::json(&documents);
    } else if rows.is_empty() {
        output::line("No sites yet. Add one with `wma <url>`.");
    } else {
        table::print(["SITE", "ENABLED", "ENTRY", "SPEC"], rows);
        problems
            .iter()
            .for_each(|problem| output::note(format!("warning: {problem}")));
    }
    Ok(())
}
