//! The shorter ways to write a chain: operators, named functions, long tuples and mixed ranges.

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::{backends, check, check_error, check_fault, check_run};

#[test]
fn operators_are_one_pass_of_the_maps_that_they_stand_for() -> Result<()> {
    let x = Matrix::from([[1.0_f32, 2.0], [4.0, 8.0]]);
    for backend in &backends() {
        let totals = x.sum().along(1).run(backend)?;
        let chain = 1.0 - (&x * 2.0 + x.transpose()) % 5.0 / -&x - totals.broadcast([2, 2]);
        assert!(chain.explain(backend)?.contains("1 pass, 0 temporaries"), "{backend}");
        assert_eq!(chain.run(backend)?.read()?, [1.0, -9.5, -2.0, -10.5], "{backend}");
    }
    check_error(ErrorKind::Shape, &[], |on| (&x + x.slice((..1, ..))).run(on));
    Ok(())
}

#[test]
fn an_operator_may_follow_any_skeleton() {
    let x = Matrix::from([[1, 2], [3, 4]]);
    let labels = Matrix::from([[1_u8, 0], [0, 0]]);
    check("matmul", x.matmul(&x) - &x, &[6, 8, 12, 18]);
    check("along", 10 - x.sum().along(1), &[7, 3]);
    check("view", -x.max().along(1).insert_axis(1).broadcast([2, 2]) + &x, &[-1, 0, -1, 0]);
    check("by_label", x.sum().by_label(&labels, 2) * 2, &[18, 2]);
    check("sweep", x.sweep(0, f!(|last, v| (v, last))) + 1, &[1, 2, 3, 4]);
    check("sort", x.sort_by(f!(|a, b| a > b)) % 3, &[1, 0, 2, 1]);
    check("indices", indices(3) * 2, &[0, 2, 4]);
}

#[test]
fn a_step_borrows_its_state_as_it_would_any_array() {
    let x = Matrix::from([[1, 1], [1, 0]]);
    check_run("power", &[8, 5, 5, 3], |backend| {
        let mut power = x.clone();
        backend.iterate(2, &mut power, |power, backend| {
            *power = x.matmul(&power).zip(&power).map(f!(|(a, b)| a + b)).run(backend)?;
            Ok(())
        })?;
        Ok(power)
    });
}

#[test]
fn operators_wrap_and_fault_as_user_functions_do() {
    let x = Vector::from(vec![200_u8, 0]);
    let quotients = |by| 100 / (&x + by);
    check("wrapped", quotients(60), &[25, 1]);
    check_fault(quotients(56), &["division by zero"]);
}

#[skel::func]
fn square<T: Number>(v: T) -> T {
    v * v
}

#[test]
fn a_function_goes_by_its_name() -> Result<()> {
    let mut x = Vector::from(vec![1.0_f32, -3.0, 2.0]);
    for backend in &backends() {
        let greatest = x.map(f!(square)).reduce(0.0, f!(f32::max)).run(backend)?;
        assert_eq!(greatest.get()?, 9.0, "{backend}");
        x.sort_in_place_by(f!(|a, b| b.total_cmp(&a))).run(backend)?;
        assert_eq!(x.read()?, [2.0, 1.0, -3.0], "{backend}");
        x.write()?.reverse();
    }
    Ok(())
}

#[test]
fn twelve_sources_zip_and_unzip() -> Result<()> {
    let m = Matrix::from([[1, 2, 3], [4, 5, 6]]);
    let mut x = Vector::from(vec![7_u8, 8]);
    let v = m.slice((1.., ..=1)).reshape([2]);
    let i = indices(2);
    for backend in &backends() {
        let arrays = zip((&mut x, v, i, v, v, v, v, v, v, v, v, -v)).unzip(backend)?;
        assert_eq!((arrays.0.read()?, arrays.2.read()?), (&[7, 8][..], &[0, 1][..]), "{backend}");
        assert_eq!(
            (arrays.10.read()?, arrays.11.read()?),
            (&[4, 5][..], &[-4, -5][..]),
            "{backend}"
        );
    }
    Ok(())
}
