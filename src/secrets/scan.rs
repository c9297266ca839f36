//! Finds values with a telling name in any text. It reads the text's surface and does not parse
//! it, so it also works on JSON that is cut short, inside a script, or inside a URL.

use std::ops::Range;
use std::sync::LazyLock;

use percent_encoding::percent_decode_str;
use regex::Regex;
use scraper::Html;

use super::names::{STEMS, Sort, sort_of, sort_of_header};
use super::personal::{is_name_like, sort_of_cookie_with};
use super::texts::Form;

/// A value that may be a secret.
#[derive(Debug)]
pub struct Sighting {
    pub sort: Sort,
    pub name: String,
    /// Where it is, as it is spelt there.
    pub span: Range<usize>,
    /// With that spelling undone.
    pub value: String,
}

pub fn sightings(form: Form, text: &str) -> Vec<Sighting> {
    let mut found = match form {
        Form::Password => vec![sighting(Sort::Password, "", 0..text.len(), text.into())],
        Form::Header("cookie") => return cookies(text, usize::MAX),
        Form::Header("set-cookie") => return cookies(text, 1),
        Form::Header(name) => header(name, text).into_iter().collect(),
        Form::Url | Form::Other => Vec::new(),
    };
    if found.is_empty() {
        found.extend(named_values(text));
        found.extend(fields(text));
        found.extend(self_evident(text));
    }
    found.retain(|sighting| !sighting.value.is_empty());
    found
}

/// The names of a page's password fields, which may say nothing themselves.
pub fn password_fields(page: &str) -> impl Iterator<Item = &str> {
    let passwords = tags(page).filter(|tag| tag.get("type") == Some("password"));
    passwords.filter_map(|tag| tag.get("name").filter(|name| !name.is_empty()))
}

/// The names of a page's input fields.
pub fn field_names(page: &str) -> impl Iterator<Item = &str> {
    let inputs = tags(page).filter(|tag| tag.get("content").is_none());
    inputs.filter_map(|tag| tag.get("name"))
}

/// What a request sends under the name of a password field.
pub fn passwords_under<'a>(name: &'a str, text: &'a str) -> impl Iterator<Item = Sighting> {
    text.match_indices(name).filter_map(move |(at, _)| {
        let (before, after) = (&text[..at], at + name.len());
        let is_whole = before.is_empty() || before.ends_with(['&', '?', '"']);
        let opening = OPENING.find(&text[after..]).filter(|_| is_whole)?;
        let start = after + opening.end();
        let (raw, spelling) = value_after(before, opening.as_str(), &text[start..])?;
        let value = spelling.read(raw, Sort::Password);
        (!raw.is_empty()).then(|| sighting(Sort::Password, name, start..start + raw.len(), value))
    })
}

/// The first `most` pairs of each line. Some exporters put several `Set-Cookie`s in one value.
pub fn cookies(text: &str, most: usize) -> Vec<Sighting> {
    let pairs = text.lines().flat_map(|line| line.split(';').take(most));
    let cookie = |pair| {
        let (name, value) = str::split_once(pair, '=').unwrap_or(("", pair));
        let (name, value) = (name.trim(), value.trim().trim_matches('"'));
        let span = span_in(text, value);
        let value = unpercent(value);
        (!value.is_empty()).then(|| {
            sighting(
                sort_of_cookie_with(name, is_name_like(&value)),
                name,
                span,
                value,
            )
        })
    };
    pairs.filter_map(cookie).collect()
}

fn header(name: &str, text: &str) -> Option<Sighting> {
    let mut sort = sort_of_header(name)?;
    let mut value = text.trim();
    if let Some((scheme, rest)) = value.split_once(' ')
        && scheme.len() <= 20
        && (name.ends_with("authorization") || scheme.eq_ignore_ascii_case("bearer"))
    {
        value = rest.trim_start();
        if scheme.eq_ignore_ascii_case("basic") || scheme.eq_ignore_ascii_case("digest") {
            sort = Sort::Password;
        }
    }
    Some(sighting(sort, name, span_in(text, value), value.into()))
}

