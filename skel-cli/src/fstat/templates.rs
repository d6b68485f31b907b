//! The options that say what to search for.

use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use skel_fstat::Grid;

use super::bank::{self, Bank, Row};
use super::columns::{self, Cells};
use super::label::{NAMES, ORBIT, SKY, SPIN};
use super::sky::{AllSky, Angle};
use super::steps::{Spindown, Steps, default_step};
use super::values;
use crate::table;

// Clap's own test for a negative number fails on `-2e-9:0:1e-10`, hence `allow_hyphen_values`.
#[derive(clap::Args)]
pub struct Templates {
    /// Right ascension, J2000, in radians or as hh:mm:ss, or FROM:TO:STEP to search
    #[arg(long, value_name = "RAD", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Angle::RightAscension.steps(text))]
    #[arg(required_unless_present_any = ["templates", "all_sky", "demo"])]
    alpha: Option<Steps>,

    /// Declination, J2000, in radians or as ±dd:mm:ss, or FROM:TO:STEP to search
    #[arg(long, value_name = "RAD", allow_hyphen_values = true)]
    #[arg(value_parser = |text: &str| Angle::Declination.steps(text))]
    #[arg(required_unless_present_any = ["templates", "all_sky", "demo"])]
    delta: Option<Steps>,

    /// Search the whole sky, in an even grid with this step
    #[arg(long, value_name = "RAD", value_parser = values::positive, allow_hyphen_values = true)]
    #[arg(conflicts_with_all = ["alpha", "delta"])]
    all_sky: Option<f64>,

    /// Frequency of the first bin, at the reference time
    #[arg(long, value_name = "HZ", value_parser = values::positive, allow_hyphen_values = true)]
    #[arg(required_unless_present_any = ["templates", "demo"])]
    freq: Option<f64>,

    /// Step from one bin to the next [default: 1 / (2 span)]
    #[arg(long, value_name = "HZ", value_parser = values::positive, allow_hyphen_values = true)]
    dfreq: Option<f64>,

    /// Number of bins
    #[arg(long, value_name = "N", value_parser = values::count, allow_hyphen_values = true)]
    #[arg(required_unless_present_any = ["freq_band", "demo"])]
    bins: Option<usize>,

    /// From the first bin to the last, in place of --bins
    #[arg(long, value_name = "HZ", value_parser = values::not_negative, allow_hyphen_values = true)]
    #[arg(conflicts_with = "bins")]
    freq_band: Option<f64>,

    /// When, at the barycentre, the frequency and its derivatives hold [default: the data's start]
    #[arg(long, value_name = "GPS", value_parser = values::time, allow_hyphen_values = true)]
    ref_time: Option<f64>,

    /// First derivative of the frequency in Hz/s, or FROM:TO[:STEP] to search [default: 0]
    #[arg(long, value_name = "X", value_parser = Spindown::parse, allow_hyphen_values = true)]
    f1dot: Option<Spindown>,

    /// Second derivative in Hz/s^2, or FROM:TO[:STEP] to search [default: 0]
    #[arg(long, value_name = "X", value_parser = Spindown::parse, allow_hyphen_values = true)]
    f2dot: Option<Spindown>,

    /// A binary orbit's semi-major axis along the line of sight. This and the next four may each
    /// be FROM:TO:STEP.
    #[arg(long, value_name = "LIGHT-S", value_parser = Steps::parse, allow_hyphen_values = true)]
    asini: Option<Steps>,

    /// The orbit's period
    #[arg(long, value_name = "S", value_parser = Steps::parse, allow_hyphen_values = true)]
    period: Option<Steps>,

    /// The orbit's eccentricity, below 1 [default: 0]
    #[arg(long, value_name = "E", value_parser = Steps::parse, allow_hyphen_values = true)]
    ecc: Option<Steps>,

    /// The argument of periapsis [default: 0]
    #[arg(long, value_name = "RAD", value_parser = Steps::parse, allow_hyphen_values = true)]
    argp: Option<Steps>,

    /// The true time of periapsis, at the barycentre
    #[arg(long, value_name = "GPS", value_parser = values::times, allow_hyphen_values = true)]
    tp: Option<Steps>,

