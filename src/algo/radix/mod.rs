//! Stable sorts that partition by one digit after another, from the least significant.

mod digits;
mod records;

use std::ops::{Bound, Range, RangeBounds};

use skel::prelude::*;
use skel::{Error, ErrorKind, Result};

use super::picking::{is_cpu, sample};
use super::{Key, Order};
use digits::sort;
use records::KeysAndValues;

/// One pass of a binary radix sort: the keys whose `bit` is clear, then the others.
///
/// # Errors
/// If the keys have no such bit.
pub fn split<K: Integer>(
    keys: impl Source<1, Item = K>,
    bit: u32,
) -> Result<impl Source<1, Item = K>> {
    if bit >= K::BITS {
        let message = format_args!("keys of {} bits have no bit {bit}", K::BITS);
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(keys.partition(2, f!(|key| usize::of(key >> bit) & 1)))
}

/// Sorts by partitioning on digits of up to 8 bits. It takes one spare copy.
///
/// A large sort skips the leading and trailing bits that all keys share, and waits for a device to tell
/// which those are.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let mut keys = Vector::from(vec![2.5_f32, -1.0, 7.0]);
/// algo::radix_sort(&mut keys, algo::Order::Descending, &backend)?;
/// assert_eq!(keys.read()?, [7.0, 2.5, -1.0]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// If memory runs out. No key is lost then.
pub fn radix_sort<K: Key>(keys: &mut Vector<K>, order: Order, backend: &Backend) -> Result<()> {
    sort(keys, None, order, backend)
}

/// As [`radix_sort`], with a value that follows each key.
///
/// # Errors
/// If the lengths differ, or memory runs out. No pair is lost then.
pub fn radix_sort_pairs<K: Key, V: Element>(
    keys: &mut Vector<K>,
    values: &mut Vector<V>,
    order: Order,
    backend: &Backend,
) -> Result<()> {
    sort(KeysAndValues::new(keys, values)?, None, order, backend)
}

/// As [`radix_sort`], by a range of `bits` alone, where 0 is the least significant. It never waits.
///
/// They are the bits of an unsigned integer that sorts as the key does: a signed key has its sign
/// inverted, and a negative float all its bits.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// let mut keys = Vector::from(vec![0x121_u32, 0x312, 0x220]);
/// algo::radix_sort_bits(&mut keys, 4..8, algo::Order::Ascending, &backend)?;
/// assert_eq!(keys.read()?, [0x312, 0x121, 0x220]);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`radix_sort`], or if the keys have no such bits.
pub fn radix_sort_bits<K: Key>(
    keys: &mut Vector<K>,
    bits: impl RangeBounds<u32>,
    order: Order,
    backend: &Backend,
) -> Result<()> {
    sort(keys, Some(within(bits, K::Rank::BITS)?), order, backend)
}

/// As [`radix_sort_bits`], with a value that follows each key.
///
/// # Errors
/// As [`radix_sort_pairs`], or if the keys have no such bits.
pub fn radix_sort_pairs_bits<K: Key, V: Element>(
    keys: &mut Vector<K>,
    values: &mut Vector<V>,
    bits: impl RangeBounds<u32>,
    order: Order,
    backend: &Backend,
) -> Result<()> {
    sort(KeysAndValues::new(keys, values)?, Some(within(bits, K::Rank::BITS)?), order, backend)
}

fn within(bits: impl RangeBounds<u32>, width: u32) -> Result<Range<u32>> {
    let start = match bits.start_bound() {
        Bound::Included(&bit) => bit,
        Bound::Excluded(&bit) => bit.saturating_add(1),
        Bound::Unbounded => 0,
    };
    let end = match bits.end_bound() {
        Bound::Included(&bit) => bit.saturating_add(1),
        Bound::Excluded(&bit) => bit,
        Bound::Unbounded => width,
    };
    if start > end || end > width {
        let message = format_args!("keys of {width} bits have no bits {start}..{end}");
        return Err(Error::new(ErrorKind::InvalidArgument, message));
    }
    Ok(start..end)
}
