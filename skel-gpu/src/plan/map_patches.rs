//! Map, for a function that reads captured arrays by its position.

use crate::c::ranges;
use crate::kernel::Kernel;
use crate::template::template;
use crate::{Chain, Plan};

/// Threads side by side, whose loads of `f32` fill a cache line.
const LANES: usize = 32;
/// The rows and columns of a thread whose calls share their loops. In a matrix product, its eight
/// results then take six loads.
const CELL: [usize; 2] = [4, 2];
/// Such threads must come to at least one in so many of those that fill the device.
const LEAST_OCCUPANCY: usize = 4;

impl Plan<'_> {
    /// The kernel of a [`map`](Self::map), if `source` gains by patches and its shape suits them.
    pub(super) fn patches<'a>(&self, source: &'a Chain, sink: &'a Chain) -> Option<Kernel<'a>> {
        let [a, b, height, width] = source.shape.filter(|_| source.gathers_by_position())?;
        let items = source.items();
        let threads = self.tuning.threads;
        let kernel = |lanes: usize, [rows, columns]: [usize; 2]| {
            let patch = [threads / lanes * rows, lanes * columns];
            let [down, across] = [height.div_ceil(patch[0]), width.div_ceil(patch[1])];
            // At most a fifth of its threads may lack work.
            let is_snug = 4 * down * patch[0] * across * patch[1] <= 5 * height * width;
            is_snug.then(|| {
                Kernel::new(template!("map_patches"), a * b * down * across, threads)
                    .alias("Value", source.result())
                    .define("LANES", lanes)
                    .define("ROWS", rows)
                    .define("COLUMNS", columns)
                    .uniform("down", down)
                    .uniform("across", across)
                    .cell("load", source, rows * columns)
                    .function("store", sink)
            })
        };
        let lanes = LANES.min(threads);
        let jams = items / (CELL[0] * CELL[1]) >= self.tuning.resident / LEAST_OCCUPANCY
            && ranges::variants(source, items).iter().any(|(_, variant)| variant.jams);
        (jams.then(|| kernel(lanes, CELL)).flatten())
            .or_else(|| kernel(lanes, [1, 1]))
            .or_else(|| kernel(threads, [1, 1]))
    }
}
