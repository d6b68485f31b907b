//! Resamples a detector's series to even steps of time at the barycentre.

use std::f32::consts::PI;

use skel::prelude::*;
use skel::{Captured, Result};

use crate::Error;
use crate::barycentre::Arrival;
use crate::detector::Detector;
use crate::phase::turn;
use crate::series::{Heterodyne, latest};

/// More would take long, and gain nothing in `f32`.
const MAX_TERMS: usize = 1024;
/// The interpolator takes so many taps side by side.
const LANES: usize = 4;

/// A detector's series in the source's time, for one sky position and orbit.
///
/// It is heterodyned, and its odd samples are negated, which moves the band to the middle of a
/// transform.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Resampled {
    /// y_a, the series times the antenna pattern a and the root of each SFT's weight.
    pub a: Vector<Complex<f32>>,
    /// y_b, the same with b.
    pub b: Vector<Complex<f32>>,
    /// The time of the first sample, in seconds from [`Search::middle`](crate::Search::middle).
    pub start: f64,
    /// The seconds from one sample to the next.
    pub step: f64,
    /// The frequency that was subtracted, in Hz.
    pub heterodyne: f64,
}

/// One SFT at the barycentre, whose time is taken as linear in the detector's.
#[derive(Clone, Copy, Element)]
struct Span {
    /// The last sample that it covers.
    last: usize,
    /// The detector's time t′ is `origin + pace * (τ − τ⁰)`.
    origin: f64,
    pace: f64,
    /// The antenna patterns, times √w.
    a: f32,
    b: f32,
}

impl Resampled {
    pub(crate) fn new(
        len: usize,
        step: f64,
        heterodyne: &Heterodyne,
        backend: &Backend,
    ) -> Result<Self> {
        let zeros = || backend.full([len], Complex::new(0.0, 0.0));
        Ok(Self { a: zeros()?, b: zeros()?, start: 0.0, step, heterodyne: heterodyne.frequency() })
    }
}

impl Detector {
    /// Resamples x to even steps of the time that [`Self::barycentre`] found. `middle` is t_mid.
    pub fn resample(
        &mut self,
        heterodyne: &Heterodyne,
        Sinc { reach, taper }: &Sinc,
        middle: f64,
        backend: &Backend,
    ) -> Result<()> {
        let Self { starts, weights, arrivals, resampled: out, .. } = self;
        let series = &self.series;
        let half = heterodyne.duration / 2.0;
        let step = out.step;
        let carrier = out.heterodyne;
        let tau0 = arrivals[0].tau - arrivals[0].rate * half;
        out.start = tau0 - middle;

        let sample = |tau: f64| (((tau - tau0) / step).round() as usize).min(out.a.len() - 1);
        let firsts: Vector<_> = arrivals.iter().map(|it| sample(it.tau - it.rate * half)).collect();
        let span = |(s, &Arrival { tau, rate, a, b }): (usize, &Arrival)| Span {
            last: sample(tau + rate * half),
            origin: starts[s] - starts[0] + half + (tau0 - tau) / rate,
            pace: 1.0 / rate,
            a: (a * weights[s].sqrt()) as f32,
            b: (b * weights[s].sqrt()) as f32,
        };
        let spans: Vector<_> = arrivals.iter().enumerate().map(span).collect();

        let samples_a_second = 1.0 / heterodyne.step();
        let reach = *reach;
        let resampled = indices(out.a.shape()).map(f!(|[i]| {
            let span = spans[latest(firsts, i)];
            let elapsed = i as f64 * step;
            let time = if i == 0 { 0.0 } else { span.origin + span.pace * elapsed };
            let y = if i <= span.last {
                interpolate(series, time * samples_a_second, taper, reach)
                    * turn(carrier * (time - elapsed) + 0.5 * i as f64)
            } else {
                Complex::new(0.0, 0.0)
            };
            (y * span.a, y * span.b)
        }));
        resampled.run_into((&mut out.a, &mut out.b), backend)
    }
}

/// The windowed sinc that interpolates.
pub(crate) struct Sinc {
    /// P: it reads this many samples on either side of the nearest.
    reach: usize,
    /// Hamming's window, with the sign and the π of each tap's sinc. Zeros fill the last lanes.
    taper: Vector<[f32; LANES]>,
}

impl Sinc {
    pub fn new(reach: usize) -> crate::Result<Self> {
        if !(1..=MAX_TERMS).contains(&reach) {
            let cause = format!("the sinc may have from 1 to {MAX_TERMS} terms, not {reach}");
            return Err(Error::Parameter(cause));
        }
        let weight = |tap: usize| {
            let m = tap as f32 - reach as f32;
            let hamming = 0.54 + 0.46 * (PI * m / reach as f32).cos();
            if tap <= 2 * reach { hamming * (PI * m).cos() / PI } else { 0.0 }
        };
        let lanes = |first: usize| std::array::from_fn(|lane| weight(first + lane));
        Ok(Self { reach, taper: (0..=2 * reach).step_by(LANES).map(lanes).collect() })
    }

    pub fn taps(&self) -> usize {
        2 * self.reach + 1
    }

    /// The zeros that it needs before a series and after it.
    pub fn margins(&self) -> [usize; 2] {
        [self.reach, LANES * self.taper.len() - 1 - self.reach]
    }
}

/// x̃ at sample `u`: a windowed sinc around the nearest, in which one sine serves every tap.
#[skel::func]
fn interpolate(
    padded: Captured<Complex<f32>, 1>,
    u: f64,
    taper: Captured<[f32; LANES], 1>,
    reach: usize,
) -> Complex<f32> {
    let zero = Complex::new(0.0, 0.0);
    if u < 0.0 || u > (padded.len() - LANES * taper.len()) as f64 {
        return zero;
    }
    let nearest = (u + 0.5) as usize;
    let offset = (u - nearest as f64) as f32;
    if offset.abs() < 2e-4 {
        return padded[nearest + reach];
    }
    let mut sums = [zero; LANES];
    let mut whole = reach as f32;
    for (n, weights) in taper.iter().enumerate() {
        let samples = &padded[nearest + LANES * n..][..LANES];
        for lane in 0..LANES {
            sums[lane] += samples[lane] * (weights[lane] / (offset + (whole - lane as f32)));
        }
        whole -= LANES as f32;
    }
    sums.into_iter().sum::<Complex<f32>>() * (PI * offset).sin()
}
