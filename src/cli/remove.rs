//! `wma remove` and `wma restore`

use serde_json::{Value, json};

use super::{Context, Error, Outcome, confirm, output, table};
use crate::spec::Effect;
use crate::store::Backup;
use crate::text::wording::list;

#[derive(clap::Args)]
pub struct Remove {
    /// A registered site's id, or the path of its spec
    site: String,
    /// Do not ask first
    #[arg(long, short)]
    yes: bool,
}

#[derive(clap::Args)]
pub struct Restore {
    /// The site's id
    site: String,
    /// Show the site's backups, and change nothing
    #[arg(long, conflicts_with = "backup")]
    list: bool,
    /// The number of the backup to restore [default: the newest]
    #[arg(long, value_name = "N")]
    backup: Option<u64>,
}

pub fn remove(context: &Context, args: &Remove) -> Outcome {
    let (id, path) = context.home.registration(&args.site)?;
    let path = path.display().to_string();
    if !args.yes {
        match confirm::ask(&format!(
            "Remove {id}, and delete {path}? A backup is kept."
        )) {
            Some(true) => {}
            Some(false) => return Err(confirm::declined()),
            None => {
                let message = "There is no terminal to ask in, so nothing was removed.";
                return Err(Error::usage(message, format!("Run: wma remove {id} --yes")));
            }
        }
    }
    let backup = context.home.remove(&id)?.map(|backup| backup.number);
    if context.json {
        output::json(&json!({"site": id, "spec": path, "removed": true, "backup": backup}));
    } else if backup.is_some() {
        output::line(format!("Removed {id}, and deleted {path}."));
        output::line(format!(
            "Its capture and any session are kept. To undo this, run: wma restore {id}"
        ));
    } else {
        output::line(format!("Removed {id}. Its spec was already gone."));
    }
    Ok(())
}

pub fn restore(context: &Context, args: &Restore) -> Outcome {
    let (id, backups) = context.home.backups(&args.site)?;
    if args.list {
        print_backups(context, &backups);
        return Ok(());
    }
    let is_wanted = |backup: &Backup| args.backup.is_none_or(|number| number == backup.number);
    let Some(backup) = backups.into_iter().find(is_wanted) else {
        let message = format!("{id} has no backup of that number.");
        let suggestion = format!("See them with: wma restore {id} --list");
        return Err(Error::new("no_backup", message, suggestion));
    };
    let restored = context.home.restore(&id, backup)?;
    let path = context.home.registration(&id)?.1.display().to_string();
    let replaced = restored.replaced.map(|backup| backup.number);
    // A spec may have been broken when it was removed.
    let tools = context.home.site(&id).map(|site| site.spec.tools);
    let tools = tools.unwrap_or_default();
    let writes = tools
        .iter()
        .filter(|t| t.enabled && t.effect == Effect::Write);
    let writes: Vec<&str> = writes.map(|tool| tool.name.as_str()).collect();
    if context.json {
        output::json(&json!({
            "site": id, "spec": path, "backup": restored.from.number, "replaced": replaced,
            "enabled_writes": writes,
        }));
        return Ok(());
    }
    let made_at = &restored.from.made_at;
    output::line(format!("Restored {id} as it was at {made_at}: {path}"));
    if !writes.is_empty() {
        output::line(format!("These writes are on: {}.", list(writes, 400)));
    }
    if let Some(number) = replaced {
        output::line(format!(
            "The spec that it replaced is backup {number}. To go back, run this again."
        ));
    }
    Ok(())
}

fn print_backups(context: &Context, backups: &[Backup]) {
    if context.json {
        let document =
            |b: &Backup| json!({"backup": b.number, "made_at": b.made_at, "before": b.reason});
        output::json(&backups.iter().map(document).collect::<Value>());
    } else {
        let row = |backup: &Backup| {
            let reason = json!(backup.reason).as_str().unwrap_or_default().to_owned();
            [backup.number.to_string(), backup.made_at.clone(), reason]
        };
        table::print(["BACKUP", "MADE", "BEFORE"], backups.iter().map(row));
    }
}
