//! Sorts a fixed array or a slice of one. A short array goes through a network, whose places are constants: it
//! stays in registers, and a loop around it vectorises.

use std::cmp::Ordering;

use skel_macros::{func, library};

use super::index::Indexable;
use super::ordering::{Ordered, less};
use super::slice::Sequence;
use crate::Value;
use crate::stage::{Sym, constant};

/// The longest array that takes a network.
const MAX_NETWORK: usize = 32;
/// Above the 191 exchanges of the longest network.
const MAX_EXCHANGES: usize = 192;

/// Pairs of places to put in order, one after another.
struct Network {
    pairs: [[u8; 2]; MAX_EXCHANGES],
    len: usize,
}

impl Network {
    /// Batcher's merge exchange, which is Algorithm 5.2.2 M in Knuth's volume 3.
    const fn of(items: usize) -> Self {
        let mut network = Self { pairs: [[0; 2]; MAX_EXCHANGES], len: 0 };
        let top = if items <= MAX_NETWORK { items.next_power_of_two() / 2 } else { 0 };
        let mut bit = top;
        while bit > 0 {
            let mut span = top;
            let mut side = 0;
            let mut distance = bit;
            while distance > 0 {
                let mut low = 0;
                while low + distance < items {
                    if low & bit == side {
                        network.pairs[network.len] = [low as u8, (low + distance) as u8];
                        network.len += 1;
                    }
                    low += 1;
                }
                (distance, span, side) = (span - bit, span / 2, bit);
            }
            bit /= 2;
        }
        network
    }
}

/// Both values, the lesser first.
#[func]
fn in_order<T: Ordered>(a: T, b: T) -> (T, T) {
    let is_swapped = less(b, a);
    (if is_swapped { b } else { a }, if is_swapped { a } else { b })
}

/// Puts `items` through their network, and tells whether they have one.
struct through_network {}

impl through_network {
    fn staged<S: Sequence<Item: Ordered>>((items,): (Sym<S>,)) -> Sym<bool> {
        let items = S::items(items);
        let Some(len @ ..=MAX_NETWORK) = items.len().known() else { return constant(false) };
        let network = Network::of(len);
        for pair in &network.pairs[..network.len] {
            let [low, high] = pair.map(|n| Sym::<S::Item>::at(items.at(usize::from(n).into())));
            let (lesser, greater) = in_order::staged((low.read(), high.read())).spread();
            low.assign(lesser);
            high.assign(greater);
        }
        constant(true)
    }
}

#[library(staged)]
impl<S: Sequence<Item = T> + Indexable<usize, Item = T>, T: Value> SortMethods<T> for S {
    // Equal integers cannot be told apart, so the network is as good as stable.
    fn sort(&mut self)
    where
        T: Ordered,
    {
        if !through_network(self) {
            self.sort_by(|a, b| a.cmp(b));
        }
    }

    fn sort_unstable(&mut self)
    where
        T: Ordered,
    {
        self.sort();
    }

    // Odd-even transposition, which is stable.
    fn sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        for round in 0..self.len() {
            for pair in 0..self.len() / 2 {
                let low = 2 * pair + round % 2;
                if low + 1 < self.len() && compare(self[low + 1], self[low]).is_lt() {
                    self.swap(low, low + 1);
                }
            }
        }
    }

    fn sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        self.sort_by(compare);
    }

    fn sort_by_key<K: Ordered>(&mut self, key: impl FnMut(&T) -> K) {
        self.sort_by(|a, b| key(a).cmp(key(b)));
    }

    fn sort_unstable_by_key<K: Ordered>(&mut self, key: impl FnMut(&T) -> K) {
        self.sort_by_key(key);
    }
}

/// The network for the CPU. A slice has no constant length, and takes [`NativeSort`].
pub trait NativeArraySort {
    #[doc(hidden)]
    fn __native_sort(&mut self);

    #[doc(hidden)]
    #[inline(always)]
    fn __native_sort_unstable(&mut self) {
        self.__native_sort();
    }
}

impl<T: Ordered, const K: usize> NativeArraySort for [T; K] {
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn __native_sort(&mut self) {
        if K > MAX_NETWORK {
            return self.sort_unstable();
        }
        let network = const { &Network::of(K) };
        // LLVM unrolls short loops, and not one of a hundred trips.
        const STEP: usize = 16;
        macro_rules! unrolled {
            ($($stretch:literal)*) => {$(
                for n in STEP * $stretch..network.len.min(STEP * $stretch + STEP) {
                    let [low, high] = network.pairs[n];
                    let (low, high) = (usize::from(low), usize::from(high));
                    (self[low], self[high]) = in_order(self[low], self[high]);
                }
            )*};
        }
        unrolled!(0 1 2 3 4 5 6 7 8 9 10 11);
    }
}

/// The steps that a device takes, so that ties and contradictions end alike. std's would panic on the latter.
#[allow(missing_docs)]
pub trait NativeSort<T> {
    fn __native_sort_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    #[inline(always)]
    fn __native_sort(&mut self)
    where
        T: Ord,
    {
        self.__native_sort_by(T::cmp);
    }

    #[inline(always)]
    fn __native_sort_unstable(&mut self)
    where
        T: Ord,
    {
        self.__native_sort();
    }

    #[inline(always)]
    fn __native_sort_unstable_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering) {
        self.__native_sort_by(compare);
    }

    #[inline(always)]
    fn __native_sort_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.__native_sort_by(|a, b| key(a).cmp(&key(b)));
    }

    #[inline(always)]
    fn __native_sort_unstable_by_key<K: Ord>(&mut self, key: impl FnMut(&T) -> K) {
        self.__native_sort_by_key(key);
    }
}

impl<T> NativeSort<T> for [T] {
    #[inline(always)]
    fn __native_sort_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        for round in 0..self.len() {
            for pair in 0..self.len() / 2 {
                let low = 2 * pair + round % 2;
                if low + 1 < self.len() && compare(&self[low + 1], &self[low]).is_lt() {
                    self.swap(low, low + 1);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A network that sorts all rows of zeros and ones sorts everything. Longer ones get a sample.
    #[test]
    fn every_network_sorts() {
        for len in 0..=MAX_NETWORK {
            let network = Network::of(len);
            for row in 0..1_u32 << len.min(14) {
                let mut bits =
                    if len > 14 { row.wrapping_mul(0x9e37_79b9) >> (32 - len) } else { row };
                let ones = bits.count_ones();
                for &[low, high] in &network.pairs[..network.len] {
                    if bits >> low & 1 > bits >> high & 1 {
                        bits ^= 1 << low | 1 << high;
                    }
                }
                assert_eq!(
                    u64::from(bits),
                    (1 << len) - (1 << (len as u32 - ones)),
                    "{len}, {row}"
                );
            }
        }
    }
}
