//! The geometry of a MapOverlap: which input items each result sees.

use std::array;

use crate::Edge;
use crate::layout::{Dims, RANK};

/// How an index outside an axis finds an item. Kernels know these by number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Boundary {
    Constant,
    Clamp,
    Wrap,
    Reflect,
    Mirror,
}

/// One axis. Result `i` sees the inputs from `i * stride - lead`, and `span` of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Axis {
    /// The length of the input.
    pub input: usize,
    /// The length of the result.
    pub output: usize,
    /// The length of the window, at least 1.
    pub span: usize,
    /// How much of the window lies before its offset 0.
    pub before: usize,
    /// How far the first window starts before the input does.
    pub lead: usize,
    /// Inputs from one result to the next, at least 1.
    pub stride: usize,
    /// What lies beyond the input.
    pub boundary: Boundary,
    /// Where the input lies in a longer one, in which windows tell their positions.
    pub within: Within,
}

/// The place of an input in the longer one that it is a part of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Within {
    /// The position of its first item. One below 0 has wrapped around.
    pub first: usize,
    /// The position at which they start again from 0, which happens once at most.
    pub period: usize,
}

impl Within {
    /// That of an input that is whole.
    pub const ITSELF: Self = Self { first: 0, period: usize::MAX };
}

impl Axis {
    /// An axis that only fills up the rank.
    pub const UNIT: Self = Self {
        input: 1,
        output: 1,
        span: 1,
        before: 0,
        lead: 0,
        stride: 1,
        boundary: Boundary::Clamp,
        within: Within::ITSELF,
    };

    /// The axis for a window of `span` items, `before` of them ahead of its centre.
    pub fn new<T>(input: usize, span: usize, before: usize, stride: usize, edge: &Edge<T>) -> Self {
        let boundary = match edge {
            Edge::Constant(_) => Boundary::Constant,
            Edge::Clamp | Edge::Valid => Boundary::Clamp,
            Edge::Wrap => Boundary::Wrap,
            Edge::Reflect => Boundary::Reflect,
            Edge::Mirror => Boundary::Mirror,
        };
        let (centres, lead) = match edge {
            Edge::Valid => ((input + 1).saturating_sub(span), 0),
            _ => (input, before),
        };
        let output = centres.div_ceil(stride);
        Self { input, output, span, before, lead, stride, boundary, within: Within::ITSELF }
    }

    /// The position of the item at offset 0 of the window of `result`.
    #[inline(always)]
    pub fn position(&self, result: usize) -> usize {
        let position =
            self.within.first.wrapping_add(result * self.stride + self.before - self.lead);
        position.checked_sub(self.within.period).unwrap_or(position)
    }

    /// How many inputs lie under `results` adjacent windows.
    pub fn reach(&self, results: usize) -> usize {
        (results - 1).saturating_mul(self.stride).saturating_add(self.span)
    }

    /// Whether every input lies in some window.
    pub fn sees_all(&self) -> bool {
        let has_gaps = self.stride > self.span && self.output > 1;
        self.output > 0 && !has_gaps && self.reach(self.output) - self.lead >= self.input
    }

    /// The input that stands at `index`, however far outside, or `None` for the constant.
    #[inline]
    pub fn inside(&self, index: isize) -> Option<usize> {
        let len = self.input.cast_signed();
        let bounce = |period: isize, turn: isize| {
            let phase = index.rem_euclid(period);
            if phase < len { phase } else { turn - phase }
        };
        let inside = match self.boundary {
            _ if (0..len).contains(&index) => index,
            Boundary::Constant => return None,
            Boundary::Clamp => index.clamp(0, len - 1),
            Boundary::Wrap => index.rem_euclid(len),
            Boundary::Reflect => bounce(2 * len, 2 * len - 1),
            Boundary::Mirror => bounce((2 * len - 2).max(1), 2 * len - 2),
        };
        Some(inside.cast_unsigned())
    }
}

/// Every axis, at the highest rank.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Overlap(pub [Axis; RANK]);

impl Overlap {
    /// One measure of each axis.
    pub fn each(&self, measure: impl Fn(&Axis) -> usize) -> Dims {
        array::from_fn(|axis| measure(&self.0[axis]))
    }

    /// The row-major number of the result `at`.
    #[inline]
    pub fn number(&self, at: Dims) -> usize {
        (0..RANK).fold(0, |number, n| number * self.0[n].output + at[n])
    }

    /// The items in one window.
    pub fn taps(&self) -> usize {
        self.0.iter().map(|axis| axis.span).product()
    }

    /// How far a window reaches from its centre, on the farther side.
    pub fn radius(&self) -> Dims {
        self.each(|axis| axis.before.max(axis.span - 1 - axis.before))
    }

    /// About the operations of a function of this `cost`, once the compiler knows its offsets into the window.
    pub fn operations(&self, cost: u32) -> f64 {
        // That many go into checking and finding one item.
        const ACCESS: f64 = 12.0;
        let taps: f64 = self.0.iter().map(|axis| axis.span as f64).product();
        (f64::from(cost) / (1.0 + ACCESS / 2.0)).max(f64::from(cost) - ACCESS * taps)
    }

    /// The shape of the input under a block of results.
    pub fn reach(&self, results: Dims) -> Dims {
        array::from_fn(|axis| self.0[axis].reach(results[axis]))
    }
}
