//! Reduces items that are made of two broadcast operands, without storing them.

use skel_core::Result;
use skel_core::layout::{Dims, Layout, Lines, RANK};

use super::{MAX_FAN_IN, Reducer, dividing};
use crate::chain::Step;
use crate::kernel::Kernel;
use crate::template::template;
use crate::tuning::{floor_power_of_two, packet_len};
use crate::{Chain, Plan};

/// The items that a thread folds one after another. That is longer than elsewhere, since it has many totals.
const PARTIAL_LEN: usize = 256;
/// With fewer rows or columns, most of a tile would be idle.
pub const LEAST_SIDE: usize = 4;

/// Items that are each made of two, and folded along one axis.
pub struct Product {
    /// The shape of the items.
    pub shape: Dims,
    /// The axis of its rows, and a later one of its columns.
    pub axes: [usize; 2],
    /// The axis that is folded. It is a third, unless the items are a matrix.
    pub folded: usize,
    /// What is the same in every column, and what is the same in every row. Each has the length 1 along the
    /// other's axis.
    pub sides: [Chain; 2],
    /// Takes one of each.
    pub pair: Chain,
    /// Takes one of each and a total. It is the same as `pair` and then the operator, but for its rounding.
    pub multiply_add: Option<Chain>,
}

/// How a block's results lie.
struct Tile {
    /// Its threads, and what each of them holds, along the rows' axis and the columns'.
    threads: [usize; 2],
    held: [usize; 2],
    depth: usize,
}

impl Product {
    /// The same as `pair`. Unless that asks for its position, the number of items need not widen the kernel's indices.
    pub(super) fn unnumbered_pair(&self) -> Chain {
        let asks = self.pair.steps.iter().any(|(step, _)| *step == Step::Position);
        Chain { shape: if asks { self.pair.shape } else { Some([1; RANK]) }, ..self.pair.clone() }
    }

    fn lines(&self) -> Lines {
        Lines::along(&self.shape, self.folded).expect("it is an axis")
    }

    fn sizes(&self) -> [usize; 2] {
        self.sides.each_ref().map(|side| side.result().size().max(1))
    }

    fn batch_axis(&self) -> usize {
        (0..RANK)
            .find(|axis| !self.axes.contains(axis) && *axis != self.folded)
            .expect("one is left")
    }

    /// Whether most of the bytes of side `n` are closer together along the folded axis than along its own.
    fn is_dense_in_depth(&self, n: usize) -> bool {
        let votes = self.sides[n].streams().map(|(_, array)| {
            let gap = |axis: usize| array.layout.strides[axis].unsigned_abs().wrapping_sub(1);
            gap(self.axes[n]).cmp(&gap(self.folded)) as isize * array.item.size() as isize
        });
        votes.sum::<isize>() > 0
    }
}

impl Tile {
    fn span(&self, n: usize) -> usize {
        self.threads[n] * self.held[n]
    }

    fn counts(&self, product: &Product) -> [usize; 2] {
        [0, 1].map(|n| product.shape[product.axes[n]].div_ceil(self.span(n)))
    }

    fn count(&self, product: &Product) -> usize {
        self.counts(product).iter().product::<usize>() * product.shape[product.batch_axis()]
    }

    fn packet(&self, product: &Product, n: usize) -> usize {
        packet_len(product.sizes()[n]).min(self.held[n])
    }

    fn shared_bytes(&self, product: &Product) -> usize {
        let panel =
            |n| 2 * self.depth * (self.span(n) + self.packet(product, n)) * product.sizes()[n];
        panel(0).next_multiple_of(16) + panel(1).next_multiple_of(16)
    }
}

