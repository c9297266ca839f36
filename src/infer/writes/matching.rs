//! Which value of a read each member of a write came from.

use indexmap::IndexMap;
use serde_json::Value;

use super::field::own_name;
use super::members::{Member, is_scalar};
use crate::extract::json::plain;
use crate::infer::call::{Key, Place};
use crate::infer::inputs::is_blank;
use crate::text::pointer::child;
use crate::text::words::{squeeze, words};

#[derive(Default)]
pub struct Matching {
    pub pointers: IndexMap<Place, String>,
    /// The objects of the write that have every member of one of the read's.
    pub wholes: Vec<(Place, String)>,
    /// How many were equal to what was read, and say more than a flag or the id does.
    pub equal: usize,
    /// How many have a namesake in the read that the page did not show them as.
    pub differing: usize,
    /// Whether one of the values that were read is text.
    pub has_text: bool,
    /// How many are matched only by name, since what they were before is not known.
    assumed: usize,
}

/// A value of the read.
struct Node<'a> {
    pointer: String,
    names: Vec<String>,
    value: &'a Value,
}

impl Matching {
    /// Whether the values alone show that the write began from this read.
    pub fn is_convincing(&self) -> bool {
        self.equal > 0 && self.equal >= self.differing && self.equal * 2 >= self.assumed
    }

    /// Whether the names suggest it, and no value speaks against it.
    pub fn is_likely(&self, members: &[Member]) -> bool {
        self.differing == 0 && self.pointers.len() >= 2 && self.pointers.len() * 2 > members.len()
    }
}

/// Either side may wrap the record in some members of its own, so each pairing of a level of the
/// write with a level of the read is tried. `ids` name the record, and are no evidence.
pub fn find(members: &[Member], answer: &Value, ids: &[String]) -> Option<Matching> {
    let mut nodes = Vec::new();
    gather(answer, String::new(), Vec::new(), &mut nodes);
    let levels = nodes
        .iter()
        .filter(|node| node.value.is_object() && node.names.len() <= DEEPEST_WRAP);
    let pairings = levels
        .take(MOST_LEVELS)
        .flat_map(|level| (0..=DEEPEST_WRAP).map(move |wrap| (level, wrap)));
    let each = pairings.map(|(level, wrap)| by_name(members, &nodes, level, wrap, ids));
    let each: Vec<Matching> = each.collect();
    let mut best = each
        .into_iter()
        .rev()
        .max_by_key(|found| (found.pointers.len(), found.equal))?;
    for member in members {
        if !best.pointers.contains_key(&member.place)
            && let Some(node) = by_value(member, &nodes)
        {
            best.note(member, node, ids);
        }
    }
    best.wholes = wholes(members, &best.pointers, answer);
    (!best.pointers.is_empty()).then_some(best)
}

impl Matching {
    fn note(&mut self, member: &Member, node: &Node<'_>, ids: &[String]) {
        let was = member.before.as_ref().unwrap_or(&member.value);
        let is_telling = !is_blank(was)
            && !was.is_boolean()
            && plain(was).len() > 1
            && !ids.contains(&plain(was));
        self.equal += usize::from(is_telling && same(was, node.value));
        self.assumed += usize::from(!same(was, node.value));
        self.has_text |= plain(node.value).contains(char::is_alphabetic) && node.value.is_string();
        self.pointers
            .insert(member.place.clone(), node.pointer.clone());
    }
}

