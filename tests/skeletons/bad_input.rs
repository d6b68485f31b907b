//! Bad input is an error that names its cause, and changes nothing.

use skel::ErrorKind::{InvalidArgument, OutOfMemory, Shape, Unavailable};
use skel::Result;
use skel::prelude::*;
use support::operators::{START, composition, float, integer};
use support::{assert_fails, assert_same, backends, check_error, random};

#[test]
fn shapes_that_differ_are_named_and_the_target_is_kept() -> Result<()> {
    let x = random([3], integer);
    let y = random([4], integer);
    let starts = Vector::full([4], true)?;
    for backend in &backends() {
        let (mut target, mut other) = (x.run(backend)?, y.run(backend)?);
        let outcomes = [
            x.zip(&y).run(backend).map(drop),
            y.run_into(&mut target, backend),
            target.update_with(&y, f!(|a, b| a + b)).run(backend),
            x.zip(&x).run_into((&mut target, &mut other), backend),
            target.scan_in_place(START, composition()).segmented(&starts).run(backend),
        ];
        for (n, outcome) in outcomes.into_iter().enumerate() {
            assert_fails(format!("{backend}, case {n}"), outcome, Shape, &["[3]", "[4]"]);
        }
        assert_same(backend, "target", target.read()?, x.read()?);
        assert_same(backend, "second target", other.read()?, y.read()?);
    }
    Ok(())
}

#[test]
fn an_array_needs_as_many_items_as_its_shape() {
    assert_fails("from_vec", Matrix::from_vec([2, 3], vec![0; 5]), Shape, &["[2, 3]", "5"]);
    assert_fails("overflow", Matrix::full([usize::MAX, 2], 0_u8), Shape, &["too many"]);
}

#[test]
fn a_view_that_does_not_fit_fails_when_it_is_run() {
    let x = random([3, 4], integer);
    let views = [
        (x.slice([0..3, 2..5]), Shape, "2..5"),
        (x.reverse(2), Shape, "axis 2"),
        (x.step(0, 0), InvalidArgument, "step"),
        (x.permute([1, 1]), Shape, "[1, 1]"),
        (x.broadcast([3, 5]), Shape, "[3, 5]"),
        (x.view().reshape([5, 2]), Shape, "[5, 2]"),
        (x.transpose().reshape([2, 6]), Shape, "unevenly"),
        (x.index_axis(0, 3).broadcast([1, 4]), Shape, "index 3"),
    ];
    for (view, kind, fact) in views {
        check_error(kind, &[fact], |on| view.run(on));
    }
}

#[test]
fn an_axis_must_exist() {
    let x = random([3, 4], integer);
    check_error(Shape, &["[3, 4]", "axis 2"], |on| x.sum().along(2).run(on));
    check_error(Shape, &["[3, 4]", "axis 2"], |on| x.scan(START, composition()).along(2).run(on));
}

#[test]
fn tilings_strides_and_filters_are_checked() {
    let (x, filter, empty) = (random([9, 9], float), random([3, 3], float), random([0, 3], float));
    let blur = x.convolve(&filter, Edge::Clamp);
    let vast = x.map_overlap([usize::MAX, 1], Edge::Clamp, f!(|w| w[[0, 0]]));
    check_error(InvalidArgument, &["tiling", "16", "17"], |on| blur.tiling(17).run(on));
    check_error(InvalidArgument, &["tiling", "0"], |on| blur.tiling(0).run(on));
    check_error(InvalidArgument, &["[1, 0]"], |on| blur.stride([1, 0]).run(on));
    check_error(Shape, &["[0, 3]"], |on| x.convolve(&empty, Edge::Clamp).run(on));
    check_error(Shape, &["too large"], |on| vast.run(on));
}

#[test]
fn a_backend_must_be_known_and_present() {
    for name in ["metal", "", "cpu:0", "cpu:many", "cuda:-1"] {
        assert_fails(name, name.parse::<Backend>(), InvalidArgument, &[&format!("{name:?}")]);
    }
    for name in ["cuda:99", "opencl:99"] {
        assert_fails(name, name.parse::<Backend>(), Unavailable, &[name]);
    }
}

#[test]
fn a_failed_allocation_leaves_everything_intact() -> Result<()> {
    // More bytes than any address space has.
    const LEN: usize = 1 << 58;
    assert_fails("full", Vector::full([LEN], 0_u32), OutOfMemory, &["bytes"]);
    let seven = Scalar::new(7_u32);
    let x = random([1000], integer);
    for backend in &backends() {
        let (copy, mut total) = (x.run(backend)?, seven.run(backend)?);
        let vast = seven.broadcast([LEN]);
        assert_fails(backend, vast.run(backend), OutOfMemory, &[&(4 * LEN).to_string()]);
        let through_a_temporary = vast.scan(START, composition()).sum();
        assert_fails(backend, through_a_temporary.run_into(&mut total, backend), OutOfMemory, &[]);

        assert_eq!(total.get()?, 7, "{backend}");
        assert_same(backend, "afterwards", copy.run(backend)?.read()?, x.read()?);
    }
    Ok(())
}

#[test]
fn absurd_shapes_neither_hang_nor_spoil_a_target() -> Result<()> {
    let cpu = "cpu".parse()?;
    let one = Scalar::new(1_u32);
    let mut total = Scalar::new(7);
    // Even the partial results are more than any address space holds.
    let ones = one.broadcast([1 << 62]);
    assert_fails("sum", ones.sum().run_into(&mut total, &cpu), OutOfMemory, &["host"]);
    assert_eq!(total.get()?, 7);
    let segments = ones.sum().segments(View::from(&[0, 1]));
    assert_fails("segments", segments.run(&cpu), OutOfMemory, &["host"]);

    let empty = Matrix::from_vec([0, 1 << 60], Vec::new())?;
    assert!(empty.scan(START, composition()).along(0).run(&cpu)?.is_empty());
    Ok(())
}
