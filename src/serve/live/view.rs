//! Choosing which lines of a page to show. Pure.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use regex::{Regex, RegexBuilder};
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::catalog::invalid;
use crate::browser::live::Line;
use crate::outcome::failure::Failure;
use crate::secrets::redact;
use crate::text::wording::{clip, count};
use crate::text::words::{listed, squeeze};

pub fn whole(lines: &[Line]) -> Vec<String> {
    lines.iter().map(indented).collect()
}

/// A page on arrival. Menus that are long, or were on the last page too, are folded.
pub fn arrival(last: &[Line], lines: &[Line]) -> Vec<String> {
    let known: HashSet<String> = (0..last.len())
        .filter(|at| is_menu(&last[*at]))
        .map(|at| without_refs(branch(last, at)))
        .collect();
    let (mut shown, mut at) = (Vec::new(), 0);
    while let Some(line) = lines.get(at) {
        let menu = if is_menu(line) {
            branch(lines, at)
        } else {
            &[]
        };
        let text = without_refs(menu);
        let note = match text.len() {
            size if size > SHORT_MENU && known.contains(&text) => "as before".to_owned(),
            size if size > LONG_MENU => format!("{} folded", count(menu.len(), "line")),
            _ => {
                shown.push(indented(line));
                at += 1;
                continue;
            }
        };
        let end = REF
            .find_iter(&line.text)
            .find(|found| found.as_str().starts_with('['));
        let head = &line.text[..end.map_or(0, |found| found.end())];
        shown.push(format!("{}{head} ({note})", margin(line)));
        at += menu.len();
    }
    shown
}

/// Whether a page has menus, and next to nothing besides.
pub fn has_only_menus(lines: &[Line]) -> bool {
    let (mut at, mut has_menu, mut rest) = (0, false, 0);
    while let Some(line) = lines.get(at) {
        if is_menu(line) {
            has_menu = true;
            at += branch(lines, at).len();
        } else {
            rest += said(line).len();
            at += 1;
        }
    }
    has_menu && rest < SHORT_MENU
}

/// The lines that came (+) and went (-). What went is only sketched.
pub fn changes(before: &[Line], after: &[Line]) -> Vec<String> {
    let [old, new] = [before, after].map(|all| all.iter().map(|l| &l.text).collect::<Vec<_>>());
    let deadline = Some(Instant::now() + Duration::from_millis(500));
    let mut shown = Vec::new();
    for operation in capture_diff_slices_deadline(Algorithm::Patience, &old, &new, deadline) {
        let (tag, gone, came) = operation.as_tag_tuple();
        if tag == DiffTag::Equal {
            continue;
        }
        let (gone, came) = (&before[gone], &after[came]);
        // A line whose first element stays is in a new state, and needs no word of the old one.
        let [had, has] =
            [gone, came].map(|lines| lines.iter().filter_map(first_ref).collect::<HashSet<_>>());
        let stays =
            |line: &Line| first_ref(line).is_some_and(|one| had.contains(one) && has.contains(one));
        let gone: Vec<&Line> = gone.iter().filter(|line| !stays(line)).collect();
        shown.extend(
            gone.iter()
                .take(SKETCHED)
                .map(|line| format!("- {}", sketch(&line.text))),
        );
        if gone.len() > SKETCHED {
            shown.push(format!("- ({} more)", gone.len() - SKETCHED));
        }
        let least = came.iter().map(|line| line.depth).min().unwrap_or(0);
        shown.extend(came.iter().map(|line| {
            let sign = if stays(line) { '~' } else { '+' };
            format!(
                "{sign} {}{}",
                " ".repeat((line.depth - least).min(DEEPEST)),
                line.text
            )
        }));
    }
    shown
}

/// How many lines match text or a `/regex/`, and those lines with the little that explains them.
pub fn matches(lines: &[Line], wanted: &str) -> Result<(usize, Vec<String>), Failure> {
    let pattern = pattern(wanted)?;
    let is_hit = |at: &usize| {
        let line = &lines[*at];
        pattern.is_match(&line.text) || pattern.is_match(&said(line))
    };
    let hits: Vec<usize> = (0..lines.len()).filter(is_hit).collect();
    let mut kept = BTreeSet::new();
    for &at in &hits {
        let mut near = (at.saturating_sub(SMALL_ITEM)..at).rev();
        let parent = near.find(|above| lines[*above].depth < lines[at].depth);
        let item = parent.filter(|parent| lines[*parent].text.starts_with("* "));
        let start = item.unwrap_or(at);
        let end = start + branch(lines, start).len().min(SMALL_ITEM + 1);
        let is_whole = end > start + 1
            || ["* ", "row"]
                .iter()
                .any(|item| lines[at].text.starts_with(item));
        // A label and its value are often neighbours.
        kept.extend(match is_whole {
            true => start..end,
            false => at.saturating_sub(1)..(at + 2).min(lines.len()),
        });
    }
    let (mut shown, mut next) = (Vec::new(), None);
    for at in kept {
        if next.replace(at + 1).is_some_and(|next| next != at) {
            shown.push("…".to_owned());
        }
        shown.push(indented(&lines[at]));
    }
    Ok((hits.len(), shown))
}

