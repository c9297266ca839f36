//! A request that calls several procedures, as one request for each.

use serde_json::Value;

use crate::infer::call::{Call, Key, Part, Place};
use crate::infer::content::Content;
use crate::infer::sample::Sample;
use crate::spec::{Format, Layer};

/// Each is a batch of one, with its own part of the answer.
pub fn split(sample: Sample<'_>) -> Vec<Sample<'_>> {
    let answers = sample.json().and_then(Value::as_array);
    let parts = answers.and_then(|answers| {
        named_in_path(&sample.call, answers).or_else(|| named_in_body(&sample.call, answers))
    });
    let Some(parts) = parts else {
        return vec![sample];
    };
    // One procedure may fail where the others answer.
    let answered = parts
        .into_iter()
        .filter(|(_, answer)| answer["error"].is_null());
    let each = answered.map(|(call, answer)| Sample {
        call,
        content: Content::Json {
            value: Value::Array(vec![answer]),
            format: Format::Json,
            script: None,
        },
        url: sample.url.clone(),
        source: sample.source.clone(),
        ..sample
    });
    each.collect()
}

/// Whether an answer is that to a batch of one call, and not a list of one row.
pub fn is_one_reply(answer: &Value) -> bool {
    let Some([Value::Object(reply)]) = answer.as_array().map(Vec::as_slice) else {
        return false;
    };
    let is_frame = |key: &String| matches!(key.as_str(), "result" | "id" | "jsonrpc");
    reply
        .get("result")
        .is_some_and(|own| own.is_object() || own.is_array())
        && reply.keys().all(is_frame)
}

/// `/a,b` with the inputs `{"0": ..., "1": ...}`, and an answer for each name.
fn named_in_path(call: &Call, answers: &[Value]) -> Option<Vec<(Call, Value)>> {
    let path = call.segments.last()?.raw.replace("%2C", ",");
    let names: Vec<&str> = path.split(',').collect();
    let is_wrapped = |answer: &Value| {
        let members = answer.as_object();
        members.is_some_and(|own| own.keys().all(|key| key == "result" || key == "error"))
    };
    let position = |place: &Place| {
        let at = match place.part {
            Part::Query if place.keys.get(1) == Some(&Key::of(Layer::Json)) => 2,
            Part::Body => 0,
            _ => return None,
        };
        match place.keys.get(at)? {
            Key::Name(number) => Some((at, number.parse::<usize>().ok()?)),
            _ => None,
        }
    };
    let mut positions = call.slots.keys().filter_map(position).peekable();
    let is_batch = names.len() == answers.len()
        && names
            .iter()
            .all(|name| name.starts_with(char::is_alphabetic))
        && (positions.peek().is_some() || answers.iter().all(is_wrapped))
        && positions.all(|(_, number)| number < names.len());
    let each = names
        .iter()
        .zip(answers)
        .enumerate()
        .map(|(own, (name, answer))| {
            let mut call = only(call, own, position, Key::Name("0".to_owned()));
            call.segments.last_mut()?.raw = (*name).to_owned();
            forget_undefined(&mut call);
            Some((call, answer.clone()))
        });
    is_batch.then(|| each.collect())?
}

/// A JSON array of calls that each name a `method`, and whose answers have their `id`s.
fn named_in_body(call: &Call, answers: &[Value]) -> Option<Vec<(Call, Value)>> {
    let place = |number: usize, name: &str| Place {
        part: Part::Body,
        keys: vec![Key::Index(number), Key::Name(name.to_owned())],
    };
    let position = |place: &Place| match (place.part, place.keys.first()?) {
        (Part::Body, Key::Index(number)) => Some((0, *number)),
        _ => None,
    };
    let numbers = (0..).take_while(|own| call.slots.contains_key(&place(*own, "method")));
    let each = numbers.filter_map(|own| {
        let id = call.slots.get(&place(own, "id"))?;
        let answer = answers.iter().find(|answer| answer["id"] == *id)?;
        let mut call = only(call, own, position, Key::Index(0));
        // It only pairs a call with its answer.
        call.fixed.insert(place(0, "id"), id.clone());
        Some((call, answer.clone()))
    });
    Some(each.collect::<Vec<_>>()).filter(|parts| !parts.is_empty())
}

/// The call with the inputs of one position, which becomes the first. `position` gives the index of
/// the key that holds a slot's position, and that position.
fn only(
    call: &Call,
    own: usize,
    position: impl Fn(&Place) -> Option<(usize, usize)>,
    first: Key,
) -> Call {
    let slots = call.slots.iter().filter_map(|(place, value)| {
        let mut place = place.clone();
        match position(&place) {
            Some((_, number)) if number != own => return None,
            Some((at, _)) => place.keys[at] = first.clone(),
            None => {}
        }
        Some((place, value.clone()))
    });
    Call {
        slots: slots.collect(),
        is_batch: false,
        ..call.clone()
    }
}

/// A member that was not set travels as `null`, with a note in `meta` that would erase any value
/// put there later. Leaving out both says the same.
fn forget_undefined(call: &mut Call) {
    let name = |text: &str| Key::Name(text.to_owned());
    let notes = call.slots.iter().filter_map(|(place, value)| {
        let [above @ .., meta, values, Key::Name(path)] = &place.keys[..] else {
            return None;
        };
        let member = above.iter().cloned().chain([name("json")]);
        let member = Place {
            part: place.part,
            keys: member.chain(path.split('.').map(name)).collect(),
        };
        let is_note = *meta == name("meta") && *values == name("values") && value[0] == "undefined";
        is_note.then(|| (place.clone(), member))
    });
    for (note, mut member) in notes.collect::<Vec<_>>() {
        call.slots.shift_remove(&note);
        call.slots.shift_remove(&member);
        member.keys.pop();
        if !call.slots.keys().any(|place| place.is_within(&member)) {
            call.slots.insert(member, Value::Object(Default::default()));
        }
    }
}
