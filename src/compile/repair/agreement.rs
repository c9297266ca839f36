//! Whether a new request answers an old tool's calls with the same records.

use super::rows::{self, Pair};
use crate::extract::Row;
use crate::spec::{Shape, Tool};
use crate::store::Sample;

/// One of the old tool's calls, made again with the new request.
pub struct Echo<'a> {
    pub sample: &'a Sample,
    /// Of the first few pages. Empty if the call failed.
    pub rows: Vec<Row>,
}

impl Echo<'_> {
    /// A record is the one that was asked for, and rows are known by their values.
    pub fn pairs(&self, shape: Shape) -> Vec<Pair<'_>> {
        match shape {
            Shape::Record => self.sample.rows.iter().zip(&self.rows).collect(),
            Shape::Rows => rows::pairs(&self.sample.rows, &self.rows),
        }
    }

    /// The share, in percent, of the earlier rows that are there and in their earlier order.
    pub fn likeness(&self) -> usize {
        let pairs = self.pairs(Shape::Rows);
        let place = |(_, now): &Pair<'_>| self.rows.iter().position(|row| row == *now);
        let places: Vec<_> = pairs.iter().map(place).collect();
        let turns = places.windows(2).filter(|two| two[0] > two[1]).count();
        let rows = self.sample.rows.len().max(1);
        usize::from(self.is_of_a_size()) * (pairs.len() - turns) * 100 / rows
    }

    /// Neither a small part of the old answer nor a much wider one.
    fn is_of_a_size(&self) -> bool {
        let (was, now) = (self.sample.rows.len(), self.rows.len());
        now * 2 >= was && (self.sample.is_partial || now <= was * 2 + 2)
    }

    fn agrees(&self, shape: Shape, percent: usize) -> bool {
        self.is_of_a_size() && self.pairs(shape).len() * 100 >= self.sample.rows.len() * percent
    }
}

/// Fails with the reason if the answers are another tool's. Content changes, so a request that the
/// tool's own steps made (`is_heir`) need not have the old rows, where any other must.
pub fn judge(
    old: &Tool,
    echoes: &[Echo<'_>],
    doubtful: &[String],
    is_heir: bool,
) -> Result<(), String> {
    let shape = old.result.shape;
    let is_same = match (is_heir, shape) {
        (true, Shape::Record) => true,
        (true, Shape::Rows) => {
            let plainest = echoes.first().filter(|e| e.sample.arguments.is_empty());
            plainest.is_none_or(|echo| echo.rows.len() * 2 >= echo.sample.rows.len())
        }
        (false, _) => {
            let agreeing = echoes.iter().filter(|echo| echo.agrees(shape, 80)).count();
            agreeing > 0 && agreeing * 4 >= echoes.len() * 3
        }
    };
    if !is_same {
        return Err("no request of the site returns the same records".to_owned());
    }
    for name in doubtful {
        let mut calls = echoes
            .iter()
            .filter(|e| e.sample.arguments.contains_key(name));
        if !calls.any(|echo| echo.agrees(shape, 50)) {
            return Err(format!(
                "nothing shows that `{name}` still selects what it did"
            ));
        }
    }
    Ok(())
}
