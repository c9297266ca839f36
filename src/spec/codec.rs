//! The encodings that a value may be wrapped in, one inside another. Templates close them, and
//! fields and inference open them.

use base64::Engine;
use base64::engine::GeneralPurpose;
use base64::prelude::{
    BASE64_STANDARD, BASE64_STANDARD_NO_PAD, BASE64_URL_SAFE, BASE64_URL_SAFE_NO_PAD,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// One encoding. In a template it is the one key of an object, after a `$`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Layer {
    Json,
    /// URL-encoded pairs.
    Form,
    /// Percent-encoded text.
    Percent,
    Base64,
    Base64Unpadded,
    /// Base64 with `-` and `_`, and no padding.
    Base64url,
    Base64urlPadded,
}

impl Layer {
    pub const BASE64: [Self; 4] = [
        Self::Base64,
        Self::Base64url,
        Self::Base64urlPadded,
        Self::Base64Unpadded,
    ];

    pub fn key(self) -> &'static str {
        match self {
            Self::Json => "$json",
            Self::Form => "$form",
            Self::Percent => "$percent",
            Self::Base64 => "$base64",
            Self::Base64Unpadded => "$base64_unpadded",
            Self::Base64url => "$base64url",
            Self::Base64urlPadded => "$base64url_padded",
        }
    }

    pub fn named(key: &str) -> Option<Self> {
        let mut all = [Self::Json, Self::Form, Self::Percent]
            .into_iter()
            .chain(Self::BASE64);
        all.find(|layer| layer.key() == key)
    }

    /// The encoding that a template stands for, and the template of its contents.
    pub fn around(template: &Value) -> Option<(Self, &Value)> {
        let members = template.as_object().filter(|members| members.len() == 1)?;
        let (key, inner) = members.iter().next()?;
        let layer = Self::named(key).filter(|layer| *layer != Self::Form || inner.is_object())?;
        Some((layer, inner))
    }

    /// An encoding of text takes any other value as its JSON.
    pub fn close(self, value: &Value) -> String {
        let text = |value: &Value| value.as_str().map_or(value.to_string(), str::to_owned);
        match (self, self.alphabet()) {
            (_, Some(alphabet)) => alphabet.encode(text(value)),
            (Self::Percent, _) => utf8_percent_encode(&text(value), COMPONENT).to_string(),
            (Self::Form, _) => {
                let mut form = form_urlencoded::Serializer::new(String::new());
                for (key, member) in value.as_object().into_iter().flatten() {
                    let items = member.as_array().map(Vec::as_slice);
                    for item in items.unwrap_or(std::slice::from_ref(member)) {
                        form.append_pair(key, &text(item));
                    }
                }
                form.finish().replace('+', "%20")
            }
            _ => value.to_string(),
        }
    }

    /// `None` for text that is not in this encoding. Any spelling of base64 opens as any other.
    pub fn open(self, text: &str) -> Option<Value> {
        match self {
            Self::Json => serde_json::from_str(text).ok(),
            Self::Form => {
                Some(grouped(form_urlencoded::parse(text.as_bytes()).into_owned()).into())
            }
            Self::Percent => Some(percent_decode_str(text).decode_utf8().ok()?.into()),
            _ => {
                let plain = text.replace(['\r', '\n'], "").replace('-', "+");
                let plain = plain.trim_end_matches('=').replace('_', "/");
                let bytes = BASE64_STANDARD_NO_PAD.decode(plain).ok()?;
                Some(String::from_utf8(bytes).ok()?.into())
            }
        }
    }

    fn alphabet(self) -> Option<GeneralPurpose> {
        match self {
            Self::Base64 => Some(BASE64_STANDARD),
            Self::Base64Unpadded => Some(BASE64_STANDARD_NO_PAD),
            Self::Base64url => Some(BASE64_URL_SAFE_NO_PAD),
            Self::Base64urlPadded => Some(BASE64_URL_SAFE),
            Self::Json | Self::Form | Self::Percent => None,
        }
    }
}

/// What is inside some encodings, the outermost first.
pub fn opened(layers: &[Layer], text: &str) -> Option<Value> {
    let mut layers = layers.iter();
    layers.try_fold(text.into(), |value: Value, layer| {
        layer.open(value.as_str()?)
    })
}

/// The encodings, the outermost first, by which a text holds an object or an array.
pub fn layers_of(text: &str) -> Option<Vec<Layer>> {
    let (mut layers, mut text) = (Vec::new(), text.to_owned());
    while layers.len() < MAX_LAYERS {
        let layer = match text.trim_start().as_bytes() {
            [b'{' | b'[', ..] => Layer::Json,
            [b'%', ..] => Layer::Percent,
            _ if are_pairs(&text) => Layer::Form,
            _ => Layer::Base64,
        };
        layers.push(layer);
        match layer.open(&text)? {
            Value::String(inner) if !inner.is_empty() => text = inner,
            Value::String(_) => return None,
            _ => return Some(layers),
        }
    }
    None
}

/// Pairs as an object, in which a repeated key has an array.
pub fn grouped(pairs: impl IntoIterator<Item = (String, String)>) -> Map<String, Value> {
    let mut members = Map::new();
    for (key, value) in pairs {
        match members.get_mut(&key) {
            Some(Value::Array(items)) => items.push(value.into()),
            Some(first) if *first == value => {}
            Some(first) => *first = Value::Array(vec![first.take(), value.into()]),
            None => drop(members.insert(key, value.into())),
        }
    }
    members
}

fn are_pairs(text: &str) -> bool {
    let is_name = |key: &str| {
        key.starts_with(|c: char| c.is_ascii_alphabetic())
            && (key.chars()).all(|c| c.is_ascii_alphanumeric() || "_-.".contains(c))
    };
    let is_pair = |pair: &str| pair.split_once('=').is_some_and(|(key, _)| is_name(key));
    text.contains('&') && !text.contains(' ') && text.split('&').all(is_pair)
}

const MAX_LAYERS: usize = 4;

/// As JavaScript's `encodeURIComponent` has it.
const COMPONENT: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'!')
    .remove(b'~')
    .remove(b'*')
    .remove(b'\'')
    .remove(b'(')
    .remove(b')');

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    #[test]
    fn ordinary_values_are_in_no_encoding() {
        for text in [
            "",
            "kiln",
            "VXNlcjox",
            "%",
            "{a",
            "a=1",
            "0123abcd",
            "e30.e30.c2ln",
        ] {
            assert_eq!(layers_of(text), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn what_is_closed_is_recognized_and_opens_as_it_was(
            word in r"\PC{0,12}", spelling in 0..4usize, is_escaped: bool, is_form: bool,
        ) {
            let value = json!({"q": word, "in": ["a", "b"]});
            let mut layers = vec![Layer::BASE64[spelling]];
            layers.extend((is_escaped && !is_form).then_some(Layer::Percent));
            layers.push(if is_form { Layer::Form } else { Layer::Json });
            let closed = layers.iter().rfold(value.clone(), |inner, l| l.close(&inner).into());
            let text = closed.as_str().unwrap();
            prop_assert_eq!(opened(&layers_of(text).unwrap(), text), Some(value));
        }
    }
}
