//! What a skeleton reads and writes, given its types again.

use std::marker::PhantomData;
use std::ops::Range;

use skel_core::layout::{Dims, Layout};
use skel_lang::Element;

use crate::fused::{Destination, Items};
use crate::memory::{self, Ahead, UNCACHED};
use crate::pieces::{Input, Output};
use crate::place::{Place, Way};
use crate::shortcut::{LEAST_LEN, Rows, Shortcut};
use crate::{Fill, Workspace};

/// Some items for a skeleton to read.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    /// Where they come from.
    pub items: &'a Items<'a>,
    /// The number there of the first.
    pub first: usize,
    /// How many there are.
    pub len: usize,
    /// Whether one may take long.
    pub is_costly: bool,
    /// Whether the memory behind them is written meanwhile, or holds only the rows that are asked for.
    pub is_volatile: bool,
    /// If their reduction has one: its shortcut, and the numbers that they are made of.
    pub shortcut: Option<(Shortcut, &'a Items<'a>)>,
}

/// Takes a skeleton's results.
#[derive(Clone, Copy)]
pub struct Results<'a> {
    /// Where they go.
    pub destination: Destination<'a>,
    /// What goes there instead, made of them.
    pub epilogue: Option<&'a Items<'a>>,
    /// The number there of the first.
    pub first: usize,
    /// How many there are.
    pub len: usize,
}

/// An [`Operand`] or [`Results`] whose items are of the type `T`.
#[repr(transparent)]
struct Typed<E, T>(E, PhantomData<T>);

impl<E, T> Typed<E, T> {
    #[inline]
    fn of(erased: &E) -> &Self {
        // SAFETY: the two are laid out alike.
        unsafe { &*std::ptr::from_ref(erased).cast() }
    }
}

impl<'a> Operand<'a> {
    /// The first `len` of `items`, which are cheap and do not change meanwhile.
    #[inline]
    pub fn new(items: &'a Items<'a>, len: usize) -> Self {
        Self { items, first: 0, len, is_costly: false, is_volatile: false, shortcut: None }
    }

    /// # Safety
    /// Its items are all there, and of the type `T`.
    #[inline]
    pub unsafe fn typed<T: Element>(&self) -> &dyn Input<T> {
        Typed::<_, T>::of(self)
    }

    /// Writes the items of `range` to `out`, which may be where the target has those very items.
    ///
    /// # Safety
    /// As for [`typed`](Self::typed), and `out` has room for them.
    #[inline]
    pub(crate) unsafe fn write<T>(&self, range: Range<usize>, out: *mut T) {
        assert!(range.end <= self.len);
        let range = self.first + range.start..self.first + range.end;
        // SAFETY: as promised, and the range is in the shape (checked above).
        unsafe { self.items.fill(range, std::ptr::null(), out.cast(), size_of::<T>()) }
    }
}

impl Results<'_> {
    /// # Safety
    /// It has room for them all, and they are of the type `T`.
    #[inline]
    pub unsafe fn typed<T: Element>(&self) -> &dyn Output<T> {
        Typed::<_, T>::of(self)
    }

    /// Its destination, to read as well.
    ///
    /// # Safety
    /// As for [`typed`](Self::typed), and it has no epilogue.
    pub unsafe fn workspace<T: Element>(&self) -> Workspace<'_, T> {
        let typed = Typed::<_, T>::of(self);
        Workspace { input: typed, output: typed }
    }
}

impl<T: Element> Workspace<'_, T> {
    /// Lends `take` the room for `len` items at `first`.
    ///
    /// # Safety
    /// That is `take`'s alone, which reads only items that are there or that it has written.
    pub(crate) unsafe fn over<R>(
        first: *mut T,
        len: usize,
        take: impl FnOnce(Workspace<T>) -> R,
    ) -> R {
        let item = std::alloc::Layout::new::<T>();
        let place = Place::new(first.cast(), &Layout::row_major([1, 1, 1, len]), item.size());
        let destination = Destination { fields: &[(0, place)], item };
        let results = Results { destination, epilogue: None, first: 0, len };
        // SAFETY: as promised.
        take(unsafe { results.workspace() })
    }
}

