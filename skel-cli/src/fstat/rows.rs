//! The tables of results.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;

use super::label::NAMES;
use super::outcome::{Found, Spectrum};
use super::{Problem, bank};
use crate::output::Output;

/// Both tables start with the same columns.
pub struct Layout<'a> {
    problem: &'a Problem,
    heading: String,
    /// Of a frequency.
    decimals: usize,
}

impl<'a> Layout<'a> {
    pub fn new(problem: &'a Problem, detectors: &[String]) -> Self {
        let own: String = detectors.iter().map(|name| format!(",twoF_{name}")).collect();
        // To a millionth of a bin.
        let decimals = (6.0 - problem.grid.step.log10().floor()).max(9.0) as usize;
        Self { problem, heading: format!("freq,twoF{own}"), decimals }
    }

    pub fn write_spectrum(&self, path: &Path, spectrum: &Spectrum) -> Result<()> {
        Output::check(path)?.write(|out| {
            writeln!(out, "{}", self.heading)?;
            for bin in 0..spectrum.two_f[0].len() {
                let two_f = spectrum.two_f.iter().map(|column| &column[bin]);
                self.start_row(out, spectrum.frequency(bin), two_f)?;
                writeln!(out)?;
            }
            Ok(())
        })
    }

    pub fn write_top(&self, path: &Path, top: &[Found]) -> Result<()> {
        let Problem { bank, grid, .. } = self.problem;
        let listed = bank.listed();
        Output::check(path)?.write(|out| {
            let names: Vec<_> = listed.iter().map(|&value| NAMES[value]).collect();
            writeln!(out, "{},{}", self.heading, names.join(","))?;
            for Found { candidate, two_f } in top {
                let template = bank.get(candidate.template);
                self.start_row(out, template.spin[0] + candidate.bin as f64 * grid.step, two_f)?;
                let values = bank::values(&template);
                listed
                    .iter()
                    .try_for_each(|&value| write!(out, ",{}", bank::spell(value, &values)))?;
                writeln!(out)?;
            }
            Ok(())
        })
    }

    fn start_row<'b>(
        &self,
        out: &mut dyn Write,
        frequency: f64,
        two_f: impl IntoIterator<Item = &'b f32>,
    ) -> io::Result<()> {
        write!(out, "{frequency:.*}", self.decimals)?;
        two_f.into_iter().try_for_each(|value| write!(out, ",{value}"))
    }
}
