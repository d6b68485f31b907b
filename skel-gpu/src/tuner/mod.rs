//! Measures the shapes that a launch could take, and remembers the best.
//!
//! Only maps and MapOverlap's tiles are tuned. Each of their results is computed by one thread, in
//! an order that no shape changes.

mod case;
mod race;
mod winners;

use std::sync::Mutex;
use std::time::Duration;

use skel_core::{Result, lock};

pub(crate) use case::{Shape, Work};
pub(crate) use winners::Winners;

use crate::Plan;
use crate::kernel::Kernel;
use case::Case;

/// A launch that fills the device fewer times than this keeps the model's shape.
const LEAST_WAVES: usize = 4;

/// What tuning found for one kind of launch.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The launches that it holds for, for people: `convolve 3 x 3, 4-byte items`.
    pub case: String,
    /// The shape that is used without tuning.
    pub model: Trial,
    /// The fastest shape, which is used from now on.
    pub best: Trial,
    /// Every shape that was measured, those two included.
    pub trials: Vec<Trial>,
    /// Whether the winner reached the disk cache, so that later processes use it too.
    pub is_saved: bool,
}

/// A shape of a launch, and its time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trial {
    /// The most threads in a block.
    pub threads: usize,
    /// A MapOverlap's tiling factor, the steps that a `repeat` takes in one launch, or the wide loads that a thread of
    /// a map makes.
    pub factor: usize,
    /// The least time that a launch took, or one step of a `repeat`.
    pub time: Duration,
}

/// What some runs have tuned, each case once.
#[derive(Default)]
pub struct Tuner(Mutex<Vec<(Case, Tuned)>>);

impl Tuner {
    /// The findings, in the order in which they were made.
    pub fn findings(&self) -> Vec<Tuned> {
        lock(&self.0).iter().map(|(_, tuned)| tuned.clone()).collect()
    }

    fn has(&self, case: &Case) -> bool {
        lock(&self.0).iter().any(|(known, _)| known == case)
    }
}

/// The forms that a launch can take, which all give the same bits.
pub(crate) struct Variants<'a> {
    pub work: Work,
    /// The size of its items.
    pub size: usize,
    /// The number of its results.
    pub results: usize,
    /// A shape that fits.
    pub model: Shape,
    /// Gives the kernel of a shape, if that fits.
    pub kernel: &'a dyn Fn(Shape) -> Option<Kernel<'a>>,
}

impl Plan<'_> {
    /// Launches the variant that has been measured to be the best, or else the model's.
    pub(crate) fn launch_best(&self, variants: Variants) -> Result<()> {
        let kernel = (variants.kernel)(self.best_shape(&variants)?);
        self.launch(kernel.expect("the best shape fits"))
    }

    /// The shape of that variant.
    pub(crate) fn best_shape(&self, variants: &Variants) -> Result<Shape> {
        let is_large = variants.results >= LEAST_WAVES * self.tuning.resident;
        let winner = if is_large { self.winner(variants)? } else { None };
        Ok(winner.filter(|&shape| (variants.kernel)(shape).is_some()).unwrap_or(variants.model))
    }

    fn winner(&self, variants: &Variants) -> Result<Option<Shape>> {
        let Variants { work, size, model, .. } = variants;
        let device = self.gpu.info();
        let case = Case { work: *work, size: *size, has_fast_math: self.job.options.has_fast_math };
        if let Some(tuner) = self.job.options.tuner.as_ref().filter(|tuner| !tuner.has(&case)) {
            let shapes = [*model].into_iter().chain(case.candidates(model.threads, device));
            let field = shapes.filter_map(|shape| Some((shape, (variants.kernel)(shape)?)));
            let mut trials = self.race(field.collect())?;
            if let Work::Repeat { .. } = work {
                trials.iter_mut().for_each(|trial| trial.time /= trial.factor as u32);
            }
            // If the model's shape cannot run, its launch will say why.
            let Some(&best) = trials.iter().min_by_key(|trial| trial.time) else { return Ok(None) };
            let shape = Shape { threads: best.threads, factor: best.factor };
            let is_saved = self.gpu.winners.keep(&case, shape);
            self.gpu.memos.forget();
            let tuned = Tuned { case: case.to_string(), model: trials[0], best, trials, is_saved };
            lock(&tuner.0).push((case, tuned));
        }
        Ok(self.gpu.winners.get(&case).filter(|&shape| case.allows(shape, self.tuning.max_threads)))
    }
}
