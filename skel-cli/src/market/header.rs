//! The banner and the size line.

use std::num::IntErrorKind;

use anyhow::{Context, Result, bail, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValue;

use super::next_data;
use crate::lines::Lines;

/// Rows, columns and entries are counted in 32 bits.
const MOST: u64 = u32::MAX as u64;

/// A row costs memory even if the file spends no byte on it.
const MOST_EMPTY_ROWS: u64 = 1 << 26;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Layout {
    Coordinate,
    Array,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Field {
    #[value(alias = "double")]
    Real,
    #[value(alias = "unsigned-integer")]
    Integer,
    Complex,
    Pattern,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Symmetry {
    General,
    Symmetric,
    #[value(name = "skew-symmetric")]
    Skew,
    Hermitian,
}

/// What a file says of itself, within the limits above.
#[derive(Clone, Copy)]
pub struct Header {
    /// Whether it is one column, and leaves out the columns' count and numbers.
    pub is_vector: bool,
    pub layout: Layout,
    pub field: Field,
    pub symmetry: Symmetry,
    pub rows: u32,
    pub columns: u32,
    /// The entries in the file, without their mirror images.
    pub stored: u32,
    pub size_line: usize,
}

impl Header {
    pub(super) fn read(lines: &mut Lines) -> Result<Self> {
        let line = lines.number;
        let text = lines.line().context("line 1: the file is empty")?;
        let (is_vector, layout, field, symmetry) =
            banner(text).with_context(|| format!("line {line}"))?;
        let Some((size_line, text)) = next_data(lines)? else {
            bail!("line {}: the file ends before the size line", lines.number);
        };
        let [rows, columns, stored] =
            size(text, is_vector, layout, symmetry).with_context(|| format!("line {size_line}"))?;
        Ok(Self { is_vector, layout, field, symmetry, rows, columns, stored, size_line })
    }

    /// Checks that the file is worth the memory of an item for each row and column.
    pub fn check_dense(&self) -> Result<()> {
        check_empty_rows(self.rows.max(self.columns).into(), self.stored.into())
    }

    /// What the words of an entry's line mean: those for its place, and those for its value.
    pub(super) fn entry_words(&self) -> [&'static [&'static str]; 2] {
        let place: &[&str] = match self.layout {
            Layout::Array => &[],
            Layout::Coordinate if self.is_vector => &["ROW"],
            Layout::Coordinate => &["ROW", "COLUMN"],
        };
        match self.field {
            Field::Pattern => [place, &[]],
            Field::Real | Field::Integer => [place, &["VALUE"]],
            Field::Complex => [place, &["REAL", "IMAGINARY"]],
        }
    }

    /// The `[row, column]` of each value of an array: down the stored part of each column.
    pub(super) fn array_places(self) -> impl Iterator<Item = [u32; 2]> {
        (0..self.columns).flat_map(move |column| {
            let top = match self.symmetry {
                Symmetry::General => 0,
                Symmetry::Symmetric | Symmetry::Hermitian => column,
                Symmetry::Skew => column + 1,
            };
            (top..self.rows).map(move |row| [row, column])
        })
    }
}

pub fn is_banner(line: &str) -> bool {
    let start =
        line.trim_start().strip_prefix('%').map(|rest| rest.trim_start_matches('%').trim_start());
    start.and_then(|it| it.get(..12)).is_some_and(|it| it.eq_ignore_ascii_case("MatrixMarket"))
}

fn banner(text: &str) -> Result<(bool, Layout, Field, Symmetry)> {
    let lower = text.to_lowercase();
    let words: Vec<_> = lower.trim_start().trim_start_matches('%').split_whitespace().collect();
    let ["matrixmarket", object @ ("matrix" | "vector"), layout, field, symmetry] = words[..]
    else {
        bail!(
            "expected the banner '%%MatrixMarket matrix FORMAT FIELD SYMMETRY', \
             but found '{text:.60}'"
        );
    };
    let (layout, field) = (keyword(layout, "format")?, keyword(field, "field")?);
    ensure!((layout, field) != (Layout::Array, Field::Pattern), "an array cannot be a pattern");
    Ok((object == "vector", layout, field, keyword(symmetry, "symmetry")?))
}

fn keyword<T: ValueEnum>(word: &str, role: &str) -> Result<T> {
    T::from_str(word, false).ok().with_context(|| {
        let known: Vec<_> = T::value_variants().iter().filter_map(T::to_possible_value).collect();
        let names: Vec<_> = known.iter().flat_map(PossibleValue::get_name_and_aliases).collect();
        format!("the {role} '{word:.40}' is none of {}", names.join(", "))
    })
}

/// `[rows, columns, stored entries]`
fn size(text: &str, is_vector: bool, layout: Layout, symmetry: Symmetry) -> Result<[u32; 3]> {
    let mut words: Vec<_> = text.split_whitespace().collect();
    if is_vector {
        words.insert(words.len().min(1), "1");
    }
    let (rows, columns, listed) = match (layout, &words[..]) {
        (Layout::Coordinate, &[rows, columns, entries]) => (rows, columns, Some(entries)),
        (Layout::Array, &[rows, columns]) => (rows, columns, None),
        (Layout::Coordinate, _) => bail!("expected 'ROWS COLUMNS ENTRIES', but found '{text:.60}'"),
        (Layout::Array, _) => bail!("expected 'ROWS COLUMNS', but found '{text:.60}'"),
    };
    let (rows, columns) = (count(rows, "rows")?, count(columns, "columns")?);
    let mirrored = symmetry != Symmetry::General;
    ensure!(
        !mirrored || rows == columns,
        "a matrix with a symmetry must be square, not {rows} x {columns}"
    );
    let stored = match (listed, symmetry) {
        (Some(entries), _) => count(entries, "entries")?,
        (None, Symmetry::General) => rows * columns,
        (None, Symmetry::Symmetric | Symmetry::Hermitian) => rows * (rows + 1) / 2,
        (None, Symmetry::Skew) => rows * rows.saturating_sub(1) / 2,
    };
    let (entries, most) =
        if mirrored { (stored.saturating_mul(2), MOST / 2) } else { (stored, MOST) };
    ensure!(stored <= most, "{stored} entries are too many; the limit is {most}");
    check_empty_rows(rows, entries)?;
    Ok([rows, columns, stored].map(|count| count as u32))
}

fn check_empty_rows(rows: u64, entries: u64) -> Result<()> {
    ensure!(
        rows <= entries + MOST_EMPTY_ROWS,
        "{rows} rows are too many for {entries} entries; \
         rows may outnumber entries by {MOST_EMPTY_ROWS}"
    );
    Ok(())
}

fn count(word: &str, what: &str) -> Result<u64> {
    match word.parse::<u32>() {
        Ok(count) => Ok(count.into()),
        Err(error) if *error.kind() == IntErrorKind::PosOverflow => {
            bail!("{word:.40} {what} are too many; the limit is {MOST}")
        }
        Err(_) => bail!("'{word:.40}' is not a count of {what}"),
    }
}
