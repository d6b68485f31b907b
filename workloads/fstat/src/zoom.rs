//! Cuts a resampled series down to the frequencies that a template passes through.
//!
//! The band must hold the Doppler shifts, but resampling takes those out. Where they are wider than the
//! grid, a template sees little of the band, and a series of far fewer samples gives the same F_a and F_b.

use skel::Result;
use skel::prelude::*;

use crate::Resampled;
use crate::phase::{taylor, turn};
use crate::spectrum::Transform;
use crate::template::SPINS;

/// The share of its bins on either side of the centre that a zoom leaves as they are. Beyond them, an
/// error function falls to 3e-6 at the edge.
const FLAT: f32 = 0.375;
const STEEPNESS: f32 = 3.2;
/// That spreads a sample over so many of the new ones, on either side.
const SPREAD: usize = 64;
/// A zoom starts at a multiple of this part of its width, so that neighbouring templates share it.
const PLACES: usize = 32;

/// Some adjacent bins of a transform.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Zoom {
    whole: Transform,
    first: usize,
    len: usize,
}

impl Zoom {
    /// The narrowest that holds every bin of a template whose spin at t_mid is `spin`, if any is
    /// narrower than the `whole`. It depends on no other template, and so neither does 2F.
    pub fn fitting<'a>(
        spin: [f64; SPINS],
        whole: Transform,
        series: impl Iterator<Item = &'a Resampled>,
    ) -> Option<Self> {
        let (mut longest, mut farthest) = (0, 0.0_f64);
        for y in series {
            longest = longest.max(y.a.len());
            farthest = farthest.max(-y.start).max(y.start + y.a.len() as f64 * y.step);
        }
        let half = whole.grid.width() / 2.0;
        let centre = whole.bin(spin[0] + half);
        let narrowed = |factor: usize| {
            let len = whole.len / factor;
            let has_room = longest.div_ceil(factor) + 2 * SPREAD <= len;
            let place = has_room.then_some(len / PLACES)?;
            let nearest = ((centre - len as f64 / 2.0) / place as f64).round() as usize * place;
            let first = nearest.min(whole.len - len);
            let reach = farthest + (SPREAD * factor) as f64 * whole.step();
            let drift = taylor(spin.map(f64::abs), reach) - spin[0].abs();
            let is_flat = |hertz: f64| {
                ((whole.bin(hertz) - first as f64) / len as f64 - 0.5).abs() <= f64::from(FLAT)
            };
            let fits = is_flat(spin[0] - drift) && is_flat(spin[0] + 2.0 * half + drift);
            fits.then_some(Self { whole, first, len })
        };
        (1..whole.len.ilog2()).map_while(|power| narrowed(1 << power)).last()
    }

    /// The transform of the series that it gives.
    pub fn transform(&self) -> Transform {
        self.whole.part(self.first, self.len)
    }

    /// `y` with only these bins, from [`SPREAD`] of the new samples earlier.
    pub fn apply(&self, y: &Resampled, backend: &Backend) -> Result<Resampled> {
        let Self { whole, first, len } = *self;
        let part = self.transform();
        let factor = whole.len / len;
        let lead = SPREAD as f64 * part.step();
        let lowest = part.lowest();
        let spacing = 1.0 / (len as f64 * part.step());
        let taper = f!(|([m], bin): ([usize; 1], Complex<f32>)| {
            let beyond = ((m as f32 / len as f32 - 0.5).abs() - FLAT) / (0.5 - FLAT);
            let weight = (STEEPNESS * (2.0 * beyond - 1.0)).erfc() / (2 * factor) as f32;
            bin * turn(-(lowest + m as f64 * spacing) * lead) * weight
        });
        let narrow = |y: &Vector<Complex<f32>>| {
            let sample = f!(|i: usize| if i < y.len() { y[i] } else { Complex::new(0.0, 0.0) });
            let bins = indices(whole.len).map(sample).fft().slice_axis(0, first..first + len);
            let samples = y.len().div_ceil(factor) + 2 * SPREAD;
            bins.enumerate().map(taper).ifft().slice([..samples]).run(backend)
        };
        Ok(Resampled {
            a: narrow(&y.a)?,
            b: narrow(&y.b)?,
            start: y.start - lead,
            step: part.step(),
            heterodyne: lowest + 0.5 / part.step(),
        })
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;
    use crate::Grid;
    use crate::resample::Sinc;
    use crate::series::Heterodyne;
    use crate::template::integral;

    /// F_a of the first bin, by its definition.
    fn amplitude(y: &Resampled, spin: [f64; SPINS]) -> Complex<f64> {
        let lowest = y.heterodyne - 0.5 / y.step;
        let term = |(i, y_a): (usize, &Complex<f32>)| {
            let elapsed = i as f64 * y.step;
            let cycles = lowest * elapsed - taylor(integral(spin), y.start + elapsed);
            Complex::new(f64::from(y_a.re), f64::from(y_a.im)) * Complex::cis(TAU * cycles.fract())
        };
        y.a.read().unwrap().iter().enumerate().map(term).sum::<Complex<f64>>() * y.step
    }

    #[test]
    fn a_zoom_keeps_the_amplitudes_of_any_template_that_it_fits() {
        let backend = "cpu".parse().unwrap();
        let grid = Grid { step: 1e-5, bins: 100 };
        let heterodyne = Heterodyne::new(180_000..180_200, 1800.0, &Sinc::new(8).unwrap());
        let whole = Transform::new(grid, &heterodyne, 4000).unwrap();
        let mut y = Resampled::new(whole.len / 3, whole.step(), &heterodyne, &backend).unwrap();
        let mut rng = Rng::new(1, 0);
        y.a.write().unwrap().fill_with(|| Complex::new(rng.normal(), rng.normal()));
        y.start = -16_000.0;
        let noise = (y.a.len() as f64).sqrt() * y.step;

        let mut factors = Vec::new();
        for (hertz, f1dot) in [(100.05, 0.0), (100.01, -1e-7), (100.07, 8e-7), (100.05, 3e-6)] {
            let spin = [hertz, f1dot, 1e-13, 0.0, 0.0, 0.0, 0.0];
            let Some(zoom) = Zoom::fitting(spin, whole, [&y].into_iter()) else { continue };
            let zoomed = zoom.apply(&y, &backend).unwrap();
            for bin in [0, grid.bins - 1] {
                let mut spin = spin;
                spin[0] += bin as f64 * grid.step;
                let error = (amplitude(&zoomed, spin) - amplitude(&y, spin)).norm() / noise;
                assert!(error < 2e-5, "{spin:?}: {error:e}");
            }
            factors.push(whole.len / zoom.len);
        }
        assert_eq!(factors, [64, 16, 2]);
    }
}
