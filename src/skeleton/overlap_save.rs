//! Correlation with a large filter, through the Fourier transform of overlapping tiles.
//!
//! Two real tiles travel as one complex tile. A transform spreads each item's rounding error, and
//! any NaN, over its tile, so data that would suffer from that are left to the direct sum.

use std::any::Any;

use skel_core::overlap::Axis;
use skel_core::ty::{Prim, Type};
use skel_core::{Element, Float, Number, Result};

use crate::{Backend, Captured, Complex, Matrix, Source, Tensor3, Vector, f, indices};

/// Up to this many weights, the direct sum is always used.
const DIRECT_TAPS: usize = 33 * 33;
/// Fewer multiply-adds than this take less time than a dozen passes take to start.
const DIRECT_WORK: f64 = (1 << 28) as f64;
/// The multiply-adds that take as long as one item of a tile does, on the CPU and on a device.
const ITEM_COST: [f64; 2] = [1500.0, 750.0];
/// The binary orders of magnitude by which the greatest item may exceed a typical one.
const SPREAD: u64 = 12;
/// In place of an index: the edge's constant stands here.
const CONSTANT: usize = usize::MAX;

/// What is correlated.
pub struct Plane<T> {
    pub items: Matrix<T>,
    /// What lies beyond each axis that does not fold.
    pub constants: [T; 2],
    pub filter: Matrix<T>,
    pub flips: bool,
}

/// How one axis is cut into tiles.
#[derive(Clone, Copy)]
struct Cut {
    axis: Axis,
    /// The length of a tile, and so of a transform.
    len: usize,
    /// The results that a tile gives.
    kept: usize,
    tiles: usize,
}

impl Cut {
    fn new(axis: Axis) -> Self {
        let cut = |len: usize| {
            let kept = len + 1 - axis.span;
            Self { axis, len, kept, tiles: axis.output.div_ceil(kept) }
        };
        let lens = (0..5).map(|doublings| axis.span.next_power_of_two() << doublings);
        // A longer tile wastes less on its halo, and costs a little more for each item.
        let cost = |cut: &Self| cut.len * cut.tiles * (cut.len.ilog2() as usize + 4);
        lens.map(cut).min_by_key(cost).expect("there are lengths")
    }

    /// The items that stand before the axis, and then those that stand after it.
    fn halo(&self) -> Vector<usize> {
        let Axis { input, lead, span, .. } = self.axis;
        let beyond =
            |n: usize| (if n < lead { n } else { n + input }).cast_signed() - lead.cast_signed();
        (0..span).map(|n| self.axis.fold(beyond(n)).unwrap_or(CONSTANT)).collect()
    }
}

/// The item that stands `at` so many past the start of the first window. A tile that overhangs the
/// halo repeats its end, and what it makes of that is dropped.
#[crate::func]
fn locate(at: usize, lead: usize, len: usize, halo: Captured<usize, 1>) -> usize {
    if at < lead {
        halo[at]
    } else if at - lead < len {
        at - lead
    } else {
        halo[(at - len).min(halo.len() - 1)]
    }
}

/// The tiles for a plane of results.
#[derive(Clone, Copy)]
pub struct Tiles([Cut; 2]);

/// Whether [`Tiles::correlate`] takes items of this type.
pub const fn takes<T: Element>() -> bool {
    matches!(T::TYPE, Type::Prim(Prim::F32 | Prim::F64))
}

impl Tiles {
    /// The tiles, if they should be faster than the direct sum. That depends on shapes alone.
    pub fn if_faster(axes: [Axis; 2], is_on_device: bool) -> Option<Self> {
        let work = axes.iter().map(|axis| axis.output as f64 * axis.span as f64).product::<f64>();
        let is_strided = axes.iter().any(|axis| axis.stride > 1);
        if axes[0].span * axes[1].span <= DIRECT_TAPS || work < DIRECT_WORK || is_strided {
            return None;
        }
        let cuts = axes.map(Cut::new);
        let items = cuts.iter().map(|cut| (cut.len * cut.tiles) as f64).product::<f64>();
        (items * ITEM_COST[usize::from(is_on_device)] < work).then_some(Self(cuts))
    }

