//! Reading and writing a fused chain a piece at a time, by row-major item number.

use std::ops::Range;

use skel_core::layout::{Dims, Layout};
use skel_core::{Element, Result, error};

use crate::access::{Reader, Strided, Writer, walk};
use crate::memory::{self, Ahead};

/// An array of so many bytes does not stay in the cache.
const UNCACHED: usize = 32 << 20;

/// How many items of a type stay in the first-level cache, beside as many others.
pub const fn piece_len<T>() -> usize {
    (8192_usize / size_of::<T>().next_power_of_two()).next_power_of_two()
}

/// Room for a piece.
pub fn scratch<T: Element>(len: usize) -> Vec<T> {
    vec![T::placeholder(); len]
}

/// An empty vector with room for `len` items, or an error where `Vec` would abort.
pub fn reserve<T>(len: usize) -> Result<Vec<T>> {
    let mut items = Vec::new();
    let bytes = len as u128 * size_of::<T>() as u128;
    items.try_reserve_exact(len).map_err(|_| {
        error!(
            OutOfMemory,
            "out of memory on the host: cannot allocate {bytes} bytes for {len} items"
        )
    })?;
    #[cfg(target_os = "linux")]
    memory::ask_for_huge_pages(items.spare_capacity_mut());
    Ok(items)
}

/// What a skeleton reads.
pub trait Input<T>: Sync {
    /// Fills `items`, starting from item number `start`.
    fn fill(&self, start: usize, items: &mut [T]);

    /// All the items, if they need not be computed.
    fn as_slice(&self) -> Option<&[T]>;

    /// Whether one item may take long.
    fn is_costly(&self) -> bool;

    /// Whether it reads the memory that the run writes.
    fn reads_target(&self) -> bool;

    /// The memory behind the items from `start` on.
    fn ahead(&self, start: usize) -> Ahead {
        Ahead::at(self.as_slice().map(<[T]>::as_ptr), start)
    }

    /// See [`Reader::winner`].
    fn winner(&self, _range: Range<usize>) -> Option<usize> {
        None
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

    /// The memory behind the items from `start` on.
    fn ahead(&self, start: usize) -> Ahead;
}

/// A [`Reader`] or a [`Writer`], with its shape.
#[derive(Clone, Copy)]
pub struct Shaped<C> {
    pub(crate) chain: C,
    pub(crate) shape: Dims,
}

impl<C> Shaped<C> {
    /// # Safety
    /// `shape` is the shape of `chain`.
    pub unsafe fn new(chain: C, shape: Dims) -> Self {
        Self { chain, shape }
    }

    pub(crate) fn len(&self) -> usize {
        self.shape.iter().product()
    }
}

impl<R: Reader> Input<R::Item> for Shaped<R> {
    fn fill(&self, start: usize, items: &mut [R::Item]) {
        if let Some(all) = self.as_slice() {
            return items.copy_from_slice(&all[start..][..items.len()]);
        }
        let (reader, range, items) = (self.chain, start..start + items.len(), items.as_mut_ptr());
        assert!(range.end <= self.len());
        walk(
            &self.shape,
            range,
            reader.access(),
            #[inline(always)]
            move |at, dense, n| {
                // SAFETY: the range is in the shape (checked above), and is as long as `items`.
                unsafe { *items.add(n) = reader.get(at, dense) }
            },
        );
    }

    fn as_slice(&self) -> Option<&[R::Item]> {
        // SAFETY: that is where all its items lie, and nothing writes them during the run.
        self.chain.as_ptr().map(|first| unsafe { std::slice::from_raw_parts(first, self.len()) })
    }

    fn is_costly(&self) -> bool {
        R::IS_COSTLY
    }

    fn reads_target(&self) -> bool {
        R::READS_TARGET
    }

    fn winner(&self, range: Range<usize>) -> Option<usize> {
        R::winner(self, range)
    }
}

impl<T: Element, W: Writer<T>> Output<T> for Shaped<W> {
    unsafe fn deliver(&self, start: usize, items: &[T]) {
        let (writer, range, items) = (self.chain, start..start + items.len(), items.as_ptr());
        assert!(range.end <= self.len());
        if let Some(first) = writer.as_mut_ptr() {
            // SAFETY: the range is in the shape (checked above), and the caller's alone.
            return unsafe { first.add(start).copy_from(items, range.len()) };
        }
        walk(
            &self.shape,
            range,
            writer.access(),
            #[inline(always)]
            move |at, dense, n| {
                // SAFETY: the range is in the shape (checked above), and the caller's alone.
                unsafe { writer.put(at, dense, *items.add(n)) }
            },
        );
    }

    unsafe fn stream(&self, start: usize, items: &[T]) {
        assert!(start + items.len() <= self.len());
        match self.chain.as_mut_ptr().filter(|_| self.len() * size_of::<T>() >= UNCACHED) {
            // SAFETY: the range is in the shape (checked above), and the caller's alone.
            Some(first) => unsafe { memory::stream(items, first.add(start)) },
            // SAFETY: as promised.
            None => unsafe { self.deliver(start, items) },
        }
    }

    fn ahead(&self, start: usize) -> Ahead {
        Ahead::at(self.chain.as_mut_ptr().map(<*mut T>::cast_const), start)
    }
}

/// Partial results that a later pass reads.
pub struct Partials<T>(pub Vec<T>);

impl<T: Element> Partials<T> {
    /// The `len` items that `write` delivers.
    pub fn new(len: usize, write: impl FnOnce(&dyn Output<T>) -> Result<()>) -> Result<Self> {
        let mut partials = Self::blank(len)?;
        partials.rewrite(write).map(|()| partials)
    }

    /// Room for `len` items.
    pub fn blank(len: usize) -> Result<Self> {
        let mut items = reserve(len)?;
        items.resize(len, T::placeholder());
        Ok(Self(items))
    }

    /// Replaces the items with those that `write` delivers.
    pub fn rewrite(&mut self, write: impl FnOnce(&dyn Output<T>) -> Result<()>) -> Result<()> {
        let layout = Layout::row_major([1, 1, 1, self.0.len()]);
        // SAFETY: the layout is that of the items, which nothing else touches until `write` ends.
        write(&unsafe {
            Shaped::new(Strided::<T, true>::new(self.0.as_mut_ptr(), &layout), layout.shape)
        })
    }
}

impl<T: Element> Input<T> for Partials<T> {
    fn fill(&self, start: usize, items: &mut [T]) {
        items.copy_from_slice(&self.0[start..][..items.len()]);
    }

    fn as_slice(&self) -> Option<&[T]> {
        Some(&self.0)
    }

    fn is_costly(&self) -> bool {
        false
    }

    fn reads_target(&self) -> bool {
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
