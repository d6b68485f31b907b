//! The loudest bins of a search.

use skel::algo::{self, Order};
use skel::prelude::*;

use crate::Result;

/// One bin of one template.
#[derive(Clone, Copy, Debug, PartialEq, Element)]
#[non_exhaustive]
pub struct Candidate {
    /// The number under which the template was offered.
    pub template: usize,
    /// The bin of the grid.
    pub bin: usize,
    /// Its 2F.
    pub two_f: f32,
}

#[skel::func]
impl Candidate {
    /// A candidate from elsewhere, as from an earlier search's file.
    pub fn new(template: usize, bin: usize, two_f: f32) -> Self {
        Self { template, bin, two_f }
    }
}

/// The candidates with the greatest 2F so far. To merge two lists, [`extend`](Extend::extend) one.
#[derive(Clone, Debug)]
pub struct TopList {
    len: usize,
    /// No bin below this can be among the best.
    least: f32,
    /// The best, in any order, and perhaps a few more.
    best: Vec<Candidate>,
    backend: Backend,
}

impl TopList {
    /// A list that keeps `len` candidates.
    pub fn new(len: usize, backend: &Backend) -> Self {
        Self { len, least: f32::NEG_INFINITY, best: Vec::new(), backend: backend.clone() }
    }

    /// The same, without any whose 2F is below `threshold`.
    #[must_use]
    pub fn at_least(mut self, threshold: f32) -> Self {
        self.least = self.least.max(threshold);
        self.best.retain(|it| it.two_f >= threshold);
        self
    }

    /// Considers every bin of a template. Only those that could join the list leave the device.
    ///
    /// # Errors
    /// If the backend fails.
    pub fn offer(&mut self, template: usize, two_f: &Vector<f32>) -> Result<()> {
        self.offer_batch(template, two_f.view().insert_axis(0))
    }

    /// As [`offer`](Self::offer), for a row of bins from each template. They are numbered from `first`.
    ///
    /// # Errors
    /// If the backend fails.
    pub fn offer_batch(&mut self, first: usize, two_f: View<f32, 2>) -> Result<()> {
        let Self { len, least, ref backend, .. } = *self;
        let candidate =
            f!(|([row, bin], two_f): ([usize; 2], f32)| Candidate::new(first + row, bin, two_f));
        let mut loud =
            two_f.enumerate().map(candidate).filter(f!(|it| it.two_f >= least)).run(backend)?;
        if loud.len() > len {
            // Adding 0 makes -0 tie with it.
            let loudness = loud.map(f!(|it| it.two_f + 0.0)).run(backend)?;
            let loudest = algo::top_k(&loudness, len, Order::Descending, backend)?;
            loud = loudest.map(f!(|(_, [n])| loud[n])).run(backend)?;
        }
        self.extend(loud.into_vec()?);
        Ok(())
    }

    /// How many candidates it has.
    pub fn len(&self) -> usize {
        self.best.len().min(self.len)
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The candidates, loudest first.
    pub fn into_sorted(mut self) -> Vec<Candidate> {
        self.prune();
        self.best
    }

    fn prune(&mut self) {
        // Ties go to the earlier, so a list does not depend on the order of the offers.
        let rank = |it: &Candidate| (-it.two_f, it.template, it.bin);
        self.best.sort_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("no NaN joins a list"));
        self.best.truncate(self.len);
        if let Some(last) = self.best.get(self.len.wrapping_sub(1)) {
            self.least = last.two_f;
        }
    }
}

impl Extend<Candidate> for TopList {
    fn extend<I: IntoIterator<Item = Candidate>>(&mut self, candidates: I) {
        let was_short = self.best.len() < self.len;
        self.best.extend(candidates.into_iter().filter(|it| it.two_f >= self.least));
        // A long list is not sorted for each few that join it.
        let slack = if was_short { 0 } else { self.len / 8 + 1 };
        if self.best.len() >= self.len.saturating_add(slack) {
            self.prune();
        }
    }
}
