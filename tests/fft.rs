//! The Fourier transform against its definition, in `f64`, on every backend.

use std::f64::consts::TAU;

use skel::prelude::*;
use skel::{ErrorKind, Result};

type C = Complex<f64>;

/// The relative L2 error that the manual states, in units of the type's epsilon.
const BOUND: f64 = 8.0;
/// Longer lines are compared at this many results, spread over the line.
const PROBES: usize = 48;

fn noise<T: Float>(len: usize) -> Vec<Complex<T>> {
    let reals = support::doubles(len as u64, 2 * len);
    reals.chunks(2).map(|pair| Complex::new(T::of(pair[0]), T::of(pair[1]))).collect()
}

fn widen<T: Float>(items: &[Complex<T>]) -> Vec<C> {
    items.iter().map(|z| C::new(f64::of(z.re), f64::of(z.im))).collect()
}

/// Halving keeps the reference's own rounding error far below the bound.
fn pairwise_sum(terms: &[C]) -> C {
    match terms.split_at(terms.len() / 2) {
        ([], one) => one[0],
        (left, right) => pairwise_sum(left) + pairwise_sum(right),
    }
}

/// Checks `results` against `scale * Σ line[j] exp(sign 2πi jk / n)`.
fn check<T: Float>(what: &str, line: &[Complex<T>], results: &[Complex<T>], sign: f64, scale: f64) {
    let (line, results, len) = (widen(line), widen(results), line.len());
    let turn = |n: usize| (if 2 * n > len { n as f64 - len as f64 } else { n as f64 }) / len as f64;
    let roots: Vec<_> = (0..len).map(|n| C::cis(sign * TAU * turn(n))).collect();
    let probes: Vec<_> = (0..results.len()).rev().step_by((results.len() / PROBES) | 1).collect();
    let error = |&k: &usize| {
        let terms: Vec<_> =
            line.iter().enumerate().map(|(j, item)| item * roots[j * k % len]).collect();
        (pairwise_sum(&terms) * scale - results[k]).norm_sqr()
    };
    // By Parseval's theorem, this is the mean square of all results.
    let power = line.iter().map(C::norm_sqr).sum::<f64>() * scale * scale;
    let error = (probes.iter().map(error).sum::<f64>() / probes.len() as f64 / power).sqrt();
    let epsilons = error / f64::of(T::epsilon());
    println!("{what}, length {len}: {epsilons:.2} epsilons");
    assert!(epsilons <= BOUND, "{what}, length {len}: off by {epsilons} epsilons");
}

fn forward<T: Float>(lengths: &[usize]) -> Result<()> {
    for backend in support::backends() {
        for line in lengths.iter().map(|&len| noise::<T>(len)) {
            let spectrum = View::from(&line).fft().run(&backend)?;
            check(&backend.to_string(), &line, spectrum.read()?, -1.0, 1.0);
        }
    }
    Ok(())
}

#[test]
fn powers_of_two() -> Result<()> {
    forward::<f32>(&[1, 2, 32, 256, 1 << 14, 1 << 17])
}

/// Little enough for `scripts/oclgrind`.
mod small {
    #[test]
    fn one_pass_and_two() -> skel::Result<()> {
        super::forward::<f32>(&[6, 7 * 11 * 13])
    }
}

#[test]
fn mixed_radices() -> Result<()> {
    forward::<f32>(&[6, 243, 7 * 11 * 13, 5700, 30_000])
}

#[test]
fn primes() -> Result<()> {
    forward::<f32>(&[17, 8191])
}

#[test]
fn double_precision() -> Result<()> {
    forward::<f64>(&[1 << 14, 360, 8191])
}

#[test]
#[ignore = "the reference takes minutes in a debug build"]
fn millions_of_items() -> Result<()> {
    forward::<f32>(&[1 << 21, 1_000_003])?;
    forward::<f64>(&[1 << 21, 1_000_003])
}

/// Such lines take another path on the CPU. An impulse's transform is known at every frequency.
#[test]
fn impulses_in_lines_too_long_for_the_cache() -> Result<()> {
    let len = 1000 * 1050;
    let places = [1, 654_321];
    let mut lines = Matrix::full([2, len], Complex::new(0.0_f32, 0.0))?;
    for (line, place) in places.iter().enumerate() {
        lines.write()?[line * len + place].re = len as f32;
    }
    // The first works in its target. The second scales its results, and so needs room of its own.
    let cpu = "cpu:2".parse()?;
    for (results, sign, size) in
        [(lines.fft().run(&cpu)?, -1.0, len), (lines.ifft().run(&cpu)?, 1.0, 1)]
    {
        for (line, place) in results.read()?.chunks(len).zip(places) {
            for (k, result) in widen(line).iter().enumerate() {
                let exact = C::cis(sign * TAU * (k * place % len) as f64 / len as f64);
                let error = (result / size as f64 - exact).norm();
                assert!(error <= BOUND * f64::from(f32::EPSILON), "{place}, {k}: {error}");
            }
        }
    }
    Ok(())
}

