//! Between an address and a template: a request from a URL with placeholders, and the values that
//! an address gives to a request's placeholders.

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};
use regex::Regex;
use serde_json::{Map, Value};
use url::Url;

use crate::spec::codec::grouped;
use crate::spec::{Piece, Request, pieces, placeholder, placeholders};

/// The GET for a path or an address such as `/find?q={{word}}`.
pub fn request_at(template: &str, base: &Url) -> Result<Request, &'static str> {
    let template = template.trim();
    let (rest, fragment) = match template.split_once('#') {
        Some((rest, route)) => (rest, Some(route.to_owned())),
        None => (template, None),
    };
    let (location, query) = rest.split_once('?').unwrap_or((rest, ""));
    let after_origin = match location.split_once("//") {
        Some((scheme, rest)) if !scheme.contains('/') => {
            scheme.len() + 2 + rest.find('/').unwrap_or(rest.len())
        }
        _ => 0,
    };
    let (origin, path) = location.split_at(after_origin);
    if placeholders(origin).next().is_some() {
        return Err("An argument cannot choose the host.");
    }
    let start = base.join(if path.starts_with('/') || !origin.is_empty() {
        "/"
    } else {
        "."
    });
    let start = start.and_then(|start| start.join(origin));
    let start = start.map_err(|_| "This is no address.")?;
    let has_user = !start.username().is_empty() || start.password().is_some();
    if !matches!(start.scheme(), "http" | "https") || has_user || is_other_scheme(path) {
        return Err("This is no web address.");
    }
    let encoded = pieces(path.strip_prefix('/').unwrap_or(path)).into_iter();
    let encoded = encoded.map(|piece| match piece {
        Piece::Text(text) => utf8_percent_encode(text, IN_PATH).to_string(),
        Piece::Placeholder(name) => placeholder(name),
    });
    let path = format!("{}{}", start.path(), encoded.collect::<String>());
    Ok(Request {
        query: grouped(form_urlencoded::parse(query.as_bytes()).into_owned()),
        fragment,
        ..Request::get(&start.origin().ascii_serialization(), &path)
    })
}

/// None if the request cannot have this address. A value that the address lacks is left out.
pub fn values_in(request: &Request, url: &Url) -> Option<Map<String, Value>> {
    let mut values = Map::new();
    (url.origin().ascii_serialization() == request.origin).then_some(())?;
    for (name, raw) in captured(&request.path, url.path(), "[^/]+")? {
        let text = percent_decode_str(&raw).decode_utf8_lossy();
        values.insert(name, text.into_owned().into());
    }
    for (key, template) in &request.query {
        let Some(template) = template.as_str() else {
            continue;
        };
        match url.query_pairs().find(|(own, _)| own == key) {
            Some((_, sent)) => {
                let found = captured(template, &sent, ".*")?.into_iter();
                values.extend(found.map(|(name, text)| (name, text.into())));
            }
            None => placeholders(template).next().map(drop)?,
        }
    }
    Some(values)
}

fn captured(template: &str, text: &str, value: &str) -> Option<Vec<(String, String)>> {
    let parts = pieces(template).into_iter().map(|piece| match piece {
        Piece::Text(fixed) => regex::escape(fixed),
        Piece::Placeholder(_) => format!("({value})"),
    });
    let head = template.split("{{").next().unwrap_or_default();
    // Most addresses differ from the start, and need no pattern to be compiled.
    text.starts_with(head).then_some(())?;
    let pattern = Regex::new(&format!("^{}$", parts.collect::<String>())).ok()?;
    let found = pattern.captures(text)?;
    let groups = found
        .iter()
        .skip(1)
        .flatten()
        .map(|group| group.as_str().to_owned());
    Some(
        placeholders(template)
            .map(str::to_owned)
            .zip(groups)
            .collect(),
    )
}

/// As `file:secret` and `javascript:...` are.
fn is_other_scheme(path: &str) -> bool {
    let first = path.split('/').next().unwrap_or_default();
    first.contains(':')
}

const IN_PATH: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'`')
    .add(b'\\');

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::spec::{Param, Tool};

    fn base() -> Url {
        Url::parse("https://site.test/app/home?tab=1").unwrap()
    }

    #[test]
    fn a_template_is_a_path_or_an_address() {
        for (template, expected) in [
            (
                "/a b/{{id}}?q=x+{{w}}&k=1&k=2",
                json!(["https://site.test", "/a%20b/{{id}}", {"q": "x {{w}}", "k": ["1", "2"]}]),
            ),
            ("list", json!(["https://site.test", "/app/list", {}])),
            ("//other.test/x", json!(["https://other.test", "/x", {}])),
            (
                "http://other.test:81",
                json!(["http://other.test:81", "/", {}]),
            ),
            (
                "/go?to=http://x.test/",
                json!(["https://site.test", "/go", {"to": "http://x.test/"}]),
            ),
        ] {
            let at = request_at(template, &base()).unwrap();
            assert_eq!(json!([at.origin, at.path, at.query]), expected);
        }
        for refused in [
            "https://{{host}}/",
            "file:///etc",
            "javascript:x",
            "https://a@b.test/",
        ] {
            assert!(request_at(refused, &base()).is_err(), "{refused}");
        }
    }

    proptest! {
        #![proptest_config(crate::spec::testing::seeded())]

        #[test]
        fn an_address_gives_back_the_values_that_filled_it(id in "[a-zé0-9 &?#%/]{1,8}", word in "\\PC{1,8}") {
            let mut tool = Tool::of(request_at("/b/{{id}}.html?q=t:{{word}}&k=1", &base()).unwrap());
            tool.params.extend(["id", "word"].map(|name| (name.to_owned(), Param::default())));
            let values = Map::from_iter([("id".into(), id.into()), ("word".into(), word.into())]);
            if let Ok(filled) = crate::template::fill(&tool, &values, &Map::new(), None) {
                prop_assert_eq!(values_in(&tool.request, &filled.url), Some(values));
            }
        }

        #[test]
        fn no_template_panics(template in "[a-c/:?#&={}%é.@]{0,24}") {
            if let Ok(request) = request_at(&template, &base()) {
                prop_assert!(request.path.starts_with('/'));
                values_in(&request, &base());
            }
        }
    }
}
