//! Reduces a Cartesian product along one of its two axes, without storing it.

use skel_core::Result;
use skel_core::layout::Lines;

use super::{MAX_FAN_IN, Product, Reducer};
use crate::kernel::Kernel;
use crate::template::template;
use crate::{Chain, Plan};

impl Product {
    /// The side with an item for each line of a matrix, and the one that each line runs through.
    fn own_and_other(&self) -> [&Chain; 2] {
        let own = usize::from(self.folded == self.axes[0]);
        [&self.sides[own], &self.sides[1 - own]]
    }
}

impl Plan<'_> {
    /// With fewer lines than a block has threads, the general kernels do better.
    pub(super) fn suits_pairs(&self, product: &Product, lines: Lines) -> bool {
        lines.count() >= self.tuning.threads.max(2) && self.pairs_tile(product) > 0
    }

    /// The items of a line that are in shared memory at a time.
    fn pairs_tile(&self, product: &Product) -> usize {
        let size = product.own_and_other()[1].result().size().max(1);
        self.tuning.threads.min(self.gpu.info().max_block_shared / size)
    }

    /// Folds each line of `product` into one item of `sink`.
    pub(super) fn reduce_pairs(
        &self,
        product: &Product,
        lines: Lines,
        reducer: &Reducer,
        sink: &Chain,
    ) -> Result<()> {
        let threads = self.tuning.threads;
        let tile = self.pairs_tile(product);
        let [own, other] = product.own_and_other();
        let wanted = (self.tuning.reduce_waves * self.tuning.resident).div_ceil(lines.count());
        let part_len = lines.len.div_ceil(wanted).next_multiple_of(tile).min(MAX_FAN_IN * tile);
        let parts = lines.len.div_ceil(part_len);
        let blocks = lines.count().div_ceil(threads) * parts;
        self.in_parts(lines, parts, reducer, sink, |reducer, sink| {
            self.launch(
                Kernel::new(template!("reduce_pairs"), blocks, threads)
                    .reducer(reducer)
                    .alias("Own", own.result())
                    .alias("Other", other.result())
                    .define("TILE_LEN", tile)
                    .define("ALONG_ROWS", lines.inner == 1)
                    .define("ROW_AXIS", product.axes[0])
                    .define("COLUMN_AXIS", product.axes[1])
                    .uniform("lines", lines.count())
                    .uniform("len", lines.len)
                    .uniform("parts", parts)
                    .uniform("part_len", part_len)
                    .function("own", own)
                    .function("other", other)
                    .function("pair", &product.unnumbered_pair())
                    .function("store", sink),
            )
        })
    }
}
