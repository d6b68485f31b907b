//! Whether the transform's error is small beside a result's own sum of |weight x item|, its *mass*.
//!
//! The transform spreads its rounding errors over a whole tile. They stay below
//! `ε min(4 ‖x‖₂ ‖w‖₂, 24 ‖x‖∞ ‖w‖₁)`, which is twice the worst seen on impulses, steps, chirps, noise
//! and matched filters. A result is good if that is at most `512 ε` times its mass, which is less than
//! a direct sum of so many weights can be off by. So each tile has a *level*, and the mass of each of
//! its results must reach that times `‖w‖₁`.
//!
//! Finding the masses would take a second transform. But a mass is at least the size of its result,
//! which settles data and weights of one sign. By Cauchy and Schwarz it is also at least the sum over
//! cells of `n (mean |w| mean |x| - deviation |w| deviation |x|)`, which settles noise.

use std::array;

use skel_core::{Edge, Result};
use skel_lang::{Float, Number};

use super::tiles::Tiles;
use crate::graph::RoutineContext;
use crate::{Source, Tensor3, Vector, View, f};

const TWO_NORM_FACTOR: f64 = 4.0 / 512.0;
const MAX_NORM_FACTOR: f64 = 24.0 / 512.0;
/// A filter spans at least so many cells, unless they are single items.
const CELLS_IN_SPAN: usize = 8;

/// The sizes of a filter's weights.
pub struct WeightSizes {
    /// `‖w‖₁`
    pub total: f64,
    /// Of the weights over their total: the sum and the sum of squares of those before each corner.
    corners: Vec<[f64; 2]>,
    spans: [usize; 2],
}

/// What is known of each tile before it is transformed.
pub struct ErrorBounds<T> {
    /// Zero for a tile that holds a NaN, or whose squares are out of range.
    pub levels: Vector<T>,
    masses: Tensor3<T>,
    /// Where in `masses` a tile's first cell is.
    first_cell: [usize; 3],
    /// A cell's sides are these powers of two.
    pub cell_bits: [u32; 2],
}

impl<T: Float> ErrorBounds<T> {
    /// For each cell of each tile's results, a mass that they all reach, over `‖w‖₁`.
    pub fn masses(&self) -> View<'_, T, 3> {
        self.masses.slice(self.first_cell.map(|first| first..))
    }
}

impl WeightSizes {
    pub fn new<T: Float>(weights: &[T], spans @ [rows, columns]: [usize; 2]) -> Self {
        let total: f64 = weights.iter().map(|&weight| f64::of(weight).abs()).sum();
        let mut corners = vec![[0.0; 2]; (rows + 1) * (columns + 1)];
        for (r, row) in weights.chunks_exact(columns).enumerate() {
            let mut so_far = [0.0; 2];
            for (c, &weight) in row.iter().enumerate() {
                let size = f64::of(weight).abs() / total;
                so_far = [so_far[0] + size, so_far[1] + size * size];
                let above = corners[r * (columns + 1) + c + 1];
                corners[(r + 1) * (columns + 1) + c + 1] = array::from_fn(|n| above[n] + so_far[n]);
            }
        }
        Self { total, corners, spans }
    }

    /// The sum and the sum of squares of the `cell` weights before `end`. Past the filter they are 0.
    fn moments(&self, end: [usize; 2], cell: [usize; 2]) -> [f64; 2] {
        let [rows, columns] = self.spans;
        let corner =
            |r: usize, c: usize| self.corners[r.min(rows) * (columns + 1) + c.min(columns)];
        let [top, left] = [0, 1].map(|axis| end[axis].saturating_sub(cell[axis]));
        let terms = [(end[0], end[1]), (top, left), (top, end[1]), (end[0], left)];
        let [a, b, c, d] = terms.map(|(r, c)| corner(r, c));
        array::from_fn(|n| a[n] + b[n] - c[n] - d[n])
    }

