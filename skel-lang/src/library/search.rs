//! Searches in slices. Natively they are std's, and these visit the same items, so they find the same one
//! among equals.

use std::cmp::Ordering;

use skel_macros::library;

use super::Equal;
use super::ordering::Ordered;
use super::slice::Sequence;
use crate::Value;
use crate::stage::Sym;

/// The item at an index that is in range.
struct unchecked {}

impl unchecked {
    fn staged<S: Sequence>((items, index): (Sym<S>, Sym<usize>)) -> Sym<S::Item> {
        Sym::at(S::items(items).at(index.into()).read())
    }
}

#[library(staged)]
impl<S: Sequence<Item = T>, T: Value> SearchMethods<T> for S {
    fn contains(&self, wanted: &T) -> bool
    where
        T: Equal,
    {
        self.iter().any(|item| item == wanted)
    }

    fn binary_search(&self, wanted: &T) -> Result<usize, usize>
    where
        T: Ordered,
    {
        self.binary_search_by(|item| item.cmp(wanted))
    }

    fn binary_search_by_key<K: Ordered>(
        &self,
        wanted: &K,
        key: impl FnMut(&T) -> K,
    ) -> Result<usize, usize> {
        self.binary_search_by(|item| key(item).cmp(wanted))
    }

    fn binary_search_by(&self, compare: impl FnMut(&T) -> Ordering) -> Result<usize, usize> {
        if self.len() == 0 {
            return Err(0);
        }
        let base = self.__bisect(|item| compare(item) != Ordering::Greater);
        let last = compare(unchecked(self, base));
        if last.is_eq() { Ok(base) } else { Err(base + last.is_lt() as usize) }
    }

    fn partition_point(&self, is_before: impl FnMut(&T) -> bool) -> usize {
        if self.len() == 0 {
            return 0;
        }
        let base = self.__bisect(is_before);
        base + is_before(unchecked(self, base)) as usize
    }

    // Every thread makes the same trips.
    fn __bisect(&self, is_not_past: impl FnMut(&T) -> bool) -> usize {
        let mut base = 0;
        let mut size = self.len();
        while size > 1 {
            let half = size / 2;
            base = if is_not_past(unchecked(self, base + half)) { base + half } else { base };
            size -= half;
        }
        base
    }
}