impl Plan<'_> {
    /// Whether [`reduce_product`](Self::reduce_product) takes it. The general kernels do better with few results.
    pub fn suits_product(&self, product: &Product, reducer: &Reducer) -> bool {
        if product.axes.contains(&product.folded) {
            return self.suits_pairs(product, product.lines());
        }
        product.axes.iter().all(|&axis| product.shape[axis] >= LEAST_SIDE)
            && self.product_tile(product, reducer).is_some()
    }

    /// The largest tile that suits the registers and shared memory, and still fills the device.
    fn product_tile(&self, product: &Product, reducer: &Reducer) -> Option<Tile> {
        let (rules, threads) = (&self.tuning.products, self.tuning.threads);
        let down = floor_power_of_two(threads.isqrt());
        let threads = [down, threads / down];
        let is_costly = product.pair.is_costly() || reducer.combine.is_costly();
        let held = [0, 1].map(|n| {
            let needed = product.shape[product.axes[n]].div_ceil(threads[n]).next_power_of_two();
            let most = if is_costly { 2 } else { rules.most_held };
            floor_power_of_two(rules.side_bytes / product.sizes()[n]).min(needed).min(most)
        });
        let mut tile = Tile { threads, held, depth: rules.depth };
        let is_too_large = |tile: &Tile| {
            let parts = product.shape[product.folded].div_ceil(2 * PARTIAL_LEN);
            tile.held[0] * tile.held[1] * reducer.combine.result().size() > rules.total_bytes
                || tile.count(product) * parts < self.gpu.info().units * 3 / 4
        };
        while tile.held != [1, 1] && is_too_large(&tile) {
            tile.held[usize::from(tile.held[1] > tile.held[0])] /= 2;
        }
        while tile.shared_bytes(product) > self.gpu.info().max_block_shared {
            tile.depth = Some(tile.depth / 2).filter(|&depth| depth > 0)?;
        }
        Some(tile)
    }

    /// Folds each line of a `product` that [suits](Self::suits_product) into one item of `sink`.
    pub fn reduce_product(&self, product: &Product, reducer: &Reducer, sink: &Chain) -> Result<()> {
        let lines = product.lines();
        if product.axes.contains(&product.folded) {
            return self.reduce_pairs(product, lines, reducer, sink);
        }
        let tile = self.product_tile(product, reducer).expect("it suits");
        let value = reducer.combine.result();
        let tiles = tile.count(product);
        let wanted = (self.tuning.products.blocks_per_unit * self.gpu.info().units / tiles).max(1);
        let part_len = lines.len.div_ceil(wanted).next_multiple_of(PARTIAL_LEN);
        let part_len =
            part_len.min(if value.has_floats() { MAX_FAN_IN * PARTIAL_LEN } else { 1 << 30 });
        let parts = lines.len.div_ceil(part_len);

        let mut results = product.shape;
        results[product.folded] = parts;
        let steps = Layout::row_major(results).strides.map(isize::unsigned_abs);
        let columns = product.axes[1];
        let pair = product.unnumbered_pair();
        let cost = product.pair.cost.saturating_add(reducer.combine.cost);
        let operations = cost as usize * tile.held[0] * tile.held[1];
        self.in_parts(lines, parts, reducer, sink, |reducer, sink| {
            let packet = if steps[columns] == 1 {
                self.packet_len(&[sink]).min(tile.packet(product, 1))
            } else {
                1
            };
            let kernel = Kernel::new(template!("product"), tiles * parts, self.tuning.threads)
                .reducer(reducer)
                .resident(self.tuning.products.blocks_per_unit)
                .define("BATCH_AXIS", product.batch_axis())
                .define("FOLDED_AXIS", product.folded)
                .define("DEPTH", tile.depth)
                .define(
                    "UNROLLS",
                    operations.saturating_mul(tile.depth) <= self.tuning.products.unrolled,
                )
                .define("PARTIAL_LEN", PARTIAL_LEN)
                .define("HAS_PARTIALS", value.has_floats() && part_len.min(lines.len) > PARTIAL_LEN)
                .define("MULTIPLIES_AND_ADDS", product.multiply_add.is_some())
                .uniform("shape", product.shape)
                .uniform("steps", steps)
                .uniform("tiles_down", tile.counts(product)[0])
                .uniform("tiles_across", tile.counts(product)[1])
                .uniform("parts", parts)
                .uniform("part_len", part_len)
                .function("pair", &pair)
                .stream("store", sink, dividing(packet, product.shape[columns]))
                .with(product.multiply_add.as_ref(), |it, step| it.function("multiply_add", step));
            self.launch(product.sides.iter().enumerate().fold(kernel, |kernel, (n, side)| {
                kernel.stage(|stage| {
                    stage
                        .alias("Item", side.result())
                        .define("AXIS", product.axes[n])
                        .define("SPAN", tile.span(n))
                        .define("HELD", tile.held[n])
                        .define("PACKET", tile.packet(product, n))
                        .define("IS_DENSE_IN_DEPTH", product.is_dense_in_depth(n))
                        .function("side", side)
                })
            }))
        })
    }
}
