//! `wma remove` and `wma restore`

use serde::Serialize;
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

/// What a restore did.
#[derive(Serialize)]
pub struct Restoration {
    site: String,
    spec: String,
    backup: u64,
    /// The backup of the spec that it replaced.
    replaced: Option<u64>,
    enabled_writes: Vec<String>,
    #[serde(skip)]
    made_at: String,
}

pub fn restore(context: &Context, args: &Restore) -> Outcome {
    if args.list {
        print_backups(context, &context.home.backups(&args.site)?.1);
        return Ok(());
    }
    let done = put_back(context, &args.site, args.backup)?;
    if context.json {
        output::json(&done);
        return Ok(());
    }
    let (id, made_at, path) = (&done.site, &done.made_at, &done.spec);
    output::line(format!("Restored {id} as it was at {made_at}: {path}"));
    if !done.enabled_writes.is_empty() {
        let writes = list(done.enabled_writes.iter().map(String::as_str), 400);
        output::line(format!("These writes are on: {writes}."));
    }
    if let Some(number) = done.replaced {
        output::line(format!(
            "The spec that it replaced is backup {number}. To go back, run this again."
        ));
    }
    Ok(())
}

/// Restores the backup of this number, or else the newest.
pub fn put_back(context: &Context, site: &str, number: Option<u64>) -> Result<Restoration, Error> {
    let (id, backups) = context.home.backups(site)?;
    let is_wanted = |backup: &Backup| number.is_none_or(|number| number == backup.number);
    let Some(backup) = backups.into_iter().find(is_wanted) else {
        let message = format!("{id} has no backup of that number.");
        let suggestion = format!("See them with: wma restore {id} --list");
        return Err(Error::new("no_backup", message, suggestion));
    };
    let restored = context.home.restore(&id, backup)?;
    // A spec may have been broken when it was removed.
    let tools = context.home.site(&id).map(|site| site.spec.tools);
    let tools = tools.unwrap_or_default().into_iter();
    let writes = tools.filter(|tool| tool.enabled && tool.effect == Effect::Write);
    Ok(Restoration {
        spec: context.home.registration(&id)?.1.display().to_string(),
        site: id,
        backup: restored.from.number,
        replaced: restored.replaced.map(|backup| backup.number),
        enabled_writes: writes.map(|tool| tool.name).collect(),
        made_at: restored.from.made_at,
    })
}

fn print_backups(context: &Context, backups: &[Backup]) {
    if context.json {
        output::json(&backups.iter().map(Backup::listed).collect::<Value>());
    } else {
        let row = |backup: &Backup| {
            let reason = json!(backup.reason).as_str().unwrap_or_default().to_owned();
            [backup.number.to_string(), backup.made_at.clone(), reason]
        };
        table::print(["BACKUP", "MADE", "BEFORE"], backups.iter().map(row));
    }
}