    /// The sum under the filter for each window, unless the values forbid it.
    pub fn correlate<T: Element>(
        self,
        plane: Plane<T>,
        backend: &Backend,
    ) -> Result<Option<Matrix<T>>> {
        // Chosen at compile time, so that a program holds only the transforms that it can use.
        if const { size_of::<T>() == size_of::<f32>() } {
            self.correlate_as::<f32>(cast(plane), backend).map(cast)
        } else {
            self.correlate_as::<f64>(cast(plane), backend).map(cast)
        }
    }

    fn correlate_as<T: Float>(
        self,
        plane: Plane<T>,
        backend: &Backend,
    ) -> Result<Option<Matrix<T>>> {
        if !is_benign(&plane, backend)? {
            return Ok(None);
        }
        let (Plane { items, constants, filter, flips }, Self([down, across])) = (plane, self);
        let shape = [(down.tiles * across.tiles).div_ceil(2), down.len, across.len];

        let filter = if flips { filter.reverse(0).reverse(1) } else { filter.view() };
        let filter = indices([1, down.len, across.len]).map(f!(|[_, r, c]| {
            let [rows, columns] = filter.shape();
            Complex::from(if r < rows && c < columns { filter[[r, c]] } else { T::zero() })
        }));
        let response = transform(filter.run(backend)?, backend)?;

        let (rows, columns, per_row) = (down.kept, across.kept, across.tiles);
        let (leads, halos) = (self.0.map(|cut| cut.axis.lead), self.0.map(|cut| cut.halo()));
        let item = f!(|tile: usize, r: usize, c: usize| {
            let [height, width] = items.shape();
            let r = locate(tile / per_row * rows + r, leads[0], height, halos[0]);
            let c = locate(tile % per_row * columns + c, leads[1], width, halos[1]);
            match (r, c) {
                (_, CONSTANT) => constants[1],
                (CONSTANT, _) => constants[0],
                _ => items[[r, c]],
            }
        });
        let tiles = indices(shape).map(f!(|[pair, r, c]| {
            Complex::new(item.call((2 * pair, r, c)), item.call((2 * pair + 1, r, c)))
        }));
        let spectra = transform(tiles.run(backend)?, backend)?;

        // Conjugating before and after turns the transform into its inverse.
        let scale = T::of(1.0 / (down.len * across.len) as f64);
        let products = spectra.zip(response.broadcast(shape)).map(f!(|(x, w)| x.conj() * w));
        let sums = transform(products.run(backend)?, backend)?;
        let results = indices([down.axis.output, across.axis.output]).map(f!(|[r, c]| {
            let tile = r / rows * per_row + c / columns;
            let sum = sums[[tile / 2, r % rows, c % columns]];
            scale * if tile % 2 == 0 { sum.re } else { -sum.im }
        }));
        results.run(backend).map(Some)
    }
}

/// The transform of each tile, along both its axes.
fn transform<T: Float>(
    mut tiles: Tensor3<Complex<T>>,
    backend: &Backend,
) -> Result<Tensor3<Complex<T>>> {
    let rows = tiles.fft().run(backend)?;
    if tiles.shape()[1] == 1 {
        return Ok(rows);
    }
    (&rows).fft().along(1).run_into(&mut tiles, backend)?;
    Ok(tiles)
}

/// Whether all values are finite and far from overflow and underflow, and no item is far above the
/// typical one. Zeros have the least exponent, so many of them make every other item an outlier.
fn is_benign<T: Float>(plane: &Plane<T>, backend: &Backend) -> Result<bool> {
    const BIAS: u64 = 127;
    let survey = |items: &Matrix<T>| {
        let both = items.map(f!(|item| (exponent(item), exponent(item))));
        both.reduce((0, 0), f!(|a, b| (a.0.max(b.0), a.1 + b.1))).run(backend)?.get()
    };
    let ((greatest, sum), (weightiest, _)) = (survey(&plane.items)?, survey(&plane.filter)?);
    let greatest = plane.constants.map(exponent).into_iter().fold(greatest, u64::max);
    let is_moderate = [greatest, weightiest].iter().all(|it| it.abs_diff(BIAS) <= BIAS / 3);
    Ok(is_moderate && greatest - sum / plane.items.len() as u64 <= SPREAD)
}

/// The biased exponent of the nearest `f32`.
#[crate::func]
fn exponent<T: Float>(value: T) -> u64 {
    (f32::of(value).abs().to_bits() >> 23) as u64
}

fn cast<A: Any, B: Any>(value: A) -> B {
    *(Box::new(value) as Box<dyn Any>).downcast().expect("the types are one")
}
