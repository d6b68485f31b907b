//! From the resampled series to F_a and F_b: spindown, Fourier transform and normalisation.

use skel::prelude::*;

use crate::phase::{taylor, turn};
use crate::series::Heterodyne;
use crate::template::{SPINS, integral};
use crate::{Amplitudes, Error, Grid, Resampled, Result};

/// Longer transforms come from a slip in the frequency step.
const MAX_LEN: f64 = (1_u64 << 32) as f64;

/// The transform whose bins are those of a grid.
#[derive(Clone, Copy)]
pub struct Transform {
    pub grid: Grid,
    /// N.
    pub len: usize,
    /// q: only every qth bin is wanted, if the grid is coarser than the data's span resolves.
    stride: usize,
    /// f_h.
    heterodyne: f64,
}

/// A template at t_mid, placed in a [`Transform`].
pub struct Tuning {
    /// g⁽⁰⁾.
    frequency: f64,
    /// The terms of the phase that the derivatives of g add.
    spindown: [f64; SPINS + 1],
    /// ν: how far g⁽⁰⁾ is from the nearest bin.
    detuning: f64,
    /// Where the grid's first bin is in the transform.
    first_bin: usize,
}

impl Transform {
    /// For series of up to `samples`.
    pub fn new(grid: Grid, heterodyne: &Heterodyne, samples: usize) -> Result<Self> {
        let stride = (grid.step * samples as f64 * heterodyne.step()).ceil();
        let least = (stride / grid.step / heterodyne.step()).ceil();
        if least > MAX_LEN {
            return Err(Error::Parameter(format!(
                "this band at a step of {} Hz needs a transform of {least:.3e} bins, and the limit \
                 is {MAX_LEN}",
                grid.step
            )));
        }
        let len = (least as usize).next_power_of_two();
        Ok(Self { grid, len, stride: stride as usize, heterodyne: heterodyne.frequency() })
    }

    /// Δτ.
    pub fn step(&self) -> f64 {
        self.stride as f64 / self.grid.step / self.len as f64
    }

    /// Places the frequency and derivatives `spin`, if all their bins are in the transform.
    pub fn tune(&self, mut spin: [f64; SPINS]) -> Option<Tuning> {
        let frequency = std::mem::take(&mut spin[0]);
        let kappa = ((frequency - self.heterodyne) / self.grid.step).round();
        let bin = |k: usize| (self.len / 2) as f64 + self.stride as f64 * (kappa + k as f64);
        (bin(0) >= 0.0 && bin(self.grid.bins - 1) < self.len as f64).then(|| Tuning {
            frequency,
            spindown: integral(spin),
            detuning: frequency - self.heterodyne - kappa * self.grid.step,
            first_bin: bin(0) as usize,
        })
    }

    /// `F[k] = Δτ E(−(g⁽⁰⁾ + k Δf)(τ⁰ − t_mid)) Y[N/2 + q (κ + k)]`, for Y_a and Y_b.
    pub fn normalise(
        &self,
        spectra: &[Vector<Complex<f32>>; 2],
        start: f64,
        tuning: &Tuning,
    ) -> impl Source<1, Item = Amplitudes> {
        let (Grid { step, bins }, scale) = (self.grid, self.step() as f32);
        let frequency = tuning.frequency;
        let [a, b] = spectra
            .each_ref()
            .map(|y| y.slice([tuning.first_bin..]).step(0, self.stride).slice([..bins]));
        zip((a, b, indices(bins))).map(f!(|(a, b, k)| {
            let factor = turn(-(frequency + k as f64 * step) * start) * scale;
            Amplitudes { a: a * factor, b: b * factor }
        }))
    }
}

impl Tuning {
    /// `z[i] = y[i] E(−ν i Δτ − Σ g⁽ᵐ⁾ v^(m+1) / (m+1)!)`, for y_a and y_b.
    pub fn spin_down(&self, y: &Resampled) -> impl Source<1, Item = (Complex<f32>, Complex<f32>)> {
        let Self { spindown, detuning, .. } = *self;
        let (start, step) = (y.start, y.step);
        zip((&y.a, &y.b, indices(y.a.shape()))).map(f!(|(a, b, [i])| {
            let elapsed = i as f64 * step;
            let factor = turn(-detuning * elapsed - taylor(spindown, start + elapsed));
            (a * factor, b * factor)
        }))
    }
}