    /// Filters over cells: the least mean and the greatest [`spread`] of the weights that meet each
    /// cell of items, wherever in its own cell a result lies.
    fn coarse<T: Float>(&self, cell: [usize; 2]) -> Result<[Tensor3<T>; 2]> {
        let [rows, columns] = [0, 1].map(|axis| (self.spans[axis] - 1).div_ceil(cell[axis]) + 1);
        let area = (cell[0] * cell[1]) as f64;
        let extremes = |n: usize| {
            let end = |k: usize| {
                [n / columns * cell[0] + k / cell[1] + 1, n % columns * cell[1] + k % cell[1] + 1]
            };
            let moments = (0..cell[0] * cell[1]).map(|k| self.moments(end(k), cell));
            let (mean, spread) =
                moments.fold((f64::INFINITY, 0.0_f64), |so_far, [sum, squares]| {
                    (so_far.0.min(sum / area), so_far.1.max(spread(sum, squares, area)))
                });
            (T::of(mean), T::of(spread))
        };
        let (means, spreads) = (0..rows * columns).map(extremes).unzip();
        Ok([
            Tensor3::from_vec([1, rows, columns], means)?,
            Tensor3::from_vec([1, rows, columns], spreads)?,
        ])
    }

    pub fn bounds<T: Float>(
        &self,
        tiles: &Tensor3<T>,
        Tiles(axes): Tiles,
        context: &dyn RoutineContext,
    ) -> Result<ErrorBounds<T>> {
        let cell_bits = axes.map(|it| (it.axis.span / CELLS_IN_SPAN).max(1).ilog2());
        let cell = cell_bits.map(|bits| 1 << bits);
        let [count, height, width] = tiles.shape();
        let shape = [count, height / cell[0], width / cell[1]];

        // The sum, the sum of squares and the greatest of the items' sizes.
        let none = (T::zero(), T::zero(), T::zero());
        let add = f!(|a: (T, T, T), b: (T, T, T)| (a.0 + b.0, a.1 + b.1, a.2.max(b.2)));
        let sizes = tiles.view().reshape([count * shape[1], cell[0], width]);
        let sizes = sizes.map(f!(|item| (item.abs(), item * item, item.abs())));
        let bands = context.temporary(sizes.reduce(none, add).along(1))?;
        let bands = bands.view().reshape([count, shape[1], shape[2], cell[1]]);
        let cells = context.temporary(bands.reduce(none, add).along(3))?;

        let two_norm = self.corners.last().expect("a filter has weights")[1].sqrt();
        let (by_squares, by_greatest) = (T::of(TWO_NORM_FACTOR * two_norm), T::of(MAX_NORM_FACTOR));
        let least = T::min_positive_value() / T::epsilon().powi(2);
        let most = T::max_value();
        let wholes = cells.view().reshape([count, shape[1] * shape[2]]).reduce(none, add).along(1);
        let levels = context.temporary(wholes.map(f!(|(_, squares, greatest)| {
            let level = (by_squares * squares.sqrt()).min(by_greatest * greatest);
            if squares >= least && squares <= most { level } else { T::zero() }
        })))?;

        let [means, spreads] = self.coarse::<T>(cell)?;
        let area = T::of(cell[0] * cell[1]);
        let edge = Edge::Constant(T::zero());
        let upper = cells.map(f!(|(sum, _, _)| sum)).correlate(&means, edge);
        let slack =
            cells.map(f!(|(sum, squares, _)| spread(sum, squares, area))).correlate(&spreads, edge);
        let masses = context.temporary(upper.zip(slack).map(f!(|(upper, slack)| upper - slack)))?;
        Ok(ErrorBounds { levels, masses, first_cell: means.shape().map(|len| len / 2), cell_bits })
    }
}

/// The root of the summed squares of `count` values' distances from their mean.
#[crate::func]
fn spread<T: Float>(sum: T, squares: T, count: T) -> T {
    (squares - sum * (sum / count)).max(T::zero()).sqrt()
}
