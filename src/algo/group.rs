//! Counting and folding equal keys.

use skel::prelude::*;
use skel::{Error, ErrorKind, Filter, Result};

/// How many items fall in each of `bins` bins. A bin out of range is a fault.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let x = Vector::from(vec![0.1, 0.9, 0.7]);
/// assert_eq!(algo::histogram(&x, 2, f!(|v| (v * 2.0) as usize), &backend)?.read()?, [1, 2]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`Source::run`].
pub fn histogram<T: Element, const N: usize>(
    items: impl Source<N, Item = T>,
    bins: usize,
    bin: impl Func<(T,), usize>,
    backend: &Backend,
) -> Result<Vector<usize>> {
    let mut counts = backend.full([bins], 0)?;
    counts.update_at(items.map(bin).map(f!(|bin| (bin, 1))), f!(|a, b| a + b)).run(backend)?;
    Ok(counts)
}

/// The first item of each run of equal ones, in an array or a view. Sort first to drop every
/// duplicate.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// assert_eq!(algo::unique(&[1, 1, 2, 1]).run(&backend)?.read()?, [1, 2, 1]);
/// # Ok::<(), skel::Error>(())
/// ```
pub fn unique<'a, T: Number>(
    items: impl Into<View<'a, T, 1>>,
) -> Filter<impl Source<1, Item = (bool, T)>, 1> {
    let items = items.into();
    items
        .enumerate()
        .filter(f!(|([i], item)| i == 0 || items[i - 1] != item))
        .map(f!(|(_, item)| item))
}

/// For each run of equal keys, that key and the fold of its values, as [`Source::reduce`] folds.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let values = Vector::from(vec![1.0, 2.0, 4.0]);
/// let (keys, sums) = algo::reduce_by_key(&[7, 7, 9], &values, 0.0, f!(|a, b| a + b), &backend)?;
/// assert_eq!((keys.read()?, sums.read()?), (&[7, 9][..], &[3.0, 4.0][..]));
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`Source::run`], or if the lengths differ.
pub fn reduce_by_key<'a, K: Number, V: Element>(
    keys: impl Into<View<'a, K, 1>>,
    values: impl Source<1, Item = V>,
    start: V,
    combine: impl Func<(V, V), V>,
    backend: &Backend,
) -> Result<(Vector<K>, Vector<V>)> {
    let keys = keys.into();
    let ([len], [values_len]) = (keys.shape()?, values.shape()?);
    if len != values_len {
        let message = format_args!("there are {len} keys, but {values_len} values");
        return Err(Error::new(ErrorKind::Shape, message));
    }
    let places = indices([len + 1]).map(f!(|[i]| i));
    let offsets =
        places.filter(f!(|i| i == 0 || i == len || keys[i - 1] != keys[i])).run(backend)?;
    let firsts = offsets.slice([..offsets.len() - 1]).map(f!(|first| keys[first]));
    Ok((firsts.run(backend)?, values.reduce(start, combine).segments(&offsets).run(backend)?))
}
