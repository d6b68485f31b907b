//! A running total for each of many indices, which rounds as a tree of sums does.

use std::mem::MaybeUninit;

use crate::inlined::Sequence;

/// The values that an index takes one after another, before their total goes up a level. That
/// is a branch which nothing predicts, so the busiest level has the largest groups.
pub const FIRST_FAN_IN: u8 = 64;
pub const LATER_FAN_IN: u8 = 4;

/// Memory that is never touched costs nothing, so an index that takes no value is all but free.
pub struct Totals<T, const FAN_IN: u8 = FIRST_FAN_IN> {
    /// How many values each of `latest` holds. Those with none are not initialised.
    counts: Vec<u8>,
    latest: Box<[MaybeUninit<T>]>,
    /// The indices that have a value.
    used: Vec<usize>,
    earlier: Earlier<T>,
}

/// The totals of whole groups. It takes no memory until there is one.
pub struct Earlier<T> {
    indices: usize,
    totals: Option<Box<Totals<T, LATER_FAN_IN>>>,
}

impl<T: Copy, const FAN_IN: u8> Totals<T, FAN_IN> {
    pub fn new(indices: usize) -> Self {
        Self {
            counts: vec![0; indices],
            latest: Box::new_uninit_slice(indices),
            used: Vec::new(),
            earlier: Earlier::new(indices),
        }
    }

    #[inline(always)]
    pub fn fold(&mut self, pairs: impl Sequence<(usize, T)>, combine: &impl Fn(T, T) -> T) {
        let counts = &mut self.counts[..];
        let latest = &mut self.latest[..counts.len()];
        pairs.for_each(
            #[inline(always)]
            |(index, value)| {
                let (count, total) = (counts[index], &mut latest[index]);
                if count.is_multiple_of(FAN_IN) {
                    if count == 0 {
                        self.used.push(index);
                    } else {
                        // SAFETY: it has a value.
                        self.earlier.push(index, unsafe { total.assume_init() }, combine);
                    }
                    (counts[index], *total) = (1, MaybeUninit::new(value));
                } else {
                    // SAFETY: it has a value.
                    total.write(combine(unsafe { total.assume_init() }, value));
                    counts[index] = count + 1;
                }
            },
        );
    }

    /// Each index that has taken a value, with its total.
    pub fn finish(mut self, combine: &impl Fn(T, T) -> T) -> Vec<(usize, T)> {
        for (index, earlier) in self.earlier.finish(combine) {
            // SAFETY: an index starts its next group when it hands one up.
            let latest = unsafe { self.latest[index].assume_init_mut() };
            *latest = combine(earlier, *latest);
        }
        // SAFETY: those that are used have a value.
        let total = |&index: &usize| (index, unsafe { self.latest[index].assume_init() });
        self.used.iter().map(total).collect()
    }
}

impl<T: Copy> Earlier<T> {
    pub fn new(indices: usize) -> Self {
        Self { indices, totals: None }
    }

    #[inline(never)]
    pub fn push(&mut self, index: usize, total: T, combine: &impl Fn(T, T) -> T) {
        let totals = self.totals.get_or_insert_with(|| Box::new(Totals::new(self.indices)));
        totals.fold(&[(index, total)][..], combine);
    }

    pub fn finish(&mut self, combine: &impl Fn(T, T) -> T) -> Vec<(usize, T)> {
        self.totals.take().map_or(Vec::new(), |totals| totals.finish(combine))
    }
}
