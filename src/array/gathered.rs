//! A copy of a view in which the items of each row are adjacent, as those of std's slices are.

use std::sync::OnceLock;

use skel_core::Result;
use skel_core::layout::{Layout, RANK};
use skel_cpu::Scratch;
use skel_gpu::{Buffer, Gpu};

use super::any_view::{Memory, Stock};
use super::{AnyView, Backing};
use crate::engine::Engine;

/// It is made when it is first read.
pub struct Gathered<'a> {
    source: AnyView<'a>,
    layout: Layout,
    items: OnceLock<Result<Scratch>>,
}

impl<'a> Gathered<'a> {
    /// `None` if `source` needs no copy.
    pub fn of(source: AnyView<'a>) -> Option<Self> {
        let Layout { shape: [.., len], strides: [.., stride], .. } = source.layout;
        (len > 1 && stride != 1).then(|| Self {
            source,
            layout: source.packed(RANK - 1),
            items: OnceLock::new(),
        })
    }

    pub fn view(&self) -> AnyView<'_> {
        AnyView { backing: Backing::Stored(self), layout: self.layout, item: self.source.item }
    }
}

impl Memory for Gathered<'_> {
    fn host(&self) -> Result<*const u8> {
        let items = self.items.get_or_init(|| self.source.gather(&self.layout));
        Ok(items.as_ref().map_err(Clone::clone)?.first())
    }

    fn device(&self, _: &Engine) -> Result<Buffer> {
        unreachable!("a device takes slices with any stride")
    }

    fn stock(&self, gpu: Option<&Gpu>) -> Stock {
        self.source.stock(gpu)
    }
}
