//! What one experiment showed, in words that tell an author what to do about it.

use serde::Serialize;

use crate::extract::json::plain;
use crate::extract::{Data, Row};
use crate::infer::{Arguments, title};
use crate::replay::{STAND_IN, rehearsed};
use crate::spec::{Tool, Verdict};
use crate::text::wording::{clip, count};

#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
pub struct Finding {
    /// `rows`, `record`, `paging`, `filters`, `fields`, `tests`, or `argument` and its name.
    pub claim: String,
    pub verdict: Verdict,
    pub why: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub sent: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub got: String,
    #[serde(rename = "try", skip_serializing_if = "String::is_empty")]
    pub fix: String,
}

/// The verdict on a tool, and the reason for it.
pub fn verdict(findings: &[Finding]) -> (Verdict, String) {
    let with = |verdict: Verdict| findings.iter().filter(move |one| one.verdict == verdict);
    let mut worst = [Verdict::Failed, Verdict::Observed, Verdict::Proved].into_iter();
    let worst = worst.find(|verdict| with(*verdict).next().is_some());
    let worst = worst.unwrap_or_default();
    let told = with(worst).take(TOLD);
    let told: Vec<String> = told.map(|f| format!("{}: {}", f.claim, f.why)).collect();
    (worst, told.join("; "))
}

impl Finding {
    pub fn proved(claim: &str, why: impl Into<String>) -> Self {
        Self::new(claim, Verdict::Proved, why.into())
    }

    pub fn observed(claim: &str, why: impl Into<String>) -> Self {
        Self::new(claim, Verdict::Observed, why.into())
    }

    pub fn failed(claim: &str, why: impl Into<String>) -> Self {
        Self::new(claim, Verdict::Failed, why.into())
    }

    pub fn is_proved(&self) -> bool {
        self.verdict == Verdict::Proved
    }

    /// Adds the request of a call's first page.
    pub fn sent(self, tool: &Tool, call: &Arguments) -> Self {
        let line = rehearsed(tool, call).map(|filled| {
            let body = filled.body.as_deref().map(String::from_utf8_lossy);
            let target = &filled.url[url::Position::BeforePath..];
            format!("{} {target} {}", filled.method, body.unwrap_or_default())
        });
        let line = line.unwrap_or_default().replace(STAND_IN, "<from a step>");
        let sent = clip(line.trim_end(), LONGEST);
        Self { sent, ..self }
    }

    pub fn got(self, what: impl AsRef<str>) -> Self {
        let got = clip(what.as_ref(), LONGEST);
        Self { got, ..self }
    }

    /// Adds an answer in brief.
    pub fn got_data(self, data: &Data) -> Self {
        let first = brief(data.rows()).unwrap_or_default();
        self.got(match data {
            Data::Rows(rows) if rows.is_empty() => "no rows".to_owned(),
            Data::Rows(rows) => format!("{}, the first {first}", count(rows.len(), "row")),
            Data::Record(_) => format!("the record {first}"),
        })
    }

    pub fn fix(self, advice: impl Into<String>) -> Self {
        let fix = advice.into();
        Self { fix, ..self }
    }

    fn new(claim: &str, verdict: Verdict, why: String) -> Self {
        Self {
            claim: claim.to_owned(),
            verdict,
            why,
            sent: String::new(),
            got: String::new(),
            fix: String::new(),
        }
    }
}

/// The first row, by what tells it from the second.
fn brief(rows: &[Row]) -> Option<String> {
    let mut row = rows.first()?.clone();
    row.retain(|name, value| {
        rows.get(1)
            .is_none_or(|second| second.get(name) != Some(value))
    });
    let first = || row.values().next().map(plain).unwrap_or_default();
    Some(quoted(&title(&row).map_or_else(first, str::to_owned)))
}

/// A short piece of a site's text.
pub(super) fn quoted(text: &str) -> String {
    format!(
        "'{}'",
        clip(&crate::text::words::squeeze(text), LONGEST_QUOTE)
    )
}

const TOLD: usize = 4;
const LONGEST: usize = 200;
const LONGEST_QUOTE: usize = 50;