/// `name=value`, `"name": "value"`, `<name>value<` and a multipart field, however they are quoted.
fn named_values(text: &str) -> Vec<Sighting> {
    static STEM: LazyLock<Regex> = LazyLock::new(|| regex(&format!("(?i-u){STEMS}")));
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(stem) = STEM.find_at(text, from) {
        let name = name_around(text, stem.range());
        from = name.end;
        let Some(opening) = OPENING.find(&text[name.end..]) else {
            continue;
        };
        let (before, name) = (&text[..name.start], unpercent(&text[name]));
        let Some(sort) = sort_of(&name) else { continue };
        let start = from + opening.end();
        if let Some((raw, value)) = value_after(before, opening.as_str(), &text[start..]) {
            let span = start..start + raw.len();
            // A value that is a URL may have a secret of its own in its query.
            from = if raw.contains('?') { start } else { span.end };
            found.push(sighting(sort, &name, span, value.read(raw, sort)));
        }
    }
    found
}

fn name_around(text: &str, stem: Range<usize>) -> Range<usize> {
    let bytes = text.as_bytes();
    let plain = |at: usize| bytes[at].is_ascii_alphanumeric() || b"_-.$[]".contains(&bytes[at]);
    let bracket = |at: usize| bytes[at..].starts_with(b"%5B") || bytes[at..].starts_with(b"%5D");
    let inside = |at: &usize| plain(*at) || bracket(*at);
    let left = (0..stem.start).rev().take(LONGEST_NAME).take_while(inside);
    let right = (stem.end..bytes.len()).take_while(inside);
    let (start, end) = (stem.start - left.count(), stem.end + right.count());
    // The tail of an escape is not part of the name that follows it.
    let escape = match (bytes[..start].last(), bytes[start]) {
        (Some(b'%'), _) => 2,
        (Some(b'\\'), b'u') => 5,
        (Some(b'\\'), _) => 1,
        _ => 0,
    };
    (start + escape).min(stem.start)..end
}

/// The value at the start of `rest`, given what stands between it and its name.
fn value_after<'a>(before: &str, opening: &str, rest: &'a str) -> Option<(&'a str, Spelling)> {
    let until = |ends: &[char]| rest.split(ends).next().unwrap_or_default();
    let closed_by = |quote: &str| rest.split(quote).next().unwrap_or_default();
    let in_query = || {
        let lead = ["?", "&", ";", "#", "\"", "\\u0026", "%26", "%3F"];
        before.is_empty() || lead.iter().any(|mark| before.ends_with(mark))
    };
    Some(match opening.trim_end_matches([' ', '\t']) {
        o if o.ends_with("\n\r\n") || o.ends_with("\"\n\n") => {
            (until(&['\r', '\n']), Spelling::Raw)
        }
        o if o.ends_with("\\\"") => (closed_by("\\\""), Spelling::JsonTwice),
        o if o.ends_with('"') => (quoted(rest, b'"'), Spelling::Json),
        o if o.ends_with('\'') => (quoted(rest, b'\''), Spelling::Json),
        o if o.ends_with("&quot;") => (closed_by("&quot;"), Spelling::Html),
        o if o.ends_with("%22") => (closed_by("%22"), Spelling::Percent),
        "\":" => {
            let digits = rest.split(|c: char| !c.is_ascii_digit()).next()?;
            let whole = !rest[digits.len()..].starts_with(['.', 'e', 'E']);
            (whole.then_some(digits)?, Spelling::Raw)
        }
        ">" if before.ends_with('<') => (until(&['<']), Spelling::Html),
        "=" if opening == "=" && in_query() => (query_value(rest, false), Spelling::Percent),
        "%3D" if in_query() => (query_value(rest, true), Spelling::PercentTwice),
        _ => return None,
    })
}

fn query_value(rest: &str, nested: bool) -> &str {
    let ends = |&(at, c): &(usize, char)| {
        "?&#\"'<>\\".contains(c) || c.is_whitespace() || nested && rest[at..].starts_with("%26")
    };
    let end = rest.char_indices().find(ends);
    &rest[..end.map_or(rest.len(), |(at, _)| at)]
}

/// Up to the closing quote, or the end of the line.
fn quoted(rest: &str, quote: u8) -> &str {
    let mut escaped = false;
    let end = rest.bytes().position(|byte| {
        let closes = byte == b'\n' || byte == quote && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    });
    &rest[..end.unwrap_or(rest.len())]
}

/// The attributes of an `<input>` or a `<meta>`.
struct Tag<'a>(Vec<[&'a str; 2]>);

