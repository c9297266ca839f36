//! Old fields that a new answer gives only by way of another: an id in a link, or a link from an id.

use percent_encoding::percent_decode_str;
use regex::Regex;
use serde_json::Value;
use url::Url;

use super::rows::Pair;
use crate::extract::json::{linked, plain};
use crate::spec::{Extraction, Field, FieldType, Format, LINKED_VALUE};

/// A field that gives, in every pair, what `name` was. There must be two different values to show it.
pub fn field(name: &str, new: &Extraction, pairs: &[Pair<'_>]) -> Option<Field> {
    new.fields.iter().find_map(|(other, field)| {
        let both = pairs.iter().filter_map(|(was, now)| {
            let now = now.get(other).map(plain).unwrap_or_default();
            Some((plain(was.get(name)?), now))
        });
        let both: Vec<(String, String)> = both.collect();
        both.iter().find(|(was, _)| *was != both[0].0)?;
        match new.format {
            Format::Html | Format::Table if field.kind == FieldType::Link => Some(Field {
                pattern: Some(pattern(&both)?),
                kind: FieldType::Plain,
                ..field.clone()
            }),
            Format::Json | Format::Xml | Format::Events => Some(Field {
                at: field.at.clone(),
                link: Some(template(&both)?),
                ..Field::default()
            }),
            _ => None,
        }
    })
}

/// Finds each value in its link: under a key, as a segment, or as the number that one has at an end.
fn pattern(both: &[(String, String)]) -> Option<String> {
    let link = Url::parse(&both[0].1).ok()?;
    let keys = link.query_pairs();
    let keys = keys.map(|(key, _)| format!("[?&]{}=([^&#]+)", regex::escape(&key)));
    let segments = (0..link.path_segments()?.count()).flat_map(|before| {
        let parts = ["([^/?#]+)", "([0-9]+)", "[^/?#]*?([0-9]+)(?:[./?#]|$)"];
        parts.map(|part| format!("//[^/]+(?:/[^/?#]+){{{before}}}/{part}"))
    });
    keys.chain(segments).find(|pattern| {
        Regex::new(pattern).is_ok_and(|pattern| {
            both.iter().all(|(value, link)| {
                let found = pattern.captures(link);
                found.is_some_and(|found| {
                    percent_decode_str(&found[1]).decode_utf8_lossy() == **value
                })
            })
        })
    })
}

/// The address that makes each link of its value.
fn template(both: &[(String, String)]) -> Option<String> {
    let (link, value) = &both[0];
    let spelt = linked(LINKED_VALUE, &Value::from(&**value))?;
    let places = link
        .rmatch_indices(&spelt)
        .filter(|_| link.starts_with("http"));
    let mut templates =
        places.map(|(at, _)| [&link[..at], LINKED_VALUE, &link[at + spelt.len()..]].concat());
    templates.find(|template| {
        let makes = |(link, value): &(String, String)| {
            linked(template, &Value::from(&**value)).as_ref() == Some(link)
        };
        !template.starts_with(LINKED_VALUE) && both.iter().all(makes)
    })
}
