//! Map.

use skel_core::Result;

use crate::kernel::Kernel;
use crate::template::template;
use crate::tuner::{Shape, Variants, Work};
use crate::{Chain, Plan};

impl Plan<'_> {
    /// Hands every item of `source` to `sink`, which takes as many.
    pub fn map(&self, source: &Chain, sink: &Chain) -> Result<()> {
        if let Some(kernel) = self.patches(source, sink) {
            return self.launch(kernel);
        }
        let has_views =
            source.streams().chain(sink.streams()).any(|(_, it)| !it.layout.is_contiguous());
        if has_views && source.shape == sink.shape && !self.is_scarce(&[source, sink]) {
            self.map_views(source, sink)
        } else {
            self.map_in_order(source, sink)
        }
    }

    /// The same, in row-major order.
    pub(super) fn map_in_order(&self, source: &Chain, sink: &Chain) -> Result<()> {
        let len = source.items();
        let threads = self.tuning.threads;
        let packet = self.packet_len(&[source, sink]);
        let kernel = |Shape { threads, factor: packets }| {
            Kernel::new(template!("map"), len.div_ceil(threads * packets * packet), threads)
                .alias("Value", source.result())
                .define("PACKETS", packets)
                .uniform("len", len)
                .stream("load", source, packet)
                .stream("store", sink, packet)
        };
        if self.is_scarce(&[source, sink]) {
            return self.launch(kernel(Shape { threads, factor: 1 }));
        }
        let arrays = source.streams().chain(sink.streams()).count();
        self.launch_best(Variants {
            work: Work::Map { arrays, is_costly: source.is_costly() || sink.is_costly() },
            size: source.widest_item().max(sink.widest_item()),
            results: len,
            model: Shape { threads, factor: self.tuning.map_packets },
            kernel: &|shape| Some(kernel(shape)),
        })
    }
}
