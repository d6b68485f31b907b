//! The shape of a MapOverlap's tiles, from the device's shared memory and registers.

use skel_core::layout::Dims;
use skel_core::overlap::Overlap;
use skel_device::DeviceInfo;

use super::unit;
use crate::tuner::Shape;
use crate::tuning::{MAX_FACTOR, Tuning, floor_power_of_two};

/// What a tile's shape depends on.
pub(super) struct Needs<'a> {
    pub overlap: &'a Overlap,
    /// The size of an input item.
    pub size: usize,
    /// Items that the tile is loaded in at a time.
    pub load_packet: usize,
    /// Adjacent results that a thread computes.
    pub columns: usize,
    /// Whether it should take twice as many.
    pub widens: bool,
    /// Other bytes of shared memory that the kernel takes.
    pub reserved: usize,
    pub device: &'a DeviceInfo,
    pub tuning: &'a Tuning,
}

/// A block's results, and the input under them. A thread computes cells of `rows` by `columns` results.
#[derive(Clone, Copy)]
pub(super) struct Tile {
    /// What it was made for.
    pub shape: Shape,
    pub results: Dims,
    pub rows: usize,
    pub columns: usize,
    /// The shape in shared memory. Its rows start and end on whole packets.
    pub extent: Dims,
    /// Items in a row before the first window.
    pub skew: usize,
    pub threads: usize,
    bytes: usize,
}

impl Needs<'_> {
    /// The tile for a tiling factor, or for the best one. `None` if it does not fit.
    pub fn tile(&self, factor: Option<usize>) -> Option<Tile> {
        let shape = |factor| Shape { threads: self.tuning.tile_threads, factor };
        if let Some(factor) = factor {
            return self.largest(shape(factor));
        }
        let [least, most] = self.tuning.tiles.wide_cell_rows;
        (least..=most).rev().find_map(|factor| self.wide(shape(factor))).or_else(|| {
            let factors = (0..=MAX_FACTOR.ilog2()).map(|power| 1 << power);
            let tiles = factors.filter_map(|factor| self.largest(shape(factor)));
            tiles.min_by(|a, b| self.cost(a).total_cmp(&self.cost(b)))
        })
    }

    /// The largest tile for `shape` that fits.
    pub fn largest(&self, shape: Shape) -> Option<Tile> {
        self.wide(shape).or_else(|| self.fitted(shape, 1))
    }

    /// A tile of cells with twice the columns, if it leaves half of the threads something to do.
    fn wide(&self, shape: Shape) -> Option<Tile> {
        let [least, most] = self.tuning.tiles.wide_cell_rows;
        let suits = self.widens && (least..=most).contains(&shape.factor);
        suits.then(|| self.fitted(shape, 2))?.filter(|tile| 2 * tile.threads >= shape.threads)
    }

    /// Halves a full block's cells, outermost axis first, until their tile fits. They have `width` times the
    /// usual columns.
    fn fitted(&self, shape: Shape, width: usize) -> Option<Tile> {
        let axes = &self.overlap.0;
        let Shape { threads, factor } = shape;
        let rules = &self.tuning.tiles;
        let columns = width * self.columns;
        let is_deep = |axis: usize| axes[axis].span > axes[axis].stride && axes[axis].output > 1;
        let (mut cells, rows) = if axes[2].output == 1 {
            ([1, 1, 1, threads * factor], 1)
        } else {
            let planes = [0, 1].map(|axis| if is_deep(axis) { rules.deep_planes } else { 1 });
            let lanes = match planes {
                _ if axes[3].output <= rules.narrow_lanes * columns => rules.narrow_lanes,
                [1, 1] => rules.lanes / width,
                _ => rules.deep_lanes / width,
            };
            let stack = (threads / lanes / (planes[0] * planes[1]))
                .max((rules.deep_rows / factor).max(1) * usize::from(planes != [1, 1]));
            ([planes[0], planes[1], stack.max(1), lanes], factor)
        };
        loop {
            let tile = self.with_cells(shape, cells, [rows, columns]);
            if tile.bytes <= self.device.max_block_shared {
                return Some(tile);
            }
            // A row of the tile must still start on a whole packet.
            let least = [1, 1, 1, self.load_packet.div_ceil(columns)];
            let axis = (0..cells.len()).find(|&axis| cells[axis] > least[axis])?;
            cells[axis] = floor_power_of_two(cells[axis] - 1);
        }
    }

    fn with_cells(
        &self,
        shape: Shape,
        [a, b, stack, lanes]: Dims,
        [rows, columns]: [usize; 2],
    ) -> Tile {
        let results = [a, b, stack * rows, lanes * columns];
        let packet = self.load_packet.max(columns);
        let lead = self.overlap.0[3].lead;
        let skew = lead.next_multiple_of(packet) - lead;
        let mut extent = self.overlap.reach(results);
        extent[3] = (skew + extent[3].min(usize::MAX / 2)).next_multiple_of(packet);
        let bytes = extent.iter().fold(self.size, |bytes, &len| bytes.saturating_mul(len));
        let threads = (a * b * stack * lanes).next_multiple_of(unit::WARP).min(shape.threads);
        let bytes = bytes.saturating_add(self.reserved);
        Tile { shape, results, rows, columns, extent, skew, threads, bytes }
    }

    /// A multiprocessor's cycles for each result: its slowest unit's, unless too few warps are
    /// resident to keep that unit busy.
    fn cost(&self, tile: &Tile) -> f64 {
        let span = self.overlap.each(|axis| axis.span);
        let words = self.size.div_ceil(4);
        let registers = unit::BASE_REGISTERS
            + words * (tile.rows * tile.columns + 2 * span[3].min(unit::HELD_TAPS));
        let limits = [
            self.device.unit_threads / tile.threads,
            self.device.unit_shared / (tile.bytes + unit::BLOCK_SHARED),
            self.device.unit_registers.map_or(usize::MAX, |all| all / (registers * tile.threads)),
        ];
        let warps =
            (limits.into_iter().min().unwrap_or(1).max(1) * tile.threads / unit::WARP) as f64;

        let product = |dims: Dims| dims.iter().map(|&len| len as f64).product::<f64>();
        let cell = self.overlap.reach([1, 1, tile.rows, tile.columns]);
        let shared_reads = product(cell) / (tile.rows * tile.columns) as f64;
        let halo = product(tile.extent) / product(tile.results);
        let arithmetic =
            (product(span) + shared_reads + unit::LOAD_OPERATIONS * halo) / unit::OPERATIONS;
        let shared = words as f64 * (shared_reads + halo) / unit::SHARED_WORDS;
        let global =
            self.size as f64 * (2.0 + unit::HALO_MISSES * (halo - 1.0)) / unit::GLOBAL_BYTES;
        let serial = arithmetic + shared + global;
        arithmetic.max(shared).max(global) + serial * unit::STALL / warps.min(unit::ENOUGH_WARPS)
    }
}
