//! A table's cells in the places where they are drawn.

use scraper::ElementRef;

use super::dom;
use crate::outcome::failure::{Code, Failure};

/// A row of a table. A cell that spans columns or rows is in each of its places.
pub struct Line<'a> {
    pub row: ElementRef<'a>,
    pub cells: Vec<ElementRef<'a>>,
}

impl Line<'_> {
    /// Whether it is one cell, as a subheading is, or a word that there are no rows.
    pub fn is_wide(&self) -> bool {
        self.cells.iter().all(|cell| *cell == self.cells[0])
    }

    /// Whether it is in the table's `thead`, `tbody` or `tfoot`.
    pub fn is_in(&self, part: &str) -> bool {
        dom::ancestors(self.row)
            .next()
            .is_some_and(|own| dom::tag(own) == part)
    }
}

/// A table's own rows.
pub fn lines(table: ElementRef<'_>) -> Result<Vec<Line<'_>>, Failure> {
    let (mut lines, mut copied) = (Vec::new(), 0);
    for part in table.child_elements() {
        // For each column, the cell above, its size, and the number of rows that it still covers.
        let mut above: Vec<(ElementRef<'_>, usize, usize)> = Vec::new();
        let rows = part.child_elements();
        for row in rows.filter(|row| dom::tag(*row) == "tr" && !dom::unseen(*row)) {
            let own = row
                .child_elements()
                .filter(|cell| matches!(dom::tag(*cell), "td" | "th"));
            let mut own = own.flat_map(spread).peekable();
            let (has_cells, mut cells) = (own.peek().is_some(), Vec::new());
            for column in 0..MAX_COLUMNS {
                match above.get_mut(column).filter(|(.., rows)| *rows > 0) {
                    Some((cell, size, rows)) => {
                        *rows -= 1;
                        copied += *size;
                        cells.extend((cells.len() == column).then_some(*cell));
                    }
                    None => match own.next() {
                        Some(place) => {
                            cells.push(place.0);
                            match above.get_mut(column) {
                                Some(old) => *old = place,
                                None => above.push(place),
                            }
                        }
                        None if column >= above.len() => break,
                        None => {}
                    },
                }
            }
            if copied > MAX_COPIED {
                let message = "A table's cells span too many rows to be repeated in each.";
                return Err(Failure::new(
                    Code::TooLarge,
                    message,
                    "Open it in a browser instead.",
                ));
            }
            lines.extend(has_cells.then_some(Line { row, cells }));
        }
    }
    Ok(lines)
}

/// A cell for each of its columns, with its size and the number of later rows that it covers.
fn spread(cell: ElementRef<'_>) -> impl Iterator<Item = (ElementRef<'_>, usize, usize)> {
    let span = |wanted| {
        let (_, value) = cell.value().attrs().find(|(name, _)| *name == wanted)?;
        value.trim().parse::<usize>().ok()
    };
    // A span of 0 rows reaches the end of its part of the table.
    let rows = span("rowspan").unwrap_or(1).wrapping_sub(1);
    let size = match rows {
        0 => 0,
        _ => cell.descendants().count() + cell.text().map(str::len).sum::<usize>(),
    };
    std::iter::repeat_n((cell, size, rows), span("colspan").unwrap_or(1).max(1))
}

const MAX_COLUMNS: usize = 200;
const MAX_COPIED: usize = 4 << 20;
