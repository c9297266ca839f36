//! Expressions in templates: lists of clauses, of which one can go when its argument is omitted.
//!
//! `ui/export/runtime/clauses.js` repeats this.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::{Piece, pieces, placeholders};

/// An omitted value stands where it cannot be taken out without taking a condition with it.
#[derive(Debug, PartialEq, Eq)]
pub struct Tangled;

/// A template without the clauses that hold an omitted name. `None` if nothing is left.
pub fn without_clauses(
    template: &str,
    is_omitted: &dyn Fn(&str) -> bool,
) -> Result<Option<String>, Tangled> {
    prune(template, is_omitted, false, 0)
}

/// The outermost clauses of an expression, each with the text that joins it to the one before.
pub fn clauses(text: &str) -> Option<Vec<(&str, &str)>> {
    split(text, &outline(text))
}

fn prune(
    text: &str,
    is_omitted: &dyn Fn(&str) -> bool,
    is_clause: bool,
    depth: usize,
) -> Result<Option<String>, Tangled> {
    let loses = |text: &str| placeholders(text).any(is_omitted);
    if !loses(text) {
        return Ok(Some(text.to_owned()));
    }
    if depth > MAX_DEPTH {
        return Err(Tangled);
    }
    let outline = outline(text);
    let mut kept = String::new();
    if let Some(parts) = split(text, &outline) {
        for (joiner, part) in parts {
            let Some(part) = prune(part, is_omitted, true, depth + 1)? else {
                continue;
            };
            if !kept.is_empty() {
                kept += joiner;
            } else if joiner.trim().eq_ignore_ascii_case("where") {
                return Err(Tangled);
            } else if SECTION.is_match(joiner) {
                kept += joiner.trim_start();
            }
            kept += &part;
        }
        return Ok((!kept.is_empty()).then_some(kept));
    }
    let mut end = 0;
    for group in GROUP.find_iter(&outline) {
        let inner = group.start() + 1..group.end() - 1;
        if let Some(rest) = prune(&text[inner.clone()], is_omitted, is_clause, depth + 1)? {
            kept += &text[end..inner.start];
            kept += &rest;
            end = inner.end;
        }
    }
    kept += &text[end..];
    match loses(&kept) {
        false => Ok(Some(kept)),
        true if is_one_condition(text, &outline, is_clause) => Ok(None),
        true => Err(Tangled),
    }
}

/// Cuts at the joiners that bind least.
fn split<'a>(text: &'a str, outline: &str) -> Option<Vec<(&'a str, &'a str)>> {
    let cut = |joiners: Vec<Range<usize>>| {
        let ends = joiners.iter().map(|j| j.start).chain([text.len()]);
        let each = std::iter::once(0..0).chain(joiners.clone()).zip(ends);
        let parts = each.map(|(joiner, end)| (&text[joiner.clone()], &text[joiner.end..end]));
        (!joiners.is_empty()).then(|| parts.collect::<Vec<_>>())
    };
    let all = |joiner: &Regex| -> Vec<Range<usize>> {
        joiner.find_iter(outline).map(|j| j.range()).collect()
    };
    let mut sections = all(&SECTION);
    sections.retain(|keyword| !outline[keyword.end..].starts_with(is_operator));
    // The `AND` of `BETWEEN 1 AND 9` joins no clauses.
    let (mut ands, mut start) = (all(&AND), 0);
    ands.retain(|and| {
        !BETWEEN.is_match(&outline[std::mem::replace(&mut start, and.end)..and.start])
    });
    let are_terms = |parts: &Vec<(&str, &str)>| {
        let is_keyed = |term: &str| KEYED.is_match(term) && !term.ends_with([',', ';']);
        parts.iter().any(|(_, term)| is_keyed(term))
            && parts.iter().all(|(_, t)| is_keyed(t) || BARE.is_match(t))
    };
    let are_named = |parts: &Vec<(&str, &str)>| parts.iter().all(|(_, part)| NAMED.is_match(part));
    cut(sections)
        .or_else(|| cut(all(&OR)))
        .or_else(|| cut(ands))
        .or_else(|| cut(all(&SPACE)).filter(are_terms))
        .or_else(|| MARKS.iter().find_map(|m| cut(all(m)).filter(are_named)))
}

/// Whether nothing but its own value's condition goes with a text. A whole template may be any
/// wording around a value, as in `Bearer {{key}}`.
fn is_one_condition(text: &str, outline: &str, is_clause: bool) -> bool {
    let words: Vec<Range<usize>> = WORD.find_iter(outline).map(|word| word.range()).collect();
    let compares = |word: &&Range<usize>| outline[(*word).clone()].contains(is_operator);
    let has_value = |word: &Range<usize>| placeholders(&text[word.clone()]).next().is_some();
    let is_keyed = |word: &Range<usize>| KEYED.is_match(&text[word.clone()]);
    let is_short = match &words[..] {
        [] | [_] => true,
        [first, .., last] if is_keyed(first) || is_keyed(last) => {
            words.len() == 2 && text[first.clone()].eq_ignore_ascii_case("not")
        }
        [first, .., last] => {
            (has_value(last) && words.len() <= 5) || (has_value(first) && words.len() <= 3)
        }
    };
    words.iter().filter(compares).count() <= 1 && (is_short || !is_clause)
}

