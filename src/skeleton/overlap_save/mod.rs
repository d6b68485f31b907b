//! Correlation with a large filter, through the Fourier transform of overlapping tiles.
//!
//! A tile whose results the transform [may blur](bound) is summed directly instead.

mod bound;
mod tiles;

use std::any::Any;

use skel_core::Result;
use skel_lang::{Arithmetic, Element, Float};

use crate::graph::RoutineContext;
use crate::{Complex, Edge, Matrix, Source, Tensor3, Vector, f, indices};
use bound::{ErrorBounds, WeightSizes};
pub use tiles::Tiles;

/// In place of a tile's number among those that are summed directly.
const TRANSFORMED: usize = usize::MAX;

/// The results of a correlation, tile by tile.
pub struct TileSums<T> {
    tiles: Tiles,
    /// Each holds two tiles' results, over their level and the filter's `total`.
    pairs: Tensor3<Complex<T>>,
    levels: Vector<T>,
    total: T,
    /// Where in `direct` each tile's results are instead.
    places: Vector<usize>,
    direct: Tensor3<T>,
}

impl Tiles {
    /// The sum under `filter` for each window of the [gathered](Self::gather) `tiles`, unless the
    /// weights are out of range. `T` is `f32` or `f64`.
    pub fn correlate<T: Element>(
        self,
        tiles: Tensor3<T>,
        filter: Matrix<T>,
        context: &dyn RoutineContext,
    ) -> Result<Option<TileSums<T>>> {
        // Chosen at compile time, so that a program holds only the transforms that it can use.
        if const { size_of::<T>() == size_of::<f32>() } {
            self.correlate_as::<f32>(cast(tiles), &cast(filter), context).map(cast)
        } else {
            self.correlate_as::<f64>(cast(tiles), &cast(filter), context).map(cast)
        }
    }

    fn correlate_as<T: Float>(
        self,
        tiles: Tensor3<T>,
        filter: &Matrix<T>,
        context: &dyn RoutineContext,
    ) -> Result<Option<TileSums<T>>> {
        let sizes = WeightSizes::new(filter.read()?, filter.shape());
        let Some(total) = Some(T::of(sizes.total)).filter(|it| it.is_normal()) else {
            return Ok(None);
        };
        let bounds = sizes.bounds(&tiles, self, context)?;
        let pairs = correlate_pairs(&tiles, &bounds.levels, filter, total, context)?;

        let are_good = self.judge(&pairs, &bounds, context)?;
        let are_good = &are_good.read()?.as_flattened()[..self.count()];
        let inaccurate: Vector<usize> = (0..self.count()).filter(|&tile| !are_good[tile]).collect();
        let mut places = vec![TRANSFORMED; self.count()];
        inaccurate.read()?.iter().enumerate().for_each(|(place, &tile)| places[tile] = place);

        let ([_, height, width], [rows, columns]) = (tiles.shape(), filter.shape());
        let chosen = indices([inaccurate.len(), height, width])
            .map(f!(|[n, r, c]| tiles[[inaccurate[n], r, c]]));
        let direct = context
            .temporary(chosen.correlate(filter.broadcast([1, rows, columns]), Edge::Valid))?;
        Ok(Some(TileSums {
            tiles: self,
            pairs,
            levels: bounds.levels,
            total,
            places: places.into(),
            direct,
        }))
    }

