//! What a user function can take from its surroundings.

use std::array::from_fn;

use skel::Result;
use skel::prelude::*;
use support::operators::{integer, mix};
use support::reference::{self, item, tabulate};
use support::{backends, check, check_fault, devices, random, stored};

#[test]
fn values_of_mixed_sizes_arrive_intact() {
    let byte = 201_u8;
    let wide = -1.5e300;
    let flag = true;
    let pair = (7_u8, 1_u64 << 40);
    let list = [3_i16, -4, 5];
    let expected = tabulate([3], |[n]| (byte, wide, flag, pair, list[n]));
    check("values", indices([3]).map(f!(|[n]| (byte, wide, flag, pair, list[n]))), &expected);
}

#[test]
fn a_scalar_is_a_plain_value_wherever_it_was_made() -> Result<()> {
    let x = random([1000], integer);
    let given = Scalar::new(5_u32);
    let greatest = x.read()?.iter().copied().max().unwrap();
    let expected = reference::map(&x, |v| mix(greatest - v, 5));
    for maker in backends() {
        let peak = x.max().run(&maker)?;
        check(format!("scalar from {maker}"), x.map(f!(|v| mix(peak - v, given))), &expected);
    }
    Ok(())
}

#[test]
fn arrays_of_every_rank_have_items_and_shapes() {
    let (a, b) = (random([7], integer), random([5, 7], integer));
    let (c, d) = (random([3, 5, 7], integer), random([2, 3, 5, 7], integer));
    let expected = tabulate(d.shape(), |[i, j, k, l]| {
        (
            [item(&a, [l]), item(&b, [k, l]), item(&c, [j, k, l]), item(&d, [i, j, k, l])],
            7,
            [3, 5, 7],
        )
    });
    let gathered = indices(d.shape()).map(f!(|[i, j, k, l]| {
        ([a[l], b[[k, l]], c[[j, k, l]], d[[i, j, k, l]]], a.len(), c.shape())
    }));
    check("ranks", gathered, &expected);
}

#[test]
fn views_and_slices_are_indexed_from_their_own_start() -> Result<()> {
    let (matrix, list) = (random([9, 11], integer), random([20], integer).into_vec()?);
    let view = matrix.slice([2..9, 1..10]).reverse(0).step(1, 2).transpose();
    let slice = &list[3..];
    let expected = tabulate([5, 7], |[r, c]| (item(&matrix, [8 - c, 1 + 2 * r]), list[3 + r + c]));
    check("views", indices([5, 7]).map(f!(|[r, c]| (view[[r, c]], slice[r + c]))), &expected);
    Ok(())
}

#[test]
fn an_array_of_arrays_is_indexed_twice() {
    let tables: [Vector<u32>; 3] = from_fn(|n| random([10 + n], integer));
    let expected = tabulate([100], |[n]| item(&tables[n % 3], [n % (10 + n % 3)]));
    let picked = indices([100]).map(f!(|[n]| tables[n % 3][n % tables[n % 3].len()]));
    check("tables", picked, &expected);

    // Each function outlives the fixed array that it captured.
    let from_references = {
        let tables = tables.each_ref();
        indices([100]).map(f!(|[n]| tables[n % 3][n % tables[n % 3].len()]))
    };
    check("references", from_references, &expected);
    let from_views = {
        let backward = tables.each_ref().map(|table| table.reverse(0));
        indices([100]).map(f!(|[n]| backward[n % 3][9 + n % 3 - n % backward[n % 3].len()]))
    };
    check("views", from_views, &expected);
}

#[test]
fn an_empty_array_can_be_captured() {
    let none = Vector::<u32>::from(vec![]);
    check("empty", indices([2]).map(f!(|[n]| if n < none.len() { none[n] } else { 9 })), &[9, 9]);
}

#[test]
fn a_value_may_be_too_large_for_a_kernels_arguments() {
    // Two rounds, so that the second cannot pass on what the first left on the device.
    for round in 0..2 {
        let table: [u32; 1200] = from_fn(|n| mix(n as u32, round));
        let expected = tabulate([1300], |[n]| table[n * 7 % 1200]);
        check("large value", indices([1300]).map(f!(|[n]| table[n * 7 % 1200])), &expected);
    }
}

