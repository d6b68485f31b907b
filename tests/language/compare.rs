//! Holds a user function against a plain closure.

use std::fmt::Debug;

use skel::ErrorKind;
use skel::prelude::*;
use support::{Item, assert_fails, backends, check_on};

/// Compiles a closure's text both plainly and with `f!`, and checks that the two agree.
macro_rules! agree {
    ($inputs:expr, $($closure:tt)*) => {
        $crate::compare::same(&$inputs, skel::f!($($closure)*), $($closure)*)
    };
}

/// Puts many expressions of one type in one kernel. Each must be `close` to itself in plain Rust,
/// or to the expression after its `=>`.
macro_rules! each {
    ($inputs:expr, $close:expr, |$pat:pat_param| [$($row:expr $(=> $plain:expr)?),* $(,)?]) => {
        $crate::compare::rows(
            &$inputs,
            skel::f!(|$pat| [$($row),*]),
            |$pat| [$(each!(@last $row $(, $plain)?)),*],
            [$(stringify!($row)),*],
            $close,
        )
    };
    (@last $row:expr) => { $row };
    (@last $row:expr, $plain:expr) => { $plain };
}

/// Whether they print alike: unlike `==`, that tells the zeros apart and lets NaN equal NaN.
pub fn identical<T: Debug>(a: T, b: T) -> bool {
    format!("{a:?}") == format!("{b:?}")
}

fn on_each_backend<T: Element, U: Element>(
    inputs: &[T],
    function: impl Func<(T,), U>,
    plain: impl Fn(T) -> U,
    check: impl Fn(&Backend, T, U, U),
) {
    assert!(!inputs.is_empty());
    for backend in backends() {
        let results = View::from(inputs).map(function).run(&backend).unwrap().into_vec().unwrap();
        for (&input, result) in inputs.iter().zip(results) {
            check(&backend, input, result, plain(input));
        }
    }
}

pub fn same<T: Element + Debug, U: Element + Debug>(
    inputs: &[T],
    function: impl Func<(T,), U>,
    plain: impl Fn(T) -> U,
) {
    on_each_backend(inputs, function, plain, |backend, input, got, expected| {
        assert_eq!(format!("{got:?}"), format!("{expected:?}"), "{backend}, for {input:?}");
    });
}

pub fn rows<T: Element + Debug, U: Element + Debug, const K: usize>(
    inputs: &[T],
    function: impl Func<(T,), [U; K]>,
    plain: impl Fn(T) -> [U; K],
    texts: [&str; K],
    close: impl Fn(U, U) -> bool,
) {
    on_each_backend(inputs, function, plain, |backend, input, got, expected| {
        for ((text, got), expected) in texts.iter().zip(got).zip(expected) {
            assert!(
                close(got, expected),
                "{backend}: `{text}` for {input:?} is {got:?}, and not {expected:?}"
            );
        }
    });
}

/// Asserts that `source` gives `expected` on the CPU, and that a device refuses it for `cause`.
#[track_caller]
pub fn only_on_the_cpu<T: Item>(source: impl Source<1, Item = T>, expected: &[T], cause: &str) {
    for backend in &backends() {
        match backend.memory() {
            None => check_on(backend, cause, source, expected),
            Some(_) => assert_fails(backend, source.run(backend), ErrorKind::Unsupported, &[cause]),
        }
    }
}

/// Every ordered pair of `items`.
pub fn square<T: Copy>(items: &[T]) -> Vec<(T, T)> {
    items.iter().flat_map(|&a| items.iter().map(move |&b| (a, b))).collect()
}
