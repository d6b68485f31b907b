//! Finds the player's A.
//!
//! The peaks of the spectrum tell how far it is from the nearest semitone, but only the score can tell
//! which semitone that is: at 415 Hz, every note sounds like the one below it at 440. So each possible
//! semitone has a coarse follower of its own, and the one whose path costs least wins.

use std::f64::consts::TAU;
use std::ops::Range;

use skel::Result;
use skel::prelude::*;

use crate::alignment::{self, Aligned, Alignment};
use crate::distortion::{Distortion, Measured};
use crate::spectrum::PADDED_BANDS;
use crate::tuning::{Tuning, bin_semitones};
use crate::{BANDS, Options, Score};

/// It listens to one frame in so many. Those still overlap.
const STRIDE: usize = 8;
/// From 392 to 466 Hz.
const SEMITONES: [i32; 4] = [0, -1, -2, 1];
/// About 200 to 4000 Hz. Below, a peak is wider than a semitone, and above, partials are out of tune.
const SHARP_BINS: Range<usize> = 75..1500;
/// What is remembered from one of its frames to the next, so the last 3 s count most.
const MEMORY: f64 = 0.97;
/// A semitone takes over with this lead, and the search ends with that, in frames at the mean cost.
const TAKES_OVER: f64 = 10.0;
const SETTLES: f64 = 40.0;

/// One semitone's follower.
struct Trial<T> {
    semitones: i32,
    aligned: Aligned<T>,
    /// What its path has saved against positions at random.
    evidence: f64,
}

/// A better guess at the tuning.
pub struct Retuning {
    pub tuning: Tuning,
    /// Where the player is, if the last guess was the wrong semitone.
    pub index: Option<usize>,
}

pub struct Tuner<T> {
    alignment: Alignment<T>,
    trials: Vec<Trial<T>>,
    /// The bands and distortions of one trial after another.
    bands: Vector<T>,
    measured: Measured<T>,
    /// The pitch of each sharp bin, as a point on a circle whose turn is a semitone.
    circle: Vector<Complex<T>>,
    /// The mean of those points, weighted by power, over the frames so far.
    centre: Complex<f64>,
    /// The tuning is that of this trial, plus a fraction of a semitone.
    leader: usize,
    fraction: f64,
    is_settled: bool,
    frames: usize,
}

impl<T: Float> Tuner<T> {
    /// It compiles its kernels by listening to `bins` and `bands`, which may be anything.
    pub fn new(
        (score, options): (&Score, Options),
        distortion: &Distortion<T>,
        (bins, bands): (&Vector<Complex<T>>, &Vector<T>),
        backend: &Backend,
    ) -> Result<Self> {
        let alignment = Alignment::new(score, options, STRIDE);
        let trial = |semitones| Ok(Trial { semitones, aligned: alignment.blank()?, evidence: 0.0 });
        let point = |k| Complex::cis(T::of(TAU * bin_semitones(k).fract()));
        let mut tuner = Self {
            trials: SEMITONES.into_iter().map(trial).collect::<Result<_>>()?,
            alignment,
            bands: Vector::full([PADDED_BANDS], T::zero())?,
            measured: distortion.blank()?,
            circle: SHARP_BINS.map(point).collect(),
            centre: Complex::new(0.0, 0.0),
            leader: 0,
            fraction: 0.0,
            is_settled: false,
            frames: 0,
        };
        tuner.centre_of(bins, backend)?;
        for leader in (0..SEMITONES.len()).rev() {
            tuner.leader = leader;
            tuner.try_semitones(bands, distortion, backend)?;
        }
        tuner.search_from(0, backend)?;
        Ok(tuner)
    }

    /// Whether it has stopped listening.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Starts afresh, with the player thought to be at `index`.
    pub fn search_from(&mut self, index: usize, backend: &Backend) -> Result<()> {
        // The present tuning weighs as much as a faint frame.
        self.centre = Complex::from_polar(0.1, TAU * self.fraction);
        (self.is_settled, self.frames) = (false, 0);
        self.trials.iter_mut().try_for_each(|trial| {
            trial.evidence = 0.0;
            alignment::restart(index / STRIDE, &mut trial.aligned, backend)
        })
    }

    /// Takes a frame's transform, and its bands at the present tuning.
    pub fn listen(
        &mut self,
        (bins, bands): (&Vector<Complex<T>>, &Vector<T>),
        distortion: &Distortion<T>,
        backend: &Backend,
    ) -> Result<Option<Retuning>> {
        self.frames += 1;
        if self.frames % STRIDE != STRIDE / 2 {
            return Ok(None);
        }
        self.try_semitones(bands, distortion, backend)?;
        self.centre = MEMORY * self.centre + self.centre_of(bins, backend)?;
        let turn = self.centre.arg() / TAU - self.fraction;
        self.fraction += turn - turn.round();
        // It may pass a half by a little, so that a player between two semitones keeps one trial.
        if self.fraction.abs() > 0.7 {
            self.fraction -= self.fraction.signum();
        }

        let evidence = |n: usize| self.trials[n].evidence;
        let others = (0..SEMITONES.len()).filter(|&n| n != self.leader);
        let rival = others.max_by(|&a, &b| evidence(a).total_cmp(&evidence(b))).expect("a trial");
        let lead = evidence(self.leader) - evidence(rival);
        self.is_settled = lead > SETTLES;
        let mut index = None;
        if lead < -TAKES_OVER {
            self.leader = rival;
            index = Some(alignment::best(&self.trials[rival].aligned)?.index * STRIDE);
        }
        let semitones = f64::from(self.trials[self.leader].semitones) + self.fraction;
        Ok(Some(Retuning { tuning: Tuning::from_semitones(semitones), index }))
    }

    /// Moves every trial on by a frame. A tuning that is a semitone off has the same bands, moved by one.
    fn try_semitones(
        &mut self,
        v: &Vector<T>,
        distortion: &Distortion<T>,
        backend: &Backend,
    ) -> Result<()> {
        let present = self.trials[self.leader].semitones;
        for trial in &mut self.trials {
            let shift = trial.semitones - present;
            let band = f!(|m: usize| v[(m as i32 + shift).clamp(0, BANDS as i32 - 1)]);
            indices(BANDS).map(band).run_into(self.bands.slice_mut([..BANDS]), backend)?;
            distortion.measure(&self.bands, &mut self.measured, backend)?;
            self.alignment.advance(&self.measured, &mut trial.aligned, backend)?;
        }
        self.trials.iter_mut().try_for_each(|trial| {
            let saved = f64::of(alignment::best(&trial.aligned)?.saved);
            trial.evidence = MEMORY * trial.evidence + STRIDE as f64 * saved;
            Ok(())
        })
    }

    /// The centre of one frame's power on the circle.
    fn centre_of(&self, bins: &Vector<Complex<T>>, backend: &Backend) -> Result<Complex<f64>> {
        let weigh = f!(|(bin, point): (Complex<T>, Complex<T>)| {
            (point.re * bin.norm_sqr(), point.im * bin.norm_sqr(), bin.norm_sqr())
        });
        let sums = bins.slice([SHARP_BINS]).zip(&self.circle).map(weigh).sum();
        let (re, im, power) = sums.run(backend)?.get()?;
        Ok(Complex::new(f64::of(re), f64::of(im)) / (f64::of(power) + f64::MIN_POSITIVE))
    }
}
