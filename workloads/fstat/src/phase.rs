//! Phases, which are counted in cycles.

use std::f32::consts::TAU;

use skel::Complex;

/// `E(x) = exp(2πi x)`. Whole cycles are dropped in `f64`, as an `f32` could not hold the rest.
#[skel::func]
pub fn turn(cycles: f64) -> Complex<f32> {
    Complex::cis(TAU * (cycles - cycles.round_ties_even()) as f32)
}

/// `Σ terms[m] x^m / m!`
#[skel::func]
pub fn taylor<const N: usize>(terms: [f64; N], x: f64) -> f64 {
    (0..N).rev().fold(0.0, |sum, m| terms[m] + sum * (x * (1.0 / (m + 1) as f64)))
}
