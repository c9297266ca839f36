//! How many rows a listing asks for, where its requests differed in that.

use serde_json::Value;

use super::is_size_name;
use crate::extract::next::whole;
use crate::infer::call::Place;
use crate::infer::endpoint::Endpoint;
use crate::infer::inputs::{Filling, Plan};

/// Puts the listing's own size in the plan, and returns it if that changed the plan.
///
/// A request for one row only counts them. And where there is no next page, the request that got
/// the most rows is the one to repeat. `counts` has the number of rows in each sample.
pub fn settle(
    plan: &mut Plan,
    endpoint: &Endpoint<'_>,
    counts: &[usize],
    has_pages: bool,
) -> Option<usize> {
    let samples = || endpoint.samples.iter().zip(counts.iter().copied());
    let sized = samples().flat_map(|(sample, rows)| {
        let slots = sample
            .call
            .slots
            .iter()
            .filter(|(place, _)| is_size_name(place.name()));
        slots.filter_map(move |(place, value)| {
            Some(Asked {
                place,
                value,
                rows,
                size: whole(value)?,
            })
        })
    });
    let sized: Vec<Asked<'_>> = sized.filter(|asked| asked.size > 1).collect();
    let best = match has_pages {
        true => sized.first(),
        false => sized.iter().max_by_key(|asked| (asked.rows, asked.size)),
    }?;
    let planned = match plan.slots.get(best.place) {
        Some(Filling::Constant(value)) => whole(value),
        Some(_) => return None,
        None => None,
    };
    let is_too_few = match planned {
        Some(size) => size <= 1 || (!has_pages && size < best.size),
        None => {
            let unsized_rows = samples().filter(|(s, _)| !s.call.slots.contains_key(best.place));
            !has_pages && unsized_rows.map(|(_, rows)| rows).max() < Some(best.rows)
        }
    };
    is_too_few.then(|| {
        let filling = Filling::Constant(best.value.clone());
        plan.slots.insert(best.place.clone(), filling);
        best.size as usize
    })
}

struct Asked<'a> {
    place: &'a Place,
    value: &'a Value,
    size: u64,
    rows: usize,
}