/// Each result is a hash of `terms` products, so that their order counts.
fn product<'a>(
    x: View<'a, u32, 2>,
    y: View<'a, u32, 2>,
    terms: usize,
) -> impl Source<2, Item = u32> + 'a {
    let [height, _] = x.shape().unwrap();
    let [_, width] = y.shape().unwrap();
    indices([height, width]).map(f!(|[i, j]| {
        let mut hash = 0;
        for k in 0..terms {
            hash = mix(hash, x[[i, k]] * y[[k, j]]);
        }
        hash
    }))
}

fn plain_product(x: &Matrix<u32>, y: &Matrix<u32>) -> Vec<u32> {
    tabulate([x.shape()[0], y.shape()[1]], |[i, j]| {
        let terms = (0..x.shape()[1]).map(|k| item(x, [i, k]).wrapping_mul(item(y, [k, j])));
        terms.fold(0, mix)
    })
}

/// Whether the kernels that `source` launches are rid of all their checks.
fn is_proven<const N: usize>(source: impl Source<N>, backend: &Backend) -> bool {
    let kernels = backend.kernels_of(|lent| source.run(lent)).unwrap();
    kernels.iter().all(|kernel| kernel.contains("#define CAN_FAULT 0"))
}

#[test]
fn a_product_loses_its_checks_whatever_its_shape_and_strides() {
    for [height, terms, width] in [[127, 37, 121], [1, 40, 9001], [3001, 40, 5], [90, 3, 128]] {
        let (x, y) = (random([height, terms], integer), random([terms, width], integer));
        let expected = plain_product(&x, &y);
        check("product", product(x.view(), y.view(), terms), &expected);
        let turned = stored(y.reverse(0).transpose());
        check("of a view", product(x.view(), turned.transpose().reverse(0), terms), &expected);
        for backend in devices() {
            assert!(is_proven(product(x.view(), y.view(), terms), &backend), "{backend}");
        }
    }
}

#[test]
fn items_that_share_a_loop_keep_their_own_inner_loops() {
    let (x, y) = (random([127, 37], integer), random([37, 121], integer));
    let terms = 37;
    let hashes = indices([127, 121]).map(f!(|[i, j]| {
        let mut hash = 0;
        for k in 0..terms {
            for _ in 0..y[[k, j]] % 3 {
                hash = mix(hash, x[[i, k]]);
            }
        }
        hash
    }));
    let expected = tabulate([127, 121], |[i, j]| {
        let copies = |k| std::iter::repeat_n(item(&x, [i, k]), item(&y, [k, j]) as usize % 3);
        (0..terms).flat_map(copies).fold(0, mix)
    });
    check("hashes", hashes, &expected);
}

#[test]
fn one_trip_too_many_is_a_fault_after_a_run_that_was_proven() {
    let (x, y) = (random([127, 38], integer), random([38, 121], integer));
    check("fits", product(x.view(), y.view(), 38), &plain_product(&x, &y));
    let narrow = x.slice([0..127, 0..37]);
    for (x, terms, len) in [(x.view(), 39, 38), (narrow, 38, 37), (x.view(), usize::MAX, 38)] {
        let message = format!("index {len} is out of range for a length of {len}");
        check_fault(product(x, y.view(), terms), &[&message]);
    }
}

#[test]
fn guards_clamps_and_steps_prove_an_index() {
    let len = 9000;
    let reach = 40_usize;
    let x = random([len], integer);
    let around = |i: usize| {
        let at = |n| item(&x, [n]);
        (0..=reach).rev().step_by(3).fold(0, |hash, k| {
            let guarded = if i >= k && i + k < len { at(i + k) } else { 1 };
            mix(hash, guarded ^ at((i + k).min(len - 1)) ^ at((i + k) % len) ^ at(k))
        })
    };
    let source = indices([len]).map(f!(|[i]| {
        let mut hash = 0;
        for k in (0..=reach).rev().step_by(3) {
            let guarded = if i >= k && i + k < len { x[i + k] } else { 1 };
            hash = mix(hash, guarded ^ x[(i + k).min(len - 1)] ^ x[(i + k) % x.len()] ^ x[k]);
        }
        hash
    }));
    check("around", source, &tabulate([len], |[i]| around(i)));
    assert!(devices().iter().all(|backend| is_proven(source, backend)));
}