    /// Search a table with the columns alpha, delta, freq, f1dot, f2dot, ..., by heading or in
    /// that order, and by heading an orbit's. Options stand in for the columns that it lacks.
    #[arg(long, value_name = "FILE")]
    templates: Option<PathBuf>,

    /// Name the table's columns, in place of any heading, with skip for one that is not to be read
    #[arg(long, value_name = "NAME,...", value_delimiter = ',', requires = "templates")]
    columns: Vec<String>,
}

/// Those of [`NAMES`] that options give.
type Given = [Option<Steps>; NAMES.len()];

impl Templates {
    pub fn table(&self) -> Option<&Path> {
        self.templates.as_deref()
    }

    /// The rows of the table, or else one, with the first of each option's values.
    pub fn rows(&self, options: table::Options) -> Result<Vec<Row>> {
        // A range's first value does not depend on its step.
        let mut given = self.given(1.0)?.map(|steps| steps.map(|steps| steps.get(0)));
        if self.all_sky.is_some() {
            given[SKY].fill(Some(0.0));
        }
        let Some(path) = self.table() else { return Ok(vec![(None, checked(given)?)]) };
        let mut rows = Vec::new();
        let complete = |line, mut cells: Cells| {
            for (column, name) in NAMES.iter().enumerate() {
                let flag =
                    if self.all_sky.is_some() && SKY.contains(&column) { "all-sky" } else { name };
                match (cells[column], given[column]) {
                    (Some(_), Some(_)) => bail!("it has a column {name}, so leave out --{flag}"),
                    (None, None) if column <= SPIN.start => {
                        bail!("it has no column {name}, so give --{name}")
                    }
                    (found, given) => cells[column] = found.or(given),
                }
            }
            rows.try_reserve(1)?;
            rows.push((Some(line), checked(cells).with_context(|| format!("line {line}"))?));
            Ok(())
        };
        columns::read(path, options, &self.columns, complete)
            .with_context(|| path.display().to_string())?;
        Ok(rows)
    }

    /// For data that `span` these GPS times.
    pub fn bank(&self, rows: Vec<Row>, span: &Range<f64>) -> Result<Bank> {
        let given = self.given(span.end - span.start)?.into_iter().enumerate();
        let ranges = given.filter_map(|(value, steps)| Some((value, steps?)));
        let all_sky = self.all_sky.map(AllSky::new).transpose()?;
        Bank::new(rows, ranges, all_sky, self.ref_time.unwrap_or(span.start))
    }

    /// Likewise.
    pub fn grid(&self, span: &Range<f64>) -> Result<Grid> {
        let step = self.dfreq.unwrap_or(default_step(0, span.end - span.start));
        let band =
            Steps::between(0.0, self.freq_band.unwrap_or(0.0), step).context("--freq-band")?;
        Ok(Grid { step, bins: self.bins.unwrap_or(band.len()) })
    }

    /// For data that span so many `seconds`.
    fn given(&self, seconds: f64) -> Result<Given> {
        let spindown = |order: i32, range: Option<Spindown>| {
            range
                .map(|it| it.steps(order, seconds))
                .transpose()
                .with_context(|| format!("--f{order}dot"))
        };
        let spin = [self.freq.map(Steps::One), spindown(1, self.f1dot)?, spindown(2, self.f2dot)?];
        let mut given = Given::default();
        given[SKY].copy_from_slice(&[self.alpha, self.delta]);
        given[SPIN][..spin.len()].copy_from_slice(&spin);
        given[ORBIT].copy_from_slice(&[self.asini, self.period, self.ecc, self.argp, self.tp]);
        Ok(given)
    }
}

/// What `cells` lack is zero, if that is a safe guess.
fn checked(cells: Cells) -> Result<bank::Values> {
    let [.., asini, period, _, _, tp] = cells;
    ensure!(
        cells[ORBIT].iter().all(Option::is_none) || asini.and(period).and(tp).is_some(),
        "an orbit needs asini, period and tp"
    );
    let values = cells.map(Option::unwrap_or_default);
    bank::template(&values, 0.0).map(|_| values)
}
