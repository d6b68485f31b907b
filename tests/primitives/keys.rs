//! Radix and merge sort, of keys and of pairs.

use std::any::type_name;
use std::cmp::Ordering;

use skel::ErrorKind::Shape;
use skel::Result;
use skel::algo::Order::{Ascending, Descending};
use skel::algo::{self, Key, Order};
use skel::prelude::*;
use support::{assert_fails, assert_same, backends, seeded};

use crate::sizes::{PAIR_TILE, ragged, sweep};

pub type Sort<K> = fn(&mut Vector<K>, Order, &Backend) -> Result<()>;
pub type PairSort<K, V> = fn(&mut Vector<K>, &mut Vector<V>, Order, &Backend) -> Result<()>;

const PAIR_SORTS: [(&str, PairSort<f32, u32>); 2] =
    [("radix", algo::radix_sort_pairs), ("merge", algo::merge_sort_pairs)];

/// A key, with std's order and the bits that must come back.
pub trait Bits: Key {
    const EXTREMES: &[Self];
    fn with_bits(bits: u64) -> Self;
    fn bits(&self) -> u64;
    fn compare(&self, other: &Self) -> Ordering;
}

macro_rules! integers {
    ($($ty:ident)*) => {$(impl Bits for $ty {
        const EXTREMES: &[Self] = &[$ty::MIN, $ty::MAX, 0, 1, !0];
        fn with_bits(bits: u64) -> Self { bits as _ }
        fn bits(&self) -> u64 { *self as _ }
        fn compare(&self, other: &Self) -> Ordering { self.cmp(other) }
    })*};
}
integers!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

macro_rules! floats {
    ($($ty:ident)*) => {$(impl Bits for $ty {
        const EXTREMES: &[Self] = &[
            0.0, -0.0, 1.0, -1.0, $ty::INFINITY, $ty::NEG_INFINITY, $ty::NAN, -$ty::NAN,
            // The least subnormal, a signalling NaN, and the NaNs with the most bits.
            $ty::from_bits(1), $ty::from_bits($ty::INFINITY.to_bits() + 1),
            $ty::from_bits(!0), $ty::from_bits(!0 >> 1),
        ];
        fn with_bits(bits: u64) -> Self { $ty::from_bits(bits as _) }
        fn bits(&self) -> u64 { self.to_bits().into() }
        fn compare(&self, other: &Self) -> Ordering {
            if self.is_nan() || other.is_nan() { self.is_nan().cmp(&other.is_nan()) } else { self.total_cmp(other) }
        }
    })*};
}
floats!(f32 f64);

/// Any bits at all, with an extreme for one key in four.
pub fn keys<K: Bits>(len: usize) -> Vec<K> {
    seeded(len as u64, len, |bits| match bits % 1021 {
        pick @ ..256 => K::EXTREMES[pick as usize % K::EXTREMES.len()],
        _ => K::with_bits(bits),
    })
}

pub fn bits<K: Bits>(keys: &[K]) -> Vec<u64> {
    keys.iter().map(K::bits).collect()
}

/// The bits of the sorted keys, and where each came from.
pub fn sorted<K: Bits>(keys: &[K], order: Order) -> (Vec<u64>, Vec<u32>) {
    let mut pairs: Vec<_> = keys.iter().zip(0..).collect();
    match order {
        Ascending => pairs.sort_by(|a, b| a.0.compare(b.0)),
        Descending => pairs.sort_by(|a, b| b.0.compare(a.0)),
    }
    pairs.into_iter().map(|(key, origin)| (key.bits(), origin)).unzip()
}

fn check_keys<K: Bits>(sort: Sort<K>) {
    for (len, order) in ragged().into_iter().flat_map(|len| [(len, Ascending), (len, Descending)]) {
        let keys = keys::<K>(len);
        let case = format!("{len} of {}, {order:?}", type_name::<K>());
        let (expected, _) = sorted(&keys, order);
        for backend in &backends() {
            let mut keys = Vector::from(keys.clone());
            sort(&mut keys, order, backend).unwrap();
            assert_same(backend, &case, &bits(keys.read().unwrap()), &expected);
        }
    }
}

