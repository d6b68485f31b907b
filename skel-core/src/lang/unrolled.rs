//! The loop over a window's rows, in a form that LLVM unrolls.
//!
//! A row of results vectorises only if no loop is left in the stencil, and LLVM unrolls a loop only
//! up to a size that 9 x 9 products exceed. It judges each loop alone, so several short ones pass.

use std::ops::Range;

use super::Steps;
use crate::Integer;

/// The trips of each loop but the last. There are three, since each is a copy of the body to compile.
const STRETCH: u64 = 3;

/// Calls `body` with each integer of `range`, in order.
#[inline(always)]
pub fn in_stretches<T: Integer>(range: Range<T>, mut body: impl FnMut(T)) {
    let steps = Steps::exclusive(range.start, range.end);
    macro_rules! stretches {
        ($($start:expr => $end:expr),*) => {$(
            for n in $start..steps.count.min($end) {
                body(steps.at(n));
            }
        )*};
    }
    stretches!(0 => STRETCH, STRETCH => 2 * STRETCH, 2 * STRETCH => u64::MAX);
}
