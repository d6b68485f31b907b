//! Sorting by comparisons, and the order that sorts.

use skel::Result;
use skel::prelude::*;

use super::{Key, Order, radix_sort_pairs};

/// Sorts by merging. It takes one spare copy. For an order of your own, see
/// [`Target::sort_in_place_by`].
///
/// # Errors
/// If memory runs out. The keys are then unchanged.
pub fn merge_sort<K: Key>(keys: &mut Vector<K>, order: Order, backend: &Backend) -> Result<()> {
    sort_by_key(keys, f!(|key: K| key), order, backend)
}

/// As [`merge_sort`], with a value that follows each key.
///
/// # Errors
/// If the lengths differ, or memory runs out. The pairs are then unchanged.
pub fn merge_sort_pairs<K: Key, V: Element>(
    keys: &mut Vector<K>,
    values: &mut Vector<V>,
    order: Order,
    backend: &Backend,
) -> Result<()> {
    sort_by_key((keys, values), f!(|(key, _): (K, V)| key), order, backend)
}

/// Each order has a comparison of its own, since a merge does little else.
fn sort_by_key<T: Element, K: Key>(
    items: impl Target<1, Item = T>,
    key: impl Func<(T,), K>,
    order: Order,
    backend: &Backend,
) -> Result<()> {
    let rank = f!(|item: T| key.call((item,)).rank());
    match order {
        Order::Ascending => {
            items.sort_in_place_by(f!(|a, b| rank.call((a,)) < rank.call((b,)))).run(backend)
        }
        Order::Descending => {
            items.sort_in_place_by(f!(|a, b| rank.call((a,)) > rank.call((b,)))).run(backend)
        }
    }
}

/// The index of each key that a stable sort gives.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let keys = Vector::from(vec![2.5, -1.0, 7.0, 2.5]);
/// assert_eq!(algo::argsort(&keys, algo::Order::Descending, &backend)?.read()?, [2, 0, 3, 1]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`Source::run`].
pub fn argsort<K: Key>(
    keys: impl Source<1, Item = K>,
    order: Order,
    backend: &Backend,
) -> Result<Vector<usize>> {
    let ranks = keys.map(order.rank()).run(backend)?;
    // Narrow indices are quicker to move.
    if u32::try_from(ranks.len()).is_ok() {
        origins::<_, u32>(ranks, backend)?.map(f!(|i| i as usize)).run(backend)
    } else {
        origins(ranks, backend)
    }
}

fn origins<K: Key, I: Integer>(mut keys: Vector<K>, backend: &Backend) -> Result<Vector<I>> {
    let mut origins = indices(keys.shape()).map(f!(|[i]| I::of(i))).run(backend)?;
    radix_sort_pairs(&mut keys, &mut origins, Order::Ascending, backend)?;
    Ok(origins)
}
