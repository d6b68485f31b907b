//! The tables of results.

use std::fmt::Display;
use std::io::{self, Write};

use anyhow::Result;

use super::label::NAMES;
use super::outcome::{Found, Outcome};
use super::{Problem, bank};

/// Both tables start with the frequency, the network's 2F and that of each of `detectors`.
pub fn write(
    out: &mut dyn Write,
    problem: &Problem,
    detectors: &[String],
    outcome: &Outcome,
) -> Result<()> {
    let Problem { bank, grid, .. } = problem;
    // To a millionth of a bin.
    let decimals = (6.0 - grid.step.log10().floor()).max(9.0) as usize;
    write!(out, "freq,twoF")?;
    append(out, detectors.iter().map(|name| format!("twoF_{name}")))?;
    match outcome {
        Outcome::Spectrum(spectrum) => {
            for bin in 0..outcome.rows() {
                write!(out, "\n{:.decimals$}", spectrum.frequency(bin))?;
                append(out, spectrum.two_f.iter().map(|column| column[bin]))?;
            }
        }
        Outcome::Top(top) => {
            let listed = bank.listed();
            append(out, listed.iter().map(|&value| NAMES[value]))?;
            for Found { candidate, two_f } in top {
                let template = bank.get(candidate.template);
                let frequency = template.spin[0] + candidate.bin as f64 * grid.step;
                let values = bank::values(&template);
                write!(out, "\n{frequency:.decimals$}")?;
                append(out, two_f)?;
                append(out, listed.iter().map(|&value| bank::spell(value, &values)))?;
            }
        }
    }
    Ok(writeln!(out)?)
}

/// Adds `cells` to a row that has been started.
fn append(out: &mut dyn Write, cells: impl IntoIterator<Item: Display>) -> io::Result<()> {
    cells.into_iter().try_for_each(|cell| write!(out, ",{cell}"))
}
