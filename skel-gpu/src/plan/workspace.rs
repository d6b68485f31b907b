//! What one launch leaves for the next.

use skel_core::Result;
use skel_core::layout::{Dims, Layout};
use skel_core::ty::Type;

use crate::{Buffer, Chain, Operand, Plan};

/// An array that a skeleton both reads and writes.
pub struct Workspace {
    /// Reads it.
    pub source: Chain,
    /// Writes it.
    pub sink: Chain,
}

impl Workspace {
    /// The start of `buffer`, in row-major order.
    pub(crate) fn dense(buffer: &Buffer, shape: Dims, item: &'static Type) -> Self {
        let layout = Layout::row_major(shape);
        let array = |is_target| Operand { buffer: buffer.clone(), layout, item, is_target };
        let (mut source, mut sink) = (Chain::over(shape), Chain::over(shape));
        source.load(array(false));
        let argument = sink.argument(item);
        sink.store(array(true), argument);
        Self { source, sink }
    }

    pub(crate) fn vector(buffer: &Buffer, len: usize, item: &'static Type) -> Self {
        Self::dense(buffer, [1, 1, 1, len], item)
    }

    pub(super) fn buffer(&self) -> &Buffer {
        &self.source.arrays[0].buffer
    }
}

impl Plan<'_> {
    /// A vector in new memory.
    pub(super) fn workspace(&self, len: usize, item: &'static Type) -> Result<Workspace> {
        Ok(Workspace::vector(&self.scratch(len, item)?, len, item))
    }
}
