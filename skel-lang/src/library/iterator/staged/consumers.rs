//! The twins of the methods that run an iterator to a value.

use std::cmp::Ordering;

use skel_macros::library;

use super::StagedIterator;
use crate::library::iterator::native::empty_sum;
use crate::library::ordering::{Ordered, less};
use crate::stage::Sym;
use crate::{Arithmetic, Value};

#[library(staged)]
impl<I: StagedIterator<Item = T>, T: Value> Consumers<T> for I {
    fn for_each(self, body: impl FnMut(T)) {
        for item in self {
            body(item);
        }
    }

    fn fold<A: Value>(self, start: A, step: impl FnMut(A, T) -> A) -> A {
        let mut total = start;
        for item in self {
            total = step(total, item);
        }
        total
    }

    fn reduce(self, step: impl FnMut(T, T) -> T) -> Option<T> {
        let mut total = T::placeholder();
        let mut has_begun = false;
        for item in self {
            total = if has_begun { step(total, item) } else { item };
            has_begun = true;
        }
        has_begun.then_some(total)
    }

    fn sum<S: Arithmetic>(self) -> S
    where
        T: Is<S>,
    {
        self.fold(const { empty_sum::<S>() }, |sum, item| sum + same::<T, S>(item))
    }

    fn product<S: Arithmetic>(self) -> S
    where
        T: Is<S>,
    {
        self.fold(S::one(), |product, item| product * same::<T, S>(item))
    }

    fn count(self) -> usize {
        let spare = spare_items(self);
        self.skip(spare).fold(spare, |count, _| count + 1)
    }

    fn last(self) -> Option<T> {
        self.skip(spare_items(self)).reduce(|_, item| item)
    }

    fn min(self) -> Option<T>
    where
        T: Ordered,
    {
        self.reduce(|least, item| if less(item, least) { item } else { least })
    }

    fn max(self) -> Option<T>
    where
        T: Ordered,
    {
        self.reduce(|greatest, item| if less(item, greatest) { greatest } else { item })
    }

    fn min_by(self, compare: impl FnMut(&T, &T) -> Ordering) -> Option<T> {
        self.reduce(|least, item| if compare(least, item).is_gt() { item } else { least })
    }

    fn max_by(self, compare: impl FnMut(&T, &T) -> Ordering) -> Option<T> {
        self.reduce(|greatest, item| if compare(greatest, item).is_gt() { greatest } else { item })
    }

    fn min_by_key<K: Ordered>(self, key: impl FnMut(&T) -> K) -> Option<T> {
        Some(self.map(|item| (key(item), item)).min_by(|a, b| a.0.cmp(&b.0))?.1)
    }

    fn max_by_key<K: Ordered>(self, key: impl FnMut(&T) -> K) -> Option<T> {
        Some(self.map(|item| (key(item), item)).max_by(|a, b| a.0.cmp(&b.0))?.1)
    }

    fn any(self, test: impl FnMut(T) -> bool) -> bool {
        for item in self {
            if test(item) {
                return true;
            }
        }
        false
    }

    fn all(self, test: impl FnMut(T) -> bool) -> bool {
        !self.any(|item| !test(item))
    }

    fn next(self) -> Option<T> {
        for item in self {
            return Some(item);
        }
        None
    }

    fn nth(self, n: usize) -> Option<T> {
        self.skip(n).next()
    }

    fn find(self, test: impl FnMut(&T) -> bool) -> Option<T> {
        self.filter(test).next()
    }

    fn position(self, test: impl FnMut(T) -> bool) -> Option<usize> {
        for (n, item) in self.enumerate() {
            if test(item) {
                return Some(n);
            }
        }
        None
    }
}

/// The same type. `sum` has a parameter for its result, which users write.
#[diagnostic::on_unimplemented(message = "on a device, a sum has the type of its items, `{Self}`")]
pub trait Is<T> {}

impl<T> Is<T> for T {}

struct same {}

impl same {
    fn staged<T: Value + Is<U>, U: Value>((value,): (Sym<T>,)) -> Sym<U> {
        value.retype()
    }
}

/// As in std, `count` and `last` do not walk a range, which may be very long.
struct spare_items {}

impl spare_items {
    fn staged<I: StagedIterator>((items,): (Sym<I>,)) -> Sym<usize> {
        I::stream(items).spare_items().sym()
    }
}
