//! Convolution through the Fourier transform, against a plain sum at some of its results.

use skel::Result;
use skel::prelude::*;
use support::windows::folded;
use support::{assert_same, backends, devices, floats};

const IMAGE: [usize; 2] = [310, 340];
const FILTER: [usize; 2] = [70, 65];

fn random<const N: usize>(seed: u64, shape: [usize; N]) -> Array<f32, N> {
    Array::from_vec(shape, floats(seed, shape.iter().product())).unwrap()
}

/// Compares about 100 results, the last among them, with the sum of `term([row, column, i, j])`.
fn check(results: &[f32], width: usize, taps: [usize; 2], term: impl Fn([usize; 4]) -> f32) {
    // A result's typical size, which its error is relative to.
    let typical = ((taps[0] * taps[1]) as f64).sqrt() / 3.0;
    for (n, &result) in results.iter().enumerate().rev().step_by((results.len() / 100) | 1) {
        let terms =
            (0..taps[0] * taps[1]).map(|k| term([n / width, n % width, k / taps[1], k % taps[1]]));
        let sum: f64 = terms.map(f64::from).sum();
        assert!((f64::from(result) - sum).abs() < 4e-6 * typical, "{result} at {n}, not {sum}");
    }
}

fn check_convolution(shape: [usize; 2], taps: [usize; 2], edges: [Edge<f32>; 2]) -> Result<()> {
    let (image, filter) = (random(1, shape), random(2, taps));
    let (x, w) = (image.read()?, filter.read()?);
    for backend in backends() {
        let sums = image.convolve(&filter, edges).run(&backend)?;
        assert!(backend.counters().passes > 8, "{backend} summed directly");
        check(sums.read()?, shape[1], taps, |[r, c, i, j]| {
            let place = |axis: usize, at: usize, tap: usize| {
                let at = (at + taps[axis] / 2).cast_signed() - tap.cast_signed();
                folded(at, shape[axis], edges[axis])
            };
            let item = place(1, c, j).and_then(|c| Ok(x[place(0, r, i)? * shape[1] + c]));
            w[i * taps[1] + j] * item.unwrap_or_else(|constant| constant)
        });
    }
    Ok(())
}

#[test]
fn a_large_filter_is_flipped_and_centred_as_a_small_one_is() -> Result<()> {
    check_convolution(IMAGE, FILTER, [Edge::Constant(0.5), Edge::Constant(0.0)])
}

#[test]
fn it_may_reach_further_than_the_image_is_long() -> Result<()> {
    check_convolution([40, 340], [161, 161], [Edge::Wrap, Edge::Reflect])?;
    check_convolution([1, 28_000], [2, 5001], [Edge::Constant(0.75), Edge::Clamp])
}

#[test]
fn a_long_filter_is_correlated_tile_by_tile() -> Result<()> {
    let (signal, filter) = (random(3, [90_000]), random(4, [4000]));
    let (x, w) = (signal.read()?, filter.read()?);
    for backend in backends() {
        let sums = signal.correlate(&filter, Edge::Valid).run(&backend)?;
        assert!(backend.counters().passes > 8, "{backend} summed directly");
        assert_eq!(sums.len(), 86_001);
        check(sums.read()?, sums.len(), [1, 4000], |[_, c, _, j]| w[j] * x[c + j]);
    }
    Ok(())
}

/// Holds a ninth of the results to 1e-5 of their own sum of |weight x item|, or to the direct sum.
fn check_accuracy(
    case: &str,
    image: &Matrix<f32>,
    filter: &Matrix<f32>,
    backend: &Backend,
) -> Result<()> {
    let edge = Edge::Constant(0.0);
    let stride = [3, 3];
    let sums = image.correlate(filter, edge).run(backend)?.step(0, 3).step(1, 3).run(backend)?;
    let direct = image.correlate(filter, edge).stride(stride).run(backend)?;
    let wide = |absolute: bool| {
        let widen = f!(|v: f32| (if absolute { v.abs() } else { v }) as f64);
        image
            .map(widen)
            .correlate(filter.map(widen), Edge::Constant(0.0))
            .stride(stride)
            .run(backend)
    };
    let (exact, masses) = (wide(false)?, wide(true)?);
    for (n, (&sum, direct)) in sums.read()?.iter().zip(direct.read()?).enumerate() {
        let (exact, mass) = (exact.read()?[n], masses.read()?[n]);
        let is_direct = sum.to_bits() == direct.to_bits() || sum.is_nan() && direct.is_nan();
        let is_close = (f64::from(sum) - exact).abs() <= 1e-5 * mass;
        assert!(is_direct || is_close, "{backend}, {case}: item {n} is {sum}, not {exact}");
    }
    Ok(())
}

