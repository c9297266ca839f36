//! Replaces every secret in a recording with a placeholder, equal for equal values.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use indexmap::{IndexMap, IndexSet};
use regex::Regex;

use super::displayed::Displayed;
use super::entered;
use super::judge::{Evidence, Verdict};
use super::names::Sort;
use super::placeholder::{numbers, placeholder};
use super::redact::hidden_values;
use super::scan::{Sighting, password_fields, passwords_under, regex, sightings};
use super::spellings::spellings;
use super::texts::{Form, Place, Side, walk};
use crate::recording::Recording;

/// Whose traffic a recording holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Visitor {
    /// wma's own browser, with no session. An API key that its pages send is public, and stays,
    /// unless the recording shows a password being entered.
    LoggedOut,
    /// A session was in use, or may have been, as in an imported file.
    MaybeLoggedIn,
}

/// For a recording that is to be kept or compiled.
pub fn scrub(recording: &mut Recording, visitor: Visitor) {
    scrub_knowing(recording, visitor, Vec::new());
    let withheld = entered::withhold(recording);
    if !withheld.is_empty() {
        scrub_knowing(recording, visitor, withheld);
    }
}

/// Replaces what is named as a secret, and the values that are `known` to be, wherever they stand.
pub fn scrub_knowing(recording: &mut Recording, visitor: Visitor, known: Vec<String>) {
    let mut survey = Survey::of(recording);
    survey.look_for_data(recording);
    for value in hidden_values().into_iter().chain(known) {
        survey.values.entry(value).or_default().is_held = true;
    }
    survey.look_for_ids(recording);
    survey.look_for_displayed(recording);
    let values = &survey.values;
    let logged_out = visitor == Visitor::LoggedOut
        && !recording.steps.is_empty()
        && !values.iter().any(|(value, seen)| seen.shows_login(value));

    let mut next_number = survey.highest_number + 1..;
    let mut placeholders = Vec::new();
    let mut chased = Vec::new();
    for (index, (value, evidence)) in values.iter().enumerate() {
        let verdict = evidence.judge(value, logged_out);
        placeholders.push(match verdict {
            Verdict::Stays(_) => None,
            _ => next_number.next().map(placeholder),
        });
        if verdict == Verdict::ReplaceEverywhere {
            chased.push((index, value.as_str()));
        }
    }
    chase(&chased, recording, &mut survey.hits);

    let mut hits = survey.hits.into_iter();
    walk(recording, |_, text| {
        rewrite(text, hits.next()?, &placeholders)
    });
}

/// Every value that has a telling name somewhere.
#[derive(Default)]
struct Survey {
    values: IndexMap<String, Evidence>,
    /// For each text in the order walked, where those values are.
    hits: Vec<Vec<Hit>>,
    /// The values that one answer gave under one doubtful name, with that name.
    columns: Vec<(String, IndexSet<usize>)>,
    /// Of the placeholders that the recording holds already.
    highest_number: u64,
}

struct Hit {
    span: Range<usize>,
    /// An index into `Survey::values`, or `UNTRACKED`.
    value: usize,
}

impl Hit {
    /// For a value that is judged by this sighting alone.
    fn untracked(found: Sighting, place: Place) -> Option<Self> {
        let mut evidence = Evidence::default();
        evidence.note(found.sort, place);
        let stays = matches!(evidence.judge(&found.value, false), Verdict::Stays(_));
        (!stays).then_some(Self {
            span: found.span,
            value: UNTRACKED,
        })
    }
}

impl Survey {
    fn of(recording: &mut Recording) -> Self {
        let mut survey = Self::default();
        let (mut names, mut passwords) = (HashSet::new(), BTreeSet::new());
        walk(recording, |place, text| {
            let mut hits = Vec::new();
            let mut columns: IndexMap<String, IndexSet<usize>> = IndexMap::new();
            let mut all = sightings(place.form, text);
            match place.side {
                Side::Response => passwords.extend(password_fields(text).map(str::to_owned)),
                Side::Request => {
                    all.extend(passwords.iter().flat_map(|n| passwords_under(n, text)))
                }
                Side::User | Side::Page => {}
            }
            for found in all {
                let is_shown = matches!(place.side, Side::Response | Side::Page)
                    && !matches!(place.form, Form::Header(_));
                let is_full = survey.values.len() >= MOST_VALUES;
                if is_shown && is_full && !survey.values.contains_key(&found.value) {
                    hits.extend(Hit::untracked(found, place));
                    continue;
                }
                let inner = basic_password(place.form, &found.value);
                let entry = survey.values.entry(found.value);
                hits.push(Hit {
                    span: found.span,
                    value: entry.index(),
                });
                if is_shown && found.sort == Sort::Doubtful {
                    let column = columns.entry(found.name.to_lowercase()).or_default();
                    column.insert(entry.index());
                }
                entry.or_default().note(found.sort, place);
                if let Some(password) = inner {
                    let evidence = survey.values.entry(password).or_default();
                    evidence.note(Sort::Password, place);
                }
                names.insert(found.name.to_lowercase());
            }
            survey.hits.push(hits);
            survey.columns.extend(columns);
            let used = numbers(text).filter_map(|digits| digits.parse::<u32>().ok());
            survey.highest_number = used.map(u64::from).fold(survey.highest_number, u64::max);
            None
        });
        for (value, evidence) in &mut survey.values {
            evidence.is_name = names.contains(&value.to_lowercase());
        }
        survey
    }

