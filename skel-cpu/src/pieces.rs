//! Reading and writing a fused chain a piece at a time, by row-major item number.

use std::ops::Range;

use skel_core::Result;
use skel_core::layout::Dims;
use skel_lang::Element;

use crate::memory::{self, Ahead};
use crate::{Fill, Workspace};

/// How many items of a type stay in the first-level cache, beside as many others.
pub const fn piece_len<T>() -> usize {
    piece_len_for(size_of::<T>())
}

/// The same for items of `size` bytes. It is a power of two, so that pieces keep the alignment of their range.
#[inline]
pub const fn piece_len_for(size: usize) -> usize {
    (8192 / size.next_power_of_two()).next_power_of_two()
}

/// Room for a piece.
pub fn scratch<T: Element>(len: usize) -> Vec<T> {
    vec![T::placeholder(); len]
}

/// An empty vector with room for `len` items, or an error where `Vec` would abort.
pub fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    items.try_reserve_exact(len).map_err(|_| memory::exhausted(len, size_of::<T>()))?;
    #[cfg(target_os = "linux")]
    memory::ask_for_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

/// What a skeleton reads.
pub trait Input<T>: Sync {
    /// Fills `items`, starting from item number `start`.
    fn fill(&self, start: usize, items: &mut [T]);

    /// All the items, if they need not be computed.
    fn as_slice(&self) -> Option<&[T]> {
        None
    }

    /// The reader that computes all the items, and its shape, if it needs no feeds.
    fn reader(&self) -> Option<(&dyn Fill, Dims)> {
        None
    }

    /// Whether one item may take long.
    fn is_costly(&self) -> bool {
        false
    }

    /// Whether an item may be read only by the thread that is to replace it.
    fn is_volatile(&self) -> bool;

    /// The memory behind the items from `start` on.
    fn ahead(&self, start: usize) -> Ahead {
        Ahead::at(self.as_slice().map(<[T]>::as_ptr), start)
    }

    /// Cuts `range` into a row for each of `totals` and folds those, if the reduction has a shortcut for that.
    fn take_shortcut(&self, _range: Range<usize>, _totals: &mut [T]) -> bool {
        false
    }

    /// Item number `n`.
    fn item(&self, n: usize) -> T
    where
        T: Element,
    {
        let mut item = [T::placeholder()];
        self.fill(n, &mut item);
        item[0]
    }

    /// The items of `range`, computed into `scratch` if they must be.
    fn piece<'a>(&'a self, range: Range<usize>, scratch: &'a mut Vec<T>) -> &'a [T]
    where
        T: Element,
    {
        if let Some(items) = self.as_slice() {
            return &items[range];
        }
        if scratch.len() < range.len() {
            scratch.resize(range.len(), T::placeholder());
        }
        self.fill(range.start, &mut scratch[..range.len()]);
        &scratch[..range.len()]
    }
}

/// What a skeleton writes.
pub trait Output<T>: Sync {
    /// Takes `items`, starting at item number `start`.
    ///
    /// # Safety
    /// No other thread is at these positions.
    unsafe fn deliver(&self, start: usize, items: &[T]);

    /// As [`deliver`](Self::deliver), but past the cache if the whole output could not stay there.
    /// That pays for whole pieces.
    ///
    /// # Safety
    /// The same.
    unsafe fn stream(&self, start: usize, items: &[T]);

    /// Where its items go, if that is simply to memory, in order.
    fn as_mut_ptr(&self) -> Option<*mut T>;

    /// The memory behind the items from `start` on.
    fn ahead(&self, start: usize) -> Ahead {
        Ahead::at(self.as_mut_ptr().map(<*mut T>::cast_const), start)
    }
}

/// Partial results that a later pass reads.
pub struct Partials<T>(pub Vec<T>);

impl<T: Element> Partials<T> {
    /// The `len` items that `write` delivers.
    pub fn new(len: usize, write: impl FnOnce(&dyn Output<T>) -> Result<()>) -> Result<Self> {
        let mut items = reserve(len)?;
        items.resize(len, T::placeholder());
        // SAFETY: nothing else touches the items until `write` ends.
        unsafe { Workspace::over(items.as_mut_ptr(), len, |room| write(room.output)) }?;
        Ok(Self(items))
    }
}

impl<T: Element> Input<T> for Partials<T> {
    fn fill(&self, start: usize, items: &mut [T]) {
        items.copy_from_slice(&self.0[start..][..items.len()]);
    }

    fn as_slice(&self) -> Option<&[T]> {
        Some(&self.0)
    }

    fn is_volatile(&self) -> bool {
        false
    }
}

/// `range`, cut into consecutive ranges of at most `len`.
pub fn cut(range: Range<usize>, len: usize) -> impl DoubleEndedIterator<Item = Range<usize>> {
    range.clone().step_by(len).map(move |start| start..range.end.min(start + len))
}

/// Visits `items` from the first, or `backward` from the last.
#[inline(always)]
pub fn in_order<I: DoubleEndedIterator>(
    mut items: I,
    backward: bool,
    mut visit: impl FnMut(I::Item),
) {
    if backward {
        while let Some(item) = items.next_back() {
            visit(item);
        }
    } else {
        for item in items {
            visit(item);
        }
    }
}
