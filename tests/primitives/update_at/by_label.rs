//! Reductions by label.

use skel::ErrorKind::Shape;
use skel::Result;
use skel::prelude::*;
use support::operators::{START, affine, compose, composition};
use support::{backends, check, check_error, check_fault, random, seeded};

/// Asserts that an operator that does not commute folds each label in order. The last label has no item.
pub fn check_order(len: usize, groups: usize) {
    let items = random([len], affine);
    let labels = seeded(2, len, |bits| (bits % 2 * (bits >> 9) % (groups as u64 - 1)) as i32);
    let mut expected = vec![START; groups];
    for (&label, &item) in labels.iter().zip(items.read().unwrap()) {
        expected[label as usize] = compose(expected[label as usize], item);
    }
    let totals = items.reduce(START, composition()).by_label(View::from(&labels), groups);
    check(format!("{len} items"), totals, &expected);
}

#[test]
fn any_associative_operator_keeps_its_order() {
    for [len, groups] in [[0, 2], [1, 2], [70_001, 4], [140_001, 1000], [100, 70_000]] {
        check_order(len, groups);
    }
}

#[test]
fn builtin_reductions_take_labels_of_any_rank() -> Result<()> {
    let x = Matrix::from_vec([2, 4], vec![0.0_f32, -0.0, f32::NAN, 4.0, 3.0, 0.0, 3.0, -1.0])?;
    let labels = Matrix::from_vec([2, 4], vec![0_u8, 0, 1, 3, 1, 0, 1, 3])?;
    let least = x.min().by_label(&labels, 4).map(f!(|least: f32| least.to_bits()));
    check("min", least, &[-0.0, 3.0, f32::INFINITY, -1.0].map(f32::to_bits));
    let places = x.argmax().by_label(&labels, 4).map(f!(|(_, at)| at));
    check("argmax", places, &[[0, 0], [1, 0], [usize::MAX; 2], [0, 3]]);
    let sums = x.sum().by_label(&labels, 4);
    let expected = [(0.0, 3.0), (f32::NAN, 0.0), (0.0, f32::NAN), (3.0, 0.0)];
    check("sums", sums.zip(sums.reverse(0)), &expected);
    for backend in &backends() {
        assert!(!least.explain(backend)?.contains("partition"));
    }
    Ok(())
}

#[test]
fn bad_labels_are_errors() {
    let x = Vector::from(vec![1.0_f32, 2.0]);
    let sums = |labels: &'static [i32], groups| x.sum().by_label(View::from(labels), groups);
    check_fault(sums(&[0, 3], 3), &["index 3 ", "length of 3"]);
    check_fault(sums(&[-1, 0], 3), &["length of 3"]);
    check_fault(sums(&[0, 0], 0), &["length of 0"]);
    check_error(Shape, &["[1]", "[2]"], |on| sums(&[0], 3).run(on));
}
