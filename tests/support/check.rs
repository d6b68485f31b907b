//! Runs a case on every backend, and reports the first item that differs.

use std::fmt::{Debug, Display};
use std::slice::from_raw_parts;

use skel::prelude::*;
use skel::{Counters, ErrorKind, Result};

use crate::backends;
use crate::reference::map;

/// Items on either side of a result, which must stay as they were. So many keep it aligned.
const GUARD: usize = 16;

/// What can be compared, and shown.
pub trait Item: Element + PartialEq + Debug + Default {}
impl<T: Element + PartialEq + Debug + Default> Item for T {}

/// Asserts that `source` gives `expected` on every backend.
#[track_caller]
pub fn check<T: Item, const N: usize>(
    case: impl Display,
    source: impl Source<N, Item = T>,
    expected: &[T],
) {
    for backend in backends() {
        check_on(&backend, &case, source, expected);
    }
}

/// Asserts that `source` gives `expected`, and writes nothing else.
#[track_caller]
pub fn check_on<T: Item, const N: usize>(
    backend: &Backend,
    case: impl Display,
    source: impl Source<N, Item = T>,
    expected: &[T],
) {
    let shape = source.shape().unwrap();
    let case = format!("{case}, result {shape:?}");
    let len = shape.iter().product::<usize>();
    // Each place starts out wrong, so that one that is never written shows.
    let guard = [T::default(); GUARD];
    let mut room: Vector<T> =
        guard.into_iter().chain(expected.iter().map(other_than)).chain(guard).collect();
    assert_eq!(len, expected.len(), "{backend}, {case}: the lengths differ");
    let outcome = source.run_into(room.slice_mut([GUARD..GUARD + len]).reshape(shape), backend);
    let room = succeeded(backend, &case, outcome.and_then(|()| room.read()));
    assert_same(backend, &case, &room[GUARD..][..len], expected);
    for (side, guard) in [("before", &room[..GUARD]), ("after", &room[GUARD + len..])] {
        assert_same(backend, format!("{side} {case}"), guard, &[T::default(); GUARD]);
    }
}

/// Asserts the result of `source`, and how many passes and temporary arrays it takes.
#[track_caller]
pub fn check_cost<T: Item, const N: usize>(
    source: impl Source<N, Item = T>,
    expected: &[T],
    cost: (u64, u64),
) {
    for backend in backends() {
        let plan = source.explain(&backend).unwrap();
        check_on(&backend, &plan, source, expected);
        let Counters { passes, temporaries, .. } = backend.counters();
        assert_eq!((passes, temporaries), cost, "{backend}: passes and temporaries of\n{plan}");
    }
}

/// What `source` gives on one thread. Its parts are held to plain loops elsewhere.
pub fn stored<T: Element, const N: usize>(source: impl Source<N, Item = T>) -> Array<T, N> {
    source.run(&"cpu:1".parse().unwrap()).unwrap()
}

/// The items of [`stored`], to hold a fused chain to.
pub fn stored_items<T: Element, const N: usize>(source: impl Source<N, Item = T>) -> Vec<T> {
    stored(source).into_vec().unwrap()
}

/// The default, or else a value with 1 in the low byte of each field.
fn other_than<T: Item>(item: &T) -> T {
    let mut other = T::default();
    if *item == other {
        let bytes = (&raw mut other).cast::<u8>();
        // SAFETY: the byte lies in `other`, and the tests' items have no field that cannot hold 1.
        unsafe { T::TYPE.for_each_prim(bytes, 0, &mut |offset, _| bytes.add(offset).write(1)) };
    }
    other
}

/// Asserts that `program` gives `expected` on every backend. It is for what is no [`Source`].
#[track_caller]
pub fn check_run<T: Item, const N: usize>(
    case: impl Display,
    expected: &[T],
    program: impl Fn(&Backend) -> Result<Array<T, N>>,
) {
    let case = case.to_string();
    for backend in &backends() {
        let result = succeeded(backend, &case, program(backend));
        assert_same(backend, &case, succeeded(backend, &case, result.read()), expected);
    }
}

