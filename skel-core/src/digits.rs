//! How a partition cuts up the number of a bucket.

/// The most bits that one pass takes.
const MOST_BITS: u32 = 8;

/// Digits of equal width, from the least significant on. A partition makes a pass for each.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Digits {
    /// How many there are.
    pub count: usize,
    /// The width of one.
    pub bits: usize,
}

impl Digits {
    /// The fewest that tell so many `buckets` apart, if their count must be a multiple of `step`.
    pub fn of(buckets: usize, step: u32) -> Self {
        let bits = (buckets.max(2) - 1).ilog2() + 1;
        let count = bits.div_ceil(MOST_BITS).next_multiple_of(step);
        Self { count: count as usize, bits: bits.div_ceil(count) as usize }
    }

    /// The values of one.
    #[inline]
    pub fn radix(self) -> usize {
        1 << self.bits
    }
}
