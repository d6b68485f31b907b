//! The table of templates: which of its columns is which.

use std::path::Path;

use anyhow::{Result, bail, ensure};
use skel_fstat::{Sky, Template};

use crate::report;
use crate::table::{self, Purpose, Table};

/// A template's values, in the order of a table without a heading.
pub const NAMES: [&str; 9] =
    ["alpha", "delta", "freq", "f1dot", "f2dot", "f3dot", "f4dot", "f5dot", "f6dot"];

pub struct Row {
    pub line: usize,
    /// Those of [`NAMES`] that it has.
    pub values: [Option<f64>; NAMES.len()],
}

impl Row {
    /// What it lacks is zero.
    pub fn template(&self, ref_time: f64) -> Result<Template> {
        let [alpha, delta, spin @ ..] = self.values.map(Option::unwrap_or_default);
        // The library takes any angle, but a user's beyond a turn or so is in degrees or hours.
        ensure!(alpha.abs() < 7.0, "alpha is {alpha}, but in radians it lies between 0 and 2π");
        Ok(Template::new(Sky { alpha, delta }, ref_time, &spin)?)
    }
}

pub fn read(path: &Path) -> Result<Vec<Row>> {
    let bytes = table::read(path)?;
    let Table { values, lines, mut doubts, .. } = table::parse(&bytes, Purpose::Finite)?;
    let width = values.ncols();

    // The heading may be a comment, as NumPy and LALSuite write it, or lie above a row of units.
    let text = table::decode(&bytes)?;
    let above = text.lines().zip(1..lines[0]).map(|(text, line)| (labels(text), line));
    let columns = match above.filter(|(labels, _)| is_heading(labels)).last() {
        Some((labels, line)) => {
            doubts.retain(|doubt| !doubt.starts_with(&format!("line {line}:")));
            // pandas and R number the rows, under no label.
            let counts = values.column(0).iter().all(|value| value.fract() == 0.0);
            let unlabelled = usize::from(counts && labels.len() + 1 == width);
            let len = labels.len();
            ensure!(
                len + unlabelled == width,
                "line {line} names {len} columns, but there are {width}"
            );
            let named = columns(&labels).map_err(|why| why.context(format!("line {line}")))?;
            named.map(|column| Some(column? + unlabelled))
        }
        None => {
            ensure!(width <= NAMES.len(), "it has {width} columns, and no heading to name them");
            std::array::from_fn(|column| (column < width).then_some(column))
        }
    };
    report::doubts(path, &doubts);
    let rows = values.outer_iter().zip(lines);
    Ok(rows.map(|(row, line)| Row { line, values: columns.map(|at| Some(row[at?])) }).collect())
}

/// What stands above a column, as in `Alpha (rad)`.
struct Label {
    name: String,
    unit: String,
}

enum Meaning {
    /// An index into [`NAMES`].
    Value(usize),
    /// A row's number, or a result in a top list.
    Ignored,
}

impl Label {
    fn meaning(&self) -> Option<Meaning> {
        let name = self.name.to_lowercase().replace(['_', '-', ' '], "");
        let name = match &*name {
            "ra" | "rightascension" | "α" => "alpha",
            "dec" | "declination" | "δ" => "delta",
            "f" | "f0" | "frequency" => "freq",
            "f1" | "fdot" => "f1dot",
            "f2" | "fddot" => "f2dot",
            "id" | "index" | "template" => return Some(Meaning::Ignored),
            name if name.starts_with("twof") || name.starts_with("2f") => {
                return Some(Meaning::Ignored);
            }
            name => name,
        };
        NAMES.iter().position(|known| *known == name).map(Meaning::Value)
    }
}

fn labels(line: &str) -> Vec<Label> {
    const MARKS: [char; 3] = [',', ';', '\t'];
    let line = line.trim_start_matches(['#', '%', '/', ' ']);
    let marks = if line.contains(MARKS) { &MARKS[..] } else { &[' ', '\u{A0}'] };
    let trim =
        |text: &str| text.trim_matches(|c: char| c.is_whitespace() || "\"')]".contains(c)).into();
    let mut labels: Vec<Label> = Vec::new();
    for cell in line.split(marks) {
        let (name, unit) = cell.split_once(['(', '[']).unwrap_or((cell, ""));
        let label = Label { name: trim(name), unit: trim(unit) };
        match labels.last_mut() {
            _ if !label.name.is_empty() => labels.push(label),
            Some(last) => last.unit += &label.unit,
            None => {}
        }
    }
    labels
}

/// A title may mention a column, but a heading is mostly their names.
fn is_heading(labels: &[Label]) -> bool {
    let known = labels.iter().filter_map(Label::meaning).count();
    known > 0 && (known == labels.len() || known > 1 && 2 * known >= labels.len())
}

/// Where each of [`NAMES`] is among `labels`. A slip in a name must not turn a spindown into zero.
fn columns(labels: &[Label]) -> Result<[Option<usize>; NAMES.len()]> {
    let mut columns = [None; NAMES.len()];
    for (column, label @ Label { name, unit }) in labels.iter().enumerate() {
        match label.meaning() {
            None => bail!("the column '{name:.40}' is none of {}", NAMES.join(", ")),
            Some(Meaning::Ignored) => {}
            Some(Meaning::Value(value)) => {
                let (what, due) = (NAMES[value], if value < 2 { "rad" } else { "Hz" });
                let fits = unit.is_empty() || unit.to_lowercase().starts_with(&due.to_lowercase());
                ensure!(fits, "{what} is in '{unit:.40}'; convert it to radians, Hz and seconds");
                ensure!(columns[value].replace(column).is_none(), "two columns are {what}");
            }
        }
    }
    Ok(columns)
}
