//! `skel fstat`: searches detector data for continuous gravitational waves.

mod bank;
mod checkpoint;
pub mod columns;
mod demo;
mod input;
mod label;
mod outcome;
mod plot;
mod record;
mod rows;
mod search;
mod shares;
mod sky;
mod steps;
mod templates;
mod values;

use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use skel::{Backend, Choice, Cluster};
use skel_fstat::{Band, Grid, Noise, Observation};

use self::bank::Bank;
use self::input::Files;
use self::outcome::Outcome;
use self::search::{Runner, Selection};
use self::shares::{Share, side_by_side};
use self::templates::Templates;
use crate::output::{self, Output};
use crate::{report, table};

/// The length of a search's top list, unless one is given.
const TOP: usize = 10;
/// The share of 2F that may be lost to an orbit's curve within an SFT without a warning.
const MISMATCH: f64 = 0.05;

#[derive(clap::Args)]
pub struct Args {
    /// Where to write the columns freq,twoF, or - for standard output
    #[arg(short, long, value_name = "OUT.csv", required_unless_present = "demo")]
    output: Option<PathBuf>,

    /// Write the N loudest candidates, not every bin [default in a search: 10]
    #[arg(long, value_name = "N", value_parser = values::count)]
    top: Option<usize>,

    /// Write only candidates with at least this 2F: all of them, unless --top is given
    #[arg(long, value_name = "2F", value_parser = values::not_negative, allow_hyphen_values = true)]
    threshold: Option<f64>,

    /// Add a column of 2F for each detector
    #[arg(long)]
    per_detector: bool,

    /// Also draw 2F against frequency, for the loudest template, as SVG
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,

    /// Also write the command, the reference time, the grid and the loudest candidate, as JSON
    #[arg(long, value_name = "OUT.json")]
    record: Option<PathBuf>,

    /// Keep a search's progress in this file, and go on from there if it is run again
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// Simulate a pulsar in noise and search for it, with no input files
    #[arg(long, conflicts_with_all = ["Files", "Templates"])]
    demo: bool,

    /// Share the templates among the ranks that mpirun started
    #[arg(long)]
    mpi: bool,

    #[command(flatten, next_help_heading = "Data")]
    files: Option<Files>,

    #[command(flatten, next_help_heading = "Templates")]
    templates: Option<Templates>,

    #[command(flatten)]
    table: table::Options,
}

/// What to search, and for what.
struct Problem {
    data: Observation,
    noise: Noise,
    band: Band,
    grid: Grid,
    sinc_terms: usize,
    bank: Bank,
}

impl Problem {
    fn warn_of_long_sfts(&self) {
        let duration = self.data.sfts[0].duration();
        let templates = self.bank.corners().map(|number| self.bank.get(number));
        let mismatches =
            templates.filter_map(|it| Some(it.orbit?.mismatch(self.band.high, duration)));
        let worst = mismatches.fold(0.0, f64::max);
        if worst > MISMATCH {
            report::warn(format_args!(
                "SFTs of {duration} s are too long for this orbit, so a signal loses over {:.0}% of \
                 its 2F; use SFTs of at most {:.0} s",
                100.0 * MISMATCH,
                (duration * (MISMATCH / worst).powf(0.25)).floor()
            ));
        }
    }
}

impl Args {
    pub fn run(self, choice: Choice) -> Result<()> {
        if !self.mpi {
            return self.run_in(&Cluster::new([choice.open()?])?);
        }
        #[cfg(feature = "mpi")]
        return self.run_in(&skel_mpi::Mpi::start_with(|n| choice.local_rank(n).open())?);
        #[cfg(not(feature = "mpi"))]
        anyhow::bail!("this skel was built without MPI; install it with `--features mpi`")
    }

