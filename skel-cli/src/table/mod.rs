//! Reads a text table of numbers, as editors and spreadsheets save one.
//!
//! What has one reading is read, what has a likely one is read with a doubt, and the rest is an
//! error that names the line.

mod dialect;
mod file;
#[cfg(test)]
mod tests;
mod text;

use anyhow::{Context, Result, ensure};
use ndarray::Array2;

use self::dialect::{Separator, number};
pub use self::file::{read, read_stream};
use self::text::Line;
pub use self::text::decode;

/// What a table is for, which decides what is likely.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// Every number is finite.
    Finite,
    /// Infinity and NaN pass with a doubt, and `1,5` is as likely one number as two.
    Vector,
}

/// A rectangle of numbers, at least one.
pub struct Table {
    pub values: Array2<f64>,
    /// The line that each row is on.
    pub lines: Vec<usize>,
    /// The cells of the last title above the numbers.
    pub heading: Vec<String>,
    /// Guesses that the user should hear of, each starting with its line.
    pub doubts: Vec<String>,
}

pub fn parse(bytes: &[u8], purpose: Purpose) -> Result<Table> {
    let text = decode(bytes)?;
    let lines = text::lines(&text);
    let mut doubts = Vec::new();
    let separator = Separator::detect(&lines, purpose, &mut doubts)?;

    let rows: Vec<Row> =
        lines.iter().map(|&line| Row { line, cells: separator.split(line.text) }).collect();
    let width = rows.last().map_or(0, Row::filled);
    let (titles, rows) = rows.split_at(rows.iter().take_while(|row| row.is_title(width)).count());
    doubts.extend(titles.iter().map(|Row { line, .. }| format!("{line}: skipped as a title")));
    let first = rows.first().context("it holds no row of numbers")?;

    // A sheet may leave whole columns empty to the left.
    let indent = rows.iter().map(Row::indent).min().unwrap_or(0);
    let mut values = Vec::new();
    let mut first_not_finite = None;
    for Row { line, cells } in rows {
        for (column, cell) in cells.iter().enumerate().skip(indent) {
            let place = || format!("{line}, column {}", column + 1);
            let value = number(cell).with_context(place)?;
            if !value.is_finite() && first_not_finite.is_none() {
                let doubt = format!("{}: '{cell}' is not a finite number", place());
                ensure!(purpose == Purpose::Vector, doubt);
                first_not_finite = Some(doubt);
            }
            values.push(value);
        }
        let (found, expected) = (cells.len() - indent, first.cells.len() - indent);
        ensure!(found == expected, "{line} has {found} values, but {} has {expected}", first.line);
    }
    let values = Array2::from_shape_vec([rows.len(), first.cells.len() - indent], values)?;

    doubts.extend(first_not_finite);
    doubts.extend(shape_doubt(rows, separator));
    let heading = titles.last().map_or(&[][..], |title| &title.cells[title.indent()..]);
    let heading = heading.iter().copied().map(String::from).collect();
    Ok(Table { values, lines: rows.iter().map(|row| row.line.number).collect(), heading, doubts })
}

/// Signs that `rows`, which are a rectangle, have a row too many or have lost values.
fn shape_doubt(rows: &[Row], separator: Separator) -> Option<String> {
    let first @ Row { line, .. } = rows.first()?;
    // pandas writes this row above a frame whose columns have no names.
    let counts = first.cells.iter().enumerate().all(|(column, cell)| *cell == column.to_string());
    let ends_open = |row: &Row| match separator {
        Separator::Mark(mark) => row.line.text.trim_end_matches(' ').ends_with(mark),
        Separator::WhiteSpace => false,
    };
    if rows.iter().all(ends_open) {
        Some(format!("{line}: the last column is empty, and is left out"))
    } else if first.filled() == 1 {
        let gap = rows.windows(2).find(|pair| pair[0].line.number + 1 < pair[1].line.number)?;
        Some(format!("line {}: no value, so it is left out", gap[0].line.number + 1))
    } else {
        (counts && rows.len() > 1)
            .then(|| format!("{line}: read as values; if it numbers the columns, put # before it"))
    }
}

struct Row<'a> {
    line: Line<'a>,
    /// The last one is not empty.
    cells: Vec<&'a str>,
}

impl Row<'_> {
    fn indent(&self) -> usize {
        self.cells.iter().take_while(|cell| cell.is_empty()).count()
    }

    fn filled(&self) -> usize {
        self.cells.len() - self.indent()
    }

    /// Whether this is words, and cannot be a row of `width` values with a slip or a label in it.
    fn is_title(&self, width: usize) -> bool {
        let is_number = |cell: &&&str| number(cell).is_ok_and(f64::is_finite);
        let numbers = self.cells.iter().filter(is_number).count();
        let opens_with_number = self.cells.get(self.indent()).filter(is_number).is_some();
        let unlike_a_row = numbers < width && self.filled() != width && !opens_with_number;
        self.line.has_word() && (numbers == 0 || unlike_a_row)
    }
}