#[test]
fn a_loop_that_a_fault_has_ended_proves_nothing() {
    let x = random([100], integer);
    let source = indices([9000]).map(f!(|[i]| {
        let mut at = i << 32;
        while at >= x.len() {
            at = x[i] as usize % x.len();
        }
        x[at]
    }));
    check_fault(source, &["for a length of 100"]);
}

#[test]
fn a_radius_that_keeps_changing_stops_compiling() {
    const MOST: usize = 12;
    let (x, weights) = (random([200_000], integer), random([2 * MOST + 1], integer));
    let items = x.read().unwrap();
    for backend in backends() {
        for r in 0..=MOST as isize {
            let source = x.map_overlap(
                [MOST],
                Edge::Wrap,
                f!(|w| {
                    let mut hash = 0;
                    for offset in -r..=r {
                        hash = mix(hash, weights[(offset + r) as usize] ^ w[offset]);
                    }
                    hash
                }),
            );
            let result = source.run(&backend).unwrap();
            let terms =
                items[50 - r as usize..=50 + r as usize].iter().zip(weights.read().unwrap());
            let expected = terms.fold(0, |hash, (item, weight)| mix(hash, item ^ weight));
            assert_eq!(result.read().unwrap()[50], expected, "{backend}, radius {r}");
        }
        // One for each of four radii, and one for all the rest.
        let kernels = if backend.memory().is_some() { 5 } else { 0 };
        assert_eq!(backend.counters().kernels_loaded, kernels, "{backend}");
    }
}

#[test]
fn a_captured_bound_unrolls_only_a_loop_that_compiles_quickly() -> Result<()> {
    let x = Vector::full([1 << 21], 1_u32)?;
    let len = 27;
    let by = 3;
    for backend in devices() {
        let unrolled = |kernels: Vec<String>| kernels[0].matches(" UNROLL for (i64 v").count();
        let adding = f!(|w: Window<u32, 1>| {
            let mut sum = 0;
            for n in 0..len {
                sum += w[n % 3];
            }
            sum
        });
        let dividing = f!(|w: Window<u32, 1>| {
            let mut sum = 0;
            for n in 0..len {
                sum += w[n % by];
            }
            sum
        });
        let quick = backend.kernels_of(|it| x.map_overlap([2], Edge::Wrap, adding).run(it))?;
        let slow = backend.kernels_of(|it| x.map_overlap([2], Edge::Wrap, dividing).run(it))?;
        assert_eq!([quick, slow].map(unrolled), [1, 0], "{backend}");
    }
    Ok(())
}

mod small {
    use super::*;

    /// The first has whole and ragged cells, on a device that it fills.
    #[test]
    fn patches() {
        let terms = 33;
        let rounds = 1;
        for shape @ [planes, height, width] in [[2, 31, 61], [3, 7, 30], [1, 1, 250]] {
            let x = random([planes, height, terms], integer);
            let y = random([terms, width], integer);
            let start = random(shape, integer);
            let expected = tabulate(shape, |at @ [plane, i, j]| {
                let terms = (0..terms).map(|k| item(&x, [plane, i, k]) ^ item(&y, [k, j]));
                terms.filter(|term| term % 3 > 0).fold(item(&start, at), mix)
            });
            let source = start.enumerate().map(f!(|([plane, i, j], mut hash)| {
                for k in 0..terms {
                    for _ in 0..rounds {
                        let term = x[[plane, i, k]] ^ y[[k, j]];
                        if term % 3 == 0 {
                            continue;
                        }
                        hash = mix(hash, term);
                    }
                }
                hash
            }));
            check("patches", source, &expected);
        }
    }
}