    fn problem(&self, shares: &[Share]) -> Result<Problem> {
        let input = self.files.as_ref().zip(self.templates.as_ref());
        let paths = input.iter().flat_map(|(files, templates)| input::paths(files, templates));
        let mut results = vec![
            (self.output.as_deref(), "the table"),
            (self.plot.as_deref(), "the plot"),
            (self.record.as_deref(), "the record"),
        ];
        results.extend(shares.iter().map(|share| (share.checkpoint.as_deref(), "the checkpoint")));
        crate::plot::check_name(self.plot.as_deref())?;
        output::check_results(&results, paths)?;
        match input {
            Some((files, templates)) => input::read(files, templates, self.table),
            None => demo::simulate(shares[0].backend),
        }
    }

    /// Which bins to list, unless it is all those of one template.
    fn selection(&self, bank: &Bank) -> Result<Option<Selection>> {
        let threshold = self.threshold.map(|it| it as f32);
        let top = self.top.or((bank.is_search() && threshold.is_none()).then_some(TOP));
        let is_list = top.is_some() || threshold.is_some();
        ensure!(
            is_list || self.checkpoint.is_none(),
            "--checkpoint is for a search, and this is one template"
        );
        Ok(is_list.then_some(Selection { top, threshold }))
    }

    fn run_in(self, cluster: &Cluster) -> Result<()> {
        let mut shares = Share::all(cluster, self.checkpoint.as_deref());
        let problem = cluster.agree(self.problem(&shares))?;
        let selection = cluster.agree(self.selection(&problem.bank))?;
        if selection.is_none() {
            shares.truncate(1);
        }

        let start = Instant::now();
        let spinner = report::reading("preparing the data", None);
        let prepare =
            |share: &Share<'_>| Runner::new(&problem, self.per_detector, share.backend.clone());
        let mut runners = cluster.agree(side_by_side(&shares, prepare))?;
        drop(spinner);
        if cluster.rank() == 0 {
            problem.warn_of_long_sfts();
        }
        let outcome = match selection {
            Some(selection) => {
                let top = search::in_shares(&mut runners, &shares, selection, cluster)?;
                let Some(top) = top else { return Ok(()) };
                Outcome::Top(runners[0].describe(&top)?)
            }
            None if cluster.rank() > 0 => return Ok(()),
            None => Outcome::Spectrum(runners[0].spectrum(0)?),
        };
        self.conclude(&problem, &mut runners[0], &outcome, (start.elapsed(), cluster))
    }

    /// Writes the results, and says what was done.
    fn conclude(
        &self,
        problem: &Problem,
        runner: &mut Runner,
        outcome: &Outcome,
        (took, backend): (Duration, &Backend),
    ) -> Result<()> {
        let timing = runner.timing();
        if let Some(path) = &self.output {
            Output::check(path)?
                .write(|out| rows::write(out, problem, &runner.detectors, outcome))?;
        }
        match (&self.plot, outcome, outcome.peak()) {
            (None, ..) => {}
            (Some(path), Outcome::Spectrum(spectrum), _) => plot::save(path, spectrum)?,
            (Some(path), _, Some(peak)) => plot::save(path, &runner.spectrum(peak.template)?)?,
            (Some(_), _, None) => report::warn("there is no candidate to plot"),
        }
        let loudest = outcome.peak().map(|peak| runner.estimate(peak)).transpose()?;
        if let Some(path) = &self.record {
            record::write(path, problem, loudest.as_ref(), backend)?;
        }

        let templates = problem.bank.len();
        let bins = problem.grid.bins;
        let Band { low, high } = problem.band;
        report::note(format_args!(
            "computed {} of {} in the band {low:.6} to {high:.6} Hz, on {backend} in {took:.1?}",
            report::count(templates, "template"),
            report::count(bins, "bin"),
        ));
        report::note(search::stages(&timing, templates));
        outcome.report_singular(&runner.detectors);
        match loudest {
            Some(loudest) => loudest.report(),
            None => report::note("no bin reaches the threshold"),
        }
        if let Some(path) = &self.output {
            let rows = report::count(outcome.rows(), "row");
            report::note(format_args!("wrote {} ({rows})", output::name(path, "output")));
        }
        Ok(())
    }
}
