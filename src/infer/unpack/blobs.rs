//! Values in base64 and the like. What the site handed out stays closed, since only the site can
//! make another; what the page's script put together is opened.

use indexmap::IndexSet;
use serde_json::Value;

use crate::infer::call::{Key, Part, Place, Segment};
use crate::infer::sample::Sample;
use crate::recording::{Outcome, Recording};
use crate::spec::Layer;
use crate::spec::codec::{layers_of, opened};

/// A sample's path, without the segments that may be encodings.
pub fn route(sample: &Sample<'_>) -> Vec<Option<String>> {
    let texts = sample.call.segments.iter().map(Segment::text);
    let each = texts.map(|text| Some(text).filter(|text| guess(text, sample.typed).is_none()));
    each.collect()
}

/// The samples have one [`route`].
pub fn open(peers: &mut [&mut Sample<'_>], recording: &Recording) {
    let route = route(peers[0]);
    let blanks = (0..route.len()).filter(|at| route[*at].is_none());
    for (count, at) in blanks.enumerate() {
        let text = |sample: &Sample<'_>| Some(sample.call.segments[at].text());
        let Some(layers) = shared_layers(peers, &text, Part::Path, recording) else {
            continue;
        };
        let name = format!("path{}.query", count + 1);
        for sample in peers.iter_mut() {
            let (place, text) = (Place::named(Part::Path, &name), text(sample));
            sample.call.slots.insert(place.clone(), text.into());
            sample.call.segments[at].stand_for(&name);
            replace(sample, &place, &layers);
        }
    }
    let slots = peers.iter().flat_map(|sample| {
        let is_blob = |value: &Value| {
            value
                .as_str()
                .and_then(|t| guess(t, sample.typed))
                .is_some()
        };
        let slots = sample.call.slots.iter();
        slots.filter(move |(place, value)| place.part != Part::Header && is_blob(value))
    });
    let places: IndexSet<Place> = slots.map(|(place, _)| place.clone()).collect();
    for place in places {
        let text = |sample: &Sample<'_>| Some(sample.call.slots.get(&place)?.as_str()?.to_owned());
        if let Some(layers) = shared_layers(peers, &text, place.part, recording) {
            peers
                .iter_mut()
                .for_each(|sample| replace(sample, &place, &layers));
        }
    }
}

/// Any short word is base64 of something, so text alone counts only if it holds what was typed.
fn guess(text: &str, typed: Option<&str>) -> Option<Vec<Layer>> {
    let holds_typed = || {
        let typed = typed.filter(|typed| typed.len() > 2)?;
        let inner = Layer::Base64.open(text)?;
        inner.as_str()?.contains(typed).then(|| vec![Layer::Base64])
    };
    (text.len() <= LONGEST).then(|| layers_of(text).or_else(holds_typed))?
}

/// The encodings that all the samples have in one place, if they are to be opened.
fn shared_layers(
    peers: &[&mut Sample<'_>],
    text: &dyn Fn(&Sample<'_>) -> Option<String>,
    part: Part,
    recording: &Recording,
) -> Option<Vec<Layer>> {
    let sent = peers
        .iter()
        .filter_map(|sample| Some((&**sample, text(sample)?)));
    let sent: Vec<(&Sample<'_>, String)> = sent.filter(|(_, text)| !text.is_empty()).collect();
    let mut layers = sent
        .iter()
        .find_map(|(sample, text)| guess(text, sample.typed))?;
    let mut texts: IndexSet<String> = sent.iter().map(|(_, text)| text.clone()).collect();
    let varies = texts.len() > 1;
    for layer in &mut layers {
        let inner: Vec<Value> = texts.iter().map(|t| layer.open(t)).collect::<Option<_>>()?;
        let spells = |layer: &Layer| texts.iter().zip(&inner).all(|(t, v)| layer.close(v) == *t);
        if *layer == Layer::Base64 {
            // Where the samples fit several spellings, a path is likelier to have its own.
            let usual = (part == Part::Path).then_some(Layer::Base64url);
            *layer = usual.into_iter().chain(Layer::BASE64).find(spells)?;
        } else if !varies && !spells(layer) {
            return None;
        }
        texts = inner
            .iter()
            .filter_map(|v| Some(v.as_str()?.to_owned()))
            .collect();
    }
    let is_composed = |(sample, text): &(&Sample<'_>, String)| !was_given(text, sample, recording);
    let are_composed = sent.iter().take(MOST_TRACED).filter(|one| is_composed(one));
    (are_composed.count() * 2 > sent.len().min(MOST_TRACED)).then_some(layers)
}

fn was_given(text: &str, sample: &Sample<'_>, recording: &Recording) -> bool {
    // An answer may have it escaped, which leaves its letters and digits as they are.
    let runs = text.split(|c: char| !c.is_ascii_alphanumeric());
    let runs: Vec<&str> = runs.filter(|run| !run.is_empty()).collect();
    let earlier = recording.exchanges[..sample.order].iter().rev();
    earlier.take(LOOK_BACK).any(|exchange| {
        let Outcome::Answered { response, .. } = &exchange.outcome else {
            return false;
        };
        let headers = response.headers.iter().map(|(_, value)| value);
        let mut texts = headers.chain(&response.body);
        let is_long = runs.iter().any(|run| run.len() >= DISTINCT_RUN);
        texts.any(|own| own.contains(text) || (is_long && runs.iter().all(|r| own.contains(r))))
    })
}

fn replace(sample: &mut Sample<'_>, place: &Place, layers: &[Layer]) {
    let text = sample.call.slots.get(place).and_then(Value::as_str);
    let keys = layers.iter().map(|layer| Key::of(*layer));
    let inner = keys.fold(place.clone(), |place, key| place.child(key));
    let parts = text
        .and_then(|text| opened(layers, text))
        .map(|value| (inner, value));
    sample.call.replace(place, parts.into_iter().collect());
}

const LONGEST: usize = 8_000;
const LOOK_BACK: usize = 100;
const MOST_TRACED: usize = 5;
const DISTINCT_RUN: usize = 16;