/// The text with `_` for each byte of a placeholder, and of what quotes and brackets enclose.
/// Every outermost bracket becomes a round one.
fn outline(text: &str) -> String {
    let mut outline = String::with_capacity(text.len());
    let (mut quote, mut escaped, mut depth) = (None, false, 0_usize);
    for piece in pieces(text) {
        let own = match piece {
            Piece::Text(own) if !own.is_empty() => own,
            Piece::Text(name) | Piece::Placeholder(name) => {
                outline += &"_".repeat(name.len() + 4);
                continue;
            }
        };
        for c in own.chars() {
            let mut shown = None;
            match (quote, c) {
                _ if escaped => escaped = false,
                (Some(_), '\\') => escaped = true,
                (Some(open), _) => quote = quote.filter(|_| open != c),
                (None, '\'' | '"' | '`') => quote = Some(c),
                (None, '(' | '[' | '{') => {
                    shown = (depth == 0).then_some('(');
                    depth += 1;
                }
                (None, ')' | ']' | '}') => {
                    shown = (depth == 1).then_some(')');
                    depth = depth.saturating_sub(1);
                }
                (None, _) => shown = Some(c).filter(|c| depth == 0 && c.is_ascii()),
            }
            outline.extend(std::iter::repeat_n(shown.unwrap_or('_'), c.len_utf8()));
        }
    }
    outline
}

fn is_operator(c: char) -> bool {
    "=<>~:!".contains(c)
}

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

const MAX_DEPTH: usize = 32;

static SECTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i-u)\s+(where|having|(group|order)\s+by|limit|offset)\s+"));
static OR: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\s+or\s+|\s*\|\|\s*"));
static AND: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\s+and\s+|\s*&&\s*"));
static BETWEEN: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\sbetween\s"));
static SPACE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?-u)\s+"));
static MARKS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    [";", r"\^", r"\|", "&", ","].map(|mark| pattern(&format!(r"(?-u)\s*{mark}\s*")))
});
static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"\(_*\)"));
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern("[!-~]+"));
/// `state:open`
static KEYED: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[-+!]?[A-Za-z0-9_.@$-]+[=<>~:!]+[^=<>~:!]"));
/// `"{{word}}"`
static BARE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^["'*]*\{\{[^{}]+\}\}["'*]*$"#));
/// `"state": 1`, or `nameLIKE{{word}}`
static NAMED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r#"^[ \t\r\n]*["']?[A-Za-z_@$][A-Za-z0-9_.@$/-]*["']?( *[=<>~:!]|\{\{)"#)
});

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn without_x(template: &str) -> Result<Option<String>, Tangled> {
        without_clauses(template, &|name| name == "x")
    }

    #[test]
    fn only_the_clause_of_an_omitted_value_goes() {
        for (template, left) in [
            (r#"A="{{x}}" AND B="{{b}}""#, r#"B="{{b}}""#),
            (r#"kind = "a AND b" and n >= {{x}}"#, r#"kind = "a AND b""#),
            ("(a={{x}} OR b={{b}}) && c=1", "(b={{b}}) && c=1"),
            ("(a={{x}} OR b={{x}}) AND NOT c:{{x}} AND d=1", "d=1"),
            ("contains(Name,'{{x}}') and Size eq 3", "Size eq 3"),
            ("n BETWEEN 1 AND {{x}} AND m = 2", "m = 2"),
            ("is:open label:{{x}} {{b}}", "is:open {{b}}"),
            ("id:1,2 by:{{x}}", "id:1,2"),
            ("a={{b}}, c={{x}}", "a={{b}}"),
            ("nameLIKE{{x}}^on=true", "on=true"),
            (r#"up{job="{{x}}",env="é"}"#, r#"up{env="é"}"#),
            (r#"text ~ "{{x}}" ORDER BY made"#, "ORDER BY made"),
            ("a=1 AND b={{x}} ORDER BY c LIMIT {{x}}", "a=1 ORDER BY c"),
            (
                "SELECT a FROM t WHERE b={{x}} AND c=1",
                "SELECT a FROM t WHERE c=1",
            ),
            ("SELECT a FROM t WHERE b={{x}}", "SELECT a FROM t"),
            (
                r#"{ all(n: 5, q: "{{x}}") { id } }"#,
                "{ all(n: 5) { id } }",
            ),
            ("name like '%{{x}}%'", ""),
            ("Bearer {{x}}", ""),
            ("{{b}},{{x}}", ""),
        ] {
            let left = Some(left.to_owned()).filter(|left| !left.is_empty());
            assert_eq!(without_x(template), Ok(left), "{template}");
        }
    }

    #[test]
    fn a_clause_that_would_take_another_with_it_is_tangled() {
        for template in [
            "a=1 AND b={{x}} | stats count",
            "kiln a={{x}} AND b=1",
            "a:{{x}} NOT b:1",
            "SELECT a FROM {{x}} WHERE b=1",
        ] {
            assert_eq!(without_x(template), Err(Tangled), "{template}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default()
        })]

        #[test]
        fn the_other_clauses_stay_as_they_were(
            parts in prop::collection::vec((any::<bool>(), "( AND |[a(), ;é=]){0,5}"), 2..6),
            joiner in prop::sample::select(&[" AND ", " or ", "&&", " ", ";", ","][..]),
        ) {
            let clause = |(goes, text): &(bool, String)| {
                format!("k=\"{text}{}\"", if *goes { "{{x}}" } else { "{{b}}" })
            };
            let all: Vec<String> = parts.iter().map(clause).collect();
            let kept: Vec<String> = parts.iter().filter(|(goes, _)| !goes).map(clause).collect();
            let left = (!kept.is_empty()).then(|| kept.join(joiner));
            prop_assert_eq!(without_x(&all.join(joiner)), Ok(left));
        }

        #[test]
        fn no_text_keeps_an_omitted_value(text in r#"(\{\{[xb]?\}\}| AND | limit |[(){}'"\\=:, aé]){0,16}"#) {
            let left = without_x(&text).ok().flatten().unwrap_or_default();
            prop_assert!(placeholders(&left).all(|name| name != "x"));
        }
    }
}
