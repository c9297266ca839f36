//! Fits a page's data into one result, and says how to get what did not fit.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::cursor::{Cursor, MAX_CURSOR};
use super::listing::Leaf;
use super::question::Coverage;
use super::split::{size, take};
use crate::extract::Row;
use crate::outcome::failure::{Code, Failure};
use crate::outcome::note::{Note, NoteCode};
use crate::spec::Tool;
use crate::text::wording::list;

/// A successful call's result. Its JSON is shorter than [`MAX_RESULT`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Envelope {
    status: Status,
    pub data: Value,
    /// How much of the listing a question's answer rests on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub read: Option<Coverage>,
    /// The number of rows on all pages, where the site states it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<u64>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
    /// What was left out, and how to get it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truncated: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    quota_remaining: Option<u64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Status {
    Ok,
}

/// What follows the last row of a page.
#[derive(Clone)]
pub enum After {
    /// With the reason, if the rows may not have been all.
    End(Option<Note>),
    Page(Box<Cursor>),
    /// There is a next page, and its link may not be followed.
    ForeignLink,
}

/// A page being turned into results, from the place that its leaf is open at.
pub struct Bounder<'a> {
    pub tool: &'a Tool,
    pub leaf: &'a Leaf,
    pub after: After,
}

impl Bounder<'_> {
    pub fn rows(&self, rows: &[Row]) -> Result<Envelope, Failure> {
        let first = self.leaf.at.row.min(rows.len());
        match rows.get(first) {
            Some(row) if !self.leaf.at.within.is_empty() => self.part_of(row, true),
            _ => self.fit(|room| {
                let mut used = 1;
                let fitting = rows[first..].iter().take_while(|row| {
                    used += size(row) + 1;
                    used <= room
                });
                let end = first + fitting.count();
                match rows.get(first) {
                    Some(row) if end == first => self.shortened(row, rows.len(), room),
                    _ => Some(self.up_to(end, rows.len(), json!(rows[first..end]))),
                }
            }),
        }
    }

    pub fn record(&self, record: &Row) -> Result<Envelope, Failure> {
        self.part_of(record, false)
    }

    /// A result whose data ends before the row `end`, of the page's `total`.
    fn up_to(&self, end: usize, total: usize, data: Value) -> Envelope {
        let envelope = Envelope::new(data);
        match &self.after {
            _ if end < total => {
                let note = format!("This page has {} more rows.", total - end);
                self.continuing(envelope.noting(&note), &self.place(end, Vec::new()))
            }
            After::End(note) => Envelope {
                notes: Vec::from_iter(note.clone()),
                ..envelope
            },
            After::Page(cursor) => self.continuing(envelope, cursor),
            After::ForeignLink => Envelope {
                notes: vec![foreign_link()],
                ..envelope.noting(FOREIGN_LINK)
            },
        }
    }

    fn part_of(&self, record: &Row, is_row: bool) -> Result<Envelope, Failure> {
        let record = Value::Object(record.clone());
        self.fit(|room| {
            let part = take(&record, &self.leaf.at.within, room)?;
            let data = if is_row {
                json!([part.value])
            } else {
                part.value
            };
            Some(match part.rest {
                Some(rest) => {
                    let envelope = Envelope::new(data).noting("This is part of a long record.");
                    self.continuing(envelope, &self.place(self.leaf.at.row, rest))
                }
                None if is_row => Envelope::new(data),
                None => self.up_to(0, 0, data),
            })
        })
    }

    /// A row too long for a result of its own, with its longest values cut to one length.
    fn shortened(&self, row: &Row, total: usize, room: usize) -> Option<Envelope> {
        let mut longest = room / 2;
        let (short, cut) = loop {
            let (short, cut) = shorten(row, longest);
            if size(&short) < room || longest < SHORTEST_CUT {
                break (take(&short, &[], room.checked_sub(2)?)?.value, cut);
            }
            longest /= 2;
        };
        let what = match cut.is_empty() {
            true => "some fields are left out".to_owned(),
            false => format!("{} shortened", list(cut, 200)),
        };
        let how = match self.encode(&self.place(self.leaf.at.row, vec![0])) {
            Some(cursor) => format!("To read it whole, pass this as `cursor`: {cursor}"),
            None => "Ask for fewer `fields`.".to_owned(),
        };
        let envelope = self.up_to(self.leaf.at.row + 1, total, json!([short]));
        Some(envelope.noting(&format!("This row is too long ({what}). {how}")))
    }

    fn continuing(&self, mut envelope: Envelope, cursor: &Cursor) -> Envelope {
        envelope.next_cursor = self.encode(cursor);
        match (&envelope.next_cursor, &envelope.truncated) {
            (Some(_), None) => envelope,
            (Some(_), Some(_)) => envelope.noting("Pass next_cursor as `cursor` for the rest."),
            (None, _) => {
                envelope.noting("There is more, but the arguments are too long to continue from.")
            }
        }
    }

    /// Cursors and notes depend on where the data ends, so the data's room shrinks until all fits.
    fn fit(&self, build: impl Fn(usize) -> Option<Envelope>) -> Result<Envelope, Failure> {
        let mut room = MAX_RESULT;
        while let Some(mut envelope) = build(room) {
            envelope.quota_remaining = self.leaf.page.quota;
            envelope.total = self.leaf.total();
            envelope.notes.splice(..0, self.leaf.notes.clone());
            let Some(excess) = size(&envelope).checked_sub(MAX_RESULT) else {
                return Ok(envelope);
            };
            match room.min(size(&envelope.data)).checked_sub(excess + 1) {
                Some(less) => room = less,
                None => break,
            }
        }
        Err(Failure::new(
            Code::TooLarge,
            "No part of this answer fits in a result.",
            "Ask for other `fields`, or start again without `cursor`.",
        ))
    }

    fn place(&self, row: usize, within: Vec<usize>) -> Cursor {
        self.leaf.at.at(self.leaf.page.data.rows(), row, within)
    }

    fn encode(&self, cursor: &Cursor) -> Option<String> {
        Some(cursor.encode(self.tool)).filter(|text| text.len() <= MAX_CURSOR)
    }
}

impl Envelope {
    pub fn new(data: Value) -> Self {
        Self {
            status: Status::Ok,
            data,
            read: None,
            total: None,
            notes: Vec::new(),
            next_cursor: None,
            truncated: None,
            quota_remaining: None,
        }
    }

    fn noting(mut self, note: &str) -> Self {
        self.truncated = Some(match self.truncated {
            Some(earlier) => format!("{earlier} {note}"),
            None => note.to_owned(),
        });
        self
    }
}

pub fn foreign_link() -> Note {
    Note::new(NoteCode::Partial, FOREIGN_LINK)
}

/// The row with no value over `longest` bytes, and the names of those that were.
fn shorten(row: &Row, longest: usize) -> (Value, Vec<&str>) {
    let mut cut = Vec::new();
    let mut short = Row::new();
    for (name, value) in row {
        let part = take(value, &[], longest);
        if part.as_ref().is_none_or(|part| part.rest.is_some()) {
            cut.push(name.as_str());
        }
        short.extend(part.map(|part| match part.value {
            Value::String(text) if part.rest.is_some() => (name.clone(), (text + "…").into()),
            value => (name.clone(), value),
        }));
    }
    (Value::Object(short), cut)
}

pub const MAX_RESULT: usize = 12_000;

const FOREIGN_LINK: &str =
    "The site has more pages, at a link outside this tool. Narrow the arguments.";
const SHORTEST_CUT: usize = 100;
