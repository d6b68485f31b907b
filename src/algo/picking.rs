//! What selections and sorts share: flat views, samples, and the choice of a way for each kind of backend.

use skel::Result;
use skel::prelude::*;

/// Whether every run is one CPU's, so that reading a result neither waits nor copies.
pub fn is_cpu(backend: &Backend) -> bool {
    backend.memory().is_none() && backend.members() == 1
}

/// Calls `work` with the items in row-major order, which takes a copy if they are not evenly spaced.
pub fn with_flat<T: Element, R, const N: usize>(
    items: View<T, N>,
    backend: &Backend,
    work: impl FnOnce(View<T, 1>, usize) -> Result<R>,
) -> Result<R> {
    let len = items.shape()?.iter().product();
    match items.reshape([len]) {
        flat if flat.shape().is_ok() => work(flat, len),
        _ => work(items.run(backend)?.view().reshape([len]), len),
    }
}

/// One item from each of `len` equal stretches, at a scattered place, so that no period in the data shows.
/// There must be at least so many.
pub fn sample<T: Element>(items: View<T, 1>, len: usize) -> Result<impl Source<1, Item = T>> {
    let [all] = items.shape()?;
    let (stretch, longer) = (all / len, all % len);
    Ok(indices(len).map(f!(|n| {
        let scatter = (Rng::new(all as u64, n as u64).next_u32() as u64 * stretch as u64) >> 32;
        items[n * stretch + n.min(longer) + scatter as usize]
    })))
}
