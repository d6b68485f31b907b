//! Runs the templates.

use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::ProgressBar;
use skel::{Backend, Cluster};
use skel_fstat::{Candidate, Search, Timing, TopList};

use super::Problem;
use super::bank::{self, Bank};
use super::checkpoint::Checkpoint;
use super::outcome::{Found, Loudest, Spectrum};
use super::shares::{self, Share, side_by_side};
use crate::report;

/// Timing the stages stalls a device between them, so a search times only the batches that start among
/// so many templates.
const TIMED: usize = 100;
/// More above a threshold are noise, and would only exhaust memory.
const MOST_CANDIDATES: usize = 10_000_000;

pub const SINGULAR: &str = "the antenna matrix is singular, as the SFTs are too few or too alike";

/// Which bins a search lists.
#[derive(Clone, Copy)]
pub struct Selection {
    pub top: Option<usize>,
    pub threshold: Option<f32>,
}

impl Selection {
    pub fn list(self, backend: &Backend) -> TopList {
        let all = TopList::new(self.top.unwrap_or(usize::MAX), backend);
        all.at_least(self.threshold.unwrap_or(f32::NEG_INFINITY))
    }
}

/// How far a search has come.
pub struct Progress {
    /// The number of the next template.
    pub next: usize,
    /// How many before it have no 2F.
    pub singular: usize,
    pub top: TopList,
}

pub struct Runner<'a> {
    problem: &'a Problem,
    backend: Backend,
    search: Search,
    /// Those whose own 2F is wanted.
    pub detectors: Vec<String>,
    /// The time of the stages, for as long as they were timed.
    timing: Option<Timing>,
}

impl<'a> Runner<'a> {
    /// Prepares the data, and checks that every template fits the band.
    pub fn new(problem: &'a Problem, per_detector: bool, backend: Backend) -> Result<Self> {
        let Problem { data, noise, band, grid, sinc_terms, bank } = problem;
        let mut search = Search::with_sinc_terms(data, *band, *grid, noise, *sinc_terms, &backend)?;
        if !band.contains(bank.band(*grid, data)?) {
            for number in bank.edges() {
                search.check(&bank.get(number)).with_context(|| failure(bank, number))?;
            }
        }
        search.time_stages(true);
        let detectors = search.detectors().filter(|_| per_detector).map(String::from).collect();
        Ok(Self { problem, backend, search, detectors, timing: None })
    }

    pub fn timing(&self) -> Timing {
        self.timing.unwrap_or(self.search.timing())
    }

    /// Searches the templates with the numbers in `share`, from where any `checkpoint` left off.
    fn search(
        &mut self,
        selection: Selection,
        share: Range<usize>,
        checkpoint: Option<&Path>,
        bar: &ProgressBar,
    ) -> Result<Progress> {
        let mut progress =
            Progress { next: share.start, singular: 0, top: selection.list(&self.backend) };
        let open = |path| Checkpoint::new(path, self.problem, selection, share.clone());
        let mut checkpoint = checkpoint.map(open).transpose()?;
        checkpoint.iter().try_for_each(|it| it.resume(&mut progress))?;
        let resumed = progress.next;
        if resumed > share.start {
            let done = report::count(resumed - share.start, "template");
            bar.suspend(|| report::note(format_args!("resumed after {done} of {}", share.len())));
            bar.dec_length((resumed - share.start) as u64);
        }

        while progress.next < share.end {
            let numbers = progress.next..share.end.min(progress.next + self.search.batch_len());
            self.offer(numbers.clone(), &mut progress)?;
            ensure!(
                selection.top.is_some() || progress.top.len() <= MOST_CANDIDATES,
                "over {MOST_CANDIDATES} bins reach the threshold; raise it, or give --top"
            );
            checkpoint.iter_mut().try_for_each(|it| it.keep(&progress))?;
            if numbers.start < resumed + TIMED {
                self.timing = Some(self.search.timing());
            }
            self.search.time_stages(numbers.end < resumed + TIMED);
            bar.inc(numbers.len() as u64);
        }
        Ok(progress)
    }