/// Sorts the keys with their indices in both ways, and gives the indices.
fn check_pairs(keys: &[f32], order: Order) -> Vec<u32> {
    let (expected, origins) = sorted(keys, order);
    for backend in &backends() {
        for (name, sort) in PAIR_SORTS {
            let mut values = (0..keys.len() as u32).collect();
            let case = format!("{name}, {order:?}");
            let mut keys = keys.to_vec().into();
            sort(&mut keys, &mut values, order, backend).unwrap();
            assert_same(backend, &case, &bits(keys.read().unwrap()), &expected);
            assert_same(backend, &case, values.read().unwrap(), &origins);
        }
    }
    origins
}

#[test]
fn radix_sort_takes_unsigned_keys() {
    check_keys::<u8>(algo::radix_sort);
    check_keys::<u16>(algo::radix_sort);
    check_keys::<u32>(algo::radix_sort);
    check_keys::<u64>(algo::radix_sort);
    check_keys::<usize>(algo::radix_sort);
}

#[test]
fn radix_sort_takes_signed_keys() {
    check_keys::<i8>(algo::radix_sort);
    check_keys::<i16>(algo::radix_sort);
    check_keys::<i32>(algo::radix_sort);
    check_keys::<i64>(algo::radix_sort);
    check_keys::<isize>(algo::radix_sort);
}

#[test]
fn radix_sort_takes_floats() {
    check_keys::<f32>(algo::radix_sort);
    check_keys::<f64>(algo::radix_sort);
}

/// Both sorts rank keys alike, so this takes only the widths that `u32` and pairs leave open.
#[test]
fn merge_sort_takes_keys_of_every_width() {
    check_keys::<u8>(algo::merge_sort);
    check_keys::<i16>(algo::merge_sort);
    check_keys::<f64>(algo::merge_sort);
}

#[test]
fn pairs_are_stable_at_every_size() {
    for (n, len) in sweep(PAIR_TILE).into_iter().enumerate() {
        check_pairs(&keys(len), [Ascending, Descending][n % 2]);
    }
}

#[test]
fn equal_keys_keep_their_order_either_way() {
    assert_eq!(check_pairs(&[2.0, 1.0, 2.0], Ascending), [1, 0, 2]);
    assert_eq!(check_pairs(&[2.0, 1.0, 2.0], Descending), [0, 2, 1]);
    let rising: Vec<_> = (0..9001).map(|n| (n / 3000) as f32).collect();
    check_pairs(&rising, Ascending);
    check_pairs(&rising, Descending);
}

#[test]
fn every_nan_is_the_greatest_key() -> Result<()> {
    let falling = [f32::NAN, f32::INFINITY, 1.0, 0.0, -0.0, -1.0, f32::NEG_INFINITY, -f32::NAN];
    assert_eq!(check_pairs(&falling, Ascending), [6, 5, 4, 3, 2, 1, 0, 7]);
    for backend in &backends() {
        // The sign of this NaN depends on the backend.
        let mut roots =
            Vector::from([0.25_f32, -2.0, 0.0625]).map(f!(|v| v.sqrt())).run(backend)?;
        algo::radix_sort(&mut roots, Ascending, backend)?;
        assert!(
            matches!(*roots.read()?, [0.25, 0.5, last] if last.is_nan()),
            "{backend}: {roots:?}"
        );
    }
    Ok(())
}

#[test]
fn padding_does_not_sort_ahead_of_nan() {
    for nan in [f32::NAN, f32::from_bits(!0), f32::from_bits(!0 >> 1)] {
        for order in [Ascending, Descending] {
            assert_eq!(check_pairs(&[nan; 1023], order), Vec::from_iter(0..1023));
        }
    }
}

#[test]
fn too_few_values_are_refused_and_nothing_moves() -> Result<()> {
    let (mut keys, mut values) = (Vector::from(vec![3.0, 2.0, 1.0]), Vector::from(vec![7, 8]));
    for backend in &backends() {
        for (name, sort) in PAIR_SORTS {
            let outcome = sort(&mut keys, &mut values, Ascending, backend);
            assert_fails(name, outcome, Shape, &["3", "2"]);
            assert_eq!((keys.read()?, values.read()?), (&[3.0, 2.0, 1.0][..], &[7, 8][..]));
        }
    }
    Ok(())
}
