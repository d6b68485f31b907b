//! Convolution, which must have the bits of a plain loop of multiply-adds.

use std::fmt::Debug;

use skel::prelude::*;
use skel::{Arithmetic, Result};
use support::operators::{double, float};
use support::reference::{self, item};
use support::windows::{Windows, edges};
use support::{Item, backends, check, check_on, devices, random};

/// An item that can be convolved.
pub trait Sample: Arithmetic + Item + Debug {
    fn from_bits(bits: u64) -> Self;
    fn multiply_add(self, item: Self, sum: Self) -> Self;
}

macro_rules! samples {
    ($($ty:ty: $from_bits:expr, $multiply_add:expr;)*) => {$(
        impl Sample for $ty {
            fn from_bits(bits: u64) -> Self {
                $from_bits(bits)
            }
            fn multiply_add(self, item: Self, sum: Self) -> Self {
                $multiply_add(self, item, sum)
            }
        }
    )*};
}
samples! {
    f32: float, f32::mul_add;
    f64: double, f64::mul_add;
    u8: |bits| bits as u8, |a: u8, b, c| a.wrapping_mul(b).wrapping_add(c);
    i32: |bits| bits as i32, |a: i32, b, c| a.wrapping_mul(b).wrapping_add(c);
    Complex<f32>: |bits| Complex::new(float(bits), float(bits << 32)), |a, b, c| a * b + c;
}

fn weighed<T: Sample, const N: usize>(
    x: &Array<T, N>,
    weights: &[T],
    windows: Windows<T, N>,
) -> Array<T, N> {
    windows.map(x, |w| {
        w.items().zip(weights).fold(T::zero(), |sum, (item, weight)| weight.multiply_add(item, sum))
    })
}

fn convolved<T: Sample, const N: usize>(
    x: &Array<T, N>,
    filter: &Array<T, N>,
    edges: impl Into<[Edge<T>; N]>,
) -> Array<T, N> {
    let size = filter.shape();
    let mut weights = filter.read().unwrap().to_vec();
    weights.reverse();
    // Flipping an even filter moves its centre too.
    let before = size.map(|len| (len - 1) / 2);
    weighed(x, &weights, Windows { before, ..Windows::new(size, edges) })
}

/// Checks the default tiling on every backend, and then each of `factors` on the devices.
#[track_caller]
pub fn check_filter<T: Sample, const N: usize>(
    shape: [usize; N],
    size: [usize; N],
    edge: Edge<T>,
    factors: impl IntoIterator<Item = usize>,
) {
    let (x, filter) = (random(shape, T::from_bits), random(size, T::from_bits));
    let case = format!("{shape:?} by {size:?}, {edge:?}");
    let expected = convolved(&x, &filter, edge);
    check(&case, x.convolve(&filter, edge), expected.read().unwrap());
    for factor in factors {
        for backend in devices() {
            let tiled = x.convolve(&filter, edge).tiling(factor);
            check_on(&backend, format!("{case}, tiling {factor}"), tiled, expected.read().unwrap());
        }
    }
}

#[test]
fn every_tiling_factor_fills_ragged_rows() {
    for shape in [[19, 37], [263, 131]] {
        check_filter::<f32, 2>(shape, [5, 5], Edge::Reflect, 1..=16);
    }
}

#[test]
fn every_tiling_factor_fills_aligned_rows() {
    for shape in [[19, 36], [131, 260], [256, 128]] {
        check_filter(shape, [4, 3], Edge::Constant(0.5_f32), 1..=16);
    }
}

#[test]
fn takes_every_edge_mode() {
    for edge in edges(0.25_f32) {
        check_filter([35, 133], [3, 3], edge, []);
    }
}

#[test]
fn wide_rows_are_read_where_they_lie() -> Result<()> {
    // The CPU's blocks are 2048 wide, and it takes up to 64 columns at a time.
    for (width, size) in [(512, [3, 3]), (577, [5, 5]), (640, [2, 9]), (2048 + 33, [1, 4])] {
        check_filter::<f32, 2>([10, width], size, Edge::Mirror, []);
    }
    check_filter::<f64, 2>([7, 300], [3, 3], Edge::Valid, []);
    check_filter::<f32, 3>([3, 6, 530], [2, 3, 3], Edge::Constant(1.0), []);
    let (x, filter) = (random([23, 1100], float), random([2, 3], float));
    for stride in [[3, 1], [1, 2]] {
        let windows = Windows { stride, ..Windows::new([2, 3], [Edge::Wrap; 2]) };
        let result = x.correlate(&filter, windows.edges).stride(stride);
        check(format!("stride {stride:?}"), result, weighed(&x, filter.read()?, windows).read()?);
    }
    Ok(())
}

#[test]
fn filters_may_be_even_flat_or_larger_than_the_image() {
    for size in [[1, 1], [2, 2], [1, 7], [6, 1], [7, 10]] {
        check_filter::<f32, 2>([35, 132], size, Edge::Mirror, []);
    }
    check_filter::<f32, 2>([3, 2], [8, 9], Edge::Wrap, []);
    check_filter::<f32, 2>([3, 2], [8, 9], Edge::Valid, []);
    check_filter::<f32, 2>([0, 5], [3, 3], Edge::Wrap, []);
}

#[test]
fn large_filters_are_tiled_too() {
    check_filter::<f32, 2>([70, 132], [9, 9], Edge::Clamp, []);
    check_filter::<f32, 2>([41, 131], [33, 33], Edge::Clamp, [5, 16]);
}

