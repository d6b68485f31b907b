//! The Fourier transform: by the vendor's library if there is one, else in a few Stockham passes.

use skel_core::Result;
use skel_core::transform::Transform;

use super::stockham::is_smooth;
use crate::chain::Step;
use crate::command::Command;
use crate::{Buffer, Chain, Gpu, Plan, Workspace};

impl Gpu {
    /// Whether [`Plan::fft`] takes `transform`. It always does if the length is a power of two.
    pub fn can_transform(&self, transform: &Transform) -> bool {
        is_smooth(transform.lines.len) || self.device.has_fft(transform)
    }
}

impl Plan<'_> {
    /// Hands `sink` the transform of each line of `source`.
    pub fn fft(&self, source: &Chain, transform: &Transform, sink: &Chain) -> Result<()> {
        // The library may have changed its mind since `can_transform`: then it says why.
        if self.gpu.device.has_fft(transform) || !is_smooth(transform.lines.len) {
            self.fft_by_library(source, transform, sink)
        } else {
            self.stockham(source, transform, sink)
        }
    }

    /// The library knows only whole buffers, so anything fused takes a map of its own.
    fn fft_by_library(&self, source: &Chain, transform: &Transform, sink: &Chain) -> Result<()> {
        let item = source.result();
        let value = sink.parameter();
        let from = whole_buffer(source).map_or_else(|| self.scratch(source.items(), item), Ok)?;
        let to = whole_buffer(sink).map_or_else(|| self.scratch(sink.items(), value), Ok)?;
        if whole_buffer(source).is_none() {
            self.map(source, &Workspace::vector(&from, source.items(), item).sink)?;
        }
        let bytes = source.bytes() + sink.bytes();
        self.push(Command::fft(*transform, from, to.clone(), bytes));
        match whole_buffer(sink) {
            Some(_) => Ok(()),
            None => self.map(&Workspace::vector(&to, sink.items(), value).source, sink),
        }
    }
}

/// The buffer, if `chain` does nothing but load or store it from its start.
fn whole_buffer(chain: &Chain) -> Option<Buffer> {
    let is_plain = matches!(chain.steps[..], [(Step::Load(_), _)] | [_, (Step::Store(..), _)]);
    let array = chain
        .arrays
        .first()
        .filter(|it| is_plain && it.layout.offset == 0 && it.layout.is_contiguous());
    array.map(|array| array.buffer.clone())
}