    /// Computes the templates with these `numbers`, and offers their bins to the list.
    fn offer(&mut self, numbers: Range<usize>, progress: &mut Progress) -> Result<()> {
        let templates: Vec<_> =
            numbers.clone().map(|number| self.problem.bank.get(number)).collect();
        let batch = self.search.compute_batch(&templates);
        let batch = batch.with_context(|| failure(&self.problem.bank, numbers.start))?;
        progress.top.offer_batch(numbers.start, batch.two_f)?;
        progress.singular += batch.singular;
        progress.next = numbers.end;
        Ok(())
    }

    pub fn estimate(
        &mut self,
        Candidate { template, bin, two_f, .. }: Candidate,
    ) -> Result<Loudest> {
        let pulsar = self.search.compute(&self.problem.bank.get(template))?.estimate(bin)?;
        Ok(Loudest { bin, two_f, pulsar })
    }

    pub fn spectrum(&mut self, number: usize) -> Result<Spectrum> {
        let Problem { bank, grid, .. } = self.problem;
        let template = bank.get(number);
        let statistic = self.search.compute(&template).with_context(|| failure(bank, number))?;
        if statistic.antenna().is_singular() {
            return Err(anyhow!(SINGULAR).context(failure(bank, number)));
        }
        let mut two_f = vec![statistic.two_f().read()?.to_vec()];
        for detector in &self.detectors {
            two_f.push(statistic.two_f_of(detector)?.into_vec()?);
        }
        Ok(Spectrum { template, step: grid.step, two_f })
    }

    /// The rows for `top`. Detectors' own values are computed only now, for these few templates.
    pub fn describe(&mut self, top: &[Candidate]) -> Result<Vec<Found>> {
        let found = |&candidate: &Candidate| Found { candidate, two_f: vec![candidate.two_f] };
        let mut rows: Vec<_> = top.iter().map(found).collect();
        if !self.detectors.is_empty() {
            let mut sorted: Vec<_> = rows.iter_mut().collect();
            sorted.sort_by_key(|row| row.candidate.template);
            for alike in sorted.chunk_by_mut(|a, b| a.candidate.template == b.candidate.template) {
                let spectrum = self.spectrum(alike[0].candidate.template)?;
                for Found { candidate, two_f } in alike {
                    two_f.extend(spectrum.two_f[1..].iter().map(|own| own[candidate.bin]));
                }
            }
        }
        Ok(rows)
    }
}

/// Has each of `runners` search its share. Gives the first process the list of all.
pub fn in_shares(
    runners: &mut [Runner],
    shares: &[Share],
    selection: Selection,
    cluster: &Cluster,
) -> Result<Option<Vec<Candidate>>> {
    let templates = runners[0].problem.bank.len();
    let own = shares.iter().map(|share| share.of(templates).len()).sum();
    let bar = report::progress("searching", own);
    let found = side_by_side(runners.iter_mut().zip(shares), |(runner, share)| {
        let Progress { singular, top, .. } =
            runner.search(selection, share.of(templates), share.checkpoint.as_deref(), &bar)?;
        Ok((singular, top.into_sorted()))
    });
    drop(bar);
    let (singular, lists): (Vec<_>, Vec<_>) = cluster.agree(found)?.into_iter().unzip();
    let singular = singular.iter().sum::<usize>();
    let top = shares::merge(lists.concat(), selection, cluster)?;
    ensure!(
        !top.as_ref().is_some_and(Vec::is_empty) || singular < own,
        "for every template, {SINGULAR}"
    );
    if singular > 0 {
        report::warn(format_args!(
            "left out {} for which {SINGULAR}",
            report::count(singular, "template")
        ));
    }
    Ok(top)
}

fn failure(bank: &Bank, number: usize) -> String {
    let line = bank.line(number).map(|line| format!(" on line {line}")).unwrap_or_default();
    format!("cannot compute the template{line} ({})", bank::describe(&bank.get(number)))
}

/// A line about the time of each stage, in a run of `templates`.
pub fn stages(timing: &Timing, templates: usize) -> String {
    let Timing { set_up, barycentre, resample, spindown, fft, normalise, two_f, .. } = timing;
    let share = if templates as u64 > timing.templates { "the first " } else { "" };
    format!(
        "time for {share}{} at {}: set-up {set_up:.1?}, barycentring {barycentre:.1?}, \
         resampling {resample:.1?}, spindown {spindown:.1?}, FFT {fft:.1?}, \
         Fa and Fb {normalise:.1?}, 2F {two_f:.1?}",
        report::count(timing.templates as usize, "template"),
        report::count(timing.sky_positions as usize, "sky position"),
    )
}
