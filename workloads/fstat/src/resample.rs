//! Resamples a detector's series to even steps of time at the barycentre.

use std::f32::consts::PI;

use skel::prelude::*;
use skel::{Captured, Result};

use crate::barycentre::Arrival;
use crate::phase::turn;
use crate::series::{Heterodyne, latest};

/// P: the interpolator reads this many samples on either side of the nearest.
pub(crate) const REACH: usize = 8;
const TAPS: usize = 2 * REACH + 1;

/// A detector's series at the barycentre, for one sky position.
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

/// What is known of a detector's SFTs.
pub(crate) struct Sfts<'a> {
    pub starts: &'a [f64],
    pub weights: &'a [f64],
    pub arrivals: &'a [Arrival],
}

impl Resampled {
    pub(crate) fn new(len: usize, step: f64, heterodyne: &Heterodyne) -> Result<Self> {
        let zeros = || Vector::full([len], Complex::new(0.0, 0.0));
        Ok(Self { a: zeros()?, b: zeros()?, start: 0.0, step, heterodyne: heterodyne.frequency() })
    }

    /// Fills it from x, for the wave that `sfts` describes. `middle` is t_mid.
    pub(crate) fn resample(
        &mut self,
        series: &Vector<Complex<f32>>,
        sfts: Sfts,
        (heterodyne, middle): (&Heterodyne, f64),
        backend: &Backend,
    ) -> Result<()> {
        let (half, step, carrier) = (heterodyne.duration / 2.0, self.step, self.heterodyne);
        let tau0 = sfts.arrivals[0].tau - sfts.arrivals[0].rate * half;
        self.start = tau0 - middle;

        let sample = |tau: f64| (((tau - tau0) / step).round() as usize).min(self.a.len() - 1);
        let firsts: Vector<_> =
            sfts.arrivals.iter().map(|it| sample(it.tau - it.rate * half)).collect();
        let span = |(s, &Arrival { tau, rate, a, b }): (usize, &Arrival)| Span {
            last: sample(tau + rate * half),
            origin: sfts.starts[s] - sfts.starts[0] + half + (tau0 - tau) / rate,
            pace: 1.0 / rate,
            a: (a * sfts.weights[s].sqrt()) as f32,
            b: (b * sfts.weights[s].sqrt()) as f32,
        };
        let spans: Vector<_> = sfts.arrivals.iter().enumerate().map(span).collect();

        let (samples_a_second, taper) = (1.0 / heterodyne.step(), taper());
        let resampled = indices(self.a.shape()).map(f!(|[i]| {
            let (span, elapsed) = (spans[latest(firsts, i)], i as f64 * step);
            let time = if i == 0 { 0.0 } else { span.origin + span.pace * elapsed };
            let y = if i <= span.last {
                interpolate(series, time * samples_a_second, taper)
                    * turn(carrier * (time - elapsed) + 0.5 * i as f64)
            } else {
                Complex::new(0.0, 0.0)
            };
            (y * span.a, y * span.b)
        }));
        resampled.run_into((&mut self.a, &mut self.b), backend)
    }
}

/// Hamming's window, with the sign and the π of each tap's sinc.
fn taper() -> [f32; TAPS] {
    std::array::from_fn(|tap| {
        let m = tap as f32 - REACH as f32;
        (0.54 + 0.46 * (PI * m / REACH as f32).cos()) * (PI * m).cos() / PI
    })
}

/// x̃ at sample `u`: a windowed sinc around the nearest, in which one sine serves every tap.
#[skel::func]
fn interpolate(padded: Captured<Complex<f32>, 1>, u: f64, taper: [f32; TAPS]) -> Complex<f32> {
    if u < 0.0 || u > (padded.len() - TAPS) as f64 {
        return Complex::new(0.0, 0.0);
    }
    let nearest = (u + 0.5) as usize;
    let offset = (u - nearest as f64) as f32;
    if offset.abs() < 2e-4 {
        return padded[nearest + REACH];
    }
    let weight = |tap: usize| taper[tap] / (offset + (REACH as f32 - tap as f32));
    let sum: Complex<f32> = (0..TAPS).map(|tap| padded[nearest + tap] * weight(tap)).sum();
    sum * (PI * offset).sin()
}