fn by_name(
    members: &[Member],
    nodes: &[Node<'_>],
    level: &Node<'_>,
    wrap: usize,
    ids: &[String],
) -> Matching {
    let mut found = Matching::default();
    let mut wrapper = None;
    for member in members {
        let names: Vec<String> = member.place.names().map(normal).collect();
        if names.len() <= wrap {
            continue;
        }
        let wanted = [&level.names[..], &names[wrap..]].concat();
        let is_it =
            |node: &&Node<'_>| node.names == wanted && node.pointer.starts_with(&level.pointer);
        let Some(node) = nodes.iter().find(is_it) else {
            continue;
        };
        if *wrapper.get_or_insert_with(|| names[..wrap].to_vec()) != names[..wrap] {
            continue;
        }
        match &member.before {
            Some(before) if same(before, node.value) && fits(&member.value, node.value) => {
                found.note(member, node, ids);
            }
            None if fits(&member.value, node.value) => found.note(member, node, ids),
            _ => found.differing += 1,
        }
    }
    found
}

/// The one value of the read that a member equals: `author_id` is `author.id`, and a long text is
/// itself under any name.
fn by_value<'a>(member: &Member, nodes: &'a [Node<'a>]) -> Option<&'a Node<'a>> {
    let was = member.before.as_ref().unwrap_or(&member.value);
    let name = normal(member.place.name());
    let equal = || {
        let nodes = nodes.iter().filter(|node| !node.value.is_object());
        nodes.filter(|node| same(was, node.value) && fits(&member.value, node.value))
    };
    let is_its_id = |node: &&Node<'_>| match &node.names[..] {
        [.., owner, id] => id == "id" && (*owner == name || format!("{owner}id") == name),
        _ => false,
    };
    let is_distinct = was
        .as_str()
        .is_some_and(|text| text.len() >= 5 && !matches!(text, "false"));
    let only = equal()
        .next()
        .filter(|_| is_distinct && equal().count() == 1);
    equal().find(is_its_id).filter(|_| !is_blank(was)).or(only)
}

/// Another record may have members that this one lacked, and a page that sent these back would
/// send those too.
fn wholes(
    members: &[Member],
    pointers: &IndexMap<Place, String>,
    answer: &Value,
) -> Vec<(Place, String)> {
    let mut found: Vec<(Place, String)> = Vec::new();
    for (place, pointer) in pointers {
        let (Some((Key::Name(_), above)), Some((at, _))) =
            (place.keys.split_last(), pointer.rsplit_once('/'))
        else {
            continue;
        };
        let holder = Place {
            keys: above.to_vec(),
            ..place.clone()
        };
        let is_sent = |key: &String| {
            let keys = holder.child(Key::Name(key.clone())).keys;
            members
                .iter()
                .any(|member| member.place.keys.starts_with(&keys))
        };
        let read = answer.pointer(at).and_then(Value::as_object);
        if read.is_some_and(|read| read.keys().all(is_sent))
            && found.iter().all(|(own, _)| *own != holder)
        {
            found.push((holder, at.to_owned()));
        }
    }
    found
}

/// An array is one value: its first item is not the same one for every record.
fn gather<'a>(value: &'a Value, pointer: String, names: Vec<String>, nodes: &mut Vec<Node<'a>>) {
    if nodes.len() >= MOST_NODES {
        return;
    }
    nodes.push(Node {
        pointer: pointer.clone(),
        names: names.clone(),
        value,
    });
    for (key, member) in value.as_object().into_iter().flatten() {
        let names = [&names[..], &[normal(key)]].concat();
        gather(member, child(&pointer, key), names, nodes);
    }
}

/// `firstName`, `first_name` and `contact[first-name]` are one name.
fn normal(key: &str) -> String {
    words(own_name(key)).concat()
}

/// A page shows a number as text, nothing as an empty field, and a list as its items.
fn same(shown: &Value, read: &Value) -> bool {
    let text = |value: &Value| match value {
        Value::Array(items) if items.iter().all(is_scalar) => {
            items.iter().map(plain).collect::<Vec<_>>().join(",")
        }
        other => squeeze(&plain(other)),
    };
    let number = |value: &Value| text(value).parse::<f64>().ok().filter(|n| n.abs() < 1e15);
    shown == read
        || (is_blank(shown) && is_blank(read))
        || text(shown) == text(read)
        || (read.is_array() && text(shown).replace(", ", ",") == text(read))
        || (number(shown).is_some() && number(shown) == number(read))
}

/// Whether what was read could be sent back in a member's place.
fn fits(sent: &Value, read: &Value) -> bool {
    match (sent, read) {
        (Value::Null, _) | (_, Value::Null) | (Value::Object(_), Value::Object(_)) => true,
        (Value::Array(sent), Value::Array(read)) => {
            let pair = sent.first().zip(read.first());
            pair.is_none_or(|(sent, read)| is_scalar(sent) == is_scalar(read))
        }
        _ => is_scalar(sent) && is_scalar(read),
    }
}

const DEEPEST_WRAP: usize = 3;
const MOST_LEVELS: usize = 30;
const MOST_NODES: usize = 2000;
