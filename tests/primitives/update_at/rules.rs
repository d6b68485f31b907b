//! Operators that run in parallel give the bits of the plain loop.

use skel::Result;
use skel::prelude::*;
use support::{Item, assert_same, backends, check_change, devices, is_large_gpu};

use super::{check_folds, scattered};

/// A field for each rule and each width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Element)]
pub struct Summary {
    counts: [u16; 3],
    total: i64,
    least: f32,
    greatest: f64,
    narrowest: i8,
    widest: u64,
    masks: (u64, u8, u32),
    flags: (bool, bool),
    first: u32,
    last: (f32, u8),
}

/// Its floats are few, so that NaN and the two zeros decide.
pub fn summary(bits: u64) -> Summary {
    let float =
        |bits: u64| [0.0, -0.0, f64::NAN, 0.0, -0.0, 1.5, f64::NAN, 1e-40][bits as usize % 8];
    let is_rare = bits.is_multiple_of(97);
    Summary {
        counts: [1, bits as u16, 0],
        total: bits as i64 >> (bits % 64),
        least: (float(bits >> 8) - f64::from(u8::from(is_rare))) as f32,
        greatest: if is_rare { (bits >> 20) as f64 } else { -float(bits >> 12) },
        narrowest: (bits >> 16) as i8,
        widest: bits & 0x3_ffff_ffff,
        masks: (!(1 << (bits % 64)), u8::from(is_rare) << (bits % 8), bits as u32),
        flags: (is_rare, !is_rare),
        first: bits as u32,
        last: ((bits >> 40) as f32, bits as u8),
    }
}

#[skel::func]
pub fn merge(mut a: Summary, b: Summary) -> Summary {
    for n in 0..3 {
        a.counts[n] = a.counts[n].wrapping_add(b.counts[n]);
    }
    a.total = b.total.wrapping_add(a.total);
    a.least = a.least.min(b.least);
    a.greatest = b.greatest.max(a.greatest);
    if b.narrowest <= a.narrowest {
        a.narrowest = b.narrowest;
    }
    a.widest = if a.widest > b.widest { a.widest } else { b.widest };
    a.masks = (a.masks.0 & b.masks.0, a.masks.1 | b.masks.1, a.masks.2 ^ b.masks.2);
    a.flags = (a.flags.0 || b.flags.0, a.flags.1 && b.flags.1);
    a.last = b.last;
    a
}

pub fn merging() -> impl Func<(Summary, Summary), Summary> {
    f!(|a, b| merge(a, b))
}

/// Whether devices take `combine` without sorting.
fn is_atomic<T: Item>(combine: impl Func<(T, T), T>) -> Vec<bool> {
    let pairs = Vector::from(vec![(0_usize, T::default())]);
    let plan =
        |backend| Vector::from(vec![T::default()]).update_at(&pairs, combine).explain(backend);
    devices().iter().map(|backend| !plan(backend).unwrap().contains("partition")).collect()
}

#[test]
fn each_field_follows_its_own_rule() {
    assert!(!is_atomic(merging()).contains(&false));
    for sizes in [[0, 3], [1, 1], [70_001, 3], [140_001, 3000], [3000, 3000]] {
        check_folds(sizes, summary, merging(), merge);
    }
}

#[test]
fn parts_that_start_from_an_identity_leave_no_trace_of_it() -> Result<()> {
    // Of three places, one takes no value.
    type Extremes = ((f32, i16), (i8, bool), u8);
    #[skel::func]
    fn join(((a, b), (c, d), e): Extremes, other: Extremes) -> Extremes {
        ((a.max(other.0.0), b.max(other.0.1)), (c.min(other.1.0), d & other.1.1), e & other.2)
    }
    let before: Extremes = ((-1.0, -9), (9, true), 0xf7);
    let pairs: Vec<_> = (0..70_001).map(|n| (n % 2, ((-2.0, -5), (5, true), 0x7f))).collect();
    let after = join(before, pairs[0].1);
    let fold =
        |x: &mut Vector<_>, on: &_| x.update_at(View::from(&pairs), f!(|a, b| join(a, b))).run(on);
    check_change("extremes", &Vector::full([3], before)?, fold, &[after, after, before]);
    Ok(())
}

