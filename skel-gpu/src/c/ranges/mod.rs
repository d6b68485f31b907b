//! Proves checks and bounds loops, by the ranges of a function's integers.
//!
//! At a launch the host knows all captured values, the shapes of captured arrays, and the shape that
//! positions lie in. Running the IR on those ranges gives [`Findings`], and the kernel is compiled for
//! them. A check that is not proven stays as it is, and so does the fault that it reports.

mod findings;
mod history;
mod interval;
mod path;
mod symbols;
mod tree;
mod walk;

use skel_core::ir::Function;
use skel_core::layout::{Dims, Layout, RANK};
use skel_core::ty::Type;

pub use findings::Findings;
pub use history::Variant;

use super::loops::{MAX_UNROLLED_TRIPS, most_unrolled_trips};
use crate::Chain;
use crate::chain::{Step, StepId};
use history::Call;
use interval::Interval;
use tree::Tree;

/// A launch of fewer operations would repay neither the walk nor a kernel of its own.
const LEAST_OPERATIONS: usize = 1 << 22;

impl Findings {
    /// What holds whatever `function` is called with.
    pub fn general(function: &Function) -> Self {
        walk::walk(function, &[], MAX_UNROLLED_TRIPS).0
    }

    /// What holds if the last parameter of `function` is a window of this `span`.
    pub fn of_window(function: &Function, span: Dims) -> Self {
        let mut operands = vec![Tree::Opaque; function.params.len()];
        if let Some((window, param)) = operands.last_mut().zip(function.params.last()) {
            // Its fields are a pointer, strides, the items before its centre, and its span.
            let ty = function.types[param.0];
            *window = Tree::aggregate(ty, |field| match field {
                3 => per_axis(ty.part(3).1, span.map(|len| Interval::exactly(len as i128))),
                _ => Tree::Opaque,
            });
        }
        walk::walk(function, &operands, most_unrolled_trips(Some(span))).0
    }
}

/// The steps of `chain` that call a variant of their function, in a launch of so many `threads`.
pub fn variants(chain: &Chain, threads: usize) -> Vec<(StepId, Variant)> {
    let operations = chain.items().max(threads).saturating_mul(chain.cost as usize);
    if !chain.has_checks || operations < LEAST_OPERATIONS {
        return Vec::new();
    }
    let mut variants = Vec::new();
    let mut ranges: Vec<Tree<Interval>> = Vec::with_capacity(chain.steps.len());
    for (n, &(ref step, &ty)) in chain.steps.iter().enumerate() {
        ranges.push(match *step {
            Step::Position => chain.shape.map_or(Tree::Opaque, |shape| {
                per_axis(ty, shape.map(|len| Interval { low: 0, high: len.max(1) as i128 - 1 }))
            }),
            Step::Capture(array) => captured(ty, &chain.arrays[array].layout),
            Step::Value(start) => Tree::of(ty, &mut |prim, offset| {
                Interval::exactly(prim.read(&chain.values[start + offset..]))
            }),
            Step::Aggregate(ref parts) => Tree::aggregate(ty, |n| ranges[parts[n].0].clone()),
            Step::Field(tuple, n) => ranges[tuple.0].part(n),
            Step::Copy(value) => ranges[value.0].clone(),
            Step::Call(recipe, ref operands) => {
                let call =
                    Call::new(recipe, operands.iter().map(|it| ranges[it.0].clone()).collect());
                variants.extend(call.variant.map(|variant| (StepId(n), variant)));
                call.result
            }
            Step::Argument(_) | Step::Load(_) | Step::Scalar(_) | Step::Store(..) => Tree::Opaque,
        });
    }
    variants
}

/// A `[usize; N]` or `[isize; N]` from the last `N` of `ranges`.
fn per_axis(ty: Type, ranges: [Interval; RANK]) -> Tree<Interval> {
    let first = RANK - ty.size() / size_of::<usize>();
    Tree::aggregate(ty, |n| Tree::Leaf(ranges[first + n]))
}

/// A `Captured`, whose fields are a pointer, a shape and strides.
fn captured(ty: Type, layout: &Layout) -> Tree<Interval> {
    Tree::aggregate(ty, |field| match field {
        1 => per_axis(ty.part(1).1, layout.shape.map(|len| Interval::exactly(len as i128))),
        2 => per_axis(ty.part(2).1, layout.strides.map(|step| Interval::exactly(step as i128))),
        _ => Tree::Opaque,
    })
}