#[test]
fn the_inverse_divides_by_the_length() -> Result<()> {
    for backend in support::backends() {
        for line in [32, 360, 17].map(noise::<f32>) {
            let series = View::from(&line).ifft().run(&backend)?;
            check(&backend.to_string(), &line, series.read()?, 1.0, 1.0 / line.len() as f64);
        }
    }
    Ok(())
}

#[test]
fn reals_give_half_of_the_spectrum() -> Result<()> {
    for backend in support::backends() {
        for len in [1, 15, 17, 1 << 14] {
            let reals: Vec<f32> = noise(len).iter().map(|z| z.re).collect();
            let spectrum = View::from(&reals).rfft().run(&backend)?;
            assert_eq!(spectrum.shape(), [len / 2 + 1]);
            let line: Vec<_> = reals.into_iter().map(Complex::from).collect();
            check(&backend.to_string(), &line, spectrum.read()?, -1.0, 1.0);
        }
    }
    Ok(())
}

#[test]
fn lines_along_each_axis_are_transformed_apart() -> Result<()> {
    let cpu: Backend = "cpu".parse()?;
    let reals = Tensor3::from_vec([17, 300, 10], support::floats(7, 17 * 300 * 10))?;
    let items = reals.map(f!(|re| Complex::new(re, 0.0))).run(&cpu)?;
    for backend in support::backends() {
        for (axis, order) in [(0, [1, 2, 0]), (1, [0, 2, 1]), (2, [0, 1, 2])] {
            let lines = items.permute(order).run(&cpu)?;
            for spectra in
                [items.fft().along(axis).run(&backend)?, reals.rfft().along(axis).run(&backend)?]
            {
                let results = spectra.permute(order).run(&cpu)?;
                let lines = lines.read()?.chunks(items.shape()[axis]);
                let pairs = lines.zip(results.read()?.chunks(spectra.shape()[axis]));
                for (line, results) in pairs.rev().step_by(13) {
                    check(&format!("{backend}, axis {axis}"), line, results, -1.0, 1.0);
                }
            }
        }
    }
    Ok(())
}

/// A device's block takes many short lines, and hands their items around in another way for each length.
#[test]
fn many_short_lines() -> Result<()> {
    for backend in support::backends() {
        for len in [4, 16, 45, 256] {
            let lines = Matrix::from_vec([301, len], noise::<f32>(301 * len))?;
            let spectra = lines.fft().run(&backend)?;
            let pairs = lines.read()?.chunks(len).zip(spectra.read()?.chunks(len));
            for (line, results) in pairs.step_by(20) {
                check(&backend.to_string(), line, results, -1.0, 1.0);
            }
        }
    }
    Ok(())
}

#[test]
fn maps_fuse_and_data_stays_on_the_device() -> Result<()> {
    for backend in support::backends() {
        let wave = indices([32])
            .map(f!(|[j]| Complex::cis(std::f32::consts::TAU * (5 * j) as f32 / 32.0)));
        let is_loud = wave.fft().map(f!(|z| z.norm() > 1.0)).run(&backend)?;
        let counters = backend.counters();
        assert_eq!((counters.passes, counters.uploads, counters.downloads), (1, 0, 0), "{backend}");
        assert_eq!(is_loud.read()?, std::array::from_fn::<_, 32, _>(|k| k == 5), "{backend}");
    }
    Ok(())
}

#[test]
fn an_empty_or_absent_axis_is_an_error() -> Result<()> {
    let empty = Matrix::<f32>::from_vec([0, 4], Vec::new())?;
    for backend in support::backends() {
        assert_eq!(empty.rfft().run(&backend)?.shape(), [0, 3]);
        for (axis, cause) in [(0, "empty"), (2, "no axis 2")] {
            support::assert_error(empty.rfft().along(axis).run(&backend), ErrorKind::Shape, cause);
        }
    }
    Ok(())
}

#[test]
fn several_axes_are_each_in_turn_and_irfft_undoes_rfft() -> Result<()> {
    for backend in &support::backends() {
        for shape @ [rows, _] in [[32, 32], [6, 7]] {
            let x: Vector<f32> = noise(shape.iter().product()).iter().map(|z| z.re).collect();
            let x = x.reshape(shape)?;
            let spectrum = x.rfft().axes([1, 0]).run(backend)?;
            let in_turn = x.rfft().along(0).fft().along(1).run(backend)?;
            assert_eq!(spectrum.read()?, in_turn.read()?, "{backend}");
            let back = spectrum.irfft(rows).axes([1, 0]).run(backend)?;
            let is_near =
                |(a, b): (&f32, &f32)| f64::from((a - b).abs()) <= BOUND * f64::from(f32::EPSILON);
            assert!(back.read()?.iter().zip(x.read()?).all(is_near), "{backend}");

            let mistakes =
                [spectrum.irfft(rows + 2).along(0).shape(), spectrum.ifft().axes([1, 1]).shape()];
            assert_eq!(mistakes.map(|it| it.unwrap_err().kind()), [ErrorKind::Shape; 2]);
        }
    }
    Ok(())
}
