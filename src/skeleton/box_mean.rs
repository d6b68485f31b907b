//! The mean of each window.
//!
//! Each is summed afresh, as a running sum would spread a NaN. What each addition rounds away is
//! summed beside it, so that a flat level comes out as it went in.

use skel_core::Result;
use skel_lang::Float;
use skel_lang::library::exact::{begin_exact, end_exact};

use super::Weights;
use super::map_overlap::{Frame, Options, Span, Windows};
use crate::graph::{Graph, Operand};
use crate::{Func, Source, f, indices};

/// A box of more items is quicker one axis at a time.
const MAX_AREA: usize = 25;

/// A box's size.
#[derive(Clone, Copy)]
pub struct BoxMean<const N: usize>(pub(crate) [usize; N]);

impl<T: Float, const N: usize> Windows<T, N> for BoxMean<N> {
    type Result = T;

    fn lower<'g>(
        &self,
        items: Operand<T, N>,
        options: &Options<T, N>,
        graph: &mut Graph<'g>,
    ) -> Result<Operand<T, N>>
    where
        Self: 'g,
    {
        let frame =
            options.frame(graph.shape(items), self.0.map(|len| Span { len, before: len / 2 }))?;
        if self.0.iter().product::<usize>() <= MAX_AREA {
            return means(items, frame, graph);
        }
        (0..N).try_fold(items, |items, axis| means(items, frame.along::<N>(axis), graph))
    }
}

fn means<T: Float, const N: usize>(
    items: Operand<T, N>,
    frame: Frame<T>,
    graph: &mut Graph,
) -> Result<Operand<T, N>> {
    let area = frame.overlap.taps();
    let weight = scale::<T>(area).recip();
    let weights = indices([area]).map(f!(|_| weight)).operand::<false>(graph)?;
    let filter = Weights { weights, flips: false };
    let sums = frame.weighted::<[T; 2], 2, N, 1>(items, filter, add(area), graph)?;
    sums.map(mean(area)).operand::<false>(graph)
}

/// A power of two that items are divided by, so that no sum of `area` of them overflows.
fn scale<T: Float>(area: usize) -> T {
    T::of(2 * area.next_power_of_two())
}

/// Adds `weight * item` to a scaled sum, and what that loses, unscaled, to a second. It is Knuth's TwoSum.
fn add<T: Float>(area: usize) -> impl Func<(T, T, [T; 2]), [T; 2]> {
    let scale = scale::<T>(area);
    f!(|weight, item, [sum, lost]| {
        begin_exact();
        let share = weight * item;
        let next = sum + share;
        let added = next - sum;
        let rounding = (sum - (next - added)) + (share - added);
        let underflow = share.mul_add(-scale, item);
        let lost = rounding.mul_add(scale, lost + underflow);
        end_exact();
        [next, lost]
    })
}

fn mean<T: Float>(area: usize) -> impl Func<([T; 2],), T> {
    let scale = scale::<T>(area);
    let area = T::of(area);
    f!(|[sum, lost]| {
        begin_exact();
        let rough = sum / area;
        let correction = rough.mul_add(-area, sum).mul_add(scale, lost) / area;
        let mean = rough.mul_add(scale, correction);
        end_exact();
        if sum.is_finite() { mean } else { sum }
    })
}
