//! Stored tokens that a site's scripts send in a request's body.
//!
//! They are kept among the headers, as those of a query are: `/api#/auth/token` is a member of a
//! JSON body, and `/api&token` a field of a form.

use serde_json::{Value, json};
use url::Url;

use super::query::scope;
use super::{Session, origin_of};
use crate::text::pointer::child;

impl Session {
    /// Whether a stored token is the whole of a value in a request's query or body.
    pub fn is_token_in(&self, url: &Url, body: &[u8]) -> bool {
        let tokens = self.stored_secrets();
        let asked = url.query_pairs().map(|(_, value)| value.into_owned());
        let mut sent = asked.chain(values(body).into_iter().map(|(_, value)| value));
        sent.any(|value| tokens.iter().any(|(_, token)| *token == value))
    }

    /// Whether a body has a token that is stored for getting newer ones.
    pub fn is_refresh_token_in(&self, body: &[u8]) -> bool {
        let mut tokens = self.stored_secrets();
        tokens.retain(|(names, _)| names.to_lowercase().contains("refresh"));
        !tokens.is_empty()
            && values(body)
                .iter()
                .any(|(_, value)| tokens.iter().any(|t| t.1 == *value))
    }

    /// Notes those of a script's request that the site accepted. False if it had none.
    pub fn take_body(&mut self, url: &Url, body: &[u8]) -> bool {
        let mut sent = values(body);
        let tokens = if sent.is_empty() {
            Vec::new()
        } else {
            self.stored_secrets()
        };
        sent.retain(|(_, value)| tokens.iter().any(|(_, token)| token == value));
        for (place, value) in &sent {
            let kept = self.headers.entry(origin_of(url)).or_default();
            kept.insert(scope(url) + place, value.clone());
        }
        !sent.is_empty()
    }

    /// A body with the tokens that it lacks, if it lacks any.
    pub fn with_tokens(&self, url: &Url, body: &[u8], is_form: bool) -> Option<Vec<u8>> {
        let (scope, kept) = (scope(url), self.headers.get(&origin_of(url))?);
        let mark = if is_form { '&' } else { '#' };
        let tokens = kept.iter().filter_map(|(key, value)| {
            Some((key.strip_prefix(&scope)?.strip_prefix(mark)?, value))
        });
        let mut tokens: Vec<(&str, &String)> = tokens.collect();
        if is_form {
            tokens.retain(|(name, _)| form_urlencoded::parse(body).all(|(own, _)| own != *name));
            let text = String::from_utf8(body.to_vec())
                .ok()
                .filter(|_| !tokens.is_empty())?;
            let mut form = form_urlencoded::Serializer::for_suffix(text, 0);
            return Some(form.extend_pairs(tokens).finish().into_bytes());
        }
        let mut json: Value = serde_json::from_slice(body).ok()?;
        let mut lacked = false;
        for (pointer, token) in tokens {
            if let Some(place) = place_at(&mut json, pointer).filter(|place| place.is_null()) {
                (*place, lacked) = (json!(token), true);
            }
        }
        lacked.then(|| json.to_string().into_bytes())
    }
}

/// The texts of a JSON body or a form, each with its place.
fn values(body: &[u8]) -> Vec<(String, String)> {
    fn collect(value: &Value, at: &str, found: &mut Vec<(String, String)>) {
        match value {
            Value::String(text) => found.push((format!("#{at}"), text.clone())),
            Value::Object(members) => {
                members
                    .iter()
                    .for_each(|(key, member)| collect(member, &child(at, key), found));
            }
            Value::Array(items) => {
                let items = items.iter().enumerate();
                items.for_each(|(index, item)| collect(item, &format!("{at}/{index}"), found));
            }
            _ => {}
        }
    }
    let mut found = Vec::new();
    match serde_json::from_slice(body) {
        _ if body.len() > LONGEST_BODY => {}
        Ok(json) => collect(&json, "", &mut found),
        Err(_) => {
            let fields = form_urlencoded::parse(body);
            found.extend(fields.map(|(name, value)| (format!("&{name}"), value.into_owned())));
        }
    }
    found
}

/// The place that a pointer names, with the objects on the way to it made if they are missing.
fn place_at<'a>(json: &'a mut Value, pointer: &str) -> Option<&'a mut Value> {
    pointer
        .split('/')
        .skip(1)
        .try_fold(json, |at, key| match at {
            Value::Array(items) => {
                let index: usize = key.parse().ok()?;
                items.extend((index == items.len()).then_some(Value::Null));
                items.get_mut(index)
            }
            Value::Object(_) | Value::Null => {
                Some(&mut at[key.replace("~1", "/").replace("~0", "~")])
            }
            _ => None,
        })
}

const LONGEST_BODY: usize = 256 * 1024;
