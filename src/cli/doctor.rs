//! `wma doctor`

use serde::Serialize;
use serde_json::json;

use super::{Context, Error, Outcome, output};
use crate::browser::{self, Browser};
use crate::store::{Fault, Home};
use crate::text::wording::count;

#[derive(Serialize)]
struct Check {
    name: String,
    status: Status,
    message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    fix: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
    Warning,
    Fault,
}

pub async fn run(context: &Context) -> Outcome {
    let mut checks = of_browser().await;
    checks.extend(of_home(&context.home));
    let faults = checks.iter().filter(|c| c.status == Status::Fault).count();
    let document = json!({"ok": faults == 0, "checks": checks});
    if !context.json {
        print(&checks);
    }
    match faults {
        0 if context.json => output::json(&document),
        0 => output::line("No faults."),
        _ => {
            let message = format!("Found {}.", count(faults, "fault"));
            let error = Error::new("faults", message, "Each is listed with its fix.");
            return Err(error.with_findings(document));
        }
    }
    Ok(())
}

async fn of_browser() -> Vec<Check> {
    let (fine, fault) = match browser::probe().await {
        Ok(product) => (format!("{product} loaded a page through the proxy."), None),
        Err(failure) => {
            let (message, fix) = (failure.message, failure.suggestion);
            (String::new(), Some(Fault { message, fix }))
        }
    };
    let mut checks = judge("browser", fine, fault);
    checks.extend(Browser::unsandboxed().map(|reason| Check {
        name: "sandbox".to_owned(),
        status: Status::Warning,
        message: format!("The browser runs without its sandbox, since {reason}."),
        fix: Some("Run wma as an ordinary user, with WMA_NO_SANDBOX unset.".to_owned()),
    }));
    checks
}

fn of_home(home: &Home) -> Vec<Check> {
    let writable = format!("{} can be written.", home.path().display());
    let mut checks = judge("home", writable, home.check_writable().err());
    if home.path().is_file() {
        return checks;
    }
    let private = "Sessions, captures and grants are for you alone.";
    checks.extend(judge("permissions", private.to_owned(), home.exposed()));
    match home.sites() {
        Ok(sites) => checks.extend(sites.iter().flat_map(|(id, path)| {
            let valid = format!("{} is valid.", path.display());
            judge(&format!("site {id}"), valid, home.faults_of(id))
        })),
        Err(error) => checks.extend(judge("sites", String::new(), [error.into()])),
    }
    checks
}

/// A line for each fault, or else one that says `fine`.
fn judge(name: &str, fine: String, faults: impl IntoIterator<Item = Fault>) -> Vec<Check> {
    let check = |status, message, fix| Check {
        name: name.to_owned(),
        status,
        message,
        fix,
    };
    let faults = faults.into_iter();
    let faults = faults.map(|fault| check(Status::Fault, fault.message, Some(fault.fix)));
    let mut checks: Vec<Check> = faults.collect();
    if checks.is_empty() {
        checks.push(check(Status::Ok, fine, None));
    }
    checks
}

fn print(checks: &[Check]) {
    let width = checks.iter().map(|c| c.name.len()).max().unwrap_or(0);
    for check in checks {
        let mark = match check.status {
            Status::Ok => "ok",
            Status::Warning => "warning",
            Status::Fault => "FAULT",
        };
        let (name, message) = (&check.name, &check.message);
        output::line(format!("{mark:<7}  {name:<width$}  {message}"));
        if let Some(fix) = &check.fix {
            output::line(format!("{:<7}  {:<width$}  {fix}", "", ""));
        }
    }
}
