//! Reduces segments, in tiles of a path that steps over every item and every segment's end.

use std::sync::OnceLock;

use skel_core::Result;
use skel_core::fault::{self, Cause};
use skel_lang::Element;

use crate::Reducer;
use crate::cascade::Cascade;
use crate::pieces::{Input, Output, piece_len, reserve};
use crate::pool::{Cpu, grain};
use crate::simd::vectorised_into;
use crate::sort::first_where;

/// A tile's shares of the segments that it does not hold whole. A share may have no items.
#[derive(Clone)]
struct Ends<T> {
    /// The first segment that ends in it, and its share of that.
    head: Option<(usize, Option<T>)>,
    tail: Option<T>,
}

/// A tile's items from number `start` on, of `len` in all, and the bounds of its segments from number `first` on.
struct Held<'a, T> {
    items: &'a [T],
    start: usize,
    len: usize,
    bounds: &'a [usize],
    first: usize,
}

impl<T: Element> Held<'_, T> {
    /// The fold of those items of `segment` that are here, if there are any.
    #[inline(always)]
    fn share(&self, segment: usize, reducer: Reducer<T, impl Fn(T, T) -> T + Copy>) -> Option<T> {
        let &[low, high] = self.bounds[segment - self.first..].first_chunk()?;
        if low > high || high > self.len {
            fault::raise(Cause::Segment.into(), high as u64, segment as u64 + 1);
        }
        let here = |bound: usize| bound.saturating_sub(self.start).min(self.items.len());
        let own = &self.items[here(low)..here(high)];
        if own.is_empty() { None } else { Some(reducer.fold_in_order(own)) }
    }
}

impl Cpu {
    /// Hands `output` the fold of the items between each two neighbouring `offsets`.
    pub fn reduce_segments<T: Element, F: Fn(T, T) -> T + Copy + Sync>(
        &self,
        (input, len): (&dyn Input<T>, usize),
        (offsets, segments): (&dyn Input<usize>, usize),
        reducer: Reducer<T, F>,
        output: &dyn Output<T>,
    ) -> Result<()> {
        let tile_len = piece_len::<T>().max(2);
        let tiles = if segments == 0 { 0 } else { (len + segments).div_ceil(tile_len) };
        let ended_before = |step: usize| {
            let most = step.min(segments);
            first_where(step.saturating_sub(len).min(most)..most, |n| {
                n + offsets.item(n + 1).min(len) >= step
            })
        };
        let (mut ends, mut splits) = (reserve(tiles)?, reserve(tiles + 1)?);
        ends.resize(tiles, OnceLock::new());
        fault::catch(|| {
            splits.extend((0..=tiles).map(|tile| ended_before(tile * tile_len)));
            // Only offsets that fall can make splits cross.
            let crosses = |pair: &&[usize]| pair[1].wrapping_sub(pair[0]) > tile_len;
            if let Some(pair) = splits.windows(2).find(crosses) {
                fault::raise(Cause::Segment.into(), offsets.item(pair[0]) as u64, pair[0] as u64);
            }
        })?;

        self.share(tiles, grain(tile_len, input.is_costly()), &|tiles| {
            let (mut items, mut bounds, mut totals) = (Vec::new(), Vec::new(), Vec::new());
            for tile in tiles {
                let first = splits[tile];
                let open = splits[tile + 1];
                let [start, end] =
                    [tile * tile_len - first, (tile + 1) * tile_len - open].map(|it| it.min(len));
                let items = input.piece(start..end, &mut items);
                let bounds = offsets.piece(first..(open + 1).min(segments) + 1, &mut bounds);
                let held = Held { items, start, bounds, first, len };
                totals.resize((open - first).saturating_sub(1), T::placeholder());
                vectorised_into(
                    &mut totals,
                    #[inline(always)]
                    |totals| {
                        for (total, segment) in totals.iter_mut().zip(first + 1..) {
                            *total = reducer.result(held.share(segment, reducer));
                        }
                    },
                );
                if !totals.is_empty() {
                    // SAFETY: each segment ends in one tile.
                    unsafe { output.deliver(first + 1, &totals) };
                }
                let share = |segment| held.share(segment, reducer);
                let head = (first < open).then(|| (first, share(first)));
                let tail = share(open);
                ends[tile].get_or_init(|| Ends { head, tail });
            }
        })?;

        Ok(fault::catch(|| {
            let mut tails = Cascade::new();
            for Ends { head, tail } in ends.into_iter().filter_map(OnceLock::into_inner) {
                if let Some((segment, head)) = head {
                    let total = reducer.join(tails.total(reducer.combine), head);
                    // SAFETY: no other thread is left.
                    unsafe { output.deliver(segment, &[reducer.result(total)]) };
                    tails = Cascade::new();
                }
                tail.inspect(|&tail| tails.push(tail, reducer.combine));
            }
        })?)
    }
}