/// Asserts that `change` turns `before` into `expected` on every backend.
#[track_caller]
pub fn check_change<T: Item, const N: usize>(
    case: impl Display,
    before: &Array<T, N>,
    change: impl Fn(&mut Array<T, N>, &Backend) -> Result<()>,
    expected: &[T],
) {
    check_run(format!("{case}, array {:?}", before.shape()), expected, |backend| {
        let mut array = Array::from_vec(before.shape(), before.read()?.to_vec())?;
        change(&mut array, backend).map(|()| array)
    });
}

/// Asserts that `source` has the same bits each time on a backend, and on any number of threads.
#[track_caller]
pub fn check_repeats<const N: usize>(case: &str, source: impl Source<N, Item = f32>) {
    let bits = |backend: &Backend| map(&source.run(backend).unwrap(), f32::to_bits);
    for backend in backends() {
        let first = bits(&backend);
        // A device's blocks race, so it gets more chances to differ.
        for _ in 0..if backend.memory().is_some() { 8 } else { 1 } {
            assert_same(&backend, case, &bits(&backend), &first);
        }
    }
    let on_one = map(&stored(source), f32::to_bits);
    for threads in ["cpu:3", "cpu:7"].map(|name| name.parse().unwrap()) {
        assert_same(&threads, format!("{case} against cpu:1"), &bits(&threads), &on_one);
    }
}

/// Asserts that two lists are equal. A NaN equals a NaN, and -0 is not 0.
#[track_caller]
pub fn assert_same<T: Item>(backend: &Backend, case: impl Display, got: &[T], expected: &[T]) {
    assert_eq!(got.len(), expected.len(), "{backend}, {case}: the lengths differ");
    let differs = |&n: &usize| {
        !has_same_bits(&got[n], &expected[n])
            && format!("{:?}", got[n]) != format!("{:?}", expected[n])
    };
    if !T::TYPE.has_floats() && got == expected {
        return;
    }
    if let Some(n) = (0..got.len()).find(differs) {
        let (got, expected, len) =
            (format!("{:?}", got[n]), format!("{:?}", expected[n]), got.len());
        panic!("{backend}, {case}: item {n} of {len} is {got:.200}, and should be {expected:.200}");
    }
}

/// Only of their fields, since padding may hold anything.
fn has_same_bits<T: Item>(a: &T, b: &T) -> bool {
    let [a, b] = [a, b].map(|item| std::ptr::from_ref(item).cast::<u8>());
    let mut is_same = true;
    // SAFETY: both items have these fields, since an enum's are read only after its tags were equal.
    unsafe {
        T::TYPE.for_each_prim(a, 0, &mut |offset, size| {
            let bytes = |item: *const u8| from_raw_parts(item.add(offset), size);
            is_same = is_same && bytes(a) == bytes(b);
        });
    }
    is_same
}

/// Asserts that `outcome` is an error of this `kind`, whose message has all the `facts`.
#[track_caller]
pub fn assert_fails<T>(case: impl Display, outcome: Result<T>, kind: ErrorKind, facts: &[&str]) {
    let Err(error) = outcome else { panic!("{case}: no error, where {facts:?} was due") };
    assert_eq!(error.kind(), kind, "{case}: {error}");
    for fact in facts {
        assert!(error.to_string().contains(fact), "{case}: {error:?} does not mention {fact:?}");
    }
}

/// Asserts that `program` fails so on every backend.
#[track_caller]
pub fn check_error<T>(
    kind: ErrorKind,
    facts: &[&str],
    mut program: impl FnMut(&Backend) -> Result<T>,
) {
    for backend in &backends() {
        assert_fails(backend, program(backend), kind, facts);
    }
}

/// Asserts that `source` faults on every backend, when it is run or at the latest when it is read.
#[track_caller]
pub fn check_fault<const N: usize>(source: impl Source<N>, facts: &[&str]) {
    check_error(ErrorKind::Fault, facts, |backend| source.run(backend)?.into_vec());
}

/// As [`assert_fails`], for one fact, where the caller's line says enough about the case.
#[track_caller]
pub fn assert_error<T>(outcome: Result<T>, kind: ErrorKind, fact: &str) {
    assert_fails("this call", outcome, kind, &[fact]);
}

#[track_caller]
fn succeeded<T>(backend: &Backend, case: &str, outcome: Result<T>) -> T {
    match outcome {
        Ok(value) => value,
        Err(error) => panic!("{backend}, {case}: {:.2000}", error.to_string()),
    }
}
