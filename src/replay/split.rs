//! Cuts a JSON value into parts of a bounded size, which together hold all of it.

use serde_json::Value;

use crate::text::wording::clip;

/// A stretch of a value, and the place where the next stretch begins.
#[derive(Debug)]
pub struct Part {
    pub value: Value,
    pub rest: Option<Vec<usize>>,
}

/// As much of `value` from the place `from` as fits in `room` bytes. `None` if nothing does.
pub fn take(value: &Value, from: &[usize], room: usize) -> Option<Part> {
    match value {
        _ if from.is_empty() && size(value) <= room => Some(Part {
            value: value.clone(),
            rest: None,
        }),
        Value::String(text) => take_text(text, from.first().copied().unwrap_or(0), room),
        Value::Array(items) => {
            let (taken, rest) = take_members(items.iter().map(|item| (0, item)), from, room)?;
            let value = taken.into_iter().map(|(_, item)| item).collect();
            Some(Part { value, rest })
        }
        Value::Object(members) => {
            // Short members come first, so that a long text does not hold back a record's facts.
            let key = |key: &String| clip(key, LONGEST_KEY);
            let mut members: Vec<_> = members.iter().map(|(k, v)| (key(k), v)).collect();
            members.sort_by_cached_key(|(_, value)| size(value) > SHORT);
            let labelled = members.iter().map(|(key, value)| (size(key) + 1, *value));
            let (taken, rest) = take_members(labelled, from, room)?;
            let named = taken
                .into_iter()
                .map(|(index, v)| (members[index].0.clone(), v));
            let value = named.collect();
            Some(Part { value, rest })
        }
        _ => None,
    }
}

/// The length of a value as compact JSON.
pub fn size(value: &impl serde::Serialize) -> usize {
    serde_json::to_vec(value).map_or(0, |json| json.len())
}

type Members = (Vec<(usize, Value)>, Option<Vec<usize>>);

/// Each member comes with the size of its label, and is returned with its index.
fn take_members<'a>(
    members: impl Iterator<Item = (usize, &'a Value)>,
    from: &[usize],
    room: usize,
) -> Option<Members> {
    let (first, mut within) = from.split_first().map_or((0, from), |(n, rest)| (*n, rest));
    let mut left = room.checked_sub(BRACKETS)?;
    let mut taken = Vec::new();
    for (index, (label, member)) in members.enumerate().skip(first) {
        let room = left.saturating_sub(label + COMMA);
        // A member that fits in the next part is not worth cutting.
        let waits = !taken.is_empty() && (room..SHORT).contains(&size(member));
        let Some(part) = take(member, within, room).filter(|_| !waits) else {
            return (!taken.is_empty()).then(|| (taken, Some(vec![index])));
        };
        left = room.saturating_sub(size(&part.value));
        taken.push((index, part.value));
        if let Some(rest) = part.rest {
            return Some((taken, Some([vec![index], rest].concat())));
        }
        within = &[];
    }
    Some((taken, None))
}

/// Ends after a line or a word, where one ends near the limit.
fn take_text(text: &str, from: usize, room: usize) -> Option<Part> {
    let from = text.floor_char_boundary(from);
    let text = &text[from..];
    let mut left = room.checked_sub(QUOTES)?;
    let mut fits = |c: char| {
        left.checked_sub(size(&c) - QUOTES)
            .map(|rest| left = rest)
            .is_some()
    };
    let Some(limit) = text.find(|c| !fits(c)) else {
        let value = text.into();
        return Some(Part { value, rest: None });
    };
    let after = |mark| Some(text[..limit].rfind(mark)? + 1).filter(|end| *end > limit / 4 * 3);
    let end = after('\n').or_else(|| after(' ')).unwrap_or(limit);
    (end > 0).then(|| Part {
        value: text[..end].into(),
        rest: Some(vec![from + end]),
    })
}

const SHORT: usize = 2_000;
const LONGEST_KEY: usize = 200;
const BRACKETS: usize = 2;
const QUOTES: usize = 2;
const COMMA: usize = 1;

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn json() -> impl Strategy<Value = Value> {
        let text = "[a \\n\"é😀\\x01]{0,90}".prop_map(Value::from);
        prop_oneof![text, any::<u32>().prop_map(Value::from)].prop_recursive(3, 40, 6, |inner| {
            let object = prop::collection::btree_map("[a-c]{1,2}", inner.clone(), 0..6);
            prop_oneof![
                prop::collection::vec(inner, 0..6).prop_map(Value::from),
                object.prop_map(Value::from_iter),
            ]
        })
    }

    fn characters(value: &Value) -> Vec<char> {
        match value {
            Value::String(text) => text.chars().collect(),
            Value::Array(items) => items.iter().flat_map(characters).collect(),
            Value::Object(members) => members.values().flat_map(characters).collect(),
            other => other.to_string().chars().collect(),
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 96, rng_seed: RngSeed::Fixed(1), failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn parts_fit_and_lose_nothing(value in json(), room in 60..400usize) {
            let (mut place, mut seen) = (Some(Vec::new()), Vec::new());
            while let Some(from) = place {
                let part = take(&value, &from, room).unwrap();
                prop_assert!(size(&part.value) <= room);
                seen.extend(characters(&part.value));
                place = part.rest;
            }
            let mut expected = characters(&value);
            expected.sort_unstable();
            seen.sort_unstable();
            prop_assert_eq!(seen, expected);
        }

        #[test]
        fn any_place_is_safe(value in json(), from in prop::collection::vec(0..9usize, 0..5)) {
            prop_assert!(take(&value, &from, 100).is_none_or(|part| size(&part.value) <= 100));
        }
    }
}
