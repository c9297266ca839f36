//! Filters that a script joins into one expression, such as `state="open" AND title~"kiln"`.

use std::sync::LazyLock;

use indexmap::IndexSet;
use regex::Regex;

use crate::infer::call::{Clause, Key, Part, Place};
use crate::infer::inputs::names_search;
use crate::infer::sample::{Sample, Source};
use crate::spec::clauses;

/// Makes each clause a slot, where the samples' expressions differ in more than the typed word.
pub fn open(peers: &mut [&mut Sample<'_>]) {
    if peers.iter().any(|sample| sample.source != Source::Script) {
        return;
    }
    let slots = peers.iter().flat_map(|sample| &sample.call.slots);
    let places = slots.filter(|(place, value)| {
        place.part != Part::Header && value.as_str().is_some_and(|text| joiner(text).is_some())
    });
    let places: IndexSet<Place> = places.map(|(place, _)| place.clone()).collect();
    for place in places {
        let Some(expressions) = all_parsed(peers, &place) else {
            continue;
        };
        for (sample, clauses) in peers.iter_mut().zip(expressions) {
            let each = clauses.into_iter();
            let each = each.map(|(clause, value)| (place.child(Key::Clause(clause)), value.into()));
            sample.call.replace(&place, each.collect());
        }
    }
}

/// The clauses of each sample, with their values.
fn all_parsed(peers: &[&mut Sample<'_>], place: &Place) -> Option<Vec<Vec<(Clause, String)>>> {
    let sent = peers.iter().map(|sample| {
        let text = sample
            .call
            .slots
            .get(place)
            .map_or(Some(""), |v| v.as_str())?;
        Some((text, sample.typed.unwrap_or_default()))
    });
    let sent: Vec<(&str, &str)> = sent.collect::<Option<_>>()?;
    let joiner = sent.iter().find_map(|(text, _)| joiner(text))?;
    let written = sent.iter().filter(|(text, _)| !text.is_empty());
    let frames: IndexSet<String> = written
        .map(|(text, typed)| text.replace(typed, ""))
        .collect();
    // A search box that takes a language is the caller's to write in.
    let is_language = (joiner.trim().is_empty() && names_search(place))
        || sent
            .iter()
            .any(|(_, typed)| typed.contains([':', '=', '~']));
    let each = sent.iter().map(|(text, _)| parsed(text, joiner));
    (frames.len() > 1 && !is_language).then(|| each.collect())?
}

/// What joins the conditions of a text, if it has several and all of them must hold.
fn joiner(text: &str) -> Option<&str> {
    let (conditions, _) = without_order(text);
    let (joiner, _) = *(text.len() <= LONGEST)
        .then(|| clauses(conditions))??
        .get(1)?;
    let joins = matches!(
        &*joiner.trim().to_ascii_lowercase(),
        "and" | "&&" | "" | ";" | "," | "^"
    );
    joins.then_some(joiner)
}

fn without_order(text: &str) -> (&str, Option<(&str, &str)>) {
    match ORDER.find(text) {
        Some(order) => (
            &text[..order.start()],
            Some((order.as_str(), &text[order.end()..])),
        ),
        None => (text, None),
    }
}

fn parsed(text: &str, joiner: &str) -> Option<Vec<(Clause, String)>> {
    if text.is_empty() {
        return Some(Vec::new());
    }
    let (conditions, order) = without_order(text);
    let parts = clauses(conditions).unwrap_or(vec![("", conditions)]);
    let each = parts.into_iter().map(|(own, part)| {
        let found = CONDITIONS.iter().find_map(|form| form.captures(part))?;
        let value = (2..found.len()).find_map(|group| found.get(group))?;
        let clause = Clause {
            joiner: joiner.to_owned(),
            name: found[1].to_owned(),
            before: part[..value.start()].to_owned(),
            after: part[value.end()..].to_owned(),
            is_last: false,
        };
        (own.is_empty() || own == joiner).then(|| (clause, value.as_str().to_owned()))
    });
    let mut all: Vec<(Clause, String)> = each.collect::<Option<_>>()?;
    all.extend(order.map(|(keyword, by)| {
        let clause = Clause {
            joiner: keyword.to_owned(),
            name: "order".to_owned(),
            is_last: true,
            ..Clause::default()
        };
        (clause, by.to_owned())
    }));
    let distinct: IndexSet<&Clause> = all.iter().map(|(clause, _)| clause).collect();
    (distinct.len() == all.len()).then_some(all)
}

const LONGEST: usize = 2_000;

static ORDER: LazyLock<Regex> =
    LazyLock::new(|| Regex::new("(?i) order by ").expect("a valid pattern"));

/// `name = 'value'`, and `contains(name, 'value')`. The first group is the name.
static CONDITIONS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
    let name = "([A-Za-z_@][A-Za-z0-9_./@-]*)";
    let quoted = r#""([^"\\]*)"|'([^'\\]*)'"#;
    let operator = "(?: *[=<>~:!]{1,3} *|(?: [A-Za-z]{2,10}){1,2} )";
    let comparison = format!(r#"^\(?{name}{operator}(?:{quoted}|([^ "'()\[\]{{}}=/]+))\)?$"#);
    let call = format!(r"^[A-Za-z]+\({name}, *(?:{quoted})\)$");
    [comparison, call].map(|source| Regex::new(&source).expect("a valid pattern"))
});
