//! MapOverlap: a user's stencil, or a correlation with weights.

use std::array;

use skel_core::Result;
use skel_core::layout::{self, Dims, Layout, RANK};
use skel_core::overlap::{Axis, Boundary, Overlap, Within};
use skel_core::ty::Type;

use super::dividing;
use super::tile::{Needs, Tile};
use crate::kernel::Kernel;
use crate::template::{Template, template};
use crate::tuner::{Variants, Work};
use crate::tuning::{PACKET_BYTES, packet_len, word_bytes};
use crate::{Chain, Plan};

/// More adjacent results than this take more registers than they save loads.
const MAX_COLUMNS: usize = 4;

/// A source that goes on beyond its edges.
pub struct Extended {
    /// The source.
    pub source: Chain,
    /// The windows over it.
    pub overlap: Overlap,
    /// Gives four items: what lies beyond each axis whose boundary is a constant.
    pub constants: Chain,
    /// The rows of results for each thread, from 1 to 16, if the user chose.
    pub tiling: Option<usize>,
}

/// What a MapOverlap makes of each window.
pub enum Windows {
    /// A function whose argument is the window.
    Stencil(Chain),
    /// The sum of its items times weights, added in row-major order from a sum of zeros.
    Weighted {
        /// Gives the weights.
        weights: Chain,
        /// Whether it takes them from last to first.
        flips: bool,
        /// Takes a weight, an item and the sum so far.
        multiply_add: Chain,
    },
}

impl Windows {
    pub(super) fn result(&self) -> &'static Type {
        match self {
            Self::Stencil(function) | Self::Weighted { multiply_add: function, .. } => {
                function.result()
            }
        }
    }

    /// What `window.h` or `weights.h` needs.
    pub(super) fn plug<'a>(&'a self, kernel: Kernel<'a>, overlap: &Overlap) -> Kernel<'a> {
        let kernel = kernel.alias("Value", self.result());
        match self {
            Self::Stencil(function) => {
                let is_part = overlap.0.iter().any(|axis| axis.within != Within::ITSELF);
                let kernel = kernel
                    .alias("Window", function.parameter())
                    .define("RANK", function.parameter().part(1).1.parts().len())
                    .define("BEFORE", overlap.each(|axis| axis.before))
                    .define("IS_PART", is_part)
                    .function("stencil", function);
                if !is_part {
                    return kernel;
                }
                kernel
                    .uniform("firsts", overlap.each(|axis| axis.within.first))
                    .uniform("periods", overlap.each(|axis| axis.within.period))
            }
            Self::Weighted { weights, flips, multiply_add } => kernel
                .define("FLIPS", *flips)
                .function("weight", weights)
                .function("multiply_add", multiply_add),
        }
    }
}

/// The adjacent results for one thread, if the widest item has `size` bytes.
fn stencil_columns(size: usize) -> usize {
    // Alone, such an item moves in narrow words. Four of them fill wide ones.
    let is_ragged = (PACKET_BYTES..3 * PACKET_BYTES).contains(&size) && word_bytes(size) == 4;
    if is_ragged { MAX_COLUMNS } else { packet_len(size).min(MAX_COLUMNS) }
}

