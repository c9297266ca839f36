//! Rows of text in aligned columns.

use unicode_width::UnicodeWidthStr;

use super::output;

pub fn print<const N: usize>(headings: [&str; N], rows: impl IntoIterator<Item = [String; N]>) {
    let rows = rows
        .into_iter()
        .map(|row| row.map(|cell| output::visible(&cell)));
    let rows: Vec<_> = [headings.map(str::to_owned)]
        .into_iter()
        .chain(rows)
        .collect();
    let widest = |column: usize| rows.iter().map(|row| row[column].width()).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0));
    for row in &rows {
        let pad =
            |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width - cell.width());
        let cells: Vec<String> = row.iter().zip(widths).map(pad).collect();
        output::line(cells.join("  ").trim_end());
    }
}