impl<'a> Tag<'a> {
    fn get(&self, key: &str) -> Option<&'a str> {
        Some(self.0.iter().find(|[k, _]| k.eq_ignore_ascii_case(key))?[1])
    }
}

fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    static TAG: LazyLock<Regex> = LazyLock::new(|| regex(r"<(?i-u:input|meta)\s[^<>]*>"));
    static ATTRIBUTE: LazyLock<Regex> =
        LazyLock::new(|| regex(r#"([a-zA-Z:-]+)\s*=\s*(?:\\?"([^"]*?)\\?"|'([^']*)'|([^\s>]+))"#));
    TAG.find_iter(text).map(|tag| {
        let pairs = ATTRIBUTE.captures_iter(tag.as_str());
        Tag(pairs.map(|pair| pair.extract().1).collect())
    })
}

/// `<input name=… value=…>` and `<meta name=… content=…>`.
fn fields(text: &str) -> impl Iterator<Item = Sighting> {
    tags(text).filter_map(move |tag| {
        let get = |key| tag.get(key);
        let name = get("name").or(get("id")).unwrap_or_default();
        let raw = get("value").or(get("content"))?;
        let sort = match (get("type"), sort_of(name)) {
            (Some("password"), _) => Sort::Password,
            (_, Some(Sort::Doubtful)) if name.contains("token") => Sort::Session,
            (_, sort) => sort?,
        };
        let value = Spelling::Html.read(raw, sort);
        Some(sighting(sort, name, span_in(text, raw), value))
    })
}

/// Values that show what they are whatever their name: a JWT, a long mixed `key`, an OAuth code.
fn self_evident(text: &str) -> impl Iterator<Item = Sighting> {
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        regex(r"(?-u)eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]+|[?&](?:key|code|sig)=[\w.%~-]{20,}")
    });
    SHAPE.find_iter(text).filter_map(move |found| {
        let (name, raw) = found
            .as_str()
            .split_once('=')
            .unwrap_or(("", found.as_str()));
        let sort = match name.trim_start_matches(['?', '&']) {
            "key" => Sort::ApiKey,
            _ => Sort::Doubtful,
        };
        let classes = [char::is_uppercase, char::is_lowercase, char::is_numeric];
        let mixed = classes.into_iter().all(|class| raw.contains(class));
        mixed.then(|| sighting(sort, "", span_in(text, raw), unpercent(raw)))
    })
}

#[derive(Clone, Copy)]
enum Spelling {
    Raw,
    Json,
    JsonTwice,
    Html,
    Percent,
    PercentTwice,
}

impl Spelling {
    fn read(self, raw: &str, sort: Sort) -> String {
        match self {
            Self::Json => serde_json::from_str(&format!("\"{raw}\"")).unwrap_or(raw.to_owned()),
            Self::JsonTwice => Self::Json.read(&Self::Json.read(raw, sort), sort),
            Self::Html if raw.contains('&') && !raw.contains('<') => {
                Html::parse_fragment(raw).root_element().text().collect()
            }
            Self::Raw | Self::Html => raw.to_owned(),
            // A token has no spaces, so a plus in one is base64's.
            Self::Percent if sort == Sort::Password => unpercent(&raw.replace('+', " ")),
            Self::Percent => unpercent(raw),
            Self::PercentTwice => unpercent(&unpercent(raw)),
        }
    }
}

fn sighting(sort: Sort, name: &str, span: Range<usize>, value: String) -> Sighting {
    Sighting {
        sort,
        name: name.to_owned(),
        span,
        value,
    }
}

/// Where `part`, a slice of `text`, lies in it.
fn span_in(text: &str, part: &str) -> Range<usize> {
    let start = part.as_ptr().addr() - text.as_ptr().addr();
    start..start + part.len()
}

fn unpercent(text: &str) -> String {
    let decoded = percent_decode_str(text).decode_utf8();
    decoded.map_or_else(|_| text.to_owned(), Into::into)
}

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a valid pattern")
}

/// What may stand between a name and its value.
static OPENING: LazyLock<Regex> = LazyLock::new(|| {
    let quote = r#"(?:\\?"|'|&quot;|%22)"#;
    let gap = r"[ \t]{0,4}";
    regex(&format!(
        r#"^(?:"\r?\n\r?\n|>|(?:",{gap}"value)?{quote}?{gap}(?:[:=]|%3A|%3D){gap}{quote}?)"#
    ))
});

const LONGEST_NAME: usize = 64;