impl<T: Element> Input<T> for Typed<Operand<'_>, T> {
    fn fill(&self, start: usize, items: &mut [T]) {
        // SAFETY: they are of this type, and the range is as long as `items`.
        unsafe { self.0.write(start..start + items.len(), items.as_mut_ptr()) }
    }

    fn as_slice(&self) -> Option<&[T]> {
        let Operand { items: Items::Stored(place), first, len, is_volatile: false, .. } = self.0
        else {
            return None;
        };
        // SAFETY: that is where all its items lie, and nothing writes them during the run.
        place.in_order(first).map(|first| unsafe { std::slice::from_raw_parts(first.cast(), len) })
    }

    fn reader(&self) -> Option<(&dyn Fill, Dims)> {
        let &Items::Computed(reader, shape, []) = self.0.items else { return None };
        (self.0.first == 0).then_some((reader, shape))
    }

    fn is_costly(&self) -> bool {
        self.0.is_costly
    }

    fn is_volatile(&self) -> bool {
        self.0.is_volatile
    }

    fn take_shortcut(&self, range: Range<usize>, totals: &mut [T]) -> bool {
        let Some((shortcut, items)) = self.0.shortcut else { return false };
        let len = range.len() / totals.len();
        if len < LEAST_LEN {
            return false;
        }
        assert!(range.end <= self.0.len && range.len() == len * totals.len());
        let records = &self.0;
        let numbers = &Operand { items, shortcut: None, ..self.0 };
        let totals = (totals.as_mut_ptr().cast(), size_of::<T>());
        // SAFETY: a shortcut comes with numbers and records of its own types, and there is a total for each row.
        unsafe { shortcut(Rows { records, numbers, range, len, totals }) };
        true
    }
}

impl<T> Typed<Results<'_>, T> {
    fn range(&self, start: usize, count: usize) -> Range<usize> {
        assert!(start + count <= self.0.len);
        self.0.first + start..self.0.first + start + count
    }
}

impl<T: Element> Input<T> for Typed<Results<'_>, T> {
    fn fill(&self, start: usize, items: &mut [T]) {
        let range = self.range(start, items.len());
        // SAFETY: the range is in the shape (checked above), and is as long as `items`.
        unsafe { self.0.destination.copy(Way::Out, range, items.as_mut_ptr().cast()) }
    }

    fn is_volatile(&self) -> bool {
        true
    }

    fn ahead(&self, start: usize) -> Ahead {
        Output::ahead(self, start)
    }
}

impl<T: Element> Output<T> for Typed<Results<'_>, T> {
    unsafe fn deliver(&self, start: usize, items: &[T]) {
        let range = self.range(start, items.len());
        let destination = &self.0.destination;
        // SAFETY: the range is in the shape (checked above), and the caller's alone.
        unsafe {
            match (self.as_mut_ptr(), self.0.epilogue) {
                (Some(first), _) => {
                    first.wrapping_add(start).copy_from(items.as_ptr(), items.len())
                }
                (_, None) => destination.copy(Way::In, range, items.as_ptr().cast_mut().cast()),
                (_, Some(epilogue)) => {
                    let results = items.as_ptr().wrapping_sub(range.start);
                    destination.write(epilogue, range, results.cast())
                }
            }
        }
    }

    unsafe fn stream(&self, start: usize, items: &[T]) {
        assert!(start + items.len() <= self.0.len);
        match self.as_mut_ptr().filter(|_| self.0.len * size_of::<T>() >= UNCACHED) {
            // SAFETY: the range is in the shape (checked above), and the caller's alone.
            Some(first) => unsafe { memory::stream(items, first.wrapping_add(start)) },
            // SAFETY: as promised.
            None => unsafe { self.deliver(start, items) },
        }
    }

    fn as_mut_ptr(&self) -> Option<*mut T> {
        let place = self.0.destination.only().filter(|_| self.0.epilogue.is_none())?;
        place.in_order(self.0.first).map(<*mut u8>::cast)
    }
}
