//! The report of an accessibility audit: the rules that all frames broke, worst first.

use std::collections::HashSet;

use crate::browser::live::{Audit, Axe, Finding, Selector};
use crate::outcome::failure::Failure;
use crate::serve::live::catalog::invalid;
use crate::serve::live::driver::Driver;
use crate::serve::live::quoted;
use crate::serve::live::turn::Turn;
use crate::text::wording::{count, nearest};

pub async fn run(
    driver: &Driver,
    target: Option<&Selector>,
    only: &[String],
    turn: &mut Turn,
) -> Result<Vec<String>, Failure> {
    let axe = Axe::find(driver.settings.home.path())?;
    let scope = driver.optional(target).await?;
    let choices = driver.tab().audit_choices(&axe).await?;
    if let Some(unknown) = only.iter().find(|name| !choices.contains(name)) {
        let near = nearest(unknown, choices.iter().map(String::as_str));
        return Err(invalid(
            format!("{} is not a rule or a tag of axe-core.", quoted(unknown)),
            format!("Give one such as {}.", near.unwrap_or("wcag2aa")),
        ));
    }
    let audits = driver
        .tab()
        .audit(&axe, scope.as_ref(), only, turn.time_left())
        .await?;
    let most = if only.is_empty() {
        FEW_ELEMENTS
    } else {
        usize::MAX
    };
    Ok(report(audits, most))
}

fn report(audits: Vec<Option<Audit>>, most_elements: usize) -> Vec<String> {
    let missed = audits.iter().filter(|audit| audit.is_none()).count();
    let (mut version, mut passed) = (String::new(), HashSet::new());
    let (mut violations, mut undecided) = (Vec::new(), Vec::new());
    for audit in audits.into_iter().flatten() {
        version = audit.version;
        passed.extend(audit.passed);
        merge(&mut violations, audit.violations);
        merge(&mut undecided, audit.undecided);
    }
    for finding in violations.iter().chain(&undecided) {
        passed.remove(&finding.rule);
    }
    let mut lines = vec![format!(
        "axe-core {version}: {} broken, {} undecided, {} passed.",
        count(violations.len(), "rule"),
        undecided.len(),
        passed.len()
    )];
    lines.extend((missed > 0).then(|| {
        format!(
            "Not audited, for lack of an answer: {}.",
            count(missed, "frame")
        )
    }));
    lines.extend(
        violations
            .iter()
            .flat_map(|one| finding_lines(&one.impact, one, most_elements)),
    );
    lines.extend(
        undecided
            .iter()
            .flat_map(|one| finding_lines("undecided", one, most_elements)),
    );
    lines
}

fn merge(all: &mut Vec<Finding>, more: Vec<Finding>) {
    for finding in more {
        match all.iter_mut().find(|known| known.rule == finding.rule) {
            Some(known) => {
                known.count += finding.count;
                known.elements.extend(finding.elements);
            }
            None => all.push(finding),
        }
    }
    all.sort_by_key(|one| IMPACTS.iter().position(|impact| *impact == one.impact));
}

/// A reason is given once for the elements in a row that share it.
fn finding_lines(grade: &str, finding: &Finding, most_elements: usize) -> Vec<String> {
    let Finding {
        rule,
        help,
        count: all,
        elements,
        ..
    } = finding;
    let mut lines = vec![format!(
        "{grade} {rule}: {help} ({})",
        count(*all, "element")
    )];
    let mut last_reason = "";
    for (element, reason) in elements.iter().take(most_elements) {
        lines.push(match reason == last_reason {
            true => format!(" {element}"),
            false => format!(" {element}: {reason}"),
        });
        last_reason = reason;
    }
    let more = all.saturating_sub(lines.len() - 1);
    let way = match most_elements < elements.len() {
        true => format!("only=[\"{rule}\"]"),
        false => "a target".to_owned(),
    };
    lines.extend((more > 0).then(|| format!(" ({more} more: audit with {way})")));
    lines
}

const IMPACTS: [&str; 4] = ["critical", "serious", "moderate", "minor"];
const FEW_ELEMENTS: usize = 5;