    /// A visit has one session id, so a `sid` that differs down a listing is each row's own id. A
    /// list of sessions is known by the visitor's own among them, and one of tokens by its name,
    /// unless a record was opened by one of them.
    fn look_for_ids(&mut self, recording: &Recording) {
        let reads = recording.exchanges.iter().filter(|e| e.method == "GET");
        let opened: HashSet<&str> = reads.flat_map(|e| e.url.path().split('/')).collect();
        for (name, column) in &self.columns {
            let values = || column.iter().filter_map(|at| self.values.get_index(*at));
            let may_be_keys = name.is_empty() || name.contains("token") || name.contains("sig");
            let are_ids = column.len() > 1
                && values().all(|(_, evidence)| evidence.is_only_doubtful())
                && (!may_be_keys || values().any(|(value, _)| opened.contains(value.as_str())));
            for at in column.iter().filter(|_| are_ids) {
                self.values[*at].is_data = true;
            }
        }
    }

    /// Marks the cookies that hold what the site displays, such as the visitor's name.
    fn look_for_displayed(&mut self, recording: &Recording) {
        let cookies = self
            .values
            .iter()
            .filter(|(_, seen)| seen.is_only_in_cookies());
        let displayed = Displayed::among(&cookies.map(|(value, _)| &**value).collect(), recording);
        for (value, evidence) in &mut self.values {
            evidence.is_data |= displayed.is_data(value, true);
        }
    }

    /// Marks the values that are also a record's id, a cursor, or something searched for.
    fn look_for_data(&mut self, recording: &mut Recording) {
        static MEMBER: LazyLock<Regex> = LazyLock::new(|| {
            regex(r#""(?i-u:_?id|uuid|slug|\w*(?:cursor|next|continuation)\w*)": ?"[^"]+"#)
        });
        let mut mark = |value: &str| {
            if let Some(evidence) = self.values.get_mut(value) {
                evidence.is_data = true;
            }
        };
        walk(recording, |place, text| {
            match (place.side, place.form) {
                (Side::User, Form::Other) => mark(text),
                (Side::Response, Form::Other) => MEMBER
                    .find_iter(text)
                    .filter_map(|member| member.as_str().rsplit('"').next())
                    .for_each(&mut mark),
                _ => {}
            }
            None
        });
    }
}

fn basic_password(form: Form, credentials: &str) -> Option<String> {
    let Form::Header("authorization" | "proxy-authorization") = form else {
        return None;
    };
    let pair = String::from_utf8(STANDARD.decode(credentials).ok()?).ok()?;
    let (user, password) = pair.split_once(':')?;
    // Some APIs take their key as the user name, with no password.
    let secret = if password.is_empty() { user } else { password };
    (!secret.is_empty()).then(|| secret.to_owned())
}

/// Finds each spelling of each value. The automaton is built in parts, to bound its memory.
fn chase(values: &[(usize, &str)], recording: &mut Recording, hits: &mut [Vec<Hit>]) {
    let mut patterns = values
        .iter()
        .flat_map(|&(index, value)| spellings(value).into_iter().map(move |s| (index, s)))
        .filter(|(_, spelling)| spelling.len() <= LONGEST_PATTERN)
        .peekable();
    while patterns.peek().is_some() {
        let mut size = 0;
        let mut batch = Vec::new();
        while let Some(pattern) = patterns.next_if(|_| size < BATCH_SIZE) {
            size += pattern.1.len();
            batch.push(pattern);
        }
        let automaton = AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostLongest)
            .build(batch.iter().map(|(_, spelling)| spelling))
            .expect("a batch is far below the automaton's limits");
        let mut hits = hits.iter_mut();
        walk(recording, |_, text| {
            let found = automaton.find_iter(text);
            let found = found.filter(|found| !splits_a_number(text, found.range()));
            hits.next()?.extend(found.map(|found| Hit {
                span: found.range(),
                value: batch[found.pattern()].0,
            }));
            None
        });
    }
}

fn splits_a_number(text: &str, span: Range<usize>) -> bool {
    let numeric = |c: char| c.is_ascii_digit() || c == '.';
    let before = &text[..span.start];
    let after_escape = before.bytes().nth_back(2) == Some(b'%');
    is_number(&text[span.clone()])
        && (before.ends_with(numeric) && !after_escape
            || text[span.end..]
                .trim_start_matches('.')
                .starts_with(char::is_numeric))
}

/// Where hits overlap, the first and longest names the placeholder and all of them are covered.
fn rewrite(text: &str, mut hits: Vec<Hit>, placeholders: &[Option<String>]) -> Option<String> {
    hits.sort_by_key(|hit| (hit.span.start, Reverse(hit.span.end), hit.value));
    let untracked = Some(placeholder(0));
    let mut output = String::new();
    let mut done = 0;
    for Hit { span, value } in hits {
        let Some(placeholder) = placeholders.get(value).unwrap_or(&untracked) else {
            continue;
        };
        if span.start >= done {
            output.push_str(&text[done..span.start]);
            let is_json_number =
                is_number(&text[span.clone()]) && output.trim_end().ends_with("\":");
            let quote = if is_json_number { "\"" } else { "" };
            output.extend([quote, placeholder, quote]);
        }
        done = done.max(span.end);
    }
    (done > 0).then(|| output + &text[done..])
}

fn is_number(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Past this many, values that bodies only show share `wma-secret-0` and go only where named.
const MOST_VALUES: usize = 5_000;
const UNTRACKED: usize = usize::MAX;
/// In bytes of patterns.
const BATCH_SIZE: usize = 512 * 1024;
/// A longer value fits in no header or URL. It is still replaced wherever it is named.
const LONGEST_PATTERN: usize = 64 * 1024;
