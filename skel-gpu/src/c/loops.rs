//! Which loops are unrolled, and which must look out for faults.

use std::collections::BTreeSet;

use skel_core::facts::operations;
use skel_core::ir::{Expr, Function, Id, Label, Operator, Stmt};
use skel_core::layout::Dims;

/// Unrolling folds the checks on indices and keeps local arrays in registers. These limits allow a
/// stencil of about 9 by 9, past which compiling takes too long.
pub const MAX_UNROLLED_TRIPS: u64 = 32;
const MAX_UNROLLED: u64 = 8000;
/// A loop of no more trips may run to its end after a fault. Without a test between them, the loads
/// of several trips can be in flight together.
pub const MAX_BRIEF_TRIPS: u64 = 1 << 16;

/// One loop over all of a window stands for several short ones.
pub fn most_unrolled_trips(window: Option<Dims>) -> u64 {
    window.map_or(0, |span| span.iter().product::<usize>() as u64).max(MAX_UNROLLED_TRIPS)
}

/// The statements that `stmt` comes to with its loops unrolled, if they all are short and constant.
pub fn unrolled_len(stmt: &Stmt) -> Option<u64> {
    unrolled_len_within(stmt, MAX_UNROLLED_TRIPS)
}

/// The same, if a loop of up to `most_trips` is short.
pub fn unrolled_len_within(stmt: &Stmt, most_trips: u64) -> Option<u64> {
    let total = |block: &[Stmt]| {
        block.iter().map(|it| unrolled_len_within(it, most_trips)).sum::<Option<u64>>()
    };
    match stmt {
        Stmt::Loop(counter, body) => {
            let trips = counter.as_ref()?.trips.filter(|&trips| trips <= most_trips)?;
            Some(trips * total(body)?).filter(|&len| len <= MAX_UNROLLED)
        }
        Stmt::If(_, then, otherwise) => Some(total(then)? + total(otherwise)?),
        Stmt::Scope(_, body) => total(body),
        _ => Some(1),
    }
}

/// The routines that `function` has written out once its loops are unrolled: integer divisions by what is no
/// constant, and maths functions. Each is many instructions with branches, which compilers are slow on.
pub fn unrolled_routines(function: &Function) -> u64 {
    fn count(block: &[Stmt], function: &Function, constants: &mut BTreeSet<Id>) -> u64 {
        const ROUTINE_OPERATIONS: u32 = 24;
        let each = |stmt: &Stmt| match stmt {
            Stmt::Let(id, Expr::Const(_)) => {
                constants.insert(*id);
                0
            }
            Stmt::Let(id, Expr::Binary(Operator::Div | Operator::Rem, _, divisor)) => {
                (!function.types[id.0].has_floats() && !constants.contains(divisor)).into()
            }
            Stmt::Let(_, expr) => (operations(expr) >= ROUTINE_OPERATIONS).into(),
            Stmt::Loop(counter, body) => {
                let trips =
                    counter.and_then(|it| it.trips).filter(|_| unrolled_len(stmt).is_some());
                trips.unwrap_or(1) * count(body, function, constants)
            }
            Stmt::If(_, then, otherwise) => {
                count(then, function, constants) + count(otherwise, function, constants)
            }
            Stmt::Scope(_, body) => count(body, function, constants),
            Stmt::Var(_) | Stmt::Assign(..) | Stmt::Exit(_) | Stmt::Require { .. } => 0,
        };
        block.iter().map(each).sum()
    }
    count(&function.body, function, &mut BTreeSet::new())
}

/// Whether a loop with this `body` takes about as long on dummy values as on any: nothing leaves it
/// early, and the loops in it are unrolled.
pub fn is_steady(body: &[Stmt]) -> bool {
    body.iter().all(|stmt| unrolled_len(stmt).is_some()) && stays_within(body, &[])
}

/// Whether `block` exits only its own scopes, and those with these `labels`.
pub fn stays_within(block: &[Stmt], labels: &[Label]) -> bool {
    block.iter().all(|stmt| match stmt {
        Stmt::Exit(label) => labels.contains(label),
        Stmt::Scope(label, body) => stays_within(body, &[labels, &[*label]].concat()),
        Stmt::If(_, then, otherwise) => {
            stays_within(then, labels) && stays_within(otherwise, labels)
        }
        Stmt::Loop(_, body) => stays_within(body, labels),
        Stmt::Let(..) | Stmt::Var(_) | Stmt::Assign(..) | Stmt::Require { .. } => true,
    })
}
