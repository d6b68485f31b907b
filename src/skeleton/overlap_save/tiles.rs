//! Cuts a plane into overlapping tiles.

use skel_core::Result;
use skel_core::overlap::Axis;
use skel_lang::Element;

use crate::graph::RoutineContext;
use crate::{Captured, Source, Tensor3, Vector, View, f, indices};

/// Up to this many weights, the direct sum is always used.
const DIRECT_TAPS: usize = 33 * 33;
/// Fewer multiply-adds than this take less time than a dozen passes take to start.
const DIRECT_WORK: f64 = (1 << 28) as f64;
/// The multiply-adds that take as long as one item of a tile does, on the CPU and on a device.
const ITEM_COST: [f64; 2] = [1500.0, 750.0];
/// In place of an index: the edge's constant stands here.
const CONSTANT: usize = usize::MAX;

/// How one axis is cut into tiles.
#[derive(Clone, Copy)]
pub struct AxisTiles {
    pub axis: Axis,
    /// The length of a tile, and so of a transform.
    pub len: usize,
    /// The results that a tile gives.
    pub kept: usize,
    pub tiles: usize,
}

impl AxisTiles {
    fn new(axis: Axis) -> Self {
        let of_len = |len: usize| {
            let kept = len + 1 - axis.span;
            Self { axis, len, kept, tiles: axis.output.div_ceil(kept) }
        };
        let lens = (0..5).map(|doublings| axis.span.next_power_of_two() << doublings);
        // A longer tile wastes less on its halo, and costs a little more for each item.
        let cost = |it: &Self| it.len * it.tiles * (it.len.ilog2() as usize + 4);
        lens.map(of_len).min_by_key(cost).expect("there are lengths")
    }

    /// The items that stand before the axis, and then those that stand after it.
    fn halo(&self) -> Vector<usize> {
        let Axis { input, lead, span, .. } = self.axis;
        let beyond =
            |n: usize| (if n < lead { n } else { n + input }).cast_signed() - lead.cast_signed();
        (0..span).map(|n| self.axis.inside(beyond(n)).unwrap_or(CONSTANT)).collect()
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

/// The tiles for a plane of results, in row-major order.
#[derive(Clone, Copy)]
pub struct Tiles(pub [AxisTiles; 2]);

impl Tiles {
    /// The tiles, if they should be faster than the direct sum. That depends on shapes alone.
    pub fn if_faster(axes: [Axis; 2], is_on_device: bool) -> Option<Self> {
        let work = axes.iter().map(|axis| axis.output as f64 * axis.span as f64).product::<f64>();
        let is_strided = axes.iter().any(|axis| axis.stride > 1);
        if axes[0].span * axes[1].span <= DIRECT_TAPS || work < DIRECT_WORK || is_strided {
            return None;
        }
        let tiled = axes.map(AxisTiles::new);
        let items = tiled.iter().map(|it| (it.len * it.tiles) as f64).product::<f64>();
        (items * ITEM_COST[usize::from(is_on_device)] < work).then_some(Self(tiled))
    }

    pub fn count(&self) -> usize {
        self.0[0].tiles * self.0[1].tiles
    }

    /// Copies out each tile, and a spare one if that makes their number even. `constants` lie beyond
    /// each axis whose boundary is a constant.
    pub fn gather<T: Element>(
        &self,
        items: View<T, 2>,
        constants: [T; 2],
        context: &dyn RoutineContext,
    ) -> Result<Tensor3<T>> {
        let [down, across] = self.0;
        let rows = down.kept;
        let columns = across.kept;
        let per_row = across.tiles;
        let leads = self.0.map(|it| it.axis.lead);
        let halos = self.0.map(|it| it.halo());
        let shape = [self.count().next_multiple_of(2), down.len, across.len];
        context.temporary(indices(shape).map(f!(|[tile, r, c]| {
            let [height, width] = items.shape();
            let r = locate(tile / per_row * rows + r, leads[0], height, halos[0]);
            let c = locate(tile % per_row * columns + c, leads[1], width, halos[1]);
            match (r, c) {
                (_, CONSTANT) => constants[1],
                (CONSTANT, _) => constants[0],
                _ => items[[r, c]],
            }
        })))
    }
}
