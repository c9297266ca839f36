//! Writing an endpoint's request template.

use encoding_rs::Encoding;
use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::call::{BodyKind, Part, Place};
use super::endpoint::Key;
use super::route::Piece;
use crate::extract::json::plain;
use crate::spec::{Body, Request, literal, placeholder};

/// `open` has the template for each open piece of the route, and `slots` the one for each slot.
pub fn build(
    key: &Key,
    open: &[String],
    slots: &IndexMap<Place, Value>,
    charset: &'static Encoding,
) -> Request {
    let mut open = open.iter();
    let location = key.route.iter().map(|piece| match piece {
        Piece::Fixed(segment) => {
            let text = segment.stands_for.as_deref().map(placeholder);
            format!("{}{}", segment.after, text.unwrap_or(literal(&segment.raw)))
        }
        Piece::Open { after, ending, .. } => {
            format!("{after}{}{ending}", open.next().map_or("", String::as_str))
        }
    });
    let location: String = location.collect();
    let (path, fragment) = location
        .split_once('#')
        .map_or((location.as_str(), None), |(p, f)| (p, Some(f.to_owned())));
    let tree = |part: Part| {
        let mut tree = Value::Null;
        // Empty objects go last, so that they never stand where another sample had members.
        let (empty, filled): (Vec<_>, Vec<_>) = slots
            .iter()
            .filter(|(place, _)| place.part == part)
            .partition(|(place, v)| v.is_object() || place.is_last());
        filled
            .into_iter()
            .chain(empty)
            .for_each(|(place, value)| place.put(&mut tree, value.clone()));
        tree
    };
    let members = |part: Part| tree(part).as_object().cloned().unwrap_or_default();
    let body = match key.body {
        BodyKind::None => None,
        BodyKind::Json => Some(Body::Json(
            Some(tree(Part::Body))
                .filter(|t| !t.is_null())
                .unwrap_or(Map::new().into()),
        )),
        BodyKind::Form => Some(Body::Form(members(Part::Body))),
        BodyKind::Multipart => Some(Body::Multipart(members(Part::Body))),
        BodyKind::Text => Some(Body::Text(plain(&tree(Part::Body)))),
    };
    Request {
        method: key.method.clone(),
        origin: key.origin.clone(),
        path: path.to_owned(),
        query: members(Part::Query),
        fragment,
        headers: members(Part::Header)
            .iter()
            .map(|(name, value)| (name.clone(), plain(value)))
            .collect(),
        body,
        encoded: members(Part::Path),
        form_page: None,
        postbacks: Vec::new(),
        charset: (charset != encoding_rs::UTF_8).then(|| charset.name().to_owned()),
    }
}

/// A value as a template that gives it back unchanged.
pub fn constant(value: &Value) -> Value {
    match value {
        Value::String(text) => literal(text).into(),
        Value::Array(items) => items.iter().map(constant).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, member)| (literal(key), constant(member)))
            .collect(),
        other => other.clone(),
    }
}
