//! Sorting and merging within the cache, with no branch that depends on the items.

use std::hint::select_unpredictable;

use skel_core::fault::{self, Cause};

/// Where the results of [`sort_run`] go.
#[derive(Clone, Copy, PartialEq)]
pub enum Home {
    Items,
    Other,
}

/// Sorts `items`, with the help of as many `other` places.
pub fn sort_run<T: Copy>(
    items: &mut [T],
    other: &mut [T],
    home: Home,
    less: impl Fn(T, T) -> bool + Copy,
) {
    match items.len() {
        1 => sort_few::<T, 1>(items, other, home, less),
        2 => sort_few::<T, 2>(items, other, home, less),
        3 => sort_few::<T, 3>(items, other, home, less),
        4 => sort_few::<T, 4>(items, other, home, less),
        5 => sort_few::<T, 5>(items, other, home, less),
        len => {
            let away = if home == Home::Items { Home::Other } else { Home::Items };
            sort_run(&mut items[..len / 2], &mut other[..len / 2], away, less);
            sort_run(&mut items[len / 2..], &mut other[len / 2..], away, less);
            let (halves, merged) =
                if home == Home::Items { (other, items) } else { (items, other) };
            merge(&halves[..len / 2], &halves[len / 2..], merged, less);
        }
    }
}

/// Odd-even transposition, which swaps only neighbours and so is stable.
#[inline(always)]
fn sort_few<T: Copy, const LEN: usize>(
    items: &mut [T],
    other: &mut [T],
    home: Home,
    less: impl Fn(T, T) -> bool,
) {
    let mut few: [T; LEN] = std::array::from_fn(|n| items[n]);
    for round in 0..LEN {
        for n in 1..LEN {
            if n % 2 != round % 2 {
                let (left, right) = (few[n - 1], few[n]);
                let swaps = less(right, left);
                few[n - 1] = select_unpredictable(swaps, right, left);
                few[n] = select_unpredictable(swaps, left, right);
            }
        }
    }
    let results = if home == Home::Items { items } else { other };
    results.copy_from_slice(&few);
}

/// Merges from both ends at once, which halves the chain of loads that wait on comparisons.
#[inline(always)]
pub fn merge<'a, T: Copy>(
    mut first: &'a [T],
    mut second: &'a [T],
    mut merged: &mut [T],
    less: impl Fn(T, T) -> bool,
) {
    while let steps @ 1.. = first.len().min(second.len()) {
        let (fronts, rest) = merged.split_at_mut(steps);
        let (rest, backs) = rest.split_at_mut(rest.len() - steps);
        let ([mut a, mut b], [mut a_end, mut b_end]) = ([0, 0], [first.len(), second.len()]);
        for (front, back) in fronts.iter_mut().zip(backs.iter_mut().rev()) {
            // SAFETY: each index has moved inward fewer than `steps` times, and no run is shorter.
            let [first_a, first_b, last_a, last_b] = unsafe {
                [
                    *first.get_unchecked(a),
                    *second.get_unchecked(b),
                    *first.get_unchecked(a_end - 1),
                    *second.get_unchecked(b_end - 1),
                ]
            };
            let (takes_b, takes_last_a) = (less(first_b, first_a), less(last_b, last_a));
            *front = select_unpredictable(takes_b, first_b, first_a);
            *back = select_unpredictable(takes_last_a, last_a, last_b);
            a += usize::from(!takes_b);
            b += usize::from(takes_b);
            a_end -= usize::from(takes_last_a);
            b_end -= usize::from(!takes_last_a);
        }
        // A comparison that is no order can make both ends take the same item.
        let Some(between) = first.get(a..a_end).zip(second.get(b..b_end)) else {
            fault::raise(Cause::Order.into(), 0, 0)
        };
        ((first, second), merged) = (between, rest);
    }
    match (merged, select_unpredictable(first.is_empty(), second, first)) {
        ([], _) => {}
        ([slot], rest) => *slot = rest[0],
        (merged, rest) => merged.copy_from_slice(rest),
    }
}
