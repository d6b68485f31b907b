//! Writing an array.

use skel_core::layout::{Dims, Layout, widen};
use skel_core::{Element, Result};
use skel_cpu::{Reader, Strided, Writer};
use skel_gpu::{Chain, Node, Operand};

use super::storage::Opened;
use super::{Array, Geometry, Storage, View};
use crate::backend::demand::Demand;
use crate::run::{Engine, Run};
use crate::sink::{Sink, Store};
use crate::{Source, Target};

/// Some of an array's items, as a [`Target`]. The others keep their values.
#[must_use]
pub struct ViewMut<'a, T, const N: usize> {
    pub(super) storage: &'a mut Storage<T>,
    pub(super) geometry: Geometry<N>,
}

impl<T: Element, const N: usize> ViewMut<'_, T, N> {
    /// The same items, to read.
    pub fn view(&self) -> View<'_, T, N> {
        View::of(self.storage, self.geometry)
    }

    /// The same items for a while, so that this view can be used again.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        ViewMut { storage: self.storage, geometry: self.geometry }
    }
}

#[cfg(feature = "ndarray")]
impl<'a, T: Element, const N: usize> ViewMut<'a, T, N> {
    /// All the items that it picks from, as their only copy, and where its own lie.
    pub(crate) fn on_host_alone(self) -> Result<(&'a mut [T], Layout<N>)> {
        let layout = self.geometry.layout()?;
        Ok((self.storage.on_host_alone()?, layout))
    }
}

macro_rules! targets {
    ($($ty:ty),*) => {$(
        impl<T: Element, const N: usize> Target<N> for $ty {
            type Item = T;

            #[inline]
            fn target_shape(&self) -> Result<[usize; N]> {
                Source::shape(&self.view())
            }

            fn weigh_target(&self, demand: &mut Demand, reads: bool) {
                let (stock, bytes) = (self.storage.stock(demand.gpu), self.view().bytes());
                if reads || bytes < stock.bytes {
                    demand.read(stock, if reads { bytes } else { 0.0 });
                }
                demand.write(stock, bytes);
            }

            #[inline]
            fn open(&mut self, run: &Run, reads: bool) -> Result<impl Store<N, T>> {
                let ViewMut { storage, geometry } = self.view_mut();
                let layout = geometry.layout()?;
                // No mutable view holds an item twice, so the count tells whether it holds all.
                let keeps = reads || layout.items() < storage.len();
                Ok(Slot { memory: storage.open(run, keeps)?, layout })
            }

            #[inline]
            fn close(&mut self, run: &Run, outcome: &Result<()>) {
                self.view_mut().storage.close(run, outcome);
            }
        }
    )*};
}
targets!(&mut Array<T, N>, ViewMut<'_, T, N>, &mut ViewMut<'_, T, N>);

/// An open target. As a source, it gives the item that is about to be replaced.
#[derive(Clone, Copy)]
struct Slot<'a, T, const N: usize> {
    memory: Opened<'a, T>,
    layout: Layout<N>,
}

// SAFETY: it stands for a `&mut [T]`, of which each thread touches its own positions.
unsafe impl<T: Element, const N: usize> Send for Slot<'_, T, N> {}
// SAFETY: as above.
unsafe impl<T: Element, const N: usize> Sync for Slot<'_, T, N> {}

impl<T: Element, const N: usize> Slot<'_, T, N> {
    #[inline]
    fn strided(self) -> Strided<T, true> {
        let Opened::Host(items) = self.memory else { unreachable!("opened by the same run") };
        // SAFETY: a view's layout lies inside its storage, which is borrowed until `close`.
        unsafe { Strided::new(items, &self.layout.widen()) }
    }

    fn operand(self) -> Operand {
        let Opened::Device(buffer) = self.memory else { unreachable!("opened by the same run") };
        Operand {
            buffer: buffer.clone(),
            layout: self.layout.widen(),
            item: const { &T::TYPE },
            is_target: true,
        }
    }
}

impl<T: Element, const N: usize> Source<N> for Slot<'_, T, N> {
    type Item = T;

    fn shape(&self) -> Result<[usize; N]> {
        Ok(self.layout.shape)
    }

    fn weigh(&self, _: &mut Demand) {}

    #[inline]
    fn reader(self, _: &Run) -> Result<impl Reader<Item = T>> {
        Ok(self.strided())
    }

    fn load(self, _: &Run, chain: &mut Chain) -> Result<Node> {
        Ok(chain.load(self.operand()))
    }
}

impl<T: Element, const N: usize> Sink<T> for Slot<'_, T, N> {
    fn dims(&self) -> Dims {
        widen(self.layout.shape, 1)
    }

    #[inline]
    fn writer(self, run: &Run) -> Result<impl Writer<T>> {
        run.is_writing.set(true);
        Ok(self.strided())
    }

    fn store(self, _: &Run, chain: &mut Chain, item: Node) -> Result<()> {
        chain.store(self.operand(), item);
        Ok(())
    }
}

impl<T: Element, const N: usize> Store<N, T> for Slot<'_, T, N> {
    fn spare(self, run: &Run) -> Result<impl Store<N, T>> {
        let (layout, tally) = (Layout::row_major(self.layout.shape), &run.backend.tally);
        let memory = match &run.engine {
            Engine::Cpu(_) => {
                let mut room = skel_cpu::reserve(layout.items())?;
                let memory = Opened::Host(room.as_mut_ptr());
                run.keep(room);
                memory
            }
            Engine::Gpu(gpu, _) => {
                Opened::Device(run.keep(gpu.allocate(layout.items(), size_of::<T>(), tally)?))
            }
        };
        Ok(Slot { memory, layout })
    }
}