#[test]
fn every_result_is_accurate_beside_its_own_terms() -> Result<()> {
    let shape @ [_, width] = [400, 512];
    let noise = random(1, shape);
    let noise = noise.read()?;
    /// From a row, a column and noise.
    type Pixel = fn(usize, usize, f32) -> f32;
    let images: [(&str, Pixel); 8] = [
        ("a dark quarter", |_, c, _| if c < 128 { 1e-3 } else { 1e6 }),
        ("a dim quarter", |_, c, v| if c < 128 { 0.1 * v } else { v }),
        ("a black corner", |r, c, _| if r < 130 && c < 130 { 0.0 } else { 60_000.0 }),
        ("a slope of 12 decades", |_, c, v| v * (c as f32 / 18.5).exp()),
        ("every other column", |_, c, v| v * (c % 2) as f32),
        ("stars", |_, _, v| if v > 0.9995 { 1e5 } else { 1.0 + v }),
        ("a NaN and an infinity", |r, c, v| {
            [f32::NAN, f32::INFINITY, v][(r + c / 300 + c % 300).min(2)]
        }),
        ("tiny", |_, _, v| v * 1e-30),
    ];
    let signed = random(2, [65, 65]);
    let comb = signed.enumerate().map(f!(|([_, c], w)| w.abs() * (c % 2) as f32));
    let filters =
        [Matrix::full([65, 65], 1.0 / 4225.0)?, comb.run(&"cpu".parse()?)?, signed.clone()];
    // Unoptimised, the CPU would take minutes over the direct sums.
    let is_quick = |backend: &Backend| backend.memory().is_some() || !cfg!(debug_assertions);
    for backend in backends().iter().filter(|it| is_quick(it)) {
        for (n, (case, item)) in images.into_iter().enumerate() {
            let items = noise.iter().enumerate().map(|(n, &v)| item(n / width, n % width, v));
            let image = Matrix::from_vec(shape, items.collect())?;
            for filter in [&filters[0], &filters[1 + n % 2]] {
                check_accuracy(case, &image, filter, backend)?;
            }
        }
    }
    Ok(())
}

#[test]
fn weights_that_a_transform_would_overflow_are_summed_directly() -> Result<()> {
    let step = |reach, height| move |n: usize| if n.abs_diff(9000) <= reach { height } else { 0.0 };
    let signal = Vector::from_iter((0..200_000).map(step(0, 0.5)));
    let filter = Vector::full([2001], f32::MAX)?;
    let expected = Vec::from_iter((0..200_000).map(step(1000, f32::MAX / 2.0)));
    for backend in &devices() {
        let sums = signal.convolve(&filter, Edge::Clamp).run(backend)?;
        assert!(backend.counters().passes > 1, "{backend} never meant to transform");
        assert_same(backend, "sums", sums.read()?, &expected);
    }
    Ok(())
}

#[test]
fn only_the_tiles_that_need_it_are_summed_directly() -> Result<()> {
    let (mut signal, filter) = (random(3, [200_000]), random(4, [2000]));
    signal.write()?[0] = 1e9;
    for backend in &devices() {
        let sums = signal.correlate(&filter, Edge::Clamp);
        let mixed = sums.run(backend)?;
        let direct = sums.direct().run(backend)?;
        let (mixed, direct) = (mixed.read()?, direct.read()?);
        assert_eq!(mixed[..5000], direct[..5000], "{backend}");
        let same = mixed.iter().zip(direct).filter(|(a, b)| a == b).count();
        assert!(same < mixed.len() / 4, "{backend}: {same} results have the direct sum's bits");
    }
    Ok(())
}
