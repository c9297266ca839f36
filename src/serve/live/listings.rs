//! Long results, kept so that a cursor can continue them.

use std::collections::VecDeque;

use super::catalog::invalid;
use crate::outcome::failure::Failure;
use crate::secrets::redact;

#[derive(Default)]
pub struct Listings {
    kept: VecDeque<(usize, Vec<String>)>,
    count: usize,
}

impl Listings {
    /// As many lines as fit in `room` bytes, and then how to get the rest.
    pub fn first(&mut self, lines: Vec<String>, room: usize) -> String {
        self.count += 1;
        let lines: Vec<String> = lines.iter().map(|line| redact(line).to_string()).collect();
        let (text, is_all) = part(self.count, &lines, 0, room);
        if !is_all {
            self.kept.push_front((self.count, lines));
            self.kept.truncate(KEPT);
        }
        text
    }

    pub fn resume(&self, cursor: &str, room: usize) -> Result<String, Failure> {
        let resumed = || {
            let (id, start) = cursor.split_once(':')?;
            let (id, start): (usize, usize) = (id.parse().ok()?, start.parse().ok()?);
            let (_, lines) = self.kept.iter().find(|(known, _)| *known == id)?;
            (start < lines.len()).then(|| part(id, lines, start, room).0)
        };
        resumed().ok_or_else(|| {
            invalid(
                "This cursor is not from a recent result.",
                "Take a new snapshot without it.",
            )
        })
    }
}

fn part(id: usize, lines: &[String], start: usize, room: usize) -> (String, bool) {
    let mut text = String::new();
    for (at, line) in lines.iter().enumerate().skip(start) {
        if text.len() + line.len() + FOOTER > room && at > start {
            let left = lines.len() - at;
            text += &format!(
                "({left} more lines: browser_snapshot with cursor \"{id}:{at}\", or with a target)"
            );
            return (text, false);
        }
        text += &line[..line.floor_char_boundary(LONGEST_LINE)];
        text.push('\n');
    }
    text.pop();
    (text, true)
}

const KEPT: usize = 4;
const FOOTER: usize = 100;
const LONGEST_LINE: usize = 6_000;