#[test]
fn few_pairs_for_a_large_target_take_no_room_for_each_index() -> Result<()> {
    let pairs = scattered(3000, 1 << 22, |bits| (bits % 64) as f32);
    let mut expected = vec![1.0; 1 << 22];
    pairs.iter().for_each(|&(index, value)| expected[index] += value);
    for backend in &backends() {
        let mut sums = Vector::full([1 << 22], 1.0_f32)?;
        let plan = sums.update_at(View::from(&pairs), super::adding()).explain(backend)?;
        assert_eq!(plan.contains("partition"), backend.memory().is_some(), "{plan}");
        sums.update_at(View::from(&pairs), super::adding()).run(backend)?;
        assert_same(backend, "sums", sums.read()?, &expected);
    }
    Ok(())
}

#[test]
fn a_target_beyond_the_cache_is_taken_by_region() -> Result<()> {
    const LEN: usize = 7 << 20;
    for backend in backends().iter().filter(|backend| is_large_gpu(backend)) {
        let pairs = scattered(LEN, LEN, |bits| (bits as u16, (bits >> 60) as f32));
        let mut expected = vec![(0, 1.0); LEN];
        pairs
            .iter()
            .for_each(|&(n, (last, more))| expected[n] = (last, expected[n].1 + f64::from(more)));
        let mut x = Vector::full([LEN], (0, 1.0))?;
        let combine = f!(|a: (u16, f32), b: (u16, f32)| (b.0, a.1 + b.1));
        assert!(x.update_at(View::from(&pairs), combine).explain(backend)?.contains("partition"));
        x.update_at(View::from(&pairs), combine).run(backend)?;
        let close = |(got, expected): (&(u16, f32), &(u16, f64))| {
            got.0 == expected.0 && (f64::from(got.1) / expected.1 - 1.0).abs() < 2e-7
        };
        assert!(x.read()?.iter().zip(&expected).all(close), "{backend}");
    }
    Ok(())
}

#[test]
fn the_last_value_stays() {
    for sizes in [[140_001, 5], [140_001, 100_000]] {
        check_folds(sizes, |bits| bits as u32, f!(|_, new| new), |_, new| new);
    }
}

#[test]
fn the_first_value_stays_in_a_target_of_any_size() {
    for room in [5, 100_000, 1 << 21 | 1] {
        check_folds([1000, room], |bits| bits as u8, f!(|old, _| old), |old, _| old);
    }
}

#[test]
fn what_only_looks_like_a_rule_is_sorted() {
    let verdicts = [
        // One field decides for another.
        is_atomic(f!(|a: (u32, u32), b| if b.0 < a.0 { b } else { a })),
        is_atomic(f!(|a: (u32, u32), b| (a.0 + b.1, a.1 + b.0))),
        // A NaN stays, or is soon replaced, so these are not associative.
        is_atomic(f!(|a: f32, b| if b < a { b } else { a })),
        is_atomic(f!(|a: f32, b| if a > b { a } else { b })),
        is_atomic(f!(|a: f32, b: f32| f32::from_bits(a.to_bits() + b.to_bits()))),
        is_atomic(f!(|a: i32, b| if (a as u32) < (b as u32) { a } else { b })),
        is_atomic(f!(|a: u32, b: u32| a.saturating_add(b))),
        // It must still fault.
        is_atomic(f!(|a: u32, b: u32| {
            let _quotient = a / b;
            a + b
        })),
    ];
    for (n, verdicts) in verdicts.iter().enumerate() {
        assert!(!verdicts.contains(&true), "operator {n}");
    }
}
