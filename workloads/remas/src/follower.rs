//! The stages in a row, fed a hop at a time.

use std::fmt;

use skel::prelude::*;

use crate::alignment::Alignment;
use crate::distortion::Distortion;
use crate::gate::Gate;
use crate::spectrum::{Ring, Spectrum};
use crate::{BANDS, Error, FRAME, HOP, SAMPLE_RATE, Score, Tie};

/// Where the player was during one frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Position {
    /// The frame's centre, from the first sample that was pushed.
    pub audio_seconds: f64,
    /// The time in the score. It may move backwards.
    pub score_seconds: f64,
    /// The same place, as an index into [`Score::base`].
    pub index: usize,
}

/// What each stage made of the latest frame. The last two wait for the first note.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Stages<'a, T: Float> {
    /// The magnitude of each band.
    pub bands: View<'a, T, 1>,
    /// The divergence from those to each template.
    pub distortions: View<'a, T, 1>,
    /// The cost of each template, from 0 to 1.
    pub costs: View<'a, T, 1>,
    /// The cost of the best path to each position.
    pub paths: View<'a, T, 1>,
}

/// Follows one performance of a score, computing in `T`.
///
/// Its state stays on the backend, and does not grow however long the performance is.
pub struct Follower<T> {
    backend: Backend,
    ring: Ring<T>,
    spectrum: Spectrum<T>,
    distortion: Distortion<T>,
    /// `None` once it has opened.
    gate: Option<Gate<T>>,
    alignment: Alignment<T>,
    tie: Tie,
    first_onset: f64,
    /// Samples that do not yet make a hop.
    pending: Vec<f32>,
    hops: u64,
}

impl<T: Float> Follower<T> {
    /// Readies a follower, and compiles its kernels so that no frame has to wait for one.
    ///
    /// `beta` is the order of the divergence: 0 is Itakura-Saito's, 1 is Kullback-Leibler's and 2
    /// is Euclidean. ReMAS suggests 1.5.
    ///
    /// # Errors
    /// If powers of order `beta` overflow `T`, or the backend lacks `T` or memory.
    pub fn new(score: &Score, beta: f64, backend: &Backend) -> Result<Self, Error> {
        Self::with_tie(score, beta, Tie::First, backend)
    }

    /// As [`new`](Self::new), with a choice among equally good positions.
    ///
    /// # Errors
    /// As [`new`](Self::new).
    pub fn with_tie(score: &Score, beta: f64, tie: Tie, backend: &Backend) -> Result<Self, Error> {
        // Narrowed here, as the device may have no `f64`.
        let templates: Vector<T> = score.templates().iter().flatten().map(|&s| T::of(s)).collect();
        let templates = templates.reshape([score.templates().len(), BANDS])?;
        let mut follower = Self {
            backend: backend.clone(),
            ring: Ring::new()?,
            spectrum: Spectrum::new()?,
            distortion: Distortion::new(&templates, beta, backend)?,
            gate: Some(Gate::new()),
            alignment: Alignment::new(score)?,
            tie,
            first_onset: score.first_onset(),
            pending: Vec::with_capacity(HOP),
            hops: 0,
        };
        follower.rehearse()?;
        follower.alignment = Alignment::new(score)?;
        Ok(follower)
    }

    /// Takes any number of mono samples at [`SAMPLE_RATE`], with full scale at 1. Gives a position
    /// for each frame that they complete, from the first note on.
    ///
    /// A sample that is not finite counts as 0, and one beyond ±16 is clipped.
    ///
    /// # Errors
    /// If the backend fails.
    pub fn push(&mut self, mut samples: &[f32]) -> Result<Vec<Position>, Error> {
        let mut positions = Vec::new();
        while let Some((head, rest)) = samples.split_at_checked(HOP - self.pending.len()) {
            self.pending.extend(head);
            samples = rest;
            self.ring.push(&self.pending, &self.backend)?;
            self.pending.clear();
            self.hops += 1;
            if let Some(frame) = self.hops.checked_sub((FRAME / HOP) as u64) {
                positions.extend(self.follow()?.map(|index| self.position(frame, index)));
            }
        }
        self.pending.extend(samples);
        Ok(positions)
    }

    /// The intermediate results, to plot or to check. Nothing is downloaded until they are read.
    pub fn stages(&self) -> Stages<'_, T> {
        Stages {
            bands: self.spectrum.bands(),
            distortions: self.distortion.by_template.view(),
            costs: self.alignment.costs.view(),
            paths: self.alignment.row(),
        }
    }

    /// Places the ring's frame in the score, unless the first note is still to come.
    fn follow(&mut self) -> skel::Result<Option<usize>> {
        let backend = &self.backend;
        self.spectrum.analyse(self.ring.frame(), backend)?;
        self.distortion.measure(&self.spectrum, backend)?;
        if let Some(gate) = &mut self.gate
            && !gate.opens(&self.distortion, backend)?
        {
            return Ok(None);
        }
        self.gate = None;
        self.alignment.advance(&self.distortion.by_template, self.tie, backend).map(Some)
    }

    /// Runs every stage on silence, at each offset of the ring, as kernels differ with alignment.
    fn rehearse(&mut self) -> skel::Result<()> {
        for _ in 0..FRAME / HOP {
            self.ring.push(&[0.0; HOP], &self.backend)?;
            self.spectrum.analyse(self.ring.frame(), &self.backend)?;
        }
        self.distortion.measure(&self.spectrum, &self.backend)?;
        Gate::new().opens(&self.distortion, &self.backend)?;
        self.alignment.advance(&self.distortion.by_template, self.tie, &self.backend).map(drop)
    }

    fn position(&self, frame: u64, index: usize) -> Position {
        let seconds = |hops: f64| hops * HOP as f64 / f64::from(SAMPLE_RATE);
        Position {
            audio_seconds: seconds(frame as f64 + (FRAME / HOP) as f64 / 2.0),
            score_seconds: self.first_onset + seconds(index as f64 - 1.0),
            index,
        }
    }
}

impl<T> fmt::Debug for Follower<T> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Follower")
            .field("backend", &self.backend)
            .field("tie", &self.tie)
            .field("hops", &self.hops)
            .finish_non_exhaustive()
    }
}
