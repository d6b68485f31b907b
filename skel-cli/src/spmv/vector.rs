//! The vector file: a text table of one column, or of real and imaginary parts.

use std::path::Path;

use anyhow::{Result, ensure};
use ndarray::{Array2, Axis};
use skel::Complex;

use super::value::Value;
use crate::report;
use crate::table::{self, Purpose, Table};

/// The parts of each value, in one column or two.
pub fn read(path: &Path) -> Result<Array2<f64>> {
    let bytes = table::read(path)?;
    if bytes.trim_ascii().is_empty() {
        return Ok(Array2::zeros([0, 1]));
    }
    let Table { mut values, heading, mut doubts, .. } = table::parse(&bytes, Purpose::Vector)?;
    let (len, width) = values.dim();
    ensure!(
        width <= 2,
        "it has {width} numbers on a line; write one value a line, a complex one as 'real imaginary'"
    );
    let counts_from = |first| values.column(0).iter().zip(first..).all(|(&a, b)| a == f64::from(b));
    if width == 2 && len > 1 && (counts_from(0_u32) || counts_from(1)) {
        doubts.push(
            "the first column is read as real parts; if it numbers the rows, remove it".into(),
        );
    }
    let opens = |name: &str, start| name.to_lowercase().starts_with(start);
    if matches!(&heading[..], [left, right] if opens(left, "im") && opens(right, "re")) {
        values.invert_axis(Axis(1));
    }
    report::doubts(path, &doubts);
    Ok(values)
}

pub fn values<T: Value>(parts: &Array2<f64>) -> Vec<T> {
    let rows = parts.outer_iter();
    rows.map(|row| T::narrow(Complex::new(row[0], row.get(1).copied().unwrap_or(0.0)))).collect()
}
