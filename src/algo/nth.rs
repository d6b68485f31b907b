//! The key at one place of the sorted order, without sorting.
//!
//! As in Floyd and Rivest's selection, a sample gives two bounds that most likely enclose the place. Only the
//! few keys between them are searched further.

use skel::prelude::*;
use skel::{Error, ErrorKind, Result};

use super::key::sealed::Ranked;
use super::picking::{is_cpu, sample, with_flat};
use super::{Key, Order};

/// So few keys take no longer to search directly than to narrow down.
const FEW: usize = 1 << 18;
/// A sample is one tile of a device's sort.
const SAMPLE_LEN: usize = 1 << 13;
/// The places of the sample between an estimate and each bound: four standard deviations.
const MARGIN: usize = 2 * SAMPLE_LEN.isqrt();

/// The key that sorting an array or a view would put at index `n`. It waits for a device.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// assert_eq!(algo::nth(&[5, 9, 1, 7], 1, algo::Order::Descending, &backend)?, 7);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`Source::run`], or unless there are more than `n` keys.
pub fn nth<'a, K: Key, const N: usize>(
    keys: impl Into<View<'a, K, N>>,
    n: usize,
    order: Order,
    backend: &Backend,
) -> Result<K> {
    with_flat(keys.into(), backend, |keys, len| {
        if n >= len {
            let message = format_args!("{len} keys have none at index {n}");
            return Err(Error::new(ErrorKind::InvalidArgument, message));
        }
        let place = if order == Order::Ascending { n } else { len - 1 - n };
        Ok(K::with_rank(ranks_at(keys, [place; 2], backend)?[0]))
    })
}

/// The middle key of an array or a view, or the `midpoint` of the middle two, which for integers is rounded
/// towards zero. NaN counts as the greatest key. It waits for a device.
///
/// ```
/// # use skel::{algo, prelude::*};
/// # let backend = Backend::auto()?;
/// assert_eq!(algo::median(&[5.0, 9.0, 1.0, 8.0], &backend)?, 6.5);
/// # Ok::<(), skel::Error>(())
/// ```
///
/// # Errors
/// As [`Source::run`], or if there are no keys.
pub fn median<'a, K: Key, const N: usize>(
    keys: impl Into<View<'a, K, N>>,
    backend: &Backend,
) -> Result<K> {
    with_flat(keys.into(), backend, |keys, len| {
        if len == 0 {
            return Err(Error::new(ErrorKind::InvalidArgument, "a median needs at least one key"));
        }
        let [lower, upper] = ranks_at(keys, [(len - 1) / 2, len / 2], backend)?.map(K::with_rank);
        Ok(lower.halfway_to(upper))
    })
}

/// The ranks at two places of the ascending order, which are the same or neighbours.
fn ranks_at<K: Key>(
    keys: View<K, 1>,
    places: [usize; 2],
    backend: &Backend,
) -> Result<[K::Rank; 2]> {
    let [len] = keys.shape()?;
    let rank = f!(|key: K| key.rank());
    if len > FEW {
        let estimate = (places[0] as u128 * SAMPLE_LEN as u128 / len as u128) as usize;
        let around = [estimate.saturating_sub(MARGIN), (estimate + MARGIN).min(SAMPLE_LEN - 1)];
        let [low, high] = if backend.members() == 1 {
            directly(sample(keys, SAMPLE_LEN)?.map(rank), around, backend)
        } else {
            // A scattered sample captures the keys, which would give each member all of them.
            let spaced = keys.step(0, len / SAMPLE_LEN).slice([..SAMPLE_LEN]);
            directly(spaced.map(rank), around, backend)
        }?;
        let low = if estimate < MARGIN { Number::LEAST } else { low };
        let high = if estimate + MARGIN >= SAMPLE_LEN { Number::GREATEST } else { high };
        if let Some(found) = within(keys.map(rank), [low, high], places, backend)? {
            return Ok(found);
        }
    }
    directly(keys.map(rank), places, backend)
}

/// As [`ranks_at`], unless the bounds turn out to be of no use. Ranks that equal one are only counted, so ties
/// cost nothing.
fn within<R: Integer + Ranked<Rank = R>>(
    ranks: impl Source<1, Item = R>,
    [low, high]: [R; 2],
    places: [usize; 2],
    backend: &Backend,
) -> Result<Option<[R; 2]>> {
    let count_upto = |bound: R| ranks.filter(f!(|rank| rank <= bound)).count().run(backend);
    let start = count_upto(low)?;
    let between = ranks.filter(f!(|rank| (low < rank) & (rank < high))).run(backend)?;
    let start = start.get()?;
    let inside = start..start + between.len();

    let misses_low =
        places[0] < start && low > R::LEAST && places[0] < count_upto(low - R::one())?.get()?;
    let misses_high = places[1] >= inside.end && places[1] >= count_upto(high)?.get()?;
    if misses_low || misses_high || between.len() > ranks.shape()?[0] / 2 {
        return Ok(None);
    }
    let mut found = places.map(|place| if place < start { low } else { high });
    if places.iter().any(|place| inside.contains(place)) {
        let nearest = places.map(|place| place.clamp(start, inside.end - 1) - start);
        let inner = ranks_at(between.view(), nearest, backend)?;
        (0..2).filter(|&n| inside.contains(&places[n])).for_each(|n| found[n] = inner[n]);
    }
    Ok(Some(found))
}

/// The ranks at two places, in order, of the ascending order.
fn directly<R: Integer>(
    ranks: impl Source<1, Item = R>,
    [first, last]: [usize; 2],
    backend: &Backend,
) -> Result<[R; 2]> {
    if is_cpu(backend) {
        let mut ranks = ranks.run(backend)?.into_vec()?;
        let (lower, &mut at_last, _) = ranks.select_nth_unstable(last);
        let at_first = match last - first {
            0 => at_last,
            _ => *lower.select_nth_unstable(first).1,
        };
        return Ok([at_first, at_last]);
    }
    let sorted = ranks.sort_by(f!(|a, b| a < b)).run(backend)?;
    Ok(sorted.index_axis(0, first).zip(sorted.index_axis(0, last)).run(backend)?.get()?.into())
}
