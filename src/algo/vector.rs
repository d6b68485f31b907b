//! The steps that scans are built from.

use skel::prelude::*;
use skel::{Arithmetic, Error, ErrorKind, Result};

use super::{Flag, nonzero};

/// A vector as rows of `width` items that start `pitch` apart. To scan each and leave the padding
/// alone:
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let mut x = Vector::from(vec![1, 2, -1, 3, 4, -1]);
/// algo::pitched(&mut x, 2, 3).scan_in_place(0, f!(|a, b| a + b)).along(1).run(&backend)?;
/// assert_eq!(x.read()?, [1, 3, -1, 3, 7, -1]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// Running it is an error unless `pitch` is at least `width`, and divides the length.
pub fn pitched<T: Element>(items: &mut Vector<T>, width: usize, pitch: usize) -> ViewMut<'_, T, 2> {
    let rows = items.len().checked_div(pitch).unwrap_or(0);
    items.view_mut().reshape([rows, pitch]).slice_axis(1, ..width)
}

/// Adds `constant` to the items from index `base` on.
///
/// # Errors
/// As [`Source::run_into`].
pub fn add_constant<T: Arithmetic>(
    items: &mut Vector<T>,
    constant: T,
    base: usize,
    backend: &Backend,
) -> Result<()> {
    items.slice_mut([base..]).update(f!(|item| item + constant)).run(backend)
}

/// `items += others`
///
/// # Errors
/// As [`Source::run_into`].
pub fn add_vector<T: Arithmetic>(
    items: &mut Vector<T>,
    others: impl Source<1, Item = T>,
    backend: &Backend,
) -> Result<()> {
    items.update_with(others, f!(|item, other| item + other)).run(backend)
}

/// Replaces each item by `combine(carry, item)`, with one of `carries` for each block of
/// `block_len` items.
///
/// # Errors
/// As [`Source::run_into`], or unless there is a carry for each block.
pub fn add_per_block<T: Element>(
    items: &mut Vector<T>,
    block_len: usize,
    carries: &Vector<T>,
    combine: impl Func<(T, T), T>,
    backend: &Backend,
) -> Result<()> {
    let carries = spread(carries, block_len, items.len())?;
    items.update_with(carries, f!(|item, carry| combine.call((carry, item)))).run(backend)
}

/// As [`add_per_block`], only before each block's first set flag.
///
/// # Errors
/// As [`add_per_block`].
pub fn add_per_block_until_flag<T: Element>(
    items: &mut Vector<T>,
    flags: impl Source<1, Item: Flag>,
    block_len: usize,
    carries: &Vector<T>,
    combine: impl Func<(T, T), T>,
    backend: &Backend,
) -> Result<()> {
    let carries = spread(carries, block_len, items.len())?;
    let block_starts = indices(items.shape()).map(f!(|[i]| i % block_len == 0));
    let is_past_flag = nonzero(flags).scan(false, f!(|a, b| a | b)).segmented(block_starts);
    let add = f!(|item: T, (is_past_flag, carry): (bool, T)| if is_past_flag {
        item
    } else {
        combine.call((carry, item))
    });
    items.update_with(is_past_flag.zip(carries), add).run(backend)
}

/// The carry of each of `len` items' blocks.
fn spread<T: Element>(
    carries: &Vector<T>,
    block_len: usize,
    len: usize,
) -> Result<impl Source<1, Item = T>> {
    if block_len == 0 || carries.len() != len.div_ceil(block_len) {
        let message = format_args!(
            "{len} items in blocks of {block_len} cannot take {} carries",
            carries.len()
        );
        return Err(Error::new(ErrorKind::Shape, message));
    }
    Ok(indices(len).map(f!(|i| carries[i / block_len])))
}
