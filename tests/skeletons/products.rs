//! Matrix products: `matmul`, and reductions over two broadcast operands.

use skel::prelude::*;
use skel::{ErrorKind, Result};
use support::operators::{ODD_SCALE, START, compose, composition, integer, mix};
use support::reference::{item, tabulate};
use support::{assert_fails, backends, check, check_fault, devices, random};

/// `[batch, rows, depth, columns]`: ragged tiles, several chains, several parts, and too narrow for a tile.
const SHAPES: [[usize; 4]; 7] = [
    [1, 137, 300, 132],
    [3, 9, 5, 21],
    [1, 4, 17_000, 5],
    [2, 33, 1, 7],
    [1, 40, 33, 1],
    [1, 5, 0, 6],
    [0, 5, 4, 6],
];

fn check_matmul([batch, rows, depth, columns]: [usize; 4]) {
    let a = random([batch, rows, depth], integer);
    let b = random([batch, depth, columns], |bits| (bits >> 7) as u32);
    let expected = tabulate([batch, rows, columns], |[n, i, j]| {
        let product = |k| item(&a, [n, i, k]).wrapping_mul(item(&b, [n, k, j]));
        (0..depth).map(product).fold(0, u32::wrapping_add)
    });
    check(format!("depth {depth}"), a.matmul(&b), &expected);
}

/// Asserts that a product with a map and an operator that do not commute keeps every order. `axes` tells where
/// the rows, the depth and the columns go.
fn check_any_product([rows, depth, columns]: [usize; 3], axes: [usize; 3]) {
    let (a, b) = (random([rows, depth], integer), random([depth, columns], |bits| bits as u16));
    let shape = [rows, depth, columns];
    let total = |[i, j]: [usize; 2]| {
        let map = |k| mix(item(&a, [i, k]), item(&b, [k, j]).into()) | ODD_SCALE;
        (0..depth).map(map).fold(START, compose)
    };
    let place = |axis| axes.iter().position(|&it| it == axis).unwrap();
    let expected = match place(0) < place(2) {
        true => tabulate([rows, columns], total),
        false => tabulate([columns, rows], |[j, i]| total([i, j])),
    };
    let left = a.insert_axis(2).broadcast(shape);
    let right = b.broadcast(shape);
    let maps =
        left.permute(axes).zip(right.permute(axes)).map(f!(|(a, b)| mix(a, b as u32) | ODD_SCALE));
    let totals = maps.reduce(START, composition()).along(place(1));
    check(format!("{shape:?} as {axes:?}"), totals, &expected);
    for backend in &devices() {
        let kernels = backend.kernels_of(|backend| totals.run(backend)).unwrap();
        assert!(kernels[0].contains("FOLDED_AXIS"), "{backend} takes {shape:?} without tiles");
    }
}

#[test]
fn matmul_takes_any_shape() {
    SHAPES.into_iter().for_each(check_matmul);
}

#[test]
fn maps_and_views_fuse_with_matmul() -> Result<()> {
    let x = random([70, 45], |bits| f64::from(bits as i8));
    let gram = x.transpose().matmul(x.reverse(1).map(f!(|v| v + 1.0))).map(f!(|v: f64| -v));
    let expected = tabulate([45, 45], |[i, j]| {
        -(0..70).map(|k| item(&x, [k, i]) * (item(&x, [k, 44 - j]) + 1.0)).sum::<f64>()
    });
    check("gram", gram, &expected);
    for backend in &backends() {
        assert!(gram.explain(backend)?.contains("1 pass, 0 temporaries"), "{backend}");
    }
    Ok(())
}

#[test]
fn matrices_that_do_not_fit_are_refused() {
    let (a, b) = (random([2, 5, 6], integer), random([3, 6, 5], integer));
    assert_fails("depth", a.matmul(&a).shape(), ErrorKind::Shape, &["[2, 5, 6] and [2, 5, 6]"]);
    assert_fails("batch", a.matmul(&b).shape(), ErrorKind::Shape, &["[2, 5, 6] and [3, 6, 5]"]);
}

#[test]
fn any_map_and_operator_are_tiled_along_any_axis() {
    for axes in [[0, 1, 2], [0, 2, 1], [1, 2, 0]] {
        check_any_product([67, 530, 40], axes);
    }
}

#[test]
fn a_tiled_product_knows_its_positions() {
    let (a, b) = (random([2, 19, 23], |bits| bits as u8), random([2, 23, 21], |bits| bits as u8));
    let shape = [2, 19, 23, 21];
    let ways = a.insert_axis(3).broadcast(shape).zip(b.insert_axis(1).broadcast(shape));
    let shortest = ways.map(f!(|(a, b)| a as u32 + b as u32)).argmin().along(2);
    let expected = tabulate([2, 19, 21], |[n, i, j]| {
        let way =
            |k| (u32::from(item(&a, [n, i, k])) + u32::from(item(&b, [n, k, j])), [n, i, k, j]);
        (0..23).map(way).min().unwrap()
    });
    check("min-plus", shortest, &expected);
}

#[test]
fn the_edge_of_a_tile_shows_a_function_only_real_items() -> Result<()> {
    fn sums(a: &Matrix<u32>, b: &Matrix<u32>) -> impl Source<2, Item = u32> {
        let items = a.insert_axis(2).broadcast([5, 11, 7]).zip(b.broadcast([5, 11, 7]));
        items.map(f!(|(a, b)| 18 / a + 18 / b)).sum().along(1)
    }
    let (mut a, b) = (Matrix::full([5, 11], 6)?, Matrix::full([11, 7], 3)?);
    check("no fault", sums(&a, &b), &[99; 35]);
    a.write()?[54] = 0;
    check_fault(sums(&a, &b), &["zero"]);
    Ok(())
}

#[test]
fn a_map_may_cost_more_than_can_be_counted() {
    let x = Matrix::full([8, 8], 3_u32).unwrap();
    let items = x.insert_axis(2).broadcast([8; 3]).zip(x.broadcast([8; 3]));
    let searches = items.map(f!(|(a, b)| {
        for n in 0..u32::MAX {
            if n >= a + b {
                return n;
            }
        }
        0
    }));
    check("searches", searches.sum().along(1), &[48; 64]);
}

mod small {
    #[test]
    fn products() {
        super::check_matmul([2, 9, 19, 12]);
        super::check_any_product([5, 270, 6], [1, 2, 0]);
    }
}