/// Whether a page shows some text, whatever its case and however elements divide it.
pub fn shows(lines: &[Line], text: &str) -> bool {
    let tight = |text: &str| text.to_lowercase().replace(char::is_whitespace, "");
    tight(&lines.iter().map(said).collect::<String>()).contains(&tight(text))
}

/// What a line says to a reader: its quoted text, without the values of fields.
pub fn said(line: &Line) -> String {
    static QUOTED: LazyLock<Regex> = LazyLock::new(|| compiled(r#"(\w+=)?("(?:[^"\\]|\\.)*")"#));
    let is_shown = |key: Option<regex::Match>| key.is_none_or(|key| key.as_str() == "text=");
    let texts = QUOTED
        .captures_iter(&line.text)
        .filter(|one| is_shown(one.get(1)));
    let texts = texts.filter_map(|one| serde_json::from_str::<String>(&one[2]).ok());
    texts.collect::<Vec<_>>().join(" ")
}

pub fn pattern(wanted: &str) -> Result<Regex, Failure> {
    let delimited = wanted
        .strip_prefix('/')
        .and_then(|rest| rest.rsplit_once('/'));
    let (source, any_case) = match delimited {
        Some((source, flags @ ("" | "i"))) if !source.is_empty() => (source.into(), flags == "i"),
        _ => (Cow::from(regex::escape(&squeeze(wanted))), true),
    };
    if source.is_empty() {
        return Err(invalid(
            "There is nothing to find.",
            "Give some text, or a /regex/.",
        ));
    }
    let built = RegexBuilder::new(&source)
        .case_insensitive(any_case)
        .build();
    built.map_err(|error| {
        let fault = error.to_string();
        let fault = clip(fault.lines().last().unwrap_or_default(), 200);
        invalid(
            format!("The regular expression is not valid ({fault})."),
            "Correct it, or give plain text.",
        )
    })
}

/// A line and those indented under it.
fn branch(lines: &[Line], at: usize) -> &[Line] {
    let under = lines[at + 1..]
        .iter()
        .take_while(|line| line.depth > lines[at].depth);
    &lines[at..=at + under.count()]
}

fn is_menu(line: &Line) -> bool {
    let role = line.text.split(' ').next().unwrap_or_default();
    listed("navigation banner contentinfo complementary", role)
}

fn without_refs(lines: &[Line]) -> String {
    let keep_quoted = |found: &regex::Captures| found.get(1).map_or("", |q| q.as_str()).to_owned();
    lines
        .iter()
        .map(|line| REF.replace_all(&line.text, keep_quoted))
        .collect()
}

fn first_ref(line: &Line) -> Option<&str> {
    let mut found = REF.find_iter(&line.text).map(|found| found.as_str());
    found.find(|text| text.starts_with('['))
}

/// The start of a line, with its last quotation closed.
fn sketch(text: &str) -> String {
    // Before the cut, which could leave half a secret.
    let start = clip(&redact(text).to_string(), 100).replace("\\…", "…");
    let is_open = REF.replace_all(&start, "").contains('"');
    start + if is_open { "\"" } else { "" }
}

fn indented(line: &Line) -> String {
    margin(line) + &line.text
}

fn margin(line: &Line) -> String {
    " ".repeat(line.depth.min(DEEPEST))
}

fn compiled(source: &str) -> Regex {
    Regex::new(source).expect("a valid pattern")
}

/// A ref, or else quoted text, in which nothing is a ref.
static REF: LazyLock<Regex> =
    LazyLock::new(|| compiled(r#"("(?:[^"\\]|\\.)*")|\[(?:f\d+)?e\d+\]"#));
const SHORT_MENU: usize = 60;
const LONG_MENU: usize = 1_000;
const SKETCHED: usize = 3;
const SMALL_ITEM: usize = 6;
const DEEPEST: usize = 16;

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(text: &str) -> Vec<Line> {
        let line = |line: &str| Line {
            depth: line.len() - line.trim_start().len(),
            text: line.trim_start().to_owned(),
        };
        text.lines().map(line).collect()
    }

    #[test]
    fn a_menu_is_folded_when_it_comes_again_but_a_row_never_is() {
        let page = |n: u32| {
            let menu = format!(
                r#"link "Pots and pans of every kind" [e{n}1] link "Kilns, old and new" [e{n}2]"#
            );
            lines(&format!(
                "navigation \"[e7]\" [e{n}]\n {menu}\nrow: \"Jug\""
            ))
        };
        assert_eq!(arrival(&[], &page(1)), whole(&page(1)));
        let again = arrival(&page(1), &page(2));
        assert_eq!(
            again,
            ["navigation \"[e7]\" [e2] (as before)", "row: \"Jug\""]
        );
    }

    #[test]
    fn changes_tell_new_lines_from_new_states() {
        let before = lines("checkbox \"A\" [e1]\n\"Same\"\n\"Old\"");
        let after = lines("checkbox \"A\" [e1] checked\n\"Same\"\n\"New\"");
        let expected = ["~ checkbox \"A\" [e1] checked", "- \"Old\"", "+ \"New\""];
        assert_eq!(changes(&before, &after), expected);
    }

    #[test]
    fn text_is_shown_across_links_and_not_by_a_field() {
        let page = lines(r#""Fired in" link "March" [e1] "." textbox "Note" [e2] value="Saved""#);
        assert!(shows(&page, "fired in March."));
        assert!(!shows(&page, "Saved") && !shows(&page, "textbox"));
    }
}
