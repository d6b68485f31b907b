//! Sparse matrices times vectors.

use skel::ErrorKind::Shape;
use skel::algo::{Csr, spmv, spmv_add};
use skel::prelude::*;
use skel::{Arithmetic, Result};
use support::{
    Item, assert_fails, check, check_change, check_fault, check_repeats, random, seeded,
};

use crate::segments::{offsets, power_law};

fn csr(shape: [usize; 2], offsets: &[u32], columns: &[u32], values: &[f32]) -> Result<Csr<f32>> {
    Csr::new(shape, offsets.to_vec().into(), columns.to_vec().into(), values.to_vec().into())
}

/// A rectangular matrix with uneven rows, and unsorted and repeated columns. `make` must give
/// small whole numbers, whose sums are exact in any order.
fn check_product<T: Arithmetic + Item>(make: fn(u64) -> T) -> Result<()> {
    let offsets = offsets(0, &power_law(5000));
    let len = offsets[5000] as usize;
    let (columns, values) = (seeded(1, len, |bits| bits as u32 % 777), seeded(2, len, make));
    let x = seeded(3, 777, make);
    let add = |sum, n: u32| sum + values[n as usize] * x[columns[n as usize] as usize];
    let expected: Vec<_> =
        offsets.windows(2).map(|ends| (ends[0]..ends[1]).fold(T::default(), add)).collect();
    let a = Csr::new([5000, 777], offsets.into(), columns.into(), values.into())?;
    check("power-law rows", spmv(&a, &x)?, &expected);
    Ok(())
}

#[test]
fn an_empty_row_adds_nothing() -> Result<()> {
    let a = csr([3, 3], &[0, 2, 2, 4], &[0, 2, 1, 2], &[1.0, 2.0, 3.0, 4.0])?;
    let (x, y) = (Vector::from(vec![1.0, 2.0, 3.0]), Vector::from(vec![1.0; 3]));
    check("a x", spmv(&a, &x)?, &[7.0, 0.0, 18.0]);
    check_change("y += a x", &y, |y, backend| spmv_add(&a, &x, y, backend), &[8.0, 1.0, 19.0]);
    Ok(())
}

#[test]
fn there_may_be_fewer_entries_than_rows() -> Result<()> {
    check("none", spmv(&csr([3, 4], &[0; 4], &[], &[])?, &[1.0; 4])?, &[0.0; 3]);
    check("no columns", spmv(&csr([3, 0], &[0; 4], &[], &[])?, &[])?, &[0.0; 3]);
    check("no rows", spmv(&csr([0, 4], &[0], &[], &[])?, &[1.0; 4])?, &[]);
    let one = csr([4, 2], &[0, 0, 0, 1, 1], &[1], &[5.0])?;
    check("one", spmv(&one, &[f32::NAN, 3.0])?, &[0.0, 0.0, 15.0, 0.0]);
    Ok(())
}

#[test]
fn real_and_complex_products_agree_with_a_loop() -> Result<()> {
    check_product(|bits| (bits % 15) as f32 - 7.0)?;
    check_product(|bits| Complex::new((bits % 15) as f64 - 7.0, (bits % 13) as f64 - 6.0))
}

#[test]
fn a_float_product_has_the_same_bits_every_time() -> Result<()> {
    let a = csr([2, 1], &[0, 250_000, 250_001], &vec![0; 250_001], &vec![0.1; 250_001])?;
    check_repeats("tenths", spmv(&a, &[1.0])?);
    Ok(())
}

#[test]
fn a_malformed_matrix_is_refused() -> Result<()> {
    assert_fails("offsets", csr([3, 3], &[0, 1], &[0], &[1.0]), Shape, &["3 rows", "2"]);
    assert_fails("values", csr([1, 3], &[0, 1], &[0], &[]), Shape, &["1 columns", "0 values"]);
    let a = csr([1, 3], &[0, 1], &[7], &[1.0])?;
    let x = random([3], |_| 1.0);
    assert_fails("x", spmv(&a, &[1.0; 4]), Shape, &["[1, 3]", "4 items"]);
    check_fault(spmv(&a, &x)?, &["index 7", "length of 3"]);
    Ok(())
}
