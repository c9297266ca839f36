//! Whether a parameter still does something.

use crate::compile::compare::Volatile;
use crate::extract::{Data, Row};
use crate::outcome::failure::{Code, Failure};
use crate::replay::drift::expected::mark;
use crate::replay::drift::{Fault, Probe, fresh, judge};
use crate::spec::Contrast;
use crate::store::Status;

/// Passes as soon as two values give different answers.
pub async fn check(
    probe: &mut Probe<'_>,
    name: &str,
    contrast: &Contrast,
    volatile: &Volatile,
) -> Result<(), Fault> {
    let Ok(other) = probe.answer(&contrast.other).await? else {
        return Ok(());
    };
    let values = fresh::other_values(probe.tool, name, contrast);
    let values = contrast.call.get(name).cloned().into_iter().chain(values);
    let mut same = usize::from(contrast.other.contains_key(name));
    let (mut is_repeated, mut refusals) = (false, Vec::new());
    for value in values {
        let mut call = contrast.call.clone();
        call.insert(name.to_owned(), value);
        match probe.answer(&call).await? {
            Ok(page) if volatile.same(&other.data, &page.data) => {
                (same, is_repeated) = (same + 1, true);
            }
            Err(failure) if is_refusal(&failure) => refusals.push(failure),
            _ => return Ok(()),
        }
    }
    // One refused value may be a label that was deleted.
    let is_refused =
        same == 0 && (refusals.len() > 1 || !probe.tool.params[name].choices.is_empty());
    match refusals.first() {
        Some(refusal) if is_refused => Err(Fault::drifted(format!(
            "The site no longer takes `{name}`. {}",
            refusal.message
        ))),
        None if is_repeated
            && !other.data.rows().is_empty()
            && is_ignored(contrast, same, &other.data) =>
        {
            Err(judge::ignored(name))
        }
        _ => Ok(()),
    }
}

/// Whether one answer to so many values shows a parameter to be ignored. It may not: every row can
/// have come to match a filter, and one row has no order.
fn is_ignored(contrast: &Contrast, values: usize, answer: &Data) -> bool {
    let mut held = answer.rows().iter().flat_map(Row::values);
    match (&contrast.mark, answer) {
        _ if contrast.searches => true,
        (_, Data::Record(_)) => true,
        (Some(lone), _) => values > 2 && answer.rows().len() > 1 || held.any(|v| mark(v) == *lone),
        (None, _) => values > 1 && answer.rows().len() > 1,
    }
}

fn is_refusal(failure: &Failure) -> bool {
    failure.code != Code::NotFound && judge::status_of(failure) == Status::Drifted
}
