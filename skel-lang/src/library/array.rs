//! Makes a fixed array item by item. std's ways are not always inlined.

use skel_macros::library;

use crate::Value;
use crate::stage::{Repeat, Sym, constant};

/// `array::from_fn`
#[inline(always)]
pub(super) fn tabulate<T: Value, const K: usize>(mut item: impl FnMut(usize) -> T) -> [T; K] {
    let mut items = <[T; K]>::placeholder();
    for (n, place) in items.iter_mut().enumerate() {
        *place = item(n);
    }
    items
}

/// The staged twin.
pub(super) struct tabulate {}

impl tabulate {
    pub fn staged<T: Value, const K: usize>(
        (item,): (impl Fn((Sym<usize>,)) -> Sym<T>,),
    ) -> Sym<[T; K]> {
        let items = Sym::<[T; K]>::declare();
        let (repeat, n) = Repeat::range(constant(0), constant(K));
        let value = item((n,));
        items.handle().item(n.into()).assign(value.handle());
        repeat.close();
        items.read()
    }
}

#[library]
impl<T: Value, const K: usize> ArrayMethods<T, K> for [T; K] {
    fn map<U: Value>(self, mut function: impl FnMut(T) -> U) -> [U; K] {
        tabulate(|n| function(self[n]))
    }

    fn as_slice(&self) -> &[T] {
        &self[..]
    }
}