impl Plan<'_> {
    /// Hands `sink` a result for every window. If no tile fits in shared memory, they are read from global memory.
    pub fn overlap(&self, input: &Extended, windows: &Windows, sink: &Chain) -> Result<()> {
        let Extended { source, overlap, .. } = input;
        let item = source.result();
        let (name, tiled, direct): (_, &Template, &Template) = match windows {
            Windows::Stencil(_) => {
                ("stencil", template!("stencil_tiled"), template!("stencil_direct"))
            }
            Windows::Weighted { .. } => {
                ("convolve", template!("correlate_tiled"), template!("correlate_direct"))
            }
        };
        let needs = self.needs(input, windows, sink);
        if let Some(tile) = needs.tile(input.tiling) {
            let kernel = |tile: Tile| {
                let kernel = windows.plug(tiled_kernel(tiled, input, &needs, tile, sink), overlap);
                match windows {
                    Windows::Stencil(_) => kernel,
                    Windows::Weighted { .. } => kernel
                        .define("COLUMNS_WORD", word_bytes(tile.columns * needs.size))
                        .define("UNROLLED_TAPS", self.tuning.unrolled_taps),
                }
            };
            if input.tiling.is_some() {
                return self.launch(kernel(tile));
            }
            let (span, stride) = (overlap.each(|axis| axis.span), overlap.each(|axis| axis.stride));
            return self.launch_best(Variants {
                work: Work::Overlap { name, rank: RANK - first_axis(overlap), span, stride },
                size: item.size(),
                results: sink.items(),
                model: tile.shape,
                kernel: &|shape| needs.largest(shape).map(kernel),
            });
        }

        // The windows are read from a copy of the whole input, with its halo.
        let extent = overlap.reach(overlap.each(|axis| axis.output));
        let len = layout::count(&extent)?;
        let threads = self.tuning.threads;
        let mut padded = self.workspace(len, item)?;
        padded.sink.shape = Some(extent);
        let kernel = Kernel::new(template!("pad"), len.div_ceil(threads), threads);
        self.launch(
            with_edges(kernel, input)
                .uniform("len", len)
                .function("load", source)
                .function("store", &padded.sink),
        )?;
        let kernel = Kernel::new(direct, sink.items().div_ceil(threads), threads)
            .alias("Item", item)
            .define("TILE_IS_GLOBAL", true)
            .define("LEAD", overlap.each(|axis| axis.lead))
            .uniform("len", sink.items())
            .uniform("pitches", Layout::row_major(extent).strides.map(isize::cast_unsigned))
            .function("store", sink);
        self.launch(
            windows.plug(with_windows(kernel, overlap), overlap).function("padded", &padded.source),
        )
    }

    fn needs<'a>(&'a self, input: &'a Extended, windows: &Windows, sink: &Chain) -> Needs<'a> {
        let Extended { source, overlap, .. } = input;
        let size = source.result().size();
        let (columns, widens, weight_bytes) = match windows {
            // A function may fault, so a cell must lie wholly inside the result or wholly outside.
            Windows::Stencil(_) => {
                (dividing(stencil_columns(size.max(sink.widest_item())), sink.width()), false, 0)
            }
            Windows::Weighted { weights, .. } => {
                let [.., rows, Axis { span, stride, .. }] = overlap.0;
                let columns = if stride == 1 { packet_len(size).min(MAX_COLUMNS) } else { 1 };
                let is_heavy = rows.span * span >= self.tuning.tiles.wide_cell_taps;
                let is_block = rows.span.min(span) >= 2 * columns && rows.stride == 1;
                let widens = size == 4 && columns == MAX_COLUMNS && is_heavy && is_block;
                let pitch = span.next_multiple_of(columns << u32::from(widens));
                (columns, widens, weights.items() / span * pitch * size)
            }
        };
        Needs {
            overlap,
            size,
            load_packet: dividing(packet_len(source.widest_item().max(size)), source.width()),
            columns,
            widens,
            reserved: weight_bytes + 2 * PACKET_BYTES,
            device: self.gpu.info(),
            tuning: self.tuning,
        }
    }
}

fn tiled_kernel<'a>(
    template: &'static Template,
    input: &'a Extended,
    needs: &Needs,
    tile: Tile,
    sink: &'a Chain,
) -> Kernel<'a> {
    let blocks: Dims =
        array::from_fn(|axis| input.overlap.0[axis].output.div_ceil(tile.results[axis]));
    let kernel = Kernel::new(template, blocks.iter().product(), tile.threads)
        .define("FIRST_AXIS", first_axis(&input.overlap))
        .define("RESULTS", tile.results)
        .define("EXTENT", tile.extent)
        .define("SKEW", tile.skew)
        .define("ROWS", tile.rows)
        .define("COLUMNS", tile.columns)
        .define("LOAD_WORD", word_bytes(needs.load_packet * needs.size))
        .uniform("blocks", blocks)
        .stream("load", &input.source, needs.load_packet)
        .stream("store", sink, dividing(tile.columns, sink.width()));
    with_windows(with_edges(kernel, input), &input.overlap)
}

/// The axes before this one only fill up the rank.
pub(super) fn first_axis(overlap: &Overlap) -> usize {
    overlap.0.iter().take(RANK - 1).take_while(|it| it.input == 1 && it.span == 1).count()
}

fn with_windows<'a>(kernel: Kernel<'a>, overlap: &Overlap) -> Kernel<'a> {
    kernel
        .define("SPAN", overlap.each(|axis| axis.span))
        .define("STRIDE", overlap.each(|axis| axis.stride))
}

/// What `edges.h` needs, but for `load`.
fn with_edges<'a>(kernel: Kernel<'a>, input: &'a Extended) -> Kernel<'a> {
    let overlap = &input.overlap;
    let kernel = kernel
        .alias("Item", input.source.result())
        .define("BOUNDARY", overlap.each(|axis| axis.boundary as usize))
        .define("LEAD", overlap.each(|axis| axis.lead))
        .define("REACHES_FAR", overlap.0.iter().any(|axis| axis.span > axis.input));
    let has_constants = overlap.0.iter().any(|axis| axis.boundary == Boundary::Constant);
    if has_constants { kernel.function("constants", &input.constants) } else { kernel }
}
