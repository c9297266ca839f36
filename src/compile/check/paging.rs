//! Whether paging still advances.

use serde_json::Value;

use crate::compile::compare::Volatile;
use crate::extract::{Extracted, formats};
use crate::replay::drift::{Fault, Probe, judge};
use crate::spec::{NextPage, Paged, Paging};
use crate::store::Status;
use crate::text::words::mentions;

pub async fn check(probe: &mut Probe<'_>, paged: &Paged, volatile: &Volatile) -> Result<(), Fault> {
    let Ok(first) = probe.answer(&paged.call).await? else {
        return Ok(());
    };
    let rows = first.data.rows().len();
    if rows < paged.rows && first.next.is_none() {
        return short_page(probe, paged, volatile).await;
    }
    // A longer page than the proof's may well hold all the rows.
    let is_full = rows == paged.rows;
    let Some(next) = &first.next else {
        return match is_full && !says_it_ends(probe, paged).await? {
            true => Err(Fault::drifted("A full page no longer leads to a next one.")),
            false => Ok(()),
        };
    };
    let reason = match probe.send(probe.tool, &paged.call, Some(next)).await? {
        Ok(second) if is_stuck(&first, &second, volatile) => judge::STUCK.to_owned(),
        Err(failure) if judge::status_of(&failure) != Status::Drifted => {
            return Err((&failure).into());
        }
        Err(failure) => format!("The second page fails. {}", failure.message),
        Ok(_) => return Ok(()),
    };
    // Past the end, many sites give the last page again, or an error.
    let is_counted = probe.tool.paging.as_ref().is_some_and(Paging::is_counted);
    match is_full || !is_counted {
        true => Err(Fault::drifted(reason)),
        false => Ok(()),
    }
}

/// Pages that have shrunk may lead on as they did, which the tool follows. Or they lead on by a
/// link, or in a way that the tool knows nothing of.
async fn short_page(probe: &Probe<'_>, paged: &Paged, volatile: &Volatile) -> Result<(), Fault> {
    let Some(paging) = &probe.tool.paging else {
        return Ok(());
    };
    let shorter = || Fault::drifted("Pages have become shorter, so paging stops after the first.");
    let ways = paging.size.map(|_| paging.next.clone()).into_iter();
    let mut is_ignored = false;
    for next in ways.chain([NextPage::Link]) {
        let is_own = next == paging.next;
        let mut tool = probe.tool.clone();
        tool.paging = Some(Paging {
            next,
            size: None,
            ..paging.clone()
        });
        let first = probe.send(&tool, &paged.call, None).await?.ok();
        let Some((first, next)) = first.and_then(|first| Some((first.data, first.next?))) else {
            continue;
        };
        match probe.send(&tool, &paged.call, Some(&next)).await? {
            Ok(second) if volatile.advances(&first, &second.data) => {
                return if is_own { Ok(()) } else { Err(shorter()) };
            }
            second => is_ignored |= !second.is_ok_and(|second| second.data.rows().is_empty()),
        }
    }
    let json = probe.raw(&paged.call).await?;
    let json = json.as_deref().and_then(formats::json);
    let is_lost = |json: &Value| {
        !ends(paging, json) && (is_ignored || !paging.is_counted()) && leads_on(json, 3)
    };
    match json.as_ref().is_some_and(is_lost) {
        true => Err(shorter()),
        false => Ok(()),
    }
}

/// Whether an answer says, outside its rows, that more of them follow.
fn leads_on(answer: &Value, depth: usize) -> bool {
    let says_so = |(key, value): (&String, &Value)| match value {
        Value::Object(_) => depth > 0 && leads_on(value, depth - 1),
        Value::Bool(more) => *more && mentions(key, "next more"),
        Value::String(next) => !next.is_empty() && mentions(key, "next"),
        _ => false,
    };
    answer
        .as_object()
        .is_some_and(|members| members.iter().any(says_so))
}

async fn says_it_ends(probe: &Probe<'_>, paged: &Paged) -> Result<bool, Fault> {
    let json = probe.raw(&paged.call).await?;
    let json = json.as_deref().and_then(formats::json);
    let paging = probe.tool.paging.as_ref();
    Ok(json.zip(paging).is_some_and(|(json, p)| ends(p, &json)))
}

fn is_stuck(first: &Extracted, second: &Extracted, volatile: &Volatile) -> bool {
    !second.data.rows().is_empty() && !volatile.advances(&first.data, &second.data)
}

/// Whether an answer still has the member that leads on, and it says that nothing follows.
fn ends(paging: &Paging, answer: &Value) -> bool {
    let more = paging.more.as_ref().and_then(|at| answer.pointer(at));
    match (&paging.next, more) {
        (_, Some(Value::Bool(more))) => !more,
        (NextPage::Token(at) | NextPage::LinkAt(at), _) => answer.pointer(at).is_some(),
        _ => false,
    }
}