/// With so many weights, a thread of an NVIDIA GPU takes twice the columns.
#[test]
fn heavy_filters_fill_ragged_rows() {
    check_filter::<f32, 2>([43, 140], [11, 12], Edge::Reflect, [3]);
    check_filter::<f32, 2>([19, 181], [8, 45], Edge::Valid, []);
}

#[test]
fn vectors_take_short_and_long_filters() {
    for len in [9, 1023, 1025, 4097, 33_001] {
        check_filter::<f32, 1>([len], [8], Edge::Reflect, [1, 3, 16]);
    }
    check_filter::<f32, 1>([4100], [257], Edge::Wrap, []);
    check_filter::<f32, 1>([1001], [3001], Edge::Constant(1.0), []);
}

#[test]
fn tensors_take_filters_of_their_rank() {
    check_filter::<f32, 3>([9, 18, 37], [3, 2, 3], Edge::Mirror, [5]);
    check_filter::<f32, 4>([5, 6, 7, 12], [2, 3, 1, 3], Edge::Constant(1.0), []);
}

#[test]
fn a_filter_may_be_too_large_for_shared_memory() {
    // The first is too large for a GPU, and the others for any device.
    check_filter::<f64, 2>([5, 9], [90, 91], Edge::Reflect, [4]);
    check_filter::<f64, 2>([2, 9], [270, 271], Edge::Wrap, []);
    check_filter::<f64, 1>([41], [80_000], Edge::Constant(0.5), []);
}

#[test]
fn takes_integers_doubles_and_complex_numbers() {
    for shape in [[21, 144], [21, 139]] {
        check_filter::<u8, 2>(shape, [3, 4], Edge::Clamp, []);
        check_filter::<f64, 2>(shape, [3, 4], Edge::Wrap, []);
    }
    check_filter([21, 139], [3, 4], Edge::Constant(-7_i32), []);
    check_filter([21, 139], [3, 4], Edge::Constant(Complex::new(1.0_f32, -2.0)), []);
}

#[test]
fn correlation_does_not_flip_and_may_stride() -> Result<()> {
    let (x, filter) = (random([45, 141], float), random([4, 5], float));
    for stride in [[1, 1], [2, 1], [3, 2]] {
        let windows = Windows { stride, ..Windows::new([4, 5], [Edge::Wrap, Edge::Reflect]) };
        let result = x.correlate(&filter, windows.edges).stride(stride);
        check(format!("stride {stride:?}"), result, weighed(&x, filter.read()?, windows).read()?);
    }
    Ok(())
}

#[test]
fn images_and_filters_may_be_views_and_maps() {
    let (bytes, filter) = (random([30, 150], |bits| bits as u8), random([3, 5], float));
    let x = reference::array([29, 140], |[r, c]| item(&bytes, [r + 1, c + 3]).into());
    let turned = reference::array([5, 3], |[r, c]| item(&filter, [c, r]));
    let expected = reference::map(&convolved(&x, &turned, Edge::Clamp), |v| v as u8);
    let image = bytes.slice([1..30, 3..143]).map(f!(|v| v as f32));
    check("fused", image.convolve(filter.transpose(), Edge::Clamp).map(f!(|v| v as u8)), &expected);
}

#[test]
fn a_small_box_gives_the_mean_correctly_rounded() {
    let x = random([35, 133], float);
    for (size, edge) in [([3, 3], Edge::Reflect), ([2, 6], Edge::Constant(1.0))] {
        let area = (size[0] * size[1]) as f64;
        let mean = |items: &mut dyn Iterator<Item = f32>| items.map(f64::from).sum::<f64>() / area;
        let expected = Windows::new(size, edge).map(&x, |w| mean(&mut w.items()) as f32);
        check(format!("{size:?}"), x.box_mean(size, edge), expected.read().unwrap());
    }
}

#[test]
fn a_large_box_rounds_once_for_each_axis() -> Result<()> {
    let x = random([35, 133], float);
    let size = [6, 9];
    let edges = [Edge::Constant(1.0), Edge::Constant(-0.5)];
    let exact = Windows::new(size, edges).map(&x, |w| w.items().map(f64::from).sum::<f64>() / 54.0);
    for backend in backends() {
        let means = x.box_mean(size, edges).run(&backend)?;
        for (&mean, exact) in means.read()?.iter().zip(exact.read()?) {
            assert!(
                (f64::from(mean) - exact).abs() <= f64::from(f32::EPSILON),
                "{backend}: {mean}"
            );
        }
    }
    Ok(())
}

#[test]
fn a_separable_filter_is_one_convolution_for_each_axis() {
    fn check_axes<const N: usize>(shape: [usize; N], size: [usize; N], edges: [Edge<f32>; N]) {
        let filters = size.map(|len| random([len], float));
        let expected = (0..N).fold(random(shape, float), |x, axis| {
            let size = std::array::from_fn(|n| if n == axis { size[n] } else { 1 });
            let filter = Array::from_vec(size, filters[axis].read().unwrap().to_vec());
            convolved(&x, &filter.unwrap(), edges)
        });
        let x = random(shape, float);
        let result = x.convolve_separable(filters.each_ref(), edges);
        check(format!("{shape:?} by {size:?}"), result, expected.read().unwrap());
    }
    check_axes([35, 133], [5, 4], [Edge::Constant(1.0), Edge::Mirror]);
    check_axes([9, 10, 21], [2, 3, 5], [Edge::Wrap, Edge::Valid, Edge::Clamp]);
}