    /// For each pair, whether all the wanted results of each of its tiles are good.
    fn judge<T: Float>(
        self,
        pairs: &Tensor3<Complex<T>>,
        bounds: &ErrorBounds<T>,
        context: &dyn RoutineContext,
    ) -> Result<Vector<[bool; 2]>> {
        let (Self([down, across]), ErrorBounds { levels, cell_bits, .. }) = (self, bounds);
        let masses = bounds.masses();
        let kept = [down.kept, across.kept];
        let per_row = across.tiles;
        let shape = [down.axis.output, across.axis.output];
        let is_good = f!(|tile: usize, [r, c]: [usize; 2], sum: T| {
            let level = levels[tile];
            let cell = [tile, r >> cell_bits[0], c >> cell_bits[1]];
            level > T::zero() && (sum.abs() >= T::one() || masses[cell] >= level)
                || tile / per_row * kept[0] + r >= shape[0]
                || tile % per_row * kept[1] + c >= shape[1]
        });
        let results = pairs.slice_axis(1, ..kept[0]).slice_axis(2, ..kept[1]).enumerate();
        let verdicts = results.map(f!(|([pair, r, c], sums)| {
            [
                is_good.call((2 * pair, [r, c], sums.re)),
                is_good.call((2 * pair + 1, [r, c], sums.im)),
            ]
        }));
        let both = f!(|[a, b]: [bool; 2], [c, d]: [bool; 2]| [a & c, b & d]);
        context
            .temporary(verdicts.reduce([true; 2], both).along(2).reduce([true; 2], both).along(1))
    }
}

impl<T: Arithmetic> TileSums<T> {
    /// The results as a plane.
    pub fn results(&self) -> impl Source<2, Item = T> {
        let Self { tiles: Tiles([down, across]), pairs, levels, total, places, direct } = self;
        let rows = down.kept;
        let columns = across.kept;
        let per_row = across.tiles;
        indices([down.axis.output, across.axis.output]).map(f!(|[r, c]| {
            let tile = r / rows * per_row + c / columns;
            let r = r % rows;
            let c = c % columns;
            if places[tile] != TRANSFORMED {
                return direct[[places[tile], r, c]];
            }
            let sums = pairs[[tile / 2, r, c]];
            (if tile % 2 == 0 { sums.re } else { T::zero() - sums.im }) * levels[tile] * total
        }))
    }
}

/// The conjugate of the circular correlation of two real tiles as one complex tile. Each is divided by
/// its level, so that neither's errors drown the other, and the filter by its `total`.
fn correlate_pairs<T: Float>(
    tiles: &Tensor3<T>,
    levels: &Vector<T>,
    filter: &Matrix<T>,
    total: T,
    context: &dyn RoutineContext,
) -> Result<Tensor3<Complex<T>>> {
    let shape @ [count, height, width] = tiles.shape();
    let area = T::of(height * width);
    let padded = indices([1, height, width]).map(f!(|[_, r, c]| {
        let [rows, columns] = filter.shape();
        Complex::from(if r < rows && c < columns {
            filter[[r, c]] / total / area
        } else {
            T::zero()
        })
    }));
    let response = transform(padded, context)?;

    let half = |first: usize| {
        let levels = levels.view().reshape([count, 1, 1]).broadcast(shape);
        let [items, levels] = [tiles.view(), levels].map(|it| it.slice_axis(0, first..).step(0, 2));
        items.zip(levels).map(f!(|(item, level)| if level > T::zero() {
            item / level
        } else {
            T::zero()
        }))
    };
    let spectra =
        transform(half(0).zip(half(1)).map(f!(|(re, im)| Complex::new(re, im))), context)?;
    // Conjugating before and after turns the transform into its inverse.
    transform(
        spectra.zip(response.broadcast(spectra.shape())).map(f!(|(x, w)| x.conj() * w)),
        context,
    )
}

/// The transform of each tile, along both its axes.
fn transform<T: Float>(
    tiles: impl Source<3, Item = Complex<T>>,
    context: &dyn RoutineContext,
) -> Result<Tensor3<Complex<T>>> {
    let rows = context.temporary(tiles.fft())?;
    if rows.shape()[1] == 1 { Ok(rows) } else { context.temporary(rows.fft().along(1)) }
}

fn cast<A: Any, B: Any>(value: A) -> B {
    *(Box::new(value) as Box<dyn Any>).downcast().expect("the types are one")
}
