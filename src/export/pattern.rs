//! A spec's regular expression, written so that JavaScript reads it alike under the `u` flag.
//!
//! The two syntaxes differ in flags, named groups, classes and escapes, so the pattern is parsed
//! and written again.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

pub fn in_javascript(pattern: &str) -> Option<String> {
    written(&regex_syntax::parse(pattern).ok()?)
}

fn written(node: &Hir) -> Option<String> {
    let each = |nodes: &[Hir]| nodes.iter().map(written).collect::<Option<Vec<_>>>();
    Some(match node.kind() {
        HirKind::Empty => String::new(),
        HirKind::Literal(bytes) => str::from_utf8(&bytes.0).ok()?.chars().map(letter).collect(),
        HirKind::Class(Class::Unicode(class)) => set(class),
        HirKind::Class(Class::Bytes(class)) => set(&class.to_unicode_class()?),
        HirKind::Look(look) => assertion(*look)?,
        HirKind::Capture(group) => format!("({})", written(&group.sub)?),
        HirKind::Concat(nodes) => each(nodes)?.concat(),
        HirKind::Alternation(nodes) => format!("(?:{})", each(nodes)?.join("|")),
        HirKind::Repetition(repeated) => {
            let most = repeated.max.map(|most| most.to_string());
            let (least, most) = (repeated.min, most.unwrap_or_default());
            let lazy = if repeated.greedy { "" } else { "?" };
            format!("(?:{}){{{least},{most}}}{lazy}", written(&repeated.sub)?)
        }
    })
}

fn set(class: &ClassUnicode) -> String {
    let is = |name| {
        let named = regex_syntax::parse(name).map(Hir::into_kind);
        matches!(named, Ok(HirKind::Class(Class::Unicode(named))) if named == *class)
    };
    if let Some((_, short)) = [(r"\d", r"\p{Nd}"), (r"\w", WORD)].iter().find(|n| is(n.0)) {
        return (*short).to_owned();
    }
    let ranges = class
        .iter()
        .map(|range| match (range.start(), range.end()) {
            (start, end) if start == end => letter(start),
            (start, end) => format!("{}-{}", letter(start), letter(end)),
        });
    format!("[{}]", ranges.collect::<String>())
}

fn assertion(look: Look) -> Option<String> {
    Some(match look {
        Look::Start => "^".to_owned(),
        Look::End => "$".to_owned(),
        Look::StartLF => r"(?<![^\n])".to_owned(),
        Look::EndLF => r"(?![^\n])".to_owned(),
        Look::WordAscii => r"\b".to_owned(),
        Look::WordUnicode => format!("(?:(?<={WORD})(?!{WORD})|(?<!{WORD})(?={WORD}))"),
        _ => return None,
    })
}

fn letter(c: char) -> String {
    match c.is_ascii_alphanumeric() || " /=&#:;,_\"'".contains(c) {
        true => c.to_string(),
        false => c.escape_unicode().to_string(),
    }
}

const WORD: &str = r"[\p{Alphabetic}\p{M}\p{Nd}\p{Pc}\p{Join_Control}]";

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn flags_names_and_escapes_are_spelt_out() {
        let cases = [
            (r"/n/(?P<id>\d+)\z", Some(r"/n/((?:\p{Nd}){1,})$")),
            (
                r"(?i)a\-(b|cd)??",
                Some(r"[Aa]\u{2d}(?:((?:[Bb]|[Cc][Dd]))){0,1}?"),
            ),
            (r"([[:digit:]&&[^5]])", Some("([0-46-9])")),
            (r"\b{start}(a)", None),
        ];
        for (pattern, expected) in cases {
            assert_eq!(in_javascript(pattern).as_deref(), expected, "{pattern}");
        }
    }
}
