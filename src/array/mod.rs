//! Arrays and views of them.

mod any_target;
mod any_view;
mod gathered;
mod geometry;
mod local;
mod parcel;
mod ranges;
mod slicing;
mod storage;
mod traits;
pub(crate) mod unrecorded;
mod view;
mod view_mut;

use skel_core::layout::{Dims, Layout, RANK, count, narrow};
use skel_core::{Result, bail};
use skel_lang::Element;

pub(crate) use any_target::{AnyTarget, Ending, Opened, Writable};
#[cfg(feature = "ndarray")]
pub(crate) use any_view::Scattered;
pub(crate) use any_view::{AnyView, Backing, Memory, Residency, bytes_of};
pub(crate) use gathered::Gathered;
pub(crate) use geometry::Geometry;
pub(crate) use parcel::Parcel;
pub use ranges::{Ranges, bounds};
pub use slicing::{Above, Below, Rank};
pub(crate) use storage::{Split, Storage, assert_storable};
pub use view::View;
pub use view_mut::ViewMut;

/// Items in a shape of rank `N`, from 0 to 4, in row-major order. An item takes 1 to 512 bytes.
///
/// An array belongs to no backend. It remembers where its copies are current, and moves data only
/// when a `run` or a [`read`](Self::read) needs it. `&mut` is what makes a copy stale, so a stale
/// read cannot be written.
///
/// `&Array` is a [`Source`](crate::Source), and `&mut Array` is a [`Target`](crate::Target).
pub struct Array<T, const N: usize> {
    pub(crate) storage: Storage<T>,
    pub(crate) shape: [usize; N],
}

/// One item. It can stay on the device, and a user function that captures it sees a plain value.
pub type Scalar<T> = Array<T, 0>;
/// An array of rank 1.
pub type Vector<T> = Array<T, 1>;
/// An array of rank 2: `[rows, columns]`.
pub type Matrix<T> = Array<T, 2>;
/// An array of rank 3.
pub type Tensor3<T> = Array<T, 3>;
/// An array of rank 4.
pub type Tensor4<T> = Array<T, 4>;

impl<T: Element, const N: usize> Array<T, N> {
    /// Takes `items`, in row-major order, without copying them.
    ///
    /// # Errors
    /// If `shape` has another number of items.
    pub fn from_vec(shape: [usize; N], items: Vec<T>) -> Result<Self> {
        Vector::from(items).reshape(shape)
    }

    /// An array with `value` everywhere, on the host. [`Backend::full`](crate::Backend::full) makes one on a device.
    ///
    /// # Errors
    /// If memory runs out.
    pub fn full(shape: [usize; N], value: T) -> Result<Self> {
        let len = count(&shape)?;
        let mut items = skel_cpu::reserve(len)?;
        items.resize(len, value);
        Self::from_vec(shape, items)
    }

    /// An array with no copy yet. A run must give it a shape, and write it whole, before a user sees it.
    pub(crate) fn unwritten() -> Self {
        Self { storage: Storage::unwritten(0), shape: [0; N] }
    }

    /// An [unwritten](Self::unwritten) array, as that run's target.
    pub(crate) fn as_new_target(&mut self) -> AnyTarget<'_> {
        AnyTarget {
            memory: &mut self.storage,
            layout: Layout::row_major([0; RANK]),
            item: const { &T::TYPE },
        }
    }

    /// The array, once that run has given it this `shape`.
    pub(crate) fn written(self, shape: Dims) -> Self {
        Self { shape: narrow(shape), ..self }
    }

    /// The array that `write` gives a shape to, and then writes whole.
    pub(crate) fn created(write: impl FnOnce(AnyTarget) -> Result<Dims>) -> Result<Self> {
        let mut array = Self::unwritten();
        let shape = write(array.as_new_target())?;
        Ok(array.written(shape))
    }

    /// The same items in another shape. Nothing moves.
    ///
    /// # Errors
    /// If `shape` has another number of items. To keep the array then, reshape its view.
    pub fn reshape<const M: usize>(mut self, shape: [usize; M]) -> Result<Array<T, M>> {
        let needed = count(&shape)?;
        let len = self.len();
        if needed != len {
            bail!(Shape, "the shape {shape:?} takes {needed} items, but there are {len}");
        }
        self.storage.reshape(&shape)?;
        Ok(Array { storage: self.storage, shape })
    }

    /// The length of each axis.
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.storage.len()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The items. It waits for them and downloads them only if the host's copy is stale.
    ///
    /// # Errors
    /// If a user function faulted on the way to them, the download fails, or other processes of a
    /// [`Cluster`](crate::Cluster) hold some of them.
    pub fn read(&self) -> Result<&[T]> {
        self.storage.on_host()
    }

    /// The items, to change. Copies on devices become stale.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn write(&mut self) -> Result<&mut [T]> {
        Ok(self.storage.on_host_alone()?)
    }

    /// The items, without a copy if the host's is current.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn into_vec(mut self) -> Result<Vec<T>> {
        self.storage.on_host_alone().map(std::mem::take)
    }

    /// A view of the whole.
    pub fn view(&self) -> View<'_, T, N> {
        View::of(&self.storage, Geometry::whole(self.shape))
    }

    /// A mutable view of the whole.
    pub fn view_mut(&mut self) -> ViewMut<'_, T, N> {
        ViewMut { storage: &mut self.storage, geometry: Geometry::whole(self.shape) }
    }
}

impl<T: Element> Scalar<T> {
    /// A scalar that holds `value`.
    pub fn new(value: T) -> Self {
        Self { storage: Storage::new(vec![value]), shape: [] }
    }

    /// The value.
    ///
    /// # Errors
    /// As [`read`](Self::read).
    pub fn get(&self) -> Result<T> {
        Ok(self.read()?[0])
    }
}
